"""A binder that is opened only for what an earlier comparison has not asked it."""

from collections.abc import Callable
from functools import cached_property

import msgspec

from sitegen.cache import Cache, digest
from sitegen.manifest.binding import Binder, Binding, EmptyTable, KnowsFunction

_DECODER = msgspec.json.Decoder(Binding)


class CachedBinder:
    def __init__(
        self, open_binder: Callable[[KnowsFunction], Binder], may_exist: KnowsFunction, cache: Cache
    ) -> None:
        self._open, self._may_exist, self._cache = open_binder, may_exist, cache
        self._functions_asked = 0

    @cached_property
    def _binder(self) -> Binder:
        return self._open(self._ask)

    def _ask(self, name: str) -> bool:
        self._functions_asked += 1
        return self._may_exist(name)

    def bind(self, sql: str, tables: tuple[EmptyTable, ...]) -> Binding:
        """An answer that rests on which functions the project defines is not kept."""
        key, asked = digest(msgspec.json.encode([sql, tables])), self._functions_asked
        if kept := self._cache.get(key):
            return _DECODER.decode(kept)
        binding = self._binder.bind(sql, tables)
        if self._functions_asked == asked:
            self._cache.put(key, msgspec.json.encode(binding))
        return binding

    def type_name(self, written: str) -> str:
        key = f"type {written}"
        if written and key not in self._cache:
            self._cache.put(key, self._binder.type_name(written).encode())
        return (self._cache.get(key) or b"").decode()

    def close(self) -> None:
        if "_binder" in vars(self):
            self._binder.close()
