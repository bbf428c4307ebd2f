"""The `str` namespace."""

from __future__ import annotations

from typing import TYPE_CHECKING

from frazil.expr.base import IntoExpr, IntoExprColumn, Namespace, parse_expr

if TYPE_CHECKING:
    from frazil.expr.expr import Expr


class ExprStringNameSpace(Namespace):
    """Methods for strings. Lengths and positions count characters unless they say bytes."""

    _prefix = "str"

    def contains(self, pattern: str | Expr, *, literal: bool = False, strict: bool = True) -> Expr:
        """Whether a regular expression matches. An invalid one gives null unless `strict`."""
        return self._call("contains", pattern, literal=literal, strict=strict)

    def starts_with(self, prefix: str | Expr) -> Expr:
        """Whether the string starts with `prefix`."""
        return self._call("starts_with", prefix)

    def ends_with(self, suffix: str | Expr) -> Expr:
        """Whether the string ends with `suffix`."""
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
        """Up to `length` characters from `offset`, which counts from the end if negative."""
        return self._call("slice", parse_expr(offset), parse_expr(length))

    def head(self, n: int | IntoExprColumn) -> Expr:
        """The first `n` characters, or all but the last `-n`."""
        return self._call("head", parse_expr(n))

    def tail(self, n: int | IntoExprColumn) -> Expr:
        """The last `n` characters, or all but the first `-n`."""
        return self._call("tail", parse_expr(n))

    def strip_chars(self, characters: IntoExpr = None) -> Expr:
        """Remove any of these characters, or else white space, from both ends."""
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
        """The string in lower case."""
        return self._call("to_lowercase")

    def to_uppercase(self) -> Expr:
        """The string in upper case."""
        return self._call("to_uppercase")

