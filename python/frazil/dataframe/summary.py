"""Methods that look across a DataFrame's columns or compare its rows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, Self

from frazil import _core
from frazil._keywords import check_choice
from frazil.dataframe.base import DataFrameBase
from frazil.datatypes import String
from frazil.expr import IntoExpr
from frazil.expr.base import call, parse_keys
from frazil.frame.base import parse_flags
from frazil.interop.numpy import dtype_from_numpy
from frazil.series import Series


class Summary(DataFrameBase):
    """Methods that look across a DataFrame's columns or compare its rows."""

    def fold(self, operation: Callable[[Series, Series], Series]) -> Series:
        """Combine the columns, from left to right."""
        result = self.to_series(0)
        for column in self.get_columns()[1:]:
            result = operation(result, column)
        return result

    def _across(self, function: str, **options: object) -> Series:
        combined = call(f"{function}_horizontal", _core.columns(["*"]), **options)
        return self.select(combined.alias(function)).to_series()

    def sum_horizontal(self, *, ignore_nulls: bool = True) -> Series:
        """The sum of each row."""
        return self._across("sum", ignore_nulls=ignore_nulls)

    def mean_horizontal(self, *, ignore_nulls: bool = True) -> Series:
        """The mean of each row."""
        return self._across("mean", ignore_nulls=ignore_nulls)

    def min_horizontal(self) -> Series:
        """The least value of each row."""
        return self._across("min")

    def max_horizontal(self) -> Series:
        """The greatest value of each row."""
        return self._across("max")

    def product(self) -> Self:
        """The product of each column."""
        return self._reduce("product")

    def hash_rows(self, seed: int = 0) -> Series:
        """A hash of each row. It may change between versions."""
        return Series._wrap(self._frame.hash_rows(seed))

    def n_unique(self, subset: IntoExpr | Iterable[IntoExpr] | None = None) -> int:
        """The number of distinct rows, or of distinct values of `subset`.

        Args:
            subset: The names or expressions to compare; by default, all columns. Null counts as a
                value.

        Examples:
            >>> visits = pl.DataFrame({"user": [7, 7, 7], "page": ["home", "home", "cart"]})
            >>> visits.n_unique()
            2
            >>> visits.n_unique("user")
            1
        """
        return self.unique(subset).height

    def is_duplicated(self) -> Series:
        """Whether each row has a copy."""
        return Series._wrap(self._frame.is_duplicated())

    def is_unique(self) -> Series:
        """Whether each row has no copy."""
        return ~self.is_duplicated()

    def is_sorted(
        self,
        by: IntoExpr | Iterable[IntoExpr],
        *more_by: IntoExpr,
        descending: bool | Sequence[bool] = False,
        nulls_last: bool | Sequence[bool] = False,
    ) -> bool:
        """Whether `sort` with these arguments would leave the rows as they are."""
        keys = parse_keys(by, *more_by)
        return self._frame.is_sorted(keys, parse_flags(descending), parse_flags(nulls_last))

    def corr(self, *, label: str | None = None, **kwargs: Any) -> Self:
        """Pearson's correlation of each pair of columns. `label` names a first column of names."""
        if unknown := kwargs.keys() - {"dtype"}:
            raise TypeError(f"`corr` got unexpected keyword arguments: {sorted(unknown)}")
        matrix = self._wrap(self._frame.corr())
        if kwargs.get("dtype") is not None:
            import numpy as np

            matrix = matrix.cast(dtype_from_numpy(np.dtype(kwargs["dtype"])))
        labels = [] if label is None else [Series(label, self.columns, String)._series]
        return self._wrap(_core.DataFrame(labels + matrix._frame.get_columns()))

    def glimpse(
        self,
        *,
        max_items_per_column: int = 10,
        max_colname_length: int = 50,
        return_type: Literal["string", "frame", "self"] | None = None,
    ) -> Any:
        """Print a line for each column, with its type and first values; or return it as asked."""
        check_choice("return_type", return_type, ("string", "frame", "self", None))
        first_rows = self.head(max_items_per_column)._frame
        glimpse = _core.Glimpse(first_rows, self.height, max_colname_length)
        if return_type == "frame":
            return self._wrap(glimpse.to_frame())
        text = glimpse.to_string()
        if return_type == "string":
            return text
        print(text)
        return self if return_type == "self" else None
