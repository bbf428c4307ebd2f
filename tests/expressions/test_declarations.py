"""The APIs and the kernels agree with what the functions and the steps declare."""

import inspect
import itertools
import re
import warnings
from pathlib import Path

import pytest
from test_every_function import FRAME, VALUE

import frazil as pl
from frazil import _core

pytestmark = [pytest.mark.once, pytest.mark.filterwarnings("ignore::DeprecationWarning")]

FUNCTIONS = _core._declarations()["functions"]
STEPS = _core._declarations()["steps"]
PUBLIC = {name for name, function in FUNCTIONS.items() if not function["internal"]}
LEAVES = {"col", "lit", "series", "selector", "argument"}
CPP_API = Path(__file__).parents[2] / "src" / "frazil" / "api"


def call(name, *arguments, **options):
    return pl.Expr._from_node(_core.call(name, [one._node for one in arguments], options))


def step(name, *others, **options):
    plans = [other._query() for other in others]
    return pl.LazyFrame._from_plan(FRAME.lazy()._query().step(name, options, *plans))


def test_an_unknown_option_is_refused_with_its_near_spelling():
    with pytest.raises(ValueError, match=r'(?s)`sort` has no option `decending`.*"descending"'):
        FRAME.select(call("sort", pl.col("k"), decending=True))
    with pytest.raises(ValueError, match=r'(?s)`slice` has no option `lenght`.*"length"'):
        step("slice", lenght=1).collect()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("sort", {"descending": "yes"}, "`descending`, which takes a Boolean"),
        ("sort", {"descending": [True]}, "`descending`, which takes a Boolean"),
        ("unique", {"maintain_order": 1}, "`maintain_order`, which takes a Boolean"),
        ("arg_sort", {"descending": [1]}, "`descending`, which takes Booleans"),
        ("rank", {"method": "first"}, "`method` must be one of 'average', .*, not 'first'"),
        ("cast", {}, "`dtype` is required"),
    ],
)
def test_a_bad_or_missing_value_is_refused(name, options, message):
    with pytest.raises(ValueError, match=message):
        FRAME.select(call(name, pl.col("k"), **options))


def test_every_function_and_step_refuses_an_unknown_option():
    for name, function in FUNCTIONS.items():
        arguments = [pl.col("k")] * function["arguments"][0]
        with pytest.raises(ValueError, match="has no option `unheard_of`"):
            FRAME.lazy().select(call(name, *arguments, unheard_of=1)).collect_schema()
    for name in STEPS:
        with pytest.raises(ValueError, match="has no option `unheard_of`"):
            step(name, unheard_of=1).collect_schema()


def test_an_option_that_is_left_out_has_its_declared_default():
    frame = pl.DataFrame({"s": ["a.b"]})
    assert frame.select(call("str.split", pl.col("s"), pl.lit("."))).item().to_list() == ["a", "b"]


# The Python API.

# Tried in turn for a parameter that has no default.
PLACEHOLDERS = [
    VALUE, "day", 7, "hex", "ms", "7i", pl.Date, ["day"], {"a": "b"}, lambda *values: values[0]
]  # fmt: skip
# Methods that need one of their optional parameters, and the options that these then set.
NEEDED = {
    "Expr.fill_null": [{"strategy": "max"}, {"value": 1}],
    "Expr.reinterpret": [{"signed": True}],
    **{f"Expr.ewm_{name}": [{"alpha": 0.5}] for name in ("mean", "sum", "var", "std")},
    **{f"pl.{name}": [{"end": 7}] for name in ("int_range", "int_ranges", "arange")},
    "pl.duration": [{"days": 7}],
}
# Where a method means another default than its function's, as Polars' does.
OTHER_DEFAULTS = {
    ("Expr.is_sorted", "descending"): False,  # To the engine, none means either direction.
    ("Expr.is_sorted", "nulls_last"): False,
    ("pl.row_index", "name"): "index",  # The name of its alias.
}


