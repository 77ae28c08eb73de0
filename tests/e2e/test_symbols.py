"""to_symbol and from_symbol."""

from harness import ShellTest

KERNEL = """
__constant__ float weights[2][3];
__device__ int total = 5;
__global__ void weigh(float *x) {
    x[threadIdx.x] += weights[threadIdx.x / 3][threadIdx.x % 3];
    atomicAdd(&total, 1);
}
"""


class Symbols(ShellTest):
    def start(self):
        return self.kernel(KERNEL) + "X = zeros(6)\n"

    def test_a_kernel_sees_what_was_copied(self):
        for checks in ("on", "off"):
            script = f'set checks {checks}; to_symbol("weights", int([1 2 3 4]))\n'
            script += 'weigh<<<1, 6>>>(X); X; from_symbol("total"); rows(from_symbol("weights"))'
            self.assertEqual(self.json(self.start() + script).values, [[1, 2, 3, 4, 0, 0], [11], 2])

    def test_a_replay_sees_the_value_of_its_own_launch(self):
        script = 'for (k = 1; k < 3; k++) { to_symbol("weights", [k]); weigh<<<1, 1>>>(X) }\n'
        script += 'to_symbol("weights", [50]); thread 0, 0'
        self.assertRegex(self.script(self.start() + script).out, r"X\[0\] = 3\b")

    def test_it_is_undone_with_the_statement(self):
        script = 'def bad() { to_symbol("total", int([9])); weigh<<<1, 7>>>(X) }\n'
        script += 'expect out-of-bounds bad()\nfrom_symbol("total")'
        self.assertEqual(self.value(self.start() + script), [5])

    def test_refusals(self):
        self.refused(self.start() + 'to_symbol("weight", [1])', "name", "weights")
        self.refused(self.start() + 'to_symbol("weights", ones(7))', "value", "float[2][3]")
        self.refused(self.start() + 'to_symbol("total", [1.5])', "value", "1.5")
