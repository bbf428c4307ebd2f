"""The Series class."""

from __future__ import annotations

import builtins
from collections.abc import Iterable
from typing import Any, Self

from frazil import _core
from frazil._keywords import SizeUnit, check_count, check_type, in_size_unit
from frazil.datatypes import Boolean, DataTypeClass, IntoDataType, List, Null, Unknown, parse_dtype
from frazil.datatypes.group import FLOAT_DTYPES, INTEGER_DTYPES
from frazil.exceptions import ComputeError, InvalidOperationError
from frazil.expr import Expr, parse_expr
from frazil.expr.choices import ClosedInterval
from frazil.series.base import SeriesBase
from frazil.series.construction import build_series, own_name
from frazil.series.ecosystem import SeriesEcosystem
from frazil.series.expression_methods import ExpressionMethods
from frazil.series.indexing import Indexing
from frazil.series.operators import Operators
from frazil.series.summary import Summary

# Up to here, joining a column's pieces costs less than the call that does it.
FEW_ROWS = 1024

_NUMBER_TYPES = INTEGER_DTYPES | FLOAT_DTYPES


class _NoMaskError(InvalidOperationError, RuntimeError):
    """Polars raises the first class in an expression, and the second on a Series."""


class Series(Indexing, Summary, Operators, SeriesEcosystem, ExpressionMethods):
    """One named column. It has the methods of expressions too, and runs them at once.

    Args:
        name: The column's name. The values may come first if there is none.
        values: A sequence, a NumPy array, a pandas Series, or anything that exports Arrow data.
        dtype: The type of the values. The default is inferred from them.
        strict: Whether a value that does not fit the type raises. Otherwise it becomes null; or,
            without `dtype`, a type is chosen that holds all the values.
        nan_to_null: Turn the NaNs of a NumPy array into nulls. It applies to no other input.

    Examples:
        >>> prices = pl.Series("price", [4.5, None, 12.0])
        >>> prices.name, prices.dtype, len(prices)
        ('price', Float64, 3)
        >>> (prices * 2).to_list()
        [9.0, None, 24.0]
        >>> pl.Series([7, 300], dtype=pl.UInt8, strict=False).to_list()
        [7, None]
    """

    def __init__(
        self,
        name: Any = None,
        values: Any = None,
        dtype: IntoDataType | None = None,
        *,
        strict: bool = True,
        nan_to_null: bool = False,
    ) -> None:
        if name is not None and not isinstance(name, builtins.str):
            if values is not None:
                raise TypeError(f"a Series' name must be a str, not {type(name).__name__!r}")
            name, values = None, name
        if name is None:
            name = own_name(values)
        dtype = None if dtype is None or dtype == Unknown else parse_dtype(dtype)
        values = () if values is None else values
        self._series = build_series(name, values, dtype, strict, nan_to_null)

    def __repr__(self) -> builtins.str:
        return self._series.to_string()

    def _repr_html_(self) -> builtins.str:
        return self._series.to_frame().to_html()

    def __copy__(self) -> Series:
        return self.clone()

    def __deepcopy__(self, memo: object) -> Series:
        return self.clone()

    def __getstate__(self) -> tuple[Any, ...]:
        return _core.series_state(self._series)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._series = _core.series_from_state(state)

    def _changed(self, series: _core.Series, in_place: bool) -> Series:
        if not in_place:
            return self._wrap(series)
        self._series = series
        return self

    @property
    def shape(self) -> tuple[int]:
        """The number of values, as a tuple."""
        return (self._series.len(),)

    @property
    def flags(self) -> dict[builtins.str, bool]:
        """Polars' flags. frazil keeps none, so this looks at the values."""

        def is_sorted(descending: bool) -> bool:
            if self.dtype.is_object():
                return False
            ends = (False, True) if self.has_nulls() else (False,)
            return any(self.is_sorted(descending=descending, nulls_last=end) for end in ends)

        ascends = is_sorted(descending=False)
        flags = {"SORTED_ASC": ascends, "SORTED_DESC": not ascends and is_sorted(descending=True)}
        if self.dtype == List:
            flags["FAST_EXPLODE"] = not self.has_nulls() and 0 not in self.list.len()
        return flags

    def len(self) -> int:
        """The number of values, nulls included."""
        return self._series.len()

    def count(self) -> int:
        """The number of values that are not null."""
        return self._series.len() - self._series.null_count()

    def null_count(self) -> int:
        """The number of nulls.

        NaN is not null.

        Examples:
            >>> pl.Series("volts", [1.5, None, float("nan")]).null_count()
            1
        """
        return self._series.null_count()

    def has_nulls(self) -> bool:
        """Whether any value is null."""
        return self._series.null_count() > 0

    def is_empty(self, *, ignore_nulls: bool = False) -> bool:
        """Whether there are no values; with `ignore_nulls`, none but nulls."""
        return (self.count() if ignore_nulls else self.len()) == 0

    def estimated_size(self, unit: SizeUnit = "b") -> int | float:
        """The memory that the values refer to."""
        return in_size_unit(self._series.estimated_size(), unit)

    def alias(self, name: builtins.str) -> Series:
        """The same values under another name.

        Args:
            name: The new Series' name. This one keeps its own.

        Examples:
            >>> pl.Series("price", [4, 10]).alias("cost").name
            'cost'
        """
        check_type("name", name, builtins.str)
        return self._wrap(self._series.alias(name))

    rename = alias

    def clone(self) -> Series:
        """Another Series with the same values. Nothing is copied."""
        return self._wrap(self._series)

    def clear(self, n: int = 0) -> Series:
        """`n` nulls of the same name and type."""
        return self._wrap(self._series.to_frame().clear(check_count("n", n)).to_series(0))

    def get_chunks(self) -> builtins.list[Series]:
        """The contiguous pieces in which the values are held."""
        return [self._wrap(piece) for piece in self._series.pieces()] or [self.clone()]

    def n_chunks(self) -> int:
        """The number of pieces."""
        return self._series.piece_count() or 1

    def chunk_lengths(self) -> builtins.list[int]:
        """The number of values in each piece."""
        return [len(piece) for piece in self.get_chunks()]

    def rechunk(self, *, in_place: bool = False) -> Series:
        """The same values in one piece."""
        return self._changed(self._series.rechunk(), in_place)

    shrink_to_fit = rechunk

    def set_sorted(self, *, descending: bool = False) -> Series:
        """The same values. frazil never relies on an order that it has not seen for itself."""
        return self.clone()

    def append(self, other: Series) -> Self:
        """Add the other's values, in place."""
        other = check_type("other", other, Series)
        self._series = self._series.append(other._series)
        return self

    def extend(self, other: Series) -> Self:
        """As `append`, but a short result is in one piece."""
        if len(self.append(other)) <= FEW_ROWS:
            self.rechunk(in_place=True)
        return self

    def equals(
        self,
        other: Series,
        *,
        check_dtypes: bool = False,
        check_names: bool = False,
        null_equal: bool = True,
    ) -> bool:
        """Whether both have the same values."""
        other = check_type("other", other, Series)
        return self._series.equals(
            other._series, bool(check_dtypes), bool(check_names), bool(null_equal)
        )

    def cast(
        self, dtype: IntoDataType, *, strict: bool = True, wrap_numerical: bool = False
    ) -> Series:
        """The values in another type. Unless `strict`, one that it cannot hold becomes null.

        A float that becomes an integer loses its fraction.

        Args:
            dtype: A data type, or a Python type such as `int`.
            strict: Whether a value that does not convert raises, instead of becoming null.
            wrap_numerical: Have integers that are out of range wrap around instead.

        Examples:
            >>> pl.Series("age", ["34", "unknown"]).cast(pl.Int64, strict=False).to_list()
            [34, None]
        """
        if dtype is Unknown:
            return self.clone()
        try:
            if isinstance(dtype, DataTypeClass) and dtype in _NUMBER_TYPES and not wrap_numerical:
                return self._wrap(self._series.cast(dtype, bool(strict)))
            cast = self._column().cast(dtype, strict=strict, wrap_numerical=wrap_numerical)
            return self._select(cast)
        except (ComputeError, InvalidOperationError):
            if self.count() > 0:
                raise
        # A null is one of any type.
        return Series(self.name, dtype=dtype).clear(len(self))

    def filter(self, predicate: Series | Iterable[bool]) -> Series:
        """The values where the mask is true."""
        mask = predicate if isinstance(predicate, Series) else Series(predicate)
        if mask.dtype not in (Boolean, Null):
            raise _NoMaskError(f"a filter's mask must be Boolean, not {mask.dtype}")
        return self._wrap(self._series.filter(mask._series))

    def sort(
        self,
        *,
        descending: bool = False,
        nulls_last: bool = False,
        multithreaded: bool = True,
        in_place: bool = False,
    ) -> Series:
        """The values in order.

        NaN is greater than any number.

        Args:
            descending: Put the greatest value first.
            nulls_last: Put nulls last. Otherwise they are first, in either direction.
            multithreaded: A hint for Polars, which changes nothing here.
            in_place: Change this Series and return it, instead of making another.

        Examples:
            >>> points = pl.Series("points", [30, None, 42, 12])
            >>> points.sort().to_list()
            [None, 12, 30, 42]
            >>> points.sort(descending=True, nulls_last=True).to_list()
            [42, 30, 12, None]
        """
        return self._changed(self._series.sort(bool(descending), bool(nulls_last)), in_place)

    def is_between(
        self, lower_bound: Any, upper_bound: Any, closed: ClosedInterval = "both"
    ) -> Series:
        """Whether each value lies between the bounds. A string is a value, not a column's name."""
        bounds = (parse_expr(bound, str_as_lit=True) for bound in (lower_bound, upper_bound))
        return self._select(self._column().is_between(next(bounds), next(bounds), closed))

    def cumulative_eval(
        self, expr: Expr, *, min_samples: int = 1, parallel: bool = False
    ) -> Series:
        """Aggregate the values so far, which `element()` stands for. It takes quadratic time."""
        return self._select(self._column().cumulative_eval(expr, min_samples=min_samples))

    def unique(self, *, maintain_order: bool = False) -> Series:
        """The distinct values; with `maintain_order`, in order of first appearance.

        Null counts as a value.

        Args:
            maintain_order: Keep the order of first appearance. Otherwise no order is promised.

        Examples:
            >>> pl.Series("page", ["home", "cart", "home"]).unique(maintain_order=True).to_list()
            ['home', 'cart']
        """
        return self._wrap(self._series.unique(bool(maintain_order)))


SeriesBase._series_class = Series
