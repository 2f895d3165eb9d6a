"""Watching a project's files for changes."""

import os
import re
import time
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event

import watchfiles

_QUIET_MS = 15  # an editor's save, or a `git switch`, is over when nothing has changed for this long
# An allow-list, because a build also writes into the project's folder: databases, exports, logs.
_SOURCE_SUFFIX = re.compile(
    r"\.(sql|py|ya?ml|md|csv|jinja2?|j2|html|css|js|po|svg|png|jpe?g|gif|webp|avif|ico|woff2?|[ot]tf)", re.I
)
_HIDDEN_SOURCES = frozenset({".dbtignore", ".env"})
_TOOLS_FOLDERS = frozenset({"node_modules", "__pycache__"})


@dataclass(frozen=True)
class WatchedPaths:
    """Absolute paths of the files and folders to watch, and of folders within them to ignore."""

    watched: frozenset[Path]
    ignored: frozenset[Path]

    def folders(self) -> set[Path]:
        """List every folder to watch. Watches are not recursive, so ignored folders cost nothing.

        A file is watched through its folder, because editors save by replacing the file. So is a folder that
        is gone for now.
        """
        found = {path.parent for path in self.watched if not path.is_dir() and path.parent.is_dir()}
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


class Watcher:
    """Changes made while the caller is busy are reported next. It starts no thread. Close it when done."""

    def __init__(self, places: WatchedPaths, stop: Event) -> None:
        self._stop, self._folders = stop, set[Path]()
        self._batches: Generator[set[tuple[watchfiles.Change, str]], None, None] | None = None
        self._places, self._has_changes = places, False
        self._watch_folders()

    def close(self) -> None:
        if self._batches:
            self._batches.close()

    def follow(self, places: WatchedPaths) -> None:
        if places != self._places:
            self._places = places
            if places.folders() != self._folders:
                self._watch_folders()

    def has_changes(self, seconds: float = 0) -> bool:
        """Waits up to that long for one. It always takes a few milliseconds."""
        until = time.monotonic() + seconds
        while not (self._has_changes or self._stop.is_set()):
            self._poll()
            if time.monotonic() >= until:
                break
        return self._has_changes

    def take_changes(self) -> bool:
        """Waits until files have changed, which at the start they all have. False once told to stop."""
        self.has_changes(float("inf"))
        self._has_changes = False
        return not self._stop.is_set()

    def _poll(self) -> None:
        assert self._batches
        batch = next(self._batches, set())
        self._has_changes |= bool(batch)
        # A removed folder's watch goes with it, even if a new folder takes its name.
        paths = [(change, Path(name)) for change, name in batch]
        if any(
            path in self._folders and change == watchfiles.Change.deleted for change, path in paths
        ) or any(path not in self._folders and path.is_dir() for _, path in paths):
            self._watch_folders()

    def _watch_folders(self) -> None:
        """It counts as a change, since one may be missed before the new watches are in place."""
        while True:
            self.close()
            folders = self._folders = self._places.folders()
            self._batches = watchfiles.watch(
                *folders,
                watch_filter=lambda _, name: Path(name) in self._folders or self._places.concern(Path(name)),
                recursive=False,
                step=_QUIET_MS,
                rust_timeout=_QUIET_MS,
                yield_on_timeout=True,
                stop_event=self._stop,
                ignore_permission_denied=True,
            )
            with suppress(FileNotFoundError):  # a folder may go away just as it is about to be watched
                next(self._batches, None)
                if self._places.folders() == folders:
                    break
        self._has_changes = True
