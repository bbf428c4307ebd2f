"""A column or a group that is too long to load gives what it gives whole, bit for bit."""

import random
import warnings

import pytest
import test_every_function
from expression_parity import plain

import frazil as pl
from frazil import col

pytestmark = pytest.mark.once

ROWS = 400
chance = random.Random(5)
FRAME = pl.DataFrame(
    {
        "x": [chance.choice([None, chance.random(), chance.random() * 1e6]) for _ in range(ROWS)],
        "n": chance.choices([None, *range(20)], k=ROWS),
        "text": chance.choices([None, "b", "a", "a text that lives in a heap"], k=ROWS),
        "t": sorted(chance.choices(range(2000), k=ROWS)),
        "g": chance.choices([0, 0, 0, 0, 1, None], k=ROWS),
    }
)
x, n, text = col("x"), col("n"), col("text")
EXPRESSIONS = [
    *(text.shift(distance, fill_value="none") for distance in (0, 1, -3, 130, -9999)),
    n.diff().abs().cum_sum() - n.mean(),
    x.cum_sum(),
    x.cum_max(reverse=True),
    text.cum_min(),
    text.forward_fill(),
    x.backward_fill(),
    x.forward_fill(limit=1),
    x.ewm_mean(alpha=0.2),
    x.ewm_var(span=4, ignore_nulls=True),
    *(x.rolling_sum(size, min_samples=1, center=True) for size in (1, 2, 7, 150, 5000)),
    x.rolling_mean(9, min_samples=3),
    n.rolling_min(30, min_samples=1),
    x.rolling_median(5, min_samples=1),
    x.rolling_sum_by("t", "40i"),
    (x + 1e9).rolling_std_by("t", "70i"),
    (x + 1e9).rolling_var(11, min_samples=2, center=True),
    x.rolling_var_by(col("t").cast(pl.Date), "2mo", closed="none"),
    n.rolling_max_by("t", "900i"),
    n.rolling_sum_by(col("t") % 97, "3i"),
    text.last().rolling("t", period="9i", offset="-4i"),
    n.rolling("t", period="9i"),
    *(n.rank(method) for method in ("average", "min", "max", "dense", "ordinal")),
    text.rank("max", descending=True),
    x.reverse(),
    text.sort(descending=True, nulls_last=True),
    x.sort_by("n", "text", descending=[True, False]),
    x.interpolate(),
    n.diff().median(),
    n.filter(n > 3).n_unique(),
    n.shift().over("text"),
    text.shift(n.max()),
    x.forward_fill(limit=300),
    x.interpolate("nearest"),
    x.interpolate_by((col("t") * 7) % 101),
    x.ewm_mean_by("n", half_life="3i"),
    x.rolling_mean_by("n", "3i"),
    n.rank("random", seed=1, descending=True),
    n.rolling_rank(9, "random", seed=2, min_samples=1),
    pl.struct(n, text).rank("dense"),
    text.shuffle(3),
    text.gather((n * 31) % pl.len()),
    x.sort().search_sorted(x * 2, "right"),
    n.search_sorted(n, descending=True),
    x.bin_quantiles(7, labels=False),
    n.cumulative_eval(pl.element().mean() - pl.element().first(), min_samples=3),
    pl.int_range(2 * pl.len(), 0, -2),
    x.sum().over("text", order_by="n").cum_max(),
    text.is_last_distinct().over(n.rle_id() % 3),
]
# These change the number of rows.
CHANGING = [
    n.mode().min(),
    x.filter(n > 3).sort().head(3),
    text.value_counts(sort=True, normalize=True),
    text.top_k_by(["n", "x"], 5, reverse=[True, False]),
    x.filter(n > 99).unique().reverse().shift(),
    x.drop_nulls().append(n.tail(-5)).gather_every(7, 30),
    *(
        x.sample(fraction=0.4, with_replacement=repeats, shuffle=shuffles, seed=4)
        for repeats in (False, True)
        for shuffles in (False, True)
    ),
    x.quantile([0.1, None, 1, 0.75], "midpoint"),
    x.hist(bin_count=4, include_category=True),
    (1 + x.clip(0, 1) / 99).product(),
    n.head(40).reshape((-1, 2, 5)),
    pl.repeat(text.last(), n.max()),
    pl.int_ranges(n).explode().cum_sum(),
    text.unique().over("n", mapping_strategy="explode"),
    x.tail(2).over("g", order_by="n", mapping_strategy="explode"),
]
WINDOWS = [
    "first_value(x) OVER (ORDER BY n, t, x)",
    "last_value(text IGNORE NULLS) OVER (PARTITION BY g ORDER BY t ROWS 9 PRECEDING)",
    "nth_value(x, n IGNORE NULLS) OVER (ORDER BY t ROWS BETWEEN 3 PRECEDING AND 90 FOLLOWING)",
    "nth_value(x, 2) OVER (ORDER BY t ROWS BETWEEN 3 PRECEDING AND 3 FOLLOWING EXCLUDE TIES)",
    "lag(x, n - 9, -1) OVER (ORDER BY t)",
    "lead(text, n - 9, 'none' IGNORE NULLS) OVER (PARTITION BY g ORDER BY t)",
    "sum(x) OVER (ORDER BY n DESC RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING)",
    "count(*) OVER (ORDER BY n NULLS FIRST GROUPS 2 PRECEDING)",
    *(
        f"stddev(x) OVER (ORDER BY t ROWS UNBOUNDED PRECEDING EXCLUDE {rows})"
        for rows in ("CURRENT ROW", "GROUP", "TIES")
    ),
    "median(x) OVER (ORDER BY t ROWS 20 PRECEDING EXCLUDE GROUP)",
    "count(DISTINCT n) OVER (ORDER BY t RANGE 50 PRECEDING)",
    "list(text) OVER (ORDER BY t ROWS BETWEEN 2 FOLLOWING AND 4 FOLLOWING)",
    *(f"{call} OVER (PARTITION BY g)" for call in ("mad(x)", "entropy(n)", "mode(text)")),
    "quantile(text, -0.3) OVER ()",
]
CONTEXTS = {
    "column": lambda value: FRAME.with_columns(result=value),
    "over": lambda value: FRAME.with_columns(result=value.over("g")),
    "ordered": lambda value: FRAME.with_columns(result=value.over("g", order_by="n")),
    "agg": lambda value: FRAME.group_by("g", maintain_order=True).agg(result=value),
}


