"""The accessors whose methods on a Series differ from those on an expression."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from frazil.schema import Schema
from frazil.series.base import SeriesBase

if TYPE_CHECKING:
    from frazil.dataframe import DataFrame


class OwnMethods:
    """The root of the classes here, each named after its accessor."""

    _owner: SeriesBase


class SeriesDtMethods(OwnMethods):
    """What `Series.dt` adds."""

    def min(self) -> Any:
        """The earliest value."""
        return self._owner._select(self._owner._column().min())[0]

    def max(self) -> Any:
        """The latest value."""
        return self._owner._select(self._owner._column().max())[0]


class SeriesStructMethods(OwnMethods):
    """What `Series.struct` adds."""

    @property
    def fields(self) -> list[str]:
        """The names of the fields."""
        return self.schema.names()

    @property
    def schema(self) -> Schema:
        """The names and types of the fields."""
        return Schema(self._owner._series.slice(0, 0).unnest().schema())

    def unnest(self) -> DataFrame:
        """The fields as the columns of a frame."""
        from frazil.dataframe import DataFrame

        return DataFrame._wrap(self._owner._series.unnest())


OWN_METHODS: dict[str, type] = {"dt": SeriesDtMethods, "struct": SeriesStructMethods}
