"""Groups source files into translation units: python tools/unity_units.py FOLDER FILE...

Files of one unit share the work on headers and templates, which is most of a compiler's time. A
file joins a unit only if it mentions no name that those before it keep to themselves, and no header
declares one of its own, so each name means what it would mean in the file alone.
"""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

SOURCES = Path(__file__).resolve().parent.parent / "src"
FILES_PER_UNIT = 16

ANONYMOUS_NAMESPACE = re.compile(r"^namespace \{$(.*?)^\}  // namespace$", re.MULTILINE | re.DOTALL)
# Formatted code starts a declaration in the first column, and its name is the last word before
# its parameters, value, bases or body.
DECLARATION = re.compile(r"^(?!template)[A-Za-z\[][^\n]*?(\w+)(?: final)?(?:[({\[;]| [={:])", re.M)
IMPORTED = re.compile(r"^using [\w:]+::(\w+);", re.MULTILINE)
# A file with one of these stays alone.
OPERATOR = re.compile(r"^\S.*\boperator\b", re.MULTILINE)
FAR_REACHING = re.compile(r"^(#define|#pragma|using namespace|int main\()", re.MULTILINE)
# Comments, strings, members and qualified names cannot mean another file's private name.
NOT_A_MENTION = re.compile(r'//.*|"(?:[^"\\\n]|\\.)*"|(?:\.|->|\bstd::)\w+')
# Every family of functions has this, so it is renamed rather than kept apart.
COMMON_NAME = "kFamily"


@dataclass
class Unit:
    """Files to compile together."""

    is_alone: bool
    files: list[Path] = field(default_factory=list)
    private: set[str] = field(default_factory=set)

    def source(self) -> str:
        """The text of the translation unit."""
        return "".join(
            f"#undef {COMMON_NAME}\n#define {COMMON_NAME} {COMMON_NAME}{number}\n"
            f'#include "{path}"\n'
            for number, path in enumerate(self.files)
        )


def _public_names() -> set[str]:
    headers = (path.read_text(encoding="utf-8") for path in SOURCES.rglob("*.h"))
    return {name for text in headers for name in DECLARATION.findall(text)}


def plan_units(files: Iterable[Path]) -> list[Unit]:
    """Put each file into the first unit that can take it."""
    public = _public_names()
    units: list[Unit] = []
    for path in sorted(files):
        text = path.read_text(encoding="utf-8")
        hidden = "".join(ANONYMOUS_NAMESPACE.findall(text))
        private = {*DECLARATION.findall(hidden), *IMPORTED.findall(text)} - {COMMON_NAME}
        mentioned = private | set(re.findall(r"\w+", NOT_A_MENTION.sub("", text)))
        is_alone = bool(FAR_REACHING.search(text) or OPERATOR.search(hidden) or private & public)
        room = (u for u in units if not u.is_alone and len(u.files) < FILES_PER_UNIT)
        unit = None if is_alone else next((u for u in room if not u.private & mentioned), None)
        if unit is None:
            units.append(unit := Unit(is_alone))
        unit.files.append(path)
        unit.private |= private
    return units


def write_units(folder: Path, files: Iterable[Path]) -> list[Path]:
    """The files to compile. An unchanged one is left alone, so that it is not rebuilt."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for number, unit in enumerate(plan_units(files)):
        paths.append(path := folder / f"unit_{number}.cpp")
        if not path.exists() or path.read_text(encoding="utf-8") != unit.source():
            path.write_text(unit.source(), encoding="utf-8")
    return paths


if __name__ == "__main__":
    print(*write_units(Path(sys.argv[1]), map(Path, sys.argv[2:])), sep=";", end="")
