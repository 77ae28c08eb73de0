"""Which kernel a launch means: namespaces, overloads, templates, hiding and recompiling."""

from harness import ShellTest

NAMES = """
    namespace left { __global__ void mark(int *x) { *x = 1; }
                     __global__ void lone(int *x) { *x = 3; } }
    namespace right { __global__ void mark(int *x) { *x = 2; } }
    __global__ void put(int *x) { *x = 4; }
    __global__ void put(float *x) { *x = 5; }
    __global__ void pick(int *x, int) { *x = 6; }
    __global__ void pick(int *x, double) { *x = 7; }
    template <int N> __global__ void constant(int *x) { *x = N; }
    template __global__ void constant<8>(int *);
    template <typename T> __global__ void size_of(T *x) { *x = sizeof(T); }
    __global__ void add_elements(int *x) { *x = 9; }
"""


def storing(number, name="store"):
    return f"__global__ void {name}(int *x) {{ *x = {number}; }}\n"


class Names(ShellTest):
    def stored(self, launch, kind="int"):
        return self.value(self.kernel(NAMES) + f"X = zeros(1, {kind}); {launch}; X[0]")

    def refuses(self, launch, *phrases):
        self.refused(self.kernel(NAMES) + f"X = zeros(1, long); {launch}", "launch", *phrases)

    def test_a_namespace_may_be_left_off_where_the_name_is_unique(self):
        self.assertEqual(self.stored("lone<<<1, 1>>>(X)"), 3)
        self.assertEqual(self.stored("right::mark<<<1, 1>>>(X)"), 2)
        self.refuses("mark<<<1, 1>>>(X)", "left::mark", "right::mark")

    def test_arguments_choose_the_overload(self):
        self.assertEqual(self.stored("put<<<1, 1>>>(X)"), 4)
        self.assertEqual(self.stored("put<<<1, 1>>>(X)", "float"), 5)
        self.assertEqual(self.stored("pick<<<1, 1>>>(X, 1)"), 6)
        self.assertEqual(self.stored("pick<<<1, 1>>>(X, 1.0)"), 7)
        self.refuses("put<<<1, 1>>>(X)", "put(int *x)", "put(float *x)")

    def test_an_instance_that_the_file_lacks_is_compiled(self):
        self.assertEqual(self.stored("constant<8><<<1, 1>>>(X)"), 8)
        self.assertEqual(self.stored("constant<11><<<1, 1>>>(X)"), 11)

    def test_a_type_argument_is_deduced(self):
        self.assertEqual(self.stored("size_of<<<1, 1>>>(X)", "double"), 8)

    def test_a_loaded_kernel_hides_a_builtin_but_not_from_its_function(self):
        self.assertEqual(self.stored("add_elements<<<1, 1>>>(X)"), 9)
        self.assertEqual(self.value(self.kernel(NAMES) + 'add([1 2], [3 4], "naive")'), [4, 6])

    def test_unloading_uncovers_the_builtin(self):
        script = "unload add_elements\nC = empty(1); add_elements<<<1, 1>>>([1], [2], C, 1); C"
        self.assertEqual(self.value(self.kernel(NAMES) + script), [3])
        self.refused("unload add_elements", "usage", "built in")

    def test_the_latest_file_wins_and_the_rest_of_the_other_stays(self):
        first = self.kernel(storing(1) + storing(3, "other"), "first.cu")
        second = self.kernel(storing(2), "second.cu")
        launches = "X = zeros(1, int); store<<<1, 1>>>(X); X[0]; other<<<1, 1>>>(X); X[0]\n"
        self.assertEqual(self.json(first + second + launches).values, [2, 3])
        self.refused(first + second + "unload store\n" + launches, "name", "store")


class Recompiling(ShellTest):
    def test_a_changed_file_is_recompiled_at_its_next_launch(self):
        self.write("kernel.cu", storing(101))
        terminal = self.terminal("kernel.cu")
        terminal.enter("X = zeros(1, int); store<<<1, 1>>>(X); X[0] + 1000")
        terminal.wait_for("1101")

        self.write("kernel.cu", "__global__ void store(int *x) { *x = oops; }")
        terminal.enter("store<<<1, 1>>>(X)")
        terminal.wait_for('"oops" is undefined')
        terminal.enter("add_elements<<<1, 1>>>([1], [2], empty(1), 1); X[0] + 2000")
        terminal.wait_for("2101")

        self.write("kernel.cu", storing(102) + storing(103, "added"))
        terminal.enter("added<<<1, 1>>>(X); X[0] + 1000; store<<<1, 1>>>(X); X[0] + 1000")
        self.assertIn("1103", terminal.wait_for("1102"))

        (self.folder / "kernel.cu").unlink()
        terminal.enter("added<<<1, 1>>>(X); X[0] + 3000")
        terminal.wait_for("3103")
