"""A column of every data type, for tests that cross an operation with all of them."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

LONG = "a string too long to be stored inline"
OSLO = ZoneInfo("Europe/Oslo")


def _integers(name):
    bits = int(name.split("Int")[1])
    low, high = (0, 2**bits - 1) if name[0] == "U" else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
    return f"pl.{name}", [low, 7, high]


# The source of a type, and three distinct values in ascending order.
_SAMPLES = [
    *(_integers(f"{sign}Int{bits}") for sign in ("", "U") for bits in (8, 16, 32, 64, 128)),
    ("pl.Float16", [-2.5, 0.125, 1024.0]),
    ("pl.Float32", [-2.5, 0.125, 2.0**100]),
    ("pl.Float64", [float("-inf"), 0.1, 1e300]),
    ("pl.Decimal(38, 2)", [Decimal("-1.50"), Decimal("0.01"), Decimal("9" * 36 + ".99")]),
    ("pl.Boolean", [False, True, True]),
    ("pl.String", ["", LONG, "größe 東京"]),
    ("pl.Binary", [b"", LONG.encode(), b"\xff\x00"]),
    ("pl.Date", [date(1, 1, 1), date(1969, 12, 31), date(9999, 12, 31)]),
    ("pl.Time", [time(0), time(8, 30, 1, 500000), time(23, 59, 59, 999999)]),
    ("pl.Datetime('ms')", [datetime(1900, 1, 1), datetime(1970, 1, 1), datetime(2024, 2, 29, 5)]),
    ("pl.Datetime('ns')", [datetime(1700, 1, 1, microsecond=n) for n in (0, 1, 1000)]),
    ("pl.Datetime('us', 'Europe/Oslo')", [datetime(2040, m, 1, tzinfo=OSLO) for m in (1, 7, 12)]),
    ("pl.Duration('us')", [timedelta(-3, 5), timedelta(0), timedelta(400, 61, 7)]),
    ("pl.Categorical", ["", LONG, "zebra"]),
    ("pl.Enum(['low', 'mid', 'high', 'unused'])", ["low", "mid", "high"]),
    ("pl.List(pl.Int64)", [[], [1, None], [2, 3, 4, 5, 6]]),
    ("pl.List(pl.List(pl.String))", [[[]], [["a"], None], [["b", LONG]]]),
    ("pl.List(pl.Categorical)", [["a"], ["b", None], ["c", "a"]]),
    ("pl.Array(pl.Float64, 2)", [[0.5, None], [1.0, 2.0], [3.0, 4.0]]),
    (
        "pl.Struct({'n': pl.Int8, 'tags': pl.List(pl.String)})",
        [{"n": None, "tags": None}, {"n": 1, "tags": []}, {"n": 2, "tags": [LONG]}],
    ),
    ("pl.Map(pl.String, pl.Int64)", [{}, {"a": 1, "b": None}, {"c": 3}]),
    ("pl.Null", [None, None, None]),
]

# Each has a null and a repeated value.
VALUES = {source: [b, None, a, c, b] for source, (a, b, c) in _SAMPLES}
TYPES = list(VALUES)


def sample(pl, type_source, name="x"):
    """The column of one of TYPES, in frazil or in Polars."""
    return pl.Series(name, VALUES[type_source], dtype=eval(type_source, {"pl": pl}))
