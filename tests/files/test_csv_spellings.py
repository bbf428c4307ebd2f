"""How the numbers and dates of a CSV file are spelled is guessed only where one reading fits."""

from datetime import date, datetime
from decimal import Decimal

import pytest

import frazil as pl
from frazil.exceptions import ComputeError


def column(cells, separator=";", **keywords):
    text = f"k{separator}v\n" + "".join(f"x{separator}{cell}\n" for cell in cells)
    return pl.read_csv(text.encode(), **keywords)["v"].to_list()


@pytest.mark.parametrize("separator", ";\t|")
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["12,5", "3"], [12.5, 3.0]),
        (["1.234,5", "2.500"], [1234.5, 2500.0]),
        (["1,234.5", "2,500"], [1234.5, 2500.0]),
        (["1.234.567", "-2.500"], [1234567, -2500]),
        (["0,125", "1,234"], [0.125, 1.234]),
        (["1234,567"], [1234.567]),
        (["1 234,5", "2\u202f500", "3\xa0000"], [1234.5, 2500.0, 3000.0]),
        (["1'234.5"], [1234.5]),
        (["1.234", "2.500"], [1.234, 2.5]),
    ],
)
def test_one_reading_fits(cells, expected, separator):
    assert repr(column(cells, separator)) == repr(expected)


@pytest.mark.parametrize(
    "cells",
    [["1,5", "2.5"], ["1,2,3"], ["555 123 456"], ["192.168.100.200"], ["1.2.3"], ["01,5"]],
)
def test_no_reading_fits(cells):
    assert column(cells) == cells


def test_two_readings_fit():
    with pytest.warns(UserWarning, match="'v'.*decimal_comma.*thousands_separator"):
        assert column(["1,234", "2,500"]) == ["1,234", "2,500"]
    with pytest.warns(UserWarning, match="'Menge'"):
        frame = pl.read_csv(b"Menge;Preis\n1.234;12,5\n2.500;3,75\n")
    assert frame.rows() == [("1.234", 12.5), ("2.500", 3.75)]
    assert column(["1,234"], decimal_comma=True) == [1.234]
    assert column(["1,234"], thousands_separator=",") == [1234]
    assert column(["1,234"], schema_overrides={"v": pl.Int32}) == [1234]
    with pytest.raises(ComputeError, match="thousands_separator.*decimal_comma"):
        column(["1,234"], schema_overrides={"v": pl.Float64})


def test_each_column_and_each_file_has_its_own_style():
    assert pl.read_csv(b"a;b\n1,5;2.5\n").row(0) == (1.5, 2.5)
    files = [b"k;v\nx;1,5\n", b"k,v\nx,1.234\n", b"k;v\nx;2,500\n"]
    assert pl.read_csv(files)["v"].to_list() == [1.5, 1.234, 2.5]


def test_given_type_is_read_in_the_detected_style():
    types = {"k": pl.String, "v": pl.Decimal(8, 2)}
    read = column(["1.234,50", "n/a"], schema=types, ignore_errors=True)
    assert read == [Decimal("1234.50"), None]
    assert column(["1,5"], schema_overrides={"v": pl.Float64}, infer_schema=False) == [1.5]


@pytest.mark.parametrize("separator", ";\t")
def test_numbers_are_plain_beside_a_given_separator(separator):
    text = f"who{separator}ids\nx{separator}1,2\ny{separator}3,10\n".encode()
    assert pl.read_csv(text, separator=separator)["ids"].to_list() == ["1,2", "3,10"]


def test_digits_are_not_lost():
    for cells in (["00132", "132"], ["0.5", str(2**53 + 1)], [str(10**40 + 1)], ["12e4567"]):
        assert column(cells, ",") == cells
    assert column(["0", "0.5", "-0.25", str(10**22)], ",") == [0.0, 0.5, -0.25, 1e22]
    assert column([2**70 + 1, 1], ",") == [2**70 + 1, 1]
    assert column(["00132"], keep_leading_zeros=False) == [132]
    assert column(["00132"], schema_overrides={"v": pl.Int16}) == [132]


def test_thousands_separator():
    assert column(['"1,234.5"'], ",") == ["1,234.5"]
    cells = ['"1,234.5"', '"12,34,567"']
    assert column(cells, ",", thousands_separator=",") == [1234.5, 1234567.0]
    assert column(["1.000"], thousands_separator=".") == [1000]
    assert column(["1 000"], thousands_separator=" ") == [1000]
    assert column(['"1,5"'], ",", thousands_separator=",") == ["1,5"]


@pytest.mark.parametrize(
    "keywords", [{"try_parse_dates": True}, {"schema_overrides": {"v": pl.Date}}]
)
def test_dates_take_the_order_that_they_prove(keywords):
    assert column(["01/02/2024", "13/04/2024"], **keywords) == [date(2024, 2, 1), date(2024, 4, 13)]
    assert column(["1/2/2024", "4/13/2024"], **keywords) == [date(2024, 1, 2), date(2024, 4, 13)]
    assert column(["03.03.2024"], **keywords) == [date(2024, 3, 3)]
    files = [b"v\n01/02/2024\n", b"v\n04/13/2024\n"]
    assert pl.read_csv(files, **keywords)["v"][0] == date(2024, 1, 2)


def test_dates_that_prove_no_order_are_not_guessed():
    for cells in (["01/02/2024", "03/04/2024"], ["01.02.2024 10:30"]):
        with pytest.warns(UserWarning, match="'v'.*month-first"):
            assert column(cells, try_parse_dates=True) == cells
    with pytest.raises(ComputeError, match="01/02/2024.*month-first"):
        column(["01/02/2024"], schema_overrides={"v": pl.Date})
    assert column(["13/02/2024", "02/13/2024"], try_parse_dates=True)[0] == "13/02/2024"
    assert column(["12/31/2024 10:30"], try_parse_dates=True) == [datetime(2024, 12, 31, 10, 30)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2020-01-02 3:4:5", datetime(2020, 1, 2, 3, 4, 5)),
        ("2020- 1- 2  03:04", datetime(2020, 1, 2, 3, 4)),
        ("2016-12-31 23:59:60", datetime(2016, 12, 31, 23, 59, 59, 999_999)),
        ("2020-01-02 03:04 UTC", datetime(2020, 1, 2, 3, 4)),
        ("13/01/+2020", datetime(2020, 1, 13)),
    ],
)
def test_an_irregular_datetime_stays_text_until_it_is_parsed_on_request(text, expected):
    column = pl.read_csv(f"at\n{text}\n".encode(), separator=",", try_parse_dates=True)["at"]
    assert column.to_list() == [text]
    assert column.str.to_datetime(time_zone="UTC").dt.replace_time_zone(None).item() == expected
