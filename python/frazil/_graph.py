"""A plan as a picture."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import webbrowser


def to_dot(plan: str) -> str:
    """Graphviz source for the text of `explain`, in which an input is indented under its reader."""
    lines = ["digraph plan {", 'rankdir="BT"', 'node [shape=box, fontname="Monospace"]']
    readers: list[tuple[int, int]] = []
    for number, line in enumerate(plan.splitlines()):
        label = line.lstrip()
        indent = len(line) - len(label)
        while readers and readers[-1][0] >= indent:
            readers.pop()
        escaped = label.replace("\\", "\\\\").replace('"', '\\"')
        lines.append(f'{number} [label="{escaped}"]')
        if readers:
            lines.append(f"{number} -> {readers[-1][1]}")
        readers.append((indent, number))
    return "\n".join([*lines, "}"])


def draw(
    dot: str, show: bool, path: str | os.PathLike[str] | None, inches: tuple[float, float]
) -> None:
    """Run Graphviz, and save or display its picture."""

    def render(kind: str) -> bytes:
        command = ["dot", f"-T{kind}", f"-Gsize={inches[0]},{inches[1]}"]
        try:
            return subprocess.check_output(command, input=dot.encode())
        except FileNotFoundError:
            raise ImportError("`show_graph` needs Graphviz's `dot` on the PATH") from None

    if path is not None:
        picture = render("svg" if os.fspath(path).endswith(".svg") else "png")
        with open(path, "wb") as file:
            file.write(picture)
    if show and "IPython.display" in sys.modules:
        display = sys.modules["IPython.display"]
        display.display(display.SVG(render("svg")))
    elif show:
        with tempfile.NamedTemporaryFile(suffix=".svg", delete=False) as scratch:
            scratch.write(render("svg"))
        webbrowser.open(f"file://{scratch.name}")
