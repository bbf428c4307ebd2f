"""The part of a predicate that another system can test.

The result lets through at least the rows that the predicate does. The query then applies the
predicate itself, so what is left out here costs only time.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from frazil import datatypes as dt
from frazil.combine import select
from frazil.expr import Expr

_Test = TypeVar("_Test")

_MAX_DEPTH = 32
_MAX_LISTED_VALUES = 1000
_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}


class Condition(NamedTuple):
    """A test of one column. `test` is a comparison, "is_in", "is_null" or "is_not_null"."""

    column: str
    test: str
    value: Any = None


def translate(
    predicate: Expr | None,
    schema: Mapping[str, Any],
    spell: Callable[[Condition], _Test | None],
    both: Callable[[_Test, _Test], _Test],
    either: Callable[[_Test, _Test], _Test],
) -> _Test | None:
    """The predicate in another system's terms. None, also from `spell`, lets all rows through."""

    def visit(expr: Expr, depth: int) -> _Test | None:
        name, arguments = expr._node.name, expr.meta.pop()[::-1]
        if name not in ("and", "or") or depth == _MAX_DEPTH:
            condition = _condition(name, arguments, schema)
            return None if condition is None else spell(condition)
        left, right = (visit(argument, depth + 1) for argument in arguments)
        if left is not None and right is not None:
            return (both if name == "and" else either)(left, right)
        return None if name == "or" else right if left is None else left

    return None if predicate is None else visit(predicate, 0)


def _condition(test: str, arguments: list[Expr], schema: Mapping[str, Any]) -> Condition | None:

    if test in _MIRRORED and arguments[0].meta.is_literal():
        test, arguments = _MIRRORED[test], arguments[::-1]
    if not arguments or not arguments[0].meta.is_column():
        return None
    column = arguments[0].meta.output_name()
    if test in ("is_null", "is_not_null"):
        return None if schema[column].is_nested() else Condition(column, test)
    if test not in (*_MIRRORED, "is_in") or not arguments[1].meta.is_literal():
        return None
    if not _compares_alike(schema[column], test):
        return None
    given = select(arguments[1]).to_series()
    if test == "is_in" and given.dtype in (dt.List, dt.Array):
        given = given.explode()
    # The members of a list may be of a wider type than the column.
    fitted = given.cast(schema[column], strict=False)
    if not 0 < len(given) <= _MAX_LISTED_VALUES or not fitted.cast(given.dtype).equals(given):
        return None
    try:
        values = fitted.to_list()
    except (OverflowError, ValueError):  # Python's dates end at the year 9999.
        return None
    if any(map(_is_special, values)):
        return None
    return Condition(column, test, values if test == "is_in" else values[0])


def _compares_alike(dtype: Any, test: str) -> bool:
    # NaN is the greatest float here, and elsewhere fails every test.
    if dtype == dt.Float64:
        return test in ("eq", "lt", "le")
    if dtype == dt.Datetime:
        return bool(dtype.time_unit != "ns")  # Python's would round the value.
    return dtype in (dt.String, dt.Date, dt.Boolean) or bool(dtype.is_integer())


def _is_special(value: object) -> bool:
    return value is None or (isinstance(value, float) and not math.isfinite(value))
