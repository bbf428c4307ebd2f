"""The files that the loads read, written by pyarrow."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bench.memory.shapes import words

FACTS = 4_000_000
DOCUMENTS = 20_000
SKEWED_ROWS = 200_000
VECTORS = 100_000
WIDE_ROWS = 20_000

_Random = np.random.Generator


def _write(path: Path, columns: dict[str, Any], **options: int) -> None:
    pq.write_table(pa.table(columns), path, compression="none", use_dictionary=False, **options)


def _texts(lengths: np.ndarray, random: _Random) -> dict[str, Any]:
    return {"id": random.permutation(len(lengths)), "text": words(lengths, random)}


def _facts(path: Path, random: _Random) -> None:
    numbers = {
        "key": random.integers(0, FACTS // 4, FACTS),
        "shop": random.integers(0, 1000, FACTS),
        "x": random.random(FACTS),
    }
    _write(path, _texts(np.full(FACTS, 24), random) | numbers, row_group_size=131_072)


def _documents(path: Path, random: _Random) -> None:
    columns = _texts(np.full(DOCUMENTS, 15_000), random)
    _write(path, columns, row_group_size=500, write_batch_size=32)


def _skewed(path: Path, random: _Random) -> None:
    lengths = np.full(SKEWED_ROWS, 40)
    lengths[random.choice(SKEWED_ROWS, 300, replace=False)] = 1_000_000
    _write(path, _texts(lengths, random), row_group_size=2000)


def _embeddings(path: Path, random: _Random) -> None:
    offsets = np.arange(VECTORS + 1, dtype=np.int32) * 768
    _write(path, {"vector": pa.ListArray.from_arrays(offsets, np.ones(offsets[-1], np.float32))})


def _structs(path: Path, random: _Random) -> None:
    fields = [np.ones(VECTORS, int), words(np.full(VECTORS, 1500), random)]
    _write(path, {"event": pa.StructArray.from_arrays(fields, ["count", "body"])})


def _wide(path: Path, random: _Random) -> None:
    _write(path, {f"c{i}": np.ones(WIDE_ROWS) for i in range(2000)})


def _small_files(path: Path, random: _Random) -> None:
    path.mkdir()
    pq.write_table(pa.table({f"c{i}": random.random(50) for i in range(100)}), path / "0.parquet")
    for i in range(1, 5000):
        os.link(path / "0.parquet", path / f"{i}.parquet")


def _commas(path: Path, random: _Random) -> None:
    path.write_bytes(pa.compress(b"," * 5_000_000, "zstd", asbytes=True))


_WRITERS: dict[str, Callable[[Path, _Random], None]] = {
    "facts": _facts,
    "documents": _documents,
    "skewed": _skewed,
    "embeddings": _embeddings,
    "structs": _structs,
    "wide": _wide,
    "small_files": _small_files,
    "commas.zst": _commas,
}


def prepare(root: Path) -> Path:
    """Write those that are missing, and return their folder."""
    folder = root / "loads"
    folder.mkdir(parents=True, exist_ok=True)
    for name, write in _WRITERS.items():
        if not (folder / name).exists():
            staged = folder / f"partial-{os.getpid()}"
            write(staged, np.random.default_rng(1))
            staged.rename(folder / name)
    return folder
