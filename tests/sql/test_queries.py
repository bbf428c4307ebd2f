"""The clauses of a query, against DuckDB for values and Polars for names and types."""

import polars
import pytest
from sql_tables import context, duckdb_rows, rows, run
from staged import collect_in_stages

import frazil as pl

SUBQUERIES = [
    "SELECT shop, (SELECT count(*) FROM sales s WHERE s.shop = p.shop) FROM shops p",
    "SELECT shop, (SELECT count(*) + 1 FROM sales s WHERE s.shop < p.shop) FROM shops p",
    "SELECT shop, (SELECT p.shop + max(amount) FROM sales s WHERE s.shop = p.shop) FROM shops p",
    "SELECT id, (SELECT city FROM shops p WHERE p.shop = s.shop) FROM sales s",
    "SELECT id, (SELECT s.id + 1), (SELECT s.id) FROM sales s",
    "SELECT shop, (SELECT id FROM sales s WHERE s.shop = p.shop ORDER BY id DESC LIMIT 1) FROM shops p",
    "SELECT shop FROM shops WHERE shop NOT IN (SELECT shop FROM sales)",
    "SELECT shop FROM shops WHERE shop NOT IN (SELECT shop FROM sales WHERE id < 5)",
    "SELECT id, shop IN (SELECT shop FROM shops), shop IN (SELECT shop FROM shops WHERE false) FROM sales",
    "SELECT id FROM sales WHERE (shop, item) IN (SELECT shop, 'tea' FROM shops)",
    "SELECT id, amount > ALL (SELECT amount FROM sales o WHERE o.shop = s.shop - 1) FROM sales s",
    "SELECT id FROM sales s WHERE EXISTS (FROM sales o WHERE o.shop = s.shop AND o.item <> s.item)",
    "SELECT id FROM sales s WHERE id = 6 OR NOT EXISTS (FROM shops p WHERE p.shop = s.shop)",
    """SELECT shop FROM shops p WHERE EXISTS (FROM sales s WHERE s.shop = p.shop AND
       s.amount < (SELECT max(amount) FROM sales o WHERE o.shop <> p.shop AND o.item = s.item))""",
    "SELECT shop FROM sales s GROUP BY shop HAVING EXISTS (FROM shops p WHERE p.shop = count(s.id))",
    "SELECT (SELECT max(s.id)) FROM sales s",
    """SELECT shop, (SELECT (SELECT count(*) FROM sales WHERE q.shop = p.shop) FROM shops q
       ORDER BY 1 DESC LIMIT 1) FROM shops p""",
    """SELECT (WITH RECURSIVE r(n) AS (SELECT s.shop UNION ALL SELECT n + 1 FROM r WHERE n < id)
       SELECT sum(n) FROM r) FROM sales s""",
    "SELECT id FROM sales ORDER BY id DESC LIMIT (SELECT max(shop) FROM shops) OFFSET 1",
    "SELECT sum((SELECT count(*) FROM shops p WHERE p.shop <= s.shop)) FROM sales s",
    "SELECT shop, ARRAY(SELECT id FROM sales s WHERE s.shop = p.shop ORDER BY id) FROM shops p",
]
JOINS = [
    "SELECT * FROM sales JOIN shops USING (shop)",
    "SELECT * FROM sales NATURAL FULL JOIN shops",
    "SELECT shop, s.shop, p.shop FROM sales s RIGHT JOIN shops p USING (shop)",
    "SELECT id, city FROM sales s LEFT JOIN shops p ON s.shop = p.shop + 1 AND amount > 20",
    "SELECT id, p.shop FROM sales s FULL JOIN shops p ON s.id < p.shop AND s.amount > 10",
    "SELECT id FROM sales s ANTI JOIN shops p ON s.id BETWEEN p.shop AND p.shop + 1",
    "SELECT id, p.shop FROM sales s LEFT JOIN shops p ON p.shop IN (SELECT max(id) - 4 FROM sales) AND id < 3",
    "SELECT p.shop, x.id FROM shops p, LATERAL (FROM sales s WHERE s.shop = p.shop ORDER BY id LIMIT 1) x",
    "SELECT p.shop, x.id FROM shops p LEFT JOIN LATERAL (FROM sales s WHERE s.shop > p.shop) x ON true",
    "SELECT id, p.shop FROM sales s ASOF JOIN shops p ON s.id > p.shop",
    "SELECT id, p.shop FROM sales s ASOF LEFT JOIN shops p ON s.shop = p.shop AND s.id <= p.shop",
    "SELECT a.id, c.city FROM sales a LEFT JOIN (sales b JOIN shops c ON b.shop = c.shop) ON a.id = b.id + 1",
    "SELECT shop, n FROM shops, range(shop) r(n)",
    "FROM shops POSITIONAL JOIN sales",
    "SELECT shop, x, n FROM shops, unnest([shop, 7]) WITH ORDINALITY u(x, n)",
]
GROUPS = [
    "SELECT shop, item, sum(amount), grouping(shop, item) FROM sales GROUP BY ROLLUP (shop, item)",
    "SELECT shop, item, count(DISTINCT amount) FROM sales GROUP BY CUBE (shop, item)",
    "SELECT a, b, grouping(a, b) FROM (SELECT shop a, shop b FROM shops) GROUP BY ROLLUP (a, b)",
    "SELECT shop, count(*) FROM sales WHERE false GROUP BY GROUPING SETS ((shop), (), ())",
    "SELECT shop + 1, item, count(*) FILTER (WHERE amount > 10) FROM sales GROUP BY ALL",
    "SELECT (shop + 1) * 2 AS twice, sum(amount) AS amount FROM sales GROUP BY shop + 1 HAVING amount > 30",
    "SELECT shop % 2 AS odd, sum(1) FROM sales GROUP BY odd",
    "SELECT sum(amount), count(amount), min(item) FROM sales WHERE false",
    "SELECT item, sum(sum(amount)) OVER () FROM sales GROUP BY 1",
    "SELECT DISTINCT ON (item) item, id FROM sales ORDER BY id DESC",
    "SELECT id FROM sales QUALIFY amount = max(amount) OVER (PARTITION BY item)",
    "FROM (SELECT shop, item, amount FROM sales) PIVOT (sum(amount) FOR item IN ('tea', 'jam'))",
    "WITH w AS (FROM sales) PIVOT w ON item USING max(amount) GROUP BY shop",
    "UNPIVOT sales ON shop, amount INTO NAME kind VALUE number",
]
SETS = [
    "SELECT shop FROM sales INTERSECT ALL SELECT shop FROM sales WHERE id > 1",
    "SELECT shop FROM sales EXCEPT ALL SELECT shop FROM shops",
    "SELECT shop FROM sales EXCEPT SELECT shop FROM shops UNION SELECT 7 INTERSECT SELECT 7",
    "SELECT city, shop FROM shops UNION ALL BY NAME SELECT shop, id FROM sales",
    "WITH a AS (FROM sales WHERE id > 2), b AS (SELECT max(id) m FROM a) SELECT id FROM a, b WHERE id < m",
    "WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT (n * 2) % 7 FROM r) FROM r",
    """WITH RECURSIVE r(n, path) AS (SELECT 1, 'a' UNION ALL
       SELECT id, path || item FROM r JOIN sales ON id = n + 1 WHERE id < 5) FROM r""",
    "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) FROM r LIMIT 4",
    "SELECT s.shop FROM sales s UNION SELECT shop FROM shops ORDER BY s.shop LIMIT '2'",
    """WITH RECURSIVE r AS (WITH one AS (SELECT 1 n) FROM one UNION ALL
       SELECT n + 1 FROM r WHERE n < 3) FROM r""",
    "VALUES (1, 'a'), (NULL, 'b'), ((SELECT max(id) FROM sales), 'c')",
]
SELECT_LISTS = [
    "SELECT id * 2 AS twice, twice + 1 FROM sales WHERE twice > 6",
    "SELECT * EXCLUDE (item) REPLACE (id + 1 AS id) FROM sales",
    "SELECT max(COLUMNS('^(id|shop)$')) FROM sales",
    "SELECT ID, SALES.Item, FROM Sales",
    "SELECT unnest([1, 2, 3]), unnest(['a']), shop FROM shops",
    "SELECT (id, shop) < (3, 2), (id, shop) IN ((1, 1), (4, 5)) FROM sales",
    "SELECT id FROM sales WHERE id = '2' OR item NOT LIKE '_e%'",
    "SELECT shops, #2, twice: shop * 2 FROM shops",
    "SELECT unnest(one) FROM (SELECT p AS one FROM shops p)",
    "SELECT n + 1 FROM generate_series(1, 2) n",
    "FROM generate_series(10, 1, -3)",
]


