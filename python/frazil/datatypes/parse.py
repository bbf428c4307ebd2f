"""Data types from Python's types and annotations."""

from __future__ import annotations

import enum
import types
import typing
from collections.abc import Callable

from frazil.datatypes import nested, scalar
from frazil.datatypes.base import DataType, DataTypeClass, IntoDataType, PolarsDataType
from frazil.datatypes.categorical import Enum

# By name, so that `datetime` and `decimal` need not be imported.
_BY_NAME: dict[str, Callable[[], PolarsDataType]] = {
    "builtins.bool": scalar.Boolean,
    "builtins.int": scalar.Int64,
    "builtins.float": scalar.Float64,
    "builtins.str": scalar.String,
    "builtins.bytes": scalar.Binary,
    "builtins.NoneType": scalar.Null,
    "builtins.object": scalar.Object,
    "builtins.list": lambda: nested.List,
    "builtins.tuple": lambda: nested.List,
    "datetime.date": scalar.Date,
    "datetime.time": scalar.Time,
    "datetime.datetime": scalar.Datetime,
    "datetime.timedelta": lambda: scalar.Duration,
    "decimal.Decimal": lambda: scalar.Decimal,
}


def parse_dtype(dtype: IntoDataType) -> PolarsDataType:
    """A data type or its class as it is; else the one for `int`, `list[str]`, `date | None`..."""
    if isinstance(dtype, (DataType, DataTypeClass)):
        return dtype  # type: ignore[return-value]
    origin, arguments = typing.get_origin(dtype), typing.get_args(dtype)
    if origin in (list, tuple) and len(arguments) == 1:
        return nested.List(arguments[0])
    if origin in (types.UnionType, typing.Union):
        others = [argument for argument in arguments if argument is not types.NoneType]
        if len(others) == 1:
            return parse_dtype(others[0])
    if isinstance(dtype, enum.EnumType):
        return Enum(dtype)
    for base in dtype.__mro__ if isinstance(dtype, type) else ():
        make = _BY_NAME.get(f"{base.__module__}.{base.__name__}")
        if make is not None and (base is not object or dtype is object):
            return make()
    raise TypeError(f"cannot read {dtype!r} as a data type")
