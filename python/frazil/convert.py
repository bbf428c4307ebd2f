"""Frames from other objects, each kind by name."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

from frazil import _core
from frazil.dataframe import DataFrame
from frazil.dataframe.construction import Orientation, SchemaDefinition, SchemaOverrides
from frazil.exceptions import NoDataError
from frazil.interop import is_from, pandas
from frazil.series import Series

if TYPE_CHECKING:
    import pandas as pd

__all__ = [
    "from_arrow", "from_dataframe", "from_dict", "from_dicts", "from_numpy", "from_pandas",
    "from_records", "from_torch", "json_normalize",
]  # fmt: skip


def from_dict(
    data: Mapping[str, Any],
    schema: SchemaDefinition | None = None,
    *,
    schema_overrides: SchemaOverrides | None = None,
    strict: bool = True,
) -> DataFrame:
    """A frame from a mapping of names to columns."""
    return DataFrame(data, schema, schema_overrides=schema_overrides, strict=strict)


def from_dicts(
    data: Iterable[Mapping[str, Any]],
    schema: SchemaDefinition | None = None,
    *,
    schema_overrides: SchemaOverrides | None = None,
    strict: bool = True,
    infer_schema_length: int | None = 100,
) -> DataFrame:
    """A frame from rows that are dicts. Types are inferred from all of them."""
    if not data and not schema and not schema_overrides:
        raise NoDataError("there are no rows to infer a schema from")
    return DataFrame(data, schema, schema_overrides=schema_overrides, strict=strict, orient="row")


def from_records(
    data: Sequence[Any],
    schema: SchemaDefinition | None = None,
    *,
    schema_overrides: SchemaOverrides | None = None,
    strict: bool = True,
    orient: Orientation | None = None,
    infer_schema_length: int | None = 100,
) -> DataFrame:
    """A frame from a sequence of columns, or of rows if `orient` is "row"."""
    if not isinstance(data, Sequence):
        raise TypeError(f"`data` must be a sequence, not {type(data).__name__!r}")
    return DataFrame(data, schema, schema_overrides=schema_overrides, strict=strict, orient=orient)


def from_numpy(
    data: Any,
    schema: SchemaDefinition | None = None,
    *,
    schema_overrides: SchemaOverrides | None = None,
    orient: Orientation | None = None,
) -> DataFrame:
    """A frame from a NumPy array."""
    return DataFrame(data, schema, schema_overrides=schema_overrides, orient=orient)


def from_arrow(
    data: Any,
    schema: SchemaDefinition | None = None,
    *,
    schema_overrides: SchemaOverrides | None = None,
    rechunk: bool = False,
) -> Any:
    """A DataFrame from Arrow's tables and batches, or a Series from its arrays."""
    result: DataFrame | Series
    if isinstance(data, Series):
        result = data.clone()
    elif is_from("pyarrow", data, "Array", "ChunkedArray"):
        column = Series(getattr(data, "_name", None) or "", data)
        result = DataFrame(column, schema, schema_overrides=schema_overrides).to_series()
    elif hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__"):
        result = DataFrame(data, schema, schema_overrides=schema_overrides)
    elif isinstance(data, Iterable) and not isinstance(data, (str, Mapping)):
        frames = [from_arrow(batch, schema, schema_overrides=schema_overrides) for batch in data]
        frames = frames or [DataFrame(None, schema, schema_overrides=schema_overrides)]
        result = DataFrame._wrap(_core.DataFrame.concat([f._frame for f in frames], "vertical"))
    else:
        raise TypeError(f"expected Arrow data, not a {type(data).__name__!r}")
    return result.rechunk() if rechunk else result


