"""A table of several types with ties and nulls, and a check of statements over it against DuckDB."""

import datetime as dt
import random
from decimal import Decimal

import duckdb

import frazil as pl


def make_rows(count):
    rng = random.Random(7)

    def some(choices):
        return [None if rng.random() < 0.2 else rng.choice(choices) for _ in range(count)]

    columns = {
        "id": range(count),
        "g": some("abc"),
        "n": [rng.randrange(4) for _ in range(count)],
        "i": some(range(-3, 8)),
        "f": some([step / 4 for step in range(-9, 20)]),
        "m": some([Decimal(cents) / 100 for cents in range(-300, 500, 25)]),
        "s": some(["", "x", "y", "a text that is rather long"]),
        "d": some([dt.date(2024, 1, 1) + dt.timedelta(days) for days in range(0, 99, 3)]),
    }
    return pl.DataFrame(columns, schema_overrides={"i": pl.Int32, "m": pl.Decimal(7, 2)})


ROWS = make_rows(40)


def query(statement):
    return pl.SQLContext(t=ROWS).execute(statement)


def plain(value):
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, (int, float, Decimal)):
        return "NaN" if value != value else round(float(value), 7) + 0.0
    return value


def assert_same_rows(found, expected):
    assert sorted(plain(found), key=repr) == sorted(plain(expected), key=repr)


def check(statement):
    with duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}) as oracle:
        oracle.register("t", ROWS.to_arrow())
        expected = oracle.execute(statement).fetchall()
    assert_same_rows(query(statement).collect().rows(), expected)
