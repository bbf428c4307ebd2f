"""Methods whose columns or parts depend on the values, so that only a DataFrame has them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, Literal, Self, overload

from frazil import _core
from frazil._keywords import check_choice, check_count
from frazil._polars_objects import adopted
from frazil.dataframe.base import DataFrameBase
from frazil.dataframe.export import check_keys_apart
from frazil.datatypes import String
from frazil.exceptions import ComputeError, SchemaError
from frazil.expr import Expr
from frazil.frame.base import Columns, parse_columns
from frazil.frame.reshape import PivotAggregation, pivot_keywords
from frazil.series import Series


class Reshape(DataFrameBase):
    """Methods whose columns or parts depend on the values."""

    def _unpivot(self, keywords: dict[str, Any]) -> Self:
        return self._wrap(self._frame.unpivot(keywords))

    def pivot(
        self,
        on: Columns,
        on_columns: Sequence[Any] | Series | DataFrameBase | None = None,
        *,
        index: Columns | None = None,
        values: Columns | None = None,
        aggregate_function: PivotAggregation | Expr | None = None,
        maintain_order: bool = True,
        sort_columns: bool = False,
        separator: str = "_",
        column_naming: Literal["auto", "combine"] = "auto",
    ) -> Self:
        """From long to wide: a row for each `index`, and a column for each value of `on`.

        Args:
            on: The columns whose values name the new columns.
            on_columns: The values that become columns, which by default are all; for several `on`,
                a frame of them.
            index: The columns that tell the rows apart; by default, all but `on` and `values`.
            values: The columns that fill the cells; by default, all but `on` and `index`.
            aggregate_function: What a cell makes of its values: "min", "max", "first", "last",
                "sum", "mean", "median", "len", "item", or an expression over `pl.element()`.
                Without it, a second value for a cell is an error.
            maintain_order: Keep the rows in order of first appearance.
            sort_columns: Sort the new columns, instead of keeping them in order of first
                appearance.
            separator: Stands between the two parts of a combined name.
            column_naming: "combine" puts the name of the `values` column in front of each new name.
                "auto" does so only if there are several.

        Examples:
            >>> sales = pl.DataFrame(
            ...     {
            ...         "shop": ["east", "east", "east", "west"],
            ...         "month": ["jan", "jan", "feb", "jan"],
            ...         "amount": [3, 1, 6, 5],
            ...     }
            ... )
            >>> sales.pivot("month", index="shop", values="amount", aggregate_function="max")
            shape: (2, 3)
            ┌──────┬─────┬──────┐
            │ shop ┆ jan ┆ feb  │
            │ ---  ┆ --- ┆ ---  │
            │ str  ┆ i64 ┆ i64  │
            ╞══════╪═════╪══════╡
            │ east ┆ 3   ┆ 6    │
            │ west ┆ 5   ┆ null │
            └──────┴─────┴──────┘
        """
        keywords = pivot_keywords(
            index,
            values,
            aggregate_function,
            column_naming,
            maintain_order=maintain_order,
            sort_columns=bool(sort_columns),
            separator=separator,
        )
        keys = None if on_columns is None else pivot_keys(on_columns)
        return self._wrap(self._frame.pivot(parse_columns(on), keywords, keys))

    @overload
    def partition_by(
        self,
        by: Columns,
        *more_by: Columns,
        maintain_order: bool = True,
        include_key: bool = True,
        as_dict: Literal[False] = False,
    ) -> list[Self]: ...
    @overload
    def partition_by(
        self,
        by: Columns,
        *more_by: Columns,
        maintain_order: bool = True,
        include_key: bool = True,
        as_dict: Literal[True],
    ) -> dict[tuple[Any, ...], Self]: ...
    def partition_by(
        self,
        by: Columns,
        *more_by: Columns,
        maintain_order: bool = True,
        include_key: bool = True,
        as_dict: bool = False,
    ) -> Any:
        """A frame for each distinct key, in order of first appearance; `as_dict`, by key."""
        names = self._names_of(by, *more_by)
        groups = self._query().group_by(list(map(_core.column, names)), True)
        *keys, numbers = groups.row_numbers().collect(True).get_columns()
        kept = self if include_key else self._without(*names)
        parts = list(map(self._wrap, kept._frame.split(numbers)))
        if not as_dict:
            return parts
        by_key = dict(zip(_core.DataFrame(keys).rows(False), parts, strict=True))
        check_keys_apart(by_key, len(parts))
        return by_key

    def to_dummies(
        self,
        columns: Columns | None = None,
        *,
        separator: str = "_",
        drop_first: bool = False,
        drop_nulls: bool = False,
    ) -> Self:
        """Replace columns, by default all, with a column of 0 and 1 for each distinct value."""
        picked = parse_columns("*" if columns is None else columns)
        return self._wrap(
            self._frame.to_dummies(picked, separator, bool(drop_first), bool(drop_nulls))
        )

    def transpose(
        self,
        *,
        include_header: bool = False,
        header_name: str = "column",
        column_names: str | Iterable[str] | None = None,
    ) -> Self:
        """Rows as columns, in their supertype. `column_names` may be a column's name."""
        frame = self
        if isinstance(column_names, str):
            labels = self.get_column(column_names)
            if labels.dtype != String or labels.has_nulls():
                error = ComputeError if labels.dtype == String else SchemaError
                raise error(f"column {column_names!r} must hold strings and no null")
            frame, column_names = self._without(column_names), labels.to_list()
        elif column_names is not None and not isinstance(column_names, Sequence):
            column_names = list(islice(column_names, self.height))
        header = header_name if include_header else None
        return self._wrap(frame._frame.transpose(header, column_names))

    def unstack(
        self,
        *,
        step: int,
        how: Literal["vertical", "horizontal"] = "vertical",
        columns: Columns | None = None,
        fill_values: Any = None,
    ) -> Self:
        """Cut each column into several: of `step` rows each, or horizontally into `step`."""
        check_choice("how", how, ("vertical", "horizontal"))
        frame = self if columns is None else self.select(parse_columns(columns))
        values = fill_values if isinstance(fill_values, list) else [fill_values]
        fills = [Series([value])._series for value in values]
        return self._wrap(frame._frame.unstack(check_count("step", step), how == "vertical", fills))


def pivot_keys(on_columns: Any) -> _core.DataFrame:
    """The `on_columns` of a pivot, which are a frame or the values of one column."""
    on_columns = adopted(on_columns)
    if isinstance(on_columns, str):
        raise TypeError(f"`on_columns` takes a list, not a string: pass [{on_columns!r}]")
    frame = on_columns if isinstance(on_columns, DataFrameBase) else Series(on_columns).to_frame()
    return frame._frame
