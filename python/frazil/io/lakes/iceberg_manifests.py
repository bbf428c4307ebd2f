"""The data files and delete files that an Iceberg snapshot's manifests list."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from frazil import _core
from frazil._extras import require

DATA, POSITION_DELETES, EQUALITY_DELETES = range(3)
_DELETED = 2
_PATH_FIELD_ID = 2147483546


class Entry(NamedTuple):
    """What a scan needs of a data file. PyIceberg's object is many times larger."""

    logged_path: str
    size: int
    rows: int
    spec_id: int
    partition: tuple[Any, ...]
    sequence_number: int
    # For each field that was asked for: its lower bound, upper bound and count of nulls.
    statistics: list[tuple[bytes | None, bytes | None, int | None]]
    file: Any  # PyIceberg's, if that was asked for.


class DeleteEntry(NamedTuple):
    """A delete file, or one deletion vector in a Puffin file."""

    entry: Entry
    content: int
    equality_ids: tuple[int, ...]
    # The range of the data files' paths that it may name, if that is known.
    paths: tuple[bytes | None, bytes | None]
    blob: tuple[int, int] | None  # A vector's offset and size.


def engine_path(logged: str) -> str:
    """Iceberg's locations are not escaped, although they look like URLs."""
    return re.sub(r"^file:/+", "/", logged).replace("s3n://", "s3://", 1)


def entry_of(
    file: Any, sequence_number: int, field_ids: Sequence[int] = (), keeps_file: bool = False
) -> Entry:
    """From PyIceberg's `DataFile`. It refuses one that the engine cannot read."""
    if file.key_metadata:
        raise NotImplementedError(
            f"the Iceberg file {file.file_path!r} is encrypted, which is not supported"
        )
    kind = file.file_format.name
    if kind != "PARQUET" and (kind != "PUFFIN" or file.content != POSITION_DELETES):
        raise NotImplementedError(
            f"the Iceberg file {file.file_path!r} is in {kind} format, and frazil reads only "
            "Parquet; try reader_override='pyiceberg'"
        )
    lower, upper, nulls = (
        (file.lower_bounds or {}, file.upper_bounds or {}, file.null_value_counts or {})
        if field_ids
        else ({}, {}, {})
    )
    return Entry(
        file.file_path,
        file.file_size_in_bytes,
        file.record_count,
        file.spec_id,
        tuple(file.partition[at] for at in range(len(file.partition))),
        sequence_number,
        [(lower.get(each), upper.get(each), nulls.get(each)) for each in field_ids],
        file if keeps_file else None,
    )


class PartitionTests:
    """Tells by their partitions which manifests and files may have rows that pass a filter."""

    def __init__(self, metadata: Any, schema: Any, row_filter: Any) -> None:
        visitors = require("pyiceberg.expressions.visitors", "iceberg")
        partition_schema = require("pyiceberg.schema", "iceberg").Schema
        self._of_manifest: dict[int, Callable[[Any], bool]] = {}
        self._of_partition: dict[int, Callable[[Any], bool]] = {}
        for number, spec in metadata.specs().items() if row_filter is not None else ():
            # A spec from before or after this schema may use a column that it lacks.
            if spec.fields and {field.source_id for field in spec.fields} <= schema.field_ids:
                try:
                    test = visitors.inclusive_projection(schema, spec)(row_filter)
                except OverflowError:  # It takes the day after the last that Python has.
                    continue
                keys = partition_schema(*spec.partition_type(schema).fields)
                self._of_manifest[number] = visitors.manifest_evaluator(spec, schema, test)
                self._of_partition[number] = visitors.expression_evaluator(keys, test, True)

    def passes_manifest(self, manifest: Any) -> bool:
        """By the bounds of its partitions."""
        test = self._of_manifest.get(manifest.partition_spec_id)
        return test is None or test(manifest)

    def passes_file(self, file: Any) -> bool:
        """By its partition."""
        test = self._of_partition.get(file.spec_id)
        return test is None or test(file.partition)


def read_manifests(
    snapshot: Any, io: Any, tests: PartitionTests, field_ids: Sequence[int], keeps_files: bool
) -> tuple[list[Entry], list[DeleteEntry]]:
    """The live files that pass, in the manifests' order."""

    def read(manifest: Any) -> list[Any]:
        if manifest.key_metadata:
            raise NotImplementedError("encrypted Iceberg manifests are not supported")
        return [
            entry_of(file, number, field_ids, keeps_files)
            if file.content == DATA
            else _delete_entry_of(file, number)
            for file, number in _live_files(manifest, io)
            if tests.passes_file(file)
        ]

    manifests = list(filter(tests.passes_manifest, snapshot.manifests(io)))
    each: Callable[..., Iterator[list[Any]]] = map
    if not _core.is_local_path(engine_path(snapshot.manifest_list)):
        each = require("pyiceberg.utils.concurrent", "iceberg").ExecutorFactory.get_or_create().map
    found = [entry for entries in each(read, manifests) for entry in entries]
    return (
        [entry for entry in found if isinstance(entry, Entry)],
        [entry for entry in found if isinstance(entry, DeleteEntry)],
    )


def _live_files(manifest: Any, io: Any) -> Iterator[tuple[Any, int]]:
    """With their data sequence numbers."""
    known = require("pyiceberg.manifest", "iceberg")
    # PyIceberg's own method reads version 2's fields, which lack the places of deletion vectors.
    with require("pyiceberg.avro.file", "iceberg").AvroFile(
        io.new_input(manifest.manifest_path),
        known.MANIFEST_ENTRY_SCHEMAS[2 if manifest.content == DATA else 3],
        read_types={-1: known.ManifestEntry, 2: known.DataFile},
        read_enums={
            0: known.ManifestEntryStatus,
            101: known.FileFormat,
            134: known.DataFileContent,
        },
    ) as entries:
        for entry in entries:
            if entry.status != _DELETED:
                entry.data_file.spec_id = manifest.partition_spec_id
                own = entry.sequence_number
                yield entry.data_file, (manifest.sequence_number or 0) if own is None else own


def _delete_entry_of(file: Any, sequence_number: int) -> DeleteEntry:
    fields = require("pyiceberg.manifest", "iceberg").DATA_FILE_TYPE[3].fields
    later = {field.name: file[at] for at, field in enumerate(fields)}
    bounds = file.lower_bounds or {}, file.upper_bounds or {}
    lower, upper = (each.get(_PATH_FIELD_ID) for each in bounds)
    if (target := later["referenced_data_file"]) is not None:
        lower = upper = target.encode()
    is_vector = file.file_format.name == "PUFFIN"
    return DeleteEntry(
        entry_of(file, sequence_number),
        file.content,
        tuple(sorted(file.equality_ids or ())),
        (lower, upper),
        (later["content_offset"], later["content_size_in_bytes"]) if is_vector else None,
    )
