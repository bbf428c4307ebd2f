"""Reading spreadsheets, through fastexcel."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator, Sequence
from typing import Any, Literal, overload

from frazil import datatypes as dt
from frazil._forwarding import forwarded_to
from frazil._keywords import refuse_unbuilt
from frazil._old_spellings import renamed
from frazil.combine import concat
from frazil.dataframe import DataFrame
from frazil.datatypes import parse_dtype
from frazil.exceptions import DuplicateError, NoDataError, ParameterCollisionError
from frazil.functions import all as every_column
from frazil.functions import any_horizontal, lit
from frazil.interop import exact
from frazil.io import sources
from frazil.io.excel_sheets import UNNAMED, Workbook
from frazil.io.sources import Source, Types
from frazil.series import Series
from frazil.storage import secrets
from frazil.storage.files import open_path

# Excel's numbers are doubles, which beyond this are whole by accident.
_MAX_EXACT_INTEGER = 2**53
_LAST_DAY = 2_958_465  # Excel's number for 9999-12-31.
_MILLISECONDS_PER_DAY = 86_400_000
# How fastexcel spells a cell's date or time as text.
_STAMP = r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?$"


def _read_excel(keywords: dict[str, Any]) -> Any:
    engine = keywords["engine"]
    if engine not in ("calamine", "openpyxl", "xlsx2csv"):
        raise NotImplementedError(f"there is no engine {engine!r}; 'calamine' reads every workbook")
    if keywords["columns"] and {"columns", "use_columns"} & set(keywords["read_options"] or ()):
        raise ParameterCollisionError("`columns` is given twice: once more in `read_options`")
    refuse_unbuilt("read_excel", engine_options=keywords["engine_options"])
    refuse_unbuilt(
        f"read_excel(engine={engine!r})",
        read_options=keywords["read_options"] and engine != "calamine",
    )
    return _read(keywords)


def _read_ods(keywords: dict[str, Any]) -> Any:
    return _read(keywords | {"table_name": None, "read_options": None})


@overload
def read_excel(  # type: ignore[overload-overlap]
    source: Source,
    *,
    sheet_id: Literal[0] | Sequence[int],
    sheet_name: None = ...,
    table_name: str | None = ...,
    engine: str = ...,
    engine_options: dict[str, Any] | None = ...,
    read_options: dict[str, Any] | None = ...,
    has_header: bool = ...,
    columns: Sequence[int] | Sequence[str] | str | None = ...,
    schema_overrides: Types = ...,
    infer_schema_length: int | None = ...,
    include_file_paths: str | None = ...,
    drop_empty_rows: bool = ...,
    drop_empty_cols: bool = ...,
    raise_if_empty: bool = ...,
) -> dict[str, DataFrame]: ...
@overload
def read_excel(
    source: Source,
    *,
    sheet_id: None = ...,
    sheet_name: list[str] | tuple[str, ...],
    table_name: str | None = ...,
    engine: str = ...,
    engine_options: dict[str, Any] | None = ...,
    read_options: dict[str, Any] | None = ...,
    has_header: bool = ...,
    columns: Sequence[int] | Sequence[str] | str | None = ...,
    schema_overrides: Types = ...,
    infer_schema_length: int | None = ...,
    include_file_paths: str | None = ...,
    drop_empty_rows: bool = ...,
    drop_empty_cols: bool = ...,
    raise_if_empty: bool = ...,
) -> dict[str, DataFrame]: ...
@overload
def read_excel(
    source: Source,
    *,
    sheet_id: int | None = ...,
    sheet_name: str | None = ...,
    table_name: str | None = ...,
    engine: str = ...,
    engine_options: dict[str, Any] | None = ...,
    read_options: dict[str, Any] | None = ...,
    has_header: bool = ...,
    columns: Sequence[int] | Sequence[str] | str | None = ...,
    schema_overrides: Types = ...,
    infer_schema_length: int | None = ...,
    include_file_paths: str | None = ...,
    drop_empty_rows: bool = ...,
    drop_empty_cols: bool = ...,
    raise_if_empty: bool = ...,
) -> DataFrame: ...
@renamed(read_csv_options="read_options")
@forwarded_to(_read_excel)
def read_excel(
    source: Source,
    *,
    sheet_id: int | Sequence[int] | None = None,
    sheet_name: str | Sequence[str] | None = None,
    table_name: str | None = None,
    engine: str = "calamine",
    engine_options: dict[str, Any] | None = None,
    read_options: dict[str, Any] | None = None,
    has_header: bool = True,
    columns: Sequence[int] | Sequence[str] | str | None = None,
    schema_overrides: Types = None,
    infer_schema_length: int | None = 100,
    include_file_paths: str | None = None,
    drop_empty_rows: bool = True,
    drop_empty_cols: bool = True,
    raise_if_empty: bool = True,
) -> DataFrame | dict[str, DataFrame]:
    """A sheet or table of Excel workbooks; for several sheets, or `sheet_id=0`, a dict of them.

    fastexcel reads for every `engine`, and `read_options` are those of its `load_sheet`. Types are
    inferred from all rows, unless `infer_schema_length` is 0, which reads text.
    """


@overload
def read_ods(  # type: ignore[overload-overlap]
    source: Source,
    *,
    sheet_id: Literal[0] | Sequence[int],
    sheet_name: None = ...,
    has_header: bool = ...,
    columns: Sequence[int] | Sequence[str] | None = ...,
    schema_overrides: Types = ...,
    infer_schema_length: int | None = ...,
    include_file_paths: str | None = ...,
    drop_empty_rows: bool = ...,
    drop_empty_cols: bool = ...,
    raise_if_empty: bool = ...,
) -> dict[str, DataFrame]: ...
@overload
def read_ods(
    source: Source,
    *,
    sheet_id: None = ...,
    sheet_name: list[str] | tuple[str, ...],
    has_header: bool = ...,
    columns: Sequence[int] | Sequence[str] | None = ...,
    schema_overrides: Types = ...,
    infer_schema_length: int | None = ...,
    include_file_paths: str | None = ...,
    drop_empty_rows: bool = ...,
    drop_empty_cols: bool = ...,
    raise_if_empty: bool = ...,
) -> dict[str, DataFrame]: ...
@overload
def read_ods(
    source: Source,
    *,
    sheet_id: int | None = ...,
    sheet_name: str | None = ...,
    has_header: bool = ...,
    columns: Sequence[int] | Sequence[str] | None = ...,
    schema_overrides: Types = ...,
    infer_schema_length: int | None = ...,
    include_file_paths: str | None = ...,
    drop_empty_rows: bool = ...,
    drop_empty_cols: bool = ...,
    raise_if_empty: bool = ...,
) -> DataFrame: ...
@forwarded_to(_read_ods)
def read_ods(
    source: Source,
    *,
    sheet_id: int | Sequence[int] | None = None,
    sheet_name: str | Sequence[str] | None = None,
    has_header: bool = True,
    columns: Sequence[int] | Sequence[str] | None = None,
    schema_overrides: Types = None,
    infer_schema_length: int | None = 100,
    include_file_paths: str | None = None,
    drop_empty_rows: bool = True,
    drop_empty_cols: bool = True,
    raise_if_empty: bool = True,
) -> DataFrame | dict[str, DataFrame]:
    """A sheet of OpenDocument spreadsheets; for several, or `sheet_id=0`, a dict of them."""


def _read(keywords: dict[str, Any]) -> Any:

    sheet_id, sheet_name = keywords["sheet_id"], keywords["sheet_name"]
    if sheet_id is not None and sheet_name is not None:
        raise ValueError("cannot specify both `sheet_name` and `sheet_id`")
    parts: dict[str, list[DataFrame]] = {}
    is_one = sheet_id != 0 and isinstance(sheet_id or sheet_name, (int, str, type(None)))
    for path, content in _workbooks(keywords["source"]):
        workbook = Workbook(content)
        for name in _sheet_names(workbook.sheet_names, sheet_id, sheet_name):
            frame = _tidy(_load(workbook, name, keywords), workbook, keywords)
            if (column := keywords["include_file_paths"]) is not None:
                if column in frame:
                    raise DuplicateError(
                        f"`include_file_paths` names {column!r}, which is a column already"
                    )
                frame = frame.with_columns(lit(path).alias(column))
            parts.setdefault("" if is_one else name, []).append(frame)
    sheets = {name: concat(frames, how="vertical_relaxed") for name, frames in parts.items()}
    return sheets[""] if is_one else sheets


def _workbooks(source: Source) -> Iterator[tuple[str, bytes]]:
    """fastexcel is given bytes, so that it goes by a file's content and not by its name."""
    contents = sources.contents(source)
    if not contents:
        raise ValueError("there is no workbook to read")
    for content in contents:
        if isinstance(content, bytes):
            yield "in-mem", content
            continue
        path = os.path.expanduser(content)
        for match in (
            [path] if os.path.exists(path) else sorted(glob.glob(path, recursive=True)) or [path]
        ):
            with open_path(match) as file:
                yield secrets.redacted(match), file.read()


