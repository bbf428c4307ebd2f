"""To and from pandas. Columns that NumPy holds are read without pyarrow."""

from __future__ import annotations

from typing import Any

from frazil import _core
from frazil.interop import is_from, numpy


def to_series(name: str, values: Any, nan_to_null: bool = True) -> _core.Series:
    """The column for a pandas Series or Index."""
    if is_from("numpy", values.dtype, "dtype") and values.dtype != object:
        # A copy, since pandas writes into its arrays.
        column = numpy.to_series(name, values.to_numpy(copy=True), nan_to_null)
        if column is not None:
            return column
    if values.dtype == object or getattr(values.dtype, "storage", None) == "python":
        objects = values.to_numpy(dtype=object, copy=True)
        missing = values.isna()
        objects[missing] = None
        dtype = str if values.dtype != object or missing.all() else None
        return _core.series_of_cells(name, objects.tolist(), dtype)
    import pyarrow as pa

    pieces = pa.array(values, from_pandas=nan_to_null)
    if isinstance(pieces, pa.Array):
        pieces = pa.chunked_array([pieces])
    return _core.import_series(pieces.__arrow_c_stream__()).alias(name)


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

    objects = {i: column for i, column in enumerate(frame) if column.dtype.is_object()}
    if len(objects) == frame.width:
        result = pd.DataFrame(index=pd.RangeIndex(frame.height))
    else:
        others = frame[:, [i not in objects for i in range(frame.width)]] if objects else frame
        result = _from_table(others.to_arrow(), keep_arrow, options)
    for position, column in objects.items():
        result.insert(position, column.name, pd.Series(column.to_numpy(), dtype=object))
    return result


def _from_table(table: Any, keep_arrow: bool, options: dict[str, Any]) -> Any:
    import pandas as pd
    import pyarrow as pa

    if keep_arrow:
        return table.to_pandas(types_mapper=pd.ArrowDtype, **options)
    for position, field in enumerate(table.schema):
        if pa.types.is_dictionary(field.type):
            # pandas takes only signed codes.
            signed = pa.dictionary(pa.int64(), field.type.value_type, field.type.ordered)
            table = table.set_column(position, field.name, table[position].cast(signed))
    return table.to_pandas(**{"date_as_object": False, **options})
