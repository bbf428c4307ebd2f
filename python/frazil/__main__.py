"""Run a Polars script on frazil: python -m frazil [-m] SCRIPT [ARGUMENT ...]"""

from __future__ import annotations

import os
import runpy
import sys

import frazil


def main(arguments: list[str]) -> None:
    """Run the script, or with `-m` the module, that the arguments start with."""
    is_module = arguments[:1] == ["-m"]
    sys.argv = arguments[is_module:]
    if not sys.argv or sys.argv[0].startswith("-"):
        print(__doc__)
        sys.exit(0 if sys.argv[:1] in (["-h"], ["--help"]) else 2)
    if not is_module:
        if not os.path.exists(sys.argv[0]):
            sys.exit(f"frazil: there is no script {sys.argv[0]!r}")
        # As Python does, so that the script finds the modules beside it.
        sys.path[: not sys.flags.safe_path] = [os.path.dirname(os.path.realpath(sys.argv[0]))]
    frazil.install()
    if is_module:
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main(sys.argv[1:])
