"""The type of a source that no warehouse was asked about."""

from collections.abc import Callable
from typing import Self


class AssumedType(str):
    """It reads as "table". The source may be a view, so `on_use` is called if a template depends on which."""

    _on_use: Callable[[], None]

    def __new__(cls, on_use: Callable[[], None]) -> Self:
        made = super().__new__(cls, "table")
        made._on_use = on_use
        return made

    def __str__(self) -> str:
        self._on_use()
        return "table"

    def __eq__(self, other: object) -> bool:
        return other not in ("cte", None) and str(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(str(self))

    def lower(self) -> str:
        return str(self)

    def upper(self) -> str:
        return str(self).upper()
