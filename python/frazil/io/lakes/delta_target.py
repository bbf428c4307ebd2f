"""A Delta table as the target of a write. `deltalake` makes the commits."""

from __future__ import annotations

import contextlib
import copy
import functools
import json
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self
from urllib.parse import quote, unquote

from frazil import _core
from frazil import datatypes as dt
from frazil.exceptions import InvalidOperationError
from frazil.expr import Expr
from frazil.io.lakes import delta_rules, delta_schema
from frazil.io.lakes.delta_statistics import NULL_PARTITION, Statistics, partition_text
from frazil.io.lakes.fitting import column, leaf_types
from frazil.io.lakes.snapshot import DataFile, Snapshot
from frazil.io.lakes.target import (
    DEFAULT_RETRIES,
    LONGEST_FOLDER,
    Commit,
    Outcome,
    Target,
    conflict,
)
from frazil.io.lakes.target_access import DeltaPlace, through_library
from frazil.series import Series

_DEFAULT_TARGET_BYTES = 100 << 20
_LAST_ID = "delta.columnMapping.maxColumnId"
# What deltalake leaves as it is when it spells a path, beside letters, digits and "_.-~".
_UNESCAPED_IN_LOG = "!$&'()+,/:;=@"


class Layout(NamedTuple):
    """What a table's data files must suit."""

    stored: Any
    keys: list[str]
    configuration: dict[str, str]

    @classmethod
    def of(cls, table: Any) -> Layout:
        """For a `DeltaTable`."""
        metadata, stored = table.metadata(), json.loads(table.schema().to_json())
        return cls(stored, metadata.partition_columns, metadata.configuration)

    def is_on(self, setting: str) -> bool:
        """For a property that is true or false."""
        return str(self.configuration.get(setting)).lower() == "true"

    def is_mapped(self) -> bool:
        """Whether files name their columns otherwise than the table does."""
        return self.configuration.get("delta.columnMapping.mode", "none").lower() != "none"

    def with_column_ids(self) -> Layout:
        """New fields get theirs, if the table has column mapping."""
        if not self.is_mapped():
            return self
        stored, last = delta_schema.with_column_ids(self.stored, int(self.configuration[_LAST_ID]))
        return Layout(stored, self.keys, self.configuration | {_LAST_ID: str(last)})

    def demands(self) -> tuple[Any, ...]:
        """Files that were written for one layout suit another with the same demands."""
        constraints = {k: v for k, v in self.configuration.items() if "delta.constraints." in k}
        flags = self.is_on("delta.appendOnly"), self.is_on("delta.enableChangeDataFeed")
        return self.stored, self.keys, constraints, flags, self.is_mapped()


