"""The functions that start an expression or make a frame."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import timezone
from typing import Any

import frazil as fz
from frazil.interop.narwhals import columns, dtypes, frames
from frazil.interop.narwhals.wrapper import Wrapper, on_native


class _Selectors(Wrapper):
    @on_native
    def by_dtype(native: Any, dtypes: Iterable[Any]) -> Any:
        return native.by_dtype(list(map(_selected_type, dtypes)))

    @on_native
    def datetime(native: Any, time_unit: Any, time_zone: Any) -> Any:
        zones = [time_zone] if isinstance(time_zone, (str, timezone, type(None))) else time_zone
        return native.datetime(time_unit, [zone and str(zone) for zone in zones])


def _selected_type(dtype: Any) -> Any:
    """A class stands for all its instances."""
    return getattr(fz, dtype.__name__) if isinstance(dtype, type) else dtypes.to_native(dtype)


class Namespace(Wrapper):
    """The module `frazil` itself."""

    _expr, _series = columns.Expr, columns.Series
    _dataframe, _lazyframe = frames.DataFrame, frames.LazyFrame

    def __init__(self, version: Any) -> None:
        super().__init__(fz, version)

    def from_native(self, data: Any, /) -> Any:
        return self._with_native(data)

    @property
    def selectors(self) -> Wrapper:
        return _Selectors(fz.selectors, self._version)

    # Narwhals looks for these without calling `__getattr__`.
    read_csv = on_native(lambda _, source, **keywords: fz.read_csv(source, **keywords))
    scan_csv = on_native(lambda _, source, **keywords: fz.scan_csv(source, **keywords))
    read_parquet = on_native(lambda _, source, **keywords: fz.read_parquet(source, **keywords))
    scan_parquet = on_native(lambda _, source, **keywords: fz.scan_parquet(source, **keywords))

    @on_native
    def nth(native: Any, indices: Sequence[int]) -> Any:
        return fz.nth(indices)

    @on_native
    def all_horizontal(native: Any, *exprs: Any, ignore_nulls: bool) -> Any:
        return fz.all_horizontal(e.fill_null(True) if ignore_nulls else e for e in exprs)

    @on_native
    def any_horizontal(native: Any, *exprs: Any, ignore_nulls: bool) -> Any:
        return fz.any_horizontal(e.fill_null(False) if ignore_nulls else e for e in exprs)

    @on_native
    def when_then(native: Any, predicate: Any, then: Any, otherwise: Any = None) -> Any:
        return fz.when(predicate).then(then).otherwise(otherwise)
