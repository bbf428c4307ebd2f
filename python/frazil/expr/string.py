"""The `str` namespace."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from frazil._keywords import MISSING
from frazil.datatypes import Date, Datetime, Int64, IntoDataType, Time, parse_dtype
from frazil.expr.advice import check_time_format
from frazil.expr.base import (
    IntoExpr,
    IntoExprColumn,
    Namespace,
    check_unsigned,
    one_of,
    parse_expr,
    parse_lists,
)
from frazil.expr.choices import TimeUnit, TransferEncoding, UnicodeForm

if TYPE_CHECKING:
    from frazil.expr.expr import Expr


class ExprStringNameSpace(Namespace):
    """Methods for strings. Lengths and positions count characters unless they say bytes."""

    _prefix = "str"

    def contains(self, pattern: str | Expr, *, literal: bool = False, strict: bool = True) -> Expr:
        """Whether a regular expression matches. An invalid one gives null unless `strict`.

        The match may be anywhere in the string. There is no look-around, and no back-reference.

        Args:
            pattern: The regular expression, or an expression with one for each row. `(?i)` at its
                start ignores case.
            literal: Take `pattern` as plain text.
            strict: Whether an invalid pattern raises, instead of giving null.

        Examples:
            >>> log = pl.DataFrame({"line": ["Error: disk full", "saved a.csv", None]})
            >>> log.select(pl.col("line").str.contains("(?i)error|fatal"))["line"].to_list()
            [True, False, None]
            >>> log.select(pl.col("line").str.contains(".", literal=True))["line"].to_list()
            [False, True, None]
        """
        return self._call("contains", pattern, literal=literal or False, strict=strict)

    def starts_with(self, prefix: str | Expr) -> Expr:
        """Whether the string starts with `prefix`."""
        return self._call("starts_with", prefix)

    def ends_with(self, suffix: str | Expr) -> Expr:
        """Whether the string ends with `suffix`.

        Args:
            suffix: Plain text, or an expression with one for each row.

        Examples:
            >>> files = pl.DataFrame({"name": ["sales.csv", "notes.txt"]})
            >>> files.filter(pl.col("name").str.ends_with(".csv")).rows()
            [('sales.csv',)]
        """
        return self._call("ends_with", suffix)

    def len_bytes(self) -> Expr:
        """The length in bytes of UTF-8."""
        return self._call("len_bytes")

    def len_chars(self) -> Expr:
        """The length in code points."""
        return self._call("len_chars")

    def slice(
        self, offset: int | IntoExprColumn, length: int | IntoExprColumn | None = None
    ) -> Expr:
        """Up to `length` characters from `offset`, which counts from the end if negative.

        Args:
            offset: The first character's position, from 0: a number, an expression or a column's
                name.
            length: The most characters to take, given likewise. The default is all that are left.

        Examples:
            >>> invoices = pl.DataFrame({"code": ["NO-2024-017", "SE-2023-204"]})
            >>> invoices.select(pl.col("code").str.slice(3, 4))["code"].to_list()
            ['2024', '2023']
            >>> invoices.select(pl.col("code").str.slice(-3))["code"].to_list()
            ['017', '204']
        """
        return self._call("slice", parse_expr(offset), parse_expr(length))

    def head(self, n: int | IntoExprColumn) -> Expr:
        """The first `n` characters, or all but the last `-n`."""
        return self._call("head", parse_expr(n))

    def tail(self, n: int | IntoExprColumn) -> Expr:
        """The last `n` characters, or all but the first `-n`."""
        return self._call("tail", parse_expr(n))

    def strip_chars(self, characters: IntoExpr = None) -> Expr:
        """Remove any of these characters, or else white space, from both ends.

        Args:
            characters: The characters to remove, in any order, or an expression with them for each
                row.

        Examples:
            >>> form = pl.DataFrame({"city": ["  Oslo ", "[Turku]"]})
            >>> form.select(pl.col("city").str.strip_chars())["city"].to_list()
            ['Oslo', '[Turku]']
            >>> form.select(pl.col("city").str.strip_chars("[] "))["city"].to_list()
            ['Oslo', 'Turku']
        """
        return self._call("strip_chars", characters)

    def strip_chars_start(self, characters: IntoExpr = None) -> Expr:
        """Remove any of these characters, or else white space, from the start."""
        return self._call("strip_chars_start", characters)

    def strip_chars_end(self, characters: IntoExpr = None) -> Expr:
        """Remove any of these characters, or else white space, from the end."""
        return self._call("strip_chars_end", characters)

    def strip_prefix(self, prefix: IntoExpr) -> Expr:
        """Remove `prefix` once, if the string starts with it."""
        return self._call("strip_prefix", prefix)

    def strip_suffix(self, suffix: IntoExpr) -> Expr:
        """Remove `suffix` once, if the string ends with it."""
        return self._call("strip_suffix", suffix)

    def to_lowercase(self) -> Expr:
        """The string in lower case.

        Examples:
            >>> places = pl.DataFrame({"city": ["Oslo", "MALMÖ"]})
            >>> places.select(pl.col("city").str.to_lowercase())["city"].to_list()
            ['oslo', 'malmö']
        """
        return self._call("to_lowercase")

    def to_uppercase(self) -> Expr:
        """The string in upper case."""
        return self._call("to_uppercase")

    def find(self, pattern: IntoExpr, *, literal: bool = False, strict: bool = True) -> Expr:
        """The position at which the first match starts, or null."""
        return self._call("find", pattern, literal=literal or False, strict=strict)

    def count_matches(self, pattern: IntoExpr, *, literal: bool = False) -> Expr:
        """The number of matches that do not overlap."""
        return self._call("count_matches", pattern, literal=literal)

    def extract(self, pattern: IntoExpr, group_index: int = 1) -> Expr:
        """A group of the first match, of which group 0 is the whole.

        It is null where nothing matches.

        Args:
            pattern: A regular expression, or an expression with one for each row.
            group_index: Which group in parentheses to take, from 1.

        Examples:
            >>> mails = pl.DataFrame({"subject": ["Re: order #417", "Hello"]})
            >>> mails.select(order=pl.col("subject").str.extract("#([0-9]+)"))["order"].to_list()
            ['417', None]
        """
        return self._call("extract", pattern, group_index=group_index)

    def extract_all(self, pattern: IntoExpr) -> Expr:
        """A list of all matches."""
        return self._call("extract_all", pattern)

    def extract_groups(self, pattern: IntoExpr) -> Expr:
        """A struct of the groups of the first match."""
        return self._call("extract_groups", pattern)

    def replace(
        self, pattern: IntoExpr, value: IntoExpr, *, literal: bool = False, n: int = 1
    ) -> Expr:
        """Replace the first `n` matches. In `value`, `$1` and `${name}` stand for groups.

        Args:
            pattern: A regular expression, or an expression with one for each row.
            value: The text to put in, or an expression for it. `$$` is a dollar sign.
            literal: Take both `pattern` and `value` as plain text.
            n: How many matches to replace in each string, or all if negative.

        Examples:
            >>> staff = pl.DataFrame({"name": ["Silva, Ana", "Bo"]})
            >>> staff.select(pl.col("name").str.replace("(.+), (.+)", "$2 $1"))["name"].to_list()
            ['Ana Silva', 'Bo']
        """
        return self._call("replace", pattern, value, literal=literal, n=n)

    def replace_all(self, pattern: IntoExpr, value: IntoExpr, *, literal: bool = False) -> Expr:
        """Replace every match. In `value`, `$1` and `${name}` stand for groups.

        Args:
            pattern: A regular expression, or an expression with one for each row.
            value: The text to put in, or an expression for it. `$$` is a dollar sign.
            literal: Take both `pattern` and `value` as plain text.

        Examples:
            >>> contacts = pl.DataFrame({"phone": ["(202) 555-0101", "202.555.0199"]})
            >>> contacts.select(pl.col("phone").str.replace_all("[^0-9]", ""))["phone"].to_list()
            ['2025550101', '2025550199']
        """
        return self._call("replace_all", pattern, value, literal=literal)

    def contains_any(self, patterns: IntoExpr, *, ascii_case_insensitive: bool = False) -> Expr:
        """Whether the string holds any of these literals."""
        return self._call(
            "contains_any", parse_lists(patterns), ascii_case_insensitive=ascii_case_insensitive
        )

    def extract_many(
        self,
        patterns: IntoExpr,
        *,
        ascii_case_insensitive: bool = False,
        overlapping: bool = False,
        leftmost: bool = False,
    ) -> Expr:
        """A list of the matches of these literals."""
        return self._call(
            "extract_many",
            parse_lists(patterns),
            ascii_case_insensitive=ascii_case_insensitive,
            overlapping=overlapping,
            leftmost=leftmost,
        )

    def find_many(
        self,
        patterns: IntoExpr,
        *,
        ascii_case_insensitive: bool = False,
        overlapping: bool = False,
        leftmost: bool = False,
    ) -> Expr:
        """A list of the positions at which these literals match."""
        return self._call(
            "find_many",
            parse_lists(patterns),
            ascii_case_insensitive=ascii_case_insensitive,
            overlapping=overlapping,
            leftmost=leftmost,
        )

    def split(
        self, by: IntoExpr, *, inclusive: bool = False, literal: bool = True, strict: bool = True
    ) -> Expr:
        """A list of the parts between separators, which end with theirs if `inclusive`.

        Args:
            by: The separator, or an expression with one for each row. An empty one splits into
                characters.
            inclusive: Keep each separator at the end of the part before it.
            literal: Whether `by` is plain text, and not a regular expression.
            strict: Whether an invalid regular expression raises, instead of giving null.

        Examples:
            >>> posts = pl.DataFrame({"tags": ["news,sport", "food; travel"]})
            >>> posts.select(pl.col("tags").str.split(","))["tags"].to_list()
            [['news', 'sport'], ['food; travel']]
            >>> posts.select(pl.col("tags").str.split("[,;] *", literal=False))["tags"].to_list()
            [['news', 'sport'], ['food', 'travel']]
        """
        return self._call(
            "split", by, inclusive=bool(inclusive), literal=bool(literal), strict=bool(strict)
        )

    def split_exact(self, by: IntoExpr, n: int, *, inclusive: bool = False) -> Expr:
        """A struct of the first `n + 1` parts between separators."""
        check_unsigned("n", n)
        return self._call("split_exact", by, n=n, inclusive=bool(inclusive))

    def splitn(self, by: IntoExpr, n: int) -> Expr:
        """A struct of `n` parts between separators, of which the last is all the rest."""
        check_unsigned("n", n)
        return self._call("splitn", by, n=n)

    def join(self, delimiter: IntoExpr = "", *, ignore_nulls: bool = True) -> Expr:
        """All rows as one string."""
        return self._call("join", delimiter, ignore_nulls=ignore_nulls)

    def pad_start(self, length: IntoExpr, fill_char: str = " ") -> Expr:
        """Lengthen to `length` characters, at the start."""
        return self._call("pad_start", parse_expr(length), fill_char=fill_char)

    def pad_end(self, length: IntoExpr, fill_char: str = " ") -> Expr:
        """Lengthen to `length` characters, at the end."""
        return self._call("pad_end", parse_expr(length), fill_char=fill_char)

    def zfill(self, length: IntoExpr) -> Expr:
        """Lengthen to `length` bytes with zeros, which go after a sign."""
        return self._call("zfill", parse_expr(length))

    def to_titlecase(self) -> Expr:
        """The string with a capital at the start of each word."""
        return self._call("to_titlecase")

    def normalize(self, form: UnicodeForm = "NFC") -> Expr:
        """The string in a Unicode normal form."""
        return self._call("normalize", form=one_of("form", form, UnicodeForm))

    def reverse(self) -> Expr:
        """The characters from last to first, each with its accents."""
        return self._call("reverse")

    def escape_regex(self) -> Expr:
        """A regular expression that matches exactly the string."""
        return self._call("escape_regex")

    def from_code_point(self) -> Expr:
        """The character that an integer is the code point of."""
        return self._call("from_code_point")

    def encode(self, encoding: TransferEncoding) -> Expr:
        """The bytes, written in hex or base64."""
        return self._call("encode", encoding=one_of("encoding", encoding, TransferEncoding))

    def decode(self, encoding: TransferEncoding, *, strict: bool = True) -> Expr:
        """The bytes that hex or base64 stands for."""
        return self._call(
            "decode", encoding=one_of("encoding", encoding, TransferEncoding), strict=strict
        )

    def to_integer(
        self, *, base: IntoExpr = 10, dtype: IntoDataType = Int64, strict: bool = True
    ) -> Expr:
        """The integer that the string writes in `base`."""
        return self._call("to_integer", parse_expr(base), dtype=parse_dtype(dtype), strict=strict)

    def to_decimal(self, *, scale: int) -> Expr:
        """The Decimal that the string writes, or null."""
        return self._call("to_decimal", scale=scale)

    def to_date(
        self,
        format: str | None = None,
        *,
        strict: bool = True,
        exact: bool = True,
        cache: bool = True,
    ) -> Expr:
        """Parse a Date. Without `format`, the values decide the order of its parts.

        If they all fit both day-first and month-first, an error asks for a format, where Polars
        takes the day to be first.

        Args:
            format: A pattern such as "%d/%m/%Y".
            strict: Whether text that does not parse raises, instead of giving null.
            exact: Whether `format` must match the whole string, and not just a part of it.
            cache: A hint for Polars, which changes nothing here.

        Examples:
            >>> orders = pl.DataFrame({"placed": ["01/03/2024", "pending"]})
            >>> orders.select(pl.col("placed").str.to_date("%d/%m/%Y", strict=False)).rows()
            [(datetime.date(2024, 3, 1),), (None,)]
        """
        check_time_format(format)
        return self._call("to_date", "raise", format=format, strict=strict, exact=exact)

    def to_datetime(
        self,
        format: str | None = None,
        *,
        time_unit: TimeUnit | None = None,
        time_zone: str | None = None,
        strict: bool = True,
        exact: bool = True,
        cache: bool = True,
        ambiguous: IntoExpr = "raise",
    ) -> Expr:
        """Parse a Datetime. Without `format`, the values decide the order of its parts.

        If they all fit both day-first and month-first, an error asks for a format, where Polars
        takes the day to be first.

        Args:
            format: A pattern such as "%Y-%m-%d %H:%M". With `%z` and no `time_zone`, the result is
                in UTC.
            time_unit: "ns", "us" or "ms". The default is "us", or what `%.3f` or `%.9f` in `format`
                implies.
            time_zone: The result's zone. Text with an offset is converted to it, and other text is
                read as its local time.
            strict: Whether text that does not parse raises, instead of giving null.
            exact: Whether `format` must match the whole string, and not just a part of it.
            cache: A hint for Polars, which changes nothing here.
            ambiguous: For a local time that occurs twice, as clocks go back: "raise", "earliest",
                "latest" or "null", or an expression with one for each row.

        Examples:
            >>> calls = pl.DataFrame({"at": ["2024-03-01 09:30", "2024-07-01 18:05"]})
            >>> calls.select(pl.col("at").str.to_datetime("%F %H:%M", time_zone="Europe/Oslo"))
            shape: (2, 1)
            ┌───────────────────────────┐
            │ at                        │
            │ ---                       │
            │ datetime[μs, Europe/Oslo] │
            ╞═══════════════════════════╡
            │ 2024-03-01 09:30:00 CET   │
            │ 2024-07-01 18:05:00 CEST  │
            └───────────────────────────┘
        """
        check_time_format(format)
        return self._call(
            "to_datetime",
            ambiguous,
            format=format,
            time_unit=None if time_unit is None else one_of("time_unit", time_unit, TimeUnit),
            time_zone=time_zone,
            strict=strict,
            exact=exact,
        )

    def to_time(
        self, format: str | None = None, *, strict: bool = True, cache: bool = True
    ) -> Expr:
        """Parse a Time."""
        check_time_format(format)
        return self._call("to_time", "raise", format=format, strict=strict)

    def json_decode(self, dtype: IntoDataType, *, strict: bool = True) -> Expr:
        """Parse JSON as `dtype`. Unless `strict`, what is invalid or does not fit is null."""
        return self._call("json_decode", dtype=parse_dtype(dtype), strict=strict)

    def json_path_match(self, json_path: IntoExpr) -> Expr:
        """The first value in JSON at a path of keys, indices and wildcards, as a string."""
        return self._call("json_path_match", json_path)

    def json_path_match_all(self, json_path: IntoExpr) -> Expr:
        """All values in JSON at a path such as `$.items[*].id`, as a list of strings.

        The list is empty if nothing matches, and null for invalid JSON. An object or array that
        matches comes as JSON.

        Args:
            json_path: The path, or an expression with one for each row.

        Examples:
            >>> carts = pl.DataFrame({"body": ['{"items": [{"id": 7}, {"id": 9}]}', "{}"]})
            >>> carts.select(ids=pl.col("body").str.json_path_match_all("$.items[*].id")).rows()
            [(['7', '9'],), ([],)]
        """
        return self._call("json_path_match_all", json_path)

    def json_keys(self) -> Expr:
        """The keys of a JSON object: none for another value, and null for invalid JSON.

        Examples:
            >>> events = pl.DataFrame({"body": ['{"id": 7, "tags": []}', "[1, 2]", "{broken"]})
            >>> events.select(pl.col("body").str.json_keys())["body"].to_list()
            [['id', 'tags'], [], None]
        """
        return self._call("json_keys")

    def levenshtein(self, other: IntoExpr) -> Expr:
        """The fewest characters to insert, delete or replace to get the string `other`.

        Args:
            other: Text, or an expression such as `col("name")` with one for each row.

        Examples:
            >>> typed = pl.DataFrame({"city": ["Lisbon", "Lisboa", "Libson"]})
            >>> typed.select(pl.col("city").str.levenshtein("Lisbon"))["city"].to_list()
            [0, 1, 2]
        """
        return self._call("levenshtein", other)

    def jaro_winkler(self, other: IntoExpr) -> Expr:
        """The Jaro-Winkler similarity to the string `other`, from 0 to 1.

        Equal strings give 1, and a common start counts for more than a common end.

        Args:
            other: Text, or an expression such as `col("name")` with one for each row.

        Examples:
            >>> typed = pl.DataFrame({"city": ["Lisbon", "Lisboa", "Perth"]})
            >>> typed.select(pl.col("city").str.jaro_winkler("Lisbon").round(2))["city"].to_list()
            [1.0, 0.93, 0.0]
        """
        return self._call("jaro_winkler", other)

    def md5(self) -> Expr:
        """The MD5 digest of the UTF-8 bytes, as 32 hexadecimal digits.

        Examples:
            >>> words = pl.DataFrame({"word": ["hello", None]})
            >>> words.select(pl.col("word").str.md5())["word"].to_list()
            ['5d41402abc4b2a76b9719d911017c592', None]
        """
        return self._call("md5")

    def sha256(self) -> Expr:
        """The SHA-256 digest of the UTF-8 bytes, as 64 hexadecimal digits.

        Examples:
            >>> words = pl.DataFrame({"word": ["hello"]})
            >>> words.select(pl.col("word").str.sha256()).item()
            '2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824'
        """
        return self._call("sha256")

    def stable_hash(self, seed: int = 0) -> Expr:
        """XXH64 of the UTF-8 bytes, as UInt64: the same in every release, unlike `hash`.

        Args:
            seed: Another seed gives unrelated hashes.

        Examples:
            >>> users = pl.DataFrame({"name": ["Ana", "Bo", "Cy"]})
            >>> users.select(bucket=pl.col("name").str.stable_hash() % 10)["bucket"].to_list()
            [8, 7, 1]
        """
        return self._call("stable_hash", seed=seed)

    def replace_many(
        self,
        patterns: IntoExpr | Mapping[str, str],
        replace_with: IntoExpr = MISSING,
        *,
        ascii_case_insensitive: bool = False,
        leftmost: bool = False,
    ) -> Expr:
        """Replace each of these literals by its own replacement, or all by one."""
        if replace_with is MISSING:
            if not isinstance(patterns, Mapping):
                raise TypeError("`replace_with` is needed unless `patterns` is a mapping")
            replace_with = list(patterns.values())
            patterns = list(patterns)
        values = [replace_with] if isinstance(replace_with, str) else replace_with
        return self._call(
            "replace_many",
            parse_lists(patterns),
            parse_lists(values),
            ascii_case_insensitive=ascii_case_insensitive,
            leftmost=leftmost,
        )

    def strptime(
        self,
        dtype: IntoDataType,
        format: str | None = None,
        *,
        strict: bool = True,
        exact: bool = True,
        cache: bool = True,
        ambiguous: IntoExpr = "raise",
    ) -> Expr:
        """Parse a Date, a Datetime or a Time."""
        if dtype == Date:
            return self.to_date(format, strict=strict, exact=exact)
        if dtype == Time:
            check_time_format(format)
            return self._call("to_time", "raise", format=format, strict=strict, exact=exact)
        if dtype != Datetime:
            raise ValueError("`dtype` must be Date, Datetime or Time")
        unit, zone = (
            (dtype.time_unit, dtype.time_zone) if isinstance(dtype, Datetime) else (None, None)
        )
        return self.to_datetime(
            format, time_unit=unit, time_zone=zone, strict=strict, exact=exact, ambiguous=ambiguous
        )
