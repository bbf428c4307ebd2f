"""The methods of LazyFrame that need an optional library."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

from frazil._extras import require
from frazil._forwarding import forwarded_to
from frazil.dataframe import DataFrame
from frazil.dataframe.ecosystem import DeltaMode, IcebergMode
from frazil.lazyframe.options import EngineType, QueryOptFlags
from frazil.lazyframe.running import Progress
from frazil.storage.files import StorageOptions


def _sink_database(keywords: dict[str, Any]) -> int:
    from frazil.io.database import writing

    return writing.sink(keywords["self"], keywords)


def _sink_delta(keywords: dict[str, Any]) -> Any:
    from frazil.io.lakes import delta_writing

    return delta_writing.write(keywords["self"], keywords)


def _sink_iceberg(keywords: dict[str, Any]) -> Any:
    require("pyiceberg", "iceberg")
    require("pyarrow", "iceberg")
    from frazil.io.lakes import iceberg_writing

    return iceberg_writing.write(keywords["self"], keywords)


class LazyFrameEcosystem:
    """Running a query into other libraries' formats."""

    @forwarded_to(_sink_database)
    def sink_database(
        self: Any,
        table_name: str,
        connection: Any,
        *,
        if_table_exists: Literal["fail", "append", "replace"] = "fail",
        engine: Literal["sqlalchemy", "adbc"] | None = None,
        engine_options: dict[str, Any] | None = None,
        optimizations: QueryOptFlags | None = None,
        memory_limit: int | str | None = None,
        n_threads: int | None = None,
        timeout: float | None = None,
        progress: Progress = None,
    ) -> int:
        """Run the query into a table, as `write_database` does, and return the number of rows.

        The result goes to the spill directory first, and is then loaded in one transaction. So the
        query may read the table that it replaces.

        Args:
            table_name: Taken as it is spelled. Dots set a schema apart, unless they are within
                double quotes.
            connection: A URI, or a connection of ADBC, SQLAlchemy or the DB-API.
            if_table_exists: "fail", "append" or "replace".
            engine: What opens a URI: "sqlalchemy", the default, or "adbc".
            engine_options: Keywords for ADBC's `adbc_ingest`. Other connections take none.
            optimizations, memory_limit, n_threads, timeout, progress: As in `collect`.

        Examples:
            >>> import sqlite3
            >>> connection = sqlite3.connect("shop.db")
            >>> sales = pl.LazyFrame({"shop": ["east", "west"], "amount": [3, 5]})
            >>> sales.filter(pl.col("amount") > 4).sink_database("large_sales", connection)
            1
            >>> connection.execute("SELECT * FROM large_sales").fetchall()
            [('west', 5)]
            >>> connection.close()
        """

    @forwarded_to(_sink_delta)
    def sink_delta(
        self: Any,
        target: Any,
        *,
        mode: DeltaMode = "error",
        on: str | Sequence[str] | None = None,
        storage_options: StorageOptions = None,
        credential_provider: Any = "auto",
        delta_write_options: dict[str, Any] | None = None,
        delta_merge_options: dict[str, Any] | None = None,
        engine: EngineType = "auto",
        optimizations: QueryOptFlags | None = None,
        memory_limit: int | str | None = None,
        n_threads: int | None = None,
        timeout: float | None = None,
        progress: Progress = None,
    ) -> Any:
        """Run the query into a Delta table. For a merge, return deltalake's `TableMerger`.

        An upsert replaces the rows with the same values in the columns `on`, and adds the rest.
        """

    @forwarded_to(_sink_iceberg)
    def sink_iceberg(
        self: Any,
        target: Any,
        *,
        mode: IcebergMode,
        on: str | Sequence[str] | None = None,
        schema_mode: Literal["merge", "overwrite"] | None = None,
        overwrite_filter: Any = None,
        partition_overwrite: Literal["dynamic"] | None = None,
        create_if_not_exists: bool = False,
        create_namespace_if_not_exists: bool = False,
        snapshot_properties: dict[str, str] | None = None,
        catalog: Any = None,
        storage_options: StorageOptions = None,
        compression: str = "zstd",
        compression_level: int | None = None,
        row_group_size: int | None = None,
        maintain_order: bool = True,
        engine: EngineType = "auto",
        optimizations: QueryOptFlags | None = None,
        memory_limit: int | str | None = None,
        n_threads: int | None = None,
        timeout: float | None = None,
        progress: Progress = None,
    ) -> DataFrame:
        """Run the query into an Iceberg table, and return the path of its new metadata.

        An upsert replaces the rows with the same values in the columns `on`, and adds the rest.
        """
