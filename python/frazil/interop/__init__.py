"""To and from other libraries' objects. Each library is imported only when it is needed."""

import sys


def is_from(module: str, value: object, *classes: str) -> bool:
    """Whether `value` is of one of a module's classes, which needs no import to find out."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, n) for n in classes))