def _sheet_names(names: list[str], sheet_id: Any, sheet_name: Any) -> list[str]:
    if sheet_id == 0:
        return names
    keyword, wanted = (
        ("sheet_id", sheet_id or 1) if sheet_name is None else ("sheet_name", sheet_name)
    )
    known: dict[Any, str] = (
        dict(enumerate(names, 1)) if sheet_name is None else {n: n for n in names}
    )
    keys = [wanted] if isinstance(wanted, (int, str)) else wanted
    for key in keys:
        if key not in known:
            raise ValueError(
                f"no matching sheet found when `{keyword}` is {key!r}; there are {names}"
            )
    return [known[key] for key in keys]


def _load(workbook: Workbook, sheet: str, keywords: dict[str, Any]) -> DataFrame:
    # All rows, since fastexcel makes a null of a cell that does not fit its sample's type.
    options: dict[str, Any] = {"schema_sample_rows": None}
    if keywords["infer_schema_length"] == 0:
        options["dtypes"] = "string"
    elif texts := [n for n, t in (keywords["schema_overrides"] or {}).items() if t == dt.String]:
        options["dtypes"] = dict.fromkeys(texts, "string")
    if not keywords["has_header"]:
        options["header_row"] = None
    if (columns := keywords["columns"]) is not None:
        options["use_columns"] = [columns] if isinstance(columns, str) else list(columns)
    options |= keywords["read_options"] or {}
    if (table := keywords["table_name"]) is None:
        return workbook.read_sheet(sheet, options)
    is_placed = keywords["sheet_id"] is not None or keywords["sheet_name"] is not None
    return workbook.read_table(table, sheet if is_placed else None, options)


