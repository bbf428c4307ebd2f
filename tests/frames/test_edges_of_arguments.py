"""Arguments at the edges of what methods take, against Polars."""

import pytest
from parity import assert_parity, cases

import frazil

SETUP = """
import collections, dataclasses, enum, itertools, typing
cs = pl.selectors
df = pl.DataFrame({"a": [1, 2, None, 2], "b": [1.5, float("nan"), None, 4.0], "s": [*"xy", None, "y"]})
numbers, s = df.drop("s"), df["a"]
lists = pl.Series("l", [[1], [2, 3], None, []])

class Colour(enum.Enum):
    RED = "red"
    BLUE = "blue"

@dataclasses.dataclass
class Item:
    id: "int"
    note: "str | None" = None
    price: float = 1

def assigned(target, key, value):
    target = target.clone()
    target[key] = value
    return target

def message(check, *sides):
    try:
        check(*sides)
    except AssertionError as error:
        return str(error).partition("\\n")[0]
"""

CONSTRUCTION = """
pl.DataFrame(zip([1, 2], "ab"), schema=["n", "s"]), pl.DataFrame([i, i] for i in range(3))
pl.DataFrame([("1", 2.5, 3, 1)], schema={"a": pl.Int8, "b": pl.Int8, "c": str, "d": bool}, orient="row")
pl.DataFrame([{"a": "x"}], schema={"a": pl.Int8})
pl.DataFrame([{"a": b"x"}, {"a": 1}])
pl.DataFrame([{"a": 1}], schema_overrides={"b": pl.Int8}), pl.DataFrame(schema_overrides={"a": int})
pl.DataFrame([{"a": np.int8(1), "b": np.arange(2)}, {"a": 300, "b": np.arange(2)}])
pl.DataFrame({"a": [1], "b": [2]}, schema={"x": int, "a": float})
pl.DataFrame([1, 2], schema=["a", "b"], orient="row"), pl.DataFrame([collections.ChainMap({"a": 1}), None])
pl.DataFrame(np.ones((2, 3)), schema=["a"]), pl.DataFrame(np.ones((2, 0)))
pl.Schema([pa.field("a", pa.int8())])
pl.DataFrame([Item(1)]), pl.Series([Item(1)]), pl.Series([Colour.BLUE])
pl.Series([np.datetime64("2020-01-01T01", "ns")]), pl.Series([np.timedelta64(1, "s")]), pl.Series([pa.scalar(1)])
pl.Series([b"a", 1], strict=False), pl.Series([[1], 2], strict=False), pl.Series([1], dtype=pl.Categorical, strict=False)
pl.Series(np.array([], "U1")), pl.Series(np.array([["a"]])), pl.Series(np.array([1, None], object))
pl.Series([1.5], dtype=pl.Decimal), pl.Series(["1.50"], dtype=pl.Decimal), pl.Series(["40.12", "3.1"]).str.to_decimal()
pl.Series(pd.Series([None, None])), pl.Series(pd.Series([np.array([1, 2])])), pl.from_arrow(df.to_arrow()["a"])
"""

FRAMES = """
df.filter(np.array([True, False, True, True])), df.lazy().filter(np.array([False, True, True, True]))
df.filter(), df.remove(), df.filter([pl.col("a") > 1, pl.col("b") > 1])
df.filter(None)
df.filter(s)
df.sort([]), df.sort(cs.date()), df.top_k(2, by=[]), df.gather([]), df.lazy().gather([])
df.sort("a", "b", descending=[True])
df.drop({"a": 1}), df.cast({"a": int, cs.numeric(): str})
df.rename({"a": 1})
df.select(~cs.by_name("typo"))
pl.DataFrame().sum(), df.product(), numbers.corr(), df.drop_nulls().drop("s").corr(label="l")
numbers + 1, numbers // 2, numbers.cast(pl.Float32) * 2.5, df + "x", numbers > pl.col("a")
df[:, []], df[range(9)], s[range(9)], df.item(1, "a"), df.head(-1), df.lazy()[2::-1], df.lazy()[::-2]
assigned(s, True, 7)
assigned(s, np.array([0.0]), 7)
df.unpivot(), df.unpivot("b", index="s"), df.clear().unpivot(index="a")
pl.DataFrame({"d": [date(2020, 1, 1)], "n": [1]}).unpivot()
pl.DataFrame({"l": lists, "a": s}).unpivot()
df.pivot("a", [1.0], index="s", values="b", aggregate_function="max")
df.pivot("s", index="a", values="b", aggregate_function=pl.element())
pl.Series("t", [timedelta(1), None]).to_dummies(), pl.Series("t", [datetime(2020, 1, 1)]).to_dummies()
pl.DataFrame({"a": [None]}).match_to_schema({"a": int}), pl.concat([s], how="diagonal")
df.update(df, on="typo")
df.replace_column(9, s)
df.is_duplicated(), df.select("a", "s").is_unique(), df.sort("a").flags["a"], df.flags["a"]
df.vstack(df).n_chunks(), s.clone().extend(s).n_chunks()
pl.DataFrame({"f": [True, None], "n": [1, 2]}).to_numpy(), lists.drop_nulls().to_numpy()
numbers.to_numpy(structured=True, masked=True)
df.to_numpy(order="x")
df.lazy().execute().head, df.lazy().collect(engine=pl.InMemoryEngine())
"""

