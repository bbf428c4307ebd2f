"""A write goes to the right table, whole or not at all, and changes no value."""

import contextlib
import sqlite3
import sys
from datetime import date, datetime, time
from decimal import Decimal

import duckdb
import psycopg
import pytest
import sqlalchemy

import frazil as pl
from frazil.exceptions import InvalidOperationError, PolarsError
from frazil.io.database.connections import fetch, run
from frazil.testing import assert_frame_equal

OLD, NEW = pl.DataFrame({"a": ["old"]}), pl.DataFrame({"a": ["new"]})
# PostgreSQL fails at its NUL, and the others at its names.
UNWRITABLE = pl.DataFrame({"a": ["\0"], "A": [2]})
TICK = pl.Series("a", [1001], pl.Datetime("ns"))


@pytest.fixture
def duck():
    with duckdb.connect() as connection:
        yield connection


@pytest.fixture(params=["dbapi", "sqlite3's own setting", "adbc", "sqlalchemy"])
def autocommitting(request, uri):
    is_sqlite, path = uri.startswith("sqlite"), uri.removeprefix("sqlite:///")
    with contextlib.ExitStack() as stack:
        if request.param == "adbc":
            name = "sqlite" if is_sqlite else "postgresql"
            opened = pytest.importorskip(f"adbc_driver_{name}.dbapi").connect(path, autocommit=True)
        elif request.param == "sqlalchemy":
            engine = sqlalchemy.create_engine(uri, isolation_level="AUTOCOMMIT")
            stack.callback(engine.dispose)
            opened = engine.connect()
        elif request.param == "dbapi" and is_sqlite:
            opened = sqlite3.connect(path, isolation_level=None)
        elif request.param == "dbapi":
            opened = psycopg.connect(uri, autocommit=True)
        elif is_sqlite and sys.version_info >= (3, 12):
            opened = sqlite3.connect(path, autocommit=True)
        else:
            pytest.skip("only sqlite3 of Python 3.12 and later has it")
        stack.callback(opened.close)
        yield opened


def test_failed_replacement_under_autocommit_keeps_the_old_table(autocommitting, uri):
    OLD.write_database("t", autocommitting)
    with pytest.raises(Exception, match="(?i)duplicate|NUL|0x00"):
        UNWRITABLE.write_database("t", autocommitting, if_table_exists="replace")
    NEW.write_database("t", autocommitting, if_table_exists="append")
    assert pl.read_database_uri("SELECT * FROM t", uri).rows() == [("old",), ("new",)]


def test_transaction_that_the_caller_began_is_the_callers_to_end(autocommitting):
    OLD.write_database("t", autocommitting)
    run(autocommitting, "BEGIN")
    NEW.write_database("t", autocommitting, if_table_exists="replace")
    run(autocommitting, "ROLLBACK")
    assert fetch(autocommitting, "SELECT * FROM t") == [("old",)]


@pytest.mark.parametrize("mode", ["fail", "append", "replace"])
def test_refused_write_keeps_the_callers_pending_rows(connection, uri, mode):
    if mode == "replace" and hasattr(connection, "adbc_connection") and "postgres" in uri:
        pytest.skip("after an error of the server's, this driver allows no rollback to a savepoint")
    with contextlib.ExitStack() as stack:
        if isinstance(connection, sqlalchemy.Engine):
            connection = stack.enter_context(connection.connect())
        OLD.write_database("t", connection)
        run(connection, "INSERT INTO t VALUES ('pending')")
        with pytest.raises(Exception, match="(?i)exists|column|NUL|0x00|UTF8"):
            UNWRITABLE.with_columns(b=1).write_database("t", connection, if_table_exists=mode)
        connection.commit()
        assert fetch(connection, "SELECT * FROM t") == [("old",), ("pending",)]


def test_write_within_a_block_of_psycopg(postgres, server):
    with psycopg.connect(postgres) as connection, connection.transaction():
        OLD.write_database("t", connection)
    assert fetch(server, "TABLE t") == [("old",)]


def test_duckdb_write_is_whole_or_not_at_all(duck):
    run(duck, "CREATE TABLE t (a TEXT UNIQUE); INSERT INTO t VALUES ('old')")
    with pytest.raises(PolarsError, match="case"):
        UNWRITABLE.write_database("t", duck, if_table_exists="replace")
    with pytest.raises(duckdb.ConstraintException):
        pl.concat([NEW, OLD]).write_database("t", duck, if_table_exists="append")
    run(duck, "BEGIN; INSERT INTO t VALUES ('pending')")
    with pytest.raises(ValueError, match="already exists"):
        NEW.write_database("t", duck)
    with pytest.raises(PolarsError, match="no column 'b'"):
        NEW.with_columns(b=1).write_database("t", duck, if_table_exists="append")
    NEW.write_database("t", duck, if_table_exists="append")
    duck.commit()
    assert fetch(duck, "FROM t") == [("old",), ("pending",), ("new",)]
    assert fetch(duck, "SHOW TABLES") == [("t",)]


@pytest.mark.parametrize("mode", ["fail", "append", "replace"])
@pytest.mark.parametrize("place", ["CREATE SCHEMA trial", "ATTACH ':memory:' AS trial"])
def test_duckdb_write_goes_to_the_schema_in_use(duck, mode, place):
    OLD.write_database("t", duck)
    run(duck, f"{place}; USE trial")
    NEW.write_database("t", duck, if_table_exists=mode)
    NEW.write_database("trial.t", duck, if_table_exists="append")
    assert fetch(duck, "FROM memory.main.t") == [("old",)]
    assert fetch(duck, "FROM trial.t") == [("new",), ("new",)]


