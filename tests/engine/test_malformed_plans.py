"""A stored plan may hold any node, so no node's arguments or options may be taken for granted.

Each node that the API makes is spoilt in one place at a time. It must then run, or be refused.
"""

import warnings
from contextlib import suppress

import pytest
from test_every_function import FRAME, VALUE, build, method_names
from test_operators_by_type import OPERATORS, frames

import frazil as pl
from frazil import _core

pytestmark = pytest.mark.once

EXTREMES = [0, -1, 2**31, 2**63 - 1, -(2**63)]
ODD_OPTIONS = {
    int: EXTREMES,
    float: [0.0, -1.0, 1e300, float("nan"), float("inf")],
    str: ["", "?"],
}
ODD_ARGUMENTS = [_core.literal(value) for value in [*EXTREMES, None, float("nan"), pl.Series([])]]
COLUMNS = [FRAME.select("k", v=name).lazy() for name in FRAME.columns]
OTHER_STEPS = {
    "rename": lambda pl, a, b: a.rename({"key": "k"}),
    "top_k": lambda pl, a, b: a.top_k(2, by="key"),
    "check": lambda pl, a, b: a.check(pl.col("n") >= 0),
    "upsample": lambda pl, a, b: a.collect().upsample("n", every="1i", group_by="key"),
}
OTHER_NODES = {
    "alias": lambda: VALUE.alias("w"),
    "when": lambda: pl.when(VALUE.is_null()).then(VALUE).otherwise(None),
    "selectors": lambda: (pl.nth(0) + pl.selectors.by_name("v")).exclude("w"),
    "sets of selectors": lambda: pl.selectors.numeric() - pl.selectors.first(),
    "fields": lambda: VALUE.struct.with_fields(pl.field("*")).struct.field("*"),
    "ranges": lambda: pl.int_ranges(0, VALUE).list.len() + pl.int_range(pl.len()),
    "repeat": lambda: pl.repeat(1, 3),
    "linear_space": lambda: pl.linear_space(0, 1, 3),
    "date_range": lambda: pl.date_range(VALUE.min(), VALUE.max()),
    "datetime": lambda: pl.datetime(2000, 1, VALUE) + pl.duration(days=VALUE),
    "concat_str": lambda: pl.concat_str(VALUE, VALUE, separator=","),
    "concat_list": lambda: pl.struct(pl.concat_list(VALUE, VALUE)),
    "horizontal": lambda: pl.coalesce(pl.sum_horizontal(VALUE, VALUE), VALUE),
    "corr": lambda: pl.corr(VALUE, VALUE) + pl.cov(VALUE, VALUE),
    "arg_sort_by": lambda: pl.arg_sort_by(VALUE, "k"),
}


def odd_values(value):
    if isinstance(value, (list, tuple)):
        value = list(value)
        firsts = [[odd, *value[1:]] for odd in odd_values(value[0])] if value else []
        return [None, [], value[1:], value * 3, *firsts]
    return [None, [], *ODD_OPTIONS.get(type(value), [])]


def spoilt(children, options, odd_children=()):
    yield children[:-1], options
    yield children + children[:1], options
    for at in range(1, len(children)):
        for odd in odd_children:
            yield [*children[:at], odd, *children[at + 1 :]], options
    for name, value in options.items():
        for odd in odd_values(value):
            yield children, options | {name: odd}


def recorded(owner, name, make):
    """The arguments of each call to `owner.name` that `make` leads to."""
    calls, function = [], getattr(owner, name)
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        patch.setattr(owner, name, lambda *given: calls.append(given) or function(*given))
        make()
    return calls


def runs(make_query):
    try:
        make_query().collect(memory_limit="64MB", timeout=10)
    except (pl.exceptions.PolarsError, ValueError, MemoryError) as error:
        assert not isinstance(error, pl.exceptions.InternalError), error
        return False
    return True


def call_runs(rows, *node):
    return runs(lambda: rows.select(pl.Expr._from_node(_core.call(*node))))


def step_runs(*step):
    return runs(lambda: pl.LazyFrame._from_plan(_core.Plan.step(*step)))


@pytest.mark.parametrize("method", [*method_names(), *OTHER_NODES])
def test_spoilt_calls_run_or_are_refused(method):
    make = OTHER_NODES.get(method, lambda: build(method))
    for name, arguments, *options in recorded(_core, "call", make):
        node = list(arguments), dict(*filter(None, options))
        rows = next((rows for rows in COLUMNS if call_runs(rows, name, *node)), COLUMNS[0])
        for odd in spoilt(*node, ODD_ARGUMENTS):
            call_runs(rows, name, *odd)
            with suppress(
                pl.exceptions.ComputeError, pl.exceptions.InvalidOperationError, ValueError
            ):
                meta = pl.Expr._from_node(_core.call(name, *odd)).meta
                assert not (meta.is_literal(allow_aliasing=True) and meta.root_names())
                assert isinstance(meta.output_name(), str)


@pytest.mark.parametrize("operator", OPERATORS | OTHER_STEPS)
def test_spoilt_steps_run_or_are_refused(operator):
    inputs = frames(pl, pl.Series([1, None, 0, 2, 1]), "mixed")
    make = (OPERATORS | OTHER_STEPS)[operator]
    for plan, name, options, *others in recorded(_core.Plan, "step", lambda: make(pl, *inputs)):
        assert step_runs(plan, name, options, *others)
        for _, odd in spoilt([], options):
            step_runs(plan, name, odd, *others)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("lit", {"value": pl.Series([])}),
        ("lit", {"value": pl.Series([1, 2])}),
        ("argument", {"index": 0}),
        ("selector", {"kind": "fields"}),
    ],
)
def test_malformed_leaves_are_refused(name, options):
    assert not call_runs(COLUMNS[0], name, [], options)


def test_an_inner_expression_cannot_read_an_argument_that_is_missing():
    lists = pl.concat_list("k")._node
    inner = _core.call("argument", [], {"index": 1})
    assert not call_runs(COLUMNS[0], "list.eval", [lists], {"expr": inner})
