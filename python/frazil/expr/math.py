"""Mathematical functions of each value."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, get_args

from frazil._keywords import check_choice
from frazil.expr.base import ExprBase, IntoExpr, parse_expr
from frazil.expr.choices import RoundMode

if TYPE_CHECKING:
    from frazil.expr.expr import Expr


class Math(ExprBase):
    def round(self, decimals: int = 0, mode: RoundMode = "half_to_even") -> Expr:
        """Round to this many decimals.

        Args:
            decimals: How many digits to keep after the point. It cannot be negative.
            mode: "half_to_even" takes a tie to the even digit, and "half_away_from_zero" to the
                greater magnitude. "to_zero" cuts the other digits off.

        Examples:
            >>> parcels = pl.DataFrame({"kg": [0.5, 1.5, 2.5, 2.74]})
            >>> parcels.select(pl.col("kg").round())["kg"].to_list()
            [0.0, 2.0, 2.0, 3.0]
            >>> parcels.select(pl.col("kg").round(mode="half_away_from_zero"))["kg"].to_list()
            [1.0, 2.0, 3.0, 3.0]
            >>> parcels.select(pl.col("kg").round(1))["kg"].to_list()
            [0.5, 1.5, 2.5, 2.7]
        """
        check_choice("mode", mode, get_args(RoundMode))
        return self._call("round", decimals=decimals, mode=mode)

    def floor(self) -> Expr:
        """Round down to a whole number."""
        return self._call("floor")

    def ceil(self) -> Expr:
        """Round up to a whole number."""
        return self._call("ceil")

    def abs(self) -> Expr:
        """The absolute value.

        Examples:
            >>> ledger = pl.DataFrame({"change": [-40, 15, None]})
            >>> ledger.select(pl.col("change").abs())["change"].to_list()
            [40, 15, None]
        """
        return self._call("abs")

    def sqrt(self) -> Expr:
        """The square root."""
        return self._call("sqrt")

    def sign(self) -> Expr:
        """-1, 0 or 1, in the value's type."""
        return self._call("sign")

    def truncate(self, decimals: int = 0) -> Expr:
        """Drop the digits after this many decimals."""
        return self._call("truncate", decimals=decimals)

    def round_sig_figs(self, digits: int) -> Expr:
        """Round to this many significant digits."""
        return self._call("round_sig_figs", digits=digits)

    def clip(self, lower_bound: IntoExpr = None, upper_bound: IntoExpr = None) -> Expr:
        """Move a value that is beyond a bound onto it."""
        return self._call("clip", parse_expr(lower_bound), parse_expr(upper_bound))

    def truncdiv(self, other: IntoExpr) -> Expr:
        """The quotient, rounded towards zero.

        An integer divided by zero is null.

        Args:
            other: The divisor: a number, a Series, an expression or a column's name.

        Examples:
            >>> offsets = pl.DataFrame({"minutes": [150, -150]})
            >>> offsets.select(hours=pl.col("minutes").truncdiv(60))["hours"].to_list()
            [2, -2]
        """
        return self._call("truncdiv", parse_expr(other))

    def is_close(
        self,
        other: IntoExpr,
        *,
        abs_tol: float = 0.0,
        rel_tol: float = 1e-09,
        nans_equal: bool = False,
    ) -> Expr:
        """Whether the difference is within either tolerance."""
        return self._call(
            "is_close", parse_expr(other), abs_tol=abs_tol, rel_tol=rel_tol, nans_equal=nans_equal
        )

    def cbrt(self) -> Expr:
        """The cube root."""
        return self._call("cbrt")

    def exp(self) -> Expr:
        """e to the power of the value."""
        return self._call("exp")

    def log(self, base: IntoExpr = math.e) -> Expr:
        """The logarithm.

        That of zero is -inf, and that of a negative number is NaN.

        Args:
            base: A number, an expression or a column's name. The default gives the natural
                logarithm.

        Examples:
            >>> files = pl.DataFrame({"bytes": [1, 256, 1024]})
            >>> files.select(bits=pl.col("bytes").log(2))["bits"].to_list()
            [0.0, 8.0, 10.0]
        """
        return self._call("log", parse_expr(base))

    def log10(self) -> Expr:
        """The logarithm to base 10."""
        return self._call("log10")

    def log1p(self) -> Expr:
        """The natural logarithm of one more than the value, which is accurate near zero."""
        return self._call("log1p")

    def x_log_y(self, y: IntoExpr, base: IntoExpr = math.e) -> Expr:
        """The value times the logarithm of `y`, and zero where the value is."""
        return self._call("x_log_y", parse_expr(y), parse_expr(base))

    def erf(self) -> Expr:
        """The error function."""
        return self._call("erf")

    def erfc(self) -> Expr:
        """One minus the error function."""
        return self._call("erfc")

    def sin(self) -> Expr:
        """The sine of an angle in radians."""
        return self._call("sin")

    def cos(self) -> Expr:
        """The cosine of an angle in radians."""
        return self._call("cos")

    def tan(self) -> Expr:
        """The tangent of an angle in radians."""
        return self._call("tan")

    def cot(self) -> Expr:
        """The cotangent of an angle in radians."""
        return self._call("cot")

    def arcsin(self) -> Expr:
        """The inverse sine."""
        return self._call("arcsin")

    def arccos(self) -> Expr:
        """The inverse cosine."""
        return self._call("arccos")

    def arctan(self) -> Expr:
        """The inverse tangent."""
        return self._call("arctan")

    def sinh(self) -> Expr:
        """The hyperbolic sine."""
        return self._call("sinh")

    def cosh(self) -> Expr:
        """The hyperbolic cosine."""
        return self._call("cosh")

    def tanh(self) -> Expr:
        """The hyperbolic tangent."""
        return self._call("tanh")

    def arcsinh(self) -> Expr:
        """The inverse hyperbolic sine."""
        return self._call("arcsinh")

    def arccosh(self) -> Expr:
        """The inverse hyperbolic cosine."""
        return self._call("arccosh")

    def arctanh(self) -> Expr:
        """The inverse hyperbolic tangent."""
        return self._call("arctanh")

    def degrees(self) -> Expr:
        """Radians as degrees."""
        return self._call("degrees")

    def radians(self) -> Expr:
        """Degrees as radians."""
        return self._call("radians")

    def bitwise_count_ones(self) -> Expr:
        """The number of set bits."""
        return self._call("bitwise_count_ones")

    def bitwise_count_zeros(self) -> Expr:
        """The number of clear bits."""
        return self._call("bitwise_count_zeros")

    def bitwise_leading_ones(self) -> Expr:
        """The number of set bits above the highest clear one."""
        return self._call("bitwise_leading_ones")

    def bitwise_leading_zeros(self) -> Expr:
        """The number of clear bits above the highest set one."""
        return self._call("bitwise_leading_zeros")

    def bitwise_trailing_ones(self) -> Expr:
        """The number of set bits below the lowest clear one."""
        return self._call("bitwise_trailing_ones")

    def bitwise_trailing_zeros(self) -> Expr:
        """The number of clear bits below the lowest set one."""
        return self._call("bitwise_trailing_zeros")
