"""The folder that packages are installed in. Nothing but a package is ever replaced or deleted there."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from sitegen.errors import SitegenError
from sitegen.files import write_atomically
from sitegen.project.deps.presence import is_package
from sitegen.project.deps.specs import is_folder_name

_RECEIPT = ".sitegen-receipt.json"
_SCRATCH = "__sitegen"  # dbt and sitegen load no package from a folder that starts with two underscores


class Receipt(msgspec.Struct):
    """The record of the last install."""

    stamp: str = ""  # a digest of the declared and locked packages
    packages: dict[str, dict[str, str]] = {}  # each installed package's entry in the lock file


class PackageFolder:
    def __init__(self, path: Path, project_root: Path) -> None:
        self.path = Path(os.path.realpath(path))
        self._root = project_root.resolve()

    def receipt(self) -> Receipt:
        try:
            return msgspec.json.decode((self.path / _RECEIPT).read_bytes(), type=Receipt)
        except (OSError, msgspec.DecodeError):
            return Receipt()

    def save(self, receipt: Receipt) -> None:
        write_atomically(self.path / _RECEIPT, msgspec.json.encode(receipt))

    @contextmanager
    def changing(self) -> Iterator[Path]:
        """Lock the folder, and yield a scratch folder inside it, from which a rename is atomic."""
        from filelock import FileLock

        if self._root.is_relative_to(self.path):
            cause = "`packages-install-path` is the project's own folder, or one that holds it."
            raise SitegenError(cause, "dbt_project.yml", hint="Give packages a folder to themselves.")
        scratch = self.path / _SCRATCH
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if (self.path / ".sitegen-lock").is_symlink():
                (self.path / ".sitegen-lock").unlink()
            with FileLock(self.path / ".sitegen-lock"):
                _delete(scratch)
                scratch.mkdir()
                try:
                    yield scratch
                finally:
                    _delete(scratch)
        except OSError as error:
            raise SitegenError(f"Packages cannot be installed: {error.strerror}.", str(self.path)) from None

    def check_replaceable(self, name: str, local_sources: list[Path]) -> None:
        place = self.path / name
        if place.is_symlink() or not place.exists():
            return
        if not is_package(place) or any(source.is_relative_to(place) for source in local_sources):
            hint = "Move it, or set `packages-install-path` to a folder that holds nothing else."
            raise SitegenError("This is in the way, and is not an installed package.", str(place), hint=hint)

    def put(self, name: str, files: Path) -> None:
        """Move `files` into place. Call it inside `with changing()`."""
        self._set_aside(name)
        files.rename(self.path / name)

    def link(self, name: str, source: Path) -> None:
        place = self.path / name
        if Path(os.path.realpath(place)) == source:
            return
        self._set_aside(name)
        try:
            # A relative link survives when the repository is moved or mounted elsewhere.
            place.symlink_to(os.path.relpath(source, self.path), target_is_directory=True)
        except (OSError, ValueError):  # Windows allows links only to some users, and not across drives
            shutil.copytree(source, place, ignore=shutil.ignore_patterns(self.path.name, ".git", "target"))

    def remove(self, name: str, local_sources: list[Path]) -> bool:
        place = self.path / name
        if not is_folder_name(name) or not (place.is_symlink() or is_package(place)):
            return False
        if any(source.is_relative_to(place) for source in local_sources):
            return False
        self._set_aside(name)
        return True

    def _set_aside(self, name: str) -> None:
        if os.path.lexists(self.path / name):
            (self.path / name).rename(self.path / _SCRATCH / f"old-{name}")


def _delete(path: Path) -> None:
    if path.is_symlink():
        path.unlink()
    else:
        shutil.rmtree(path, ignore_errors=True)
