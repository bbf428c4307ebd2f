"""A frame as a PyTorch dataset."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any, Self

from frazil._extras import require
from frazil.ml import tensors  # noqa: TID253

if TYPE_CHECKING:
    from frazil.dataframe import DataFrame

_TensorDataset: Any = require("torch.utils.data", "torch").TensorDataset


class PolarsDataset(_TensorDataset):  # type: ignore[misc]
    """Each item is `(features,)`, or with a `label`, `(features, label)`."""

    def __init__(
        self, frame: DataFrame, *, label: Any = None, features: Any = None, dtype: Any = None
    ) -> None:
        parts = tensors.split(frame, label, features, dtype)
        self.features = tensors.torch_tensor(parts["features"])
        self.labels = None
        if (labels := parts.get("label")) is not None:
            self.labels = tensors.torch_tensor(labels.to_series() if labels.width == 1 else labels)
        super().__init__(*self._tensors())

    def _tensors(self) -> tuple[Any, ...]:
        return (self.features,) if self.labels is None else (self.features, self.labels)

    def half(self, *, features: bool = True, labels: bool = True) -> Self:
        """A copy with these as 16-bit floats."""
        other = copy.copy(self)
        if features:
            other.features = self.features.half()
        if labels and self.labels is not None:
            other.labels = self.labels.half()
        other.tensors = other._tensors()
        return other

    @property
    def schema(self) -> dict[str, Any]:
        """The tensors' types."""
        labels = None if self.labels is None else self.labels.dtype
        return {"features": self.features.dtype, "labels": labels}
