"""Excel and OpenDocument, compared with Polars and read back by openpyxl."""

import io
import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import openpyxl
import polars
import pytest
import xlsxwriter

import frazil as pl
from frazil.testing import assert_frame_equal

DATA = {
    "n": [1, None, 3],
    "x": [1.5, 2.0, None],
    "y": [4.0, 5.0, 6.0],
    "text": ["a", None, "7"],
    "flag": [True, False, None],
    "day": [date(2024, 2, 29)] * 3,
    "at": [datetime(2024, 1, 2, 3, 4, 5)] * 3,
}


def workbook(library=pl, data=DATA, **keywords):
    file = io.BytesIO()
    library.DataFrame(data).write_excel(file, **keywords)
    return file.getvalue()


def described(content):
    sheet = openpyxl.load_workbook(io.BytesIO(content)).active
    rules = [
        (sorted(str(r.sqref).split()), [rule.type for rule in r.rules])
        for r in sheet.conditional_formatting
    ]
    return {
        "cells": [[(c.value, c.number_format, c.font.b) for c in row] for row in sheet.rows],
        "tables": [
            (t.name, t.ref, t.tableStyleInfo.name, bool(t.autoFilter))
            for t in sheet.tables.values()
        ],
        "hidden": [name for name, column in sheet.column_dimensions.items() if column.hidden],
        "heights": {
            number: row.height for number, row in sheet.row_dimensions.items() if row.height
        },
        "view": (
            sheet.title,
            sheet.freeze_panes,
            sheet.sheet_view.zoomScale,
            sheet.sheet_view.showGridLines,
        ),
        "rules": rules,
    }


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {
            "position": "C3",
            "table_style": "Table Style Light 9",
            "table_name": "T",
            "worksheet": "S",
        },
        {"include_header": False, "float_precision": 1, "position": (1, 1)},
        {"column_totals": {"x": "max"}, "autofilter": False, "header_format": {"bold": True}},
        {
            "column_formats": {("n", "x"): "0.0%"},
            "hidden_columns": ["y"],
            "row_heights": {(0, 2): 40},
        },
        {"conditional_formats": {("x", "y"): "3_color_scale", "n": [{"type": "data_bar"}]}},
        {"freeze_panes": (1, 0), "sheet_zoom": 150, "hide_gridlines": True, "column_totals": True},
    ],
    ids=lambda keywords: "-".join(keywords),
)
def test_writes_as_polars_does(keywords):
    assert described(workbook(**keywords)) == described(workbook(polars, **keywords))


def test_computed_columns():
    content = workbook(
        data={"a": [1], "b": [2]},
        formulas={"twice": {"formula": "=[@a]*2", "insert_before": "a"}},
        sparklines={"trend": ["a", "b"]},
        row_totals=True,
        column_widths={"a": 145},
    )
    [names, cells] = [[value for value, *_ in row] for row in described(content)["cells"]]
    assert names == ["twice", "a", "b", "trend", "total"]
    assert cells == ["=[[#This Row],a]*2", 1, 2, None, "=SUM([[#This Row],[a]],[[#This Row],[b]])"]
    sheet = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml").decode()
    assert "<xm:f>Sheet1!B2:C2</xm:f><xm:sqref>D2</xm:sqref>" in sheet
    assert 'min="2" max="2" width="20.7' in sheet


def test_text_stays_text_also_in_the_callers_workbook(tmp_path):
    frame = pl.DataFrame({"=name": ["=1+1", "{=1+1}", "http://a.invalid", "007"]})
    frame.write_excel(tmp_path / "ours.xlsx")
    with xlsxwriter.Workbook(tmp_path / "theirs.xlsx", {"strings_to_numbers": True}) as book:
        frame.write_excel(book, "one")
        frame.head(1).write_excel(book, "two")
    for path in tmp_path.iterdir():
        cells = [row[0] for row in openpyxl.load_workbook(path).active.rows]
        assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}
        assert_frame_equal(pl.read_excel(path), frame)
    sheets = pl.read_excel(tmp_path / "theirs.xlsx", sheet_id=0)
    assert {name: sheet.height for name, sheet in sheets.items()} == {"one": 4, "two": 1}


def test_what_a_worksheet_cannot_hold_is_refused():
    for data in ({"a": ["x" * 40_000]}, {"a": pl.int_range(2**20, eager=True)}):
        with pytest.raises(pl.exceptions.InvalidOperationError):
            workbook(data=data)
    with pytest.raises(pl.exceptions.DuplicateError):
        workbook(data={"a": [1], "A": [2]})


@pytest.mark.parametrize(
    "keywords",
    [
        lambda _: {},
        lambda _: {"has_header": False},
        lambda _: {"columns": ["text", "n"], "include_file_paths": "path"},
        lambda _: {"infer_schema_length": 0, "columns": [0, 1]},
        lambda _: {"table_name": "Frame0", "sheet_name": "Sheet1"},
        lambda _: {"read_options": {"n_rows": 1}},
        lambda p: {"schema_overrides": {"n": p.String, "y": p.Float32, "at": p.Date}},
    ],
)
def test_reads_as_polars_does(keywords):
    expected = polars.read_excel(workbook(), **keywords(polars))
    assert_frame_equal(pl.read_excel(workbook(), **keywords(pl)), pl.DataFrame(expected))


