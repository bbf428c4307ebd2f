"""Conversions that change no value, for libraries and formats that have fewer types than frazil."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NoReturn

from frazil import datatypes as dt
from frazil.exceptions import InvalidOperationError

if TYPE_CHECKING:
    from frazil.series import Series


def leaves(column: Series) -> Iterator[Series]:
    """The column; or if it is nested, the flat columns within it, under its name."""
    if column.dtype.is_extension():
        yield from leaves(column.ext.storage())
    elif column.dtype == dt.Struct:
        for field in column._series.unnest().get_columns():
            yield from leaves(column._wrap(field.alias(column.name)))
    elif column.dtype == dt.Map:
        yield from leaves(column.map.entries())
    elif column.dtype in (dt.List, dt.Array):
        yield from leaves(column.drop_nulls().explode(empty_as_null=False))
    else:
        yield column


def with_leaf_types(dtype: Any, change: Callable[[Any], Any]) -> Any:
    """The type, with `change` applied to each flat type within it. Arrays become lists."""
    if dtype in (dt.List, dt.Array):
        return dt.List(with_leaf_types(dtype.inner, change))
    if dtype == dt.Struct:
        return dt.Struct({f.name: with_leaf_types(f.dtype, change) for f in dtype.fields})
    if dtype == dt.Map:
        return dt.Map(with_leaf_types(dtype.key, change), with_leaf_types(dtype.value, change))
    return change(dtype)


def changed_by(column: Series, dtype: Any) -> Series:
    """The values that `dtype` cannot hold exactly."""
    converted = column._wrap(column._series.convert_exactly(dtype))
    if converted.null_count() == column.null_count():
        return column.clear()
    return column.filter(converted.is_null() & column.is_not_null())


def fits(column: Series, dtype: Any) -> bool:
    """Whether `dtype` holds every value exactly."""
    return column._series.convert_exactly(dtype).null_count() == column.null_count()


def are_exact_floats(integers: Series) -> bool:
    """Whether Float64 holds every one. Their bounds mostly settle it, without a copy."""
    bounds: Any = integers.min() or 0, integers.max() or 0
    return max(map(abs, bounds)) <= 2**53 or fits(integers, dt.Float64)


def with_nanoseconds(column: Series) -> Series:
    """The values of a flat column that are not whole microseconds."""
    if column.dtype != dt.Time and getattr(column.dtype, "time_unit", None) != "ns":
        return column.clear()
    return column.filter(column.to_physical() % 1000 != 0)


def beyond_15_digits(numbers: Series) -> Series:
    """The Decimals, or texts of numbers, with more significant digits than a double keeps."""
    digits = numbers.cast(dt.String).str.replace_all(r"[eE].*|\D", "").str.strip_chars("0")
    return numbers.filter(digits.str.len_bytes() > 15)


def refuse_any(values: Series, target: str, cure: str) -> None:
    """Raise for the first of these values, which `target` cannot hold."""
    if len(values) > 0:
        _refuse(values.head(1), target, cure)


def _refuse(value: Series, target: str, cure: str) -> NoReturn:
    if value.dtype == dt.Duration:
        text = value.dt.to_string("polars").item()
    elif value.dtype == dt.Time:
        text = value.dt.to_string("%H:%M:%S%.f").item()
    elif value.dtype.is_nested() or value.dtype == dt.Binary:
        text = repr(value.to_list()[0])
    else:
        text = value.cast(dt.String).item()
    error = InvalidOperationError(
        f"{target} cannot hold the value {text or repr(text)} of column {value.name!r}; {cure}"
    )
    error.column, error.value = value.name, text
    raise error


def refuse_nanoseconds(column: Series, target: str) -> None:
    """Raise for a time, at any depth, that is not whole microseconds."""
    for leaf in leaves(column):
        refuse_any(
            with_nanoseconds(leaf),
            f"{target}, which keeps microseconds,",
            "drop the last digits first, as `dt.truncate('1us')` does, or cast to Int64",
        )


def cast_exactly(column: Series, dtype: Any, target: str) -> Series:
    """The column as `dtype`, which is the type that `target` has for it."""
    if column.dtype == dtype:
        return column
    converted = column._wrap(column._series.convert_exactly(dtype))
    if converted.null_count() > column.null_count():
        _refuse(changed_by(column, dtype).head(1), f"{dtype} in {target}", "cast or round it first")
    return converted
