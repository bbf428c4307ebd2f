"""One snapshot of an Iceberg table, from files that are written already."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pyiceberg.expressions import AlwaysTrue
from pyiceberg.table.snapshots import Operation, Summary
from pyiceberg.table.update import UpdateTableMetadata
from pyiceberg.table.update.snapshot import _OverwriteFiles


class _ReplaceFiles(_OverwriteFiles):
    """PyIceberg's overwrite, which can also be recorded as a deletion or a compaction."""

    recorded_as = Operation.OVERWRITE

    def _build_delete_files_partition_predicate(self) -> None:
        # It finds the files' manifests by their partitions, which fails for a NaN and for a spec
        # that has since lost a field.
        self._predicate = AlwaysTrue()

    def _summary(self, snapshot_properties: dict[str, str] | None = None) -> Summary:
        counts = super()._summary(snapshot_properties or {}).additional_properties
        return Summary(self.recorded_as, **counts)


def producer_for(
    transaction: Any,
    operation: str,
    added: Sequence[Any],
    removed: Sequence[Any],
    properties: Mapping[str, str],
) -> Any:
    """What writes the snapshot's manifests. The files are PyIceberg's `DataFile`s."""
    is_first = transaction.table_metadata.current_snapshot() is None
    if not removed and (operation != "overwrite" or is_first):
        producer = transaction._append_snapshot_producer(dict(properties))
    else:
        io = transaction._table.io
        producer = _ReplaceFiles(Operation.OVERWRITE, transaction, io, None, dict(properties))
        if operation == "compact":
            producer.recorded_as = Operation.REPLACE
        elif operation == "delete" and not added:
            producer.recorded_as = Operation.DELETE
    for file in removed:
        producer.delete_data_file(file)
    for file in added:
        producer.append_data_file(file)
    return producer


def stage(producer: Any) -> None:
    """Write its manifests. The transaction then lands directly on its first snapshot, or fails."""
    # The producer's own `commit` would let PyIceberg try again on later snapshots.
    UpdateTableMetadata.commit(producer)
