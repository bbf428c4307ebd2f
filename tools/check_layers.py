"""Checks that each folder of the library includes only itself and the folders before it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = (
    "base", "platform", "memory", "text", "time", "context", "parallel", "column", "arrow", "store",
    "algorithm", "syntax", "function", "expr", "runtime", "plan", "frontend", "optimizer",
    "operator", "io", "serial", "engine", "cluster", "display", "api",
)  # fmt: skip

# Headers that are slow to compile, or that C++ users must not need, and who may include them.
CONFINED = {"arrow": "io", "parquet": "io", "nanobind": None, "binding": None}

INCLUDE = re.compile(r'^#include [<"](\w+)/(?:(\w+)/)?', re.MULTILINE)


TYPE_DEFINITION = re.compile(
    r"^(?:class|struct|enum class) (?:\[\[nodiscard\]\] )?(\w+)(?: final)? (?:\{|: )", re.MULTILINE
)
NAMESPACE = re.compile(r"^namespace ([\w:]+)", re.MULTILINE)


def repeated_types(root: Path) -> Iterator[str]:
    """A message for each type that two headers define, which the linker would take for one."""
    homes: dict[tuple[str, str], Path] = {}
    for path in sorted(root.rglob("*.h")):
        text = path.read_text(encoding="utf-8")
        namespace = "::".join(NAMESPACE.findall(text))
        for name in TYPE_DEFINITION.findall(text):
            if homes.setdefault((namespace, name), path) != path:
                yield f"{path}: {name} is also defined in {homes[namespace, name]}"


def faults(root: Path) -> Iterator[str]:
    """A message for each include that breaks the rules, and for each repeated type."""
    yield from repeated_types(root)
    for path in sorted(root.glob("*/**/*")):
        if path.suffix not in (".h", ".cpp"):
            continue
        layer = path.relative_to(root).parts[0]
        if layer not in LAYERS:
            yield f"{path}: the folder {layer} has no place among the layers"
            continue
        if path.name != "config.cpp" and "/config.h" in path.read_text(encoding="utf-8"):
            yield f"{path}: the engine reads `settings()`, the running query's copy, and not Config"
        for library, folder in INCLUDE.findall(path.read_text(encoding="utf-8")):
            if library == "frazil" and folder not in LAYERS[: LAYERS.index(layer) + 1]:
                yield f"{path}: {layer} may not include {folder or 'frazil.h'}, which is above it"
            elif CONFINED.get(library, layer) != layer:
                yield f"{path}: {layer} may not include {library}'s headers"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(__file__).parent.parent / "src/frazil")) or None)
