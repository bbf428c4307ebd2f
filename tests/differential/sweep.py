"""Calls every public function of frazil and of Polars: with each type, and with wrong arguments.

A case's label is its owner, its function and its variant, as in `Series str.head on i`,
`Expr head(n=None)` or `DataFrame sort(by=1.5)`. Run this file to list the differences that
known_differences.py does not explain:

    PYTHONPATH=python:tests/expressions python tests/differential/sweep.py [PATTERN]
"""

import datetime as dt
import inspect
import re
import sys
import warnings
from dataclasses import dataclass, field

import polars
from expression_parity import FRAMES, plain
from known_differences import explanation

import frazil

SPACES = ["", "arr", "bin", "cat", "dt", "list", "name", "str", "struct"]
# One column of each type; see expression_parity.py.
TYPES = ["i", "u", "x", "f", "m", "b", "s", "raw", "e", "cat", "d", "t", "z", "h", "w", "l", "ls", "a", "r", "none"]  # fmt: skip
USUAL_TYPES = {"": "x", "arr": "a", "bin": "raw", "cat": "cat", "dt": "z", "list": "l", "name": "x", "str": "s", "struct": "r"}  # fmt: skip
WRONG_VALUES = [None, "text", -1, 1.5, [1, 2], True]

# These print, draw, write, need another library, or take a function or a file.
LEFT_OUT = re.compile(
    r"(sink|write|scan|read|from|register|unregister|show|collect_all|map|pipe|serialize|deserialize"
    r"|to_(jax|torch|pandas|arrow|numpy|init_repr)|explain|glimpse|inspect|profile|remote|sql|plot"
    r"|build_info|thread_pool|get_extension|set_random|defer|(cum_)?(fold|reduce)|rolling_map"
    r"|collect_(async|batches)|execute|estimated_size|n_chunks|chunk_lengths|get_chunks|json_norm"
    r"|(enable|disable|using)_string|name\.map|str\.concat).*"
)
# Their values or their order are open.
ANY_VALUES = re.compile(r"(.*\.)?(hash|hash_rows|sample|shuffle|physical|to_physical)")
ANY_ORDER = re.compile(r"(.*\.)?(unique|mode|value_counts|top_k|bottom_k|top_k_by|bottom_k_by|set_.*|join|join_where|union|pivot|unpivot|merge_sorted|update)")  # fmt: skip

FRAME = {pl: frame.with_columns(none=None) for pl, frame in FRAMES.items()}


def column_arguments(pl, values, keys):
    """By the parameter's name. `values` and `keys` are expressions, or Series for a Series."""
    is_series = isinstance(values, pl.Series)
    first = values[0] if is_series else values.first()
    # fmt: off
    return {
        "other": values, "by": keys, "exponent": 2, "n": 2, "index": 0, "offset": 1, "length": 3,
        "window_size": 2, "quantile": 0.5, "value": first, "digits": 2, "scale": 1, "element": first,
        "item": None, "indices": [0], "dtype": pl.Int16, "width": 2, "lower_bound": values,
        "upper_bound": values, "old": first, "new": first, "breaks": [1], "quantiles": 2,
        "ranks": 2, "intervals": 2, "labels": False, "half_life": "2i", "dimensions": (-1, 1),
        "expr": pl.element().first(), "predicate": pl.element().is_null(), "pattern": "a",
        "patterns": {"a": "b"}, "prefix": "a", "suffix": "a", "literal": b"a", "separator": ",",
        "encoding": "hex", "json_path": "$.a", "fields": ["a"], "names": ["v"], "name": "v",
        "every": "1d", "time": dt.time(1), "time_unit": "ms", "time_zone": "Asia/Tokyo",
        "format": "%Y", "index_column": "k", "period": "2i", "values": first, "mask": keys > 3,
        "filter": keys > 3, "columns": "k", "base": 2,
    }
    # fmt: on


def own_arguments(pl, name, is_series):
    """For the methods that need an optional argument, or mean another thing by a name."""
    keys = FRAME[pl]["k"] if is_series else pl.col("k")
    if name.startswith("rolling_") and name.endswith("_by"):
        return {"window_size": "2i"}
    if name.startswith("ewm_") and not name.endswith("_by"):
        return {"alpha": 0.5}
    # fmt: off
    return {
        "fill_null": {"strategy": "max"}, "reinterpret": {"signed": True}, "shuffle": {"seed": 1},
        "sample": {"fraction": 0.5}, "list.sample": {"fraction": 0.5}, "over": {"partition_by": "k"},
        "dt.offset_by": {"by": "1mo"}, "str.split": {"by": ","}, "str.split_exact": {"by": ","},
        "str.splitn": {"by": ","}, "str.replace": {"value": "b"}, "str.replace_all": {"value": "b"},
        "name.replace": {"value": "b"}, "filter": {"predicate": keys > 3} if is_series else {"k": 4},
        "str.strptime": {"dtype": pl.Date, "strict": False}, "cat.to": {"dtype": FRAME[pl].schema["e"]},
        "struct.with_fields": {"v": 1}, "struct.eval": {"v": 1}, "repeat_by": {"by": 2},
        **{f"str.{parser}": {"strict": False} for parser in ("to_date", "to_datetime", "to_time", "to_integer")},
        "str.decode": {"strict": False}, "bin.decode": {"strict": False},
        "dt.add_business_days": {"roll": "forward"}, "list.get": {"null_on_oob": True},
        "list.gather": {"null_on_oob": True},
    }.get(name, {})
    # fmt: on


