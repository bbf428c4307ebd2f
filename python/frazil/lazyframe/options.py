"""The keywords that say how a query runs. None of them changes its answer."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

from frazil._forwarding import forwarded_to
from frazil.engines import EngineType as EngineType
from frazil.engines import check_engine, ray_engine

if TYPE_CHECKING:
    from frazil import _core
    from frazil.cluster.query import RayQuery

_PASSES = (
    "predicate_pushdown", "projection_pushdown", "simplify_expression", "slice_pushdown",
    "comm_subplan_elim", "comm_subexpr_elim", "cluster_with_columns", "check_order_observe",
    "fast_projection", "sort_collapse", "pre_partition_hive", "join_order", "row_estimate",
)  # fmt: skip


def _initialize(keywords: dict[str, Any]) -> None:
    _update(keywords)


def _update(keywords: dict[str, Any]) -> Any:
    return keywords["self"]._take(keywords)


def _all_off_but(keywords: dict[str, Any]) -> Any:
    return keywords["cls"]()._take(dict.fromkeys(_PASSES, False))._take(keywords)


class QueryOptFlags:
    """Which rewrites a query may get. The optimizer runs as a whole, unless any is turned off."""

    predicate_pushdown = projection_pushdown = simplify_expression = slice_pushdown = True
    comm_subplan_elim = comm_subexpr_elim = cluster_with_columns = check_order_observe = True
    fast_projection = sort_collapse = pre_partition_hive = join_order = row_estimate = True

    @forwarded_to(_initialize)
    def __init__(
        self,
        *,
        predicate_pushdown: bool | None = None,
        projection_pushdown: bool | None = None,
        simplify_expression: bool | None = None,
        slice_pushdown: bool | None = None,
        comm_subplan_elim: bool | None = None,
        comm_subexpr_elim: bool | None = None,
        cluster_with_columns: bool | None = None,
        check_order_observe: bool | None = None,
        fast_projection: bool | None = None,
        sort_collapse: bool | None = None,
        pre_partition_hive: bool | None = None,
        join_order: bool | None = None,
        row_estimate: bool | None = None,
    ) -> None:
        """None leaves a pass on."""

    @classmethod
    @forwarded_to(_all_off_but)
    def none(
        cls,
        *,
        predicate_pushdown: bool | None = None,
        projection_pushdown: bool | None = None,
        simplify_expression: bool | None = None,
        slice_pushdown: bool | None = None,
        comm_subplan_elim: bool | None = None,
        comm_subexpr_elim: bool | None = None,
        cluster_with_columns: bool | None = None,
        check_order_observe: bool | None = None,
        fast_projection: bool | None = None,
        sort_collapse: bool | None = None,
        pre_partition_hive: bool | None = None,
        join_order: bool | None = None,
        row_estimate: bool | None = None,
    ) -> Self:
        """Flags with everything off, but for these."""

    @forwarded_to(_update)
    def update(
        self,
        *,
        predicate_pushdown: bool | None = None,
        projection_pushdown: bool | None = None,
        simplify_expression: bool | None = None,
        slice_pushdown: bool | None = None,
        comm_subplan_elim: bool | None = None,
        comm_subexpr_elim: bool | None = None,
        cluster_with_columns: bool | None = None,
        check_order_observe: bool | None = None,
        fast_projection: bool | None = None,
        sort_collapse: bool | None = None,
        pre_partition_hive: bool | None = None,
        join_order: bool | None = None,
        row_estimate: bool | None = None,
    ) -> Self:
        """Turn these passes on or off; None leaves one as it is."""

    def _take(self, given: dict[str, object]) -> Self:
        vars(self).update({name: given[name] for name in _PASSES if given[name] is not None})
        return self

    def __str__(self) -> str:
        flags = "".join(f"    {name}: {getattr(self, name)}\n" for name in _PASSES)
        return f"QueryOptFlags {{\n{flags}}}"

    def no_optimizations(self) -> None:
        """Turn everything off."""
        self._take(dict.fromkeys(_PASSES, False))


def should_optimize(engine: EngineType, optimizations: QueryOptFlags | None) -> bool:
    """Check both keywords, and tell whether they let the optimizer run."""
    if engine != "auto":
        check_engine(engine)
    return optimizations is None or all(vars(optimizations).values())


def on_engine(
    plan: _core.Plan, engine: EngineType, optimizations: QueryOptFlags | None
) -> tuple[_core.Plan | RayQuery, bool]:
    """What runs the plan, and `should_optimize`; for methods that can also run on a cluster."""
    if engine != "auto" and (cluster := ray_engine(engine)):
        from frazil.cluster.query import RayQuery

        return RayQuery(plan, cluster), should_optimize("auto", optimizations)
    return plan, should_optimize(engine, optimizations)
