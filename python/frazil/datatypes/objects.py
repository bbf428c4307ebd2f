"""How the values of Object columns serve as keys."""

from __future__ import annotations

from weakref import WeakValueDictionary


class _EqualityClass:
    """Stands for all objects that equal one another. The engine compares its address."""


_classes: WeakValueDictionary[object, _EqualityClass] = WeakValueDictionary()


def equality_class(value: object) -> object:
    """The one token for `value` and its equals, which lasts for as long as a column holds it."""
    return _classes.setdefault(value, _EqualityClass())
