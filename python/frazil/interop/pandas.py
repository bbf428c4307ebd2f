"""To and from pandas. Columns that NumPy holds are read without pyarrow."""

from __future__ import annotations

from typing import Any

from frazil import _core
from frazil import datatypes as dt
from frazil.interop import exact, is_from, numpy


def to_series(name: str, values: Any, nan_to_null: bool = True) -> _core.Series:
    """The column for a pandas Series or Index."""
    if is_from("numpy", values.dtype, "dtype") and values.dtype != object:
        # A copy, since pandas writes into its arrays.
        column = numpy.to_series(name, values.to_numpy(copy=True), nan_to_null)
        if column is not None:
            return column
    if values.dtype == object or getattr(values.dtype, "storage", None) == "python":
        return _from_objects(name, values, nan_to_null)
    import pyarrow as pa

    pieces = pa.array(values, from_pandas=nan_to_null)
    if isinstance(pieces, pa.Array):
        pieces = pa.chunked_array([pieces])
    return _core.import_series(pieces.__arrow_c_stream__()).alias(name)


def _from_objects(name: str, values: Any, nan_to_null: bool) -> _core.Series:
    if values.dtype != object:
        return _core.series_of_cells(name, values.to_numpy(object, na_value=None).tolist(), str)
    objects = values.to_numpy().tolist()
    # Among text, dates or lists, NaN is no number: it is how pandas marks a missing value.
    nans = _core.NanIsNull.ALWAYS if nan_to_null else _core.NanIsNull.BESIDE_OTHER_KINDS
    column = _core.series_of_cells(name, objects, None, nans)
    is_only_none = column.dtype() == dt.Null and set(map(type, objects)) <= {type(None)}
    return column.cast(dt.String, True) if is_only_none else column


def to_frame(frame: Any, nan_to_null: bool = True) -> _core.DataFrame:
    """The columns of a pandas DataFrame, without its index."""
    names = list(map(str, frame.columns))
    if len(set(names)) < len(names):
        raise ValueError("the pandas frame's column names are not unique as strings")
    columns = [to_series(str(name), values, nan_to_null) for name, values in frame.items()]
    return _core.DataFrame(columns, len(frame))


def from_frame(frame: Any, keep_arrow: bool, options: dict[str, Any]) -> Any:
    """A pandas DataFrame from ours."""
    import pandas as pd

    own = {i: _own_conversion(column, keep_arrow, options) for i, column in enumerate(frame)}
    own = {position: values for position, values in own.items() if values is not None}
    if len(own) == frame.width:
        result = pd.DataFrame(index=pd.RangeIndex(frame.height))
    else:
        others = frame[:, [i not in own for i in range(frame.width)]] if own else frame
        result = _from_table(others.to_arrow(), keep_arrow, options)
    for position, values in own.items():
        result.insert(position, frame.columns[position], values)
    return result


def _own_conversion(column: Any, keep_arrow: bool, options: dict[str, Any]) -> Any:
    """The pandas Series for a column that pyarrow would refuse or change; else None."""
    import pandas as pd

    if column.dtype.is_object():
        return pd.Series(column.to_numpy(), dtype=object)
    if column.dtype in (dt.Int128, dt.UInt128):
        return pd.Series(column.to_list(), dtype=object)
    if keep_arrow or not any(map(_would_round, exact.leaves(column))):
        return None
    if column.dtype not in (dt.Int64, dt.UInt64):
        return _from_table(
            column.to_frame().to_arrow(), False, options | {"integer_object_nulls": True}
        )[column.name]
    mapper = options.get("types_mapper") or (lambda _: None)
    if options.get("integer_object_nulls") or mapper(column.clear().to_arrow().type) is not None:
        return None
    masked = numpy.to_masked(column)
    return pd.Series(pd.arrays.IntegerArray(masked.data, masked.mask))


def _would_round(leaf: Any) -> bool:
    """pyarrow makes floats of integers that have a null among them."""
    return bool(leaf.dtype.is_integer() and leaf.has_nulls()) and not exact.are_exact_floats(leaf)


def _from_table(table: Any, keep_arrow: bool, options: dict[str, Any]) -> Any:
    import pandas as pd
    import pyarrow as pa

    for position, field in enumerate(table.schema):
        if pa.types.is_dictionary(field.type):
            # pandas takes only signed codes.
            signed = pa.dictionary(pa.int64(), field.type.value_type, field.type.ordered)
            # A cast of the whole column would skip an empty chunk, and the categories in it.
            chunks = [
                pa.DictionaryArray.from_arrays(
                    chunk.indices.cast(pa.int64()), chunk.dictionary, ordered=signed.ordered
                )
                for chunk in table[position].chunks
            ]
            table = table.set_column(position, field.name, pa.chunked_array(chunks, signed))
    if keep_arrow:
        return table.to_pandas(types_mapper=pd.ArrowDtype, **options)
    return table.to_pandas(**{"date_as_object": False, **options})
