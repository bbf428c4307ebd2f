"""Record batches that are too large for the memory limit are read a few rows at a time."""

import io
import random

import polars
import pyarrow as pa
import pytest
from random_tables import random_table

import frazil as pl
from frazil.exceptions import ComputeError


def as_ipc(batches, stream=False, **options):
    new = pa.ipc.new_stream if stream else pa.ipc.new_file
    with new(
        file := io.BytesIO(), batches[0].schema, options=pa.ipc.IpcWriteOptions(**options)
    ) as w:
        for batch in batches:
            w.write(batch)
    return file.getvalue()


def in_tiny_pieces():
    return pl.Config(force_spill=True, streaming_chunk_size=30)


def written_at_random(table, rng):
    if rng.random() < 0.6:
        codec = rng.choice([None, "lz4", "zstd"])
        return as_ipc(
            table.to_batches(rng.choice([50, 999])), rng.random() < 0.3, compression=codec
        )
    codec = rng.choice(["uncompressed", "lz4", "zstd"])
    polars.from_arrow(table).write_ipc(file := io.BytesIO(), compression=codec)
    return file.getvalue()


@pytest.mark.once
def test_random_tables(seeds=10):
    for seed in range(seeds):
        table = random_table(rng := random.Random(seed))
        query = pl.scan_ipc(written_at_random(table, rng))
        some = query.filter(pl.col("id") % 9 == 1).select("c2")
        with in_tiny_pieces():
            found = [query.collect(), some.collect()]
        assert found[0].to_dicts() == query.collect().to_dicts() == table.to_pylist()
        assert found[1].to_dicts() == table.select(["c2"]).to_pylist()[1::9]


@pytest.mark.once
def test_damaged_batches_give_a_result_or_name_the_file(tmp_path, seeds=5):
    refused = 0
    for seed in range(seeds):
        rng = random.Random(seed)
        sound = written_at_random(random_table(rng), rng)
        for _ in range(20):
            content = bytearray(sound)
            content[rng.randrange(len(content))] = rng.choice([0, 1, 127, 255])
            (tmp_path / "damaged").write_bytes(content)
            try:
                with in_tiny_pieces():
                    frame = pl.read_ipc(tmp_path / "damaged")
                frame.write_ipc(io.BytesIO())
            except (ComputeError, pl.exceptions.DuplicateError) as error:
                assert "damaged'" in str(error)
                refused += 1
    assert refused > seeds


@pytest.mark.once
@pytest.mark.parametrize("codec", [None, "zstd"])
def test_rarer_layouts(codec):
    rng = random.Random(1)
    texts = pa.array([f"a string that is not short {i}" for i in range(200)], pa.string_view())
    views = b"".join(rng.sample([texts.buffers()[1][i : i + 16] for i in range(0, 3200, 16)], 200))
    table = pa.table({
        "skipped": pa.UnionArray.from_sparse(pa.array([0] * 200, pa.int8()), [pa.array(range(200))]),
        "scattered": pa.Array.from_buffers(
            pa.string_view(), 200, [None, pa.py_buffer(views), *texts.buffers()[2:]]
        ),
        "list view": pa.array([[1, 2], None, [], [3]] * 50, pa.list_view(pa.int8())),
        "map": pa.array([[("a", 1)], None] * 100, pa.map_(pa.string(), pa.int8())),
        "labels": pa.array([["a", "b"], ["b"]] * 100, pa.list_(pa.dictionary(pa.int8(), pa.utf8()))),
        "nothing": pa.nulls(200),
    })  # fmt: skip
    with in_tiny_pieces():
        frame = pl.scan_ipc(as_ipc([table], compression=codec)).drop("skipped").collect()
    assert pa.table(frame).to_pylist() == table.drop_columns("skipped").to_pylist()


@pytest.mark.parametrize(("stream", "deltas"), [(True, True), (True, False), (False, True)])
def test_dictionaries_that_grow_or_are_replaced(stream, deltas):
    labels = [["a"], ["a", "b"], ["a", "b", "c"] if deltas else ["c"]]
    batches = [
        pa.record_batch({"v": pa.DictionaryArray.from_arrays([len(known) - 1, 0], known)})
        for known in labels
    ]
    frame = pl.scan_ipc(as_ipc(batches, stream, emit_dictionary_deltas=deltas)).collect()
    assert frame["v"].to_list() == ["a", "a", "b", "a", "c", "a" if deltas else "c"]


def test_old_framing_and_version():
    table = pa.table({"n": [1, None], "s": ["a", "b"]})
    content = as_ipc([table], use_legacy_format=True, metadata_version=pa.ipc.MetadataVersion.V4)
    assert pl.read_ipc(content).rows() == [(1, "a"), (None, "b")]
