"""join_asof, join_where and merge_sorted, on seeded inputs beside Polars."""

import datetime as dt
import random

import polars
import pytest
from polars.testing import assert_frame_equal

import frazil
from frazil import col
from frazil.exceptions import ComputeError, InvalidOperationError, SchemaError

pytestmark = [pytest.mark.once, pytest.mark.filterwarnings("ignore:Sortedness")]

KEY_TYPES = ["Int8", "UInt64", "Float32", "Date", "Datetime", "Duration", "Int128", "String"]


def sorted_rows(chance, name):
    count = chance.choice([0, 1, 5, 40, 90])
    spread = chance.choice([3, 30, 99])
    times = sorted(chance.randint(10, 10 + spread) for _ in range(count))
    groups = chance.choice([["a"], ["a", "b", "a long name of a group", None]])
    return {
        "t": [None] * chance.choice([0, 0, 2]) * (count > 0) + times,
        "g": (groups := [chance.choice(groups) for _ in range(count + 2)]),
        name: list(range(len(groups))),
    }


def frame(pl, rows, key_type):
    height = len(rows["t"])
    columns = {name: values[:height] for name, values in rows.items()}
    types = dict.fromkeys(rows, pl.Int64) | {"g": pl.String}
    key = pl.col("t").cast(pl.String).str.zfill(15) if key_type == "String" else pl.col("t")
    return pl.LazyFrame(columns, schema=types).with_columns(key.cast(getattr(pl, key_type)))


def assert_same(build, **keywords):
    expected = build(polars).collect(engine="in-memory")
    assert_frame_equal(polars.DataFrame(build(frazil).collect()), expected, **keywords)


@pytest.mark.parametrize("seed", range(60))
def test_as_of_join(mode, seed):
    chance = random.Random(seed)
    left, right = sorted_rows(chance, "l"), sorted_rows(chance, "r")
    key_type = chance.choice(KEY_TYPES)
    is_text = key_type == "String"
    options = {
        "by": chance.choice([None, "g"]),
        "strategy": chance.choice(["backward", "forward", "nearest"][: 2 if is_text else 3]),
        "tolerance": None if is_text else chance.choice([None, None, 0, 2]),
        "allow_exact_matches": chance.random() < 0.6,
        "coalesce": chance.random() < 0.5,
    }
    assert_same(
        lambda pl: frame(pl, left, key_type).join_asof(
            frame(pl, right, key_type), on="t", **options
        )
    )


@pytest.mark.parametrize("unsorted", [0, 1])
@pytest.mark.parametrize("by", [None, "g"])
@pytest.mark.parametrize("place", [1, 6, 97, 199])
def test_as_of_join_checks_order_within_groups(mode, unsorted, by, place):
    times = [list(range(200)), list(range(200))]
    times[unsorted][place] = -1
    left, right = (frazil.LazyFrame({"t": t, "g": [0, 0, 1, 1, 0] * 40}) for t in times)
    with pytest.raises(InvalidOperationError, match=r"not sorted.*'t'"):
        left.join_asof(right, on="t", by=by).collect()


def test_as_of_join_needs_order_only_within_groups(mode):
    rows = frazil.LazyFrame({"g": [2] * 20 + [1] * 20, "t": [*range(20)] * 2}).with_row_index()
    joined = rows.join_asof(rows, on="t", by="g", allow_exact_matches=False).collect()
    assert joined["index_right"].to_list() == [None if n % 20 == 0 else n - 1 for n in range(40)]


@pytest.mark.parametrize(("tolerance", "matches"), [(0.006, 1), (0.01, 2), (0.289, 2), (0.29, 3)])
def test_as_of_tolerance_between_two_decimals_reaches_the_lesser(tolerance, matches):
    left = frazil.DataFrame({"t": ["0.00", "0.01", "0.29"]}).cast(frazil.Decimal(5, 2))
    right = left.head(1).with_columns(v=7)
    assert left.join_asof(right, on="t", tolerance=tolerance)["v"].count() == matches


