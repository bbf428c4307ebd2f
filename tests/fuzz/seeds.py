"""Writes the inputs that each fuzzer starts from: python tests/fuzz/seeds.py FOLDER."""

import bz2
import gzip
import io
import itertools
import lzma
import random
import struct
import sys
import zipfile
import zlib
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
import pyroaring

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


def ipc():
    for frame, compression in itertools.product(samples(), ["uncompressed", "lz4", "zstd"]):
        yield written(frame.head(20).write_ipc, compression=compression)
        yield written(frame.head(20).write_ipc_stream, compression=compression)
    # Layouts that frazil reads but does not write.
    words = ["a", None, "more than twelve bytes"]
    for values in [
        pa.array(words),
        pa.array(words).dictionary_encode(),
        pa.array([words, None, []]),
        pa.array([words, None, []], pa.list_view(pa.string())),
        pa.array([b"ab", None], pa.binary(2)),
        pa.array([1, None], pa.time32("s")),
        pa.array([1, None], pa.decimal256(20, 2)),
    ]:
        table = pa.table({"x": values})
        for start in (pa.ipc.new_file, pa.ipc.new_stream):
            with start(buffer := io.BytesIO(), table.schema) as writer:
                writer.write_table(table, max_chunksize=2)
            yield buffer.getvalue()


def avro():
    """Records of the schema that targets.cpp has."""
    number = ["null", "long", "float", "double"]
    columns = [
        ("boolean", True),
        ("int", -7),
        ("long", 3_600_000_000),
        ("string", "more than twelve bytes, é"),
        ("bytes", b"\xff\x01"),
        ({"type": "fixed", "name": "pair", "size": 2}, b"ab"),
        ({"type": "enum", "name": "letter", "symbols": ["x", "y"]}, "y"),
        ({"type": "array", "items": number}, [None, 1, ("float", 0.5), 0.1]),
        ({"type": "map", "values": number}, {"k": 1, "": None}),
    ]
    fields = [{"name": f"c{i}", "type": kind} for i, (kind, _) in enumerate(columns)]
    record = {f"c{i}": value for i, (_, value) in enumerate(columns)}
    buffer = io.BytesIO()
    fastavro.schemaless_writer(buffer, {"type": "record", "name": "r", "fields": fields}, record)
    for count in (1, 9):
        yield bytes([count]) + buffer.getvalue() * count


def text():
    lines = "a,b\r\n1,é日本\n" * 20
    plain = lines.encode()
    packed = [module.compress(plain) for module in (gzip, zlib, bz2, lzma)]
    packed += [pa.compress(plain, codec, asbytes=True) for codec in ("zstd", "lz4")]
    for member in packed:
        yield b"\n" + member
        yield b"\n" + member * 2
    for method, is_wide in itertools.product([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED], [0, 1]):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
            for name in ("__MACOSX/._a.csv", "data/a.csv"):
                with archive.open(name, "w", force_zip64=bool(is_wide)) as member:
                    member.write(plain)
        yield b"\n" + buffer.getvalue()
    yield b"\n" + gzip.compress(lines.encode("utf-16"))
    names = ["utf8-lossy", "utf-16-le", "utf-32-lossy", "cp1252", "cp1258", "shift_jis"]
    for name in [*names, "iso2022_jp-lossy", "gb18030"]:
        yield f"{name}\n".encode() + lines.encode(name.removesuffix("-lossy"), "replace")


def csv():
    for flags, separator in [("e", ","), ("|", "||"), ("e|;", "|;|")]:
        rows = 'a,b\n"x\\"y",1\\,2\n\\\\,"3,\n4"\n' * 8
        yield f"{flags}\n{rows.replace(',', separator)}".encode()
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


PATTERNS = [
    *(r"(?P<word>\w+)\s*(\d{1,3})?", r"(?i)stra(?:ß|ss)e|é+?", r"\b\p{Greek}+\B", r"\<.\>"),
    *(r"[\w&&[^a-f]--\d~~[[:upper:]]]", r"(?mR)^.*$", r"(?x) a \x{65} \u00e9 # note", r"\A|\z"),
    *(r"(?-u:\b)\PL{2,}", r"\p{sc=Latin}\b{end}", r"(?sU)(a|)*.", r"^[a-z]+\d*$", "plain"),
]


def regex():
    for pattern in PATTERNS:
        yield f"{pattern}\n$1${{word}}$$\nplain 12\nStraße é\rαβγ x\n\n".encode()


def deletions():
    for rows, has_runs in itertools.product(
        [[], [1, 70_000], range(0, 10_000, 2), range(5, 199_000)], [False, True]
    ):
        bitmap = pyroaring.BitMap(rows, optimize=has_runs)
        # The magic number, a count of bitmaps, and the upper bits of the one.
        yield struct.pack("<IQI", 1681511377, 1, 0) + bitmap.serialize()


def xml():
    yield b'<?xml version="1.0"?> <Error><Code>NoSuchKey</Code><Region>eu</Region></Error>'
    yield b'<Blobs><Blob><Name Encoded="true">a%20&amp;&#233;<![CDATA[<]]></Name></Blob></Blobs>'
    yield b'<!DOCTYPE a [<!ENTITY b "<c/>">]>' + b"<a>" * 32 + b"&b;" + b"</a>" * 32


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
    for target in (parquet, csv, json, dates, plan, sql, ipc, avro, text, regex, deletions, xml):
        folder = Path(sys.argv[1], target.__name__)
        folder.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(filter(None, target())):
            (folder / f"seed-{number}").write_bytes(seed)
