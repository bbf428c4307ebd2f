"""Gives frazil's classes the module names of Polars', by which many libraries recognise them."""

from __future__ import annotations

import copyreg
import importlib
import pkgutil
from typing import Any

import frazil
from frazil import datatypes, exceptions, selectors, serial
from frazil.dataframe.group_by import DynamicGroupBy, GroupBy, RollingGroupBy
from frazil.expr.whenthen import Then, When
from frazil.lazyframe.group_by import LazyGroupBy

_CLASSES = (
    frazil.DataFrame, frazil.LazyFrame, frazil.Series, frazil.Expr, frazil.Schema, frazil.Config,
    selectors.Selector, GroupBy, DynamicGroupBy, RollingGroupBy, LazyGroupBy, When, Then,
)  # fmt: skip

# A pickle names a class as frazil does, so that it also opens where the switch is off.
_own_names: dict[type, str] = {}


def rename_classes() -> None:
    """Rename them for the rest of this process."""
    for kind in (*_CLASSES, *_classes_in(exceptions)):
        _rename(kind, "polars" + kind.__module__.removeprefix("frazil"))
    for kind in _classes_in(datatypes):
        _rename(kind, "polars.datatypes.classes")
    copyreg.pickle(datatypes.DataTypeClass, _reduce_type_class)


def _classes_in(module: object) -> set[type]:
    classes = (value for value in vars(module).values() if isinstance(value, type))
    return {kind for kind in classes if kind.__module__.startswith("frazil.")}


def _rename(kind: type, module: str) -> None:
    if kind.__name__.startswith("_"):
        return
    importlib.import_module(module)
    _own_names[kind] = f"{kind.__module__}:{kind.__qualname__}"
    kind.__module__ = module
    if not isinstance(kind, datatypes.DataTypeClass):
        copyreg.pickle(kind, _reduce_instance)


def _reduce_type_class(kind: type) -> Any:
    name = _own_names.get(kind)
    return kind.__qualname__ if name is None else (pkgutil.resolve_name, (name,))


def _reduce_instance(value: Any) -> Any:
    make, arguments, *rest = value.__reduce_ex__(2)
    name = _own_names[type(value)]
    return serial.new_instance, (name, arguments if make is type(value) else None), *rest
