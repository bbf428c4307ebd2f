"""One snapshot of an Iceberg table, from the files that PyIceberg lists."""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from frazil import datatypes as dt
from frazil._extras import require
from frazil.expr import Expr
from frazil.io.conditions import Condition, translate
from frazil.io.lakes import iceberg_fields, store_options
from frazil.io.lakes.iceberg_deletes import DeleteIndex
from frazil.io.lakes.iceberg_manifests import (
    DeleteEntry,
    Entry,
    PartitionTests,
    engine_path,
    entry_of,
    read_manifests,
)
from frazil.io.lakes.listing import Columns, Deletes, Listing
from frazil.io.lakes.snapshot import DataFile, Snapshot
from frazil.series import Series
from frazil.storage.credentials import Place, hidden_in_errors
from frazil.storage.files import for_engine
from frazil.storage.secrets import redacted

_TESTS = {
    "eq": "EqualTo", "ne": "NotEqualTo", "lt": "LessThan", "le": "LessThanOrEqual",
    "gt": "GreaterThan", "ge": "GreaterThanOrEqual", "is_in": "In",
    "is_null": "IsNull", "is_not_null": "NotNull",
}  # fmt: skip
# A snapshot never changes, and a query that runs again, or in many tasks, asks the same of it.
_KEPT_LISTINGS = 4


def row_filter_of(predicate: Expr | None, schema: dict[str, Any]) -> Any:
    """PyIceberg's expression for at least the rows that pass, or None for all."""
    expressions = require("pyiceberg.expressions", "iceberg")

    def spell(condition: Condition) -> Any:
        # PyIceberg takes a dot for a path into a struct.
        if "." in condition.column:
            return None
        values = () if condition.value is None else (condition.value,)
        return getattr(expressions, _TESTS[condition.test])(condition.column, *values)

    return translate(predicate, schema, spell, expressions.And, expressions.Or)


class Choice(NamedTuple):
    """Which rows of a table a scan reads, and what it skips files by. Stored plans name this."""

    snapshot_id: int | None = None
    from_snapshot_id_exclusive: int | None = None
    to_snapshot_id_inclusive: int | None = None
    uses_statistics: bool = True
    uses_filter: bool = True

    @property
    def is_incremental(self) -> bool:
        """Whether it is what was appended between two snapshots."""
        return (self.from_snapshot_id_exclusive, self.to_snapshot_id_inclusive) != (None, None)

    def scan_of(self, table: Any) -> Any:
        """PyIceberg's."""
        if not self.is_incremental:
            return table.scan(snapshot_id=self.snapshot_id)
        return table.incremental_append_scan(
            from_snapshot_id_exclusive=self.from_snapshot_id_exclusive,
            to_snapshot_id_inclusive=self.to_snapshot_id_inclusive,
        )


def static_table(place: Place) -> Any:
    """The table that a metadata file describes."""
    tables = require("pyiceberg.table", "iceberg")
    options = store_options.for_pyiceberg(place.options)
    try:
        return tables.StaticTable.from_metadata(place.url, options)
    except FileNotFoundError as error:
        if "version-hint.text" not in str(error):
            raise
        raise FileNotFoundError(
            f"{redacted(place.url)!r} has no 'metadata/version-hint.text' that names an Iceberg "
            "table's current state; give its name and its `catalog`, or a '.metadata.json' file"
        ) from None


