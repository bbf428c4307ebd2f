"""The private names of Polars that libraries built on it use. They exist only under the switch."""

from __future__ import annotations

import importlib
import importlib.util
from typing import Any

from frazil import DataFrame, Expr, LazyFrame, Series, _core
from frazil.datatypes import DataType, parse_dtype, try_parse_into_dtype
from frazil.expr.base import parse_expr, parse_exprs, parse_predicates
from frazil.expr.data_type import as_type_expr
from frazil.functions import lit
from frazil.interop import is_from


class _SeriesHandle:
    """`Series._s`, from which a plugin's own Python functions take a column."""

    def __init__(self, series: _core.Series) -> None:
        self.series = series

    def _export(self, address: int) -> None:
        _core.export_plugin_column(self.series, address)


def _wrap_series(handle: _SeriesHandle) -> Series:
    return Series._wrap(handle.series)


def _parse_into_expression(
    input: Any, *, str_as_lit: bool = False, list_as_series: bool = False, dtype: Any = None
) -> _core.Node:
    if isinstance(input, Expr) or (isinstance(input, str) and not str_as_lit):
        return parse_expr(input)
    return lit(Series(input) if list_as_series and isinstance(input, list) else input, dtype)._node


_CLASSES_TO_CHECK_FOR = {
    "numpy": ("ndarray", "generic"),
    "pandas": ("DataFrame", "Series", "Index"),
    "pyarrow": ("Table", "RecordBatch", "Array", "ChunkedArray"),
    "pydantic": ("BaseModel",),
    "torch": ("Tensor",),
}


def _dependency(name: str) -> Any:
    """`numpy`, `_NUMPY_AVAILABLE`, `_check_for_numpy` and the like."""
    library = name.removeprefix("_check_for_")
    if library != name and library in _CLASSES_TO_CHECK_FOR:
        return lambda value, **_: is_from(library, value, *_CLASSES_TO_CHECK_FOR[library])
    if name.endswith("_AVAILABLE"):
        return importlib.util.find_spec(name[1:].removesuffix("_AVAILABLE").lower()) is not None
    if name.startswith("_"):
        raise AttributeError(f"module 'polars._dependencies' has no attribute {name!r}")
    return _LazyModule(name)


class _LazyModule:
    """A library that need not be installed until something of it is used."""

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, name: str) -> Any:
        return getattr(importlib.import_module(self.__name__), name)


MODULES: dict[str, dict[str, Any]] = {
    "polars._dependencies": {"__getattr__": _dependency},
    "polars._utils": {},
    "polars._utils.parse": {
        "parse_into_expression": _parse_into_expression,
        "parse_into_list_of_expressions": parse_exprs,
        "parse_predicates_constraints_into_expression": parse_predicates,
    },
    "polars._utils.wrap": {
        "wrap_df": DataFrame._wrap,
        "wrap_expr": Expr._from_node,
        "wrap_ldf": LazyFrame._from_plan,
        "wrap_s": _wrap_series,
    },
    "polars.datatypes._parse": {
        "parse_into_datatype_expr": as_type_expr,
        "parse_into_dtype": parse_dtype,
        "parse_py_type_into_dtype": parse_dtype,
        "try_parse_into_dtype": try_parse_into_dtype,
    },
    "polars.polars": {"_allocator": _core.plugin_allocator},
}


def _other_name_of(attribute: str) -> property:
    return property(
        lambda self: getattr(self, attribute), lambda self, value: setattr(self, attribute, value)
    )


def _hash_with_parameters(dtype: DataType) -> int:
    """Libraries keep the classes in dicts, and take a type that is not found for a complex one."""
    parameters = (tuple(one) if isinstance(one, list) else one for one in dtype._parameters())
    return hash((type(dtype), *parameters)) if dtype._parameters() else hash(type(dtype))


_MEMBERS: dict[type, dict[str, object]] = {
    DataType: {"__hash__": _hash_with_parameters},
    DataFrame: {
        "_from_pandas": classmethod(
            lambda cls, frame, *args, **kwargs: cls(frame, *args, **kwargs)
        ),
        "_df": _other_name_of("_frame"),
        "_from_pydf": classmethod(lambda cls, frame: cls._wrap(frame)),
    },
    LazyFrame: {
        "_ldf": _other_name_of("_plan"),
        "_from_pyldf": classmethod(lambda cls, plan: cls._from_plan(plan)),
    },
    Expr: {"_pyexpr": _other_name_of("_node"), "_from_pyexpr": staticmethod(Expr._from_node)},
    Series: {
        "_s": property(
            lambda self: _SeriesHandle(self._series),
            lambda self, handle: setattr(self, "_series", handle.series),
        ),
        "_from_pyseries": staticmethod(_wrap_series),
        "_import": staticmethod(lambda address: Series._wrap(_core.import_plugin_column(address))),
    },
}


def add_to_classes() -> None:
    """Add the private members."""
    for kind, members in _MEMBERS.items():
        for name, member in members.items():
            setattr(kind, name, member)
