"""Makes `import polars` give frazil, in this process and in those that it starts."""

from __future__ import annotations

import importlib
import importlib.metadata
import importlib.util
import os
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

import frazil
from frazil.switch import class_names, private_names

# Scripts and libraries choose their calls by it, so it is that of the API which frazil follows.
POLARS_VERSION = "2.2.0"

# It holds a `polars.py`. A new interpreter finds that first, whichever way it was started.
_FOR_CHILDREN = str(Path(__file__).with_name("for_children"))


class _PolarsDistribution(importlib.metadata.Distribution):
    """For libraries that ask which version of Polars is installed."""

    def read_text(self, filename: str) -> str | None:
        return f"Name: polars\nVersion: {POLARS_VERSION}\n" if filename == "METADATA" else None

    def locate_file(self, path: Any) -> Any:
        return Path(_FOR_CHILDREN, path)


class _PolarsFinder:
    """Answers every import of `polars` or its submodules with frazil's."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] != "polars":
            return None
        if name not in private_names.MODULES and importlib.util.find_spec(_own_name(name)) is None:
            raise ModuleNotFoundError(f"frazil has no counterpart of {name!r}", name=name)
        loader: Any = self
        return ModuleSpec(name, loader, is_package=True)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        if name in private_names.MODULES:
            vars(module).update(private_names.MODULES[name])
        elif name == "polars":
            vars(module).update(vars(frazil) | vars(module), __version__=POLARS_VERSION)
        else:
            sys.modules[name] = importlib.import_module(_own_name(name))

    def find_distributions(self, context: Any = None) -> Iterator[_PolarsDistribution]:
        if getattr(context, "name", None) == "polars":
            yield _PolarsDistribution()


def _own_name(name: str) -> str:
    return "frazil" + name.removeprefix("polars")


def turn_on() -> None:
    """See `frazil.install`."""
    if any(isinstance(finder, _PolarsFinder) for finder in sys.meta_path):
        return
    if "polars" in sys.modules:
        raise RuntimeError(
            "Polars is already imported, so some code would go on using it. Call "
            "`frazil.install()` before anything imports it; in a notebook, restart the kernel."
        )
    sys.meta_path.insert(0, _PolarsFinder())
    private_names.add_to_classes()
    class_names.rename_classes()
    for name in private_names.MODULES:
        importlib.import_module(name)
    # `multiprocessing` and pytest-xdist give their children this process's path.
    sys.path.insert(0, _FOR_CHILDREN)
    paths = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    others = [path for path in paths if path not in ("", _FOR_CHILDREN)]
    os.environ["PYTHONPATH"] = os.pathsep.join([_FOR_CHILDREN, *others])
