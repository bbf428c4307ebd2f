"""One version of a Delta table, from the files that `deltalake` lists."""

from __future__ import annotations

import array
import base64
import json
import re
import uuid
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import unquote

from frazil import datatypes as dt
from frazil.dataframe import DataFrame
from frazil.exceptions import ComputeError
from frazil.expr import Expr
from frazil.io.lakes import delta_bounds, store_options
from frazil.io.lakes.delta_opening import WithheldProvider, open_table, schema_of, with_keys
from frazil.io.lakes.delta_schema import physical_name
from frazil.io.lakes.listing import Columns, Deletes, DeletionVector, FieldIdentity, Listing
from frazil.io.lakes.snapshot import DataFile, Snapshot
from frazil.series import Series
from frazil.storage.credentials import Place, hidden_in_errors
from frazil.storage.files import for_engine
from frazil.storage.providers import ProviderChoice

_READER_FEATURES = {
    "columnMapping", "deletionVectors", "timestampNtz", "timestampNanos", "typeWidening",
    "v2Checkpoint", "vacuumProtocolCheck", "variantType", "variantShredding",
}  # fmt: skip
# Z85 is Base 85 with other letters. These are the ones that differ from Python's.
_Z85_TO_BASE_85 = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#",
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~",
)
_UUID_LETTERS = 20
# How deltalake spells the bytes of a partition. It does not read them back.
_ESCAPED_BYTES = re.compile(rb"(?:\\u00[0-9A-F]{2})+")


class _Log(NamedTuple):
    columns: Columns
    fields: dict[str, Any]  # By column, as the log's schema has them.
    is_mapped: bool
    adds: DataFrame


def _read_log(table: Any) -> _Log:
    protocol = table.protocol()
    features = {name.removesuffix("-preview") for name in protocol.reader_features or ()}
    if unknown := sorted(features - _READER_FEATURES):
        raise NotImplementedError(f"the Delta reader feature {unknown[0]!r} is not supported")
    mode = "none"
    if protocol.min_reader_version == 2 or "columnMapping" in features:
        mode = table.metadata().configuration.get("delta.columnMapping.mode", "none").lower()
    if mode not in ("none", "name", "id"):
        raise NotImplementedError(f"Delta's column mapping mode {mode!r} is not supported")

    def parts_of(kind: Any) -> list[FieldIdentity]:
        if kind == "variant" and "variantShredding" in features:
            raise NotImplementedError(
                "the Delta reader feature 'variantShredding' is not supported"
            )
        if kind == "variant":
            return [FieldIdentity(stored_names=[name]) for name in ("metadata", "value")]
        if isinstance(kind, str):
            return []
        if kind["type"] == "struct":
            return list(map(identity_of, kind["fields"]))
        if kind["type"] == "array":
            return [FieldIdentity(parts=parts_of(kind["elementType"]))]
        pair = [FieldIdentity(parts=parts_of(kind[part])) for part in ("keyType", "valueType")]
        return [FieldIdentity(parts=pair)]

    def identity_of(field: dict[str, Any]) -> FieldIdentity:
        notes = field["metadata"]
        return FieldIdentity(
            id=int(notes["delta.columnMapping.id"]) if mode == "id" else None,
            stored_names=[physical_name(field, mode != "none")],
            parts=parts_of(field["type"]),
        )

    fields = json.loads(table.schema().to_json())["fields"]
    columns = Columns(schema_of(table), list(map(identity_of, fields)), ignores_case=True)
    by_name = {field["name"]: field for field in fields}
    adds = DataFrame(table.get_add_actions())
    if "partition" in adds:
        keys = DataFrame(list(map(_unescaped, adds["partition"].struct.unnest())))
        adds = adds.with_columns(keys.to_struct("partition"))
    return _Log(columns, by_name, mode != "none", adds)


def _unescaped(key: Series) -> Series:
    if key.dtype != dt.Binary:
        return key
    values = [
        bytes.fromhex(value.decode().replace("\\u00", ""))
        if value and _ESCAPED_BYTES.fullmatch(value)
        else value
        for value in key
    ]
    return Series(key.name, values, dt.Binary)


def _engine_path(uri: str) -> str:
    """The log spells places as URIs, and the engine takes their names as they are."""
    path = unquote(uri)
    return "/" + path.removeprefix("file:").lstrip("/") if path.startswith("file:") else path


def _is_absolute(uri: str) -> bool:
    return uri.startswith(("/", "file:/")) or "://" in uri


