"""Every method of an expression, on each main type that it takes, in `select`, `agg` and `over`."""

import datetime as dt
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

import frazil
from bench.methods import call, method_names
from bench.sweep.case import Case, Match
from bench.sweep.table import VARIANTS

T = TypeVar("T")
Make = Callable[[Any], Any]  # From a library to an expression.

# The types that each namespace is called on.
_NAMESPACES = {
    "": ("integer", "float", "boolean", "text", "time", "decimal", "categorical", "list", "struct"),
    "arr": ("array",),
    "bin": ("binary",),
    "cat": ("categorical",),
    "dt": ("time", "duration"),
    "list": ("list",),
    "str": ("text",),
    "struct": ("struct",),
}
_IN_GROUPS = ("integer", "float", "boolean", "text", "time")
# These do no work on rows, or need a single one.
_LEFT_OUT = {"alias", "inspect", "item", "list.item", "lower_bound", "upper_bound", "set_sorted"}

# fmt: off
_OWN_COLUMNS = {
    "str.to_integer": "int_text", "str.to_decimal": "float_text", "str.to_date": "date_text",
    "str.strptime": "date_text", "str.to_datetime": "time_text", "str.to_time": "clock_text",
    "str.json_decode": "json_text", "str.json_path_match": "json_text", "str.decode": "hex_text",
}
_ANY_ORDER = {
    "unique", "mode", "value_counts", "top_k", "bottom_k", "list.unique", "arr.unique",
    "list.set_union", "list.set_intersection", "list.set_difference",
    "list.set_symmetric_difference",
}
_OWN_VALUES = {
    "hash", "sample", "shuffle", "list.sample", "approx_n_unique", "approx_quantile", "top_k_by",
    "bottom_k_by", "max_by", "min_by", "cat.physical", "to_physical", "arg_sort", "sort_by",
    "arg_max", "list.arg_max",
}
# Polars rounds these more than frazil does, or its two engines disagree.
_OWN_CASES = (
    "dot(decimal", "mean(time", "rolling_mean(time", "rolling_mean_by(time", "reinterpret(float",
    "bitwise_and(bool", "truediv(decimal",
)
_ALWAYS_PASSED = {"new", "null_on_oob", "seed"}
_SCALARS = {
    "int": 7, "float": 7.5, "bool": True, "ascii": "karo", "unicode": "kärö", "text": "karo",
    "time": dt.datetime(2022, 1, 1), "date": dt.date(2022, 1, 1), "duration": dt.timedelta(1),
    "decimal": 7, "categorical": "karote", "binary": b"ka", "array": 7.5, "struct": None,
}


def _arguments(pl: Any, column: str) -> dict[str, Any]:
    """By the parameter's name."""
    value = _SCALARS[column.partition("_")[0]]
    text = b"ab" if column == "binary" else "ab"
    return {
        "other": pl.col(f"{column}_2"), "by": pl.col("float_2"), "y": pl.col("float_2"),
        "exponent": 2, "n": 3, "index": 0, "offset": 1, "length": 3, "window_size": 10,
        "quantile": 0.3, "value": value, "digits": 2, "scale": 2, "element": value, "item": value,
        "indices": [0], "dtype": pl.String, "width": 2, "lower_bound": pl.lit(value),
        "upper_bound": pl.col(f"{column}_2"), "old": value, "new": value, "breaks": [10, 100, 500],
        "quantiles": 4, "ranks": 4, "intervals": 4, "labels": False, "half_life": "9i",
        "dimensions": (-1, 4), "expr": pl.element().max(), "predicate": pl.element() > value,
        "pattern": r"[kr]\w b?", "patterns": ["ab", "Vide", "sute"], "prefix": text,
        "suffix": text, "literal": text, "separator": ",", "encoding": "hex", "fields": ["a", "b"],
        "names": ["b"], "name": "a", "every": "1d", "time": dt.time(1), "time_unit": "ms",
        "time_zone": "Asia/Tokyo", "format": "%Y-%m-%d", "null_on_oob": True, "seed": 1,
        "json_path": "$.b",
    }


