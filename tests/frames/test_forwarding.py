"""The decorator by which readers and writers hand on their keywords."""

import inspect

import pytest

import frazil as pl
from frazil._forwarding import forwarded_to

pytestmark = pytest.mark.once


@forwarded_to(lambda kind, keywords, *, is_text: (kind, keywords, is_text), "csv", is_text=True)
def read(source, first=1, second=2, *, mode, limit=None):
    """Reads."""


def test_every_parameter_arrives_in_the_order_of_the_signature():
    kind, keywords, is_text = read("a", 5, limit=3, mode="m")
    assert (kind, is_text) == ("csv", True)
    expected = {"source": "a", "first": 5, "second": 2, "mode": "m", "limit": 3}
    assert list(keywords.items()) == list(expected.items())


def test_a_call_cannot_change_the_defaults_of_the_next():
    read("a", mode="m")[1]["second"] = 9
    assert read(source="a", mode="m")[1]["second"] == 2


@pytest.mark.parametrize(
    ("args", "kwargs", "message"),
    [
        (("a",), {}, "missing 1 required keyword-only argument: 'mode'"),
        (("a",), {"mode": "m", "limt": 1}, "unexpected keyword argument 'limt'"),
        (("a",), {"mode": "m", "source": "b"}, "multiple values for argument 'source'"),
        (("a", 1, 2, "m"), {}, "takes from 1 to 3 positional arguments"),
    ],
)
def test_wrong_arguments_raise_as_for_any_function(args, kwargs, message):
    with pytest.raises(TypeError, match=rf"read\(\) .*{message}"):
        read(*args, **kwargs)


def test_help_shows_the_signature():
    assert str(inspect.signature(read)) == "(source, first=1, second=2, *, mode, limit=None)"
    assert read.__doc__ == "Reads."


def test_the_keywords_that_were_passed_can_be_told_from_defaults():
    @forwarded_to(lambda keywords: keywords, notes_given=True)
    def scan(source, *, separator=",", limit=None):
        """Scans."""

    expected = {"source": "a", "separator": ",", "limit": None, "_given": ("separator",)}
    assert scan("a", separator=",") == expected


@pytest.mark.parametrize("reader", [pl.read_csv, pl.scan_csv])
def test_a_reader_has_no_private_keyword(reader):
    assert [name for name in inspect.signature(reader).parameters if name.startswith("_")] == []
