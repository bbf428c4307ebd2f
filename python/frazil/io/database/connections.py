"""What the kinds of connection have in common: opening one, and running a statement."""

from __future__ import annotations

import errno
import importlib.util
import inspect
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from typing import Any
from urllib.parse import unquote, urlsplit

from frazil._extras import require
from frazil.interop import is_from
from frazil.storage.credentials import hidden_in_errors

_DIALECTS_BY_MODULE = {
    "sqlite": "sqlite", "psycopg": "postgresql", "postgres": "postgresql", "pg8000": "postgresql",
    "duckdb": "duckdb", "mysql": "mysql", "mariadb": "mysql",
}  # fmt: skip


def is_alchemy(connection: object) -> bool:
    """Whether it is SQLAlchemy's engine, connection or session."""
    return any(base.__module__.startswith("sqlalchemy.") for base in type(connection).__mro__)


def is_adbc(connection: object) -> bool:
    """Whether it is ADBC's connection or cursor."""
    return is_from("adbc_driver_manager.dbapi", connection, "Connection", "Cursor")


def alchemy_dialect(connection: Any) -> Any:
    """Of SQLAlchemy's engine, connection or session."""
    return (connection.get_bind() if hasattr(connection, "get_bind") else connection).dialect


def dialect_of(connection: Any) -> str:
    """The database's name as SQLAlchemy spells it, or "" if it is unknown."""
    if is_from("adbc_driver_manager.dbapi", connection, "Cursor"):
        connection = connection.connection
    if is_alchemy(connection):
        return str(alchemy_dialect(connection).name)
    # A subclass may be from any module, so the driver's own class comes first.
    hints = [base.__module__ for base in reversed(type(connection).__mro__)]
    if hasattr(connection, "adbc_get_info"):
        hints = [connection.adbc_get_info()["vendor_name"].lower()]
    known = _DIALECTS_BY_MODULE.items()
    return next((name for hint in hints for part, name in known if part in hint), "")


def parameter_style(connection: Any) -> str:
    """How its driver spells a placeholder, by DB-API's name for that."""
    if is_alchemy(connection):
        return str(alchemy_dialect(connection).paramstyle)
    modules = (base.__module__.partition(".")[0] for base in type(connection).__mro__)
    styles = (getattr(sys.modules.get(module), "paramstyle", None) for module in modules)
    return next(filter(None, styles), "qmark")


def placeholder_escapes(connection: Any, options: Mapping[str, Any]) -> dict[int, str]:
    """For `str.translate`: what `execute` takes for a placeholder even in a quoted name."""
    parameters = options.get("parameters", options.get("params"))
    if is_alchemy(connection) and isinstance(parameters, Mapping):
        return {ord(":"): "\\:"}
    has_percents = bool(parameters) and parameter_style(connection) in ("format", "pyformat")
    return {ord("%"): "%%"} if has_percents else {}


def quoted(name: str, dialect: str) -> str:
    """A name as an SQL identifier."""
    mark = "`" if dialect in ("mysql", "mariadb", "bigquery") else '"'
    return mark + name.replace(mark, 2 * mark) + mark


def qualified(name: list[str], dialect: str) -> str:
    """The parts of a table's name as SQL."""
    return ".".join(quoted(part, dialect) for part in name)


def literal(text: str, dialect: str) -> str:
    """Text as a constant of SQLite, DuckDB or PostgreSQL."""
    body = text.replace("'", "''")
    return "E'" + body.replace("\\", "\\\\") + "'" if dialect == "postgresql" else f"'{body}'"


def split_table_name(name: str) -> list[str]:
    """The parts of `catalog.schema.table`, any of which may be in double quotes."""
    parts = re.findall(r'"((?:[^"]|"")*)"|([^.]+)', name)
    if not 1 <= len(parts) <= 3:
        raise ValueError(f"{name!r} is not a table's name, with its schema and catalog at most")
    return [inner.replace('""', '"') or bare for inner, bare in parts]


@contextmanager
def connect(
    uri: str, driver: str | None, options: Mapping[str, Any] | None = None, creates: bool = False
) -> Iterator[Any]:
    """A connection by "adbc" or "sqlalchemy"; by default the first, if its driver is installed.

    SQLite's default is Python's own driver: ADBC's fixes a column's type by its first rows.
    A SQLite file that is missing is an error, unless it `creates` one.
    """
    with hidden_in_errors(uri, options), _open(uri, driver, options, creates) as connection:
        yield connection


def _sqlite_name(rest: str, creates: bool) -> tuple[str, str]:
    """The name for SQLite itself and the query, from what follows "://".

    Drivers disagree on escapes, so they are undone here; in a "file:" name SQLite does that.
    """
    spelled, _, query = rest.partition("?")
    name = spelled.removeprefix("/")
    if name.startswith("file:"):
        path = unquote(urlsplit(name).path)
    else:
        name = path = unquote(name)
        if not os.path.exists(path) and os.path.isfile(unquote(spelled)):
            # Some spell an absolute path with three slashes, not four.
            name = path = unquote(spelled)
    is_file = path not in ("", ":memory:") and not re.search("mode=memory|vfs=memdb", query)
    if is_file and not creates and not os.path.exists(path):
        raise FileNotFoundError(errno.ENOENT, "No such SQLite database", path)
    return name, query


