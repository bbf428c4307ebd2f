"""Writes that happen whole or not at all, and that spare what the caller has not yet committed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from frazil.io.database import connections

# In these, dropping and creating a table are part of a transaction.
ATOMIC_DIALECTS = ("sqlite", "postgresql", "duckdb")


def alchemy_connection(stack: ExitStack, given: Any) -> Any:
    """A connection within a transaction. One that the caller began is the caller's to end."""
    import sqlalchemy

    if isinstance(given, sqlalchemy.Engine):
        return stack.enter_context(given.begin())
    if not given.in_transaction():
        stack.enter_context(given.begin())
    return given if isinstance(given, sqlalchemy.Connection) else given.connection()


def _driver_connection(connection: Any) -> Any:
    is_alchemy = connections.is_alchemy(connection)
    return connection.connection.dbapi_connection if is_alchemy else connection


def _autocommits(driver: Any, dialect: str) -> bool:
    if connections.is_adbc(driver):
        return bool(driver.adbc_connection.get_option("adbc.connection.autocommit") == "true")
    # Unless it is True or False, sqlite3 goes by `isolation_level`.
    setting = getattr(driver, "autocommit", None)
    if isinstance(setting, bool):
        return setting
    return dialect == "duckdb" or (dialect == "sqlite" and driver.isolation_level is None)


def is_in_transaction(connection: Any, dialect: str) -> bool:
    """Whether a transaction is open, or where the driver does not say, may be."""
    driver = _driver_connection(connection)
    if dialect == "duckdb":
        # It cannot be tried out, since any error ends a transaction.
        first, second = (connections.fetch(connection, "SELECT txid_current()") for _ in range(2))
        return first == second
    if dialect == "sqlite":
        return bool(getattr(driver, "in_transaction", True))
    if connections.is_adbc(driver):
        status = driver.adbc_connection.get_option("adbc.postgresql.transaction_status")
        return bool(status != "idle")
    status = getattr(getattr(driver, "info", None), "transaction_status", None)
    return not _autocommits(driver, dialect) if status is None else bool(status)


@contextmanager
def atomic(connection: Any, dialect: str) -> Iterator[None]:
    """Undo the block's work, and no other, if it fails.

    Else commit, unless the caller began a transaction explicitly: in SQLAlchemy, or on a connection
    that would commit each statement.
    """
    driver = _driver_connection(connection)
    autocommits, is_nested = _autocommits(driver, dialect), is_in_transaction(connection, dialect)
    begin: list[str] = []
    end: list[str] = []
    undo: list[str] = []
    if is_nested and dialect != "duckdb":  # DuckDB has no savepoints.
        begin, end = ["SAVEPOINT frazil_write"], ["RELEASE SAVEPOINT frazil_write"]
        undo = ["ROLLBACK TO SAVEPOINT frazil_write", *end]
    elif not is_nested:
        # sqlite3 by itself begins only at the first insert, after the table is dropped.
        begin = ["BEGIN IMMEDIATE"] if dialect == "sqlite" else ["BEGIN"] if autocommits else []
        end, undo = (["COMMIT"], ["ROLLBACK"]) if autocommits else ([], [])
    # psycopg forbids a commit within its `transaction()` blocks, which it counts here.
    is_callers = connections.is_alchemy(connection) or getattr(driver, "_num_transactions", 0) > 0

    def run(statements: list[str]) -> None:
        for statement in statements:
            connections.run(connection, statement)

    run(begin)
    try:
        yield
        run(end)
        if not autocommits and not is_callers:
            driver.commit()
    except BaseException as error:
        try:
            run(undo)
            if not autocommits and not is_nested:
                driver.rollback()
        except Exception:  # The first error says why.
            error.add_note("The whole transaction is lost, and must be rolled back.")
        raise
