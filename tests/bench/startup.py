"""Times what a person waits for at the prompt, in a pseudo-terminal, with no GPU.

Each figure is the median wall-clock time of fresh shells. Exits with 1 if a target is missed.
"""

import argparse
import os
import pty
import select
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

PROMPT = b"warp> "
PATIENCE = 60
KERNEL = "__global__ void scale(float *x) { x[threadIdx.x] *= %d; }\n"
SPIN = "__global__ void spin(volatile float *x) { do x[0] = 1; while (x[0]); }\n"
SLOW_TO_COMPILE = "#include <curand_kernel.h>\n#include <regex>\n" + KERNEL
MATRICES = "A = iota(64, 64); C = empty(64, 64)"


class Shell:
    """A running warpsh. `started_in` is the time to its first prompt."""

    def __init__(self, warpsh: Path, home: Path) -> None:
        self.terminal, their_end = pty.openpty()
        environment = os.environ | {
            "XDG_CACHE_HOME": str(home),
            "XDG_STATE_HOME": str(home),
            "TERM": "dumb",
            "CUDA_VISIBLE_DEVICES": "",
        }
        start = time.perf_counter()
        # setsid --ctty makes the terminal its own, so that Ctrl-C is a real key.
        self.process = subprocess.Popen(
            ["setsid", "--ctty", warpsh],
            stdin=their_end,
            stdout=their_end,
            stderr=their_end,
            cwd=home,
            env=environment,
        )
        os.close(their_end)
        self.read_to_prompt()
        self.started_in = time.perf_counter() - start

    def __enter__(self) -> "Shell":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)

    def read_to_prompt(self) -> bytes:
        seen = b""
        while not seen.endswith(PROMPT):
            if not select.select([self.terminal], [], [], PATIENCE)[0]:
                raise TimeoutError(seen.decode())
            seen += os.read(self.terminal, 1 << 16)
        return seen

    def time_keys(self, keys: str, wanted: str = "") -> float:
        start = time.perf_counter()
        os.write(self.terminal, keys.encode())
        seen = self.read_to_prompt().decode()
        if wanted not in seen or "error" in seen:
            raise RuntimeError(f"unexpected answer: {seen}")
        return time.perf_counter() - start


def time_prompt(shell: Shell) -> float:
    return shell.started_in


def time_line(setup: str, line: str, wanted: str, shell: Shell) -> float:
    shell.time_keys(setup + "\n")
    return shell.time_keys(line + "\n", wanted)


def time_new_file(home: Path, shell: Shell) -> float:
    (home / "new.cu").write_text(KERNEL % (time.time_ns() % 10**9))
    return shell.time_keys("load new.cu\n", "scale(")


def time_ctrl_c(setup: str, line: str, shell: Shell) -> float:
    shell.time_keys(setup + "\n")
    os.write(shell.terminal, f"{line}\n".encode())
    time.sleep(0.3)
    return shell.time_keys("\x03", "interrupted")


def cases(home: Path) -> list[tuple[str, float, Callable[[Shell], float]]]:
    """The name, the target in seconds, and the measurement."""
    launch = "add_elements<<<16, 256>>>(A, A, C, 4096)"
    spin = "load spin.cu; set steps 1 << 60; X = [0]"
    return [
        ("the prompt", 0.05, time_prompt),
        ("add_elements on 64×64", 0.05, partial(time_line, MATRICES, launch, "checked")),
        ("transpose() of 64×64", 0.05, partial(time_line, MATRICES, "C = transpose(A)", "checked")),
        ("load, a new file", 1.0, partial(time_new_file, home)),
        ("load, cached", 0.05, partial(time_line, "", "load new.cu", "scale(")),
        ("Ctrl-C in a loop", 0.2, partial(time_ctrl_c, "", "while (1) { }")),
        ("Ctrl-C in a launch", 0.2, partial(time_ctrl_c, spin, "spin<<<64, 256>>>(X)")),
        ("Ctrl-C in a compile", 0.2, partial(time_ctrl_c, "", "load slow.cu")),
        ("Ctrl-C in rand", 0.2, partial(time_ctrl_c, "", "while (1) A = rand(8192, 8192)")),
        ("Ctrl-C in a sort", 0.2, partial(time_ctrl_c, "V = rand(1 << 24)", "cpu_sort(V)")),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--warpsh", type=Path, default=Path("build/warpsh"))
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "spin.cu").write_text(SPIN)
        (home / "slow.cu").write_text(SLOW_TO_COMPILE % 2)
        print(f"{'':24}{'median':>10}{'slowest':>10}{'target':>10}")
        for name, target, measure in cases(home):
            times = []
            for _ in range(options.runs):
                with Shell(options.warpsh.resolve(), home) as shell:
                    times.append(measure(shell))
            median = statistics.median(times)
            missed |= median > target
            figures = "".join(f"{each * 1000:7.1f} ms" for each in (median, max(times), target))
            print(f"{name:24}{figures}{'  missed' if median > target else ''}", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
