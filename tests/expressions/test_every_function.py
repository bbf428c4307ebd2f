"""Every method on every type, over columns of every form: it works as planned, or is refused."""

import datetime as dt
import inspect
import warnings

import pytest
from expression_parity import FRAMES, plain

import frazil as pl

FRAME = FRAMES[pl].with_columns(
    none=None,
    half=pl.col("x").cast(pl.Float16),
    huge=pl.col("u").cast(pl.UInt128),
    wide=pl.col("i").cast(pl.Int128),
    pairs=pl.list(pl.struct(key="g", value="s")).list.to_map(),
)
COLUMNS = [name for name in FRAME.columns if name not in ("g", "k", "y", "p", "n")]
SPACES = ["", "arr", "bin", "cat", "dt", "list", "map", "name", "str", "struct"]
VALUE = pl.col("v")

# By the parameter's name, unless the method has an entry of its own.
# fmt: off
ARGUMENTS = {
    "other": VALUE, "by": pl.col("k"), "y": VALUE, "exponent": 2, "n": 2, "index": 0, "offset": 1,
    "length": 3, "window_size": 2, "quantile": 0.5, "value": VALUE.first(), "digits": 2, "scale": 1,
    "element": VALUE.first(), "item": None, "key": 1, "indices": [0], "dtype": pl.Int16, "width": 2,
    "lower_bound": VALUE, "upper_bound": VALUE, "old": VALUE.first(), "new": VALUE.last(),
    "breaks": [1], "quantiles": 2, "ranks": 2, "intervals": 2, "labels": False, "half_life": "2i",
    "dimensions": (-1, 1), "expr": pl.element().first(), "predicate": pl.element().is_null(),
    "pattern": "a", "patterns": {"a": "b"}, "prefix": "a", "suffix": "a", "literal": b"a",
    "separator": ",", "encoding": "hex", "json_path": "$.a", "fields": ["a"], "names": ["v"],
    "name": "v", "every": "1d", "time": dt.time(1), "time_unit": "ms", "time_zone": "Asia/Tokyo",
    "format": "%Y", "index_column": "k", "period": "2i",
}
OWN_ARGUMENTS = {
    "fill_null": {"strategy": "max"}, "reinterpret": {"signed": True}, "shuffle": {"seed": 1},
    "sample": {"seed": 1, "fraction": 0.5}, "list.sample": {"seed": 1, "fraction": 0.5},
    "over": {"partition_by": "k"}, "dt.offset_by": {"by": "1mo"}, "str.split": {"by": ","},
    "str.split_exact": {"by": ","}, "str.splitn": {"by": ","}, "str.replace": {"value": "b"},
    "str.replace_all": {"value": "b"}, "name.replace": {"value": "b"}, "filter": {"k": 4},
    "str.strptime": {"dtype": pl.Date}, "cat.to": {"dtype": FRAME.schema["e"]},
    "struct.with_fields": {"v": 1}, "struct.eval": {"v": 1},
}
# fmt: on


def build(name):
    """The method's call on the column `v`."""
    space, _, method_name = name.rpartition(".")
    method = getattr(getattr(VALUE, space) if space else VALUE, method_name)
    arguments = dict(OWN_ARGUMENTS.get(name, {}))
    for parameter in inspect.signature(method).parameters.values():
        is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        if (parameter.default is parameter.empty and not is_variadic) or parameter.name == "new":
            arguments.setdefault(parameter.name, ARGUMENTS.get(parameter.name))
    if name.startswith("ewm_") and "by" not in arguments:
        arguments["alpha"] = 0.5
    if name.startswith("rolling_") and "by" in arguments:
        arguments["window_size"] = "2i"
    return method(**arguments)


def method_names():
    for space in SPACES:
        owner = type(getattr(VALUE, space) if space else VALUE)
        for name, method in inspect.getmembers(owner, inspect.isfunction):
            parameters = inspect.signature(method).parameters
            if name[0] != "_" and not {"function", "columns", "fmt", "file"} & set(parameters):
                yield f"{space}.{name}".lstrip(".")


def forms(column):
    """Queries whose `v` is in some form, each with the flat frame of the same values."""
    frame = FRAME.select("k", v=column)
    queries = [
        frame.lazy(),
        frame.head(0).lazy(),
        frame.with_columns(v=pl.lit(None, frame.schema["v"])).rechunk().lazy(),
        frame.lazy().with_columns(VALUE.first()),
        frame.slice(3).lazy(),
        frame.lazy().filter(pl.col("k") != 1),
    ]
    return [
        (query, pl.from_arrow(query.collect()).rechunk().cast(frame.schema)) for query in queries
    ]


FORMS = {column: forms(column) for column in COLUMNS}


def run(query, expr):
    try:
        result = query.select(expr).collect()
    except (pl.exceptions.PolarsError, ValueError) as error:
        assert not isinstance(error, pl.exceptions.InternalError), error
        return "refused"
    assert result.schema == query.select(expr).collect_schema()
    return [plain(column.to_physical().to_list()) for column in result]


@pytest.mark.parametrize("name", list(method_names()))
def test_result_is_as_planned_in_every_form(name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        expr = build(name)
    for column, cases in FORMS.items():
        try:
            cases[0][0].select(expr).collect_schema()
        except pl.exceptions.PolarsError as error:
            assert not isinstance(error, pl.exceptions.InternalError), (column, error)
            continue
        for form, (query, flat) in enumerate(cases):
            assert run(query, expr) == run(flat.lazy(), expr), (column, form)
