"""The methods by which frames write files. docs/files.md explains the keywords."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, overload

from frazil._docstrings import with_arguments_of
from frazil._forwarding import forwarded_to
from frazil.frame.base import FrameBase

if TYPE_CHECKING:
    from io import BytesIO

    from frazil.interop.arrow import CompatLevel
    from frazil.io.sources import SchemaMode
    from frazil.io.targets import Mode, SinkedPathsCallbackArgs, Target
    from frazil.lazyframe import LazyFrame, QueryOptFlags
    from frazil.lazyframe.options import EngineType
    from frazil.lazyframe.running import Progress
    from frazil.storage.files import File, StorageOptions

TextCompression: TypeAlias = Literal["uncompressed", "gzip", "zstd"]
IpcCompression: TypeAlias = Literal["uncompressed", "lz4", "zstd"]
QuoteStyle: TypeAlias = Literal["necessary", "always", "non_numeric", "never"]
SyncOnClose: TypeAlias = Literal["none", "data", "all"]
Metadata: TypeAlias = Mapping[str, str] | Callable[[Any], Mapping[str, str]] | None


def _write(file_format: str, keywords: dict[str, Any]) -> Any:
    from frazil.io import sinking

    return sinking.write(file_format, keywords)


class Writers(FrameBase):
    """The methods by which a DataFrame writes files. A file appears only once it is complete."""

    @forwarded_to(_write, "parquet")
    def write_parquet(
        self,
        file: File,
        *,
        compression: str = "zstd",
        compression_level: int | None = None,
        statistics: bool | str | dict[str, bool] = True,
        row_group_size: int | None = None,
        data_page_size: int | None = None,
        use_pyarrow: bool = False,
        pyarrow_options: dict[str, Any] | None = None,
        partition_by: str | Sequence[str] | None = None,
        partition_chunk_size_bytes: int = 4_294_967_296,
        storage_options: StorageOptions = None,
        credential_provider: Any = "auto",
        metadata: Metadata = None,
        arrow_schema: Any = None,
        encryption: Any = None,
        mkdir: bool = False,
        mode: Mode | None = None,
        commit_id: str | None = None,
        schema_mode: SchemaMode = "strict",
        bloom_filters: str | Sequence[str] = (),
    ) -> None:
        """Write a Parquet file, or with `partition_by` a folder of them.

        A file appears only once it is complete, so a write that fails leaves the old one as it was.

        Args:
            file: A path, a URL or a file object.
            compression: "zstd", "snappy", "lz4", "gzip", "brotli" or "uncompressed".
            compression_level: For zstd, gzip and brotli: a higher one is smaller and slower.
            statistics: Whether to write the bounds and null counts by which readers skip rows, or a
                dict with a flag for "min", "max" or "null_count". "full" is the same as True.
            row_group_size: The rows in a row group.
            data_page_size: The bytes in a page, roughly.
            use_pyarrow, pyarrow_options: Write with `pyarrow.parquet.write_table` instead, and its
                further keywords.
            partition_by: The columns for whose values subfolders `key=value` are made.
            partition_chunk_size_bytes: The rough size at which a partition starts another file.
            storage_options: The settings for a URL, such as a region, an endpoint or keys.
            credential_provider: A function that gives the keys for a URL; "auto" for the default,
                or None for no provider.
            metadata: A dict of strings for the footer, or a function that returns one. Its argument
                has the file's `arrow_schema`.
            arrow_schema: A pyarrow schema with the frame's names and types, whose metadata and
                required fields are written.
            encryption: Not built: anything but None raises NotImplementedError.
            mkdir: Create the folders above the file.
            mode: With `partition_by`: "append", "overwrite_partitions", "overwrite" for the whole
                folder, or "error" if it holds data. By default it replaces an earlier run's files
                in the partitions that it writes, and refuses if others are there.
            commit_id: With `partition_by`: a write whose id the folder has recorded does nothing,
                so it is safe to repeat.
            schema_mode: With `partition_by`: "merge" lets types differ from the folder's as far as
                a scan can unite them, and "strict" does not.
            bloom_filters: The columns that get a Bloom filter, which speeds up look-ups of single
                values.

        Examples:
            >>> sales = pl.DataFrame({"year": [2024, 2025], "amount": [3, 5]})
            >>> sales.write_parquet("sales.parquet")
            >>> pl.read_parquet("sales.parquet").equals(sales)
            True
            >>> import os
            >>> sales.write_parquet("by_year", partition_by="year")
            >>> sorted(os.listdir("by_year"))
            ['year=2024', 'year=2025']
        """

    @overload
    def write_csv(
        self,
        file: None = ...,
        *,
        include_bom: bool = ...,
        compression: TextCompression = ...,
        compression_level: int | None = ...,
        check_extension: bool = ...,
        include_header: bool = ...,
        separator: str = ...,
        line_terminator: str = ...,
        quote_char: str = ...,
        batch_size: int = ...,
        datetime_format: str | None = ...,
        date_format: str | None = ...,
        time_format: str | None = ...,
        float_scientific: bool | None = ...,
        float_precision: int | None = ...,
        decimal_comma: bool = ...,
        null_value: str | None = ...,
        quote_style: QuoteStyle | None = ...,
        storage_options: StorageOptions = ...,
        credential_provider: Any = ...,
    ) -> str: ...
    @overload
    def write_csv(
        self,
        file: File,
        *,
        include_bom: bool = ...,
        compression: TextCompression = ...,
        compression_level: int | None = ...,
        check_extension: bool = ...,
        include_header: bool = ...,
        separator: str = ...,
        line_terminator: str = ...,
        quote_char: str = ...,
        batch_size: int = ...,
        datetime_format: str | None = ...,
        date_format: str | None = ...,
        time_format: str | None = ...,
        float_scientific: bool | None = ...,
        float_precision: int | None = ...,
        decimal_comma: bool = ...,
        null_value: str | None = ...,
        quote_style: QuoteStyle | None = ...,
        storage_options: StorageOptions = ...,
        credential_provider: Any = ...,
    ) -> None: ...
    @forwarded_to(_write, "csv")
    def write_csv(
        self,
        file: File | None = None,
        *,
        include_bom: bool = False,
        compression: TextCompression = "uncompressed",
        compression_level: int | None = None,
        check_extension: bool = True,
        include_header: bool = True,
        separator: str = ",",
        line_terminator: str = "\n",
        quote_char: str = '"',
        batch_size: int = 1024,
        datetime_format: str | None = None,
        date_format: str | None = None,
        time_format: str | None = None,
        float_scientific: bool | None = None,
        float_precision: int | None = None,
        decimal_comma: bool = False,
        null_value: str | None = None,
        quote_style: QuoteStyle | None = None,
        storage_options: StorageOptions = None,
        credential_provider: Any = "auto",
    ) -> str | None:
        """Write CSV, or without a file return it.

        A file appears only once it is complete. Lists and structs cannot be written.

        Args:
            file: A path, a URL or a file object.
            include_bom: Start with UTF-8's byte order mark, by which Excel knows the encoding.
            compression, compression_level: "uncompressed", "gzip" or "zstd", and its level.
            check_extension: Raise unless the name fits the compression: ".gz", ".zst" or neither.
            include_header: Write the names as the first line.
            separator: The character between fields.
            line_terminator: The text that ends a line.
            quote_char: The character around a quoted field.
            batch_size: Accepted as in Polars; it changes nothing.
            datetime_format, date_format, time_format: Patterns such as "%d.%m.%Y", in place of ISO
                8601.
            float_scientific: True always writes floats with an exponent, and False never.
            float_precision: How many decimals a float gets; by default, as many as it needs.
            decimal_comma: Write 12.5 as "12,5".
            null_value: The text for a null; by default, none.
            quote_style: Which fields are quoted: those where it is "necessary", the default; the
                "non_numeric" ones; "always" or "never".
            storage_options: The settings for a URL, such as a region, an endpoint or keys.
            credential_provider: A function that gives the keys for a URL; "auto" for the default,
                or None for no provider.

        Examples:
            >>> prices = pl.DataFrame({"item": ["tea, green", "jam"], "price": [4.5, None]})
            >>> prices.write_csv("prices.csv")
            >>> pl.read_csv("prices.csv").equals(prices)
            True
            >>> print(prices.write_csv(float_precision=2, null_value="n/a"), end="")
            item,price
            "tea, green",4.50
            jam,n/a
        """

    @forwarded_to(_write, "ipc")
    def write_ipc(
        self,
        file: File | None,
        *,
        compression: IpcCompression | None = "uncompressed",
        compat_level: CompatLevel | None = None,
        record_batch_size: int | None = None,
        storage_options: StorageOptions = None,
        credential_provider: Any = "auto",
    ) -> BytesIO | None:
        """Write an Arrow IPC (Feather) file, or without a file return it."""

    @forwarded_to(_write, "ipc_stream")
    def write_ipc_stream(
        self,
        file: File | None,
        *,
        compression: IpcCompression | None = "uncompressed",
        compat_level: CompatLevel | None = None,
    ) -> BytesIO | None:
        """Write an Arrow IPC stream, or without a file return it."""

    @forwarded_to(_write, "ndjson")
    def write_ndjson(
        self,
        file: File | None = None,
        *,
        compression: TextCompression = "uncompressed",
        compression_level: int | None = None,
        check_extension: bool = True,
        storage_options: StorageOptions = None,
    ) -> str | None:
        """Write a JSON object on each line, or without a file return that."""

    @forwarded_to(_write, "json")
    def write_json(
        self,
        file: File | None = None,
    ) -> str | None:
        """Write a JSON array of objects, or without a file return it."""


class Sinks(FrameBase):
    """The methods by which a LazyFrame writes files. A file appears only once it is complete.

    With `lazy=True`, each returns a query that writes when it is collected. `memory_limit`,
    `n_threads`, `timeout` and `progress` are as for `collect`.
    """

    @with_arguments_of(Writers.write_parquet)
    @forwarded_to(_write, "parquet")
    def sink_parquet(
        self,
        path: Target,
        *,
        compression: str = "zstd",
        compression_level: int | None = None,
        statistics: bool | str | dict[str, bool] = True,
        row_group_size: int | None = None,
        data_page_size: int | None = None,
        maintain_order: bool = True,
        storage_options: StorageOptions = None,
        credential_provider: Any = "auto",
        sync_on_close: SyncOnClose | None = None,
        metadata: Metadata = None,
        arrow_schema: Any = None,
        encryption: Any = None,
        mkdir: bool = False,
        lazy: bool = False,
        engine: EngineType = "auto",
        optimizations: QueryOptFlags | None = None,
        sinked_paths_callback: Callable[[SinkedPathsCallbackArgs], object] | None = None,
        bloom_filters: str | Sequence[str] = (),
        memory_limit: int | str | None = None,
        n_threads: int | None = None,
        timeout: float | None = None,
        progress: Progress = None,
    ) -> LazyFrame | None:
        """Run the query into Parquet.

        The rows stream, so the result need not fit in memory. A file appears only once it is
        complete, and the query may read the file that it replaces.

        Args:
            path: A path, a URL, a file object, or a `PartitionBy` for a folder.
            maintain_order, sync_on_close: Accepted as in Polars. Rows always keep their order, and
                files are always synced.
            lazy: Return a query that writes when it is collected, as for `collect_all`.
            engine, optimizations, memory_limit, n_threads, timeout, progress: As in `collect`.
            sinked_paths_callback: Called once the files are in place, with an object that lists
                them as `paths`.

        Examples:
            >>> sales = pl.LazyFrame({"year": [2024, 2025], "amount": [3, 5]})
            >>> sales.filter(pl.col("amount") > 4).sink_parquet("large.parquet")
            >>> pl.read_parquet("large.parquet").rows()
            [(2025, 5)]
            >>> sales.sink_parquet(pl.PartitionBy("by_year", key="year"))
            >>> pl.read_parquet("by_year/year=2024").rows()
            [(2024, 3)]
        """

    @forwarded_to(_write, "csv")
    def sink_csv(
        self,
        path: Target,
        *,
        include_bom: bool = False,
        compression: TextCompression = "uncompressed",
        compression_level: int | None = None,
        check_extension: bool = True,
        include_header: bool = True,
        separator: str = ",",
        line_terminator: str = "\n",
        quote_char: str = '"',
        batch_size: int = 1024,
        datetime_format: str | None = None,
        date_format: str | None = None,
        time_format: str | None = None,
        float_scientific: bool | None = None,
        float_precision: int | None = None,
        decimal_comma: bool = False,
        null_value: str | None = None,
        quote_style: QuoteStyle | None = None,
        maintain_order: bool = True,
        storage_options: StorageOptions = None,
        credential_provider: Any = "auto",
        sync_on_close: SyncOnClose | None = None,
        mkdir: bool = False,
        lazy: bool = False,
        engine: EngineType = "auto",
        optimizations: QueryOptFlags | None = None,
        memory_limit: int | str | None = None,
        n_threads: int | None = None,
        timeout: float | None = None,
        progress: Progress = None,
    ) -> LazyFrame | None:
        """Run the query into CSV."""

    @forwarded_to(_write, "ipc")
    def sink_ipc(
        self,
        path: Target,
        *,
        compression: IpcCompression | None = "uncompressed",
        compat_level: CompatLevel | None = None,
        record_batch_size: int | None = None,
        maintain_order: bool = True,
        storage_options: StorageOptions = None,
        credential_provider: Any = "auto",
        sync_on_close: SyncOnClose | None = None,
        mkdir: bool = False,
        lazy: bool = False,
        engine: EngineType = "auto",
        optimizations: QueryOptFlags | None = None,
        sinked_paths_callback: Callable[[SinkedPathsCallbackArgs], object] | None = None,
        memory_limit: int | str | None = None,
        n_threads: int | None = None,
        timeout: float | None = None,
        progress: Progress = None,
    ) -> LazyFrame | None:
        """Run the query into Arrow IPC."""

    @forwarded_to(_write, "ndjson")
    def sink_ndjson(
        self,
        path: Target,
        *,
        compression: TextCompression = "uncompressed",
        compression_level: int | None = None,
        check_extension: bool = True,
        maintain_order: bool = True,
        storage_options: StorageOptions = None,
        credential_provider: Any = "auto",
        sync_on_close: SyncOnClose | None = None,
        mkdir: bool = False,
        lazy: bool = False,
        engine: EngineType = "auto",
        optimizations: QueryOptFlags | None = None,
        memory_limit: int | str | None = None,
        n_threads: int | None = None,
        timeout: float | None = None,
        progress: Progress = None,
    ) -> LazyFrame | None:
        """Run the query into a JSON object on each line."""
