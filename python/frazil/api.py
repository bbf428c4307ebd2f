"""Lets a library add its own accessors, such as `frame.geo`, to frazil's classes."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any, TypeVar

from frazil.dataframe import DataFrame
from frazil.expr import Expr
from frazil.lazyframe import LazyFrame
from frazil.series import Series

__all__ = [
    "register_dataframe_namespace", "register_expr_namespace", "register_lazyframe_namespace",
    "register_series_namespace",
]  # fmt: skip

_Namespace = TypeVar("_Namespace", bound=type)


class _Accessor:
    def __init__(self, name: str, namespace: type) -> None:
        self._name = name
        self._namespace = namespace

    def __get__(self, instance: object, owner: type) -> Any:
        if instance is None:
            return self._namespace
        # Kept on the instance, so that a namespace can hold state.
        return vars(instance).setdefault(self._name, self._namespace(instance))


def _register(owner: type, name: str) -> Callable[[_Namespace], _Namespace]:
    def decorate(namespace: _Namespace) -> _Namespace:
        if isinstance(vars(owner).get(name), _Accessor):
            warnings.warn(f"replacing the {name!r} namespace of {owner.__name__}", stacklevel=2)
        elif hasattr(owner, name):
            raise AttributeError(f"cannot override {owner.__name__}.{name}")
        setattr(owner, name, _Accessor(name, namespace))
        return namespace

    return decorate


def register_dataframe_namespace(name: str) -> Callable[[_Namespace], _Namespace]:
    """A class decorator: `frame.<name>` becomes `cls(frame)`."""
    return _register(DataFrame, name)


def register_lazyframe_namespace(name: str) -> Callable[[_Namespace], _Namespace]:
    """A class decorator: `query.<name>` becomes `cls(query)`."""
    return _register(LazyFrame, name)


def register_expr_namespace(name: str) -> Callable[[_Namespace], _Namespace]:
    """A class decorator: `expr.<name>` becomes `cls(expr)`."""
    return _register(Expr, name)


def register_series_namespace(name: str) -> Callable[[_Namespace], _Namespace]:
    """A class decorator: `series.<name>` becomes `cls(series)`."""
    return _register(Series, name)
