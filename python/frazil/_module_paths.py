"""Module paths that Polars' scripts or stored plans name, whose contents frazil keeps elsewhere."""

from __future__ import annotations

import functools
import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from frazil._old_spellings import moved_name

# Each path, and the module that has its names.
_PATHS = {
    "frazil.datatype_expr": "frazil.expr.data_type",
    "frazil.datatypes.classes": "frazil.datatypes",
    "frazil.datatypes.constants": "frazil.datatypes",
    "frazil.datatypes.convert": "frazil.datatypes",
    "frazil.expr.ext": "frazil.expr.extension",
    "frazil.interchange": "frazil.interop.arrow",
    "frazil.interchange.protocol": "frazil.interop.arrow",
    "frazil.lazyframe.engine_config": "frazil.engines",
    "frazil.lazyframe.in_process": "frazil.lazyframe.results",
    "frazil.lazyframe.opt_flags": "frazil.lazyframe.options",
    "frazil.lazyframe.query_result": "frazil.lazyframe.results",
    "frazil.meta": "frazil",
    "frazil.string_cache": "frazil",
    "frazil.type_aliases": "frazil._typing",
}
# Stored plans and pickles name what is in these, private names too.
_STORED_PATHS = {
    "frazil.io.urls": "frazil.storage.urls",
    "frazil.lazyframe.engine": "frazil.engines",
}
# Polars has a module and a class for each accessor of a Series.
_SERIES_ACCESSORS = {
    "frazil.series.array": ("ArrayNameSpace", "arr"),
    "frazil.series.binary": ("BinaryNameSpace", "bin"),
    "frazil.series.categorical": ("CatNameSpace", "cat"),
    "frazil.series.datetime": ("DateTimeNameSpace", "dt"),
    "frazil.series.list": ("ListNameSpace", "list"),
    "frazil.series.string": ("StringNameSpace", "str"),
    "frazil.series.struct": ("StructNameSpace", "struct"),
}
# Reached as attributes too, although `import frazil` does not load them.
_LOADED_ON_USE = {
    "frazil._typing",
    "frazil.plugins",
    "frazil.testing",
    *_PATHS,
    *_STORED_PATHS,
    *_SERIES_ACCESSORS,
}


class _Paths:
    """Finds and loads the modules above."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        loader: Any = self
        is_ours = name in _PATHS or name in _STORED_PATHS or name in _SERIES_ACCESSORS
        return ModuleSpec(name, loader, is_package=True) if is_ours else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ in _STORED_PATHS:
            sys.modules[module.__name__] = importlib.import_module(_STORED_PATHS[module.__name__])
            return
        if module.__name__ in _SERIES_ACCESSORS:
            name, accessor = _SERIES_ACCESSORS[module.__name__]
            setattr(module, name, type(getattr(sys.modules["frazil"].Series(), accessor)))
            return
        source = vars(importlib.import_module(_PATHS[module.__name__]))
        vars(module).update({name: source[name] for name in source if not name.startswith("_")})


def _missing_name(module: str, name: str) -> Any:
    if f"{module}.{name}" in _LOADED_ON_USE:
        return importlib.import_module(f"{module}.{name}")
    if module == "frazil" and name in sys.modules["frazil.io"].ON_FIRST_USE:
        return getattr(sys.modules["frazil.io"], name)
    if module == "frazil.functions" and name in sys.modules["frazil.combine"].__all__:
        return getattr(sys.modules["frazil"], name)
    if module in ("frazil", "frazil.datatypes") and (found := moved_name(module, name)):
        return found
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


def install() -> None:
    """Make the paths importable. They are asked for only after every other finder has failed."""
    sys.meta_path.append(_Paths())
    for path in ("", ".datatypes", ".expr", ".functions", ".lazyframe", ".series"):
        module = f"frazil{path}"
        vars(sys.modules[module])["__getattr__"] = functools.partial(_missing_name, module)
