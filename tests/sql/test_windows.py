"""Window functions and frames, against DuckDB for values and Polars for names and types."""

import polars
import pytest
from mixed_rows import ROWS, assert_same_rows, check, query
from sql_tables import context, rows, run
from staged import collect_in_stages

import frazil as pl

FRAMES = [
    "",
    "ROWS UNBOUNDED PRECEDING",
    "ROWS BETWEEN 3 PRECEDING AND 2 FOLLOWING",
    "ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING",
    "ROWS BETWEEN n PRECEDING AND 2 * n FOLLOWING EXCLUDE CURRENT ROW",
    "ROWS BETWEEN 2 PRECEDING AND 4 PRECEDING",
]
PEER_FRAMES = [
    "RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING",
    "RANGE BETWEEN CURRENT ROW AND n FOLLOWING EXCLUDE TIES",
    "GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE GROUP",
    "GROUPS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING",
]
ORDER_FREE = [
    "count(*)", "count(i)", "sum(i)", "sum(m)", "avg(m)", "sum(f)", "min(s)", "max(f)",
    "stddev(f)", "covar_pop(i, f)", "bool_or(i > 2)", "bit_xor(i)", "median(i)", "mad(f)",
    "quantile_cont(f, [0.2, 0.9])", "quantile_disc(s, 0.3)", "entropy(i)", "count(DISTINCT s)",
    "sum(DISTINCT i)", "avg(DISTINCT m) FILTER (WHERE n > 0)", "count(*) FILTER (WHERE i > 0)",
    "arg_max(id, -id * (i + 9))  FILTER (WHERE i = 1)", "first(s ORDER BY id DESC)",
    "median(DISTINCT f)", "quantile_disc(DISTINCT s, 0.5) FILTER (WHERE n > 0)",
    "list(i ORDER BY id)", "string_agg(s, '' ORDER BY id)",
]  # fmt: skip
BY_POSITION = [
    "first_value(s)", "last_value(i)", "nth_value(s, 2)", "nth_value(i, n)", "any_value(i)",
    "first_value(i IGNORE NULLS)", "last_value(s IGNORE NULLS)", "nth_value(i, 2 IGNORE NULLS)",
    "list(s)", "last(i)",
]  # fmt: skip


def over(calls, window):
    return (
        f"SELECT id, {', '.join(f'{call} OVER w' for call in calls)} FROM t WINDOW w AS ({window})"
    )


@pytest.mark.parametrize("partition", ["", "PARTITION BY g"])
@pytest.mark.parametrize("frame", FRAMES)
def test_frames_of_rows(partition, frame):
    check(over(ORDER_FREE + BY_POSITION, f"{partition} ORDER BY s DESC NULLS LAST, id {frame}"))


@pytest.mark.parametrize("order", ["ORDER BY i", "PARTITION BY g ORDER BY i DESC NULLS FIRST"])
@pytest.mark.parametrize("frame", PEER_FRAMES)
def test_frames_of_peers(order, frame):
    check(over(ORDER_FREE, f"{order} {frame}"))


@pytest.mark.parametrize(
    "window",
    [
        "ORDER BY m RANGE BETWEEN 1.25 PRECEDING AND 0.5 FOLLOWING",
        "ORDER BY f DESC NULLS LAST RANGE 1.5 PRECEDING",
        "ORDER BY d RANGE BETWEEN INTERVAL '1 month' PRECEDING AND INTERVAL '3 days' FOLLOWING",
        "ORDER BY d::TIMESTAMP DESC NULLS FIRST RANGE INTERVAL '200 hours' PRECEDING",
        "PARTITION BY g",
        "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE CURRENT ROW",
    ],
)
def test_other_keys(window):
    check(over(["count(*)", "sum(id)", "max(s)"], window))


