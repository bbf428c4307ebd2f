"""For functions with many keywords, all of which go to other code as one dict."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])


def forwarded_to(
    work: Callable[..., Any], /, *leading: object, notes_given: bool = False, **options: object
) -> Callable[[_Function], _Function]:
    """Make a function that has only a signature and a docstring call `work`.

    The call is `work(*leading, keywords, **options)`. `keywords` is a new dict with the value of
    every parameter, `self` too, in the order of the signature. With `notes_given`, its "_given"
    has the names of those that the caller passed by keyword.
    """

    def decorate(declared: _Function) -> _Function:
        # `inspect` would tell the same, but is slow to import.
        code = declared.__code__
        positional = code.co_varnames[: code.co_argcount]
        defaults = dict.fromkeys(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
        defaults.update(zip(positional[::-1], (declared.__defaults__ or ())[::-1], strict=False))
        defaults.update(declared.__kwdefaults__ or {})

        @functools.wraps(declared)
        def call(*args: Any, **kwargs: Any) -> Any:
            declared(*args, **kwargs)  # Raises for arguments that do not fit the signature.
            keywords = defaults | kwargs
            for position, value in enumerate(args):
                keywords[positional[position]] = value
            if notes_given:
                keywords["_given"] = tuple(kwargs)
            return work(*leading, keywords, **options)

        return cast(_Function, call)

    return decorate
