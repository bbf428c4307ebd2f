"""The methods by which frames write files. docs/files.md explains the keywords."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, overload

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


class Sinks(FrameBase):
    """The methods by which a LazyFrame writes files. A file appears only once it is complete.

    With `lazy=True`, each returns a query that writes when it is collected. `memory_limit`,
    `n_threads`, `timeout` and `progress` are as for `collect`.
    """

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
        """Run the query into Parquet."""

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
        """Write a Parquet file, or with `partition_by` a folder of them."""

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
        """Write CSV, or without a file return it."""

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
