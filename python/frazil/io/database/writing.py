"""Writing a frame as a table, in one transaction where the database has those for tables."""

from __future__ import annotations

import sys
from contextlib import ExitStack, closing
from typing import Any

from frazil import datatypes as dt
from frazil._keywords import check_choice
from frazil.dataframe import DataFrame
from frazil.exceptions import InvalidOperationError
from frazil.io.database import connections
from frazil.io.stored_types import with_common_types

_ROWS_AT_ONCE = 10_000

# Each type's name in SQLAlchemy, and in SQL.
_TYPES: dict[Any, tuple[str, str]] = {
    dt.Boolean: ("Boolean", "BOOLEAN"),
    dt.Int8: ("SmallInteger", "SMALLINT"),
    dt.Int16: ("SmallInteger", "SMALLINT"),
    dt.Int32: ("Integer", "INTEGER"),
    dt.Int64: ("BigInteger", "BIGINT"),
    dt.Float32: ("REAL", "REAL"),
    dt.Float64: ("Double", "DOUBLE PRECISION"),
    dt.Decimal: ("Numeric", "NUMERIC"),
    dt.String: ("Text", "TEXT"),
    dt.Null: ("Text", "TEXT"),
    dt.Binary: ("LargeBinary", "BLOB"),
    dt.Date: ("Date", "DATE"),
    dt.Time: ("Time", "TIME"),
    dt.Datetime: ("DateTime", "TIMESTAMP"),
    dt.Duration: ("Interval", "INTERVAL"),
}
_PLACEHOLDERS = {"qmark": "?", "format": "%s", "pyformat": "%s", "numeric": ":{}", "named": ":{}"}


def write(frame: DataFrame, keywords: dict[str, Any]) -> int:
    """Write to `keywords["table_name"]`, and return the number of rows."""
    mode, engine, connection = (keywords[k] for k in ("if_table_exists", "engine", "connection"))
    check_choice("if_table_exists", mode, ("fail", "append", "replace"))
    check_choice("engine", engine, (None, "adbc", "sqlalchemy"))
    name = connections.split_table_name(keywords["table_name"])
    options = keywords["engine_options"] or {}
    frame = with_common_types(frame)
    with ExitStack() as stack:
        if isinstance(connection, str):
            connection = stack.enter_context(
                connections.connect(connection, engine or "sqlalchemy")
            )
        if connections.is_adbc(connection):
            _write_adbc(frame, connection, name, mode, options)
        elif options:
            raise NotImplementedError("`engine_options` are supported only for ADBC")
        elif connections.is_alchemy(connection):
            _write_alchemy(frame, _transaction(stack, connection), name, mode)
        elif hasattr(connection, "cursor"):
            _write_dbapi(frame, connection, name, mode)
        else:
            raise TypeError(f"a {type(connection).__name__!r} is not a database connection")
    return frame.height


def _type_names(name: str, dtype: Any) -> tuple[str, str]:
    if dtype.base_type() not in _TYPES:
        raise InvalidOperationError(f"cannot write column {name!r} of type {dtype} to a database")
    return _TYPES[dtype.base_type()]


def _write_adbc(
    frame: DataFrame, connection: Any, name: list[str], mode: str, options: Any
) -> None:
    places = dict(zip(("db_schema_name", "catalog_name"), name[-2::-1], strict=False))
    ingestion = {"fail": "create", "append": "create_append", "replace": "replace"}[mode]
    try:
        with connection.cursor() as cursor:
            cursor.adbc_ingest(name[-1], frame.to_arrow(), mode=ingestion, **places | options)
    except BaseException:
        connection.rollback()
        raise
    connection.commit()


def _transaction(stack: ExitStack, given: Any) -> Any:
    """A connection within a transaction. One that the caller began is the caller's to end."""
    import sqlalchemy

    if isinstance(given, sqlalchemy.Engine):
        return stack.enter_context(given.begin())
    if not given.in_transaction():
        stack.enter_context(given.begin())
    return given if isinstance(given, sqlalchemy.Connection) else given.connection()


