"""The Python examples in the manual run, each page from top to bottom."""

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


@pytest.mark.parametrize(
    "name", sorted(name for name, path in PAGES.items() if EXAMPLE.search(path.read_text("utf-8")))
)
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
