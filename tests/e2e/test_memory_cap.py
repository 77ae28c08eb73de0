"""Under a memory cap of 2 GB, too much is refused, and the session goes on."""

import resource

from harness import ShellTest

CAP = {resource.RLIMIT_AS: 2 << 30}
SCATTER = """
    __global__ void scatter(char *x, long n) {
        long i = blockIdx.x * (long)blockDim.x + threadIdx.x;
        x[i * 4099 % n] = 1;
    }
"""


class UnderACap(ShellTest):
    def test_a_matrix_that_is_too_large_is_refused(self):
        self.refused("ones(30000, 30000)", "limit", "needs 3.35 GB", "free memory", limits=CAP)
        self.refused("empty(1000000, 1000000)", "limit", "the limit is 64 GB", limits=CAP)

    def test_a_copy_that_is_too_large_leaves_both_matrices_alone(self):
        script = "A = zeros(17000, 17000); B = A; expect limit B[0] = 1; A[0] + B[0]"
        self.assertEqual(self.value(script, limits=CAP), 0)

    def test_kernels_still_run_when_matrices_have_filled_the_memory(self):
        script = """
            def hoard(n) { kept = zeros(n, char); return hoard(n) }
            expect limit hoard(4000000)
            A = zeros(1800000000, char)
            sum(add(ones(64, 64), ones(64, 64)))
        """
        self.assertEqual(self.value(script, limits=CAP), 8192)

    def test_the_checks_give_way_before_the_memory_does(self):
        launch = "n = 600000000; A = zeros(n, char); scatter<<<500, 256>>>(A, n); A[4099]"
        self.assertEqual(self.value(self.kernel(SCATTER) + launch, limits=CAP), 1)

    def test_an_endless_file_or_statement_is_refused(self):
        self.refused('run "/dev/zero"', "limit", "64 MB", limits=CAP)
        self.write("long.warp", "[" + "1 " * 2_100_000 + "]")
        self.refused('run "long.warp"', "limit", "at most 2000000", limits=CAP)
