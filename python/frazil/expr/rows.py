"""Methods that pick, repeat or rearrange rows."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from frazil.exceptions import InvalidOperationError
from frazil.expr.base import (
    ExprBase,
    IntoExpr,
    Namespace,
    as_list,
    check_unsigned,
    flags_for,
    one_of,
    parse_expr,
    parse_exprs,
    parse_keys,
    parse_list,
)
from frazil.expr.choices import RankMethod, SearchSide

if TYPE_CHECKING:
    from frazil.expr.expr import Expr


class Rows(ExprBase):
    def slice(self, offset: IntoExpr, length: IntoExpr = None) -> Expr:
        """Up to `length` rows from `offset`, which counts from the end if negative."""
        return self._call("slice", parse_expr(offset), parse_expr(length))

    def head(self, n: IntoExpr = 10) -> Expr:
        """The first `n` rows."""
        return self._call("head", parse_expr(n))

    def limit(self, n: IntoExpr = 10) -> Expr:
        """The first `n` rows."""
        return self._call("head", parse_expr(n))

    def tail(self, n: IntoExpr = 10) -> Expr:
        """The last `n` rows."""
        return self._call("tail", parse_expr(n))

    def gather(self, indices: IntoExpr, *, null_on_oob: bool = False) -> Expr:
        """The rows at these positions, which count from the end if negative."""
        return self._call("gather", parse_list(indices), null_on_oob=null_on_oob)

    def gather_every(self, n: IntoExpr, offset: IntoExpr = 0) -> Expr:
        """Every `n`-th row, from `offset`."""
        for keyword, count in (("n", n), ("offset", offset)):
            if isinstance(count, int):
                check_unsigned(keyword, count)
        return self._call("gather_every", n, offset)

    def drop_nans(self) -> Expr:
        """The values that are not NaN."""
        return self._call("drop_nans")

    def append(self, other: IntoExpr, *, upcast: bool = True) -> Expr:
        """These rows and then those of `other`, in their common type if `upcast`."""
        return self._call("append", parse_expr(other), upcast=upcast)

    def extend_constant(self, value: IntoExpr, n: IntoExpr) -> Expr:
        """These rows and then `value`, `n` times."""
        return self._call("extend_constant", value, parse_expr(n))

    def explode(self, *, empty_as_null: bool = False, keep_nulls: bool = True) -> Expr:
        """A row for each element of each list."""
        return self._call("explode", empty_as_null=empty_as_null, keep_nulls=keep_nulls)

    def reshape(self, dimensions: Sequence[int]) -> Expr:
        """The values as arrays of this shape, whose first size may be -1."""
        return self._call("reshape", dimensions=as_list(dimensions))

    def sort_by(
        self,
        by: IntoExpr | Iterable[IntoExpr],
        *more_by: IntoExpr | Iterable[IntoExpr],
        descending: bool | Sequence[bool] = False,
        nulls_last: bool | Sequence[bool] = False,
        multithreaded: bool = True,
        maintain_order: bool = False,
    ) -> Expr:
        """The values in the order of other columns. The sort is stable.

        Args:
            by, *more_by: The keys: names, expressions or Series, as long as the values.
            descending: Put the greatest key first. One flag for all keys, or one for each.
            nulls_last: Put null keys last instead of first. One flag for all keys, or one for each.
            multithreaded: A hint for Polars, which changes nothing here.
            maintain_order: Keep the order of rows with equal keys, which is done either way.

        Examples:
            >>> race = pl.DataFrame({"runner": ["Ana", "Bo", "Cy"], "seconds": [71, 68, 70]})
            >>> race.select(pl.col("runner").sort_by("seconds"))["runner"].to_list()
            ['Bo', 'Cy', 'Ana']
            >>> race["runner"].sort_by(race["seconds"], descending=True).to_list()
            ['Ana', 'Cy', 'Bo']
        """
        keys = parse_keys(by, *more_by)
        if not keys:
            return self._from_node(self._node)
        return self._call(
            "sort_by",
            *keys,
            descending=flags_for("descending", descending, keys),
            nulls_last=flags_for("nulls_last", nulls_last, keys),
        )

    def arg_sort(self, *, descending: bool = False, nulls_last: bool = False) -> Expr:
        """The positions of the values, in the values' order."""
        return self._call("arg_sort", descending=descending, nulls_last=nulls_last)

    def arg_true(self) -> Expr:
        """The positions of the true values."""
        return self._call("arg_true")

    def top_k(self, k: IntoExpr = 5) -> Expr:
        """The `k` greatest values."""
        return self._call("top_k", parse_expr(k))

    def bottom_k(self, k: IntoExpr = 5) -> Expr:
        """The `k` least values."""
        return self._call("bottom_k", parse_expr(k))

    def search_sorted(
        self, element: IntoExpr, side: SearchSide = "any", *, descending: bool = False
    ) -> Expr:
        """Where `element` belongs among these sorted values."""
        return self._call(
            "search_sorted",
            _searched(element),
            side=one_of("side", side, SearchSide),
            descending=descending,
        )

    def rank(
        self, method: RankMethod = "average", *, descending: bool = False, seed: int | None = None
    ) -> Expr:
        """Each value's place in order, from 1. `method` says how ties share places.

        A null has no place, and stays null. The result is Float64 for "average", and else UInt32.

        Args:
            method: Ties get the "average", "min" or "max" of their places. "dense" is like "min",
                but leaves no gap after a tie. "ordinal" parts ties by the order of their rows, and
                "random" by chance.
            descending: Give the first place to the greatest value.
            seed: Makes "random" repeatable.

        Examples:
            >>> league = pl.DataFrame({"points": [30, 42, 30, 12]})
            >>> league.select(pl.col("points").rank())["points"].to_list()
            [2.5, 4.0, 2.5, 1.0]
            >>> league.select(pl.col("points").rank("dense", descending=True))["points"].to_list()
            [2, 1, 2, 3]
        """
        return self._call(
            "rank", method=one_of("method", method, RankMethod), descending=descending, seed=seed
        )

    def is_unique(self) -> Expr:
        """Whether no other row has the value."""
        return self._call("is_unique")

    def is_duplicated(self) -> Expr:
        """Whether another row has the value."""
        return self._call("is_duplicated")

    def is_first_distinct(self) -> Expr:
        """Whether no earlier row has the value."""
        return self._call("is_first_distinct")

    def is_last_distinct(self) -> Expr:
        """Whether no later row has the value."""
        return self._call("is_last_distinct")

    def arg_unique(self) -> Expr:
        """The position of the first row with each value."""
        return self._call("arg_unique")

    def unique_counts(self) -> Expr:
        """How often each value occurs, in order of first appearance."""
        return self._call("unique_counts")

    def value_counts(
        self,
        *,
        sort: bool = False,
        parallel: bool = False,
        name: str | None = None,
        normalize: bool = False,
    ) -> Expr:
        """A struct of each value and how often it occurs; most frequent first if `sort`."""
        return self._call("value_counts", sort=sort, name=name, normalize=normalize)

    def mode(self, *, maintain_order: bool = False) -> Expr:
        """The most frequent values, in order of first appearance."""
        return self._call("mode")

    def rle(self) -> Expr:
        """A struct of the length and the value of each run of equal values."""
        return self._call("rle")

    def rle_id(self) -> Expr:
        """The number of the run of equal values that each row is in."""
        return self._call("rle_id")

    def top_k_by(
        self,
        by: IntoExpr | Iterable[IntoExpr],
        k: IntoExpr = 5,
        *,
        reverse: bool | Sequence[bool] = False,
    ) -> Expr:
        """The values on the `k` rows where `by` is greatest."""
        return self._extremes_by("top_k", by, k, reverse)

    def bottom_k_by(
        self,
        by: IntoExpr | Iterable[IntoExpr],
        k: IntoExpr = 5,
        *,
        reverse: bool | Sequence[bool] = False,
    ) -> Expr:
        """The values on the `k` rows where `by` is least."""
        return self._extremes_by("bottom_k", by, k, reverse)

    def _extremes_by(self, function: str, by: IntoExpr, k: IntoExpr, reverse: object) -> Expr:
        keys = parse_exprs(by)
        flags = flags_for("reverse", reverse, keys)
        return self._call(function, parse_expr(k), *keys, reverse=flags)

    def sample(
        self,
        n: IntoExpr = None,
        *,
        fraction: IntoExpr = None,
        with_replacement: bool = False,
        shuffle: bool | None = None,
        seed: int | None = None,
    ) -> Expr:
        """`n` rows at random, or a fraction of them. They stay in order if `shuffle` is False."""
        return sample(
            self, n, fraction, with_replacement=with_replacement, shuffle=shuffle, seed=seed
        )

    def shuffle(self, seed: int | None = None) -> Expr:
        """The values in a random order."""
        return self._call("shuffle", **_randomness(seed))


_draws = itertools.count()


def _randomness(seed: int | None) -> dict[str, int]:
    """`draw` keeps two calls without a seed from counting as one."""
    return {"draw": next(_draws)} if seed is None else {"seed": operator.index(seed) % 2**63}


def sample(
    owner: ExprBase | Namespace,
    n: IntoExpr,
    fraction: IntoExpr,
    *,
    seed: int | None,
    shuffle: bool | None,
    **options: object,
) -> Expr:
    """The call for `sample`, on a column or on each list."""
    if n is not None and fraction is not None:
        raise ValueError("cannot specify both `n` and `fraction`")
    if shuffle is not None:
        options["shuffle"] = shuffle
    amount = fraction if n is None else n
    size = parse_expr(1 if amount is None else amount)
    return owner._call(
        "sample", size, by_fraction=fraction is not None, **options, **_randomness(seed)
    )


def _searched(element: IntoExpr) -> IntoExpr:
    if isinstance(element, list):
        raise InvalidOperationError(
            "passing a list to `search_sorted` is ambiguous: pass a Series, or `lit(...)`"
        )
    return element
