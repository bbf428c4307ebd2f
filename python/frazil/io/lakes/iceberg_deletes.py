"""Which of an Iceberg snapshot's delete files apply to each data file.

The rules are those under "Scan Planning" in Iceberg's specification.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

from frazil._extras import require
from frazil.exceptions import ComputeError
from frazil.io.lakes.iceberg_fields import columns_of
from frazil.io.lakes.iceberg_manifests import EQUALITY_DELETES, DeleteEntry, Entry, engine_path
from frazil.io.lakes.listing import Columns, Deletes, DeletionVector, EqualitySet

# A vector's blob also holds its length and its checksum.
_FRAME_BYTES = 8


def _partition_of(entry: Entry) -> Hashable:
    # As text, NaN equals NaN.
    return entry.spec_id, repr(entry.partition)


def _may_name(delete: DeleteEntry, path: bytes) -> bool:
    lower, upper = delete.paths
    return (lower is None or lower <= path) and (upper is None or path[: len(upper)] <= upper)


class DeleteIndex:
    """Numbers the delete files as a listing does."""

    def __init__(self, deletes: list[DeleteEntry], metadata: Any, schema: Any) -> None:
        self._schemas = [schema, *reversed(metadata.schemas)]
        self._metadata = metadata
        self.position_files: list[tuple[str, int]] = []
        self.equality_sets: list[EqualitySet] = []
        self._vectors: dict[bytes | None, DeleteEntry] = {}
        # By the one data file that they name, or else by partition.
        self._positions: dict[Hashable, list[tuple[int, DeleteEntry]]] = defaultdict(list)
        # By partition, or None for the whole table; and then by key columns.
        self._sets: dict[Hashable, dict[tuple[int, ...], int]] = defaultdict(dict)
        self._keys: dict[tuple[int, ...], Columns] = {}
        self._unpartitioned = {
            number
            for number, spec in metadata.specs().items()
            if all(str(field.transform) == "void" for field in spec.fields)
        }
        for delete in deletes:
            if delete.content == EQUALITY_DELETES:
                self._add_equalities(delete)
            elif delete.blob is not None:
                self._add_vector(delete)
            else:
                self._add_positions(delete)
        self._latest = [max(each.sequence_numbers) for each in self.equality_sets]

    def _add_vector(self, delete: DeleteEntry) -> None:
        target = delete.paths[0]
        if target is None or None in (delete.blob or ()) or target in self._vectors:
            raise ComputeError(
                f"a deletion vector in {delete.entry.logged_path!r} is not the only one of its "
                "data file, or the manifest lacks its place"
            )
        self._vectors[target] = delete

    def _add_positions(self, delete: DeleteEntry) -> None:
        lower, upper = delete.paths
        # Equal bounds that were cut short name no file.
        is_single = lower is not None and lower == upper and lower.endswith(b".parquet")
        scope = lower if is_single else _partition_of(delete.entry)
        self._positions[scope].append((len(self.position_files), delete))
        self.position_files.append((engine_path(delete.entry.logged_path), delete.entry.size))

    def _add_equalities(self, delete: DeleteEntry) -> None:
        entry, ids = delete.entry, delete.equality_ids
        sets = self._sets[None if entry.spec_id in self._unpartitioned else _partition_of(entry)]
        if ids not in sets:
            sets[ids] = len(self.equality_sets)
            self.equality_sets.append(EqualitySet(self._key_columns(ids, entry), [], []))
        known = self.equality_sets[sets[ids]]
        known.files.append((engine_path(entry.logged_path), entry.size))
        known.sequence_numbers.append(entry.sequence_number)

    def _key_columns(self, ids: tuple[int, ...], entry: Entry) -> Columns:
        if ids not in self._keys:
            # The deletes still apply after a key column has been dropped.
            schema = next((each for each in self._schemas if set(ids) <= each.field_ids), None)
            if schema is None or not ids:
                raise ComputeError(
                    f"the equality deletes in {entry.logged_path!r} compare the fields "
                    f"{list(ids)}, which no schema of the table has"
                )
            keys = require("pyiceberg.schema", "iceberg").prune_columns(schema, set(ids))
            self._keys[ids] = columns_of(keys, self._metadata)
        return self._keys[ids]

    def deletes_of(self, data: Entry) -> Deletes | None:
        """None if it has none."""
        path, partition, number = (
            data.logged_path.encode(),
            _partition_of(data),
            data.sequence_number,
        )
        sets = [
            each
            for scope in (None, partition)
            for each in self._sets.get(scope, {}).values()
            if self._latest[each] > number
        ]
        vector, positions = None, []
        found = self._vectors.get(path)
        # A vector takes in all the earlier deletes by position.
        if found is not None and found.blob is not None and found.entry.sequence_number >= number:
            (offset, size), file = found.blob, found.entry
            place = engine_path(file.logged_path)
            vector = DeletionVector(
                max(size - _FRAME_BYTES, 0), file.rows, place, file.size, offset
            )
        else:
            positions = [
                each
                for scope in (path, partition)
                for each, delete in self._positions.get(scope, ())
                if delete.entry.sequence_number >= number and _may_name(delete, path)
            ]
        if vector is None and not positions and not sets:
            return None
        return Deletes(vector, positions, data.logged_path, sets, number)

    def names_of(self, deletes: Deletes | None) -> tuple[Hashable, ...]:
        """As a `DataFile` has them."""
        if deletes is None:
            return ()
        paths = [self.position_files[each][0] for each in deletes.position_files]
        for each in deletes.equality_sets:
            _, files, numbers = self.equality_sets[each]
            later = (number > deletes.sequence_number for number in numbers)
            paths += [file[0] for file, applies in zip(files, later, strict=True) if applies]
        return (*sorted(paths), *([deletes.vector] if deletes.vector else ()))
