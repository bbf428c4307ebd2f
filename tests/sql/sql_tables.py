"""Small tables for the tests of SQL, and ways to run a statement over them."""

import duckdb

import frazil as pl

SHOPS = {
    "shop": [1, 2, 3, 4],
    "city": ["Oslo", "Bergen", "Oslo", None],
}
SALES = {
    "id": [1, 2, 3, 4, 5, 6],
    "shop": [1, 1, 2, 2, None, 9],
    "item": ["tea", "jam", "tea", "tea", "jam", None],
    "amount": [10, 20, 30, None, 50, 60],
}


def context(library=pl, **options):
    tables = {"shops": library.DataFrame(SHOPS), "sales": library.DataFrame(SALES)}
    return library.SQLContext(tables, eager=True, **options)


def run(statement, **options):
    return context().execute(statement, **options)


def rows(statement, **options):
    return run(statement, **options).rows()


def duckdb_rows(statement):
    with duckdb.connect() as oracle:
        oracle.register("shops", pl.DataFrame(SHOPS).to_arrow())
        oracle.register("sales", pl.DataFrame(SALES).to_arrow())
        return oracle.execute(statement).fetchall()
