"""Gives a page in the site to each file outside docs/ that the manual links to."""

import posixpath
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Code comes first, so that what looks like a link within it is passed over.
_CODE_OR_LINK = re.compile(r"^```.*?^```|`[^`\n]*`|\]\(([\w./-]+)(#[\w-]+)?\)", re.M | re.S)
_LANGUAGES = {".py": "python", ".h": "cpp", ".cpp": "cpp", ".c": "c", ".sh": "sh"}


def _place(path: Path) -> str:
    """Where a file or folder of the repository is in the site."""
    if path == ROOT / "README.md":
        return "index.md"
    if path.is_relative_to(ROOT / "docs"):
        return path.relative_to(ROOT / "docs").as_posix()
    # MkDocs leaves out whatever has a name that starts with a dot.
    name = re.sub(r"(^|/)\.", r"\1", path.relative_to(ROOT).as_posix())
    return f"repository/{name.removesuffix('.md')}.md"


def _markdown(path: Path) -> str:
    if path.suffix == ".md":
        return path.read_text("utf-8")
    # Source code would push the manual down in the results of a search.
    title = f"---\nsearch:\n  exclude: true\n---\n\n# {path.relative_to(ROOT).as_posix()}\n\n"
    if path.is_dir():
        names = sorted(each.name for each in path.iterdir() if each.name[0] not in "._")
        return title + "".join(f"- [`{name}`]({path.name}/{name})\n" for name in names)
    language = _LANGUAGES.get(path.suffix, "text")
    return f"{title}`````{language}\n{path.read_text('utf-8')}`````\n"


def _relinked(path: Path, linked: list[Path]) -> str:
    """The page of `path`. The files outside docs/ that it leads to are added to `linked`."""

    def relink(found: re.Match[str]) -> str:
        target = (path.parent / (found[1] or "")).resolve()
        # A link that leads nowhere is left for MkDocs to report.
        if not found[1] or not target.exists() or not target.is_relative_to(ROOT):
            return found[0]
        if not target.is_relative_to(ROOT / "docs"):
            linked.append(target)
        relative = posixpath.relpath(_place(target), posixpath.dirname(_place(path)) or ".")
        return f"]({relative}{found[2] or ''})"

    return _CODE_OR_LINK.sub(relink, _markdown(path))


def pages() -> dict[str, str]:
    """The Markdown of the manual and of all that it links to, by their places in the site."""
    found, waiting = {}, [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    while waiting:
        path = waiting.pop()
        if _place(path) not in found:
            found[_place(path)] = _relinked(path, waiting)
    return found
