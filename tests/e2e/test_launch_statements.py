"""What a statement's launches do to matrices and __device__ variables, and their replay.

The tests in tests/gpu run all of these again on a GPU.
"""

from harness import ShellTest

KERNELS = """
    #include <cstdio>
    __device__ int calls = 40;
    __global__ void count(int *out) { *out = ++calls; }
    __global__ void increase(int *x) { x[threadIdx.x] += 1; }
    __global__ void copy_plus(const int *in, int *out, int k) {
        out[threadIdx.x] = in[threadIdx.x] + k;
    }
    __global__ void write_first(int *first, int *second) { *first = 7; second[1] = *second; }
    __global__ void follow(const int *index, int *out) { out[*index] = 1; }
    __global__ void greet() { printf("hello %d\\n", threadIdx.x); }
    __global__ void collide(int *x) { *x += 1; }
    template <typename T> __global__ void fill(T *x) { x[threadIdx.x] = 1; }
    template __global__ void fill(float *);
    template __global__ void fill(int *);
    template __global__ void fill(char *);
    __global__ void fill_four(float *x) { *(float4 *)(x + 1) = make_float4(1, 2, 3, 4); }
"""
EACH_WAY = ("set checks on\n", "set checks off\n")


class StatementTest(ShellTest):
    def run_kernels(self, text, **how):
        return self.json(self.kernel(KERNELS) + text, **how)


class Matrices(StatementTest):
    def test_a_launch_says_where_it_ran(self):
        launches = self.run_kernels("increase<<<1, 1>>>(int([1]))\nset checks off\n" * 2).of(
            "launch"
        )
        said = [(launch["backend"], launch["checked"]) for launch in launches]
        self.assertEqual(said, [(self.backend, True), (self.backend, False)])

    def test_a_copy_does_not_change_with_its_original(self):
        script = """
            A = zeros(2, int); B = A
            for (i = 0; i < 3; i += 1) { increase<<<1, 2>>>(A); if (i == 1) { C = A } }
            A; B; C
        """
        for checks in EACH_WAY:
            self.assertEqual(self.run_kernels(checks + script).values, [[3, 3], [0, 0], [2, 2]])

    def test_one_matrix_twice_is_one_buffer_and_a_copy_is_another(self):
        script = """
            A = zeros(2, int); write_first<<<1, 1>>>(A, A); A
            A = zeros(2, int); B = A; write_first<<<1, 1>>>(A, B); A; B
        """
        for checks in EACH_WAY:
            self.assertEqual(self.run_kernels(checks + script).values, [[7, 7], [7, 0], [0, 0]])

    def test_the_host_and_kernels_take_turns(self):
        script = """
            A = zeros(2, int); B = A
            for (i = 0; i < 5; i += 1) {
                copy_plus<<<1, 2>>>(A, B, 1)
                T = A; A = B; B = T
                if (i % 2) { A[0] = A[0] * 10 }
            }
            A
        """
        for checks in EACH_WAY:
            self.assertEqual(self.run_kernels(checks + script).values, [[221, 5]])

    def test_hundreds_of_matrices_in_one_statement(self):
        script = """
            A = zeros(1, int)
            for (i = 0; i < 600; i += 1) { I = int([i]); copy_plus<<<1, 1>>>(I, A, A[0]) }
            A[0]
        """
        self.assertEqual(self.run_kernels(script).values, [sum(range(600))])

    def test_cells_that_no_thread_wrote_stay_unwritten(self):
        for checks in EACH_WAY:
            for kind in ("float", "int"):
                script = f"X = empty(6, {kind}); fill<<<1, 3>>>(X); assert sum(X[0:3]) == 3\n"
                self.run_kernels(checks + script + "expect value sum(X[3:4])")
        self.run_kernels("X = empty(4, char); fill<<<1, 3>>>(X); expect value sum(X)")

    def test_printf_comes_once(self):
        for checks in EACH_WAY:
            output = self.run_kernels(checks + "greet<<<1, 2>>>()").output
            self.assertEqual(sorted(output.splitlines()), ["hello 0", "hello 1"])


