"""SQL over frames and files. docs/sql.md describes the dialect."""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from types import FrameType, TracebackType
from typing import Any, Generic, Literal, Self, TypeVar, overload

from frazil import _core
from frazil._keywords import describe_type
from frazil._polars_objects import adopted, container_name
from frazil.dataframe import DataFrame
from frazil.expr import Expr
from frazil.frame.queries import Parameters, parse_parameters
from frazil.interop import is_from
from frazil.lazyframe import LazyFrame
from frazil.series import Series

__all__ = ["SQLContext", "sql", "sql_expr"]

Result = TypeVar("Result", DataFrame, LazyFrame)


def _is_table(value: object, *, of_any_library: bool = True) -> bool:
    if isinstance(value, (DataFrame, LazyFrame, Series)) or container_name(value):
        return True
    return of_any_library and (
        is_from("pandas", value, "DataFrame", "Series")
        or is_from("pyarrow", value, "Table", "RecordBatch")
    )


def _rows_of(table: object) -> _core.Plan | _core.DataFrame:
    if isinstance(table := adopted(table), LazyFrame):
        return table._query()
    if isinstance(table, Series):
        return table.to_frame()._frame
    if table is None or _is_table(table) or hasattr(table, "__arrow_c_stream__"):
        return DataFrame(table)._frame
    raise TypeError(f"cannot use {describe_type(table)} as a table")


def _variables() -> Iterator[tuple[str, object]]:
    """The caller's variables, then those of its callers. A name may come more than once."""
    frame: FrameType | None = sys._getframe(1)
    seen_globals: set[int] = set()
    while frame is not None:
        if frame.f_globals is not globals():
            yield from reversed(list(frame.f_locals.items()))
            if id(frame.f_globals) not in seen_globals:
                seen_globals.add(id(frame.f_globals))
                yield from reversed(list(frame.f_globals.items()))
        frame = frame.f_back


