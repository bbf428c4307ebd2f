"""A query cut into stages gives the local answer, in the promised order."""

import pytest
from random_plans import answer, build, random_query
from staged import collect_in_stages

import frazil as pl
from frazil.cluster.query import RayQuery
from frazil.exceptions import ComputeError, InvalidOperationError
from frazil.testing import assert_frame_equal
from sample_columns import TYPES, sample

pytestmark = pytest.mark.once
c = pl.col


@pytest.fixture(autouse=True)
def _many_morsels():
    with pl.Config(streaming_chunk_size=1):
        yield


@pytest.mark.parametrize("first_seed", range(0, 400, 100))
def test_random_plans(first_seed):
    for seed in range(first_seed, first_seed + 100):
        source = random_query(seed)
        query, is_ordered = build(pl, source), seed % 2 == 0
        with pl.Config(maintain_order=is_ordered, force_spill=seed % 7 == 0):
            expected = query.collect()
            result = collect_in_stages(query, 1 + seed % 5, optimize=seed % 3 > 0)
        assert answer(result) == answer(expected), f"{seed=}\n{source}"
        assert not is_ordered or result.equals(expected), f"{seed=}\n{source}"


OPERATIONS = {
    "groups": lambda f: f.group_by("x", maintain_order=True).agg(
        c("n").sum(), c("n").last().alias("z")
    ),
    "picks": lambda f: f.group_by(c("n") % 3, maintain_order=True).agg(
        first=c("x").first(), last=c("x").last(), count=c("x").count(), all=c("x")
    ),
    "join": lambda f: f.join(f.tail(9), on="x", how="full", maintain_order="left_right"),
    "sort": lambda f: f.sort("x", descending=True, nulls_last=True),
    "unique": lambda f: f.unique("x", keep="last", maintain_order=True),
    "over": lambda f: f.with_columns(c("n").shift().over("x")),
}


@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.parametrize("type_source", TYPES)
def test_every_type_crosses(type_source, operation):
    query = OPERATIONS[operation](
        pl.concat([sample(pl, type_source)] * 5).to_frame().with_row_index("n").lazy()
    )
    assert_frame_equal(collect_in_stages(query, 3), query.collect())


ROWS = pl.LazyFrame({"k": [n * 7 % 5 for n in range(700)], "n": range(700)})


@pytest.mark.parametrize(
    "query",
    [
        ROWS.slice(300, 350),
        ROWS.filter(c("k") > 0).slice(290, 100),
        ROWS.filter(c("k") > 0).slice(-400, 300),
        ROWS.filter(c("k") > 0).tail(5),
        ROWS.filter(c("k") > 0).with_row_index(offset=3),
        ROWS.sort("k").head(300),
        ROWS.sort("k").head(30),
        ROWS.select(c("n").cum_sum(), c("k").median()),
        ROWS.select(c("n").var(), c("k").mean(), pl.corr("n", "k").alias("r")),
        pl.concat([ROWS.head(2), ROWS, *[ROWS.slice(n, 1) for n in range(20)]]).with_row_index(),
        pl.concat([ROWS, ROWS.select(m="n")], how="horizontal"),
        ROWS.join_asof(ROWS.filter(c("k") == 1), on="n"),
    ],
)
def test_positions_and_whole_columns(query):
    assert_frame_equal(collect_in_stages(query, 4), query.collect())


@pytest.mark.parametrize("file_format", ["parquet", "ipc", "csv", "ndjson"])
def test_scans_are_split(tmp_path, file_format):
    for part in range(3):
        getattr(ROWS.slice(part * 200, 200), f"sink_{file_format}")(tmp_path / f"{part}.x")
    query = getattr(pl, f"scan_{file_format}")(tmp_path / "*.x").filter(c("n") > 20)
    assert query.explain(engine=pl.RayEngine(partitions=3)).startswith("STAGE 0: 3 tasks")
    assert_frame_equal(collect_in_stages(query, 5), query.collect())


def test_explain_shows_how_each_operator_runs():
    def explain(query):
        return query.explain(engine=pl.RayEngine(partitions=8))

    groups = explain(ROWS.group_by("k").agg(c("n").sum()))
    assert "STAGE 0: 8 tasks, into 8 pieces by the hash of k" in groups
    assert "sum.partial()" in groups and "sum.final()" in groups
    assert "by the range of n" in explain(ROWS.sort("n"))
    assert "SCAN all of stage 0" in explain(ROWS.join(ROWS.head(9), on="n"))
    assert explain(ROWS.join(ROWS, on="n")).count("by the hash of n") == 2
    assert "1 task; SELECT" in explain(ROWS.select(c("n").top_k(3)))
    assert "has no distributed form" in explain(ROWS.select(c("n").top_k(3)))


def test_a_worker_that_sees_other_files_refuses(tmp_path):
    ROWS.sink_parquet(tmp_path / "a.parquet")
    job = pl._core.make_job(pl.scan_parquet(tmp_path)._plan, 2, True, False)
    fingerprint = pl._core.DistributedQuery(job, None).fingerprint()
    ROWS.sink_parquet(tmp_path / "b.parquet")
    with pytest.raises(ComputeError, match="must see the same files"):
        pl._core.DistributedQuery(job, fingerprint)


def test_codes_are_refused_wherever_a_query_would_read_them():
    rows = pl.LazyFrame({"k": ["a", "b"], "n": [0, 1]}, schema_overrides={"k": pl.Categorical})
    nested = rows.select(pl.struct("k").to_physical())
    filtered = rows.filter(pl.concat_list("k").to_physical().list.first() > 0)
    for query in (nested, filtered):
        with pytest.raises(InvalidOperationError, match="own codes"):
            collect_in_stages(query, 2)


def test_what_cannot_be_distributed_is_refused():
    codes = ROWS.select(c("k").cast(pl.String).cast(pl.Categorical).to_physical())
    with pytest.raises(InvalidOperationError, match="own codes"):
        collect_in_stages(codes, 2)
    with pytest.raises(ValueError, match="from 1 to 4096"):
        collect_in_stages(ROWS, 5000)
    with pytest.raises(NotImplementedError, match="on Ray"):
        ROWS.collect_batches(engine="ray")


@pytest.mark.parametrize("has_begun", [False, True])
def test_a_task_that_outlives_its_write_leaves_nothing(tmp_path, monkeypatch, has_begun):
    sinks = []
    monkeypatch.setattr(RayQuery, "sink", lambda self, *arguments: sinks.append(arguments))
    rows = pl.LazyFrame({"n": range(40)})
    rows.sink_csv(pl.PartitionBy(tmp_path / "out", max_rows_per_file=1), engine="ray")
    _, place, keywords, _ = sinks[0]
    folders = [pl._core.FolderOfParts(place, keywords)]
    attempt = pl.PartitionBy(f"{folders[0].scratch()}/attempt", max_rows_per_file=1)

    def giving_up(values):
        if 20 in values:
            folders.clear()
        return values

    if not has_begun:
        folders.clear()
    with pytest.raises(FileNotFoundError):
        rows.select(c("n").map_batches(giving_up, pl.Int64, is_elementwise=True)).sink_csv(attempt)
    assert list(tmp_path.iterdir()) == []
