"""The sweep's table, in four shapes of about one size."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

_COMMON_ROW_BYTES = 48
_EXTRA_COLUMNS = 500
_TEXT_BYTES = 4000
_LIST_LENGTH = 100
_ROW_GROUPS = 8

_Columns = dict[str, pa.Array | np.ndarray]


def words(lengths: np.ndarray, random: np.random.Generator) -> pa.Array:
    """Strings of these lengths, in words of six letters."""
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    letters = random.integers(ord("a"), ord("z") + 1, 1_000_003, dtype=np.uint8)
    letters[::7] = ord(" ")
    buffers = pa.py_buffer(offsets), pa.py_buffer(np.resize(letters, offsets[-1]))
    return pa.LargeStringArray.from_buffers(len(lengths), *buffers)


def _narrow(rows: int, random: np.random.Generator) -> _Columns:
    return {"payload": random.integers(0, 1 << 40, rows)}


def _wide(rows: int, random: np.random.Generator) -> _Columns:
    return _narrow(rows, random) | {f"c{i}": random.random(rows) for i in range(_EXTRA_COLUMNS)}


def _text(rows: int, random: np.random.Generator) -> _Columns:
    """Documents of uneven lengths, one in a thousand of them a hundred times as long."""
    lengths = random.integers(0, int(1.8 * _TEXT_BYTES), rows)
    lengths[random.random(rows) < 0.001] *= 100
    return {"payload": words(lengths, random)}


def _nested(rows: int, random: np.random.Generator) -> _Columns:
    offsets = np.concatenate([[0], np.cumsum(random.integers(0, 2 * _LIST_LENGTH, rows))])
    return {"payload": pa.LargeListArray.from_arrays(offsets, random.integers(0, 999, offsets[-1]))}


# For each shape, its own columns and their bytes in a row.
SHAPES: dict[str, tuple[Callable[[int, np.random.Generator], _Columns], int]] = {
    "narrow": (_narrow, 8),
    "wide": (_wide, 8 * _EXTRA_COLUMNS),
    "text": (_text, _TEXT_BYTES),
    "nested": (_nested, 8 * _LIST_LENGTH),
}


def write_table(path: Path, shape: str, size: int) -> None:
    """Write a table that takes about `size` bytes in memory."""
    make, row_bytes = SHAPES[shape]
    rows = size // (_COMMON_ROW_BYTES + row_bytes)
    random = np.random.default_rng(5)
    common = {
        "row": np.arange(rows),
        "id": random.permutation(rows),
        "few": random.integers(0, 4, rows),
        "key": random.integers(0, rows // 4, rows),
        "x": pa.array(random.integers(1, 1_000_000, rows) / 4, mask=random.random(rows) < 0.05),
        "time": np.datetime64("2024-01-01", "us") + np.cumsum(random.integers(1, 2_000_000, rows)),
        "flag": random.random(rows) < 0.5,
    }
    staged = path.with_suffix(".partial")
    table = pa.table(common | make(rows, random))
    pq.write_table(table, staged, row_group_size=rows // _ROW_GROUPS + 1, write_batch_size=64)
    staged.rename(path)
