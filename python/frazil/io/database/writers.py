"""The statements that drop, create and fill a table, for each kind of connection but ADBC's."""

from __future__ import annotations

import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from typing import Any

from frazil import datatypes as dt
from frazil.dataframe import DataFrame
from frazil.exceptions import InvalidOperationError
from frazil.io.database import connections, stored_values, tables, transactions
from frazil.schema import Schema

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


def _type_names(name: str, dtype: Any) -> tuple[str, str]:
    if dtype.base_type() not in _TYPES:
        raise InvalidOperationError(f"cannot write column {name!r} of type {dtype} to a database")
    return _TYPES[dtype.base_type()]


class Writer:
    """Writes through a DB-API connection."""

    def __init__(
        self, schema: Schema, parts: Iterable[DataFrame], connection: Any, dialect: str
    ) -> None:
        self._schema, self._parts = schema, parts
        self._connection, self._dialect = connection, dialect
        self._columns = [connections.quoted(column, dialect) for column in schema]
        self._types = [self._sql_type(*field) for field in schema.items()]

    def write(self, table: tables.Table, mode: str) -> None:
        if self._dialect not in transactions.ATOMIC_DIALECTS:
            self._write_in_steps(table, mode)
            return
        if mode == "replace":
            self._drop(table)
        if mode != "append" or not table.declared:
            self._create(table, may_exist=mode == "append")
        self._insert(table)

    def _write_in_steps(self, table: tables.Table, mode: str) -> None:
        """Where no rollback brings a table back, it is dropped only once the new rows are in."""
        filled = table
        if mode == "replace":
            filled = tables.Table([*table.name[:-1], f"frazil_{uuid.uuid4().hex[:12]}"], {})
        self._create(filled, may_exist=mode == "append")
        try:
            self._insert(filled)
            if mode == "replace":
                self._drop(table)
        except BaseException:
            with suppress(Exception):
                self._end("rollback")
                if mode != "append":
                    self._drop(filled)
                    self._end("commit")
            raise
        if mode == "replace":
            self._create(table, may_exist=False)
            self._run(f"INSERT INTO {self._name(table)} SELECT * FROM {self._name(filled)}")
            self._drop(filled)
        self._end("commit")

    def _end(self, how: str) -> None:
        getattr(self._connection, how)()

    def _run(self, statement: str) -> None:
        connections.run(self._connection, statement)

    def _name(self, table: tables.Table) -> str:
        return connections.qualified(table.name, self._dialect)

    def _drop(self, table: tables.Table) -> None:
        self._run(f"DROP TABLE IF EXISTS {self._name(table)}")

    def _create(self, table: tables.Table, may_exist: bool) -> None:
        definition = ", ".join(map("{} {}".format, self._columns, self._types))
        kind = "TEMPORARY TABLE" if table.is_temporary else "TABLE"
        unless = "IF NOT EXISTS " if may_exist else ""
        self._run(f"CREATE {kind} {unless}{self._name(table)} ({definition})")

    def _sql_type(self, name: str, dtype: Any) -> str:
        if dtype == dt.Decimal:
            return f"NUMERIC({dtype.precision}, {dtype.scale})"
        if self._dialect == "mysql" and dtype in (dt.Datetime, dt.Time):
            return "TIME(6)" if dtype == dt.Time else "DATETIME(6)"  # Or it rounds to seconds.
        if dtype == dt.Datetime and dtype.time_zone is not None:
            return "TIMESTAMP WITH TIME ZONE"
        if dtype == dt.Datetime("ns"):
            return "TIMESTAMP_NS"
        is_bytea = (dtype, self._dialect) == (dt.Binary, "postgresql")
        return "BYTEA" if is_bytea else _type_names(name, dtype)[1]

    def _insert(self, table: tables.Table) -> None:
        placeholder = _PLACEHOLDERS[connections.parameter_style(self._connection)]
        target = f"{self._name(table)} ({', '.join(self._columns)})"
        target = target.replace("%", "%%") if placeholder == "%s" else target
        values = ", ".join(map(placeholder.format, range(1, len(self._schema) + 1)))
        as_text = (dt.Date, dt.Time, dt.Datetime, dt.Decimal) if self._dialect == "sqlite" else ()
        with closing(self._connection.cursor()) as cursor:
            for part in self._slices():
                texts = (stored_values.as_sqlite_text(c) for c in part if c.dtype in as_text)
                rows = part.with_columns(texts).rows()
                cursor.executemany(f"INSERT INTO {target} VALUES ({values})", rows)

    def _slices(self) -> Iterator[DataFrame]:
        for part in self._parts:
            yield from part.iter_slices(_ROWS_AT_ONCE)


class DuckDbWriter(Writer):
    """Uses no cursor, which would be another connection with its own schema and transaction."""

    def _insert(self, table: tables.Table) -> None:
        view = f"frazil_{uuid.uuid4().hex}"
        columns = ", ".join(self._columns)
        try:
            for part in self._parts:
                self._connection.register(view, part)
                self._run(f"INSERT INTO {self._name(table)} ({columns}) SELECT * FROM {view}")
        except BaseException:
            # Without savepoints, only this keeps the caller from committing a part of the rows.
            with suppress(Exception):
                connections.fetch(self._connection, "SELECT error('the write was stopped')")
            raise
        finally:
            with suppress(Exception):  # After an error, the rollback takes it away.
                self._connection.unregister(view)


class AlchemyWriter(Writer):
    """Leaves the SQL, and the end of the transaction, to SQLAlchemy."""

    def _table(self, table: tables.Table) -> Any:
        import sqlalchemy
        from sqlalchemy.dialects import mysql

        def column(position: int, name: str, dtype: Any) -> Any:
            digits = (dtype.precision, dtype.scale) if dtype == dt.Decimal else ()
            zoned = (dtype.time_zone is not None,) if dtype == dt.Datetime else ()
            kind = getattr(sqlalchemy, _type_names(name, dtype)[0])(*digits, *zoned)
            if dtype in (dt.Datetime, dt.Time):
                precise: Any = mysql.TIME if dtype == dt.Time else mysql.DATETIME
                kind = kind.with_variant(precise(fsp=6), "mysql", "mariadb")
            # A key of our own, since a placeholder cannot spell every name.
            return sqlalchemy.Column(name, kind, key=f"c{position}")

        columns = [column(i, *field) for i, field in enumerate(self._schema.items())]
        schema = ".".join(table.name[:-1]) or None
        return sqlalchemy.Table(table.name[-1], sqlalchemy.MetaData(), *columns, schema=schema)

    def _exists(self, table: tables.Table) -> bool:
        import sqlalchemy

        inspector = sqlalchemy.inspect(self._connection)
        return bool(inspector.has_table(table.name[-1], ".".join(table.name[:-1]) or None))

    def _end(self, how: str) -> None:
        pass

    def _name(self, table: tables.Table) -> str:
        return str(self._connection.dialect.identifier_preparer.format_table(self._table(table)))

    def _drop(self, table: tables.Table) -> None:
        if table.is_temporary or self._exists(table):
            self._table(table).drop(self._connection)

    def _create(self, table: tables.Table, may_exist: bool) -> None:
        if table.is_temporary or not self._exists(table):
            self._table(table).create(self._connection)
        elif not may_exist:
            raise table.exists_error()

    def _insert(self, table: tables.Table) -> None:
        keys = {name: f"c{position}" for position, name in enumerate(self._schema)}
        statement = self._table(table).insert()
        for part in self._slices():
            self._connection.execute(statement, part.rename(keys).to_dicts())
