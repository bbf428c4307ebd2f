"""Assertions that frames, Series and schemas are equal, or are not."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from frazil import _core
from frazil._keywords import describe_type
from frazil._old_spellings import renamed
from frazil._polars_objects import adopted
from frazil.dataframe import DataFrame
from frazil.datatypes import Array, Categorical, DataType, List, String, Struct, unpack_dtypes
from frazil.lazyframe import LazyFrame
from frazil.series import Series

# Keeps these frames out of pytest's tracebacks.
__tracebackhide__ = True


def _fail(what: str, reason: str, left: object, right: object, note: str = "") -> NoReturn:
    message = f"{what} are different ({reason})\n[left]: {left}\n[right]: {right}{note}"
    raise AssertionError(_core.escape_controls(message))


def _check_kinds(left: object, right: object, *kinds: type) -> tuple[Any, Any]:
    left, right = adopted(left), adopted(right)
    if not any(isinstance(left, kind) and isinstance(right, kind) for kind in kinds):
        _fail("inputs", "unexpected input types", describe_type(left), describe_type(right))
    return left, right


def _with_strings(dtype: Any) -> Any:
    if dtype == Struct:
        return Struct({field.name: _with_strings(field.dtype) for field in dtype.fields})
    if dtype == List:
        return List(_with_strings(dtype.inner))
    if dtype == Array:
        return Array(_with_strings(dtype.inner), dtype.size)
    return String if dtype == Categorical else dtype


def _difference(
    left: Series, right: Series, is_exact: bool, tolerance: tuple[float, float]
) -> tuple[str, str] | None:
    """How the values differ, and a note of where they first do."""
    row = left._series.first_difference(right._series, *((0, 0) if is_exact else tolerance))
    if row is None:
        return None
    pair = left[row : row + 1].to_list() + right[row : row + 1].to_list()
    if is_exact or not any(dtype.is_float() for dtype in unpack_dtypes(left.dtype, right.dtype)):
        reason = "exact value mismatch"
    elif left.dtype.is_nested():
        reason = "nested value mismatch"
    elif None in pair:
        reason = "null value mismatch"
    else:
        has_nan = any(value != value for value in pair)
        reason = "nan value mismatch" if has_nan else "values not within tolerance"
    return reason, f"\nfirst at row {row}: {pair[0]!r} and {pair[1]!r}"


def _check_columns(
    what: str,
    left: Mapping[str, DataType],
    right: Mapping[str, DataType],
    check_order: bool,
    check_dtypes: bool,
) -> None:
    for own, other, where in (
        (left, right, "left, but not in right"),
        (right, left, "right, but not in left"),
    ):
        if extra := [name for name in own if name not in other]:
            names = json.dumps(extra, ensure_ascii=False)
            _fail(what, f"columns mismatch: {names} in {where}", list(left), list(right))
    if check_order and list(left) != list(right):
        _fail(what, "columns are not in the same order", list(left), list(right))
    if check_dtypes and (names_differing := [name for name in left if left[name] != right[name]]):
        sides = ({name: side[name] for name in names_differing} for side in (left, right))
        _fail(what, "dtypes do not match, differences only", next(sides), next(sides))


def assert_schema_equal(
    left_schema: Mapping[str, DataType],
    right_schema: Mapping[str, DataType],
    *,
    check_column_order: bool = True,
    check_dtypes: bool = True,
) -> None:
    """Raise AssertionError unless both have the same columns."""
    _check_columns("Schemas", left_schema, right_schema, check_column_order, check_dtypes)


@renamed(check_dtype="check_dtypes", rtol="rel_tol", atol="abs_tol")
def assert_series_equal(
    left: Series,
    right: Series,
    *,
    check_dtypes: bool = True,
    check_names: bool = True,
    check_order: bool = True,
    check_exact: bool = False,
    rel_tol: float = 1e-5,
    abs_tol: float = 1e-8,
    categorical_as_str: bool = False,
) -> None:
    """Raise AssertionError unless both are equal. Floats may differ within either tolerance."""
    left, right = _check_kinds(left, right, Series)
    if len(left) != len(right):
        _fail("Series", "length mismatch", len(left), len(right))
    if check_names and left.name != right.name:
        _fail("Series", "name mismatch", left.name, right.name)
    if check_dtypes and left.dtype != right.dtype:
        _fail("Series", "dtype mismatch", left.dtype, right.dtype)
    if categorical_as_str:
        left, right = (side.cast(_with_strings(side.dtype)) for side in (left, right))
    if not check_order:
        left, right = left.sort(), right.sort()
    if found := _difference(left, right, check_exact, (rel_tol, abs_tol)):
        _fail("Series", found[0], left, right, found[1])


@renamed(check_dtype="check_dtypes", rtol="rel_tol", atol="abs_tol")
def assert_frame_equal(
    left: DataFrame | LazyFrame,
    right: DataFrame | LazyFrame,
    *,
    check_row_order: bool = True,
    check_column_order: bool = True,
    check_dtypes: bool = True,
    check_exact: bool = False,
    rel_tol: float = 1e-5,
    abs_tol: float = 1e-8,
    categorical_as_str: bool = False,
) -> None:
    """Raise AssertionError unless both are equal. Floats may differ within either tolerance.

    Null equals null, and NaN equals NaN. The message names the column and the first row that
    differ.

    Args:
        left, right: Two DataFrames, or two LazyFrames, which are collected.
        check_row_order: With False, both are sorted by all columns first.
        check_column_order: With False, columns are matched by name alone.
        check_dtypes: With False, values are compared in their supertype.
        check_exact: Allow floats no difference.
        rel_tol, abs_tol: How far floats may differ: relative to their size, and absolutely.
        categorical_as_str: Compare Categoricals by their text.

    Examples:
        >>> from frazil.testing import assert_frame_equal
        >>> total = pl.DataFrame({"price": [0.1 + 0.2]})
        >>> assert_frame_equal(total, pl.DataFrame({"price": [0.3]}))
        >>> assert_frame_equal(total, pl.DataFrame({"price": [0.4]}))
        Traceback (most recent call last):
        ...
        AssertionError: DataFrames are different (value mismatch for column "price")...
    """
    left, right = _check_kinds(left, right, DataFrame, LazyFrame)
    what = "DataFrames"
    frames = [side if isinstance(side, DataFrame) else side.collect() for side in (left, right)]
    _check_columns(what, frames[0].schema, frames[1].schema, check_column_order, check_dtypes)
    if categorical_as_str:
        frames = [DataFrame([c.cast(_with_strings(c.dtype)) for c in frame]) for frame in frames]
    left, right = frames
    if left.height != right.height:
        _fail(what, "height (row count) mismatch", left.height, right.height)
    if not check_row_order and left.width > 0:
        keys = [column._column() for column in left]
        left, right = left.sort(keys), right.sort(keys)
    for column in left:
        other = right[column.name]
        if found := _difference(column, other, check_exact, (rel_tol, abs_tol)):
            _fail(what, f'value mismatch for column "{column.name}"', column, other, found[1])


def _assert_fails(
    what: str, assertion: Callable[..., None], *sides: object, **options: Any
) -> None:
    try:
        assertion(*sides, **options)
    except AssertionError:
        return
    raise AssertionError(f"{what} are equal (but are expected not to be)")


@renamed(check_dtype="check_dtypes", rtol="rel_tol", atol="abs_tol")
def assert_series_not_equal(
    left: Series,
    right: Series,
    *,
    check_dtypes: bool = True,
    check_names: bool = True,
    check_order: bool = True,
    check_exact: bool = False,
    rel_tol: float = 1e-5,
    abs_tol: float = 1e-8,
    categorical_as_str: bool = False,
) -> None:
    """Raise AssertionError if `assert_series_equal` would not."""
    left, right = _check_kinds(left, right, Series)
    _assert_fails(
        "Series",
        assert_series_equal,
        left,
        right,
        check_dtypes=check_dtypes,
        check_names=check_names,
        check_order=check_order,
        check_exact=check_exact,
        rel_tol=rel_tol,
        abs_tol=abs_tol,
        categorical_as_str=categorical_as_str,
    )


@renamed(check_dtype="check_dtypes", rtol="rel_tol", atol="abs_tol")
def assert_frame_not_equal(
    left: DataFrame | LazyFrame,
    right: DataFrame | LazyFrame,
    *,
    check_row_order: bool = True,
    check_column_order: bool = True,
    check_dtypes: bool = True,
    check_exact: bool = False,
    rel_tol: float = 1e-5,
    abs_tol: float = 1e-8,
    categorical_as_str: bool = False,
) -> None:
    """Raise AssertionError if `assert_frame_equal` would not."""
    left, right = _check_kinds(left, right, DataFrame, LazyFrame)
    _assert_fails(
        f"{type(left).__name__}s",
        assert_frame_equal,
        left,
        right,
        check_row_order=check_row_order,
        check_column_order=check_column_order,
        check_dtypes=check_dtypes,
        check_exact=check_exact,
        rel_tol=rel_tol,
        abs_tol=abs_tol,
        categorical_as_str=categorical_as_str,
    )
