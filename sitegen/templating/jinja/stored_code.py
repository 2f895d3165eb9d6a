"""Compiled templates, kept between commands.

They are Python code that has left the sandbox's compiler, and anyone who can commit to a project can put a
file in its `target/`. So the cache is signed with a key that only this installation has.
"""

import marshal
import os
import secrets
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path
from types import CodeType

from sitegen.cache import Cache, digest

_KEY_BYTES = 32


class StoredCode:
    """Without a path, or where the installation is read-only, it keeps nothing."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._cache: Cache | None = None
        self._keys: set[str] = set()  # all that this process has asked for
        self._has_new = False
        self._lock = threading.Lock()

    def get(self, text: str, native: bool, compile: Callable[[], CodeType]) -> CodeType:
        cache, key = self._opened(), digest(bytes([native]), text.encode(errors="surrogatepass"))
        self._keys.add(key)
        if kept := cache.get(key):
            code: CodeType = marshal.loads(kept)
        else:
            code = compile()
            cache.put(key, marshal.dumps(code))
            self._has_new = True
        return code

    def save(self, secret_values: Sequence[str]) -> None:
        """Only if there is new code, so that a command which needs little does not drop the rest."""
        if self._cache and self._has_new:
            for key in self._keys:
                self._cache.get(key)
            self._cache.save(secret_values)
            self._has_new = False

    def _opened(self) -> Cache:
        with self._lock:
            if self._cache is None:
                key = _signing_key() if self._path else b""
                self._cache = Cache(self._path if key else None, signing_key=key)
            return self._cache


def _signing_key() -> bytes:
    """It lies beside sitegen's own bytecode, so each version of Python has its own."""
    path = Path(cache_from_source(__file__)).with_suffix(".key")
    with suppress(OSError):
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                file.write(secrets.token_bytes(_KEY_BYTES))
        if len(key := path.read_bytes()) == _KEY_BYTES:
            return key
    return b""
