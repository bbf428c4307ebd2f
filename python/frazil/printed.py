"""Frames and Series from the text that they print as."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from frazil import datatypes as dt
from frazil.dataframe import DataFrame
from frazil.series import Series

_GAPS = ("…", "...")
_PLAIN_TYPES: dict[str, Any] = {
    "str": dt.String, "cat": dt.Categorical, "enum": dt.Categorical,
    "null": dt.Null, "binary": dt.Binary,
}  # fmt: skip
_DUCKDB_LABELS = {
    "varchar": "str", "uuid": "str", "json": "str", "boolean": "bool", "float": "f32",
    "double": "f64", "timestamp": "datetime[us]", "timestamp_s": "datetime[ms]",
    "timestamp_ms": "datetime[ms]", "timestamp_ns": "datetime[ns]", '"null"': "null",
}  # fmt: skip
_NUMBER_TYPES = {"i": "Int", "u": "UInt", "f": "Float"}
_NANOSECONDS = {
    "d": 86_400 * 10**9, "h": 3_600 * 10**9, "m": 60 * 10**9, "s": 10**9, "ms": 10**6,
    "[µμu]s": 10**3, "ns": 1,
}  # fmt: skip


def from_repr(data: str) -> DataFrame | Series:
    """Read what `print` shows, here or in DuckDB, for types that are not nested.

    Rows and columns that it left out stay out.
    """
    if series := re.search(
        r"Series: '(.*)' \[(.+)\]\s*?\n[\s#]*\[\n(.*?)^[\s#]*\]", data, re.S | re.M
    ):
        name, label, body = series.groups()
        items = [line.lstrip("#").strip() for line in body.splitlines()]
        values = [
            None if item == "null" else item.strip('"') for item in items if item not in _GAPS
        ]
        column: Series = _parse(Series(name, values, dt.String), label)
        return column

    lines = [line.strip(" #>\t") for line in data.splitlines()]
    rule = next((i for i, line in enumerate(lines) if line.startswith(("╞", "+="))), None)
    if rule is not None:
        shape = re.search(r"shape: \((\d+), \d+\)", data)
        return _read_table(_cells(lines[:rule]), _cells(lines[rule:]), shape and int(shape[1]))
    if rows := _cells(lines):
        return _read_duckdb_table(rows)
    if "┌" in data:
        return DataFrame()
    raise ValueError("the text shows no DataFrame or Series")


def _cells(lines: list[str]) -> list[list[str]]:
    """The cells of each line, with their padding."""
    rows = [line for line in lines if line.startswith(("│", "|"))]
    mark = "┆" if any("┆" in row for row in rows) else None
    return [row[1:-1].split(mark or row[0]) for row in rows]


def _read_table(header: list[list[str]], body: list[list[str]], height: int | None) -> DataFrame:
    names, labels = [], []
    for parts in zip(*header, strict=True):
        bare = [part.strip() for part in parts]
        split = bare.index("---") if "---" in bare else max(len(parts) - 1, 1)
        names.append(_unwrapped(parts[:split]))
        labels.append("".join(bare[split:]).removeprefix("---"))
    shown = [line for line in body if not all(cell.strip() in (*_GAPS, "") for cell in line)]
    has_gap = any(cell.strip() in _GAPS for line in body if line not in shown for cell in line)
    lines = shown if has_gap else body
    rows = _group_lines(lines, labels, text_is_never_empty=False)
    if height is not None and not has_gap and len(rows) > height:
        rows = _group_lines(lines, labels, text_is_never_empty=True)
        if len(rows) > height:
            raise ValueError("every cell of a row is wrapped, so nothing shows where the rows end")
    columns = []
    for position, (name, label) in enumerate(zip(names, labels, strict=True)):
        if name not in _GAPS:
            texts = [_unwrapped([line[position] for line in row]) for row in rows]
            cells = [None if text == "null" else text for text in texts]
            columns.append(_parse(Series(name, cells, dt.String), label))
    return DataFrame(columns)


def _group_lines(
    lines: list[list[str]], labels: list[str], text_is_never_empty: bool
) -> list[list[list[str]]]:
    """The lines of each row. One on which some cell cannot begin goes on with the row above."""

    def can_begin(cell: str, label: str) -> bool:
        if label.startswith("datetime"):
            return re.match(r"null$|[-+]?\d{4,}-", cell) is not None
        return bool(cell) or (label in ("", "str", "cat", "enum") and not text_is_never_empty)

    rows: list[list[list[str]]] = []
    for line in lines:
        if not rows or all(map(can_begin, map(str.strip, line), labels)):
            rows.append([])
        rows[-1].append(line)
    return rows


def _unwrapped(parts: Sequence[str]) -> str:
    """A cell's text. It was broken at spaces, and within a word only where that filled its line."""
    text = ""
    for part in filter(str.strip, parts):
        is_cut_word = len(part.strip()) >= len(part) - 2 and " " not in part.strip()
        text += part.strip() + ("" if is_cut_word else " ")
    return text.rstrip(" ")


