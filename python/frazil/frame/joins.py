"""Methods that combine two frames."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self, TypeAlias, get_args

from frazil._keywords import check_choice
from frazil._warnings import warn
from frazil.expr import Expr, parse_exprs
from frazil.expr.base import parse_keys
from frazil.frame.base import FrameBase

JoinStrategy = Literal["inner", "left", "right", "full", "semi", "anti", "cross"]
JoinValidation = Literal["m:m", "m:1", "1:m", "1:1"]
MaintainOrderJoin = Literal["none", "left", "right", "left_right", "right_left"]
JoinKeys: TypeAlias = str | Expr | Sequence[str | Expr] | None


class JoinMethods(FrameBase):
    """Methods that combine two frames."""

    def join(
        self,
        other: Self,
        on: JoinKeys = None,
        how: JoinStrategy = "inner",
        *,
        left_on: JoinKeys = None,
        right_on: JoinKeys = None,
        suffix: str = "_right",
        validate: JoinValidation = "m:m",
        nulls_equal: bool = False,
        coalesce: bool | None = None,
        maintain_order: MaintainOrderJoin | None = None,
        build_side: str = "auto",
        allow_parallel: bool = True,
        force_parallel: bool = False,
        indicator: str | None = None,
    ) -> Self:
        """Pair rows whose keys are equal. `suffix` marks the right's names that the left has too.

        A left join keeps the left's order; that of the others is open.

        Args:
            other: The right frame, which must be as lazy or as eager as this one.
            on: The keys, as names or expressions, where both frames have the same.
            how: "inner" keeps the pairs. "left", "right" and "full" also keep the rows of that
                side, or of both, that have no partner. "semi" keeps the left rows that have one,
                and "anti" those that have none. "cross" pairs all rows, without keys.
            left_on, right_on: Each side's keys, in place of `on`.
            suffix: Added to the name of a right column if the left has that name.
            validate: Raise unless the keys are unique on the left ("1:m"), on the right ("m:1") or
                on both sides ("1:1"). "m:m" checks nothing.
            nulls_equal: Let null keys match each other.
            coalesce: Merge each pair of keys into one column. By default, all joins but "full" do.
            maintain_order: Whose order the rows keep: "left", "right", "left_right", "right_left"
                or "none".
            build_side: The side that is kept for look-ups while the other streams past: "auto",
                "prefer_left", "force_left", "prefer_right" or "force_right".
            allow_parallel, force_parallel: Accepted as in Polars; a join always uses all threads.
            indicator: The name for a further column, which says "left_only", "right_only" or
                "both".

        Examples:
            >>> orders = pl.DataFrame({"order": [1, 2, 3], "user": [7, 9, 7]})
            >>> users = pl.DataFrame({"user": [7, 8], "name": ["Ada", "Bo"]})
            >>> orders.join(users, on="user", how="left", validate="m:1")
            shape: (3, 3)
            ┌───────┬──────┬──────┐
            │ order ┆ user ┆ name │
            │ ---   ┆ ---  ┆ ---  │
            │ i64   ┆ i64  ┆ str  │
            ╞═══════╪══════╪══════╡
            │ 1     ┆ 7    ┆ Ada  │
            │ 2     ┆ 9    ┆ null │
            │ 3     ┆ 7    ┆ Ada  │
            └───────┴──────┴──────┘
            >>> orders.join(users, on="user", how="anti").rows()
            [(2, 9)]
        """
        check_choice("how", how, get_args(JoinStrategy))
        check_choice("validate", validate, get_args(JoinValidation))
        check_choice("maintain_order", maintain_order, (*get_args(MaintainOrderJoin), None))
        keywords: dict[str, Any] = {
            "on": parse_keys(on),
            "how": how,
            "left_on": parse_keys(left_on),
            "right_on": parse_keys(right_on),
            "suffix": suffix,
            "validate": validate,
            "nulls_equal": nulls_equal,
            "coalesce": coalesce,
            "maintain_order": maintain_order,
            "build_side": build_side,
            "indicator": indicator,
        }
        if coalesce and any(
            key.name not in ("col", "selector")
            for side in ("on", "left_on", "right_on")
            for key in keywords[side]
        ):
            warn("only keys that are bare columns can be coalesced, so these are not", UserWarning)
        return self._from_plan(self._query().join(self._query_of(other), keywords))

    def join_where(
        self,
        other: Self,
        *predicates: Expr | Iterable[Expr],
        how: Literal["inner", "left", "right", "full"] = "inner",
        suffix: str = "_right",
    ) -> Self:
        """Pair the rows for which all predicates hold. A name that both have takes `suffix`.

        Equalities and up to two inequalities between the frames are looked up, not tried pairwise.
        """
        check_choice("how", how, ("inner", "left", "right", "full"))
        options = {"exprs": parse_exprs(*predicates), "how": how, "suffix": suffix}
        return self._from_plan(self._query().step("join_where", options, self._query_of(other)))

    def update(
        self,
        other: Self,
        on: str | Sequence[str] | None = None,
        how: Literal["left", "inner", "full"] = "left",
        *,
        left_on: str | Sequence[str] | None = None,
        right_on: str | Sequence[str] | None = None,
        include_nulls: bool = False,
        maintain_order: MaintainOrderJoin | None = "left",
    ) -> Self:
        """Take the other's values for the columns that both have, matching rows by key or position.

        A null replaces a value only with `include_nulls`.
        """
        keywords = {
            "on": on,
            "how": how,
            "left_on": left_on,
            "right_on": right_on,
            "include_nulls": bool(include_nulls),
            "maintain_order": maintain_order,
        }
        return self._from_plan(self._query().update(self._query_of(other), keywords))
