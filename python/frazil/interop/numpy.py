"""To and from NumPy, through the buffer protocol."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from frazil import _core
from frazil import datatypes as dt
from frazil.exceptions import InvalidOperationError
from frazil.interop import exact

if TYPE_CHECKING:
    from frazil.series import Series

_TYPES_BY_CODE: dict[str, Any] = {
    "b1": dt.Boolean,
    "i1": dt.Int8, "i2": dt.Int16, "i4": dt.Int32, "i8": dt.Int64,
    "u1": dt.UInt8, "u2": dt.UInt16, "u4": dt.UInt32, "u8": dt.UInt64,
    "f2": dt.Float16, "f4": dt.Float32, "f8": dt.Float64,
}  # fmt: skip
_CODES = {dtype: code for code, dtype in _TYPES_BY_CODE.items()}
# The types whose values NumPy lays out as we do, with no unit.
PLAIN_CODES = {dtype: code for dtype, code in _CODES.items() if code != "b1"}
_NOT_A_TIME = -(2**63)


def to_series(name: str, array: Any, nan_to_null: bool) -> _core.Series | None:
    """The column for an array; None if its values must be read as Python's."""
    import numpy as np

    if array.dtype.names:
        fields = [_any_series(field, array[field], nan_to_null) for field in array.dtype.names]
        return _core.DataFrame(fields).to_struct(name)
    if isinstance(array, np.ma.MaskedArray):
        return _masked_series(name, array, nan_to_null)
    if array.dtype.kind in "mM":
        return _temporal_series(name, array)
    if array.dtype.kind in "US":
        text: Any = dt.String if array.dtype.kind == "U" else dt.Binary
        text = dt.Array(text, array.shape[1:]) if array.ndim > 1 else text
        return _core.Series.from_values(name, np.atleast_1d(array).tolist(), text, True)
    dtype = _TYPES_BY_CODE.get(array.dtype.str[1:])
    if dtype is None:
        return None
    native = np.ascontiguousarray(array, array.dtype.newbyteorder("="))
    return _core.Series.from_buffer(name, native, dtype, bool(nan_to_null))


def dtype_from_numpy(dtype: Any) -> Any:
    """The type of a column of NumPy's scalars; None if they are read as Python's values."""
    if dtype.kind not in "mM":
        return _TYPES_BY_CODE.get(dtype.str[1:])
    import numpy as np

    unit, _ = np.datetime_data(dtype)
    if dtype.kind == "M" and unit in ("Y", "M", "W", "D"):
        return dt.Date
    held: Any = "ns" if unit in ("ns", "ps", "fs", "as") else "us" if unit == "us" else "ms"
    return dt.Datetime(held) if dtype.kind == "M" else dt.Duration(held)


class _NanosecondDatetime(datetime):
    nanosecond = 0


class _NanosecondTimedelta(timedelta):
    nanoseconds = 0


def plain_time(value: Any) -> datetime | timedelta:
    """A scalar whose `item()` is a bare count, with its last digits where pandas keeps them."""
    import numpy as np

    if getattr(dtype_from_numpy(value.dtype), "time_unit", None) != "ns":
        raise InvalidOperationError(f"Python has no value for {value!r}; pass it in an array")
    is_instant = value.dtype.kind == "M"
    counts = _counts(np.array([value]), dt.Datetime("ns") if is_instant else dt.Duration("ns"))
    microseconds, nanoseconds = divmod(counts.item(), 1000)
    if is_instant:
        instant = _NanosecondDatetime(1970, 1, 1) + timedelta(microseconds=microseconds)
        instant.nanosecond = nanoseconds
        return instant
    span = _NanosecondTimedelta(microseconds=microseconds)
    span.nanoseconds = nanoseconds
    return span


def _any_series(name: str, array: Any, nan_to_null: bool) -> _core.Series:
    column = to_series(name, array, nan_to_null)
    return column or _core.Series.from_values(name, array.tolist(), None, True)


def _masked_series(name: str, array: Any, nan_to_null: bool) -> _core.Series | None:
    import numpy as np

    hidden = np.flatnonzero(array.mask)
    column = to_series(name, array.data.ravel() if len(hidden) else array.data, nan_to_null)
    if column is None or not len(hidden):
        return column
    rows = _core.Series.from_buffer("", hidden, dt.Int64, False)
    column = column.scatter(rows, _core.Series.from_values("", [None], None, True))
    if array.ndim <= 1:
        return column
    return column.select(_core.call("reshape", [_core.column(name)], {"dimensions": array.shape}))


