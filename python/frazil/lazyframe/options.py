"""The keywords that say how a query runs. None of them changes its answer."""

from __future__ import annotations

from typing import Literal, Self, get_args

from frazil._keywords import check_choice

# All of these run the one engine, which streams.
EngineType = Literal["auto", "in-memory", "streaming"]

_PASSES = (
    "predicate_pushdown", "projection_pushdown", "simplify_expression", "slice_pushdown",
    "comm_subplan_elim", "comm_subexpr_elim", "cluster_with_columns", "check_order_observe",
    "fast_projection", "sort_collapse", "pre_partition_hive", "join_order", "row_estimate",
)  # fmt: skip


class QueryOptFlags:
    """Which rewrites a query may get. The optimizer runs as a whole, unless any is turned off."""

    predicate_pushdown = projection_pushdown = simplify_expression = slice_pushdown = True
    comm_subplan_elim = comm_subexpr_elim = cluster_with_columns = check_order_observe = True
    fast_projection = sort_collapse = pre_partition_hive = join_order = row_estimate = True

    def __init__(self, **passes: bool | None) -> None:
        self.update(**passes)

    @classmethod
    def none(cls, **passes: bool | None) -> Self:
        """Flags with everything off, but for `passes`."""
        flags = cls()
        flags.no_optimizations()
        return flags.update(**passes)

    def update(self, **passes: bool | None) -> Self:
        """Turn these passes on or off; None leaves one as it is."""
        for name, enabled in passes.items():
            if name not in _PASSES:
                raise TypeError(f"there is no optimization named {name!r}")
            if enabled is not None:
                setattr(self, name, enabled)
        return self

    def no_optimizations(self) -> None:
        """Turn everything off."""
        self.update(**dict.fromkeys(_PASSES, False))


def should_optimize(engine: EngineType, optimizations: QueryOptFlags | None) -> bool:
    """Check both keywords, and tell whether they let the optimizer run."""
    if engine != "auto":
        check_choice("engine", engine, get_args(EngineType))
    return optimizations is None or all(vars(optimizations).values())
