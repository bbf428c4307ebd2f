"""Reading Parquet files."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

from frazil import _core

if TYPE_CHECKING:
    from frazil.dataframe import DataFrame
    from frazil.lazyframe import LazyFrame


def scan_parquet(
    source: str | PathLike[str] | Sequence[str | PathLike[str]],
    *,
    glob: bool = True,
    use_statistics: bool = True,
    schema: Mapping[str, Any] | None = None,
    missing_columns: str = "raise",
    extra_columns: str = "raise",
) -> LazyFrame:
    """A query that starts from Parquet files, folders or globs."""
    from frazil.lazyframe import LazyFrame

    paths = [source] if isinstance(source, (str, PathLike)) else list(source)
    return LazyFrame._from_plan(
        _core.Plan.scan_parquet(paths, glob, use_statistics, schema, missing_columns, extra_columns)
    )


def read_parquet(source: str | PathLike[str] | Sequence[str | PathLike[str]]) -> DataFrame:
    """All rows of Parquet files, folders or globs."""
    return scan_parquet(source).collect()
