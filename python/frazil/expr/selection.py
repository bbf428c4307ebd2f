"""Nodes that stand for several columns."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from frazil import _core
from frazil.datatypes import (
    CLASSES_BY_ID,
    DataType,
    DataTypeClass,
    Datetime,
    Float16,
    Float32,
    Float64,
    IntegerType,
    parse_dtype,
)
from frazil.expr.base import ExprBase

_FAMILIES: dict[object, Any] = {int: IntegerType, float: (Float16, Float32, Float64)}


def select_all() -> _core.Node:
    """Every column."""
    return _core.call("selector", [], {"kind": "all"})


def combine(kind: str, left: _core.Node, right: _core.Node) -> _core.Node:
    """The union, intersection or difference of two selections."""
    return _core.call("selector", [left, right], {"kind": kind})


def type_ids(family: Any) -> list[int]:
    """The engine's numbers for the subclasses of a class of types."""
    return [i for i, member in enumerate(CLASSES_BY_ID) if issubclass(member, family)]


def select_types(dtypes: Iterable[Any]) -> _core.Node:
    """The columns of these types, where a class matches any parameters."""
    exact: list[DataType] = []
    ids: list[int] = []
    zoned: list[str] = []
    for dtype in dtypes:
        if isinstance(dtype, Datetime) and dtype.time_zone == "*":
            zoned.append(dtype.time_unit)
            continue
        if isinstance(dtype, DataType):
            exact.append(dtype)
            continue
        family = _FAMILIES.get(dtype) or dtype
        if not isinstance(family, (DataTypeClass, tuple)):
            family = parse_dtype(dtype).base_type()
        ids += type_ids(family)
    node = _core.call("selector", [], {"kind": "dtypes", "dtypes": exact, "type_ids": ids})
    if not zoned:
        return node
    options = {"type_ids": type_ids(Datetime), "time_units": zoned, "time_zones": ["*"]}
    return combine("union", node, _core.call("selector", [], {"kind": "dtypes", **options}))


def select(*items: Any) -> _core.Node:
    """The columns that names, patterns or types match. Items may come in collections."""
    flat: list[Any] = []
    for item in items:
        flat.extend(item if isinstance(item, Iterable) and not _is_single(item) else [item])
    if len(flat) == 1 and isinstance(flat[0], ExprBase):
        return flat[0]._node
    names = [item for item in flat if isinstance(item, str)]
    if len(names) == len(flat):
        node = _core.columns(names)
        # With a pattern among them, the columns come in the frame's order.
        has_pattern = len(names) > 1 and any(name[:1] + name[-1:] == "^$" for name in names)
        return combine("union", node, node) if has_pattern else node
    if names or not all(isinstance(item, (DataType, type)) for item in flat):
        raise TypeError(f"expected either column names or data types, not {flat!r}")
    return select_types(flat)


def _is_single(item: object) -> bool:
    return isinstance(item, (str, DataType, type))
