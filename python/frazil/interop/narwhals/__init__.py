"""The Narwhals plugin, which the entry point "narwhals.plugins" names.

Narwhals loads this module to ask about any library's objects, so it imports none of Narwhals'
private modules until it has met one of frazil's.
"""

from __future__ import annotations

from typing import Any

import frazil

NATIVE_PACKAGE = "frazil"


def is_native(native_object: object, /) -> bool:
    """Whether it is a frame or a Series of frazil's."""
    return isinstance(native_object, (frazil.DataFrame, frazil.LazyFrame, frazil.Series))


def __narwhals_namespace__(version: Any) -> Any:
    from frazil.interop.narwhals.namespace import Namespace

    return Namespace(version)
