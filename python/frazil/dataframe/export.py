"""A DataFrame as Python's, NumPy's, pandas' and Arrow's objects."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any, Literal, overload

from frazil import _core
from frazil._keywords import check_choice
from frazil.dataframe.base import DataFrameBase
from frazil.datatypes import parse_dtype, unpack_dtypes
from frazil.exceptions import ComputeError, NoRowsReturnedError, TooManyRowsReturnedError
from frazil.expr import Expr
from frazil.frame.base import Columns
from frazil.interop import arrow, numpy, pandas
from frazil.series import Series
from frazil.series.construction import first_present

if TYPE_CHECKING:
    import numpy as np

_LEAST_BATCH_ROWS = 1 << 16

_Row = tuple[Any, ...]
_Record = dict[str, Any]


def check_keys_apart(by_key: dict[Any, Any], distinct: int) -> None:
    """Raise if the dict has made one key of several that the engine tells apart."""
    if len(by_key) < distinct:
        raise ComputeError(
            "some keys that differ are equal in Python, whose times have no nanoseconds and ignore "
            "that clocks go back: convert the keys to UTC, or to integers"
        )


class Export(DataFrameBase):
    """A DataFrame as other libraries' objects."""

    @overload
    def rows(self, *, named: Literal[False] = False) -> list[_Row]: ...
    @overload
    def rows(self, *, named: Literal[True]) -> list[_Record]: ...
    def rows(self, *, named: bool = False) -> list[Any]:
        """All rows as tuples, or as dicts if `named`."""
        return self._frame.rows(bool(named))

    @overload
    def iter_rows(
        self, *, named: Literal[False] = False, buffer_size: int = 512
    ) -> Iterator[_Row]: ...
    @overload
    def iter_rows(self, *, named: Literal[True], buffer_size: int = 512) -> Iterator[_Record]: ...
    def iter_rows(self, *, named: bool = False, buffer_size: int = 512) -> Iterator[Any]:
        """The rows one by one, converted `buffer_size` at a time.

        Args:
            named: Give dicts instead of tuples.
            buffer_size: How many rows are held as Python objects at once.

        Examples:
            >>> sales = pl.DataFrame({"shop": ["east", "west"], "amount": [3, 5]})
            >>> for shop, amount in sales.iter_rows():
            ...     print(shop, amount)
            east 3
            west 5
            >>> next(sales.iter_rows(named=True))
            {'shop': 'east', 'amount': 3}
        """
        frame, size = self._frame, max(buffer_size, 1)
        starts = range(0, frame.height(), size)
        return chain.from_iterable(frame.slice(start, size).rows(bool(named)) for start in starts)

    @overload
    def row(
        self,
        index: int | None = None,
        *,
        by_predicate: Expr | None = None,
        named: Literal[False] = False,
    ) -> _Row: ...
    @overload
    def row(
        self, index: int | None = None, *, by_predicate: Expr | None = None, named: Literal[True]
    ) -> _Record: ...
    def row(
        self, index: int | None = None, *, by_predicate: Expr | None = None, named: bool = False
    ) -> Any:
        """The row at `index`, or the one row that matches `by_predicate`."""
        if isinstance(index, Expr):
            raise TypeError("pass an expression as `by_predicate`")
        if by_predicate is None:
            if index is None and self.height != 1:
                raise ValueError(f"`row()` needs a frame of one row, not of {self.height}")
            return self._frame.row(index or 0, bool(named))
        if index is not None:
            raise ValueError("`row` takes either `index` or `by_predicate`, but not both")
        if not isinstance(by_predicate, Expr):
            raise TypeError("`by_predicate` must be an expression")
        matches = self.filter(by_predicate)
        if matches.height != 1:
            error = TooManyRowsReturnedError if matches.height else NoRowsReturnedError
            raise error(f"the predicate {by_predicate} matches {matches.height} rows")
        return matches._frame.row(0, bool(named))

    def rows_by_key(
        self, key: Columns, *, named: bool = False, include_key: bool = False, unique: bool = False
    ) -> dict[Any, Any]:
        """A dict from each key to its rows; if `unique`, to its last row."""
        names = self._names_of(key)
        keys = _core.DataFrame([self._frame.get_column(name) for name in names], self.height)
        rows = self if include_key else self._without(*names)
        by_key = rows._frame.rows_by_key(keys, bool(named), bool(unique))
        if any(dtype.is_temporal() for dtype in unpack_dtypes(*keys.schema().values())):
            check_keys_apart(by_key, self._wrap(keys).unique().height)
        return by_key

    def to_dicts(self) -> list[_Record]:
        """All rows as dicts.

        Examples:
            >>> pl.DataFrame({"shop": ["east", "west"], "amount": [3, None]}).to_dicts()
            [{'shop': 'east', 'amount': 3}, {'shop': 'west', 'amount': None}]
        """
        return self._frame.rows(True)

    @overload
    def to_dict(self, *, as_series: Literal[True] = True) -> dict[str, Series]: ...
    @overload
    def to_dict(self, *, as_series: Literal[False]) -> dict[str, list[Any]]: ...
    def to_dict(self, *, as_series: bool = True) -> dict[str, Any]:
        """The columns by name, as Series or as lists."""
        return {column.name: column if as_series else column.to_list() for column in self}

    def to_struct(self, name: str = "") -> Series:
        """The rows as one Struct column."""
        return Series._wrap(self._frame.to_struct(name))

    def map_rows(
        self,
        function: Callable[[_Row], Any],
        return_dtype: Any = None,
        *,
        inference_size: int = 256,
    ) -> Any:
        """A frame of what `function` returns for each row: a tuple of values, or one value."""
        from frazil.dataframe.frame import DataFrame  # noqa: PLC0415

        results = list(map(function, self.iter_rows()))
        is_nested = return_dtype is not None and parse_dtype(return_dtype).is_nested()
        if isinstance(first_present(results), tuple) and not is_nested:
            rows = DataFrame(results, orient="row")
            return rows if return_dtype is None else rows.cast(return_dtype)
        return Series("map", results, return_dtype).to_frame()

    def to_init_repr(self, n: int = 1000) -> str:
        """Python source that builds the first `n` rows."""
        lines = "".join(f"        {column.to_init_repr(n)},\n" for column in self)
        return f"pl.DataFrame(\n    [\n{lines}    ]\n)\n"

    @overload
    def to_numpy(
        self,
        *,
        order: Literal["c", "fortran"] = ...,
        writable: bool = ...,
        allow_copy: bool = ...,
        structured: bool = ...,
        masked: Literal[True],
    ) -> np.ma.MaskedArray[Any, Any]: ...
    @overload
    def to_numpy(
        self,
        *,
        order: Literal["c", "fortran"] = ...,
        writable: bool = ...,
        allow_copy: bool = ...,
        structured: bool = ...,
        masked: bool = ...,
    ) -> np.ndarray[Any, Any]: ...
    def to_numpy(
        self,
        *,
        order: Literal["c", "fortran"] = "fortran",
        writable: bool = False,
        allow_copy: bool = True,
        structured: bool = False,
        masked: bool = False,
    ) -> Any:
        """A two-dimensional array of the columns' common type, or a `structured` one of rows.

        Integers with nulls become floats with NaN; or objects, if a float would round one of them.

        Args:
            order: The layout in memory: by column ("fortran") or by row ("c").
            writable: Copy if needed, so that the array can be changed. Otherwise it may be a
                read-only view.
            allow_copy: With False, raise RuntimeError instead of copying. Only a frame of one
                column can do without a copy.
            structured: Give one record for each row, in which each column keeps its own type.
            masked: Give a masked array, in which nulls are masked and integers stay integers.

        Examples:
            >>> parcels = pl.DataFrame({"count": [2, None], "weight": [0.5, 1.5]})
            >>> parcels.to_numpy()
            array([[2. , 0.5],
                   [nan, 1.5]])
            >>> parcels.select("count").to_numpy(masked=True).tolist()
            [[2], [None]]
        """
        check_choice("order", order, ("c", "fortran"))
        columns = self.get_columns()
        if len(columns) == 1 and not structured and not columns[0].dtype.is_nested():
            array = columns[0].to_numpy(writable=writable, allow_copy=allow_copy, masked=masked)
            return array.reshape(-1, 1)
        if not allow_copy and self.height > 0 and columns:
            raise RuntimeError("these columns cannot become one NumPy array without a copy")
        if structured:
            return numpy.to_records(columns, self.height, masked)
        return numpy.to_matrix(columns, self.height, order, masked)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        array = self.to_numpy(writable=bool(copy), allow_copy=copy is not False)
        return array if dtype is None else array.astype(dtype, copy=False)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _core.export_frame(self._frame)

    def to_arrow(self, *, compat_level: arrow.CompatLevel | None = None) -> Any:
        """A pyarrow Table. Text is copied to `large_string` unless `compat_level` is the newest."""
        # Readers work batch by batch, and a query's result is in many small pieces.
        pieces = max((column.piece_count() for column in self._frame.get_columns()), default=0)
        if pieces > 1 and self.height < pieces * _LEAST_BATCH_ROWS:
            self._frame = self._frame.rechunk()
        return arrow.to_table(self, compat_level)

    def to_pandas(self, *, use_pyarrow_extension_array: bool = False, **kwargs: Any) -> Any:
        """A pandas DataFrame, made by pyarrow's `to_pandas(**kwargs)`.

        Integers with nulls become floats with NaN; or pandas' nullable integers, if a float would
        round one of them.

        Args:
            use_pyarrow_extension_array: Keep the columns in Arrow's types, with their nulls,
                instead of NumPy's.
            **kwargs: Passed to `pyarrow.Table.to_pandas`.

        Examples:
            >>> sales = pl.DataFrame({"shop": ["east", "west"], "amount": [3, None]})
            >>> sales.to_pandas()
               shop  amount
            0  east     3.0
            1  west     NaN
            >>> sales.to_pandas(use_pyarrow_extension_array=True)["amount"].dtype
            int64[pyarrow]
        """
        return pandas.from_frame(self, use_pyarrow_extension_array, kwargs)
