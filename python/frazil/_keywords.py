"""Checks of arguments that several methods share."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, Literal, get_args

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
        raise ValueError(f"`{keyword}` must be one of {listed}, not {value!r}")


def check_count(keyword: str, value: int) -> int:
    """Return `value`, which must not be negative."""
    if value < 0:
        raise ValueError(f"`{keyword}` cannot be negative, but is {value}")
    return value


def check_type(keyword: str, value: object, expected: type) -> None:
    """Raise TypeError unless `value` is an instance of `expected`."""
    if not isinstance(value, expected):
        raise TypeError(f"`{keyword}` must be a {expected.__name__}, not {type(value).__name__!r}")


def in_size_unit(size: int, unit: SizeUnit) -> int | float:
    """A number of bytes in `unit`, where each is 1024 of the one before."""
    check_choice("unit", unit, get_args(SizeUnit))
    power = "bkmgt".index(unit[0])
    return size / (1 << 10 * power) if power else size
