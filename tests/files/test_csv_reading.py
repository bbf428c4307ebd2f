"""CSV keywords and values, against Polars and Python's own parsers."""

import csv
import gzip
import io
import random
from datetime import date, datetime, timedelta

import polars
import pyarrow as pa
import pytest

import frazil as pl

AS_POLARS = [
    *(
        (text, "")
        for text in [
            b"a\n1\n\n3\n\n", b"\n\na,b\n1,2", b"a,b\n1\n3,4", b"a,a,,\n1,2,3,4", b"a,b\n,\n",
            b'a,b\n"",\n"x",y', b'a,b\n"1","2.5"\n', b"a,b\n 1,2 \n", b"a,b\n", b"a,b",
            b"a\n+1\n-2", b"a\n1e3\n.5\n5.\n+1.5", b"a\ninf\nNaN\n-inf", b"a\nnan\n1",
            b"a\nTrue\nFALSE", b"a\ntrue\n1", b"a\n99999999999999999999\n1",
            b'a,b\n"",1\n2,1', b'a,b\n"1,234.5",1', b"a,b,\n1,2,\n", b",a,b\n0,x,1\n1,y,2",
            b"id,tags\n1,a;b;c\n2,d;e;f", b"tags\na|b\nc|d", b"a,b\n1,2\n,\n3,4",
            b"note\nfirst; second\nplain\nplain too", b"a,,\n1,2,3\n4,5,6",
            b"name,qty,\nann,1,\nbob,NA,note\ncy,2,", b'a,b\n"x\r\ny",1\r\n"""",2\r\n',
            b"a, b\n1,2", b"a,b,c\n1\n2\n3\n4;5\n", b"a,b\nNA,NA\n1,2\n3,4",
        ]
    ),
    (b"a,b\n1,2", "has_header=False"),
    (b"1,2\n1,2,3", "has_header=False"),
    (b'a,b\n,""\n1\n1,x', "empty_string_is_null=False"),
    (b'a,b\nNA,"NA"\n1,x', "null_values='NA'"),
    (b"a,b\nNA,NA\n1,x", "null_values={'a': 'NA'}"),
    (b"a,b\n-,?\n1,2.5", "null_values=['-', '?']"),
    (b"a,b\n1,2", "schema={'b': pl.Int8, 'a': pl.String}"),
    (b"1,2", "schema={'x': pl.UInt8, 'y': pl.Float32}, has_header=False"),
    (b"a,b\n1,2", "schema={'a': pl.Int64}, extra_columns='ignore'"),
    (b"a\n1", "schema={'a': pl.Int64, 'b': pl.Date}, missing_columns='insert'"),
    (b"a,b\n1,2", "schema_overrides=[pl.Int8, pl.Categorical]"),
    (b"a,b\n1,2", "schema_overrides={'z': pl.Int8, 'b': pl.Float64}"),
    (b"a,b\n1,2", "new_columns=['x', 'y'], schema_overrides={'x': pl.Int8}"),
    (b"a,b\n1,2", "with_column_names=lambda names: [name.upper() for name in names]"),
    (b"a,b,c\n1,2,3", "columns=['c', 'a']"),
    (b"a,b,c\n1,2,3", "columns=[2], row_index_name='i', row_index_offset=4"),
    (b"a\n1\n2\n3", "n_rows=2, include_file_paths='path'"),
    (b'#x,"\n"t\nu"\na,b\n#y\n1,2\n3,4\n#', "comment_prefix='#', skip_rows=1"),
    (b'"x\na,b\nm,s\n1,2\n/3,4\n//5,6', "skip_lines=1, skip_rows_after_header=1, comment_prefix='//'"),
    (b"", "raise_if_empty=False"),
    (b"", "schema={'a': pl.Int8}, has_header=False"),
    (b"a\n1\nx\n300", "ignore_errors=True, schema_overrides={'a': pl.Int8}"),
    (b"a,b\n1,2,3\n4,5", "truncate_ragged_lines=True"),
    (b"a,b\n1,2", "infer_schema=False"),
    (b"a\n1\nx", "infer_schema_length=None"),
    (b"a;b|1;'x;y'|", "separator=';', eol_char='|', quote_char=\"'\""),
    (b'a,b\n"x,1', "quote_char=None"),
    (b"a,b\r\nx\ry,1\r\n", "eol_char='\\n'"),
    (b"a\n1.256\n-3", "schema={'a': pl.Decimal(5, 2)}"),
    (b"a\nx\n\ny", "schema={'a': pl.Enum(['y', 'x'])}"),
    (b"a\ncaf\xe9 \xf0\x9f", "encoding='utf8-lossy'"),
    (b"a\ncaf\xe9 \x80", "encoding='windows-1252'"),
    (b"a\n2020-01-02 03:04:05", "schema={'a': pl.Datetime('ms', 'Asia/Tokyo')}"),
    *(
        (b"a\n" + text.encode(), "try_parse_dates=True")
        for text in [
            "2020-02-29", "2020/1/2", "25.01.2020", "20200102", "2020-13-45",
            "2020-01-02 03:04", "2020-01-02T03:04:05.123456", "2020-01-02T030405",
            "1969-12-31T23:59:59Z", "2020-01-02 03:04:05-02:30", "25/01/2020 03:04:05",
            "03:04", "03:04:05.12", "2020-01-02\n2020-01-02 03:04:05",
        ]
    ),
]  # fmt: skip


