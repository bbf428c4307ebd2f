"""Expressions that call a compiled Polars plugin."""

from __future__ import annotations

import pickle
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from frazil import _core
from frazil.expr import Expr, IntoExpr, parse_exprs

__all__ = ["register_plugin_function"]

_LIBRARY_SUFFIXES = (".so", ".dylib", ".dll", ".pyd")


def register_plugin_function(
    *,
    plugin_path: Path | str,
    function_name: str,
    args: IntoExpr | Iterable[IntoExpr],
    kwargs: dict[str, Any] | None = None,
    is_elementwise: bool = False,
    changes_length: bool = False,
    returns_scalar: bool = False,
    cast_to_supertype: bool = False,
    input_wildcard_expansion: bool = False,
    pass_name_to_apply: bool = False,
    use_abs_path: bool = False,
    is_deterministic: bool = True,
) -> Expr:
    """Call `function_name` of the library at `plugin_path`, or of the one in that folder.

    An elementwise function gets batches, on all threads; any other gets the column, or each group.
    With `input_wildcard_expansion`, a selector gives one call all its columns. The function always
    gets its arguments' names, and the path is always made absolute.
    """
    keywords = pickle.dumps(kwargs, protocol=5) if kwargs else b""
    plugin = _core.Plugin(_library_at(Path(plugin_path)), function_name, keywords)
    options = {
        "function_name": function_name,
        "is_elementwise": bool(is_elementwise),
        "changes_length": bool(changes_length),
        "returns_scalar": bool(returns_scalar),
        "cast_to_supertype": bool(cast_to_supertype),
        "is_deterministic": bool(is_deterministic),
    }
    name = "plugin" if input_wildcard_expansion else "plugin_for_each"
    return Expr._from_node(_core.call_user(name, parse_exprs(args), options, plugin))


def _library_at(path: Path) -> str:
    if path.is_file():
        return str(path.resolve())
    for file in sorted(path.iterdir()):
        if file.suffix in _LIBRARY_SUFFIXES and file.is_file():
            return str(file.resolve())
    raise FileNotFoundError(f"there is no compiled library in {str(path)!r}")
