"""Config, frazil.testing, frazil.api, and the old spellings."""

import random

import polars
import pytest

import frazil as pl
from frazil import testing


@pytest.fixture(autouse=True)
def default_settings():
    yield
    pl.Config.restore_defaults()


def table(module):
    return module.DataFrame(
        {
            "n": [1234567, None, -5] * 5,
            "a rather long name": [0.1 + 0.2, 1e-9, 12345.678] * 5,
            "text": ["two words", "x" * 40, "東京\nline"] * 5,
            "list": [[1, 2, 3, 4, 5], [], None] * 5,
        }
    )


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"tbl_rows": 3, "tbl_cols": 2},
        {"tbl_rows": -1},
        {"tbl_rows": 0},
        {"tbl_width_chars": 50},
        {"tbl_width_chars": 20},
        {"ascii_tables": True},
        {"tbl_formatting": "MARKDOWN", "tbl_hide_dataframe_shape": True},
        {"tbl_formatting": "UTF8_FULL", "tbl_dataframe_shape_below": True},
        {"tbl_formatting": "NOTHING"},
        {"tbl_cell_alignment": "CENTER", "tbl_cell_numeric_alignment": "RIGHT"},
        {"tbl_column_data_type_inline": True},
        {"tbl_hide_column_names": True},
        {"tbl_hide_column_data_types": True},
        {"tbl_hide_dtype_separator": True},
        {"float_precision": 2, "thousands_separator": ".", "decimal_separator": ","},
        {"fmt_float": "full", "fmt_str_lengths": 5},
        {"fmt_table_cell_list_len": 1},
    ],
    ids=str,
)
def test_prints_as_polars_does(settings):
    with pl.Config(**settings), polars.Config(**settings):
        assert str(table(pl)) == str(table(polars))


def test_floats_print_as_polars_prints_them():
    generator = random.Random(5)
    values = [round(generator.uniform(-9, 9), generator.randrange(9)) for _ in range(300)]
    values = [value * 10.0 ** generator.randrange(-9, 12) for value in values]
    with pl.Config(tbl_rows=-1), polars.Config(tbl_rows=-1):
        assert str(pl.Series(values)) == str(polars.Series(values))


def test_html_keeps_text_as_text():
    html = pl.DataFrame({"<b>": ["<script>&"]})._repr_html_()
    assert "<b>" not in html
    assert "&lt;script&gt;&amp;" in html


def test_settings_end_with_their_block_or_function():
    threads = pl.thread_pool_size()

    @pl.Config(max_threads=3, apply_on_context_enter=True)
    def inside():
        return pl.thread_pool_size()

    assert (pl.thread_pool_size(), inside(), inside(), pl.thread_pool_size()) == (
        threads,
        3,
        3,
        threads,
    )
    with pl.Config() as config:
        config.set_tbl_rows(1).set_memory_limit("1GiB")
        assert pl.Config.state()["memory_limit"] == 1 << 30
    assert pl.Config.state(if_set=True) == {}


@pytest.mark.parametrize("setting", [{"tbl_formatting": "WAVY"}, {"memory_limit": "a lot"}])
def test_a_refused_setting_changes_nothing(setting):
    with pytest.raises(ValueError):
        pl.Config(tbl_rows=1, **setting)
    assert pl.Config.state(if_set=True) == {}
    assert str(table(pl)) == str(table(polars))


def test_settings_are_saved_and_loaded(tmp_path):
    pl.Config.set_float_precision(1).save_to_file(tmp_path / "settings.json")
    pl.Config.restore_defaults().load_from_file(tmp_path / "settings.json")
    assert "0.1\n" in str(pl.Series([0.123]))


def test_show_prints_with_its_own_settings(capsys):
    table(pl).lazy().show(2, ascii_tables=True)
    assert capsys.readouterr().out.startswith("shape: (2, 4)\n+--")
    assert pl.Config.state(if_set=True) == {}


@pytest.mark.parametrize(
    ("other", "reason", "allowance"),
    [
        ({"a": [1, 2], "b": [0.5, 1.0001]}, "value mismatch", {"rel_tol": 0.01}),
        ({"a": [2, 1], "b": [1.0, 0.5]}, "value mismatch", {"check_row_order": False}),
        ({"b": [0.5, 1.0], "a": [1, 2]}, "order", {"check_column_order": False}),
        ({"a": [1.0, 2.0], "b": [0.5, 1.0]}, "dtypes", {"check_dtypes": False}),
    ],
)
def test_frames_differ_unless_a_keyword_allows_it(other, reason, allowance):
    left, right = pl.LazyFrame({"a": [1, 2], "b": [0.5, 1.0]}), pl.LazyFrame(other)
    with pytest.raises(AssertionError, match=reason):
        testing.assert_frame_equal(left, right)
    testing.assert_frame_not_equal(left, right)
    testing.assert_frame_equal(left, right, **allowance)


def test_series_assertions_see_nested_floats_nulls_and_names():
    left = pl.Series("a", [[1.0, float("nan")], None])
    close = pl.Series("a", [[1.0 + 1e-9, float("nan")], None])
    testing.assert_series_equal(left, close)
    testing.assert_series_not_equal(left, close, check_exact=True)
    testing.assert_series_not_equal(left, left.alias("b"))
    testing.assert_series_not_equal(left, pl.Series("a", [[1.0, None], None]))
    with pytest.raises(AssertionError, match="equal"):
        testing.assert_series_not_equal(left, left)
    with pytest.raises(AssertionError, match="input types"):
        testing.assert_series_equal(left, left.to_frame())


def test_a_library_registers_its_own_accessor(monkeypatch):
    monkeypatch.setattr(pl.DataFrame, "size_of", None, raising=False)
    monkeypatch.delattr(pl.DataFrame, "size_of")

    @pl.api.register_dataframe_namespace("size_of")
    class Size:
        def __init__(self, frame):
            self.cells = frame.height * frame.width

    assert table(pl).size_of.cells == 60
    with pytest.raises(AttributeError):
        pl.api.register_dataframe_namespace("select")(Size)


@pytest.mark.parametrize(
    ("old", "new", "hint"),
    [
        ("df.join(df, on='k', how='outer').height", "3", "full"),
        ("df.join(df, 'k', 'outer').height", "3", "full"),
        ("df.join(df, on='k', join_nulls=True).height", "2", "nulls_equal"),
        ("df.with_row_count().columns[0]", "'row_nr'", "with_row_index"),
        ("df.melt(id_vars='k').rows()", "df.unpivot(index='k').rows()", "unpivot"),
        ("df.pivot(columns='k', index='v', values='v').width", "3", "on="),
        ("df.lazy().collect(streaming=True).rows()", "df.rows()", "engine"),
        ("df.lazy().fetch(1).rows()", "df.head(1).rows()", "head"),
        ("df.group_by('k').count().columns", "['k', 'count']", "len"),
        ("pl.Categorical('lexical')", "pl.Categorical()", "Categorical"),
        ("df['v'].to_numpy(zero_copy_only=True).tolist()", "[1, 2]", "allow_copy"),
        ("testing.assert_frame_equal(df, df, check_dtype=False)", "None", "check_dtypes"),
    ],
)
def test_an_old_spelling_works_and_names_the_new_one(old, new, hint):
    names = {"pl": pl, "testing": testing, "df": pl.DataFrame({"k": ["a", None], "v": [1, 2]})}
    with pytest.warns(DeprecationWarning, match=hint) as caught:
        assert eval(old, names) == eval(new, names)
    assert caught[0].filename == "<string>"