def expression_makers():
    """Each public method and function that may give an expression, by a name for messages."""
    spaces = ["arr", "bin", "cat", "dt", "ext", "list", "map", "name", "str", "struct"]
    dtype = pl.dtype_of("v")
    owners = [VALUE, *(getattr(VALUE, space) for space in spaces)]
    for owner in [*owners, dtype, dtype.arr, dtype.list, dtype.struct]:
        for name, _ in inspect.getmembers(type(owner), inspect.isfunction):
            if not name.startswith("_") or name in ("__neg__", "__invert__", "__eq__"):
                yield f"{type(owner).__name__}.{name}", getattr(owner, name)
    for name, function in inspect.getmembers(pl, inspect.isfunction):
        if function.__module__.startswith("frazil.functions"):
            yield f"pl.{name}", function
    yield "pl.when", lambda: pl.when(VALUE).then(VALUE)
    yield "Expr.cast to a type expression", lambda: VALUE.cast(dtype)
    yield "DataTypeExpr.__eq__ of two", lambda: dtype == pl.dtype_of("w")


def calls_with_defaults(label, make):
    """The calls that `make` builds from its defaults, as (function, options, what was passed)."""
    parameters = inspect.signature(make).parameters.values()
    needed = [
        one for one in parameters if one.default is one.empty and one.kind != one.VAR_KEYWORD
    ]  # fmt: skip
    for extra in NEEDED.get(label, [{}]):
        for values in itertools.product(PLACEHOLDERS, repeat=len(needed)):
            given = list(zip(needed, values, strict=True))
            keywords = {one.name: value for one, value in given if one.kind == one.KEYWORD_ONLY}
            try:
                result = make(*values[: len(needed) - len(keywords)], **keywords, **extra)
                if isinstance(result, pl.DataTypeExpr):
                    result = result.display()
            except Exception:
                continue
            if isinstance(result, pl.Expr):
                for name, _, options, function in result._node.__getstate__()[1]:
                    passed = [*(one.name for one in needed), *extra]
                    yield name, options | ({"function": function} if function else {}), passed
            break


@pytest.fixture(scope="module")
def python_calls():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return [
            (label, *found)
            for label, make in expression_makers()
            for found in calls_with_defaults(label, make)
            if found[0] not in LEAVES
        ]


def is_default(value, declared):
    return value in (declared, [declared], []) if declared is not None else value is None


def test_python_passes_only_declared_options(python_calls):
    undeclared = {
        (label, option)
        for label, name, options, _ in python_calls
        for option in options
        if option not in FUNCTIONS[name]["options"]
    }
    assert not undeclared


def test_python_defaults_are_the_declared_ones(python_calls):
    makers = dict(expression_makers())
    differences, compared = {}, 0
    for label, name, options, passed in python_calls:
        keywords = inspect.signature(makers[label]).parameters
        for option, declared in FUNCTIONS[name]["options"].items():
            if option in keywords and option not in passed and not declared["required"]:
                compared += 1
                value = options.get(option, declared["default"])
                if not is_default(value, declared["default"]):
                    differences[label, option] = value
    assert differences == OTHER_DEFAULTS
    assert compared > 300


def test_python_frame_methods_have_the_defaults_of_their_steps():
    differences, compared = {}, 0
    for name, options in STEPS.items():
        for owner in (pl.LazyFrame, pl.DataFrame):
            method = getattr(owner, name, None) or getattr(pl, name, None)
            parameters = inspect.signature(method).parameters if method else {}
            for option in options.keys() & parameters.keys():
                value = parameters[option].default
                if value is not inspect.Parameter.empty and value is not None:
                    compared += 1
                    if not is_default(value, options[option]["default"]):
                        differences[name, option] = value
    assert not differences
    assert compared > 50


def test_python_reaches_every_public_function(python_calls):
    # Python folds call the user's function on Series, and `collect_dtype` runs `dtype.of` at once.
    otherwise = {"fold", "cum_fold", "dtype.of"}
    assert PUBLIC - {name for _, name, _, _ in python_calls} == otherwise


def test_cpp_reaches_every_public_function():
    """By its source, since C++ cannot list its methods. tests/cpp checks their defaults."""
    text = "".join(path.read_text() for path in CPP_API.rglob("*.*"))
    named = set(re.findall(r'"([a-z][\w.]*)"', text))
    for method in re.findall(r'space_ \+ "(\w+)"', text):
        named |= {f"list.{method}", f"arr.{method}"}
    # Expressions of data types exist only in Python.
    assert {name for name in PUBLIC - named if not name.startswith("dtype.")} == set()
