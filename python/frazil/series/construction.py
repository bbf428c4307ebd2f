"""From whatever `Series(...)` is given to a column."""

from __future__ import annotations

import enum
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from frazil import _core
from frazil._keywords import describe_type
from frazil.datatypes import (
    Array,
    DataTypeClass,
    Decimal,
    Enum,
    List,
    Object,
    PolarsDataType,
    String,
    Struct,
)
from frazil.datatypes.parse import has_open_decimal
from frazil.exceptions import ComputeError
from frazil.interop import arrow, is_from, numpy, pandas, records
from frazil.series.base import SeriesBase

_INT64_RANGE = range(-(2**63), 2**63)
PLAIN_VALUES = frozenset({int, float, str, bool})


def is_column(values: object) -> bool:
    """Whether `values` stands for many values rather than for one."""
    if isinstance(values, (list, tuple, SeriesBase)):
        return True
    if isinstance(values, (str, bytes, Mapping, type)) or getattr(values, "ndim", None) == 0:
        return False
    return isinstance(values, Iterable) or _exports_arrow(values)


def _exports_arrow(values: object) -> bool:
    return hasattr(values, "__arrow_c_array__") or hasattr(values, "__arrow_c_stream__")


def first_present(values: Iterable[Any]) -> Any:
    """The first value that is not None, if there is one."""
    return next((value for value in values if value is not None), None)


def nested_text(value: Any) -> str:
    """A list or dict among text, as JSON."""

    def plain(item: Any) -> Any:
        return (
            list(item) if is_column(item) else item.item() if hasattr(item, "item") else str(item)
        )

    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=plain)


def _frame_in(values: object) -> _core.DataFrame | None:
    frame = getattr(values, "_frame", None)
    return frame if isinstance(frame, _core.DataFrame) else None


def own_name(values: Any) -> str:
    """The name that a Series takes from its values, if it is given none."""
    if isinstance(values, (list, tuple)):
        return ""
    if (frame := _frame_in(values)) is not None:
        return frame.columns()[0] if frame.width() == 1 else ""
    is_named = isinstance(values, SeriesBase) or any(
        is_from(library, values, "Series") for library in ("pandas", "polars")
    )
    return str(values.name) if is_named and values.name is not None else ""


def build_series(
    name: str, values: Any, dtype: PolarsDataType | None, strict: bool, nan_to_null: bool
) -> _core.Series:
    """The column for the arguments of `Series(...)`."""
    strict, nan_to_null = bool(strict), bool(nan_to_null)
    if not isinstance(values, (list, tuple)):
        is_object = dtype is not None and dtype.is_object()
        typed = None if is_object else _import_typed(name, values, dtype, nan_to_null)
        if typed is not None:
            own: Any = typed.dtype()
            if dtype is Decimal and (own.is_float() or own == String):
                return _written_decimals(typed.cast(String, True), strict)
            dtype = List(own.inner) if dtype is List and own == Array else dtype
            if has_open_decimal(dtype):
                dtype = _with_scales(SeriesBase._wrap(typed), dtype)
            is_met = dtype is None or (isinstance(dtype, DataTypeClass) and own == dtype)
            return typed if is_met else typed.cast(dtype, strict)
        if not is_column(values):
            raise TypeError(f"cannot make a Series from a {describe_type(values)}")
        is_array = is_from("numpy", values, "ndarray") and not is_object
        values = values.tolist() if is_array else list(values)
    if dtype is None:
        if values and type(values[0]) not in PLAIN_VALUES:
            dtype = _declared_type(first_present(values))
    elif dtype is Decimal and isinstance(first_present(values), (str, float)):
        return _written_decimals(_core.Series.from_values(name, values, String, False), strict)
    return _core.Series.from_values(name, values, dtype, strict)


def build_widened(name: str, values: Any) -> _core.Series:
    """A column in a type that holds all the values, and rounds no integer among floats."""
    series = build_series(name, values, None, False, False)
    if isinstance(values, (list, tuple)) and series.dtype().is_float():
        if int in set(map(type, values)):
            return _core.series_of_cells(name, values, None)
    return series


def _written_decimals(texts: _core.Series, strict: bool) -> _core.Series:
    """The numbers that the texts write, with as many decimals as they need."""
    try:
        decimals = SeriesBase._wrap(texts).str.to_decimal(texts.len())
    except ComputeError:
        # No Decimal holds them all. This names the value that does not fit, or makes it null.
        return _core.Series.from_values(texts.name(), texts.to_list(), Decimal, strict)
    return texts.cast(decimals.dtype, True) if strict else decimals._series


def _with_scales(column: Any, dtype: Any) -> Any:
    """The type, with the scale that the values need for each bare Decimal within it."""
    own = column.dtype
    if not has_open_decimal(dtype):
        return dtype
    if isinstance(dtype, (List, Array)):
        is_list = own in (List, Array)
        inner = _with_scales(column.explode() if is_list else column, dtype.inner)
        return Array(inner, dtype.size) if isinstance(dtype, Array) else List(inner)
    if isinstance(dtype, Struct) and own == Struct:
        parts = {part.name: part for part in column.struct.unnest()}
        types = ((field.name, field.dtype) for field in dtype.fields)
        return Struct({n: _with_scales(parts.get(n, column.clear()), t) for n, t in types})
    if dtype is not Decimal:
        return dtype
    if own.is_float() or own == String:
        return _written_decimals(column._series.cast(String, True), False).dtype()
    return own if own == Decimal else Decimal()


def _declared_type(value: object) -> PolarsDataType | None:
    """The type that a value's class gives all values like it, as far as it gives one."""
    if isinstance(value, enum.Enum):
        members: Sequence[enum.Enum] = list(type(value))
        return Enum(type(value)) if all(isinstance(m.value, str) for m in members) else None
    return records.struct_type(type(value))


def _from_objects(name: str, values: list[Any]) -> _core.Series:
    """Those of a NumPy array. Among text, NaN is how pandas marks a missing value."""
    if not isinstance(first_present(values), (str, bytes)):
        return _core.Series.from_values(name, values, Object, False)
    if set(map(type, values)) <= {str, bytes, float, type(None)}:
        return _core.series_of_cells(name, values, None, _core.NanIsNull.BESIDE_OTHER_KINDS)
    return _core.Series.from_values(name, values, None, False)


def _import_typed(
    name: str, values: Any, dtype: PolarsDataType | None, nan_to_null: bool
) -> _core.Series | None:
    """The column for values that carry their own type."""
    if isinstance(values, SeriesBase):
        return values._series.alias(name)
    if (frame := _frame_in(values)) is not None:
        if frame.width() == 0:
            raise TypeError("cannot make a Series from a DataFrame without columns")
        is_one = frame.width() == 1 and dtype != Struct
        return frame.to_series(0).alias(name) if is_one else frame.to_struct(name)
    if isinstance(values, range):
        if all(bound in _INT64_RANGE for bound in (values.start, values.stop, values.step)):
            return _core.Series.from_range(name, values.start, values.step, len(values))
    elif is_from("numpy", values, "ndarray"):
        if dtype is None and values.dtype == object and values.ndim == 1:
            return _from_objects(name, values.tolist())
        return numpy.to_series(name, values, nan_to_null)
    elif is_from("pandas", values, "Series", "Index"):
        return pandas.to_series(name, values)
    elif hasattr(values, "__arrow_c_array__"):
        return _core.import_array(*values.__arrow_c_array__()).alias(name)
    elif hasattr(values, "__arrow_c_stream__"):
        return _core.import_series(arrow.take_stream(values)).alias(name)
    return None
