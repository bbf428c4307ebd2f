"""The types of formats that have fewer than frazil: Avro, Delta, Iceberg and databases."""

from __future__ import annotations

from typing import Any

from frazil import datatypes as dt
from frazil.dataframe import DataFrame
from frazil.interop import arrow, exact
from frazil.series import Series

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


def common_type(dtype: Any) -> Any:
    """For a flat type: signed integers, plain strings, and microseconds, in UTC if zoned."""
    if isinstance(dtype, dt.BaseExtension) and dtype.ext_name() == "arrow.uuid":
        return dt.Binary
    if dtype == dt.Datetime:
        return dt.Datetime("us", dtype.time_zone and "UTC")
    return dt.Duration("us") if dtype == dt.Duration else _WIDER.get(dtype.base_type(), dtype)


def with_common_type(column: Series, target: str) -> Series:
    """The column in common types. A value that `target` would not get whole is an error."""
    exact.refuse_nanoseconds(column, target)
    return column.cast(exact.with_leaf_types(column.dtype, common_type))


def with_stored_type(column: Series, stored: Any, target: str) -> Series:
    """The column as an existing table has it, where a library's own cast might change a value."""
    return exact.cast_exactly(column, with_stored_leaves(column.dtype, stored), target)


def with_stored_leaves(own: Any, stored: Any) -> Any:
    """Only numbers and times are taken from `stored`. Other differences are the library's."""
    if own == dt.List and stored == dt.List:
        return dt.List(with_stored_leaves(own.inner, stored.inner))
    if own == dt.Map and stored == dt.Map:
        key = with_stored_leaves(own.key, stored.key)
        return dt.Map(key, with_stored_leaves(own.value, stored.value))
    if own == dt.Struct and stored == dt.Struct:
        fields = stored.to_schema()
        return dt.Struct(
            {f.name: with_stored_leaves(f.dtype, fields.get(f.name)) for f in own.fields}
        )
    if stored is None:
        return own
    are_numbers = own.is_numeric() and (stored.is_numeric() or stored == dt.Boolean)
    return stored if are_numbers or (own == dt.Datetime and stored == dt.Date) else own


def to_arrow(frame: DataFrame) -> Any:
    """A pyarrow Table of a frame in common types, with times of day in microseconds too."""
    import pyarrow as pa

    def common(flat: Any) -> Any:
        return pa.time64("us") if pa.types.is_time(flat) else flat

    table = frame.to_arrow()
    schema = pa.schema(f.with_type(arrow.with_leaf_types(f.type, common)) for f in table.schema)
    return table if schema == table.schema else table.cast(schema)
