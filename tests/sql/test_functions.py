"""What SQL's scalar functions do where no peer serves as an oracle, and a sweep of all of them."""

import datetime as dt
import itertools
import re
import uuid
from fnmatch import fnmatchcase

import pytest
from function_cases import select, table

import frazil as pl
from tools.sql_reference import PAGE, functions, page

NOON = dt.datetime(2024, 3, 30, 12)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("-u", [-1, -2, -3]),
        ("strpos(s, 'b')", [2, 0, None]),
        ("round(m, b - 2)::text", ["1.30", "-3.00", None]),
        ("strftime(d, '%H ' || unit)", ["00 year", "00 month", None]),
        ("d - ts::date > 0", [False, True, None]),
        ("i # 3", [2, -6, None]),
        ("b = ANY('{2,5}')", [False, True, True]),
        ("s SIMILAR TO '(A|B)_ %'", [True, False, None]),
        ("s SIMILAR TO 'A.*'", [False, False, None]),
        ("overlay(s PLACING 'zz' FROM 2)", ["Azzc", " zzyé ", None]),
        ("regexp_substr(s, '\\w', 2, 2)", ["c", "y", None]),
        ("regexp_count(s, ' ')", [1, 2, None]),
        ("width_bucket(f, 0, 10, 5)", [2, 0, None]),
        (
            "to_char(d, 'FMMONTH FMDD \"day\" dy')",
            ["JANUARY 31 day wed", "DECEMBER 31 day sun", None],
        ),
        ("year(date_trunc('century', d))", [2001, 2001, None]),
        ("array_remove(l, 1)", [[3], [], None]),
        ("array_replace(l, 1, b)", [[3, 3, 3], [], None]),
        ("list_transform(l, x -> x + b)", [[6, 4, 4], [], None]),
        ("list_reduce(l, (x, y) -> x + y)", [5, None, None]),
        ("l || b", [[3, 1, 1, 3], [2], [2]]),
        ("CASE WHEN b > 5 THEN error('no') ELSE b END", [3, 2, 2]),
        ("hash('a')", [0xD24EC4F1A98C6E5B] * 3),
        ("hash(i) = hash(i::text)", [True] * 3),
        ("hash(1, 2) = hash(2, 1)", [False] * 3),
        ("b * 0.001 = '2e-3'", [False, True, True]),
        ("b * 0.0000000005 IN ('1.5E-9', '7')", [True, False, False]),
        ("b::double < ANY([1e0, 'nan'::double])", [True] * 3),
        ("b::double <> ANY([2e0, 'nan'::double])", [True] * 3),
        ("date_sub('ns', TIME '01:00:00.000000001', TIME '01:00:00.000001501')", [1500] * 3),
    ],
)
def test_values(expression, expected):
    assert select(pl, expression).to_list() == expected
    assert table(pl).with_columns(out=pl.sql_expr(expression))["out"].to_list() == expected


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("u - 2", "overflow"),
        ("b << 63", "conversion|range"),
        ("upper(i)", r"`upper` does not take arguments of the types \(INTEGER\)"),
        ("list_sum([st])", "`list_sum` does not take"),
        ("d - ts::date BETWEEN 1 AND 2000", "cannot compare an INTERVAL with a number"),
        ("30 < d - ts::date", "cannot compare an INTERVAL with a number"),
        ("sind(s)", "`sind` does not take"),
        ("d + d", r"`\+` does not take arguments of the types \(DATE, DATE\)"),
        ("INTERVAL '1 month'", "no fixed length"),
        ("INTERVAL (b) MONTH", "no fixed length"),
        ("INTERVAL '1 fortnight'", "cannot read '1 fortnight' as INTERVAL"),
        ("'01/02/2020'::date", "cannot read '01/02/2020' as DATE"),
        ("s::bool", "cannot read 'Ab c' as BOOLEAN"),
        ("date_part('eon', d)", "does not take the part 'eon'"),
        ("range(d, d, INTERVAL 0 DAY)", "cannot be zero"),
        ("substr(s, 1, -1)", "negative length"),
        ("printf('%d %d', i)", "too few values"),
        ("printf('%0$s', s)", "counts its values from 1"),
        ("l[1:3:0]", "step of a slice cannot be zero"),
        ("map([1, 1], [2, 3])", "keys of a map must differ"),
        ("list_transform(l, x -> sum(x))", "parameter of a lambda"),
        ("list_transform(l, 1)", "must be a lambda"),
        ("list_distance(l, [1])", "one length"),
        ("error(s)", "Ab c"),
    ],
)
def test_errors(expression, message):
    with pytest.raises(pl.exceptions.PolarsError, match=message):
        select(pl, expression)


