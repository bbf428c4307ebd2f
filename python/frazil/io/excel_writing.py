"""Writing a frame as a table in an Excel workbook, through XlsxWriter."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from frazil import datatypes as dt
from frazil._extras import require
from frazil.dataframe import DataFrame
from frazil.exceptions import DuplicateError, InvalidOperationError
from frazil.io.excel_cells import cell_values, writing_plain_values
from frazil.series import Series
from frazil.storage.files import publishing

_MAX_ROWS, _MAX_COLUMNS = 1_048_576, 16_384
_TABLE_STYLE_KEYS = {"style", "banded_columns", "banded_rows", "first_column", "last_column"}
_TEMPORAL_FORMATS: dict[Any, str] = {
    dt.Date: "yyyy-mm-dd;@",
    dt.Datetime: "yyyy-mm-dd hh:mm:ss",
    dt.Time: "hh:mm:ss;@",
}


def write(frame: DataFrame, keywords: dict[str, Any]) -> Any:
    """Write the table, and return the workbook. It is closed unless the caller opened it."""
    xlsxwriter = require("xlsxwriter", "excel")
    target, sheet = keywords["workbook"], keywords["worksheet"]
    is_ours = not isinstance(target, xlsxwriter.Workbook)
    is_sheet = isinstance(sheet, xlsxwriter.worksheet.Worksheet)
    if is_sheet and (is_ours or sheet not in target.worksheets()):
        raise ValueError("a worksheet object needs its own workbook as `workbook`")
    content = io.BytesIO()
    workbook = xlsxwriter.Workbook(content) if is_ours else target
    if keywords["use_zip64"]:
        workbook.use_zip64()
    if not is_sheet:
        sheet = workbook.get_worksheet_by_name(sheet) or workbook.add_worksheet(sheet)
    _Table(frame, workbook, sheet, keywords).write()
    if is_ours:
        workbook.close()
        workbook.filename = target = "dataframe.xlsx" if target is None else target
        if not hasattr(target, "write") and not os.path.splitext(target)[1]:
            target = f"{os.fspath(target)}.xlsx"
        with publishing(target) as file:
            file.write(content.getvalue())
    return workbook


@dataclass
class _Column:
    name: str
    dtype: Any
    # What XlsxWriter's `add_table` takes for it.
    options: dict[str, Any] = field(default_factory=dict)


class _Table:
    def __init__(
        self, frame: DataFrame, workbook: Any, sheet: Any, keywords: dict[str, Any]
    ) -> None:
        from xlsxwriter.utility import xl_cell_to_rowcol

        self._frame, self._workbook, self._sheet, self._keywords = frame, workbook, sheet, keywords
        self._cells = {column.name: cell_values(column, workbook.date_1904) for column in frame}
        self._long_numbers = [
            c.name for c in frame if c.dtype.is_numeric() and self._cells[c.name].dtype == dt.String
        ]
        self._columns = [_Column(name, dtype) for name, dtype in frame.schema.items()]
        self._add_computed_columns()
        self._shape = DataFrame(schema=[(column.name, column.dtype) for column in self._columns])
        position = keywords["position"]
        self._top, self._left = (
            xl_cell_to_rowcol(position) if isinstance(position, str) else position
        )
        self._first_row = self._top + bool(keywords["include_header"])
        # A table has one row at least.
        self._last_row = self._first_row + max(frame.height, 1) - 1
        self._bottom = self._last_row + bool(keywords["column_totals"])

    def write(self) -> None:
        if self._bottom >= _MAX_ROWS or self._left + len(self._columns) > _MAX_COLUMNS:
            raise InvalidOperationError(
                f"a frame of shape {self._frame.shape} does not fit a worksheet, which has "
                f"{_MAX_ROWS} rows and {_MAX_COLUMNS} columns"
            )
        if len({column.name.lower() for column in self._columns}) < len(self._columns):
            raise DuplicateError("Excel needs column names that differ in more than their case")
        if self._columns:
            self._set_formats()
            self._set_totals()
            self._add_table()
            self._add_conditional_formats()
            self._add_sparklines()
            self._size_cells()
        self._set_view()

    def _names(self, columns: Any) -> list[str]:
        return self._shape._names_of(columns)

    def _by_column(self, settings: Mapping[Any, Any] | None) -> dict[str, Any]:
        return {name: value for key, value in (settings or {}).items() for name in self._names(key)}

    def _index(self, name: str) -> int:
        return [column.name for column in self._columns].index(name)

    def _insert(self, column: _Column, placing: Any) -> None:
        placing = placing if isinstance(placing, Mapping) else {}
        if "insert_before" in placing:
            self._columns.insert(self._index(placing["insert_before"]), column)
        elif "insert_after" in placing:
            self._columns.insert(self._index(placing["insert_after"]) + 1, column)
        else:
            self._columns.append(column)

    def _add_computed_columns(self) -> None:
        for name, given in (self._keywords["sparklines"] or {}).items():
            self._insert(_Column(name, dt.Null), given)
        for name, given in (self._keywords["formulas"] or {}).items():
            spec = {"formula": given} if isinstance(given, str) else given
            dtype = spec.get("return_dtype", dt.Null)
            self._insert(_Column(name, dtype, {"formula": spec["formula"]}), spec)
        totals = self._keywords["row_totals"]
        shape = DataFrame(schema=[(column.name, column.dtype) for column in self._columns])
        numeric = [name for name, dtype in shape.schema.items() if dtype.is_numeric()]
        if totals is not None and totals is not False and not isinstance(totals, Mapping):
            totals = {"total": totals}
        for name, summed in (totals or {}).items():
            names = numeric if summed is True else shape._names_of(summed)
            self._check_summable(names)
            are_whole = all(shape.schema[each].is_integer() for each in names)
            formula = f"=SUM({','.join(f'[@[{_escaped(each)}]]' for each in names)})"
            dtype = dt.Int64 if are_whole else dt.Float64
            self._columns.append(_Column(name, dtype, {"formula": formula}))

    def _check_summable(self, names: Iterable[str]) -> None:
        for name in set(names) & set(self._long_numbers):
            raise InvalidOperationError(
                f"column {name!r} has numbers too long for Excel, so it is written as text, which "
                "a total would skip; leave it out of the totals, or cast it to Float64"
            )

    def _set_formats(self) -> None:
        by_name = self._by_column(self._keywords["column_formats"])
        by_type: dict[Any, str] = {}
        for types, spec in (self._keywords["dtype_formats"] or {}).items():
            by_type |= dict.fromkeys(
                types if isinstance(types, (tuple, frozenset)) else [types], spec
            )
        header = self._keywords["header_format"]
        for column in self._columns:
            usual = by_type.get(column.dtype) or by_type.get(column.dtype.base_type())
            spec = {"num_format": usual or self._number_format(column.dtype), "valign": "vcenter"}
            if column.name in self._long_numbers:
                spec["num_format"] = "@"  # Or editing a cell would make a number of it.
            given = by_name.get(column.name, {})
            spec |= {"num_format": given} if isinstance(given, str) else given
            column.options |= {"header": column.name, "format": self._workbook.add_format(spec)}
            if header:
                column.options["header_format"] = self._workbook.add_format(header)

    def _number_format(self, dtype: Any) -> str:
        if not dtype.is_integer() and not dtype.is_float():
            return _TEMPORAL_FORMATS.get(dtype.base_type(), "General")
        decimals = self._keywords["float_precision"] if dtype.is_float() else 0
        number = "#,##0" + ("." + "0" * decimals if decimals else "")
        # Red could clash with a style's colours.
        return number if self._keywords["table_style"] else f"{number};[Red]-{number}"

    def _set_totals(self) -> None:
        totals = self._keywords["column_totals"]
        if isinstance(totals, Mapping):
            functions = self._by_column(totals)
        elif totals is True or isinstance(totals, str):
            numeric = [column.name for column in self._columns if column.dtype.is_numeric()]
            numeric = [name for name in numeric if name not in self._long_numbers]
            functions = dict.fromkeys(numeric, "sum" if totals is True else totals.lower())
        else:
            functions = dict.fromkeys([] if totals in (None, False) else self._names(totals), "sum")
        self._check_summable(name for name, function in functions.items() if function != "count")
        for name, function in functions.items():
            self._columns[self._index(name)].options["total_function"] = function

    def _add_table(self) -> None:
        style = self._keywords["table_style"]
        style = style if isinstance(style, Mapping) else {"style": style}
        if unknown := set(style) - _TABLE_STYLE_KEYS:
            raise ValueError(f"`table_style` has no key {unknown.pop()!r}")
        tables = sum(len(sheet.tables) for sheet in self._workbook.worksheets())
        blank = Series(dtype=dt.Null).clear(self._frame.height)
        cells = [self._cells.get(column.name, blank) for column in self._columns]
        options = {
            "name": self._keywords["table_name"] or f"Frame{tables}",
            "data": DataFrame({str(i): values for i, values in enumerate(cells)}).rows(),
            "columns": [column.options for column in self._columns],
            "header_row": self._keywords["include_header"],
            "autofilter": self._keywords["autofilter"],
            "total_row": self._bottom > self._last_row,
            **style,
        }
        right = self._left + len(self._columns) - 1
        with writing_plain_values(self._sheet):
            added = self._sheet.add_table(self._top, self._left, self._bottom, right, options)
        if isinstance(added, int) and added < 0:
            raise ValueError("XlsxWriter refused the table; its warning gives the reason")

    def _add_conditional_formats(self) -> None:
        from xlsxwriter.utility import xl_range

        for columns, rules in (self._keywords["conditional_formats"] or {}).items():
            places = [self._left + self._index(name) for name in self._names(columns)]
            is_block = sorted(places) == list(
                range(min(places, default=0), max(places, default=0) + 1)
            )
            spans = [(min(places), max(places))] if is_block else zip(places, places, strict=True)
            ranges = [
                xl_range(self._first_row, left, self._last_row, right) for left, right in spans
            ]
            for rule in (rules if isinstance(rules, (list, tuple)) else [rules]) if ranges else ():
                options = {"type": rule} if isinstance(rule, str) else dict(rule)
                if isinstance(look := options.get("format"), (str, Mapping)):
                    spec = {"num_format": look} if isinstance(look, str) else look
                    options["format"] = self._workbook.add_format(spec)
                self._sheet.conditional_format(
                    ranges[0], options | {"multi_range": " ".join(ranges)}
                )

    def _add_sparklines(self) -> None:
        from xlsxwriter.utility import xl_range

        for name, given in (self._keywords["sparklines"] or {}).items():
            options = dict(given) if isinstance(given, Mapping) else {"columns": given}
            places = sorted(
                self._left + self._index(n) for n in self._names(options.pop("columns"))
            )
            if not places or places[-1] - places[0] >= len(places):
                raise ValueError(f"the columns of the sparkline {name!r} must be side by side")
            options.pop("insert_before", None)
            options.pop("insert_after", None)
            # XlsxWriter takes a call for each cell.
            for row in range(self._first_row, self._first_row + self._frame.height):
                values = {"range": xl_range(row, places[0], row, places[-1])}
                self._sheet.add_sparkline(row, self._left + self._index(name), options | values)

    def _size_cells(self) -> None:
        if self._keywords["autofit"]:
            self._sheet.autofit()
        widths = self._keywords["column_widths"]
        is_uniform = isinstance(widths, int)
        widths = (
            dict.fromkeys(self._shape.columns, widths) if is_uniform else self._by_column(widths)
        )
        hidden = self._keywords["hidden_columns"]
        hidden = [] if hidden is None else self._names(hidden)
        for name in {*widths, *hidden}:
            place, options = self._left + self._index(name), {"hidden": name in hidden}
            self._sheet.set_column_pixels(place, place, widths.get(name), None, options)
        heights = self._keywords["row_heights"] or {}
        if isinstance(heights, int):
            heights = {tuple(range(self._top, self._bottom + 1)): heights}
        for rows, height in heights.items():
            for row in [rows] if isinstance(rows, int) else rows:
                self._sheet.set_row_pixels(row, height)

    def _set_view(self) -> None:
        if self._keywords["hide_gridlines"]:
            self._sheet.hide_gridlines(2)
        if zoom := self._keywords["sheet_zoom"]:
            self._sheet.set_zoom(zoom)
        if panes := self._keywords["freeze_panes"]:
            self._sheet.freeze_panes(*[panes] if isinstance(panes, str) else panes)


def _escaped(name: str) -> str:
    """A column's name within a structured reference."""
    return "".join("'" + character if character in "[]#'" else character for character in name)
