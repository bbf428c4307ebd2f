"""Run a Polars script on frazil: python -m frazil [-m] SCRIPT [ARGUMENT ...]"""

from __future__ import annotations

import importlib
import importlib.util
import os
import runpy
import sys
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

import frazil

# Scripts and libraries choose their calls by it, so it is that of the API which frazil follows.
POLARS_VERSION = "2.2.0"


class _PolarsAlias(MetaPathFinder, Loader):
    """Answers every import of `polars` or its submodules with frazil's."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] != "polars":
            return None
        if importlib.util.find_spec(_own_name(name)) is None:
            raise ModuleNotFoundError(f"frazil has no counterpart of {name!r}", name=name)
        return ModuleSpec(name, self, is_package=True)

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ != "polars":
            sys.modules[module.__name__] = importlib.import_module(_own_name(module.__name__))
            return
        vars(module).update(vars(frazil) | vars(module), __version__=POLARS_VERSION)


def _own_name(name: str) -> str:
    return "frazil" + name.removeprefix("polars")


def main(arguments: list[str]) -> None:
    """Run the script, or with `-m` the module, that the arguments start with."""
    is_module = arguments[:1] == ["-m"]
    sys.argv = arguments[is_module:]
    if not sys.argv or sys.argv[0].startswith("-"):
        print(__doc__)
        sys.exit(0 if sys.argv[:1] in (["-h"], ["--help"]) else 2)
    sys.meta_path.insert(0, _PolarsAlias())
    if is_module:
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    elif os.path.exists(sys.argv[0]):
        # As Python does, so that the script finds the modules beside it.
        sys.path[: not sys.flags.safe_path] = [os.path.dirname(os.path.realpath(sys.argv[0]))]
        runpy.run_path(sys.argv[0], run_name="__main__")
    else:
        sys.exit(f"frazil: there is no script {sys.argv[0]!r}")


if __name__ == "__main__":
    main(sys.argv[1:])
