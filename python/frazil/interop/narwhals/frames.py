"""Eager and lazy frames, and their groups."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import narwhals

import frazil as fz
from frazil.interop.narwhals import dtypes
from frazil.interop.narwhals.wrapper import Wrapper, on_native, unwrapped


class _Groups(Wrapper):
    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        return ((key, self._with_native(rows)) for key, rows in self.native)


class _Frame(Wrapper):
    @property
    def _native_frame(self) -> Any:
        return self.native

    @property
    def schema(self) -> dict[str, Any]:
        return self.collect_schema()

    def collect_schema(self) -> dict[str, Any]:
        schema = self._run(self.native.collect_schema)
        return {name: dtypes.from_native(dtype, self._version) for name, dtype in schema.items()}

    def __narwhals_lazyframe__(self) -> Self:
        return self

    @on_native
    def simple_select(native: Any, *names: str) -> Any:
        return native.select(map(_column, names))

    @on_native
    def aggregate(native: Any, *exprs: Any) -> Any:
        return native.select(exprs)

    @on_native
    def explode(
        native: Any, columns: Any, empty_as_null: bool = True, keep_nulls: bool = True
    ) -> Any:
        return native.explode(columns, empty_as_null=empty_as_null, keep_nulls=keep_nulls)

    def cast(self, types: Mapping[str, Any]) -> Any:
        return self._run(self.native.cast, dtypes.to_native_schema(types))

    def group_by(self, keys: Sequence[Any], *, drop_null_keys: bool) -> _Groups:
        rows = self.drop_nulls(keys).native if drop_null_keys else self.native
        return _Groups(rows.group_by(unwrapped(keys)), self._version)

    @on_native
    def unique(
        native: Any, subset: Any, *, keep: str, maintain_order: bool = False, order_by: Any = None
    ) -> Any:
        if not order_by:
            return native.unique(subset, keep=keep, maintain_order=maintain_order)
        names = native.columns
        position = narwhals.generate_temporary_column_name(8, names)
        rows = native.with_row_index(position).sort(order_by).unique(subset or names, keep=keep)
        return (rows.sort(position) if maintain_order else rows).drop(position)

    @on_native
    def with_row_index(native: Any, name: str, order_by: Any) -> Any:
        if not order_by:
            return native.with_row_index(name)
        index = fz.int_range(fz.len()).sort_by(order_by).arg_sort().cast(fz.Int64)
        return native.select(index.alias(name), fz.all())


def _column(name: str) -> Any:
    """A name is never a pattern here."""
    return fz.Expr._from_node(fz._core.column(name))


class DataFrame(_Frame, wraps=fz.DataFrame):
    """An eager frame."""

    __len__, __array__ = on_native(len), on_native(fz.DataFrame.__array__)

    def __narwhals_dataframe__(self) -> Self:
        return self

    def to_narwhals(self) -> Any:
        return self._version.dataframe(self, level="full")

    def __getitem__(self, item: tuple[Any, Any]) -> Any:
        rows, columns = map(unwrapped, item)
        if isinstance(columns, slice) and isinstance(columns.start or columns.stop, str):
            # Both ends are included.
            names = self.native.columns
            start = None if columns.start is None else names.index(columns.start)
            stop = None if columns.stop is None else names.index(columns.stop) + 1
            columns = slice(start, stop, columns.step)
        return self._run(
            self.native.__getitem__, ([rows] if isinstance(rows, int) else rows, columns)
        )

    @classmethod
    def from_dict(cls, data: Any, *, context: Any, schema: Any = None) -> Self:
        if isinstance(data, Mapping):
            data = {name: unwrapped(values) for name, values in data.items()}
        return cls(fz.DataFrame(data, dtypes.to_native_schema(schema)), context._version)

    from_arrow = from_dicts = from_dict

    @classmethod
    def from_numpy(cls, data: Any, *, context: Any, schema: Any) -> Self:
        frame = fz.DataFrame(data, dtypes.to_native_schema(schema), orient="row")
        return cls(frame, context._version)

    def lazy(self, backend: Any = None, *, session: Any = None) -> Any:
        if backend is None:
            return self._run(self.native.lazy)
        rows = narwhals.from_native(self.native.to_arrow()).lazy(backend, session=session)
        return rows._compliant_frame._with_version(self._version)

    def iter_columns(self) -> Iterator[Any]:
        return map(self._with_native, self.native.iter_columns())

    def to_dict(self, *, as_series: bool) -> dict[str, Any]:
        columns = self.native.to_dict(as_series=as_series)
        return {name: self._with_native(values) for name, values in columns.items()}

    @on_native
    def to_numpy(native: Any, dtype: Any = None, *, copy: bool | None = None) -> Any:
        return native.__array__(dtype, copy or None)

    def to_polars(self) -> Any:
        raise NotImplementedError("frazil never imports Polars: pass `to_native()` to its frame")

    @on_native
    def pivot(native: Any, on: Any, aggregate_function: Any, **keywords: Any) -> Any:
        return native.pivot(on, aggregate_function=aggregate_function, **keywords)


class LazyFrame(_Frame, wraps=fz.LazyFrame):
    """A lazy frame."""

    def to_narwhals(self) -> Any:
        return self._version.lazyframe(self, level="lazy")

    @property
    def columns(self) -> Any:
        return list(self._run(self.native.collect_schema))

    def collect(self, backend: Any, **keywords: Any) -> Any:
        frame = self._run(self.native.collect, **keywords)
        if backend is None:
            return frame
        rows = narwhals.from_arrow(frame.native.to_arrow(), backend=backend)
        return rows._compliant_frame._with_version(self._version)
