"""An error points to its cause, and text beyond the stated limits is refused."""

import pytest
from sql_tables import rows, run

import frazil as pl
from frazil.exceptions import (
    ColumnNotFoundError,
    InvalidOperationError,
    SchemaError,
    SQLInterfaceError,
    SQLSyntaxError,
)

pytestmark = pytest.mark.once


def marked_text(error):
    lines = str(error).splitlines()
    carets = next(i for i, line in enumerate(lines) if line.strip() and set(line.strip()) == {"^"})
    return lines[carets - 1][lines[carets].index("^") : len(lines[carets])]


@pytest.mark.parametrize(
    ("statement", "error", "marked", "words"),
    [
        ("SELEC 1", SQLInterfaceError, "SELEC", 'Did you mean "select"'),
        ("SELECT 'å', amuont\nFROM sales", ColumnNotFoundError, "amuont", 'mean "amount"'),
        ("SELECT 1\nFROM sale", SQLInterfaceError, "sale", 'Did you mean "sales"'),
        ("SELECT s.itme FROM sales s", SQLInterfaceError, "s.itme", 'Did you mean "item"'),
        ("SELECT uper(item) FROM sales", SQLInterfaceError, "uper(item)", '"upper"'),
        ("SELECT 1::INTGER", SQLInterfaceError, "INTGER", '"integer"'),
        ("SELECT 'a", SQLInterfaceError, "'a", "not closed"),
        ("SELECT 1; SELECT 2", SQLInterfaceError, "SELECT", "only one"),
        ("SELECT shop FROM sales, shops", SQLInterfaceError, "shop", "sales.shop, shops.shop"),
        ("SELECT upper(1, 2)", SQLSyntaxError, "upper(1, 2)", "expects 1"),
        ("SELECT id, count(*) FROM sales", SQLSyntaxError, "id", "GROUP BY"),
        ("SELECT sum(max(id)) FROM sales", SQLSyntaxError, "max(id)", "nested"),
        ("FROM sales WHERE sum(id) > 1", SQLSyntaxError, "sum(id)", "not allowed in WHERE"),
        ("FROM sales ORDER BY 5", SQLSyntaxError, "5", "4 items"),
        ("SELECT (SELECT 1, 2)", SQLSyntaxError, "SELECT 1, 2", "2 columns"),
        ("FROM sales WHERE id", InvalidOperationError, "id", "BOOLEAN"),
        ("FROM sales LIMIT -1", InvalidOperationError, "-1", "negative"),
        ("SELECT 1 + (id AND true) FROM sales", InvalidOperationError, "(id AND true)", "BIGINT"),
        ("SELECT {a: 1} UNION SELECT [1]", SchemaError, "SELECT {a: 1} UNION SELECT [1]", "both"),
        ("CREATE TABLE t (a INT PRIMARY KEY)", NotImplementedError, "PRIMARY", "constraints"),
    ],
)
def test_an_error_marks_its_cause(statement, error, marked, words):
    with pytest.raises(error, match=words) as caught:
        run(statement)
    assert marked_text(caught.value) == marked


def test_an_excerpt_is_short_and_has_no_control_characters():
    with pytest.raises(ColumnNotFoundError) as caught:
        run(f"SELECT {'1, ' * 1000} '\x1b[2J\x9b', absent, {'2, ' * 1000} 3")
    assert marked_text(caught.value) == "absent"
    assert len(str(caught.value)) < 400
    assert not {"\x1b", "\x9b"} & set(str(caught.value))


def test_few_words_are_reserved():
    statement = 'SELECT end, order, limit, `a b`, "select" FROM (VALUES (1, 2, 3, 4, 5))'
    assert rows(statement + ' t(end, order, limit, "a b", "select")') == [(1, 2, 3, 4, 5)]


def test_literals_and_comments():
    statement = "\ufeffSELECT /* a /* b */ */ 'it''s', E'\\t\\u00e5', $q$a'b$q$, X'6869', 0xff -- c"
    assert rows(statement) == [("it's", "\tå", "a'b", b"hi", 255)]


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT " + "(" * 100_000,
        "SELECT " + "[" * 100_000,
        "SELECT " + "NOT " * 100_000 + "true",
        "SELECT " + "CASE WHEN " * 100_000,
        "SELECT 1" + " + 1" * 100_000,
        "SELECT 1" + " EXCEPT SELECT 1" * 100_000,
        "FROM shops" + ", shops" * 100_000,
        "FROM shops" + " JOIN shops" * 100_000,
        "SELECT 1 GROUP BY CUBE (" + "1, " * 50 + "1)",
        "SELECT 1 AS a0, "
        + ", ".join(f"a{i} AS a{i + 1}" for i in range(2000))
        + " WHERE a2000 = 1",
        "SELECT 1" + " " * (1 << 24),
    ],
    ids=range(11),
)
def test_text_past_a_limit_is_refused(statement):
    with pytest.raises(SQLInterfaceError, match="at most"):
        run(statement)


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("SELECT " + "(SELECT " * 120 + "1" + ")" * 120, 1),
        ("SELECT id" + " + 1" * 990 + " FROM sales LIMIT 1", 991),
        ("SELECT count(*) FROM sales WHERE " + " OR ".join(f"id = {i}" for i in range(3000)), 6),
        ("SELECT count(*) FROM (" + " UNION ALL ".join(["SELECT 1"] * 3000) + ")", 3000),
    ],
    ids=range(4),
)
def test_text_within_the_limits_runs(statement, expected):
    assert run(statement).item() == expected


@pytest.mark.parametrize("join", ["JOIN", "ANTI JOIN", "LEFT JOIN LATERAL"])
def test_a_subquery_in_from_cannot_aggregate_the_table_to_its_left(join):
    context = pl.SQLContext(u=pl.DataFrame({"a": [1], "b": [2]}))
    query = f"SELECT a FROM u {join} (SELECT min(u.a) m FROM u v GROUP BY v.b) r ON true"
    with pytest.raises(SQLSyntaxError, match="not allowed in FROM"):
        context.execute(query, eager=True)
