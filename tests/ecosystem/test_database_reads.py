"""What is read depends neither on the driver nor on the filters that are sent."""

import contextlib
import sqlite3
from decimal import Decimal

import duckdb
import pytest

import frazil as pl
from frazil.exceptions import PolarsError
from frazil.testing import assert_frame_equal


@pytest.fixture
def sqlite():
    with contextlib.closing(sqlite3.connect(":memory:")) as connection:
        yield connection


@pytest.mark.parametrize(
    "value",
    [
        "1::int2", "1::int4", "1::oid", "0.1::float4", "1.50", "sum(1::bigint)", "ARRAY[1.5, 2.25]",
        "ARRAY[1]", "md5('a')::uuid", "ARRAY[md5('a')::uuid]", "'{\"a\": 1}'::jsonb", "'null'::json",
        "'10.0.0.1'::inet", "'ab'::char(5)", "'1 year 1 mon 2 days 3.5s'::interval", "1.5::money",
        "b'101'", "point(1, 2)", "'<a/>'::xml", "'01:02'::time", "'2024-01-01'::timestamptz",
        "NULL::numeric", "NULL::inet", "NULL::int4", "NULL::interval", "NULL::int8[]",
    ],
)  # fmt: skip
def test_postgres_gives_the_same_through_each_driver(postgres, value):
    query = f"SELECT {value} AS x, 2 AS y -- a comment"
    adbc, rows = (pl.read_database_uri(query, postgres, engine=e) for e in ("adbc", "sqlalchemy"))
    assert_frame_equal(adbc, rows)


@pytest.mark.parametrize("engine", ["adbc", "sqlalchemy"])
def test_postgres_value_that_no_column_holds_is_refused(postgres, engine):
    assert pl.read_database_uri("SELECT 1.50", postgres, engine=engine).item() == Decimal("1.50")
    for value in ("'infinity'::date", "'-infinity'::timestamp", "'NaN'::numeric", "1e40", "1e-40"):
        with pytest.raises(Exception, match="(?i)infinity|schema_overrides|overflow"):
            pl.read_database_uri(f"SELECT {value} x", postgres, engine=engine)
    types = {"x": pl.Float64}
    read = pl.read_database_uri("SELECT 1e40 x", postgres, engine=engine, schema_overrides=types)
    assert read.item() == 1e40


@pytest.mark.parametrize("value", ["ARRAY[[1, 2], [3, 4]]", "'24:00'::time"])
def test_value_that_adbc_would_change_is_refused(postgres, value):
    with pytest.raises(PolarsError, match="several dimensions|24:00"):
        pl.read_database_uri(f"SELECT ARRAY[1] a, {value} b", postgres, engine="adbc")


def test_values_that_python_has_in_another_shape(server):
    query = """SELECT * FROM (VALUES ('{"a": 1}'::jsonb), ('[1]'), ('"1"'), (NULL)) given(x)"""
    with pytest.raises(PolarsError, match="several kinds"):
        pl.read_database(query, server)
    texts = pl.read_database(query, server, schema_overrides={"x": pl.String})["x"]
    assert texts.to_list() == ['{"a": 1}', "[1]", '"1"', None]
    assert pl.read_database("SELECT '01:02+03'::timetz", server).item() == "01:02:00+03:00"


@pytest.mark.parametrize(
    "values", [[None] * 2000 + ["a"], [1] * 2000 + [1.5]], ids=["text", "real"]
)
def test_sqlite_uri_with_a_late_type(tmp_path, values):
    with contextlib.closing(sqlite3.connect(tmp_path / "a.db")) as connection, connection:
        connection.execute("CREATE TABLE t (x)")
        connection.executemany("INSERT INTO t VALUES (?)", zip(values))
    read = pl.read_database_uri("SELECT x FROM t", f"sqlite:///{tmp_path}/a.db")
    assert read["x"].to_list() == values


@pytest.mark.parametrize("batch_size", [1, 10])
def test_float_in_another_row_rounds_no_id(sqlite, batch_size):
    query = f"SELECT 0.5 AS a UNION ALL SELECT {2**53 + 1}"
    with pytest.raises(PolarsError, match="schema_overrides"):
        pl.read_database(query, sqlite, batch_size=batch_size)
    texts = pl.read_database(
        query, sqlite, batch_size=batch_size, schema_overrides={"a": pl.String}
    )
    assert texts["a"].to_list() == ["0.5", str(2**53 + 1)]


@pytest.mark.parametrize("name", ["Sales", "user", "order", "my sales-2", 'public."a.b"'])
def test_scan_reads_the_table_that_was_written(connection, uri, name):
    name = name.replace("public", "main") if uri.startswith("sqlite") else name
    if not uri.startswith("sqlite"):
        pl.DataFrame({"a": [1]}).write_database("sales", connection)
    pl.DataFrame({"a": [2]}).write_database(name, connection)
    assert pl.scan_database(name, connection).collect().rows() == [(2,)]


@pytest.mark.parametrize(
    "value",
    ["'ab'::char(5)", "'10.0.0.1'::inet", "'null'::jsonb", "'\"a\"'::json", "md5('a')::uuid"],
)
def test_filter_sent_to_postgres_keeps_the_rows_that_pass_it_here(postgres, server, value):
    server.execute(f"CREATE TABLE t AS SELECT {value} x")
    for query in (pl.scan_database("t", server), pl.scan_database("t", postgres)):
        read = query.collect().item()
        test = pl.col("x").is_null() if read is None else pl.col("x") == read
        assert query.filter(test).collect().height == 1


