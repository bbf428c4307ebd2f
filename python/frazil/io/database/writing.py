"""Writing a frame as a table, in one transaction where the database has those for tables."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

from frazil import datatypes as dt
from frazil._keywords import check_choice
from frazil.dataframe import DataFrame
from frazil.io import stored_types
from frazil.io.database import connections, stored_values, tables, transactions
from frazil.io.database.writers import AlchemyWriter, DuckDbWriter, Writer


def write(
    frame: DataFrame,
    table_name: str,
    connection: Any,
    mode: str,
    engine: str | None,
    engine_options: dict[str, Any] | None,
) -> int:
    """Write the table, and return the number of rows."""
    check_choice("if_table_exists", mode, ("fail", "append", "replace"))
    check_choice("engine", engine, (None, "adbc", "sqlalchemy"))
    name = connections.split_table_name(table_name)
    options = engine_options or {}
    with ExitStack() as stack:
        if isinstance(connection, str):
            connection = stack.enter_context(
                connections.connect(connection, engine or "sqlalchemy")
            )
        is_adbc, is_alchemy = connections.is_adbc(connection), connections.is_alchemy(connection)
        if options and not is_adbc:
            raise NotImplementedError("`engine_options` are supported only for ADBC")
        if is_alchemy:
            connection = transactions.alchemy_connection(stack, connection)
        elif not hasattr(connection, "cursor"):
            raise TypeError(f"a {type(connection).__name__!r} is not a database connection")
        dialect = connections.dialect_of(connection)
        table = tables.Table(name, {})
        if dialect in transactions.ATOMIC_DIALECTS:
            stack.enter_context(transactions.atomic(connection, dialect))
            if not options.keys() & {"temporary", "catalog_name", "db_schema_name"}:
                table = tables.locate(connection, dialect, name, mode == "append")
        if dialect == "duckdb" or (is_adbc and dialect == "postgresql"):
            # With these, any error of the database's would end the caller's transaction.
            table.check_takes(frame.columns, mode, ignores_case=dialect == "duckdb")
        rows = stored_values.prepared(frame, dialect, table.declared if mode == "append" else {})
        if is_adbc:
            _write_adbc(rows, connection, dialect, table, mode, options)
        else:
            kind = AlchemyWriter if is_alchemy else DuckDbWriter if dialect == "duckdb" else Writer
            kind(rows, connection, dialect).write(table, mode)
    return frame.height


def _write_adbc(
    frame: DataFrame, connection: Any, dialect: str, table: tables.Table, mode: str, options: Any
) -> None:
    keywords = ("catalog_name",) if dialect == "sqlite" else ("db_schema_name", "catalog_name")
    places: dict[str, Any] = dict(zip(keywords, table.name[-2::-1], strict=False))
    places = {"temporary": True} if table.is_temporary else places
    if dialect == "sqlite":
        times = (stored_values.as_sqlite_text(c) for c in frame if c.dtype == dt.Time)
        # The Decimals that are left fit in a double, which is how SQLite keeps them.
        frame = frame.with_columns(times).cast({dt.Decimal: dt.Float64})
    ingestion = {"fail": "create", "append": "create_append", "replace": "replace"}[mode]
    rows = stored_types.to_arrow(frame)
    is_atomic = dialect in transactions.ATOMIC_DIALECTS
    try:
        with connection.cursor() as cursor:
            cursor.adbc_ingest(table.name[-1], rows, mode=ingestion, **places | options)
    except BaseException:
        if not is_atomic:
            connection.rollback()
        raise
    if not is_atomic:
        connection.commit()
