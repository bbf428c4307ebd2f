"""Fixtures for the tests of other libraries."""

import tomllib
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pytest

import frazil as pl


def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.once)


@pytest.fixture(scope="session")
def narwhals_plugin(tmp_path_factory):
    """The project's entry point, as installing its wheel would register it."""
    from narwhals import plugins

    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    folder = tmp_path_factory.mktemp("site") / "frazil-0.dist-info"
    folder.mkdir()
    (folder / "METADATA").write_text("Name: frazil\nVersion: 0\n")
    module = project["entry-points"]["narwhals.plugins"]["frazil"]
    (folder / "entry_points.txt").write_text(f"[narwhals.plugins]\nfrazil = {module}\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder.parent)
        plugins._discover_entrypoints.cache_clear()
        yield


@pytest.fixture
def sales():
    """The types that every format here can hold, each with a null."""
    return pl.DataFrame(
        {
            "id": [1, 2, 3, 4],
            "shop": ["Zürich", "a'b=c/d", None, "Oslo"],
            "amount": [1.5, None, -2.25, 1e9],
            "paid": [True, False, None, True],
            "day": [date(2024, 2, 29), None, date(1969, 12, 31), date(2025, 1, 1)],
            "at": [datetime(2024, 1, 2, 3, 4, 5, 6, UTC)] * 3 + [None],
            "price": pl.Series(
                [Decimal("1.25"), None, Decimal(-3), Decimal(0)], dtype=pl.Decimal(9, 2)
            ),
        }
    )
