"""Names, types, column order and heights in the corners of the API, beside Polars."""

import datetime as dt
from decimal import Decimal

import polars
import polars.selectors
import pytest

import frazil
from frazil.exceptions import DuplicateError, InvalidOperationError

CASES = """
pl.Series("c", [None, "red", "tan"]).to_dummies(drop_first=True)
pl.Series("c", [None, "red", "tan"]).to_dummies(drop_first=True, drop_nulls=True)
pl.ones(2, pl.List(pl.Boolean), eager=True)
pl.ones(1, pl.Array(pl.String, 2), eager=True)
pl.zeros(1, pl.List(pl.List(pl.Decimal(5, 2))), eager=True)
pl.Series([[7, 1, 4]], dtype=pl.Array(pl.Int64, 3)).arr.head(-2, as_array=True)
floats.with_columns(nan).join_asof(floats.with_columns(nan), on="kg", tolerance=1.0)
odd.select(cs.by_name("*"))
odd.select(cs.by_name("^k.$"))
odd.select(cs.matches("^k.$"))
odd.to_struct("s").to_frame().unnest("s")
pl.DataFrame({"s": pl.Series([{}, {}], dtype=pl.Struct({}))}).unnest("s")
cs.by_name("kg").meta.output_name()
pl.select(pl.business_day_count(MON, WED, holidays=pl.Series([[TUE], None])))
pl.Series([MON, MON]).dt.add_business_days(1, holidays=pl.Series([None, [TUE]]))
pl.Series([TUE, TUE]).dt.is_business_day(holidays=pl.Series([[TUE], None]))
pl.Series([MON]).dt.add_business_days(1, holidays=pl.Series([[TUE, None]]))
pl.Series([MON]).dt.is_business_day(holidays=pl.Series([["easter"]]))
floats.select(col("kg").log(col("fee")), col("fee").log(col("kg")), a=pl.arctan2("kg", "fee")).schema
floats.select(col("kg") + 0.25 * (col("fee") > 6), alone=0.25 * (col("fee") > 6))
floats.select(a=pl.corr("kg", "kg", method="spearman"), b=pl.cov("kg", col("fee").cast(pl.Int8))).schema
pl.Series([{"a": ["hi"]}], dtype=pl.Struct({"a": pl.List(pl.Enum(["lo", "hi"]))})).to_physical()
crates.group_by("dock").agg(z=pl.lit(9).explode(empty_as_null=True)).sort("dock")
5 - pl.Series("price", [Decimal("2.25")])
"dock " + crates["dock"]
crates.join(pl.DataFrame({"w": [15]}), left_on=col("kg").cast(pl.Int64), right_on="w")
crates.join(pl.DataFrame({"w": [15]}), left_on=cs.starts_with("k"), right_on=pl.nth(0))
pl.DataFrame({"t": [4]}).join_asof(pl.DataFrame({"t": [3]}), on=col("t").set_sorted())
crates.unpivot("kg", index=["fee", cs.starts_with("d")])
crates.unpivot(["fee", col("kg")], index="dock")
crates.unpivot(["fee", "kg"], index="dock")
crates.pivot("kg", index=["fee", "^d.*$"], values="kg")
pl.DataFrame().group_by(k=pl.lit("all")).agg(n=pl.lit(4))
crates.head(0).group_by(k=pl.lit("all")).agg(pl.len(), "kg")
crates.group_by(k=pl.lit("all"), j=pl.lit(None)).agg(col("kg").sum(), "fee")
crates.group_by(k=pl.lit("all")).agg()
"""


def outcome(pl, source):
    crates = pl.DataFrame({"dock": ["n", "n", "s"], "kg": [15, 40, 70], "fee": [8, 5, 10]})
    names = {
        "pl": pl,
        "cs": pl.selectors,
        "col": pl.col,
        "Decimal": Decimal,
        "crates": crates,
        "floats": crates.cast({"kg": pl.Float32, "fee": pl.Float64}),
        "nan": pl.col("kg").replace(70, float("nan")),
        "odd": pl.DataFrame({"kg": [1], "*": [2], "^k.$": [3]}),
    }
    names |= {name: dt.date(2031, 3, 3 + i) for i, name in enumerate(["MON", "TUE", "WED"])}
    try:
        result = eval(source, names)
    except pl.exceptions.PolarsError as error:
        return type(error).__name__
    if isinstance(result, pl.Series):
        result = result.to_frame()
    return str((result.schema, result.rows()) if isinstance(result, pl.DataFrame) else result)


@pytest.mark.parametrize("source", CASES.strip().splitlines())
def test_as_polars(source):
    assert outcome(frazil, source) == outcome(polars, source)


def test_structs_with_other_fields_unite_to_all_of_them():
    rows = frazil.DataFrame({"p": [{"w": 5}], "q": [{"h": 2, "z": None}]})
    both = rows.select(frazil.concat_list("p", "q")).item().to_list()
    assert both == [{"w": 5, "h": None, "z": None}, {"w": None, "h": 2, "z": None}]


def test_null_and_the_word_null_do_not_share_a_dummy():
    with pytest.raises(DuplicateError, match="grade_null"):
        frazil.DataFrame({"grade": ["null", None]}).to_dummies()


def test_a_list_of_lists_of_positions_is_not_flattened():
    with pytest.raises(InvalidOperationError, match="one list of positions"):
        frazil.Series([["a", "b"], ["x", "y"]]).list.gather([[0], [1, 0]])


def test_describe_formats_the_counts_of_a_text_column():
    with frazil.Config(thousands_separator="'"):
        assert frazil.DataFrame({"tag": ["q"] * 12_345}).describe()["tag"][0] == "12'345"
