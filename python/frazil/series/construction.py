"""From whatever `Series(...)` is given to a column."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any

from frazil import _core
from frazil.datatypes import DataTypeClass, PolarsDataType
from frazil.interop import is_from, numpy, pandas
from frazil.series.base import SeriesBase

_INT64_RANGE = range(-(2**63), 2**63)


def is_column(values: object) -> bool:
    """Whether `values` stands for many values rather than for one."""
    if isinstance(values, (list, tuple, SeriesBase)):
        return True
    if isinstance(values, (str, bytes, Mapping)) or getattr(values, "ndim", None) == 0:
        return False
    return isinstance(values, Iterable) or _exports_arrow(values)


def _exports_arrow(values: object) -> bool:
    return hasattr(values, "__arrow_c_array__") or hasattr(values, "__arrow_c_stream__")


def field_names(record: object) -> list[str]:
    """The fields of a named tuple, a dataclass or a pydantic model; none for anything else."""
    for attribute in ("_fields", "__dataclass_fields__", "model_fields"):
        if fields := getattr(type(record), attribute, None):
            return list(fields)
    return []


def to_records(records: Sequence[Any], first: object, *, by_position: bool = False) -> list[Any]:
    """Objects like `first` as dicts, or as tuples. Objects within them become dicts."""
    if isinstance(first, tuple):
        return list(records)
    names = field_names(first)

    def plain(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(plain, value))
        fields = [] if isinstance(value, tuple) else field_names(value)
        return {name: plain(getattr(value, name)) for name in fields} if fields else value

    values = [getattr(first, name) for name in names]
    is_flat = all(isinstance(value, (str, int, float)) for value in values)
    if by_position and is_flat and len(names) > 1 and None not in records:
        return list(map(attrgetter(*names), records))
    dicts = list(map(plain, records))
    return [record and tuple(record.values()) for record in dicts] if by_position else dicts


def build_series(
    name: str, values: Any, dtype: PolarsDataType | None, strict: bool, nan_to_null: bool
) -> _core.Series:
    """The column for the arguments of `Series(...)`."""
    if not isinstance(values, (list, tuple)):
        typed = _import_typed(name, values, nan_to_null)
        if typed is not None:
            is_met = dtype is None or (isinstance(dtype, DataTypeClass) and typed.dtype() == dtype)
            return typed if is_met else typed.cast(dtype, strict)
        if not is_column(values):
            raise TypeError(f"cannot make a Series from a {type(values).__name__!r}")
        values = values.tolist() if is_from("numpy", values, "ndarray") else list(values)
    if values and not isinstance(values[0], (int, float, str)) and field_names(values[0]):
        values = to_records(values, values[0])
    return _core.Series.from_values(name, values, dtype, strict)


def _import_typed(name: str, values: Any, nan_to_null: bool) -> _core.Series | None:
    """The column for values that carry their own type."""
    if isinstance(values, SeriesBase):
        return values._series.alias(name)
    if isinstance(values, range):
        if all(bound in _INT64_RANGE for bound in (values.start, values.stop, values.step)):
            return _core.Series.from_range(name, values.start, values.step, len(values))
    elif is_from("numpy", values, "ndarray"):
        return numpy.to_series(name, values, nan_to_null)
    elif is_from("pandas", values, "Series", "Index"):
        return pandas.to_series(name, values)
    elif hasattr(values, "__arrow_c_array__"):
        return _core.import_array(*values.__arrow_c_array__()).alias(name)
    elif hasattr(values, "__arrow_c_stream__"):
        return _core.import_series(values.__arrow_c_stream__()).alias(name)
    return None
