"""A dict whose known keys are also typed attributes.

dbt lets a project add keys of its own to a node's config and to the flags. Templates, manifest.json and
fingerprints see those keys, their order, and whether a key is missing or null. A dict keeps all of
that; the attributes let mypy check the keys that sitegen itself reads.
"""

from collections.abc import Mapping
from typing import Any, Generic, Self, TypeVar

T = TypeVar("T")
JsonObject = dict[str, Any]


class TypedMapping(JsonObject):
    """Subclasses declare each known key as a `Key`. Values are not validated here."""

    __slots__ = ()

    def __or__(self, other: Mapping[str, object]) -> Self:  # type: ignore[override]
        return type(self)({**self, **other})


class Key(Generic[T]):
    """Reads and writes the key with the attribute's name. A missing or null key reads as `default`."""

    __slots__ = ("_default", "_name")

    def __init__(self, default: T) -> None:
        self._default = default

    def __set_name__(self, owner: type[TypedMapping], name: str) -> None:
        self._name = name

    def __get__(self, mapping: TypedMapping, owner: type[TypedMapping]) -> T:
        value: T | None = mapping.get(self._name)
        return self._default if value is None else value

    def __set__(self, mapping: TypedMapping, value: T) -> None:
        mapping[self._name] = value
