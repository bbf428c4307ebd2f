"""Writing rows as a table, in one transaction where the database has those for tables."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from typing import Any

from frazil import datatypes as dt
from frazil._keywords import check_choice
from frazil.dataframe import DataFrame
from frazil.exceptions import InvalidOperationError
from frazil.interop import exact
from frazil.io import stored_types
from frazil.io.database import connections, stored_values, tables, transactions
from frazil.io.database.writers import AlchemyWriter, DuckDbWriter, Writer
from frazil.io.stages import Stages, staged
from frazil.lazyframe import LazyFrame
from frazil.lazyframe.options import should_optimize
from frazil.selectors import by_name


class _Rows:
    """A frame in memory, as one part."""

    def __init__(self, frame: DataFrame) -> None:
        self._frame, self.empty = frame, frame.clear()

    def needs(self, dialect: str) -> dict[str, stored_values.Needs]:
        return stored_values.needs_of([self._frame], dialect)

    def prepared(self, dialect: str, *how: Any) -> Iterable[DataFrame]:
        return [stored_values.prepared(self._frame, dialect, *how)]


class _SpooledRows(_Rows):
    """A query's result, which ran to its end before the transaction began.

    The query may then read the very table, and all its values have a say in the table's types.
    """

    def __init__(self, query: LazyFrame, stages: Stages) -> None:
        schema = query.collect_schema()
        if dt.Object in schema.values():
            raise InvalidOperationError("cannot write a column of objects to a database")

        def with_labels(flat: Any) -> Any:
            return dt.String if flat in (dt.Categorical, dt.Enum) else flat

        query = query.with_columns(
            by_name(name).cast(exact.with_leaf_types(dtype, with_labels))
            for name, dtype in schema.items()
        )
        self._stages = stages
        self.spool = stages.spool(query, 0.2)
        self.empty = DataFrame(schema=query.collect_schema())

    def needs(self, dialect: str) -> dict[str, stored_values.Needs]:
        names = [c.name for c in self.empty if stored_values.depends_on_values(c.dtype, dialect)]
        parts = self._stages.parts(self.spool, names, 0) if names else ()
        return stored_values.needs_of(parts, dialect)

    def prepared(self, dialect: str, *how: Any) -> Iterable[DataFrame]:
        def parts(share: float) -> Iterator[DataFrame]:
            for part in self._stages.parts(self.spool, self.empty.columns, share):
                yield stored_values.prepared(part, dialect, *how)

        def parts_to_commit() -> Iterator[DataFrame]:
            yield from parts(1)
            self._stages.finish()

        if dialect not in ("sqlite", "postgresql"):
            # Others cannot always undo a write, so a value is refused before they get any.
            for _ in parts(0.1):
                pass
        return parts_to_commit()


def write(frame: DataFrame, keywords: Mapping[str, Any]) -> int:
    """Write the table, and return the number of rows."""
    _check(keywords)
    _write(_Rows(frame), keywords)
    return frame.height


def sink(query: LazyFrame, keywords: Mapping[str, Any]) -> int:
    """Run the query into the table, and return the number of rows."""
    _check(keywords)
    with staged(keywords, should_optimize("auto", keywords["optimizations"])) as stages:
        rows = _SpooledRows(query, stages)
        _write(rows, keywords)
    return rows.spool.height


def _check(keywords: Mapping[str, Any]) -> None:
    check_choice("if_table_exists", keywords["if_table_exists"], ("fail", "append", "replace"))
    check_choice("engine", keywords["engine"], (None, "adbc", "sqlalchemy"))
    connections.split_table_name(keywords["table_name"])


def _write(rows: _Rows, keywords: Mapping[str, Any]) -> None:
    name = connections.split_table_name(keywords["table_name"])
    connection, mode = keywords["connection"], keywords["if_table_exists"]
    options = keywords["engine_options"] or {}
    with ExitStack() as stack:
        if isinstance(connection, str):
            connection = stack.enter_context(
                connections.connect(connection, keywords["engine"] or "sqlalchemy", creates=True)
            )
        is_adbc, is_alchemy = connections.is_adbc(connection), connections.is_alchemy(connection)
        if options and not is_adbc:
            raise NotImplementedError("`engine_options` are supported only for ADBC")
        if is_alchemy:
            connection = transactions.alchemy_connection(stack, connection)
        elif not hasattr(connection, "cursor"):
            raise TypeError(f"a {type(connection).__name__!r} is not a database connection")
        dialect = connections.dialect_of(connection)
        needs = rows.needs(dialect)
        table = tables.Table(name, {})
        if dialect in transactions.ATOMIC_DIALECTS:
            stack.enter_context(transactions.atomic(connection, dialect))
            if not options.keys() & {"temporary", "catalog_name", "db_schema_name"}:
                table = tables.locate(connection, dialect, name, mode == "append")
        if dialect == "duckdb" or (is_adbc and dialect == "postgresql"):
            # With these, any error of the database's would end the caller's transaction.
            table.check_takes(rows.empty.columns, mode, ignores_case=dialect == "duckdb")
        declared = table.declared if mode == "append" else {}
        empty = stored_values.prepared(rows.empty, dialect, declared, needs)
        parts = rows.prepared(dialect, declared, needs)
        if is_adbc:
            _write_adbc(_at_least_one(parts, empty), connection, dialect, table, mode, options)
        else:
            kind = AlchemyWriter if is_alchemy else DuckDbWriter if dialect == "duckdb" else Writer
            kind(empty.schema, parts, connection, dialect).write(table, mode)


def _at_least_one(parts: Iterable[DataFrame], empty: DataFrame) -> Iterator[DataFrame]:
    rest = iter(parts)
    return itertools.chain([next(rest, empty)], rest)


def _write_adbc(
    parts: Iterable[DataFrame],
    connection: Any,
    dialect: str,
    table: tables.Table,
    mode: str,
    options: Any,
) -> None:
    keywords = ("catalog_name",) if dialect == "sqlite" else ("db_schema_name", "catalog_name")
    places: dict[str, Any] = dict(zip(keywords, table.name[-2::-1], strict=False))
    places = {"temporary": True} if table.is_temporary else places
    ingestion = {"fail": "create", "append": "create_append", "replace": "replace"}[mode]
    is_atomic = dialect in transactions.ATOMIC_DIALECTS
    try:
        with connection.cursor() as cursor:
            for part in parts:
                rows = stored_types.to_arrow(_for_sqlite(part) if dialect == "sqlite" else part)
                cursor.adbc_ingest(table.name[-1], rows, mode=ingestion, **places | options)
                ingestion = "append"
    except BaseException:
        if not is_atomic:
            connection.rollback()
        raise
    if not is_atomic:
        connection.commit()


def _for_sqlite(frame: DataFrame) -> DataFrame:
    times = (stored_values.as_sqlite_text(c) for c in frame if c.dtype == dt.Time)
    # The Decimals that are left fit in a double, which is how SQLite keeps them.
    return frame.with_columns(times).cast({dt.Decimal: dt.Float64})
