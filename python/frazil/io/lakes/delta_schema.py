"""A Delta table's schema, as the JSON of its log, and what follows from it for a data file."""

from __future__ import annotations

import json
import uuid
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

from frazil import _core
from frazil import datatypes as dt
from frazil.exceptions import DuplicateError

# The name of a flat type, or a dict.
DeltaType: TypeAlias = Any

_ID, _PHYSICAL_NAME = "delta.columnMapping.id", "delta.columnMapping.physicalName"
_NAMES: dict[Any, str] = {
    dt.Boolean: "boolean", dt.Int8: "byte", dt.Int16: "short", dt.Int32: "integer",
    dt.Int64: "long", dt.Float32: "float", dt.Float64: "double", dt.String: "string",
    dt.Binary: "binary", dt.Date: "date",
}  # fmt: skip
_CHILDREN = {"array": ("elementType",), "map": ("keyType", "valueType")}


class StoredLeaf(NamedTuple):
    """A flat field. Its paths are None within a list or a map, which have no statistics."""

    path: tuple[str, ...] | None
    physical_path: tuple[str, ...] | None


def delta_type(dtype: Any, column: str) -> DeltaType:
    """For a type that `common_schema` gave."""
    if dtype == dt.Struct and dtype.fields:
        return struct_of(dtype.to_schema(), column)
    if dtype == dt.List:
        inner = delta_type(dtype.inner, column)
        return {"type": "array", "elementType": inner, "containsNull": True}
    if dtype == dt.Map:
        key, value = delta_type(dtype.key, column), delta_type(dtype.value, column)
        return {"type": "map", "keyType": key, "valueType": value, "valueContainsNull": True}
    if dtype == dt.Decimal:
        return f"decimal({dtype.precision},{dtype.scale})"
    if dtype == dt.Datetime:
        return "timestamp" if dtype.time_zone else "timestamp_ntz"
    if dtype.base_type() not in _NAMES:
        raise TypeError(f"Delta has no type for column {column!r}, which has {dtype}")
    return _NAMES[dtype.base_type()]


def struct_of(schema: Mapping[str, Any], column: str | None = None) -> DeltaType:
    """The schema of a new table; or with `column`, the type of a struct within that."""
    return _struct([_new_field(name, dtype, column) for name, dtype in schema.items()])


def _new_field(name: str, dtype: Any, column: str | None) -> dict[str, Any]:
    kind = delta_type(dtype, column or name)
    return {"name": name, "type": kind, "nullable": True, "metadata": {}}


def _struct(fields: list[dict[str, Any]]) -> DeltaType:
    seen: dict[str, str] = {}
    for name in (field["name"] for field in fields):
        if (other := seen.setdefault(name.lower(), name)) != name:
            raise DuplicateError(f"Delta takes {other!r} and {name!r} for the same name")
    return {"type": "struct", "fields": fields}


def _kind(stored: DeltaType) -> str:
    return stored if isinstance(stored, str) else str(stored["type"])


def merged(stored: DeltaType, given: Any, column: str | None = None) -> DeltaType:
    """With the fields that only `given` has, at any depth. Others keep their types."""
    if _kind(stored) == "array" and given == dt.List:
        return stored | {"elementType": merged(stored["elementType"], given.inner, column)}
    if _kind(stored) == "map" and given == dt.Map:
        return stored | {"valueType": merged(stored["valueType"], given.value, column)}
    if _kind(stored) != "struct" or given != dt.Struct:
        return stored
    new = dict(given.to_schema())
    fields = [
        field | {"type": merged(field["type"], new.pop(field["name"]), column or field["name"])}
        if field["name"] in new
        else field
        for field in stored["fields"]
    ]
    return _struct(fields + [_new_field(name, dtype, column) for name, dtype in new.items()])


def all_fields(stored: DeltaType) -> Iterator[dict[str, Any]]:
    """The fields of every struct within it."""
    for field in stored["fields"] if _kind(stored) == "struct" else ():
        yield field
        yield from all_fields(field["type"])
    for child in _CHILDREN.get(_kind(stored), ()):
        yield from all_fields(stored[child])


def with_column_ids(stored: DeltaType, last_id: int) -> tuple[DeltaType, int]:
    """For column mapping: new fields get the ids after `last_id`. Returns the last one too."""
    copy = json.loads(json.dumps(stored))
    for field in all_fields(copy):
        if _ID not in field["metadata"]:
            last_id += 1
            field["metadata"] |= {_ID: last_id, _PHYSICAL_NAME: f"col-{uuid.uuid4()}"}
    return copy, last_id


def physical_name(field: Mapping[str, Any], is_mapped: bool) -> str:
    """Its name in data files, statistics and partition values."""
    return str(field["metadata"][_PHYSICAL_NAME] if is_mapped else field["name"])


def as_in_files(stored: DeltaType, is_mapped: bool) -> DeltaType:
    """With physical names, and with ids where Arrow keeps them for Parquet."""
    copy = json.loads(json.dumps(stored))
    for field in all_fields(copy):
        ids = {"PARQUET:field_id": str(field["metadata"][_ID])} if is_mapped else {}
        field |= {"name": physical_name(field, is_mapped), "metadata": ids}
    return copy


def leaves_of(
    stored: DeltaType, is_mapped: bool, place: StoredLeaf | None = None
) -> Iterator[StoredLeaf]:
    """In the order of a Parquet file's leaves."""
    path, physical = place = place or StoredLeaf((), ())
    if _kind(stored) == "struct":
        for field in stored["fields"]:
            if path is not None and physical is not None:
                place = StoredLeaf(
                    (*path, field["name"]), (*physical, physical_name(field, is_mapped))
                )
            yield from leaves_of(field["type"], is_mapped, place)
    elif _kind(stored) in _CHILDREN:
        for child in _CHILDREN[_kind(stored)]:
            yield from leaves_of(stored[child], is_mapped, StoredLeaf(None, None))
    else:
        yield place


def for_deltalake(stored: DeltaType) -> Any:
    """As a `deltalake.Schema`."""
    import deltalake

    return deltalake.Schema.from_json(json.dumps(stored))


def frame_schema(stored: DeltaType) -> dict[str, Any]:
    """In frazil's types."""
    return _core.import_schema(for_deltalake(stored).to_arrow().__arrow_c_schema__())
