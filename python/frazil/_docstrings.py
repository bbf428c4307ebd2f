"""For functions that have many arguments in common, which only one of them describes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

_Documented = TypeVar("_Documented", bound=Callable[..., Any])


def with_arguments_of(other: Callable[..., Any]) -> Callable[[_Documented], _Documented]:
    """Complete the "Args:" of a function or class from those of `other`.

    Its own descriptions win, and all come in the order of its signature. Both docstrings must
    end with "Examples:".
    """

    def decorate(documented: _Documented) -> _Documented:
        if documented.__doc__ is None or other.__doc__ is None:  # Under `python -OO`.
            return documented
        introduction, own, examples = _sections(documented.__doc__)
        described = _sections(other.__doc__)[1] | own
        entries = dict.fromkeys(described.get(name) for name in _parameters(documented))
        arguments = "".join(filter(None, entries))
        documented.__doc__ = f"{introduction}\n\nArgs:\n{arguments}\nExamples:\n{examples}"
        return documented

    return decorate


def _sections(docstring: str) -> tuple[str, dict[str, str], str]:
    """The text before "Args:", the lines for each argument, and the examples; all unindented."""
    margin = docstring.partition("Examples:\n")[0].rpartition("\n")[2]
    text, _, examples = docstring.replace("\n" + margin, "\n").partition("\n\nExamples:\n")
    introduction, _, arguments = text.partition("\n\nArgs:\n")
    entries: list[str] = []
    for line in arguments.splitlines():
        is_continued = line.startswith(" " * 8)
        entries.append(f"{entries.pop() if is_continued else ''}{line}\n")
    described = {
        name.strip(" *"): entry for entry in entries for name in entry.partition(":")[0].split(",")
    }
    return introduction, described, examples


def _parameters(documented: Any) -> tuple[str, ...]:
    function = vars(documented)["__init__"] if isinstance(documented, type) else documented
    # `inspect` would tell the same, but is slow to import.
    code = getattr(function, "__wrapped__", function).__code__
    return tuple(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
