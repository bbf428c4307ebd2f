"""Writes the inputs that each fuzzer starts from: python tests/fuzz/seeds.py FOLDER."""

import io
import itertools
import random
import sys
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

import frazil as pl

TESTS = Path(__file__).parents[1]
sys.path += [str(TESTS), str(TESTS / "engine"), str(TESTS / "expressions"), str(TESTS / "sql")]
from random_sql import Generator  # noqa: E402
from test_every_function import FRAME, build, method_names  # noqa: E402
from test_malformed_plans import runs  # noqa: E402
from test_operators_by_type import OPERATORS, frames  # noqa: E402
from typed_plans import typed_plan  # noqa: E402

from sample_columns import TYPES, sample  # noqa: E402

FORMATS = [
    *("%Y-%m-%d %H:%M:%S%.f", "%d/%m/%y %I:%M %p", "%A %e %B %Y, %T", "%a %b %d %R %Y", "%s"),
    *("%FT%T%.3f%:z", "%Y%m%d%H%M%S%6f", "%G-W%V-%u", "%Y %j", "%C%y %U %w", "%D %r %z", "%c"),
    *("%+", "%-d.%-m.%Y %_H:%M", "%F", "%T%.9f", "%x %X %Z %%"),
]


def samples():
    for source in TYPES:
        yield pl.concat([sample(pl, source).to_frame()] * 6)


def written(write, **options):
    """No bytes if the writer does not take the type or the options."""
    buffer = io.BytesIO()
    try:
        write(buffer, **options)
    except (pl.exceptions.PolarsError, pa.ArrowException, NotImplementedError, OSError):
        return b""
    return buffer.getvalue()


def parquet():
    encodings = ["PLAIN", "RLE", "BYTE_STREAM_SPLIT", "DELTA_BINARY_PACKED", "DELTA_BYTE_ARRAY"]
    layouts = [{}, {"compression": "snappy"}, {"use_deprecated_int96_timestamps": True}]
    layouts += [{"use_dictionary": False, "column_encoding": name} for name in encodings]
    for frame in samples():
        yield written(frame.write_parquet, compression="uncompressed")
        for layout, version in itertools.product(layouts, ["1.0", "2.0"]):
            options = {"compression": "none", "store_schema": False, "data_page_version": version}
            yield written(
                lambda file, rows=frame, **given: pq.write_table(pa.table(rows), file, **given),
                **options | layout | {"max_rows_per_page": 20},
            )


def csv():
    for frame in samples():
        rows = frame.head(5).with_columns(y=pl.lit('a "b",\nc'), z=1234.5)
        yield b"d\n" + written(rows.write_csv)
        yield b"sn2\n" + written(rows.write_csv, separator=";", decimal_comma=True, null_value="NA")
        yield b"tp\n" + written(rows.write_csv, quote_style="always", line_terminator="\r\n")
    for flags, encoding in itertools.product([b"#l", b"hiq", b".D"], ["utf-16", "cp1252"]):
        yield flags + b"\n" + "Report\n\n# note\na\tå\n1.200,5\t007\n2\n3\t4\t5\n".encode(encoding)


def json():
    for frame in samples():
        yield b"2s\n" + written(frame.head(5).write_ndjson)
        yield b"\n" + written(frame.head(5).write_json)
    yield b'\n{"a": {"b": [1e3, -0.5, null]}, "c": "\\ud83d\\ude00\\n"}\n'


def dates():
    start = datetime(2024, 3, 30, 23, 5, 6, 789)
    times = pl.Series([start + timedelta(hours=7**i) for i in range(4)])
    for pattern in FORMATS:
        text = "\n".join(times.dt.replace_time_zone("Asia/Kolkata").dt.to_string(pattern))
        for flags, given in itertools.product(["", "snz", "xd", "t"], [pattern, ""]):
            yield f"{flags}\n{given}\n{text}\n".encode()


def plan():
    for frame in samples():
        yield frame.head(5).lazy().sort("x").serialize()
    for name in method_names():
        queries = (FRAME.head(4).select("k", v=column).lazy() for column in FRAME.columns)
        calls = (query.select(build(name)) for query in queries)
        yield next((call.serialize() for call in calls if runs(call.clone)), b"")
    for operator in OPERATORS.values():
        yield operator(pl, *frames(pl, pl.Series([1, None, 0, 2, 1]), "mixed")).serialize()
    for seed in range(1500):
        whole = typed_plan(seed)
        tables = {name: ("memory", rows[:3]) for name, (_, rows) in whole.tables.items()}
        yield replace(whole, tables=tables, steps=whole.steps[:1]).build(pl, None, pl).serialize()


STATEMENTS = [
    "CREATE OR REPLACE TABLE w (a DECIMAL(5, 2), b STRUCT<x INT[]>)",
    "INSERT INTO t (a, s) VALUES (1, E'\\n'), (0x1f, $$x$$)",
    "UPDATE t SET a = u.b + 1 FROM u WHERE u.c = t.c",
    "DELETE FROM t USING u WHERE t.s LIKE u.s ESCAPE '!'",
    "EXPLAIN FROM t PIVOT (sum(a) FOR s IN ('x')) UNPIVOT (n FOR m IN (b, c))",
    "SUMMARIZE SELECT * EXCLUDE (a) REPLACE (b::TEXT AS s), COLUMNS('a') + 1 FROM t USING SAMPLE 1",
    "SELECT [a, 1][1:], {x: s}.x, s->>'k', DATE '2020-01-31' + INTERVAL 1 MONTH FROM t",
    "FROM t ASOF JOIN u ON t.a > u.a, unnest([1]) WITH ORDINALITY ORDER BY ALL FETCH FIRST ROW ONLY",
]


def sql():
    for seed in range(500):
        yield Generator(random.Random(seed)).statement().encode()
    for statement in STATEMENTS:
        yield statement.encode()


if __name__ == "__main__":
    for target in (parquet, csv, json, dates, plan, sql):
        folder = Path(sys.argv[1], target.__name__)
        folder.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(filter(None, target())):
            (folder / f"seed-{number}").write_bytes(seed)
