"""Reading and setting parts of a DataFrame by position."""

from __future__ import annotations

import builtins
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, Self, overload

from frazil import _core
from frazil._keywords import check_count
from frazil._polars_objects import adopted
from frazil.dataframe.base import DataFrameBase
from frazil.datatypes import Boolean, String
from frazil.exceptions import ShapeError
from frazil.expr import Expr
from frazil.frame.base import FrameBase
from frazil.series import Series
from frazil.series.construction import is_column
from frazil.series.indexing import is_index, rows_within, to_indices


def _is_names(key: object) -> bool:
    """Whether a lone key picks columns, as names and Booleans do, rather than rows."""
    if isinstance(key, builtins.slice):
        return isinstance(key.start, str) or isinstance(key.stop, str)
    return not is_index(key) and to_indices(key).dtype in (String, Boolean)


class Indexing(DataFrameBase):
    """Reading and setting parts of a DataFrame by position."""

    @overload
    def __getitem__(self, key: str) -> Series: ...
    @overload
    def __getitem__(self, key: tuple[Any, Any]) -> Any: ...
    @overload
    def __getitem__(self, key: int | builtins.slice | Iterable[Any]) -> Self: ...
    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return Series._wrap(self._frame.get_column(key))
        if type(key) is tuple and len(key) == 2 and type(key[0]) is int and type(key[1]) is str:
            return self.item(*key)
        if isinstance(key, tuple) and len(key) == 2 and not isinstance(key[0], (str, bool)):
            rows, columns = key
            if isinstance(columns, str):
                return self.get_column(columns)[rows]
            if is_index(columns):
                return self.to_series(columns)[rows]
            picked = self._pick_columns(columns)
            return picked._pick_rows(rows) if picked.width or not self.width else picked
        return self._pick_columns(key) if _is_names(key) else self._pick_rows(key)

    def _pick_columns(self, key: Any) -> Self:
        if isinstance(key, builtins.slice):
            start, stop = key.start, key.stop
            if isinstance(start, str):
                start = self.get_column_index(start)
            if isinstance(stop, str):
                # A name is included, and a position is not.
                last = self.get_column_index(stop)
                stop = last + 1 if (key.step or 1) > 0 else last - self.width - 1
            columns = self.get_columns()[start : stop : key.step]
        elif (picks := to_indices(key)).dtype == Boolean:
            if len(picks) != self.width:
                raise ValueError(f"a mask of {len(picks)} values cannot pick {self.width} columns")
            columns = [column for column, kept in zip(self, picks, strict=True) if kept]
        else:
            columns = list(map(self.get_column if picks.dtype == String else self.to_series, picks))
        return self._wrap(_core.DataFrame([column._series for column in columns]))

    def _pick_rows(self, key: Any) -> Self:
        if is_index(key):
            if not -self.height <= key < self.height:
                raise IndexError(f"index {key} is out of bounds for {self.height} rows")
            return self.slice(key, 1)
        if isinstance(key, (builtins.slice, range)):
            key = rows_within(key, self.height)
            if key.step == 1 and not key.start < 0 < key.stop:
                return self.slice(key.start, len(key))
        indices = to_indices(key)
        if not indices.dtype.is_integer():
            raise TypeError(f"cannot pick rows by {indices.dtype} values: use `filter` for a mask")
        return self._wrap(self._frame.gather(indices._series))

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(key, list):
            if not is_column(value) or not all(map(is_column, islice(value, 1))):
                raise ValueError("several columns can only be set from rows of values")
            try:
                given = type(self)(value, schema=key, orient="row")  # type: ignore[call-arg]
            except ShapeError as error:
                raise ValueError(*error.args) from None
            self._frame = self.with_columns(given.get_columns())._frame
        elif isinstance(key, tuple):
            rows, name = key
            if is_column(rows) and to_indices(rows).dtype == Boolean:
                raise TypeError("a DataFrame's rows cannot be set by a mask: use `when`")
            position = self.get_column_index(name) if isinstance(name, str) else name
            column, columns = self.to_series(position), self._frame.get_columns()
            column[rows] = value
            columns[position] = column._series
            self._frame = _core.DataFrame(columns)
        else:
            raise TypeError("a DataFrame's column cannot be set by name: use `with_columns`")

    def slice(self, offset: int, length: int | None = None) -> Self:
        """`length` rows from `offset`. A negative number counts from the end."""
        if length is not None and length < 0:
            rows = range(self.height)[offset:length]
            offset, length = rows.start, len(rows)
        return self._wrap(self._frame.slice(offset, length))

    def gather(self, indices: Any, *, null_on_oob: bool = False) -> Self:
        """The rows at these positions. With `null_on_oob`, one out of bounds gives nulls."""
        if null_on_oob or isinstance(indices := adopted(indices), (Expr, str, FrameBase)):
            return super().gather(indices, null_on_oob=null_on_oob)
        return self._pick_rows(to_indices(indices))

    def head(self, n: int = 5) -> Self:
        """The first `n` rows; if `n` is negative, all but the last `-n`.

        Args:
            n: How many rows, at most.

        Examples:
            >>> days = pl.DataFrame({"day": ["mon", "tue", "wed", "thu"]})
            >>> days.head(2).rows()
            [('mon',), ('tue',)]
            >>> days.head(-1).rows()
            [('mon',), ('tue',), ('wed',)]
        """
        return self._wrap(self._frame.slice(0, n if n >= 0 else max(self.height + n, 0)))

    def tail(self, n: int = 5) -> Self:
        """The last `n` rows; if `n` is negative, all but the first `-n`."""
        return self.slice(-n if n < 0 else max(self.height - n, 0))

    def sample(
        self,
        n: int | Series | None = None,
        *,
        fraction: float | Series | None = None,
        with_replacement: bool = False,
        shuffle: bool | None = None,
        seed: int | None = None,
    ) -> Self:
        """`n` random rows, or a `fraction` of them; one if neither is given.

        Args:
            n: How many rows. More than the frame has needs `with_replacement`.
            fraction: The share of the rows, in place of `n`.
            with_replacement: Let a row be drawn more than once.
            shuffle: True gives the rows in random order, and False in the frame's. By default the
                order is open.
            seed: Makes the draw repeatable. It gives other rows than in Polars.

        Examples:
            >>> tickets = pl.DataFrame({"ticket": range(100)})
            >>> tickets.sample(fraction=0.1).height
            10
            >>> tickets.sample(3, seed=7).equals(tickets.sample(3, seed=7))
            True
        """
        rows: Any = to_indices(range(self.height))
        return self._pick_rows(
            rows.sample(
                n, fraction=fraction, with_replacement=with_replacement, shuffle=shuffle, seed=seed
            )
        )

    def iter_slices(self, n_rows: int = 10_000) -> Iterator[Self]:
        """The frame in runs of `n_rows` rows. Nothing is copied."""
        for offset in range(0, self.height, check_count("n_rows", n_rows)):
            yield self.slice(offset, n_rows)

    def item(self, row: int | None = None, column: int | str | None = None) -> Any:
        """The value at this row and column; without them, the only value.

        Args:
            row: A position, which counts from the end if it is negative.
            column: A name or a position.

        Examples:
            >>> sales = pl.DataFrame({"shop": ["east", "west"], "amount": [3, 5]})
            >>> sales.select(pl.col("amount").sum()).item()
            8
            >>> sales.item(-1, "shop")
            'west'
        """
        if row is None and column is None:
            if self.shape != (1, 1):
                raise ValueError(f"`item()` needs a frame of shape (1, 1), not {self.shape}")
            row = column = 0
        if row is None or column is None:
            raise ValueError("`item` needs both `row` and `column`, or neither")
        if not isinstance(column, str):
            return self.to_series(column)[row]
        value = self._frame.get_column(column).element(row)
        return Series._wrap(value) if type(value) is _core.Series else value