def _counts(array: Any, dtype: Any) -> Any:
    """Times as integers in the unit of `dtype`. NumPy's own conversion wraps and rounds."""
    import numpy as np

    converted = np.ascontiguousarray(array, _code(dtype))
    if converted.dtype != array.dtype:
        array = array.reshape(converted.shape)
        changed = ~np.isnat(array)
        # A month or a year has no fixed length.
        if array.dtype.kind == "M" or np.datetime_data(array.dtype)[0] not in ("Y", "M"):
            changed &= converted.astype(array.dtype) != array
        if changed.any():
            count = array[changed][0].astype("i8")
            raise InvalidOperationError(
                f"{dtype} cannot hold the value {count} of NumPy's {array.dtype} exactly"
            )
    return converted.view("i8")


def _temporal_series(name: str, array: Any) -> _core.Series:
    dtype = dtype_from_numpy(array.dtype)
    # A date goes by way of 64 bits, in which NaT is found.
    counted = dt.Datetime("ms") if dtype == dt.Date else dtype
    column = _core.Series.from_buffer(name, _counts(array, counted), counted, False)
    if dtype != dt.Date:
        return column
    date: Any = dt.Array(dt.Date, array.shape[1:]) if array.ndim > 1 else dt.Date
    return column.cast(date, True)


def _code(dtype: Any) -> str | None:
    """NumPy's name for a type whose values it lays out as we do."""
    if dtype in (dt.Datetime, dt.Duration):
        return f"{'M' if dtype == dt.Datetime else 'm'}8[{dtype.time_unit}]"
    return _CODES.get(dtype.base_type())


def can_view(series: Series) -> bool:
    """Whether an array can share the memory of the Series, once that is in one piece."""
    if series.dtype == dt.Array:
        return can_view(series._wrap(series._series.array_elements()))
    return _code(series.dtype) not in (None, "b1") and not series.has_nulls()


def view_of(series: _core.Series, code: str) -> Any:
    """The values of a column without nulls, where they are."""
    import numpy as np

    return np.frombuffer(series.to_buffer(), code)


def _objects(values: Any, count: int) -> Any:
    import numpy as np

    return np.fromiter(values, object, count)


def to_array(series: Series) -> Any:
    """The values, with NaN, NaT or None for nulls. Integers that no float holds are objects."""
    if series.dtype.is_extension():
        series = series.ext.storage()
    dtype: Any = series.dtype
    code = _code(dtype)
    if code is not None and not series.has_nulls():
        return view_of(series._series, code)
    if dtype.is_integer() or dtype.is_float() or dtype == dt.Null:
        is_narrow = dtype in (dt.Int8, dt.Int16, dt.UInt8, dt.UInt16, dt.Null)
        wide = dtype if dtype.is_float() else dt.Float32 if is_narrow else dt.Float64
        if dtype.is_integer() and not exact.are_exact_floats(series):
            return _objects(series.to_list(), len(series))
        return to_array(series.cast(wide).fill_null(float("nan")))
    if dtype in (dt.Date, dt.Datetime, dt.Duration):
        return to_array(series.cast(dt.Int64).fill_null(_NOT_A_TIME)).view(code or "M8[D]")
    if dtype == dt.Array:
        elements = to_array(series._wrap(series._series.array_elements()))
        return elements.reshape(len(series), dtype.size, *elements.shape[1:])
    if dtype == dt.Struct:
        fields = list(map(series._wrap, series._series.unnest().get_columns()))
        return to_matrix(fields, len(series), "fortran", masked=False)
    if dtype == dt.List:
        return _list_rows(series)
    exact.refuse_nanoseconds(series, "a Python object")
    return _objects(series.to_list(), len(series))


def _list_rows(lists: Series) -> Any:
    """An array for each row. Only those that hold a null have a type with room for one."""
    import numpy as np

    rows = np.full(len(lists), None)
    has_null = lists.list.len() != lists.list.drop_nulls().list.len()
    for chosen in (has_null.fill_null(False), (~has_null).fill_null(False)):
        part = lists.filter(chosen)
        elements = to_array(part.explode(empty_as_null=False))
        ends = part.list.len().cum_sum().to_list()
        pieces = map(elements.__getitem__, map(slice, [0, *ends], ends))
        rows[to_array(chosen)] = _objects(pieces, len(part))
    return rows


def to_masked(series: Series) -> Any:
    """The values in their own type, under a mask of the nulls."""
    import numpy as np

    mask = to_array(series.is_null())
    code = _CODES.get(series.dtype.base_type())
    values = np.frombuffer(series._series.to_buffer(), code) if code else to_array(series)
    return np.ma.MaskedArray(values.copy(), np.broadcast_to(mask, values.shape[::-1]).T.copy())


