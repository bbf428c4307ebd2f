"""What every public name must have, where scripts look for it, and its old spellings."""

import ast
import importlib
import inspect
import io
from pathlib import Path

import polars
import pytest

import frazil as pl
import frazil.testing
from frazil.testing import assert_frame_equal, assert_series_equal

pytestmark = pytest.mark.once

FRAME = pl.DataFrame({"a": [1, 2], "s": ["x", "y"]})
ACCESSORS = ("arr", "bin", "cat", "dt", "ext", "list", "map", "meta", "name", "str", "struct")


def workbook():
    FRAME.write_excel(file := io.BytesIO())
    return file.getvalue()


def public_functions():
    holders = [pl, pl.selectors, pl.api, frazil.testing]
    holders += [value for value in vars(pl).values() if isinstance(value, type)]
    holders += [type(getattr(pl.col("a"), name)) for name in ACCESSORS]
    holders += [type(FRAME.group_by("a")), type(FRAME.lazy().group_by("a")), pl.selectors.Selector]
    for holder in holders:
        for name in dir(holder):
            member = None if name.startswith("_") else getattr(holder, name, None)
            member = member.fget if isinstance(member, property) else member
            if inspect.isroutine(member) and "frazil" in str(getattr(member, "__module__", "")):
                yield f"{holder.__name__}.{name}", member


def test_every_public_function_is_typed_and_documented():
    functions = dict(public_functions())
    assert len(functions) > 1000
    faults = []
    for name, function in functions.items():
        signature = inspect.signature(function)
        bare = [
            key
            for key, parameter in signature.parameters.items()
            if parameter.annotation is parameter.empty and key != "self"
        ]
        if bare or signature.return_annotation is signature.empty or not function.__doc__:
            faults.append(name)
    assert faults == []


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("_typing", "IntoExpr"),
        ("dataframe.frame", "DataFrame"),
        ("dataframe.group_by", "GroupBy"),
        ("datatypes", "is_polars_dtype"),
        ("datatypes.classes", "NumericType"),
        ("datatypes.group", "INTEGER_DTYPES"),
        ("expr.whenthen", "ChainedThen"),
        ("functions", "concat"),
        ("interchange.protocol", "CompatLevel"),
        ("lazyframe.group_by", "LazyGroupBy"),
        ("lazyframe.opt_flags", "QueryOptFlags"),
        ("meta", "show_versions"),
        ("series.string", "StringNameSpace"),
    ],
)
def test_module_paths(path, name):
    for package in ("polars", "frazil"):
        assert hasattr(importlib.import_module(f"{package}.{path}"), name)


def test_annotation_choices_are_polars():
    for name, choices in vars(pl._typing).items():
        if str(choices).startswith("typing.Literal["):
            assert choices == getattr(polars._typing, name, choices)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("pl.Categorical(ordering='lexical')", "pl.Categorical()"),
        ("pl.Categorical('physical')", "pl.Categorical()"),
        ("pl.ComputeError", "pl.exceptions.ComputeError"),
        ("pl.NUMERIC_DTYPES", "pl.datatypes.group.NUMERIC_DTYPES"),
        ("pl.using_string_cache()", "True"),
        ("df.select(pl.count())", "df.select(pl.len().alias('count'))"),
        ("pl.read_csv(b'a\\n1', dtypes={'a': str}, n_threads=1)", "pl.DataFrame({'a': ['1']})"),
        ("pl.scan_csv(b'a\\n1', dtypes={'a': str}).collect()", "pl.DataFrame({'a': ['1']})"),
        ("pl.read_excel(workbook(), read_csv_options={'n_rows': 1})", "df.head(1)"),
        ("df.join(df, 'a', 'outer').sort('a')", "df.join(df, 'a', 'full').sort('a')"),
        ("df.join(df, 'a', 'left', join_nulls=True)", "df.join(df, 'a', 'left', nulls_equal=True)"),
        ("df.melt(id_vars='s', value_vars='a')", "df.unpivot('a', index='s')"),
        ("df.pivot(columns='s', values='a')", "df.pivot(on='s', values='a')"),
        ("df.lazy().with_row_count().collect()", "df.with_row_index('row_nr')"),
        ("df.lazy().collect(streaming=True)", "df"),
        ("df.lazy().explain(streaming=True)", "df.lazy().explain()"),
        ("df.lazy().fetch(1)", "df.head(1)"),
        ("df.head(1).group_by('s').count()", "df.head(1).group_by('s').len('count')"),
        ("df['a'].rolling_mean(2, min_periods=1)", "df['a'].rolling_mean(2, min_samples=1)"),
        ("df.select(pl.col('a').ewm_mean(com=0, min_periods=1))", "df.select('a').cast(float)"),
        ("df['s'].cast(pl.Enum(['x', 'y'])).cat.get_categories()", "df['s']"),
        ("df['s'].str.concat()", "df['s'].str.join('-')"),
        ("df['a'].to_numpy(zero_copy_only=True).tolist()", "[1, 2]"),
        (
            "df['a'].implode().list.to_struct(upper_bound=2)",
            "df['a'].implode().list.to_struct(fields=['field_0', 'field_1'])",
        ),
        (
            "df.select(pl.int_ranges('a').list.to_struct('max_width', upper_bound=2))",
            "df.select(pl.int_ranges('a').list.to_struct(['field_0', 'field_1']))",
        ),
        ("df.upsample('a', every='1i', by='s').sort('a')", "df"),
        ("assert_frame_equal(df, df.cast({'a': float}), check_dtype=False)", "None"),
        ("assert_series_equal(df['a'], df['a'].cast(float), check_dtype=False)", "None"),
    ],
)
def test_old_spellings_work_and_warn(old, new):
    names = {"pl": pl, "df": FRAME, "workbook": workbook}
    names |= {check.__name__: check for check in (assert_frame_equal, assert_series_equal)}
    with pytest.warns(DeprecationWarning, match="is deprecated") as warned:
        result = eval(old, names)
    assert warned[0].filename == "<string>"
    assert repr(result) == repr(eval(new, names))


@pytest.mark.parametrize(
    "arguments", ["", "'max_width'", "n_field_strategy='first_non_null'", "fields=str"]
)
def test_the_data_does_not_decide_the_fields_of_a_struct(arguments):
    with pytest.raises(TypeError, match="needs the names of its `fields`"):
        eval(f"lists.list.to_struct({arguments})", {"lists": FRAME["a"].implode()})


def test_type_checkers_see_the_top_level_names():
    imports = ast.parse(Path(pl.__file__).read_text()).body
    aliases = [
        alias for node in imports if isinstance(node, ast.ImportFrom) for alias in node.names
    ]
    hidden = [alias.name for alias in aliases if alias.name[0] not in "*_" and not alias.asname]
    assert aliases
    assert hidden == []
