"""A statement behaves on the GPU as it does in the simulator."""

import test_launch_statements as statements
from gpu_harness import GpuTest


class Matrices(GpuTest, statements.Matrices):
    pass


class Undoing(GpuTest, statements.Undoing):
    pass


class Replaying(GpuTest, statements.Replaying):
    pass
