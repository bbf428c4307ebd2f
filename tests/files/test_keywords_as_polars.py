"""Calls at the edges of the readers' and writers' keywords, whose result or error is Polars'."""

import gzip
import io
import zlib

import polars
import pytest

import frazil

pytestmark = pytest.mark.once

CSV = b"a,b\n1,x\n2,y\n"


def parquet(library, **keywords):
    file = io.BytesIO()
    library.DataFrame({"a": [1, 2], "b": ["x", None]}).write_parquet(file, **keywords)
    return file.getvalue()


def without_columns(library):
    file = io.BytesIO()
    library.DataFrame(height=3).write_parquet(file)
    return polars.read_parquet(file.getvalue()).height, frazil.read_parquet(file.getvalue()).height


CALLS = [
    lambda pl: pl.read_csv(zlib.compress(CSV)),
    lambda pl: pl.read_csv(CSV, columns=["a", "a"]),
    lambda pl: pl.read_csv(CSV, columns=["a", 1]),
    lambda pl: pl.read_csv(CSV, schema_overrides=pl.Int64),
    lambda pl: pl.read_csv(CSV, skip_rows=1, skip_lines=1),
    lambda pl: pl.read_csv(CSV, null_values={"misspelt": "x"}),
    lambda pl: pl.read_csv(CSV, infer_schema_files=0),
    lambda pl: pl.read_csv(CSV, use_pyarrow=True),
    lambda pl: pl.read_csv(b"a\n\xe9\n", encoding="latin"),
    lambda pl: pl.DataFrame(height=2).write_csv(),
    lambda pl: pl.read_json(b'[{"a": 2.00}, {"a": -10.0}]', schema={"a": pl.Int8}),
    lambda pl: pl.read_ndjson(b'{"a": 1}', schema_overrides={"misspelt": pl.Int8}),
    lambda pl: pl.read_parquet(parquet(pl), parallel="all"),
    lambda pl: pl.read_parquet(parquet(pl, statistics={"distinct_count": True})),
    lambda pl: pl.read_parquet(parquet(pl, use_pyarrow=True), use_pyarrow=True, columns=["b"]),
    lambda pl: pl.read_parquet(
        parquet(pl), use_pyarrow=True, pyarrow_options={"filters": [("a", ">", 1)]}
    ),
    without_columns,
    lambda pl: pl.read_lines(b'a\r\n\n"b\rc' + b"\nlong line" * 500),
    lambda pl: pl.read_lines(
        [gzip.compress(b"a\nb"), b"", b"c\n"], name="l", row_index_name="i", include_file_paths="p"
    ),
    lambda pl: pl.scan_lines(CSV).filter(pl.col("line") != "1,x").head(2).collect(),
    lambda pl: pl.read_lines(b"\xff"),
]


def outcome(call, library):
    try:
        result = call(library)
    except Exception as error:
        return type(error).__name__
    return (str(dict(result.schema)), result.rows()) if hasattr(result, "rows") else result


@pytest.mark.parametrize("call", CALLS)
def test_outcome_is_that_of_polars(call):
    assert outcome(call, frazil) == outcome(call, polars)


@pytest.mark.parametrize("word", [b"NaN", b"-Infinity"])
def test_json_error_names_what_json_lacks(word):
    with pytest.raises(frazil.exceptions.ComputeError, match="no NaN or Infinity"):
        frazil.read_ndjson(b'{"a": %s}' % word)


@pytest.mark.parametrize("number", [b"1.5", b"1.0e1", b"0.5", b"1e0", b"1.05"])
def test_json_fraction_is_never_cut_to_an_integer(number):
    with pytest.raises(frazil.exceptions.ComputeError, match="ignore_errors") as error:
        frazil.read_json(b'[{"a": %s}]' % number, schema={"a": frazil.Int64})
    assert "on_bad_lines" not in str(error.value)
