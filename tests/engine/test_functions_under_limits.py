"""Functions keep to a small memory limit, say so if they cannot, and stop when they are asked."""

import pytest

import frazil as pl
from frazil import col

pytestmark = pytest.mark.once

ROWS = 1_500_000
LIMIT = "16MB"
x, k = col("x"), col("k")


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    path = tmp_path_factory.mktemp("limits") / "rows.parquet"
    numbers = pl.LazyFrame().select(x=pl.int_range(ROWS)).with_columns(k=x % 10)
    numbers.sink_parquet(path, row_group_size=20_000)
    return pl.scan_parquet(path)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (k.max_by("x"), [9]),
        (k.top_k_by("x", 2), [9, 8]),
        (k.mode().min(), [0]),
        (k.value_counts().len(), [10]),
        (x.is_unique().all(), [True]),
        (x.is_first_distinct().all(), [True]),
        (x.filter(k == 3).sort(descending=True).head(2), [ROWS - 7, ROWS - 17]),
        (x.shuffle(1).sum(), [ROWS * (ROWS - 1) // 2]),
        (pl.when(k < 1).then(x).interpolate().max(), [ROWS - 10]),
        (pl.int_range(10 * ROWS).last(), [10 * ROWS - 1]),
    ],
    ids=str,
)
def test_small_answers_need_little_memory(rows, expression, expected):
    assert rows.select(expression).collect(memory_limit=LIMIT).to_series().to_list() == expected


def test_lists_of_windows_need_little_memory(rows):
    windows = rows.head(100_000).select(k.rolling("x", period="200i").list.sum().max())
    assert windows.collect(memory_limit=LIMIT).item() == 900


def test_a_few_huge_groups_need_little_memory(rows):
    groups = rows.group_by(half=k // 5, maintain_order=True).agg(x.mode().max(), k.rle().len())
    assert groups.collect(memory_limit=LIMIT).rows() == [
        (0, ROWS - 6, ROWS // 2),
        (1, ROWS - 1, ROWS // 2),
    ]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        (pl.struct(x, k).implode(), f"`implode` needs all {ROWS} values.*group by more keys"),
        (x.cast(pl.String).str.join(), "`str.join` needs all .* Cut or filter"),
        (pl.struct(x, k).map_batches(lambda s: s, pl.Int64), "`map_batches` .*is_elementwise"),
        (x.rolling_median(ROWS), "`rolling_median` needs .* shorter window"),
    ],
    ids=["implode", "join", "map_batches", "window"],
)
def test_what_must_fit_is_named_with_a_remedy(rows, tmp_path, expression, message):
    with pytest.raises(pl.exceptions.MemoryLimitError, match=message) as raised:
        rows.select(expression).sink_parquet(tmp_path / "out.parquet", memory_limit=LIMIT)
    assert "sink the result" not in str(raised.value)


def test_lazy_groups_are_loaded_one_at_a_time(rows):
    ends = rows.group_by(x % 50).map_groups(lambda group: group.tail(1), schema=None)
    assert ends.collect(memory_limit="24MB")["x"].to_list() == list(range(ROWS - 50, ROWS))


def test_lazy_windows_are_mapped_even_if_they_overlap_or_are_empty():
    windows = pl.LazyFrame({"t": [1, 2, 3, 9]}).rolling("t", period="2i", closed="left")
    sizes = windows.map_groups(lambda group: pl.DataFrame({"n": [group.height]}), {"n": pl.Int64})
    assert sizes.collect()["n"].to_list() == [0, 1, 2, 0]


WEIGHTS = [1.0] * 100_000


@pytest.mark.parametrize(
    "expression",
    [
        x.rolling_mean(len(WEIGHTS), weights=WEIGHTS, min_samples=1),
        x.rolling_median(len(WEIGHTS), weights=WEIGHTS, min_samples=1),
        x.cumulative_eval(pl.element().n_unique()),
    ],
    ids=["weighted mean", "weighted median", "cumulative_eval"],
)
def test_work_of_hours_meets_its_timeout(rows, expression):
    with pytest.raises(TimeoutError):
        rows.select(expression).collect(timeout=0.2)
