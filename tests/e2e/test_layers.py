"""Each folder includes only what the table in docs/architecture.md allows."""

import re
import unittest

from harness import ROOT

MAY_USE = {
    "base": "",
    "matrix": "base",
    "ptx": "base",
    "compile": "ptx",
    "sim": "ptx",
    "analysis": "sim",
    "gpu": "matrix",
    "launch": "compile analysis gpu",
    "lang": "launch",
    "view": "launch",
    "lesson": "lang",
    "shell": "lesson view",
}


def allowed(folder):
    return {folder}.union(*map(allowed, MAY_USE[folder].split()))


class Layers(unittest.TestCase):
    def test_includes_point_downwards(self):
        wrong = [
            f"{path.relative_to(ROOT)} includes {used}"
            for path in (ROOT / "repl").glob("*/*.[ch]")
            for used in re.findall(r'^#include "(\w+)/', path.read_text(), re.MULTILINE)
            if used not in allowed(path.parent.name)
        ]
        self.assertEqual(wrong, [])
