"""Writing, upserting, deleting from and compacting a Delta table."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from frazil import datatypes as dt
from frazil._extras import require
from frazil._keywords import check_choice, check_count
from frazil.exceptions import ColumnNotFoundError, InvalidOperationError, SchemaError
from frazil.io.lakes import changes, delta_rules, delta_schema, fitting
from frazil.io.lakes.delta_statistics import NULL_PARTITION, partition_text
from frazil.io.lakes.delta_target import DeltaTarget, Layout
from frazil.io.lakes.target_access import DeltaPlace
from frazil.io.options import as_list
from frazil.io.stages import Stages, staged
from frazil.io.stored_types import with_stored_leaves
from frazil.lazyframe import LazyFrame
from frazil.lazyframe.options import should_optimize

_MODES = ("error", "append", "overwrite", "ignore", "merge", "upsert")
_WRITE_OPTIONS = (
    "partition_by", "name", "description", "configuration", "schema_mode", "predicate",
    "target_file_size", "writer_properties", "commit_properties", "post_commithook_properties",
)  # fmt: skip


def write(query: LazyFrame, keywords: Mapping[str, Any]) -> Any:
    """Run the query into `keywords["target"]`; or for a merge, return deltalake's builder."""
    mode, options = keywords["mode"], keywords["delta_write_options"] or {}
    _check_write(mode, options, keywords["delta_merge_options"])
    _check_types(query.collect_schema())
    on = changes.upsert_keys(mode, keywords["on"], query.collect_schema())
    optimize = should_optimize(keywords["engine"], keywords["optimizations"])
    with _reaching(keywords["target"], keywords) as place, staged(keywords, optimize) as stages:
        table = place.open()
        if table is not None and mode in ("error", "ignore"):
            return _leave(place, mode)
        if mode == "merge":
            return _through_deltalake(query, place, place.open_existing(), keywords, stages)
        try:
            layout = _layout_for(query.collect_schema(), table, mode, options)
            target = DeltaTarget(place, table, layout, options)
            rows = _fitted(query, target, layout, mode, options)
            replaced = _replaced(target, mode, options)
        except delta_rules.OnlyDeltalakeCan as error:
            if mode == "upsert":
                raise NotImplementedError(*error.args) from None
            return _through_deltalake(query, place, table, keywords, stages)
        with changes.changing(target, stages, query) as change:
            if mode == "upsert":
                change.upsert(rows, on)
            elif mode == "overwrite":
                change.overwrite(rows, replaced)
            elif mode == "append":
                change.append(rows)
            elif not change.create(rows):
                _leave(place, mode)
    return None


def delete(keywords: Mapping[str, Any]) -> None:
    """The work of `delete_delta`."""
    with _reaching(keywords["table"], keywords) as place, staged(keywords) as stages:
        target = _as_it_is(place)
        with changes.changing(target, stages) as change:
            change.delete(changes.where(keywords["predicate"], target.schema))


def compact(keywords: Mapping[str, Any]) -> None:
    """The work of `compact_delta`."""
    with _reaching(keywords["table"], keywords) as place, staged(keywords) as stages:
        with changes.changing(_as_it_is(place), stages) as change:
            change.compact(keywords["target_file_size"])


@contextmanager
def _reaching(target: Any, keywords: Mapping[str, Any]) -> Iterator[DeltaPlace]:
    deltalake = require("deltalake", "deltalake")
    place = DeltaPlace(target, keywords["storage_options"], keywords["credential_provider"])
    with place.hiding_secrets():
        try:
            yield place
        finally:
            if isinstance(target, deltalake.DeltaTable) and keywords.get("mode") != "merge":
                with suppress(Exception):  # That would be taken for a failed write.
                    target.update_incremental()


def _as_it_is(place: DeltaPlace) -> DeltaTarget:
    table = place.open_existing()
    return DeltaTarget(place, table, Layout.of(table), {})


def _leave(place: DeltaPlace, mode: str) -> None:
    from deltalake.exceptions import DeltaError

    if mode == "error":
        raise DeltaError(
            f"A table already exists at {place.url}; pass mode='append', 'overwrite' or 'upsert'"
        )


def _check_write(mode: str, options: Mapping[str, Any], merge_options: Any) -> None:
    check_choice("mode", mode, _MODES)
    if mode == "merge" and merge_options is None:
        raise ValueError("mode 'merge' needs `delta_merge_options`, with a `predicate` at least")
    if unknown := options.keys() - set(_WRITE_OPTIONS):
        raise TypeError(f"`delta_write_options` takes {_WRITE_OPTIONS}, not {min(unknown)!r}")
    check_choice("schema_mode", options.get("schema_mode"), (None, "merge", "overwrite"))
    if options.get("target_file_size") is not None:
        check_count("target_file_size", options["target_file_size"])
    if options.get("predicate") is not None and mode != "overwrite":
        raise ValueError("the option `predicate` needs mode='overwrite'")


def _check_types(given: Mapping[str, Any]) -> None:
    """Raise for a type that Delta lacks. Nulls take the type that an existing table has."""
    for name, dtype in fitting.common_schema(given).items():
        for leaf in fitting.leaf_types(dtype):
            if leaf != dt.Null:
                delta_schema.delta_type(leaf, name)


