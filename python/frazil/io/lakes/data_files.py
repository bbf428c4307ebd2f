"""New data files for a table, which the engine writes, and their statistics."""

from __future__ import annotations

import contextlib
import struct
import sys
import uuid
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from frazil import _core
from frazil import datatypes as dt
from frazil.dataframe import DataFrame
from frazil.expr import Expr
from frazil.io.lakes.fitting import column, unused_name
from frazil.io.lakes.target import Leaf, NewFile, SortKey, Target
from frazil.io.stages import Stages
from frazil.lazyframe import LazyFrame

_SURROGATES = range(0xD800, 0xE000)


class DataFiles:
    """Writes one operation's files, and removes those that it does not commit."""

    def __init__(self, table: Target, stages: Stages) -> None:
        self._table, self._stages = table, stages
        self._token, self._count = uuid.uuid4(), 0
        self._uncommitted: set[str] = set()

    def write(self, rows: LazyFrame, share: float) -> list[NewFile]:
        """Write rows that have the table's schema, in its sort order."""
        order = self._table.sort_order()
        return self._write(rows, None, [*map(SortKey, self._table.partition_keys()), *order], share)

    def rewrite(
        self, rows: LazyFrame, group: Expr, is_partitioned: bool, share: float
    ) -> list[NewFile]:
        """Write a file for each `group` and partition. A group's rows must come together.

        `is_partitioned` says that they are all in one partition.
        """
        keys = [] if is_partitioned else [group, *self._table.partition_keys()]
        return self._write(rows, group, list(map(SortKey, keys)), share)

    def _write(
        self, rows: LazyFrame, group: Expr | None, order: Sequence[SortKey], share: float
    ) -> list[NewFile]:
        table = self._table
        if order:
            keys, descending, nulls_last = zip(*order, strict=True)
            rows = rows.sort(keys, descending=descending, nulls_last=nulls_last)
        partition = table.partition_keys()
        cuts = partition if group is None else [*partition, group]
        names = [unused_name(f"key {number}", table.schema) for number in range(len(cuts))]
        rows = rows.select(*map(column, table.stored_columns()), *map(Expr.alias, cuts, names))
        is_sorted = group is None and bool(table.sort_order())
        named: list[NewFile] = []

        def place_file(frame: _core.DataFrame) -> object:
            keys = DataFrame._wrap(frame).get_columns()
            values = table.partition_of(keys[: len(partition)])
            url = table.place_file(f"{self._count:05}-{self._token}.parquet", values)
            self._count += 1
            self._uncommitted.add(url)
            named.append(NewFile(url, values, None if group is None else keys[-1][0], is_sorted))
            return table.engine_location(url)

        keywords = table.writing_options() | {
            "key_count": len(cuts),
            "target_bytes": table.target_bytes() if group is None else None,
            "place_file": place_file,
        }
        with self._stages.running(share) as how:
            written = _core.write_table_files(rows._query(), keywords, how)
        return [
            file._replace(rows=height, size=size, leaves=[Leaf(*leaf) for leaf in leaves])
            for file, (height, size, leaves) in zip(named, written, strict=True)
        ]

    def keep(self, files: Iterable[NewFile]) -> None:
        """For files that are in the table, or may be."""
        self._uncommitted.difference_update(file.url for file in files)

    def forget(self, files: Iterable[NewFile]) -> None:
        """Undo `keep`, once it is certain that the table does not have them."""
        self._uncommitted.update(file.url for file in files)

    def remove_uncommitted(self) -> None:
        """One that stays is only waste, so this hides no error behind another."""
        while self._uncommitted:
            with contextlib.suppress(Exception):
                self._table.remove_file(self._uncommitted.pop())


def decoded_bound(stored: bytes, dtype: Any) -> Any:
    """A bound as a number, text or bytes. Dates and times stay numbers."""
    if dtype == dt.Decimal:
        # Parquet has the short ones as integers, and the others as big-endian bytes.
        unscaled = int.from_bytes(stored, "little" if dtype.precision <= 18 else "big", signed=True)
        return Decimal(f"{unscaled}e-{dtype.scale}")
    if dtype.is_float():
        return struct.unpack("<f" if dtype == dt.Float32 else "<d", stored)[0]
    if dtype.is_integer() or dtype.is_temporal():
        return int.from_bytes(stored, "little", signed=True)
    return stored.decode() if dtype == dt.String else any(stored) if dtype == dt.Boolean else stored


def shortened_upper_bound(value: Any, length: int) -> Any:
    """Text or bytes of at most that length, and not below `value`. None if there is none."""
    if len(value) <= length:
        return value
    is_text = isinstance(value, str)
    for last in reversed(range(length)):
        raised = (ord(value[last]) if is_text else value[last]) + 1
        if raised <= (sys.maxunicode if is_text else 0xFF):
            raised = _SURROGATES.stop if raised in _SURROGATES else raised
            return value[:last] + (chr(raised) if is_text else bytes([raised]))
    return None