def frame_arguments(pl, frame, name):
    # fmt: off
    by_name = {
        "other": frame, "by": "k", "on": "k", "columns": "k", "column": "k", "n": 2, "k": 2,
        "offset": 1, "length": 2, "name": "k", "index": 0, "quantile": 0.5, "value": 0,
        "mapping": {"k": "key"}, "dtypes": {"k": pl.Int8}, "indices": [0], "key": "k",
        "index_column": "k", "every": "2i", "period": "2i", "time_column": "k", "step": 2,
        "schema": frame.collect_schema(), "on_columns": [0, 1],
    }
    numbers = FRAME[pl]["y"]
    own = {
        "join": {"on": "k"}, "join_asof": {"on": "k"}, "fill_null": {"value": 0},
        "pivot": {"index": "g", "values": "x", "aggregate_function": "first"},
        "unpivot": {"on": "x"}, "hstack": {"columns": [numbers]}, "row": {"index": 0},
        "insert_column": {"column": numbers}, "replace_column": {"column": numbers},
        "item": {"row": 0, "column": 0}, "explode": {"columns": "l"}, "unnest": {"columns": "r"},
        "upsample": {"every": "1i"},
    }
    # fmt: on
    return by_name, own.get(name, {})


def function_arguments(pl, name):
    day = dt.date(2031, 3, 3)
    is_dated = name.startswith(("date", "business"))
    start, end = (day, day + dt.timedelta(2)) if is_dated else (1, 4)
    # fmt: off
    by_name = {
        "start": start, "end": end, "n": 2, "value": 1, "num_samples": 3, "a": "v", "b": "v",
        "x": "v", "y": "v", "exprs": ["v", "v"], "column": "v", "name": "v", "quantile": 0.5,
        "window_size": 2, "year": 2031, "month": 3, "day": 3, "f_string": "a", "indices": 0,
        "condition": pl.col("v"), "columns": "v", "s": "a.b", "col_or_expr": "v",
        "items": [FRAME[pl].select("k")] * 2, "key": "k", "mapping": {"a": pl.Int8},
    }
    own = {"int_range": {"end": 4}, "int_ranges": {"end": 4}, "arange": {"end": 4}, "duration": {"days": 1}}
    # fmt: on
    return by_name, own.get(name, {})


def fill(function, by_name, own, changed):
    """Call it with what it requires. A variadic parameter gets the column `v`, or what is changed."""
    positional, keywords = [], {}
    parameters = inspect.signature(function).parameters.values()
    is_positional = any(one.kind == one.VAR_POSITIONAL for one in parameters)
    given = own | changed
    for one in parameters:
        if one.kind == one.VAR_POSITIONAL:
            if one.name in given:
                # After a list of columns, it would be one more way to write a nested list.
                positional = [*(positional[0] if positional and isinstance(positional[0], list) else positional), given.pop(one.name)]  # fmt: skip
            elif not positional and "*" in by_name:
                positional += by_name["*"]
        elif one.kind != one.VAR_KEYWORD and (one.name in given or one.default is one.empty):
            value = given.pop(one.name) if one.name in given else by_name[one.name]
            if one.kind == one.POSITIONAL_ONLY or (is_positional and one.kind != one.KEYWORD_ONLY):
                positional.append(value)
            else:
                keywords[one.name] = value
    return function(*positional, **keywords, **given)


