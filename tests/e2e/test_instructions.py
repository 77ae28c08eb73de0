"""Each instruction gives what it gave on a GPU, for operands that include every edge."""

import lzma
import math
import os
import re
import struct
from array import array

from harness import ROOT, ShellTest
from instructions import APPROXIMATE, GROUPS, THREADS, operands, source

RECORDED = ROOT / "tests/conformance/instructions"
REAL_CODES = {"f16": ("<e", 16), "f32": ("<f", 32), "f64": ("<d", 64)}


def as_real(kind, bits):
    code, width = REAL_CODES[kind]
    return struct.unpack(code, (bits % (1 << width)).to_bytes(width // 8, "little"))[0]


def agrees(text, got, expected):
    """A NaN may be any NaN."""
    kind = re.search(r"\.(f16|f32|f64)\b", text)
    if got == expected or not kind:
        return got == expected
    got, expected = as_real(kind[1], got), as_real(kind[1], expected)
    if text in APPROXIMATE and math.isclose(got, expected, rel_tol=2e-5, abs_tol=1e-44):
        return True
    return math.isnan(got) and math.isnan(expected)


class Instructions(ShellTest):
    def results(self, instructions, checks):
        script = self.kernel(source(instructions)) + f"set checks {checks}\n"
        script += f"I = ulong([{', '.join(map(str, operands()))}])\n"
        script += f"O = zeros({len(instructions)}, {THREADS}, ulong)\n"
        script += f'run_all<<<{THREADS // 64}, 64>>>(I, O, {THREADS}); write(O, "out.npy")'
        self.assertEqual(self.json(script).problems, [])
        return (self.folder / "out.npy").read_bytes()[-8 * THREADS * len(instructions) :]

    def check_group(self, name, checks):
        instructions, path = GROUPS[name], RECORDED / f"{name}.xz"
        results = self.results(instructions, checks)
        if self.backend == "gpu" and os.environ.get("WARPSH_RECORD"):
            path.write_bytes(lzma.compress(results))
        pairs = zip(
            array("Q", results), array("Q", lzma.decompress(path.read_bytes())), strict=True
        )
        wrong = {
            instructions[at // THREADS]: f"thread {at % THREADS}: {got:x}, not {expected:x}"
            for at, (got, expected) in enumerate(pairs)
            if not agrees(instructions[at // THREADS], got, expected)
        }
        self.assertEqual(wrong, {})

    def test_unchecked(self):
        for name in GROUPS:
            self.check_group(name, "off")

    def test_checked(self):
        for name in GROUPS:
            self.check_group(name, "on")
