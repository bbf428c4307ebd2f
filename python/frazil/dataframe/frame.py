"""The DataFrame class."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Self

from frazil import _core, serial
from frazil._keywords import check_count, check_type
from frazil.dataframe.construction import (
    Orientation,
    SchemaDefinition,
    SchemaOverrides,
    build_frame,
)
from frazil.dataframe.ecosystem import DataFrameEcosystem
from frazil.dataframe.export import Export
from frazil.dataframe.group_by import GroupBy
from frazil.dataframe.indexing import Indexing
from frazil.dataframe.operators import Operators
from frazil.dataframe.reshape import Reshape
from frazil.dataframe.summary import Summary
from frazil.dataframe.time_windows import TimeWindows
from frazil.exceptions import ShapeError
from frazil.expr import Expr, IntoExpr, IntoExprColumn, parse_exprs
from frazil.frame.base import Columns
from frazil.frame.writers import Writers
from frazil.series import Series
from frazil.series.series import FEW_ROWS

if TYPE_CHECKING:
    from frazil.lazyframe import LazyFrame


class DataFrame(
    TimeWindows, Indexing, Export, Operators, Reshape, Summary, Writers, DataFrameEcosystem
):
    """Named columns of one length, in memory.

    `data` is a dict of columns, a sequence of rows or of columns, a NumPy array, a pandas frame,
    or anything that exports Arrow data. `schema` gives the names, with or without types, and
    `schema_overrides` the types of some. Types are inferred from all rows, whatever
    `infer_schema_length` says. Unless `strict`, a value that does not fit its type becomes null.
    """

    _is_kind = True

    def __init__(
        self,
        data: Any = None,
        schema: SchemaDefinition | None = None,
        *,
        schema_overrides: SchemaOverrides | None = None,
        strict: bool = True,
        orient: Orientation | None = None,
        infer_schema_length: int | None = 100,
        nan_to_null: bool = False,
        height: int | None = None,
    ) -> None:
        frame = build_frame(data, schema, schema_overrides, strict, orient, nan_to_null)
        if height is not None and height != frame.height():
            if frame.width() > 0:
                raise ShapeError(f"`height` is {height}, but the data has {frame.height()} rows")
            frame = frame.clear(check_count("height", height))
        self._frame = frame

    def __repr__(self) -> str:
        return self._frame.to_string()

    def _repr_html_(self) -> str:
        return self._frame.to_html()

    def _ipython_key_completions_(self) -> list[str]:
        return self.columns

    def __copy__(self) -> Self:
        return self.clone()

    def __deepcopy__(self, memo: object) -> Self:
        return self.clone()

    def __getstate__(self) -> tuple[list[Series], int]:
        return self.get_columns(), self.height

    def __setstate__(self, state: tuple[list[Series], int]) -> None:
        columns, height = state
        self._frame = _core.DataFrame([column._series for column in columns], height)

    def serialize(
        self, file: serial.File | None = None, *, format: serial.Format = "binary"
    ) -> Any:
        """The rows as bytes, or in `file`: a serialised query that starts and ends with them."""
        return self.lazy().serialize(file, format=format)

    @classmethod
    def deserialize(cls, source: serial.File | bytes, *, format: serial.Format = "binary") -> Self:
        """A frame from `serialize`."""
        return cls._wrap(_core.deserialize_frame(serial.read(source, format)))

    def lazy(self) -> LazyFrame:
        """A query that starts from these rows."""
        from frazil.lazyframe import LazyFrame  # noqa: PLC0415

        return LazyFrame._from_plan(self._frame.lazy())

    def clone(self) -> Self:
        """Another frame with the same columns. Nothing is copied."""
        return self._wrap(self._frame)

    def clear(self, n: int = 0) -> Self:
        """The same columns, with `n` rows of nulls."""
        return self._wrap(self._frame.clear(check_count("n", n)))

    def rechunk(self) -> Self:
        """The same rows, with each column in one piece."""
        return self._wrap(self._frame.rechunk())

    def shrink_to_fit(self, *, in_place: bool = False) -> Self:
        """The same as `rechunk`."""
        return self._changed(self._frame.rechunk(), in_place)

    def equals(self, other: DataFrame, *, null_equal: bool = True) -> bool:
        """Whether both have the same names and values."""
        other = check_type("other", other, DataFrame)
        return self._frame.equals(other._frame, bool(null_equal))

    def group_by(
        self, *by: IntoExpr | Iterable[IntoExpr], maintain_order: bool = False, **named_by: IntoExpr
    ) -> GroupBy:
        """Group the rows by these keys; with `maintain_order`, in order of first appearance."""
        groups = self._query().group_by(parse_exprs(*by, **named_by), bool(maintain_order))
        return GroupBy(self.clone(), groups)

    def vstack(self, other: DataFrame, *, in_place: bool = False) -> Self:
        """These rows, and then the other's."""
        other = check_type("other", other, DataFrame)
        return self._changed(self._frame.vstack(other._frame), in_place)

    def extend(self, other: DataFrame) -> Self:
        """Add the other's rows, in place."""
        self.vstack(other, in_place=True)
        return self.shrink_to_fit(in_place=True) if self.height <= FEW_ROWS else self

    def hstack(self, columns: Sequence[Series] | DataFrame, *, in_place: bool = False) -> Self:
        """These columns, and then the others."""
        added = [check_type("columns", column, Series)._series for column in columns]
        return self._changed(self._frame.hstack(added), in_place)

    def insert_column(self, index: int, column: IntoExprColumn) -> Self:
        """Put a column at this position, in place."""
        position = index + self.width if index < 0 else index
        if not 0 <= position <= self.width:
            raise IndexError(f"column index {index} is out of range for {self.width} columns")
        if isinstance(column, (Expr, str)):
            name = self.lazy().select(column).columns[0]
            column = (self.with_columns(column) if self.width else self.select(column))[name]
        column = check_type("column", column, Series)
        return self._changed(self._frame.insert_column(position, column._series), in_place=True)

    def replace_column(self, index: int, column: Series) -> Self:
        """Put a column in the place of the one at this position, in place."""
        if not -self.width <= index < self.width:
            raise ShapeError(f"unable to replace at index {index} of {self.width} columns")
        column = check_type("column", column, Series)
        return self._changed(self._frame.replace_column(index, column._series), in_place=True)

    def drop_in_place(self, name: str) -> Series:
        """Take a column out of this frame, and return it."""
        column = self.get_column(name)
        self._frame = self.drop(column._column())._frame
        return column

    def map_columns(
        self, column_names: Columns, function: Callable[..., Series], *args: Any, **kwargs: Any
    ) -> Self:
        """Replace each of these columns by `function(column, *args, **kwargs)`."""
        names = self._names_of(column_names)
        results = {name: function(self[name], *args, **kwargs) for name in names}
        return self._step("with_columns", exprs=parse_exprs(**results))
