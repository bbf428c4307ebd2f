"""The sweep's queries for each function, over the table of shapes.py.

Every method of an expression is called on the payload, so a new one is swept without an edit.
tests/expressions checks that those methods reach every function of the registry.
"""

import contextlib
import datetime as dt
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import frazil as pl
from bench.methods import call, method_names
from frazil import col

Query = Callable[[pl.LazyFrame], pl.LazyFrame]

# They make one value of all rows, or hand them all to Python. docs/memory.md lists them.
_MUST_FIT = {"implode", "str.join", "str.concat", "inspect"}
_TAKES_ONE_ROW = {"item"}

_PAYLOAD = col("payload")
# What the methods of each namespace are called on.
_VALUES = {
    "": _PAYLOAD,
    "arr": pl.concat_arr("id", "key"),
    "bin": _PAYLOAD.str.to_lowercase().cast(pl.Binary),
    "cat": col("few").cast(pl.String).cast(pl.Categorical),
    "dt": col("time"),
    "list": _PAYLOAD,
    "str": _PAYLOAD,
    "struct": pl.struct("payload", v="x"),
}
# The payload would make these fail.
_OWN_VALUES = {
    "product": col("few") % 2,
    "cum_prod": col("few") % 2,
    "str.from_code_point": col("few") + 65,
    "arr.dot": pl.concat_arr("x", "x"),
    "list.item": _PAYLOAD.list.gather([0], null_on_oob=True),
    "list.to_array": _PAYLOAD.list.gather([0, 1], null_on_oob=True),
    "diff": _PAYLOAD.hash() // 2,
}
# By the parameter's name, unless the method has an entry of its own.
# fmt: off
_ARGUMENTS: dict[str, Any] = {
    "other": _PAYLOAD, "by": col("id"), "y": col("x"), "exponent": 1, "n": 3, "index": 0,
    "offset": 1, "length": 3, "window_size": 10, "quantile": 0.3, "value": _PAYLOAD.first(),
    "digits": 2, "scale": 1, "element": _PAYLOAD.last(), "item": 1, "indices": [0],
    "dtype": pl.String, "width": 2, "lower_bound": 1, "upper_bound": 99, "old": 1, "new": 2,
    "breaks": [1], "quantiles": 4, "ranks": 4, "intervals": 4, "labels": False, "half_life": "9i",
    "dimensions": (-1, 1), "expr": pl.element().first(), "predicate": pl.element() > 500,
    "pattern": "ab", "patterns": {"ab": "c"}, "prefix": "a", "suffix": "a", "literal": b"a",
    "separator": ",", "encoding": "hex", "fields": ["a"], "names": ["a", "b"], "name": "v",
    "every": "1d", "time": dt.time(1), "time_unit": "ms", "time_zone": "Asia/Tokyo", "format": "%Y",
    "index_column": "time", "period": "5s", "strict": False, "null_on_oob": True, "seed": 1,
}
_OWN_ARGUMENTS: dict[str, dict[str, Any]] = {
    "fill_null": {"strategy": "forward"}, "reinterpret": {"signed": False},
    "sample": {"fraction": 0.5}, "list.sample": {"fraction": 0.5}, "over": {"partition_by": "key"},
    "filter": {"flag": True}, "gather": {"indices": col("id") % pl.len()}, "is_in": {"other": [1]},
    "search_sorted": {"element": _PAYLOAD}, "slice": {"length": None}, "repeat_by": {"by": 2},
    "dt.offset_by": {"by": "1mo"}, "str.split": {"by": " "}, "str.split_exact": {"by": " "},
    "str.splitn": {"by": " "}, "str.replace": {"value": "b"}, "str.replace_all": {"value": "b"},
    "struct.with_fields": {"v": 1}, "struct.eval": {"v": 1}, "replace_strict": {"default": 0},
    "str.strptime": {"dtype": pl.Date}, "cat.to": {"dtype": pl.Categorical},
    "dt.add_business_days": {"roll": "forward"}, "arr.dot": {"other": pl.concat_arr("x", "id")},
    **{name: {"other": pl.lit("abc")} for name in ("str.levenshtein", "str.jaro_winkler")},
    **{name: {"other": col("few")} for name in ("mul", "dot")},
}
# fmt: on
_ALWAYS_PASSED = {"new", "strict", "null_on_oob", "seed"}

