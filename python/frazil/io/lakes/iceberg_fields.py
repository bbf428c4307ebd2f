"""Iceberg's schemas and single values, in the engine's terms."""

from __future__ import annotations

import struct
import uuid
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from frazil import _core
from frazil import datatypes as dt
from frazil._extras import require
from frazil.io.lakes.listing import Columns, FieldIdentity
from frazil.series import Series

# Writers differ on the order of UUIDs, and the bounds of shapes are corners.
_WITHOUT_BOUNDS = ("uuid", "geometry", "geography", "unknown")
_NANOSECONDS_IN_MICROSECOND = 1000


def columns_of(schema: Any, metadata: Any) -> Columns:
    """PyIceberg's schema, with the name mapping in a table's metadata."""
    kinds = require("pyiceberg.types", "iceberg")
    names = dict(_mapped_names(metadata.name_mapping() or ()))

    def parts_of(kind: Any, dtype: Any) -> list[FieldIdentity]:
        if isinstance(kind, kinds.StructType):
            return list(map(identity_of, kind.fields, (field.dtype for field in dtype.fields)))
        if isinstance(kind, kinds.ListType):
            return [FieldIdentity(parts=parts_of(kind.element_type, dtype.inner))]
        if isinstance(kind, kinds.MapType):
            pair = (kind.key_type, dtype.key), (kind.value_type, dtype.value)
            return [FieldIdentity(parts=[FieldIdentity(parts=parts_of(*each)) for each in pair])]
        return []

    def identity_of(field: Any, dtype: Any) -> FieldIdentity:
        default = _default_of(field)
        return FieldIdentity(
            field.field_id,
            names.get(field.field_id, ()),
            None if default is None else Series([default], dtype=dtype),
            parts_of(field.field_type, dtype),
        )

    types = _core.import_schema(schema.as_arrow().__arrow_c_schema__())
    return Columns(types, list(map(identity_of, schema.fields, types.values())))


def _mapped_names(fields: Iterable[Any]) -> Iterator[tuple[int, Sequence[str]]]:
    for field in fields:
        yield field.field_id, field.names
        yield from _mapped_names(field.fields)


def _default_of(field: Any) -> Any:
    default = field.initial_default
    if default is None or field.field_type.is_primitive:
        return default.bytes if isinstance(default, uuid.UUID) else default
    if default != {} or not field.field_type.is_struct:
        raise NotImplementedError(
            f"the `initial-default` of the nested Iceberg field {field.name!r} is not supported"
        )
    return {part.name: _default_of(part) for part in field.field_type.fields}


def series_of(values: Sequence[Any], dtype: Any) -> Series:
    """From values as manifests store them, in which dates and times are counts."""
    if dtype == dt.Time:
        return (Series(values, dtype=dt.Int64) * _NANOSECONDS_IN_MICROSECOND).cast(dtype)
    if dtype.is_temporal():
        return Series(values, dtype=dt.Int32 if dtype == dt.Date else dt.Int64).cast(dtype)
    if dtype == dt.Binary:
        values = [value.bytes if isinstance(value, uuid.UUID) else value for value in values]
    return Series(values, dtype=dtype)


def has_bounds(field: Any) -> bool:
    """Whether a column's bounds are in the order of its values."""
    kind = field.field_type
    return bool(kind.is_primitive) and not str(kind).startswith(_WITHOUT_BOUNDS)


def bounds_of(stored: Iterable[bytes | None], field: Any, dtype: Any) -> Series:
    """Null for those that are missing or make no sense."""
    decode = require("pyiceberg.conversions", "iceberg").from_bytes.dispatch(type(field.field_type))

    def decoded(bound: bytes | None) -> Any:
        try:
            return None if bound is None else decode(field.field_type, bound)
        except (struct.error, UnicodeDecodeError):  # Of a former type, or cut within a letter.
            return None

    bounds = series_of(list(map(decoded, stored)), dtype)
    return bounds.fill_nan(None) if dtype.is_float() else bounds
