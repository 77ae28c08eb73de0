"""The correct kernels, whose results were recorded on a GPU, pass in the simulator."""

import json

from harness import ROOT, ShellTest

CASES = sorted((ROOT / "tests/conformance/correct").iterdir())


class CorrectKernels(ShellTest):
    def check_case(self, case):
        output = json.loads((case / "expected.json").read_text()).get("output", "")
        for checks in ("on", "off"):
            with self.subTest(checks=checks):
                result = self.json(f'set checks {checks}; run "case.warp"', cwd=case)
                self.assertEqual(result.problems, [])
                self.assertEqual(result.output, output)
                checked = {launch["checked"] for launch in result.of("launch")}
                self.assertEqual(checked, {checks == "on"})


for each in CASES:
    setattr(CorrectKernels, f"test_{each.name}", lambda self, case=each: self.check_case(case))
