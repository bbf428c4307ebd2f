"""Printing a frame with settings of its own."""

from __future__ import annotations

from typing import Any, Literal

from frazil._forwarding import forwarded_to
from frazil.config import Alignment, Config
from frazil.frame.base import FrameBase


def _show(keywords: dict[str, Any]) -> None:
    frame, limit = keywords.pop("self"), keywords.pop("limit")
    settings = {name: value for name, value in keywords.items() if value is not None}
    rows = frame._query() if limit is None else frame.head(limit)._query()
    with Config(tbl_rows=-1, **settings):
        print(rows.collect(True).to_string())


class DisplayMethods(FrameBase):
    """Printing a frame with settings of its own."""

    @forwarded_to(_show)
    def show(
        self,
        limit: int | None = 5,
        *,
        ascii_tables: bool | None = None,
        decimal_separator: str | None = None,
        thousands_separator: str | bool | None = None,
        float_precision: int | None = None,
        fmt_float: Literal["mixed", "full"] | None = None,
        fmt_str_lengths: int | None = None,
        fmt_table_cell_list_len: int | None = None,
        tbl_cell_alignment: Alignment | None = None,
        tbl_cell_numeric_alignment: Alignment | None = None,
        tbl_cols: int | None = None,
        tbl_column_data_type_inline: bool | None = None,
        tbl_dataframe_shape_below: bool | None = None,
        tbl_formatting: str | None = None,
        tbl_hide_column_data_types: bool | None = None,
        tbl_hide_column_names: bool | None = None,
        tbl_hide_dtype_separator: bool | None = None,
        tbl_hide_dataframe_shape: bool | None = None,
        tbl_width_chars: int | None = None,
        trim_decimal_zeros: bool | None = True,
    ) -> None:
        """Print the first `limit` rows, or all for None. The keywords are those of `Config`."""
