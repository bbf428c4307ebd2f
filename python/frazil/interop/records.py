"""What named tuples, dataclasses and pydantic models say about their fields."""

from __future__ import annotations

import typing
from typing import Any

from frazil.datatypes import DataType, Struct, Unknown
from frazil.datatypes.nested import try_parse_into_dtype


def field_names(record_class: type) -> list[str]:
    """The names of the fields; none for any other class."""
    if hasattr(record_class, "__dataclass_fields__"):
        import dataclasses  # noqa: PLC0415 - it is slow to import, and loaded by now

        return [field.name for field in dataclasses.fields(record_class)]
    for attribute in ("_fields", "model_fields"):
        if fields := getattr(record_class, attribute, None):
            return list(fields)
    return []


def declared_types(record_class: type) -> dict[str, DataType]:
    """The types that the annotations fix, which matter where a field has only nulls."""
    try:
        annotations: dict[str, Any] = typing.get_type_hints(record_class)
    except (NameError, TypeError):
        # Names that exist only within a function, or only for type checkers.
        annotations = getattr(record_class, "__annotations__", {})
    dtypes = {name: try_parse_into_dtype(annotations.get(name)) for name in annotations}
    return {
        name: dtype
        for name, dtype in dtypes.items()
        if isinstance(dtype, DataType) and not dtype.is_object()
    }


def struct_type(record_class: type) -> Struct | None:
    """The type of a column of such records, with Unknown for what their values must settle."""
    names = field_names(record_class)
    if not names:
        return None
    declared = declared_types(record_class)
    return Struct({name: declared.get(name, Unknown) for name in names})
