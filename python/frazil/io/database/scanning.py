"""A table or query as a lazy source, with what it can take of a query written into its SQL."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from datetime import date
from typing import Any

from frazil import _core
from frazil import datatypes as dt
from frazil.dataframe import DataFrame
from frazil.exceptions import SchemaError
from frazil.expr import Expr
from frazil.io.conditions import Condition, translate
from frazil.io.database import connections
from frazil.io.options import as_list
from frazil.io.plugins import register_io_source
from frazil.lazyframe import LazyFrame

_SAMPLE_ROWS = 1000
_DIALECTS_WITH_LIMIT = ("sqlite", "postgresql", "duckdb", "mysql", "mariadb")
_OPERATORS = {"eq": "=", "ne": "<>", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "is_in": "IN"}
_TABLE_NAME = r'(\w+|"([^"]|"")+")(\.(\w+|"([^"]|"")+"))*'


class DatabaseScan:
    """The arguments of `scan_database`."""

    def __init__(self, keywords: dict[str, Any]) -> None:
        self._keywords = keywords
        self._overrides = dict(keywords["schema_overrides"] or {})
        self._options = dict(keywords["execute_options"] or {})
        if keywords["params"] is not None:
            self._options["parameters"] = keywords["params"]
        source = keywords["source"].strip().rstrip(";")
        is_name = re.fullmatch(_TABLE_NAME, source) is not None
        with self._connect() as connection:
            self._dialect = keywords["dialect"] or connections.dialect_of(connection)
            if keywords["source_type"] == "table" and not is_name:
                source, is_name = self._quoted(source), True
            # A query may end in a comment.
            is_table = is_name and keywords["source_type"] != "query"
            self._source = source if is_table else f"({source}\n) scanned"
            stored = keywords["schema"] or self._discover(connection)
        self._schema = DataFrame(schema=dict(stored) | self._overrides).schema

    def query(self) -> LazyFrame:
        """The LazyFrame that reads it."""
        return register_io_source(self._read, schema=self._schema, explain_name="database")

    def _connect(self) -> AbstractContextManager[Any]:
        given = self._keywords["connection"]
        if isinstance(given, str):
            return connections.connect(
                given, self._keywords["driver"], self._keywords["connect_options"]
            )
        is_open = hasattr(given, "cursor") or hasattr(given, "execute") or not callable(given)
        return nullcontext(given) if is_open else closing(given())

    def _quoted(self, name: str) -> str:
        return connections.quoted(name, self._dialect)

    def _frames(
        self,
        connection: Any,
        columns: list[str] | None,
        where: str | None,
        limit: int | None,
        batch_size: int | None,
    ) -> Iterator[DataFrame]:
        sql = f"SELECT {', '.join(map(self._quoted, columns or ())) or '*'} FROM {self._source}"
        if where is not None:
            sql += f" WHERE {where}"
        if order := as_list(self._keywords["order_by"]):
            sql += f" ORDER BY {', '.join(map(self._quoted, order))}"
        if limit is not None and self._dialect in _DIALECTS_WITH_LIMIT:
            sql += f" LIMIT {limit}"
        with connections.execute(connection, sql, self._options) as result:
            yield from connections.frames(result, batch_size, self._overrides)

    def _discover(self, connection: Any) -> dict[str, Any]:
        """Not every driver states its types, so they come from the first rows."""

        def sample(columns: list[str] | None, where: str | None) -> DataFrame:
            parts: Any = self._frames(connection, columns, where, _SAMPLE_ROWS, _SAMPLE_ROWS)
            with closing(parts):
                first: DataFrame = next(parts)
                return first

        types = {}
        for column in sample(None, None):
            if column.count() == 0 and (column.dtype == dt.Null or self._dialect == "sqlite"):
                column = sample(
                    [column.name], f"{self._quoted(column.name)} IS NOT NULL"
                ).to_series()
            types[column.name] = dt.String if column.dtype == dt.Null else column.dtype
        return types

    def _read(
        self,
        columns: list[str] | None,
        predicate: Expr | None,
        n_rows: int | None,
        size: int | None,
    ) -> Iterator[DataFrame]:
        if not self._keywords["pushdown"]:
            columns = predicate = n_rows = None
        where = translate(
            predicate, self._schema, self._spell, "({} AND {})".format, "({} OR {})".format
        )
        with self._connect() as connection:
            size = self._keywords["batch_size"] or size
            for frame in self._frames(connection, columns, where, n_rows, size):
                self._check_types(frame)
                yield frame

    def _check_types(self, frame: DataFrame) -> None:
        """A cast to the types of the first rows must not change a later value."""
        for column in frame if self._keywords["schema"] is None else ():
            known = self._schema[column.name]
            if column.count() > 0 and _core.supertype([known, column.dtype]) != known:
                raise SchemaError(
                    f"column {column.name!r} was {known} in the first rows, but later is "
                    f"{column.dtype}; pass `schema_overrides`"
                )

    def _spell(self, condition: Condition) -> str | None:
        if condition.column in self._overrides:
            return None
        column = self._quoted(condition.column)
        if condition.test in ("is_null", "is_not_null"):
            return f"{column} {condition.test.upper().replace('_', ' ')}"
        is_list = condition.test == "is_in"
        literals = [
            self._literal(v, condition.test)
            for v in (condition.value if is_list else [condition.value])
        ]
        if None in literals:
            return None
        if self._schema[condition.column] == dt.String and self._dialect in (
            "postgresql",
            "sqlite",
        ):
            # It may be stored as something else, such as a UUID.
            column = f"CAST({column} AS TEXT)"
        listed = ", ".join(map(str, literals))
        return f"{column} {_OPERATORS[condition.test]} {f'({listed})' if is_list else listed}"

    def _literal(self, value: object, test: str) -> str | None:
        if type(value) is int:
            return str(value)
        if type(value) is date and self._dialect in ("postgresql", "duckdb", "mysql"):
            return f"DATE '{value}'"
        # Collations order text in their own ways, and dialects escape it in theirs.
        is_plain = isinstance(value, str) and re.fullmatch(r"[\w ./-]+", value, re.ASCII)
        return f"'{value}'" if is_plain and test in ("eq", "is_in") else None
