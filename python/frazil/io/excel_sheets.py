"""The cells of a sheet as columns, with nothing lost that fastexcel would drop or round.

fastexcel gives each column one type. It makes a null of an error cell, a number of a Boolean among
numbers, and nine decimals of a number among text. So a sheet that has any of these is read again
as other types, and its columns are put together from those readings.
"""

from __future__ import annotations

import io
import itertools
import operator
import re
import zipfile
from collections.abc import Callable, Iterator
from typing import Any
from xml.etree import ElementTree

from frazil import datatypes as dt
from frazil._extras import require
from frazil._warnings import warn
from frazil.dataframe import DataFrame
from frazil.functions import col
from frazil.series import Series

UNNAMED = "__UNNAMED__"
_HEAD_ROWS = 50
# Fewer rows than this, between blank ones and narrower than the table, are still titles.
_MAX_TITLE_ROWS = 6
_ERRORS = {
    "Div0": "#DIV/0!", "NA": "#N/A", "Name": "#NAME?", "Null": "#NULL!", "Num": "#NUM!",
    "Ref": "#REF!", "Value": "#VALUE!", "GettingData": "#GETTING_DATA",
}  # fmt: skip
_DATE = r"\d{4}-\d\d-\d\d \d\d:.*"
_NUMBER_OR_DATE = re.compile(rf"-?\d+(\.\d+)?|{_DATE}")
_YEAR_OR_DATE = re.compile(rf"(19|20)\d\d|{_DATE}")

_Row = tuple[str | None, ...]


class Workbook:
    """The sheets and tables of one file."""

    def __init__(self, content: bytes) -> None:
        self._fastexcel = require("fastexcel", "excel")
        require("pyarrow", "excel")  # fastexcel needs it to say where the error cells are.
        self._content = content
        self._reader = self._fastexcel.read_excel(content)
        self.sheet_names: list[str] = self._reader.sheet_names

    def read_sheet(self, sheet: str, options: dict[str, Any]) -> DataFrame:
        """`options` are those of `load_sheet`. Unless they place the header, titles are skipped."""
        if options.keys() & {"header_row", "skip_rows", "column_names"}:
            return self._read(sheet, options)
        frame = None if "use_columns" in options else self._read(sheet, options)
        if frame is not None and not any(name.startswith(UNNAMED) for name in frame.columns):
            return frame
        head = self._load(sheet, header_row=None, skip_rows=0, n_rows=_HEAD_ROWS, dtypes="string")
        rows = head[0].rows()
        filled = [number for number, row in enumerate(rows) if any(row)]
        header = _header_below_titles(rows, filled)
        if header is not None:
            warn(
                f"skipped {header} rows above the header of sheet {sheet!r}; "
                f"pass read_options={{'header_row': {header}}} to say so"
            )
            options = options | {"header_row": header}
        if header is not None or frame is None:
            frame = self._read(sheet, options)
        return _with_all_names(frame, rows[header or filled[0]]) if filled else frame

    def read_table(self, table: str, sheet: str | None, options: dict[str, Any]) -> DataFrame:
        """fastexcel does not report a table's error cells, so it is read as a part of its sheet."""
        placing = {key: options[key] for key in ("header_row", "column_names") if key in options}
        whole = self._reader.load_table(table, dtypes="string", **placing)
        if sheet is not None and whole.sheet_name != sheet:
            raise RuntimeError(f"table named {table!r} not found in sheet {sheet!r}")
        found = next(
            part.attrib
            for part in self._parts(r"xl/tables/[^/]+\.xml")
            if table in (part.get("displayName"), part.get("name"))
        )
        corner = re.match(r"\$?([A-Z]+)\$?(\d+)", found["ref"])
        assert corner is not None
        left = sum((ord(c) - ord("@")) * 26**i for i, c in enumerate(corner[1][::-1])) - 1
        top = int(corner[2]) - 1 + int(found.get("headerRowCount", 1))
        region = {"header_row": None, "skip_rows": 0, "dtypes": "string"}
        _, errors, loaded = self._load(whole.sheet_name, **region)
        first_column = next((c.absolute_index for c in loaded.selected_columns), 0)
        skipped = options.get("skip_rows") or 0
        if placing.get("header_row") is not None:
            skipped = placing["header_row"] + 1 + skipped if isinstance(skipped, int) else None

        def load(**changed: Any) -> tuple[DataFrame, DataFrame, Any]:

            part = self._reader.load_table(table, **options | changed)
            places = {left - first_column + c.index: i for i, c in enumerate(part.selected_columns)}
            rows = errors if isinstance(skipped, int) else errors.clear()
            rows = rows.with_columns(
                col("row") - top - (skipped if isinstance(skipped, int) else 0),
                col("column").replace_strict(places, default=None, return_dtype=dt.Int64),
            )
            frame = DataFrame(part)
            inside = rows.drop_nulls().filter(col("row").is_between(0, frame.height - 1))
            return frame, inside, part

        return self._assembled(load, options)

    def days_to_1970(self) -> int | None:
        """The number that 1970-01-01 has in the cells; None if such a file does not show it."""
        for part in self._parts(r"xl/workbook\.xml"):
            settings = part.find("{*}workbookPr")
            is_1904 = settings is not None and settings.get("date1904") in ("1", "true")
            return 24_107 if is_1904 else 25_569
        return None

    def _parts(self, pattern: str) -> Iterator[ElementTree.Element]:
        if zipfile.is_zipfile(io.BytesIO(self._content)):
            with zipfile.ZipFile(io.BytesIO(self._content)) as archive:
                for name in filter(re.compile(pattern).fullmatch, archive.namelist()):
                    yield ElementTree.fromstring(archive.read(name))

    def _read(self, sheet: str, options: dict[str, Any]) -> DataFrame:
        return self._assembled(lambda **changed: self._load(sheet, **options | changed), options)

    def _load(self, sheet: str, **options: Any) -> tuple[DataFrame, DataFrame, Any]:
        """The values; the "row", "column" and "text" of each error cell; and fastexcel's sheet."""

        loaded = self._reader.load_sheet(sheet, **options)
        values, unread = loaded.to_arrow_with_errors()
        cells = [] if unread is None else unread.errors
        places = list(map(operator.attrgetter("offset_position"), cells))
        errors = DataFrame(places, {"row": dt.Int64, "column": dt.Int64}, orient="row")
        details = DataFrame(
            {"text": list(map(operator.attrgetter("detail"), cells))}, {"text": str}
        )
        positions = {column.index: i for i, column in enumerate(loaded.selected_columns)}
        errors = errors.with_columns(col("column").replace(positions))
        code = col("text").str.extract(r"^[\w ]+'Error\((\w+)\)'?$")
        texts = details.select(code.replace_strict(_ERRORS, default="#" + code))
        return DataFrame(values), errors.hstack(texts).drop_nulls(), loaded

    def _assembled(
        self, load: Callable[..., tuple[DataFrame, DataFrame, Any]], options: dict[str, Any]
    ) -> DataFrame:

        given = options.get("dtypes") or {}
        mixing = self._fastexcel.UnsupportedColumnTypeCombinationError
        try:
            frame, errors, _ = load(dtype_coercion="strict")
            if errors.is_empty() and not given:
                return frame
        except (mixing, self._fastexcel.CalamineCellError):
            if options.get("dtype_coercion") == "strict":
                raise
        texts, errors, _ = load(dtypes="string")
        faulty = {texts.columns[position] for position in errors["column"].unique()}
        mixed = faulty | {column.name for column in texts if _has_booleans_among_others(column)}
        types = given if isinstance(given, str) else dict.fromkeys(mixed, "string") | given
        frame = texts if types == "string" else load(dtypes=types)[0]
        has_numbers = any(c.dtype == dt.String and _numbers_in(c).count() > 0 for c in frame)
        numbers = load(dtypes="float")[0] if has_numbers else None
        columns = []
        for position, column in enumerate(frame):
            if column.dtype == dt.String:
                if numbers is not None:
                    column = _with_whole_numbers(column, numbers[column.name])
                own = errors.filter(column=position)
                column = column.scatter(own["row"], own["text"])
            columns.append(column)
        return DataFrame(columns)


