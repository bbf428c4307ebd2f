"""Arithmetic, comparison and logic, as operators and as methods."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any, NoReturn

from frazil.expr.advice import compared
from frazil.expr.base import ExprBase, IntoExprColumn, call, parse_expr

if TYPE_CHECKING:
    from frazil.expr.expr import Expr


class Operators(ExprBase):
    # Makes NumPy's scalars and arrays leave `array * expr` to the reflected operator.
    __array_priority__ = 1000

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "the truth value of an Expr is ambiguous: use `&`, `|` and `~` in place of `and`, "
            "`or` and `not`, and `is_in` in place of `in`"
        )

    def __neg__(self) -> Expr:
        return self._call("neg")

    def __pos__(self) -> Expr:
        return self._from_node(self._node)

    def __abs__(self) -> Expr:
        return self._call("abs")

    def __invert__(self) -> Expr:
        return self._call("not")

    def __add__(self, other: Any) -> Expr:
        return self._call("add", other)

    def __radd__(self, other: Any) -> Expr:
        return call("add", other, self)

    def __sub__(self, other: Any) -> Expr:
        return self._call("sub", parse_expr(other))

    def __rsub__(self, other: Any) -> Expr:
        return call("sub", parse_expr(other), self)

    def __mul__(self, other: Any) -> Expr:
        return self._call("mul", parse_expr(other))

    def __rmul__(self, other: Any) -> Expr:
        return call("mul", parse_expr(other), self)

    def __truediv__(self, other: Any) -> Expr:
        return self._call("truediv", parse_expr(other))

    def __rtruediv__(self, other: Any) -> Expr:
        return call("truediv", parse_expr(other), self)

    def __floordiv__(self, other: Any) -> Expr:
        return self._call("floordiv", parse_expr(other))

    def __rfloordiv__(self, other: Any) -> Expr:
        return call("floordiv", parse_expr(other), self)

    def __mod__(self, other: Any) -> Expr:
        return self._call("mod", parse_expr(other))

    def __rmod__(self, other: Any) -> Expr:
        return call("mod", parse_expr(other), self)

    def __and__(self, other: Any) -> Expr:
        return self._call("and", parse_expr(other))

    def __rand__(self, other: Any) -> Expr:
        return call("and", parse_expr(other), self)

    def __or__(self, other: Any) -> Expr:
        return self._call("or", parse_expr(other))

    def __ror__(self, other: Any) -> Expr:
        return call("or", parse_expr(other), self)

    def __xor__(self, other: Any) -> Expr:
        return self._call("xor", parse_expr(other))

    def __rxor__(self, other: Any) -> Expr:
        return call("xor", parse_expr(other), self)

    def __pow__(self, exponent: IntoExprColumn | float) -> Expr:
        return self.pow(exponent)

    def __rpow__(self, base: IntoExprColumn | float) -> Expr:
        return call("pow", parse_expr(base), self)

    def __eq__(self, other: object) -> Expr:  # type: ignore[override]
        return self._call("eq", compared(other))

    def __ne__(self, other: object) -> Expr:  # type: ignore[override]
        return self._call("ne", compared(other))

    def __lt__(self, other: Any) -> Expr:
        return self._call("lt", compared(other))

    def __le__(self, other: Any) -> Expr:
        return self._call("le", compared(other))

    def __gt__(self, other: Any) -> Expr:
        return self._call("gt", compared(other))

    def __ge__(self, other: Any) -> Expr:
        return self._call("ge", compared(other))

    def add(self, other: Any) -> Expr:
        """`self + other`.

        Strings are joined. An integer result that does not fit its type raises.

        Args:
            other: A value, a Series or an expression. A string is text, not a column's name.

        Examples:
            >>> orders = pl.DataFrame({"price": [20, 35], "postage": [4, 0]})
            >>> orders.select(pl.col("price").add(pl.col("postage")))["price"].to_list()
            [24, 35]
            >>> orders["price"].add(1).to_list()
            [21, 36]
        """
        return self._call("add", other)

    def sub(self, other: Any) -> Expr:
        """`self - other`.

        An integer result that does not fit its type raises, as a negative one does for unsigned
        integers.

        Args:
            other: A value, a Series, an expression or a column's name.

        Examples:
            >>> orders = pl.DataFrame({"price": [20, 35], "discount": [5, 0]})
            >>> orders.select(pl.col("price").sub("discount"))["price"].to_list()
            [15, 35]
            >>> orders["price"].sub(1).to_list()
            [19, 34]
        """
        return self._call("sub", parse_expr(other))

    def mul(self, other: Any) -> Expr:
        """`self * other`.

        An integer result that does not fit its type raises.

        Args:
            other: A number, a Series, an expression or a column's name.

        Examples:
            >>> orders = pl.DataFrame({"price": [4, 10], "units": [3, 2]})
            >>> orders.select(pl.col("price").mul("units"))["price"].to_list()
            [12, 20]
            >>> orders["price"].mul(100).to_list()
            [400, 1000]
        """
        return self._call("mul", parse_expr(other))

    def truediv(self, other: Any) -> Expr:
        """`self / other`, which for integers is a float.

        Dividing an integer or a float by zero gives an infinity, or NaN for zero itself.

        Args:
            other: The divisor: a number, a Series, an expression or a column's name.

        Examples:
            >>> trips = pl.DataFrame({"km": [150, 45], "hours": [2, 1]})
            >>> trips.select(speed=pl.col("km").truediv("hours"))["speed"].to_list()
            [75.0, 45.0]
        """
        return self._call("truediv", parse_expr(other))

    def floordiv(self, other: Any) -> Expr:
        """`self // other`, rounded down. An integer divided by zero is null.

        Args:
            other: The divisor: a number, a Series, an expression or a column's name.

        Examples:
            >>> offsets = pl.DataFrame({"minutes": [150, -150]})
            >>> offsets.select(hours=pl.col("minutes").floordiv(60))["hours"].to_list()
            [2, -3]
        """
        return self._call("floordiv", parse_expr(other))

    def mod(self, other: Any) -> Expr:
        """`self % other`, which has the sign of `other`.

        The remainder of an integer divided by zero is null.

        Args:
            other: The divisor: a number, a Series, an expression or a column's name.

        Examples:
            >>> clocks = pl.DataFrame({"hour": [9, 26, -1]})
            >>> clocks.select(pl.col("hour").mod(24))["hour"].to_list()
            [9, 2, 23]
        """
        return self._call("mod", parse_expr(other))

    def xor(self, other: Any) -> Expr:
        """`self ^ other`.

        Of Booleans, whether exactly one is true; null if either is null. Integers are combined bit
        by bit.

        Args:
            other: A value, a Series, an expression or a column's name.

        Examples:
            >>> doors = pl.DataFrame({"was_open": [True, True], "is_open": [True, False]})
            >>> doors.select(moved=pl.col("was_open").xor("is_open"))["moved"].to_list()
            [False, True]
        """
        return self._call("xor", parse_expr(other))

    def eq(self, other: Any) -> Expr:
        """`self == other`, which is null where either is."""
        return self._call("eq", compared(other))

    def ne(self, other: Any) -> Expr:
        """`self != other`, which is null where either is."""
        return self._call("ne", compared(other))

    def lt(self, other: Any) -> Expr:
        """`self < other`."""
        return self._call("lt", compared(other))

    def le(self, other: Any) -> Expr:
        """`self <= other`."""
        return self._call("le", compared(other))

    def gt(self, other: Any) -> Expr:
        """`self > other`."""
        return self._call("gt", compared(other))

    def ge(self, other: Any) -> Expr:
        """`self >= other`."""
        return self._call("ge", compared(other))

    def eq_missing(self, other: Any) -> Expr:
        """As `eq`, with null a value that equals itself."""
        return self._call("eq_missing", other)

    def ne_missing(self, other: Any) -> Expr:
        """As `ne`, with null a value that equals itself."""
        return self._call("ne_missing", other)

    def pow(self, exponent: IntoExprColumn | float) -> Expr:
        """`self ** exponent`."""
        return self._call("pow", parse_expr(exponent))

    def neg(self) -> Expr:
        """`-self`.

        Unsigned integers must be cast to a signed type first.

        Examples:
            >>> ledger = pl.DataFrame({"change": [-40, 15]})
            >>> ledger.select(pl.col("change").neg())["change"].to_list()
            [40, -15]
        """
        return self._call("neg")

    def not_(self) -> Expr:
        """`~self`: the opposite of a Boolean, or an integer with its bits flipped.

        Examples:
            >>> tasks = pl.DataFrame({"done": [True, False, None]})
            >>> tasks.select(pl.col("done").not_())["done"].to_list()
            [False, True, None]
        """
        return self._call("not")

    def and_(self, *others: Any) -> Expr:
        """`self & other & ...`.

        False and null give false, and true and null give null. Integers are combined bit by bit.

        Args:
            *others: Values, Series or expressions.

        Examples:
            >>> orders = pl.DataFrame({"paid": [True, True, False], "packed": [True, None, None]})
            >>> orders.select(ready=pl.col("paid").and_(pl.col("packed")))["ready"].to_list()
            [True, None, False]
        """
        return functools.reduce(Operators.__and__, others, +self)

    def or_(self, *others: Any) -> Expr:
        """`self | other | ...`.

        True or null gives true, and false or null gives null. Integers are combined bit by bit.

        Args:
            *others: Values, Series or expressions.

        Examples:
            >>> parcels = pl.DataFrame({"late": [True, False, False], "torn": [None, None, False]})
            >>> parcels.select(refund=pl.col("late").or_(pl.col("torn")))["refund"].to_list()
            [True, None, False]
        """
        return functools.reduce(Operators.__or__, others, +self)