def _tidy(frame: DataFrame, workbook: Workbook, keywords: dict[str, Any]) -> DataFrame:

    if keywords["drop_empty_cols"]:
        frame = DataFrame([c for c in frame if not c.name.startswith(UNNAMED) or c.count() > 0])
    if frame.width == 0 and keywords["raise_if_empty"]:
        raise NoDataError("empty Excel sheet; pass raise_if_empty=False to allow that")
    if keywords["drop_empty_rows"] and frame.width > 0:
        frame = frame.filter(any_horizontal(every_column().is_not_null()))
    options = {"header_row": 0 if keywords["has_header"] else None} | (
        keywords["read_options"] or {}
    )
    if options["header_row"] is None and "column_names" not in options:
        frame = frame.rename({name: f"column_{i}" for i, name in enumerate(frame.columns)})
    wanted = keywords["schema_overrides"] or {}
    return DataFrame([_converted(column, wanted.get(column.name), workbook) for column in frame])


def _overridden(column: Series, wanted: Any, workbook: Workbook) -> Series:
    if column.dtype == dt.String and wanted in (dt.Date, dt.Datetime, dt.Time):
        # Some of the cells may hold dates, and others the text of one.
        is_stamp = column.str.contains(_STAMP).fill_null(False) & (wanted != dt.Datetime)
        stamps = column.set(~is_stamp, None).str.to_datetime("%Y-%m-%d %H:%M:%S%.f")
        if stamps.count() == column.count():
            return stamps.cast(wanted)
        others = column.set(is_stamp, None).str.strptime(wanted)
        return stamps.cast(others.dtype).zip_with(is_stamp, others)
    if column.dtype.is_numeric() and wanted in (dt.Date, dt.Datetime, dt.Time, dt.Duration):
        column = _from_days(column, wanted, workbook)
    if column.dtype == dt.Float64 and wanted.is_integer():
        return exact.cast_exactly(column, wanted, "`schema_overrides`")
    return Series(column, dtype=wanted) if wanted is dt.Decimal else column.cast(wanted)


def _from_days(numbers: Series, wanted: Any, workbook: Workbook) -> Series:
    """Numbers as they would read if their cells were formatted as dates or times."""
    cure = "read it as a number, and convert that"
    exact.refuse_any(numbers.filter(numbers.abs() >= _LAST_DAY + 1), "a date in Excel", cure)
    counts = (numbers * _MILLISECONDS_PER_DAY).round().cast(dt.Int64)
    if wanted == dt.Duration:
        return counts.cast(dt.Duration("ms"))
    if wanted != dt.Time:
        first_day = workbook.days_to_1970()
        # Excel counts a 29 February 1900, which never was.
        unfit = numbers.filter(numbers < 61) if first_day else numbers.drop_nulls()
        exact.refuse_any(unfit, "a date in this workbook", cure)
        counts -= (first_day or 0) * _MILLISECONDS_PER_DAY
    return counts.cast(dt.Datetime("ms"))


def _converted(column: Series, wanted: Any, workbook: Workbook) -> Series:
    """A workbook has one type for all numbers, and one for dates and datetimes."""
    if wanted is not None:
        return _overridden(column, parse_dtype(wanted), workbook)
    if column.count() == 0:
        return column.cast(dt.String) if column.dtype == dt.Null else column
    if column.dtype == dt.Float64:
        is_whole = (column == column.floor()) & (column.abs() <= _MAX_EXACT_INTEGER)
        return column.cast(dt.Int64) if is_whole.all() else column
    if column.dtype == dt.Datetime and (column == column.dt.truncate("1d")).all():
        return column.cast(dt.Date)
    return column
