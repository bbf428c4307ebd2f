"""Delta and Iceberg tables written from the formats' specifications, with what no library writes."""

import base64
import itertools
import json
import struct
import uuid
import zlib

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
from pyroaring import BitMap64

_BASE_85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
_Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"


def z85(data):
    return base64.b85encode(data, pad=True).decode().translate(str.maketrans(_BASE_85, _Z85))


def vector_of(rows):
    bitmap = BitMap64(rows)
    bitmap.run_optimize()
    return struct.pack("<I", 1681511377) + bitmap.serialize()


def framed(vector):
    return struct.pack(">I", len(vector)) + vector + struct.pack(">I", zlib.crc32(vector))


def with_id(name, kind, number, nullable=True):
    return pa.field(name, kind, nullable, {"PARQUET:field_id": str(number)})


def table_of(*columns):
    """From pairs of a field and its values."""
    return pa.table([values for _, values in columns], pa.schema([field for field, _ in columns]))


def delta_field(name, kind, number=None, **notes):
    if number is not None:
        notes |= {
            "delta.columnMapping.id": number,
            "delta.columnMapping.physicalName": f"c{number}",
        }
    return {"name": name, "type": kind, "nullable": True, "metadata": notes}


class DeltaLog:
    def __init__(self, folder, fields, features=(), partition_by=(), mapping=None):
        self.folder, self._numbers = folder, itertools.count()
        (folder / "_delta_log").mkdir(parents=True)
        settings = {"delta.columnMapping.mode": mapping, "delta.columnMapping.maxColumnId": "99"}
        features = [*features, *["columnMapping"] * bool(mapping)]
        protocol = {"minReaderVersion": 3, "minWriterVersion": 7}
        protocol |= {"readerFeatures": features, "writerFeatures": features}
        table = {"id": str(uuid.uuid4()), "format": {"provider": "parquet", "options": {}}}
        table["schemaString"] = json.dumps({"type": "struct", "fields": fields})
        table |= {"partitionColumns": partition_by, "configuration": settings if mapping else {}}
        self.commit({"protocol": protocol}, {"metaData": table})

    def commit(self, *actions):
        version = len(list(self.folder.glob("_delta_log/*.json")))
        (self.folder / f"_delta_log/{version:020}.json").write_text(
            "\n".join(map(json.dumps, actions))
        )

    def write(self, rows, partition=None, statistics=None, **options):
        """The add action of a new file."""
        path = self.folder / f"{next(self._numbers)}.parquet"
        pq.write_table(rows, path, **{"store_schema": False} | options)
        add = {"path": path.name, "size": path.stat().st_size, "partitionValues": partition or {}}
        add["stats"] = json.dumps({"numRecords": len(rows)} | (statistics or {}))
        return add | {"modificationTime": 0, "dataChange": True}

    def append(self, *arguments, **options):
        add = self.write(*arguments, **options)
        self.commit({"add": add})
        return add

    def describe_vector(self, rows, storage="u"):
        vector = vector_of(rows)
        described = {"storageType": storage, "sizeInBytes": len(vector), "cardinality": len(rows)}
        if storage == "i":
            return described | {"pathOrInlineDv": z85(vector)}
        name = uuid.uuid4()
        path = self.folder / "d v" / f"deletion_vector_{name}.bin"
        if storage == "u":
            path = self.folder / "ab" / path.name
        path.parent.mkdir(exist_ok=True)
        other = b"\1" + framed(vector_of([0]))
        path.write_bytes(other + framed(vector))
        place = "ab" + z85(name.bytes) if storage == "u" else path.as_uri()
        return described | {"pathOrInlineDv": place, "offset": len(other)}

    def delete(self, add, rows, storage="u", **changes):
        """Gives a file a deletion vector, and returns its new add action."""
        changed = add | {"deletionVector": self.describe_vector(rows, storage) | changes}
        kept = {name: add[name] for name in ("path", "deletionVector") if name in add}
        self.commit({"remove": kept | {"dataChange": True}}, {"add": changed})
        return changed


