"""Checks that each folder of the library includes only itself and the folders before it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = (
    "base", "memory", "column", "algorithm", "syntax", "function", "expr", "plan", "optimizer",
    "runtime", "operator", "io", "engine", "api",
)  # fmt: skip

# Headers that are slow to compile, or that C++ users must not need, and who may include them.
CONFINED = {"arrow": "io", "parquet": "io", "nanobind": None, "binding": None}

INCLUDE = re.compile(r'^#include [<"](\w+)/(?:(\w+)/)?', re.MULTILINE)


def faults(root: Path) -> Iterator[str]:
    """A message for each include that breaks the rules."""
    for path in sorted(root.glob("*/**/*")):
        if path.suffix not in (".h", ".cpp"):
            continue
        layer = path.relative_to(root).parts[0]
        if layer not in LAYERS:
            yield f"{path}: the folder {layer} has no place among the layers"
            continue
        for library, folder in INCLUDE.findall(path.read_text(encoding="utf-8")):
            if library == "frazil" and folder not in LAYERS[: LAYERS.index(layer) + 1]:
                yield f"{path}: {layer} may not include {folder or 'frazil.h'}, which is above it"
            elif CONFINED.get(library, layer) != layer:
                yield f"{path}: {layer} may not include {library}'s headers"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(__file__).parent.parent / "src/frazil")) or None)
