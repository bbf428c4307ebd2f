"""What a comparison on one small frame does not show."""

import datetime as dt
import math
import random
import re

import pytest

import frazil as pl

V = pl.col("v")


def run(values, expr):
    return pl.DataFrame({"v": values}).select(expr).to_series().to_list()


@pytest.mark.parametrize("pattern", ["abc", "c", "ab.*ca", "abca*b", r"ca\nb", "a.c+b", "abcabcab"])
def test_search_across_a_heap_finds_what_a_search_of_each_string_does(pattern):
    draw = random.Random(1)
    texts = ["".join(draw.choices("abc\n", [9, 9, 9, 1], k=draw.randrange(70))) for _ in range(900)]
    frame = pl.DataFrame({"v": texts})
    for part in (frame, frame.reverse(), frame.gather_every(3), frame.select(V.str.slice(2, 20))):
        expected = [re.search(pattern, text) is not None for text in part["v"]]
        assert part.select(V.str.contains(pattern))["v"].to_list() == expected


def test_a_value_leaves_no_trace_once_it_is_out_of_the_window():
    values = [1e300, math.inf, 1.0, 2.0, 4.0]
    assert run(values, V.rolling_sum(2))[3:] == [3.0, 6.0]
    assert run(values, V.rolling_var(2))[3:] == [0.5, 2.0]


@pytest.mark.parametrize("size", [1, 2, 7, 64])
def test_rolling_windows_match_their_definition(size):
    draw = random.Random(size)
    values = [draw.choice([None, *range(20)]) for _ in range(200)]
    windows = [
        [v for v in values[max(i + 1 - size, 0) : i + 1] if v is not None] for i in range(200)
    ]
    assert run(values, V.rolling_max(size, min_samples=1)) == [
        max(w, default=None) for w in windows
    ]
    lowest = V.rolling_quantile(0.0, window_size=size, min_samples=1)
    assert run(values, lowest) == [min(w, default=None) for w in windows]


def test_top_k_is_the_start_of_a_stable_sort():
    draw = random.Random(2)
    frame = pl.DataFrame(
        {"v": [draw.choice([None, math.nan, *range(9)]) for _ in range(99)]}, schema={"v": float}
    ).with_row_index()
    for k in (0, 5, 95, 200):
        expected = pl.col("index").sort_by(V, descending=True, nulls_last=True).head(k)
        assert frame.select(pl.col("index").top_k_by(V, k)).equals(frame.select(expected))


def test_the_first_date_decides_the_format_for_all_rows():
    texts = ["22/01/2020"] + ["2020-01-03"] * 9_000
    assert run(texts, V.str.to_date(strict=False).count()) == [1]


def test_combine_uses_the_local_date():
    late = V.dt.convert_time_zone("Asia/Tokyo").dt.combine(dt.time(4)).dt.day()
    assert run([dt.datetime(2020, 1, 1, 23)], late) == [2]


def test_seeds_repeat_a_shuffle_and_no_seed_does_not():
    frame = pl.DataFrame({"v": range(50)})
    a, b, c, d = frame.select(a=V.shuffle(1), b=V.shuffle(1), c=V.shuffle(), d=V.shuffle())
    assert a.equals(b) and not c.equals(d) and not a.equals(frame["v"])


def test_an_exception_of_a_user_function_reaches_the_caller():
    class Refusal(Exception):
        pass

    def refuse(_):
        raise Refusal("no")

    with pytest.raises(Refusal, match="no"):
        run([1], V.map_elements(refuse, pl.Int64))


def test_huge_results_are_refused_before_they_are_built():
    for expr in (pl.int_range(2**60), pl.repeat(1, 2**40), V.cast(str).str.pad_end(2**40)):
        with pytest.raises(pl.exceptions.ComputeError):
            run([1], expr)


def test_meta_describes_an_expression():
    expr = (V * pl.col("w")).sum().name.suffix("_total")
    assert (expr.meta.output_name(), expr.meta.root_names()) == ("v_total", ["v", "w"])
    assert expr.meta.undo_aliases().meta.eq((V * pl.col("w")).sum())
    assert expr.meta.is_scalar() and not expr.meta.is_length_preserving()
    assert V.str.len_chars().meta.is_row_separable() and not V.unique().meta.is_known_length()
    assert pl.all().meta.output_name(raise_if_undetermined=False) is None


def test_old_spellings_work_and_warn():
    with pytest.warns(DeprecationWarning, match="min_samples"):
        assert run([1, 2], V.rolling_sum(2, min_periods=1)) == [1, 3]
    with pytest.warns(DeprecationWarning, match="join"):
        assert run(["a", "b"], V.str.concat()) == ["a-b"]
    with pytest.warns(DeprecationWarning, match="unique"):
        assert run(["b", "a", "b"], V.cast(pl.Categorical).cat.get_categories()) == ["b", "a"]


def test_series_methods_take_their_own_arguments():
    assert pl.Series(["a", "c"]).is_between("b", "d").to_list() == [False, True]
    assert pl.Series([[2, 1]]).list.sort(multithreaded=False).to_list() == [[1, 2]]
    assert pl.Series([1, 2]).cumulative_eval(pl.element().sum(), parallel=True).to_list() == [1, 3]


@pytest.mark.parametrize(
    ("dtype", "text", "alone"),
    [
        (pl.Date, "v1.2.3 of log-2020-01-02.txt", "2020-01-02"),
        (pl.Date, "2020-01-02T10:30:00", "2020-01-02"),
        (pl.Date, "due 01/31/2020, or later", "2020-01-31"),
        (pl.Date, "-0044-03-15", "-0044-03-15"),
        (pl.Time, "at 2020-01-02T10:30:05.25 sharp", "10:30:05.25"),
        (pl.Time, "at 9:30.", "09:30"),
        (pl.Datetime("us"), "[2020-01-02 10:30:05.5] started", "2020-01-02 10:30:05.5"),
        (pl.Datetime("us"), "run_2020-01-02T103005.log", "2020-01-02 10:30:05"),
        (pl.Datetime("us"), "on 2020-01-02 1030 came", "2020-01-02"),
        (pl.Datetime("us"), "2020-01-02 1030", "2020-01-02 10:30"),
        (pl.Datetime("us"), "2020-01-02 10:30 Zurich", "2020-01-02 10:30"),
        (pl.Datetime("us", "UTC"), "at 2020-01-02T10:30+02:00: up", "2020-01-02T08:30Z"),
    ],
)
def test_a_time_is_found_within_text_without_a_format(dtype, text, alone):
    found = pl.Series([text, "never", None]).str.strptime(dtype, exact=False, strict=False)
    expected = pl.Series([alone]).str.strptime(dtype).to_physical()[0]
    assert found.to_physical().to_list() == [expected, None, None]


@pytest.mark.parametrize("text", ["on 2020-01-02 3:04 PM", "on 2020-01-023", "never"])
def test_a_time_within_text_is_not_cut_short(text):
    with pytest.raises(pl.exceptions.ComputeError, match="appropriate format"):
        pl.Series([text]).str.to_datetime(exact=False)
