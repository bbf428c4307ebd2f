"""Methods that compute, pick and name columns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

from frazil import _core
from frazil._keywords import check_type
from frazil.datatypes import IntoDataType
from frazil.expr import Expr, IntoExpr, parse_exprs
from frazil.frame.base import Columns, FrameBase, parse_columns


class ColumnMethods(FrameBase):
    """Methods that compute, pick and name columns."""

    def select(self, *exprs: IntoExpr | Iterable[IntoExpr], **named_exprs: IntoExpr) -> Self:
        """A frame of these expressions alone. A keyword names its column.

        A single value, such as a sum, is repeated to the length of the other columns.

        Args:
            *exprs: Expressions, selectors or names of columns, or lists of these.
            **named_exprs: Expressions, each with the name for its column.

        Examples:
            >>> sales = pl.DataFrame({"shop": ["east", "west"], "amount": [3, 5]})
            >>> sales.select("shop", share=pl.col("amount") / pl.col("amount").sum())
            shape: (2, 2)
            ┌──────┬───────┐
            │ shop ┆ share │
            │ ---  ┆ ---   │
            │ str  ┆ f64   │
            ╞══════╪═══════╡
            │ east ┆ 0.375 │
            │ west ┆ 0.625 │
            └──────┴───────┘
        """
        return self._step(
            "select", exprs=parse_exprs(*exprs, **named_exprs), eager=self._is_eager or None
        )

    def with_columns(self, *exprs: IntoExpr | Iterable[IntoExpr], **named_exprs: IntoExpr) -> Self:
        """Add these expressions as columns, replacing any of the same name.

        All of them see the frame as it was, so one that needs another's result goes in a second
        call.

        Args:
            *exprs: Expressions or Series, or lists of these.
            **named_exprs: Expressions, each with the name for its column. A string means a column,
                so write text as `pl.lit("text")`.

        Examples:
            >>> cart = pl.DataFrame({"item": ["tea", "jam"], "price": [4, 3], "count": [2, 5]})
            >>> cart.with_columns(
            ...     pl.col("item").str.to_uppercase(), total=pl.col("price") * pl.col("count")
            ... )
            shape: (2, 4)
            ┌──────┬───────┬───────┬───────┐
            │ item ┆ price ┆ count ┆ total │
            │ ---  ┆ ---   ┆ ---   ┆ ---   │
            │ str  ┆ i64   ┆ i64   ┆ i64   │
            ╞══════╪═══════╪═══════╪═══════╡
            │ TEA  ┆ 4     ┆ 2     ┆ 8     │
            │ JAM  ┆ 3     ┆ 5     ┆ 15    │
            └──────┴───────┴───────┴───────┘
        """
        return self._step(
            "with_columns", exprs=parse_exprs(*exprs, **named_exprs), eager=self._is_eager or None
        )

    select_seq = select
    with_columns_seq = with_columns

    def with_row_index(self, name: str = "index", offset: int = 0) -> Self:
        """Put a first column in front that counts the rows from `offset`.

        Args:
            name: The name of the new column, which is UInt32.
            offset: The number of the first row.

        Examples:
            >>> finishers = pl.DataFrame({"runner": ["Cy", "Ada"]})
            >>> finishers.with_row_index("place", offset=1).to_dicts()
            [{'place': 1, 'runner': 'Cy'}, {'place': 2, 'runner': 'Ada'}]
        """
        return self._from_plan(self._query().with_row_index(name, offset))

    def drop(self, *columns: Columns, strict: bool = True) -> Self:
        """Leave these columns out. A missing one is an error if `strict`.

        Args:
            *columns: Names or selectors, or lists of these.
            strict: With False, names that the frame lacks are passed over.

        Examples:
            >>> users = pl.DataFrame({"id": [1], "name": ["Ada"], "phone": ["555-0100"]})
            >>> users.drop("phone").columns
            ['id', 'name']
            >>> users.drop("phone", "email", strict=False).columns
            ['id', 'name']
        """
        return self._step("drop", exprs=parse_columns(*columns), strict=strict)

    def rename(
        self, mapping: Mapping[str, str] | Callable[[str], str], *, strict: bool = True
    ) -> Self:
        """Rename columns by a mapping from old names, or by a function of the old name.

        Args:
            mapping: The new name for each old one, or a function that is called with every name.
            strict: Raise for an old name that the frame lacks.

        Examples:
            >>> sales = pl.DataFrame({"Shop": ["east"], "Amt": [3]})
            >>> sales.rename({"Amt": "Amount"}).columns
            ['Shop', 'Amount']
            >>> sales.rename(str.lower).columns
            ['shop', 'amt']
        """
        if callable(mapping):
            mapping = {name: mapping(name) for name in self._types()}
        old, new = list(mapping), list(mapping.values())
        for name in (*old, *new):
            check_type("a column's name", name, str)
        return self._step("rename", old=old, new=new, strict=strict)

    def cast(
        self, dtypes: Mapping[Any, IntoDataType] | IntoDataType, *, strict: bool = True
    ) -> Self:
        """Convert all columns to one type, or those picked by a mapping's keys to its values.

        Args:
            dtypes: A type, or a mapping to types from names, selectors or the types that columns
                have now.
            strict: Raise for a value that cannot be converted. With False, it becomes null.

        Examples:
            >>> stock = pl.DataFrame({"count": ["12", "n/a"], "price": [4, 3]})
            >>> stock.cast({"count": pl.Int32, "price": pl.Float64}, strict=False)
            shape: (2, 2)
            ┌───────┬───────┐
            │ count ┆ price │
            │ ---   ┆ ---   │
            │ i32   ┆ f64   │
            ╞═══════╪═══════╡
            │ 12    ┆ 4.0   │
            │ null  ┆ 3.0   │
            └───────┴───────┘
        """
        pairs = dtypes.items() if isinstance(dtypes, Mapping) else [("*", dtypes)]
        casts = [(node, dtype) for columns, dtype in pairs for node in parse_columns(columns)]
        if len(casts) > 1 and any(node.name != "col" for node, _ in casts):
            # Of the keys that pick a column, the last one counts.
            query = self._query()
            by_name = {name: dtype for node, dtype in casts for name in query.select_names([node])}
            casts = [(_core.column(name), dtype) for name, dtype in by_name.items()]
        return self.with_columns(
            Expr._from_node(node).cast(dtype, strict=strict) for node, dtype in casts
        )
