"""Reading CSV files. docs/formats.md explains the keywords, and what is detected."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Literal, ParamSpec, TypeVar

from frazil._forwarding import forwarded_to
from frazil._keywords import FIRST_ROWS
from frazil.dataframe import DataFrame
from frazil.frame.rejects import Rejects
from frazil.io import sources
from frazil.io.options import FIRST_FILES, as_list
from frazil.io.sources import Columns, OnBadLines, SchemaMode, Source, Types
from frazil.io.widening import read_widening
from frazil.lazyframe import LazyFrame
from frazil.storage.files import StorageOptions

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

# Detected unless they are passed, even with their default values.
_DETECTED = (
    "separator", "eol_char", "encoding", "decimal_comma",
    "skip_lines", "skip_rows", "skip_rows_after_header",
)  # fmt: skip


def _noting_given(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    @functools.wraps(function)
    def call(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
        kwargs["_given"] = tuple(kwargs)
        return function(*args, **kwargs)

    return call


def _scan(keywords: dict[str, Any]) -> LazyFrame:
    for name in _DETECTED:
        if name not in keywords["_given"]:
            keywords[name] = None
    keywords["prefers_first_line"] = "has_header" in keywords["_given"]
    if not keywords["infer_schema"]:
        keywords["infer_schema_length"] = 0
    if keywords["infer_schema_length"] is FIRST_ROWS:
        del keywords["infer_schema_length"]
        if keywords["infer_schema_files"] is FIRST_FILES:
            del keywords["infer_schema_files"]
    if keywords["truncate_ragged_lines"] is False and keywords["extra_columns"] == "ignore":
        raise ValueError(
            "extra_columns='ignore' cuts long lines, which `truncate_ragged_lines` forbids"
        )
    if keywords["missing_columns"] == "insert" and not (
        keywords["extra_columns"] or keywords["schema"]
    ):
        # A column that the first file lacks is a missing one too.
        keywords["schema_mode"] = "merge"
    keywords["quote_char"] = keywords["quote_char"] or None
    if isinstance(keywords["schema_overrides"], Sequence):
        keywords["dtypes"] = keywords.pop("schema_overrides")
    if isinstance(nulls := keywords.pop("null_values"), Mapping):
        keywords["null_values_by_column"] = dict(nulls)
    else:
        keywords["null_values"] = as_list(nulls)
    return sources.scan("csv", keywords)


@_noting_given
@forwarded_to(_scan)
def scan_csv(
    source: Source,
    *,
    has_header: bool = True,
    separator: str = ",",
    comment_prefix: str | None = None,
    quote_char: str | None = '"',
    skip_rows: int = 0,
    skip_lines: int = 0,
    schema: Types = None,
    schema_overrides: Types | Sequence[Any] = None,
    null_values: str | Sequence[str] | Mapping[str, str] | None = None,
    empty_string_is_null: bool = True,
    ignore_errors: bool = False,
    with_column_names: Callable[[list[str]], list[str]] | None = None,
    infer_schema: bool = True,
    infer_schema_length: int | None = FIRST_ROWS,
    infer_schema_files: int = FIRST_FILES,
    n_rows: int | None = None,
    encoding: str = "utf8",
    low_memory: bool = False,
    skip_rows_after_header: int = 0,
    row_index_name: str | None = None,
    row_index_offset: int = 0,
    try_parse_dates: bool = False,
    eol_char: str = "\n",
    new_columns: Sequence[str] | None = None,
    truncate_ragged_lines: bool | None = None,
    raise_if_empty: bool | None = None,
    decimal_comma: bool = False,
    glob: bool = True,
    storage_options: StorageOptions = None,
    credential_provider: Any = "auto",
    include_file_paths: str | None = None,
    extra_columns: Literal["ignore", "raise"] | None = None,
    missing_columns: Literal["insert", "raise"] | None = None,
    escape_char: str | None = None,
    thousands_separator: str | None = None,
    keep_leading_zeros: bool = True,
    hive_partitioning: bool = False,
    schema_mode: SchemaMode = "strict",
    on_bad_lines: OnBadLines = "raise",
    rejects: Rejects | None = None,
    _given: Collection[str] = (),
) -> LazyFrame:
    """A query that starts from CSV files."""


@_noting_given
@forwarded_to(read_widening, _scan, is_text=True)
def read_csv(
    source: Source,
    *,
    columns: Columns = None,
    has_header: bool = True,
    separator: str = ",",
    comment_prefix: str | None = None,
    quote_char: str | None = '"',
    skip_rows: int = 0,
    skip_lines: int = 0,
    schema: Types = None,
    schema_overrides: Types | Sequence[Any] = None,
    null_values: str | Sequence[str] | Mapping[str, str] | None = None,
    empty_string_is_null: bool = True,
    ignore_errors: bool = False,
    with_column_names: Callable[[list[str]], list[str]] | None = None,
    infer_schema: bool = True,
    infer_schema_length: int | None = FIRST_ROWS,
    infer_schema_files: int = FIRST_FILES,
    n_rows: int | None = None,
    encoding: str = "utf8",
    low_memory: bool = False,
    skip_rows_after_header: int = 0,
    row_index_name: str | None = None,
    row_index_offset: int = 0,
    try_parse_dates: bool = False,
    eol_char: str = "\n",
    new_columns: Sequence[str] | None = None,
    truncate_ragged_lines: bool | None = None,
    raise_if_empty: bool | None = None,
    decimal_comma: bool = False,
    glob: bool = True,
    storage_options: StorageOptions = None,
    credential_provider: Any = "auto",
    include_file_paths: str | None = None,
    extra_columns: Literal["ignore", "raise"] | None = None,
    missing_columns: Literal["insert", "raise"] | None = None,
    use_pyarrow: bool = False,
    escape_char: str | None = None,
    thousands_separator: str | None = None,
    keep_leading_zeros: bool = True,
    hive_partitioning: bool = False,
    schema_mode: SchemaMode = "strict",
    on_bad_lines: OnBadLines = "raise",
    rejects: Rejects | None = None,
    _given: Collection[str] = (),
) -> DataFrame:
    """The rows of CSV files."""
