"""To PyTorch's and JAX's arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from frazil import datatypes as dt
from frazil._extras import require
from frazil._keywords import check_choice
from frazil.dataframe import DataFrame
from frazil.expr import Expr

# PyTorch has few operations for these.
_FOR_TORCH: dict[Any, Any] = {dt.UInt16: dt.Int32, dt.UInt32: dt.Int64, dt.UInt64: dt.Int64}
# Unless it is set to 64 bits, JAX would wrap integers around in silence.
_FOR_JAX: dict[Any, Any] = {dt.Float64: dt.Float32, dt.Int64: dt.Int32, dt.UInt64: dt.UInt32}


def _numbers(data: Any, casts: dict[Any, Any]) -> Any:
    is_frame = isinstance(data, DataFrame)
    data = data.cast(casts) if is_frame else data.cast(casts.get(data.dtype, data.dtype))
    array = data.to_numpy(writable=True)
    if array.dtype.kind not in "biuf":
        types = data.dtypes if is_frame else data.dtype
        raise TypeError(f"cannot convert {types} to a tensor, which holds only numbers")
    return array


def torch_tensor(data: Any) -> Any:
    """A frame or a Series as a tensor."""
    return require("torch", "torch").from_numpy(_numbers(data, _FOR_TORCH))


def jax_array(data: Any, device: Any) -> Any:
    """A frame or a Series as an array on `device`, which may be a platform's name."""
    jax = require("jax", "jax")
    array = _numbers(data, {} if jax.config.jax_enable_x64 else _FOR_JAX)
    return jax.device_put(array, jax.devices(device)[0] if isinstance(device, str) else device)


def split(frame: DataFrame, label: Any, features: Any, dtype: Any) -> dict[str, DataFrame]:
    """The frames "features" and, if there is one, "label"."""
    if label is None:
        parts = {"features": frame if features is None else frame.select(features)}
    else:
        labels = frame.select(label)
        rest = (
            frame.drop(labels.columns, strict=False) if features is None else frame.select(features)
        )
        parts = {"label": labels, "features": rest}
    # A label that is computed keeps the type that it was given.
    is_computed = isinstance(label, Expr) and not label.meta.is_column_selection()
    return {
        name: part if dtype is None or (name == "label" and is_computed) else part.cast(dtype)
        for name, part in parts.items()
    }


def _export(frame: DataFrame, keywords: dict[str, Any], convert: Callable[[Any], Any]) -> Any:
    label, features, dtype = keywords["label"], keywords["features"], keywords["dtype"]
    if keywords["return_type"] != "dict":
        if label is not None or features is not None:
            raise ValueError("`label` and `features` do not apply to this `return_type`")
        return convert(frame if dtype is None else frame.cast(dtype))
    if label is None and features is not None:
        raise ValueError("`label` is required if setting `features`")
    if label is None:
        columns = frame if dtype is None else frame.cast(dtype)
        return {column.name: convert(column) for column in columns}
    return {name: convert(part) for name, part in split(frame, label, features, dtype).items()}


def to_torch(frame: DataFrame, keywords: dict[str, Any]) -> Any:
    """`DataFrame.to_torch`."""
    check_choice("return_type", keywords["return_type"], ("tensor", "dataset", "dict"))
    if keywords["dtype"] in tuple(_FOR_TORCH):
        raise ValueError(f"PyTorch does not support {keywords['dtype']}; use a signed type")
    if keywords["return_type"] != "dataset":
        return _export(frame, keywords, torch_tensor)
    from frazil.ml.torch import PolarsDataset

    return PolarsDataset(frame, **{key: keywords[key] for key in ("label", "features", "dtype")})


def to_jax(frame: DataFrame, keywords: dict[str, Any]) -> Any:
    """`DataFrame.to_jax`. JAX lays an array out by itself, whatever `order` says."""
    check_choice("return_type", keywords["return_type"], ("array", "dict"))
    check_choice("order", keywords["order"], ("c", "fortran"))
    return _export(frame, keywords, lambda part: jax_array(part, keywords["device"]))
