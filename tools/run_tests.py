"""Runs the C++ and Python tests in every mode: python tools/run_tests.py BUILD_FOLDER."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

# No setting may change an answer, so one suite runs under each.
MODES: list[dict[str, str]] = [
    {},
    # Only tiny batches give the tests' few rows enough morsels for many threads.
    {"FRAZIL_BATCH_ROWS": "3", "FRAZIL_MAX_THREADS": "64"},
    # The portable mode ignores a container's limit on cores, so it goes with a fixed thread count.
    {"FRAZIL_MAX_THREADS": "1", "FRAZIL_PORTABLE": "1"},
    # The two have nothing to do with each other, so they share a run.
    {"FRAZIL_OPTIMIZE": "0", "FRAZIL_AVX512": "0"},
    {"FRAZIL_FORCE_SPILL": "1"},
]

# A run that takes longer than this hangs.
TIME_LIMIT_SECONDS = 1200


@dataclass
class Run:
    """One test program in one mode. `command` ends with an option that takes a report's path."""

    name: str
    command: list[str]
    mode: dict[str, str]

    def execute(self) -> tuple[int, int]:
        """Run it, show its output if it fails, and return how many tests passed and failed."""
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder, "report.xml")
            command = [*self.command[:-1], f"{self.command[-1]}{report}"]
            result = subprocess.run(
                ["timeout", "--verbose", str(TIME_LIMIT_SECONDS), *command],
                env=os.environ | self.mode,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
            )
            cases = list(ElementTree.parse(report).iter("testcase")) if report.exists() else []
        outcomes = [{child.tag for child in case} for case in cases]
        failed = sum(bool(tags & {"failure", "error"}) for tags in outcomes)
        passed = sum(not tags & {"failure", "error", "skipped"} for tags in outcomes)
        if result.returncode != 0:
            print(result.stdout)
            failed = max(failed, 1)
        settings = " ".join(f"{name}={value}" for name, value in self.mode.items())
        verdict = f"FAILED {failed} of" if failed else "ok,"
        print(f"{self.name} [{settings or 'defaults'}] {verdict} {passed + failed}", flush=True)
        return passed, failed


def main(build: Path) -> int:
    """Return 1 if any test fails."""
    os.environ["FRAZIL_BUILD_FOLDER"] = str(build.resolve())
    pytest = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider"]
    gtest = [str(build / "frazil_tests"), "--gtest_brief=1", "--gtest_output=xml:"]
    runs = [
        Run("Python", [*pytest, "-m", "not once" if mode else "", "--junit-xml="], mode)
        for mode in MODES
    ]
    runs += [Run("C++", gtest, mode) for mode in MODES]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed, failed = map(sum, zip(*pool.map(Run.execute, runs), strict=True))
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
