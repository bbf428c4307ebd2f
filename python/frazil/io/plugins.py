"""Queries that start from a reader written in Python, or from another library's stream."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from frazil import _core
from frazil._keywords import check_type
from frazil.expr import Expr

if TYPE_CHECKING:
    from frazil.dataframe import DataFrame
    from frazil.lazyframe import LazyFrame

IoSource: TypeAlias = Callable[
    [list[str] | None, Expr | None, int | None, int | None], Iterable["DataFrame"]
]


def register_io_source(
    io_source: IoSource,
    *,
    schema: Callable[[], Mapping[str, Any]] | Mapping[str, Any],
    validate_schema: bool = False,
    is_pure: bool = False,
    explain_name: str | None = None,
    explain_detail: str | None = None,
) -> LazyFrame:
    """A query over the frames that `io_source(with_columns, predicate, n_rows, batch_size)` yields.

    The source may use its arguments to read less, and need not: the query applies them again.
    It runs once however often a query uses the returned frame, whatever `is_pure` says.
    """
    from frazil.dataframe import DataFrame
    from frazil.lazyframe import LazyFrame

    def start(
        columns: list[str] | None, node: _core.Node | None, rows: int | None, batch_size: int
    ) -> Callable[[], _core.DataFrame | None]:
        predicate = None if node is None else Expr._from_node(node)
        frames = iter(io_source(columns, predicate, rows, batch_size))

        def next_frame() -> _core.DataFrame | None:
            for frame in frames:
                check_type("what the source yields", frame, DataFrame)
                return frame._frame
            return None

        return next_frame

    name = " ".join(filter(None, (explain_name or "python", explain_detail)))
    types = schema() if callable(schema) else schema
    return LazyFrame._from_plan(_core.io_source(start, types, validate_schema, name))


def scan_arrow_c_stream(source: Any) -> LazyFrame:
    """A query over an object's `__arrow_c_stream__`, a batch at a time. A reader serves once."""
    from frazil.lazyframe import LazyFrame

    if not hasattr(source, "__arrow_c_stream__"):
        raise TypeError(f"a {type(source).__name__!r} has no `__arrow_c_stream__`")
    # The stream that tells the schema may be the only one, so the first run reads it.
    unread = [_core.ArrowStreamReader(source.__arrow_c_stream__())]

    def open_stream() -> _core.ArrowStreamReader:
        return unread.pop() if unread else _core.ArrowStreamReader(source.__arrow_c_stream__())

    return LazyFrame._from_plan(_core.scan_arrow_c_stream(open_stream, unread[0].schema()))


def stream_frames(source: Any) -> Iterator[DataFrame]:
    """The batches of an object's Arrow stream; or one without rows, if it has none."""
    from frazil.dataframe import DataFrame

    reader = _core.ArrowStreamReader(source.__arrow_c_stream__())
    first = reader.next()
    if first is None:
        yield DataFrame(schema=reader.schema())
    else:
        yield DataFrame._wrap(first)
        yield from map(DataFrame._wrap, iter(reader.next, None))
