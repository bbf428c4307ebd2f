"""A Series as Python's, NumPy's, pandas' and Arrow's objects."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

from frazil import _core
from frazil.datatypes import String
from frazil.interop import arrow, numpy, pandas
from frazil.series.base import SeriesBase

if TYPE_CHECKING:
    import numpy as np

    from frazil.dataframe import DataFrame

# Quoted text, which stays as it is; or else the start of a type's name.
_TYPE_NAME = r"""('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")|(?<![\w.])(?!None\b)(?=[A-Z])"""


class Export(SeriesBase):
    """A Series as other libraries' objects."""

    def to_list(self) -> list[Any]:
        """The values as a list of Python objects.

        A null becomes None, a list a list, and a struct a dict.

        Examples:
            >>> pl.Series("stops", [["Oslo", "Bergen"], None]).to_list()
            [['Oslo', 'Bergen'], None]
        """
        return self._series.to_list()

    def sql(
        self,
        query: str,
        *,
        table_name: str = "self",
        params: Sequence[Any] | Mapping[str, Any] | None = None,
    ) -> DataFrame:
        """The result of a SQL query, in which this is the one column of the table `table_name`."""
        return self.to_frame().sql(query, table_name=table_name, params=params)

    def to_frame(self, name: str | None = None) -> DataFrame:
        """A frame of this one column."""
        from frazil.dataframe import DataFrame  # noqa: PLC0415

        series = self._series if name is None else self._series.alias(name)
        return DataFrame._wrap(series.to_frame())

    def to_init_repr(self, n: int = 1000) -> str:
        """Python source that builds the first `n` values."""
        dtype = re.sub(_TYPE_NAME, lambda found: found[1] or "pl.", repr(self.dtype))
        return f"pl.Series({self.name!r}, {self._series.slice(0, n).to_list()}, dtype={dtype})"

    @overload
    def to_numpy(
        self, *, writable: bool = ..., allow_copy: bool = ..., masked: Literal[True]
    ) -> np.ma.MaskedArray[Any, Any]: ...
    @overload
    def to_numpy(
        self, *, writable: bool = ..., allow_copy: bool = ..., masked: bool = ...
    ) -> np.ndarray[Any, Any]: ...
    def to_numpy(
        self, *, writable: bool = False, allow_copy: bool = True, masked: bool = False
    ) -> Any:
        """A NumPy array: a read-only view of the values where their layout allows it.

        Nulls become NaN, NaT or None, or are masked if `masked`. Integers beside a null are floats
        if those hold them all exactly, and else Python's integers.

        Args:
            writable: Give an array that may be changed, which is a copy.
            allow_copy: Whether a copy may be made. Otherwise the need for one raises RuntimeError.
            masked: Give a `numpy.ma.MaskedArray`, in which integers stay integers.

        Examples:
            >>> pl.Series("units", [3, 5]).to_numpy()
            array([3, 5])
            >>> pl.Series("units", [3, None]).to_numpy()
            array([ 3., nan])
        """
        code = numpy.PLAIN_CODES.get(type(self._series.dtype()))
        if code and not (writable or masked or self._series.null_count()):
            if self._series.piece_count() == 1:
                return numpy.view_of(self._series, code)
        series = self._wrap(self._series)
        is_view = numpy.can_view(series)
        if not allow_copy and len(self) > 0 and (writable or not is_view or series.n_chunks() > 1):
            raise RuntimeError("this Series cannot become a NumPy array without a copy")
        self._series = series._series = self._series.rechunk()
        array = numpy.to_masked(series) if masked else numpy.to_array(series)
        return array.copy() if (writable or not is_view) and not array.flags.writeable else array

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if dtype is None and self.dtype == String and self._series.null_count() == 0:
            # NumPy's strings of a fixed width drop the NULs at their end.
            dtype = None if self._select(self._column().str.ends_with("\0")).any() else str
        array = self.to_numpy(writable=bool(copy), allow_copy=copy is not False)
        return array if dtype is None else array.astype(dtype, copy=False)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _core.export_series(self._series)

    def to_arrow(self, *, compat_level: arrow.CompatLevel | None = None) -> Any:
        """A pyarrow Array. Text is copied to `large_string` unless `compat_level` is the newest."""
        return arrow.to_array(self._wrap(self._series.rechunk()), compat_level)

    def to_pandas(self, *, use_pyarrow_extension_array: bool = False, **kwargs: Any) -> Any:
        """A pandas Series, made by pyarrow's `to_pandas(**kwargs)`."""
        return pandas.from_frame(self.to_frame(), use_pyarrow_extension_array, kwargs)[self.name]
