"""Writes docs/api.md from the package's signatures and docstrings."""

import inspect
from pathlib import Path
from types import MethodType
from typing import Any

import frazil as pl
import frazil.testing

PAGE = Path(__file__).parent.parent / "docs/api.md"
NAMESPACES = ("arr", "bin", "cat", "dt", "ext", "list", "map", "meta", "name", "str", "struct")
_INTRODUCTION = """\
# Python API

`make format` writes this page from the source. `help()` on a name, or the site that `make docs`
builds, gives its types, defaults and examples.
`Series` also has the methods and namespaces of `Expr`, and [cpp.md](cpp.md) has the C++ names.
"""


def members(owner: Any) -> dict[str, Any]:
    """The public functions, classes and properties of a module or class, sorted by name."""
    found = {}
    for name in sorted(dir(owner), key=lambda name: (name.lower(), name)):
        member = None if name.startswith("_") else getattr(owner, name, None)
        is_ours = (getattr(member, "__module__", None) or "").startswith("frazil")
        if (is_ours and callable(member)) or isinstance(member, property):
            # Binding a method takes its first parameter out of its signature, whatever its name.
            is_function = inspect.isfunction(inspect.getattr_static(owner, name, None))
            is_method = is_function and inspect.isclass(owner)
            found[name] = MethodType(getattr(owner, name), owner) if is_method else member
    return found


def signature(member: Any) -> inspect.Signature | None:
    """What a caller may pass. None for properties, and for what is written in C++ or C."""
    try:
        whole = inspect.signature(member)
    except (TypeError, ValueError):
        return None
    shown = [each for each in whole.parameters.values() if not each.name.startswith("_")]
    return whole.replace(parameters=shown)


def owners() -> dict[str, Any]:
    """The modules, classes and namespaces that the index lists, by their titles."""
    column = pl.col("a")
    return {
        "frazil": pl,
        "Config": pl.Config,
        "DataFrame": pl.DataFrame,
        "LazyFrame": pl.LazyFrame,
        "LazyGroupBy": type(pl.LazyFrame().group_by("a")),
        "Series": pl.Series,
        "Expr": pl.Expr,
        **{f"Expr.{name}": type(getattr(column, name)) for name in NAMESPACES},
        "frazil.selectors": pl.selectors,
        "frazil.testing": frazil.testing,
        "frazil.exceptions": pl.exceptions,
    }


def _entry(name: str, member: Any) -> str:
    if callable(member) and not inspect.isclass(member):
        stars = {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**"}
        known = signature(member)
        names = [
            stars.get(each.kind.name, "") + each.name + ("" if each.default is each.empty else "=")
            for each in (known.parameters.values() if known else ())
        ]
        name += f"({', '.join(names) if known else '...'})"
    summary = " ".join((inspect.getdoc(member) or "").split("\n\n")[0].split())
    return f"- `{name}` {summary}".rstrip()


def page() -> str:
    """The page's text."""
    left_out = {
        "Series": set(dir(pl.Expr)),
        "frazil.selectors": set(dir(pl)) - {"all", "first", "last"},
    }
    text = _INTRODUCTION
    for title, owner in owners().items():
        text += f"\n## {title}\n\n"
        for name, member in members(owner).items():
            if name not in left_out.get(title, ()):
                text += _entry(name, member) + "\n"
    return text


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
