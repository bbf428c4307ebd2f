"""What a write needs of a table, whatever its format."""

from __future__ import annotations

import enum
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from frazil.exceptions import ComputeError
from frazil.expr import Expr
from frazil.io.lakes.snapshot import DataFile, Snapshot
from frazil.lazyframe import LazyFrame
from frazil.series import Series

Operation: TypeAlias = Literal["append", "overwrite", "upsert", "delete", "compact"]

# With waits that grow to seconds, this lets dozens of writers through.
DEFAULT_RETRIES = 30
# A file system allows 255 bytes in a name. The log or manifest has a partition's whole value.
LONGEST_FOLDER = 200


class Leaf(NamedTuple):
    """One leaf of a file's Parquet schema. `bounds` are in Parquet's plain encoding.

    There are none if it has no values, or has a NaN or a long string among them.
    """

    entries: int
    nulls: int
    size: int
    bounds: tuple[bytes, bytes] | None


class NewFile(NamedTuple):
    """A data file that no commit has added yet. `partition` is as `partition_of` gives it."""

    url: str
    partition: tuple[Any, ...]
    group: str | None
    is_sorted: bool
    rows: int = 0
    size: int = 0
    leaves: Sequence[Leaf] = ()


class SortKey(NamedTuple):
    """One term of a table's sort order."""

    values: Expr
    descending: bool = False
    nulls_last: bool = False


class Commit(NamedTuple):
    """What one commit changes."""

    operation: Operation
    added: Sequence[NewFile]
    removed: Sequence[DataFile]


class Outcome(enum.Enum):
    """What became of a commit that raised an error."""

    LANDED = enum.auto()
    OVERTAKEN = enum.auto()  # Another writer was first, so it can never land.
    REFUSED = enum.auto()
    UNKNOWN = enum.auto()


class Target(ABC):
    """One version of a table, with the schema that the write gives it."""

    format_name: str
    schema: dict[str, Any]
    retries: int

    @abstractmethod
    def snapshot(self) -> Snapshot | None:
        """None if there is no table yet."""

    def files(self) -> Sequence[DataFile]:
        """Its live files."""
        snapshot = self.snapshot()
        return () if snapshot is None else snapshot.files

    def scan(self, files: Sequence[DataFile], file_column: str) -> LazyFrame:
        """Their live rows in order, with each row's `path`."""
        snapshot = self.snapshot()
        assert snapshot is not None
        return snapshot.scan(files, file_column=file_column)

    def partition_with(self, file: DataFile) -> tuple[Any, ...] | None:
        """None if the file was written under another partitioning, or has a NaN in its own."""
        values = tuple(file.partition.values())
        return None if any(value != value for value in values) else values

    @abstractmethod
    def partition_keys(self) -> list[Expr]:
        """No file has two values of any of these."""

    @abstractmethod
    def partition_of(self, keys: Sequence[Series]) -> tuple[Any, ...]:
        """One value of each key, as the format records them."""

    def sort_order(self) -> list[SortKey]:
        """How new rows are ordered within a partition."""
        return []

    def stored_columns(self) -> list[str]:
        """Those that the files hold."""
        return list(self.schema)

    @abstractmethod
    def place_file(self, name: str, partition: tuple[Any, ...]) -> str:
        """The path or URL of a new file."""

    @abstractmethod
    def writing_options(self) -> dict[str, Any]:
        """Keywords of `sink_parquet`, with `arrow_schema` and the engine's `storage_options`."""

    @abstractmethod
    def engine_location(self, url: str) -> object:
        """A new file's place, as the engine takes it."""

    @abstractmethod
    def target_bytes(self) -> int:
        """How large a file should be."""

    @abstractmethod
    def remove_file(self, url: str) -> None:
        """For one that was never committed."""

    def check_removal(self, is_partial: bool) -> None:  # noqa: B027
        """Raise if the table may not lose rows; or if `is_partial`, only some of a file's."""

    def removed_with(self, files: Sequence[DataFile]) -> list[DataFile]:
        """Other files that the library cannot help removing together with these."""
        return []

    @abstractmethod
    def has_own_changes(self) -> bool:
        """Whether a commit would change anything if it changed no file."""

    @abstractmethod
    def commit(self, commit: Commit) -> None:
        """Make the version after this one, or raise. Call it once."""

    @abstractmethod
    def outcome(self, commit: Commit, error: Exception) -> Outcome:
        """Ask the table what became of the commit."""

    @abstractmethod
    def latest(self) -> Self:
        """The table as it is now. It is a conflict if the files written so far do not suit that."""


def conflict(reason: str) -> ComputeError:
    """The error for a write that another writer got in the way of."""
    return ComputeError(f"conflict: {reason}; nothing was written, so run it again")
