"""package-lock.yml, read and written as dbt does, so that either tool honours the other's."""

import hashlib
import json
from pathlib import Path
from typing import NamedTuple

import yaml

from sitegen.files import write_atomically
from sitegen.manifest.typed_mapping import JsonObject
from sitegen.project.deps.specs import KINDS, Render, Spec, parse_specs, read_mapping
from sitegen.secrecy import mask_secrets

LOCK_FILE = "package-lock.yml"


class Lock(NamedTuple):
    pins: list[Spec]  # each names one version or commit
    declared_hash: str | None


class _IndentedLists(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


def read_lock(root: Path, render: Render) -> Lock:
    content = read_mapping(root / LOCK_FILE, LOCK_FILE)
    return Lock(parse_specs(content, render, LOCK_FILE), content.get("sha1_hash"))


def write_lock(root: Path, pins: list[Spec], declared: list[Spec]) -> None:
    content = {"packages": [lock_entry(pin) for pin in pins], "sha1_hash": declared_hash(declared)}
    write_atomically(root / LOCK_FILE, yaml.dump(content, Dumper=_IndentedLists).encode())


def lock_entry(pin: Spec) -> dict[str, str]:
    """Return the pin as the lock file holds it. URLs stay unrendered, to keep out `env_var` tokens."""
    return {key: mask_secrets(str(value)) for key, value in pin.written.items()}


def declared_hash(declared: list[Spec]) -> str:
    entries = sorted(json.dumps(_as_dbt_holds_it(spec), sort_keys=True) for spec in declared)
    return hashlib.sha1("\n".join(entries).encode(), usedforsecurity=False).hexdigest()


def _as_dbt_holds_it(spec: Spec) -> JsonObject:
    entry = KINDS[spec.kind] | spec.values | {"unrendered": spec.written}
    if entry.get("name") is None:
        entry.pop("name", None)
    return entry
