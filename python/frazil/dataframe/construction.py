"""From whatever `DataFrame(...)` is given to columns."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, Literal, TypeAlias

from frazil import _core
from frazil._keywords import FIRST_ROWS, check_choice, describe_type
from frazil._polars_objects import adopted, container_name
from frazil._warnings import warn
from frazil.datatypes import IntoDataType, Unknown, parse_dtype
from frazil.exceptions import (
    ComputeError,
    DataOrientationWarning,
    DuplicateError,
    SchemaError,
    ShapeError,
)
from frazil.expr import Expr
from frazil.interop import arrow, is_from, pandas, records
from frazil.schema import Schema
from frazil.series import Series
from frazil.series.construction import build_series, first_present, is_column

Orientation: TypeAlias = Literal["col", "row"]
SchemaDefinition: TypeAlias = Mapping[str, IntoDataType] | Sequence[str | tuple[str, IntoDataType]]
SchemaOverrides: TypeAlias = Mapping[str, IntoDataType]


class _Layout:
    """The names and types that the user asked for."""

    def __init__(
        self,
        schema: SchemaDefinition | None,
        overrides: SchemaOverrides | None,
        strict: bool,
        nan_to_null: bool,
    ) -> None:
        self.strict = bool(strict)
        self.nan_to_null = nan_to_null
        self.names: list[str] = []
        self.dtypes: dict[str, Any] = {}
        self.schema = schema
        self.overridden = list(overrides or ())
        if schema is None and overrides is None:
            return
        if not isinstance(schema, Mapping) and hasattr(schema, "__arrow_c_schema__"):
            schema = Schema(schema)  # type: ignore[arg-type]
        pairs = [
            (item, None) if isinstance(item, str) else item
            for item in (
                schema.items() if isinstance(schema, Mapping) else () if schema is None else schema
            )
        ]
        self.names = [name for name, _ in pairs]
        if len(set(self.names)) < len(self.names):
            raise DuplicateError(f"the schema repeats a name: {self.names}")
        for name, dtype in (*pairs, *(overrides or {}).items()):
            if dtype is not None and dtype != Unknown:
                self.dtypes[name] = parse_dtype(dtype)

    def column(self, name: str, values: Any) -> _core.Series:
        return build_series(name, values, self.dtypes.get(name), self.strict, self.nan_to_null)

    def names_for(self, own: Sequence[str]) -> Sequence[str]:
        """The schema's names take the place of the data's own, by position."""
        if self.names and len(self.names) != len(own):
            raise ShapeError(f"the schema has {len(self.names)} columns, the data {len(own)}")
        # An override may go by a column's name in the data.
        for old, new in zip(own, self.names, strict=False):
            if old in self.overridden and old not in self.names and old in self.dtypes:
                self.dtypes[new] = self.dtypes[old]
        return self.names or own


def build_frame(
    data: Any,
    schema: SchemaDefinition | None,
    overrides: SchemaOverrides | None,
    strict: bool,
    orient: Orientation | None,
    nan_to_null: bool,
) -> _core.DataFrame:
    """The columns for the arguments of `DataFrame(...)`."""
    layout = _Layout(schema, overrides, strict, nan_to_null)
    if orient is not None:
        check_choice("orient", orient, ("col", "row"))
    if data is None or isinstance(data, (dict, Mapping)):
        return _from_mapping(data or {}, layout)
    if container_name(data) == "Series":
        data = Series(data)
    if isinstance(data, Series):
        return _from_named([data._series], layout)
    if isinstance(getattr(data, "_frame", None), _core.DataFrame):
        return _from_frame(data._frame, layout)
    if is_from("numpy", data, "ndarray"):
        return _from_array(data, layout, orient)
    if is_from("pandas", data, "DataFrame"):
        return _from_frame(pandas.to_frame(data), layout)
    if hasattr(data, "__arrow_c_stream__"):
        return _from_frame(_core.import_frame(arrow.take_stream(data)), layout)
    if hasattr(data, "__arrow_c_array__"):
        return _from_frame(_core.import_array(*data.__arrow_c_array__()).unnest(), layout)
    if isinstance(data, (str, bytes)) or not isinstance(data, Iterable) or hasattr(data, "collect"):
        raise TypeError(f"cannot make a DataFrame from a {describe_type(data)}")
    if isinstance(data, Sequence):
        return _from_sequence(data, layout, orient)
    # What comes one item at a time is rows.
    items = list(data)
    is_rows = orient is None and isinstance(first_present(items), (list, tuple))
    return _from_sequence(items, layout, "row" if is_rows else orient)


def _from_mapping(data: Mapping[str, Any], layout: _Layout) -> _core.DataFrame:
    if not data:
        return _core.DataFrame([layout.column(name, []) for name in layout.names])
    if layout.names and set(layout.names) != set(data):
        if len(layout.names) != len(data) or _is_misleading(layout, list(data)):
            raise ValueError(f"the schema names {layout.names}, but the data has {list(data)}")
        data = dict(zip(layout.names_for(list(data)), data.values(), strict=True))
    columns: list[_core.Series] = []
    scalars = []
    for name in layout.names or data:
        values = data[name]
        if not isinstance(name, str):
            raise TypeError(f"a column's name must be a str, not {type(name).__name__!r}")
        if isinstance(values, Expr):
            raise TypeError("a DataFrame cannot hold an expression: use `select`")
        if isinstance(values, Mapping) and name not in layout.dtypes:
            if any(map(is_column, values.values())) and any(map(is_column, data.values())):
                # Beside a column, a dict of columns has a struct for each row.
                fields = _Layout(None, None, layout.strict, layout.nan_to_null)
                values = Series._wrap(_from_mapping(values, fields).to_struct(name))
        if not is_column(values):
            scalars.append(len(columns))
            values = [values[()] if is_from("numpy", values, "ndarray") else values]
        columns.append(layout.column(name, values))
    if scalars:
        heights = (column.len() for i, column in enumerate(columns) if i not in scalars)
        height = next(heights, 1)
        for position in scalars:
            column = columns[position]
            is_bare = type(data[column.name()]) is int and column.name() not in layout.dtypes
            if is_bare and len(scalars) < len(columns):
                # Beside real columns, an integer has the type of its literal.
                column = _core.DataFrame([]).select_one(_core.literal(column.element(0)))
            columns[position] = column.alias(columns[position].name()).repeat_first(height)
    return _core.DataFrame(columns)


def _is_misleading(layout: _Layout, keys: list[str]) -> bool:
    """Whether renaming by position would give a type to another column than its name suggests."""
    is_positional = not isinstance(layout.schema, Mapping)
    return any(
        name in keys and name in layout.dtypes and not (is_positional and name == key)
        for name, key in zip(layout.names, keys, strict=True)
    )


def _from_named(columns: Sequence[_core.Series], layout: _Layout) -> _core.DataFrame:
    names = layout.names_for([column.name() for column in columns])
    return _core.DataFrame(list(map(layout.column, names, map(Series._wrap, columns))))


def _from_frame(frame: _core.DataFrame, layout: _Layout) -> _core.DataFrame:
    if not layout.names and not layout.dtypes:
        return frame
    if layout.names and len(layout.names) != frame.width():
        raise ValueError(f"the schema has {len(layout.names)} columns, the data {frame.width()}")
    return _from_named(frame.get_columns(), layout)


def _numbered(count: int) -> list[str]:
    return [f"column_{position}" for position in range(count)]


def _from_columns(columns: Sequence[Any], layout: _Layout) -> _core.DataFrame:
    own = [
        getattr(column, "name", None) or default
        for column, default in zip(columns, _numbered(len(columns)), strict=True)
    ]
    return _core.DataFrame(list(map(layout.column, layout.names_for(own), columns)))


def _from_array(array: Any, layout: _Layout, orient: Orientation | None) -> _core.DataFrame:
    if fields := array.dtype.names:
        names = layout.names_for(fields)
        return _core.DataFrame(list(map(layout.column, names, (array[name] for name in fields))))
    if array.ndim not in (1, 2):
        raise ValueError(f"cannot make a DataFrame from an array of {array.ndim} dimensions")
    if layout.schema is not None and not layout.names and array.size > 0:
        raise ValueError("the schema has no columns, but the array has")
    if array.ndim == 1:
        if len(array) == 0 and len(layout.names) != 1:
            return _from_mapping({}, layout)
        if len(layout.names) > 1:
            raise ValueError(f"the schema has {len(layout.names)} columns, the array 1")
        return _from_columns([array], layout)
    if len(layout.names) == 1 and 1 not in array.shape:
        return _from_columns([array], layout)
    if orient is None and layout.names:
        rows, width = array.shape
        # The layout in memory has no say, or a square frame's `to_numpy` would return transposed.
        orient = "col" if rows == len(layout.names) != width else "row"
    columns = list(array if orient == "col" else array.T)
    if layout.names and len(layout.names) != len(columns):
        raise ValueError(f"the schema has {len(layout.names)} columns, the array {len(columns)}")
    return _from_columns(columns, layout) if columns else _core.DataFrame([], len(array))


def _from_sequence(
    data: Sequence[Any], layout: _Layout, orient: Orientation | None
) -> _core.DataFrame:
    if not data:
        return _from_mapping({}, layout)
    first = adopted(first_present(data))
    if isinstance(first, Mapping) or records.field_names(type(first)):
        return _from_records(data, first, layout)
    if not is_column(first):
        if orient == "row" and len(layout.names) == len(data) > 1:
            return _from_sequence([data], layout, orient)
        return _from_columns([data], layout)
    if orient is None and isinstance(first, (list, tuple)) and layout.names:
        if len(layout.names) == len(first) != len(data):
            orient = "row"
            message = 'the data was taken to be rows: pass `orient="row"` to say so'
            warn(message, DataOrientationWarning)
    if orient != "row" or isinstance(first, Series):
        return _from_columns(data, layout)
    names = layout.names or _numbered(len(first))
    return _from_rows(data, names, False, layout.dtypes, layout.strict)


def _from_rows(rows: Sequence[Any], *how: Any) -> _core.DataFrame:
    try:
        return _core.DataFrame.from_rows(rows, *how)
    except SchemaError as error:
        # Polars has another class for a row that does not fit the first ones.
        _core.DataFrame.from_rows(list(islice(rows, FIRST_ROWS)), *how)
        raise ComputeError(*error.args) from None


def _from_records(data: Sequence[Any], first: Any, layout: _Layout) -> _core.DataFrame:
    names, dtypes = layout.names, layout.dtypes
    if own := records.field_names(type(first)):
        declared = records.declared_types(type(first))
        if not set(names) <= set(own):
            # The schema's names take the place of the records' own, by position.
            declared = {new: declared[old] for new, old in zip(names, own) if old in declared}  # noqa: B905
            return _from_renamed_fields(data, own, declared | dtypes, layout)
        names, dtypes = names or own, declared | dtypes
    return _from_rows(data, names, not names, dtypes, layout.strict)


def _from_renamed_fields(
    data: Sequence[Any], own: list[str], dtypes: dict[str, Any], layout: _Layout
) -> _core.DataFrame:
    if len(own) != len(layout.names):
        raise ShapeError(f"the schema has {len(layout.names)} columns, the records {len(own)}")
    wanted = {old: dtypes[new] for old, new in zip(own, layout.names, strict=True) if new in dtypes}
    columns = _from_rows(data, own, False, wanted, layout.strict).get_columns()
    return _core.DataFrame(list(map(_core.Series.alias, columns, layout.names)))
