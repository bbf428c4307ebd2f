"""What the Iceberg scans in plans of frazil 0.1.0 call. They hold PyIceberg's own scan."""

from __future__ import annotations

from typing import Any

from frazil.expr import Expr


def _filtered(scan: Any, predicate: Expr | None, schema: dict[str, Any]) -> Any:
    """A scan that has at least the rows that pass. Stored plans name this function."""
    from frazil.io.lakes.iceberg_snapshot import row_filter_of

    rows = row_filter_of(predicate, schema)
    return scan if rows is None else scan.filter(rows)
