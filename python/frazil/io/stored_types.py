"""The types of formats that have fewer than frazil: Avro, Delta, Iceberg and databases."""

from __future__ import annotations

from typing import Any, TypeVar

from frazil import datatypes as dt

_Frame = TypeVar("_Frame", bound=Any)

_WIDER: dict[Any, Any] = {
    dt.UInt8: dt.Int16,
    dt.UInt16: dt.Int32,
    dt.UInt32: dt.Int64,
    dt.UInt64: dt.Int64,
    dt.Int128: dt.Decimal(38, 0),
    dt.UInt128: dt.Decimal(38, 0),
    dt.Float16: dt.Float32,
    dt.Categorical: dt.String,
    dt.Enum: dt.String,
}


def with_common_types(frame: _Frame, has_milliseconds: bool = False) -> _Frame:
    """The frame with signed integers, plain strings and lists, and datetimes in microseconds.

    A number that does not fit its new type is an error.
    """

    def common(dtype: Any) -> Any:
        if dtype in (dt.List, dt.Array):
            return dt.List(common(dtype.inner))
        if dtype == dt.Struct:
            return dt.Struct({field.name: common(field.dtype) for field in dtype.fields})
        if dtype == dt.Map:
            return dt.Map(common(dtype.key), common(dtype.value))
        if dtype == dt.Datetime:
            keeps_unit = has_milliseconds and dtype.time_unit == "ms"
            return dt.Datetime("ms" if keeps_unit else "us", dtype.time_zone and "UTC")
        return _WIDER.get(dtype.base_type(), dtype)

    result: _Frame = frame.cast({name: common(t) for name, t in frame.collect_schema().items()})
    return result
