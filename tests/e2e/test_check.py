"""The `check` command, and what findings do to a statement."""

from harness import ShellTest

COUNTER = """
    __global__ void count(int *total) { *total += 1; }
    __global__ void mark(int *x) { x[threadIdx.x] = 1; }
"""


class Check(ShellTest):
    def setUp(self):
        super().setUp()
        self.start = self.kernel(COUNTER) + "T = zeros(1, 1, int); X = zeros(1, 8, int)\n"

    def kinds(self, result):
        return [finding["kind"] for finding in result.of("check")[-1]["findings"]]

    def test_finds_what_an_unchecked_launch_hid(self):
        result = self.json(self.start + "set checks off; count<<<2, 32>>>(T); check", status=1)
        self.assertEqual(result.findings, [])
        self.assertEqual(self.kinds(result), ["race"])

    def test_repeats_a_known_error_without_failing_or_changing_matrices(self):
        script = "expect race count<<<2, 32>>>(T); U = T; check; expect race check; assert T == U"
        self.assertEqual(self.kinds(self.json(self.start + script)), ["race"])

    def test_covers_the_whole_statement_unless_a_launch_is_picked(self):
        loop = "set checks off; for (n = 1; n < 4; n += 1) { count<<<1, n == 2 ? 2 : 1>>>(T) }\n"
        result = self.json(self.start + loop + "expect race check; launches 1; check")
        self.assertEqual([each["launches"] for each in result.of("check")], [3, 1])
        self.assertEqual(self.kinds(result), [])

    def test_says_so_when_all_is_well(self):
        result = self.script(self.start + "mark<<<1, 8>>>(X); check")
        self.assertIn("mark · simulator · checked · no findings", result.out)

    def test_a_race_keeps_its_results_and_a_fault_undoes_them(self):
        script = "expect race count<<<2, 1>>>(T); expect out-of-bounds mark<<<1, 9>>>(X); T; sum(X)"
        self.assertEqual(self.json(self.start + script).values, [[2], 0])

    def test_a_loop_shows_one_mistake_once(self):
        loop = "for (n = 0; n < 5; n += 1) { count<<<1, 2>>>(T) }"
        result = self.script(self.start + loop, status=1)
        self.assertEqual(result.out.count("error: race"), 1)
        self.assertIn("5 launches", result.out)
