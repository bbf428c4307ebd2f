"""Expressions and Series. In frazil a Series has an expression's methods, so they share most."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

from narwhals._utils import NO_DEFAULT
from narwhals.exceptions import InvalidOperationError

import frazil as fz
from frazil.interop.narwhals import dtypes
from frazil.interop.narwhals.wrapper import Wrapper, on_native


class _Strings(Wrapper):
    @on_native
    def replace(native: Any, value: Any, pattern: str, *, literal: bool, n: int) -> Any:
        if n < 0:
            return native.replace_all(pattern, value, literal=literal)
        return native.replace(pattern, value, literal=literal, n=n)

    @on_native
    def replace_all(native: Any, value: Any, pattern: str, *, literal: bool) -> Any:
        return native.replace_all(pattern, value, literal=literal)

    @on_native
    def zfill(native: Any, width: int) -> Any:
        return native.zfill(width)


class _Categories(Wrapper):
    @on_native
    def get_categories(native: Any) -> Any:
        if isinstance(native, fz.Expr):
            return native.cat._call("get_categories")
        labels = fz.first().cat._call("get_categories")
        return native.to_frame().select(labels).to_series()


class _Times(Wrapper):
    @on_native
    def to_string(native: Any, format: str) -> Any:
        """Narwhals' other backends write a date as its midnight, and Altair relies on that."""
        if isinstance(native, fz.Series):
            return _timed(native, native.dtype).dt.to_string(format)
        return native.pipe_with_dtype(_timed).dt.to_string(format)

    def __getattr__(self, name: str) -> Any:
        return getattr(Wrapper(self.native.dt, self._version), name)


def _timed(values: Any, dtype: Any) -> Any:
    return values.cast(fz.Datetime("ms")) if dtype == fz.Date else values


def _accessor(name: str, kind: type[Wrapper] = Wrapper) -> Any:
    return property(lambda self: kind(getattr(self.native, name), self._version))


