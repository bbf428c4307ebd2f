"""The types that store each distinct string once."""

from __future__ import annotations

import enum
import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Self

from frazil import _core
from frazil._keywords import check_type
from frazil.datatypes.base import DataType, PolarsDataType, parameter
from frazil.datatypes.scalar import UInt8, UInt16, UInt32

if TYPE_CHECKING:
    from frazil.series import Series


def _to_series(labels: _core.Labels) -> Series:
    from frazil.series import Series  # noqa: PLC0415

    return Series._wrap(labels.to_series())


class Categories:
    """A growing set of labels, which Categorical types of the same name and namespace share."""

    def __init__(
        self, name: str | None = None, namespace: str = "", physical: PolarsDataType = UInt32
    ) -> None:
        if physical not in (UInt8, UInt16, UInt32):
            raise TypeError(f"`physical` must be UInt8, UInt16 or UInt32, not {physical!r}")
        self._identity: tuple[str, str, DataType] = (name or "", namespace, physical.base_type()())

    @property
    def _labels(self) -> _core.Labels:
        # Only columns keep the labels alive, so that they are freed with the last one.
        return _core.Labels.named(*self._identity)

    @staticmethod
    def random(namespace: str = "", physical: PolarsDataType = UInt32) -> Categories:
        """A new set, under a name that no other has."""
        return Categories(os.urandom(16).hex(), namespace, physical)

    def name(self) -> str:
        """The name of the set."""
        return self._identity[0]

    def namespace(self) -> str:
        """The namespace of the set."""
        return self._identity[1]

    def physical(self) -> DataType:
        """The type of the codes."""
        return self._identity[2]

    def is_global(self) -> bool:
        """Whether this is the set that `Categorical()` uses."""
        return self._identity == ("", "", UInt32)

    def to_series(self) -> Series:
        """The labels so far, in the order of their codes. A code that is free has a null."""
        return _to_series(self._labels).alias(self.name())

    def to_dict(self) -> dict[str, int]:
        """The code of each label."""
        return {label: code for code, label in enumerate(self) if label is not None}

    def __getitem__(self, key: str | int) -> Any:
        labels = self.to_series()
        if isinstance(key, str):
            if (code := labels.index_of(key)) is None:
                raise KeyError(key)
            return code
        if not 0 <= key < len(labels):
            raise IndexError(f"category index out of range: {key}")
        return labels[key]

    def __contains__(self, key: object) -> bool:
        labels = self.to_series()
        return key in labels if isinstance(key, str) else key in range(len(labels))

    def __iter__(self) -> Iterator[str]:
        return iter(self.to_series())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Categories) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __reduce__(self) -> tuple[Any, ...]:
        return Categories, self._identity

    def __repr__(self) -> str:
        name, namespace, physical = self._identity
        if namespace or physical != UInt32:
            return f'Categories(name="{name}", namespace="{namespace}", physical=pl.{physical})'
        return f'Categories("{name}")' if name else "Categories()"


class Categorical(DataType):
    """Strings stored as codes in a set of `categories` that grows as needed. Orders lexically.

    It saves memory where few strings repeat often. If they are all known beforehand, use `Enum`.

    Args:
        categories: A `Categories`, or the name of one. The default is the global set.

    Examples:
        >>> sizes = pl.Series("size", ["small", "large", "small"], dtype=pl.Categorical)
        >>> sizes.sort().to_list()
        ['large', 'small', 'small']
        >>> sizes.cast(pl.Categorical("sizes")).dtype
        Categorical(Categories("sizes"))
    """

    _python_type = "builtins.str"

    def __init__(self, categories: Categories | str | None = None) -> None:
        if not isinstance(categories, Categories):
            check_type("categories", categories or "", str)
            categories = Categories(categories)
        self.categories: Categories = categories

    @property
    def _labels(self) -> _core.Labels:
        return self.categories._labels

    @classmethod
    def _from_labels(cls, labels: _core.Labels) -> Self:
        return cls(Categories(labels.name(), labels.namespace(), labels.physical()))

    def _parameters(self) -> tuple[Categories]:
        return (self.categories,)

    def __repr__(self) -> str:
        return "Categorical" if self.categories.is_global() else f"Categorical({self.categories})"


class Enum(DataType):
    """Strings out of a fixed list, which also gives their order."""

    _python_type = "builtins.str"

    def __init__(self, categories: Iterable[str] | type[enum.Enum] | None) -> None:
        categories = () if categories is None else categories
        labels = [label.value if isinstance(label, enum.Enum) else label for label in categories]
        if not all(isinstance(label, str) for label in labels):
            raise TypeError("the categories of an Enum must be strings, and none may be null")
        if len(set(labels)) < len(labels):
            raise ValueError("the categories of an Enum must be unique")
        self._labels = _core.Labels.frozen(labels)

    @classmethod
    def _from_labels(cls, labels: _core.Labels) -> Self:
        self = cls.__new__(cls)
        self._labels = labels
        return self

    @parameter
    def categories(self) -> Series:
        """The labels, in order."""
        return _to_series(self._labels)

    def _parameters(self) -> tuple[list[str]]:
        return (self._labels.to_series().to_list(),)

    def __repr__(self) -> str:
        return f"Enum(categories={self._parameters()[0]!r})"
