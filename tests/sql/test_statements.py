"""Contexts, parameters, files, and the statements that are not queries."""

import datetime
import io
import pickle

import pandas as pd
import pytest
from sql_tables import SALES, context, rows, run

import frazil as pl
from frazil.exceptions import InvalidOperationError, SQLInterfaceError, SQLSyntaxError

MODULE_TABLE = pl.DataFrame({"n": [1, 2]})


def test_the_callers_variables_are_tables():
    local = pd.DataFrame({"n": [2, 3]})
    result = pl.sql("FROM module_table JOIN local USING (n)")
    assert isinstance(result, pl.LazyFrame)
    assert result.collect().rows() == [(local.n[0],)]
    assert {"MODULE_TABLE", "local"} <= set(pl.SQLContext().register_globals().tables())
    assert "local" not in pl.SQLContext(register_globals=True).tables()


def test_frames_and_series_have_a_method():
    frame = pl.DataFrame(SALES)
    assert frame.sql("SELECT max(id) FROM self").item() == 6
    lazy = frame.lazy().sql("SELECT id FROM t WHERE id > ?", table_name="t", params=[4])
    assert lazy.select(pl.col("id").sum()).collect().item() == 11
    assert frame["id"].sql("SELECT count(id) FROM self").item() == 6


def test_sql_expr_means_what_it_would_in_a_query():
    texts = ["-id % 4 AS rest", "amount - sum(amount) OVER (PARTITION BY item)", "id = '2' AS two"]
    expected = run(f"SELECT {', '.join(texts)} FROM sales")
    assert pl.DataFrame(SALES).select(pl.sql_expr(texts)).equals(expected)
    assert pl.DataFrame(SALES).select(pl.sql_expr("sum(2)")).item() == 12


def test_a_with_block_forgets_its_tables():
    tables = context()
    with tables:
        tables.register("extra", None).execute("CREATE TABLE made AS FROM shops")
        assert tables.tables() == ["extra", "made", "sales", "shops"]
    assert tables.unregister("shops").tables() == ["sales"]


def test_parameters_are_values_and_never_text():
    hostile = "' OR true --"
    day = datetime.date(2024, 2, 29)
    assert rows("SELECT ?, ? FROM sales LIMIT ?", params=[hostile, day, 1]) == [(hostile, day)]
    assert rows("SELECT id FROM sales WHERE item = $item", params={"item": hostile}) == []
    assert rows("SELECT $2 - $1, :n", params={"1": 1, "2": 5, "n": None}) == [(4, None)]
    assert rows("SELECT id FROM sales WHERE id = ANY(?)", params=[[2, 9]]) == [(2,)]
    for params in ([], [1, 2], [pl.col("id")]):
        with pytest.raises(SQLInterfaceError, match="parameter"):
            run("SELECT ? FROM sales", params=params)


def test_a_query_is_stored_with_its_tables_and_parameters():
    query = run("SELECT id FROM sales WHERE id > ?", params=[4], eager=False)
    for loaded in (
        pickle.loads(pickle.dumps(query)),
        pl.LazyFrame.deserialize(io.BytesIO(query.serialize())),
    ):
        assert loaded.collect().rows() == [(5,), (6,)]


def test_tables_are_made_changed_and_dropped():
    execute = context().execute
    assert execute("CREATE TABLE t (n SMALLINT, day DATE, note TEXT)").item() == "CREATE TABLE t"
    execute("CREATE VIEW total(sum) AS SELECT sum(n) FROM t")
    execute("INSERT INTO t VALUES (1, '2024-01-02', 'a'), (2, NULL, 'b')")
    execute("INSERT INTO t (note, n) SELECT city, shop FROM shops WHERE shop = ?", params=[3])
    execute("INSERT INTO t BY NAME SELECT 4 AS N")
    execute("UPDATE t SET n = n * 10, note = n WHERE note <> 'a'")
    execute("UPDATE t SET note = city FROM shops WHERE shop = n AND n = 1")
    execute("DELETE FROM t WHERE note = '3'")
    assert execute("FROM t").rows() == [
        (1, datetime.date(2024, 1, 2), "Oslo"),
        (20, None, "2"),
        (4, None, None),
    ]
    assert execute("FROM t").dtypes == [pl.Int16, pl.Date, pl.String]
    assert execute("SELECT sum FROM total").item() == 25
    assert execute("DELETE FROM t USING shops WHERE shop = n").height == 1
    assert execute("TRUNCATE TABLE t").shape == (0, 3)
    execute("DROP TABLE IF EXISTS t, absent")
    assert execute("SHOW TABLES")["name"].to_list() == ["sales", "shops", "total"]