def _deletion_vector(root: str, described: dict[str, Any]) -> DeletionVector:
    kind, text = described["storageType"], described["pathOrInlineDv"]
    vector = DeletionVector(described["sizeInBytes"], described["cardinality"])
    try:
        if kind == "i":
            held = base64.b85decode(text.translate(_Z85_TO_BASE_85))
            return vector._replace(held=held[: vector.size])
        if kind == "u":
            folder, letters = text[:-_UUID_LETTERS], text[-_UUID_LETTERS:]
            name = uuid.UUID(bytes=base64.b85decode(letters.translate(_Z85_TO_BASE_85)))
            path = "/".join(filter(None, (root, folder, f"deletion_vector_{name}.bin")))
        elif kind == "p":
            path = _engine_path(text)
        else:
            raise NotImplementedError(
                f"deletion vectors of storage type {kind!r} are not supported"
            )
    except ValueError as error:
        raise ComputeError(f"the Delta log has a damaged deletion vector: {error}") from None
    # The file's first byte is its version.
    return vector._replace(path=path, offset=described["offset"] or 1)


class DeltaSnapshot(Snapshot):
    """Stored plans name this class."""

    format = "delta"

    def __init__(
        self,
        place: Place,
        provider: ProviderChoice,
        table_id: str,
        version: int,
        is_pinned: bool,
        order: bytes | None = None,
    ) -> None:
        self._place, self._provider, self._table_id, self._order = place, provider, table_id, order
        self.location, self.version, self.is_pinned = place.url, version, is_pinned

    @classmethod
    def of(
        cls,
        table: Any,
        options: Mapping[str, Any] | None,
        provider: ProviderChoice,
        is_pinned: bool,
    ) -> DeltaSnapshot:
        """Of a `DeltaTable` at the version that it has loaded. The table is not kept."""
        place = Place(table.table_uri, options)
        snapshot = cls(place, provider, table.metadata().id, table.version(), is_pinned)
        snapshot._log = _read_log(table)
        return snapshot

    def __reduce__(self) -> tuple[Any, ...]:
        # A later checkpoint may list the same files in another order, and the tasks on a cluster
        # must agree on it. So each file's rank among the sorted paths is stored.
        if self._order is None:
            self._order = array.array("I", self._log.adds["path"].arg_sort().arg_sort()).tobytes()
        provider = WithheldProvider(self._provider) if callable(self._provider) else self._provider
        state = self._table_id, self.version, self.is_pinned, self._order
        return type(self), (self._place, provider, *state)

    @cached_property
    def _log(self) -> _Log:
        place = with_keys(self._place, self._provider)
        with hidden_in_errors(place.url, place.options):
            table = open_table(place, self.version, {})
            if table.metadata().id != self._table_id:
                raise ComputeError(
                    f"the Delta table at {self.location!r} was replaced by another since this scan "
                    "was made; scan it anew"
                )
            log = _read_log(table)
        return log._replace(adds=log.adds.sort("path")[list(array.array("I", self._order or b""))])

    @property
    def columns(self) -> Columns:
        """Its schema, with what identifies each field."""
        return self._log.columns

    @cached_property
    def storage_options(self) -> dict[str, str]:
        """For the engine to reach its files with."""
        return for_engine(
            store_options.to_read(store_options.from_deltalake(self._place.options)), self._provider
        )

    @cached_property
    def files(self) -> list[DataFile]:
        """All the live ones."""
        adds, listing = self._log.adds, self._without_bounds
        absent = [None] * adds.height
        partitions = adds.get_column("partition", default=None)
        return [
            DataFile(path, size, rows, partition or {}, (deletes.vector,) if deletes else (), entry)
            for path, size, rows, partition, deletes, entry in zip(
                listing.paths,
                listing.sizes,
                adds["num_records"],
                absent if partitions is None else partitions,
                listing.deletes or absent,
                adds["path"],
                strict=True,
            )
        ]

    def listing(self, filters: list[Expr], tested: list[str]) -> Listing:
        """All files, since the log has been read whole."""
        log, bounds = self._log, {}
        for name in tested:
            stored_name = physical_name(log.fields[name], log.is_mapped)
            is_widened = "delta.typeChanges" in log.fields[name]["metadata"]
            found = delta_bounds.of(log.adds, stored_name, log.columns.types[name], is_widened)
            if found is not None:
                bounds[name] = found
        return self._without_bounds._replace(bounds=bounds)

    @cached_property
    def _without_bounds(self) -> Listing:
        adds, root = self._log.adds, _engine_path(self.location).rstrip("/")
        paths = [
            _engine_path(uri) if _is_absolute(uri) else f"{root}/{unquote(uri)}"
            for uri in adds["path"]
        ]
        live_rows = adds["num_records"]
        deletes = []
        if "deletion_vector" in adds:
            vectors = adds["deletion_vector"]
            live_rows = live_rows - vectors.struct.field("cardinality").fill_null(0)
            deletes = [each and Deletes(_deletion_vector(root, each)) for each in vectors]
        if (live_rows < 0).any():
            raise ComputeError("the Delta log deletes more rows from a file than that has")
        keys = adds["partition"].struct.unnest() if "partition" in adds else ()
        partitions = {key.name: (key.cast(self.columns.types[key.name]), None) for key in keys}
        return Listing(
            Series(paths, dtype=dt.String),
            adds["size_bytes"],
            live_rows,
            dict(partitions),
            {},
            deletes,
        )
