"""To and from pyarrow's objects, through the Arrow C interface."""

from __future__ import annotations

import contextlib
import enum
import weakref
from collections.abc import Callable
from typing import Any

from frazil.exceptions import ComputeError

_taken_readers: weakref.WeakSet[Any] = weakref.WeakSet()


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


def spent_stream_error() -> ComputeError:
    """For a stream that would give only the rows that an earlier read left."""
    return ComputeError(
        "the Arrow stream was already read, and gives its rows only once; "
        "collect it and use that frame, or pass a new stream"
    )


def claim_reader(source: Any) -> None:
    """Note that the source is about to be read. Raise if it is a reader that was read before."""
    if hasattr(source, "__next__") or hasattr(source, "read_next_batch"):
        with contextlib.suppress(TypeError):  # Not every object has a hash and weak references.
            if source in _taken_readers:
                raise spent_stream_error()
            _taken_readers.add(source)


def take_stream(source: Any) -> object:
    """The capsule of an object's Arrow stream, to be read at once."""
    claim_reader(source)
    return source.__arrow_c_stream__()


def _without_view(flat: Any) -> Any:
    import pyarrow as pa

    if pa.types.is_string_view(flat):
        return pa.large_string()
    return pa.large_binary() if pa.types.is_binary_view(flat) else flat


def _without_views(arrow_type: Any) -> Any:
    return with_leaf_types(arrow_type, _without_view)


def with_leaf_types(arrow_type: Any, change: Callable[[Any], Any]) -> Any:
    """A type that frazil exports, with `change` applied to each flat type within it."""
    import pyarrow as pa

    def field(old: Any) -> Any:
        return old.with_type(with_leaf_types(old.type, change))

    if pa.types.is_dictionary(arrow_type):
        values = change(arrow_type.value_type)
        return pa.dictionary(arrow_type.index_type, values, arrow_type.ordered)
    if pa.types.is_map(arrow_type):
        return pa.map_(field(arrow_type.key_field), field(arrow_type.item_field))
    if pa.types.is_large_list(arrow_type):
        return pa.large_list(field(arrow_type.value_field))
    if pa.types.is_fixed_size_list(arrow_type):
        return pa.list_(field(arrow_type.value_field), arrow_type.list_size)
    if pa.types.is_struct(arrow_type):
        return pa.struct(list(map(field, arrow_type)))
    return change(arrow_type)


def to_table(frame: Any, level: CompatLevel | None) -> Any:
    """A pyarrow Table from a DataFrame."""
    import pyarrow as pa

    table = pa.table(frame)
    schema = pa.schema(field.with_type(_without_views(field.type)) for field in table.schema)
    if level == CompatLevel.newest() or schema == table.schema:
        return table
    # Without rows, a cast would drop an Enum's categories.
    is_bare = table.num_rows == 0 and table[0].num_chunks > 0
    return pa.table(frame.clear(1)).cast(schema).slice(0, 0) if is_bare else table.cast(schema)


def to_array(series: Any, level: CompatLevel | None) -> Any:
    """A pyarrow Array from a Series."""
    import pyarrow as pa

    if len(series) == 0:  # A cast would drop an Enum's categories.
        return to_array(series.clear(1), level).slice(0, 0)
    pieces = pa.chunked_array(series)
    array = pieces.chunk(0) if pieces.num_chunks == 1 else pieces.combine_chunks()
    return array if level == CompatLevel.newest() else array.cast(_without_views(array.type))
