"""What the engine is told of a table's columns and files. `io/lake/lake_table.h` is its side."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from frazil.series import Series


class FieldIdentity(NamedTuple):
    """How to find a column, or a part of one, in the files."""

    id: int | None = None
    stored_names: Sequence[str] = ()  # They count where this field, or the file's, has no id.
    initial_default: Series | None = None  # One value, for the files that lack the field.
    # A struct's fields, a list's element, or a map's entry with its key and value.
    parts: Sequence[FieldIdentity] = ()


class Columns(NamedTuple):
    """A table's schema."""

    types: dict[str, Any]
    identities: list[FieldIdentity]
    ignores_case: bool = False


class DeletionVector(NamedTuple):
    """A bitmap of a data file's deleted rows, which lies in a file or is `held` by the log."""

    size: int
    deleted_rows: int
    path: str = ""
    file_size: int = 0  # Zero if it is not known.
    offset: int = 0
    held: bytes = b""


class Deletes(NamedTuple):
    """What applies to one data file. The numbers are positions in the listing."""

    vector: DeletionVector | None = None
    position_files: Sequence[int] = ()
    logged_path: str = ""  # By which those name the data file.
    equality_sets: Sequence[int] = ()
    sequence_number: int = 0


class EqualitySet(NamedTuple):
    """Equality delete files with the same key columns, for the same partitions."""

    keys: Columns
    files: list[tuple[str, int]]  # Paths and sizes.
    sequence_numbers: list[int]


class Listing(NamedTuple):
    """Each Series has a row for each data file."""

    paths: Series
    sizes: Series
    live_rows: Series  # Null where only the files can tell.
    # By column: its values, and where those are known, unless that is everywhere.
    partitions: dict[str, tuple[Series, Series | None]]
    # By column: the lower bounds, upper bounds and counts of nulls, each null where unknown.
    bounds: dict[str, tuple[Series, Series, Series]]
    deletes: Sequence[Deletes | None] = ()  # For each data file, or else empty.
    position_files: Sequence[tuple[str, int]] = ()
    equality_sets: Sequence[EqualitySet] = ()

    def of_files(self, paths: Sequence[str]) -> Listing:
        """Only these data files, in this order."""
        places = {path: place for place, path in enumerate(self.paths)}
        rows = [places[path] for path in paths]

        def taken(columns: Sequence[Series | None]) -> Any:
            return tuple(None if column is None else column.gather(rows) for column in columns)

        return self._replace(
            paths=self.paths.gather(rows),
            sizes=self.sizes.gather(rows),
            live_rows=self.live_rows.gather(rows),
            partitions={name: taken(parts) for name, parts in self.partitions.items()},
            bounds={name: taken(parts) for name, parts in self.bounds.items()},
            deletes=self.deletes and [self.deletes[row] for row in rows],
        )
