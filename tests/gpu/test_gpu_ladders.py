"""The property tests of every rung again, on the GPU, and shapes too large to simulate."""

import test_algorithms
from gpu_harness import GpuTest


class Add(GpuTest, test_algorithms.Add):
    pass


class Randomize(GpuTest, test_algorithms.Randomize):
    pass


class Transpose(GpuTest, test_algorithms.Transpose):
    pass


class Bitonic(GpuTest, test_algorithms.Bitonic):
    pass


class Maxsquare(GpuTest, test_algorithms.Maxsquare):
    pass


class LongAndThin(GpuTest):
    """More blocks than a grid's y can hold. `bench` fails unless every rung is right."""

    def bench(self, rows, cols, square_rungs):
        self.on_gpu(f"""
            set checks off
            A = rand({rows}, {cols})
            bench add(A, A)
            bench transpose(A)
            bench randomize({rows}, {cols})
            bench maxsquare(bits({rows}, {cols}, 0.2), "{square_rungs}")
        """)

    def test_tall(self):
        self.bench(4200001, 3, "coalesced packed")

    def test_wide(self):
        self.bench(3, 4200001, "packed")
