"""One version of a Delta or Iceberg table: its files, and queries over them."""

from __future__ import annotations

import abc
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from frazil import _core
from frazil.expr import Expr
from frazil.io.lakes.listing import Columns, Listing
from frazil.lazyframe import LazyFrame
from frazil.storage.secrets import redacted


class DataFile(NamedTuple):
    """A live file of a snapshot."""

    path: str  # A whole path or URL, as the engine opens it.
    size: int
    rows: int | None  # With the deleted ones. None if Delta's log does not say.
    # By column for Delta. For Iceberg, by partition field and as its manifests store them.
    partition: dict[str, Any]
    # Names its deletion vector or delete files: empty without any, and different if they change.
    deletes: tuple[Hashable, ...]
    entry: Any  # Delta: the path as the log spells it. Iceberg: PyIceberg's DataFile.


class Snapshot(abc.ABC):
    """A table as it was at one commit. It pickles as the way to open that, without secrets."""

    format: str
    location: str
    version: int | None  # For Iceberg, the snapshot's id; None if the table has none.
    is_pinned: bool  # Whether the user chose the version.

    @property
    @abc.abstractmethod
    def columns(self) -> Columns:
        """Its schema, with what identifies each field."""

    @property
    @abc.abstractmethod
    def storage_options(self) -> dict[str, str]:
        """For the engine to reach its files with."""

    @property
    @abc.abstractmethod
    def files(self) -> list[DataFile]:
        """All the live ones."""

    @abc.abstractmethod
    def listing(self, filters: list[Expr], tested: list[str]) -> Listing:
        """At least the files with rows that pass all `filters`, and the bounds of `tested`."""

    @property
    def schema(self) -> dict[str, Any]:
        """The columns' types."""
        return dict(self.columns.types)

    def scan(
        self, files: Sequence[DataFile] | None = None, *, file_column: str | None = None
    ) -> LazyFrame:
        """The live rows of these files, in their order. `file_column` gives each row's `path`."""
        paths = None if files is None else [file.path for file in files]
        return LazyFrame._from_plan(_core.lake_scan(Reading(self, paths, file_column)))


class Reading:
    """A scan of a snapshot, as the engine calls it. Stored plans name this class."""

    def __init__(
        self, snapshot: Snapshot, paths: list[str] | None, file_column: str | None
    ) -> None:
        self.snapshot, self._paths, self.file_column = snapshot, paths, file_column
        self.format, self.location = snapshot.format, redacted(snapshot.location)

    def __reduce__(self) -> tuple[Any, ...]:
        return Reading, (self.snapshot, self._paths, self.file_column)

    def columns(self) -> Columns:
        """The snapshot's."""
        return self.snapshot.columns

    def storage_options(self) -> dict[str, str]:
        """The snapshot's."""
        return self.snapshot.storage_options

    def listing(self, filters: list[_core.Node], tested: list[str]) -> Listing:
        """The snapshot's, for the files that this reads."""
        if self._paths is not None:
            return self.snapshot.listing([], tested).of_files(self._paths)
        return self.snapshot.listing([Expr._from_node(node) for node in filters], tested)


def read_by(query: LazyFrame) -> list[Snapshot]:
    """The snapshots that a query scans."""
    return [reading.snapshot for reading in _core.lake_scans_in(query._plan)]
