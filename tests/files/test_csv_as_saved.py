"""CSV files as spreadsheets and people save them."""

import pytest

import frazil as pl

CLEAN = 'item,qty,price\nbolt,3,0.25\n"nut, hex",12,1.5\ncafé,7,120.75\n'
ROWS = [("bolt", 3, 0.25), ("nut, hex", 12, 1.5), ("café", 7, 120.75)]


def separated(separator, text=CLEAN):
    return text.replace(",", separator).replace(f"nut{separator} ", "nut, ")


def assert_clean(frame):
    assert frame.schema == {"item": pl.String, "qty": pl.Int64, "price": pl.Float64}
    assert frame.rows() == ROWS


@pytest.mark.parametrize(
    "text",
    [
        *(separated(separator) for separator in [";", "\t", "|", ", ", "; "]),
        *(separated(separator).replace(".", ",") for separator in ";\t|"),
        *(separated(separator).replace('"', "") for separator in ";\t|"),
        "sep=;\r\n" + separated(";"),
        "sep=:\n" + separated(":"),
        "sep=,\n" + CLEAN,
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r", 1).replace("\n", "\r\n", 1),
        "\n" + CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", "\n  \t\r\n"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be"])
def test_layout_is_detected(text, encoding):
    mark = "\ufeff" if "16" in encoding else ""
    assert_clean(pl.read_csv((mark + text).encode(encoding)))


def test_quoted_field_after_a_space():
    assert pl.read_csv(b'a, b\n1, "x, y"\n2,"z"\n').rows() == [(1, "x, y"), (2, "z")]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("Stock\n", ""),
        ("Stock report\n\n", ""),
        ("Stock report,,\n,,\n", ""),
        ("Stock report,,\nExported,2024-03-01,\n", ""),
        ("Exported by,Ann\nStore,12\n\n", ""),
        ("# made by a script\n# version 2\n", ""),
        ("```csv\n", "```\n"),
    ],
)
def test_lines_above_the_header_are_skipped_with_one_warning(above, below, separator):
    query = pl.scan_csv(separated(separator, above + CLEAN + below).encode())
    with pytest.warns(UserWarning, match=f"skip_lines={above.count(chr(10))}") as caught:
        query.collect_schema()
        assert_clean(query.collect())
    assert len(caught) == 1


def test_given_keywords_are_obeyed_even_with_their_default_values():
    assert pl.read_csv(b"a;b\n1;2\n", separator=",").rows() == [("1;2",)]
    assert pl.read_csv(b"a, b\n1, x\n", separator=",").rows() == [(1, " x")]
    assert pl.read_csv(b"a;b\n1,5;2\n", decimal_comma=False).rows() == [("1,5", 2)]
    assert pl.read_csv(b"My title,\na,b\n1,2\n", skip_lines=0, skip_rows_after_header=0).height == 2
    assert pl.read_csv(b"a\nx\ry\n", eol_char="\n").rows() == [("x\ry",)]
    with pytest.raises(pl.exceptions.ComputeError, match="encoding"):
        pl.read_csv(CLEAN.encode("utf-16"), encoding="utf8")


def test_header_shorter_than_its_rows_is_no_title():
    with pytest.raises(pl.exceptions.ComputeError, match="line 2.*truncate_ragged_lines"):
        pl.read_csv(b"a,b\n1,2,3\n4,5,6\n7,8,9\n10,11,12\n")


def test_second_header_row_is_warned_of():
    text = CLEAN.replace("\n", "\n,pieces,EUR\n", 1).encode()
    with pytest.warns(UserWarning, match="skip_rows_after_header"):
        assert pl.read_csv(text).height == 4
    assert_clean(pl.read_csv(text, skip_rows_after_header=1))


@pytest.mark.once
@pytest.mark.parametrize("suffix", ["", "-lossy"])
@pytest.mark.parametrize(
    ("names", "word"),
    [
        ("latin-1 L1 iso8859_1 ISO_8859-1:1987 windows_1252 mac_roman MACINTOSH", "café"),
        ("euc_jp EUC-JP euc_jisx0213 shift_jis shift_jisx0213 euc_kr", "東京"),
        ("iso2022_jp ISO-2022-JP-2 ISO-2022-JP-3 iso2022_kr", "東京"),
        ("utf_16_le UTF-16BE utf-32-le UTF_32_BE utf-16 U8 utf-8-sig", "東京"),
        ("koi8_t PT154 RK1048", "дом"),
    ],
)
def test_encodings_have_their_names_in_python_and_in_iconv(names, word, suffix):
    for name in names.split():
        text = f"word\n{word}\n".encode(name)
        assert pl.read_csv(text, encoding=name + suffix).item() == word, name


@pytest.mark.parametrize("name", ["", "-lossy", "latin1//IGNORE"])
def test_an_encoding_cannot_be_the_locales_or_drop_bytes(name):
    with pytest.raises(ValueError, match="`encoding`"):
        pl.read_csv(b"a\n1\n", encoding=name)


def test_other_encodings():
    with pytest.raises(pl.exceptions.ComputeError, match="line 4, column 'item'.*`encoding`"):
        pl.read_csv(CLEAN.encode("latin-1"))
    with pytest.raises(pl.exceptions.ComputeError, match="line 1.*`encoding`"):
        pl.read_csv(CLEAN.encode("utf-16-le"))
    for encoding in ["latin-1", "cp1252", "utf-16-le", "mac_roman", "gb18030"]:
        assert_clean(pl.scan_csv(CLEAN.encode(encoding), encoding=encoding).collect())
    with pytest.raises(pl.exceptions.ComputeError, match="line 3.*`encoding`"):
        pl.read_csv("a\n東\n".encode("shift_jis") + b"\x81\n", encoding="shift_jis")


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Stock report\nitem;qty;price\nbolt;3;0.5\nnut;4;1.5\n", ["item", "qty", "price"]),
        ("Stock\n\nitem\tqty\nbolt\t3\nnut\t4\n", ["item", "qty"]),
        ("Staff\n\nname;city;role\nAnn;Oslo;cook\nBo;Rome;host\n", ["name", "city", "role"]),
        ("Sales,,\nregion,2022,2023\nnorth,5,6\nsouth,7,8\n", ["region", "2022", "2023"]),
        (",\nitem,qty\nbolt,3\nnut,4\n", ["item", "qty"]),
        ("Staff list\nname,city\nAnn,Oslo\nBo,Rome\n", ["name", "city"]),
    ],
)
def test_title_above_a_plain_header_is_skipped(text, columns):
    with pytest.warns(UserWarning, match="skip_lines"):
        frame = pl.read_csv(text.encode())
    assert (frame.columns, frame.height) == (columns, 2)


def test_commas_in_every_line_of_a_semicolon_file():
    assert pl.read_csv(b"item;price, net\nbolt;0,25\nnut;1,5\n").row(0) == ("bolt", 0.25)
    assert pl.read_csv(b"Last, first;age\nLee, Ann;34\nEk, Bo;7\n").row(0) == ("Lee, Ann", 34)


@pytest.mark.parametrize(("encoding", "word"), [("cp1255", "שלום"), ("cp1258", "Hanoi")])
def test_the_last_letter_is_kept_where_an_accent_could_follow_it(encoding, word):
    text = f"name\n{word}".encode(encoding)
    assert pl.read_csv(text, encoding=encoding).rows() == [(word,)]
