"""One operation of the sweep, and how its answers are compared."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any

import polars as pl
from polars.testing import assert_frame_equal

# Rolling and grouped moments lose digits in Polars.
_TOLERANCE = 1e-6


class Match(Enum):
    """How alike two libraries' answers must be."""

    EXACT = "the same rows in the same order"
    ANY_ORDER = "the same rows, with the same items in their lists"
    SHAPE = "as many rows and columns, since hashes, samples and ties are a library's own"


@dataclass(frozen=True)
class Case:
    """`run` takes a library and its DataFrame of the table. A LazyFrame is then collected."""

    name: str
    run: Callable[[Any, Any], Any]
    match: Match = Match.EXACT
    # Makes what `run` gets in place of the table. It is not timed.
    prepare: Callable[[Any, Any], Any] = lambda _, table: table


def _as_frame(result: Any) -> pl.DataFrame:
    if hasattr(result, "to_frame"):
        result = result.to_frame()
    if hasattr(result, "__arrow_c_stream__"):
        return pl.DataFrame(result)
    if isinstance(result, list | dict):
        return pl.DataFrame({"length": len(result)})
    return pl.DataFrame(result if hasattr(result, "shape") else {"value": [result]})


def _in_order(frame: pl.DataFrame) -> pl.DataFrame:
    frame = frame.with_columns(pl.selectors.list().list.sort())
    return frame.sort(frame.columns)


def difference(found: Any, expected: Any, match: Match) -> str | None:
    """What sets two results apart, if anything. Their types may differ where no value does."""
    ours, theirs = _as_frame(found), _as_frame(expected)
    if ours.shape != theirs.shape:
        return f"the shape is {ours.shape}, not {theirs.shape}"
    if match is Match.SHAPE:
        return None
    if ours.schema != theirs.schema:
        ours = ours.cast(dict(zip(ours.columns, theirs.dtypes, strict=True)), strict=False)
    if match is Match.ANY_ORDER:
        ours, theirs = _in_order(ours), _in_order(theirs)
    try:
        if not ours.equals(theirs):
            assert_frame_equal(ours, theirs, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
    except AssertionError as error:
        return str(error).splitlines()[0]
    return None
