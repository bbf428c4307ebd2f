"""Mathematical functions of each value."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, get_args

from frazil._keywords import check_choice
from frazil.expr.base import ExprBase

if TYPE_CHECKING:
    from frazil.expr.expr import Expr

RoundMode = Literal["half_to_even", "half_away_from_zero", "to_zero"]


class Math(ExprBase):
    def round(self, decimals: int = 0, mode: RoundMode = "half_to_even") -> Expr:
        """Round to this many decimals."""
        check_choice("mode", mode, get_args(RoundMode))
        return self._call("round", decimals=decimals, mode=mode)

    def floor(self) -> Expr:
        """Round down to a whole number."""
        return self._call("floor")

    def ceil(self) -> Expr:
        """Round up to a whole number."""
        return self._call("ceil")

    def abs(self) -> Expr:
        """The absolute value."""
        return self._call("abs")

    def sqrt(self) -> Expr:
        """The square root."""
        return self._call("sqrt")

