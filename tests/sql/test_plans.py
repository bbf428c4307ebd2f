"""What the optimizer makes of SQL, on tables large enough for it to estimate."""

import re

import duckdb
import pytest

import frazil as pl

pytestmark = pytest.mark.once

ROWS = 60_000
NUMBER = pl.int_range(ROWS, eager=True)
# Sales cover days 1,000 to 1,499 of a calendar of 5,000.
TABLES = {
    "sales": pl.DataFrame(
        {
            "day": 1000 + NUMBER % 500,
            "shop": (NUMBER * 7 % 300).cast(pl.Int32),
            "kind": (NUMBER % 5).cast(pl.String),
            "amount": NUMBER % 97,
        }
    ),
    "days": pl.DataFrame({"day": NUMBER[:5000], "year": NUMBER[:5000] // 100}),
    "shops": pl.DataFrame(
        {"shop": NUMBER[:300], "name": NUMBER[:300].cast(pl.String), "city": NUMBER[:300] % 10}
    ).with_columns(street=pl.col("name") + " street"),
}


def plan_of(statement):
    """The plan, after checking the answer against DuckDB's."""
    query = pl.SQLContext(TABLES).execute(statement)
    with duckdb.connect() as oracle:
        for name, table in TABLES.items():
            oracle.register(name, table.to_arrow())
        expected = oracle.execute(statement).fetchall()
    with pl.Config(optimize=True, streaming_chunk_size=4096):
        assert sorted(query.collect().rows(), key=repr) == sorted(expected, key=repr)
        return query.explain()


def line_with(plan, words):
    return next(line for line in plan.splitlines() if words in line)


@pytest.mark.parametrize(
    "condition",
    [
        "s.shop = p.shop",
        "s.amount = p.shop + 1",
        "(s.shop = p.shop AND city = 1) OR (s.shop = p.shop AND amount = 2)",
        "s.amount IS NOT DISTINCT FROM p.shop",
    ],
)
def test_any_equality_becomes_a_key(condition):
    assert "INNER JOIN ON" in plan_of(f"SELECT count(*) FROM sales s, shops p WHERE {condition}")


@pytest.mark.parametrize(
    ("kind", "rest", "expected"),
    [
        ("LEFT", "WHERE city * 2 > 3 OR city IN (0, 1)", "INNER"),
        ("FULL", "WHERE amount > 3", "LEFT"),
        ("FULL", "WHERE amount > 3 OR city > 3", "FULL"),
        ("LEFT", "WHERE coalesce(city, 9) > 3", "LEFT"),
        ("LEFT", "JOIN days d ON d.day = city", "INNER"),
    ],
)
def test_an_outer_join_keeps_only_the_rows_that_can_pass(kind, rest, expected):
    plan = plan_of(
        f"SELECT sum(city) FROM sales s {kind} JOIN shops p ON s.day - 900 = p.shop {rest}"
    )
    assert set(re.findall(r"(\w+) JOIN.*building", plan)) == {expected}


def test_filters_enter_a_shared_plan_through_its_computed_columns():
    plan = plan_of("""
        WITH w AS (SELECT day + 0e0 AS d, 'a' AS tag, sum(amount) AS total FROM sales GROUP BY day)
        SELECT x.total + y.total FROM w x, w y WHERE x.d = 1000 AND y.d = 1001 AND x.tag = 'a'""")
    assert "1000" in line_with(plan, "SCAN") and "1001" in line_with(plan, "SCAN")


def test_equal_subqueries_run_once():
    totals = "(SELECT shop, sum(amount) AS total FROM sales WHERE day < {} GROUP BY shop)"
    statement = "SELECT count(*) FROM {} WHERE total > (SELECT avg(total) FROM {})"
    assert plan_of(statement.format(totals.format(1200), totals.format(1200))).count("SCAN") == 1
    assert plan_of(statement.format(totals.format(1200), totals.format(1100))).count("SCAN") == 2


def test_a_text_key_filters_the_scan():
    plan = plan_of("SELECT count(*) FROM sales JOIN shops ON kind = name WHERE shops.shop = 1")
    assert "FILTERED BY JOIN ON [kind]" in plan


def test_rows_are_grouped_before_the_join_that_only_labels_them():
    plan = plan_of(
        "SELECT name, street, sum(amount), count(*) FROM sales JOIN shops USING (shop) GROUP BY ALL"
    )
    assert plan.index("JOIN") < plan.index("partial")


@pytest.mark.parametrize(
    ("rows", "words", "actual"),
    [
        ("SELECT DISTINCT kind FROM sales", "BY [kind]", 5),
        ("SELECT DISTINCT kind FROM (FROM sales UNION ALL FROM sales)", "BY [kind]", 5),
        (f"SELECT DISTINCT kind FROM ({' UNION ALL '.join(['FROM sales'] * 8)})", "BY [kind]", 5),
        (
            f"SELECT DISTINCT name FROM ({' UNION ALL '.join(['FROM shops'] * 8)}), sales",
            "BY [name]",
            300,
        ),
        (
            "WITH w AS (FROM sales LIMIT 50000) SELECT DISTINCT kind FROM w SEMI JOIN w v USING (day)",
            "BY [kind]",
            5,
        ),
        ("SELECT DISTINCT name, street FROM sales JOIN shops USING (shop)", "BY [name", 300),
        ("FROM sales JOIN days USING (day) WHERE year = 11", "ON [day = day]", ROWS / 5),
        ("FROM sales JOIN shops USING (shop) WHERE city = 1", "INNER JOIN", ROWS / 10),
    ],
)
def test_estimates_are_near_the_truth(rows, words, actual):
    plan = plan_of(
        f"SELECT count(*) FROM shops LEFT JOIN (SELECT 1 AS one FROM ({rows})) ON one = city"
    )
    estimate = int(re.search(r"~(\d+) rows", line_with(plan, words))[1])
    assert actual / 2.5 <= estimate <= actual * 2.5


def test_the_most_selective_table_is_joined_first_wherever_it_is_written():
    for tables in ("days, shops, sales", "shops, sales, days"):
        condition = "sales.day = days.day AND sales.shop = shops.shop AND year = 11"
        plan = plan_of(f"SELECT max(name || year) FROM {tables} WHERE {condition}")
        assert (
            "day"
            in [line for line in plan.splitlines() if " JOIN ON" in line and "SCAN" not in line][-1]
        )


def test_a_join_filters_the_rows_that_it_reads_of_a_shared_query():
    many = pl.DataFrame({"v": NUMBER}).with_columns(k=pl.col("v") // 2)
    query = pl.SQLContext(many=many, few=pl.DataFrame({"k": [3, 5]})).execute("""
        WITH totals AS (SELECT k + 1 AS id, sum(v) AS total FROM many GROUP BY 1)
        SELECT total FROM totals JOIN few ON id = k
        UNION ALL SELECT max(total) FROM totals ORDER BY 1
    """)
    assert re.search("READ SHARED.*FILTERED BY JOIN", query.explain())
    assert query.collect()["total"].to_list() == [9, 17, 2 * ROWS - 3]