def _has_booleans_among_others(texts: Series) -> bool:
    is_boolean = texts.drop_nulls().is_in(["true", "false"])
    return bool(is_boolean.any() and not is_boolean.all())


def _numbers_in(texts: Series) -> Series:
    return texts.cast(dt.Float64, strict=False)


def _with_whole_numbers(texts: Series, numbers: Series) -> Series:
    """A cell of text gives the same number in both readings, so those that differ were rounded."""
    is_rounded = (_numbers_in(texts) != numbers).fill_null(False)
    return numbers.cast(dt.String).zip_with(is_rounded, texts)


def _header_below_titles(rows: list[_Row], filled: list[int]) -> int | None:
    """A row of names that is wider than all above it, if it is set apart or is above numbers."""
    widths = [sum(map(bool, row)) for row in rows]
    widest = max(widths, default=0)
    for header in filled[1:-1]:
        above = max(widths[:header])
        # A header may lack a name or two, such as that of an index.
        if widths[header] <= above or 2 * widths[header] <= widest:
            continue
        if _is_above_numbers(rows[filled[0] : header], least=2):
            return None  # What is above it is a table already.
        names = [cell for cell in rows[header] if cell]
        numbers = filter(_NUMBER_OR_DATE.fullmatch, names)
        are_names = len(set(names)) == len(names) and all(map(_YEAR_OR_DATE.fullmatch, numbers))
        block = list(itertools.takewhile(bool, widths[header:]))
        if not are_names or (len(block) < _MAX_TITLE_ROWS and max(block) < widest):
            continue
        if 2 * above > widest:  # Such a row may be a header itself.
            is_header = widths[header - 1] == 0
        else:
            is_header = 0 in widths[filled[0] : header] or _is_above_numbers(rows[header:], least=1)
        if is_header:
            return header
    return None


def _is_above_numbers(rows: list[_Row], least: int) -> bool:
    """Whether some text in the first row has that many numbers or dates right below it."""
    for name, *below in zip(*rows, strict=True):
        cells = [cell for cell in below if cell][:least]
        is_text = bool(name) and not _NUMBER_OR_DATE.fullmatch(name or "")
        if is_text and len(cells) == least and all(map(_NUMBER_OR_DATE.fullmatch, cells)):
            return True
    return False


def _with_all_names(frame: DataFrame, header: _Row) -> DataFrame:
    """fastexcel leaves a column without a name if its header is a date or a Boolean."""
    for position, cell in enumerate(header):
        name = (cell or "").removesuffix(" 00:00:00")
        if name and f"{UNNAMED}{position}" in frame and name not in frame:
            frame = frame.rename({f"{UNNAMED}{position}": name})
    return frame
