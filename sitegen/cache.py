"""Files that only ever save time. One that is missing, damaged or from other code reads as empty."""

import hashlib
import os
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path

import msgspec

from sitegen.version import VERSION

_DIGEST_LENGTH = 32
_LIBRARIES = (
    "jinja2",
    "yaml",
    "sqlglot",
    "duckdb",
    "cmarkgfm",
    "nh3",
    "pygments",
    "pygraphviz",
    "xlsxwriter",
)


def digest(*parts: bytes) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(len(part).to_bytes(8))
        hasher.update(part)
    return hasher.hexdigest()[:_DIGEST_LENGTH]


@cache
def _code_version() -> bytes:
    """Changes with our release, with an edit to our code, and with the libraries."""
    folders = os.walk(Path(__file__).parent)
    own = sorted(f"{folder}/{name}" for folder, _, names in folders for name in names if name.endswith(".py"))
    # Asking for a library's version would mean importing it; reinstalling it changes its files' times.
    libraries = [spec.origin for spec in map(find_spec, _LIBRARIES) if spec and spec.origin]
    stamps = [(found.st_size, found.st_mtime_ns) for found in map(os.stat, own + libraries)]
    return digest(VERSION.encode(), str(stamps).encode()).encode()


class Cache:
    """Encoded values by key. Saving drops those that were not used. Without a path, it is only in memory."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._used: dict[str, bytes] = {}

    @cached_property
    def _saved(self) -> dict[str, bytes]:
        with suppress(OSError, msgspec.DecodeError):
            content = memoryview(self._path.read_bytes() if self._path else b"")
            seal, payload = content[:_DIGEST_LENGTH], content[_DIGEST_LENGTH:]
            if seal and seal == _seal(payload):
                return msgspec.msgpack.decode(payload, type=dict[str, bytes])
        return {}

    @property
    def is_empty(self) -> bool:
        return not self._saved

    def __contains__(self, key: str) -> bool:
        return key in self._used or key in self._saved

    def get(self, key: str) -> bytes | None:
        if key not in self._used and key in self._saved:
            self._used[key] = self._saved[key]
        return self._used.get(key)

    def put(self, key: str, value: bytes) -> None:
        self._used[key] = value

    def keep_all(self) -> None:
        """The next save drops nothing."""
        self._used = self._saved | self._used

    def save(self, secrets: Sequence[str] = ()) -> None:
        """A JSON value that holds one of `secrets` is left out."""
        spellings = [msgspec.json.encode(secret)[1:-1] for secret in secrets]
        kept = {
            key: value for key, value in self._used.items() if not any(map(value.__contains__, spellings))
        }
        if self._path and kept != self._saved:
            _write(self._path, msgspec.msgpack.encode(kept))
        self._saved, self._used = kept, {}


def _write(path: Path, payload: bytes) -> None:
    """Not atomic, since the seal exposes half a file. Renaming over the old one would wait for a flush."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        with path.open("xb") as file:
            file.writelines([_seal(payload), payload])


def _seal(payload: bytes | memoryview) -> bytes:
    """A checksum of the content and of our code. It guards against accidents, not tampering."""
    return digest(_code_version(), f"{len(payload)} {zlib.crc32(payload)}".encode()).encode()