def _read_duckdb_table(lines: list[list[str]]) -> DataFrame:
    # A line that spans the table counts its rows.
    rows = [[cell.strip() for cell in line] for line in lines if len(line) == len(lines[0])]
    rows = [row for row in rows if not all(cell in ("·", *_GAPS) for cell in row)]
    if len(rows) < 2:
        raise ValueError("the text shows no DataFrame or Series")
    columns = []
    for name, kind, *texts in zip(*rows, strict=True):
        if name in _GAPS:
            continue
        column = Series(name, [None if text == "NULL" else text for text in texts], dt.String)
        if kind == "timestamp with time zone":
            columns.append(column.str.to_datetime("%Y-%m-%d %H:%M:%S%.f%#z", time_unit="us"))
        else:
            label = re.sub(r"^(u?)int(\d+)$", lambda found: (found[1] or "i") + found[2], kind)
            label = re.sub(r"^decimal\((.*)\)$", r"decimal[\1]", label)
            columns.append(_parse(column, _DUCKDB_LABELS.get(kind, label)))
    return DataFrame(columns)


def _plain_numbers(texts: Any, is_whole: bool) -> Any:
    """Without the marks between thousands, and with a point before the decimals."""
    texts = texts.str.replace_all(r"['_ ]", "")
    if is_whole:
        return texts.str.replace_all(r"[.,](\d{3})", "${1}")
    # A float shows its decimals, so its last mark is the decimal one.
    if texts.str.contains(r",[^.]*$").any():
        if texts.str.contains(r"^-?\d{1,3}(,\d{3})*$").all():
            raise ValueError(f"the commas in column {texts.name!r} may mark thousands or decimals")
        return texts.str.replace_all(".", "", literal=True).str.replace(",", ".")
    return texts.str.replace_all(",", "")


def _parse(texts: Any, label: str) -> Any:
    """The values of a column whose type prints as `label`; if that is missing, of one that fits."""
    kind, _, rest = label.partition("[")
    parameters = re.split(", ?", rest.rstrip("]").replace("μ", "u").replace("µ", "u"))
    if not label:
        fitting = (texts.cast(dtype, strict=False) for dtype in (dt.Int64, dt.Float64))
        values = next((v for v in fitting if v.null_count() == texts.null_count()), texts)
    elif kind == "bool":
        values = texts == "true"
    elif kind == "date":
        values = texts.str.to_date("%Y-%m-%d")
    elif kind == "time":
        values = texts.str.to_time("%H:%M:%S%.f")
    elif kind == "datetime":
        unit, *zone = parameters
        texts = texts.str.replace_all(" ", "")
        clock = texts.str.extract(r"^([-+]?\d+-[-\d]+:[\d:.]+)")
        values = clock.str.to_datetime("%Y-%m-%d%H:%M:%S%.f", time_unit=unit)
        if zone:
            # Of a clock time that came twice, the zone's abbreviation tells which.
            first, second = (
                values.dt.replace_time_zone(*zone, ambiguous=which)
                for which in ("earliest", "latest")
            )
            shown = texts.str.strip_prefix(clock)
            values = first.zip_with(first.dt.to_string("%Z") == shown, second)
    elif kind == "duration":
        total = texts.str.len_bytes().cast(dt.Int128) * 0
        for suffix, size in _NANOSECONDS.items():
            total += (
                texts.str.extract(rf"(-?\d+){suffix}(?: |$)").cast(dt.Int128).fill_null(0) * size
            )
        span: Any = parameters[0]
        values = (
            (total // {"ms": 10**6, "us": 10**3, "ns": 1}[span])
            .cast(dt.Int64)
            .cast(dt.Duration(span))
        )
    elif kind == "decimal":
        precision, scale = int(parameters[0].replace("*", "38")), int(parameters[1])
        values = _plain_numbers(texts, scale == 0).cast(dt.Decimal(precision, scale))
    elif kind in _PLAIN_TYPES:
        values = texts.cast(_PLAIN_TYPES[kind])
    elif re.fullmatch(r"[iuf]\d+", kind):
        dtype = getattr(dt, _NUMBER_TYPES[kind[0]] + kind[1:])
        values = _plain_numbers(texts, dtype.is_integer()).cast(dtype)
    else:
        raise TypeError(f"`from_repr` cannot read a column of {label}")
    return values
