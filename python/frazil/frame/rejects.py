"""Where scans and checks put the rows that they leave out."""

from __future__ import annotations

from typing import TYPE_CHECKING

from frazil import _core

if TYPE_CHECKING:
    from frazil.dataframe import DataFrame


class Rejects:
    """Collects the lines that `on_bad_lines="skip"` leaves out."""

    def __init__(self) -> None:
        self._log = _core.Rejects()

    def to_frame(self) -> DataFrame:
        """A row for each line skipped so far: its path, line, column, text and reason."""
        from frazil.dataframe import DataFrame  # noqa: PLC0415

        return DataFrame._wrap(self._log.to_frame())
