"""An Iceberg table as the target of a write. PyIceberg makes the commits."""

from __future__ import annotations

import functools
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Self

from pyiceberg import exceptions, manifest
from pyiceberg.conversions import to_bytes
from pyiceberg.io.pyarrow import ArrowScan, MetricModeTypes, compute_statistics_plan
from pyiceberg.manifest import DataFileContent, FileFormat
from pyiceberg.table.sorting import NullOrder, SortDirection
from pyiceberg.typedef import Record

from frazil import _core
from frazil import datatypes as dt
from frazil.dataframe import DataFrame
from frazil.expr import Expr
from frazil.functions import lit
from frazil.io.lakes import iceberg_commits, store_options
from frazil.io.lakes.data_files import decoded_bound, shortened_upper_bound
from frazil.io.lakes.fitting import leaf_types
from frazil.io.lakes.iceberg_expressions import field_of, transformed
from frazil.io.lakes.iceberg_manifests import engine_path
from frazil.io.lakes.iceberg_reading import is_within_reach, snapshot_of
from frazil.io.lakes.snapshot import DataFile, Snapshot
from frazil.io.lakes.target import (
    DEFAULT_RETRIES,
    LONGEST_FOLDER,
    Commit,
    NewFile,
    Outcome,
    SortKey,
    Target,
    conflict,
)
from frazil.io.lakes.target_access import reloaded, through_library
from frazil.io.plugins import register_io_source
from frazil.lazyframe import LazyFrame
from frazil.series import Series

_DEFAULT_TARGET_BYTES = 512 << 20
_REFUSALS = exceptions.BadRequestError, exceptions.ForbiddenError, exceptions.UnauthorizedError
_BLOOM_FILTER = "write.parquet.bloom-filter-enabled.column."


class _Folder:
    """What a location provider asks of a partition."""

    def __init__(self, path: str) -> None:
        self._path = path

    def to_path(self) -> str:
        return self._path