def test_late_text_is_kept_and_empty_cells_are_dropped(tmp_path):
    book = openpyxl.Workbook()
    for row in [["a", None, "b"], *[[1, None, 2]] * 200, [], ["late", None, 3]]:
        book.active.append(row)
    book.create_sheet("empty")
    book.save(tmp_path / "a.xlsx")
    frame = pl.read_excel(tmp_path / "*.xlsx")
    assert (frame.shape, frame.row(-1)) == ((201, 2), ("late", 3))
    with pytest.raises(pl.exceptions.NoDataError, match="raise_if_empty"):
        pl.read_excel(tmp_path / "a.xlsx", sheet_name="empty")
    with pytest.raises(ValueError, match="no matching sheet"):
        pl.read_excel(tmp_path / "a.xlsx", sheet_id=3)


def sheet_of(*rows, table=None, epoch=None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.epoch = epoch or book.epoch
    for row in rows:
        book.active.append(row)
    if table:
        book.active.add_table(openpyxl.worksheet.table.Table(displayName="T", ref=table))
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "values",
    [
        [1234567890123456789, 7, None],
        [-(10**15) - 1],
        [2**64 - 1],
        [Decimal("12345678901234567.89")],
        [Decimal("0.1234567890123456")],
    ],
    ids=str,
)
def test_numbers_too_long_for_excel_are_text(values):
    content = workbook(data={"id": values, "n": [1] * len(values)}, column_totals=True)
    read = pl.read_excel(content, table_name="Frame0")["id"].head(len(values))
    assert read.to_list() == [value and str(value) for value in values]
    for totals in ({"column_totals": ["id"]}, {"row_totals": True}):
        with pytest.raises(pl.exceptions.InvalidOperationError, match="total would skip"):
            workbook(data={"id": values}, **totals)


def test_every_digit_and_empty_text_come_back():
    data = {
        "x": [0.1 + 0.2, 1.7976931348623157e308, 5e-324],
        "n": [10**15 - 1, 0, -1],
        "text": ["", None, "a"],
        "day": [date(1900, 1, 1), date(1900, 3, 1), date(9999, 12, 31)],
        "span": [timedelta(59), timedelta(400, 61), timedelta(-3, 5)],
    }
    read = pl.read_excel(workbook(data=data), schema_overrides={"span": pl.Duration})
    assert read.to_dict(as_series=False) == data


@pytest.mark.parametrize(
    "column",
    [
        pl.Series([date(1899, 12, 31)]),
        pl.Series([datetime(1900, 1, 1, 9)]),
        pl.Series([3_000_000]).cast(pl.Date),
        pl.Series([datetime.max]),
        pl.Series([1001]).cast(pl.Datetime("ns")),
        pl.Series([1001]).cast(pl.Time),
        pl.Series([timedelta(70_000, 0, 1)]),
    ],
    ids=lambda column: str(column.dtype),
)
def test_time_that_a_cell_cannot_hold_is_refused(column):
    with pytest.raises(pl.exceptions.InvalidOperationError, match="cannot hold the value"):
        workbook(data={"at": column})


@pytest.mark.parametrize(
    "keywords", [{}, {"infer_schema_length": 0}, {"schema_overrides": {"mol": pl.String}}]
)
def test_numbers_among_text_keep_their_digits(keywords):
    cells = [2.5e-10, "below limit", 0.1234567890123, "007", "1e5", 3, True]
    read = pl.read_excel(sheet_of(["mol"], *zip(cells)), **keywords)["mol"].to_list()
    assert read == ["2.5e-10", "below limit", "0.1234567890123", "007", "1e5", "3", "true"]
    assert pl.read_excel(sheet_of(["a"], [2], [True]))["a"].to_list() == ["2", "true"]


@pytest.mark.parametrize("error", ["#DIV/0!", "#N/A", "#NAME?", "#REF!", "#VALUE!"])
def test_error_cell_is_read_as_its_text(error):
    rows = [[], [None, "n", "x", "y"], [None, 1, 0.5, error], [None, 2, error, error]]
    content = sheet_of(*rows, [None, None, None, None, "#NUM!"], table="B2:D4")
    expected = pl.DataFrame({"n": [1, 2], "x": ["0.5", error], "y": [error] * 2})
    assert_frame_equal(pl.read_excel(content, table_name="T"), expected)
    assert_frame_equal(pl.read_excel(content, table_name="T", columns=["x"]), expected.select("x"))
    assert_frame_equal(pl.read_excel(content, columns=["n", "x", "y"]), expected)
    assert_frame_equal(pl.read_excel(content, columns=["y", "x"]), expected.select("y", "x"))
    assert pl.read_excel(content, read_options={"header_row": 1, "skip_rows": 1})[
        "x"
    ].to_list() == [error, None]


