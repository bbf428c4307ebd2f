"""A regular expression means what it does in Polars, or is refused."""

import random
import unicodedata

import polars
import pytest

import frazil as pl

pytestmark = pytest.mark.once

TEXTS = [
    "", "a", "ab ba", "aab-Ab_1", "k K \u212a ſ s", "ab\r\ncd\r\n", "\r\n\n\r", "a\rb\nc", "é É ß",
    "भाषा ٣ Ⓐ ª", "αβ Жж 漢字", "[a]^{2}$-\\:.&~#", " \t\x0b\x0c\x85\xa0\u2003", "x😀\u0378\x00",
]  # fmt: skip


def outcome(module, pattern):
    text = module.col("text").str
    try:
        return (
            module.DataFrame({"text": TEXTS})
            .select(
                found=text.contains(pattern),
                marked=text.replace_all(pattern, "<${0}|${1}>"),
                count=text.count_matches(pattern),
            )
            .rows()
        )
    except module.exceptions.ComputeError:
        return None


@pytest.mark.parametrize(
    "pattern",
    r"""
    (?mR)^\w+$ (?mR)^ (?mR)$ (?R).+ (?Rs).+ (?R)^a (?m)^\w+$ (?mR)\b.$ (?mR:$)\r
    \<\w \w\> \< \> \b{start}. .\b{end} \b{start-half} \b{end-half} \b{2}a (?-u:\<). (?-u:\b) (?-u:\B)
    \p{Alphabetic}+ \p{Lowercase}+ \P{Uppercase}+ [^\p{Alpha}\d]+ \p{White_Space}+ \p{Emoji}
    \p{greek}+ \p{Is_Cyrillic} \p{sc=Hani} \p{Script:Latin}+ \p{gc=lowercase-letter} \pC \p{Cn} \p{LC}
    \W+ [\W]+ [^\W_]+ [\S&&\D]+ \w+ [\P{ASCII}]+ (?i)\P{Lu} (?i)[^k] (?i)[a-z&&[^k]]+ (?i)[[:^lower:]]
    (?i)k (?i-u)k (?i-u)[k-s]+ (?i-u)é (?-u)\w+ (?-u)[^\x00-\xff&&a]? (?i)a(?-i)b|B (?U)a+ (?U)a+?
    a++ a** (a|b){1}{2} a{02} a?{2}b ^* []a]+ [^]a]+ [--a]+ [a-]+ [+--]+ [[a]-z]+ [a[:foo:]]+ [:alpha:]+
    [a~~[ab]] [\w--\d]+ [&&a] \x61 \u{e9} \U0001F600 \x00 \v \~ \- (?<n>a)b (?P<é>a) a| (|a)+ ()
    """.split()
    + ["(?x)a\u2003b # c\n|k", r"(?x)[ a - c ]+", r"(?x)\x{ 6 1 }", "(?x)( ?i)A", "a{ 1 , 2 }"],
)
def test_built(pattern):
    assert outcome(pl, pattern) == outcome(polars, pattern)


def test_not_equal_negates_a_property():
    assert pl.Series(["ab12"]).str.extract_all(r"\p{gc!=L}+").to_list() == [["12"]]
    assert pl.Series(["ab12"]).str.extract_all(r"\P{sc!=Latin}+").to_list() == [["ab"]]


@pytest.mark.parametrize(
    "pattern",
    r"""
    \p{scx=Greek} \p{Age=6.0} \p{Math} \p{sc=L} \p{^L} \p{Klingon} (?m)^\<a \b(?-u:\b) a{1001}
    a{99999999999999999999} (?-u). (?-u)\W (?-u)[^a] (?-u)\xff (?ii)a (?)a (?i-)a (?i)* [\d-z] [z-a]
    \x{d800} \Qa\E \1 \e \Z [\b] (?<a>x)(?<a>y) (?<1>x) (?=a) a{,2} (a a) [a
    """.split(),
)
def test_refused(pattern):
    with pytest.raises(pl.exceptions.ComputeError, match="regex error"):
        pl.Series(["a"]).str.contains(pattern)


PIECES = (
    r"""
    a b k K é ſ - _ : ] } & ~ # 1 . ^ $ | | ( ( ) ) ) (?: (?i) (?i: (?-i) (?m) (?mR) (?R) (?s) (?x) (?U)
    (?-u) (?-u: [ [ [^ ] ] && -- a-z * + ? ?? {2} {1,} {0,2} \d \w \W \s \S \b \B \< \> \A \z \n \r \.
    \x41 \pL \P{Lu} [:alpha:] [[:^digit:]] [ab] [^a]
""".split()
    + [" ", "\n"]
)


def test_random_patterns():
    rng, agreed = random.Random(0), 0
    for _ in range(1500):
        pattern = "".join(rng.choices(PIECES, k=rng.randint(1, 6)))
        if (result := outcome(pl, pattern)) is not None:
            assert result == outcome(polars, pattern), pattern
            agreed += 1
    assert agreed > 400


@pytest.fixture(scope="module")
def every_character():
    """Those of Unicode 14, since each library has a version of its own."""
    codes = [*range(0xD800), *range(0xF900, 0x20100), *range(0xE0000, 0xE0200)]
    known = unicodedata.ucd_3_2_0 if unicodedata.unidata_version != "14.0.0" else unicodedata
    # Unicode has since given these another category, or a capital.
    return "".join(
        character
        for character in map(chr, codes)
        if known.category(character) != "Cn" and character not in "\U0001171e\u0295ƛɤꟓꟕ"
    )


@pytest.mark.parametrize(
    "name",
    """
    Alphabetic Lowercase Uppercase Cased White_Space Hex_Digit ASCII_Hex_Digit Dash Quotation_Mark
    Ideographic Emoji Emoji_Presentation Emoji_Modifier Emoji_Component Extended_Pictographic
    Regional_Indicator Assigned ASCII Letter Mark Number Punctuation Symbol Separator Other LC Greek
    """.split(),
)
def test_properties_over_all_characters(every_character, name):
    for pattern in (rf"\p{{{name}}}+", rf"[\P{{{name}}}a]+"):
        ours, theirs = (
            module.Series([every_character]).str.replace_all(pattern, "").item()
            for module in (pl, polars)
        )
        assert set(ours) == set(theirs)


@pytest.mark.parametrize("pattern", [r"\w", r"\W", r"\d", r"\s", r"[\S]", r"(?i)\p{Lu}"])
def test_perl_classes_over_all_characters(every_character, pattern):
    ours, theirs = (
        module.Series([every_character]).str.replace_all(pattern + "+", "").item()
        for module in (pl, polars)
    )
    assert set(ours) == set(theirs)
