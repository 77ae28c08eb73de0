"""Every built-in exercise fails as shipped, fails for plausible mistakes, and passes solved."""

from harness import ROOT, ShellTest

EXERCISES = {path.stem: path for path in sorted(ROOT.glob("lessons/*/*.warp"))}

# For each exercise, a phrase of the feedback on its starter; then mistakes, as a change to the
# solution with a phrase of the feedback on it.
FAILURES = {
    "add_scalar": (
        "y is not x + k",
        ("i < n", "i <= n", "out-of-bounds"),
        ("blockIdx.x * blockDim.x + ", "", "y is not x + k"),
    ),
    "add_matrix": ("2×4", ("&&", "||", "3×3")),
    "add_bias": ("sectors", ("i += threads", "i += n", "one thread")),
    "dice": (
        "faces",
        ("(int)ceilf(", "1 + (int)(", "a draw of exactly 1"),
        ("seed, i,", "seed, threadIdx.x,", "several blocks"),
    ),
    "draw_next": ("launch 2", ("states[i] = state;", "", "launch 2")),
    "draw_many": ("instructions", ("seed, i, 0", "seed + i, 0, 0", "sums")),
    "transpose_naive": (
        "not the transpose",
        ("col * rows", "col * cols", "7×2"),
        ("blockDim.y", "blockDim.x", "7×2"),
    ),
    "transpose_shared": (
        "race",
        ("    if (top + y <", "    if (top + y >= rows) return;\n    if (top + y <", "ragged"),
    ),
    "rotate_right": ("sectors", ("[33]", "[32]", "bank conflicts")),
    "order_pairs": (
        "not in order",
        ("unsigned long long larger", "unsigned larger", "not in order"),
        ("partner < n", "i < n", "out-of-bounds"),
    ),
    "sort_block": ("race", ("~0ull", "~0u", "5 keys")),
    "sort_warp": ("shared memory", ("INT_MAX", "0", "5 keys")),
    "side_row": ("out-of-bounds", ("row > 0 && col > 0", "row > 0", "out-of-bounds")),
    "largest": ("not the largest", ("atomicMax(best, mine)", "*best = max(*best, mine)", "race")),
    "side_diagonal": ("sectors", ("col >= 0", "col > 0", "1×1")),
    "matmul_tiled": (
        "sectors",
        ("[x];\n        __syncthreads();", "[x];", "race"),
        ("row < m && start + x < k", "row < m", "out-of-bounds"),
    ),
}


class Exercises(ShellTest):
    def check(self, name):
        on_starter, *mistakes = FAILURES[name]
        solution = EXERCISES[name].with_suffix(".solution.cu").read_text()
        self.write("solution.cu", solution)
        self.write("starter.cu", EXERCISES[name].with_suffix(".starter.cu").read_text())
        phrases = {"starter.cu": on_starter}
        for number, (old, new, phrase) in enumerate(mistakes):
            self.assertIn(old, solution)
            self.write(f"mistake{number}.cu", solution.replace(old, new))
            phrases[f"mistake{number}.cu"] = phrase

        solved, *failed = self.warpsh("--json", "grade", name, "solution.cu", *phrases).of("grade")
        self.assertTrue(solved["passed"], solved["reason"])
        self.assertEqual([grade["file"] for grade in failed], list(phrases))
        for grade in failed:
            self.assertFalse(grade["passed"], grade["file"])
            self.assertIn(phrases[grade["file"]], grade["reason"], grade["file"])

    def test_each_has_staged_hints_and_a_debrief(self):
        for name, path in EXERCISES.items():
            self.assertGreaterEqual(path.read_text().count("\n#@hint "), 3, name)
            self.assertIn("\n#@debrief ", path.read_text(), name)

    def test_the_docs_show_the_homework_whole(self):
        docs = (ROOT / "docs/teaching.md").read_text()
        self.assertIn(EXERCISES["matmul_tiled"].read_text(), docs)


for exercise in EXERCISES:
    setattr(Exercises, f"test_{exercise}", lambda self, name=exercise: self.check(name))
