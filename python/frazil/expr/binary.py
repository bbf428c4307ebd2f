"""The `bin` namespace."""

from __future__ import annotations

from typing import TYPE_CHECKING

from frazil._keywords import SizeUnit, in_size_unit
from frazil.datatypes import IntoDataType, parse_dtype
from frazil.expr.base import IntoExpr, Namespace, one_of, parse_expr, parse_lists
from frazil.expr.choices import Endianness, TransferEncoding

if TYPE_CHECKING:
    from frazil.expr.expr import Expr


class ExprBinaryNameSpace(Namespace):
    """Methods for byte strings."""

    _prefix = "bin"

    def contains(self, literal: IntoExpr) -> Expr:
        """Whether the bytes hold `literal`."""
        return self._call("contains", literal)

    def starts_with(self, prefix: IntoExpr) -> Expr:
        """Whether the bytes start with `prefix`."""
        return self._call("starts_with", prefix)

    def ends_with(self, suffix: IntoExpr) -> Expr:
        """Whether the bytes end with `suffix`."""
        return self._call("ends_with", suffix)

    def find(self, literal: IntoExpr) -> Expr:
        """Where `literal` first occurs, or null."""
        return self._call("find", literal)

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

    def get(self, index: IntoExpr, *, null_on_oob: bool = False) -> Expr:
        """The byte at a position, which counts from the end if negative."""
        return self._call("get", parse_expr(index), null_on_oob=null_on_oob)

    def slice(self, offset: IntoExpr, length: IntoExpr = None) -> Expr:
        """Up to `length` bytes from `offset`, which counts from the end if negative."""
        return self._call("slice", parse_expr(offset), parse_expr(length))

    def head(self, n: IntoExpr = 5) -> Expr:
        """The first `n` bytes, or all but the last `-n`."""
        return self._call("head", parse_expr(n))

    def tail(self, n: IntoExpr = 5) -> Expr:
        """The last `n` bytes, or all but the first `-n`."""
        return self._call("tail", parse_expr(n))

    def encode(self, encoding: TransferEncoding) -> Expr:
        """The bytes, written in hex or base64."""
        return self._call("encode", encoding=one_of("encoding", encoding, TransferEncoding))

    def decode(self, encoding: TransferEncoding, *, strict: bool = True) -> Expr:
        """The bytes that hex or base64 stands for."""
        return self._call(
            "decode", encoding=one_of("encoding", encoding, TransferEncoding), strict=strict
        )

    def reinterpret(self, *, dtype: IntoDataType, endianness: Endianness = "little") -> Expr:
        """The value that has these bytes; null for another size than that of `dtype`."""
        return self._call(
            "reinterpret",
            dtype=parse_dtype(dtype),
            endianness=one_of("endianness", endianness, Endianness),
        )

    def md5(self) -> Expr:
        """The MD5 digest of the bytes, as 32 hexadecimal digits.

        Examples:
            >>> uploads = pl.DataFrame({"body": [b"hello", None]})
            >>> uploads.select(pl.col("body").bin.md5())["body"].to_list()
            ['5d41402abc4b2a76b9719d911017c592', None]
        """
        return self._call("md5")

    def sha256(self) -> Expr:
        """The SHA-256 digest of the bytes, as 64 hexadecimal digits.

        Examples:
            >>> uploads = pl.DataFrame({"body": [b"hello"]})
            >>> uploads.select(pl.col("body").bin.sha256()).item()
            '2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824'
        """
        return self._call("sha256")

    def stable_hash(self, seed: int = 0) -> Expr:
        """XXH64 of the bytes, as UInt64: the same in every release, unlike `hash`.

        Args:
            seed: Another seed gives unrelated hashes.

        Examples:
            >>> uploads = pl.DataFrame({"body": [b"hello", None]})
            >>> uploads.select(pl.col("body").bin.stable_hash())["body"].to_list()
            [2794345569481354659, None]
        """
        return self._call("stable_hash", seed=seed)

    def size(self, unit: SizeUnit = "b") -> Expr:
        """The number of bytes, in `unit`."""
        size = self._call("size")
        return size if in_size_unit(1, unit) == 1 else size * in_size_unit(1, unit)
