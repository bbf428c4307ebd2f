"""One named column."""

from frazil.series.series import Series

__all__ = ["Series"]