def assert_same_in_pieces(run, chunk_size=3, ways=(False, True)):
    with pl.Config(force_spill=False, streaming_chunk_size=16384):
        whole = run()
    for spills in ways:
        with pl.Config(force_spill=spills, streaming_chunk_size=chunk_size):
            assert run() == whole


@pytest.mark.parametrize("context", CONTEXTS)
@pytest.mark.parametrize("value", EXPRESSIONS, ids=str)
def test_pieces_give_the_same_values(context, value):
    assert_same_in_pieces(lambda: CONTEXTS[context](value).rows(), 31, ways=(True,))
    if context == "column":
        assert_same_in_pieces(lambda: CONTEXTS[context](value).rows(), 7, ways=(False,))


@pytest.mark.parametrize("value", CHANGING, ids=str)
def test_pieces_give_the_same_rows(value):
    assert_same_in_pieces(lambda: FRAME.select(value, first=text.first()).rows(), 17)
    assert_same_in_pieces(lambda: CONTEXTS["agg"](value).rows(), 31, ways=(True,))


@pytest.mark.parametrize("window", WINDOWS)
def test_pieces_give_the_same_windows(window):
    assert_same_in_pieces(lambda: FRAME.sql(f"SELECT {window} FROM self").rows(), 17)


@pytest.mark.parametrize("name", list(test_every_function.method_names()))
def test_every_function_says_how_it_takes_a_long_segment(name):
    """Under `force_spill`, one that does not say so is an InternalError."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        value = test_every_function.build(name)

    def run(query):
        try:
            with pl.Config(maintain_order=True):
                return [plain(column.to_physical().to_list()) for column in query.collect()]
        except pl.exceptions.PolarsError as error:
            assert not isinstance(error, pl.exceptions.InternalError), error
            return type(error)

    for column in ("i", "x", "s", "b", "l"):
        frame = test_every_function.FRAME.select("k", v=column)
        query = pl.concat([frame, frame.reverse()]).lazy().select(value)
        try:
            plan = query.explain()
        except pl.exceptions.PolarsError:
            continue
        if any(node in plan for node in ("SELECT", "WINDOW", "AGGREGATE")):
            assert_same_in_pieces(lambda query=query: run(query), ways=(True,))


@pytest.mark.parametrize("center", [False, True])
@pytest.mark.parametrize("name", ["sum", "min", "max", "mean"])
def test_fixed_windows_of_every_size(name, center):
    values = [chance.choice([None, *range(50)]) for _ in range(13)]
    for size in range(1, 30):
        after = (size - 1) // 2 if center else 0
        windows = [values[max(0, i + after + 1 - size) : i + after + 1] for i in range(13)]
        expected = [
            getattr(pl.Series(window), name)() if set(window) - {None} else None
            for window in windows
        ]
        rolled = getattr(pl.Series(values), f"rolling_{name}")(size, min_samples=1, center=center)
        assert rolled.to_list() == expected, size