class DeltaTarget(Target):
    """`table` is None if there is none yet. `options` are those of `write_deltalake`."""

    format_name = "Delta"

    def __init__(
        self, place: DeltaPlace, table: Any, layout: Layout, options: Mapping[str, Any]
    ) -> None:
        self._place, self._table, self._layout, self._options = place, table, layout, options
        self._first_layout = None if table is None else Layout.of(table)
        self._snapshot: Snapshot | None = None
        self.schema = delta_schema.frame_schema(layout.stored)
        retries = getattr(options.get("commit_properties"), "max_commit_retries", None)
        self.retries = DEFAULT_RETRIES if retries is None else retries
        if table is not None:
            delta_rules.check_features(table.protocol(), layout.stored)
        fields = {field["name"]: field for field in layout.stored["fields"]}
        self._is_mapped = layout.is_mapped()
        self._key_names = [
            delta_schema.physical_name(fields[k], self._is_mapped) for k in layout.keys
        ]
        self._in_files = layout.stored | {"fields": [fields[n] for n in self.stored_columns()]}
        self._parquet = _parquet_options(layout, options.get("writer_properties"))

    def snapshot(self) -> Snapshot | None:
        if self._snapshot is None and self._table is not None:
            self._snapshot = self._place.snapshot_of(self._table)
        return self._snapshot

    def partition_keys(self) -> list[Expr]:
        # Files do not hold these columns, and as numbers the two zeros would be one key.
        return [
            column(key).cast(dt.String).str.replace("inf", "Infinity")
            if self.schema[key].is_float()
            else column(key)
            for key in self._layout.keys
        ]

    def partition_of(self, keys: Sequence[Series]) -> tuple[Any, ...]:
        return tuple(map(partition_text, map(Series.alias, keys, self._layout.keys)))

    def stored_columns(self) -> list[str]:
        return [name for name in self.schema if name not in self._layout.keys]

    def place_file(self, name: str, partition: tuple[Any, ...]) -> str:
        folders = [
            f"{quote(key, '')}={NULL_PARTITION if text is None else quote(text, '')}"
            for key, text in zip(self._key_names, partition, strict=True)
        ]
        fitting = [folder for folder in folders if len(folder) <= LONGEST_FOLDER]
        return "/".join([self._place.root, *fitting, f"part-{name}"])

    def writing_options(self) -> dict[str, Any]:
        in_files = delta_schema.as_in_files(self._in_files, self._is_mapped)
        return self._parquet | {
            "arrow_schema": delta_schema.for_deltalake(in_files).to_arrow(),
            "storage_options": self._place.engine_options,
        }

    def engine_location(self, url: str) -> object:
        if self._place.is_within_reach():
            return url
        # The public stream is pyarrow's, whose buffers the one within does not take.
        open_stream = self._storage._handler.open_output_stream
        return through_library(url, lambda: contextlib.closing(open_stream(self._relative(url))))

    def target_bytes(self) -> int:
        setting = str(self._layout.configuration.get("delta.targetFileSize", "")).lower()
        digits = setting.rstrip("kmgb")
        own = int(digits) << 10 * "bkmg".find(setting[len(digits) :][:1]) if digits.isdigit() else 0
        return self._options.get("target_file_size") or own or _DEFAULT_TARGET_BYTES

    def remove_file(self, url: str) -> None:
        if self._place.is_within_reach():
            _core.remove_file(url, self._place.engine_options)
        else:
            self._storage.delete_file(self._relative(url))

    @functools.cached_property
    def _storage(self) -> Any:
        from deltalake.fs import DeltaStorageHandler

        return DeltaStorageHandler(self._place.url, self._place.library_options())

    def _relative(self, url: str) -> str:
        return url.removeprefix(self._place.root + "/")

    def check_removal(self, is_partial: bool) -> None:
        if self._table is None:
            return
        if self._layout.is_on("delta.appendOnly"):
            raise InvalidOperationError(
                "the Delta table is append-only (delta.appendOnly), so no row may be replaced or "
                "deleted"
            )
        if is_partial:
            self.check_change_feed()

    def check_change_feed(self) -> None:
        """deltalake cannot commit the files that tell such a table's readers which rows changed."""
        if self._layout.is_on("delta.enableChangeDataFeed"):
            raise delta_rules.OnlyDeltalakeCan(
                "cannot change single rows of a Delta table with the feature "
                "changeDataFeed; use mode='merge', or `DeltaTable.delete`"
            )

    def removed_with(self, files: Sequence[DataFile]) -> list[DataFile]:
        others = []
        if any(file.deletes for file in files):
            given = {file.path for file in files}
            others = [file for file in self._partitions_of(files)[1] if file.path not in given]
            self.check_removal(is_partial=bool(others))
        for logged in (file.entry for file in [*files, *others]):
            if quote(unquote(logged), _UNESCAPED_IN_LOG) != logged:
                raise NotImplementedError(
                    f"cannot remove the file {logged!r}: deltalake would escape its name otherwise "
                    "than the log does, and so leave its rows in the table"
                )
        return others

    def _partitions_of(self, files: Sequence[DataFile]) -> tuple[Any, Sequence[DataFile]]:
        """A filter that covers the files' partitions, and all files that it selects.

        A file with a deletion vector can be removed only by such a filter: deltalake's
        `RemoveAction` cannot name the vector, and would leave the file in the table.
        """
        filters, selected = [], self.files()
        for key in self._layout.keys:
            values = {file.partition[key] for file in files}
            dtype = self.schema[key]
            if None not in values and (dtype.is_integer() or dtype in (dt.String, dt.Date)):
                filters.append((key, "in", list(map(str, values))))
                selected = [file for file in selected if file.partition[key] in values]
        if filters and len(self._table.file_uris(file_pruning_predicate=filters)) == len(selected):
            return filters, selected
        return None, self.files()

    def has_own_changes(self) -> bool:
        return self._table is None or self._evolves() or bool(self._transactions())

    def _evolves(self) -> bool:
        return bool(self._layout.stored != Layout.of(self._table).stored)

    def _transactions(self) -> list[Any]:
        return getattr(self._options.get("commit_properties"), "app_transactions", None) or []

    def commit(self, commit: Commit) -> None:
        from deltalake import CommitProperties
        from deltalake.transaction import RemoveAction, create_table_with_add_actions

        has_vectors = any(file.deletes for file in commit.removed)
        changes_data = commit.operation != "compact" or has_vectors
        actions = self._additions(commit, changes_data)
        noted = getattr(self._options.get("commit_properties"), "custom_metadata", None) or {}
        noted = noted | {"frazilOperation": commit.operation}  # deltalake calls them all "WRITE".
        how: dict[str, Any] = {
            # Without retries, it commits directly after the version that it has, or not at all.
            "commit_properties": CommitProperties(noted, 0, self._transactions() or None),
            "post_commithook_properties": self._options.get("post_commithook_properties"),
        }
        schema, keys = delta_schema.for_deltalake(self._layout.stored), self._layout.keys
        if self._table is None:
            named = {
                key: self._options.get(key) for key in ("name", "description", "configuration")
            }
            named["storage_options"] = self._place.library_options()
            create_table_with_add_actions(
                self._place.url, schema, actions, "error", keys, **named, **how
            )
            return
        self._table = self._place.with_fresh_keys(self._table)
        self._prepare_evolution()
        write = self._table.create_write_transaction
        if commit.operation == "overwrite" and len(commit.removed) == len(self.files()):
            write(actions, "overwrite", schema, keys, **how)
        elif has_vectors:
            write(actions, "overwrite", schema, keys, self._partitions_of(commit.removed)[0], **how)
        elif self._evolves() and not commit.removed:
            write(actions, "overwrite", schema, keys, self._selecting_nothing(), **how)
        else:
            if self._evolves():
                alone = CommitProperties(max_commit_retries=0)
                write(
                    [],
                    "overwrite",
                    schema,
                    keys,
                    self._selecting_nothing(),
                    commit_properties=alone,
                )
                self._table.load_as_version(self._table.version() + 1)
            now = int(time.time() * 1000)
            for file in commit.removed:
                actions.append(RemoveAction(unquote(file.entry), changes_data, now, file.size))
            write(actions, "append", schema, keys, **how)

    def _selecting_nothing(self) -> Any:
        """deltalake takes a new schema only with an overwrite. This filter spares all files."""
        fields = Layout.of(self._table).stored["fields"]
        for name in (field["name"] for field in fields if isinstance(field["type"], str)):
            with contextlib.suppress(Exception):
                if not self._table.file_uris(file_pruning_predicate=[(name, "in", [])]):
                    return [(name, "in", [])]
        raise NotImplementedError("cannot add columns to a Delta table that has no flat column")

    def _additions(self, commit: Commit, changes_data: bool) -> list[Any]:
        from deltalake.transaction import AddAction

        statistics = Statistics(self._in_files, self._is_mapped, self._layout.configuration)
        now = int(time.time() * 1000)
        return [
            AddAction(
                self._relative(file.url),
                file.size,
                dict(zip(self._key_names, file.partition, strict=True)),
                now,
                changes_data,
                statistics.of(file),
            )
            for file in commit.added
        ]

    def _prepare_evolution(self) -> None:
        """A new schema may need a feature or column ids. Those get commits that change no row."""
        from deltalake import CommitProperties, TableFeatures

        table, alone = self._table, CommitProperties(max_commit_retries=0)
        protocol = table.protocol()
        needs_feature = any(
            leaf == dt.Datetime and leaf.time_zone is None
            for leaf in leaf_types(dt.Struct(self.schema))
        )
        if (
            self._evolves()
            and needs_feature
            and "timestampNtz" not in (protocol.writer_features or ())
        ):
            features = [TableFeatures.TimestampWithoutTimezone]
            if protocol.writer_features is None:  # deltalake would drop these in the upgrade.
                features += [TableFeatures.AppendOnly, TableFeatures.Invariants]
            table.alter.add_feature(features, True, commit_properties=alone)
        last_id = self._layout.configuration.get(_LAST_ID)
        if self._is_mapped and int(last_id or 0) > int(
            table.metadata().configuration.get(_LAST_ID, 0)
        ):
            table.alter.set_table_properties({_LAST_ID: last_id}, False, commit_properties=alone)

    def outcome(self, commit: Commit, error: Exception) -> Outcome:
        now = self._place.open()
        before = -1 if self._table is None else self._table.version()
        if now is None or now.version() <= before:
            # A request to an object store may still be under way.
            return Outcome.UNKNOWN if "://" in self._place.root else Outcome.REFUSED
        # A commit that adds no file does no harm if it is made twice.
        ours = {file.url.rpartition("/")[2] for file in commit.added[:1]}
        if now.version() > before + 1:
            now = self._place.open_existing(before + 1)
        if any(uri.rpartition("/")[2] in ours for uri in now.file_uris()):
            return Outcome.LANDED
        return Outcome.OVERTAKEN

    def latest(self) -> Self:
        table = self._place.open()
        if table is None or (self._table and table.metadata().id != self._table.metadata().id):
            raise conflict("another writer replaced the Delta table")
        suited = [layout.demands() for layout in (self._first_layout, self._layout) if layout]
        if Layout.of(table).demands() not in suited:
            raise conflict("another writer changed the Delta table's schema, partitions or rules")
        for name in (transaction.app_id for transaction in self._transactions()):
            if table.transaction_version(name) != (
                self._table and self._table.transaction_version(name)
            ):
                raise conflict(f"another writer committed a transaction of {name!r}")
        delta_rules.check_features(table.protocol(), self._layout.stored)
        later = copy.copy(self)
        later._table, later._snapshot = table, None
        return later


def _parquet_options(layout: Layout, properties: Any) -> dict[str, Any]:
    """From the table's codec, and from deltalake's `WriterProperties`."""
    given = {
        name: value
        for name, value in getattr(properties, "__dict__", {}).items()
        if value is not None
    }
    default = layout.configuration.get("delta.parquet.compression.codec", "snappy")
    codec, _, level = given.pop("compression", default).lower().rstrip(")").partition("(")
    options = {
        "compression": {"none": "uncompressed", "lz4_raw": "lz4"}.get(codec, codec),
        "compression_level": int(level) if level else None,
        "row_group_size": given.pop("max_row_group_size", None),
        "data_page_size": given.pop("data_page_size_limit", None),
    }
    if given:
        raise delta_rules.OnlyDeltalakeCan(f"the writer property `{min(given)}` is not supported")
    return options
