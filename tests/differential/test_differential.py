"""Every public function beside Polars', with no difference that the docs do not give a reason for."""

from pathlib import Path

import pytest

pytestmark = pytest.mark.once

sweep = pytest.importorskip("sweep")


@pytest.mark.parametrize("owner", sweep.OWNERS)
def test_no_unexplained_difference(owner):
    assert list(sweep.unexplained(owner)) == []


def test_the_docs_have_every_reason():
    from known_differences import REASONS

    docs = Path(__file__).parents[2] / "docs"
    text = (docs / "polars.md").read_text() + (docs / "expressions.md").read_text()
    assert [reason for reason in REASONS if f"| {reason}" not in text] == []
