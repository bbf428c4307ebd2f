"""Iceberg's partition transforms and PyIceberg's filters, as expressions for the engine."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from typing import Any

from frazil import datatypes as dt
from frazil.expr import Expr
from frazil.expr.base import call
from frazil.functions import lit
from frazil.io.lakes.fitting import column
from frazil.series import Series

_MICROSECONDS_IN_HOUR = 3_600_000_000
_COMPARISONS = {
    "EqualTo": operator.eq, "NotEqualTo": operator.ne, "LessThan": operator.lt,
    "LessThanOrEqual": operator.le, "GreaterThan": operator.gt, "GreaterThanOrEqual": operator.ge,
}  # fmt: skip
_TESTS = {
    "IsNull": Expr.is_null, "NotNull": Expr.is_not_null,
    "IsNaN": Expr.is_nan, "NotNaN": Expr.is_not_nan,
}  # fmt: skip


def field_of(stored: Any, schema: Mapping[str, Any], field_id: int) -> tuple[Expr, Any]:
    """The values and type of a column, or of a field within structs. `stored` is PyIceberg's."""

    def path_in(struct: Any) -> list[str] | None:
        for field in struct.fields:
            if field.field_id == field_id:
                return [field.name]
            if field.field_type.is_struct and (rest := path_in(field.field_type)):
                return [field.name, *rest]
        return None

    if (path := path_in(stored)) is None:
        raise ValueError(f"the Iceberg table has no field {field_id} outside lists and maps")
    values, dtype = column(path[0]), schema[path[0]]
    for name in path[1:]:
        position = list(dtype.to_schema()).index(name)
        values, dtype = values.struct[position], dtype.fields[position].dtype
    return values, dtype


def _as_recorded(values: Expr, dtype: Any) -> Expr:
    """Dates as days, times as microseconds, and UUIDs as bytes."""
    if dtype.is_extension():
        return values.ext.storage()
    if dtype == dt.Time:
        return values.to_physical() // 1000
    return values.to_physical() if dtype.is_temporal() else values


def transformed(values: Expr, dtype: Any, transform: Any) -> Expr:
    """The partition value, as a manifest has it."""
    name = str(transform).partition("[")[0]
    if name == "identity":
        return _as_recorded(values, dtype)
    if name == "bucket":
        values = _as_recorded(values, dtype)
        values = values.cast(dt.Int64) if dtype.is_integer() or dtype.is_temporal() else values
        return (call("iceberg_hash", values) & (2**31 - 1)) % int(transform.num_buckets)
    if name == "truncate":
        return _truncated(values, dtype, transform.width)
    if name in ("year", "month"):
        years = values.dt.year() - 1970
        return years if name == "year" else years * 12 + values.dt.month() - 1
    if name == "day":
        return values.cast(dt.Date).to_physical()
    if name == "hour":
        return (values.to_physical() // _MICROSECONDS_IN_HOUR).cast(dt.Int32)
    raise NotImplementedError(f"cannot write to an Iceberg table with the transform {transform!r}")


def _truncated(values: Expr, dtype: Any, width: int) -> Expr:
    if dtype in (dt.String, dt.Binary):
        return values.str.head(width) if dtype == dt.String else values.bin.head(width)
    # A remainder has the divisor's sign here, as the specification wants.
    unscaled = values.to_physical()
    lowered = unscaled - unscaled % width
    return (
        lowered.reinterpret(dtype=dt.Decimal(38, dtype.scale)) if dtype == dt.Decimal else lowered
    )


def from_filter(given: Any, stored: Any, schema: Mapping[str, Any]) -> Expr:
    """For PyIceberg's expression, or its text. A comparison with null is null, as in SQL."""
    from pyiceberg.expressions import parser, visitors

    def convert(node: Any) -> Expr:
        kind = type(node).__name__.removeprefix("Bound")
        if kind in ("AlwaysTrue", "AlwaysFalse"):
            return lit(kind == "AlwaysTrue")
        if kind in ("And", "Or"):
            left, right = convert(node.left), convert(node.right)
            return left & right if kind == "And" else left | right
        if kind == "Not":
            return ~convert(node.child)
        values, dtype = field_of(stored, schema, node.term.ref().field.field_id)
        if kind in _TESTS:
            return _TESTS[kind](values)
        # A Date or Datetime stays one, so that the scan can skip files by it.
        if dtype == dt.Time or dtype.is_extension():
            values, dtype = _as_recorded(values, dtype), dt.Int64 if dtype == dt.Time else dt.Binary
        if kind in ("In", "NotIn"):
            is_in = values.is_in(
                Series([each.value for each in node.literals]).cast(dtype).implode()
            )
            return is_in if kind == "In" else ~is_in
        if kind in ("StartsWith", "NotStartsWith"):
            starts = values.str.starts_with(node.literal.value)
            return starts if kind == "StartsWith" else ~starts
        compared: Expr = _COMPARISONS[kind](values, lit(node.literal.value).cast(dtype))
        return compared

    parsed = parser.parse(given) if isinstance(given, str) else given
    return convert(visitors.bind(stored, parsed, case_sensitive=True))
