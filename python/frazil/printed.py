"""Frames and Series from the text that they print as."""

from __future__ import annotations

from frazil import _core
from frazil.dataframe import DataFrame
from frazil.series import Series


def from_repr(data: str) -> DataFrame | Series:
    """Read what `print` shows, here or in DuckDB, for types that are not nested.

    Rows and columns that it left out stay out.
    """
    read = _core.from_repr(data)
    return Series._wrap(read) if isinstance(read, _core.Series) else DataFrame._wrap(read)
