"""Functions of the rows of several columns."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal, overload

from frazil.expr import Expr
from frazil.expr.base import IntoExpr, call, flags_for, one_of, parse_expr, parse_keys
from frazil.expr.choices import CorrelationMethod
from frazil.functions.eager import evaluate_now

if TYPE_CHECKING:
    from frazil.series import Series


@overload
def corr(
    a: IntoExpr,
    b: IntoExpr,
    *,
    method: CorrelationMethod = ...,
    propagate_nans: bool = ...,
    eager: Literal[False] = ...,
) -> Expr: ...
@overload
def corr(
    a: IntoExpr,
    b: IntoExpr,
    *,
    method: CorrelationMethod = ...,
    propagate_nans: bool = ...,
    eager: Literal[True],
) -> Series: ...
def corr(
    a: IntoExpr,
    b: IntoExpr,
    *,
    method: CorrelationMethod = "pearson",
    propagate_nans: bool = False,
    eager: bool = False,
) -> Expr | Series:
    """The correlation, over the rows where neither is null."""
    expr = call(
        "corr",
        parse_expr(a),
        parse_expr(b),
        method=one_of("method", method, CorrelationMethod),
        propagate_nans=bool(propagate_nans),
    )
    return evaluate_now(expr, [a, b]) if eager else expr


@overload
def cov(a: IntoExpr, b: IntoExpr, *, ddof: int = ..., eager: Literal[False] = ...) -> Expr: ...
@overload
def cov(a: IntoExpr, b: IntoExpr, *, ddof: int = ..., eager: Literal[True]) -> Series: ...
def cov(a: IntoExpr, b: IntoExpr, *, ddof: int = 1, eager: bool = False) -> Expr | Series:
    """The covariance, over the rows where neither is null."""
    expr = call("cov", parse_expr(a), parse_expr(b), ddof=ddof)
    return evaluate_now(expr, [a, b]) if eager else expr


def regr_count(y: IntoExpr, x: IntoExpr) -> Expr:
    """The number of rows where neither is null.

    Args:
        y: The dependent variable, as an expression or a column's name. It comes first, as in SQL.
        x: The independent variable, likewise.

    Examples:
        >>> rides = pl.DataFrame({"fare": [5, 9, 10, None], "km": [1, 2, 3, 8]})
        >>> rides.select(pl.regr_count("fare", "km")).item()
        3
    """
    return call("regr_count", parse_expr(y), parse_expr(x))


def regr_avgx(y: IntoExpr, x: IntoExpr) -> Expr:
    """The mean of `x`, over the rows where neither is null.

    Args:
        y: The dependent variable, as an expression or a column's name. It comes first, as in SQL.
        x: The independent variable, likewise.

    Examples:
        >>> rides = pl.DataFrame({"fare": [5, 9, 10, None], "km": [1, 2, 3, 8]})
        >>> rides.select(pl.regr_avgx("fare", "km")).item()
        2.0
    """
    return call("regr_avgx", parse_expr(y), parse_expr(x))


def regr_avgy(y: IntoExpr, x: IntoExpr) -> Expr:
    """The mean of `y`, over the rows where neither is null.

    Args:
        y: The dependent variable, as an expression or a column's name. It comes first, as in SQL.
        x: The independent variable, likewise.

    Examples:
        >>> rides = pl.DataFrame({"fare": [5, 9, 10, None], "km": [1, 2, 3, 8]})
        >>> rides.select(pl.regr_avgy("fare", "km")).item()
        8.0
    """
    return call("regr_avgy", parse_expr(y), parse_expr(x))


def regr_sxx(y: IntoExpr, x: IntoExpr) -> Expr:
    """The sum of the squared deviations of `x`, over the rows where neither is null.

    Args:
        y: The dependent variable, as an expression or a column's name. It comes first, as in SQL.
        x: The independent variable, likewise.

    Examples:
        >>> rides = pl.DataFrame({"fare": [5, 9, 10, None], "km": [1, 2, 3, 8]})
        >>> rides.select(pl.regr_sxx("fare", "km")).item()
        2.0
    """
    return call("regr_sxx", parse_expr(y), parse_expr(x))


def regr_syy(y: IntoExpr, x: IntoExpr) -> Expr:
    """The sum of the squared deviations of `y`, over the rows where neither is null.

    Args:
        y: The dependent variable, as an expression or a column's name. It comes first, as in SQL.
        x: The independent variable, likewise.

    Examples:
        >>> rides = pl.DataFrame({"fare": [5, 9, 10, None], "km": [1, 2, 3, 8]})
        >>> rides.select(pl.regr_syy("fare", "km")).item()
        14.0
    """
    return call("regr_syy", parse_expr(y), parse_expr(x))


def regr_sxy(y: IntoExpr, x: IntoExpr) -> Expr:
    """The sum of the products of the deviations, over the rows where neither is null.

    Args:
        y: The dependent variable, as an expression or a column's name. It comes first, as in SQL.
        x: The independent variable, likewise.

    Examples:
        >>> rides = pl.DataFrame({"fare": [5, 9, 10, None], "km": [1, 2, 3, 8]})
        >>> rides.select(pl.regr_sxy("fare", "km")).item()
        5.0
    """
    return call("regr_sxy", parse_expr(y), parse_expr(x))


def regr_slope(y: IntoExpr, x: IntoExpr) -> Expr:
    """The slope of the least-squares line of `y` on `x`; null if `x` does not vary.

    Rows where either is null are left out.

    Args:
        y: The dependent variable, as an expression or a column's name. It comes first, as in SQL.
        x: The independent variable, likewise.

    Examples:
        >>> rides = pl.DataFrame({"fare": [5, 9, 10, None], "km": [1, 2, 3, 8]})
        >>> rides.select(pl.regr_slope("fare", "km")).item()
        2.5
    """
    return call("regr_slope", parse_expr(y), parse_expr(x))


def regr_intercept(y: IntoExpr, x: IntoExpr) -> Expr:
    """The intercept of the least-squares line of `y` on `x`; null if `x` does not vary.

    Rows where either is null are left out.

    Args:
        y: The dependent variable, as an expression or a column's name. It comes first, as in SQL.
        x: The independent variable, likewise.

    Examples:
        >>> rides = pl.DataFrame({"fare": [5, 9, 10, None], "km": [1, 2, 3, 8]})
        >>> rides.select(pl.regr_intercept("fare", "km")).item()
        3.0
    """
    return call("regr_intercept", parse_expr(y), parse_expr(x))


def regr_r2(y: IntoExpr, x: IntoExpr) -> Expr:
    """The share of the variance of `y` that its least-squares line on `x` explains.

    Rows where either is null are left out. It is null if `x` does not vary, and else 1 if `y` does
    not.

    Args:
        y: The dependent variable, as an expression or a column's name. It comes first, as in SQL.
        x: The independent variable, likewise.

    Examples:
        >>> rides = pl.DataFrame({"fare": [5, 9, 10, None], "km": [1, 2, 3, 8]})
        >>> rides.select(pl.regr_r2("fare", "km").round(2)).item()
        0.89
    """
    return call("regr_r2", parse_expr(y), parse_expr(x))


def rolling_corr(
    a: IntoExpr, b: IntoExpr, *, window_size: int, min_samples: int | None = None
) -> Expr:
    """The correlation in each window of rows."""
    return call(
        "rolling_corr",
        parse_expr(a),
        parse_expr(b),
        window_size=window_size,
        min_samples=min_samples,
    )


def rolling_cov(
    a: IntoExpr, b: IntoExpr, *, window_size: int, min_samples: int | None = None, ddof: int = 1
) -> Expr:
    """The covariance in each window of rows."""
    return call(
        "rolling_cov",
        parse_expr(a),
        parse_expr(b),
        window_size=window_size,
        min_samples=min_samples,
        ddof=ddof,
    )


def arg_sort_by(
    exprs: IntoExpr | Iterable[IntoExpr],
    *more_exprs: IntoExpr | Iterable[IntoExpr],
    descending: bool | Sequence[bool] = False,
    nulls_last: bool | Sequence[bool] = False,
    multithreaded: bool = True,
    maintain_order: bool = False,
) -> Expr:
    """The positions of the rows in the order of these keys. The sort is stable."""
    keys = parse_keys(exprs, *more_exprs)
    return call(
        "arg_sort_by",
        *keys,
        descending=flags_for("descending", descending, keys),
        nulls_last=flags_for("nulls_last", nulls_last, keys),
    )


@overload
def arg_where(condition: IntoExpr, *, eager: Literal[False] = ...) -> Expr: ...
@overload
def arg_where(condition: IntoExpr, *, eager: Literal[True]) -> Series: ...
def arg_where(condition: IntoExpr, *, eager: bool = False) -> Expr | Series:
    """The positions of the rows where `condition` holds."""
    expr = call("arg_true", parse_expr(condition))
    return evaluate_now(expr, [condition]) if eager else expr