def iceberg_field(number, name, kind, **more):
    return {"id": number, "name": name, "type": kind, "required": False} | more


def _record(name, *fields):
    def described(number, name, kind, is_optional=False):
        field = {"field-id": number, "name": name, "type": kind}
        return field | ({"type": ["null", kind], "default": None} if is_optional else {})

    return {"type": "record", "name": name, "fields": [described(*field) for field in fields]}


def _by_field_id(key_id, kind):
    pairs = _record(f"k{key_id}", (key_id, "key", "int"), (key_id + 1, "value", kind))
    return {"type": "array", "logicalType": "map", "items": pairs}


_MANIFEST_LIST = _record(
    "manifest_file",
    (500, "manifest_path", "string"), (501, "manifest_length", "long"),
    (502, "partition_spec_id", "int"), (517, "content", "int"), (515, "sequence_number", "long"),
    (516, "min_sequence_number", "long"), (503, "added_snapshot_id", "long"),
    (504, "added_files_count", "int"), (505, "existing_files_count", "int"),
    (506, "deleted_files_count", "int"), (512, "added_rows_count", "long"),
    (513, "existing_rows_count", "long"), (514, "deleted_rows_count", "long"),
)  # fmt: skip


def _manifest_schema(partition_fields):
    file = _record(
        "r2",
        (134, "content", "int"), (100, "file_path", "string"), (101, "file_format", "string"),
        (102, "partition", _record("r102", *partition_fields)), (103, "record_count", "long"),
        (104, "file_size_in_bytes", "long"),
        (125, "lower_bounds", _by_field_id(126, "bytes"), True),
        (128, "upper_bounds", _by_field_id(129, "bytes"), True),
        (131, "key_metadata", "bytes", True),
        (135, "equality_ids", {"type": "array", "items": "int", "element-id": 136}, True),
        (143, "referenced_data_file", "string", True), (144, "content_offset", "long", True),
        (145, "content_size_in_bytes", "long", True),
    )  # fmt: skip
    return _record(
        "manifest_entry",
        (0, "status", "int"), (1, "snapshot_id", "long", True), (3, "sequence_number", "long", True),
        (4, "file_sequence_number", "long", True), (2, "data_file", file),
    )  # fmt: skip


