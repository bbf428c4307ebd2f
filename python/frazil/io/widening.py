"""Eager reads, which start again with wider types if a late value does not fit the first."""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Callable
from typing import Any

from frazil.dataframe import DataFrame
from frazil.exceptions import _NeedsWiderTypes
from frazil.io import sources
from frazil.lazyframe import LazyFrame


def _is_pipe(source: Any) -> bool:
    with contextlib.suppress(OSError, ValueError):
        mode = os.stat(source).st_mode if isinstance(source, str) else stat.S_IFREG
        return not stat.S_ISREG(mode) and not stat.S_ISDIR(mode)
    return False


def read_widening(
    scan: Callable[[dict[str, Any]], LazyFrame], keywords: dict[str, Any], *, is_text: bool
) -> DataFrame:
    """The rows of `scan(keywords)`. A pipe can be read only once, so it gets no first try."""
    keywords["source"] = sources.contents(keywords["source"], keywords, is_text)
    if not any(map(_is_pipe, keywords["source"])):
        with contextlib.suppress(_NeedsWiderTypes):
            return scan(keywords | {"may_widen": True}).collect()
    return scan(keywords | {"is_widened": True}).collect()
