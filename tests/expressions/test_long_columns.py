"""Kernels that work by tiles, vectors or runs of rows agree with Polars across their edges."""

import datetime as dt
import random

import polars
import pytest
from polars.testing import assert_frame_equal

import frazil as pl

# No multiple of a vector, a word of bits or a tile.
ROWS = 2_311


def columns(null_share):
    draw = random.Random(3)

    def each(make):
        return [None if draw.random() < null_share else make() for _ in range(ROWS)]

    def text(letters):
        return "".join(draw.choices(letters, k=draw.choice([0, 1, 5, 11, 12, 13, 40])))

    def instant():
        return dt.datetime(1970, 1, 1) + dt.timedelta(microseconds=draw.randint(-(2**52), 2**52))

    return {
        "x": each(lambda: draw.uniform(-50, 50)),
        "y": each(lambda: draw.choice([0.0, -0.0, 1.5, float("inf"), float("nan"), draw.random()])),
        "n": each(lambda: draw.randint(-100, 100)),
        "flag": each(lambda: draw.random() < 0.5),
        "ascii": each(lambda: text("abzAMZ @[`{09")),
        "mixed": each(lambda: text("abZ é" if draw.random() < 0.01 else "abZ ")),
        "when": each(instant),
        "list": each(lambda: draw.choices([None, 1, 2, 3], k=draw.randrange(5))),
    }


@pytest.fixture(scope="module", params=[0, 0.2], ids=["full", "nulls"])
def assert_alike(request):
    data = columns(request.param)
    frames = {lib: lib.DataFrame(data) for lib in (pl, polars)}

    def check(query, exact=True):
        ours, theirs = (query(lib.col, frame) for lib, frame in frames.items())
        assert_frame_equal(polars.DataFrame(ours), theirs, check_exact=exact)

    return check


@pytest.mark.parametrize("width", ["Float32", "Float64"])
def test_chains_of_float_arithmetic(assert_alike, width):
    def query(col, frame):
        dtype = getattr(pl if col is pl.col else polars, width)
        x, y = col("x").cast(dtype), col("y").cast(dtype)
        shared, long = x * (1 - y), x
        for step in range(40):
            long = y - long * 0.5 if step % 2 else (long + x) / y
        return frame.select(
            a=shared, b=shared * (1 + y), c=(-x).abs().sqrt() / (y * y), d=long, e=x * col("n") + 2
        )

    assert_alike(query)
    assert_alike(lambda col, frame: query(col, frame.filter(col("n") % 3 == 0)))


@pytest.mark.parametrize("bound", [-101, -98, -60, 0, 60, 98, 101])
def test_filters_that_keep_any_share(assert_alike, bound):
    def query(col, frame):
        narrow = frame.with_columns(
            small=col("n").cast(int).cast((pl if col is pl.col else polars).Int8),
            day=col("when").dt.date(),
        )
        return narrow.filter(col("n") < bound, col("x").is_between(-45, 45))

    assert_alike(query)


@pytest.mark.parametrize("name", ["ascii", "mixed"])
def test_text_by_its_bytes(assert_alike, name):
    def query(col, frame):
        text = col(name).str
        results = [
            text.to_uppercase(), text.to_lowercase(), text.len_chars(), text.reverse(),
            text.slice(2, 11), text.slice(-13), text.head(12), text.tail(-3),
            text.pad_start(13, "*"), text.pad_end(12, "é"), text.strip_chars(),
            text.encode("hex"), text.encode("base64"), text.encode("hex").str.decode("hex"),
            text.encode("base64").str.decode("base64"),
        ]  # fmt: skip
        return frame.select(result.alias(str(i)) for i, result in enumerate(results))

    assert_alike(query)
    assert_alike(lambda col, frame: query(col, frame.filter(col("flag"))))


@pytest.mark.parametrize("form", ["%Y-%m-%d %H:%M:%S", "%d/%m/%Y %H%M", "%Y%m%d", "%-d.%-m.%Y"])
def test_dates_with_fields_at_fixed_places(assert_alike, form):
    def query(col, frame):
        text = col("when").dt.to_string(form)
        return frame.select(
            read=text.str.to_datetime(form),
            spoiled=text.str.replace("2", "9", literal=True).str.to_date(form, strict=False),
        ).with_columns(col("read").dt.cast_time_unit("us"))

    assert_alike(lambda col, frame: query(col, frame).select("read"))
    if "%H" not in form:
        assert_alike(query)


@pytest.mark.parametrize("every", ["1us", "7ms", "1s", "13m", "1h", "1d", "3d", "1w"])
def test_instants_on_a_grid_before_and_after_1970(assert_alike, every):
    assert_alike(lambda col, frame: frame.select(col("when").dt.truncate(every)))


def test_parts_of_instants(assert_alike):
    parts = ["year", "month", "day", "weekday", "ordinal_day", "hour", "minute", "microsecond"]
    assert_alike(
        lambda col, frame: frame.select(getattr(col("when").dt, p)().alias(p) for p in parts)
    )


@pytest.mark.parametrize("reverse", [False, True])
def test_running_values(assert_alike, reverse):
    def query(col, frame):
        names = ["cum_sum", "cum_min", "cum_max", "cum_count"]
        results = {name: getattr(col("n"), name)(reverse=reverse) for name in names}
        return frame.select(**results, by_flag=col("n").cum_sum(reverse=reverse).over("flag"))

    assert_alike(query)


def test_windows_searches_and_lists(assert_alike):
    assert_alike(
        lambda col, frame: frame.select(
            most=col("n").rolling_max(9, min_samples=7),
            total=col("n").rolling_sum(70, min_samples=55),
            replaced=col("n").replace({1: 2, 2: None, 3: 1}),
            holds=col("list").list.contains(2),
            summed=col("list").list.sum(),
            last=col("list").list.last(),
            place=col("n").sort().search_sorted(col("n").fill_null(0)),
        )
    )
    assert_alike(lambda col, frame: frame.select(col("n").drop_nulls().top_k(17).sort()))
    assert_alike(lambda col, frame: frame.select(col("n").unique().sort()))