def _own_arguments(pl: Any, name: str, column: str) -> dict[str, Any]:
    value = _SCALARS[column.partition("_")[0]]
    if name.endswith("_by") and name.startswith(("rolling_", "ewm_", "interpolate_")):
        return {"by": pl.col("row")}
    own: dict[str, dict[str, Any]] = {
        "fill_null": {"value": value}, "reinterpret": {"signed": False},
        "sample": {"fraction": 0.5}, "list.sample": {"fraction": 0.5}, "filter": {"bool_2": True},
        "gather": {"indices": pl.col("int_2") % pl.len()}, "is_in": {"other": [value]},
        "search_sorted": {"element": pl.col(f"{column}_2")}, "slice": {"length": None},
        "repeat_by": {"by": 2}, "clip": {"lower_bound": value}, "hist": {"bin_count": 20},
        "round": {"decimals": 1}, "replace_strict": {"default": None},
        "dt.offset_by": {"by": "1mo"}, "dt.replace": {"day": 1},
        "dt.add_business_days": {"roll": "forward"},
        "str.split": {"by": " "}, "str.split_exact": {"by": " "}, "str.splitn": {"by": " "},
        "str.replace": {"value": "b"}, "str.replace_all": {"value": "b"},
        "str.replace_many": {"replace_with": ["x", "y", "z"]}, "str.strptime": {"dtype": pl.Date},
        "str.extract": {"pattern": r" (\w+) "}, "str.extract_groups": {"pattern": r"(\w+) (\w+)"},
        "str.json_decode": {"dtype": pl.Struct({"a": pl.Int64, "b": pl.String})},
        **{pad: {"length": 24} for pad in ("str.pad_start", "str.pad_end", "str.zfill")},
        "struct.with_fields": {"a": pl.field("a") + 1}, "cat.to": {"dtype": pl.Categorical},
    }
    return own.get(name, {})
# fmt: on


def _horizontal(name: str) -> Make:
    return lambda pl: getattr(pl, name)("float", "float_nulls", "float_2")


# What is no method, or takes another path with other arguments.
_OTHERS: dict[str, Make] = {
    **{
        f"{name}_horizontal": _horizontal(f"{name}_horizontal")
        for name in ("min", "max", "sum", "mean", "cum_sum")
    },
    **{name: _horizontal(name) for name in ("concat_list", "concat_arr", "struct")},
    "all_horizontal": lambda pl: pl.all_horizontal("bool", "bool_nulls", "bool_2"),
    "any_horizontal": lambda pl: pl.any_horizontal("bool", "bool_nulls", "bool_2"),
    "coalesce": lambda pl: pl.coalesce("float_nulls", "float_nulls_2", "float"),
    "coalesce text": lambda pl: pl.coalesce("unicode_nulls", "ascii"),
    "when": lambda pl: pl.when("bool").then("float").otherwise("float_2"),
    "when text": lambda pl: (
        pl.when(pl.col("int_few") < 9).then(pl.lit("low")).when("bool").then("ascii")
    ),
    "arithmetic": lambda pl: pl.col("float") * (1 - pl.col("float_2")) * (1 + pl.col("int")) / 3,
    "z-score": lambda pl: (pl.col("float") - pl.col("float").mean()) / pl.col("float").std(),
    "array arithmetic": lambda pl: pl.col("array") * pl.col("array_2") + 1,
    "list arithmetic": lambda pl: pl.col("int_list") * 2,
    "list cast": lambda pl: pl.col("int_list").cast(pl.List(pl.Float64)),
    "concat_str": lambda pl: pl.concat_str("ascii", "text_few", separator="-"),
    "format": lambda pl: pl.format("{} of {}", "int", "text_few"),
    "arctan2": lambda pl: pl.arctan2("float", "float_2"),
    "corr": lambda pl: pl.corr("float", "float_nulls"),
    "spearman": lambda pl: pl.corr("float", "int", method="spearman"),
    "cov": lambda pl: pl.cov("float", "int"),
    "rolling_corr": lambda pl: pl.rolling_corr("float", "float_2", window_size=50),
    "rolling_cov": lambda pl: pl.rolling_cov("float", "float_2", window_size=50),
    "wide rolling_mean": lambda pl: pl.col("float").rolling_mean(1000),
    "rolling_mean by time": lambda pl: pl.col("float").rolling_mean_by("time_sorted", "1d"),
    "last of sort_by": lambda pl: pl.col("float").sort_by("float_sorted_2", "row").last(),
    "sum of filter": lambda pl: pl.col("float").filter("bool").sum(),
    "arg_sort_by": lambda pl: pl.arg_sort_by("int_few", "row"),
    "arg_where": lambda pl: pl.arg_where(pl.col("bool")),
    "row numbers": lambda pl: pl.int_range(pl.len()),
    "int_ranges": lambda pl: pl.int_ranges(pl.col("int_few") % 5),
    "date_ranges": lambda pl: pl.date_ranges("date_nulls", pl.col("date_nulls") + dt.timedelta(3)),
    "date": lambda pl: pl.date(2000 + pl.col("int_few"), 2, pl.col("int") % 28 + 1),
    "datetime": lambda pl: pl.datetime(2000 + pl.col("int_few"), 2, 3, pl.col("int") % 24),
    "duration": lambda pl: pl.duration(days="int_few", seconds="int"),
    "from_epoch": lambda pl: pl.from_epoch("int"),
    "business_day_count": lambda pl: pl.business_day_count("date_nulls", "date_nulls_2"),
    "contains a literal": lambda pl: pl.col("ascii").str.contains("Vide", literal=True),
    "contains a column": lambda pl: pl.col("ascii").str.contains(pl.col("text_few"), literal=True),
    "contains, any case": lambda pl: pl.col("ascii").str.contains("(?i)vide|minka"),
    "replace a literal": lambda pl: pl.col("ascii").str.replace_all(" ", "_", literal=True),
    "replace with groups": lambda pl: pl.col("ascii").str.replace(r"(\w+) (\w+)", "$2 $1"),
    "is_in many": lambda pl: pl.col("int").is_in(list(range(0, 70_000, 7))),
    "forward fill_null": lambda pl: pl.col("float_nulls").fill_null(strategy="forward"),
    "text to float": lambda pl: pl.col("float_text").cast(pl.Float64),
    "text to integer": lambda pl: pl.col("int_text").cast(pl.Int64),
    "text to Categorical": lambda pl: pl.col("text_few").cast(pl.Categorical),
    "float to integer": lambda pl: pl.col("float").cast(pl.Int32),
    "integer to float": lambda pl: pl.col("int").cast(pl.Float32),
    "float to Decimal": lambda pl: pl.col("float_text").cast(pl.Float64).cast(pl.Decimal(15, 2)),
    "Decimal to float": lambda pl: pl.col("decimal").cast(pl.Float64),
}


