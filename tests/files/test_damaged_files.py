"""A damaged file gives a result, or an error that names it."""

import io
import random

import pytest

import frazil as pl
from sample_columns import TYPES, sample

FLAT = ["pl.Int64", "pl.Float32", "pl.String", "pl.Boolean", "pl.Date", "pl.Categorical"]
NESTED = [*FLAT, "pl.List(pl.Int64)", "pl.Struct({'n': pl.Int8, 'tags': pl.List(pl.String)})"]

FILES = {
    "parquet": ("parquet", TYPES, {"compression": "uncompressed"}),
    "flat parquet": ("parquet", FLAT, {"compression": "uncompressed"}),
    "snappy parquet": ("parquet", FLAT, {"compression": "snappy", "row_group_size": 30}),
    "ipc": ("ipc", [*NESTED, "pl.Int128"], {}),
    "ipc stream": ("ipc_stream", NESTED, {"compression": "lz4"}),
    "csv": ("csv", FLAT, {"quote_style": "non_numeric"}),
    "gzip csv": ("csv", FLAT, {"compression": "gzip"}),
    "ndjson": ("ndjson", NESTED, {}),
    "json": ("json", NESTED, {}),
}


def damage(data, rng):
    data = bytearray(data)
    at = rng.randrange(len(data))
    match rng.randrange(5):
        case 0:
            del data[at:]
        case 1:
            del data[at : at + rng.randrange(1, 9)]
        case 2:
            data[at : at + 4] = rng.choice([b"\xff\xff\xff\x7f", b"\xff" * 4, bytes(4)])
        case _:
            data[at] ^= 1 << rng.randrange(8)
    return bytes(data)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", FILES)
def test_damaged_file(kind, tmp_path, rounds=250):
    file_format, sources, keywords = FILES[kind]
    frame = pl.DataFrame([sample(pl, source, f"c{i}") for i, source in enumerate(sources)])
    buffer = io.BytesIO()
    getattr(pl.concat([frame] * 10), f"write_{file_format}")(buffer, **keywords)
    rng = random.Random(kind)
    path = tmp_path / "damaged"
    refused = 0
    for _ in range(rounds):
        path.unlink(missing_ok=True)
        path.write_bytes(damage(buffer.getvalue(), rng))
        try:
            str(getattr(pl, f"read_{file_format}")(path))
        except pl.exceptions.PolarsError as error:
            assert not isinstance(error, pl.exceptions.InternalError)
            assert "damaged'" in str(error)
            refused += 1
    assert refused > 0


def test_an_avro_block_that_counts_too_few_records_is_refused():
    pl.DataFrame({"a": [1, 2, 3]}).write_avro(file := io.BytesIO())
    damaged = bytearray(file.getvalue())
    # The block follows the header, which ends with the same marker as the file.
    count = damaged.index(damaged[-16:]) + 16
    assert damaged[count] == 2 * 3
    damaged[count] = 2 * 2
    with pytest.raises(pl.exceptions.ComputeError, match="more than its 2 records"):
        pl.read_avro(bytes(damaged))