class IcebergLog:
    """Spec 0 has no partitions, and spec 1 has the column `partition_by`, of longs or strings."""

    def __init__(self, folder, fields, partition_by=None, version=2, **properties):
        self.folder, self._numbers, self._manifests = folder, itertools.count(), []
        folder.mkdir(exist_ok=True)
        self._key = next((field for field in fields if field["name"] == partition_by), None)
        keys = [{"source-id": self._key["id"], "field-id": 1000, "name": partition_by, "transform": "identity"}] if self._key else []  # fmt: skip
        self._metadata = {
            "format-version": version, "table-uuid": str(uuid.uuid4()), "location": str(folder),
            "last-sequence-number": 0, "last-updated-ms": 0, "last-column-id": 99, "schemas": [],
            "partition-specs": [{"spec-id": 0, "fields": []}, {"spec-id": 1, "fields": keys}],
            "default-spec-id": 0, "last-partition-id": 1000, "properties": properties,
            "sort-orders": [{"order-id": 0, "fields": []}], "default-sort-order-id": 0,
            "snapshots": [], "next-row-id": 0,
        }  # fmt: skip
        self.evolve(fields)

    def evolve(self, fields):
        number = self._metadata["current-schema-id"] = len(self._metadata["schemas"])
        self._metadata["schemas"].append({"type": "struct", "schema-id": number, "fields": fields})
        self._save()

    def _new_path(self, suffix):
        return self.folder / f"{next(self._numbers)}.{suffix}"

    def _save(self):
        self.path = str(path := self._new_path("metadata.json"))
        path.write_text(json.dumps(self._metadata))

    def data(self, rows, partition=(), **more):
        """A new file's entry. `partition` is empty for spec 0, and else holds the key's value."""
        pq.write_table(
            rows, path := self._new_path("parquet"), row_group_size=more.pop("group", None)
        )
        return self._entry(path, len(rows), partition) | more

    def _entry(self, path, rows, partition):
        return {
            "content": 0, "file_path": f"file://{path}", "file_format": "PARQUET",
            "partition": {self._key["name"]: partition[0]} if partition else {},
            "record_count": rows, "file_size_in_bytes": path.stat().st_size,
        }  # fmt: skip

    def positions(self, pairs, partition=(), **more):
        """From pairs of a data file's entry and a row of it."""
        rows = table_of(
            (with_id("file_path", pa.string(), 2147483546), [f["file_path"] for f, _ in pairs]),
            (with_id("pos", pa.int64(), 2147483545), [row for _, row in pairs]),
        )
        return self.data(rows, partition, content=1, **more)

    def equalities(self, rows, ids, partition=()):
        return self.data(rows, partition, content=2, equality_ids=ids)

    def vectors(self, pairs):
        """The entries of one Puffin file, from pairs of a data file's entry and rows of it."""
        body, blobs = b"PFA1", []
        for data, rows in pairs:
            blob = framed(vector_of(rows))
            notes = {"referenced-data-file": data["file_path"], "cardinality": str(len(rows))}
            blobs.append({"type": "deletion-vector-v1", "fields": [], "properties": notes})
            blobs[-1] |= {"snapshot-id": -1, "sequence-number": -1}
            blobs[-1] |= {"offset": len(body), "length": len(blob)}
            body += blob
        footer = json.dumps({"blobs": blobs, "properties": {}}).encode()
        path = self._new_path("puffin")
        path.write_bytes(body + b"PFA1" + footer + struct.pack("<II", len(footer), 0) + b"PFA1")
        return [
            self._entry(path, len(rows), list(data["partition"].values()))
            | {"content": 1, "file_format": "PUFFIN", "referenced_data_file": data["file_path"]}
            | {"content_offset": blob["offset"], "content_size_in_bytes": blob["length"]}
            for (data, rows), blob in zip(pairs, blobs)
        ]

    def commit(self, *files):
        """Returns the snapshot's id. The files are listed after the earlier ones."""
        number = self._metadata["last-sequence-number"] = len(self._metadata["snapshots"]) + 1
        for (is_delete, spec), group in itertools.groupby(
            files, lambda file: (file["content"] > 0, len(file["partition"]))
        ):
            keys = [(1000, self._key["name"], self._key["type"], True)] if spec else []
            entries = [{"status": 1, "data_file": file} for file in group]
            with open(path := self._new_path("avro"), "wb") as out:
                fastavro.writer(out, _manifest_schema(keys), entries)
            self._manifests.append(
                dict.fromkeys((field["name"] for field in _MANIFEST_LIST["fields"]), 0)
                | {"manifest_path": str(path), "manifest_length": path.stat().st_size}
                | {
                    "partition_spec_id": spec,
                    "content": int(is_delete),
                    "added_snapshot_id": number,
                }
                | {"sequence_number": number, "min_sequence_number": number}
                | {"added_files_count": len(entries)}
            )
        with open(path := self._new_path("avro"), "wb") as out:
            fastavro.writer(out, _MANIFEST_LIST, self._manifests)
        snapshot = {"snapshot-id": number, "sequence-number": number, "timestamp-ms": number}
        snapshot |= {"manifest-list": str(path), "summary": {"operation": "overwrite"}}
        self._metadata["snapshots"].append(
            snapshot | {"schema-id": self._metadata["current-schema-id"]}
        )
        self._metadata["current-snapshot-id"] = number
        self._save()
        return number
