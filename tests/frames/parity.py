"""Runs one piece of source on frazil and on Polars, and compares what comes out."""

import datetime
import decimal
import warnings

import numpy as np
import pandas as pd
import polars
import pyarrow as pa

import frazil


def plain(value):
    """A result in a form that does not depend on the library that made it."""
    kind = type(value).__name__
    if type(value).__module__.startswith(("frazil", "polars")):
        if kind == "LazyFrame":
            return kind, plain(value.collect())
        if kind == "DataFrame":
            return kind, value.shape, [plain(column) for column in value]
        if kind == "Series":
            return value.name, str(value.dtype), plain(value.to_list())
    if isinstance(value, (list, tuple)):
        return kind, [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, (pd.DataFrame, pd.Series)):
        return repr(value), repr(value.dtypes)
    if isinstance(value, (pa.Table, pa.Array)):
        return str(getattr(value, "type", None) or value.schema.types), value.to_pylist()
    return f"{value:.6g}" if isinstance(value, float) else repr(value)


def outcome(pl, source, setup):
    names = {"pl": pl, "np": np, "pd": pd, "pa": pa, "Decimal": decimal.Decimal}
    names |= vars(datetime)
    *statements, last = source.split("; ")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        exec(setup, names)
        try:
            exec("\n".join(statements), names)
            return plain(eval(last, names)), ""
        except Exception as error:
            if isinstance(error, (NameError, SyntaxError, AttributeError)):
                raise
            return type(error).__name__, repr(error)


def _is_tuple(result):
    return isinstance(result, tuple) and result[0] == "tuple"


def assert_parity(source, setup=""):
    """`source` is an expression, which statements may precede. Errors are compared by class."""
    (ours, our_error), (theirs, their_error) = (
        outcome(pl, source, setup) for pl in (frazil, polars)
    )
    while ours != theirs and _is_tuple(ours) and _is_tuple(theirs):
        ours, theirs = next(pair for pair in zip(ours[1], theirs[1]) if pair[0] != pair[1])
    assert ours == theirs, f"{source}\nfrazil: {our_error or ours}\nPolars: {their_error or theirs}"


def cases(text):
    """One case for each line."""
    return text.strip().splitlines()
