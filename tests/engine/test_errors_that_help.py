"""What errors say, checks of rows, and join indicators."""

import inspect

import pytest

import frazil as pl
from frazil import col
from frazil.exceptions import ColumnNotFoundError, ComputeError, InvalidOperationError, ShapeError
from frazil.testing import assert_frame_equal

ORDERS = pl.LazyFrame(
    {"id": range(1, 6), "unit_price": [3.5, -1.0, None, 2.0, -4.0], "count": list("123x5")}
)


def this_line():
    return inspect.currentframe().f_back.f_lineno


def failure(query, kind):
    with pytest.raises(kind) as caught:
        query.sort("id").filter(col("id") > 0).collect()
    return caught.value


def test_a_bad_value_is_named_with_the_line_that_built_its_step():
    query, line = ORDERS.with_columns(col("count").cast(pl.Int8) + 1), this_line()
    error = failure(query.with_columns(twice=col("id") * 2), InvalidOperationError)
    assert (error.column, error.value, error.file, error.line) == ("count", '"x"', __file__, line)
    assert error.expression.startswith('col("count").cast(')
    for part in (error.expression, '"x"', f"{__file__}:{line}"):
        assert part in str(error)


def test_a_rewritten_function_is_named_as_it_was_written():
    error = failure(ORDERS.with_columns(col("id").clip(0, 1.5)), ComputeError)
    assert (error.expression, error.column) == ('col("id").clip(0, 1.5)', "id")
    assert "'1.5' would lose digits" in str(error)


@pytest.mark.parametrize("name", ["unit_prise", "UnitPrice", "unti_price", "unit price"])
def test_near_spellings_are_suggested(name):
    query, line = ORDERS.filter(col(name) > 0), this_line()
    error = failure(query, ColumnNotFoundError)
    assert (error.column, error.suggestions, error.line) == (name, ["unit_price"], line)
    assert 'Did you mean "unit_price"?' in str(error)
    assert failure(ORDERS.filter(col("weight") > 0), ColumnNotFoundError).suggestions == []


def test_wrong_types_and_operators_name_their_lines_too():
    query, line = ORDERS.with_columns(col("unit_price").dt.year()), this_line()
    error = failure(query, InvalidOperationError)
    assert (error.column, error.line) == ("unit_price", line)
    lists = ORDERS.with_columns(a=pl.int_ranges("id"), b=pl.int_ranges(col("id") + 1))
    query, line = lists.explode("a", "b"), this_line()
    assert failure(query, ShapeError).line == line


def test_a_failed_validation_shows_the_repeated_keys():
    right = pl.LazyFrame({"id": [4, 1, 4, 2, 2, 9], "n": 0})
    error = failure(ORDERS.join(right, on="id", validate="m:1"), ComputeError)
    assert "right frame repeats" in str(error)
    assert "\n  id=2\n  id=4\n" in str(error)
    assert (error.column, error.value) == ("id", "2")


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ("full", {1: "left_only", 2: "both", 3: "right_only"}),
        ("left", {1: "left_only", 2: "both"}),
        ("right", {2: "both", 3: "right_only"}),
        ("inner", {2: "both"}),
        ("anti", {1: "left_only"}),
    ],
)
def test_an_indicator_says_where_a_row_came_from(how, expected):
    left, right = pl.DataFrame({"k": [1, 2]}), pl.DataFrame({"k": [2, 3]})
    joined = left.join(right, on="k", how=how, coalesce=True, indicator="source")
    assert dict(joined.rows()) == expected


def test_a_check_shows_offending_rows_that_a_later_filter_would_drop():
    checked = ORDERS.check(priced=col("unit_price") > 0)
    for query in (
        checked.filter(col("id") == 1),
        checked.join(pl.LazyFrame({"id": [1]}), on="id"),
        checked.select("id"),
    ):
        error = failure(query, ComputeError)
        assert '\n  id=2, unit_price=-1, count="2"' in str(error)
        assert error.expression == "priced"
    assert ORDERS.check(col("id") > 0).collect().equals(ORDERS.collect())


def test_a_check_may_warn_once_or_drop_and_collect_the_rows():
    with pytest.warns(UserWarning, match=r'col\("unit_price"\) > 0') as given:
        assert ORDERS.check(col("unit_price") > 0, on_fail="warn").collect().height == 5
    assert len(given) == 1
    rejects = pl.Rejects()
    query = ORDERS.check(
        on_fail="drop", rejects=rejects, paid=col("unit_price") > 0, early=col("id") < 5
    )
    for _ in range(2):
        assert query.collect()["id"].to_list() == [1, 4]
    found = rejects.to_frame().sort("line", "reason")
    assert found.select("line", "reason").rows() == [
        (2, "paid"),
        (3, "paid"),
        (5, "early"),
        (5, "paid"),
    ]
    assert found["text"][1] == 'id=3, unit_price=null, count="3"'


TITLE = "\x1b]0;title\x07"


@pytest.mark.parametrize(
    "fail",
    [
        lambda: pl.DataFrame({TITLE: [1]}).select("absent"),
        lambda: pl.DataFrame({TITLE: ["x"]}).cast(pl.Int8),
        lambda: pl.read_csv(f"n\n{TITLE}\n".encode(), schema={"n": pl.Int8}),
        lambda: pl.read_csv(f"{TITLE}.csv", glob=False),
        lambda: pl.Series([TITLE]).str.to_date("%Y"),
        lambda: assert_frame_equal(pl.DataFrame({TITLE: [1]}), pl.DataFrame({TITLE: [2]})),
    ],
)
def test_a_message_spells_out_control_characters(fail):
    with pytest.raises((pl.exceptions.PolarsError, OSError, AssertionError)) as caught:
        fail()
    assert "\\u001b]0;title" in str(caught.value)
    assert not {"\x1b", "\x07"} & set(str(caught.value))


def test_the_fields_of_an_error_keep_control_characters():
    with pytest.raises(InvalidOperationError) as caught:
        pl.DataFrame({TITLE: ["x"]}).cast(pl.Int8)
    assert caught.value.column == TITLE
