"""The ADBC driver, through Python's driver manager and from C."""

import datetime
import decimal
import subprocess
import threading
from pathlib import Path

import adbc_driver_manager
import pandas as pd
import pyarrow as pa
import pytest
from adbc_driver_manager import AdbcStatusCode as Status
from adbc_driver_manager import dbapi

import frazil as pl

pytestmark = pytest.mark.once


@pytest.fixture
def connection():
    with dbapi.connect(driver=pl.adbc_driver_path(), autocommit=True) as opened:
        yield opened


@pytest.fixture
def cursor(connection):
    with connection.cursor() as opened:
        yield opened


def status_of(call, *arguments, **keywords):
    with pytest.raises(adbc_driver_manager.Error) as caught:
        call(*arguments, **keywords)
    return caught.value.status_code


def test_a_c_program(prefix, tmp_path):
    libraries = next(prefix.glob("lib*/libadbc_driver_frazil.so")).parent
    command = ["cc", Path(__file__).with_name("query.c"), "-o", tmp_path / "query"]
    command += ["-I", Path(adbc_driver_manager.__file__).parent, "-L", libraries]
    subprocess.run([*command, "-ladbc_driver_frazil", f"-Wl,-rpath,{libraries}"], check=True)
    done = subprocess.run([tmp_path / "query"], capture_output=True, text=True, timeout=60)
    assert (done.stderr, done.stdout, done.returncode) == ("", "0 7 14 21 ", 0)


def test_pandas(connection, cursor):
    frame = pd.DataFrame({"id": [1, 2, 3], "name": ["a", "it's", None]})
    assert frame.to_sql("people", connection, index=False) == 3
    frame.to_sql("people", connection, index=False, if_exists="append")
    cursor.execute("SELECT id FROM people WHERE name = ? OR id > ?", ("it's", 2))
    assert list(cursor.fetch_df()["id"]) == [2, 3, 2, 3]
    assert list(pd.read_sql("SELECT sum(id) AS s FROM people", connection)["s"]) == [12]
    frame.to_sql("people", connection, index=False, if_exists="replace")
    pd.testing.assert_frame_equal(pd.read_sql("people", connection), frame)


def test_values_go_in_and_out_unchanged(cursor):
    moment = datetime.datetime(2024, 2, 29, 1, 2, 3, 4)
    values = (2**62, 0.1, "'; DROP TABLE é", b"\0", True, None, moment, moment.date())
    values += (decimal.Decimal("1.50"), datetime.timedelta(days=1), ["a", None], {"k": "v"})
    cursor.execute("SELECT " + ", ".join(f"? AS c{i}" for i in range(len(values))), values)
    assert cursor.fetchall() == [values]
    cursor.execute("SELECT 'a' AS text, ['b'] AS texts, X'00' AS bytes")
    types = cursor.fetch_arrow_table().schema.types
    assert types == [pa.string(), pa.large_list(pa.string()), pa.binary()]


def test_parameters_by_number_and_by_name(cursor):
    cursor.execute("SELECT $2 - $1 AS a, $2 AS b", (1, 10))
    assert cursor.fetchall() == [(9, 10)]
    cursor.execute("SELECT $high - $low AS a", {"low": 1, "high": 10})
    assert cursor.fetchall() == [(9,)]
    assert cursor.adbc_prepare("SELECT ?, ?") == pa.schema([("", pa.null())] * 2)
    assert cursor.adbc_prepare("SELECT $b, $a, $b").names == ["b", "a"]
    assert status_of(cursor.execute, "SELECT ?", (1, 2)) == Status.INVALID_ARGUMENT


def test_a_statement_runs_for_each_row_of_parameters(cursor):
    cursor.execute("CREATE TABLE t (a INTEGER, b TEXT)")
    cursor.executemany("INSERT INTO t VALUES (?, ?)", [(1, "x"), (2, None), (3, "z")])
    assert cursor.rowcount == 3
    cursor.execute("DELETE FROM t WHERE a = 2")
    assert cursor.rowcount == 1
    cursor.execute("SELECT b FROM t WHERE a = ?", pa.record_batch({"a": [3, 2, 1]}))
    assert cursor.fetchall() == [("z",), ("x",)]


def test_the_schema_of_a_statement_does_not_run_it(cursor):
    assert cursor.adbc_execute_schema("SELECT 'a' AS x") == pa.schema({"x": pa.string()})
    assert cursor.adbc_execute_schema("CREATE TABLE t (a INTEGER)").names == []
    cursor.execute("SHOW TABLES")
    assert cursor.fetchall() == []


