"""Reading CSV files. docs/formats.md explains the keywords, and what is detected."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from frazil._docstrings import with_arguments_of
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

# Detected unless they are passed, even with their default values.
_DETECTED = (
    "separator", "eol_char", "encoding", "decimal_comma",
    "skip_lines", "skip_rows", "skip_rows_after_header",
)  # fmt: skip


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


@forwarded_to(read_widening, _scan, notes_given=True, is_text=True)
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
) -> DataFrame:
    r"""The rows of CSV files.

    The separator, line ends, encoding, form of numbers and any titles above the header are
    detected. A keyword that is passed is obeyed instead, even with its default value. Types come
    from a sample, and widen if a later value does not fit.

    Args:
        source: A path, folder, glob or URL, bytes, a file object, or a list of these. Compressed
            text is unpacked.
        columns: The names or positions of the columns to read, in the order wanted.
        has_header: Whether the first row has the names. Without it they are "column_0" and so on.
        separator: The text between fields, which may have several bytes.
        comment_prefix: Lines that start with this are skipped.
        quote_char: The character around a quoted field. With None, quotes are ordinary text.
        skip_rows, skip_lines: How much to skip before the header: rows, which may have quoted line
            ends, or plain lines.
        schema: The names and types of all columns, so that none is inferred. They are matched to
            the header by name.
        schema_overrides: The types of some columns by name, or a list of types by position.
        null_values: The text that means null: one, a list, or a dict with one for each column.
        empty_string_is_null: Read an empty, unquoted field of text as null instead of "".
        ignore_errors: Read a value that does not fit its type as null.
        with_column_names: A function from the list of the file's names to the names to use.
        infer_schema: With False, all columns are text.
        infer_schema_length: Take the types from only this many records, or from all for None.
        infer_schema_files: Take the types from only this many files.
        n_rows: Stop after this many rows.
        encoding: Any name that iconv knows. With "-lossy" after it, bad bytes are replaced.
        low_memory: Accepted as in Polars; it changes nothing.
        skip_rows_after_header: How many rows to skip below the header.
        row_index_name, row_index_offset: The name of a first column that counts the rows, and its
            first number.
        try_parse_dates: Also infer dates, times and datetimes, which otherwise stay text.
        eol_char: The character that ends a line.
        new_columns: Names for the columns, in place of the file's.
        truncate_ragged_lines: Drop the surplus fields of a line that has too many, instead of
            raising.
        raise_if_empty: With False, an empty file gives an empty frame instead of NoDataError.
        decimal_comma: Read "12,5" as 12.5.
        glob: Take `*`, `?` and `[` in a path for a pattern.
        storage_options: The settings for a URL, such as a region, an endpoint or keys.
        credential_provider: A function that gives the keys for a URL; "auto" for the default, or
            None for no provider.
        include_file_paths: The name for a further column with each row's file.
        extra_columns: Whether to "raise" for a file's columns that the schema lacks, or to "ignore"
            them.
        missing_columns: Whether to "raise" for columns that a file lacks, or to "insert" nulls.
        use_pyarrow: Accepted as in Polars; the engine always reads CSV itself.
        escape_char: A character that makes text of the quote, separator or line end after it.
        thousands_separator: The character between groups of digits.
        keep_leading_zeros: Infer text for digits such as "007". With False, they are numbers.
        hive_partitioning: Make columns of the folders that are named `key=value`.
        schema_mode: With "strict", the files' columns must agree. "merge" unites them, fills in
            nulls and widens types.
        on_bad_lines: Whether to "raise" for a line that cannot be read, or to "skip" it.
        rejects: A `Rejects` that collects the skipped lines. Without one, the first is a warning.

    Examples:
        >>> pl.DataFrame({"shop": ["east", "west"], "amount": [3, 5]}).write_csv("sales.csv")
        >>> pl.read_csv("sales.csv").rows()
        [('east', 3), ('west', 5)]
        >>> saved = b"zip;price;sold\n0150;12,5;2025-03-01\n5003;n/a;2025-03-02\n"
        >>> pl.read_csv(saved, null_values="n/a", try_parse_dates=True)
        shape: (2, 3)
        ┌──────┬───────┬────────────┐
        │ zip  ┆ price ┆ sold       │
        │ ---  ┆ ---   ┆ ---        │
        │ str  ┆ f64   ┆ date       │
        ╞══════╪═══════╪════════════╡
        │ 0150 ┆ 12.5  ┆ 2025-03-01 │
        │ 5003 ┆ null  ┆ 2025-03-02 │
        └──────┴───────┴────────────┘
    """


@with_arguments_of(read_csv)
@forwarded_to(_scan, notes_given=True)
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
) -> LazyFrame:
    """A query that starts from CSV files.

    The layout is detected as by `read_csv`. Types come from a sample, and a later value that does
    not fit is an error; `infer_schema_length=None` looks at all rows first.

    Examples:
        >>> pl.DataFrame({"shop": ["east"], "amount": [3]}).write_csv("sales-01.csv")
        >>> pl.DataFrame({"shop": ["west"], "amount": [5]}).write_csv("sales-02.csv")
        >>> sales = pl.scan_csv("sales-*.csv", include_file_paths="file")
        >>> sales.filter(pl.col("amount") > 4).collect().rows()
        [('west', 5, 'sales-02.csv')]
    """