def test_as_of_tolerance_is_a_length_of_time():
    days = [dt.datetime(2024, 1, day) for day in (1, 2, 5)]
    left, right = frazil.DataFrame({"t": days}), frazil.DataFrame({"t": days[:1], "v": [7]})
    for tolerance in ("1d", "25h", dt.timedelta(days=1)):
        assert left.join_asof(right, on="t", tolerance=tolerance)["v"].to_list() == [7, 7, None]
    with pytest.raises(ComputeError, match="month"):
        left.join_asof(right, on="t", tolerance="1mo")


PREDICATES = [
    lambda c: [c("t") < c("t_right")],
    lambda c: [c("t").is_between(c("t_right"), c("u_right"))],
    lambda c: [c("t") <= c("u_right"), c("u") > c("t_right")],
    lambda c: [c("t_right") > c("t") - 3, c("t_right") < c("t") + 2, c("g") == c("g_right")],
    lambda c: [(c("t") >= c("u_right")) & (c("u") >= c("t_right") * 2), c("g") < c("g_right")],
    lambda c: [c("t") + 1 == c("u_right"), c("u") != c("t_right")],
    lambda c: [(c("t") > c("t_right")) | (c("g") == "b"), c("u") < 20],
]


@pytest.mark.parametrize("seed", range(42))
def test_join_where(mode, seed):
    chance = random.Random(seed)
    values = [None, *range(30), *([float("nan")] if seed % 2 else [])]

    def side():
        count = chance.choice([0, 3, 40, 90])
        groups = chance.choices(["a", "b", None], k=count)
        return {
            "t": chance.choices(values, k=count),
            "u": chance.choices(values, k=count),
            "g": groups,
        }

    sides, how = (side(), side()), chance.choice(["inner", "inner", "left", "right", "full"])

    def build(pl):
        number = pl.Float64 if seed % 2 else pl.Int64
        left, right = (pl.LazyFrame(s, {"t": number, "u": number, "g": pl.String}) for s in sides)
        return left.join_where(right, PREDICATES[seed % len(PREDICATES)](pl.col), how=how)

    assert_same(build, check_row_order=False)
    unoptimized = frazil.QueryOptFlags.none()
    first = build(frazil).head(50)
    assert first.collect().equals(first.collect(optimizations=unoptimized))


@pytest.mark.parametrize("ordered", [False, True])
def test_join_where_is_no_cross_product(ordered):
    points = frazil.LazyFrame({"t": frazil.int_range(400_000, eager=True)})
    spans = points.select(start=col("t"), end=col("t") + 2).head(300_000)
    for left, right in ((points, spans), (spans, points)):
        pairs = left.join_where(right, col("start") <= col("t"), col("t") < col("end"))
        pairs = pairs.with_row_index().filter(col("index") >= 0) if ordered else pairs
        assert "CROSS" not in pairs.explain()
        assert pairs.collect().height == 600_000


@pytest.mark.parametrize("seed", range(12))
def test_merge_sorted(mode, seed):
    chance = random.Random(seed)
    parts = [sorted_rows(chance, "n") for _ in range(3)]
    key_type = chance.choice(KEY_TYPES)
    assert_same(
        lambda pl: pl.merge_sorted(
            [frame(pl, p, key_type) for p in parts], "t", maintain_order=True
        )
    )


def test_merge_sorted_keeps_nulls_at_the_end_where_they_were():
    left, right = frazil.DataFrame({"t": [1, None]}), frazil.DataFrame({"t": [0, 2, None]})
    assert left.merge_sorted(right, "t")["t"].to_list() == [0, 1, 2, None, None]
    with pytest.raises(SchemaError):
        left.merge_sorted(right.cast(frazil.Float64), "t")


def test_collect_all_runs_shared_steps_once(mode):
    seen = []

    def note(values):
        seen.extend(values.to_list())
        return values

    noted = col("n").map_batches(note, frazil.Int64, is_elementwise=True)
    shared = frazil.LazyFrame({"n": range(9), "m": range(9)}).with_columns(noted)
    total, odd, whole = frazil.collect_all([shared.sum(), shared.filter(col("n") % 2 == 1), shared])
    assert (total.rows(), odd["m"].to_list(), whole.height) == ([(36, 36)], [1, 3, 5, 7], 9)
    assert sorted(seen) == list(range(9))
    assert frazil.collect_all([]) == []
