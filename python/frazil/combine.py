"""Functions of several frames."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, TypeVar

from frazil import _core
from frazil.dataframe import DataFrame
from frazil.exceptions import InvalidOperationError
from frazil.expr import Expr, IntoExpr
from frazil.lazyframe import LazyFrame, QueryOptFlags
from frazil.lazyframe.options import EngineType
from frazil.series import Series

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

    "vertical" stacks frames with the same columns, and "diagonal" fills missing ones with nulls;
    their "_relaxed" forms cast to supertypes. "horizontal" needs equal heights, where
    "horizontal_extend" (or `strict=False`) pads with nulls. "align" joins on the common columns.
    """
    parts: list[Any] = list(items)
    if not parts:
        raise ValueError("cannot concat an empty list")
    kinds = (DataFrame, LazyFrame, Series, Expr)
    kind = next((kind for kind in kinds if isinstance(parts[0], kind)), None)
    if kind is None or not all(isinstance(part, kind) for part in parts):
        names = sorted({type(part).__name__ for part in parts})
        raise TypeError(f"`concat` takes frames, Series or expressions of one kind, not {names}")
    if how == "horizontal" and strict is False:
        how = "horizontal_extend"
    result: Any
    if kind is LazyFrame:
        result = LazyFrame._from_plan(_core.Plan.concat([part._plan for part in parts], how))
    elif kind is DataFrame:
        result = DataFrame._wrap(_core.DataFrame.concat([part._frame for part in parts], how))
    elif how != "vertical":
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


def collect_all(
    lazy_frames: Iterable[LazyFrame],
    *,
    optimizations: QueryOptFlags | None = None,
    engine: EngineType = "auto",
) -> list[DataFrame]:
    """Run several queries, one after another."""
    return [query.collect(engine=engine, optimizations=optimizations) for query in lazy_frames]


def explain_all(
    lazy_frames: Iterable[LazyFrame], *, optimizations: QueryOptFlags | None = None
) -> str:
    """The plans of several queries."""
    return "\n\n".join(query.explain(optimizations=optimizations) for query in lazy_frames)
