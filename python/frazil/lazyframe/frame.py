"""The LazyFrame class."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, NoReturn, Self, overload

from frazil import _core, serial
from frazil._docstrings import with_arguments_of
from frazil._keywords import check_choice, check_count, check_type
from frazil._polars_objects import container_name
from frazil.dataframe import DataFrame
from frazil.dataframe.reshape import pivot_keys
from frazil.expr import Expr, IntoExpr
from frazil.expr.base import parse_group_keys
from frazil.frame.base import Columns, parse_columns
from frazil.frame.reshape import PivotAggregation, pivot_keywords
from frazil.frame.writers import Sinks
from frazil.lazyframe.callbacks import CallbackMethods, polars_plan
from frazil.lazyframe.ecosystem import LazyFrameEcosystem
from frazil.lazyframe.group_by import LazyGroupBy
from frazil.lazyframe.options import EngineType, QueryOptFlags, on_engine
from frazil.lazyframe.results import InProcessQuery, QueryResult
from frazil.lazyframe.running import Progress, how_to_run
from frazil.lazyframe.time_windows import TimeWindows
from frazil.schema import Schema
from frazil.series import Series
from frazil.storage.secrets import supplying

if TYPE_CHECKING:
    from frazil.dataframe.construction import Orientation, SchemaDefinition, SchemaOverrides


@with_arguments_of(DataFrame)
class LazyFrame(TimeWindows, CallbackMethods, Sinks, LazyFrameEcosystem):
    """A query that runs when it is collected or sunk. It takes what `DataFrame` takes.

    Examples:
        >>> sales = pl.LazyFrame({"shop": ["east", "west"], "amount": [3, 5]})
        >>> query = sales.filter(pl.col("amount") > 4)
        >>> query.collect().rows()
        [('west', 5)]
    """

    _plan: _core.Plan
    _is_kind = True

    def __init__(
        self,
        data: Any = None,
        schema: SchemaDefinition | None = None,
        *,
        schema_overrides: SchemaOverrides | None = None,
        strict: bool = True,
        orient: Orientation | None = None,
        infer_schema_length: int | None = 100,
        nan_to_null: bool = False,
        height: int | None = None,
    ) -> None:
        if container_name(data) == "LazyFrame" and schema is None and schema_overrides is None:
            self._plan = polars_plan(data)
            return
        self._plan = DataFrame(
            data,
            schema,
            schema_overrides=schema_overrides,
            strict=strict,
            orient=orient,
            infer_schema_length=infer_schema_length,
            nan_to_null=nan_to_null,
            height=height,
        )._query()

    def _query(self) -> _core.Plan:
        return self._plan

    @classmethod
    def _from_plan(cls, plan: _core.Plan) -> Self:
        self = cls.__new__(cls)
        self._plan = plan
        return self

    def __repr__(self) -> str:
        return self._plan.to_string()

    def __copy__(self) -> Self:
        return self.clone()

    def __deepcopy__(self, memo: object) -> Self:
        return self.clone()

    def __getstate__(self) -> _core.Plan:
        return self._plan

    def __setstate__(self, state: _core.Plan) -> None:
        self._plan = state

    def serialize(
        self, file: serial.File | None = None, *, format: serial.Format = "binary"
    ) -> Any:
        """The query as bytes, or in `file`. They hold rows and paths, but no secrets."""
        return serial.write(_core.serialize_query(self._plan), file, format)

    @classmethod
    def deserialize(
        cls,
        source: serial.File | bytes,
        *,
        format: serial.Format = "binary",
        allow_functions: bool = False,
        storage_options: Mapping[str, Any] | None = None,
    ) -> Self:
        """A query from `serialize`, whose scans get `storage_options` for the secrets left out.

        One with a Python function or a compiled plugin can run any code as it loads.
        """

        data = serial.read(source, format)
        with supplying(storage_options):
            return cls._from_plan(_core.deserialize_query(data, bool(allow_functions)))

    def _refuse_comparison(self, other: object) -> NoReturn:
        raise TypeError("LazyFrames cannot be compared: collect them first")

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse_comparison
    __hash__ = None  # type: ignore[assignment]

    def __getitem__(self, item: slice) -> Self:
        if not isinstance(item, slice):
            raise TypeError("a LazyFrame takes only slices: use `select` or `filter`")
        start, stop, step = item.start or 0, item.stop, item.step or 1
        if step < 0 and stop is None and start >= 0:
            rows = self if item.start is None else self.head(start + 1)
            return rows.reverse().gather_every(-step)
        if step < 0 or (stop is not None and (start < 0) != (stop < 0)):
            raise ValueError("this slice depends on the number of rows: collect the frame first")
        rows = self.slice(start, None if stop is None else max(stop - start, 0))
        return rows if step == 1 else rows.gather_every(step)

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return list(self._types())

    @property
    def width(self) -> int:
        """The number of columns."""
        return len(self._types())

    @overload
    def collect(
        self,
        *,
        engine: EngineType = "auto",
        background: Literal[False] = False,
        optimizations: QueryOptFlags | None = None,
        memory_limit: int | str | None = None,
        n_threads: int | None = None,
        timeout: float | None = None,
        progress: Progress = None,
    ) -> DataFrame: ...
    @overload
    def collect(
        self,
        *,
        engine: EngineType = "auto",
        background: Literal[True],
        optimizations: QueryOptFlags | None = None,
        memory_limit: int | str | None = None,
        n_threads: int | None = None,
        timeout: float | None = None,
        progress: Progress = None,
    ) -> InProcessQuery: ...
    def collect(
        self,
        *,
        engine: EngineType = "auto",
        background: bool = False,
        optimizations: QueryOptFlags | None = None,
        memory_limit: int | str | None = None,
        n_threads: int | None = None,
        timeout: float | None = None,
        progress: Progress = None,
    ) -> DataFrame | InProcessQuery:
        """Run the query, and hold its result in memory; with `background`, only start it.

        For a result that may not fit, use a sink or `collect_batches`.

        Args:
            engine: "ray" or a `RayEngine` runs it on a cluster. "auto", "in-memory" and "streaming"
                all run the one engine here.
            background: Return at once, with an object that has `fetch`, `fetch_blocking` and
                `cancel`.
            optimizations: A `QueryOptFlags`. Turning any flag off turns the whole optimizer off.
            memory_limit: What this run may allocate, its result included: bytes, or a size such as
                "2GB". The process's limit holds too.
            n_threads: How many threads this run may use.
            timeout: The seconds after which this run raises QueryTimeoutError.
            progress: True always shows a bar and False never; by default a slow query shows one in
                a terminal or notebook. A function is called instead, with the fraction done.

        Examples:
            >>> sales = pl.LazyFrame({"shop": ["east", "west"], "amount": [3, 5]})
            >>> query = sales.filter(pl.col("amount") > 4)
            >>> query.collect().rows()
            [('west', 5)]
            >>> query.collect(memory_limit="500MB", timeout=60).rows()
            [('west', 5)]
        """
        query, optimize = on_engine(self._plan, engine, optimizations)
        how = how_to_run(optimize, memory_limit, n_threads, timeout, progress)
        if background:
            return InProcessQuery(query, how)
        return DataFrame._wrap(query.collect(how))

    @with_arguments_of(collect)
    def profile(
        self,
        *,
        engine: EngineType = "auto",
        optimizations: QueryOptFlags | None = None,
        memory_limit: int | str | None = None,
        n_threads: int | None = None,
        timeout: float | None = None,
        progress: Progress = None,
    ) -> tuple[DataFrame, DataFrame]:
        """Run the query as `collect` does, and return its result and a row for each operator.

        That has its line in `explain` as `node`, its `start` and `end` in microseconds, the `rows`
        that it passed on, the `peak_bytes` that the query held while it worked, and its
        `spilled_bytes`. On Ray there is a row for each stage, with `sent_bytes` in place of the
        last two.

        Examples:
            >>> sales = pl.LazyFrame({"shop": ["east", "west", "east"], "amount": [3, 5, 8]})
            >>> result, figures = sales.group_by("shop").agg(pl.col("amount").sum()).profile()
            >>> result.height
            2
            >>> figures.columns
            ['node', 'start', 'end', 'rows', 'peak_bytes', 'spilled_bytes']
        """
        query, optimize = on_engine(self._plan, engine, optimizations)
        how = how_to_run(optimize, memory_limit, n_threads, timeout, progress)
        result, figures = query.profile(how)
        return DataFrame._wrap(result), DataFrame._wrap(figures)

    def execute(
        self, *, optimizations: QueryOptFlags | None = None, engine: EngineType = "auto"
    ) -> QueryResult:
        """Run the query, and hold its result for further queries."""
        return QueryResult(self.collect(engine=engine, optimizations=optimizations))

    def explain(
        self,
        *,
        format: Literal["plain", "tree"] = "plain",
        optimized: bool = True,
        engine: EngineType = "auto",
        optimizations: QueryOptFlags | None = None,
        analyze: bool = False,
    ) -> str:
        """The query's plan as an indented tree, which serves for either `format`.

        With `analyze`, the query runs, and each operator has the figures of `profile`.
        """
        check_choice("format", format, ("plain", "tree"))
        query, optimize = on_engine(self._plan, engine, optimizations)
        return (query.analyze if analyze else query.explain)(bool(optimize and optimized))

    def show_graph(
        self,
        *,
        optimized: bool = True,
        show: bool = True,
        output_path: str | PathLike[str] | None = None,
        raw_output: bool = False,
        figsize: tuple[float, float] = (16.0, 12.0),
        engine: EngineType = "auto",
        plan_stage: Literal["ir", "physical"] = "physical",
        optimizations: QueryOptFlags | None = None,
        analyze: bool = False,
    ) -> str | None:
        """Draw what `explain` lists, with Graphviz; with `raw_output`, return its source."""
        from frazil import _graph

        plan = self.explain(
            optimized=optimized, engine=engine, optimizations=optimizations, analyze=analyze
        )
        if raw_output:
            return _graph.to_dot(plan)
        _graph.draw(_graph.to_dot(plan), show, output_path, figsize)
        return None

    def lazy(self) -> Self:
        """This frame itself."""
        return self

    def clone(self) -> Self:
        """Another frame with the same query."""
        return self._from_plan(self._plan)

    def clear(self, n: int = 0) -> Self:
        """The same columns, with `n` rows of nulls."""
        return self._from_plan(self._plan.clear(check_count("n", n)))

    def sample(
        self,
        n: int | None = None,
        *,
        fraction: float | None = None,
        with_replacement: bool = False,
        shuffle: bool = False,
        seed: int | None = None,
    ) -> Self:
        """`n` whole rows at random, or a `fraction` of them, in one pass and in bounded memory.

        Every run of the query gives the same rows.

        Args:
            n: How many rows; one if `fraction` is not given either. Without replacement, a frame of
                fewer gives them all.
            fraction: The share of the rows, in place of `n`.
            with_replacement: Let a row be drawn more than once.
            shuffle: Give the rows in random order, instead of the frame's.
            seed: Makes the draw the same each time that the query is built.

        Examples:
            >>> winners = pl.LazyFrame({"ticket": range(100)}).sample(3)
            >>> winners.collect().height
            3
            >>> winners.collect().equals(winners.collect())
            True
        """
        if n is not None and fraction is not None:
            raise ValueError("cannot specify both `n` and `fraction`")
        keywords = {
            "n": min(check_count("n", 1 if n is None else n), sys.maxsize),
            "fraction": None if fraction is None else float(fraction),
            "with_replacement": bool(with_replacement),
            "shuffle": bool(shuffle),
            "seed": None if seed is None else operator.index(seed) % 2**63,
        }
        return self._from_plan(self._plan.sample(keywords))

    def cache(self) -> Self:
        """Compute this once, however often the rest of the query reads it."""
        return self._step("cache")

    def first(self) -> Self:
        """The first row."""
        return self.head(1)

    def last(self) -> Self:
        """The last row."""
        return self.tail(1)

    def group_by(
        self, *by: IntoExpr | Iterable[IntoExpr], maintain_order: bool = False, **named_by: IntoExpr
    ) -> LazyGroupBy:
        """Group the rows by these keys; with `maintain_order`, in order of first appearance.

        Null is a key like any other.

        Args:
            *by: Names or expressions, or lists of these.
            maintain_order: Fix the order of the groups, which is otherwise open.
            **named_by: Keys, each with the name for its column.

        Examples:
            >>> sales = pl.LazyFrame({"shop": ["west", "east", "west"], "amount": [3, 5, 8]})
            >>> totals = sales.group_by("shop", maintain_order=True).agg(pl.col("amount").sum())
            >>> totals.collect().rows()
            [('west', 11), ('east', 5)]
            >>> sales.group_by(large=pl.col("amount") > 4).len().sort("large").collect().rows()
            [(False, 1), (True, 2)]
        """
        return LazyGroupBy(
            self, self._plan.group_by(parse_group_keys(*by, **named_by), bool(maintain_order))
        )

    def pivot(
        self,
        on: Columns,
        on_columns: Sequence[Any] | Series | DataFrame,
        *,
        index: Columns | None = None,
        values: Columns | None = None,
        aggregate_function: PivotAggregation | Expr | None = None,
        maintain_order: bool = False,
        separator: str = "_",
        column_naming: Literal["auto", "combine"] = "auto",
    ) -> Self:
        """As `DataFrame.pivot`, where `on_columns` must list the values that become columns."""
        keywords = pivot_keywords(
            index,
            values,
            aggregate_function,
            column_naming,
            maintain_order=maintain_order,
            separator=separator,
        )
        return self._from_plan(
            self._plan.pivot(parse_columns(on), keywords, pivot_keys(on_columns))
        )

    def pipe_with_schema(self, function: Callable[[Self, Schema], LazyFrame]) -> LazyFrame:
        """What `function(self, schema)` returns. It is called when the query is planned."""
        from_plan = self._from_plan

        def make_steps(plan: _core.Plan, types: dict[str, Any]) -> _core.Plan:
            result = function(from_plan(plan), Schema(types, check_dtypes=False))
            return check_type("the function's result", result, LazyFrame)._plan

        return from_plan(_core.pipe_with_schema(self._plan, make_steps))
