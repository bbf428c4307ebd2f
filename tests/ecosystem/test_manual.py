"""The manual's Python examples run, its links lead somewhere, and the site's pages are whole."""

import importlib
import inspect
import posixpath
import re
import sqlite3
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import duckdb
import narwhals
import polars
import pyarrow
import pytest
import sklearn.linear_model
from pyiceberg.catalog.sql import SqlCatalog

import frazil as pl
from tools.api_reference import PAGE, page

pytestmark = pytest.mark.usefixtures("narwhals_plugin")

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
# These need a server, a cluster, a display, a process of their own, or a library that the tests lack.
NOT_RUN = re.compile(r"://(?!/)|\"ray\"|RayEngine\(address|to_torch|show_graph|/scratch|install\(")


@pytest.fixture
def names(tmp_path, monkeypatch):
    """What the pages take the reader to have."""
    monkeypatch.chdir(tmp_path)
    frame = pl.DataFrame({"id": [1, 200], "shop": [1, 2], "amount": [1.5, 2.5], "y": [0, 1]})
    frame = frame.with_columns(price="amount", share=0.5, year=2025, day=date(2025, 1, 1))
    frame.write_parquet("sales/a.parquet", mkdir=True)
    frame.select("shop", city=pl.lit("Oslo")).write_parquet("shops.parquet")
    frame.write_csv("log.csv")
    frame.write_database("sales", "sqlite:///shop.db")
    for _ in range(3):
        frame.write_delta("lake/sales", mode="append")
    catalog = SqlCatalog("c", uri="sqlite:///catalog.db", warehouse=tmp_path.as_uri())
    catalog.create_namespace("shop")
    with pl.Config():
        yield {
            "pl": pl,
            "frame": frame,
            "numbers": frame.drop("day"),
            "query": frame.lazy(),
            "orders": frame.lazy(),
            "reader": frame.to_arrow().to_reader(),
            "catalog": catalog,
            "service": SimpleNamespace(pages=lambda **_: [{"id": [1], "name": ["a"]}]),
            "nw": narwhals,
            **{module.__name__: module for module in (duckdb, polars, pyarrow, sklearn, sqlite3)},
        }
    catalog.close()


# test_tutorial.py runs the tutorial.
WITH_EXAMPLES = {name for name, path in PAGES.items() if EXAMPLE.search(path.read_text("utf-8"))}


@pytest.mark.parametrize("name", sorted(WITH_EXAMPLES - {"tutorial.md"}))
def test_examples_run(names, name):
    lines = "".join(EXAMPLE.findall(PAGES[name].read_text("utf-8"))).splitlines()
    kept = [line for line in lines if not NOT_RUN.search(line)]
    assert len(kept) >= len(lines) / 2
    exec(compile("\n".join(kept), name, "exec"), names)


def test_links_lead_somewhere():
    for path in PAGES.values():
        for target, heading in re.findall(
            r"\]\(([\w./-]*)(?:#([\w-]+))?\)", path.read_text("utf-8")
        ):
            linked = path.parent / target if target else path
            assert linked.exists(), f"{path.name}: {target}"
            if heading:
                titles = re.findall(r"^#+ (.*)", linked.read_text("utf-8").lower(), re.MULTILINE)
                assert heading in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles], (
                    heading
                )


def test_the_reference_is_current():
    assert PAGE.read_text("utf-8") == page(), "run `make format`"


@pytest.fixture
def tool(monkeypatch):
    """Imports a module of tools/, with its folder on the path as MkDocs has it."""
    monkeypatch.syspath_prepend(ROOT / "tools")
    return importlib.import_module


@pytest.fixture
def reference(tool):
    return {each.title: each for group in tool("site_reference").pages().values() for each in group}


def test_arguments_become_definitions_and_examples_code(tool):
    docstring = """Adds.

    Args:
        left, *more: What to add,
            such as: `a*b`.
        strict: See docs/files.md.

    Examples:
        Of two:
        >>> print("a\\n\\n<b>")
        a
        <BLANKLINE>
        <b>

        >>> 1 + 1
        2

        That is all.
    """
    text = tool("site_docstrings").markdown(inspect.cleandoc(docstring))
    assert "`left`, `*more`\n:   What to add, such as: `a*b`.\n" in text
    assert "`strict`\n:   See [files.md](../files.md).\n" in text
    before, code, after = text.split("````")
    assert before.endswith("Of two:\n\n") and after.strip() == "That is all."
    assert code.endswith('>>> print("a\\n\\n<b>")\na\n\n<b>\n\n>>> 1 + 1\n2\n')


def test_a_docstring_stays_text(tool):
    text = tool("site_docstrings").markdown("<b> & *a* [c](d), but `<b> *a*`.")
    assert text == r"&lt;b> &amp; \*a\* \[c\](d), but `<b> *a*`."


def test_the_reference_has_every_method(reference):
    series = pl.Series(["a"])
    owners = {"DataFrame": pl.DataFrame, "Series": pl.Series, "Series.str": type(series.str)}
    for title, owner in owners.items():
        headings = re.findall(rf"^## `{title}\.(\w+)`", reference[title].text(), re.MULTILINE)
        assert set(headings) == {name for name in dir(owner) if not name.startswith("_")}
    assert "\nabs() -> Series\n" in reference["Series"].text()
    assert "    *,\n    has_header: bool = True,\n" in reference["Functions"].text()


def test_the_reference_loses_no_word_of_a_docstring(reference):
    for each in reference.values():
        words = set(re.findall(r"[A-Za-z]+", each.text())) | {"Args", "BLANKLINE", "docs"}
        for name, member in each.entries.items():
            assert set(re.findall(r"[A-Za-z]+", inspect.getdoc(member) or "")) <= words, name


def test_links_out_of_docs_lead_to_pages(tool):
    pages = tool("site_links").pages()
    assert "](tutorial.md)" in pages["index.md"] and "](benchmarks.svg)" in pages["index.md"]
    assert (ROOT / "LICENSE").read_text("utf-8") in pages["repository/LICENSE.md"]
    assert "repository/examples/nightly_upsert.py.md" in pages
    for place, text in pages.items():
        for target in re.findall(r"\]\(([\w./-]+\.md)", text):
            assert posixpath.normpath(posixpath.join(place, "..", target)) in pages, place