def test_replacement_spares_a_table_of_its_name_in_another_schema(connection, uri):
    with contextlib.ExitStack() as stack:
        if isinstance(connection, sqlalchemy.Engine):
            connection = stack.enter_context(connection.connect())
        if not uri.startswith("sqlite"):
            run(connection, "CREATE SCHEMA trial")
            run(connection, "SET search_path = public, trial")
        elif hasattr(connection, "adbc_connection"):
            pytest.skip("it is always within a transaction, where SQLite attaches nothing")
        else:
            run(connection, "ATTACH ':memory:' AS trial")
        OLD.write_database("trial.t", connection)
        OLD.write_database("t", connection, if_table_exists="append")
        NEW.write_database("t", connection, if_table_exists="replace")
        assert fetch(connection, "SELECT * FROM trial.t") == [("old",), ("old",)]
        assert fetch(connection, "SELECT * FROM t") == [("new",)]


def test_name_of_a_temporary_table_means_that_table(connection, duck):
    with contextlib.ExitStack() as stack:
        if isinstance(connection, sqlalchemy.Engine):
            connection = stack.enter_context(connection.connect())
        for each in (connection, duck):
            OLD.write_database("t", each)
            run(each, "CREATE TEMPORARY TABLE t (a TEXT)")
            for mode in ("append", "replace", "append"):
                NEW.write_database("t", each, if_table_exists=mode)
            assert fetch(each, "SELECT * FROM t") == [("new",), ("new",)]
            run(each, "DROP TABLE t")
            assert fetch(each, "SELECT * FROM t") == [("old",)]


def test_database_that_cannot_roll_a_drop_back_keeps_its_table():
    class Unknown:
        def __init__(self):
            self.inner = sqlite3.connect(":memory:", isolation_level=None)

        def __getattr__(self, name):
            return getattr(self.inner, name)

    connection = Unknown()
    OLD.write_database("t", connection)
    with pytest.raises(sqlite3.Error):
        pl.DataFrame({"a": [time(1)]}).write_database("t", connection, if_table_exists="replace")
    assert fetch(connection, "SELECT * FROM t") == [("old",)]
    NEW.write_database("t", connection, if_table_exists="replace")
    assert fetch(connection, "SELECT a, name FROM t, sqlite_master") == [("new", "t")]
    connection.close()


@pytest.mark.parametrize("amount", ["12345678901234567.89", "1234567890123456789", "1.25"])
def test_every_digit_of_a_decimal_is_kept(connection, amount):
    pl.DataFrame({"a": [Decimal(amount)]}).write_database("t", connection)
    assert str(pl.read_database("SELECT * FROM t", connection).item()) == amount


def test_fractions_of_a_second_are_kept_or_refused(connection, uri, duck):
    TICK.to_frame().write_database("t", duck)
    assert_frame_equal(pl.read_database("FROM t", duck), TICK.to_frame())
    if uri.startswith("sqlite"):
        TICK.to_frame().write_database("t", connection)
        assert fetch(connection, "SELECT * FROM t") == [("1970-01-01 00:00:00.000001001",)]
    else:
        for dtype in (pl.Datetime("ns"), pl.Duration("ns"), pl.Time):
            with pytest.raises(InvalidOperationError, match="keeps microseconds"):
                TICK.to_physical().cast(dtype).to_frame().write_database("t", connection)
    pl.DataFrame({"a": [time(1, 2, 3, 4)]}).write_database("clock", connection)
    assert str(pl.read_database("SELECT * FROM clock", connection).item()) == "01:02:03.000004"


@pytest.mark.parametrize(
    ("declared", "value"),
    [
        ("NUMERIC(20, 2)", Decimal("12345678901234567.89")),
        ("INTEGER", "007"),
        ("INTEGER", "12345678901234567890123"),
        ("REAL", 2**53 + 1),
        ("REAL", float("nan")),
    ],
)
def test_value_that_a_column_of_sqlite_would_change_is_refused(declared, value):
    with contextlib.closing(sqlite3.connect(":memory:")) as connection:
        run(connection, f"CREATE TABLE t (A {declared})")
        with pytest.raises(InvalidOperationError, match="cannot hold the value"):
            pl.DataFrame({"a": [value]}).write_database("t", connection, if_table_exists="append")


@pytest.mark.parametrize(
    ("declared", "fitting", "unfit"),
    [
        ("INTEGER", 2.0, 2.5),
        ("DOUBLE PRECISION", 2, 2**53 + 1),
        ("NUMERIC(5, 2)", Decimal("1.250"), Decimal("1.255")),
        ("DATE", datetime(2024, 1, 1), datetime(2024, 1, 1, 9)),
    ],
)
def test_append_is_not_rounded_to_the_tables_type(postgres, server, duck, declared, fitting, unfit):
    adbc = pytest.importorskip("adbc_driver_postgresql.dbapi")
    with adbc.connect(postgres, autocommit=True) as through_adbc:
        for connection in (server, through_adbc, duck):
            run(connection, "DROP TABLE IF EXISTS t")
            run(connection, f"CREATE TABLE t (a {declared})")
            pl.DataFrame({"a": [fitting]}).write_database("t", connection, if_table_exists="append")
            with pytest.raises(InvalidOperationError, match="cannot hold the value"):
                pl.DataFrame({"a": [unfit]}).write_database(
                    "t", connection, if_table_exists="append"
                )
            stored = pl.read_database("SELECT * FROM t", connection).item()
            assert stored == (date(2024, 1, 1) if declared == "DATE" else fitting)