@pytest.mark.parametrize("statement", SUBQUERIES + JOINS + GROUPS + SETS + SELECT_LISTS)
def test_rows_are_those_of_duckdb(statement):
    assert sorted(rows(statement), key=repr) == sorted(duckdb_rows(statement), key=repr)


@pytest.mark.once
@pytest.mark.parametrize("statement", SUBQUERIES + JOINS + GROUPS + SETS)
def test_a_query_runs_in_stages(statement):
    query = run(statement, eager=False)
    expected = sorted(query.collect().rows(), key=repr)
    with pl.Config(streaming_chunk_size=2):
        assert sorted(collect_in_stages(query, 3).rows(), key=repr) == expected


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT id + 1, 1 + id, count(*) OVER (), 1.5, id / 2, 'a' FROM sales",
        "SELECT count(*), count(id), sum(id), avg(id), max(item) FROM sales",
        "SELECT * FROM sales JOIN shops p ON sales.shop = p.shop",
        "SELECT s.shop, p.shop FROM sales s, shops p",
        "SELECT shop, grouping(shop) FROM sales GROUP BY CUBE (shop)",
        "SELECT CASE WHEN id > 1 THEN amount END, nullif(id, 1), (SELECT 1) FROM sales",
        "SELECT * RENAME (id AS number) FROM sales",
        "SELECT * ILIKE '%O%' FROM sales",
        "VALUES (1, 'a')",
        "FROM range(3)",
        "SHOW TABLES",
        "DESCRIBE sales",
    ],
)
def test_names_and_types_are_those_of_polars(statement):
    expected = context(polars).execute(statement).schema
    assert {name: str(dtype) for name, dtype in run(statement).schema.items()} == {
        name: str(dtype) for name, dtype in expected.items()
    }


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("SELECT amount FROM sales ORDER BY amount DESC LIMIT 2", [None, 60]),
        ("SELECT amount FROM sales ORDER BY amount OFFSET 4", [60, None]),
        ("SELECT id FROM sales ORDER BY item NULLS FIRST, -id FETCH FIRST 3 ROWS ONLY", [6, 5, 2]),
        ("SELECT -id AS id FROM sales ORDER BY id LIMIT 1, 2", [-5, -4]),
        ("SELECT item FROM sales GROUP BY item ORDER BY count(*) DESC", ["tea", "jam", None]),
        ("SELECT count(*) FROM sales GROUP BY item ORDER BY len", [1, 2, 3]),
        ("SELECT city FROM shops ORDER BY ALL DESC", [None, "Oslo", "Oslo", "Bergen"]),
        ("SELECT 9 UNION ALL SELECT shop FROM shops UNION ALL SELECT 0", [9, 1, 2, 3, 4, 0]),
        ("(SELECT id FROM sales ORDER BY id DESC LIMIT 2) ORDER BY 1", [5, 6]),
        ("SELECT id FROM sales WHERE shop IN (SELECT shop FROM shops)", [1, 2, 3, 4]),
    ],
)
def test_order(statement, expected):
    assert run(statement).to_series().to_list() == expected


