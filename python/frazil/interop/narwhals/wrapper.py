"""What makes frazil's objects "compliant" ones.

Narwhals' API is a part of Polars', so most calls pass straight through. A subclass has methods only
for those that Narwhals spells or means otherwise.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any, ClassVar, Self

import narwhals
from narwhals import exceptions

import frazil
from frazil.interop.narwhals import dtypes


class Wrapper:
    """An object of frazil's, in one version of Narwhals' API."""

    _implementation = narwhals.Implementation.UNKNOWN
    _by_native_class: ClassVar[dict[type, type[Wrapper]]] = {}

    def __init_subclass__(cls, wraps: type | None = None) -> None:
        if wraps is not None:
            cls._by_native_class[wraps] = cls

    def __init__(self, native: Any, version: Any) -> None:
        self.native = native
        self._version = version

    def __native_namespace__(self) -> ModuleType:
        return frazil

    def __narwhals_namespace__(self) -> Any:
        from frazil.interop.narwhals.namespace import Namespace

        return Namespace(self._version)

    def _with_version(self, version: Any) -> Self:
        return type(self)(self.native, version)

    def _with_native(self, native: Any) -> Any:
        """Any result, with frazil's objects in it wrapped."""
        for base in type(native).__mro__:
            if base in self._by_native_class:
                return self._by_native_class[base](native, self._version)
        return native

    def _run(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        keywords = {name: unwrapped(value) for name, value in kwargs.items()}
        try:
            return self._with_native(function(*map(unwrapped, args), **keywords))
        except frazil.exceptions.PolarsError as error:
            kind = getattr(exceptions, type(error).__name__, exceptions.NarwhalsError)
            raise kind(str(error)) from error

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "native":
            raise AttributeError(name)
        member = getattr(self.native, name)
        return functools.partial(self._run, member) if callable(member) else member


def on_native(function: Callable[..., Any]) -> Callable[..., Any]:
    """A method that is written in terms of frazil's objects alone."""

    @functools.wraps(function)
    def method(self: Wrapper, /, *args: Any, **kwargs: Any) -> Any:
        return self._run(function, self.native, *args, **kwargs)

    return method


def unwrapped(value: Any) -> Any:
    """An argument as frazil takes it."""
    if isinstance(value, Wrapper):
        return value.native
    is_class = isinstance(value, type)
    if issubclass(value if is_class else type(value), narwhals.dtypes.DType):
        return dtypes.to_native(value)
    if type(value) in (list, tuple) and value and isinstance(value[0], Wrapper):
        return list(map(unwrapped, value))
    return list(value) if isinstance(value, Iterator) else value
