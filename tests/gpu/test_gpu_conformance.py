"""The correct conformance cases give their recorded answers on this GPU."""

import json

from gpu_harness import GpuTest
from harness import ROOT


class Correct(GpuTest):
    def check_case(self, folder):
        expected = json.loads((folder / "expected.json").read_text())
        for checks in ("on", "off"):
            result = self.on_gpu(f'set checks {checks}\nrun "case.warp"', cwd=folder)
            self.assertEqual(result.output, expected.get("output", ""))


for case in sorted((ROOT / "tests/conformance/correct").iterdir()):
    setattr(Correct, f"test_{case.name}", lambda self, case=case: self.check_case(case))
