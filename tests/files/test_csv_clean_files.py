"""Clean CSV files that only look messy are read as they stand."""

import random
import warnings

import pytest

import frazil as pl

PIECES = [
    "a",
    "Bo",
    "cy d",
    "1",
    "25",
    "3.5",
    " ",
    ";",
    "; ",
    "|",
    "\t",
    ",",
    ", ",
    '"',
    "\n",
    "\r",
]


def random_frame(rng):
    """Its cells often have as many of one mark as each other, as those of a table would."""
    mark, parts = rng.choice([";", "|", "\t", ",", "; ", ", "]), rng.randint(1, 3)
    lead = rng.choice(["", "", " "])
    is_regular = rng.random() < 0.6

    def text():
        if is_regular:
            return lead + mark.join(rng.choices(PIECES[:6], k=parts))
        return "".join(rng.choices(PIECES, k=rng.randrange(4)))

    plain_names = ["id", "user agent", "", "note"]
    names = [rng.choice([text(), rng.choice(plain_names)]) for _ in range(rng.randint(1, 3))]
    rows = rng.randrange(7)
    columns = {
        name: [None if rng.random() < 0.1 else text() for _ in range(rows)] for name in names
    }
    return pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))


@pytest.mark.parametrize("seed", range(4))
def test_written_frames_come_back_with_their_own_header_and_rows(seed):
    rng = random.Random(seed)
    for _ in range(150):
        frame = random_frame(rng)
        text = frame.write_csv().encode()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            read = pl.read_csv(text, infer_schema=False)
        assert (read.columns, read.rows()) == (frame.columns, frame.rows()), text
        assert pl.read_csv(text, schema=frame.schema).rows() == frame.rows(), text


@pytest.mark.parametrize(
    ("text", "columns", "rows"),
    [
        (b"user agent\nA; Linux\nB; Mac\nC; Win\n", ["user agent"], 3),
        (b"tags\na;b\nc;1\nd;2\n", ["tags"], 3),
        (b'"kind;size"\n\nbolt;big\nnut;3\n', ["kind;size"], 3),
        (b"price; net\n1\n2\n", ["price; net"], 2),
        (b"first name,\nAnn,Lee\nBo,Ek\n", ["first name", ""], 2),
        (b"Order ID,,\n#1,Ann,paid\n#2,Bo,open\n", ["Order ID", "", "_duplicated_0"], 2),
        (b"Order ID,,\nann,NA,x\nbo,3,y\n", ["Order ID", "", "_duplicated_0"], 2),
        (b"film,kind|year\nTin Tale,Kids|1995\nThaw,Noir|1953\n", ["film", "kind|year"], 2),
        (b"a,\n1, x\n", ["a", ""], 1),
    ],
)
def test_header_is_not_taken_for_a_title_or_split(text, columns, rows):
    frame = pl.read_csv(text)
    assert (frame.columns, frame.height) == (columns, rows)


def test_headless_file_is_not_split_at_the_bars_in_a_column():
    text = b"7,Tin Tale,Kids|Comedy|Magic|1995\n8,Big Thaw,Crime|Drama|Noir|1953\n"
    assert pl.read_csv(text, has_header=False).row(0) == (7, "Tin Tale", "Kids|Comedy|Magic|1995")
    assert pl.read_csv(b"1,5;2,5\n3,5;4,5\n", has_header=False).row(0) == (1.5, 2.5)


def test_given_names_settle_the_separator_and_the_header():
    assert pl.read_csv(b"a;b\n1;2\n", schema={"a;b": pl.String}).rows() == [("1;2",)]
    assert pl.read_csv(b"1;2\n3;4\n", has_header=False, new_columns=["v"]).height == 2
    titled = b"Staff\nname;city\nAnn;Oslo\n"
    with pytest.warns(UserWarning, match="skip_lines=1"):
        frame = pl.read_csv(titled, schema={"name": pl.String, "city": pl.String})
    assert frame.rows() == [("Ann", "Oslo")]
    padded = b"Stock report,\nitem,qty\nbolt,3\n"
    assert pl.read_csv(padded, schema={"Stock report": pl.String, "": pl.String}).height == 2


def test_given_keywords_settle_that_the_first_line_is_the_header():
    padded = b"Stock report,\nitem,qty\nbolt,3\n"
    assert pl.read_csv(padded, has_header=True, skip_rows_after_header=0).height == 2
    with pytest.warns(UserWarning, match="skip_lines=1"):
        assert pl.read_csv(padded.replace(b",", b"", 1), has_header=True).rows() == [("bolt", 3)]
    assert pl.read_csv(b"name\nLee,Ann\nEk,Bo\n", truncate_ragged_lines=True).columns == ["name"]


@pytest.mark.parametrize("mark", ",;|")
def test_tabs_win_over_the_marks_within_a_column(mark):
    text = f"1\ta{mark}b{mark}c\n2\td{mark}e{mark}f\n".encode()
    assert pl.read_csv(text, has_header=False).row(0) == (1, mark.join("abc"))


def test_one_column_that_may_be_a_titled_table_is_warned_of():
    with pytest.warns(UserWarning, match="one column.*separator=';'"):
        assert pl.read_csv(b"Stock\nitem;shelf;qty\nbolt;top;3\n").columns == ["Stock"]


@pytest.mark.parametrize("before", [0, 300])
@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_lone_carriage_return_in_a_cell_adds_no_row(before, end):
    lines = [b"who,note"] + [b"ann,fine"] * before + [b"bo,first\rsecond", b"cy,fine"]
    assert pl.read_csv(end.join(lines)).rows()[before:] == [("bo", "first\rsecond"), ("cy", "fine")]