@contextmanager
def _open(
    uri: str, driver: str | None, options: Mapping[str, Any] | None, creates: bool
) -> Iterator[Any]:
    scheme, separator, rest = uri.partition("://")
    if not separator:
        raise ValueError("a database's URI starts with its kind, as in 'sqlite:///sales.db'")
    scheme = "postgresql" if scheme == "postgres" else scheme
    module = f"adbc_driver_{scheme}"
    address = f"{scheme}://{rest}"
    if is_sqlite := scheme in ("sqlite", "sqlite+pysqlite"):
        name, query = _sqlite_name(rest, creates)
        takes_query = name.startswith("file:") or not query
        if driver == "adbc" and not takes_query:
            raise ValueError("ADBC takes SQLite's parameters only as in 'sqlite:///file:a.db?...'")
        address = f"{name}?{query}" if query else name
        if scheme == "sqlite" and driver is None and not options and takes_query:
            import sqlite3

            with closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as connection:
                yield connection
            return
    elif driver is None and module.isidentifier() and importlib.util.find_spec(module):
        driver = "adbc"
    if driver == "adbc":
        keywords = {"db_kwargs": dict(options)} if options else {}
        with require(f"{module}.dbapi", "adbc").connect(address, **keywords) as connection:
            yield connection
        return
    if scheme.partition("+")[0] == "postgresql":
        options = {"json_deserializer": _json_text, **(options or {})}
    sqlalchemy = require("sqlalchemy", "sqlalchemy")
    url = sqlalchemy.make_url(f"{scheme}://{rest}")
    if is_sqlite and name:
        url = url.set(database=name)
        url = url.update_query_dict({"uri": "true"}) if name.startswith("file:") else url
    engine = sqlalchemy.create_engine(url, **options or {})
    try:
        yield engine
    finally:
        engine.dispose()


def _json_text(document: str | bytes) -> str:
    """JSON stays text, as it does through ADBC."""
    return document if isinstance(document, str) else str(document, "utf-8")


@contextmanager
def execute(connection: Any, query: Any, options: Mapping[str, Any] | None) -> Iterator[Any]:
    """The cursor or result with the query's rows. What was opened for it is then closed."""
    options = dict(options or {})
    if inspect.iscoroutinefunction(getattr(connection, "execute", None)) or is_from(
        "sqlalchemy.ext.asyncio", connection, "AsyncEngine", "async_sessionmaker"
    ):
        raise NotImplementedError("asynchronous connections are not supported yet")
    with ExitStack() as stack:
        if is_alchemy(connection):
            yield stack.enter_context(_execute_alchemy(stack, connection, query, options))
            return
        if not hasattr(connection, "cursor") and not hasattr(connection, "execute"):
            raise TypeError(f"a {type(connection).__name__!r} is not a database connection")
        # DuckDB's cursor is another connection, without this one's temporary tables.
        is_duckdb = not is_adbc(connection) and dialect_of(connection) == "duckdb"
        if hasattr(connection, "cursor") and not is_duckdb:
            connection = stack.enter_context(closing(connection.cursor()))
        # Drivers name this argument in many ways, and some not at all.
        parameters = [options.pop(name) for name in ("parameters", "params") if name in options]
        if is_duckdb:
            yield connection.sql(query, params=next(iter(parameters), None), **options)
            return
        connection.execute(query, *parameters, **options)
        yield connection


def _execute_alchemy(stack: ExitStack, connection: Any, query: Any, options: dict[str, Any]) -> Any:
    import sqlalchemy

    if isinstance(connection, sqlalchemy.Engine):
        connection = stack.enter_context(connection.connect())
    elif not hasattr(connection, "execute"):
        connection = stack.enter_context(connection())  # It makes sessions.
    parameters = options.pop("parameters", options.pop("params", None))
    if isinstance(query, str) and not isinstance(parameters, Mapping):
        if not isinstance(connection, sqlalchemy.Connection):
            connection = connection.connection()
        if parameters is None:
            # Or some drivers would take a "%" in the query for a placeholder.
            options["execution_options"] = {
                "no_parameters": True,
                **options.get("execution_options", {}),
            }
        return connection.exec_driver_sql(query, parameters and tuple(parameters), **options)
    query = sqlalchemy.text(query) if isinstance(query, str) else query
    return connection.execute(query, parameters, **options)


def run(connection: Any, statement: str) -> None:
    """Run a statement that has no result."""
    with execute(connection, statement, None):
        pass


def fetch(connection: Any, query: str) -> list[tuple[Any, ...]]:
    """The few rows of a query about the database itself."""
    with execute(connection, query, None) as result:
        return [tuple(row.values() if isinstance(row, dict) else row) for row in result.fetchall()]
