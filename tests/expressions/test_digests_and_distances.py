"""Digests, the stable hash, string distances, and the JSON methods that Polars lacks."""

import datetime as dt
import hashlib
import random

import duckdb
import pytest

import frazil as pl

TEXTS = pl.Series(["", "a", "café " * 40, None])


@pytest.mark.parametrize("name", ["md5", "sha256"])
def test_digests(name):
    expected = [hashlib.new(name, text.encode()).hexdigest() for text in TEXTS[:3]] + [None]
    assert getattr(TEXTS.str, name)().to_list() == expected
    assert getattr(TEXTS.cast(pl.Binary).bin, name)().to_list() == expected


def test_the_stable_hash_is_xxh64():
    texts = pl.Series(["", "a", "abc", None])
    expected = [0xEF46DB3751D8E999, 0xD24EC4F1A98C6E5B, 0x44BC2CF5AD770999, None]
    assert texts.str.stable_hash().to_list() == expected
    assert texts.cast(pl.Binary).bin.stable_hash().to_list() == expected
    assert texts.str.stable_hash(seed=1)[0] == 0xD5AFBA1336A3BE4B


def test_distances_are_duckdbs():
    draw = random.Random(1)
    words = ["".join(draw.choices("abc", k=draw.randrange(9))) for _ in range(400)]
    pairs = pl.DataFrame({"a": words[:200], "b": words[200:]})
    statement = "SELECT levenshtein(a, b), jaro_winkler_similarity(a, b), damerau_levenshtein(a, b)"
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as oracle:
        oracle.register("pairs", pairs.to_arrow())
        edits, alike, swaps = zip(
            *oracle.execute(f"{statement} FROM pairs").fetchall(), strict=True
        )
    assert pairs["a"].str.levenshtein(pairs["b"]).to_list() == list(edits)
    assert pairs["a"].str.jaro_winkler(pairs["b"]).to_list() == pytest.approx(alike)
    assert pairs.sql(f"{statement} FROM self").to_series(2).to_list() == list(swaps)


def test_distances_count_characters():
    assert pl.Series(["café", None]).str.levenshtein("cafe").to_list() == [1, None]


def test_all_matches_and_keys_of_json():
    texts = pl.Series(['{"a":[{"b":1},{"b":"x"},{"b":null},{}],"*":2}', "[1]", "{", None])
    assert texts.str.json_path_match_all("$.a[*].b").to_list() == [["1", "x", None], [], None, None]
    assert texts.str.json_path_match_all("$.*").list.len().to_list() == [2, 1, None, None]
    assert texts.str.json_keys().to_list() == [["a", "*"], [], None, None]


def test_lenient_decoding_gives_null_for_what_does_not_fit():
    texts = pl.Series(['{"n":[1,"x",300],"d":"2024-01-02"}', '{"n":[2],"d":"soon"}', "{", "7"])
    dtype = pl.Struct({"n": pl.List(pl.Int8), "d": pl.Date})
    assert texts.str.json_decode(dtype, strict=False).to_list() == [
        {"n": [1, None, None], "d": dt.date(2024, 1, 2)},
        {"n": [2], "d": None},
        None,
        None,
    ]
    with pytest.raises(pl.exceptions.ComputeError, match="does not fit"):
        texts.str.json_decode(dtype)
    with pytest.raises(ValueError, match="needs a `dtype`"):
        texts.str.json_decode(strict=False)
