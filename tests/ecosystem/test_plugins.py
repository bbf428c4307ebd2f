"""A compiled plugin, from its unmodified wheel."""

import hashlib
import importlib.util
import io
import pickle
from pathlib import Path

import pytest
from interpreters import python

import frazil as pl
from frazil import col
from frazil.exceptions import ComputeError
from frazil.plugins import register_plugin_function

# Importing the package would import Polars, so only its library is used.
FOLDER = Path(importlib.util.find_spec("polars_hash").origin).parent
WORDS = ["oak", None, "", "a text that is too long for a view"] * 10_000
ROWS = pl.DataFrame({"word": WORDS, "key": [0, 1, 1, 0] * 10_000})
DIGESTS = [word if word is None else hashlib.sha256(word.encode()).hexdigest() for word in WORDS]


def plugin(name="sha2_256", args="word", **options):
    return register_plugin_function(plugin_path=FOLDER, function_name=name, args=args, **options)


@pytest.mark.parametrize("is_elementwise", [True, False])
def test_in_every_context(is_elementwise):
    digest = plugin(is_elementwise=is_elementwise)
    assert ROWS.select(digest).to_series().to_list() == DIGESTS
    assert ROWS.select(digest.over("key")).to_series().to_list() == DIGESTS
    assert ROWS.filter(digest == DIGESTS[0]).height == 10_000
    groups = ROWS.head(4).group_by("key", maintain_order=True).agg(digest)
    assert groups["word"].to_list() == [[DIGESTS[0], DIGESTS[3]], DIGESTS[1:3]]
    within = col("word").list.eval(plugin(args=pl.element(), is_elementwise=is_elementwise))
    assert ROWS.head(4).select(col("word").implode()).select(within).item().to_list() == DIGESTS[:4]


def test_keywords_reach_it():
    short = plugin("sha3_shake128", kwargs={"length": 5}, is_elementwise=True)
    assert ROWS.select(short).item(0, 0) == hashlib.shake_128(b"oak").hexdigest(5)


def test_its_errors_are_compute_errors():
    with pytest.raises(ComputeError, match="String"):
        ROWS.select(plugin(args="key", is_elementwise=True))
    with pytest.raises(ComputeError, match="no_such_function"):
        ROWS.select(plugin("no_such_function"))


def test_a_stored_plan_loads_its_library_only_if_allowed():
    query = ROWS.head(4).lazy().select(plugin(is_elementwise=True))
    with pytest.raises(pl.exceptions.InvalidOperationError, match="allow_functions"):
        pl.LazyFrame.deserialize(io.BytesIO(query.serialize()))
    allowed = pl.LazyFrame.deserialize(io.BytesIO(query.serialize()), allow_functions=True)
    for loaded in (allowed, pickle.loads(pickle.dumps(query))):
        assert loaded.collect()["word"].to_list() == DIGESTS[:4]


def test_its_own_package_under_the_switch():
    source = (
        "import frazil; frazil.install(); import polars_hash as plh\n"
        "print(frazil.DataFrame({'w': ['oak']}).select(plh.col('w').chash.sha2_256()).item())"
    )
    assert python("-c", source).stdout.strip() == DIGESTS[0]
