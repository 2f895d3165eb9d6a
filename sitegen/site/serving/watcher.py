"""Noticing that a project's files have been saved."""

import os
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event

import watchfiles

from sitegen.errors import SitegenError

_QUIET_MS = 30  # an editor's save, or a `git switch`, is over when nothing has changed for this long
_IDLE_MS = 200
# Named, since a project's folder also holds what its own build writes: databases, exports, logs.
_SOURCE_SUFFIX = re.compile(r"\.(sql|py|ya?ml|md|csv|jinja2?|j2|html|css|js|svg|png|jpe?g|gif|webp)", re.I)
_HIDDEN_SOURCES = frozenset({".dbtignore", ".env"})
_TOOLS_FOLDERS = frozenset({"node_modules", "__pycache__"})


@dataclass(frozen=True)
class WatchedPaths:
    """Files and folders to watch, and folders within them to leave alone. All are absolute."""

    watched: frozenset[Path]
    ignored: frozenset[Path]

    def folders(self) -> set[Path]:
        """Each by itself, so that what is ignored, which may be huge, costs no watches.

        A file is watched through its folder, because editors save by putting a new file in its place.
        """
        found = {path.parent for path in self.watched if path.is_file()}
        for top in self.watched:
            for folder, subfolders, _ in os.walk(top):
                found.add(Path(folder))
                subfolders[:] = [name for name in subfolders if self._may_hold_sources(Path(folder, name))]
        return found

    def concern(self, path: Path) -> bool:
        if not any(map(path.is_relative_to, self.watched)):
            return False
        is_source = bool(_SOURCE_SUFFIX.fullmatch(path.suffix)) and not path.name.startswith(".")
        return is_source or path.name in _HIDDEN_SOURCES or (path.is_dir() and self._may_hold_sources(path))

    def _may_hold_sources(self, folder: Path) -> bool:
        is_tools = folder.name in _TOOLS_FOLDERS or (folder / "pyvenv.cfg").exists()
        return not (folder.name.startswith(".") or is_tools or folder in self.ignored)


def saves(places: Callable[[], WatchedPaths], stop: Event) -> Iterator[None]:
    """Yields once it is watching, and then whenever files have changed.

    What is saved while the caller is busy is reported next, and `places` is asked again each time.
    """
    while not stop.is_set():
        folders = places().folders()
        if not folders:
            raise SitegenError("The project's folder is gone, so there is nothing left to watch.")
        # A folder may go away just as it is about to be watched.
        with suppress(FileNotFoundError), closing(_changes(places, folders, stop)) as changes:
            for _ in changes:
                if places().folders() != folders:
                    break
                yield
                if places().folders() != folders:
                    break


def _changes(
    places: Callable[[], WatchedPaths], folders: set[Path], stop: Event
) -> Generator[None, None, None]:
    batches = watchfiles.watch(
        *folders,
        watch_filter=lambda _, name: Path(name) in folders or places().concern(Path(name)),
        recursive=False,
        step=_QUIET_MS,
        rust_timeout=_IDLE_MS,
        yield_on_timeout=True,
        stop_event=stop,
        ignore_permission_denied=True,
    )
    for number, batch in enumerate(batches):
        if batch or number == 0:
            yield
