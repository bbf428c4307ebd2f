"""Where scans and checks put the rows that they leave out."""

from __future__ import annotations

from typing import TYPE_CHECKING

from frazil import _core

if TYPE_CHECKING:
    from frazil.dataframe import DataFrame


class Rejects:
    r"""Collects the lines that `on_bad_lines="skip"` leaves out, and the rows that fail a `check`.

    Pass it as `rejects`, and call `to_frame` once the query has run.

    Examples:
        >>> rejects = pl.Rejects()
        >>> text = b"item,count\ntea,4\njam,many\n"
        >>> types = {"count": pl.Int64}
        >>> pl.read_csv(text, schema_overrides=types, on_bad_lines="skip", rejects=rejects).rows()
        [('tea', 4)]
        >>> rejects.to_frame().select("line", "column", "text").rows()
        [(3, 'count', 'many')]
    """

    def __init__(self) -> None:
        self._log = _core.Rejects()

    def to_frame(self) -> DataFrame:
        """A row for each line skipped so far: its path, line, column, text and reason."""
        from frazil.dataframe import DataFrame  # noqa: PLC0415

        return DataFrame._wrap(self._log.to_frame())
