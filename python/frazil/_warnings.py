"""Warnings, the engine's among them, that point at the user's own line."""

from __future__ import annotations

import sys
import warnings
from types import FrameType


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the innermost line outside frazil, if this thread came from one."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__name__", "").startswith("frazil."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level if frame else 1)
