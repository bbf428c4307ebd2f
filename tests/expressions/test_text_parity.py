"""Strings, bytes and categories, compared with Polars."""

import pytest
from expression_parity import assert_parity, cases

SEARCH = r"""
s.str.contains("ab") ;; s.str.contains("") ;; s.str.contains("a.*b") ;; s.str.contains("b.*a")
s.str.contains(p) ;; s.str.contains(p, literal=True) ;; s.str.contains("(", strict=False)
s.str.contains(r"^\w+ \w\s") ;; s.str.contains("(?i)WORDS") ;; s.str.contains(r"\d{4}|^$")
s.str.contains("wor?ds$") ;; s.str.contains(r"\p{Greek}") ;; s.str.contains("(?x) a b  # note")
s.str.starts_with("ab") ;; s.str.starts_with("a rather") ;; s.str.starts_with(p)
s.str.ends_with("cd") ;; s.str.ends_with("") ;; s.str.ends_with(p) ;; s.str.starts_with(None)
s.str.find("b") ;; s.str.find(p) ;; s.str.find("ñ", literal=True) ;; s.str.count_matches(p)
s.str.count_matches("a*") ;; s.str.count_matches(".", literal=True)
s.str.extract(r"(\w+),(\w+)?", 2) ;; s.str.extract(r"\d+", 0) ;; s.str.extract("a", 3)
s.str.extract_all(r"\w+") ;; s.str.extract_all(p) ;; s.str.extract_all(r"[^\W\d]+")
s.str.extract_groups(r"(?<head>\w)(\w)?")
s.str.contains_any(["cd", "WORD"], ascii_case_insensitive=True)
s.str.extract_many(["ab,c", "b", "ab"]) ;; s.str.extract_many(["ab,c", "b", "ab"], leftmost=True)
s.str.find_many(["ab,c", "b", "ab"], overlapping=True) ;; s.str.replace_many({"a": "b", "b": "a"})
s.str.replace_many(["a", "or"], [""])
"""

EDIT = r"""
s.str.replace("b", "X") ;; s.str.replace("r", "X", n=2)
s.str.replace_all(r"(\w)(\w)", "$2${1}$$")
s.str.replace_all("", "-") ;; s.str.replace_all(".", "$1", literal=True) ;; s.str.replace("a", p)
s.str.replace_all(r"(?P<v>[aeiou])", "<$v>") ;; s.str.replace_all(r"\s*", "_")
s.str.slice(1, 2) ;; s.str.slice(-3) ;; s.str.slice(-7, 3) ;; s.str.slice(j, u)
s.str.slice(2, 20)
s.str.head(j) ;; s.str.tail(j) ;; s.str.len_chars() ;; s.str.len_bytes()
s.str.strip_chars() ;; s.str.strip_chars(p) ;; s.str.strip_chars_start("a ")
s.str.strip_chars_end()
s.str.strip_prefix(p) ;; s.str.strip_suffix(",cd")
s.str.to_uppercase() ;; s.str.to_lowercase() ;; s.str.to_titlecase() ;; s.str.reverse()
s.str.normalize("NFD") ;; s.str.escape_regex() ;; s.str.pad_start(7, "é") ;; s.str.pad_end(k)
s.str.strip_chars().str.zfill(6) ;; (k + 955).str.from_code_point()
s.str.split(",") ;; s.str.split("") ;; s.str.split(",", inclusive=True) ;; s.str.split(p)
s.str.split(r"\W+", literal=False) ;; s.str.split_exact(",", 1) ;; s.str.splitn(" ", 3)
s.str.split_exact(",", 2, inclusive=True) ;; s.str.splitn("", 2)
s.str.join("|") ;; s.str.join(ignore_nulls=False) ;; i.str.join("-")
pl.concat_str(s, i, x, separator="/") ;; pl.concat_str(p, s, separator="/", ignore_nulls=True)
pl.format("{} of {{{}}}", i, p) ;; pl.format("<{x}>")
pl.format("{:>8.2f}|{:+05d}|{:*^7}", x, i, p)
pl.format("{0:,}|{0:#x}|{1:.1%}|{1:e}", k * 99991, y) ;; pl.format("{:.1f}", m)
s.str.replace_all(r"\W+", "_") ;; s.str.replace_all("[^a-c]", "") ;; s.str.replace(r"\s", "_")
s.str.slice(k, k) ;; (k * 10**11 - 5).cast(pl.String) ;; j.cast(pl.String)
"""

CODING = r"""
s.str.encode("hex") ;; s.str.encode("base64") ;; s.str.encode("base64").str.decode("base64")
s.str.decode("hex", strict=False) ;; raw.bin.encode("base64") ;; raw.bin.size()
raw.bin.size("kb")
raw.bin.contains(b"\xff") ;; raw.bin.starts_with(b"a") ;; raw.bin.ends_with(b"b")
raw.bin.find(b"b")
raw.bin.slice(-3, 2) ;; raw.bin.head(j) ;; raw.bin.tail(1) ;; raw.bin.get(1, null_on_oob=True)
raw.bin.reinterpret(dtype=pl.UInt16, endianness="big")
raw.bin.reinterpret(dtype=pl.Array(pl.Int8, 2))
S("ff", "-1A", "+7", "g", None).str.to_integer(base=16, strict=False)
S("1.239", "x", "-4").str.to_decimal(scale=2)
e.cat.len_chars() ;; cat.cat.starts_with("a") ;; e.cat.slice(1) ;; e.cat.physical()
e.to_physical()
S('{"a": [1, null], "b": "x"}', None, "{}").str.json_decode(pl.Struct({"a": pl.List(pl.Int8), "b": pl.String}))
S('{"a": [1, {"b": "x"}]}', "{", '{"a": [2]}').str.json_path_match("$.a[1].b")
S('{"a": [1, {"b": "x"}]}').str.json_path_match("$.a") ;; S('"2020-01-02"').str.json_decode(pl.Date)
pl.struct(s, f, l, d, t, z, h, w, m, b, e, r).struct.json_encode()
"""

REFUSED = r"""
i.str.len_chars() ;; cat.str.contains("a") ;; s.str.contains("(") ;; s.str.contains("(?=a)")
s.str.decode("hex") ;; s.str.to_integer() ;; s.str.json_decode(pl.Int64) ;; raw.bin.get(5)
s.str.replace_many(["a", "b"], ["1", "2", "3"]) ;; pl.format("{} {}", i) ;; s.str.pad_end(3, "ab")
"""


@pytest.mark.parametrize("source", cases(SEARCH))
def test_search(source):
    assert_parity(source, "select", "empty")


@pytest.mark.parametrize("source", cases(EDIT))
def test_edit(source):
    assert_parity(source, "select", "empty")


@pytest.mark.parametrize("source", cases(CODING))
def test_coding(source):
    assert_parity(source)


@pytest.mark.parametrize("source", cases(REFUSED))
def test_refused(source):
    assert_parity(source)
