"""Excel and OpenDocument, compared with Polars and read back by openpyxl."""

import io
import zipfile
from datetime import date, datetime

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
