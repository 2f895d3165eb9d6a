"""Unpacking an untrusted tarball. Only plain files and folders are created, so no link can escape."""

import io
import posixpath
import shutil
import tarfile
import zlib
from pathlib import Path, PureWindowsPath

from sitegen.errors import SitegenError

MAX_UNPACKED_BYTES = 2**30
MAX_ENTRIES = 100_000


def unpack(content: bytes, folder: Path) -> Path:
    """Unpack into `folder`, and return the folder that holds the package's dbt_project.yml."""
    folder.mkdir()
    try:
        with tarfile.open(fileobj=io.BytesIO(content)) as archive:
            for name, member in _files(archive).items():
                _write(archive, member, folder / name)
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise SitegenError(f"This is not a whole tar archive ({str(error).splitlines()[0]})") from None
    except OSError as error:
        raise SitegenError(f"The archive cannot be unpacked: {error.strerror or error}.") from None
    projects = [*folder.glob("dbt_project.yml")] or [*folder.glob("*/dbt_project.yml")]
    if len(projects) != 1:
        raise SitegenError("The archive must hold one folder with a dbt_project.yml in it.")
    return projects[0].parent


def _files(archive: tarfile.TarFile) -> dict[str, tarfile.TarInfo]:
    """List the files to write. A link to one becomes a copy; other links and devices are left out."""
    files: dict[str, tarfile.TarInfo] = {}
    links: dict[str, str] = {}
    size = 0
    for count, member in enumerate(archive, 1):
        size += member.size
        _check_limits(count, size)
        name = _inner_path(member.name)
        if member.isfile():
            files[name] = member
        elif member.issym() or member.islnk():
            start = posixpath.dirname(name) if member.issym() else ""
            links[name] = posixpath.normpath(posixpath.join(start, member.linkname))
    copies = {name: files[target] for name, target in links.items() if target in files}
    _check_limits(0, size + sum(member.size for member in copies.values()))
    return copies | files


def _check_limits(entries: int, size: int) -> None:
    if entries > MAX_ENTRIES or size > MAX_UNPACKED_BYTES:
        limits = f"{MAX_ENTRIES:,} entries and {MAX_UNPACKED_BYTES >> 20:,} MB"
        raise SitegenError(f"The archive is over the limit of {limits}.")


def _inner_path(name: str) -> str:
    path = PureWindowsPath(name)  # it understands both kinds of slash, and drive letters
    if path.anchor or ".." in path.parts or "\0" in name:
        raise SitegenError(f"The archive's entry {name!r} lies outside the package.")
    return path.as_posix()


def _write(archive: tarfile.TarFile, member: tarfile.TarInfo, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with archive.extractfile(member) or io.BytesIO() as source, path.open("wb") as file:
        shutil.copyfileobj(source, file)
