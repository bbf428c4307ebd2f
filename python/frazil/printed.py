"""Frames and Series from the text that they print as."""

from __future__ import annotations

import re
from typing import Any

from frazil import datatypes as dt
from frazil.dataframe import DataFrame
from frazil.series import Series

_GAPS = ("…", "...")
_PLAIN_TYPES: dict[str, Any] = {
    "str": dt.String, "cat": dt.Categorical, "enum": dt.Categorical,
    "null": dt.Null, "binary": dt.Binary,
}  # fmt: skip
_NUMBER_TYPES = {"i": "Int", "u": "UInt", "f": "Float"}
_NANOSECONDS = {
    "d": 86_400 * 10**9, "h": 3_600 * 10**9, "m": 60 * 10**9, "s": 10**9, "ms": 10**6,
    "[µμu]s": 10**3, "ns": 1,
}  # fmt: skip


def from_repr(data: str) -> DataFrame | Series:
    """Read what `print` shows, for types that are not nested. Rows that it left out stay out."""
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
    if rule is None:
        if "┌" in data:
            return DataFrame()
        raise ValueError("the text shows no DataFrame or Series")
    header, rows = _cells(lines[:rule]), _cells(lines[rule:])
    rows = [row for row in rows if not all(cell in _GAPS for cell in row)]
    columns = []
    for position, parts in enumerate(zip(*header, strict=True)):
        split = parts.index("---") if "---" in parts else max(len(parts) - 1, 1)
        name, label = "".join(parts[:split]), "".join(parts[split:]).removeprefix("---")
        if name not in _GAPS:
            cells = [None if row[position] == "null" else row[position] for row in rows]
            columns.append(_parse(Series(name, cells, dt.String), label))
    return DataFrame(columns)


def _cells(lines: list[str]) -> list[list[str]]:
    rows = (line[1:-1] for line in lines if line.startswith(("│", "|")))
    return [[cell.strip() for cell in re.split("┆" if "┆" in row else r"\|", row)] for row in rows]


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
        clock = texts.str.extract(r"^(\S+ [\d:.]+)")
        values = clock.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit=unit)
        values = values.dt.replace_time_zone(*zone, ambiguous="earliest") if zone else values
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
        values = texts.cast(dt.Decimal(int(parameters[0].replace("*", "38")), int(parameters[1])))
    elif kind in _PLAIN_TYPES:
        values = texts.cast(_PLAIN_TYPES[kind])
    elif re.fullmatch(r"[iuf]\d+", kind):
        values = texts.cast(getattr(dt, _NUMBER_TYPES[kind[0]] + kind[1:]))
    else:
        raise TypeError(f"`from_repr` cannot read a column of {label}")
    return values