def _begin_in_sqlite(connection: Any) -> None:
    """Python's driver begins a transaction only at the first insert, after the table is dropped."""
    if connections.is_from("sqlite3", connection, "Connection") and not connection.in_transaction:
        connection.execute("BEGIN")


def _write_alchemy(frame: DataFrame, connection: Any, name: list[str], mode: str) -> None:
    import sqlalchemy

    def column(name: str, dtype: Any) -> Any:
        digits = (dtype.precision, dtype.scale) if dtype == dt.Decimal else ()
        zoned = (dtype.time_zone is not None,) if dtype == dt.Datetime else ()
        kind = getattr(sqlalchemy, _type_names(name, dtype)[0])(*digits, *zoned)
        # A key of our own, since a placeholder cannot spell every name.
        return sqlalchemy.Column(name, kind, key=keys[name])

    keys = {name: f"c{position}" for position, name in enumerate(frame.columns)}
    schema = ".".join(name[:-1]) or None
    columns = [column(*field) for field in frame.schema.items()]
    table = sqlalchemy.Table(name[-1], sqlalchemy.MetaData(), *columns, schema=schema)
    exists = sqlalchemy.inspect(connection).has_table(name[-1], schema)
    if exists and mode == "fail":
        raise ValueError(f"table {name[-1]!r} already exists; see `if_table_exists`")
    if connection.get_execution_options().get("isolation_level") != "AUTOCOMMIT":
        _begin_in_sqlite(connection.connection.dbapi_connection)
    if exists and mode == "replace":
        table.drop(connection)
    if not exists or mode == "replace":
        table.create(connection)
    for part in frame.rename(keys).iter_slices(_ROWS_AT_ONCE):
        connection.execute(table.insert(), part.to_dicts())


def _sql_type(name: str, dtype: Any, dialect: str) -> str:
    if dtype == dt.Decimal:
        return f"NUMERIC({dtype.precision}, {dtype.scale})"
    if dtype == dt.Datetime and dtype.time_zone is not None and dialect != "mysql":
        return "TIMESTAMP WITH TIME ZONE"
    return "BYTEA" if (dtype, dialect) == (dt.Binary, "postgresql") else _type_names(name, dtype)[1]


def _write_dbapi(frame: DataFrame, connection: Any, name: list[str], mode: str) -> None:
    dialect = connections.dialect_of(connection)
    driver = sys.modules.get(type(connection).__module__.partition(".")[0])
    placeholder = _PLACEHOLDERS[getattr(driver, "paramstyle", "qmark")]
    table = ".".join(connections.quoted(part, dialect) for part in name)
    columns = [connections.quoted(column, dialect) for column in frame.columns]
    types = [_sql_type(*field, dialect) for field in frame.schema.items()]
    definition = ", ".join(map("{} {}".format, columns, types))
    target = f"{table} ({', '.join(columns)})"
    target = target.replace("%", "%%") if placeholder == "%s" else target
    values = ", ".join(map(placeholder.format, range(1, frame.width + 1)))
    if dialect == "sqlite":  # It keeps these as text.
        texts = (dt.Date, dt.Time, dt.Datetime, dt.Decimal)
        frame = frame.cast({n: dt.String for n, dtype in frame.schema.items() if dtype in texts})
    try:
        _begin_in_sqlite(connection)
        with closing(connection.cursor()) as cursor:
            if mode == "replace":
                cursor.execute(f"DROP TABLE IF EXISTS {table}")
            unless = "IF NOT EXISTS " if mode == "append" else ""
            cursor.execute(f"CREATE TABLE {unless}{table} ({definition})")
            for part in frame.iter_slices(_ROWS_AT_ONCE):
                cursor.executemany(f"INSERT INTO {target} VALUES ({values})", part.rows())
    except BaseException:
        if dialect != "duckdb":  # Its cursor is a connection of its own.
            connection.rollback()
        raise
    connection.commit()
