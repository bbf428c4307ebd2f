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
from frazil.expr.base import parse_group_keys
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

    Args:
        data: A dict of columns, a sequence of rows or of columns, a NumPy array, a pandas frame, or
            anything that exports Arrow data.
        schema: The names, with or without types: a list of names or of pairs, or a dict.
        schema_overrides: The types of some columns, by name.
        strict: Raise for a value that does not fit its type. With False, it becomes null.
        orient: Whether each inner sequence is a "row" or a "col". By default those of a list are
            columns and those of a NumPy array are rows, unless only the other way fits `schema`.
        infer_schema_length: Accepted as in Polars; types are always inferred from all rows.
        nan_to_null: Take NaN in NumPy arrays for null.
        height: The number of rows of a frame without columns. Any data must have that many.

    Examples:
        >>> pl.DataFrame({"shop": ["east", "west"], "amount": [3, None]})
        shape: (2, 2)
        ┌──────┬────────┐
        │ shop ┆ amount │
        │ ---  ┆ ---    │
        │ str  ┆ i64    │
        ╞══════╪════════╡
        │ east ┆ 3      │
        │ west ┆ null   │
        └──────┴────────┘
        >>> pl.DataFrame([{"shop": "east", "amount": 3}, {"shop": "west"}]).rows()
        [('east', 3), ('west', None)]
        >>> types = {"shop": pl.String, "amount": pl.Float64}
        >>> pl.DataFrame([("east", 3), ("west", 5)], schema=types, orient="row").rows()
        [('east', 3.0), ('west', 5.0)]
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
        """A query that starts from these rows.

        Nothing is copied. The steps that follow are optimized together, and run at `collect`.

        Examples:
            >>> sales = pl.DataFrame({"shop": ["east", "west"], "amount": [3, 5]})
            >>> sales.lazy().filter(pl.col("amount") > 4).select("shop").collect().rows()
            [('west',)]
        """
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
        """Group the rows by these keys; with `maintain_order`, in order of first appearance.

        Null is a key like any other. Aggregate the groups with `agg`, or iterate over them.

        Args:
            *by: Names or expressions, or lists of these.
            maintain_order: Fix the order of the groups, which is otherwise open.
            **named_by: Keys, each with the name for its column.

        Examples:
            >>> sales = pl.DataFrame({"shop": ["west", "east", "west"], "amount": [3, 5, 8]})
            >>> sales.group_by("shop", maintain_order=True).agg(pl.col("amount").sum()).rows()
            [('west', 11), ('east', 5)]
            >>> [(key, rows.height) for key, rows in sales.group_by("shop")]
            [(('west',), 2), (('east',), 1)]
        """
        groups = self._query().group_by(parse_group_keys(*by, **named_by), bool(maintain_order))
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
        self._frame = self._without(name)._frame
        return column

    def map_columns(
        self, column_names: Columns, function: Callable[..., Series], *args: Any, **kwargs: Any
    ) -> Self:
        """Replace each of these columns by `function(column, *args, **kwargs)`."""
        names = self._names_of(column_names)
        results = {name: function(self[name], *args, **kwargs) for name in names}
        return self._step("with_columns", exprs=parse_exprs(**results))
