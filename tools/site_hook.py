"""The MkDocs hook that adds the pages that are made at build time. See mkdocs.yml."""

import json
import re
from pathlib import Path
from typing import Any

import site_links
import site_reference

# MkDocs is installed only in the environment that builds the site.
from mkdocs.structure.files import File  # type: ignore[import-not-found]

_REFERENCE = site_reference.pages()


def on_config(config: Any) -> None:
    """Put the reference's pages below its entry in the navigation."""
    groups = [
        {heading: [{page.title: page.path} for page in group]}
        for heading, group in _REFERENCE.items()
    ]
    entry = next(entry for entry in config.nav if "Python API" in entry)
    entry["Python API"] = [{"Overview": "api.md"}, *groups]


def on_files(files: Any, config: Any) -> None:
    """Add the pages. The overview replaces the short index, which is for readers of docs/."""
    texts = site_links.pages() | {"api.md": site_reference.overview(_REFERENCE)}
    texts |= {page.path: page.text() for group in _REFERENCE.values() for page in group}
    for path, text in texts.items():
        if written := files.get_file_from_path(path):
            files.remove(written)
        files.append(File.generated(config, path, content=text))
    style = site_links.ROOT / "tools/site.css"
    files.append(File.generated(config, style.name, abs_src_path=str(style)))


def on_post_build(config: Any) -> None:
    """Have a search for `join` rank it above `join_asof`, which would win by being rarer."""
    path = Path(config.site_dir, "search/search_index.json")
    index = json.loads(path.read_text("utf-8"))
    entries = [each for each in index["docs"] if re.match(r"api/.*#", each["location"])]
    names = [re.split(r"[#.]", each["location"])[-1] for each in entries]
    starts = {name[:length] for name in names for length in range(len(name))}
    for entry, name in zip(entries, names, strict=True):
        if name in starts:
            entry["boost"] = 3 * entry.get("boost", 1)
    path.write_text(json.dumps(index), "utf-8")
