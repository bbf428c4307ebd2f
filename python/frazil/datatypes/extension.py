"""Users' own types: a name and metadata on a storage type, as Arrow has them."""

from __future__ import annotations

from typing import Any, Self

from frazil import _core
from frazil.datatypes.base import DataType, DataTypeClass, PolarsDataType
from frazil.exceptions import ComputeError


class BaseExtension(DataType):
    """The base of extension types. `register_extension_type` makes frames return a subclass."""

    _family = "extension"

    def __init__(self, name: str, storage: PolarsDataType, metadata: str | None = None) -> None:
        self._name = name
        self._storage = storage
        self._metadata = metadata

    @classmethod
    def ext_from_params(cls, name: str, storage: PolarsDataType, metadata: str | None) -> Self:
        """The type with these parts, whatever the subclass' own constructor takes."""
        self = cls.__new__(cls)
        BaseExtension.__init__(self, name, storage, metadata)
        return self

    def ext_name(self) -> str:
        """The name that Arrow knows the type by."""
        return self._name

    def ext_storage(self) -> PolarsDataType:
        """The type that holds the values."""
        return self._storage

    def ext_metadata(self) -> str | None:
        """The type's parameters, as text."""
        return self._metadata

    def _parameters(self) -> tuple[str, PolarsDataType, str | None]:
        return self.ext_name(), self.ext_storage(), self.ext_metadata()

    def __eq__(self, other: object) -> bool:
        if isinstance(other, DataTypeClass):
            return isinstance(self, other)
        return isinstance(other, BaseExtension) and self._parameters() == other._parameters()

    def __hash__(self) -> int:
        return hash(self.ext_name())

    def __reduce__(self) -> tuple[Any, ...]:
        return self.ext_from_params, self._parameters()

    def __repr__(self) -> str:
        shown = (repr(part) for part in self._parameters() if part is not None)
        return f"{type(self).__name__}({', '.join(shown)})"


class Extension(BaseExtension):
    """An extension type for which no class is registered."""


_registered: dict[str, type[BaseExtension] | str] = {}


def register_extension_type(
    ext_name: str, ext_class: type[BaseExtension] | None = None, *, as_storage: bool = False
) -> None:
    """Have types of this name be of `ext_class`; or, `as_storage`, be read as their storage."""
    if as_storage != (ext_class is None):
        raise ValueError("exactly one of `ext_class` and `as_storage` must be given")
    if ext_class is not None and not issubclass(ext_class, BaseExtension):
        raise TypeError(f"`ext_class` must derive from BaseExtension, which {ext_class} does not")
    if ext_name in _registered:
        raise ComputeError(f"attempted to register duplicate extension type {ext_name!r}")
    _registered[ext_name] = ext_class or "storage"
    _core.set_read_as_storage(ext_name, as_storage)


def unregister_extension_type(ext_name: str) -> None:
    """Undo `register_extension_type`."""
    del _registered[ext_name]
    _core.set_read_as_storage(ext_name, False)


def get_extension_type(ext_name: str) -> type[BaseExtension] | str | None:
    """What is registered under this name: a class, "storage", or None."""
    return _registered.get(ext_name)


def make_extension(name: str, storage: DataType, metadata: str | None) -> BaseExtension:
    """The type with these parts, of the class that is registered for it."""
    found = _registered.get(name, Extension)
    return (Extension if isinstance(found, str) else found).ext_from_params(name, storage, metadata)
