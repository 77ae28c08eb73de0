#!/usr/bin/env python3
"""Runs the unit and end-to-end tests on all cores; ends with "N passed, N failed, N skipped"."""

import argparse
import io
import os
import re
import subprocess
import sys
import unittest
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

TESTS = Path(__file__).resolve().parent
UNIT_TIMEOUT = 900


@dataclass
class Outcome:
    name: str
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    details: str = ""
    seconds: float = 0


def run_unit(binary):
    """One cmocka program. One that dies or leaks has failed even if all its tests passed."""
    environment = os.environ | {
        "CMOCKA_MESSAGE_OUTPUT": "TAP",
        "XDG_CACHE_HOME": os.environ["WARPSH_TEST_CACHE"],
    }
    outcome = Outcome(f"unit/{binary.name}")
    try:
        done = subprocess.run(
            [binary],
            cwd=TESTS.parent,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=UNIT_TIMEOUT,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as problem:
        return Outcome(outcome.name, failed=1, details=str(problem))
    for line in done.stdout.decode(errors="replace").splitlines():
        if re.match(r"(not )?ok \d+ .*# SKIP", line):
            outcome.skipped += 1
        elif re.match(r"ok \d+", line):
            outcome.passed += 1
        else:
            outcome.failed += bool(re.match(r"not ok \d+", line))
            outcome.details += line + "\n"
    if not outcome.failed and (done.returncode or not outcome.passed + outcome.skipped):
        outcome.failed = 1
        outcome.details += f"exit status {done.returncode}\n"
    return outcome


def run_e2e(names):
    """Some unittest tests, by their dotted names."""
    sys.path[:0] = [str(TESTS / "e2e"), str(TESTS / "gpu")]
    suite = unittest.defaultTestLoader.loadTestsFromNames(names)
    result = unittest.TextTestRunner(io.StringIO()).run(suite)
    problems = result.errors + result.failures
    failed = {getattr(test, "test_case", test).id() for test, _ in problems}
    skipped = {getattr(test, "test_case", test).id() for test, _ in result.skipped} - failed
    passed = max(0, result.testsRun - len(failed) - len(skipped))
    details = "".join(f"{test}\n{trace}" for test, trace in problems)
    return Outcome(f"e2e/{names[0]}", passed, len(failed), len(skipped), details)


def timed(function, argument):
    start = sum(os.times()[:4])
    outcome = function(argument)
    outcome.seconds = sum(os.times()[:4]) - start
    return outcome


def flatten(suite):
    for item in suite:
        yield from flatten(item) if isinstance(item, unittest.TestSuite) else [item]


def e2e_jobs(folder, wanted):
    """A job for each test, but one for a whole class that has a setUpClass to share."""
    groups = {}
    sys.path.insert(0, str(TESTS / "e2e"))
    for test in flatten(unittest.defaultTestLoader.discover(str(TESTS / folder))):
        # A module that cannot be imported becomes one test, which fails when loaded by name.
        name = test.id().removeprefix("unittest.loader._FailedTest.")
        shares = test.setUpClass.__func__ is not unittest.TestCase.setUpClass.__func__
        if wanted(f"{folder}/{name}"):
            groups.setdefault(type(test) if shares else name, []).append(name)
    return [(run_e2e, names) for names in groups.values()]


def unit_jobs(build, wanted):
    names = sorted(source.stem for source in (TESTS / "unit").glob("test_*.c"))
    return [(run_unit, build / "tests/unit" / name) for name in names if wanted(f"unit/{name}")]


def run_all(jobs, workers, verbose):
    outcomes = []
    with ProcessPoolExecutor(workers) as pool:
        for future in as_completed([pool.submit(timed, *job) for job in jobs]):
            outcome = future.result()
            outcomes.append(outcome)
            if outcome.failed:
                print(f"\rFAILED {outcome.name}\n{outcome.details}", flush=True)
            elif verbose:
                print(f"{outcome.seconds:6.1f} s  {outcome.name}", flush=True)
            elif sys.stdout.isatty():
                print(f"\r{len(outcomes)} of {len(jobs)}", end="\r", flush=True)
    return outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", help="run the tests whose names match one")
    parser.add_argument("--build", type=Path, default=TESTS.parent / "build")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--gpu", action="store_true", help="run the tests that need a GPU instead")
    parser.add_argument("--verbose", action="store_true", help="list each test with its CPU time")
    options = parser.parse_args()
    build = options.build.resolve()
    os.environ.setdefault("WARPSH", str(build / "warpsh"))
    os.environ.setdefault("WARPSH_TEST_CACHE", str(TESTS.parent / "build/cache"))

    def wanted(name):
        return any(re.search(pattern, name) for pattern in options.patterns or [""])

    if options.gpu:
        jobs = e2e_jobs("gpu", wanted)
    else:
        jobs = unit_jobs(build, wanted) + e2e_jobs("e2e", wanted)
    outcomes = run_all(jobs, options.jobs, options.verbose)
    passed, failed, skipped = (
        sum(getattr(outcome, field) for outcome in outcomes)
        for field in ("passed", "failed", "skipped")
    )
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 1 if failed or not outcomes else 0


if __name__ == "__main__":
    sys.exit(main())