class IcebergSnapshot(Snapshot):
    """It pickles without its catalog. Stored plans name this class."""

    format = "iceberg"

    def __init__(self, place: Place, choice: Choice, location: str, version: int | None) -> None:
        self._place, self._choice = place, choice
        self.location, self.version = redacted(location), version
        self.is_pinned = choice.snapshot_id is not None or choice.is_incremental
        self._listings: dict[tuple[str, ...], Listing] = {}

    @classmethod
    def of(cls, table: Any, choice: Choice) -> IcebergSnapshot:
        """Of a PyIceberg table as it was last loaded. It may move on afterwards."""
        version = choice.snapshot_id or choice.to_snapshot_id_inclusive
        place = Place(table.metadata_location, table.io.properties)
        snapshot = cls(
            place, choice, table.location(), version or table.metadata.current_snapshot_id
        )
        snapshot._scan = choice.scan_of(table)
        return snapshot

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._place, self._choice, self.location, self.version)

    @cached_property
    def _scan(self) -> Any:
        with hidden_in_errors(self._place.url, self._place.options):
            return self._choice.scan_of(static_table(self._place))

    @cached_property
    def _schema(self) -> Any:
        return self._scan.projection()

    @cached_property
    def columns(self) -> Columns:
        """Its schema, with what identifies each field."""
        return iceberg_fields.columns_of(self._schema, self._scan.table_metadata)

    @cached_property
    def storage_options(self) -> dict[str, str]:
        """For the engine to reach its files with."""
        return for_engine(store_options.from_pyiceberg(self.location, self._scan.io.properties))

    @cached_property
    def files(self) -> list[DataFile]:
        """All the live ones."""
        entries, deletes = self._entries(None, (), keeps_files=True)
        index = DeleteIndex(deletes, self._scan.table_metadata, self._schema)
        specs = self._scan.table_metadata.specs()
        return [
            DataFile(
                engine_path(entry.logged_path),
                entry.size,
                entry.rows,
                dict(
                    zip((f.name for f in specs[entry.spec_id].fields), entry.partition, strict=True)
                ),
                index.names_of(index.deletes_of(entry)),
                entry.file,
            )
            for entry in entries
        ]

    def listing(self, filters: list[Expr], tested: list[str]) -> Listing:
        """Without the manifests and files whose partitions fail the filters."""
        row_filter = None
        is_partitioned = any(spec.fields for spec in self._scan.table_metadata.partition_specs)
        if filters and is_partitioned and self._choice.uses_filter:
            row_filter = row_filter_of(functools.reduce(operator.and_, filters), self.columns.types)
        fields = [
            field
            for field in self._schema.fields
            if self._choice.uses_statistics
            and field.name in tested
            and iceberg_fields.has_bounds(field)
        ]
        key = repr(row_filter), *(field.name for field in fields)
        if (listing := self._listings.get(key)) is None:
            listing = self._list(row_filter, fields)
            self._listings = dict([*self._listings.items(), (key, listing)][-_KEPT_LISTINGS:])
        return listing

    def _entries(
        self, row_filter: Any, field_ids: Sequence[int], keeps_files: bool = False
    ) -> tuple[list[Entry], list[DeleteEntry]]:
        scan = self._scan
        with hidden_in_errors(self._place.url, self._place.options):
            tests = PartitionTests(scan.table_metadata, self._schema, row_filter)
            if self._choice.is_incremental:
                files = filter(tests.passes_file, (task.file for task in scan.plan_files()))
                return [entry_of(file, 0, field_ids, keeps_files) for file in files], []
            if (snapshot := scan.snapshot()) is None:
                return [], []
            return read_manifests(snapshot, scan.io, tests, field_ids, keeps_files)

    def _list(self, row_filter: Any, fields: list[Any]) -> Listing:
        entries, delete_entries = self._entries(row_filter, [field.field_id for field in fields])
        index = DeleteIndex(delete_entries, self._scan.table_metadata, self._schema)
        deletes = [index.deletes_of(entry) if delete_entries else None for entry in entries]
        live_rows = Series(list(map(_live_rows, entries, deletes)), dtype=dt.Int64)
        bounds = {}
        for at, field in enumerate(fields):
            known = [entry.statistics[at] for entry in entries]
            dtype = self.columns.types[field.name]
            bounds[field.name] = (
                iceberg_fields.bounds_of([lower for lower, _, _ in known], field, dtype),
                iceberg_fields.bounds_of([upper for _, upper, _ in known], field, dtype),
                Series([nulls for _, _, nulls in known], dtype=dt.Int64).cast(
                    dt.UInt64, strict=False
                ),
            )
        return Listing(
            Series([engine_path(entry.logged_path) for entry in entries], dtype=dt.String),
            Series([entry.size for entry in entries], dtype=dt.Int64),
            live_rows if self._choice.uses_statistics else live_rows.clear(len(entries)),
            self._partitions(entries),
            bounds,
            deletes if any(deletes) else (),
            index.position_files,
            index.equality_sets,
        )

    def _partitions(self, entries: list[Entry]) -> dict[str, tuple[Series, Series | None]]:
        """The columns that are a partition field as they are, in any of the table's specs."""
        specs = self._scan.table_metadata.specs()
        partitions = {}
        for column in self._schema.fields:
            places = {
                number: at
                for number, spec in specs.items()
                for at, field in enumerate(spec.fields)
                if field.source_id == column.field_id and str(field.transform) == "identity"
            }
            if not places:
                continue
            is_known = [entry.spec_id in places for entry in entries]
            values = [
                e.partition[places[e.spec_id]] if e.spec_id in places else None for e in entries
            ]
            partitions[column.name] = (
                iceberg_fields.series_of(values, self.columns.types[column.name]),
                None if all(is_known) else Series(is_known),
            )
        return partitions


def _live_rows(entry: Entry, deletes: Deletes | None) -> int | None:
    # Delete files may name a row twice, so only a vector's count is exact.
    if deletes is not None and (deletes.vector is None or deletes.equality_sets):
        return None
    rows = entry.rows - (deletes.vector.deleted_rows if deletes and deletes.vector else 0)
    return rows if rows >= 0 else None
