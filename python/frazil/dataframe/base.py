"""What a DataFrame holds, and the methods that read its shape and its columns."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Self

from frazil import _core
from frazil._keywords import MISSING, SizeUnit, check_choice, check_type, in_size_unit
from frazil.datatypes import DataType
from frazil.exceptions import OutOfBoundsError, ShapeError
from frazil.frame import FrameMethods
from frazil.series import Series


class DataFrameBase(FrameMethods):
    """The root of `DataFrame`, whose methods are grouped by subject in subclasses of this."""

    _frame: _core.DataFrame
    _is_eager = True

    @classmethod
    def _wrap(cls, frame: _core.DataFrame) -> Self:
        self = cls.__new__(cls)
        self._frame = frame
        return self

    def _query(self) -> _core.Plan:
        return self._frame.lazy()

    @classmethod
    def _from_plan(cls, plan: _core.Plan) -> Self:
        return cls._wrap(plan.collect(True))

    def _step(self, step: str, /, **options: object) -> Self:
        return self._wrap(self._frame.lazy().step(step, options).collect(True))

    def _types(self) -> dict[str, DataType]:
        return self._frame.schema()

    def _without(self, *names: str) -> Self:
        """As `drop`, but no name is a pattern, and a missing one is passed over."""
        return self._step("drop", exprs=list(map(_core.column, names)), strict=False)

    def _changed(self, frame: _core.DataFrame, in_place: bool) -> Self:
        if not in_place:
            return self._wrap(frame)
        self._frame = frame
        return self

    def __len__(self) -> int:
        return self._frame.height()

    def __contains__(self, name: str) -> bool:
        return isinstance(name, str) and self._frame.find(name) is not None

    def __iter__(self) -> Iterator[Series]:
        return self.iter_columns()

    def __reversed__(self) -> Iterator[Series]:
        return reversed(self.get_columns())

    @property
    def height(self) -> int:
        """The number of rows.

        Examples:
            >>> pl.DataFrame({"shop": ["east", "west", "north"]}).height
            3
        """
        return self._frame.height()

    @property
    def width(self) -> int:
        """The number of columns."""
        return self._frame.width()

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns.

        Examples:
            >>> pl.DataFrame({"shop": ["east", "west", "north"], "amount": [3, 5, 8]}).shape
            (3, 2)
        """
        return self._frame.height(), self._frame.width()

    @property
    def columns(self) -> list[str]:
        """The names of the columns, which can be assigned all at once.

        Examples:
            >>> sales = pl.DataFrame({"Shop": ["east"], "Amt": [3]})
            >>> sales.columns
            ['Shop', 'Amt']
            >>> sales.columns = ["shop", "amount"]
            >>> sales.to_dicts()
            [{'shop': 'east', 'amount': 3}]
        """
        return self._frame.columns()

    @columns.setter
    def columns(self, names: list[str]) -> None:
        if isinstance(names, str):
            raise TypeError("the names of the columns must be a sequence of strings, not one")
        names = list(names)
        if len(names) != self.width:
            raise ShapeError(f"{len(names)} names were given for {self.width} columns")
        renamed = map(_core.Series.alias, self._frame.get_columns(), names)
        self._frame = _core.DataFrame(list(renamed), self.height)

    @property
    def flags(self) -> dict[str, dict[str, bool]]:
        """Each column's `Series.flags`."""
        return {column.name: column.flags for column in self}

    def is_empty(self) -> bool:
        """Whether there are no rows.

        Examples:
            >>> sales = pl.DataFrame({"amount": [3, 5]})
            >>> sales.is_empty()
            False
            >>> sales.filter(pl.col("amount") > 100).is_empty()
            True
        """
        return self._frame.height() == 0

    def estimated_size(self, unit: SizeUnit = "b") -> int | float:
        """The memory that the columns refer to."""
        return in_size_unit(self._frame.estimated_size(), unit)

    def n_chunks(self, strategy: str = "first") -> int | list[int]:
        """The number of pieces in the first column; with "all", in each."""
        check_choice("strategy", strategy, ("first", "all"))
        counts = [column.n_chunks() for column in self]
        return counts if strategy == "all" else next(iter(counts), 0)

    def get_column(self, name: str, *, default: Any = MISSING) -> Series:
        """The column of this name; `default`, if one is given and there is no such column.

        Args:
            name: The exact name, never a pattern.
            default: What to return for a missing column, which is otherwise a ColumnNotFoundError.

        Examples:
            >>> sales = pl.DataFrame({"shop": ["east", "west"], "amount": [3, 5]})
            >>> sales.get_column("amount").to_list()
            [3, 5]
            >>> sales.get_column("discount", default=None) is None
            True
        """
        if default is not MISSING and name not in self:
            return default  # type: ignore[no-any-return]
        check_type("name", name, str)
        return Series._wrap(self._frame.get_column(name))

    def get_column_index(self, name: str) -> int:
        """The position of the column of this name."""
        return self.columns.index(self.get_column(name).name)

    def get_columns(self) -> list[Series]:
        """All columns."""
        return list(self.iter_columns())

    def iter_columns(self) -> Iterator[Series]:
        """All columns, one by one."""
        return map(Series._wrap, self._frame.get_columns())

    def to_series(self, index: int = 0) -> Series:
        """The column at this position.

        Args:
            index: Counts from 0, or from the end if it is negative.

        Examples:
            >>> sales = pl.DataFrame({"shop": ["east", "west"], "amount": [3, 5]})
            >>> sales.select(pl.col("amount") * 2).to_series().to_list()
            [6, 10]
            >>> sales.to_series(-1).name
            'amount'
        """
        try:
            return Series._wrap(self._frame.to_series(index))
        except OutOfBoundsError as error:
            raise IndexError(*error.args) from None
