"""Whether two engines gave the same answer."""

import importlib
import math
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

Row = tuple[Any, ...]

# Engines add floats in different orders.
RELATIVE_TOLERANCE = 1e-9
# One engine's quotient is a Decimal, which is rounded, where another's is a float.
QUOTIENT_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Answer:
    """A query's result as Python values."""

    columns: list[str]
    rows: list[Row]


def digest(result: Any, is_ordered: bool) -> Answer:
    """One row that stands for a large result, which may be any frame that Arrow can read.

    It has a hash of all values but the floats, and their sums, weighted by each row's hash.
    """
    table = importlib.import_module("pyarrow").table(result)
    types = importlib.import_module("pyarrow.types")
    exact = ["row_number() over ()" if is_ordered else "0"]
    floats = []
    for field in table.schema:
        name = f'"{field.name}"'
        if types.is_floating(field.type):
            floats.append(name)
        elif types.is_temporal(field.type):
            exact.append(f"epoch_us({name})")
        else:
            is_number = types.is_integer(field.type) or types.is_decimal(field.type)
            exact.append(f"{name}::bigint" if is_number else name)
    sums = "".join(f", count({name}), fsum({name} * (1 + h % 7))" for name in floats)
    rows = f"select *, hash({', '.join(exact)}) h from result"
    with importlib.import_module("duckdb").connect() as connection:
        connection.execute("set enable_progress_bar = false")
        connection.register("result", table)
        summary = connection.sql(f"select count(*), sum(h){sums} from ({rows})").fetchall()
    return Answer(table.column_names, summary)


def difference(actual: Answer, expected: Answer) -> str | None:
    """Describe the first difference, if any.

    Rows may swap places if their floats and Decimals all tie, or if all their other values do.
    """
    if actual.columns != expected.columns:
        return f"columns {actual.columns} instead of {expected.columns}"
    if len(actual.rows) != len(expected.rows):
        return f"{len(actual.rows)} rows instead of {len(expected.rows)}"
    for number, (row, wanted) in enumerate(zip(actual.rows, expected.rows, strict=True)):
        if not _same(row, wanted) and not _is_tie(row, wanted, actual, expected):
            return f"row {number} is {row} instead of {wanted}"
    return None


def _is_tie(row: Row, wanted: Row, actual: Answer, expected: Answer) -> bool:
    def tie(types: tuple[type, ...]) -> bool:
        pairs = [(a, b) for a, b in zip(row, wanted, strict=True) if isinstance(b, types)]
        return bool(pairs) and all(_same_value(a, b) for a, b in pairs)

    return (
        (tie((float, Decimal)) or tie((str, int, date, type(None))))
        and any(_same(row, other) for other in expected.rows)
        and any(_same(other, wanted) for other in actual.rows)
    )


def _same(left: Row, right: Row) -> bool:
    return all(_same_value(a, b) for a, b in zip(left, right, strict=True))


def _same_value(left: Any, right: Any) -> bool:
    if isinstance(left, float) and isinstance(right, Decimal):
        left, right = right, left
    if isinstance(left, Decimal) and isinstance(right, float):
        last_place = 10.0 ** int(left.as_tuple().exponent)
        return math.isclose(left, right, rel_tol=QUOTIENT_TOLERANCE, abs_tol=last_place)
    if isinstance(left, float) and isinstance(right, float):
        return math.isclose(left, right, rel_tol=RELATIVE_TOLERANCE)
    return bool(left == right)
