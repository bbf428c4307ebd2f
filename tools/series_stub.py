"""Writes the stub for the methods that Series takes from Expr: python tools/series_stub.py FILE.

Editors and type checkers cannot see methods that are added at run time. This reads the sources
rather than importing them, so that it needs no built module.
"""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

PYTHON = Path(__file__).resolve().parent.parent / "python"

HEADER = """\
# Written by tools/series_stub.py.
# mypy: ignore-errors
from typing import Any
from frazil.series.base import SeriesBase
from frazil.series.series import Series
"""


def parse_folder(name: str) -> dict[str, ast.Module]:
    """The modules of a subpackage, by their full names."""
    return {
        ".".join(path.relative_to(PYTHON).with_suffix("").parts): ast.parse(path.read_bytes())
        for path in sorted((PYTHON / "frazil" / name).rglob("*.py"))
        if path.stem != "__init__"
    }


def classes_of(modules: dict[str, ast.Module]) -> dict[str, ast.ClassDef]:
    """The classes at the top level of these modules."""
    nodes = (node for module in modules.values() for node in module.body)
    return {node.name: node for node in nodes if isinstance(node, ast.ClassDef)}


def members(classes: dict[str, ast.ClassDef], name: str) -> dict[str, ast.FunctionDef]:
    """The public methods and properties of a class, with inherited ones and aliases."""
    found: dict[str, ast.FunctionDef] = {}
    for base in reversed(classes[name].bases):
        if ast.unparse(base) in classes:
            found |= members(classes, ast.unparse(base))
    for node in classes[name].body:
        if isinstance(node, ast.FunctionDef):
            found[node.name] = node
        elif isinstance(node, ast.Assign) and ast.unparse(node.value) in found:
            found |= dict.fromkeys(map(ast.unparse, node.targets), found[ast.unparse(node.value)])
    return {key: node for key, node in found.items() if not key.startswith("_")}


def imports(modules: dict[str, ast.Module]) -> Iterator[str]:
    """Statements that bring in every name that these modules' annotations may use."""
    for name, module in modules.items():
        for node in ast.walk(module):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                source = f"from {node.module} " if isinstance(node, ast.ImportFrom) else ""
                aliases = (ast.unparse(alias) for alias in node.names if alias.name != "Series")
                yield from (f"{source}import {alias}" for alias in aliases)
        for node in module.body:
            if isinstance(node, (ast.Assign, ast.AnnAssign)):
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                if isinstance(target, ast.Name):
                    yield f"from {name} import {target.id}"


def name_set(module: ast.Module, name: str) -> set[str]:
    """The value of `name = frozenset({...})`."""
    for node in module.body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name:
            return set(ast.literal_eval(ast.unparse(node.value).removeprefix("frozenset")))
    raise LookupError(name)


def signature(name: str, method: ast.FunctionDef, returns: str) -> str:
    """A method's declaration, with its docstring."""
    docstring = ast.get_docstring(method) or ""
    return f"    def {name}({ast.unparse(method.args)}) -> {returns}:\n        {docstring!r}"


def stub_lines() -> Iterator[str]:
    """The text of the stub."""
    expressions, series = parse_folder("expr"), parse_folder("series")
    classes, series_classes = classes_of(expressions), classes_of(series)
    reductions = name_set(series["frazil.series.delegation"], "REDUCTIONS")
    skipped = name_set(series["frazil.series.delegation"], "EXPRESSION_ONLY")
    skipped |= members(series_classes, "Series").keys()
    methods, accessors = [], []

    yield HEADER
    yield from sorted({line for line in imports(expressions) if "__future__" not in line})
    for name, member in members(classes, "Expr").items():
        returns = ast.unparse(member.returns) if member.returns else ""
        if name in skipped:
            continue
        if "property" not in map(ast.unparse, member.decorator_list):
            methods.append(signature(name, member, "Any" if name in reductions else "Series"))
        elif returns in classes:
            own = f"Series{name.title()}Methods"
            yield f"class {returns.removeprefix('Expr')}:"
            for key, method in members(classes, returns).items():
                yield signature(key, method, "Series")
            yield "    def __getitem__(self, item: Any) -> Series: ..."
            accessor = signature(name, member, returns.removeprefix("Expr"))
            if own in series_classes:
                module = next(key for key, m in series.items() if series_classes[own] in m.body)
                yield f"from {module} import {own}"
                yield f"class _{own}({own}, {returns.removeprefix('Expr')}): ..."
                accessor = signature(name, member, f"_{own}")
            accessors.append(f"    @property\n{accessor}")
    # Apart from the accessors, whose names (`str`, `list`) would hide types in the annotations.
    yield from ("class _Methods(SeriesBase):", *methods)
    yield from ("class ExpressionMethods(_Methods):", *accessors)


if __name__ == "__main__":
    output = Path(sys.argv[1])
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text("\n".join(stub_lines()) + "\n", encoding="utf-8")
