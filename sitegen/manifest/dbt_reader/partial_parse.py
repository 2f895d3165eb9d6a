"""What dbt 1 keeps in partial_parse.msgpack of the files that it parsed. It is read only if asked for."""

import hashlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec

from sitegen.yamlfile import YamlMapping


class _ParsedFile(msgspec.Struct):
    dfy: YamlMapping | None = None  # dbt's "dict from YAML", not yet rendered


class _Hash(msgspec.Struct):
    checksum: str


class _StateCheck(msgspec.Struct):
    project_hashes: dict[str, _Hash] = {}  # the SHA-256 of each package's dbt_project.yml


class _ParseCache(msgspec.Struct):
    files: dict[str, _ParsedFile] = {}  # by `package://path`
    state_check: _StateCheck = msgspec.field(default_factory=_StateCheck)


class PartialParse:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "partial_parse.msgpack"

    @cached_property
    def yaml(self) -> dict[str, YamlMapping]:
        """Each file's unrendered content, by `package://path`. Empty if dbt kept none."""
        return {key.replace("\\", "/"): file.dfy for key, file in self._content.files.items() if file.dfy}

    def is_of_project_file(self, package: str, file: Path) -> bool:
        checksum = hashlib.sha256(file.read_text("utf-8", "replace").encode()).hexdigest()
        return self._content.state_check.project_hashes.get(package) == _Hash(checksum)

    @cached_property
    def _content(self) -> _ParseCache:
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.msgpack.decode(self._path.read_bytes(), type=_ParseCache)
        return _ParseCache()
