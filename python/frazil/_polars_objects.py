"""The real Polars' objects, which meet frazil's where both libraries are in use."""

from __future__ import annotations

import sys
from typing import Any

_CONTAINERS = ("DataFrame", "LazyFrame", "Series")


def _real_polars() -> Any:
    """The module, if it is loaded. Under `frazil.install`, that name is frazil's."""
    module = sys.modules.get("polars")
    return None if module is None or "install" in vars(module) else module


def is_from_polars(value: object) -> bool:
    """Whether it is an object of the real Polars, or one of its data type classes."""
    return type(value).__module__.partition(".")[0] == "polars" and _real_polars() is not None


def container_name(value: object) -> str | None:
    """The name of its class, if it is a frame or a Series of the real Polars."""
    if (polars := _real_polars()) is not None:
        for name in _CONTAINERS:
            if isinstance(value, getattr(polars, name, ())):
                return name
    return None


def adopted(value: Any) -> Any:
    """frazil's counterpart of a frame or a Series of the real Polars; any other value as it is."""
    if not hasattr(value, "__arrow_c_stream__") and not hasattr(value, "collect_schema"):
        return value
    name = container_name(value)
    return value if name is None else getattr(sys.modules["frazil"], name)(value)