def test_ingestion_modes(cursor):
    rows = pa.table({"a": [1], "b": ["x"]})
    name = 'odd "name"'
    assert status_of(cursor.adbc_ingest, name, rows, "append") == Status.NOT_FOUND
    assert cursor.adbc_ingest(name, rows, "create_append") == 1
    assert status_of(cursor.adbc_ingest, name, rows, "create") == Status.ALREADY_EXISTS
    for other in (pa.table({"a": [1.5], "b": ["x"]}), pa.table({"a": [1]})):
        assert status_of(cursor.adbc_ingest, name, other, "append") == Status.ALREADY_EXISTS
    cursor.adbc_ingest(name, pa.table({"b": ["y"], "a": pa.array([2], pa.int8())}), "append")
    cursor.execute('FROM "odd ""name"""')
    assert cursor.fetchall() == [(1, "x"), (2, "y")]
    cursor.adbc_ingest(name, pa.table({"c": pa.array([], pa.int8())}), "replace")
    cursor.execute('FROM "odd ""name"""')
    assert (cursor.description[0][0], cursor.fetchall()) == ("c", [])
    assert status_of(cursor.adbc_ingest, "t", rows, temporary=True) == Status.NOT_IMPLEMENTED


def test_connections_share_their_database_alone(connection, cursor):
    cursor.execute("CREATE TABLE t AS SELECT 'a' AS x")
    with connection.adbc_clone() as second:
        assert second.adbc_get_table_schema("t") == pa.schema({"x": pa.string()})
    with dbapi.connect(driver=pl.adbc_driver_path(), autocommit=True) as other:
        assert status_of(other.adbc_get_table_schema, "t") == Status.NOT_FOUND


def test_listing(connection, cursor):
    cursor.execute("CREATE TABLE sales (id INTEGER, shop TEXT)")
    cursor.execute("CREATE VIEW shops AS SELECT shop FROM sales")

    def catalogs(**filters):
        return connection.adbc_get_objects(**filters).read_all().to_pylist()

    def tables(**filters):
        return catalogs(**filters)[0]["catalog_db_schemas"][0]["db_schema_tables"]

    kinds = [(table["table_name"], table["table_type"]) for table in tables()]
    assert kinds == [("sales", "table"), ("shops", "view")]
    (sales,) = tables(table_name_filter="_al%", column_name_filter="s%")
    (shop,) = sales["table_columns"]
    assert (shop["column_name"], shop["ordinal_position"]) == ("shop", 2)
    assert [table["table_name"] for table in tables(table_types_filter=["view"])] == ["shops"]
    assert tables(depth="tables")[0]["table_columns"] is None
    assert tables(depth="db_schemas") is None
    assert catalogs(depth="catalogs") == [{"catalog_name": "", "catalog_db_schemas": None}]
    assert catalogs(catalog_filter="other") == []
    assert connection.adbc_get_table_types() == ["table", "view"]
    info = connection.adbc_get_info()
    assert (info["vendor_name"], info["driver_version"]) == ("frazil", pl.__version__)


def test_results_stream(cursor):
    cursor.execute("FROM range(1000000000000)")
    assert cursor.fetchmany(2) == [(0,), (1,)]


def test_cancelling_from_another_thread(cursor):
    cursor.execute("SELECT count(*) FROM range(1000000000000) t(i) WHERE i * 3 % 7 = 9")
    threading.Timer(0.1, cursor.adbc_cancel).start()
    assert status_of(cursor.fetchall) == Status.CANCELLED
    cursor.execute("SELECT 1")
    assert cursor.fetchall() == [(1,)]


def test_errors_have_their_status(cursor, tmp_path):
    assert status_of(cursor.execute, "SELECT nothing") == Status.INVALID_ARGUMENT
    assert status_of(cursor.execute, f"FROM '{tmp_path}/none.parquet'") == Status.IO
    cursor.execute("SELECT (i + 9223372036854775800) FROM range(100) t(i)")
    with pytest.raises(adbc_driver_manager.Error, match="overflow"):
        cursor.fetchall()


def test_files_can_be_forbidden(tmp_path):
    options = {"frazil.allow_files": "false"}
    with dbapi.connect(driver=pl.adbc_driver_path(), db_kwargs=options, autocommit=True) as opened:
        with opened.cursor() as cursor, pytest.raises(dbapi.ProgrammingError, match="not allow"):
            cursor.execute(f"COPY (SELECT 1) TO '{tmp_path}/a.csv'")
    assert list(tmp_path.iterdir()) == []
