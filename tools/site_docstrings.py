"""Turns a Google-style docstring into Markdown for the site."""

import re
import textwrap

_SECTION = re.compile(r"^(Args|Returns|Yields|Raises|Notes?|Examples?):\n((?: +.*\n|\n)*)", re.M)
_ITEM = re.compile(r"^([*\w, .]+):(.*\n(?: +.*\n|\n)*)", re.M)
_SESSION = re.compile(r"((?:^>>> .*\n(?:.+\n)*\n*)+)", re.M)
_CODE_SPAN = re.compile(r"(``.+?``|`[^`]+`)")
_MANUAL_PAGE = re.compile(r"\bdocs/([\w-]+\.md)(#[\w-]+)?")


def _escaped(words: str) -> str:
    words = re.sub(r"[\\*\[\]{}]|\b_", r"\\\g<0>", words)
    words = words.replace("&", "&amp;").replace("<", "&lt;")
    return _MANUAL_PAGE.sub(r"[\1](../\1\2)", words)


def _prose(text: str) -> str:
    """Backticks and indented blocks are a docstring's only markup, so the rest stays text."""
    paragraphs = []
    for paragraph in re.split(r"\n{2,}", text.strip("\n")):
        parts = _CODE_SPAN.split(paragraph)
        parts[::2] = map(_escaped, parts[::2])
        paragraphs.append(paragraph if paragraph.startswith("    ") else "".join(parts))
    return "\n\n".join(paragraphs)


def _prose_and_sessions(text: str) -> str:
    parts = _SESSION.split(text)
    parts[::2] = map(_prose, parts[::2])
    # Printed tables would fill the search index with noise.
    parts[1::2] = (
        f'````{{.pycon data-search-exclude=""}}\n{part.strip().replace("<BLANKLINE>", "")}\n````'
        for part in parts[1::2]
    )
    return "\n\n".join(filter(None, parts))


def _definitions(text: str) -> str:
    def definition(item: re.Match[str]) -> str:
        names = ", ".join(f"`{name.strip()}`" for name in item[1].split(","))
        return f"{names}\n:   {_prose(' '.join(item[2].split()))}\n\n"

    parts, end = [], 0
    for item in _ITEM.finditer(text):
        parts += [_prose(text[end : item.start()]), definition(item)]
        end = item.end()
    return "\n\n".join(filter(None, [*parts, _prose(text[end:])]))


def markdown(docstring: str) -> str:
    """Arguments become a list of definitions, and examples blocks of code."""
    first, *sections = _SECTION.split(docstring + "\n")
    parts = [_prose_and_sessions(first)]
    for title, body, after in zip(sections[::3], sections[1::3], sections[2::3], strict=True):
        render = _definitions if title in ("Args", "Raises") else _prose_and_sessions
        label = "Arguments" if title == "Args" else title
        parts += [f"{label}\n{{.section}}", render(textwrap.dedent(body))]
        parts.append(_prose_and_sessions(after))
    return "\n\n".join(filter(None, parts))
