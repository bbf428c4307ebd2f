"""Narwhals' data types as frazil's, and back. Both name them as Polars does."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import frazil as fz


def to_native(dtype: Any) -> Any:
    """frazil's type for a type or a class of Narwhals'; None for None."""
    if dtype is None:
        return None
    name = dtype.base_type().__name__
    if name == "Datetime":
        return fz.Datetime(dtype.time_unit, dtype.time_zone)
    if name == "Duration":
        return fz.Duration(dtype.time_unit)
    if name == "Decimal" and not isinstance(dtype, type):
        return fz.Decimal(dtype.precision, dtype.scale)
    if name == "Enum":
        if not hasattr(dtype, "categories") or isinstance(dtype, type):
            raise ValueError("Can not cast / initialize Enum without categories present")
        return fz.Enum(dtype.categories)
    if name == "List":
        return fz.List(to_native(dtype.inner))
    if name == "Array":
        return fz.Array(to_native(dtype.inner), dtype.size)
    if name == "Map":
        return fz.Map(to_native(dtype.key), to_native(dtype.value))
    if name == "Struct":
        return fz.Struct({field.name: to_native(field.dtype) for field in dtype.fields})
    return getattr(fz, name)


def to_native_schema(schema: Any) -> Any:
    """The same for a mapping of types. Names alone, and None, stay as they are."""
    if not isinstance(schema, Mapping):
        return schema
    return {name: to_native(dtype) for name, dtype in schema.items()}


def from_native(dtype: Any, version: Any) -> Any:
    """The type in that version of Narwhals' API."""
    types, name = version.dtypes, dtype.base_type().__name__
    if name == "Datetime":
        return types.Datetime(dtype.time_unit, dtype.time_zone)
    if name == "Duration":
        return types.Duration(dtype.time_unit)
    if name == "Decimal":
        return types.Decimal(dtype.precision, dtype.scale)
    if name == "Enum" and version.name != "V1":
        return types.Enum(dtype.categories.to_list())
    if name == "List":
        return types.List(from_native(dtype.inner, version))
    if name == "Array":
        return types.Array(from_native(dtype.inner, version), dtype.size)
    if name == "Map" and hasattr(types, name):
        return types.Map(from_native(dtype.key, version), from_native(dtype.value, version))
    if name == "Struct":
        return types.Struct({f.name: from_native(f.dtype, version) for f in dtype.fields})
    return getattr(types, name, types.Unknown)()