def _method(name: str, column: str, pl: Any) -> Any:
    space, _, own = name.rpartition(".")
    value = pl.col(_OWN_COLUMNS.get(name, column))
    if name == "search_sorted":
        value = value.sort()
    if name == "cumulative_eval":  # Its work grows with the square of the rows in Polars.
        value = value.head(2000)
    method = getattr(getattr(value, space) if space else value, own)
    return call(method, _own_arguments(pl, name, column), _arguments(pl, column), _ALWAYS_PASSED)


def _pick(choices: Sequence[T], label: str, takes_all: bool) -> Sequence[T]:
    """One choice that depends only on the label, so that all are met across the sweep."""
    return choices if takes_all else [choices[zlib.crc32(label.encode()) % len(choices)]]


def _select(make: Make, pl: Any, table: Any) -> Any:
    return table.lazy().select(make(pl))


def _agg(make: Make, key: str, pl: Any, table: Any) -> Any:
    return table.lazy().group_by(key).agg(value=make(pl))


def _over(make: Make, key: str, pl: Any, table: Any) -> Any:
    return table.lazy().select(make(pl).over(key))


def _contexts(
    label: str, make: Make, match: Match, schema: Any, in_groups: bool, takes_all: bool
) -> Iterator[Case]:
    try:
        meta = make(frazil).meta
        _select(make, frazil, frazil.DataFrame(schema=schema)).collect_schema()
    except (KeyError, TypeError, ValueError, frazil.exceptions.PolarsError):
        return  # It is not for this type.
    yield Case(label, partial(_select, make), match)
    keeps_length, is_scalar = (
        meta.is_length_preserving(schema=schema),
        meta.is_scalar(schema=schema),
    )
    if not in_groups or (keeps_length and meta.is_row_separable(schema=schema)):
        return
    for key in _pick(("few", "many"), label, takes_all):
        if is_scalar or not keeps_length:
            in_any_order = Match.ANY_ORDER if match is Match.EXACT else match
            yield Case(f"{label}, agg {key}", partial(_agg, make, key), in_any_order)
        # A list or text of a whole group would be repeated for each of its rows.
        is_repeated = is_scalar and not label.startswith(("implode", "str.join", "str.concat"))
        if keeps_length or (is_repeated and _pick((True, False, False), label, takes_all)[0]):
            yield Case(f"{label}, over {key}", partial(_over, make, key), match)


def cases(schema: Any, takes_all: bool) -> Iterator[Case]:
    """Unless it takes all, a general method meets one variant of a type, and one kind of group."""
    for space, types in _NAMESPACES.items():
        for own in method_names(getattr(frazil.col("x"), space) if space else frazil.col("x")):
            name = f"{space}.{own}".lstrip(".")
            match = Match.ANY_ORDER if name in _ANY_ORDER else Match.EXACT
            match = Match.SHAPE if name in _OWN_VALUES else match
            for kind in () if name in _LEFT_OUT else types:
                columns = _pick(VARIANTS[kind], name + kind, takes_all or bool(space))
                for column in columns[:1] if name in _OWN_COLUMNS else columns:
                    make = partial(_method, name, column)
                    label = f"{name}({_OWN_COLUMNS.get(name, column)})"
                    alike = Match.SHAPE if label.startswith(_OWN_CASES) else match
                    yield from _contexts(label, make, alike, schema, kind in _IN_GROUPS, takes_all)
    for name, other in _OTHERS.items():
        yield from _contexts(name, other, Match.EXACT, schema, True, True)