@pytest.mark.parametrize("partition", ["", "PARTITION BY g", "PARTITION BY id % 17"])
def test_ranks_and_neighbours(partition):
    ranks = ["rank()", "dense_rank()", "percent_rank()", "cume_dist()"]
    check(over(ranks, f"{partition} ORDER BY s DESC NULLS FIRST, i NULLS FIRST"))
    check(over(ranks, partition))
    neighbours = [
        "row_number()", "ntile(4)", "ntile(100)", "lag(s)", "lead(i, 2, -1)", "lag(i, n, id::INT)",
        "lead(s, -2)", "lag(i, 0)", "lag(i, 2 IGNORE NULLS)", "lead(i, 1, 0 IGNORE NULLS)",
        "lag(d, 1, '2000-01-01')", "lag(1)",
    ]  # fmt: skip
    check(over(neighbours, f"{partition} ORDER BY i, id"))


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT g, rank() OVER (ORDER BY sum(m)), sum(sum(i)) OVER (ORDER BY g) FROM t GROUP BY g",
        "SELECT id FROM t QUALIFY row_number() OVER (PARTITION BY g ORDER BY i, id) <= 2",
        "SELECT id, rank() OVER (ORDER BY i), rank() OVER (ORDER BY i DESC NULLS LAST) FROM t",
        "SELECT id, rank() OVER (ORDER BY i), sum(i) OVER (ORDER BY i) FROM t WHERE id < 0",
        """SELECT id, (SELECT max(r) FROM (SELECT sum(i) OVER (ORDER BY id ROWS 1 PRECEDING) r
           FROM t WHERE t.n < o.n)) FROM t o""",
        """SELECT id, (SELECT sum(r) FROM (SELECT row_number() OVER () + cume_dist() OVER () r
           FROM t WHERE t.g = o.g)) FROM t o""",
    ],
)
def test_windows_among_other_clauses(statement):
    check(statement)


@pytest.mark.parametrize("partition", ["", "PARTITION BY g"])
def test_in_stages(partition):
    statement = over(["rank()", "sum(m)", "median(i)"], f"{partition} ORDER BY i")
    assert_same_rows(
        collect_in_stages(query(statement), 3).rows(), query(statement).collect().rows()
    )


@pytest.mark.parametrize(
    "call",
    [
        "row_number()", "rank()", "dense_rank()", "percent_rank()", "cume_dist()", "ntile(2)",
        "lag(amount)", "lead(amount, 1, 0)", "first_value(item)", "nth_value(amount, 2)",
        "sum(amount)", "count(*)", "avg(amount)",
    ],
)  # fmt: skip
def test_names_and_types_are_those_of_polars(call):
    statement = f"SELECT {call} OVER (ORDER BY id) FROM sales"
    found, expected = run(statement), context(polars).execute(statement)
    assert (found.columns, str(found.dtypes)) == (expected.columns, str(expected.dtypes))
    assert_same_rows(found.rows(), expected.rows())


def test_sql_expr():
    texts = ["rank() OVER (ORDER BY x DESC) AS r", "sum(x) OVER (ROWS 1 PRECEDING) AS s"]
    texts += ["row_number() OVER () AS n"]
    found = pl.DataFrame({"x": [5, 7, 5]}).with_columns(pl.sql_expr(texts))
    assert found.rows() == [(5, 2, 5, 1), (7, 1, 12, 2), (5, 2, 12, 3)]


def test_fetch_with_ties():
    statement = "SELECT id FROM sales ORDER BY shop FETCH FIRST 3 ROWS WITH TIES"
    assert sorted(rows(statement)) == [(1,), (2,), (3,), (4,)]


def values_of(call, values):
    return pl.DataFrame({"x": values}).sql(f"SELECT {call} FROM self").to_series().to_list()


def test_frames_are_as_exact_as_plain_aggregates():
    pairs = "sum(x) OVER (ROWS 1 PRECEDING)"
    assert values_of(pairs, [1e30, 1.0, 2.0, float("inf"), 3.0, 4.0])[2::3] == [3.0, 7.0]
    largest = 2**63 - 1
    assert values_of(pairs, [largest, 0, largest]) == [largest] * 3
    with pytest.raises(pl.exceptions.ComputeError, match="overflow"):
        values_of(pairs, [largest, 1])
    assert values_of("count(*) OVER (ORDER BY x RANGE BETWEEN 0 PRECEDING AND 5 FOLLOWING)",
                     [largest - 1, largest]) == [2, 1]  # fmt: skip


def test_the_mode_of_a_frame_is_the_first_of_the_most_common():
    found = values_of("mode(x) OVER (ROWS 2 PRECEDING)", [None, 3, 1, 1, 3, 2])
    assert found == [None, 3, 3, 1, 1, 1]


