"""Reading and writing SQLite, PostgreSQL and DuckDB through each kind of connection."""

import contextlib
import sqlite3

import duckdb
import psycopg
import pytest
import sqlalchemy

import frazil as pl
from frazil.testing import assert_frame_equal

PLAIN = pl.DataFrame({"id": [1, 2, 3], 'odd "%s": name': ["a'b", None, "é"], "x": [0.5, None, 2.0]})


def test_round_trip_and_modes(connection):
    assert PLAIN.write_database("My Table", connection) == 3
    assert_frame_equal(pl.read_database('SELECT * FROM "My Table"', connection), PLAIN)
    PLAIN.write_database("My Table", connection, if_table_exists="append")
    parts = pl.read_database(
        'SELECT id FROM "My Table"', connection, iter_batches=True, batch_size=4
    )
    assert [part.height for part in parts] == [4, 2]
    PLAIN.head(1).write_database("My Table", connection, if_table_exists="replace")
    types = {"id": pl.Int8}
    assert (
        pl.read_database('SELECT id FROM "My Table"', connection, schema_overrides=types).schema
        == types
    )
    assert pl.read_database('SELECT id FROM "My Table" WHERE id > 1', connection).shape == (0, 1)
    with pytest.raises(Exception, match="already exists"):
        PLAIN.write_database("My Table", connection)


def test_scan_gives_what_a_frame_does(connection):
    PLAIN.write_database("t", connection)
    name = pl.col(PLAIN.columns[1])
    for source in ("t", "SELECT * FROM t -- all"):
        scanned = pl.scan_database(source, connection, order_by="id")
        for steps in (
            lambda rows: rows.filter((pl.col("id") > 2) | name.is_null()).select("x"),
            lambda rows: rows.filter(name == "a'b"),
            lambda rows: rows.filter(pl.col("id").is_in([7])),
            lambda rows: rows.slice(1, 1),
        ):
            assert_frame_equal(steps(scanned).collect(), steps(PLAIN))


@pytest.mark.parametrize("engine", ["adbc", "sqlalchemy"])
def test_uri(uri, engine):
    PLAIN.write_database("t", uri, engine=engine)
    queries = ["SELECT * FROM v WHERE id = 1", "SELECT * FROM v WHERE id > 1 AND 'a' LIKE 'a%'"]
    view = "CREATE TEMPORARY VIEW v AS SELECT * FROM t"
    assert_frame_equal(
        pl.read_database_uri(queries, uri, engine=engine, pre_execution_query=view), PLAIN
    )
    assert_frame_equal(pl.scan_database("t", uri, driver=engine).collect(), PLAIN)


@pytest.mark.parametrize("writer", ["adbc", "sqlalchemy", "dbapi"])
def test_postgres_keeps_types(postgres, sales, writer):
    with psycopg.connect(postgres) as connection:
        target, engine = (connection, None) if writer == "dbapi" else (postgres, writer)
        sales.write_database("public.typed", target, engine=engine, if_table_exists="replace")
        types = {"price": sales.schema["price"]}
        assert_frame_equal(
            pl.read_database("TABLE typed", connection, schema_overrides=types), sales
        )
        none = pl.read_database("SELECT * FROM typed LIMIT 0", connection, schema_overrides=types)
        assert none.schema == sales.schema
        others = "SELECT '00000000-0000-0000-0000-000000000001'::uuid AS u, ARRAY[1, 2] AS a"
        assert pl.read_database(others, connection).row(0) == (
            "00000000-0000-0000-0000-000000000001",
            [1, 2],
        )


def test_scan_sends_columns_filters_and_limits():
    with contextlib.closing(sqlite3.connect(":memory:")) as connection:
        PLAIN.write_database("t", connection)
        scanned, sent = pl.scan_database("t", connection), []
        connection.set_trace_callback(sent.append)
        scanned.filter(pl.col("id") >= 2).select("x").collect()
        scanned.head(2).collect()
        assert sent == ['SELECT "id", "x" FROM "t" WHERE "id" >= 2', 'SELECT * FROM "t" LIMIT 2']


def test_later_value_of_another_type_is_never_cut_to_fit():
    with contextlib.closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE t (a)")
        connection.executemany("INSERT INTO t VALUES (?)", [(1,)] * 1500 + [(2.5,)])
        assert pl.read_database("SELECT * FROM t", connection, batch_size=1000)["a"][-1] == 2.5
        with pytest.raises(pl.exceptions.SchemaError, match="schema_overrides"):
            pl.scan_database("t", connection).collect()


def test_parameters_and_selectables(tmp_path):
    engine = sqlalchemy.create_engine(f"sqlite:///{tmp_path}/test.db")
    PLAIN.write_database("t", engine)
    for query, parameters in [("id = :n", {"n": 2}), ("id = ?", [2])]:
        options = {"parameters": parameters}
        assert (
            pl.read_database(
                f"SELECT id FROM t WHERE {query}", engine, execute_options=options
            ).item()
            == 2
        )
    table = sqlalchemy.table("t", sqlalchemy.column("id"))
    assert pl.read_database(sqlalchemy.select(table).where(table.c.id > 2), engine).item() == 3
    engine.dispose()


@pytest.mark.parametrize("through", ["dbapi", "sqlalchemy"])
def test_failed_replacement_keeps_the_old_table(tmp_path, through):
    engine = sqlalchemy.create_engine(f"sqlite:///{tmp_path}/test.db")
    with contextlib.closing(sqlite3.connect(tmp_path / "test.db")) as connection:
        PLAIN.write_database("t", connection)
        clashing = pl.DataFrame({"a": [1], "A": [2]})
        with pytest.raises(Exception, match="duplicate column"):
            clashing.write_database(
                "t", connection if through == "dbapi" else engine, if_table_exists="replace"
            )
        assert_frame_equal(pl.read_database("SELECT * FROM t", connection), PLAIN)
    engine.dispose()


def test_duckdb_connection(sales):
    with duckdb.connect() as connection:
        connection.execute("SET TimeZone = 'UTC'")
        sales.drop("at").write_database("t", connection)
        assert_frame_equal(pl.read_database("FROM t", connection), sales.drop("at"))