def test_a_statement_that_fails_changes_nothing():
    execute = context().execute
    with pytest.raises(InvalidOperationError):
        execute("UPDATE sales SET amount = item")
    with pytest.raises(SQLInterfaceError, match="exists already"):
        execute("CREATE TABLE Sales AS SELECT 1")
    with pytest.raises(SQLInterfaceError, match="does not exist"):
        execute("DROP TABLE sales, absent")
    execute("CREATE TABLE IF NOT EXISTS sales AS SELECT 1")
    assert execute("FROM sales").to_dict(as_series=False) == SALES


def test_a_view_cannot_read_itself():
    execute = context().execute
    execute("CREATE VIEW v AS FROM shops")
    with pytest.raises(SQLInterfaceError, match="would read itself"):
        execute("CREATE OR REPLACE VIEW v AS FROM v")
    assert execute("FROM v").height == 4


@pytest.mark.parametrize(
    "name", ["a.parquet", "a.csv", "a.tsv.gz", "a.arrow", "a.ndjson", "a.json"]
)
def test_copy_writes_what_a_path_reads(tmp_path, name):
    run("COPY sales TO ?", params=[str(tmp_path / name)])
    assert run(f"SELECT a.* FROM '{tmp_path / name}'").to_dict(as_series=False) == SALES


def test_files_take_options(tmp_path):
    path = str(tmp_path / "shops.data")
    run(
        f"COPY (FROM shops WHERE shop < ?) TO '{path}' (FORMAT csv, DELIMITER '|', HEADER false)",
        params=[3],
    )
    statement = """FROM read_csv(?, separator => '|', has_header => false,
        schema => {n: 'TINYINT', city: 'TEXT'}) WHERE n > ?"""
    result = run(statement, params=[path, 1])
    assert (result.rows(), result.dtypes) == ([(2, "Bergen")], [pl.Int8, pl.String])
    with pytest.raises(SQLSyntaxError, match='Did you mean "separator"'):
        run(f"FROM read_csv('{path}', seperator => '|')")
    with pytest.raises(SQLSyntaxError, match="no option 'colour'"):
        run(f"COPY shops TO '{tmp_path}/b.csv' (colour red)")
    assert not (tmp_path / "b.csv").exists()


def test_copy_partitions_and_a_change_leaves_the_files(tmp_path):
    run(f"COPY sales TO '{tmp_path}/sales' (PARTITION_BY (item))")
    execute = pl.SQLContext(t=pl.scan_parquet(tmp_path / "sales"), eager=True).execute
    assert execute("DELETE FROM t WHERE item = 'tea'").height == 3
    assert execute(f"SELECT count(*) FROM '{tmp_path}/sales' WHERE item = 'tea'").item() == 3


def test_a_stored_query_holds_no_key_from_its_text(s3_options, bucket):
    options = ", ".join(f"{name}: '{value}'" for name, value in s3_options.items())
    url = f"s3://{bucket.name}/shops.parquet"
    run(f"COPY shops TO '{url}' (storage_options {{{options}}})")
    query = pl.sql(f"FROM read_parquet('{url}', storage_options => {{{options}}})")
    assert query.collect().height == 4
    assert s3_options["aws_secret_access_key"].encode() not in query.serialize()


@pytest.mark.parametrize(
    "statement",
    [
        "FROM '{path}'",
        "SELECT (SELECT count(*) FROM read_csv('{path}'))",
        "CREATE VIEW v AS FROM read_parquet(['{path}'])",
        "DESCRIBE '{path}'",
        "COPY shops TO '{path}'",
        "SET spill_directory = '{path}'",
    ],
)
def test_a_context_may_refuse_files(tmp_path, statement):
    path = tmp_path / "a.csv"
    path.write_text("a\n1\n")
    with pytest.raises(SQLInterfaceError, match="does not allow"):
        context(allow_files=False).execute(statement.format(path=path))
    assert path.read_text() == "a\n1\n"


def test_set_changes_the_configuration():
    with pl.Config():
        run("SET threads = 3")
        assert pl.thread_pool_size() == 3
    with pytest.raises(SQLSyntaxError, match='Did you mean "memory_limit"'):
        run("SET memorylimit TO '1GB'")


def test_explain_shows_the_plan():
    statement = "SELECT id FROM sales WHERE shop IN (SELECT shop FROM shops)"
    assert "SEMI JOIN" in run(f"EXPLAIN {statement}").item(0, 0)
    assert "4 rows" in run(f"EXPLAIN ANALYZE {statement}").item(0, 0)
