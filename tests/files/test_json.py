"""Reading and writing JSON and NDJSON."""

import gzip
import json
import random
from datetime import date, time, timedelta
from decimal import Decimal

import polars
import pytest

import frazil as pl
from frazil.exceptions import ComputeError


@pytest.mark.parametrize(
    ("text", "keywords"),
    [
        ('{"a":1}\n\n{"a":2.5,"b":null}', ""),
        ('{"a":1}\n{"a":"x"}\n{"a":true}', ""),
        ('{"a":{"x":1}}\n{"a":"s"}', ""),
        ('{"a":[]}\n{"b":{}}', ""),
        ('{"a":18446744073709551615}\n{"a":-184467440737095516150}', ""),
        ('{"a":1,"a":2}', ""),
        ("{}\n{}", ""),
        ('{"a":[1,"x",2.0]}', ""),
        ('{"a":[{"x":1},{"y":[null,2.5]}]}\r\n{"a":null}\r\n', ""),
        ('{"a":"\\u00e9\\ud83d\\ude00\\n"}', ""),
        ('{"z":1,"a":"2020-01-02"}', "schema={'a': pl.Date, 'b': pl.Int8}"),
        ('{"a":{"x": [1,"a"]}}', "schema={'a': pl.String}"),
        ('{"a":[1,2],"b":1}', "schema_overrides={'a': pl.Array(pl.Int8, 2)}"),
        ('{"a":{"x":1}}', "schema={'a': pl.Map(pl.String, pl.Int8)}"),
        ('{"a":1}\n{"a":"x"}', "schema={'a': pl.Int8}, ignore_errors=True"),
        ('{"a":1}\n{"a":2}', "n_rows=1, row_index_name='i', include_file_paths='p'"),
    ],
)
def test_reads_lines_as_polars_does(text, keywords):
    ours, theirs = (
        eval(f"pl.read_ndjson(text, {keywords})", {"pl": module, "text": text.encode()})
        for module in (pl, polars)
    )
    assert repr((dict(ours.schema), ours.rows())) == repr((dict(theirs.schema), theirs.rows()))


def random_records(seed):
    rng = random.Random(seed)

    def text():
        return "".join(rng.choices(["a", '"', "\\", "]", "},", "\n", "東"], k=rng.randrange(30)))

    return [
        {"n": n, "s": text(), "items": [{"k": text()} for _ in range(rng.randrange(3))]}
        for n in range(300)
    ]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_document_reads_as_python_reads_it(indent, compress):
    records = random_records(1)
    text = json.dumps(records, indent=indent).encode()
    assert pl.read_json(compress(text)).to_dicts() == records
    assert pl.read_json(json.dumps(records[7], indent=indent).encode()).to_dicts() == records[7:8]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\n \n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_line_ends_and_encodings(end, encoding):
    records = random_records(2)
    text = end.join(json.dumps(record, ensure_ascii=False) for record in records)
    assert pl.read_ndjson(text.encode(encoding)).to_dicts() == records


def test_written_json_reads_back_in_python():
    records = random_records(3)
    frame = pl.read_json(json.dumps(records).encode())
    assert json.loads(frame.write_json()) == records
    assert [json.loads(line) for line in frame.write_ndjson().splitlines()] == records
    assert frame.clear().write_json() == "[]"
    assert pl.read_json(b" [ ] ").shape == (0, 0)


@pytest.mark.parametrize(
    "text",
    ['[{"a":1}', '[{"a":1},', '[{"a":1},]', '[{"a":1} {"a":2}]', '[{"a":1}] x', "[", "[1]", ""],
)
def test_malformed_document_is_an_error(text):
    with pytest.raises(ComputeError, match="in-mem"):
        pl.read_json(text.encode())


@pytest.mark.parametrize("late", ['{"a":{"x":1},"b":2}', '{"a":{"x":1,"b":2}}'])
def test_key_first_seen_after_inference_is_never_dropped_silently(late):
    text = ('{"a":{"x":1}}\n' * 100 + late).encode()
    with pytest.raises(ComputeError, match="line 101.*'b'.*infer_schema_length"):
        pl.read_ndjson(text, infer_schema_length=100)
    with pytest.warns(UserWarning, match="'b'"):
        assert pl.read_ndjson(text, infer_schema_length=100, ignore_errors=True).height == 101
    assert pl.read_ndjson(text, infer_schema_length=100, extra_columns="ignore").row(100) == (
        {"x": 1},
    )
    assert pl.read_ndjson(text, infer_schema_length=None).to_dicts()[100] == json.loads(late)


def test_schema_may_leave_types_to_inference():
    frame = pl.read_json(b'[{"a":1,"b":"x","c":2}]', schema=["b", ("a", pl.Int8)])
    assert frame.schema == {"b": pl.String, "a": pl.Int8}


def by_function(text, dtype):
    return pl.Series([text]).str.json_decode(dtype).to_list()[0]


def by_reader(text, dtype):
    return pl.read_ndjson(f'{{"v":{text}}}'.encode(), schema={"v": dtype})["v"].to_list()[0]


