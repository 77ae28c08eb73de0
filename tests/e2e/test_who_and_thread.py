"""`who` and `thread`: what a replay says about one element, and about one thread."""

from harness import ShellTest

ADD = "A = iota(4, 5); B = ones(4, 5); C = empty(4, 5); add_elements<<<2, 8>>>(A, B, C, 20)\n"

SOURCE = """
    #define WIDTH 4
    __device__ int twice(int &z) {
        z += 1;
        return z * 2;
    }
    __global__ void story(float *x, int m) {
        __shared__ float tile[WIDTH][2];
        int i = blockIdx.x * WIDTH + threadIdx.x;
        int v = 1;
        if (i % 2) {
            v = 2;
        } else {
            x[i] = v;
        }
        for (int j = 0; j < 2; j++) {
            int t = j + m;
            tile[threadIdx.x][j] = t;
        }
        __syncthreads();
        m -= twice(v);
        x[i] += m;
    }
    __global__ void branches(int *x) {
        int v = 1;
        if (threadIdx.x)
            v = 2;
        else
            x[0] = v;
        x[threadIdx.x + 1] = v;
    }
    __global__ void tally(int *n, int rounds) {
        for (int i = 0; i < rounds; i++)
            atomicAdd(n, 1);
    }
    __global__ void quad(float4 *x) { x[threadIdx.x] = make_float4(1, 2, 3, 4); }
"""


class Who(ShellTest):
    def who(self, script):
        return self.json(script).of("who")[-1]

    def test_in_words(self):
        lines = self.script(ADD + "who C[2, 3]; who C[19]").out.splitlines()
        self.assertRegex(
            lines[-2],
            r"^written by block 1, thread 5 \(warp 0, lane 5\) at add.cu:\d+, where i = 13$",
        )
        self.assertIn("no thread", lines[-1])

    def test_an_element_may_be_named_in_several_ways(self):
        for element in ("A[2, 3]", "A[13]", "A[2][1 + 2]", "a[13]"):
            event = self.who(f"{ADD}who {element}")
            (reader,) = event["readers"]
            self.assertEqual((reader["block"], reader["thread"]), ([1, 0, 0], [5, 0, 0]))
            self.assertEqual(event["writers"], [])

    def test_a_functions_matrices_go_by_the_users_names(self):
        start = 'Mine = iota(3, 6); Yours = transpose(Mine, "naive")\n'
        (reader,) = self.who(start + "who Mine[1, 2]")["readers"]
        (writer,) = self.who(start + "who Yours[2, 1]")["writers"]
        self.assertEqual((reader["variables"]["row"], reader["variables"]["col"]), (1, 2))
        self.assertEqual(writer["thread"], reader["thread"])

    def test_a_variable_is_right_in_the_branch_that_did_not_change_it(self):
        launch = self.kernel(SOURCE) + "X = zeros(1, 3, int); branches<<<1, 2>>>(X)\n"
        events = self.json(launch + "who X[0]; who X[1]; who X[2]").of("who")
        self.assertEqual([event["writers"][0]["variables"]["v"] for event in events], [1, 1, 2])

    def test_repeats_are_counted(self):
        launch = self.kernel(SOURCE) + "N = zeros(1, 1, int); tally<<<2, 40>>>(N, 3); who N[0]"
        writers = self.who(launch)["writers"]
        self.assertEqual(
            [(w["times"], w["atomic"], w["line"]) for w in writers], [(3, True, 33)] * 80
        )
        self.assertIn("and 216 more writes", self.script(launch).out)

    def test_a_wide_access_touches_each_element(self):
        event = self.who(self.kernel(SOURCE) + "X = zeros(8); quad<<<1, 2>>>(X); who X[6]")
        self.assertEqual([writer["thread"] for writer in event["writers"]], [[1, 0, 0]])

    def test_refusals(self):
        self.refused(ADD + "who C[4, 0]", "value", "C[3, 4]")
        self.refused(ADD + "who C[-1]", "value")
        self.refused(ADD + "D = ones(4, 5) * 9; who D[0]", "name", "add_elements")
        self.refused(ADD + "who C", "usage")


class Thread(ShellTest):
    def story(self, then):
        return self.kernel(SOURCE) + f"X = zeros(8); story<<<2, 4>>>(X, 7)\n{then}"

    def test_lines_and_variables(self):
        steps = self.json(self.story("thread 1, 2")).of("thread")[0]["steps"]
        self.assertEqual(
            [step["line"] for step in steps],
            [6, 8, 9, 10, 13, 15, 16, 17, 15, 16, 17, 15, 19, 20, 2, 3, 4, 20, 21, 22],
        )
        self.assertEqual([s["variables"]["t"] for s in steps if s["line"] == 17], [7, 8])
        self.assertEqual(steps[15]["variables"], {"z": 2})
        self.assertEqual(steps[18]["variables"], {"x": "X", "m": 3, "i": 6, "v": 2})

    def test_in_words(self):
        text = self.script(self.story("thread 1, 2")).out
        for phrase in (
            "i = 1 * 4 + 2 = 6",
            "wrote tile[2][1] = 8",
            "read X[6] = 1, wrote X[6] = 4",
        ):
            self.assertIn(phrase, text)

    def test_dim3_counts_missing_parts_as_zero(self):
        launch = "A = iota(4); add_elements<<<dim3(1, 2, 2), dim3(1, 1, 2)>>>(A, A, A, 0)\n"
        event = self.json(launch + "thread dim3(0, 1), 1").of("thread")[0]
        self.assertEqual((event["block"], event["thread"]), ([0, 1, 0], [0, 0, 1]))
        self.refused(launch + "thread 0, dim3(0, 1)", "value", "no such thread")
        self.refused(launch + "thread 4, 0", "value", "dim3(0, 1, 1)")

    def test_a_long_run_is_cut(self):
        launch = self.kernel(SOURCE) + "N = zeros(1, 1, int); tally<<<1, 1>>>(N, 500)\n"
        short = self.script(launch + "thread 0, 0").out
        self.assertIn("more steps", short)
        self.assertIn("N[0] = 500", short)
        self.assertEqual(self.script(launch + "thread --all 0, 0").out.count("atomically"), 500)

    def test_a_thread_that_faulted(self):
        launch = "X = zeros(1, 2, int); expect out-of-bounds branches<<<1, 2>>>(X)\n"
        text = self.script(self.kernel(SOURCE) + launch + "thread 0, 1").out
        self.assertIn("could not write X[2]", text)
