"""The engine's warnings, as Python's."""

import inspect
import warnings


def give(message: str) -> None:
    """Warn at the user's line, if this thread came from one."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__name__", "").startswith("frazil."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, UserWarning, stacklevel=level if frame else 1)
