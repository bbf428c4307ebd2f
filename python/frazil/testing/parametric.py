"""Hypothesis strategies for types, Series and frames. This module needs `hypothesis`."""

from __future__ import annotations

import datetime
import decimal
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hypothesis import settings
from hypothesis import strategies as st

from frazil import datatypes as dt
from frazil.dataframe import DataFrame
from frazil.series import Series

__all__ = ["column", "dataframes", "dtypes", "lists", "load_profile", "series", "set_profile"]

_Strategy = st.SearchStrategy[Any]
_Types = Collection[dt.PolarsDataType] | dt.PolarsDataType | None

_PROFILE_VARIABLE = "FRAZIL_HYPOTHESIS_PROFILE"
_EXAMPLES_BY_PROFILE = {"fast": 100, "balanced": 1_000, "expensive": 10_000}
_ALL_TYPES = [
    dtype for dtype in dt.CLASSES_BY_ID if dtype not in (dt.Map, dt.Object, dt.BaseExtension)
]
_UNITS: _Strategy = st.sampled_from(["ms", "us", "ns"])
_ZONES = [None, "UTC", "Europe/London", "Asia/Kathmandu", "America/St_Johns"]
# Within the range of nanoseconds.
_LONGEST = datetime.timedelta(days=100_000)
_EPOCH = datetime.datetime(1970, 1, 1)


def _as_list(given: _Types) -> list[Any]:
    return [] if given is None else list(given) if isinstance(given, Collection) else [given]


def _with_parts(dtype: Any, parts: Sequence[dt.DataType]) -> Any:
    if dtype == dt.Struct:
        return dt.Struct(dict(zip(dtype.to_schema(), parts, strict=True)))
    return type(dtype)(*parts, *dtype._parameters()[len(parts) :]) if parts else dtype


def _complete(dtype: Any, inner: _Strategy, allow_time_zones: bool) -> _Strategy:
    """Fills in the parameters that a class leaves open."""
    if isinstance(dtype, dt.DataType):
        # A nested type may hold classes still.
        parts = [_complete(part, inner, allow_time_zones) for part in dtype._parts()]
        return st.tuples(*parts).map(lambda drawn: _with_parts(dtype, drawn))
    labels = st.text("abcdefgh", min_size=1, max_size=3)
    open_types: dict[Any, _Strategy] = {
        dt.Datetime: st.builds(
            dt.Datetime, _UNITS, st.sampled_from(_ZONES if allow_time_zones else [None])
        ),
        dt.Duration: st.builds(dt.Duration, _UNITS),
        dt.Decimal: st.integers(1, 38).flatmap(
            lambda p: st.builds(dt.Decimal, st.just(p), st.integers(0, p))
        ),
        dt.Enum: st.builds(dt.Enum, st.lists(labels, min_size=1, max_size=5, unique=True)),
        dt.List: st.builds(dt.List, inner),
        dt.Array: st.builds(dt.Array, inner, st.integers(1, 3)),
        dt.Map: st.builds(dt.Map, st.sampled_from([dt.String(), dt.Int64()]), inner),
        dt.Struct: st.builds(dt.Struct, st.dictionaries(labels, inner, min_size=1, max_size=3)),
    }
    return open_types[dtype] if dtype in open_types else st.just(dtype())


def dtypes(
    *,
    allowed_dtypes: _Types = None,
    excluded_dtypes: _Types = None,
    allow_time_zones: bool = True,
    nesting_level: int = 3,
) -> _Strategy:
    """Data types, nested at most `nesting_level` deep."""
    excluded = _as_list(excluded_dtypes)
    choices = [t for t in _as_list(allowed_dtypes) or _ALL_TYPES if t not in excluded]
    flat = [t for t in choices if not t.is_nested()] or [
        t for t in _ALL_TYPES if not t.is_nested() and t not in excluded
    ]
    strategy = st.one_of([_complete(dtype, st.nothing(), allow_time_zones) for dtype in flat])
    for _ in range(nesting_level):
        strategy = st.one_of([_complete(dtype, strategy, allow_time_zones) for dtype in choices])
    return strategy.filter(lambda dtype: dtype not in excluded)


def _values(dtype: Any, allow_null: bool, **floats: bool) -> _Strategy:
    def of(inner: Any) -> _Strategy:
        return _values(inner, allow_null, **floats)

    values: _Strategy
    if dtype.is_integer():
        bits, is_signed = int(str(dtype).split("Int")[1]), dtype.is_signed_integer()
        values = st.integers(-(2 ** (bits - 1)) * is_signed, 2 ** (bits - is_signed) - 1)
    elif dtype.is_float():
        options: Any = {"width": int(str(dtype).removeprefix("Float")), **floats}
        values = st.floats(**options)
    elif dtype == dt.Decimal:
        digits = st.integers(1 - 10**dtype.precision, 10**dtype.precision - 1)
        values = digits.map(lambda number: decimal.Decimal(f"{number}e-{dtype.scale}"))
    elif dtype == dt.Datetime:
        zones = st.just(datetime.UTC if dtype.time_zone else None)
        values = st.datetimes(_EPOCH - _LONGEST, _EPOCH + _LONGEST, timezones=zones)
    elif dtype == dt.Duration:
        values = st.timedeltas(-_LONGEST, _LONGEST)
    elif dtype == dt.Enum:
        values = st.sampled_from(dtype.categories.to_list())
    elif dtype == dt.List:
        values = st.lists(of(dtype.inner), max_size=3)
    elif dtype == dt.Array:
        values = st.lists(of(dtype.inner), min_size=dtype.size, max_size=dtype.size)
    elif dtype == dt.Map:
        values = st.dictionaries(_values(dtype.key, False), of(dtype.value), max_size=3)
    elif dtype == dt.Struct:
        values = st.fixed_dictionaries({field.name: of(field.dtype) for field in dtype.fields})
    else:
        values = st.times() if dtype == dt.Time else st.from_type(dtype.to_python())
    return values | st.none() if allow_null else values


