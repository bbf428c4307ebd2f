"""Shorthands for aggregating columns by name."""

from __future__ import annotations

import warnings

from frazil.expr import Expr, selection
from frazil.expr.base import IntoExpr, call
from frazil.expr.choices import QuantileMethod
from frazil.functions.columns import col, nth


def len() -> Expr:
    """The number of rows.

    In `agg` and `over` it counts those of each group. The result is a UInt32 named "len".

    Examples:
        >>> sales = pl.DataFrame({"shop": ["east", "west", "east"]})
        >>> sales.group_by("shop").agg(pl.len()).sort("shop").rows()
        [('east', 2), ('west', 1)]
    """
    return call("len")


def all(*names: str, ignore_nulls: bool = True) -> Expr:
    """All columns; or, given names, whether all values of each are true.

    Args:
        *names: The Boolean columns to test. With none, it selects every column.
        ignore_nulls: In the test, skip nulls. Otherwise a null makes the result null, unless some
            value is false.

    Examples:
        >>> orders = pl.DataFrame({"paid": [True, True], "sent": [True, False]})
        >>> orders.select(pl.all().sum()).to_dicts()
        [{'paid': 2, 'sent': 1}]
        >>> orders.select(pl.all("paid", "sent")).to_dicts()
        [{'paid': True, 'sent': False}]
    """
    if not names:
        return Expr._from_node(selection.select_all())
    return col(*names).all(ignore_nulls=ignore_nulls)


def any(*names: str, ignore_nulls: bool = True) -> Expr:
    """Whether any value of each column is true."""
    return col(*names).any(ignore_nulls=ignore_nulls)


def count(*columns: str) -> Expr:
    """The number of values in each column that are not null."""
    if columns:
        return col(*columns).count()
    warnings.warn("`count()` is deprecated: use `len()`", DeprecationWarning, stacklevel=2)
    return len().alias("count")


def first(*columns: str) -> Expr:
    """The first column; or, given names, the first value of each."""
    return col(*columns).first() if columns else nth(0)


def last(*columns: str) -> Expr:
    """The last column; or, given names, the last value of each."""
    return col(*columns).last() if columns else nth(-1)


def sum(*names: str) -> Expr:
    """The sum of each column."""
    return col(*names).sum()


def min(*names: str) -> Expr:
    """The least value of each column."""
    return col(*names).min()


def max(*names: str) -> Expr:
    """The greatest value of each column."""
    return col(*names).max()


def mean(*columns: str) -> Expr:
    """The mean of each column."""
    return col(*columns).mean()


def median(*columns: str) -> Expr:
    """The median of each column."""
    return col(*columns).median()


def n_unique(*columns: str) -> Expr:
    """The number of distinct values in each column."""
    return col(*columns).n_unique()


def std(column: str, ddof: int = 1) -> Expr:
    """The standard deviation of a column."""
    return col(column).std(ddof)


def var(column: str, ddof: int = 1) -> Expr:
    """The variance of a column."""
    return col(column).var(ddof)


def implode(*columns: str, maintain_order: bool = True) -> Expr:
    """The values of each column as one list."""
    return col(*columns).implode(maintain_order=maintain_order)


def approx_n_unique(*columns: str) -> Expr:
    """An estimate of the number of distinct values in each column."""
    return col(*columns).approx_n_unique()


def quantile(column: str, quantile: IntoExpr, interpolation: QuantileMethod = "nearest") -> Expr:
    """A quantile of a column."""
    return col(column).quantile(quantile, interpolation)


def cum_sum(*names: str) -> Expr:
    """The running sum of each column."""
    return col(*names).cum_sum()


def cum_count(*columns: str, reverse: bool = False) -> Expr:
    """The number of values so far in each column that are not null."""
    return col(*columns).cum_count(reverse=reverse)


def head(column: str, n: int = 10) -> Expr:
    """The first `n` rows of a column."""
    return col(column).head(n)


def tail(column: str, n: int = 10) -> Expr:
    """The last `n` rows of a column."""
    return col(column).tail(n)
