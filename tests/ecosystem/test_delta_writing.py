"""What frazil writes to a Delta table, as deltalake reads it."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal

import deltalake
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
import spec_tables
from lake_writers import by_repr, just_before_commit

import frazil as pl
from frazil.exceptions import ComputeError, InvalidOperationError, SchemaError

ROWS = pl.DataFrame({"k": [1, 2, 3], "p": ["a", "a", "b"]})
MAPPED = {"delta.columnMapping.mode": "name"}


def actions(delta, kind, version=None):
    log = (
        delta.folder
        / "t"
        / "_delta_log"
        / f"{delta.commits() if version is None else version:020}.json"
    )
    return [each[kind] for each in map(json.loads, log.read_text().splitlines()) if kind in each]


def commit_by_hand(delta, *entries):
    log = delta.folder / "t" / "_delta_log" / f"{delta.commits() + 1:020}.json"
    log.write_text("\n".join(map(json.dumps, entries)))


@pytest.mark.parametrize(
    "values",
    [
        ["a b/c=d%20é#?:+", "..", "x" * 300],
        [-(2**63), 0],
        [True, False],
        [0.0, -0.0, 1e300, float("nan"), float("-inf")],
        [Decimal("-0.05"), Decimal("12345678901234567890.12")],
        [date(1, 1, 1), date(9999, 12, 31)],
        [datetime(1969, 12, 31, 23, 59, 59, 1)],
        [datetime(2024, 1, 1, tzinfo=UTC)],
        [b"\x01 a"],
    ],
    ids=lambda values: type(values[0]).__name__,
)
def test_partition_values(delta, values):
    rows = pl.DataFrame({"a key": [*values, None]}).with_row_index("k").cast({"k": pl.Int64})
    rows.write_delta(delta.folder / "t", delta_write_options={"partition_by": "a key"})
    assert by_repr(delta.rows()) == by_repr(rows.rows())
    delta.upsert(rows)
    assert by_repr(delta.rows()) == by_repr(rows.rows())
    files = delta.stored_files()
    with pytest.raises(ZeroDivisionError):
        delta.write(rows, "append", progress=just_before_commit(lambda: 1 / 0))
    assert delta.stored_files() == files


def test_statistics_bound_all_row_groups(delta):
    huge = Decimal("12345678901234567890.12")
    rows = pl.DataFrame(
        {
            "n": [5, None, -7],
            "x": [1.5, float("nan"), 2.5],
            "d": [Decimal("0.01"), -huge, huge],
            "s": ["b" * 70, None, "b" * 63 + "\ud7ffz"],
            "at": [datetime(2024, 1, 1, 0, 0, 0, n, UTC) for n in (2, 999, 1)],
            "tags": [[1], [], None],
            "place": [{"day": date(2024, 1, 2)}, None, {"day": date(1, 1, 1)}],
        }
    )
    properties = deltalake.WriterProperties(max_row_group_size=1)
    rows.write_delta(delta.folder / "t", delta_write_options={"writer_properties": properties})
    assert json.loads(actions(delta, "add")[0]["stats"], parse_float=Decimal) == {
        "numRecords": 3,
        "minValues": {
            "n": -7, "d": -huge, "s": "b" * 64, "at": "2024-01-01T00:00:00.000001Z",
            "place": {"day": "0001-01-01"},
        },
        "maxValues": {
            "n": 5, "d": huge, "s": "b" * 63 + "\ue000", "at": "2024-01-01T00:00:00.000999Z",
            "place": {"day": "2024-01-02"},
        },
        "nullCount": {"n": 1, "x": 0, "d": 0, "s": 1, "at": 0, "place": {"day": 1}},
    }  # fmt: skip
    assert [delta.library_read(test).num_rows for test in ("n = -7", "x > 2", "d > 1")] == [1, 2, 1]
    assert delta.table().to_pyarrow_dataset().count_rows(pc.field("x") > 2) == 1


def test_files_end_near_the_target_size(delta):
    rows = pl.select(n=pl.int_range(400_000).hash().reinterpret(signed=True))
    rows.write_delta(delta.folder / "t", delta_write_options={"target_file_size": 500_000})
    sizes = [add["size"] for add in actions(delta, "add")]
    assert len(sizes) == 7 and max(sizes) < 550_000


def test_column_mapping_and_evolution(delta):
    rows = ROWS.with_columns(place=pl.struct(x="k"))
    delta.create(rows, ["p"], MAPPED)
    at = datetime(2024, 1, 1)
    wider = rows.head(1).with_columns(place=pl.struct(y=pl.lit("y"), x=0), at=at)
    delta.upsert(wider, schema_mode="merge")
    assert delta.rows() == [
        (1, "a", {"x": 0, "y": "y"}, at),
        (2, "a", {"x": 2, "y": None}, None),
        (3, "b", {"x": 3, "y": None}, None),
    ]
    assert delta.table().metadata().configuration["delta.columnMapping.maxColumnId"] == "6"
    for field in pq.read_schema(delta.folder / "t" / actions(delta, "add")[0]["path"]):
        assert field.name.startswith("col-") and field.metadata[b"PARQUET:field_id"]


def test_append_adds_columns_in_its_own_commit(delta):
    delta.create(ROWS)
    delta.write(pl.DataFrame({"w": [0.5], "k": [4]}), "append", schema_mode="merge")
    assert (delta.commits(), delta.rows()[2:]) == (2, [(3, "b", None), (4, None, 0.5)])
    delta.write(pl.DataFrame({"only": [True]}), "overwrite", schema_mode="overwrite")
    assert delta.rows() == [(True,)]


def test_overwrite_by_predicate_and_with_other_partitions(delta):
    def overwrite(rows, **options):
        rows.write_delta(delta.folder / "t", mode="overwrite", delta_write_options=options)

    delta.create(ROWS, ["p"])
    with pytest.raises(InvalidOperationError, match=r"\(k=1\) breaks the predicate"):
        overwrite(ROWS, predicate="k > 1")
    overwrite(pl.DataFrame({"k": [7], "p": ["c"]}), predicate="K > 1")
    assert delta.rows() == [(1, "a"), (7, "c")]
    overwrite(ROWS, partition_by="k", schema_mode="overwrite")
    assert (delta.rows(), delta.table().metadata().partition_columns) == (ROWS.rows(), ["k"])


def test_constraints_and_generated_columns(delta):
    fields = [
        deltalake.Field("k", "long", nullable=False),
        deltalake.Field("p", "string", nullable=False),
        deltalake.Field("at", "timestamp"),
        deltalake.Field("twice", "long", metadata={"delta.generationExpression": "k * 2"}),
    ]
    table = deltalake.DeltaTable.create(
        delta.folder / "t", deltalake.Schema(fields), partition_by="p"
    )
    table.alter.add_constraint({"recent": "at > '2020-01-01T00:00:00Z'"})
    rows = ROWS.with_columns(at=datetime(2024, 1, 1, tzinfo=UTC))
    for column, value, message in [
        ("k", None, "'k'"),
        ("p", None, "NOT NULL on 'p'"),
        ("at", datetime(2019, 1, 1, tzinfo=UTC), "constraint 'recent'"),
        ("at", None, "constraint 'recent'"),
        ("twice", 2, r"\(twice=2, k=2\) breaks .* generated column"),
    ]:
        with pytest.raises((InvalidOperationError, SchemaError), match=message):
            delta.write(rows.with_columns(pl.lit(value).alias(column)), "append")
    assert not delta.stored_files()
    delta.upsert(rows)
    assert [row[3] for row in delta.rows()] == [2, 4, 6]


def test_append_only_table(delta):
    delta.create(ROWS, properties={"delta.appendOnly": "true"})
    delta.upsert(ROWS.with_columns(pl.col("k") + 3))
    for change in (
        lambda: delta.upsert(ROWS),
        lambda: delta.write(ROWS, "overwrite"),
        lambda: delta.delete(pl.col("k") == 1),
    ):
        with pytest.raises(InvalidOperationError, match="append-only"):
            change()
    delta.compact()
    changes = [each["dataChange"] for kind in ("add", "remove") for each in actions(delta, kind)]
    assert (changes, len(delta.rows())) == ([False] * 3, 6)


def test_features_that_are_refused_by_name(delta):
    delta.create(ROWS, ["p"], {"delta.enableChangeDataFeed": "true"})
    delta.delete(pl.col("p") == "b")
    for change in (lambda: delta.upsert(ROWS), lambda: delta.delete(pl.col("k") == 1)):
        with pytest.raises(NotImplementedError, match="changeDataFeed"):
            change()
    delta.table().alter.add_feature(deltalake.TableFeatures.RowTracking, True)
    with pytest.raises(NotImplementedError, match="rowTracking"):
        delta.write(ROWS, "append")


@pytest.mark.parametrize("keys", [[], ["p"]])
@pytest.mark.parametrize("change", ["upsert", "compact"])
def test_file_with_a_deletion_vector_is_replaced(delta, keys, change):
    delta.create(ROWS, keys, {"delta.enableDeletionVectors": "true"})
    [add] = [a for a in actions(delta, "add") if a["partitionValues"].get("p") != "b"]
    vector = spec_tables.vector_of([0])
    described = {"storageType": "i", "pathOrInlineDv": spec_tables.z85(vector), "cardinality": 1}
    described["sizeInBytes"] = len(vector)
    removal = {"path": add["path"], "dataChange": True}
    commit_by_hand(delta, {"remove": removal}, {"add": add | {"deletionVector": described}})
    delta.write(pl.DataFrame({"k": [4], "p": ["a"]}), "append")
    spared = {path for path in delta.live_files() if "p=b" in path.parts}
    delta.upsert(ROWS[1]) if change == "upsert" else delta.compact()
    assert delta.rows() == [(2, "a"), (3, "b"), (4, "a")]
    assert spared <= delta.live_files()
    assert pa.table(delta.table().deletion_vectors()).num_rows == 0


def test_file_that_deltalake_would_fail_to_remove(delta):
    log = spec_tables.DeltaLog(delta.folder / "t", [spec_tables.delta_field("k", "long")])
    add = log.write(pa.table({"k": [1, 2]}))
    (log.folder / add["path"]).rename(log.folder / "Zürich.parquet")
    log.commit({"add": add | {"path": "Zürich.parquet"}})  # As Spark spells it.
    for mode, on in (("upsert", "k"), ("overwrite", None)):
        with pytest.raises(NotImplementedError, match="cannot remove the file 'Zürich"):
            delta.write(ROWS.select("k"), mode, on=on)
    assert delta.rows() == [(1,), (2,)]


@pytest.mark.parametrize("mode", ["error", "ignore", "append", "upsert"])
def test_two_writers_create_one_table(delta, mode):
    def create():
        ROWS.write_delta(delta.folder / "t")

    keywords = {"on": "k" if mode == "upsert" else None, "progress": just_before_commit(create)}
    if mode == "error":
        with pytest.raises(deltalake.exceptions.DeltaError, match="already exists"):
            delta.write(ROWS, mode, **keywords)
    else:
        delta.write(ROWS, mode, **keywords)
    assert len(delta.rows()) == (6 if mode == "append" else 3)
    assert mode == "upsert" or delta.stored_files() == delta.live_files()


def test_commit_properties(delta):
    def write(**keywords):
        marks = [deltalake.Transaction("nightly", delta.commits())]
        options = {"commit_properties": deltalake.CommitProperties({"by": "me"}, None, marks)}
        ROWS.lazy().sink_delta(
            delta.folder / "t", mode="append", delta_write_options=options, **keywords
        )

    delta.create(ROWS)
    with pytest.raises(ComputeError, match="conflict.*'nightly'"):
        write(progress=just_before_commit(write))
    assert (delta.table().transaction_version("nightly"), len(delta.rows())) == (1, 6)
    assert actions(delta, "commitInfo")[0]["by"] == "me"


def test_folder_that_deltalake_would_take_for_another(tmp_path):
    frame, folder = pl.DataFrame({"n": [1]}), tmp_path / "a%41"
    frame.write_delta(tmp_path / "aA")
    for target in (folder, folder / "t", folder.as_uri()):
        with pytest.raises(ValueError, match="'%41' for an escape"):
            frame.write_delta(target, mode="append")
    assert [path.name for path in tmp_path.iterdir()] == ["aA"]
    folder.mkdir()
    with pytest.raises(ValueError, match="'%41' for an escape"):
        pl.scan_delta(folder)
    frame.write_delta(tmp_path / "100% a")
    assert pl.read_delta(tmp_path / "100% a").item() == 1
