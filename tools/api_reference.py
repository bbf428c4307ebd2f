"""Writes docs/api.md from the package's signatures and docstrings."""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import frazil as pl
import frazil.testing

PAGE = Path(__file__).parent.parent / "docs/api.md"
_NAMESPACES = ("arr", "bin", "cat", "dt", "ext", "list", "map", "meta", "name", "str", "struct")
_INTRODUCTION = """\
# Python API

`make format` writes this page from the source. `help()` on a name gives its types and defaults.
`Series` also has the methods and namespaces of `Expr`, and [cpp.md](cpp.md) has the C++ names.
"""


def _call(name: str, member: Any) -> str:
    if not callable(member) or inspect.isclass(member):
        return name
    try:
        parameters = inspect.signature(member).parameters.values()
    except ValueError:  # The engine's own functions have no signature.
        return f"{name}(...)"
    stars = {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**"}
    names = [
        stars.get(each.kind.name, "") + each.name + ("" if each.default is each.empty else "=")
        for each in parameters
        if each.name != "self"
    ]
    return f"{name}({', '.join(names)})"


def _entries(owner: Any, left_out: set[str]) -> Iterator[str]:
    for name in sorted(set(dir(owner)) - left_out, key=lambda name: (name.lower(), name)):
        member = None if name.startswith("_") else getattr(owner, name)
        is_ours = (getattr(member, "__module__", None) or "").startswith("frazil")
        if (is_ours and callable(member)) or isinstance(member, property):
            summary = " ".join((inspect.getdoc(member) or "").split("\n\n")[0].split())
            yield f"- `{_call(name, member)}` {summary}".rstrip()


def page() -> str:
    """The page's text."""
    column = pl.col("a")
    sections = {
        "frazil": pl,
        "Config": pl.Config,
        "DataFrame": pl.DataFrame,
        "LazyFrame": pl.LazyFrame,
        "Groups": type(pl.LazyFrame().group_by("a")),
        "Series": pl.Series,
        "Expr": pl.Expr,
        **{f"Expr.{name}": type(getattr(column, name)) for name in _NAMESPACES},
        "frazil.selectors": pl.selectors,
        "frazil.testing": frazil.testing,
        "frazil.exceptions": pl.exceptions,
    }
    left_out = {
        "Series": set(dir(pl.Expr)),
        "frazil.selectors": set(dir(pl)) - {"all", "first", "last"},
    }
    return _INTRODUCTION + "".join(
        f"\n## {title}\n\n" + "\n".join(_entries(owner, left_out.get(title, set()))) + "\n"
        for title, owner in sections.items()
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
