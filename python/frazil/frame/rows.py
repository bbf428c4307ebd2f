"""Methods that keep some rows, or put them in order."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self, get_args

from frazil import _core
from frazil._keywords import check_choice, check_count, refuse_polars
from frazil._polars_objects import adopted, is_from_polars
from frazil.datatypes import Boolean, Null
from frazil.expr import Expr, IntoExpr, IntoExprColumn, parse_expr, parse_exprs, parse_predicates
from frazil.expr.base import parse_keys
from frazil.frame.base import Columns, FrameBase, parse_columns, parse_flags
from frazil.interop import is_from
from frazil.series import Series
from frazil.series.construction import is_column
from frazil.series.indexing import to_indices

UniqueKeepStrategy = Literal["first", "last", "any", "none"]


def _predicate_nodes(predicate: Any) -> list[_core.Node]:
    if isinstance(predicate, Expr):
        return [predicate._node]
    if isinstance(predicate, (str, bool)) or is_from("numpy", predicate, "bool_"):
        return [parse_expr(predicate)]
    if not is_column(predicate):
        refuse_polars(predicate)
        raise TypeError(f"invalid predicate for `filter`: {predicate!r}")
    items = predicate if hasattr(predicate, "dtype") or hasattr(predicate, "type") else [*predicate]
    if isinstance(items, list) and any(
        isinstance(item, (Expr, str, Series)) or is_from_polars(item) for item in items[:1]
    ):
        return [node for item in items for node in _predicate_nodes(item)]
    mask = Series(values=items)
    if mask.dtype not in (Boolean, Null):
        raise TypeError(f"invalid predicate for `filter`: a mask of {mask.dtype} values")
    return [] if isinstance(items, list) and not items else [parse_expr(mask)]


class RowMethods(FrameBase):
    """Methods that keep some rows, or put them in order."""

    def filter(
        self, *predicates: IntoExprColumn | Iterable[IntoExprColumn], **constraints: Any
    ) -> Self:
        """Keep the rows where every predicate is true, and each named column has its value.

        A row for which a predicate is null is dropped. The rest keep their order.

        Args:
            *predicates: Boolean expressions, names of Boolean columns, or masks with a value for
                each row.
            **constraints: `name=value` stands for `pl.col(name) == value`.

        Examples:
            >>> sales = pl.DataFrame({"shop": ["east", "west", "east"], "amount": [3, 5, 8]})
            >>> sales.filter(pl.col("amount") > 4).rows()
            [('west', 5), ('east', 8)]
            >>> sales.filter(pl.col("amount") > 4, shop="east").rows()
            [('east', 8)]
            >>> sales.filter((pl.col("amount") < 4) | (pl.col("shop") == "west")).rows()
            [('east', 3), ('west', 5)]
        """
        return self._step("filter", exprs=self._conditions(predicates, constraints))

    def remove(
        self, *predicates: IntoExprColumn | Iterable[IntoExprColumn], **constraints: Any
    ) -> Self:
        """Drop the rows that `filter` would keep."""
        return self._from_plan(self._query().remove(self._conditions(predicates, constraints)))

    def _conditions(self, predicates: tuple[Any, ...], constraints: dict[str, Any]) -> list[Any]:
        """Predicates stay apart, so that a later one sees only the rows that earlier ones keep."""
        for name in predicates:
            if isinstance(name, str) and _core.columns([name]).name == "col" and name not in self:
                raise TypeError(f"invalid predicate for `filter`: there is no column {name!r}")
        nodes = [node for predicate in predicates for node in _predicate_nodes(predicate)]
        if constraints:
            nodes.append(parse_predicates(**constraints))
        return nodes or [_core.literal(True)]

    def drop_nulls(self, subset: Columns | None = None) -> Self:
        """Drop the rows with a null in any column, or in any of `subset`.

        NaN is not null: see `drop_nans`.

        Args:
            subset: The columns to look at, as names or selectors.

        Examples:
            >>> users = pl.DataFrame({"name": ["Ada", "Bo", None], "age": [36, None, 51]})
            >>> users.drop_nulls().rows()
            [('Ada', 36)]
            >>> users.drop_nulls("name").rows()
            [('Ada', 36), ('Bo', None)]
        """
        columns = parse_columns("*" if subset is None else subset)
        return self._from_plan(self._query().drop_nulls(columns))

    def drop_nans(self, subset: Columns | None = None) -> Self:
        """Drop the rows with a NaN in any column, or in any of `subset`."""
        columns = parse_columns("*" if subset is None else subset)
        return self._from_plan(self._query().drop_nans(columns))

    def gather(self, indices: Any, *, null_on_oob: bool = False) -> Self:
        """The rows at these positions. With `null_on_oob`, one out of bounds gives nulls."""
        if isinstance(indices := adopted(indices), FrameBase):
            rows = indices._query()
        elif isinstance(indices, (Expr, str)):
            rows = self._query().step("select", {"exprs": parse_exprs(indices)})
        else:
            rows = to_indices(indices).to_frame()._query()
        return self._from_plan(self._query().gather(rows, bool(null_on_oob)))

    def gather_every(self, n: int, offset: int = 0) -> Self:
        """Every `n`th row, from `offset`."""
        step, start = check_count("n", n), check_count("offset", offset)
        return self._from_plan(self._query().gather_every(step, start))

    def unique(
        self,
        subset: IntoExpr | Iterable[IntoExpr] | None = None,
        *,
        keep: UniqueKeepStrategy = "any",
        maintain_order: bool = False,
    ) -> Self:
        """Keep one of each set of rows that agree on `subset`; with "none", only lone rows.

        Nulls count as equal to each other.

        Args:
            subset: The names or expressions to compare; by default, all columns.
            keep: Which row of a set stays: "first", "last", "any" or "none".
            maintain_order: Keep the rows in their order, which is otherwise open.

        Examples:
            >>> log = pl.DataFrame({"order": [1, 2, 1], "state": ["paid", "paid", "sent"]})
            >>> log.unique("order", keep="last", maintain_order=True).rows()
            [(2, 'paid'), (1, 'sent')]
            >>> log.unique("order", keep="none").rows()
            [(2, 'paid')]
        """
        check_choice("keep", keep, get_args(UniqueKeepStrategy))
        keys = None if subset is None else parse_exprs(subset)
        return self._step("unique", subset=keys, keep=keep, maintain_order=maintain_order)

    def slice(self, offset: int, length: int | None = None) -> Self:
        """`length` rows from `offset`, which counts from the end if it is negative."""
        if length is not None:
            check_count("length", length)
        return self._step("slice", offset=offset, length=length)

    def head(self, n: int = 5) -> Self:
        """The first `n` rows.

        Args:
            n: How many rows, at most. It cannot be negative.

        Examples:
            >>> scores = pl.LazyFrame({"player": ["Ada", "Bo", "Cy"], "points": [7, 12, 9]})
            >>> scores.sort("points", descending=True).head(2).collect().rows()
            [('Bo', 12), ('Cy', 9)]
        """
        # Polars takes None for all rows.
        return self.slice(0, None if n is None else check_count("n", n))

    def limit(self, n: int = 5) -> Self:
        """The same as `head`."""
        return self.head(n)

    def tail(self, n: int = 5) -> Self:
        """The last `n` rows."""
        return self._from_plan(self._query().tail(check_count("n", n)))

    def sort(
        self,
        by: IntoExpr | Iterable[IntoExpr],
        *more_by: IntoExpr,
        descending: bool | Sequence[bool] = False,
        nulls_last: bool | Sequence[bool] = False,
        maintain_order: bool = False,
        multithreaded: bool = True,
    ) -> Self:
        """Order the rows by these keys. Ties keep their order, whatever `maintain_order` says.

        Args:
            by, *more_by: Names or expressions. Each later key breaks the ties of those before it.
            descending: Put the largest first: one flag for all keys, or one for each.
            nulls_last: Put nulls last instead of first, in either direction: one flag, or one for
                each key.
            maintain_order, multithreaded: Accepted as in Polars; they change nothing.

        Examples:
            >>> sales = pl.DataFrame({"shop": ["west", "east", "east"], "amount": [None, 3, 8]})
            >>> sales.sort("amount", nulls_last=True).rows()
            [('east', 3), ('east', 8), ('west', None)]
            >>> sales.sort("shop", "amount", descending=[False, True]).rows()
            [('east', 8), ('east', 3), ('west', None)]
        """
        keys = parse_keys(by, *more_by)
        return self._step(
            "sort",
            by=keys,
            descending=parse_flags(descending, "descending", len(keys)),
            nulls_last=parse_flags(nulls_last, "nulls_last", len(keys)),
        )

    def top_k(
        self, k: int, *, by: IntoExpr | Iterable[IntoExpr], reverse: bool | Sequence[bool] = False
    ) -> Self:
        """The `k` rows with the largest keys. Nulls come last."""
        keys = parse_exprs(by)
        flags = parse_flags(reverse, "reverse", len(keys))
        return self._step("top_k", k=check_count("k", k), by=keys, reverse=flags)

    def bottom_k(
        self, k: int, *, by: IntoExpr | Iterable[IntoExpr], reverse: bool | Sequence[bool] = False
    ) -> Self:
        """The `k` rows with the smallest keys. Nulls come last."""
        flags = [not flag for flag in reverse] if isinstance(reverse, Iterable) else not reverse
        return self.top_k(k, by=by, reverse=flags)

    def set_sorted(
        self,
        column: str | Sequence[str],
        *more_columns: str,
        descending: bool | Sequence[bool] = False,
        nulls_last: bool | Sequence[bool] = False,
    ) -> Self:
        """The same frame. frazil never relies on an order that it has not seen for itself."""
        self._names_of(column, *more_columns)
        return self._from_plan(self._query())