@pytest.mark.parametrize("decode", [by_function, by_reader])
@pytest.mark.parametrize(
    ("text", "dtype", "expected"),
    [
        (str(3 * 10**38), pl.UInt128, 3 * 10**38),
        ("9007199254740993.0", pl.Int64, 2**53 + 1),
        ("12345678901234567.89", pl.Decimal(20, 2), Decimal("12345678901234567.89")),
        ("12345678901234567.89", pl.String, "12345678901234567.89"),
        ('"1.50e1"', pl.Decimal(3, 1), Decimal("15.0")),
        ("true", pl.Int32, 1),
        ("0.1", pl.Float64, 0.1),
        (str(10**23), pl.Float64, 1e23),
        ('"PT1.5S"', pl.Duration("ms"), timedelta(seconds=1.5)),
        ('{"k":"2024-01-02"}', pl.Map(pl.String, pl.Date), {"k": date(2024, 1, 2)}),
        ('{"7":1}', pl.Map(pl.Int8, pl.Int8), {7: 1}),
        ('"cut \\ud83d, \\ude00\\ud83d\\ude00"', pl.String, "cut \ufffd, \ufffd😀"),
    ],
)
def test_values_are_decoded_exactly(decode, text, dtype, expected):
    assert decode(text, dtype) == expected


@pytest.mark.parametrize("decode", [by_function, by_reader])
@pytest.mark.parametrize(
    ("text", "dtype"),
    [
        ('{"kg":2.75}', pl.Struct({"kg": pl.Int64})),
        ("300", pl.Int8),
        ("-1", pl.UInt64),
        ("1e40", pl.Int128),
        (str(2**53 + 1), pl.Float64),
        ("1e400", pl.Float64),
        ("1e300", pl.Float32),
        ("1.256", pl.Decimal(5, 2)),
        ('["812.5"]', pl.List(pl.Decimal(3, 1))),
        ('"2020-01-02T03:04:05.123456"', pl.Datetime("ms")),
        ('"PT0.0001S"', pl.Duration("ms")),
        ("[1,2,3]", pl.Array(pl.Int8, 2)),
        ("true", pl.Null),
    ],
)
def test_value_that_would_change_is_an_error(decode, text, dtype):
    with pytest.raises(ComputeError, match="does not fit|could not parse"):
        decode(text, dtype)


@pytest.mark.parametrize("dtype", [pl.Date, pl.Time, pl.Datetime("us"), pl.Enum(["a"])])
def test_text_that_is_no_value_is_not_decoded_as_null(dtype):
    with pytest.raises((ComputeError, pl.exceptions.InvalidOperationError)):
        by_function('"x"', dtype)


def test_numbers_are_decoded_as_counts_of_days_or_nanoseconds():
    assert by_function('{"d": 31}', pl.Struct({"d": pl.Date})) == {"d": date(1970, 2, 1)}
    assert by_function("[60000000000]", pl.List(pl.Time)) == [time(0, 1)]


@pytest.mark.parametrize(
    ("usual", "late", "expected"),
    [("null", "true", True), ("1", "2.5", 2.5), ('{"a":1}', '{"b":2}', {"a": None, "b": 2})],
)
def test_decoding_without_a_type_loses_no_late_value(usual, late, expected):
    texts = pl.Series([usual] * 100 + [late])
    assert texts.str.json_decode().to_list()[-1] == expected
    with pytest.raises(ComputeError, match="infer_schema_length"):
        texts.str.json_decode(infer_schema_length=100)


def test_dates_take_the_order_that_they_prove():
    types = {"v": pl.List(pl.Date)}
    frame = pl.read_ndjson(b'{"v":["01/02/2024"]}\n{"v":["12/31/2024"]}', schema=types)
    assert frame["v"].to_list() == [[date(2024, 1, 2)], [date(2024, 12, 31)]]
    with pytest.raises(ComputeError, match="month-first"):
        pl.read_ndjson(b'{"v":["01/02/2024"]}', schema=types)


def test_integers_are_not_inferred_as_floats_that_would_round_them():
    assert pl.read_ndjson(b'{"v":%d}' % (10**40 + 1)).item() == str(10**40 + 1)
    assert pl.read_ndjson(b'{"v":0.5}\n{"v":%d}' % 2**60)["v"].to_list() == [0.5, 2.0**60]


def test_document_that_is_an_empty_object_has_no_row():
    assert pl.read_json(b" { } ").shape == (0, 0)


@pytest.mark.parametrize(
    ("path", "expected"),
    [("$.a", "2"), ("$.*", "2"), ("$..a", "2"), ("$.ids[?(@.n == 9007199254740993)].k", "y")],
)
def test_path_finds_the_last_of_a_repeated_key_and_the_exact_id(path, expected):
    text = '{"a":1,"ids":[{"n":9007199254740992,"k":"x"},{"n":9007199254740993,"k":"y"}],"a":2}'
    assert pl.Series([text]).str.json_path_match(path).item() == expected


@pytest.mark.parametrize(
    "odd",
    [
        '{"a":1,"a long key":[2],"b":"x"}',
        '{ "a": 1, "a long key": [2], "b": "x" } ',
        '{"a" :1,"a long key":[2],"b":"x"}',
        '{"b":"x","a":1,"a long key":[2]}',
        '{"a":1,"a long key":[2],"b":"x","a":5}',
        '{"\\u0061":1,"a long key":[2],"b":"\\u0078"}',
    ],
)
def test_a_record_need_not_be_spelled_as_the_others_are(odd):
    usual = '{"a":7,"a long key":[],"b":"y"}\n'
    rows = pl.read_ndjson((usual * 3 + odd + "\n" + usual * 20).encode()).rows()
    assert rows == [(7, [], "y")] * 3 + [(1, [2], "x")] + [(7, [], "y")] * 20


@pytest.mark.parametrize(
    "bad", [b'{"a":1,"b":"x"', b'{"a":1,"b":"x"}}', b'{"a":1,"b":"\xff"}', b'{"a":01,"b":"x"}']
)
def test_a_record_with_the_usual_keys_is_still_checked(bad):
    with pytest.raises(ComputeError, match="line 3"):
        pl.read_ndjson(b'{"a":7,"b":"y"}\n' * 2 + bad, schema={"a": pl.Int64, "b": pl.String})
