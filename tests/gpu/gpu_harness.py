"""The end-to-end harness, on a real GPU. Without one, every test is skipped."""

from harness import ShellTest


class GpuTest(ShellTest):
    backend = "gpu"

    def setUp(self):
        super().setUp()
        device = self.warpsh("--json", "-e", "device").of("device")[0]
        if not device["gpu"]:
            self.skipTest(device["reason"])
        self.card = device["gpu"]

    def on_gpu(self, text, **how):
        """`json`, for statements whose every launch must run on the GPU, with no problem."""
        result = self.json(text, **how)
        self.assertEqual({launch["backend"] for launch in result.of("launch")}, {"gpu"})
        self.assertEqual(result.problems, [])
        return result