@overload
def from_pandas(
    data: pd.DataFrame,
    *,
    schema_overrides: SchemaOverrides | None = ...,
    rechunk: bool = ...,
    nan_to_null: bool = ...,
    include_index: bool = ...,
) -> DataFrame: ...
@overload
def from_pandas(
    data: pd.Series | pd.Index,
    *,
    schema_overrides: SchemaOverrides | None = ...,
    rechunk: bool = ...,
    nan_to_null: bool = ...,
    include_index: Literal[False] = ...,
) -> Series: ...
@overload
def from_pandas(
    data: pd.Series | pd.Index,
    *,
    schema_overrides: SchemaOverrides | None = ...,
    rechunk: bool = ...,
    nan_to_null: bool = ...,
    include_index: bool,
) -> DataFrame | Series: ...
def from_pandas(
    data: Any,
    *,
    schema_overrides: SchemaOverrides | None = None,
    rechunk: bool = True,
    nan_to_null: bool = True,
    include_index: bool = False,
) -> DataFrame | Series:
    """A DataFrame or Series from pandas'.

    Args:
        data: A pandas DataFrame, Series or Index. The names of columns become strings.
        schema_overrides: The types of some columns, by name.
        rechunk: Put each column in one piece.
        nan_to_null: Take NaN in floats for null. Among text, dates or lists it always is.
        include_index: Put a frame's index first, unless it is the default one. A Series then gives
            a frame of its index and its values.

    Examples:
        >>> import pandas as pd
        >>> shops = pd.Index(["east", "west"], name="shop")
        >>> sales = pd.DataFrame({"amount": [3.5, float("nan")]}, index=shops)
        >>> pl.from_pandas(sales).rows()
        [(3.5,), (None,)]
        >>> pl.from_pandas(sales, include_index=True).rows()
        [('east', 3.5), ('west', None)]
    """
    result: DataFrame | Series
    if include_index and is_from("pandas", data, "Series"):
        data = data.reset_index()
    if is_from("pandas", data, "Series", "Index"):
        name = "" if data.name is None else str(data.name)
        result = Series._wrap(pandas.to_series(name, data, nan_to_null))
        result = DataFrame(result, schema_overrides=schema_overrides).to_series()
    elif is_from("pandas", data, "DataFrame"):
        index = data.index
        is_default = index.names == [None] and index.equals(data.reset_index(drop=True).index)
        if include_index and not is_default:
            data = data.reset_index(names=[str(name) for name in index.names])
        frame = DataFrame._wrap(pandas.to_frame(data, nan_to_null))
        result = DataFrame(frame, schema_overrides=schema_overrides)
    else:
        raise TypeError(f"expected a pandas DataFrame or Series, not a {type(data).__name__!r}")
    return result.rechunk() if rechunk else result


def from_dataframe(df: Any, *, rechunk: bool = True) -> DataFrame:
    """A frame from another library's, which must export Arrow data."""
    return DataFrame(df).rechunk() if rechunk else DataFrame(df)


def json_normalize(
    data: Mapping[str, Any] | Sequence[Mapping[str, Any]],
    *,
    separator: str = ".",
    max_level: int | None = None,
    schema: Mapping[str, Any] | None = None,
    strict: bool = True,
    infer_schema_length: int | None = 100,
    encoder: Callable[[Any], Any] | None = None,
) -> DataFrame:
    """A frame from nested dicts, with a column for each path of keys.

    A dict deeper than `max_level` is kept as what `encoder` makes of it, by default JSON.
    """
    if isinstance(data, str) or not isinstance(data, Iterable):
        raise ValueError("`data` must be a dict or a sequence of dicts")
    records = [data] if isinstance(data, Mapping) else data
    rows = _core.flatten_dicts(records, separator, max_level, encoder or json.dumps)
    return DataFrame(rows, schema, strict=strict)


def from_torch(
    tensor: Any,
    schema: Any = None,
    *,
    schema_overrides: Mapping[str, Any] | None = None,
    orient: Literal["col", "row"] | None = None,
    force: bool = False,
) -> DataFrame:
    """A frame from a tensor. With `force`, it may be on another device or need gradients."""
    values = tensor.numpy(force=force)
    return DataFrame(values, schema, schema_overrides=schema_overrides, orient=orient)
