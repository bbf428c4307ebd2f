"""The functions that change a Delta or Iceberg table in place. docs/lakes.md explains them."""

from __future__ import annotations

from typing import Any

from frazil._docstrings import with_arguments_of
from frazil._extras import require
from frazil._forwarding import forwarded_to
from frazil.expr import Expr
from frazil.lazyframe.running import Progress
from frazil.storage.files import StorageOptions


def _on_delta(work: str, keywords: dict[str, Any]) -> None:
    from frazil.io.lakes import delta_writing

    getattr(delta_writing, work)(keywords)


def _on_iceberg(work: str, keywords: dict[str, Any]) -> None:
    require("pyiceberg", "iceberg")
    require("pyarrow", "iceberg")
    from frazil.io.lakes import iceberg_writing

    getattr(iceberg_writing, work)(keywords)


@forwarded_to(_on_delta, "delete")
def delete_delta(
    table: Any,
    predicate: Expr,
    *,
    storage_options: StorageOptions = None,
    credential_provider: Any = "auto",
    memory_limit: int | str | None = None,
    n_threads: int | None = None,
    timeout: float | None = None,
    progress: Progress = None,
) -> None:
    """Remove the rows where `predicate` is true, in one commit that rewrites their files.

    Args:
        table: A path, a URL or a `deltalake.DeltaTable`.
        predicate: Any expression that tests each row by itself. Rows where it is null stay.
        storage_options: The settings for a URL, such as a region, an endpoint or keys.
        credential_provider: A function that gives the keys for a URL; "auto" for the default, or
            None for no provider.
        memory_limit, n_threads, timeout, progress: As in `LazyFrame.collect`.

    Examples:
        >>> pl.DataFrame({"id": [1, 2], "amount": [3, -5]}).write_delta("orders")
        >>> pl.delete_delta("orders", pl.col("amount") < 0)
        >>> pl.read_delta("orders").rows()
        [(1, 3)]
    """


@forwarded_to(_on_iceberg, "delete")
def delete_iceberg(
    target: Any,
    predicate: Expr,
    *,
    catalog: Any = None,
    storage_options: StorageOptions = None,
    memory_limit: int | str | None = None,
    n_threads: int | None = None,
    timeout: float | None = None,
    progress: Progress = None,
) -> None:
    """Remove the rows where `predicate` is true, in one commit that rewrites their files."""


@with_arguments_of(delete_delta)
@forwarded_to(_on_delta, "compact")
def compact_delta(
    table: Any,
    *,
    target_file_size: int | None = None,
    storage_options: StorageOptions = None,
    credential_provider: Any = "auto",
    memory_limit: int | str | None = None,
    n_threads: int | None = None,
    timeout: float | None = None,
    progress: Progress = None,
) -> None:
    """Join each partition's small files, up to `target_file_size` bytes, in one commit.

    Files with a deletion vector are rewritten too. The old files stay on disk for earlier versions.

    Args:
        target_file_size: By default the table's `delta.targetFileSize`, or else 100 MiB.

    Examples:
        >>> from deltalake import DeltaTable
        >>> for order in range(3):
        ...     pl.DataFrame({"id": [order]}).write_delta("orders", mode="append")
        >>> len(DeltaTable("orders").file_uris())
        3
        >>> pl.compact_delta("orders")
        >>> len(DeltaTable("orders").file_uris())
        1
    """


@forwarded_to(_on_iceberg, "compact")
def compact_iceberg(
    table: Any,
    *,
    target_file_size: int | None = None,
    catalog: Any = None,
    storage_options: StorageOptions = None,
    memory_limit: int | str | None = None,
    n_threads: int | None = None,
    timeout: float | None = None,
    progress: Progress = None,
) -> None:
    """Join each partition's small files, up to `target_file_size` bytes, in one commit.

    Files that have delete files are rewritten too. The old files stay on disk for earlier
    snapshots.

    Args:
        table: A PyIceberg table, or its name in the catalog.
        target_file_size: By default the table's `write.target-file-size-bytes`, or else 512 MiB.
        catalog: A PyIceberg catalog or the name of one; by default, the default catalog.
        storage_options: The settings for the catalog and its storage, such as an endpoint or keys.
        memory_limit, n_threads, timeout, progress: As in `LazyFrame.collect`.

    Examples:
        >>> import os
        >>> from pyiceberg.catalog.sql import SqlCatalog
        >>> catalog = SqlCatalog("local", uri="sqlite:///catalog.db", warehouse=os.getcwd())
        >>> catalog.create_namespace("shop")
        >>> order = pl.DataFrame({"id": [1]})
        >>> table = catalog.create_table("shop.orders", order.to_arrow().schema)
        >>> for _ in range(3):
        ...     order.write_iceberg(table, mode="append")
        >>> len(table.scan().plan_files())
        3
        >>> pl.compact_iceberg(table)
        >>> len(table.scan().plan_files())
        1
        >>> catalog.close()
    """
