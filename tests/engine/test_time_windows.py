"""group_by_dynamic, rolling and upsample, on seeded inputs beside Polars."""

import datetime as dt
import random

import polars
import pytest
from polars.testing import assert_frame_equal

import frazil
from frazil.exceptions import ComputeError, InvalidOperationError

pytestmark = pytest.mark.once

HOUR = 3_600_000_000
# A few days before the clocks of London went back.
START = int(dt.datetime(2021, 10, 28, 7, 30, tzinfo=dt.UTC).timestamp()) * 1_000_000
# The index's type, the most ticks between two rows, and lengths that suit those.
INDICES = [
    (lambda pl: pl.Int64, 4, ["1i", "2i", "3i", "7i"]),
    (lambda pl: pl.Int32, 9, ["1i", "4i", "10i"]),
    (lambda pl: pl.Date, 3, ["1d", "2d", "1w", "12h", "2w"]),
    (lambda pl: pl.Date, 40, ["1mo", "2mo", "1q", "1y", "10d"]),
    (lambda pl: pl.Datetime("us"), 5 * HOUR, ["1h", "90m", "6h", "1d", "2d"]),
    (lambda pl: pl.Datetime("us", "Europe/London"), 5 * HOUR, ["1h", "2h", "1d", "24h"]),
    (lambda pl: pl.Datetime("us", "Europe/London"), 200 * HOUR, ["1w", "3d", "1mo"]),
]


class Sample:
    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.type, gap, self.lengths = INDICES[seed % len(INDICES)]
        unit = HOUR // 2 if gap >= HOUR else 1
        times = [START if gap >= HOUR else chance.randint(-20, 20)]
        for _ in range(chance.choice([0, 8, 60])):
            times.append(times[-1] + chance.randint(0, gap // unit) * unit)
        self.rows = {
            "t": times,
            "g": chance.choices(["b", "a", "c"], k=len(times)),
            "v": chance.choices([None, *range(9)], k=len(times)),
            "f": chance.choices([None, float("nan"), 0.5, -2.0, 7.25, 3.0], k=len(times)),
        }

    def frame(self, pl):
        types = {"t": pl.Int64, "g": pl.String, "v": pl.Int32, "f": pl.Float64}
        return pl.LazyFrame(self.rows, types).cast({"t": self.type(pl)})

    def length(self):
        return self.chance.choice(self.lengths)

    def offset(self):
        return self.chance.choice([None, None, self.length(), "-" + self.length()])


def aggregations(pl):
    v, f = pl.col("v"), pl.col("f")
    values = [v, pl.len(), v.sum(), v.mean(), v.count(), v.std(), v.first(), v.last(), v.median()]
    values += [f.min(), f.max(), v.n_unique(), (v * 2).sum() / pl.len(), v.filter(f > 0).max()]
    return [value.alias(str(number)) for number, value in enumerate(values)]


def plain_reductions(pl):
    """Overlapping windows share these."""
    v = pl.col("v")
    return [pl.len(), v.sum(), v.std().alias("std"), pl.col("f").max()]


def assert_same(build):
    result = polars.DataFrame(build(frazil).lazy().collect())
    assert_frame_equal(result, build(polars).lazy().collect(engine="in-memory"))


@pytest.mark.parametrize("seed", range(70))
@pytest.mark.parametrize("aggregations", [aggregations, plain_reductions])
def test_group_by_dynamic(mode, seed, aggregations):
    sample = Sample(seed)
    pick = sample.chance.choice
    options = {
        "every": sample.length(),
        "period": pick([None, sample.length()]),
        "offset": sample.offset(),
        "closed": pick(["left", "left", "right", "both", "none"]),
        "label": pick(["left", "right", "datapoint"]),
        "group_by": pick([None, "g"]),
        "include_boundaries": pick([False, True]),
    }
    options["start_by"] = pick(["window", "datapoint", "friday"][: 2 + ("w" in options["every"])])
    keys = ["g"] if options["group_by"] else []

    def build(pl):
        groups = sample.frame(pl).group_by_dynamic("t", **options).agg(aggregations(pl))
        return groups.sort(keys, maintain_order=True) if keys else groups

    assert_same(build)


@pytest.mark.parametrize("seed", range(42))
def test_rolling(mode, seed):
    sample = Sample(seed)
    options = {
        "period": sample.length(),
        "offset": sample.offset(),
        "closed": sample.chance.choice(["left", "right", "both", "none"]),
        "group_by": sample.chance.choice([None, "g"]),
    }

    def build(pl):
        groups = sample.frame(pl).rolling("t", **options).agg(aggregations(pl))
        return groups.sort("g", maintain_order=True) if options["group_by"] else groups

    assert_same(build)


@pytest.mark.parametrize("seed", range(21))
def test_upsample(mode, seed):
    sample = Sample(seed)
    options = {"every": sample.length(), "group_by": sample.chance.choice([None, "g"])}
    assert_same(lambda pl: sample.frame(pl).collect().upsample("t", maintain_order=True, **options))


@pytest.mark.parametrize(
    "group",
    [
        lambda rows, **keys: rows.group_by_dynamic("t", every="2i", **keys),
        lambda rows, **keys: rows.rolling("t", period="2i", **keys),
    ],
)
def test_an_index_must_ascend_and_have_no_nulls(mode, group):
    rows = frazil.DataFrame({"t": [*range(50), 3], "g": [0, 1] * 25 + [2]})
    assert group(rows, group_by="g").agg(frazil.len())["len"].sum() == 51
    with pytest.raises(InvalidOperationError, match="not sorted"):
        group(rows).agg(frazil.len())
    with pytest.raises(ComputeError, match="not sorted"):
        group(rows, group_by=frazil.col("g") % 2).agg(frazil.len())
    with pytest.raises(ComputeError, match="null values"):
        group(frazil.DataFrame({"t": [1, None]})).agg(frazil.len())


def test_windows_can_be_iterated_filtered_and_cut():
    rows = frazil.DataFrame({"t": [0, 1, 1, 4], "v": [1, 2, 3, 4]})
    windows = rows.group_by_dynamic("t", every="2i")
    assert [(key, part["v"].to_list()) for key, part in windows] == [((0,), [1, 2, 3]), ((4,), [4])]
    assert windows.having(frazil.len() > 1).agg(frazil.col("v").sum()).rows() == [(0, 6)]
    assert windows.map_groups(lambda part: part.tail(1)).rows() == [(1, 3), (4, 4)]
    lazy = rows.lazy().group_by_dynamic("t", every="2i")
    assert lazy.head(2).collect().rows() == [(0, 1), (0, 2), (4, 4)]
