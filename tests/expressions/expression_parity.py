"""Runs one expression on frazil and on Polars, over the frame below, and compares the results."""

import datetime as dt
import decimal
import math
import warnings

import numpy as np
import polars
import polars.selectors

import frazil

NAN, INF = math.nan, math.inf
ROWS = 8


def sample_frame(pl):
    """Each column's name is a variable in the cases. `g` puts the rows in uneven groups."""
    day, moment, span = dt.date, dt.datetime, dt.timedelta
    long = "a rather long string, with Words, 2024 and more words"
    # fmt: off
    frame = pl.DataFrame([
        pl.Series("g", [1, 2, 1, 1, 3, 2, 1, 2]),
        pl.Series("k", [0, 1, 2, 4, 4, 7, 8, 12]),
        pl.Series("i", [3, -1, None, 3, 0, 7, -20, None]),
        pl.Series("j", [2, 1, 0, -1, None, 3, -2, 2], pl.Int8),
        pl.Series("u", [5, 0, 200, None, 5, 1, 255, 7], pl.UInt8),
        pl.Series("x", [1.5, None, -2.25, 8.0, None, None, 0.125, 1.5]),
        pl.Series("y", [0.5, 2.0, 1.0, 4.0, 0.25, 9.0, 3.0, 7.5]),
        pl.Series("f", [1.0, NAN, None, INF, -0.0, 2.5, -3.5, NAN], pl.Float32),
        pl.Series("m", ["1.25", "-3.50", None, "0.00", "10.05", "1.25", "99.99", "2.00"]).cast(pl.Decimal(6, 2)),
        pl.Series("b", [True, False, None, True, False, None, True, True]),
        pl.Series("s", ["ab,cd", "", None, long, "Straße ñ\tΟΔΟΣ ", " -12 ", "a.b\nab,", "ab,cd"]),
        pl.Series("p", ["a", "", "b", "[a-z]+", "ñ", None, ".", ","]),
        pl.Series("raw", [b"ab", b"", None, b"\x00\xff" * 9, b"abab", b"\x01\x02", b"b", b"ab"]),
        pl.Series("e", ["lo", "hi", None, "mid", "lo", "hi", "lo", "mid"], pl.Enum(["lo", "mid", "hi"])),
        pl.Series("cat", ["z", "y", None, "z", "ax", "y", "z", "b"], pl.Categorical),
        pl.Series("d", [day(2024, 2, 29), day(1969, 12, 31), None, day(2021, 1, 3), day(2023, 12, 30), day(1, 1, 8), day(2024, 1, 31), day(2000, 6, 15)]),
        pl.Series("t", [moment(2024, 3, 30, 1, 30), moment(1969, 12, 31, 23, 59, 59, 999999), None, moment(2023, 10, 29, 0, 30), moment(2023, 10, 29, 1, 45, 0, 120000), moment(2040, 7, 1, 12), moment(2024, 1, 31), moment(2021, 1, 3, 4, 5, 6, 7)]),
        pl.Series("h", [dt.time(0), dt.time(23, 59, 59, 5), None, dt.time(12), dt.time(1, 2, 3), dt.time(1, 2, 3, 400000), dt.time(18, 30), dt.time(6)]),
        pl.Series("w", [span(0), span(days=-1, seconds=3.5), None, span(days=400, hours=1), span(microseconds=10), span(days=2), span(minutes=-90), span(seconds=61)]),
        pl.Series("l", [[3, 1, 2], [], None, [None, 4, 4], [5], [1, None], [2, 2, 2, 9], [None]]),
        pl.Series("n", [[1, 7, 3], [], [1], [4, None, 0], None, [8, 1], [9, 0, 2, 1], [0]]),
        pl.Series("ls", [["a", "b"], [], None, [None, long], [""], ["b", "a", "b"], ["c"], [None]]),
        pl.Series("a", [[1, 2], [4, 3], None, [None, 5], [0, 0], [7, None], [2, 1], [9, 8]], pl.Array(pl.Int64, 2)),
        pl.Series("r", [{"v": 1, "w": "a"}, None, {"v": None, "w": "b"}, {"v": 4, "w": None}] * 2),
    ])
    # fmt: on
    return frame.with_columns(z=pl.col("t").dt.convert_time_zone("Europe/Berlin"))


FRAMES = {pl: sample_frame(pl) for pl in (frazil, polars)}

CONTEXTS = {
    "select": lambda frame, expr: frame.select(expr),
    "empty": lambda frame, expr: frame.head(0).select(expr),
    "agg": lambda frame, expr: frame.group_by(group=frame["g"]).agg(expr).sort("group"),
}


def plain(value):
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, float):
        return f"{round(value, 9) + 0.0:.5g}"
    return str(value) if isinstance(value, dt.datetime) else value


def outcome(pl, source, context):
    frame = FRAMES[pl]
    names = {name: pl.col(name) for name in frame.columns} | vars(dt)
    names |= {"pl": pl, "cs": pl.selectors, "np": np, "Decimal": decimal.Decimal, "nan": NAN}
    names |= {"el": pl.element(), "S": lambda *values: pl.lit(pl.Series("v", values))}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            result = CONTEXTS[context](frame, eval(source, names))
            return [(c.name, str(c.dtype), plain(c.to_list())) for c in result], ""
        except (NameError, SyntaxError, AttributeError):
            raise
        except (Exception, polars.exceptions.PanicException) as error:
            return type(error).__name__, repr(error)[:300]


def assert_parity(source, *contexts):
    """Errors are compared by class."""
    for context in contexts or ["select"]:
        ours, our_error = outcome(frazil, source, context)
        theirs, their_error = outcome(polars, source, context)
        assert ours == theirs, (
            f"{context}: {source}\nfrazil: {our_error or ours}\nPolars: {their_error or theirs}"
        )


def cases(text):
    """Cases are separated by lines and by ` ;; `."""
    return [case for line in text.strip().splitlines() for case in line.split(" ;; ")]
