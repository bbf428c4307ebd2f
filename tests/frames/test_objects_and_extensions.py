"""Columns of Python objects, and users' own types."""

import gc
import io
import pickle
import uuid
import weakref

import polars
import pyarrow as pa
import pytest
from parity import assert_parity, cases

import frazil as pl

SETUP = """
from uuid import UUID
metres = pl.Extension("test.metres", pl.Int64, "m")
objects = pl.Series("a", [UUID(int=1), None, UUID(int=1)])
lengths = pl.Series("a", [1, None, 1], dtype=metres)
"""

ON_EITHER = """
s
str(s), str(df)
s.shift(), s.reverse(), s.is_null(), s.fill_null(strategy="forward"), s.first()
s.sum()
s.max()
s.sort()
s.cast(pl.String)
s.to_physical(), s.to_numpy(), df.to_pandas()
df.group_by("a", maintain_order=True).len(), df.unique(maintain_order=True)
df.group_by("k", maintain_order=True).first(), df.sort("k"), df.describe()
df.join(df, on="k", maintain_order="left_right"), pl.concat([df, df])
df.select(pl.when(pl.col("k") == 1).then("a"))
df.select(pl.selectors.struct()), df.select(pl.selectors.object()), df.unnest()
df.select(pl.col("a").map_elements(lambda value: value, return_dtype=s.dtype))
df.write_json()
df.write_csv()
s.ext.storage()
s.ext.to(metres)
"""

OTHERS = """
pl.Series([1, "a"], dtype=pl.Object), pl.Series([{1}]), pl.Series([1, {1}], strict=False)
pl.Series([1, {1}])
pl.Series([[{1}]])
pl.DataFrame([{"a": UUID(int=1)}]), pl.DataFrame({"a": [1, 2], "b": UUID(int=1)})
pl.select(a=pl.lit(UUID(int=1), allow_object=True))
pl.lit(UUID(int=1))
pl.Series([1]).ext.to(metres), pl.Series([1]).cast(metres), pl.Series([[1]], dtype=pl.List(metres))
lengths.implode().to_physical(), lengths.to_frame().to_struct().struct.json_encode()
pl.DataFrame(pa.table({"a": pa.array(["{}"], pa.json_()), "b": pa.array([b"0" * 16], pa.uuid())}))
"""


@pytest.mark.parametrize("column", ["objects", "lengths"])
@pytest.mark.parametrize("source", cases(ON_EITHER))
def test_methods(column, source):
    assert_parity(source, f"{SETUP}s = {column}\ndf = pl.DataFrame({{'a': s, 'k': [1, 2, 1]}})")


@pytest.mark.parametrize("source", cases(OTHERS))
def test_construction(source):
    assert_parity(source, SETUP)


class Thing:
    pass


def test_objects_live_as_long_as_a_column_has_them():
    kept = pl.Series([Thing()])
    made = []

    def make(_):
        made.append(weakref.ref(thing := Thing()))
        return thing

    frame = pl.DataFrame({"k": [i % 3 for i in range(30)]})
    firsts = (
        frame.lazy()
        .with_columns(thing=pl.col("k").map_elements(make, pl.Object))
        .group_by("k")
        .first()
        .sort("k")
        .collect()
    )
    assert [type(thing) for thing in firsts["thing"]] == [Thing] * 3
    del firsts
    gc.collect()
    assert len(made) == 30
    assert not any(reference() for reference in made)
    assert type(kept[0]) is Thing


def test_objects_are_keys_by_equality_and_can_be_pickled():
    ids = [uuid.UUID(int=i) for i in range(4)]
    left = pl.DataFrame({"id": ids})
    right = pickle.loads(pickle.dumps(left[1:3].with_columns(found=True)))
    assert left.join(right, on="id", how="semi", maintain_order="left")["id"].to_list() == ids[1:3]
    with pytest.raises(TypeError, match="unhashable"):
        pl.Series([{1}, {1}]).unique()


@pytest.mark.parametrize("file_format", ["parquet", "ipc"])
def test_extension_types_cross_files(file_format):
    point = pl.Extension("test.point", pl.Struct({"x": pl.Float64}))
    label = pl.Extension("test.label", pl.String, "en")
    frame = pl.DataFrame(
        {"p": [{"x": 1.0}, None], "l": ["a", None], "many": [["a", None], None]},
        schema={"p": point, "l": label, "many": pl.List(label)},
    )
    getattr(frame, f"write_{file_format}")(file := io.BytesIO())
    for library in (pl, polars):
        back = getattr(library, f"read_{file_format}")(file.getvalue())
        assert (str(back.dtypes), back.rows()) == (str(frame.dtypes), frame.rows())


def test_registered_classes():
    class Metres(pl.BaseExtension):
        def __init__(self):
            super().__init__("test.registered", pl.Int64)

    frame = pl.DataFrame({"a": [1]}, schema={"a": Metres()})
    pl.register_extension_type("test.registered", Metres)
    assert type(frame.schema["a"]) is Metres
    pl.unregister_extension_type("test.registered")
    assert type(frame.schema["a"]) is pl.Extension

    pl.register_extension_type("test.registered", as_storage=True)
    assert pl.DataFrame(pa.table(frame)).dtypes == [pl.Int64]
    pl.unregister_extension_type("test.registered")
    assert pl.DataFrame(pa.table(frame)).dtypes == [Metres()]
