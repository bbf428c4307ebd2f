"""Checks of arguments that several methods share."""

from __future__ import annotations

import operator
from collections.abc import Collection
from typing import Any, Literal, TypeVar, get_args

from frazil._polars_objects import adopted, container_name, is_from_polars
from frazil.exceptions import ArgumentTypeError

_Value = TypeVar("_Value")

SizeUnit = Literal[
    "b", "kb", "mb", "gb", "tb", "bytes", "kilobytes", "megabytes", "gigabytes", "terabytes"
]

# The default of a keyword for which None is a value like any other.
MISSING: Any = object()


def refuse_unbuilt(method: str, **used: object) -> None:
    """Raise for each keyword whose value is true: the caller used it, and it is not built yet."""
    for keyword, is_used in used.items():
        if is_used:
            raise NotImplementedError(f"`{method}` does not support `{keyword}` yet")


def check_choice(keyword: str, value: object, choices: Collection[object]) -> None:
    """Raise ValueError unless `value` is one of `choices`."""
    if value not in choices:
        listed = ", ".join(map(repr, choices))
        error = ValueError if isinstance(value, str) else ArgumentTypeError
        raise error(f"`{keyword}` must be one of {listed}, not {value!r}")


def check_count(keyword: str, value: int) -> int:
    """Return `value`, which must not be negative."""
    if operator.index(value) < 0:
        raise ValueError(f"`{keyword}` cannot be negative, but is {value}")
    return value


def refuse_polars(*values: object) -> None:
    """Raise for one of Polars' objects, which would else be taken apart as any iterable is."""
    for value in filter(is_from_polars, values):
        raise TypeError(f"expected frazil's own object, not {describe_type(value)}")


def describe_type(value: object) -> str:
    """The name of a value's class, for an error. Polars' classes have the same names as ours."""
    name = type(value).__name__
    if not is_from_polars(value) or container_name(value):
        return repr(name)
    return (
        f"'polars.{name}' (build it with frazil instead; or call `frazil.install()` before "
        "anything imports Polars, so that other libraries do so too)"
    )


def check_type(keyword: str, value: object, expected: type[_Value]) -> _Value:
    """Return `value`, which must be an `expected`, or the frame or Series of Polars for one."""
    if not isinstance(value, expected):
        value = adopted(value)
        if not isinstance(value, expected):
            raise TypeError(
                f"`{keyword}` must be a {expected.__name__}, not {describe_type(value)}"
            )
    return value


def in_size_unit(size: int, unit: SizeUnit) -> int | float:
    """A number of bytes in `unit`, where each is 1024 of the one before."""
    check_choice("unit", unit, get_args(SizeUnit))
    power = "bkmgt".index(unit[0])
    return size / (1 << 10 * power) if power else size


class Unset(int):
    """A default that reads as Polars', but can be told from the same number when that is passed."""


FIRST_ROWS = Unset(100)
