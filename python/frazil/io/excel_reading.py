"""Reading spreadsheets, through fastexcel."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from frazil import datatypes as dt
from frazil._extras import require
from frazil._keywords import refuse_unbuilt
from frazil._old_spellings import renamed
from frazil.exceptions import NoDataError
from frazil.io import sources
from frazil.io.sources import Source, Types

if TYPE_CHECKING:
    from frazil.dataframe import DataFrame
    from frazil.series import Series

_UNNAMED = "__UNNAMED__"
# Excel's numbers are doubles, which beyond this are whole by accident.
_MAX_EXACT_INTEGER = 2**53


@renamed(read_csv_options="read_options")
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
) -> Any:
    """A sheet or table of Excel workbooks; for several sheets, or `sheet_id=0`, a dict of them.

    fastexcel reads for every `engine`, and `read_options` are those of its `load_sheet`. Types are
    inferred from all rows, unless `infer_schema_length` is 0, which reads text.
    """
    if engine not in ("calamine", "openpyxl", "xlsx2csv"):
        raise NotImplementedError(f"there is no engine {engine!r}; 'calamine' reads every workbook")
    refuse_unbuilt("read_excel", engine_options=engine_options)
    refuse_unbuilt(
        f"read_excel(engine={engine!r})", read_options=read_options and engine != "calamine"
    )
    return _read(dict(locals()))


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
) -> Any:
    """A sheet of OpenDocument spreadsheets; for several, or `sheet_id=0`, a dict of them."""
    return _read(dict(locals(), table_name=None, read_options=None))


def _read(keywords: dict[str, Any]) -> Any:
    from frazil.combine import concat
    from frazil.functions import lit

    fastexcel = require("fastexcel", "excel")
    sheet_id, sheet_name = keywords["sheet_id"], keywords["sheet_name"]
    if sheet_id is not None and sheet_name is not None:
        raise ValueError("cannot specify both `sheet_name` and `sheet_id`")
    parts: dict[str, list[DataFrame]] = {}
    is_one = sheet_id != 0 and isinstance(sheet_id or sheet_name, (int, str, type(None)))
    for path, content in _workbooks(keywords["source"]):
        workbook = fastexcel.read_excel(content)
        for name in _sheet_names(workbook.sheet_names, sheet_id, sheet_name):
            frame = _tidy(_load(workbook, name, keywords), keywords)
            if (column := keywords["include_file_paths"]) is not None:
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
            with sources.open_path(match) as file:
                yield match, file.read()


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


def _load(workbook: Any, sheet: str, keywords: dict[str, Any]) -> DataFrame:
    from frazil.dataframe import DataFrame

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
        return DataFrame(workbook.load_sheet(sheet, **options))
    loaded = workbook.load_table(table, **options)
    is_placed = keywords["sheet_id"] is not None or keywords["sheet_name"] is not None
    if is_placed and loaded.sheet_name != sheet:
        raise RuntimeError(f"table named {table!r} not found in sheet {sheet!r}")
    return DataFrame(loaded)


def _tidy(frame: DataFrame, keywords: dict[str, Any]) -> DataFrame:
    from frazil.dataframe import DataFrame
    from frazil.functions import all as every_column
    from frazil.functions import any_horizontal

    if keywords["drop_empty_cols"]:
        frame = DataFrame([c for c in frame if not c.name.startswith(_UNNAMED) or c.count() > 0])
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
    return DataFrame([_converted(column, wanted.get(column.name)) for column in frame])


def _converted(column: Series, wanted: Any) -> Series:
    """A workbook has one type for all numbers, and one for dates and datetimes."""
    if wanted is not None:
        if column.dtype != dt.String or wanted not in (dt.Date, dt.Datetime, dt.Time):
            return column.cast(wanted)
        return column.str.strptime(wanted)
    if column.count() == 0:
        return column.cast(dt.String) if column.dtype == dt.Null else column
    if column.dtype == dt.Float64:
        is_whole = (column == column.floor()) & (column.abs() <= _MAX_EXACT_INTEGER)
        return column.cast(dt.Int64) if is_whole.all() else column
    if column.dtype == dt.Datetime and (column == column.dt.truncate("1d")).all():
        return column.cast(dt.Date)
    return column