_COMPOSED = {
    "least mode": _PAYLOAD.mode().min(),
    "top of a filter": _PAYLOAD.filter("flag").sort().head(3),
    "number of counts": _PAYLOAD.value_counts().len(),
    "far shift": _PAYLOAD.shift(pl.len() // 2),
    "gaps": col("x").interpolate(),
    "gaps by time": col("x").interpolate_by("time"),
    "rolling by time": col("x").rolling_mean_by("time", "1m"),
    "row numbers": pl.int_range(pl.len()),
    "spearman": pl.corr("x", "payload", method="spearman"),
    "over in a total": _PAYLOAD.rank().over("key").cum_sum(),
    "ordered over": _PAYLOAD.shift().over("flag", order_by="id"),
    "exploding over": _PAYLOAD.head(2).over("key", mapping_strategy="explode"),
}
_SQL_WINDOWS = {
    "rank": "rank() OVER ({}ORDER BY payload)",
    "ntile": "ntile(7) OVER ({}ORDER BY id)",
    "running sum": "sum(x) OVER ({}ORDER BY id)",
    "running maximum": "max(payload) OVER ({}ORDER BY id ROWS 9 PRECEDING)",
    "range": "avg(x) OVER ({}ORDER BY key RANGE BETWEEN 9 PRECEDING AND 9 FOLLOWING)",
    "exclusion": "count(x) OVER ({}ORDER BY key ROWS UNBOUNDED PRECEDING EXCLUDE GROUP)",
    "first value": "first_value(payload) OVER ({}ORDER BY id)",
    "lag": "lag(payload, few + 1 IGNORE NULLS) OVER ({}ORDER BY id)",
    "median": "median(x) OVER ({}ORDER BY id ROWS 99 PRECEDING)",
    "distinct": "count(DISTINCT payload) OVER ({}ORDER BY id ROWS 99 PRECEDING)",
    "deviation": "mad(x) OVER ({})",
    "entropy": "entropy(payload) OVER ({})",
}


def _methods() -> Iterator[tuple[str, pl.Expr]]:
    for space, value in _VALUES.items():
        for own in method_names(getattr(value, space) if space else value):
            name = f"{space}.{own}".lstrip(".")
            subject = _OWN_VALUES.get(name, value)
            owner = getattr(subject, space) if space else subject
            if name not in _MUST_FIT | _TAKES_ONE_ROW:
                given = _OWN_ARGUMENTS.get(name, {})
                with contextlib.suppress(KeyError):
                    yield name, call(getattr(owner, own), given, _ARGUMENTS, _ALWAYS_PASSED)


def _column(value: pl.Expr, rows: pl.LazyFrame) -> pl.LazyFrame:
    return rows.select(value)


def _groups(value: pl.Expr, rows: pl.LazyFrame) -> pl.LazyFrame:
    """A group's values stay rows, or are reduced, since a list of them all would have to fit."""
    schema = rows.collect_schema()
    if value.meta.is_row_separable(schema=schema) and value.meta.is_length_preserving(
        schema=schema
    ):
        raise pl.exceptions.InvalidOperationError("groups make no difference to it")
    if value.meta.is_length_preserving(schema=schema):
        return rows.select(value.over("few"))
    groups = rows.group_by("few", maintain_order=True)
    if value.meta.is_scalar(schema=schema):
        return groups.agg(value=value)
    return groups.agg(last=value.last(), rows=value.len())


def _sql(window: str, rows: pl.LazyFrame) -> pl.LazyFrame:
    return rows.sql(f"SELECT {window} AS value FROM self")


CASES: dict[str, Query] = {
    **{
        f"{name}{suffix}": partial(context, value)
        for name, value in [*_methods(), *_COMPOSED.items()]
        for suffix, context in (("", _column), (" in groups", _groups))
    },
    **{
        f"SQL {name}{suffix}": partial(_sql, window.format(keys))
        for name, window in _SQL_WINDOWS.items()
        for suffix, keys in (("", ""), (" in groups", "PARTITION BY few "))
    },
}
