"""Reading the results of queries."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, Literal, overload

from frazil._forwarding import forwarded_to
from frazil._keywords import check_choice, refuse_unbuilt
from frazil.dataframe import DataFrame
from frazil.io.database import connections, results
from frazil.io.database.scanning import DatabaseScan
from frazil.io.options import as_list
from frazil.io.sources import Types
from frazil.lazyframe import LazyFrame


@overload
def read_database(
    query: Any,
    connection: Any,
    *,
    iter_batches: Literal[False] = ...,
    batch_size: int | None = ...,
    schema_overrides: Types = ...,
    infer_schema_length: int | None = ...,
    execute_options: dict[str, Any] | None = ...,
) -> DataFrame: ...
@overload
def read_database(
    query: Any,
    connection: Any,
    *,
    iter_batches: Literal[True],
    batch_size: int | None = ...,
    schema_overrides: Types = ...,
    infer_schema_length: int | None = ...,
    execute_options: dict[str, Any] | None = ...,
) -> Iterator[DataFrame]: ...
@overload
def read_database(
    query: Any,
    connection: Any,
    *,
    iter_batches: bool,
    batch_size: int | None = ...,
    schema_overrides: Types = ...,
    infer_schema_length: int | None = ...,
    execute_options: dict[str, Any] | None = ...,
) -> DataFrame | Iterator[DataFrame]: ...
def read_database(
    query: Any,
    connection: Any,
    *,
    iter_batches: bool = False,
    batch_size: int | None = None,
    schema_overrides: Types = None,
    infer_schema_length: int | None = 100,
    execute_options: dict[str, Any] | None = None,
) -> DataFrame | Iterator[DataFrame]:
    """A query's rows; with `iter_batches`, an iterator over frames of `batch_size` rows at most.

    `connection` is ADBC's, SQLAlchemy's or a DB-API driver's, and stays open. Types are inferred
    from all rows, whatever `infer_schema_length` says.
    """

    if isinstance(connection, str):
        raise ValueError("string URI is invalid here; call `read_database_uri` instead")
    if iter_batches and not batch_size:
        raise ValueError("`iter_batches` needs a `batch_size` above zero")
    parts = results.read(connection, query, execute_options, batch_size, schema_overrides)
    return (part for part in parts if part.height > 0) if iter_batches else results.unite(parts)


def read_database_uri(
    query: list[str] | str,
    uri: str,
    *,
    partition_on: str | None = None,
    partition_range: tuple[int, int] | None = None,
    partition_num: int | None = None,
    protocol: str | None = None,
    engine: Literal["adbc", "connectorx", "sqlalchemy"] | None = None,
    schema_overrides: Types = None,
    execute_options: dict[str, Any] | None = None,
    pre_execution_query: str | list[str] | None = None,
) -> DataFrame:
    """The rows of one query or several, from the database at `uri`, over one connection."""

    check_choice("engine", engine, (None, "adbc", "connectorx", "sqlalchemy"))
    refuse_unbuilt("read_database_uri", partition_range=partition_range is not None)
    if not isinstance(uri, str):
        raise TypeError(f"`uri` must be a str, not {type(uri).__name__!r}; see `read_database`")
    with ExitStack() as stack:
        driver = None if engine == "connectorx" else engine
        connection = stack.enter_context(connections.connect(uri, driver))
        if connections.is_alchemy(connection):
            connection = stack.enter_context(connection.connect())
        for statement in as_list(pre_execution_query):
            connections.run(connection, statement)
        return results.unite(
            part
            for each in as_list(query)
            for part in results.read(
                connection, each, execute_options, None, schema_overrides, by_uri=True
            )
        )


def _scan(keywords: dict[str, Any]) -> LazyFrame:

    check_choice("source_type", keywords["source_type"], ("auto", "table", "query"))
    check_choice("consistency", keywords["consistency"], ("none", "snapshot"))
    partition_on = keywords["partition_on"]
    refuse_unbuilt(
        "scan_database",
        driver=keywords["driver"] not in (None, "adbc", "sqlalchemy"),
        credential_provider=keywords["credential_provider"],
        partition_on=not isinstance(partition_on, (str, type(None)))
        or partition_on not in (None, "auto"),
        partition_num=keywords["partition_num"] is not None,
        partition_range=keywords["partition_range"],
        partition_predicates=keywords["partition_predicates"],
    )
    return DatabaseScan(keywords).query()


@forwarded_to(_scan)
def scan_database(
    source: str,
    connection: Any,
    *,
    params: Sequence[Any] | Mapping[str, Any] | None = None,
    source_type: Literal["auto", "table", "query"] = "auto",
    driver: str | None = None,
    dialect: str | None = None,
    connect_options: Mapping[str, Any] | None = None,
    execute_options: Mapping[str, Any] | None = None,
    credential_provider: Callable[[], Any] | None = None,
    schema: Types = None,
    schema_overrides: Types = None,
    partition_on: Any = "auto",
    partition_num: int | None = None,
    partition_range: tuple[Any, Any] | None = None,
    partition_predicates: Sequence[str] | None = None,
    order_by: str | Sequence[str] | None = None,
    consistency: Literal["none", "snapshot"] = "none",
    max_connections: int | None = None,
    batch_size: int | None = None,
    pushdown: bool = True,
) -> LazyFrame:
    """A query over a table or an SQL query, to which columns, simple filters and limits are sent.

    `connection` is a URI, a connection, or a function that opens one. Each run is one statement.
    """
