"""What a Series holds, and how it runs an expression on itself."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from frazil import _core
from frazil.datatypes import DataType
from frazil.expr import Expr

if TYPE_CHECKING:
    from frazil.series.series import Series


class SeriesBase:
    """The root of `Series`, whose methods are grouped by subject in subclasses of this."""

    _series: _core.Series
    _series_class: ClassVar[type[Series]]

    @staticmethod
    def _wrap(series: _core.Series) -> Series:
        self = object.__new__(SeriesBase._series_class)
        self._series = series
        return self

    def _column(self) -> Expr:
        return Expr._from_node(_core.column(self._series.name()))

    def _select(self, expr: Expr) -> Series:
        return self._wrap(self._series.select(expr._node))

    def __len__(self) -> int:
        return self._series.len()

    @property
    def name(self) -> str:
        """The name."""
        return self._series.name()

    @property
    def dtype(self) -> DataType:
        """The type of the values.

        Examples:
            >>> pl.Series("price", [4.5, 12.0]).dtype
            Float64
        """
        return self._series.dtype()