@pytest.mark.parametrize(("text", "keywords"), AS_POLARS)
def test_reads_as_polars_does(text, keywords):
    ours, theirs = (
        eval(f"pl.read_csv(text, {keywords})", {"pl": module, "text": text})
        for module in (pl, polars)
    )
    assert repr((dict(ours.schema), ours.rows())) == repr((dict(theirs.schema), theirs.rows()))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_random_quoting_reads_as_pythons_csv_module_does(seed, compress):
    rng = random.Random(seed)
    pieces = ["a", "é", "long enough words", " ", ",", '"', '""', "\n", "\r\n", "\r"]

    def field():
        text = "".join(rng.choices(pieces, k=rng.choice([0, 1, 3, 12, 12, 300])))
        if rng.random() < 0.5:
            return '"' + text.replace('"', '""') + '"'
        return "x" + text.translate({ord(character): None for character in ",\r\n"})

    lines = (",".join(field() for _ in range(3)) for _ in range(300))
    text = "a,b,c\n" + "".join(line + rng.choice(["\n", "\r\n", "\r"]) for line in lines)
    expected = list(map(tuple, csv.reader(io.StringIO(text, newline=""))))[1:]
    query = pl.scan_csv(compress(text.encode()))
    assert query.collect().rows() == expected
    assert query.select(pl.len()).collect().item() == len(expected)
    assert query.tail(7).collect().rows() == expected[-7:]
    kept = query.filter(pl.col("c").str.starts_with("x")).select("b").collect()
    assert kept.rows() == [(b,) for _, b, c in expected if c.startswith("x")]


def test_numbers_and_dates_read_as_python_reads_them():
    rng = random.Random(1)

    def digits(least, most):
        return "".join(rng.choices("0123456789", k=rng.randint(least, most)))

    rows = [
        (
            rng.choice(["", "-"]) + digits(1, 18),
            rng.choice(["", "-"])
            + digits(1, 11)
            + rng.choice(["", ".", "." + digits(1, 12), "e-3"]),
            str(date.min + timedelta(rng.randrange(3_652_000))),
            str(datetime.min + timedelta(seconds=rng.randrange(10**11), microseconds=5)),
        )
        for _ in range(4000)
    ]
    text = "i,f,d,t\n" + "\n".join(map(",".join, rows))
    assert pl.read_csv(text.encode(), try_parse_dates=True, keep_leading_zeros=False).rows() == [
        (int(i), float(f), date.fromisoformat(d), datetime.fromisoformat(t)) for i, f, d, t in rows
    ]


@pytest.mark.once
def test_long_fractions_are_rounded_as_python_rounds_them():
    rng = random.Random(2)
    cells = [repr((rng.random() - 0.5) * 10 ** rng.randrange(-9, 8)) for _ in range(10_000)]
    for _ in range(10_000):
        digits = "".join(rng.choices(rng.choice(["0123456789", "09", "05"]), k=rng.randint(9, 21)))
        point = rng.randint(1, 8)
        cells.append(f"{digits[:point]}.{digits[point:]}")
    read = pl.read_csv("\n".join(["a", *cells]).encode(), keep_leading_zeros=False)
    assert read["a"].to_list() == list(map(float, cells))