@dataclass
class Case:
    owner: str
    name: str
    column: str
    changed: dict = field(default_factory=dict)

    @property
    def label(self):
        if not self.changed:
            return f"{self.owner} {self.name} on {self.column}"
        ((keyword, value),) = self.changed.items()
        return f"{self.owner} {self.name}({keyword}={value!r})"

    def run(self, pl):
        frame = FRAME[pl].select("g", "k", v=self.column)
        if self.owner in ("Expr", "Series"):
            is_series = self.owner == "Series"
            values, keys = (frame["v"], frame["k"]) if is_series else (pl.col("v"), pl.col("k"))
            by_name = column_arguments(pl, values.clone() if is_series else values, keys)
            own = own_arguments(pl, self.name, is_series)
            if "new" in inspect.signature(method_of(values, self.name)).parameters:
                own = own | {"new": by_name["new"]}
            result = fill(method_of(values, self.name), by_name, own, self.changed)
        elif self.owner == "pl":
            by_name, own = function_arguments(pl, self.name)
            by_name["*"] = {"first": [], "last": [], "nth": [0]}.get(self.name, ["v"])
            result = fill(getattr(pl, self.name), by_name, own, self.changed)
        else:
            frame = frame.with_columns(FRAME[pl]["x"], *([FRAME[pl]["l"], FRAME[pl]["r"]] if self.name in ("explode", "unnest") else []))  # fmt: skip
            frame = frame.lazy() if self.owner == "LazyFrame" else frame
            by_name, own = frame_arguments(pl, frame, self.name)
            by_name["*"] = [pl.col("k") > 1] if self.name in ("filter", "remove", "join_where") else ["v"]  # fmt: skip
            result = fill(getattr(frame, self.name), by_name, own, self.changed)
        if isinstance(result, pl.Expr):
            return frame.select(result)
        if type(result).__name__.endswith("GroupBy"):
            result = result.agg(pl.len()).sort(pl.first())
        return result.collect() if isinstance(result, pl.LazyFrame) else result

    def outcome(self, pl):
        """The result as plain values, or the class of the error; and the error's message."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                return self.described(pl, self.run(pl)), ""
            except (Exception, polars.exceptions.PanicException) as error:
                return Raised.of(error), str(error)

    def described(self, pl, result):
        if isinstance(result, pl.DataFrame):
            return [self.described(pl, column) for column in result]
        if isinstance(result, pl.Series):
            values = plain(result.to_list())
            if ANY_ORDER.fullmatch(self.name):
                values = sorted((sorted(one, key=repr) if isinstance(one, list) else one for one in values), key=repr)  # fmt: skip
            return result.name, str(result.dtype), len(values) if ANY_VALUES.fullmatch(self.name) else values  # fmt: skip
        if isinstance(result, dict):
            return {str(key): self.described(pl, value) for key, value in result.items()}
        if isinstance(result, (list, tuple)) or hasattr(result, "__next__"):
            return [self.described(pl, item) for item in result]
        if isinstance(result, (pl.DataType, pl.DataTypeExpr)) or type(result).__module__.startswith(pl.__name__):  # fmt: skip
            return type(result).__name__
        return plain(result)


class Raised(str):
    """The name of an error's class."""

    @staticmethod
    def of(error):
        raised = Raised(type(error).__name__)
        raised.classes = [one.__name__ for one in type(error).__mro__]
        return raised


def agree(ours, theirs):
    """An error agrees if the `except` clause that was written for Polars' catches it."""
    if isinstance(ours, Raised) and isinstance(theirs, Raised):
        return theirs in ours.classes
    return ours == theirs


def method_of(values, name):
    space, _, method = name.rpartition(".")
    return getattr(getattr(values, space) if space else values, method)


def shared_functions(ours, theirs, space=""):
    """The names of the public functions that both have, each with Polars' parameters."""
    for name in dir(theirs):
        full = f"{space}.{name}".lstrip(".")
        if name.startswith("_") or LEFT_OUT.fullmatch(full):
            continue
        if isinstance(getattr(type(theirs), name, None), property):
            continue
        function = getattr(theirs, name, None)
        if (inspect.ismethod(function) or inspect.isfunction(function)) and hasattr(ours, name):
            parameters = inspect.signature(function).parameters.values()
            yield (
                full,
                [
                    one.name
                    for one in parameters
                    if one.kind != one.VAR_KEYWORD and one.name != "background"
                ],
            )


def functions(owner):
    if owner == "pl":
        return shared_functions(frazil, polars)
    if owner.endswith("Frame"):
        return shared_functions(getattr(frazil, owner)(), getattr(polars, owner)())
    both = [pl.col("v") if owner == "Expr" else pl.Series() for pl in (frazil, polars)]
    spaces = [space for space in SPACES if owner == "Expr" or space != "name"]
    return [
        found
        for space in spaces
        for found in shared_functions(
            *(getattr(one, space) if space else one for one in both), space
        )
    ]


OWNERS = ["Expr", "Series", "DataFrame", "LazyFrame", "pl"]


def cases(owner):
    for name, parameters in functions(owner):
        # Polars crashes the process on the angle of two structs.
        yield from (Case(owner, name, one) for one in TYPES if not (name.startswith("arctan2") and one == "r"))  # fmt: skip
        # Wrong arguments go with a type that the function takes.
        usual = USUAL_TYPES[name.rpartition(".")[0]]
        for column in (usual, "i", "b", "s", "t", "w", "l"):
            if not isinstance(Case(owner, name, column).outcome(polars)[0], Raised):
                for parameter in parameters:
                    yield from (Case(owner, name, column, {parameter: value}) for value in WRONG_VALUES)  # fmt: skip
                break


def differences(owner, pattern=""):
    """Each case whose outcomes differ, with frazil's and then Polars'."""
    for case in cases(owner):
        if re.search(pattern, case.label):
            ours, theirs = case.outcome(frazil), case.outcome(polars)
            if not agree(ours[0], theirs[0]):
                yield case, ours, theirs


def unexplained(owner, pattern=""):
    for case, ours, theirs in differences(owner, pattern):
        if explanation(case, ours, theirs) is None:
            yield f"{case.label}\n  frazil: {ours}\n  Polars: {theirs}"


if __name__ == "__main__":
    for owner in OWNERS:
        print(*unexplained(owner, *sys.argv[1:]), sep="\n")
