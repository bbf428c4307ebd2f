"""Writes docs/sql-functions.md from the catalog of SQL's functions."""

from pathlib import Path

import frazil as pl
from frazil import _core

PAGE = Path(__file__).parent.parent / "docs/sql-functions.md"
_INTRODUCTION = """\
# SQL functions

`make format` writes this page from the source. A null argument gives null unless a row says
otherwise. Brackets mark what may be left out.

## Operators

| For | Operators |
|---|---|
| Numbers | `+`, `-`, `*`, `/`; `//` and `%`, which cut towards zero; `^` or `**` for a power |
| Bits | `&`, `\\|`, `#` (exclusive or), `~`, `<<`, `>>` |
| Text | `\\|\\|`, `^@` (starts with), `[i]`, `[i:j]` |
| Patterns | `LIKE` and `ILIKE`, with no escape but that of `ESCAPE`; `SIMILAR TO`; `GLOB` |
| Regular expressions | `~`, `~*`, `REGEXP` and `RLIKE`, which match anywhere in the text |
| Lists | `\\|\\|`, `@>`, `<@`, `&&`, `[i]`, `[i:j]`, `[x + 1 FOR x IN list IF x > 0]` |
| Structs, maps and JSON | `.name`, `[key]`, `->`, `->>`, `#>`, `#>>` |
| Times | `+` and `-` with an interval, or with days for a date; `AT TIME ZONE` |

No column holds months, so an interval that has them must be added to a time, compared, taken
apart or cast to text in the same expression. A date plus an interval is a date, unless the interval
can have a part of a day.
"""


def functions() -> pl.DataFrame:
    """A row for each entry: its subject, names, parameters and summary."""
    return pl.DataFrame._wrap(_core.sql_function_list())


def _row(names: str, parameters: str, summary: str) -> str:
    first, *others = [name for name in names.split(",") if name.isidentifier()]
    call = ", ".join([f"`{first}({parameters})`", *(f"`{name}`" for name in others)])
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in (call, summary)) + " |\n"


def page() -> str:
    sections: dict[str, str] = {}
    for subject, *entry in functions().rows():
        sections[subject] = sections.get(subject, "") + _row(*entry)
    return _INTRODUCTION + "".join(
        f"\n## {subject}\n\n| Function | Gives |\n|---|---|\n{rows}"
        for subject, rows in sorted(sections.items())
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
