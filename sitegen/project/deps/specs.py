"""Parsing the entries of packages.yml, dependencies.yml and package-lock.yml."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sitegen.errors import SitegenError, did_you_mean
from sitegen.files import read_text
from sitegen.git import without_credentials
from sitegen.manifest.typed_mapping import JsonObject
from sitegen.project.deps.versions import parse_range
from sitegen.yamlfile import YamlMapping, line_of, parse_mapping

Render = Callable[[Any], Any]

# The keys of each kind of entry, with the defaults that dbt fills in before it hashes one.
KINDS: dict[str, JsonObject] = {
    "package": {"version": None, "install_prerelease": False},
    "git": {"revision": None, "warn-unpinned": None, "subdirectory": None},
    "tarball": {},
    "local": {},
}
_FOLDER_NAME = re.compile(r"(?!__)\w[\w.-]{0,200}")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


@dataclass(frozen=True)
class Spec:
    """One entry. `written` is as the file has it; `values` is rendered, and so may hold secrets."""

    kind: str
    values: JsonObject
    written: JsonObject
    file: str
    line: int = 0

    @property
    def address(self) -> str:
        return str(self.values[self.kind])

    @property
    def label(self) -> str:
        return without_credentials(self.address)

    @property
    def key(self) -> tuple[str, ...]:
        """Identifies the package: two entries with the same key mean the same one."""
        if self.kind == "git":
            return self.kind, self.address.removesuffix(".git"), self.text("subdirectory").strip("/")
        return self.kind, str(Path(self.address)) if self.kind == "local" else self.address

    @property
    def versions(self) -> list[str]:
        version = self.values["version"]
        return [str(bound) for bound in (version if isinstance(version, list) else [version])]

    def text(self, field: str) -> str:
        return "" if self.values.get(field) is None else str(self.values[field])

    def error(self, cause: str, hint: str | None = None) -> SitegenError:
        return SitegenError(without_credentials(cause), self.file, self.line or None, hint)


def declaring_file(folder: Path) -> Path:
    packages, dependencies = folder / "packages.yml", folder / "dependencies.yml"
    if "packages" not in read_mapping(dependencies, dependencies.name):
        return packages
    if "packages" in read_mapping(packages, packages.name):
        cause = "Both packages.yml and dependencies.yml have a `packages` list."
        raise SitegenError(cause, dependencies.name, hint="Keep one of them.")
    return dependencies


def read_mapping(path: Path, shown_as: str) -> YamlMapping:
    return parse_mapping(read_text(path, shown_as), shown_as) if path.exists() else {}


def declared_specs(folder: Path, render: Render, owner: str = "") -> list[Spec]:
    """Read the folder's package file. `owner` names the folder's package in error messages."""
    path = declaring_file(folder)
    shown_as = f"{owner}/{path.name}" if owner else path.name
    content = read_mapping(path, shown_as)
    if content and "packages" not in content:
        key = next(iter(content))
        hint = did_you_mean(str(key), ["packages"]) or "List the packages under `packages:`."
        raise SitegenError(f"'{key}' is not a key of this file.", shown_as, line_of(content, key), hint)
    return parse_specs(content, render, shown_as)


def parse_specs(content: YamlMapping, render: Render, file: str) -> list[Spec]:
    line = line_of(content, "packages") or None
    try:
        entries = content.get("packages") or []
        if isinstance(entries, str):
            entries = render(entries)
        if not isinstance(entries, list):
            raise SitegenError("`packages` must be a list, with `- ` before each entry.")
        return [_spec(entry, render, file) for entry in entries if entry is not None]
    except SitegenError as error:
        raise error.at(file, line) from None


def _spec(written: Any, render: Render, file: str) -> Spec:
    line = line_of(written)
    kinds = [kind for kind in KINDS if isinstance(written, dict) and kind in written]
    if isinstance(written, dict) and "private" in written:
        hint = "Use `git:` with the repository's address."
        raise SitegenError("`private:` packages are not supported.", line=line, hint=hint)
    if len(kinds) != 1:
        cause = "Each entry needs exactly one of `package:`, `git:`, `tarball:` and `local:`."
        raise SitegenError(cause, line=line)
    values = {str(key).replace("install-", "install_"): value for key, value in render(written).items()}
    spec = Spec(kinds[0], values, written, file, line)
    _check_keys(spec)
    _check_values(spec)
    return spec


def _check_keys(spec: Spec) -> None:
    known = [spec.kind, "name", *KINDS[spec.kind]]
    for key, value in spec.values.items():
        if key not in known:
            hint = did_you_mean(key, known) or f"It takes: {', '.join(known)}."
            raise spec.error(f"A `{spec.kind}:` entry has no key '{key}'.", hint)
        items = value if key == "version" and isinstance(value, list) else [value]
        if not all(isinstance(item, str | int | float | None) and "\0" not in str(item) for item in items):
            raise spec.error(f"`{key}` must be plain text.", "Put quotes around it.")


def _check_values(spec: Spec) -> None:
    if not spec.text(spec.kind).strip():
        raise spec.error(f"`{spec.kind}` is empty.")
    if spec.kind == "tarball" and not spec.text("name"):
        raise spec.error("A `tarball:` entry needs a `name`, for the folder that it goes into.")
    if spec.text("name"):
        folder_name(spec.text("name"), spec)
    if spec.kind != "package":
        return
    if not _HUB_NAME.fullmatch(spec.address):
        raise spec.error(f"'{spec.address}' is not a hub package's name.", "It looks like `owner/name`.")
    if not spec.values.get("version"):
        raise spec.error(f"{spec.address} needs a `version`.", "For example: ['>=1.0.0', '<2.0.0']")
    try:
        parse_range(spec.versions)
    except SitegenError as error:
        raise error.at(spec.file, line_of(spec.written, "version")) from None


def is_folder_name(name: object) -> bool:
    return isinstance(name, str) and bool(_FOLDER_NAME.fullmatch(name))


def folder_name(name: object, spec: Spec) -> str:
    """Check that a name is safe to use as a folder's. It comes from an untrusted file or server."""
    if not is_folder_name(name):
        raise spec.error(f"{spec.label} is named {name!r}, which cannot be the name of a package.")
    return str(name)


def project_name(folder: Path, spec: Spec, render: Render) -> str:
    if not (folder / "dbt_project.yml").is_file():
        hint = "If the package lies in a folder of the repository, name that as `subdirectory`."
        raise spec.error(f"{spec.label} has no dbt_project.yml.", hint if spec.kind == "git" else None)
    project = read_mapping(folder / "dbt_project.yml", f"{spec.label}/dbt_project.yml")
    return folder_name(render(project.get("name")), spec)