class Undoing(StatementTest):
    def test_device_variables_outlive_a_launch(self):
        script = """
            X = zeros(1, int); count<<<1, 1>>>(X); X[0]
            set checks off
            for (i = 0; i < 2; i += 1) { count<<<1, 1>>>(X) }
            set backend sim
            count<<<1, 1>>>(X); X[0]
        """
        again = f"set backend {self.backend}\ncount<<<1, 1>>>(X); X[0]"
        self.assertEqual(self.run_kernels(script + again).values, [41, 44, 45])

    def test_an_error_undoes_matrices_and_device_variables(self):
        script = """
            X = zeros(1, int)
            expect out-of-bounds for (i = 1; i < 3; i += 1) {
                count<<<1, 1>>>(X); increase<<<1, i>>>(X)
            }
            X[0]; count<<<1, 1>>>(X); X[0]
        """
        result = self.run_kernels(script)
        self.assertEqual(result.values, [0, 41])
        self.assertEqual(result.of("launch")[3]["backend"], "sim")

    def test_a_race_runs_in_the_simulator_and_keeps_its_results(self):
        result = self.run_kernels("X = zeros(1, int); expect race collide<<<1, 32>>>(X); X[0]")
        self.assertEqual(result.of("launch")[0]["backend"], "sim")
        self.assertEqual(result.values, [1])

    def test_a_vector_store_is_checked_in_the_optimised_build(self):
        script = "X = zeros(8); expect misaligned fill_four<<<1, 1>>>(X); sum(X)"
        self.assertEqual(self.run_kernels(script).values, [0])

    def test_an_order_selects_the_simulator(self):
        result = self.run_kernels("set order reverse\nincrease<<<1, 1>>>(int([1]))")
        self.assertEqual(result.of("launch")[0]["backend"], "sim")


class Replaying(StatementTest):
    """`follow` writes the cell that its input names, so `who` shows what that input was."""

    def written_cells(self, script, numbers, cells):
        questions = "".join(
            f"launches {number}\nwho OUT[{cell}]\n" for number, cell in zip(numbers, cells)
        )
        answers = self.run_kernels(script + questions).of("who")
        return [len(answer["writers"]) for answer in answers]

    def test_each_launch_sees_what_the_ones_before_it_wrote(self):
        script = """
            I = zeros(1, int); OUT = zeros(8, int)
            for (i = 0; i < 4; i += 1) { increase<<<1, 1>>>(I); follow<<<1, 1>>>(I, OUT) }
            I[0] = 0
        """
        for checks in EACH_WAY:
            found = self.written_cells(checks + script, (8, 2, 4, 4, 6), (4, 1, 2, 3, 3))
            self.assertEqual(found, [1, 1, 1, 0, 1])

    def test_and_what_the_host_changed_between_them(self):
        script = """
            I = zeros(1, int); OUT = zeros(16, int)
            for (i = 0; i < 3; i += 1) { increase<<<1, 1>>>(I); I *= 2; follow<<<1, 1>>>(I, OUT) }
        """
        self.assertEqual(self.written_cells(script, (6, 2, 4), (14, 2, 6)), [1, 1, 1])

    def test_and_the_device_variables_of_that_moment(self):
        script = """
            I = zeros(1, int); OUT = zeros(64, int); count<<<1, 1>>>(I)
            for (i = 0; i < 2; i += 1) { count<<<1, 1>>>(I); follow<<<1, 1>>>(I, OUT) }
        """
        self.assertEqual(self.written_cells(script, (4, 2), (43, 42)), [1, 1])

    def test_a_replay_leaves_the_session_alone(self):
        script = "X = zeros(1, int); count<<<1, 1>>>(X); check\nX[0]; count<<<1, 1>>>(X); X[0]"
        self.assertEqual(self.run_kernels(script).values, [41, 42])

    def test_a_record_outlives_its_kernel(self):
        script = 'X = zeros(2, int); increase<<<1, 2>>>(X)\nunload "kernel.cu"\nwho X[1]'
        self.assertEqual(self.run_kernels(script).of("who")[0]["writers"][0]["thread"], [1, 0, 0])