class IcebergTarget(Target):
    """`evolve` changes the schema within a transaction. `keywords` are the writing method's."""

    format_name = "Iceberg"

    def __init__(
        self, table: Any, keywords: Mapping[str, Any], evolve: Callable[[Any], None] | None = None
    ) -> None:
        self._table, self._keywords, self._evolve = table, keywords, evolve
        self._properties = table.properties
        _check_writable(table.metadata)
        self._transaction = table.transaction()
        if evolve is not None:
            evolve(self._transaction)
        self._metadata = self._transaction.table_metadata
        self.stored, self._spec = self._metadata.schema(), self._metadata.spec()
        self._arrow_schema = self.stored.as_arrow()
        self.schema = _core.import_schema(self._arrow_schema.__arrow_c_schema__())
        self.retries = int(self._properties.get("commit.retry.num-retries", DEFAULT_RETRIES))
        self._snapshot: Snapshot | None = None
        self._producer: Any = None
        self._is_sent = False

    @property
    def metadata_location(self) -> str:
        """After the commit, that of the new metadata."""
        return str(self._table.metadata_location)

    def snapshot(self) -> Snapshot:
        if self._snapshot is None:
            self._snapshot = snapshot_of(self._table)
        return self._snapshot

    def scan(self, files: Sequence[DataFile], file_column: str) -> LazyFrame:
        if is_within_reach(self._table):
            return super().scan(files, file_column)
        whole, schema = self._table.scan(), self.snapshot().schema
        reader = ArrowScan(
            self._table.metadata, self._table.io, whole.projection(), whole.row_filter
        )
        tasks = {engine_path(task.file.file_path): task for task in whole.plan_files()}

        def read(*_: object) -> Iterator[DataFrame]:
            for path in (file.path for file in files):
                for batch in reader.to_record_batches([tasks[path]]):
                    yield DataFrame(batch).with_columns(lit(path).alias(file_column))

        return register_io_source(read, schema=schema | {file_column: dt.String})

    def partition_with(self, file: DataFile) -> tuple[Any, ...] | None:
        if file.entry.spec_id != self._spec.spec_id:
            return None
        values = super().partition_with(file)
        return values and tuple(v.bytes if isinstance(v, uuid.UUID) else v for v in values)

    def _values_of(self, field: Any) -> Expr:
        """For a field of the partition spec or the sort order."""
        if str(field.transform) == "void":  # Its column may be gone.
            return lit(None, dt.Int32)
        return transformed(*field_of(self.stored, self.schema, field.source_id), field.transform)

    def partition_keys(self) -> list[Expr]:
        return list(map(self._values_of, self._spec.fields))

    def partition_of(self, keys: Sequence[Series]) -> tuple[Any, ...]:
        return tuple(key[0] for key in keys)

    def sort_order(self) -> list[SortKey]:
        return [
            SortKey(
                self._values_of(field),
                field.direction == SortDirection.DESC,
                field.null_order == NullOrder.NULLS_LAST,
            )
            for field in self._table.sort_order().fields
        ]

    @functools.cached_property
    def _locations(self) -> Any:
        return self._table.location_provider()

    def place_file(self, name: str, partition: tuple[Any, ...]) -> str:
        try:
            path = self._spec.partition_to_path(Record(*partition), self.stored)
        except (OverflowError, ValueError):  # Python cannot spell every date.
            path = ""
        folders = [folder for folder in path.split("/") if 0 < len(folder) <= LONGEST_FOLDER]
        key = _Folder("/".join(folders)) if folders else None
        return str(self._locations.new_data_location(name, key))

    def writing_options(self) -> dict[str, Any]:
        def setting(keyword: str, name: str) -> int | None:
            value = self._keywords.get(keyword)
            value = self._properties.get(f"write.parquet.{name}") if value is None else value
            return None if value is None else int(value)

        codec, level = (
            self._keywords.get("compression", "zstd"),
            self._keywords.get("compression_level"),
        )
        if codec == "zstd" and level is None:  # The keywords' defaults yield to the table.
            codec = self._properties.get("write.parquet.compression-codec", codec).lower()
            level = setting("compression_level", "compression-level")
        return {
            "compression": codec,
            "compression_level": level if codec in ("zstd", "gzip", "brotli") else None,
            "row_group_size": setting("row_group_size", "row-group-limit"),
            "data_page_size": setting("data_page_size", "page-size-bytes"),
            "bloom_filters": [
                name
                for name, dtype in self.schema.items()
                if self._properties.get(_BLOOM_FILTER + name, "").lower() == "true"
                and not (dtype.is_nested() or dtype.is_float() or dtype == dt.Boolean)
            ],
            "arrow_schema": self._arrow_schema,
            "storage_options": self.snapshot().storage_options,
        }

    def engine_location(self, url: str) -> object:
        path = engine_path(url)
        properties = self._table.io.properties
        options = store_options.from_pyiceberg(path, properties)
        if store_options.needs_pyiceberg(properties) or not store_options.engine_writes(
            path, options
        ):
            return through_library(url, self._table.io.new_output(url).create)
        return path

    def target_bytes(self) -> int:
        return int(self._properties.get("write.target-file-size-bytes", _DEFAULT_TARGET_BYTES))

    def remove_file(self, url: str) -> None:
        self._table.io.delete(url)

    def has_own_changes(self) -> bool:
        return bool(self.stored != self._table.schema())

    def commit(self, commit: Commit) -> None:
        plan = compute_statistics_plan(self.stored, self._properties)
        leaves = list(zip(plan.values(), leaf_types(dt.Struct(self.schema)), strict=True))
        self._producer = iceberg_commits.producer_for(
            self._transaction,
            commit.operation,
            [self._described(file, leaves) for file in commit.added],
            [file.entry for file in commit.removed],
            self._keywords.get("snapshot_properties") or {},
        )
        iceberg_commits.stage(self._producer)
        self._is_sent = True
        self._transaction.commit_transaction()

    def _described(self, file: NewFile, leaves: list[tuple[Any, Any]]) -> Any:
        names = ("column_sizes", "value_counts", "null_value_counts", "nan_value_counts")
        facts: dict[str, Any] = {n: {} for n in (*names, "lower_bounds", "upper_bounds")}
        for leaf, (wanted, dtype) in zip(file.leaves, leaves, strict=True):
            field, mode = wanted.field_id, wanted.mode
            facts["column_sizes"][field] = leaf.size
            if mode.type == MetricModeTypes.NONE:
                continue
            facts["value_counts"][field] = leaf.entries
            facts["null_value_counts"][field] = leaf.nulls
            if dtype.is_float() and (leaf.bounds or leaf.nulls == leaf.entries):
                facts["nan_value_counts"][field] = 0
            if leaf.bounds is None or mode.type == MetricModeTypes.COUNTS:
                continue
            # For all other types, Iceberg's bytes are Parquet's.
            lower, upper = leaf.bounds
            if dtype == dt.Decimal or mode.type == MetricModeTypes.TRUNCATE:
                low, high = (decoded_bound(bound, dtype) for bound in leaf.bounds)
                if mode.type == MetricModeTypes.TRUNCATE:
                    low, high = low[: mode.length], shortened_upper_bound(high, mode.length)
                if high is None:
                    continue
                lower, upper = (to_bytes(wanted.iceberg_type, value) for value in (low, high))
            facts["lower_bounds"][field], facts["upper_bounds"][field] = lower, upper
        return manifest.DataFile.from_args(
            content=DataFileContent.DATA,
            file_path=file.url,
            file_format=FileFormat.PARQUET,
            partition=Record(*file.partition),
            record_count=file.rows,
            file_size_in_bytes=file.size,
            sort_order_id=self._metadata.default_sort_order_id if file.is_sorted else None,
            spec_id=self._spec.spec_id,
            **facts,
        )

    def outcome(self, commit: Commit, error: Exception) -> Outcome:
        outcome = self._catalogs_answer(error) if self._is_sent else Outcome.REFUSED
        if self._producer is not None and outcome in (Outcome.OVERTAKEN, Outcome.REFUSED):
            self._producer._clean_all_uncommitted()
        return outcome

    def _catalogs_answer(self, error: Exception) -> Outcome:
        latest = self._reloaded()
        now = latest.metadata
        if now.snapshot_by_id(self._producer.snapshot_id) is not None:
            self._table = latest
            return Outcome.LANDED
        has_moved = now.current_snapshot_id != self._metadata.current_snapshot_id
        if has_moved or isinstance(error, exceptions.CommitFailedException):
            return Outcome.OVERTAKEN
        return Outcome.REFUSED if isinstance(error, _REFUSALS) else Outcome.UNKNOWN

    def _reloaded(self) -> Any:
        return reloaded(self._table, self._keywords["storage_options"])

    def latest(self) -> Self:
        later = type(self)(self._reloaded(), self._keywords, self._evolve)
        if later._spec != self._spec or later.stored != self.stored:
            raise conflict("another writer changed the Iceberg table's schema or partitions")
        return later


def _check_writable(metadata: Any) -> None:
    settings = metadata.properties
    if metadata.format_version > 2:
        problem = f"format version {metadata.format_version}, which PyIceberg cannot commit"
    elif (kind := settings.get("write.format.default", "parquet")).lower() != "parquet":
        problem = f"write.format.default={kind}"
    elif "encryption.key-id" in settings:
        problem = "encryption"
    else:
        return
    raise NotImplementedError(f"cannot write to an Iceberg table with {problem}")
