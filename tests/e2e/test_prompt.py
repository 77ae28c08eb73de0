"""The readline shell, in a real terminal."""

import re

from harness import WARPSH, ShellTest


class Prompt(ShellTest):
    def start(self, *arguments, **how):
        terminal = self.terminal(*arguments, **how)
        terminal.wait_for_prompt()
        return terminal

    def run_line(self, terminal, line, wanted):
        """Enters a line, and waits for `wanted` to be the last output before a prompt."""
        terminal.enter(line)
        return terminal.wait_for(re.compile(rf"{wanted}\nwarp>\Z"))

    def test_errors_end_nothing_and_ctrl_d_does(self):
        terminal = self.start()
        self.assertIn("warpsh 0.1 · kernels run in the simulator", terminal.screen())
        self.run_line(terminal, "n = 6; assert n == 7", r"\^~~~~~")
        self.run_line(terminal, "n * 7", "\n42")
        terminal.keys("C-d")
        self.assertEqual(terminal.wait_for_exit(), 0)

    def test_open_brackets_go_on(self):
        terminal = self.start()
        for line in ("def f(n) {", "", "\treturn [n 2", "3 4]"):
            terminal.enter(line)
        terminal.wait_for(" ...> 3 4]\n ...>")
        self.run_line(terminal, "}; sum(f(1))", "\n10")

    def test_an_empty_line_gives_up_on_a_bracket(self):
        terminal = self.start()
        terminal.enter("iota(3")
        terminal.wait_for_prompt(" ...>")
        self.assertIn("this `(` has no `)`", self.run_line(terminal, "", r"\^"))

    def test_ctrl_c_drops_the_input(self):
        terminal = self.start()
        terminal.enter("n = 1; if (n) {")
        terminal.type("a line that wraps " * 10 + "twice")
        terminal.wait_for("twice")
        terminal.keys("C-c")
        self.assertIn("twice^C\nwarp>", terminal.wait_for_prompt())
        self.run_line(terminal, "vars", "No variables yet.*")

    def test_ctrl_c_undoes_a_loop_and_a_launch(self):
        load = self.kernel("__global__ void spin(volatile float *x) { do x[0] = 9; while (x[0]); }")
        terminal = self.start()
        self.run_line(terminal, load.strip() + "; set steps 1 << 60; A = [1 2]", r"spin\(.*")
        for endless, sign in (
            ('{ print "on" + "ward"; while (1) A[0] += 1 }', "onward"),
            ("spin<<<1, 1>>>(A)", "Ctrl-C stops it"),
        ):
            terminal.enter(endless)
            terminal.wait_for(sign)
            terminal.keys("C-c")
            terminal.wait_for(re.compile(r"interrupted.*\nwarp>\Z"))
            self.run_line(terminal, "A", "\n  1  2")

    def test_ctrl_z_gives_the_terminal_back(self):
        terminal = self.terminal(command=["sh", "-i"], env={"PS1": "outer$ "})
        terminal.wait_for_prompt("outer$")
        terminal.enter(f"'{WARPSH}' --backend sim")
        terminal.wait_for_prompt()
        terminal.keys("C-z")
        terminal.wait_for_prompt("outer$")
        terminal.enter("echo $((6 * 7)); fg")
        terminal.wait_for("outer$ echo $((6 * 7)); fg\n42")
        self.run_line(terminal, "7 * 7", "\n49")

    def test_history_is_kept_and_shared(self):
        first, second = self.start(), self.start()
        self.run_line(first, "100 + 1", "101")
        second.enter("sum([200")
        self.run_line(second, "2])", "202")
        self.run_line(first, "300 + 3", "303")
        third = self.start()
        third.keys("Up", "Up")
        self.run_line(third, "", "202")
        listed = self.script("history").out
        self.assertRegex(listed, r"1  100 \+ 1\n +2  sum\(\[200\n *2\]\)\n +3  300 \+ 3\n")

    def test_a_long_history_is_trimmed(self):
        path = self.write(".state/warpsh/history", "".join(f"{n}\n" for n in range(5000)))
        self.assertEqual(self.script("history 1").out.split()[-1], "4999")
        self.assertEqual(len(path.read_text().split()), 1000)

    def test_tab(self):
        self.write("my folder/kernel.cu", "")
        self.write("plain.warp", "")
        terminal = self.start()
        self.run_line(terminal, "velocity = 1; 5", "\n5")
        for typed, completed in (
            ("kern\t", "kernels"),
            ("1+velo\t*2", "1+velocity*2"),
            ("add_el\t", "add_elements<<<"),
            ("x = cpu_ma\tt\t", "x = cpu_matmul("),
            ("source add_el\t", "source add_elements"),
            ("set or\trev\t", "set order reverse"),
            ("help out-\t", "help out-of-bounds"),
            ("expect out-\tadd_2\t", "expect out-of-bounds add_2d<<<"),
            ('load "my\tk\t', 'load "my folder/kernel.cu"'),
            ("1; run pl\t", "1; run plain.warp"),
        ):
            terminal.type(typed)
            terminal.wait_for_prompt(f"warp> {completed}")
            terminal.keys("C-u")

    def test_the_editor_gets_the_terminal(self):
        editor = self.write("editor", '#!/bin/sh\necho editing; read line; echo "$line" > "$1"\n')
        editor.chmod(0o755)
        terminal = self.start(env={"EDITOR": editor})
        terminal.enter("new mine")
        terminal.wait_for("editing")
        self.run_line(terminal, "__global__ void mine(int n) { }", r"\nmine\(int n\)")

    def test_output_fits_the_screen(self):
        terminal = self.start(width=60)
        self.run_line(terminal, "help launch; iota(500, 500)", r"\(500×500 float.*\)")
        self.assertLessEqual(max(map(len, terminal.scrollback().split("\n"))), 60)

    def test_colours_can_be_turned_off(self):
        for arguments, env, is_coloured in (
            ([], {}, True),
            (["--no-color"], {}, False),
            ([], {"NO_COLOR": "1"}, False),
        ):
            terminal = self.start(*arguments, env=env)
            self.run_line(terminal, "1 +", r"\^")
            cells = [cell for row in terminal.cells() for cell in row]
            self.assertEqual(any(cell.foreground or cell.attributes for cell in cells), is_coloured)

    def test_a_locale_without_unicode(self):
        terminal = self.start(env={"LANG": "C"})
        self.assertTrue(self.run_line(terminal, "empty(2); iota(99, 99)", r"99x99.*").isascii())