def test_frames_that_jump_about():
    count = 600
    values = [i * 37 % 101 for i in range(count)]
    found = values_of("count(DISTINCT x) OVER (ROWS (x % 2) * 500 PRECEDING)", values)
    assert found == [
        len(set(values[max(0, i - x % 2 * 500) : i + 1])) for i, x in enumerate(values)
    ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("sum(id) OVER (ROWS -1 PRECEDING)", "null or negative"),
        ("sum(id) OVER (ROWS amount PRECEDING)", "null or negative"),
        ("sum(id) OVER (ORDER BY id RANGE -1 PRECEDING)", "null or negative"),
        ("sum(id) OVER (ORDER BY id, shop RANGE 1 PRECEDING)", "exactly one key"),
        ("sum(id) OVER (ORDER BY item RANGE 1 PRECEDING)", "number, date or time"),
        ("ntile(0) OVER ()", "greater than zero"),
        ("rank()", "needs OVER"),
        ("abs(id) OVER ()", "neither an aggregate"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(pl.exceptions.PolarsError, match=message):
        run(f"SELECT {call} FROM sales")


def test_only_windows_that_tell_ties_apart_fix_the_order_below():
    def fixes_order(call):
        groups = "SELECT g, n, sum(i) i FROM t GROUP BY g, n"
        return "first row" in query(f"SELECT {call} FROM ({groups})").explain()

    assert fixes_order("row_number() OVER (ORDER BY n)")
    assert fixes_order("sum(i) OVER (ORDER BY n ROWS 1 PRECEDING)")
    for call in ("rank()", "dense_rank()", "cume_dist()", "sum(i)", "count(DISTINCT i)"):
        assert not fixes_order(f"{call} OVER (PARTITION BY g ORDER BY n GROUPS 1 PRECEDING)")


def test_over_takes_a_direction_for_each_key():
    place = pl.col("id").cum_count()
    place = place.over("g", order_by=["i", "s", "id"], descending=[True, False, True],
                       nulls_last=[False, True, True])  # fmt: skip
    window = "PARTITION BY g ORDER BY i DESC NULLS FIRST, s NULLS LAST, id DESC"
    expected = query(over(["row_number()"], window)).collect().rows()
    assert ROWS.select("id", place.alias("place")).rows() == expected
    with pytest.raises(ValueError, match="2 flags"):
        ROWS.select(pl.col("i").shift().over(order_by="id", descending=[True, False]))


@pytest.mark.once
@pytest.mark.parametrize("partition", ["", "PARTITION BY range < 0"])
def test_one_partition_larger_than_the_memory_limit(partition):
    count = 600_000
    window = f"{partition} ORDER BY range - range % 2 DESC"
    calls = f"""range x, rank() OVER ({window}) r, count(*) OVER ({window}) c,
        max(range) OVER ({partition} ORDER BY range ROWS BETWEEN 9 PRECEDING AND 5 FOLLOWING) m"""
    agrees = f"r = {count} - (x - x % 2) - 1 AND c = r + 1 AND m = if(x + 5 < {count}, x + 5, {count - 1})"
    agreeing = pl.sql(f"SELECT count_if({agrees}) FROM (SELECT {calls} FROM range({count}))")
    assert agreeing.collect(memory_limit="16MB", n_threads=2).item() == count


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("sum(a) OVER (PARTITION BY COLUMNS(*))", {"a": [1, 4, 4], "b": [1, 2, 2]}),
        ("rank() OVER (ORDER BY COLUMNS('a|b'))", {"a": [1, 2, 2], "b": [3, 2, 1]}),
        ("sum(COLUMNS(*)) OVER (ORDER BY COLUMNS(*))", {"a": [1, 5, 5], "b": [12, 7, 3]}),
        ("list(a ORDER BY COLUMNS(*))", {"a": [[1, 2, 2]], "b": [[2, 2, 1]]}),
    ],
)
def test_columns_expands_within_any_clause_of_a_call(call, expected):
    frame = pl.DataFrame({"a": [1, 2, 2], "b": [5, 4, 3]})
    assert frame.sql(f"SELECT {call} FROM self").to_dict(as_series=False) == expected
