"""The shortcuts for ordered rows, long columns and common letters give the plain way's answers."""

import datetime as dt
import random
import zoneinfo

import numpy as np
import polars
import pytest
from polars.testing import assert_frame_equal

import frazil as pl

ROWS = 150


def columns(seed):
    """Each ascends, but for one swap of neighbours in most seeds."""
    draw = random.Random(seed)
    numbers = [None] * draw.choice([0, 0, 5]) + sorted(draw.choices(range(-40, 40), k=ROWS))
    numbers = numbers[:ROWS]
    if seed % 3:
        place = draw.randrange(ROWS - 1)
        numbers[place : place + 2] = numbers[place + 1], numbers[place]

    def each(make):
        return [None if number is None else make(number) for number in numbers]

    return {
        "i": numbers,
        "f": each(lambda n: float("nan") if n > 35 else n / 4),
        "s": each(lambda n: f"a long common start {n + 50:03}"),
        "b": each(lambda n: n > 0),
        "r": each(lambda n: {"x": n // 10, "y": None if n % 10 == 0 else str(n % 10)}),
        "gaps": [draw.choice([None, None, draw.random()]) for _ in range(ROWS)],
        "any": [draw.choice([None, *range(-45, 45)]) for _ in range(ROWS)],
        "key": draw.choices(range(3), k=ROWS),
        "row": range(ROWS),
    }


def assert_alike(query, seed):
    given = columns(seed)
    with pl.Config(streaming_chunk_size=16):
        found = polars.DataFrame(query(pl, pl.DataFrame(given)))
    assert_frame_equal(found, query(polars, polars.DataFrame(given)))


@pytest.mark.parametrize("seed", range(9))
@pytest.mark.parametrize("name", "ifsbr")
def test_rows_that_are_nearly_in_order(name, seed):
    assert_alike(lambda _, rows: rows.sort(name, maintain_order=True), seed)
    assert_alike(lambda _, rows: rows.sort(name, "row", descending=True, nulls_last=True), seed)
    assert_alike(
        lambda _, rows: rows.lazy().sort(name, maintain_order=True).head(40).collect(), seed
    )

    def summaries(library, rows):
        value = library.col(name)
        return rows.select(
            ascends=value.is_sorted(descending=False, nulls_last=False),
            distinct=value.n_unique(),
            runs=value.rle_id().max(),
            least=value.arg_min() if name != "r" else 0,
            equal=value.eq_missing(value.shift()).sum(),
        )

    assert_alike(summaries, seed)
    assert_alike(lambda library, rows: rows.select(library.col(name).top_k(7).sort()), seed)


@pytest.mark.parametrize("seed", range(0, 12, 3))
@pytest.mark.parametrize("side", ["left", "right"])
def test_many_searches(side, seed):
    def query(library, rows):
        values, wanted = library.col("i"), library.col("any")
        falling = values.sort(descending=True, nulls_last=True)
        return rows.select(
            up=values.search_sorted(wanted, side),
            down=falling.search_sorted(wanted.fill_null(3), side, descending=True),
            first=wanted.index_of(7),
            never=wanted.index_of(99),
        )

    assert_alike(query, seed)


@pytest.mark.parametrize("seed", range(3))
def test_runs_of_nulls(seed):
    def query(library, rows):
        gaps = library.col("gaps")
        fills = [gaps.forward_fill(), gaps.backward_fill(2), gaps.interpolate(), gaps.mean()]
        fills += [fill.over("key") for fill in fills]
        return rows.select(fill.alias(str(number)) for number, fill in enumerate(fills))

    assert_alike(query, seed)


@pytest.mark.parametrize("name", ["America/New_York", "Australia/Lord_Howe", "Africa/Casablanca"])
def test_shuffled_instants_in_a_zone(name):
    draw, zone = random.Random(1), zoneinfo.ZoneInfo(name)
    seconds = [draw.randrange(-3 * 10**9, 6 * 10**9) for _ in range(400)]
    instants = [dt.datetime.fromtimestamp(second, dt.UTC) for second in seconds]
    local = pl.Series(instants).dt.convert_time_zone(name).dt.replace_time_zone(None)
    assert local.to_list() == [each.astimezone(zone).replace(tzinfo=None) for each in instants]
    back = local.dt.replace_time_zone(name, ambiguous="earliest").dt.epoch("s")
    assert back.to_list() == [int(each.replace(tzinfo=zone).timestamp()) for each in local]


def test_letters_of_every_size():
    draw = random.Random(2)
    letters = "aZ 9-äÖßſıȺЖжΣσς水😀\0"
    texts = [
        "".join(draw.choices(letters, k=draw.choice([1, 7, 8, 9, 30, 300]))) for _ in range(99)
    ]
    column = pl.Series(texts)
    assert column.str.to_uppercase().to_list() == [text.upper() for text in texts]
    assert column.str.to_lowercase().to_list() == [text.lower() for text in texts]
    assert column.str.len_chars().to_list() == list(map(len, texts))
    assert column.str.slice(3, 9).to_list() == [text[3:12] for text in texts]
    assert column.str.tail(8).to_list() == [text[-8:] for text in texts]
    assert column.str.join("a long delimiter").item() == "a long delimiter".join(texts)
    assert pl.Series(["o'neil  mcX1y", "élan VITAL"]).str.to_titlecase().to_list() == [
        "O'Neil  Mcx1Y",
        "Élan Vital",
    ]


@pytest.mark.parametrize("seed", range(8))
def test_business_days_are_counted_as_numpy_counts_them(seed):
    draw = random.Random(seed)
    start = dt.date(1969, 11, 1)
    days, holidays = (
        [start + dt.timedelta(draw.randrange(120)) for _ in range(n)] for n in (99, 40)
    )
    steps = [draw.randint(-30, 30) for _ in days]
    week = [day == seed % 7 or draw.random() < 0.6 for day in range(7)]
    roll = draw.choice(["forward", "backward"])
    moved = pl.col("day").dt.add_business_days("step", week_mask=week, holidays=holidays, roll=roll)
    expected = np.busday_offset(days, steps, roll, week, holidays).tolist()
    assert pl.DataFrame({"day": days, "step": steps}).select(moved)["day"].to_list() == expected
