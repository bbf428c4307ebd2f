"""To PyTorch's and JAX's arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from frazil import datatypes as dt
from frazil._extras import require
from frazil._keywords import check_choice
from frazil.dataframe import DataFrame
from frazil.exceptions import InvalidOperationError
from frazil.expr import Expr
from frazil.interop import exact

# PyTorch has few operations for these.
_FOR_TORCH: dict[Any, Any] = {dt.UInt16: dt.Int32, dt.UInt32: dt.Int64, dt.UInt64: dt.Int64}


def _integer_columns(data: Any) -> list[Any]:
    columns = data if isinstance(data, DataFrame) else [data]
    return [leaf for column in columns for leaf in exact.leaves(column) if leaf.dtype.is_integer()]


def _refuse_changed_integers(data: Any, dtype: Any, target: str) -> None:
    for column in _integer_columns(data):
        changed = exact.changed_by(column, dtype)
        exact.refuse_any(changed, f"{target} of {dtype}", "cast it, or convert it by itself")


def _numbers(data: Any) -> Any:
    array = data.to_numpy(writable=True)
    if array.dtype.kind not in "biuf":
        _refuse_changed_integers(data, dt.Float64, "a tensor")
        types = data.dtypes if isinstance(data, DataFrame) else data.dtype
        raise TypeError(f"cannot convert {types} to a tensor, which holds only numbers")
    return array


def torch_tensor(data: Any) -> Any:
    """A frame or a Series as a tensor."""
    is_frame = isinstance(data, DataFrame)
    data = data.cast(_FOR_TORCH if is_frame else _FOR_TORCH.get(data.dtype, data.dtype))
    return require("torch", "torch").from_numpy(_numbers(data))


def in_32_bits(data: Any) -> Any:
    """The array that JAX takes unless it is set to 64 bits. It would wrap integers in silence."""
    import numpy as np

    array = _numbers(data)
    if array.dtype.itemsize <= 4:
        return array
    dtype = {"i": dt.Int32, "u": dt.UInt32, "f": dt.Float32}[array.dtype.kind]
    _refuse_changed_integers(data, dtype, "without `jax_enable_x64`, an array")
    with np.errstate(over="ignore"):
        narrow = array.astype(f"{array.dtype.kind}4")
    if len(too_large := array[np.isinf(narrow) & ~np.isinf(array)]) > 0:
        raise InvalidOperationError(
            f"without `jax_enable_x64`, an array of Float32 cannot hold the value {too_large[0]}"
        )
    return narrow


def jax_array(data: Any, device: Any) -> Any:
    """A frame or a Series as an array on `device`, which may be a platform's name."""
    jax = require("jax", "jax")
    array = _numbers(data) if jax.config.jax_enable_x64 else in_32_bits(data)
    return jax.device_put(array, jax.devices(device)[0] if isinstance(device, str) else device)


def split(frame: DataFrame, label: Any, features: Any, dtype: Any) -> dict[str, DataFrame]:
    """The frames "features" and, if there is one, "label"."""
    if label is None:
        parts = {"features": frame if features is None else frame.select(features)}
    else:
        labels = frame.select(label)
        rest = frame._without(*labels.columns) if features is None else frame.select(features)
        parts = {"label": labels, "features": rest}
    # A label that is computed keeps the type that it was given.
    is_computed = isinstance(label, Expr) and not label.meta.is_column_selection()
    return {
        name: part if dtype is None or (name == "label" and is_computed) else part.cast(dtype)
        for name, part in parts.items()
    }


def _export(
    frame: DataFrame,
    return_type: str,
    label: Any,
    features: Any,
    dtype: Any,
    convert: Callable[[Any], Any],
) -> Any:
    if return_type != "dict":
        if label is not None or features is not None:
            raise ValueError("`label` and `features` do not apply to this `return_type`")
        return convert(frame if dtype is None else frame.cast(dtype))
    if label is None and features is not None:
        raise ValueError("`label` is required if setting `features`")
    if label is None:
        columns = frame if dtype is None else frame.cast(dtype)
        return {column.name: convert(column) for column in columns}
    return {name: convert(part) for name, part in split(frame, label, features, dtype).items()}


def to_torch(frame: DataFrame, return_type: str, label: Any, features: Any, dtype: Any) -> Any:
    """`DataFrame.to_torch`."""
    check_choice("return_type", return_type, ("tensor", "dataset", "dict"))
    if dtype in tuple(_FOR_TORCH):
        raise ValueError(f"PyTorch does not support {dtype}; use a signed type")
    if return_type != "dataset":
        return _export(frame, return_type, label, features, dtype, torch_tensor)
    from frazil.ml.torch import PolarsDataset

    return PolarsDataset(frame, label=label, features=features, dtype=dtype)


def to_jax(
    frame: DataFrame,
    return_type: str,
    label: Any,
    features: Any,
    dtype: Any,
    device: Any,
    order: str,
) -> Any:
    """`DataFrame.to_jax`. JAX lays an array out by itself, whatever `order` says."""
    check_choice("return_type", return_type, ("array", "dict"))
    check_choice("order", order, ("c", "fortran"))
    return _export(frame, return_type, label, features, dtype, lambda part: jax_array(part, device))