def _keeps_its_values(column: Series, common: dt.DataType, has_nan: bool) -> bool:
    if column.dtype == dt.Boolean:
        return not column.has_nulls()
    if column.dtype.is_integer():
        needs_floats = common.is_float() or has_nan
        return not common.is_temporal() and (not needs_floats or exact.are_exact_floats(column))
    if column.dtype.is_float() or column.dtype == dt.Null:
        return column.dtype == dt.Null or not common.is_temporal()
    return column.dtype.is_temporal() == common.is_temporal() and exact.fits(column, common)


def _common_type(columns: Sequence[Series]) -> Any:
    """The supertype, in a finer unit if a column's times need it."""
    common: Any = _core.supertype([column.dtype for column in columns])
    if common in (dt.Datetime, dt.Duration):
        alike: list[Any] = [column for column in columns if column.dtype == type(common)]
        units = {column.dtype.time_unit for column in alike if not exact.fits(column, common)}
        unit: Any = "ns" if "ns" in units else "us" if units else common.time_unit
        return dt.Duration(unit) if common == dt.Duration else dt.Datetime(unit, common.time_zone)
    return dt.Float64() if common in (dt.Int128, dt.UInt128) else common


def _as_objects(array: Any) -> Any:
    """NumPy would make bare counts of nanoseconds, so those stay its own scalars."""
    is_kept = array.ndim > 1 or array.dtype.str.endswith("[ns]")
    return _objects(iter(array), len(array)) if is_kept else array.astype(object)


def to_matrix(columns: Sequence[Series], height: int, order: str, masked: bool) -> Any:
    """The columns side by side in their supertype; or as objects, if that would change a value."""
    import numpy as np

    if not columns:
        return np.empty((height, 0))
    if len(columns) == 1 and columns[0].dtype in (dt.Array, dt.Struct):
        return np.array(to_array(columns[0]), order="F" if order == "fortran" else "C")
    columns = [c.ext.storage() if c.dtype.is_extension() else c for c in columns]
    common = _common_type(columns)
    has_nan = not masked and any(column.has_nulls() for column in columns)
    is_plain = (
        common is not None
        and (_code(common) or common == dt.Date)
        and all(_keeps_its_values(column, common, has_nan) for column in columns)
    )
    convert = to_masked if masked else to_array
    if is_plain:
        cast = (c if c.dtype == common else c._wrap(c._series.cast(common, True)) for c in columns)
        arrays = list(map(convert, cast))
    else:
        arrays = [convert(column) for column in columns]
        arrays = list(map(_as_objects, arrays))
    shape = (height, len(columns))
    layout: Any = "F" if order == "fortran" else "C"
    matrix = (np.ma.empty if masked else np.empty)(shape, np.result_type(*arrays), order=layout)
    for position, array in enumerate(arrays):
        matrix[:, position] = array
    return matrix


def to_records(columns: Sequence[Series], height: int, masked: bool) -> Any:
    """A structured array, with a field for each column."""
    import numpy as np

    arrays = {}
    for column in columns:
        if column.dtype == dt.Struct:
            fields = list(map(column._wrap, column._series.unnest().get_columns()))
            arrays[column.name] = to_records(fields, height, masked)
        else:
            is_masked = masked and column.has_nulls()
            arrays[column.name] = to_masked(column) if is_masked else np.asarray(column)
    layout = [(name, array.dtype, array.shape[1:]) for name, array in arrays.items()]
    records = (np.ma.empty if masked else np.empty)(height, layout)
    for name, array in arrays.items():
        records[name] = array
    return records


def _without_nulls(series: Series) -> Any:
    """With one in the place of a null, which few functions warn of."""
    return to_masked(series).filled(1) if series.has_nulls() else to_array(series)


def apply_ufunc(
    series: Series, ufunc: Any, method: str, inputs: Sequence[Any], options: dict[str, Any]
) -> Any:
    """Run a NumPy function. Its result is null wherever an input is."""
    import numpy as np

    columns = [value for value in inputs if isinstance(value, type(series))]
    if method != "__call__" or ufunc.signature:
        arrays = [to_array(value) if isinstance(value, type(series)) else value for value in inputs]
        return getattr(ufunc, method)(*arrays, **options)
    arrays = [_without_nulls(v) if isinstance(v, type(series)) else v for v in inputs]
    masks = [to_array(column.is_null()) for column in columns if column.has_nulls()]

    def wrap(array: Any) -> Series:
        values = series._wrap(_any_series(series.name, array, False))
        for mask in masks:
            values.scatter(np.flatnonzero(np.broadcast_to(mask, len(values))), None)
        return values

    results = ufunc(*arrays, **options)
    return tuple(map(wrap, results)) if isinstance(results, tuple) else wrap(results)
