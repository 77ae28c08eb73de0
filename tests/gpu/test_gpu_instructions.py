"""This GPU agrees with the recorded instructions. WARPSH_RECORD=1 records them anew."""

import test_instructions
from gpu_harness import GpuTest


class GpuInstructions(GpuTest, test_instructions.Instructions):
    test_checked = None
