"""What the kinds of connection have in common: opening one, running a query, and its rows."""

from __future__ import annotations

import importlib.util
import inspect
import itertools
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from frazil import _core
from frazil import datatypes as dt
from frazil._extras import require
from frazil.dataframe import DataFrame
from frazil.exceptions import DuplicateError
from frazil.interop import is_from
from frazil.io.plugins import stream_frames
from frazil.series import Series

_ROWS_AT_ONCE = 50_000

_DIALECTS_BY_MODULE = {
    "sqlite": "sqlite", "psycopg": "postgresql", "postgres": "postgresql", "pg8000": "postgresql",
    "duckdb": "duckdb", "mysql": "mysql", "mariadb": "mysql",
}  # fmt: skip

# By PostgreSQL's numbers for them, for the columns whose values do not tell.
_POSTGRES_TYPES: dict[int, Any] = {
    16: dt.Boolean, 17: dt.Binary, 20: dt.Int64, 21: dt.Int64, 23: dt.Int64, 25: dt.String,
    700: dt.Float64, 701: dt.Float64, 1042: dt.String, 1043: dt.String, 1082: dt.Date,
    1083: dt.Time, 1114: dt.Datetime("us"), 1184: dt.Datetime("us", "UTC"),
}  # fmt: skip


def is_alchemy(connection: object) -> bool:
    """Whether it is SQLAlchemy's engine, connection or session."""
    return any(base.__module__.startswith("sqlalchemy.") for base in type(connection).__mro__)


def is_adbc(connection: object) -> bool:
    """Whether it is ADBC's connection or cursor."""
    return is_from("adbc_driver_manager.dbapi", connection, "Connection", "Cursor")


def dialect_of(connection: Any) -> str:
    """The database's name as SQLAlchemy spells it, or "" if it is unknown."""
    if is_alchemy(connection):
        bound = connection.get_bind() if hasattr(connection, "get_bind") else connection
        return str(bound.dialect.name)
    hint = type(connection).__module__
    if hasattr(connection, "adbc_get_info"):
        hint = connection.adbc_get_info()["vendor_name"]
    return next((name for part, name in _DIALECTS_BY_MODULE.items() if part in hint.lower()), "")


def quoted(name: str, dialect: str) -> str:
    """A name as an SQL identifier."""
    mark = "`" if dialect in ("mysql", "mariadb", "bigquery") else '"'
    return mark + name.replace(mark, 2 * mark) + mark


def split_table_name(name: str) -> list[str]:
    """The parts of `catalog.schema.table`, any of which may be in double quotes."""
    parts = re.findall(r'"((?:[^"]|"")*)"|([^.]+)', name)
    if not 1 <= len(parts) <= 3:
        raise ValueError(f"{name!r} is not a table's name, with its schema and catalog at most")
    return [inner.replace('""', '"') or bare for inner, bare in parts]


@contextmanager
def connect(
    uri: str, driver: str | None, options: Mapping[str, Any] | None = None
) -> Iterator[Any]:
    """A connection by "adbc" or "sqlalchemy"; by default the first, if its driver is installed."""
    scheme, separator, rest = uri.partition("://")
    if not separator:
        raise ValueError("a database's URI starts with its kind, as in 'sqlite:///sales.db'")
    scheme = "postgresql" if scheme == "postgres" else scheme
    module = f"adbc_driver_{scheme}"
    if driver is None and module.isidentifier() and importlib.util.find_spec(module):
        driver = "adbc"
    if scheme == "sqlite" and not os.path.exists(rest[1:]) and os.path.isfile(rest):
        rest = "/" + rest  # Some spell an absolute path with three slashes, not four.
    if driver == "adbc":
        address = rest.removeprefix("/") if scheme == "sqlite" else f"{scheme}://{rest}"
        keywords = {"db_kwargs": dict(options)} if options else {}
        with require(f"{module}.dbapi", "adbc").connect(address, **keywords) as connection:
            yield connection
        return
    engine = require("sqlalchemy", "sqlalchemy").create_engine(
        f"{scheme}://{rest}", **options or {}
    )
    try:
        yield engine
    finally:
        engine.dispose()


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
        if hasattr(connection, "cursor") and dialect_of(connection) != "duckdb":
            connection = stack.enter_context(closing(connection.cursor()))
        # Drivers name this argument in many ways, and some not at all.
        parameters = [options.pop(name) for name in ("parameters", "params") if name in options]
        if dialect_of(connection) == "duckdb" and not is_adbc(connection):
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


def frames(
    result: Any, batch_size: int | None, overrides: Mapping[str, Any] | None
) -> Iterator[DataFrame]:
    """A result's rows, in one frame at least. The types of each are inferred by themselves."""
    overrides = overrides or {}
    if is_adbc(result) or hasattr(result, "to_arrow_reader"):
        stream = result.fetch_arrow() if is_adbc(result) else result.to_arrow_reader()
        for frame in stream_frames(stream):
            frame = frame.cast({name: overrides[name] for name in overrides if name in frame})
            yield from frame.iter_slices(batch_size) if batch_size and frame.height else [frame]
        return
    cursor = result.cursor if is_alchemy(result) and hasattr(result, "cursor") else result
    if is_alchemy(result) and getattr(result, "returns_rows", True):
        names = list(result.keys())
    else:
        names = [column[0] for column in getattr(cursor, "description", None) or ()]
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise DuplicateError(f"column {repeated!r} appears more than once in the query's result")
    stated = {}
    if dialect_of(cursor) == "postgresql" and hasattr(cursor, "description"):
        stated = {column[0]: _POSTGRES_TYPES.get(column[1]) for column in cursor.description or ()}
    size = batch_size or _ROWS_AT_ONCE
    parts = iter(lambda: list(result.fetchmany(size)) if names else [], [])
    for rows in itertools.chain([next(parts, [])], parts):
        tuples = map(dict.values, rows) if rows and isinstance(rows[0], dict) else rows
        columns = zip(*tuples, strict=True) if rows else [()] * len(names)
        yield DataFrame(
            [
                _column(name, values, overrides.get(name), stated.get(name))
                for name, values in zip(names, columns, strict=True)
            ]
        )


def _column(name: str, values: Sequence[Any], wanted: Any, stated: Any) -> Series:
    # Its values may be of several types: SQLite's often are.
    column = Series._wrap(_core.series_of_cells(name, values, None))
    if column.dtype == dt.Object and wanted != dt.Object:  # UUIDs, addresses and the like.
        column = Series(name, list(map(str, values))).set(column.is_null(), None)
    wanted = wanted or (stated if column.dtype in (dt.Null, dt.Datetime) else None)
    return column if wanted is None else column.cast(wanted)
