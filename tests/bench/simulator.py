#!/usr/bin/env python3
"""Times the simulator beside Oclgrind, one thread each, and measures its memory and scaling.

A time is the processor time of a fresh process that makes one launch, less that of one which
does everything else. So it is a first launch's, with decoding and page faults.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

HERE = Path(__file__).resolve().parent
TILE = 16
REPEATS = 7
OCLGRIND_CHECKS = ["--data-races", "--uninitialized"]


@dataclass(frozen=True)
class Case:
    name: str
    n: int
    is_square: bool

    @property
    def threads(self) -> int:
        return self.n**2 if self.is_square else self.n


CASES = [
    Case("add", 1 << 20, False),
    Case("transpose", 1024, True),
    Case("matmul", 256, True),
    Case("collatz", 1 << 16, False),
]


def measure(command: list[str]) -> tuple[float, float]:
    """Processor seconds, and megabytes at the peak."""
    with subprocess.Popen(command, cwd=HERE, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def time_warpsh(warpsh: str, case: Case, checked: bool) -> tuple[float, float]:
    """Nanoseconds for each thread, and megabytes."""
    side = case.n // TILE
    shape = (
        f"dim3({side}, {side}), dim3({TILE}, {TILE})" if case.is_square else f"{side // TILE}, 256"
    )
    setup = f'set checks {"on" if checked else "off"}; load "simulator.cu"\n'
    setup += "".join(f"{name} = ones({case.threads})\n" for name in "ABC")
    launch = f"bench_{case.name}<<<{shape}>>>(A, B, C, {case.n})"
    command = [warpsh, "--backend", "sim", "-e"]
    measure([*command, setup])
    runs = [
        (measure([*command, setup + launch]), measure([*command, setup])) for _ in range(REPEATS)
    ]
    seconds = statistics.median(whole[0] - rest[0] for whole, rest in runs)
    return seconds * 1e9 / case.threads, runs[0][0][1]


def run_oclgrind(case: Case, checked: bool, launched: Case) -> float:
    sizes = (
        f"{launched.n} {launched.n} 1\n{TILE} {TILE} 1"
        if case.is_square
        else f"{launched.n} 1 1\n256 1 1"
    )
    buffers = f"<size={4 * case.threads} float fill=1>\n" * 3
    with tempfile.NamedTemporaryFile("w", suffix=".sim") as file:
        file.write(f"simulator.cl\nbench_{case.name}\n{sizes}\n{buffers}<size=4 int> {case.n}\n")
        file.flush()
        checks = OCLGRIND_CHECKS if checked else []
        return measure(["oclgrind-kernel", "--num-threads", "1", *checks, file.name])[0]


def time_oclgrind(case: Case, checked: bool, share: int) -> float:
    """Nanoseconds for each thread, on 1/share² of the grid, less the time of a single block."""
    part = replace(case, n=case.n // (share if case.is_square else share**2))
    block = replace(case, n=TILE if case.is_square else 256)
    seconds = run_oclgrind(case, checked, part) - run_oclgrind(case, checked, block)
    return seconds * 1e9 / (part.threads - block.threads)


def show_speed(warpsh: str, share: int) -> None:
    print(f"{'kernel':10}{'checks':>7}{'ns/thread':>11}{'Oclgrind':>11}{'ratio':>7}{'MB':>6}")
    for case in CASES:
        for checked in (False, True):
            ours, megabytes = time_warpsh(warpsh, case, checked)
            theirs = time_oclgrind(case, checked, share) if share else float("nan")
            row = f"{case.name:10}{'on' if checked else 'off':>7}{ours:11.1f}{theirs:11.0f}"
            print(f"{row}{theirs / ours:7.0f}{megabytes:6.0f}", flush=True)


def show_scaling(warpsh: str) -> None:
    print(f"\n{'checked':10}{'threads':>10}{'ns/thread':>11}{'data MB':>9}{'peak MB':>9}")
    for case, larger in ((CASES[0], 10 << 20), (CASES[1], 3248)):
        for sized in (case, replace(case, n=larger)):
            nanoseconds, megabytes = time_warpsh(warpsh, sized, True)
            data = 12 * sized.threads / 2**20
            print(f"{case.name:10}{sized.threads:10}{nanoseconds:11.1f}{data:9.0f}{megabytes:9.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpsh")
    parser.add_argument("--share", type=int, default=1, help="Oclgrind runs 1/N² of a grid; 0 none")
    options = parser.parse_args()
    if options.share and not shutil.which("oclgrind-kernel"):
        sys.exit("this needs Oclgrind: apt-get install oclgrind")
    warpsh = str(Path(options.warpsh).resolve())
    show_speed(warpsh, options.share)
    show_scaling(warpsh)


if __name__ == "__main__":
    main()
