"""Data types from Python's types and annotations, and the types within a type."""

from __future__ import annotations

import enum
import types
import typing
from collections.abc import Callable
from typing import Any, TypeGuard

from frazil import _core
from frazil._keywords import refuse_polars
from frazil.datatypes import scalar
from frazil.datatypes.base import DataType, DataTypeClass, PolarsDataType
from frazil.datatypes.categorical import Enum
from frazil.exceptions import PolarsError

# By name, so that `datetime` and `decimal` need not be imported.
_BY_NAME: dict[str, Callable[[], PolarsDataType]] = {
    "builtins.bool": scalar.Boolean,
    "builtins.int": scalar.Int64,
    "builtins.float": scalar.Float64,
    "builtins.str": scalar.String,
    "builtins.bytes": scalar.Binary,
    "builtins.NoneType": scalar.Null,
    "builtins.object": scalar.Object,
    "datetime.date": scalar.Date,
    "datetime.time": scalar.Time,
    "datetime.datetime": scalar.Datetime,
    "datetime.timedelta": lambda: scalar.Duration,
    "decimal.Decimal": lambda: scalar.Decimal,
}


def parse_annotation(dtype: Any, list_class: Any) -> PolarsDataType:
    """The data type for `int`, `list[str]`, `date | None` and the like.

    `list_class` is `List`, which is passed in because its constructor calls this.
    """
    if isinstance(dtype, (DataType, DataTypeClass)):
        return dtype  # type: ignore[return-value]
    by_name = _BY_NAME | dict.fromkeys(("builtins.list", "builtins.tuple"), lambda: list_class)
    origin, arguments = typing.get_origin(dtype), typing.get_args(dtype)
    if origin in (list, tuple) and arguments and arguments[1:] in ((), (...,)):
        return list_class(arguments[0])  # type: ignore[no-any-return]
    if origin in (types.UnionType, typing.Union):
        others = [argument for argument in arguments if argument is not types.NoneType]
        if len(others) == 1:
            return parse_annotation(others[0], list_class)
    if isinstance(dtype, typing.ForwardRef):
        written = {part.strip() for part in dtype.__forward_arg__.split("|")} - {"None"}
        for name, found in by_name.items():
            if written in ({name}, {name.partition(".")[2]}):
                return found()
    if isinstance(dtype, enum.EnumType):
        return Enum(dtype)
    for base in dtype.__mro__ if isinstance(dtype, type) else ():
        make = by_name.get(f"{base.__module__}.{base.__name__}")
        if make is not None and (base is not object or dtype is object):
            return make()
    refuse_polars(dtype)
    raise TypeError(f"cannot parse {dtype!r} into a data type")


def dtype_short_repr_to_dtype(dtype_string: str | None) -> PolarsDataType | None:
    """The flat type that a printed table shows as "i64" or the like; None for any other text."""
    try:
        series: Any = _core.from_repr(f"shape: (0,)\nSeries: '' [{dtype_string}]\n[\n]")
    except (PolarsError, TypeError):
        return None
    dtype: DataType = series.dtype()
    return dtype


def is_polars_dtype(
    dtype: Any, *, include_unknown: bool = False, require_instantiated: bool = False
) -> TypeGuard[PolarsDataType]:
    """Whether `dtype` is a data type or, unless `require_instantiated`, the class of one."""
    is_type = isinstance(dtype, DataType if require_instantiated else (DataType, DataTypeClass))
    return is_type and (include_unknown or dtype != scalar.Unknown)


def unpack_dtypes(
    *dtypes: PolarsDataType | None, include_compound: bool = False
) -> set[PolarsDataType]:
    """The types that these are made of; with `include_compound`, the nested ones too."""
    found: set[PolarsDataType] = set()
    pending: list[Any] = [dtype for dtype in dtypes if dtype is not None]
    while pending:
        dtype = pending.pop()
        parts = dtype._parts() if isinstance(dtype, DataType) else []
        pending += parts
        if include_compound or not parts:
            found.add(dtype)
    return found


def has_open_decimal(dtype: Any) -> bool:
    """Whether it is or holds the bare class Decimal, which has no scale yet."""
    parts = dtype._parts() if isinstance(dtype, DataType) else ()
    return dtype is scalar.Decimal or any(map(has_open_decimal, parts))
