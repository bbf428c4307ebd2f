"""Gives Series the methods of expressions, so that each function is written once."""

from __future__ import annotations

import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any

from frazil import _core
from frazil.expr import Expr
from frazil.series.base import SeriesBase
from frazil.series.namespaces import OWN_METHODS

# Their one value is returned as a Python value.
REDUCTIONS = frozenset({
    "approx_n_unique", "approx_quantile", "arg_max", "arg_min", "bitwise_and",
    "bitwise_or", "bitwise_xor", "dot", "entropy", "first", "index_of", "is_sorted", "kurtosis",
    "last", "max_by", "median", "min_by", "n_unique", "nan_max", "nan_min", "product",
    "skew", "std", "var",
})  # fmt: skip

# These need a frame around them.
EXPRESSION_ONLY = frozenset({
    "deserialize", "exclude", "inspect", "map_batches", "meta", "name", "over", "pipe", "rolling",
})  # fmt: skip


def _present(run: Any, method: Any, owner: str, returns: str) -> None:
    """Has `help` show a method of `owner`, where it would show the expression's."""
    run.__module__, run.__qualname__ = "frazil.series", f"{owner}.{method.__name__}"
    while hasattr(method, "__wrapped__"):
        method = method.__wrapped__
    # `inspect.signature` follows `__wrapped__`, which is a copy with another result.
    twin = FunctionType(
        method.__code__, method.__globals__, argdefs=method.__defaults__, closure=method.__closure__
    )
    twin.__kwdefaults__ = method.__kwdefaults__
    twin.__annotations__ = run.__annotations__ = method.__annotations__ | {"return": returns}
    run.__wrapped__ = twin


def _series_method(method: Callable[..., Expr], reduces: bool) -> Callable[..., Any]:
    # As in Polars, a list is Python's from these, and a Series from the others.
    gives_list = method.__name__ in ("approx_quantile", "first", "last")

    @functools.wraps(method)
    def run(self: SeriesBase, *args: Any, **kwargs: Any) -> Any:
        result = self._series.select(method(self._column(), *args, **kwargs)._node)
        if not reduces:
            return self._wrap(result)
        return result.to_list()[0] if gives_list else self._wrap(result)[0]

    _present(run, method, "Series", "Any" if reduces else "Series")
    return run


class SeriesNamespace:
    """The methods behind an accessor such as `.str`."""

    def __init__(self, series: SeriesBase, accessor: str) -> None:
        self._owner = series
        self._methods = getattr(series._column(), accessor)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        """For what is added to an expression's accessor later, as old spellings are."""
        if name.startswith("_"):
            raise AttributeError(name)
        method = getattr(self._methods, name)
        return lambda *args, **kwargs: self._owner._select(method(*args, **kwargs))

    def __getitem__(self, item: Any) -> Any:
        if not hasattr(self._methods, "__getitem__"):
            return self._owner._wrap(self._owner._series)[item]
        return self._owner._select(self._methods[item])


def _accessor_method(accessor: str, name: str, method: Callable[..., Expr]) -> Callable[..., Any]:
    @functools.wraps(method)
    def run(self: SeriesNamespace, *args: Any, **kwargs: Any) -> Any:
        return self._owner._select(getattr(self._methods, name)(*args, **kwargs))

    _present(run, method, f"Series.{accessor}", "Series")
    return run


@functools.cache
def _namespace_class(accessor: str) -> type:
    """Made on first use, to keep the import quick."""
    theirs = type(getattr(Expr._from_node(_core.column("")), accessor))
    bases = (
        (OWN_METHODS[accessor], SeriesNamespace) if accessor in OWN_METHODS else (SeriesNamespace,)
    )
    methods = {
        name: _accessor_method(accessor, name, getattr(theirs, name))
        for name in dir(theirs)
        if not name.startswith("_") and not hasattr(bases[0], name)
    }
    about = {"__doc__": theirs.__doc__, "__module__": "frazil.series"}
    return type(theirs.__name__.replace("Expr", "Series"), bases, methods | about)


def _accessor(name: str, doc: str | None) -> property:
    def access(self: SeriesBase) -> Any:
        return _namespace_class(name)(self, name)

    access.__doc__ = doc
    return property(access)


def add_expression_methods(target: type) -> None:
    """Give `target` every public method and accessor of Expr that makes sense for a Series."""
    for name in dir(Expr):
        if name.startswith("_") or name in EXPRESSION_ONLY:
            continue
        member = getattr(Expr, name)
        if isinstance(member, property):
            setattr(target, name, _accessor(name, member.__doc__))
        else:
            setattr(target, name, _series_method(member, name in REDUCTIONS))
