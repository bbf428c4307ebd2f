"""To pyarrow's objects, through the Arrow C interface."""

from __future__ import annotations

import enum
from typing import Any


class CompatLevel(enum.Enum):
    """Which of Arrow's layouts an export may use."""

    _OLDEST = 0
    _NEWEST = 1

    @staticmethod
    def oldest() -> CompatLevel:
        """Text as `large_string`, which every Arrow library reads."""
        return CompatLevel._OLDEST

    @staticmethod
    def newest() -> CompatLevel:
        """Text as `string_view`, which needs no copy."""
        return CompatLevel._NEWEST


def _without_views(arrow_type: Any) -> Any:
    import pyarrow as pa

    def field(old: Any) -> Any:
        return old.with_type(_without_views(old.type))

    if pa.types.is_string_view(arrow_type):
        return pa.large_string()
    if pa.types.is_binary_view(arrow_type):
        return pa.large_binary()
    if pa.types.is_dictionary(arrow_type):
        values = _without_views(arrow_type.value_type)
        return pa.dictionary(arrow_type.index_type, values, arrow_type.ordered)
    if pa.types.is_map(arrow_type):
        return pa.map_(field(arrow_type.key_field), field(arrow_type.item_field))
    if pa.types.is_large_list(arrow_type):
        return pa.large_list(field(arrow_type.value_field))
    if pa.types.is_fixed_size_list(arrow_type):
        return pa.list_(field(arrow_type.value_field), arrow_type.list_size)
    if pa.types.is_struct(arrow_type):
        return pa.struct(list(map(field, arrow_type)))
    return arrow_type


def to_table(frame: object, level: CompatLevel | None) -> Any:
    """A pyarrow Table from anything that exports a stream of batches."""
    import pyarrow as pa

    table = pa.table(frame)
    schema = pa.schema(field.with_type(_without_views(field.type)) for field in table.schema)
    return table if level == CompatLevel.newest() or schema == table.schema else table.cast(schema)


def to_array(series: object, level: CompatLevel | None) -> Any:
    """A pyarrow Array from anything that exports a stream of arrays."""
    import pyarrow as pa

    pieces = pa.chunked_array(series)
    array = pieces.chunk(0) if pieces.num_chunks == 1 else pieces.combine_chunks()
    return array if level == CompatLevel.newest() else array.cast(_without_views(array.type))
