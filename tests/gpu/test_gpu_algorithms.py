"""The five algorithms against their references, at full size."""

import os

from gpu_harness import GpuTest


class FullSize(GpuTest):
    """`bench` fails unless every rung agrees with the CPU reference."""

    def bench(self, setup, call):
        result = self.on_gpu(f"set checks off\n{setup}\nbench {call}")
        rows = result.of("bench")[0]["rows"]
        self.assertEqual(rows[0]["label"], "naive")
        self.assertGreaterEqual(len(rows), 3)
        self.assertTrue(all(row["ms"] > 0 for row in rows), rows)

    def test_add(self):
        self.bench("A = rand(8192, 8192); B = rand(8192, 8192)", "add(A, B)")

    def test_transpose(self):
        self.bench("A = rand(8192, 8192)", "transpose(A)")

    def test_randomize(self):
        self.bench("", "randomize(8192, 8192)")

    def test_bitonic(self):
        self.bench("V = rand(1, 1 << 24, ulong)", "bitonic(V)")

    def test_maxsquare(self):
        self.bench("M = bits(10000, 10000, 0.99999)", "maxsquare(M)")

    def test_a_large_launch_is_partly_checked(self):
        script = "A = rand(8191, 8193); T = transpose(A); assert equal(T, cpu_transpose(A))"
        self.assertRegex(self.script(script).out, r"GPU.*partly checked")


class BothBackends(GpuTest):
    def test_naive_random_numbers_are_the_same_bit_for_bit(self):
        script = """
            G = randomize(5, 13, 77, "naive")
            set backend sim
            assert equal(G, randomize(5, 13, 77, "naive"))
        """
        backends = [launch["backend"] for launch in self.json(script).of("launch")]
        self.assertEqual(backends, ["gpu", "sim"])

    def test_every_rung_on_ragged_shapes_with_checks_on(self):
        self.on_gpu("""
            bench add(rand(3, 1029), rand(3, 1029))
            bench transpose(rand(67, 33))
            bench randomize(3, 5)
            bench bitonic(rand(1, 1001, ulong))
            bench maxsquare(bits(37, 70, 0.9))
        """)


class PastTwoBillionElements(GpuTest):
    MATRIX = "set checks off\nA = rand(32771, 65537)\n"
    BYTES = 32771 * 65537 * 4

    def setUp(self):
        super().setUp()
        host_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        # The two tests may run at once.
        if self.card["memory_bytes"] < 5 * self.BYTES or host_bytes < 10 * self.BYTES:
            self.skipTest("too little memory")

    def test_add(self):
        self.on_gpu(self.MATRIX + "C = add(A, A); assert equal(C, A + A)")

    def test_transpose(self):
        self.on_gpu(self.MATRIX + "T = transpose(A); assert equal(T, cpu_transpose(A))")
