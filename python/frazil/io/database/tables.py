"""Which table a name means in SQLite, PostgreSQL and DuckDB, and the types that it declares.

DROP looks for a bare name in several schemas, where CREATE uses one. So a write names its schema.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from frazil.exceptions import ColumnNotFoundError, DuplicateError
from frazil.io.database import connections

_TEMPORARY = {"sqlite": ["temp"], "postgresql": ["pg_temp"], "duckdb": ["temp", "main"]}


class Table(NamedTuple):
    """`declared` has each column's type as the database spells it, if the table exists."""

    name: list[str]
    declared: dict[str, str]
    is_temporary: bool = False

    def exists_error(self) -> ValueError:
        """For a write that may not touch an existing table."""
        return ValueError(f"table {self.name[-1]!r} already exists; see `if_table_exists`")

    def check_takes(self, columns: list[str], mode: str, ignores_case: bool) -> None:
        """Raise if the database is sure to refuse a write of these columns."""
        fold = str.lower if ignores_case else str
        if len(set(map(fold, columns))) < len(columns):
            raise DuplicateError("the database needs names that differ in more than their case")
        if self.declared and mode == "fail":
            raise self.exists_error()
        known = set(map(fold, self.declared))
        for name in columns if known and mode == "append" else ():
            if fold(name) not in known:
                raise ColumnNotFoundError(f"table {self.name[-1]!r} has no column {name!r}")


def locate(connection: Any, dialect: str, name: list[str], is_append: bool) -> Table:
    """A bare name means a temporary table if there is one, and else one in the current schema.

    Failing both, an append goes to the table that a query would read, which a new one would hide.
    """
    if len(name) > 1:
        return Table(name, _declared(connection, dialect, name))
    temporary = _TEMPORARY[dialect] + name
    if declared := _declared(connection, dialect, temporary):
        return Table(temporary, declared, is_temporary=True)
    current, *others = _schemas(connection, dialect) or [[]]
    for schema in [current, *others] if is_append else [current]:
        if declared := _declared(connection, dialect, schema + name):
            return Table(schema + name, declared)
    return Table(current + name, {})


def _schemas(connection: Any, dialect: str) -> list[list[str]]:
    """Those in which a query looks, from the current one on. DuckDB's `USE` chooses just one."""
    query = {
        "sqlite": "SELECT name FROM pragma_database_list WHERE name <> 'temp' ORDER BY seq",
        "postgresql": "SELECT unnest(current_schemas(false))::text",
        "duckdb": "SELECT current_database(), current_schema()",
    }[dialect]
    return list(map(list, connections.fetch(connection, query)))


def _declared(connection: Any, dialect: str, name: list[str]) -> dict[str, str]:
    *schema, table = (connections.literal(part, dialect) for part in name)
    if dialect == "sqlite":
        query = f"SELECT name, type FROM pragma_table_info({', '.join([table, *schema[-1:]])})"
    elif dialect == "postgresql":
        whole = connections.literal(connections.qualified(name, dialect), dialect)
        query = (
            "SELECT attname::text, format_type(atttypid, atttypmod) FROM pg_attribute "
            f"WHERE attrelid = to_regclass({whole}) AND attnum > 0 AND NOT attisdropped"
        )
    else:
        # One qualifier is a schema or a database.
        places = (
            [schema] if len(schema) == 2 else [["current_database()", *schema], [*schema, "'main'"]]
        )
        listed = ", ".join("(lower({}), lower({}))".format(*place) for place in places)
        query = (
            "SELECT column_name, data_type FROM duckdb_columns() "
            "SEMI JOIN duckdb_tables() USING (table_oid) "
            f"WHERE (lower(database_name), lower(schema_name)) IN ({listed}) "
            f"AND lower(table_name) = lower({table})"
        )
    return dict(connections.fetch(connection, query))
