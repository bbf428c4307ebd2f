"""Objects that scans take as arguments."""

from __future__ import annotations

from collections.abc import Collection
from typing import Literal

from frazil._keywords import Unset

# Stored plans name `Unset` by this module.
FIRST_FILES = Unset(10)


class ScanCastOptions:
    """The ways in which a file's types may differ from those of its scan."""

    def __init__(
        self,
        *,
        integer_cast: str | Collection[str] = "forbid",
        float_cast: str | Collection[str] = "forbid",
        datetime_cast: str | Collection[str] = "forbid",
        missing_struct_fields: Literal["insert", "raise"] = "raise",
        extra_struct_fields: Literal["ignore", "raise"] = "raise",
        categorical_to_string: Literal["allow", "forbid"] = "forbid",
    ) -> None:
        self.integer_cast = as_list(integer_cast)
        self.float_cast = as_list(float_cast)
        self.datetime_cast = as_list(datetime_cast)
        self.missing_struct_fields = missing_struct_fields
        self.extra_struct_fields = extra_struct_fields
        self.categorical_to_string = categorical_to_string


def as_list(texts: str | Collection[str] | None) -> list[str]:
    """None, one string or several, as a list."""
    return [texts] if isinstance(texts, str) else list(texts or ())
