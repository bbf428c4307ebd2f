"""Objects that scans take as arguments."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Literal

from frazil import _core

if TYPE_CHECKING:
    from frazil.dataframe import DataFrame


class Unset(int):
    """A default that reads as Polars', but can be told from the same number when that is passed."""


FIRST_ROWS = Unset(100)
FIRST_FILES = Unset(10)


class Rejects:
    """Collects the lines that `on_bad_lines="skip"` leaves out."""

    def __init__(self) -> None:
        self._log = _core.Rejects()

    def to_frame(self) -> DataFrame:
        """A row for each line skipped so far: its path, line, column, text and reason."""
        from frazil.dataframe import DataFrame

        return DataFrame._wrap(self._log.to_frame())


class ScanCastOptions:
    """The ways in which a file's types may differ from those of its scan."""

    def __init__(
        self,
        *,
        integer_cast: str | Collection[str] = "forbid",
        float_cast: str | Collection[str] = "forbid",
        datetime_cast: str | Collection[str] = "forbid",
        missing_struct_fields: Literal["insert", "raise"] = "raise",
        extra_struct_fields: Literal["ignore", "raise"] = "raise",
        categorical_to_string: Literal["allow", "forbid"] = "forbid",
    ) -> None:
        self.integer_cast = as_list(integer_cast)
        self.float_cast = as_list(float_cast)
        self.datetime_cast = as_list(datetime_cast)
        self.missing_struct_fields = missing_struct_fields
        self.extra_struct_fields = extra_struct_fields
        self.categorical_to_string = categorical_to_string


def as_list(texts: str | Collection[str] | None) -> list[str]:
    """None, one string or several, as a list."""
    return [texts] if isinstance(texts, str) else list(texts or ())
