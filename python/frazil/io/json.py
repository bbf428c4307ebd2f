"""Reading JSON, as one document or a line at a time. docs/formats.md explains the keywords."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Literal, TypeAlias

from frazil._docstrings import with_arguments_of
from frazil._forwarding import forwarded_to
from frazil._keywords import FIRST_ROWS
from frazil.dataframe import DataFrame
from frazil.frame.rejects import Rejects
from frazil.io import sources
from frazil.io.csv import read_csv
from frazil.io.sources import OnBadLines, SchemaMode, Source
from frazil.io.widening import read_widening
from frazil.lazyframe import LazyFrame
from frazil.storage.files import StorageOptions

Definition: TypeAlias = Mapping[str, Any] | Sequence[str | tuple[str, Any]] | None


def _types(definition: Definition) -> dict[str, Any]:
    items = definition.items() if isinstance(definition, Mapping) else definition or ()
    return dict((item, None) if isinstance(item, str) else item for item in items)


def _scan(file_format: str, keywords: dict[str, Any]) -> LazyFrame:
    if keywords["infer_schema_length"] is FIRST_ROWS:
        del keywords["infer_schema_length"]
    if keywords["schema"] is None:
        keywords["schema_overrides"] = _types(keywords["schema_overrides"])
        return sources.scan(file_format, keywords)
    types = _types(keywords["schema"]) | _types(keywords["schema_overrides"])
    keywords["schema_overrides"] = None
    if any(dtype is None for dtype in types.values()):
        keywords["source"] = sources.contents(keywords["source"], keywords, is_text=True)
        # These types then count as given, so an eager read must have them from all records.
        is_eager = keywords.get("may_widen") or keywords.get("is_widened")
        open_types = {"schema": None, "is_widened": is_eager}
        inferred = sources.scan(file_format, keywords | open_types).collect_schema()
        types = {name: dtype or inferred.get(name) for name, dtype in types.items()}
    return sources.scan(file_format, keywords | {"schema": types})


@forwarded_to(_scan, "ndjson")
def scan_ndjson(
    source: Source,
    *,
    schema: Definition = None,
    schema_overrides: Definition = None,
    infer_schema_length: int | None = FIRST_ROWS,
    batch_size: int | None = 1024,
    n_rows: int | None = None,
    low_memory: bool = False,
    row_index_name: str | None = None,
    row_index_offset: int = 0,
    ignore_errors: bool = False,
    storage_options: StorageOptions = None,
    credential_provider: Any = "auto",
    include_file_paths: str | None = None,
    encoding: str | None = None,
    extra_columns: Literal["ignore", "raise"] = "raise",
    hive_partitioning: bool = False,
    schema_mode: SchemaMode = "strict",
    on_bad_lines: OnBadLines = "raise",
    rejects: Rejects | None = None,
) -> LazyFrame:
    """A query that starts from files with a JSON object on each line."""


@forwarded_to(read_widening, partial(_scan, "ndjson"), is_text=True)
def read_ndjson(
    source: Source,
    *,
    schema: Definition = None,
    schema_overrides: Definition = None,
    infer_schema_length: int | None = FIRST_ROWS,
    batch_size: int | None = 1024,
    n_rows: int | None = None,
    low_memory: bool = False,
    row_index_name: str | None = None,
    row_index_offset: int = 0,
    ignore_errors: bool = False,
    storage_options: StorageOptions = None,
    credential_provider: Any = "auto",
    include_file_paths: str | None = None,
    encoding: str | None = None,
    extra_columns: Literal["ignore", "raise"] = "raise",
    hive_partitioning: bool = False,
    schema_mode: SchemaMode = "strict",
    on_bad_lines: OnBadLines = "raise",
    rejects: Rejects | None = None,
) -> DataFrame:
    """The rows of files with a JSON object on each line."""


@forwarded_to(read_widening, partial(_scan, "json"), is_text=True)
def read_json(
    source: Source,
    *,
    schema: Definition = None,
    schema_overrides: Definition = None,
    infer_schema_length: int | None = FIRST_ROWS,
    ignore_errors: bool = False,
    encoding: str | None = None,
    extra_columns: Literal["ignore", "raise"] = "raise",
    storage_options: StorageOptions = None,
    hive_partitioning: bool = False,
) -> DataFrame:
    """The rows of a JSON array of objects, or the one row of an object."""


@with_arguments_of(read_csv)
@forwarded_to(_scan, "json")
def scan_json(
    source: Source,
    *,
    schema: Definition = None,
    schema_overrides: Definition = None,
    infer_schema_length: int | None = FIRST_ROWS,
    n_rows: int | None = None,
    row_index_name: str | None = None,
    row_index_offset: int = 0,
    ignore_errors: bool = False,
    storage_options: StorageOptions = None,
    credential_provider: Any = "auto",
    include_file_paths: str | None = None,
    encoding: str | None = None,
    extra_columns: Literal["ignore", "raise"] = "raise",
    hive_partitioning: bool = False,
    schema_mode: SchemaMode = "strict",
) -> LazyFrame:
    """A query that starts from JSON arrays of objects, which it reads a part at a time.

    Types and keys come from a sample, and a later value that does not fit is an error. For files
    with an object on each line, use `scan_ndjson`.

    Args:
        schema: The keys to read, with or without their types. Other keys are left out.
        schema_overrides: The types of some columns, by name.
        extra_columns: Whether to "raise" for a key that the sample lacked, or to "ignore" it.

    Examples:
        >>> orders = b'[{"id": 1, "items": ["tea", "jam"]}, {"id": 2, "items": ["oil"]}]'
        >>> pl.scan_json(orders).explode("items").collect().rows()
        [(1, 'tea'), (1, 'jam'), (2, 'oil')]
    """
