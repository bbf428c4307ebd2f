"""A Delta and an Iceberg table behind one interface, as frazil and as their libraries use them."""

from pathlib import Path
from urllib.parse import unquote

import deltalake
import pyarrow as pa
from pyiceberg.catalog.sql import SqlCatalog

import frazil as pl


def by_repr(rows):
    """In an order that does not depend on how they are stored. NaN equals NaN."""
    return sorted(map(repr, rows))


class Lake:
    def __init__(self, folder):
        self.folder = Path(folder)

    def rows(self):
        """Both readers must agree on them."""
        ours = self.scan().collect()
        assert by_repr(ours.rows()) == by_repr(pl.DataFrame(self.library_read()).rows())
        return sorted(ours.rows(), key=lambda row: [(v is None, v) for v in row[:2]])

    def upsert(self, rows, on="k", **keywords):
        self.write(rows, "upsert", on=on, **keywords)

    def stored_files(self):
        return {path for path in self.folder.rglob("*.parquet") if "_delta_log" not in path.parts}

    def close(self):
        pass


class Delta(Lake):
    def table(self):
        return deltalake.DeltaTable(self.folder / "t")

    def create(self, rows, partition_by=(), properties=None):
        schema = rows.to_arrow().schema
        deltalake.write_deltalake(
            self.folder / "t",
            schema.empty_table(),
            partition_by=list(partition_by),
            configuration=properties,
        )
        self.write(rows, "append")

    def write(self, rows, mode, schema_mode=None, **keywords):
        options = {"schema_mode": schema_mode}
        rows.lazy().sink_delta(
            self.folder / "t", mode=mode, delta_write_options=options, **keywords
        )

    def delete(self, predicate, **keywords):
        pl.delete_delta(self.folder / "t", predicate, **keywords)

    def compact(self, **keywords):
        pl.compact_delta(self.folder / "t", **keywords)

    def scan(self):
        return pl.scan_delta(self.folder / "t")

    def live_files(self):
        return {Path(unquote(uri)) for uri in self.table().file_uris()}

    def commits(self):
        return self.table().version()

    def library_read(self, condition=None):
        return pa.table(self.table().scan(predicate=condition))

    def library_append(self, rows):
        deltalake.write_deltalake(self.folder / "t", rows.to_arrow(), mode="append")

    def library_upsert(self, rows):
        merger = self.table().merge(
            rows.to_arrow(), "s.k = t.k", source_alias="s", target_alias="t"
        )
        merger.when_matched_update_all().when_not_matched_insert_all().execute()

    def library_delete(self, condition):
        self.table().delete(condition)


class Iceberg(Lake):
    def __init__(self, folder):
        super().__init__(folder)
        self.catalog = SqlCatalog(
            "test", uri=f"sqlite:///{folder}/catalog.db", warehouse=self.folder.as_uri()
        )

    def close(self):
        self.catalog.close()

    def table(self):
        return self.catalog.load_table("n.t")

    def create(self, rows, partition_by=(), properties=None):
        """A partition is a column's name, or that and a transform."""
        self.catalog.create_namespace("n")
        schema = rows.to_arrow().schema
        schema = pa.schema(
            f.with_type(pa.time64("us")) if pa.types.is_time(f.type) else f for f in schema
        )
        table = self.catalog.create_table("n.t", schema, properties=properties or {})
        with table.update_spec() as spec:
            for key in partition_by:
                spec.add_identity(key) if isinstance(key, str) else spec.add_field(*key)
        self.write(rows, "append")

    def write(self, rows, mode, **keywords):
        rows.lazy().sink_iceberg("n.t", mode=mode, catalog=self.catalog, **keywords)

    def delete(self, predicate, **keywords):
        pl.delete_iceberg("n.t", predicate, catalog=self.catalog, **keywords)

    def compact(self, **keywords):
        pl.compact_iceberg("n.t", catalog=self.catalog, **keywords)

    def scan(self):
        return pl.scan_iceberg(self.table())

    def data_files(self):
        return [task.file for task in self.table().scan().plan_files()]

    def live_files(self):
        return {Path(file.file_path.removeprefix("file://")) for file in self.data_files()}

    def commits(self):
        return len(self.table().snapshots())

    def library_read(self, condition="true"):
        return self.table().scan(condition).to_arrow()

    def library_append(self, rows):
        self.table().append(rows.to_arrow())

    def library_upsert(self, rows):
        keys = ", ".join(map(str, rows["k"]))
        self.table().overwrite(rows.to_arrow(), f"k IN ({keys})")

    def library_delete(self, condition):
        self.table().delete(condition)


def just_before_commit(action):
    """A `progress` function. It gets 1 when all files are written, once for each attempt."""
    pending = [action]

    def progress(fraction):
        if fraction == 1 and pending:
            pending.pop()()

    return progress
