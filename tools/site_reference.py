"""The site's Python reference: a page for each class or namespace of the imported package."""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from api_reference import NAMESPACES, members, owners, signature
from site_docstrings import markdown

import frazil as pl
import frazil.plugins
from frazil.datatypes.base import parameter
from frazil.interop.plotting import DataFramePlot, SeriesPlot
from frazil.io.plugins import register_io_source
from frazil.series.delegation import EXPRESSION_ONLY

_LINE_LENGTH = 80
_INTRODUCTION = """\
# Python API

These pages give each name's signature and docstring, as `help()` does. The examples assume
`import frazil as pl`. [cpp.md](cpp.md) has the C++ names.

| Subject | Pages |
|---|---|
"""


@dataclass
class Page:
    """`prefix` stands before the names of the entries, and `owner` is described above them."""

    title: str
    prefix: str
    entries: dict[str, Any]
    owner: Any = None

    @property
    def path(self) -> str:
        """Its place in the site."""
        return f"api/{self.title.replace(' ', '-')}.md"

    def text(self) -> str:
        """Its Markdown."""
        # Series repeats the docstrings of Expr, which a search should find first.
        parts = ["---\nsearch:\n  boost: 0.5\n---"] if self.title.startswith("Series") else []
        parts.append(f"# {self.title}")
        if self.owner is not None:
            is_made_by_users = getattr(pl, self.title, None) is self.owner
            parts += _description(self.title if is_made_by_users else None, self.owner)
        for name, member in self.entries.items():
            parts.append(f'## `{self.prefix}{name}` {{#{name} data-toc-label="{name}"}}')
            parts += _description(name, member)
        return "\n\n".join(parts) + "\n"


class _Verbatim(str):
    """Shows in a signature without quotes."""

    __repr__ = str.__str__


def _annotation(written: Any) -> Any:
    return _Verbatim(written) if isinstance(written, str) else written


def _default(value: Any) -> Any:
    """An object's address means nothing to a reader, and differs in each build."""
    has_address = " at 0x" in repr(value) and value is not inspect.Parameter.empty
    return _Verbatim("...") if has_address else value


def _declaration(name: str, member: Any) -> str | None:
    if isinstance(member, property):
        returns = getattr(member.fget, "__annotations__", {}).get("return")
        return f"{name}: {returns}" if isinstance(returns, str) else name
    if (known := signature(member)) is None:
        return None
    parameters = [
        each.replace(annotation=_annotation(each.annotation), default=_default(each.default))
        for each in known.parameters.values()
    ]
    has_result = not inspect.isclass(member) and known.return_annotation is not known.empty
    result = f" -> {known.return_annotation}" if has_result else ""
    line = f"{name}{inspect.Signature(parameters)}{result}"
    if len(line) <= _LINE_LENGTH:
        return line
    lines = list(map(str, parameters))
    kinds = [each.kind.name for each in parameters]
    if "KEYWORD_ONLY" in kinds and "VAR_POSITIONAL" not in kinds:
        lines.insert(kinds.index("KEYWORD_ONLY"), "*")
    if "POSITIONAL_ONLY" in kinds:
        lines.insert(kinds.count("POSITIONAL_ONLY"), "/")
    return f"{name}(\n" + "".join(f"    {each},\n" for each in lines) + f"){result}"


def _description(name: str | None, member: Any) -> Iterator[str]:
    if declaration := name and _declaration(name, member):
        yield f'```{{.python .signature data-search-exclude=""}}\n{declaration}\n```'
    yield markdown(inspect.getdoc(member) or "")


def _page(title: str, owner: Any) -> Page:
    return Page(title, f"{title.removeprefix('frazil.')}.", members(owner), owner)


def _with_own_methods(classes: dict[str, Any]) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for name, each in classes.items():
        own = {key: value for key, value in members(each).items() if key in vars(each)}
        # A type's parameters are hidden from its class.
        own |= {
            key: property(doc=value.__doc__)
            for key, value in vars(each).items()
            if isinstance(value, parameter)
        }
        entries |= {name: each} | {f"{name}.{key}": value for key, value in own.items()}
    return entries


def pages() -> dict[str, list[Page]]:
    """The pages, under the headings of the navigation."""
    top, series, when = members(pl), pl.Series(), pl.when(True)
    classes = {name: member for name, member in top.items() if inspect.isclass(member)}
    types = {name: each for name, each in classes.items() if issubclass(each, pl.DataType)}
    functions = {name: member for name, member in top.items() if name not in classes}
    then = type(when.then(1))
    any_type = pl.dtype_of("a")
    everything = owners() | {
        "DataFrame.plot": DataFramePlot,
        "GroupBy": type(pl.DataFrame({"a": []}).group_by("a")),
        "Series.plot": SeriesPlot,
        **{
            f"Series.{name}": type(getattr(series, name))
            for name in NAMESPACES
            if name not in EXPRESSION_ONLY
        },
        "When": type(when),
        **{f"DataTypeExpr.{n}": type(getattr(any_type, n)) for n in ("arr", "list", "struct")},
        "frazil.plugins": frazil.plugins,
        **{name: each for name, each in classes.items() if name not in types},
    }
    del everything["frazil"], everything["DataTypeClass"]
    left = {title: _page(title, everything[title]) for title in sorted(everything)}
    left["Then"] = _page("Then", then)
    left["Then"].entries = {n: m for n, m in members(then).items() if not hasattr(pl.Expr, n)}
    for title, module in everything.items():
        if inspect.ismodule(module):
            # A module's members include what it imports for its own use.
            left[title].entries = {
                name: member
                for name, member in left[title].entries.items()
                if member.__module__.startswith(module.__name__)
            }

    def take(*roots: str) -> list[Page]:
        titles = [title for root in roots for title in left if title.split(".")[0] == root]
        return [left.pop(title) for title in titles]

    return {
        "Top level": [
            Page("Functions", "pl.", functions),
            Page("Data types", "pl.", _with_own_methods(types)),
            *take("Config", "Schema", "SQLContext"),
        ],
        "Frames": take("DataFrame", "LazyFrame", "GroupBy", "LazyGroupBy"),
        "Expressions": take("Expr", "When", "Then", "DataTypeExpr"),
        "Series": take("Series"),
        "Modules": [
            *take("frazil"),
            Page("frazil.io.plugins", "io.plugins.", {"register_io_source": register_io_source}),
        ],
        "Other classes": list(left.values()),
    }


def overview(groups: dict[str, list[Page]]) -> str:
    """The page that leads to the others."""
    return _INTRODUCTION + "".join(
        f"| {heading} | {', '.join(f'[{page.title}]({page.path})' for page in group)} |\n"
        for heading, group in groups.items()
    )