@pytest.mark.parametrize("clause", ["LIMIT (SELECT -1)", "LIMIT (SELECT 2) OFFSET (SELECT -1)"])
def test_a_computed_limit_or_offset_cannot_be_negative(clause):
    with pytest.raises(pl.exceptions.ComputeError, match="not negative"):
        run(f"SELECT id FROM sales {clause}")


def test_a_count_of_a_constant_obeys_its_limit():
    assert rows("SELECT count(1 LIMIT 2) FROM sales") == [(2,)]


def test_a_limit_picks_the_same_tied_rows_after_a_join():
    statement = "SELECT city, id FROM sales, shops ORDER BY city LIMIT 3"
    assert rows(statement) == [("Bergen", 1), ("Bergen", 2), ("Bergen", 3)]


def test_a_row_with_a_null_is_unknown_only_where_its_other_fields_match():
    statement = "SELECT (shop, item) IN (SELECT shop, 'jam' FROM shops) FROM sales"
    assert run(statement).to_series().to_list() == [False, True, False, False, None, False]


def test_a_subquery_of_an_outer_join_may_read_both_sides():
    statement = """SELECT p.shop, s.id FROM shops p LEFT JOIN sales s
        ON EXISTS (FROM sales o WHERE o.id = s.id + 1 AND o.shop = p.shop) ORDER BY ALL"""
    assert rows(statement) == [(1, 1), (2, 2), (2, 3), (3, None), (4, None)]


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT (SELECT id FROM sales)",
        "SELECT (SELECT id FROM sales s WHERE s.shop = p.shop) FROM shops p",
        "SELECT (SELECT id FROM sales s WHERE s.id > p.shop) FROM shops p",
    ],
)
def test_a_scalar_subquery_with_two_rows_is_an_error(statement):
    with pytest.raises(pl.exceptions.ComputeError, match="more than one row|6 values"):
        run(statement)


def test_two_rows_that_no_outer_row_asks_for_are_no_error():
    statement = "SELECT (SELECT id FROM sales s WHERE s.shop = p.shop) FROM shops p WHERE shop > 2"
    assert rows(statement) == [(None,), (None,)]


def test_a_recursion_widens_its_columns_to_hold_what_its_step_gives():
    statement = (
        "WITH RECURSIVE r(x) AS (SELECT 1 UNION ALL SELECT x / 2 FROM r WHERE x > 0.3) FROM r"
    )
    assert rows(statement) == [(1.0,), (0.5,), (0.25,)]


@pytest.mark.once
def test_a_recursion_without_end_is_refused():
    with pytest.raises(pl.exceptions.ComputeError, match="after 100000 rounds"):
        run("WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL FROM r) FROM r")


def test_a_sample_with_a_seed_repeats():
    count = "FROM range(1000) USING SAMPLE 7 ROWS REPEATABLE (1)"
    share = "FROM range(1000) TABLESAMPLE (20 PERCENT) REPEATABLE (1)"
    assert len(set(rows(count))) == 7
    assert 150 < len(rows(share)) < 250
    assert (rows(count), rows(share)) == (rows(count), rows(share))


def test_a_long_range_is_not_made_whole():
    assert rows("FROM range(1_000_000_000_000_000) WHERE range > 5 LIMIT 2") == [(6,), (7,)]