def _each_type(dtype: Any, allow_time_zones: bool = True) -> _Strategy:
    return _complete(dt.parse_dtype(dtype), dtypes(nesting_level=0), allow_time_zones)


def lists(
    inner_dtype: dt.PolarsDataType,
    *,
    select_from: Sequence[Any] | None = None,
    min_size: int = 0,
    max_size: int | None = None,
    unique: bool = False,
    **kwargs: Any,
) -> _Strategy:
    """Python lists of values of a type, or of those in `select_from`."""
    allow_null = kwargs.pop("allow_null", False)

    def of(dtype: Any) -> _Strategy:
        items = (
            st.sampled_from(select_from) if select_from else _values(dtype, allow_null, **kwargs)
        )
        most = max(min_size, 3) if max_size is None else max_size
        return st.lists(items, min_size=min_size, max_size=most, unique_by=repr if unique else None)

    return _each_type(inner_dtype).flatmap(of)


def series(
    *,
    name: str | _Strategy | None = None,
    dtype: dt.PolarsDataType | None = None,
    min_size: int = 0,
    max_size: int = 5,
    strategy: _Strategy | None = None,
    allow_null: bool = True,
    allow_chunks: bool = True,
    allow_masked_out: bool = True,
    unique: bool = False,
    allowed_dtypes: _Types = None,
    excluded_dtypes: _Types = None,
    allow_time_zones: bool = True,
    **kwargs: Any,
) -> _Strategy:
    """Series, whose values come from `strategy` if there is one."""
    types: _Strategy = st.none()
    if dtype is not None:
        types = _each_type(dtype, allow_time_zones)
    elif strategy is None:
        types = dtypes(
            allowed_dtypes=allowed_dtypes,
            excluded_dtypes=excluded_dtypes
            if allow_null
            else [*_as_list(excluded_dtypes), dt.Null],
            allow_time_zones=allow_time_zones,
        )

    @st.composite
    def build(draw: st.DrawFn) -> Series:
        drawn = draw(types)
        items = _values(drawn, allow_null, **kwargs) if strategy is None else strategy
        most, by = max(min_size, max_size), repr if unique else None
        values = draw(st.lists(items, min_size=min_size, max_size=most, unique_by=by))
        result = Series(draw(name) if isinstance(name, st.SearchStrategy) else name, values, drawn)
        cut = draw(st.integers(0, len(values))) if allow_chunks else 0
        return Series._wrap(result._series.concat([result[:cut]._series, result[cut:]._series]))

    return build()


@dataclass
class column:
    """What one column of `dataframes` is to be like."""

    name: str | None = None
    dtype: dt.PolarsDataType | None = None
    strategy: _Strategy | None = None
    allow_null: bool | None = None
    unique: bool = False


def dataframes(
    cols: int | column | Sequence[column] | None = None,
    *,
    lazy: bool = False,
    min_cols: int = 1,
    max_cols: int = 5,
    min_size: int = 0,
    max_size: int = 5,
    include_cols: column | Sequence[column] | None = None,
    allow_null: bool | Mapping[str, bool] = True,
    allow_chunks: bool = True,
    allow_masked_out: bool = True,
    allowed_dtypes: _Types = None,
    excluded_dtypes: _Types = None,
    allow_time_zones: bool = True,
    **kwargs: Any,
) -> _Strategy:
    """DataFrames, or LazyFrames if `lazy`, with these columns or this many."""

    def listed(given: column | Sequence[column] | None) -> list[column]:
        return [given] if isinstance(given, column) else list(given or ())

    @st.composite
    def build(draw: st.DrawFn) -> Any:
        wanted = draw(st.integers(min_cols, max_cols)) if cols is None else cols
        specs = [column()] * wanted if isinstance(wanted, int) else listed(wanted)
        height = draw(st.integers(min_size, max(min_size, max_size)))
        columns = []
        for position, spec in enumerate(specs + listed(include_cols)):
            name = spec.name or f"col{position}"
            nullable = allow_null.get(name, True) if isinstance(allow_null, Mapping) else allow_null
            values = series(
                name=name,
                dtype=spec.dtype,
                min_size=height,
                max_size=height,
                strategy=spec.strategy,
                allow_null=nullable if spec.allow_null is None else spec.allow_null,
                allow_chunks=allow_chunks,
                unique=spec.unique,
                allowed_dtypes=allowed_dtypes,
                excluded_dtypes=excluded_dtypes,
                allow_time_zones=allow_time_zones,
                **kwargs,
            )
            columns.append(draw(values))
        return DataFrame(columns).lazy() if lazy else DataFrame(columns)

    return build()


def load_profile(profile: str | int = "fast", *, set_environment: bool = False) -> None:
    """Set how many examples a test gets: a number, "fast", "balanced" or "expensive"."""
    name = str(profile)
    if not name.isdigit() and name not in _EXAMPLES_BY_PROFILE:
        raise ValueError(f"there is no profile named {profile!r}")
    examples = int(_EXAMPLES_BY_PROFILE.get(name, name))
    settings.register_profile(f"frazil.{name}", max_examples=examples, deadline=None)
    settings.load_profile(f"frazil.{name}")
    if set_environment:
        os.environ[_PROFILE_VARIABLE] = name


def set_profile(profile: str | int) -> None:
    """Load a profile, here and in the processes that this one starts."""
    load_profile(profile, set_environment=True)


if _PROFILE_VARIABLE in os.environ:
    load_profile(os.environ[_PROFILE_VARIABLE])
