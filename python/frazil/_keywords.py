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


def _is_from_polars(value: object) -> bool:
    return type(value).__module__.partition(".")[0] == "polars"


def refuse_polars(*values: object) -> None:
    """Raise for one of Polars' objects, which would else be taken apart as any iterable is."""
    for value in filter(_is_from_polars, values):
        raise TypeError(f"expected frazil's own object, not {describe_type(value)}")


def describe_type(value: object) -> str:
    """The name of a value's class, for an error. Polars' classes have the same names as ours."""
    name = type(value).__name__
    if not _is_from_polars(value):
        return repr(name)
    cures = {
        "DataFrame": "convert it with `frazil.DataFrame(...)`",
        "LazyFrame": "collect it, and convert that with `frazil.LazyFrame(...)`",
        "Series": "convert it with `frazil.Series(...)`",
    }
    return f"'polars.{name}' ({cures.get(name, 'build it with frazil instead')})"


def check_type(keyword: str, value: object, expected: type) -> None:
    """Raise TypeError unless `value` is an instance of `expected`."""
    if not isinstance(value, expected):
        raise TypeError(f"`{keyword}` must be a {expected.__name__}, not {describe_type(value)}")


def in_size_unit(size: int, unit: SizeUnit) -> int | float:
    """A number of bytes in `unit`, where each is 1024 of the one before."""
    check_choice("unit", unit, get_args(SizeUnit))
    power = "bkmgt".index(unit[0])
    return size / (1 << 10 * power) if power else size


class Unset(int):
    """A default that reads as Polars', but can be told from the same number when that is passed."""


FIRST_ROWS = Unset(100)