def test_a_day_follows_the_clocks_and_hours_do_not():
    frame = pl.DataFrame({"t": [NOON]}).select(pl.col("t").dt.replace_time_zone("Europe/Oslo"))
    moved = frame.sql(
        "SELECT hour(t + INTERVAL '1 day'), hour(t + INTERVAL '24 hours'), t = '2024-03-30 12:00'"
        " FROM self"
    )
    assert moved.rows() == [(12, 13, True)]


def test_a_range_of_days_is_a_table():
    days = pl.sql(
        "FROM generate_series(DATE '2024-02-28', DATE '2024-03-01', 1 * INTERVAL '1 day')",
        eager=True,
    )
    assert days.to_series().dt.day().to_list() == [28, 29, 1]


def test_random_values_differ_by_row_and_call_but_not_by_run():
    query = pl.sql("SELECT random() AS a, random() AS b, uuid() AS id FROM range(1000)")
    frame = query.collect()
    assert frame.equals(query.collect())
    assert pl.concat([frame["a"], frame["b"]]).n_unique() == 2000
    assert 0 <= frame["a"].min() < 0.1 < 0.9 < frame["a"].max() < 1
    assert {uuid.UUID(one).version for one in frame["id"]} == {4}
    kept = pl.sql("SELECT count(*) FROM range(1000) WHERE random() < 0.5", eager=True).item()
    assert 350 < kept < 650


def test_now_is_the_local_time_of_the_statement():
    before = dt.datetime.now()
    now, today = pl.sql("SELECT now(), current_date", eager=True).row(0)
    assert before <= now <= dt.datetime.now()
    assert today == now.date()


@pytest.mark.once
@pytest.mark.parametrize(
    "condition",
    [
        "d >= DATE '2024-01-01' - INTERVAL '1' YEAR",
        "d IN ('2024-01-31', '2020-01-01')",
        "m IN (1.25, 3)",
        "s LIKE 'A_%c'",
        "substr(s, 1, 2) IN ('Ab', 'x')",
        "b % 2 = 1",
        "year(d) = 2024",
        "m > CAST(' 1.0' AS DECIMAL(7, 2))",
    ],
)
def test_common_conditions_move_below_a_join(condition):
    context = pl.SQLContext(t=table(pl), other=pl.DataFrame({"key": [1, 2]}))
    plan = context.execute(f"SELECT i FROM t JOIN other ON i = key WHERE {condition}").explain()
    assert "FILTER" not in plan.partition("JOIN")[0]
    assert "sql_" not in plan


SAMPLES = ["NULL", "i", "f", "m", "k", "s", "c", "d", "ts", "l", "st", "[]", "-1", "'a'"]
SAMPLES += ["INTERVAL '1 month'", "MAP {1: 2}", "9223372036854775807"]
OPERATORS = "+ - * / // % ^ & | # << >> || -> ->> #> ~ ~* ^@ @> && LIKE GLOB = <".split()
OPERATORS += ["SIMILAR TO", "AT TIME ZONE"]
TYPES = [
    "BOOL",
    "INT",
    "DECIMAL",
    "TEXT",
    "BLOB",
    "DATE",
    "TIME",
    "INTERVAL",
    "INT[]",
    "STRUCT(x INT)",
]
# These would fill memory before they refuse the largest number.
FILLERS = {"lpad", "rpad", "to_base"}


