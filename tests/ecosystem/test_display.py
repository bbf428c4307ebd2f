"""HTML tables, charts and styled tables."""

import polars
import pytest

import frazil as pl

DATA = {"a": [1, 2, 3], "b": [0.5, 1.5, 1.0], "c": ["x", "<script>alert(1)</script>", "x"]}


def test_html_table_escapes_names_and_cells():
    frame = pl.DataFrame(DATA).rename({"a": "<b>"}).with_columns(nested=pl.struct("c"))
    for html in (frame._repr_html_(), frame["c"]._repr_html_()):
        assert "<script>" not in html and "<b>" not in html
        assert "&lt;script&gt;" in html


@pytest.mark.parametrize(
    "draw",
    [
        lambda frame: frame.plot.bar("c", "b", "a"),
        lambda frame: frame.plot.line(x="a", y="b", order="a"),
        lambda frame: frame.plot.scatter("a", "b", size="b", shape="c"),
        lambda frame: frame.plot.area(x="a", y="b"),
        lambda frame: frame["b"].plot.hist(),
        lambda frame: frame["b"].plot.kde(),
        lambda frame: frame["b"].alias("").plot.line(),
        lambda frame: frame["b"].plot.tick(),
    ],
)
def test_charts_are_those_of_polars(draw):
    ours, theirs = (draw(library.DataFrame(DATA)).to_dict() for library in (pl, polars))
    for part in ("mark", "encoding", "transform", "datasets"):
        assert ours.get(part) == theirs.get(part)


def test_style():
    from great_tables import loc, style

    frame = pl.DataFrame(DATA)
    table = frame.style.fmt_percent("b", decimals=0)
    greatest = loc.body(columns="b", rows=(frame["b"] == frame["b"].max()).to_list())
    html = table.tab_style(style.fill("yellow"), greatest).as_raw_html()
    [filled] = [line for line in html.splitlines() if "yellow" in line]
    assert ">150%<" in filled
    assert "<script>" not in html


@pytest.mark.parametrize("name", ["a.b", "a[0]", "a:b", "sum(a)", "it's"])
def test_name_of_a_series_is_no_path_or_shorthand(name):
    plot = pl.Series(name, [0.5, 1.5]).plot
    for chart, axis in ((plot.hist(), "x"), (plot.kde(), "x"), (plot.line(), "y")):
        drawn = chart.to_dict()
        channel, [rows] = drawn["encoding"][axis], drawn["datasets"].values()
        assert channel["field"].isidentifier() and "aggregate" not in channel
        assert [row[channel["field"]] for row in rows] == [0.5, 1.5]
        assert (channel["title"], channel["type"]) == (name, "quantitative")


def test_control_characters_are_printed_as_text():
    text, spelled = "\x1b[2J\r\x9b\u202e", r"\u001b[2J\r\u009b\u202e"
    frame = pl.DataFrame({text: [text], "list": [[text]]})
    query = frame.lazy().filter(pl.col(text) == text)
    for shown in [
        str(frame),
        str(frame[text]),
        str(frame["list"]),
        frame.glimpse(return_type="string"),
        query.explain(),
        str(pl.col(text)),
        pl.col(text).meta.tree_format(return_as_string=True),
    ]:
        assert spelled in shown
        assert not set(shown) & set("\x1b\r\x9b\u202e")
    assert len({len(line) for line in str(frame).splitlines()[1:]}) == 1
    assert '"a\tb\nc"' in str(pl.Series(["a\tb\nc"]))
