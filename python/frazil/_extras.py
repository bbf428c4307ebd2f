"""Libraries that only some features need."""

import importlib
from typing import Any


def require(module: str, extra: str) -> Any:
    """Import `module`, or say which of frazil's extras installs it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs {error.name or module!r}, which frazil's extra '{extra}' installs: "
            f"pip install '/path/to/frazil[{extra}]'",
            name=error.name,
        ) from error
