"""CSV with separators of several bytes, and with escape characters."""

import csv
import io
import random

import pytest

import frazil as pl
from frazil.exceptions import ComputeError


def random_rows(seed, letters):
    draw = random.Random(seed)
    return [
        tuple("".join(draw.choices(letters, k=draw.randrange(1, 40))) for _ in range(3))
        for _ in range(200)
    ]


@pytest.mark.parametrize("separator", ["||", "::", "~|~", ", ", "¦", "→", "aab"])
def test_separators_of_several_bytes(separator):
    rows = random_rows(0, separator + 'xy"\n')
    lines = [separator.join('"' + cell.replace('"', '""') + '"' for cell in row) for row in rows]
    data = "\r\n".join([separator.join("pqr"), *lines]).encode()
    assert pl.read_csv(data, separator=separator, infer_schema=False).rows() == rows
    plain = f"p{separator}q{separator}r\n1{separator * 2}x{separator[0]}\n2{separator}5\n".encode()
    if len(separator) > 1:
        query = pl.scan_csv(plain, separator=separator)
        expected = [(1, None, "x" + separator[0]), (2, 5, None)]
        assert pl.LazyFrame.deserialize(query.serialize()).collect().rows() == expected


@pytest.mark.parametrize("quoting", [csv.QUOTE_NONE, csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
def test_escapes_as_pythons_csv_module_writes_them(quoting):
    rows = random_rows(quoting, 'ab,"\\\n')
    text = io.StringIO()
    writer = csv.writer(
        text, escapechar="\\", doublequote=False, quoting=quoting, lineterminator="\n"
    )
    writer.writerows([("p", "q", "r"), *rows])
    assert pl.read_csv(text, escape_char="\\", separator=",").rows() == rows


def test_an_escape_before_a_letter_is_text():
    data = b"p||q\nC:\\new\\|||\\\\\n"
    assert pl.read_csv(data, separator="||", escape_char="\\").rows() == [("C:\\new|", "\\")]


def test_escaped_quotes_are_detected_only_where_the_file_needs_them():
    assert pl.read_csv(b'p,q\n"say \\"hi\\", \\\\",C:\\\n').rows() == [('say "hi", \\', "C:\\")]
    assert pl.read_csv(b'p,q\n"C:\\","\\\\"\n').rows() == [("C:\\", "\\\\")]
    with pytest.raises(ComputeError, match="escape_char"):
        pl.read_csv(b"p\n" + b"a\n" * 200 + b'"say \\"hi\\" now"\n')


def test_in_sql(tmp_path):
    (tmp_path / "a").write_text('p::q\n"a\\"b"::1\n')
    query = f"FROM read_csv('{tmp_path}/a', delim => '::', escape => '\\')"
    assert pl.sql(query).collect().rows() == [('a"b', 1)]


@pytest.mark.parametrize("options", [{"separator": ""}, {"separator": '|"'}, {"escape_char": ","}])
def test_marks_must_differ(options):
    with pytest.raises(ValueError, match="separator"):
        pl.scan_csv(b"a", **options)