SERIES = """
s.cast(pl.Int8) + np.int64(2), s.eq([1, 2, 3, 4]), s.dot([1, 2, 3, 4]), 2 - s, s / s, s.alias("*") + 1
s == s[:2]
s + s[:2]
s @ s[:2]
s[:1] + s, s.clear() + 1, s.clear().sum(), df["b"].drop_nans().mean(), lists.min()
lists.set(s == 2, pl.Series([7])), s.cast(pl.Unknown), pl.Series([date(2020, 1, 1)]).dt[0]
s.map_elements(lambda value: "a", pl.Int8)
s.new_from_index(9, 1)
s.gather([3, None, -1]), s.gather(np.arange(2)), s.gather(0), s.gather([9], null_on_oob=True)
s.gather([9])
pl.Series([1, 2**63]), pl.Series([1.5, 2]), pl.Series([1, True]), pl.Series(["é" * 20, None])
df.rows(named=np.True_), df.row(0, named=np.True_), df.equals(df, null_equal=np.False_), df.group_by("a", maintain_order=np.True_).len()
s.sort(descending=np.True_), s.unique(maintain_order=np.True_), s.cast(pl.Int8, strict=np.False_), pl.Series([1], strict=np.False_)
list(pl.Series([[1, None], [2], None, []]).to_numpy()), list(pl.Series([[[1], [None, 2]], [None], []]).to_numpy())
pl.json_normalize([{"a": {"b": {"c": 1}, "d": 2}, "e": 3}, {"f": {}, "a": {"d": 4}}], separator="/")
pl.json_normalize({"a": {"b": 1}, "e": 3}, max_level=0, encoder=len)
message(pl.testing.assert_series_equal, df["b"], df["b"] + 1), message(pl.testing.assert_series_equal, s, s + 1)
message(pl.testing.assert_frame_equal, df, numbers), message(pl.testing.assert_frame_equal, df, df.reverse())
"""

TYPES = """
pl.List.is_(pl.List), pl.List.is_(pl.List(int)), pl.Int8() == pl.datatypes.IntegerType, hasattr(pl.String, "max")
pl.select(pl.Time.max(), least=pl.Time.min()), pl.Enum(None), pl.DataType.from_python(tuple[int, ...])
fruit = pl.Categories("edges"); kept = pl.Series(["fig"], dtype=pl.Categorical(fruit)); fruit[0], fruit["fig"], 1 in fruit
fruit = pl.Categories("gone"); kept = pl.Series(["fig"], dtype=pl.Categorical(fruit)); del kept; list(fruit)
pl.Categories("edges")["none"]
pl.DataFrame({"t": [datetime(2020, 1, 1, tzinfo=UTC)], "n": 1}).select(pl.col(pl.Datetime("us", "*"))).columns
df.select(pl.col(pl.datatypes.group.NUMERIC_DTYPES)), pl.Decimal(3, 1) in pl.datatypes.group.NUMERIC_DTYPES
sorted(map(str, pl.datatypes.unpack_dtypes(pl.List(pl.Struct({"a": pl.Int8})), include_compound=True)))
str(df.schema.to_arrow()), repr(~cs.string())
"""


@pytest.mark.parametrize("source", cases(CONSTRUCTION + FRAMES[1:] + SERIES[1:] + TYPES[1:]))
def test_as_polars_does(source):
    assert_parity(source, SETUP + "__import__(pl.__name__ + '.testing')")


def test_a_dict_that_holds_itself_cannot_be_flattened():
    record = {}
    record["again"] = record
    with pytest.raises(frazil.exceptions.InvalidOperationError, match="nested at most"):
        frazil.json_normalize(record)
