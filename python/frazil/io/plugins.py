"""Queries that start from a reader written in Python, or from another library's stream."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NoReturn

from frazil import _core
from frazil._keywords import describe_type
from frazil.dataframe import DataFrame
from frazil.exceptions import InvalidOperationError
from frazil.interop import arrow
from frazil.lazyframe import LazyFrame
from frazil.lazyframe.callbacks import IoSource, source_plan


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

    name = " ".join(filter(None, (explain_name or "python", explain_detail)))
    types = schema() if callable(schema) else schema
    return LazyFrame._from_plan(source_plan(io_source, types, validate_schema, name))


def scan_arrow_c_stream(source: Any) -> LazyFrame:
    """A query over an object's `__arrow_c_stream__`, a batch at a time. A reader serves once."""
    if not hasattr(source, "__arrow_c_stream__"):
        raise TypeError(f"a {describe_type(source)} has no `__arrow_c_stream__`")
    stream = _StreamSource(source)
    return register_io_source(
        stream.read, schema=stream.schema, validate_schema=True, explain_name="arrow stream"
    )


class _StreamSource:
    """Reads an object's stream for each run. A spent one looks like a stream with fewer rows."""

    def __init__(self, source: Any) -> None:
        self._source = source
        # The stream that tells the schema may be the only one, so the first run reads it.
        self._unread = [_core.ArrowStreamReader(source.__arrow_c_stream__())]
        self.schema = self._unread[0].schema()
        self._first_batch: _core.DataFrame | None = None
        self._is_read_to_its_end = False

    def __reduce__(self) -> NoReturn:
        raise InvalidOperationError("a scan of an Arrow stream cannot be serialised")

    def read(self, *_: object) -> Iterator[DataFrame]:

        arrow.claim_reader(self._source)
        reader = (
            self._unread.pop()
            if self._unread
            else _core.ArrowStreamReader(self._source.__arrow_c_stream__())
        )
        first = reader.next()
        # What has a length holds its rows, or computes them anew.
        if not hasattr(self._source, "__len__"):
            self._check_start(first)
        if first is not None:
            yield DataFrame._wrap(first)
            yield from map(DataFrame._wrap, iter(reader.next, None))
        self._is_read_to_its_end = True

    def _check_start(self, first: _core.DataFrame | None) -> None:
        earlier = self._first_batch
        if earlier is None:
            self._first_batch = first
        elif first is None or not (self._is_read_to_its_end or first.equals(earlier, True)):
            raise arrow.spent_stream_error()


def stream_frames(source: Any) -> Iterator[DataFrame]:
    """The batches of an object's Arrow stream; or one without rows, if it has none."""

    reader = _core.ArrowStreamReader(source.__arrow_c_stream__())
    first = reader.next()
    if first is None:
        yield DataFrame(schema=reader.schema())
    else:
        yield DataFrame._wrap(first)
        yield from map(DataFrame._wrap, iter(reader.next, None))
