"""What the Iceberg scans in plans of frazil 0.1.0 call. They hold PyIceberg's own scan."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from frazil._extras import require
from frazil.expr import Expr
from frazil.io.conditions import Condition, translate

_TESTS = {
    "eq": "EqualTo", "ne": "NotEqualTo", "lt": "LessThan", "le": "LessThanOrEqual",
    "gt": "GreaterThan", "ge": "GreaterThanOrEqual", "is_in": "In",
    "is_null": "IsNull", "is_not_null": "NotNull",
}  # fmt: skip


def _filtered(scan: Any, predicate: Expr | None, schema: Mapping[str, Any]) -> Any:
    """A scan that has at least the rows that pass. Stored plans name this function."""

    expressions = require("pyiceberg.expressions", "iceberg")

    def spell(condition: Condition) -> Any:
        # PyIceberg takes a dot for a path into a struct.
        if "." in condition.column:
            return None
        values = () if condition.value is None else (condition.value,)
        return getattr(expressions, _TESTS[condition.test])(condition.column, *values)

    rows = translate(predicate, schema, spell, expressions.And, expressions.Or)
    return scan if rows is None else scan.filter(rows)