def test_filters_of_plain_types_reach_postgres(server):
    server.execute("CREATE TABLE t AS SELECT 1 n, 'a'::text s")
    query, sent = pl.scan_database("t", server), []

    class Recording(server.cursor_factory):
        def execute(self, sql):
            sent.append(sql)
            return super().execute(sql)

    server.cursor_factory = Recording
    assert query.filter(n=1, s="a").collect().height == 1
    assert '"n" = 1' in sent[-1] and "= 'a'" in sent[-1]


def test_filter_is_sent_only_for_a_column_that_keeps_its_type(sqlite):
    sqlite.executescript("CREATE TABLE t (n TEXT, k); INSERT INTO t VALUES ('9', 1), ('10', 1)")
    query, sent = pl.scan_database("t", sqlite, schema={"n": pl.Int64, "k": pl.Int8}), []
    sqlite.set_trace_callback(sent.append)
    assert query.filter(pl.col("n") > 9, k=1).collect().rows() == [(10, 1)]
    assert sent[-1].endswith('WHERE "k" = 1')


def test_text_filters_over_other_stored_types(sqlite):
    sqlite.executescript("CREATE TABLE t (x); INSERT INTO t VALUES ('a'), (0.00001)")
    query = pl.scan_database("t", sqlite)
    assert query.filter(x=query.collect()["x"][1]).collect().height == 1
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        pl.scan_database("t", sqlite, order_by="y")
    with duckdb.connect() as duck:
        assert pl.scan_database("SELECT uuid() x", duck).filter(x="a").collect().height == 0


@pytest.mark.parametrize(
    ("how", "mark", "params"),
    [("dbapi", "%s", [1]), ("sqlalchemy", "%s", [1]), ("sqlalchemy", ":n", {"n": 1}),
     ("adbc", "$1", [1])],
)  # fmt: skip
def test_names_are_no_placeholders_beside_parameters(postgres, server, how, mark, params):
    rows = pl.DataFrame({"n": [1, 2], "share %": [3, 4], "at :noon": [5, 6]})
    rows.write_database("t", server)
    connection, driver = (server, None) if how == "dbapi" else (postgres, how)
    query = pl.scan_database(
        f"SELECT * FROM t WHERE n = {mark}", connection, params=params, driver=driver
    )
    assert query.filter(pl.col("share %") > 0).drop("n").collect().rows() == [(3, 5)]


@pytest.mark.parametrize("writer", ["sqlalchemy", "adbc"])
@pytest.mark.parametrize("reader", [None, "sqlalchemy", "adbc"])
@pytest.mark.parametrize("start", ["sqlite:///", "sqlite:///file:"])
def test_every_driver_takes_a_sqlite_uri_for_the_same_file(tmp_path, start, writer, reader):
    uri = f"{start}{tmp_path}/a%41%2541.db"
    with pytest.raises(FileNotFoundError, match="aA%41.db"):
        pl.read_database_uri("SELECT 1", uri, engine=reader)
    with pytest.raises(FileNotFoundError):
        pl.scan_database("t", uri, driver=reader)
    assert list(tmp_path.iterdir()) == []
    pl.DataFrame({"n": [1]}).write_database("t", uri, engine=writer)
    assert pl.read_database_uri("SELECT n FROM t", uri, engine=reader).item() == 1
    assert [path.name for path in tmp_path.iterdir()] == ["aA%41.db"]


@pytest.mark.parametrize("uri", ["sqlite://", "sqlite:///:memory:", "sqlite:///file:a?mode=memory"])
def test_sqlite_in_memory_needs_no_file(uri):
    assert pl.read_database_uri("SELECT 1", uri).item() == 1


@pytest.mark.parametrize("connect", [sqlite3.connect, duckdb.connect])
def test_an_override_cuts_off_no_digits(connect):
    with contextlib.closing(connect(":memory:")) as connection:

        def read(values, dtype):
            query = " UNION ALL ".join(f"SELECT {value} AS a" for value in values)
            return pl.read_database(query, connection, schema_overrides={"a": dtype})["a"].to_list()

        for values, dtype in [
            (["1.5"], pl.Int64),
            (["1.5", 2**53 + 1], int),
            (["'1.25'"], pl.Decimal(9, 1)),
        ]:
            with pytest.raises(PolarsError, match=r"cannot hold the value 1\.2?5 of column 'a'"):
                read(values, dtype)
        assert read(["2.0", 2**53 + 1], pl.Int64) == [2, 2**53 + 1]
        assert read(["1.25", "2"], pl.Decimal) == [Decimal("1.25"), 2]
        assert read(["1e-1 + 2e-1"], pl.Decimal(9, 2)) == [Decimal("0.30")]
        for keyword in ("schema", "schema_overrides"):
            with pytest.raises(PolarsError, match=r"cannot hold the value 1\.5"):
                pl.scan_database("SELECT 1.5 AS a", connection, **{keyword: {"a": int}}).collect()
            with pytest.raises(TypeError, match="scale"):
                pl.scan_database("SELECT 1.5 AS a", connection, **{keyword: {"a": pl.Decimal}})


def test_an_override_cuts_off_no_digits_within_a_value():
    types = {"a": pl.List(pl.Struct({"b": pl.Int64}))}
    with duckdb.connect() as connection, pytest.raises(PolarsError, match=r"value 1\.5"):
        pl.read_database("SELECT [{'b': 1.5}] AS a", connection, schema_overrides=types)
