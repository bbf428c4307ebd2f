"""A function declares that it propagates nulls exactly if its kernels do, on every type."""

import datetime as dt
import itertools

import pytest
from test_every_function import COLUMNS, FRAME

import frazil as pl
from frazil import _core

pytestmark = pytest.mark.once

FUNCTIONS = _core._declarations()["functions"]
# For the arguments after the first. They include the values that may settle a result by themselves,
# such as an exponent of zero.
COMPANIONS = {
    "count": [0, 1],
    "one": [1, 1],
    "text": ["", "1d"],
    "choice": ["raise", "raise"],
    "bytes": [b"", b"a"],
    "flag": [False, True],
    "counts": [[], [0]],
    "texts": [["a"], ["b"]],
    "days": [[], [dt.date(2024, 1, 1)]],
    "clock": [dt.time(0), dt.time(1)],
}
ROWS = FRAME.select(COLUMNS).with_columns(
    *(pl.Series(name, values * (FRAME.height // 2)) for name, values in COMPANIONS.items()),
    entries=pl.list(pl.struct(key=pl.lit("a"), value=1)),
    words=pl.concat_arr("s", "s"),
    flagged=pl.struct(value="i", fits=True),
)
SCHEMA = ROWS.schema
# Values for the options that have no default.
TYPES = [pl.Int64, pl.UInt8, pl.String, pl.List(pl.Int64), pl.Struct({"v": pl.Int64}), SCHEMA["e"]]
VALUES = {
    "dtype": [*TYPES, pl.Extension("frazil.tag", pl.Int64)], "width": [2], "n": [2], "scale": [1],
    "digits": [2], "time_zone": ["Asia/Tokyo"], "names": [["v", "w"]], "name": ["v"],
    "prefix": ["a"], "suffix": ["a"], "pattern": ["a"], "value": ["b"], "function": [str.upper],
    "specification": ["5"], "fields": [["a", "b"]],
}  # fmt: skip
# On lists and structs these are rewritten to work on each element, so their kernels see neither.
ARITHMETIC = {"add", "sub", "mul", "truediv", "floordiv", "mod"}
REFUSALS = (pl.exceptions.PolarsError, ValueError)


def call(name, arguments, options):
    nodes = [one._node for one in arguments]
    if options.get("function") and name.startswith("name."):
        return getattr(arguments[0].name, name.removeprefix("name."))(options["function"])
    given = {
        key: value for key, value in options.items() if key != "function" and value is not None
    }
    return pl.Expr._from_node(_core.call(name, nodes, given))


def option_sets(declared):
    """What is needed to bind the call, and then that with each flag and choice changed in turn."""
    needed = {
        name: option["choices"][:1] or VALUES.get(name, [])
        for name, option in declared.items()
        if option["required"] or (option["default"] is None and name in VALUES)
    }
    for values in itertools.product(*needed.values()):
        least = dict(zip(needed, values))
        changes = [
            {name: value}
            for name, option in declared.items()
            for value in (
                [not option["default"]]
                if isinstance(option["default"], bool)
                else option["choices"]
            )
        ]
        if "time_zone" in declared:
            changes.append({"time_zone": "Asia/Tokyo"})
        yield least, changes


def argument_lists(function):
    least, most = function["arguments"]
    others = min(max(least, 2), most) - 1 if most > 9 else least - 1
    for first in [*COLUMNS, "entries", "words", "flagged"] if others >= 0 else []:
        choices = [first, *COMPANIONS]
        if others <= 2:
            yield from ((first, *rest) for rest in itertools.product(choices, repeat=others))
        else:
            yield from {(first, *["one"] * (others - 1), last) for last in choices}


def is_elementwise(expr, columns):
    """None if the function refuses such arguments."""
    schema = {column: SCHEMA[column] for column in columns}
    try:
        return expr.meta.is_length_preserving(schema=schema) and expr.meta.is_row_separable(
            schema=schema
        )
    except REFUSALS as error:
        assert not isinstance(error, pl.exceptions.InternalError), error
        return None


def null_results(name):
    """For each way to call it with a null argument: its position, the call, and if all is null."""
    function = FUNCTIONS[name]
    for least, changes in option_sets(function["options"]):
        for columns in argument_lists(function):
            arguments = [pl.col(column) for column in columns]
            if name in ARITHMETIC and any(SCHEMA[column].is_nested() for column in columns):
                continue
            elementwise = is_elementwise(call(name, arguments, least), columns)
            if elementwise is None:
                continue
            if not elementwise:
                yield 0, f"{name} is not elementwise", False
                return
            for at, change in itertools.product(range(len(columns)), [{}, *changes]):
                # The first is flat, and keeps its values behind its nulls.
                hidden = call("keep_where", [arguments[at], pl.col("count") < 0], {})
                for null in (hidden, pl.lit(None, SCHEMA[columns[at]])):
                    expr = call(name, [*arguments[:at], null, *arguments[at + 1 :]], least | change)
                    try:
                        result = ROWS.select(expr).to_series()
                    except REFUSALS as error:
                        assert not isinstance(error, pl.exceptions.InternalError), error
                        continue
                    yield at, str(expr), result.null_count() == len(result)


@pytest.mark.parametrize(
    "name", [name for name in FUNCTIONS if FUNCTIONS[name]["propagates_nulls"]]
)
def test_a_null_argument_gives_null(name):
    results = list(null_results(name))
    assert [expr for _, expr, is_null in results if not is_null] == []
    tried = {at for at, _, _ in results}
    assert tried >= set(range(FUNCTIONS[name]["arguments"][0])), "no arguments here suit it"


def test_every_function_that_propagates_nulls_says_so():
    def propagates(name):
        outcomes = (is_null for _, _, is_null in null_results(name))
        return next(outcomes, False) and all(outcomes)

    others = [name for name in FUNCTIONS if not FUNCTIONS[name]["propagates_nulls"]]
    assert [name for name in others if propagates(name)] == []
