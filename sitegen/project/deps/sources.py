"""Where packages come from: the hub, git, a tarball or a local folder."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sitegen.errors import SitegenError
from sitegen.progress import Progress
from sitegen.project.deps.archive import unpack
from sitegen.project.deps.checkout import check_out
from sitegen.project.deps.download import download
from sitegen.project.deps.hub import Hub
from sitegen.project.deps.presence import local_folder, package_specs
from sitegen.project.deps.specs import Render, Spec, folder_name, parse_specs, project_name


class Fetched(NamedTuple):
    name: str
    folder: Path
    commit: str = ""


class Sources:
    """Fetches each package at most once, into `scratch`."""

    def __init__(self, root: Path, scratch: Path, render: Render, hub: Hub, progress: Progress) -> None:
        self._root, self._scratch, self._render = root, scratch, render
        self._hub, self._progress = hub, progress
        self._fetched: dict[tuple[str, ...], Fetched] = {}

    def pin(self, specs: list[Spec]) -> Spec:
        """Choose the lock file's entry for a package, given all the entries that request it."""
        first = specs[0]
        if first.kind == "package":
            version = self._hub.newest(specs)
            release = self._hub.release(_pinned(first, version=version))
            return _pinned(first, version=version, name=folder_name(release.name, first))
        if first.kind != "git":
            return _pinned(first, name=self.fetch(first).name)
        fetched = self._fetch_agreed_revision(specs)
        pin = _pinned(
            first, name=fetched.name, revision=fetched.commit, subdirectory=first.text("subdirectory")
        )
        self._fetched[_identity(pin)] = fetched
        return pin

    def needs(self, pin: Spec) -> list[Spec]:
        if pin.kind != "package":
            return package_specs(pin, self.fetch(pin).folder, self._root, self._render)
        content = {"packages": self._hub.release(pin).packages}
        return parse_specs(content, lambda value: value, f"{pin.address} {pin.versions[0]}")

    def fetch(self, spec: Spec) -> Fetched:
        if _identity(spec) not in self._fetched:
            try:
                self._fetched[_identity(spec)] = self._fetch(spec)
            except SitegenError as error:
                raise error.at(spec.file, spec.line) from None
        return self._fetched[_identity(spec)]

    def _fetch(self, spec: Spec) -> Fetched:
        if spec.kind == "local":
            folder = local_folder(spec, self._root)
            return Fetched(project_name(folder, spec, self._render), folder)
        scratch = Path(tempfile.mkdtemp(dir=self._scratch))
        if spec.kind == "git":
            folder, commit = check_out(spec, self._root, scratch)
            return Fetched(project_name(folder, spec, self._render), folder, commit)
        if spec.kind == "tarball":
            return Fetched(spec.text("name"), unpack(download(spec.address), scratch / "files"))
        release = self._hub.release(spec)
        folder = unpack(download(release.downloads.tarball), scratch / "files")
        return Fetched(folder_name(release.name, spec), folder)

    def _fetch_agreed_revision(self, specs: list[Spec]) -> Fetched:
        pinned = [spec for spec in specs if spec.text("revision")] or specs[:1]
        first, revision = pinned[0], pinned[0].text("revision") or "HEAD"
        is_new = _identity(first) not in self._fetched
        if len({self.fetch(spec).commit for spec in pinned}) > 1:
            wishes = "; ".join(f"{spec.file} wants {spec.text('revision')}" for spec in pinned)
            raise first.error(f"{first.label} is needed at different revisions: {wishes}.")
        if (
            is_new
            and revision in ("HEAD", "main", "master")
            and first.values.get("warn-unpinned") is not False
        ):
            self._progress.warn(
                f"{first.label} follows {revision}, which moves. Give a tag as its `revision`."
            )
        return self.fetch(first)


def _identity(spec: Spec) -> tuple[str, ...]:
    return *spec.key, spec.text("version"), spec.text("revision")


def _pinned(spec: Spec, **fields: str) -> Spec:
    given = {key: value for key, value in fields.items() if value}
    address = spec.written[spec.kind] if spec.kind in ("git", "tarball") else spec.address
    return replace(spec, values={spec.kind: spec.address} | given, written={spec.kind: address} | given)
