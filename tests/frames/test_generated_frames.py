"""frazil.testing.parametric, and what its frames show about conversions."""

import pickle

import pytest
from hypothesis import HealthCheck, given, settings

import frazil as pl
from frazil.testing import assert_frame_equal, parametric

pytestmark = pytest.mark.once
seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=list(HealthCheck),
)


@seeded
@given(parametric.dataframes(max_cols=3))
def test_any_frame_survives_rows_and_pickle(frame):
    assert_frame_equal(pl.DataFrame(frame.rows(), frame.schema, orient="row"), frame)
    assert_frame_equal(pickle.loads(pickle.dumps(frame)), frame)


@seeded
@given(
    parametric.dataframes(
        [parametric.column("key", pl.UInt8, unique=True, allow_null=False)],
        include_cols=parametric.column(
            "tags", strategy=parametric.lists(pl.String, select_from=["a"])
        ),
        min_size=2,
    )
)
def test_columns_are_as_asked_for(frame):
    assert frame.columns == ["key", "tags"]
    assert frame["key"].dtype == pl.UInt8
    assert frame["key"].drop_nulls().n_unique() == frame.height >= 2
    assert {tag for tags in frame["tags"] for tag in tags} <= {"a"}
