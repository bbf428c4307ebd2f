"""Functions across the columns of each row."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, overload

from frazil import _core
from frazil.exceptions import ComputeError
from frazil.expr import Expr, IntoExpr, parse_exprs
from frazil.expr.base import call, is_series, parse_expr, spread
from frazil.functions.eager import evaluate_now

if TYPE_CHECKING:
    from frazil.series import Series


@overload
def coalesce(
    exprs: IntoExpr | Iterable[IntoExpr], *more_exprs: IntoExpr, eager: Literal[False] = ...
) -> Expr: ...
@overload
def coalesce(
    exprs: IntoExpr | Iterable[IntoExpr], *more_exprs: IntoExpr, eager: Literal[True]
) -> Series: ...
def coalesce(
    exprs: IntoExpr | Iterable[IntoExpr], *more_exprs: IntoExpr, eager: bool = False
) -> Expr | Series:
    """The first value in each row that is not null."""
    inputs = [*spread((exprs,)), *more_exprs]
    expr = call("coalesce", *parse_exprs(inputs))
    if eager and not any(map(is_series, inputs)):
        raise ValueError("`coalesce` needs at least one Series if `eager` is set")
    return evaluate_now(expr, inputs) if eager else expr


def all_horizontal(*exprs: IntoExpr | Iterable[IntoExpr]) -> Expr:
    """Whether all values in each row are true; null if nulls leave that open.

    Args:
        *exprs: Boolean expressions or columns' names, or a list of them.

    Examples:
        >>> orders = pl.DataFrame({"paid": [True, True, False], "packed": [True, None, None]})
        >>> orders.select(ready=pl.all_horizontal("paid", "packed"))["ready"].to_list()
        [True, None, False]
    """
    return call("all_horizontal", *_columns(*exprs))


def any_horizontal(*exprs: IntoExpr | Iterable[IntoExpr]) -> Expr:
    """Whether any value in each row is true; null if nulls leave that open.

    Args:
        *exprs: Boolean expressions or columns' names, or a list of them.

    Examples:
        >>> users = pl.DataFrame({"name": ["Ana", "Bo"], "phone": ["555-0101", None]})
        >>> users.filter(pl.any_horizontal(pl.all().is_null())).rows()
        [('Bo', None)]
    """
    return call("any_horizontal", *_columns(*exprs))


def sum_horizontal(*exprs: IntoExpr | Iterable[IntoExpr], ignore_nulls: bool = True) -> Expr:
    """The sum of each row.

    Args:
        *exprs: Expressions or columns' names, or a list of them.
        ignore_nulls: Count a null as zero. Otherwise it makes the row's sum null.

    Examples:
        >>> orders = pl.DataFrame({"price": [20, 35], "postage": [4, None]})
        >>> orders.select(total=pl.sum_horizontal("price", "postage"))["total"].to_list()
        [24, 35]
    """
    return call("sum_horizontal", *_columns(*exprs), ignore_nulls=ignore_nulls)


def mean_horizontal(*exprs: IntoExpr | Iterable[IntoExpr], ignore_nulls: bool = True) -> Expr:
    """The mean of each row."""
    return call("mean_horizontal", *_columns(*exprs), ignore_nulls=ignore_nulls)


def min_horizontal(*exprs: IntoExpr | Iterable[IntoExpr]) -> Expr:
    """The least value in each row."""
    return call("min_horizontal", *_columns(*exprs))


def max_horizontal(*exprs: IntoExpr | Iterable[IntoExpr]) -> Expr:
    """The greatest value in each row."""
    return call("max_horizontal", *_columns(*exprs))


def cum_sum_horizontal(*exprs: IntoExpr | Iterable[IntoExpr]) -> Expr:
    """A struct of the running sums along each row."""
    return call("cum_sum_horizontal", *parse_exprs(*exprs))


def concat_str(
    exprs: IntoExpr | Iterable[IntoExpr],
    *more_exprs: IntoExpr | Iterable[IntoExpr],
    separator: str = "",
    ignore_nulls: bool = False,
) -> Expr:
    """Each row's values as one string.

    Args:
        exprs, *more_exprs: Expressions or columns' names, or a list of them. Put text in `lit`.
            Values of other types are cast to String.
        separator: What goes between the values.
        ignore_nulls: Leave nulls out, with their separators. Otherwise a null makes the row's
            result null.

    Examples:
        >>> homes = pl.DataFrame({"street": ["Elm Road", "Mill Lane"], "number": [12, None]})
        >>> homes.select(pl.concat_str("street", "number", separator=" ")).rows()
        [('Elm Road 12',), (None,)]
        >>> homes.select(pl.concat_str("street", "number", separator=" ", ignore_nulls=True)).rows()
        [('Elm Road 12',), ('Mill Lane',)]
    """
    return call(
        "concat_str",
        *parse_exprs(exprs),
        *parse_exprs(*more_exprs),
        separator=separator,
        ignore_nulls=ignore_nulls,
    )


def concat_list(
    exprs: IntoExpr | Iterable[IntoExpr], *more_exprs: IntoExpr | Iterable[IntoExpr]
) -> Expr:
    """Each row's values, and the elements of its lists, as one list.

    The values are cast to a type that they share. A null list makes the row's result null.

    Args:
        exprs: An expression or a column's name, or a list of them.
        *more_exprs: More expressions or names. A Python list here is a literal list.

    Examples:
        >>> trips = pl.DataFrame({"start": ["Oslo", "Turku"], "stops": [["Voss", "Bergen"], []]})
        >>> trips.select(route=pl.concat_list("start", "stops"))["route"].to_list()
        [['Oslo', 'Voss', 'Bergen'], ['Turku']]
    """
    return call("concat_list", *_columns(exprs), *map(parse_expr, more_exprs))


def concat_arr(
    exprs: IntoExpr | Iterable[IntoExpr], *more_exprs: IntoExpr | Iterable[IntoExpr]
) -> Expr:
    """Each row's values, and the elements of its arrays, as one array."""
    return call("concat_arr", *_columns(exprs), *map(parse_expr, more_exprs))


def arctan2(y: IntoExpr, x: IntoExpr) -> Expr:
    """The angle of the point (`x`, `y`), in radians."""
    return call("arctan2", parse_expr(y), parse_expr(x))


def format(f_string: str, *args: IntoExpr) -> Expr:
    """A string with `{}` or `{0}` filled from `args`, and `{name}` from a column."""
    return Expr._from_node(_core.format(f_string, [parse_expr(value) for value in args]))


def escape_regex(s: str) -> str:
    """A regular expression that matches exactly `s`."""
    return _core.escape_regex(s)


def _columns(*exprs: IntoExpr | Iterable[IntoExpr]) -> list[_core.Node]:
    nodes = parse_exprs(*exprs)
    if not nodes:
        raise ComputeError("cannot return empty fold: it needs one or more expressions")
    return nodes
