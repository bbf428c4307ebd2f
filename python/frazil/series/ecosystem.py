"""The methods of Series that need an optional library."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from frazil.interop.plotting import SeriesPlot


class SeriesEcosystem:
    """A Series in other libraries."""

    @property
    def plot(self: Any) -> SeriesPlot:
        """Charts, through Altair."""
        from frazil.interop.plotting import SeriesPlot

        return SeriesPlot(self)

    def to_torch(self) -> Any:
        """A PyTorch tensor."""
        from frazil.ml import tensors

        return tensors.torch_tensor(self)

    def to_jax(self, device: Any = None) -> Any:
        """A JAX array on `device`, which may be a platform's name."""
        from frazil.ml import tensors

        return tensors.jax_array(self, device)
