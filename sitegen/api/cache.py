"""Files that only ever save time. One that is missing, damaged or from other code reads as empty."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from sitegen.files import write_atomically
from sitegen.version import VERSION

Value = TypeVar("Value")

FOLDER = "sitegen-cache"
_DIGEST_LENGTH = 32


def digest(*parts: bytes) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(len(part).to_bytes(8))
        hasher.update(part)
    return hasher.hexdigest()[:_DIGEST_LENGTH]


def code_version(packages: tuple[str, ...], libraries: tuple[str, ...]) -> bytes:
    """Changes with our release, with an edit to these packages of ours, and with these libraries."""
    from importlib.util import find_spec

    root = Path(__file__).parent.parent
    sources = [path.read_bytes() for package in packages for path in sorted((root / package).rglob("*.py"))]
    # Asking for a library's version would mean importing it; reinstalling it changes its files' times.
    specs = [find_spec(library) for library in libraries]
    installed = [Path(spec.origin).stat().st_mtime_ns for spec in specs if spec and spec.origin]
    return digest(VERSION.encode(), str(installed).encode(), *sources).encode()


def load(path: Path, version: bytes, kind: type[dict[str, Value]]) -> dict[str, Value]:
    with suppress(OSError, msgspec.DecodeError):
        content = path.read_bytes()
        seal, payload = content[:_DIGEST_LENGTH], content[_DIGEST_LENGTH:]
        if seal == digest(version, payload).encode():
            return msgspec.json.decode(payload, type=kind)
    return {}


def save(path: Path, version: bytes, values: dict[str, Any]) -> None:
    payload = msgspec.json.encode(values)
    with suppress(OSError):
        write_atomically(path, digest(version, payload).encode() + payload)
