"""Decoding one artifact into typed values, with an error that says what is wrong with a bad file."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

import msgspec

from sitegen.errors import SitegenError

T = TypeVar("T")
MADE_BY = {
    "manifest": "dbt compile",
    "catalog": "dbt docs generate",
    "run-results": "dbt build",
    "sources": "dbt source freshness",
}
OLDEST_MANIFEST = 9  # dbt 1.5


class Metadata(msgspec.Struct):
    dbt_schema_version: str
    generated_at: datetime
    dbt_version: str | None = None
    invocation_id: str | None = None
    adapter_type: str | None = None
    project_name: str | None = None
    project_id: str | None = None


class _MetadataOnly(msgspec.Struct):
    metadata: Metadata


def decode_artifact(path: Path, kind: str, shape: type[T]) -> T:
    """Decode the file as `shape`. `kind` is the name in its schema's URL, such as "run-results"."""
    try:
        content = path.read_bytes()
    except OSError as error:
        hint = f"`{MADE_BY[kind]}` writes it, in the project's target folder."
        raise SitegenError(f"The file cannot be read: {error.strerror}.", str(path), hint=hint) from None
    try:
        _check_schema(_decode(content, _MetadataOnly).metadata, kind)
        return _decode(content, shape)
    except json.JSONDecodeError as error:
        cause, line = f"This is not valid JSON: {error.msg}.", error.lineno
    except (msgspec.ValidationError, UnicodeDecodeError, RecursionError) as error:
        cause, line = f"This is not a {kind} artifact as dbt writes one: {error}.", None
    except SitegenError as error:
        raise error.at(str(path)) from None
    raise SitegenError(cause, str(path), line, hint=f"Write it again with `{MADE_BY[kind]}`.")


def _decode(content: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(content, type=shape)
    except msgspec.ValidationError:
        raise
    except msgspec.DecodeError:
        # dbt writes YAML's `.inf` and `.nan` as Python does, which strict JSON forbids.
        return msgspec.convert(json.loads(content), shape)


def _check_schema(metadata: Metadata, kind: str) -> None:
    found = re.search(r"([\w-]+)/v(\d{1,4})\.json$", metadata.dbt_schema_version)
    if found is None or found[1] != kind:
        cause = f"This is not a {kind} artifact: its schema is '{metadata.dbt_schema_version}'."
        raise SitegenError(cause, hint=f"`{MADE_BY[kind]}` writes the right file.")
    if kind == "manifest" and int(found[2]) < OLDEST_MANIFEST:
        cause = f"dbt {metadata.dbt_version} wrote this manifest (v{found[2]}), which is too old to read."
        raise SitegenError(cause, hint="Write it again with dbt 1.5 or later.")


def unix_time(moment: datetime) -> float:
    """Convert to Unix seconds. A time without a zone is UTC, as dbt writes it."""
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
