"""The methods of LazyFrame that hand rows to Python, or take them from it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Self, TypeAlias

from frazil import _core
from frazil._keywords import check_count, check_type, describe_type
from frazil._polars_objects import adopted
from frazil.dataframe import DataFrame
from frazil.exceptions import ComputeError
from frazil.expr import Expr
from frazil.frame import FrameMethods
from frazil.lazyframe.options import EngineType, QueryOptFlags, on_engine, should_optimize
from frazil.lazyframe.results import run_on_thread
from frazil.schema import Schema, empty_frame

IoSource: TypeAlias = Callable[
    [list[str] | None, Expr | None, int | None, int | None], Iterable[DataFrame]
]


def source_plan(
    io_source: IoSource, schema: Mapping[str, Any], validate: bool, name: str
) -> _core.Plan:
    """A query over the frames that `io_source` yields each time it runs."""

    def start(
        columns: list[str] | None, node: _core.Node | None, rows: int | None, batch_size: int
    ) -> Callable[[], _core.DataFrame | None]:
        predicate = None if node is None else Expr._from_node(node)
        frames = iter(io_source(columns, predicate, rows, batch_size))

        def next_frame() -> _core.DataFrame | None:
            for frame in frames:
                return check_type("what the source yields", frame, DataFrame)._frame
            return None

        return next_frame

    return _core.io_source(start, schema, validate, name)


def deferred_plan(
    function: Callable[[], DataFrame], schema: Mapping[str, Any], validate: bool = True
) -> _core.Plan:
    """A query that calls `function` each time it runs."""

    def make() -> _core.DataFrame:
        return check_type("the function's result", function(), DataFrame)._frame

    return _core.defer(make, schema, bool(validate))


def polars_plan(query: Any) -> _core.Plan:
    """A query over the rows of a real Polars LazyFrame, which Polars itself runs."""

    def batches(columns: list[str] | None, *_: object) -> Iterable[DataFrame]:
        return map(DataFrame, (query.select(columns) if columns else query).collect_batches())

    schema = DataFrame(query.clear().collect()).schema
    return source_plan(batches, schema, True, "polars")


class BatchStream(Iterator[DataFrame]):
    """A running query's parts, for Python or for an Arrow reader. Dropping it stops the query."""

    def __init__(self, stream: _core.BatchStream) -> None:
        self._stream = stream

    def __next__(self) -> DataFrame:
        part = self._stream.next()
        if part is None:
            raise StopIteration
        return DataFrame._wrap(part)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._stream.export()


class CallbackMethods(FrameMethods):
    """The methods of LazyFrame that hand rows to Python, or take them from it."""

    def map_batches(
        self,
        function: Callable[[DataFrame], DataFrame],
        *,
        predicate_pushdown: bool = False,
        projection_pushdown: bool = False,
        slice_pushdown: bool = False,
        schema: Mapping[str, Any] | None = None,
        validate_output_schema: bool = True,
        streamable: bool = False,
    ) -> Self:
        """Pass all rows through `function`, whose result has `schema`, by default this one.

        If `streamable`, it gets them a part at a time. The keywords for push-down allow
        optimizations, none of which is made.
        """
        query = self._query()
        promised = Schema(self._types() if schema is None else schema, check_dtypes=False)

        def apply(rows: DataFrame) -> DataFrame:
            result = adopted(function(rows))
            if not isinstance(result, DataFrame):
                raise ComputeError(
                    f"the function must return a DataFrame, not {describe_type(result)}"
                )
            if validate_output_schema and result.schema != empty_frame(promised).schema:
                raise ComputeError(
                    f"the function returned a frame with {result.schema}, not {promised}"
                )
            return result

        if streamable:
            scan = source_plan(
                lambda *_: map(apply, BatchStream(_core.BatchStream(query, None, True))),
                promised,
                False,
                "map_batches",
            )
        else:
            scan = deferred_plan(lambda: apply(DataFrame._from_plan(query)), promised, False)
        # A sink must know whether the query reads what it replaces.
        return self._from_plan(_core.reading_as(scan, query))

    def inspect(self, fmt: str = "{}") -> Self:
        """Print the rows at this point of the query, when it runs."""

        def show(frame: DataFrame) -> DataFrame:
            print(fmt.format(frame))
            return frame

        return self.map_batches(show)

    def sink_batches(
        self,
        function: Callable[[DataFrame], bool | None],
        *,
        chunk_size: int | None = None,
        maintain_order: bool = True,
        lazy: bool = False,
        engine: EngineType = "auto",
        optimizations: QueryOptFlags | None = None,
    ) -> Self | None:
        """Run the query, and call `function` with its rows in order, until that returns True.

        With `lazy`, return a query that does so when it is collected.
        """
        query, optimize = self._query(), should_optimize(engine, optimizations)
        rows = None if chunk_size is None else check_count("chunk_size", chunk_size)

        def run() -> DataFrame:
            _core.sink_batches(
                query, lambda part: bool(function(DataFrame._wrap(part))), rows, optimize
            )
            return DataFrame()

        if lazy:
            return self._from_plan(deferred_plan(run, {}))
        run()
        return None

    def collect_batches(
        self,
        *,
        chunk_size: int | None = None,
        maintain_order: bool = True,
        lazy: bool = False,
        engine: EngineType = "auto",
        optimizations: QueryOptFlags | None = None,
    ) -> BatchStream:
        """The rows in order, a part at a time. The query runs as they are asked for.

        It runs only about a batch ahead, and stops when the stream is dropped. The stream gives
        DataFrames, and is also an Arrow stream for other libraries.

        Args:
            chunk_size: The rows in each part but the last. By default, as many as fit a batch's
                share of the memory limit.
            maintain_order, lazy: Accepted as in Polars; they change nothing.
            engine, optimizations: As in `collect`, but this cannot run on Ray.

        Examples:
            >>> tickets = pl.LazyFrame({"ticket": range(5)})
            >>> for part in tickets.collect_batches(chunk_size=2):
            ...     print(part["ticket"].to_list())
            [0, 1]
            [2, 3]
            [4]
        """
        rows = None if chunk_size is None else check_count("chunk_size", chunk_size)
        optimize = should_optimize(engine, optimizations)
        return BatchStream(_core.BatchStream(self._query(), rows, optimize))

    def collect_async(
        self,
        *,
        gevent: bool = False,
        engine: EngineType = "auto",
        optimizations: QueryOptFlags | None = None,
    ) -> Any:
        """Start the query on another thread, and return asyncio's or gevent's future for it."""
        query, optimize = on_engine(self._query(), engine, optimizations)
        return run_on_thread(lambda: DataFrame._wrap(query.collect(optimize)), gevent)
