"""Reading and setting parts of a Series by position."""

from __future__ import annotations

import builtins
import operator
from collections.abc import Iterable, Iterator, Set
from itertools import chain
from typing import TYPE_CHECKING, Any, Self, overload

from frazil import _core
from frazil._keywords import describe_type
from frazil.datatypes import Array, Boolean, Int64, List, Null
from frazil.interop import is_from
from frazil.series.base import SeriesBase
from frazil.series.construction import build_series, build_widened, is_column

if TYPE_CHECKING:
    from frazil.series.series import Series

# Iteration converts this many values at a time.
_RUN_LENGTH = 4096


def is_index(key: object) -> bool:
    """Whether `key` is one integer, Python's or NumPy's."""
    if isinstance(key, int):
        return True
    return hasattr(key, "__index__") and not is_column(key) and not _is_array(key)


def _is_array(key: object) -> bool:
    """One of no dimensions holds one position, but picks as any other array does."""
    return is_from("numpy", key, "ndarray")


def to_indices(key: Any) -> Series:
    """One position or several, as a Series."""
    if _is_array(key) and key.ndim == 0:
        key = key.reshape(1)
    if not is_index(key) and (not is_column(key) or isinstance(key, (Set, Iterator))):
        raise TypeError(f"cannot index by a {describe_type(key)}")
    indices = build_series("", [operator.index(key)] if is_index(key) else key, None, True, False)
    if indices.len() == 0 and indices.dtype() != Boolean:
        return SeriesBase._series_class(dtype=Int64)
    return SeriesBase._wrap(indices.cast(Int64, True) if indices.dtype() == Null else indices)


def rows_within(key: builtins.slice | range, length: int) -> range:
    """The positions that a slice picks. An ascending range is cut short as a slice is."""
    if isinstance(key, range):
        if key.step < 0 or key.start < 0:
            return key
        key = builtins.slice(key.start, key.stop, key.step)
    return range(*key.indices(length))


class Indexing(SeriesBase):
    """Reading and setting parts of a Series by position."""

    @overload
    def __getitem__(self, key: int) -> Any: ...
    @overload
    def __getitem__(self, key: builtins.slice | Iterable[Any]) -> Series: ...
    def __getitem__(self, key: Any) -> Any:
        if type(key) is int or is_index(key):
            value = self._series.element(key)
            return self._wrap(value) if type(value) is _core.Series else value
        if isinstance(key, (builtins.slice, range)):
            key = rows_within(key, len(self))
            if key.step == 1 and key.start >= 0:
                return self.slice(key.start, len(key))
        indices = to_indices(key)
        if not indices.dtype.is_integer():
            raise TypeError(f"cannot pick rows by {indices.dtype} values: use `filter` for a mask")
        return self._wrap(self._series.gather(indices._series))

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(key, builtins.slice):
            key = range(*key.indices(len(self)))
        rows = to_indices(key)
        if isinstance(key, bool) or not (rows.dtype.is_integer() or rows.dtype == Boolean):
            raise TypeError(f"cannot use {key!r} for indexing")
        if is_index(key) and self.dtype.is_nested():
            value = [value]
        self.scatter(_true_positions(rows, len(self)) if rows.dtype == Boolean else rows, value)

    def __iter__(self) -> Iterator[Any]:
        if self.dtype in (List, Array):
            return map(self.__getitem__, range(len(self)))
        series, starts = self._series, range(0, len(self), _RUN_LENGTH)
        return chain.from_iterable(series.slice(start, _RUN_LENGTH).to_list() for start in starts)

    def item(self, index: int | None = None) -> Any:
        """The value at `index`; without it, the only value."""
        if index is None and len(self) != 1:
            raise ValueError(f"`item()` needs a Series of one value, not of {len(self)}")
        return self[index or 0]

    def slice(self, offset: int, length: int | None = None) -> Series:
        """`length` values from `offset`. A negative number counts from the end."""
        if length is not None and length < 0:
            rows = range(len(self))[offset:length]
            offset, length = rows.start, len(rows)
        return self._wrap(self._series.slice(offset, length))

    def gather(self, indices: Any, *, null_on_oob: bool = False) -> Series:
        """The values at these positions. With `null_on_oob`, one out of bounds gives a null."""
        if not null_on_oob and (is_index(indices) or is_column(indices)):
            rows = to_indices(indices)
            if rows.dtype.is_integer():
                return self._wrap(self._series.gather(rows._series))
        return self._select(self._column().gather(indices, null_on_oob=null_on_oob))

    def head(self, n: int = 10) -> Series:
        """The first `n` values; if `n` is negative, all but the last `-n`."""
        return self.slice(0, n)

    limit = head

    def tail(self, n: int = 10) -> Series:
        """The last `n` values; if `n` is negative, all but the first `-n`."""
        return self.slice(-n if n < 0 else max(len(self) - n, 0))

    def scatter(self, indices: Any, values: Any) -> Self:
        """Put `values`, one for all or one for each, at these positions, in place."""
        values = values if is_column(values) else [values]
        if self.dtype.is_object():
            given = build_series("", values, self.dtype, False, False)
        else:
            given = build_widened("", values)
        self._series = self._series.scatter(to_indices(indices)._series, given)
        return self

    def set(self, filter: Series, value: Any) -> Series:
        """A Series with `value` wherever the mask is true."""
        values = [value] if self.dtype.is_nested() else value
        return self._wrap(self._series).scatter(_true_positions(filter, len(self)), values)

    def new_from_index(self, index: int, length: int) -> Series:
        """The value at `index`, repeated."""
        if not -len(self) <= index < len(self):
            raise ValueError(f"index {index} is out of bounds for a length of {len(self)}")
        return self._wrap(self._series.slice(index, 1).repeat_first(length))


def _true_positions(mask: Series, length: int) -> Series:
    return SeriesBase._wrap(_core.Series.from_range("", 0, 1, length).filter(mask._series))