@pytest.mark.parametrize(
    ("dtype", "cells"),
    [
        (pl.Int8, ["128", "-129", "-", "1.0", "1x", "--1", "1 2", ":", "/"]),
        (pl.UInt64, ["-1", "18446744073709551616"]),
        (pl.Float64, [".", "-", "-.", "1.2.3", "1e", "1,5", "nan(1)", "0x10", "1.5x"]),
        (pl.Date, ["2023-02-29", "2020-00-10", "2020-04-31", "2020-01-00", "2020-01-0x"]),
        (pl.Time, ["24:00", "1:2", "12:60"]),
        (pl.Datetime("ns"), ["2300-01-01 00:00", "2020-01-01 00:00+25:00"]),
        (pl.Boolean, ["1", "yes", "truee"]),
    ],
)
def test_text_that_is_no_value_is_never_read_as_one(dtype, cells):
    text = "\n".join(["a", *cells]).encode()
    frame = pl.read_csv(
        text, separator=";", schema={"a": dtype}, decimal_comma=False, ignore_errors=True
    )
    assert frame["a"].to_list() == [None] * len(cells)


def test_every_kind_of_source(tmp_path):
    text = "a,b\n1,é\n"
    path = tmp_path / "x[1].csv"
    path.write_text(text, encoding="utf-8")
    packed = tmp_path / "x.csv.zst"
    packed.write_bytes(pa.compress(text.encode(), "zstd", asbytes=True))
    members = gzip.compress(text.encode()[:7]) + gzip.compress(text.encode()[7:])
    with open(path, "rb") as binary, open(path, encoding="utf-8") as textual:
        for source in [
            path, str(path), f"file://{path}", [path], packed, members, text.encode(),
            io.BytesIO(text.encode()), io.StringIO(text), binary, textual,
        ]:  # fmt: skip
            assert pl.read_csv(source).rows() == [(1, "é")], source


def test_reads_a_pipe(run_child):
    code = """
        import os
        readable, writable = os.pipe()
        os.write(writable, b"a\\n1\\n2\\n")
        os.close(writable)
        print(pl.read_csv(f"/dev/fd/{readable}").rows())
    """
    assert run_child(code) == "[(1,), (2,)]"


def test_text_that_compresses_very_well_is_read_whole():
    packed = gzip.compress(b"a,b\n" + b"1,the same words\n" * 20_000)
    assert pl.scan_csv(packed).select(pl.col("a").sum()).collect().item() == 20_000


def test_compressed_file_that_is_cut_short_is_an_error():
    packed = gzip.compress(b"a\n" + b"".join(b"%d\n" % n for n in range(5000)))
    with pytest.raises(pl.exceptions.ComputeError, match="cut short"):
        pl.read_csv(packed[:-20])


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"separator": ""}, ValueError, "separator"),
        ({"separator": '"'}, ValueError, "must all differ"),
        ({"skip_rows": -1}, ValueError, "skip_rows"),
        ({"skip_rows": "1"}, TypeError, "skip_rows"),
        ({"encoding": "no-such"}, ValueError, "encoding"),
        ({"on_bad_lines": "warn"}, ValueError, "on_bad_lines"),
        ({"skip_rows": 5}, pl.exceptions.NoDataError, "raise_if_empty"),
        ({"new_columns": ["x"]}, pl.exceptions.SchemaError, "new_columns"),
        ({"schema": {"a": pl.Int8}}, pl.exceptions.SchemaError, "extra_columns"),
        ({"schema_overrides": {"a": pl.List(pl.Int8)}}, pl.exceptions.ComputeError, "List"),
        ({"credential_provider": 5}, TypeError, "credential_provider"),
    ],
)
def test_bad_keywords_are_named(keywords, error, message):
    with pytest.raises(error, match=message):
        pl.read_csv(b"a,b\n1,2\n", **keywords)


@pytest.mark.parametrize("decimal_comma", [False, True])
def test_an_empty_float_cell_may_open_the_file(decimal_comma):
    options = {"has_header": False, "separator": ";", "decimal_comma": decimal_comma}
    frame = pl.read_csv(b";1\n2;\n", schema={"a": pl.Float64, "b": pl.Float32}, **options)
    assert frame.rows() == [(None, 1.0), (2.0, None)]
