"""Runs clang-tidy on the build's sources: python tools/run_clang_tidy.py BUILD_FOLDER.

It checks the units of a unity build. That is several times faster than file by file, and also shows
that they compile.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from unity_units import write_units

ROOT = Path(__file__).resolve().parent.parent
FOLDERS = (
    "src/frazil",
    "src/binding",
    "src/shell",
    "src/adbc",
    "tests/cpp",
    "tests/fuzz",
    "examples",
)
# The build compiles this apart, since it alone is told the version.
VERSIONED = ROOT / "src/binding/config.cpp"


def meaning_flags(build: Path) -> list[str]:
    """The flags of any target that tell what a file's text means. The others are for GCC."""
    entries = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    ours = (entry for entry in entries if "/nanobind/" not in entry["file"])
    commands = (entry["command"].replace("-isystem ", "-isystem") for entry in ours)
    words = (word for command in commands for word in shlex.split(command))
    return sorted({word for word in words if word.startswith(("-I", "-isystem", "-D", "-std=gnu"))})


def units(build: Path) -> Iterator[Path]:
    """The translation units of each target."""
    for folder in FOLDERS:
        files = (path for path in (ROOT / folder).rglob("*.cpp") if path != VERSIONED)
        yield from write_units(build / "tidy" / folder, files)
    yield VERSIONED


def findings_in(unit: Path, flags: list[str]) -> list[str]:
    """Each finding, with the lines that show it."""
    tidy = Path(sys.executable).with_name("clang-tidy")
    options = ["--quiet", f"--config-file={ROOT}/.clang-tidy", str(unit), "--", "-w", *flags]
    result = subprocess.run([tidy, *options], capture_output=True, text=True)
    if result.returncode == 0:
        return []
    return re.split(r"^(?=\S+ error: )", result.stdout or result.stderr, flags=re.MULTILINE)


def main(build: Path) -> int:
    """Return 1 if there are findings."""
    flags = meaning_flags(build)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = pool.map(lambda unit: findings_in(unit, flags), units(build))
        findings = {finding for result in results for finding in result if finding}
    print(*sorted(findings), sep="", end="")
    print(f"clang-tidy: {len(findings)} findings")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
