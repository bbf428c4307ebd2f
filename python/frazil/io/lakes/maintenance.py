"""The functions that change a Delta or Iceberg table in place. docs/lakes.md explains them."""

from __future__ import annotations

from typing import Any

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
    """Remove the rows where `predicate` is true, in one commit that rewrites their files."""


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
    """Join each partition's small files, up to that many bytes, in one commit."""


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
    """Join each partition's small files, up to that many bytes, in one commit."""
