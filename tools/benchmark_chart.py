"""Draws docs/benchmarks.svg from the ratios in docs/benchmarks.tsv: a dot for each query."""

import csv
import html
import math
import statistics
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"
_LEFT, _WIDTH, _ROW, _TOP = 190, 520, 34, 46
_LEAST, _MOST = 0.1, 2.5


def suites(table: str) -> dict[str, dict[str, float]]:
    """The ratio of each query, by suite."""
    found: dict[str, dict[str, float]] = {}
    for row in csv.DictReader(table.splitlines(), delimiter="\t"):
        found.setdefault(row["suite"], {})[row["query"]] = float(row["ratio"])
    return found


def _x(ratio: float) -> float:
    share = math.log(min(max(ratio, _LEAST), _MOST) / _LEAST) / math.log(_MOST / _LEAST)
    return round(_LEFT + _WIDTH * share, 1)


def chart(ratios: dict[str, dict[str, float]]) -> str:
    """The drawing, on a logarithmic axis."""
    bottom = _TOP + _ROW * len(ratios)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_LEFT + _WIDTH + 20}" '
        f'height="{bottom + 26}" font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="10" y="22">frazil\'s time over the fastest peer\'s. '
        "A dot is a query, and a bar the geometric mean.</text>",
    ]
    for tick in (0.125, 0.25, 0.5, 1, 2):
        colour = "#333" if tick == 1 else "#ddd"
        parts.append(f'<path d="M{_x(tick)} {_TOP - 8}V{bottom}" stroke="{colour}"/>')
        parts.append(f'<text x="{_x(tick)}" y="{bottom + 16}" text-anchor="middle">{tick}</text>')
    for row, (title, queries) in enumerate(ratios.items()):
        y = _TOP + _ROW * row + _ROW // 2
        parts.append(f'<text x="10" y="{y + 4}">{html.escape(title)}</text>')
        for name, ratio in queries.items():
            parts.append(
                f'<circle cx="{_x(ratio)}" cy="{y}" r="5" opacity="0.55" '
                f'fill="{"#c0392b" if ratio > 1 else "#1f6fb2"}">'
                f"<title>{html.escape(name)}</title></circle>"
            )
        mean = _x(statistics.geometric_mean(queries.values()))
        parts.append(f'<path d="M{mean} {y - 12}v24" stroke="black" stroke-width="3"/>')
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    drawing = chart(suites((DOCS / "benchmarks.tsv").read_text(encoding="utf-8")))
    (DOCS / "benchmarks.svg").write_text(drawing, encoding="utf-8")
