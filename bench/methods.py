"""Finds and calls an expression's methods, so that a sweep covers a new one without an edit."""

import inspect
import warnings
from collections.abc import Callable, Collection, Mapping
from typing import Any


def method_names(owner: object) -> list[str]:
    """The public methods of an expression or one of its namespaces."""
    methods = inspect.getmembers(type(owner), inspect.isfunction)
    return [name for name, _ in methods if not name.startswith("_")]


def call(
    method: Callable[..., Any],
    given: Mapping[str, Any],
    by_name: Mapping[str, Any],
    always: Collection[str],
) -> Any:
    """Call it with `given`, and from `by_name` all else that it requires or that is in `always`.

    A KeyError says that it needs an argument of another kind, such as a function or a file.
    """
    arguments = dict(given)
    for parameter in inspect.signature(method).parameters.values():
        is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        is_needed = parameter.default is parameter.empty and not is_variadic
        if (is_needed or parameter.name in always) and parameter.name not in arguments:
            arguments[parameter.name] = by_name[parameter.name]
    if method.__name__.startswith("ewm_") and "by" not in arguments:
        arguments["alpha"] = 0.5
    if method.__name__.startswith("rolling_") and "by" in arguments:
        arguments["window_size"] = "10i"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        return method(**arguments)
