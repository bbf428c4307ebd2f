"""Tests of a frame's rows."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, Self

from frazil._keywords import check_choice, check_type
from frazil.expr import IntoExpr, parse_exprs
from frazil.frame.base import FrameBase
from frazil.frame.rejects import Rejects


class CheckMethods(FrameBase):
    """Tests of a frame's rows."""

    def check(
        self,
        *predicates: IntoExpr | Iterable[IntoExpr],
        on_fail: Literal["raise", "warn", "drop"] = "raise",
        rejects: Rejects | None = None,
        **named: IntoExpr,
    ) -> Self:
        """Test that each predicate is true, and not null, for every row as it streams past.

        An error or a warning shows some offending rows.

        Args:
            *predicates: Boolean expressions.
            on_fail: "raise"; "warn", once for each predicate, and keep the rows; or "drop" them.
            rejects: Collects all offending rows: the row's number as `line`, its values as `text`,
                and the predicate as `reason`.
            **named: Predicates, each with a name to report it by.

        Examples:
            >>> orders = pl.DataFrame({"id": [1, 2, 3], "price": [4, -1, None]})
            >>> rejects = pl.Rejects()
            >>> orders.check(priced=pl.col("price") > 0, on_fail="drop", rejects=rejects).rows()
            [(1, 4)]
            >>> rejects.to_frame().select("text", "reason").rows()
            [('id=2, price=-1', 'priced'), ('id=3, price=null', 'priced')]
        """

        check_choice("on_fail", on_fail, ("raise", "warn", "drop"))
        if rejects is not None:
            check_type("rejects", rejects, Rejects)
        log = None if rejects is None else rejects._log
        return self._from_plan(self._query().check(parse_exprs(*predicates, **named), on_fail, log))
