"""Polars' module paths that scripts import from, where frazil keeps the same names elsewhere."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# Each path, and the module that has its names.
_PATHS = {
    "datatype_expr": "expr.data_type",
    "datatypes.classes": "datatypes",
    "datatypes.constants": "datatypes",
    "datatypes.convert": "datatypes",
    "expr.ext": "expr.extension",
    "interchange": "interop.arrow",
    "interchange.protocol": "interop.arrow",
    "lazyframe.engine_config": "lazyframe.engine",
    "lazyframe.in_process": "lazyframe.results",
    "lazyframe.opt_flags": "lazyframe.options",
    "lazyframe.query_result": "lazyframe.results",
    "meta": "about",
    "string_cache": "_old_spellings",
    "type_aliases": "_typing",
}


class _Paths:
    """Imports each of these as a module that looks its names up in the other."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, rest = name.partition(".")
        if package != "frazil" or rest not in _PATHS:
            return None
        loader: Any = self
        return ModuleSpec(name, loader, loader_state=f"frazil.{_PATHS[rest]}", is_package=True)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        source = vars(importlib.import_module(module.__spec__.loader_state))
        vars(module).update({name: source[name] for name in source if not name.startswith("_")})


def install() -> None:
    """Make the paths importable. They are asked for only after every other finder has failed."""
    sys.meta_path.append(_Paths())
