"""The methods of DataFrame that need an optional library."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from frazil._extras import require
from frazil._forwarding import forwarded_to
from frazil.interop import is_from
from frazil.storage.files import File, StorageOptions

if TYPE_CHECKING:
    from frazil.interop.plotting import DataFramePlot

DeltaMode: TypeAlias = Literal["error", "append", "overwrite", "ignore", "merge", "upsert"]
IcebergMode: TypeAlias = Literal["append", "overwrite", "upsert"]
_Settings: TypeAlias = Mapping[Any, Any] | None


def _write_database(keywords: dict[str, Any]) -> int:
    from frazil.io.database import writing

    return writing.write(keywords["self"], keywords)


def _write_excel(keywords: dict[str, Any]) -> Any:
    from frazil.io import excel_writing

    return excel_writing.write(keywords["self"], keywords)


class DataFrameEcosystem:
    """A DataFrame in other libraries and their formats. docs/ecosystem.md has examples."""

    @property
    def plot(self: Any) -> DataFramePlot:
        """Charts, through Altair."""
        from frazil.interop.plotting import DataFramePlot

        return DataFramePlot(self)

    @property
    def style(self: Any) -> Any:
        """A Great Tables `GT`, to format for display."""
        great_tables = require("great_tables", "style")
        # Under `python -m frazil`, Great Tables takes the frame for one of Polars'.
        if is_from("polars", self, "DataFrame"):
            return great_tables.GT(self)
        require("pyarrow", "style")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "PyArrow Table support")
            return great_tables.GT(self.to_arrow())

    def to_torch(
        self: Any,
        return_type: Literal["tensor", "dataset", "dict"] = "tensor",
        *,
        label: Any = None,
        features: Any = None,
        dtype: Any = None,
    ) -> Any:
        """A tensor; a dataset; or a dict of tensors, by column or as "label" and "features"."""
        from frazil.ml import tensors

        return tensors.to_torch(self, return_type, label, features, dtype)

    def to_jax(
        self: Any,
        return_type: Literal["array", "dict"] = "array",
        *,
        device: Any = None,
        label: Any = None,
        features: Any = None,
        dtype: Any = None,
        order: Literal["c", "fortran"] = "fortran",
    ) -> Any:
        """A JAX array; or a dict of arrays, by column or as "label" and "features"."""
        from frazil.ml import tensors

        return tensors.to_jax(self, return_type, label, features, dtype, device, order)

    def write_avro(
        self: Any,
        file: File,
        compression: Literal["uncompressed", "snappy", "deflate"] = "uncompressed",
        name: str = "",
    ) -> None:
        """Write an Avro file, whose records are called `name`."""
        from frazil.io import avro

        avro.write(self, file, compression, name)

    @forwarded_to(_write_database)
    def write_database(
        self: Any,
        table_name: str,
        connection: Any,
        *,
        if_table_exists: Literal["fail", "append", "replace"] = "fail",
        engine: Literal["sqlalchemy", "adbc"] | None = None,
        engine_options: dict[str, Any] | None = None,
    ) -> int:
        """Write a table through a URI or a connection, and return the number of rows."""

    def write_delta(
        self: Any,
        target: Any,
        *,
        mode: DeltaMode = "error",
        on: str | Sequence[str] | None = None,
        storage_options: StorageOptions = None,
        credential_provider: Any = "auto",
        delta_write_options: dict[str, Any] | None = None,
        delta_merge_options: dict[str, Any] | None = None,
    ) -> Any:
        """Write a Delta table. For a merge, return deltalake's `TableMerger` to finish."""
        return self.lazy().sink_delta(
            target,
            mode=mode,
            on=on,
            storage_options=storage_options,
            credential_provider=credential_provider,
            delta_write_options=delta_write_options,
            delta_merge_options=delta_merge_options,
        )

    def write_iceberg(
        self: Any, target: Any, mode: IcebergMode, *, on: str | Sequence[str] | None = None
    ) -> None:
        """Write to a PyIceberg table, or to the one of that name in the default catalog."""
        self.lazy().sink_iceberg(target, mode=mode, on=on)

    @forwarded_to(_write_excel)
    def write_excel(
        self: Any,
        workbook: Any = None,
        worksheet: Any = None,
        *,
        position: tuple[int, int] | str = "A1",
        table_style: str | dict[str, Any] | None = None,
        table_name: str | None = None,
        column_formats: _Settings = None,
        dtype_formats: _Settings = None,
        conditional_formats: _Settings = None,
        header_format: _Settings = None,
        column_totals: Any = None,
        column_widths: _Settings | int = None,
        row_totals: Any = None,
        row_heights: _Settings | int = None,
        sparklines: _Settings = None,
        formulas: _Settings = None,
        float_precision: int = 3,
        include_header: bool = True,
        autofilter: bool = True,
        autofit: bool = False,
        hidden_columns: Any = None,
        hide_gridlines: bool = False,
        sheet_zoom: int | None = None,
        freeze_panes: str | tuple[Any, ...] | None = None,
        use_zip64: bool = False,
    ) -> Any:
        """Write a table to a path, a file or an open XlsxWriter workbook, and return the workbook.

        Text stays text, also where it begins with "=". Only `formulas` and totals compute.
        """
