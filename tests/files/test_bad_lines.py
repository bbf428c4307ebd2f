"""Lines that cannot be read are named, or skipped and reported."""

import gzip

import pytest

import frazil as pl
from frazil.exceptions import ComputeError

GOOD = b'1,"two\nlines"\r\n' * 400


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"x7,a", "line 802, column 'n'.*`x7`.*schema_overrides"),
        (b'"1,000",a', "line 802, column 'n'.*`1,000`.*thousands_separator"),
        (b"1,a,b", "line 802.*`1,a,b`.*truncate_ragged_lines"),
        (b'1,"a"b', "line 802, column 's'.*`\"a\"b`.*quote_char"),
        (b'1,"a', "line 802, column 's'.*never closed.*quote_char"),
        (b"1,\xff", "line 802, column 's'.*encoding"),
    ],
)
@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_csv_error_names_the_place_and_the_cure(tmp_path, line, message, compress):
    path = tmp_path / "log.csv"
    path.write_bytes(compress(b"n,s\n" + GOOD + line))
    with pytest.raises(ComputeError, match=f"log.csv', {message}.*on_bad_lines"):
        pl.read_csv(path, infer_schema_length=100)


def test_skipped_csv_lines_are_the_same_for_every_query(tmp_path):
    path = tmp_path / "log.csv"
    path.write_bytes(b"n,s\n" + GOOD + b"x,a\n2,b\n3,c,d\n4,\xff\n5,e\n")
    rejects = pl.Rejects()
    query = pl.scan_csv(
        path, schema_overrides={"n": pl.Int64}, on_bad_lines="skip", rejects=rejects
    )
    assert query.select("s").collect()["s"].to_list()[400:] == ["b", "e"]
    assert query.select(pl.len()).collect().item() == 402
    assert query.filter(pl.col("n") > 1).collect().rows() == [(2, "b"), (5, "e")]
    frame = rejects.to_frame()
    assert frame.columns == ["path", "line", "column", "text", "reason"]
    assert frame.drop("reason").rows() == [
        (str(path), 802, "n", "x"),
        (str(path), 804, None, "3,c,d"),
        (str(path), 805, "s", "\ufffd"),
    ]


def test_skipping_without_rejects_warns():
    with pytest.warns(UserWarning, match="line 3.*Rejects"):
        frame = pl.read_csv(b"a,b\n1,2\n1,2,3\n3,4\n", on_bad_lines="skip")
    assert frame.rows() == [(1, 2), (3, 4)]


NDJSON = b'{"n":1}\n' * 300 + b'{"n":\n\n[1]\n{"n":"x"}\n{"n":2,"late":1}\n{"n":3}\n'


def test_bad_ndjson_lines():
    with pytest.raises(ComputeError, match='line 301.*`{"n":`.*on_bad_lines'):
        pl.read_ndjson(NDJSON[:2406])
    rejects = pl.Rejects()
    query = pl.scan_ndjson(NDJSON, infer_schema_length=100, on_bad_lines="skip", rejects=rejects)
    assert query.select(pl.len()).collect().item() == 301
    assert query.collect()["n"].sum() == 303
    assert rejects.to_frame().select("line", "column", "text").rows() == [
        (301, None, '{"n":'),
        (303, None, "[1]"),
        (304, "n", "x"),
        (305, "late", "1"),
    ]


def test_limits_are_stated(run_child):
    deep = b'{"a":' + b"[" * 5000 + b"]" * 5000 + b"}"
    with pytest.raises(ComputeError, match="limit of 100 levels"):
        pl.read_ndjson(deep)
    code = """
        try:
            pl.read_csv(b"a,b\\n" + b"1,2\\n" * 200 + b'3,"' + b"4,5\\n" * 40_000_000)
        except pl.exceptions.ComputeError as error:
            print(error)
    """
    assert "line 202: the record is longer than the limit of 128 MiB" in run_child(code)
