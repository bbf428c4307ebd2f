"""Whether two engines gave the same answer."""

import math
from dataclasses import dataclass
from typing import Any

Row = tuple[Any, ...]

# Engines add floats in different orders.
RELATIVE_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Answer:
    """A query's result as Python values."""

    columns: list[str]
    rows: list[Row]


def difference(actual: Answer, expected: Answer) -> str | None:
    """Describe the first difference, if any. Rows whose floats all tie may swap places."""
    if actual.columns != expected.columns:
        return f"columns {actual.columns} instead of {expected.columns}"
    if len(actual.rows) != len(expected.rows):
        return f"{len(actual.rows)} rows instead of {len(expected.rows)}"
    for number, (row, wanted) in enumerate(zip(actual.rows, expected.rows, strict=True)):
        if not _same(row, wanted) and not _is_tie(row, wanted, actual, expected):
            return f"row {number} is {row} instead of {wanted}"
    return None


def _is_tie(row: Row, wanted: Row, actual: Answer, expected: Answer) -> bool:
    floats = [i for i, value in enumerate(wanted) if isinstance(value, float)]
    return (
        bool(floats)
        and all(_same((row[i],), (wanted[i],)) for i in floats)
        and any(_same(row, other) for other in expected.rows)
        and any(_same(other, wanted) for other in actual.rows)
    )


def _same(left: Row, right: Row) -> bool:
    return all(
        math.isclose(a, b, rel_tol=RELATIVE_TOLERANCE)
        if isinstance(a, float) and isinstance(b, float)
        else a == b
        for a, b in zip(left, right, strict=True)
    )
