"""What a Delta table demands of its writers: features, constraints and generated columns."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from frazil import datatypes as dt
from frazil.exceptions import ColumnNotFoundError, PolarsError
from frazil.expr import Expr
from frazil.io.lakes import delta_schema
from frazil.io.lakes.fitting import column
from frazil.lazyframe import LazyFrame
from frazil.sql_context import sql_expr

_WRITER_FEATURES = {
    "appendOnly", "changeDataFeed", "checkConstraints", "columnMapping", "deletionVectors",
    "domainMetadata", "generatedColumns", "invariants", "timestampNtz", "typeWidening",
    "v2Checkpoint", "vacuumProtocolCheck", "variantType", "variantType-preview",
}  # fmt: skip
_GENERATED = "delta.generationExpression"
# How deltalake stores a moment in a constraint.
_ARROW_MOMENT = re.compile(r"arrow_cast\(('[^']*'), 'Timestamp\(\w+, (None|Some\(\"UTC\"\))\)'\)")
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|\w+\(?""")


class OnlyDeltalakeCan(NotImplementedError):
    """A write that deltalake's own writer can do, but that it offers no commit for."""


def check_features(protocol: Any, stored: Any) -> None:
    """Raise for a feature whose demands on a writer frazil does not meet."""
    unknown = set(protocol.writer_features or ()) - _WRITER_FEATURES
    for field in delta_schema.all_fields(stored):
        if any(key.startswith("delta.identity.") for key in field["metadata"]):
            unknown.add("identityColumns")
        if field["type"] == "variant":
            unknown.add("variantType")
    if unknown:
        raise NotImplementedError(
            f"cannot write to a Delta table with the feature {', '.join(sorted(unknown))}"
        )


def generated_columns(stored: Any, schema: Mapping[str, Any]) -> dict[str, Expr]:
    """How each is computed from the others."""
    return {
        name: _parsed(text, f"the generated column {name!r}", schema).cast(schema[name]).alias(name)
        for field in stored["fields"]
        if (name := field["name"], text := field["metadata"].get(_GENERATED))[1]
    }


def row_rules(
    stored: Any, schema: Mapping[str, Any], configuration: Mapping[str, str], keys: list[str]
) -> dict[str, Expr]:
    """What must be true of each new row, by its description. `keys` are the partition columns."""
    texts = {
        f"the constraint {key.removeprefix('delta.constraints.')!r}, {text}": text
        for key, text in configuration.items()
        if key.startswith("delta.constraints.")
    }
    for field in delta_schema.all_fields(stored):
        if invariant := field["metadata"].get("delta.invariants"):
            parsed = json.loads(invariant) if isinstance(invariant, str) else invariant
            text = parsed["expression"]["expression"]
            texts[f"the invariant {text}"] = text
    rules = {rule: _parsed(text, rule, schema).cast(dt.Boolean) for rule, text in texts.items()}
    for name, values in generated_columns(stored, schema).items():
        rules[f"the definition of the generated column {name!r}"] = column(name).eq_missing(values)
    # The Parquet writer sees to the columns that files hold.
    for field in stored["fields"]:
        if field["name"] in keys and not field["nullable"]:
            rules[f"NOT NULL on {field['name']!r}"] = column(field["name"]).is_not_null()
    return rules


def parsed_predicate(text: str, schema: Mapping[str, Any]) -> Expr:
    """For the option `predicate`."""
    return _parsed(text, f"the predicate {text}", schema)


def _parsed(text: str, what: str, schema: Mapping[str, Any]) -> Expr:
    def moment(found: re.Match[str]) -> str:
        return f"CAST({found[1]} AS {'TIMESTAMP' if found[2] == 'None' else 'TIMESTAMPTZ'})"

    def bound(sql: str) -> Expr:
        expression = sql_expr(sql)
        LazyFrame(schema=schema).select(expression).collect()
        return expression

    text = _ARROW_MOMENT.sub(moment, text)
    try:
        try:
            return bound(text)
        except ColumnNotFoundError:  # Delta's names match in any case.
            quoted = {name.lower(): '"' + name.replace('"', '""') + '"' for name in schema}
            return bound(_TOKEN.sub(lambda t: quoted.get(t[0].strip("`").lower(), t[0]), text))
    except (PolarsError, NotImplementedError) as error:
        reason = str(error).partition("\n")[0]
        raise OnlyDeltalakeCan(f"frazil cannot evaluate {what}: {reason}") from None
