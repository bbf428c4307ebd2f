"""Warnings about expressions that work, but are probably not what their author wants."""

from __future__ import annotations

from typing import Any

from frazil._warnings import warn
from frazil.exceptions import ChronoFormatWarning, PolarsInefficientMapWarning


def compared(other: Any) -> Any:
    """The other side of a comparison."""
    if other is None:
        warn("Comparisons with None always result in null: use `is_null`", UserWarning)
    return other


def check_time_format(format: str | None) -> None:
    """Polars misreads a bare `%f`, so a format that has one does not carry over to it."""
    if format is not None and "%f" in format:
        pattern = ".%f" if ".%f" in format else "%f"
        warn(
            f"Detected the pattern `{pattern}`, which is read as the decimals of a second, but in "
            "Polars as a count of nanoseconds. `%.f`, `%3f`, `%6f` and `%9f` suit both.",
            ChronoFormatWarning,
        )


def suggest_expression(function: Any, column: str) -> None:
    """Name the expression that does what `function` does to each value, if there plainly is one."""
    from frazil.expr.bytecode import expression_for  # Slow to import.

    try:
        native = expression_for(function, column)
    except LookupError:
        return
    warn(
        "`map_elements` is significantly slower than the native expressions API.\n"
        f"In its place, try this one instead:\n  + {native}\n",
        PolarsInefficientMapWarning,
    )
