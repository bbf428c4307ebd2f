"""The suite's objects. pyarrow writes them, so that neither engine reads its own kind of file."""

import importlib
from collections.abc import Iterator
from typing import Any

SALES_FILES = 20
SALES_ROWS = 500_000  # In each.
LARGE_ROWS = 16_000_000
SMALL_FILES = 1000
SMALL_ROWS = 2000
TEXT_ROWS = 2_000_000
_ROW_GROUP = 125_000


def _sales(first: int, rows: int) -> Any:
    numpy, pyarrow = importlib.import_module("numpy"), importlib.import_module("pyarrow")
    random = numpy.random.default_rng(first)
    cities = pyarrow.array([f"city {number}" for number in range(200)])
    return pyarrow.table(
        {
            "id": numpy.arange(first, first + rows),
            "customer": random.integers(0, 50_000_000, rows),
            "city": cities.take(random.integers(0, len(cities), rows)),
            "quantity": random.integers(1, 50, rows),
            "price": random.random(rows) * 100,
            "weight": random.random(rows),
        }
    )


def _encoded(table: Any, file_format: str) -> bytes:
    sink = importlib.import_module("pyarrow").BufferOutputStream()
    if file_format == "csv":
        importlib.import_module("pyarrow.csv").write_csv(table, sink)
    elif file_format == "ipc":
        importlib.import_module("pyarrow.feather").write_feather(table, sink)
    else:
        importlib.import_module("pyarrow.parquet").write_table(
            table, sink, row_group_size=_ROW_GROUP, use_dictionary=["city", "quantity"]
        )
    content: bytes = sink.getvalue().to_pybytes()
    return content


def objects(scale: float) -> Iterator[tuple[str, bytes]]:
    """Keys and contents."""
    rows = int(SALES_ROWS * scale)
    for part in range(SALES_FILES):
        yield f"sales/week={part:02}/0.parquet", _encoded(_sales(part * rows, rows), "parquet")
    yield "large.parquet", _encoded(_sales(0, int(LARGE_ROWS * scale)), "parquet")
    for part in range(SMALL_FILES):
        yield f"small/{part:04}.parquet", _encoded(_sales(part * SMALL_ROWS, SMALL_ROWS), "parquet")
    text = _sales(0, int(TEXT_ROWS * scale))
    yield "sales.csv", _encoded(text, "csv")
    yield "sales.arrow", _encoded(text, "ipc")