def _layout_for(
    given: Mapping[str, Any], table: Any, mode: str, options: Mapping[str, Any]
) -> Layout:
    """The table's layout once it has the rows."""
    common, schema_mode = fitting.common_schema(given), options.get("schema_mode")
    keys = as_list(options.get("partition_by"))
    if table is None:
        configuration = {k: v for k, v in (options.get("configuration") or {}).items() if v}
        layout = Layout(delta_schema.struct_of(common), keys, configuration)
        if layout.is_mapped():
            raise delta_rules.OnlyDeltalakeCan(
                "an upsert cannot create a table with column mapping"
            )
    else:
        layout = Layout.of(table)
        if schema_mode == "overwrite" and (mode != "overwrite" or options.get("predicate")):
            raise ValueError("schema_mode='overwrite' needs mode='overwrite', without a predicate")
        if options.get("partition_by") is not None and keys != layout.keys:
            if schema_mode == "overwrite":
                raise delta_rules.OnlyDeltalakeCan("cannot change a Delta table's partitions")
            raise ValueError(f"the Delta table is partitioned by {layout.keys}, not by {keys}")
        if schema_mode == "overwrite":
            layout = layout._replace(stored=delta_schema.struct_of(common))
        elif schema_mode == "merge":
            layout = layout._replace(stored=delta_schema.merged(layout.stored, dt.Struct(common)))
        layout = layout.with_column_ids()
    types = {field["name"]: field["type"] for field in layout.stored["fields"]}
    for key in layout.keys:
        if key not in types:
            raise ColumnNotFoundError(f"the rows have no partition column {key!r}")
        if not isinstance(types[key], str):
            raise InvalidOperationError(f"cannot partition by {key!r}, which is nested")
    if len(set(layout.keys)) == len(types):
        raise SchemaError("a Delta table needs a column that is not a partition column")
    return layout


def _fitted(
    query: LazyFrame, target: DeltaTarget, layout: Layout, mode: str, options: Mapping[str, Any]
) -> LazyFrame:
    given, schema = query.collect_schema(), target.schema
    generated = delta_rules.generated_columns(layout.stored, schema)
    computed = {name: values for name, values in generated.items() if name not in given}
    fitting.check_fields(
        given,
        {name: dtype for name, dtype in schema.items() if name not in computed},
        # An upsert would put nulls in the place of values.
        may_lack=options.get("schema_mode") == "merge" and mode != "upsert",
        cure="pass delta_write_options={'schema_mode': 'merge'} to add it",
    )
    rules = delta_rules.row_rules(layout.stored, schema, layout.configuration, layout.keys)
    if (predicate := options.get("predicate")) is not None:
        rules[f"the predicate {predicate}"] = delta_rules.parsed_predicate(predicate, schema)
    rows = fitting.fitted(query, schema, "Delta").with_columns(computed.values())
    return fitting.checked(rows, rules)


def _replaced(
    target: DeltaTarget, mode: str, options: Mapping[str, Any]
) -> changes.Selection | None:
    predicate = options.get("predicate")
    if mode == "upsert" or predicate is not None:
        target.check_change_feed()
    if predicate is None:
        return None
    return changes.where(delta_rules.parsed_predicate(predicate, target.schema), target.schema)


def _through_deltalake(
    query: LazyFrame, place: DeltaPlace, table: Any, keywords: Mapping[str, Any], stages: Stages
) -> Any:
    """For a merge, and for the few writes that deltalake will not commit from others' files."""
    deltalake = require("deltalake", "deltalake")
    require("pyarrow", "deltalake")
    mode, options = keywords["mode"], keywords["delta_write_options"] or {}
    schema = fitting.common_schema(query.collect_schema())
    if table is None or options.get("schema_mode") == "overwrite":
        delta_schema.struct_of(schema)
    else:
        # deltalake casts to the table's types, and cuts off what does not fit them.
        stored = delta_schema.frame_schema(Layout.of(table).stored)
        schema = {
            name: with_stored_leaves(dtype, stored.get(name)) for name, dtype in schema.items()
        }
    rows = stages.spool(fitting.fitted(query, schema, "Delta"), 0.9).rows
    keys = options.get("partition_by") or (table.metadata().partition_columns if table else [])
    for key in (key for key in as_list(keys) if schema.get(key) == dt.String):
        nulls = rows.select(fitting.column(key)).filter(
            fitting.column(key).is_in(["", NULL_PARTITION])
        )
        if (found := stages.collect(nulls.head(1), 0.1)).height:
            partition_text(found.to_series())
    stages.finish()
    reader = _as_reader(rows)
    # The caller's own table is what moves on when the merge is executed.
    table = keywords["target"] if isinstance(keywords["target"], deltalake.DeltaTable) else table
    if mode == "merge":
        return table.merge(reader, **keywords["delta_merge_options"])
    storage = place.library_options()
    return deltalake.write_deltalake(
        table or place.url, reader, mode=mode, storage_options=storage, **options
    )


def _as_reader(rows: LazyFrame) -> Any:
    import pyarrow as pa

    batches = (batch for part in rows.collect_batches() for batch in part.to_arrow().to_batches())
    return pa.RecordBatchReader.from_batches(rows.clear().collect().to_arrow().schema, batches)
