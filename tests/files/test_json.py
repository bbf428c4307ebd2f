"""Reading and writing JSON and NDJSON."""

import gzip
import json
import random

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
        pl.read_ndjson(text)
    with pytest.warns(UserWarning, match="'b'"):
        assert pl.read_ndjson(text, ignore_errors=True).height == 101
    assert pl.read_ndjson(text, extra_columns="ignore").row(100) == ({"x": 1},)
    assert pl.read_ndjson(text, infer_schema_length=None).to_dicts()[100] == json.loads(late)


def test_schema_may_leave_types_to_inference():
    frame = pl.read_json(b'[{"a":1,"b":"x","c":2}]', schema=["b", ("a", pl.Int8)])
    assert frame.schema == {"b": pl.String, "a": pl.Int8}