def _binary(function: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    return on_native(function), on_native(lambda right, left: function(left, right))


class _Column(Wrapper):
    __add__, __radd__ = _binary(operator.add)
    __sub__, __rsub__ = _binary(operator.sub)
    __mul__, __rmul__ = _binary(operator.mul)
    __truediv__, __rtruediv__ = _binary(operator.truediv)
    __floordiv__, __rfloordiv__ = _binary(operator.floordiv)
    __mod__, __rmod__ = _binary(operator.mod)
    __pow__, __rpow__ = _binary(operator.pow)
    __and__, __rand__ = _binary(operator.and_)
    __or__, __ror__ = _binary(operator.or_)
    __xor__, __rxor__ = _binary(operator.xor)
    __eq__, __ne__ = on_native(operator.eq), on_native(operator.ne)
    __lt__, __le__ = on_native(operator.lt), on_native(operator.le)
    __gt__, __ge__ = on_native(operator.gt), on_native(operator.ge)
    __invert__, __neg__ = on_native(operator.invert), on_native(operator.neg)

    @on_native
    def any_value(native: Any, *, ignore_nulls: bool) -> Any:
        return (native.drop_nulls() if ignore_nulls else native).first()

    @on_native
    def clip_lower(native: Any, lower_bound: Any) -> Any:
        return native.clip(lower_bound=lower_bound)

    @on_native
    def clip_upper(native: Any, upper_bound: Any) -> Any:
        return native.clip(upper_bound=upper_bound)

    @on_native
    def mode(native: Any, *, keep: str) -> Any:
        if keep == "all":
            return native.mode()
        return native.mode().first() if isinstance(native, fz.Expr) else native.mode().head(1)

    @on_native
    def replace_strict(native: Any, default: Any, old: Any, new: Any, return_dtype: Any) -> Any:
        otherwise = {} if default is NO_DEFAULT else {"default": default}
        return native.replace_strict(old, new, return_dtype=return_dtype, **otherwise)

    @property
    def cat(self) -> Wrapper:
        return _Categories(self.native, self._version)

    @property
    def dt(self) -> Wrapper:
        return _Times(self.native, self._version)

    map, struct = _accessor("map"), _accessor("struct")
    list, str = _accessor("list"), _accessor("str", _Strings)


class Expr(_Column, wraps=fz.Expr):
    """Narwhals sets `_opt_metadata`, its own account of the expression."""

    _opt_metadata: Any = None
    name = _accessor("name")

    @property
    def _metadata(self) -> Any:
        return self._opt_metadata

    def __narwhals_expr__(self) -> Self:
        return self

    @classmethod
    def _from_series(cls, series: Series) -> Self:
        return cls(fz.lit(series.native), series._version)

    def broadcast(self) -> Self:
        """The engine broadcasts by itself."""
        return self

    @on_native
    def _is_close_float_promote(native: Any) -> Any:
        return native + 0.0

    @on_native
    def over(native: Any, partition_by: Sequence[Any], order_by: Sequence[Any]) -> Any:
        return native.over(partition_by or None, order_by=order_by or None)

    @on_native
    def first(native: Any, order_by: Sequence[Any] = ()) -> Any:
        return (native.sort_by(order_by) if order_by else native).first()

    @on_native
    def last(native: Any, order_by: Sequence[Any] = ()) -> Any:
        return (native.sort_by(order_by) if order_by else native).last()

    @on_native
    def is_in(native: Any, other: Any) -> Any:
        return native.is_in(other.implode() if isinstance(other, fz.Series) else other)


class Series(_Column, wraps=fz.Series):
    """A Series."""

    __len__, __contains__ = on_native(len), on_native(operator.contains)
    __getitem__, __array__ = on_native(operator.getitem), on_native(fz.Series.__array__)

    def __iter__(self) -> Iterator[Any]:
        yield from self.native

    def __narwhals_series__(self) -> Self:
        return self

    def to_narwhals(self) -> Any:
        return self._version.series(self, level="full")

    @property
    def dtype(self) -> Any:
        return dtypes.from_native(self.native.dtype, self._version)

    @classmethod
    def from_iterable(cls, data: Any, *, context: Any, name: Any = "", dtype: Any = None) -> Self:
        return cls(fz.Series(name, data, dtypes.to_native(dtype)), context._version)

    from_numpy = from_arrow = from_iterable

    @on_native
    def is_in(native: Any, other: Any) -> Any:
        return native.is_in(other)

    def is_nan(self) -> Any:
        if not self.native.dtype.is_numeric():
            raise InvalidOperationError(f"`is_nan` needs numbers, not {self.native.dtype}")
        return self._run(self.native.is_nan)

    @on_native
    def scatter(native: Any, indices: Any, values: Any) -> Any:
        return native.clone().scatter(indices, values)

    @on_native
    def to_numpy(native: Any, dtype: Any = None, *, copy: bool | None = None) -> Any:
        array = native.to_numpy(writable=bool(copy))
        return array if dtype is None else array.astype(dtype)

    def to_polars(self) -> Any:
        raise NotImplementedError("frazil never imports Polars: pass `to_native()` to its Series")

    @on_native
    def to_dummies(native: Any, *, separator: Any, drop_first: bool) -> Any:
        return native.to_dummies(separator=separator, drop_first=drop_first).cast(fz.Int8)

    @on_native
    def hist_from_bins(native: Any, bins: Any, *, include_breakpoint: bool) -> Any:
        return _histogram(native, include_breakpoint, len(bins) > 1, bins=bins)

    @on_native
    def hist_from_bin_count(native: Any, bin_count: int, *, include_breakpoint: bool) -> Any:
        return _histogram(native, include_breakpoint, bin_count > 0, bin_count=bin_count)


def _histogram(values: Any, with_breakpoints: bool, has_bins: bool, **bins: Any) -> Any:
    counts = fz.DataFrame(schema={"breakpoint": fz.Float64, "count": fz.UInt32})
    if has_bins:
        counts = values.hist(**bins, include_category=False, include_breakpoint=True)
    return counts if with_breakpoints else counts.select("count")
