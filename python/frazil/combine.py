"""Functions that start, combine and run frames."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, TypeVar

from frazil import _core
from frazil._keywords import check_type, describe_type
from frazil._polars_objects import adopted
from frazil.dataframe import DataFrame
from frazil.engines import ray_engine
from frazil.exceptions import InvalidOperationError
from frazil.expr import Expr, IntoExpr
from frazil.expr.base import spread
from frazil.frame.base import FrameBase, parse_flags
from frazil.frame.joins import JoinStrategy
from frazil.lazyframe import LazyFrame, QueryOptFlags
from frazil.lazyframe.callbacks import deferred_plan
from frazil.lazyframe.options import EngineType, should_optimize
from frazil.lazyframe.results import run_on_thread
from frazil.series import Series

__all__ = [
    "align_frames", "collect_all", "collect_all_async", "concat", "defer", "explain_all",
    "merge_sorted", "select", "union",
]  # fmt: skip

_Frame = TypeVar("_Frame", DataFrame, LazyFrame)
ConcatMethod = Literal[
    "vertical", "vertical_relaxed", "diagonal", "diagonal_relaxed", "horizontal",
    "horizontal_extend", "align", "align_full", "align_inner", "align_left", "align_right",
]  # fmt: skip

_Item = TypeVar("_Item", DataFrame, LazyFrame, Series, Expr)


def concat(
    items: Iterable[_Item],
    *,
    how: ConcatMethod = "vertical",
    rechunk: bool = False,
    parallel: bool = True,
    strict: bool | None = None,
) -> _Item:
    """Put frames, Series or expressions of one kind together.

    Args:
        items: DataFrames, LazyFrames, Series or expressions. The last two go only vertically.
        how: "vertical" stacks frames with the same columns, and "diagonal" fills missing ones with
            nulls; their "_relaxed" forms cast to supertypes. "horizontal" needs equal heights,
            where "horizontal_extend" pads with nulls. "align" is a full join on the common columns,
            sorted by them; "align_full", "align_inner", "align_left" and "align_right" name the
            join.
        rechunk: Copy each column of an eager result into one piece.
        parallel: Accepted as in Polars; it changes nothing.
        strict: False makes "horizontal" pad with nulls too.

    Examples:
        >>> january = pl.DataFrame({"shop": ["east"], "amount": [3]})
        >>> february = pl.DataFrame({"shop": ["west"], "amount": [5]})
        >>> pl.concat([january, february]).rows()
        [('east', 3), ('west', 5)]
        >>> march = pl.DataFrame({"shop": ["east"], "refund": [1]})
        >>> pl.concat([january, march], how="diagonal").rows()
        [('east', 3, None), ('east', None, 1)]
    """
    parts: list[Any] = list(map(adopted, items))
    if not parts:
        raise ValueError("cannot concat an empty list")
    kinds = (DataFrame, LazyFrame, Series, Expr)
    kind = next((kind for kind in kinds if isinstance(parts[0], kind)), None)
    if kind is None or not all(isinstance(part, kind) for part in parts):
        names = ", ".join(sorted(set(map(describe_type, parts))))
        raise TypeError(f"`concat` takes frames, Series or expressions of one kind, not {names}")
    if how == "horizontal_extend" and strict is not None:
        raise ValueError("`strict` cannot be used with `how='horizontal_extend'`")
    if how == "horizontal" and strict is False:
        how = "horizontal_extend"
    result: Any
    if kind is LazyFrame:
        result = LazyFrame._from_plan(_core.Plan.concat([part._plan for part in parts], how))
    elif kind is DataFrame:
        result = DataFrame._wrap(_core.DataFrame.concat([part._frame for part in parts], how))
    elif how != "vertical" and len(parts) > 1:
        raise (ValueError if kind is Series else InvalidOperationError)(
            f"{kind.__name__} can only be concatenated vertically"
        )
    elif kind is Series:
        result = Series._wrap(_core.Series.concat([part._series for part in parts]))
    else:
        result = parts[0]
        for part in parts[1:]:
            result = result.append(part)
    return result.rechunk() if rechunk and kind in (DataFrame, Series) else result  # type: ignore[no-any-return]


def union(
    items: Iterable[_Item], *, how: ConcatMethod = "vertical", strict: bool | None = None
) -> _Item:
    """As `concat`, but the order of the rows is not promised."""
    return concat(items, how=how, strict=strict)


def select(
    *exprs: IntoExpr | Iterable[IntoExpr], eager: bool = True, **named_exprs: IntoExpr
) -> Any:
    """Run expressions that need no frame."""
    query = LazyFrame().select(*exprs, **named_exprs)
    return query.collect() if eager else query


def merge_sorted(
    items: Iterable[_Frame], key: str | Sequence[str], *, maintain_order: bool = False
) -> _Frame:
    """The rows of frames that ascend by `key`, in order. In a tie, earlier frames lead."""
    frames: list[Any] = list(map(adopted, items))
    if not frames:
        raise ValueError("cannot merge_sort an empty list of frames")
    if not isinstance(frames[0], FrameBase):
        raise TypeError(f"merge_sorted is not supported for {describe_type(frames[0])}")
    others = map(frames[0]._query_of, frames[1:])
    options = {"key": [key] if isinstance(key, str) else list(key)}
    merged = frames[0]._query().step("merge_sorted", options, *others)
    return frames[0]._from_plan(merged)  # type: ignore[return-value]


def collect_all(
    lazy_frames: Iterable[LazyFrame],
    *,
    optimizations: QueryOptFlags | None = None,
    engine: EngineType = "auto",
    lazy: bool = False,
) -> Any:
    """Run several queries, and the steps that they share only once.

    With `lazy`, which is for queries that end in sinks, return one query that runs them all.
    """
    lazy_frames = [check_type("lazy_frames", query, LazyFrame) for query in lazy_frames]
    if ray_engine(engine) and not lazy:
        return [query.collect(engine=engine, optimizations=optimizations) for query in lazy_frames]
    plans = [query._query() for query in lazy_frames]
    optimize = should_optimize(engine, optimizations)
    if not lazy:
        return list(map(DataFrame._wrap, _core.collect_all(plans, optimize)))

    def run() -> DataFrame:
        _core.collect_all(plans, optimize)
        return DataFrame()

    return LazyFrame._from_plan(deferred_plan(run, {}))


def explain_all(
    lazy_frames: Iterable[LazyFrame], *, optimizations: QueryOptFlags | None = None
) -> str:
    """The plans of several queries."""
    return "\n\n".join(adopted(query).explain(optimizations=optimizations) for query in lazy_frames)


def collect_all_async(
    lazy_frames: Iterable[LazyFrame],
    *,
    gevent: bool = False,
    engine: EngineType = "auto",
    optimizations: QueryOptFlags | None = None,
) -> Any:
    """Start `collect_all` on another thread, and return asyncio's or gevent's future for it."""
    queries = list(lazy_frames)
    return run_on_thread(
        lambda: collect_all(queries, optimizations=optimizations, engine=engine), gevent
    )


def defer(
    function: Callable[[], DataFrame],
    *,
    schema: Mapping[str, Any] | Callable[[], Mapping[str, Any]],
    validate_schema: bool = True,
) -> LazyFrame:
    """A query that starts by calling `function`, whose result has `schema`."""
    wanted = schema() if callable(schema) else schema
    return LazyFrame._from_plan(deferred_plan(function, wanted, validate_schema))


def align_frames(
    *frames: Any,
    on: str | Expr | Sequence[str | Expr],
    how: JoinStrategy = "full",
    select: IntoExpr | Sequence[IntoExpr] | None = None,
    descending: bool | Sequence[bool] = False,
) -> list[Any]:
    """The frames with the same keys in the same rows: joined `how`, and sorted by the keys."""
    frames = tuple(map(adopted, frames))
    if frames and not isinstance(frames[0], FrameBase):
        frames = tuple(map(adopted, spread(frames)))
    if len({frame._kind() for frame in frames}) > 1:
        raise TypeError("the frames to align must be all DataFrames or all LazyFrames")
    if not frames:
        return []
    plans = _core.align_frames(
        [frame._query() for frame in frames], frames[0]._names_of(on), how, parse_flags(descending)
    )
    aligned = map(frames[0]._from_plan, plans)
    return [frame if select is None else frame.select(select) for frame in aligned]
