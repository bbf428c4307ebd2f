"""Methods whose result on a Series has another form than on an expression."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from frazil.datatypes import Array, Boolean, Float64, IntoDataType, List, Null, parse_dtype
from frazil.exceptions import SchemaError, ShapeError
from frazil.expr import Expr
from frazil.expr.advice import suggest_expression
from frazil.expr.base import call
from frazil.series.construction import build_series, build_widened, is_column
from frazil.series.export import Export

if TYPE_CHECKING:
    from frazil.dataframe import DataFrame
    from frazil.expr.choices import QuantileMethod
    from frazil.series.series import Series


class Summary(Export):
    """Methods whose result on a Series has another form than on an expression."""

    def _as_expression(self, method: str, *args: Any, **kwargs: Any) -> Series:
        return self._select(getattr(self._column(), method)(*args, **kwargs))

    def sum(self) -> Any:
        """The sum of the values, which is zero if there are none.

        Nulls are skipped, and Booleans count as 0 and 1. Integers of 8 or 16 bits are summed as
        Int64, and wider ones in their own type. A sum that does not fit raises, where Polars wraps
        around.

        Examples:
            >>> amounts = pl.Series("amount", [3, None, 5])
            >>> amounts.sum()
            8
            >>> (amounts > 4).sum()
            1
        """
        return self._series.reduce("sum")

    def mean(self) -> Any:
        """The mean of the values, or None if there are none."""
        series = self._series
        if type(series.dtype()) is Float64 and (count := series.len() - series.null_count()):
            # What the expression expands to, which would take ten times as long to plan.
            return series.reduce("sum") / count
        return series.reduce("mean")

    def min(self) -> Any:
        """The least value, or None if there is none.

        Nulls are skipped, and NaN counts only if there is nothing else.

        Examples:
            >>> pl.Series("celsius", [12.5, None, 19.0]).min()
            12.5
        """
        return self._series.reduce("min")

    def max(self) -> Any:
        """The greatest value, or None if there is none.

        Nulls are skipped, and NaN counts only if there is nothing else.

        Examples:
            >>> pl.Series("celsius", [12.5, None, 19.0]).max()
            19.0
        """
        return self._series.reduce("max")

    def any(self, *, ignore_nulls: bool = True) -> Any:
        """Whether any value is true. Without `ignore_nulls`, None if nulls leave that open."""
        return self._of_booleans("any", ignore_nulls)

    def all(self, *, ignore_nulls: bool = True) -> Any:
        """Whether all values are true. Without `ignore_nulls`, None if nulls leave that open.

        The values must be Booleans. The result is True if there are none.

        Args:
            ignore_nulls: Skip nulls. Otherwise a null makes the result None, unless some value is
                false.

        Examples:
            >>> passed = pl.Series("passed", [True, None])
            >>> passed.all()
            True
            >>> print(passed.all(ignore_nulls=False))
            None
        """
        return self._of_booleans("all", ignore_nulls)

    def _of_booleans(self, method: str, ignore_nulls: bool) -> Any:
        if self.dtype not in (Boolean, Null):
            raise SchemaError(f"`{method}` needs Boolean values, but {self.name!r} is {self.dtype}")
        return self._as_expression(method, ignore_nulls=ignore_nulls)[0]

    def reshape(self, dimensions: Sequence[int]) -> Series:
        """The values as arrays of this shape, in which one negative size is inferred."""
        shape = list(dimensions)
        if sum(size < 0 for size in shape) == 1 and shape[0] >= 0:
            values = self._wrap(self._series)
            if self.dtype in (List, Array):
                values = self._as_expression("reshape", [-1])
            known = math.prod(size for size in shape if size >= 0)
            shape = [size if size >= 0 else len(values) // max(known, 1) for size in shape]
        return self._as_expression("reshape", shape)

    def describe(
        self,
        percentiles: Sequence[float] | float | None = (0.25, 0.5, 0.75),
        interpolation: QuantileMethod = "nearest",
    ) -> DataFrame:
        """The summary statistics that the type has."""
        statistics = self.to_frame("value").describe(percentiles, interpolation=interpolation)
        return statistics.drop_nulls()

    def value_counts(
        self,
        *,
        sort: bool = False,
        parallel: bool = False,
        name: str | None = None,
        normalize: bool = False,
    ) -> DataFrame:
        """Each distinct value with its count, or with its share if `normalize`."""
        counts = self._as_expression("value_counts", sort=sort, name=name, normalize=normalize)
        return counts.to_frame().unnest()

    def hist(
        self,
        bins: Sequence[float] | None = None,
        *,
        bin_count: int | None = None,
        include_category: bool = True,
        include_breakpoint: bool = True,
    ) -> DataFrame:
        """How many values fall in each bin."""
        counts = self._as_expression(
            "hist",
            bins,
            bin_count=bin_count,
            include_category=include_category,
            include_breakpoint=include_breakpoint,
        )
        return counts.to_frame().unnest()

    def to_dummies(
        self, *, separator: str = "_", drop_first: bool = False, drop_nulls: bool = False
    ) -> DataFrame:
        """A column of 0 and 1 for each distinct value."""
        frame = self.to_frame()
        return frame.to_dummies(separator=separator, drop_first=drop_first, drop_nulls=drop_nulls)

    def quantile(
        self, quantile: float | Sequence[float], interpolation: QuantileMethod = "nearest"
    ) -> Any:
        """The value below which this share of the values lies; a list for several shares."""
        return self._as_expression("quantile", quantile, interpolation).to_list()[0]

    def search_sorted(self, element: Any, side: str = "any", *, descending: bool = False) -> Any:
        """Where a value, or each of several, would go to keep the Series sorted."""
        is_many = isinstance(element, Expr) or is_column(element)
        if is_column(element):
            values = self._wrap(build_series("", element, None, True, False))
            is_many = self.dtype != List or values.dtype == List
            element = values if is_many else element
        positions = self._as_expression("search_sorted", element, side, descending=descending)
        return positions if is_many else positions[0]

    def zip_with(self, mask: Series, other: Series) -> Series:
        """These values where the mask is true, and else the other's."""
        if len({len(self), len(mask), len(other)} - {1}) > 1:
            raise ShapeError("`zip_with` needs Series of one length")
        return self._select(call("when", mask, self._column(), other))

    def shrink_dtype(self) -> Series:
        """The values in the narrowest type of their kind that holds them."""
        return self._wrap(self._series.shrink_dtype())

    def map_elements(
        self,
        function: Callable[[Any], Any],
        return_dtype: IntoDataType | None = None,
        *,
        skip_nulls: bool = True,
    ) -> Series:
        """What `function` returns for each value. With `skip_nulls`, a null stays null."""
        suggest_expression(function, "s")
        values = self._wrap(self._series)
        results = [None if value is None and skip_nulls else function(value) for value in values]
        dtype = None if return_dtype is None else parse_dtype(return_dtype)
        if dtype is None and skip_nulls and self._series.null_count() == len(self):
            dtype = self.dtype
        try:
            if dtype is None:
                return self._wrap(build_widened(self.name, results))
            return self._wrap(build_series(self.name, results, dtype, True, False))
        except TypeError as error:
            raise SchemaError(*error.args) from None