def calls_of(name):
    samples = SAMPLES[:-1] if name in FILLERS else SAMPLES
    yield f"{name}()"
    for count, first in itertools.product(range(3), samples):
        for other in sorted({first, "NULL", "b", "s"}) if count else [""]:
            yield f"{name}({', '.join([first] + [other] * count)})"


def all_calls():
    for subject, names in functions().select("subject", "names").rows():
        if not re.search("aggregate|window", subject, re.IGNORECASE):
            yield from calls_of(names.split(",")[0])
    for left, right in itertools.product(SAMPLES, repeat=2):
        yield from (f"({left}) {symbol} ({right})" for symbol in OPERATORS)
        yield f"({left})[{right}]"
    yield from (f"({value})::{name}" for value, name in itertools.product(SAMPLES, TYPES))


@pytest.mark.once
def test_any_arguments_give_a_result_or_a_typed_error():
    context = pl.SQLContext(t=table(pl), eager=True)
    faults, results = [], 0
    for expression in all_calls():
        try:
            results += context.execute(f"SELECT {expression} FROM t").height > 0
        except pl.exceptions.InternalError as error:
            faults.append((expression, str(error)[:100]))
        except (pl.exceptions.PolarsError, NotImplementedError):
            continue
    assert faults == []
    assert results > 3000


@pytest.mark.once
def test_the_manual_lists_todays_functions():
    assert PAGE.read_text(encoding="utf-8") == page(), "run `make format`"


@pytest.mark.parametrize("operator", ["LIKE", "ILIKE"])
def test_every_short_pattern_matches_as_its_wildcards_say(operator):
    texts = ["".join(text) for size in range(4) for text in itertools.product("aB\n", repeat=size)]
    patterns = [
        "".join(text) for size in range(5) for text in itertools.product("aB%_", repeat=size)
    ]
    items = (f"s {operator} '{pattern}' AS c{i}" for i, pattern in enumerate(patterns))
    found = pl.DataFrame({"s": texts}).sql(f"SELECT {', '.join(items)} FROM self")
    for pattern, column in zip(patterns, found, strict=True):
        glob = pattern.replace("%", "*").replace("_", "?")
        assert column.to_list() == [fnmatchcase(text, glob) for text in texts], pattern


def test_percent_sign_in_a_template_is_text():
    query = """SELECT to_char(DATE '2020-01-02', 'YYYY %') a, to_char(DATE '2020-01-02', 'DD "5%"') b,
        to_char(DATE '2020-01-02', '%-d %%') c, to_date('2020-01-02 5%', 'YYYY-MM-DD "5%"') d"""
    assert pl.sql(query).collect().row(0) == ("2020 %", "02 5%", "2 %", dt.date(2020, 1, 2))


@pytest.mark.parametrize(
    ("number", "dtype"),
    [
        (-(2**127), pl.Int128), (1 - 2**127, pl.Int128), (10**38 + 1, pl.Int128),
        (2**127 - 1, pl.Int128), (2**127, pl.UInt128), (2**128 - 1, pl.UInt128),
        (2**128, pl.Float64), (-(2**127) - 2**80, pl.Float64),
    ],
)  # fmt: skip
def test_integer_literal_is_exact_if_any_type_holds_it(number, dtype):
    column = pl.sql(f"SELECT {number}").collect().to_series()
    assert (column.dtype, column.item()) == (dtype, number)


def test_series_may_end_where_its_type_does():
    top = 2**63 - 1
    cases = [(top - 1, top, 1), (-top, -top - 1, -1), (-top - 1, top, top), (1, 3, 1), (top, 0, 1)]
    expected = [list(range(start, end + (1 if by > 0 else -1), by)) for start, end, by in cases]
    bounds = pl.DataFrame(cases, ["a", "b", "c"], orient="row")
    lists = bounds.sql("SELECT generate_series(a, b, c) FROM self").to_series()
    assert (lists.dtype, lists.to_list()) == (pl.List(pl.Int64), expected)
    assert [
        pl.sql(f"SELECT generate_series{case}").collect().item().to_list() for case in cases
    ] == expected
