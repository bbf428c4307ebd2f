"""Runs clang-tidy: python tools/run_clang_tidy.py BUILD_FOLDER [FILE...].

Parsing headers is most of its time, so many files are checked as one translation unit. Files that
give one name to different things in their anonymous namespaces are kept apart.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FILES_PER_UNIT = 32

ANONYMOUS_NAMESPACE = re.compile(r"^namespace \{$(.*?)^\}  // namespace$", re.MULTILINE | re.DOTALL)
# Formatted code starts a declaration in the first column, and its name is the last word before
# its parameters, value, bases or body.
DECLARATION = re.compile(r"^(?!template)[A-Za-z\[][^\n]*?(\w+)(?: final)?(?:[({\[;]| [={:])", re.M)
# Every family of functions has this, so it is renamed rather than kept apart.
COMMON_NAME = "kFamily"


@dataclass
class Unit:
    """Files to check together."""

    flags: list[str]
    files: list[Path] = field(default_factory=list)
    names: set[str] = field(default_factory=set)


def include_flags(command: str) -> list[str]:
    """The flags that tell what a file's text means. The others are for GCC."""
    words = shlex.split(command.replace("-isystem ", "-isystem"))
    return [word for word in words if word.startswith(("-I", "-isystem", "-D", "-std"))]


def plan_units(build: Path, wanted: set[Path]) -> list[Unit]:
    """Put each source file into the first unit that can take it."""
    entries = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    flags = {Path(entry["file"]): include_flags(entry["command"]) for entry in entries}
    flags |= dict.fromkeys(ROOT.glob("examples/**/*.cpp"), ["-std=c++20", f"-I{ROOT}/src"])
    units: list[Unit] = []
    for path in sorted(wanted or flags):
        if not any(path.is_relative_to(ROOT / folder) for folder in ("src", "tests", "examples")):
            continue
        text = path.read_text(encoding="utf-8")
        names = set(DECLARATION.findall("".join(ANONYMOUS_NAMESPACE.findall(text))))
        names = (names - {COMMON_NAME}) | ({"main"} if "int main(" in text else set())
        for unit in units:
            has_room = len(unit.files) < FILES_PER_UNIT
            if has_room and unit.flags == flags[path] and not unit.names & names:
                break
        else:
            units.append(unit := Unit(flags[path]))
        unit.files.append(path)
        unit.names |= names
    return units


def check(files: list[Path], flags: list[str]) -> list[str]:
    """The findings in these files, each with the lines that show it."""
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as source:
        for number, path in enumerate(files):
            source.write(f'#define {COMMON_NAME} {COMMON_NAME}{number}\n#include "{path}"\n')
            source.write(f"#undef {COMMON_NAME}\n")
        source.flush()
        options = ["--quiet", f"--config-file={ROOT}/.clang-tidy", source.name, "--", *flags]
        tidy = Path(sys.executable).with_name("clang-tidy")
        result = subprocess.run([tidy, *options, "-w"], capture_output=True, text=True)
    if "clang-diagnostic-error" in result.stdout and len(files) > 1:
        # Some names clashed after all.
        middle = len(files) // 2
        return check(files[:middle], flags) + check(files[middle:], flags)
    if result.returncode == 0:
        return []
    return re.split(r"^(?=\S+ error: )", result.stdout or result.stderr, flags=re.MULTILINE)


def main(build: Path, files: list[str]) -> int:
    """Return 1 if there are findings."""
    units = plan_units(build, {Path(name).resolve() for name in files})
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = pool.map(lambda unit: check(unit.files, unit.flags), units)
        findings = {finding for result in results for finding in result if finding}
    print(*sorted(findings), sep="", end="")
    print(f"clang-tidy: {len(findings)} findings in {sum(len(u.files) for u in units)} files")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
