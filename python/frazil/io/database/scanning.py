"""A table or query as a lazy source, with what it can take of a query written into its SQL."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, closing, nullcontext
from datetime import date
from typing import Any

from frazil import _core
from frazil import datatypes as dt
from frazil.dataframe import DataFrame
from frazil.datatypes.parse import has_open_decimal
from frazil.exceptions import SchemaError
from frazil.expr import Expr
from frazil.io.conditions import Condition, translate
from frazil.io.database import connections, results
from frazil.io.options import as_list
from frazil.io.plugins import register_io_source
from frazil.lazyframe import LazyFrame
from frazil.storage.credentials import Login

_SAMPLE_ROWS = 1000
_DIALECTS_WITH_LIMIT = ("sqlite", "postgresql", "duckdb", "mysql", "mariadb")
_OPERATORS = {"eq": "=", "ne": "<>", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "is_in": "IN"}
_QUERY_START = re.compile(
    r"""\(|--|/\*|(select|with|values|table|from|pivot|unpivot|describe|summarize|show)[\s(*"']""",
    re.IGNORECASE,
)
# PostgreSQL's types whose values are here what they are there. A char(n) ignores its padding, a
# JSON null is no NULL, and many others are compared as something else than their text.
_PLAIN_POSTGRES_TYPES = frozenset({
    "smallint", "integer", "bigint", "date", "text", "character varying", "uuid", "boolean", "real",
    "double precision", "numeric", "bytea", "timestamp without time zone",
    "timestamp with time zone",
})  # fmt: skip


class DatabaseScan:
    """The arguments of `scan_database`. Stored plans hold its attributes, and name `_read`."""

    # The columns whose tests mean the same in the database. They are found for the first filter.
    _testable: frozenset[str] | None = None
    _escapes: Mapping[int, str] = {}

    def __init__(self, keywords: dict[str, Any]) -> None:
        self._keywords = keywords
        self._overrides = dict(keywords["schema_overrides"] or {})
        self._options = dict(keywords["execute_options"] or {})
        if keywords["params"] is not None:
            self._options["parameters"] = keywords["params"]
        source, kind = keywords["source"], keywords["source_type"]
        text = source.strip().rstrip(";")
        with self._connect() as connection:
            self._dialect = keywords["dialect"] or connections.dialect_of(connection)
            self._escapes = connections.placeholder_escapes(connection, self._options)
            if kind == "query" or (kind == "auto" and _QUERY_START.match(text)):
                self._source = f"({text}\n) scanned"  # It may end in a comment.
            else:
                self._source = self._table_name(connection, text)
            stored = keywords["schema"] or self._discover(connection)
        types = dict(stored) | self._overrides
        if any(has_open_decimal(dt.parse_dtype(dtype)) for dtype in types.values()):
            raise TypeError("a scan needs the scale of a Decimal: give one, as in `Decimal(38, 2)`")
        self._schema = DataFrame(schema=types).schema

    def __getstate__(self) -> dict[str, Any]:
        given, options = self._keywords["connection"], self._keywords["connect_options"]
        login = Login(given, options) if isinstance(given, str) else given
        keywords = self._keywords | {"connection": login, "connect_options": None}
        return vars(self) | {"_keywords": keywords}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if isinstance(login := self._keywords["connection"], Login):
            self._keywords |= {"connection": login.uri, "connect_options": login.options}

    def _table_name(self, connection: Any, text: str) -> str:
        """Spelled as `write_database` spells it through this connection."""
        name = connections.split_table_name(text)
        if not connections.is_alchemy(connection) or self._dialect in _DIALECTS_WITH_LIMIT:
            return connections.qualified(name, self._dialect)
        preparer = connections.alchemy_dialect(connection).identifier_preparer
        return ".".join(map(preparer.quote, name))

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
        return connections.quoted(name, self._dialect).translate(self._escapes)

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
            # SQLite takes a name in double quotes that it does not know for a constant.
            marks = "mysql" if self._dialect == "sqlite" else self._dialect
            keys = ", ".join(connections.quoted(name, marks) for name in order)
            sql += f" ORDER BY {keys.translate(self._escapes)}"
        if limit is not None and self._dialect in _DIALECTS_WITH_LIMIT:
            sql += f" LIMIT {limit}"
        by_uri = isinstance(self._keywords["connection"], str)
        return results.read(connection, sql, self._options, batch_size, self._overrides, by_uri)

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
        with self._connect() as connection:
            if predicate is not None and self._testable is None:
                self._testable = self._find_testable(connection)
            where = translate(
                predicate, self._schema, self._spell, "({} AND {})".format, "({} OR {})".format
            )
            size = self._keywords["batch_size"] or size
            for frame in self._frames(connection, columns, where, n_rows, size):
                self._check_types(frame)
                yield frame

    def _find_testable(self, connection: Any) -> frozenset[str]:
        stored = self._discover(connection) if self._keywords["schema"] else self._schema
        names = [
            name
            for name, dtype in self._schema.items()
            if name not in self._overrides and _is_same_kind(dtype, stored.get(name))
        ]
        if self._dialect != "postgresql" or not names:
            return frozenset(names)
        # The outer join gives a row to ask about, and reads none of the source.
        kinds = ", ".join(
            f"pg_typeof(unread.{self._quoted(name)})::text AS c{i}" for i, name in enumerate(names)
        )
        unread = f"(SELECT * FROM {self._source} LIMIT 0) unread"
        sql = f"SELECT {kinds} FROM (SELECT 1) one LEFT JOIN {unread} ON true"
        found = results.unite(results.read(connection, sql, self._options, None, None)).row(0)
        pairs = zip(names, found, strict=True)
        return frozenset(name for name, kind in pairs if kind in _PLAIN_POSTGRES_TYPES)

    def _check_types(self, frame: DataFrame) -> None:
        """A cast to the given types, or to those of the first rows, must not change a value."""
        for column in (column for column in frame if column.name in self._schema):
            known = self._schema[column.name]
            if self._keywords["schema"] is not None:
                results.check_digits_stay(column, known)
                continue
            if column.count() > 0 and _core.supertype([known, column.dtype]) != known:
                raise SchemaError(
                    f"column {column.name!r} was {known} in the first rows, but later is "
                    f"{column.dtype}; pass `schema_overrides`"
                )
            results.check_fits(column, known)

    def _spell(self, condition: Condition) -> str | None:
        if condition.column not in (self._testable or ()):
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
        listed = ", ".join(map(str, literals))
        test = f"{_OPERATORS[condition.test]} {f'({listed})' if is_list else listed}"
        if self._schema[condition.column] != dt.String:
            return f"{column} {test}"
        if self._dialect == "sqlite":  # It spells the numbers among text in its own way.
            return f"(typeof({column}) <> 'text' OR CAST({column} AS TEXT) {test})"
        # It may be stored as something else, such as a UUID.
        is_known = self._dialect in ("postgresql", "duckdb")
        return f"CAST({column} AS TEXT) {test}" if is_known else None

    def _literal(self, value: object, test: str) -> str | None:
        if type(value) is int:
            return str(value)
        if type(value) is date and self._dialect in ("postgresql", "duckdb", "mysql"):
            return f"DATE '{value}'"
        # Collations order text in their own ways, and dialects escape it in theirs.
        is_plain = isinstance(value, str) and re.fullmatch(r"[\w ./-]+", value, re.ASCII)
        return f"'{value}'" if is_plain and test in ("eq", "is_in") else None


def _is_same_kind(wanted: Any, stored: Any) -> bool:
    """Whether a cast from one to the other keeps what a test would find."""
    return stored is not None and (wanted == stored or wanted.is_integer() and stored.is_integer())
