"""Telling which of a project's files have been saved, without reading them all."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sitegen.cache import digest
from sitegen.project.settings.project import Project

_SUFFIXES = (".sql", ".py", ".js", ".csv", ".yml", ".yaml")
# A file can be saved twice within one tick of a file system's clock, of which this is the longest.
_TICK_NANOSECONDS = 2 * 10**9


class FileStamps(NamedTuple):
    """Both are by the file's location."""

    stamps: dict[str, tuple[int, int, int, int]]
    digests: dict[str, str]  # of the files whose stamp is too recent to rely on

    def saved_since(self, earlier: "FileStamps") -> set[str]:
        """Also those that were added or removed."""
        saved = {location for location, _ in self.stamps.items() ^ earlier.stamps.items()}
        return saved | {location for location, seen in earlier.digests.items() if seen != _digest(location)}


def stamp_files(project: Project) -> FileStamps:
    """Of the files that declare nodes, macros or settings. Call it before any of them is read."""
    stamps, digests, recent = {}, {}, time.time_ns() - _TICK_NANOSECONDS
    for location in _locations(project):
        with suppress(OSError):
            found = os.stat(location)  # noqa: PTH116  (pathlib costs more than the call)
            stamps[location] = found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino
            if found.st_mtime_ns > recent:
                digests[location] = _digest(location)
    return FileStamps(stamps, digests)


def _locations(project: Project) -> Iterator[str]:
    for package in project.packages:
        yield from map(str, package.root.glob("*.yml"))
        yield from (file.location for file in package.files(package.all_folders, *_SUFFIXES))


def _digest(location: str) -> str:
    with suppress(OSError):
        return digest(Path(location).read_bytes())
    return ""