class SQLContext(Generic[Result]):
    """Named tables, and the statements that read and change them.

    A table is a frame or Series, or one of pandas or pyarrow.

    Args:
        frames, **named_frames: The first tables, by name.
        register_globals: Register the caller's frames under their variables' names. A number takes
            only that many of the latest.
        eager: Make `execute` return a DataFrame instead of a LazyFrame.
        allow_file_reads, allow_file_writes: With False, refuse the statements that read a path, or
            those that write one.
        allow_files: For SQL that comes from elsewhere, False refuses every statement that reads or
            writes a path, and SET.

    Examples:
        >>> sales = pl.DataFrame({"shop": ["east", "west", "east"], "amount": [3, 5, 8]})
        >>> context = pl.SQLContext(sales=sales, eager=True)
        >>> context.execute("SELECT shop, sum(amount) FROM sales GROUP BY shop ORDER BY 1").rows()
        [('east', 11), ('west', 5)]
        >>> context.register("shops", sales.select("shop").unique()).tables()
        ['sales', 'shops']
    """

    @overload
    def __init__(
        self: SQLContext[LazyFrame],
        frames: Mapping[str, Any] | None = ...,
        *,
        eager: Literal[False] = ...,
        **named_frames: Any,
    ) -> None: ...
    @overload
    def __init__(
        self: SQLContext[DataFrame],
        frames: Mapping[str, Any] | None = ...,
        *,
        eager: bool,
        **named_frames: Any,
    ) -> None: ...
    def __init__(
        self,
        frames: Mapping[str, Any] | None = None,
        *,
        register_globals: bool | int = False,
        eager: bool = False,
        allow_file_reads: bool = True,
        allow_file_writes: bool = True,
        allow_files: bool = True,
        **named_frames: Any,
    ) -> None:
        self._context = _core.SqlContext(
            bool(allow_files and allow_file_reads), bool(allow_files and allow_file_writes)
        )
        self._eager = eager
        self._scopes: list[set[str]] = []
        if register_globals:
            count = None if register_globals is True else register_globals
            self.register_globals(count, all_compatible=False)
        self.register_many(frames, **named_frames)

    def __repr__(self) -> str:
        return f"<SQLContext [tables:{len(self.tables())}] at 0x{id(self):x}>"

    def __enter__(self) -> Self:
        """Tables that are added within the `with` block are unregistered at its end."""
        self._scopes.append(set(self.tables()))
        return self

    def __exit__(
        self,
        exc_type: type[BaseException] | None,
        exc_val: BaseException | None,
        exc_tb: TracebackType | None,
    ) -> None:
        self.unregister(set(self.tables()) - self._scopes.pop())

    @overload
    def execute(self, query: str, *, eager: None = ..., params: Parameters = ...) -> Result: ...
    @overload
    def execute(
        self, query: str, *, eager: Literal[True], params: Parameters = ...
    ) -> DataFrame: ...
    @overload
    def execute(
        self, query: str, *, eager: Literal[False], params: Parameters = ...
    ) -> LazyFrame: ...
    @overload
    def execute(
        self, query: str, *, eager: bool, params: Parameters = ...
    ) -> DataFrame | LazyFrame: ...
    def execute(
        self, query: str, *, eager: bool | None = None, params: Parameters = None
    ) -> DataFrame | LazyFrame:
        """Run one statement. `params` holds the values of `?` and `$1`, or of `$name`."""
        result = LazyFrame._from_plan(self._context.execute(query, *parse_parameters(params)))
        return result.collect() if (self._eager if eager is None else eager) else result

    @classmethod
    def execute_global(
        cls, query: str, *, eager: bool = False, params: Parameters = None
    ) -> DataFrame | LazyFrame:
        """Run one statement over the tables in the caller's variables."""
        wanted = {name.lower() for name in _core.sql_tables(query, *parse_parameters(params))}
        tables: dict[str, object] = {}
        for name, value in _variables() if wanted else ():
            if isinstance(name, str) and name.lower() in wanted and _is_table(value):
                tables.setdefault(name, value)
        return SQLContext(tables).execute(query, eager=eager, params=params)

    def register(self, name: str, frame: Any) -> Self:
        """Add a table, in place of any of that name."""
        self._context.register(name, _rows_of(frame))
        return self

    def register_many(self, frames: Mapping[str, Any] | None = None, **named_frames: Any) -> Self:
        """Add several tables."""
        for name, frame in {**(frames or {}), **named_frames}.items():
            self.register(name, frame)
        return self

    def register_globals(self, n: int | None = None, *, all_compatible: bool = True) -> Self:
        """Add the frames in the caller's variables, or the latest `n` of them.

        With `all_compatible`, those of pandas and pyarrow count too.
        """
        tables: dict[str, object] = {}
        for name, value in _variables():
            if len(tables) != n and _is_table(value, of_any_library=all_compatible):
                tables.setdefault(name, value)
        return self.register_many(tables)

    def unregister(self, names: str | Collection[str]) -> Self:
        """Remove these tables, where they exist."""
        for name in [names] if isinstance(names, str) else names:
            self._context.unregister(name)
        return self

    def tables(self) -> list[str]:
        """The names of the tables and views, sorted."""
        return self._context.tables()


@overload
def sql(query: str, *, eager: Literal[False] = ..., params: Parameters = ...) -> LazyFrame: ...
@overload
def sql(query: str, *, eager: Literal[True], params: Parameters = ...) -> DataFrame: ...
def sql(query: str, *, eager: bool = False, params: Parameters = None) -> DataFrame | LazyFrame:
    """Run one SQL statement, in which the caller's frames are tables by their variables' names.

    It may also read and write files. For SQL that comes from elsewhere, use a `SQLContext` with
    `allow_files=False`.

    Args:
        query: The statement.
        eager: Return a DataFrame instead of a LazyFrame.
        params: A sequence with the values of `?` or `$1`, or a mapping with those of `$name`.

    Examples:
        >>> sales = pl.DataFrame({"shop": ["east", "west"], "amount": [3, 5]})
        >>> pl.sql("SELECT sum(amount) FROM sales").collect().item()
        8
        >>> pl.sql("SELECT shop FROM sales WHERE amount > ?", params=[4], eager=True).rows()
        [('west',)]
    """
    return SQLContext.execute_global(query, eager=eager, params=params)


@overload
def sql_expr(sql: str) -> Expr: ...  # type: ignore[overload-overlap]
@overload
def sql_expr(sql: Sequence[str]) -> list[Expr]: ...
def sql_expr(sql: str | Sequence[str]) -> Expr | list[Expr]:
    """The expression that a piece of SQL stands for, such as `a + 1 AS b`; or one for each."""
    if isinstance(sql, str):
        return Expr._from_node(_core.sql_expression(sql))
    return [Expr._from_node(_core.sql_expression(text)) for text in sql]
