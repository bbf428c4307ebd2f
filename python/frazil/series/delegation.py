"""Gives Series the methods of expressions, so that each function is written once."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from frazil import _core
from frazil.expr import Expr
from frazil.series.base import SeriesBase
from frazil.series.namespaces import OWN_METHODS

# Their one value is returned as a Python value.
REDUCTIONS = frozenset({
    "all", "any", "approx_n_unique", "approx_quantile", "arg_max", "arg_min", "bitwise_and",
    "bitwise_or", "bitwise_xor", "dot", "entropy", "first", "index_of", "is_sorted", "kurtosis",
    "last", "max_by",  "median", "min_by", "n_unique", "nan_max", "nan_min", "product",
    "skew", "std", "var",
})  # fmt: skip

# These need a frame around them.
EXPRESSION_ONLY = frozenset({
    "agg_groups", "deserialize", "exclude", "inspect", "map_batches", "meta", "name", "over",
    "pipe", "rolling",
})  # fmt: skip


def _series_method(method: Callable[..., Expr], reduces: bool) -> Callable[..., Any]:
    @functools.wraps(method)
    def run(self: SeriesBase, *args: Any, **kwargs: Any) -> Any:
        result = self._series.select(method(self._column(), *args, **kwargs)._node)
        if not reduces:
            return self._wrap(result)
        value = result.element(0)
        return self._wrap(value) if type(value) is _core.Series else value

    return run


class SeriesNamespace:
    """The methods behind an accessor such as `.str`."""

    def __init__(self, series: SeriesBase, accessor: str) -> None:
        self._owner = series
        self._methods = getattr(series._column(), accessor)

    def __dir__(self) -> list[str]:
        return sorted({*dir(type(self)), *dir(self._methods)})

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        method = getattr(self._methods, name)

        @functools.wraps(method)
        def run(*args: Any, **kwargs: Any) -> Any:
            expr = method(*args, **kwargs)
            return self._owner._select(expr)

        return run

    def __getitem__(self, item: Any) -> Any:
        if not hasattr(self._methods, "__getitem__"):
            return self._owner._wrap(self._owner._series)[item]
        return self._owner._select(self._methods[item])


def _accessor(name: str, doc: str | None) -> property:
    namespace: type = SeriesNamespace
    if name in OWN_METHODS:
        namespace = type("SeriesNamespace", (OWN_METHODS[name], SeriesNamespace), {})

    def access(self: SeriesBase) -> Any:
        return namespace(self, name)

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