@pytest.mark.parametrize(
    ("titles", "table"),
    [
        ([["Sales report"]], [["shop", "n"], ["a", 1]]),
        ([["Sales report"], ["Made", date(2024, 1, 1)], []], [list("abcd"), list("wxyz")]),
        ([[], [None, "Sales report"], []], [["shop", 2023, date(2024, 1, 1)], ["a", 1, 2]]),
        ([["Sales report"], [], ["By", "Ann"], []], [["shop", "n", "m"], ["a", 1, 2]]),
        ([["Sales report", "2nd draft"], []], [["shop", "n", "m"], ["a", 1, 2]]),
        ([["Sales report"]], [["shop", "day"], ["a", date(2024, 1, 1)]]),
    ],
)
def test_titles_are_skipped(titles, table):
    clean = pl.read_excel(sheet_of(*table))
    assert clean.columns == list(map(str, table[0]))
    with pytest.warns(UserWarning, match="header_row"):
        assert_frame_equal(pl.read_excel(sheet_of(*titles, *table)), clean)
        some = pl.read_excel(sheet_of(*titles, *table), columns=clean.columns[:1])
    assert_frame_equal(some, clean[:, :1])
    kept = pl.read_excel(sheet_of(*titles, *table), read_options={"header_row": 0})
    assert "Sales report" in kept.columns


@pytest.mark.parametrize(
    "rows",
    [
        [["name"], ["Ann", "Lee"], ["Bo", "Ek"]],
        [["name"], ["Ann", 3], ["Bo", 4]],
        [["name"], [], ["Ann", 3], ["Bo", 4]],
        [["name", "a", None], ["Ann", "n/a", "x"], ["Bo", 4, 5]],
    ],
)
def test_header_with_unnamed_columns_is_no_title(rows):
    assert pl.read_excel(sheet_of(*rows))["name"].to_list() == ["Ann", "Bo"]


def test_narrow_table_above_wider_notes_is_no_title():
    content = sheet_of(["n"], [1], [2], [], ["Made", "by", "Ann"], ["Seen", "by", "Bo"])
    assert pl.read_excel(content)["n"].to_list() == ["1", "2", "Made", "Seen"]


@pytest.mark.parametrize("keywords", [{}, {"infer_schema_length": 0}])
def test_overrides_of_dates_and_times(keywords):
    cells = {"day": date(2025, 2, 1), "at": datetime(2025, 2, 1, 9), "clock": time(9, 30)}
    types = {"day": pl.Date, "at": pl.Datetime("ms"), "clock": pl.Time}
    for rows in ([list(cells.values())], [list(cells.values()), list(map(str, cells.values()))]):
        read = pl.read_excel(sheet_of(list(cells), *rows), schema_overrides=types, **keywords)
        assert (read.schema, read.to_dicts()) == (types, [cells] * len(rows))


def test_overrides_of_plain_numbers():
    def read(value, dtype, **keywords):
        return pl.read_excel(sheet_of(["a"], [value], **keywords), schema_overrides={"a": dtype})

    assert read(45689, pl.Date).item() == date(2025, 2, 1)
    assert read(44227, pl.Date, epoch=datetime(1904, 1, 1)).item() == date(2025, 2, 1)
    assert read(45689.375, pl.Datetime).item() == datetime(2025, 2, 1, 9)
    assert (read(0.375, pl.Time).item(), read(1.5, pl.Duration).item()) == (time(9), timedelta(1.5))
    for value, dtype in [(20250201, pl.Date), (2.5, pl.Int64)]:
        with pytest.raises(pl.exceptions.InvalidOperationError, match="cannot hold the value"):
            read(value, dtype)


def test_ods():
    cell = '<table:table-cell office:value-type="{}" office:{}="{}"><text:p>{}</text:p></table:table-cell>'.format
    rows = [
        cell("string", "string-value", "n", "n") + cell("string", "string-value", "day", "day"),
        cell("float", "value", 2, 2) + cell("date", "date-value", "2024-02-29", ""),
    ]
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"'
        for n in ("office", "table", "text")
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="S">'
            f"{table}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    assert pl.read_ods(file).to_dicts() == [{"n": 2, "day": date(2024, 2, 29)}]
    assert pl.read_ods(file, sheet_name=["S"])["S"].schema == {"n": pl.Int64, "day": pl.Date}


def test_text_of_any_class_stays_text():
    class Label(str):
        pass

    texts = ["=1+1", "{=1+1}", "mailto:me"]
    file = io.BytesIO()
    pl.Series("a", list(map(Label, texts)), pl.Object).to_frame().write_excel(file)
    cells = openpyxl.load_workbook(file).active["A"][1:]
    assert [(c.value, c.data_type, c.hyperlink) for c in cells] == [(t, "s", None) for t in texts]


def test_column_of_paths_replaces_no_other():
    file = io.BytesIO()
    pl.DataFrame({"file": [1]}).write_excel(file)
    with pytest.raises(pl.exceptions.DuplicateError, match="include_file_paths"):
        pl.read_excel(file, include_file_paths="file")
