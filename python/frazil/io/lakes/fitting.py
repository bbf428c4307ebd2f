"""A query's rows in the columns and types of the table that gets them, with no value changed."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from frazil import _core
from frazil import datatypes as dt
from frazil.dataframe import DataFrame
from frazil.exceptions import InvalidOperationError, SchemaError
from frazil.expr import Expr
from frazil.functions import lit, map_batches
from frazil.interop import exact
from frazil.io.stored_types import common_type
from frazil.lazyframe import LazyFrame
from frazil.series import Series


def column(name: str) -> Expr:
    """The column of exactly this name, which may look like a pattern."""
    return Expr._from_node(_core.column(name))


def unused_name(stem: str, taken: Collection[str]) -> str:
    """For a column that a write adds for a while."""
    while stem in taken:
        stem += "_"
    return stem


def leaf_types(dtype: Any) -> list[Any]:
    """The flat types within it, in the order of Parquet's leaves."""
    found: list[Any] = []

    def note(leaf: Any) -> Any:
        found.append(leaf)
        return leaf

    exact.with_leaf_types(dtype, note)
    return found


def common_schema(schema: Mapping[str, Any]) -> dict[str, Any]:
    """The types that a new table, or a new column, has for these."""
    return {name: exact.with_leaf_types(dtype, common_type) for name, dtype in schema.items()}


def paired_types(given: Any, stored: Any, path: str) -> Iterator[tuple[str, Any, Any]]:
    """Each place where the two types end or part. A field that one lacks is None there."""
    if given in (dt.List, dt.Array) and stored == dt.List:
        yield from paired_types(given.inner, stored.inner, path)
    elif given == dt.Map and stored == dt.Map:
        yield from paired_types(given.key, stored.key, path)
        yield from paired_types(given.value, stored.value, path)
    elif given == dt.Struct and stored == dt.Struct:
        ours, theirs = given.to_schema(), stored.to_schema()
        for name in {**ours, **theirs}:
            yield from paired_types(ours.get(name), theirs.get(name), f"{path}.{name}".lstrip("."))
    else:
        yield path, given, stored


def check_fields(
    given: Mapping[str, Any], stored: Mapping[str, Any], may_lack: bool, cure: str
) -> None:
    """Raise for a column or field that the table lacks, and unless `may_lack` for the reverse."""
    pairs = list(paired_types(dt.Struct(given), dt.Struct(stored), ""))
    if extra := [path for path, _, theirs in pairs if theirs is None]:
        raise SchemaError(f"the table has no column {extra[0]!r}; {cure}")
    if not may_lack and (missing := [path for path, ours, _ in pairs if ours is None]):
        raise SchemaError(
            f"the rows lack the table's column {missing[0]!r}; add it, as nulls if that is meant"
        )


def fitted(query: LazyFrame, stored: Mapping[str, Any], target: str) -> LazyFrame:
    """The rows with just the `stored` columns. Those that the query lacks are null."""
    given = query.collect_schema()

    def fit(name: str, dtype: Any) -> Expr:
        if name not in given or given[name] == dt.Null:
            return lit(None, dtype).alias(name)
        if given[name] == dtype and dt.Time not in leaf_types(dtype):
            return column(name)

        def convert(values: Series) -> Series:
            values = values.alias(name)
            exact.refuse_nanoseconds(values, target)
            if given[name] == dt.String and dtype in (dt.Date, dt.Datetime):
                values = _parsed(values, dtype)
            elif dt.Datetime in leaf_types(given[name]):
                values = values.cast(exact.with_leaf_types(given[name], _in_utc))
            return exact.cast_exactly(values, dtype, target)

        convert(Series(name, [], given[name]))  # Types that do not convert are refused at once.
        return column(name).map_batches(convert, dtype, is_elementwise=True)

    columns = [fit(name, dtype) for name, dtype in stored.items()]
    return query.with_columns(columns).select(map(column, stored))


def _in_utc(dtype: Any) -> Any:
    return common_type(dtype) if dtype == dt.Datetime else dtype


def _parsed(texts: Series, dtype: Any) -> Series:
    parsed: Series = (
        texts.str.to_date("%Y-%m-%d")
        if dtype == dt.Date
        else texts.str.to_datetime(time_unit="us", time_zone=dtype.time_zone)
    )
    return parsed


def checked(query: LazyFrame, rules: Mapping[str, Expr]) -> LazyFrame:
    """The same rows, which raise at one for which a rule is not true. Keys describe the rules."""
    schema = query.collect_schema()
    for rule, test in rules.items():
        names = [name for name in dict.fromkeys(test.meta.root_names()) if name in schema]

        def require(columns: Sequence[Series], rule: str = rule) -> Series:
            passes = columns[0].fill_null(False)
            if not passes.all():
                row = DataFrame(columns[1:]).filter(~passes) if columns[1:] else DataFrame()
                raise InvalidOperationError(f"the row {described(row)} breaks {rule}")
            return passes

        inputs = [test.alias(unused_name("passes", schema)), *map(column, names)]
        query = query.filter(map_batches(inputs, require, dt.Boolean, is_elementwise=True))
    return query


def described(rows: DataFrame) -> str:
    """The first row, for a message."""
    return "(" + ", ".join(f"{each.name}={each[0]!r}" for each in rows.head(1)) + ")"
