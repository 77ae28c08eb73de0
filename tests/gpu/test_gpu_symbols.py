"""to_symbol and from_symbol reach the GPU's variables."""

import test_symbols
from gpu_harness import GpuTest


class GpuSymbols(GpuTest, test_symbols.Symbols):
    pass
