"""A table with a column of each kind, for the tests of SQL's scalar functions."""

import datetime as dt
from decimal import Decimal


def table(library):
    series = library.Series
    return library.DataFrame(
        {
            "i": series([1, -7, None], dtype=library.Int32),
            "b": [3, 2, 2],
            "u": series([1, 2, 3], dtype=library.UInt8),
            "f": [2.5, -0.5, None],
            "g": series([1.5, 2, 3], dtype=library.Float32),
            "m": series([Decimal("1.25"), Decimal("-2.50"), None], dtype=library.Decimal(7, 2)),
            "k": [True, False, None],
            "s": ["Ab c", " x,yé ", None],
            "p": ["A%", "_x%", "%"],
            "c": series(["tea", "jam", None], dtype=library.Categorical),
            "unit": ["year", "month", None],
            "d": [dt.date(2024, 1, 31), dt.date(2023, 12, 31), None],
            "ts": [dt.datetime(2024, 1, 31, 10, 20, 30, 123456), dt.datetime(2020, 2, 29), None],
            "l": [[3, 1, 1], [], None],
            "n": [[1, None, 2], [None], [5]],
            "st": [{"x": 1, "y": "a"}, {"x": 2, "y": None}, None],
            "j": ['{"a":{"b":[1,"x"]},"z":null}', "[1]", None],
        }
    )


def cases(text):
    """The expressions of a text, which line ends and semicolons set apart."""
    return [one.strip() for line in text.splitlines() for one in line.split("; ") if one.strip()]


def select(library, expression):
    context = library.SQLContext(t=table(library), eager=True)
    return context.execute(f"SELECT {expression} FROM t").to_series()
