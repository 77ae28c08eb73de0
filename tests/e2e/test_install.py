"""`make install`, `make uninstall` and `make dist`, the manual page and the completion."""

import os
import re
import subprocess
import tarfile

from harness import ROOT, WARPSH, ShellTest


def run(*command, **how):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **how).stdout


class Installing(ShellTest):
    def make(self, *arguments):
        build = os.path.relpath(WARPSH.parent, ROOT)
        # --old-file: install the binary that is under test, however it was built.
        command = ["make", "-s", f"BUILD={build}", f"--old-file={build}/warpsh", *arguments]
        return run(*command, cwd=ROOT, env=self.environment({"HOME": os.environ.get("HOME")}))

    def test_installs_runs_without_a_toolkit_and_uninstalls(self):
        stage = self.folder / "staging area"
        places = (f"DESTDIR={stage}", "PREFIX=/opt/class")
        self.make("install", *places)
        prefix = stage / "opt/class"
        self.assertTrue((prefix / "share/man/man1/warpsh.1").is_file())
        self.assertTrue((prefix / "share/bash-completion/completions/warpsh").is_file())

        bare = self.environment({"WARPSH_NVCC": "/none", "XDG_CACHE_HOME": None})
        script = "print transpose([1 2; 3 4])[0, 1] + 39; lesson"
        out = run(prefix / "bin/warpsh", "--backend", "sim", "-e", script, cwd=stage, env=bare)
        self.assertIn("42", out)
        self.assertIn("maxsquare", out)

        self.make("uninstall", *places)
        self.assertEqual([path for path in stage.rglob("*") if not path.is_dir()], [])

    def test_the_tarball_has_the_sources_and_nothing_built(self):
        self.make("dist", f"BUILD={self.folder}")
        version = self.warpsh("--version").out.split()[1]
        with tarfile.open(self.folder / f"warpsh-{version}.tar.gz") as tarball:
            names = {name.removeprefix(f"warpsh-{version}/") for name in tarball.getnames()}
        folders = ("repl", "kernels", "lessons", "mk", "docs")
        needed = [path for folder in folders for path in (ROOT / folder).rglob("*.*")]
        self.assertLessEqual({str(path.relative_to(ROOT)) for path in needed} | {"Makefile"}, names)
        self.assertEqual([name for name in names if re.search(r"^build|\.(o|pyc)$", name)], [])


class Reference(ShellTest):
    def complete(self, *words):
        program = (
            'source "$0"; COMP_WORDS=(warpsh "$@"); COMP_CWORD=$#; _warpsh;'
            'printf "%s\\n" "${COMPREPLY[@]}"'
        )
        out = run("bash", "-c", program, ROOT / "docs/warpsh.bash", *words, cwd=self.folder)
        return sorted(out.splitlines())

    def test_completion_offers_what_fits(self):
        for name in ("my kernel.cu", "my.warp", "my.txt"):
            self.write(name, "")
        self.assertEqual(self.complete("my"), ["my kernel.cu", "my.warp"])
        self.assertEqual(self.complete("--backend", "s"), ["sim"])
        self.assertEqual(self.complete("--json", "lesson", "m"), ["maxsquare", "my.warp"])
        self.assertEqual(self.complete("lesson", "add", "--a"), ["--auto"])

    def test_every_option_is_in_the_manual_and_the_completion(self):
        options = set(re.findall(r"--[a-z-]+", self.warpsh("--help").out))
        self.assertIn("--backend", options)
        manual = (ROOT / "docs/warpsh.1").read_text().replace("\\-", "-")
        offered = self.complete("lesson", "--") + self.complete("grade", "--")
        for option in options:
            self.assertIn(option, manual)
            self.assertIn(option, offered)
