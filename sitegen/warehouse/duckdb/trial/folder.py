"""A trial's folder: which of the user's files have a stand-in there, and whether those are still current."""

import glob
import os
import re
import shutil
import threading
import uuid
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Self

import msgspec

from sitegen.files import write_atomically
from sitegen.warehouse.duckdb.paths import canonical, is_glob, reaches
from sitegen.warehouse.duckdb.profile import DuckDBProfile, is_remote
from sitegen.warehouse.duckdb.trial.copying import Stamp, copy_databases, copy_files, database_stamps, stamp

_RECORD_FILE = "trial.json"
_LARGEST_UNMERGED_LOG = 64 * 2**20  # bytes; each later reader replays it


class _TrialRecord(msgspec.Struct, kw_only=True):
    id: str
    databases: list[str]  # the profile's files
    stamps: dict[str, Stamp]  # of each original, when the trial took its place
    redirected: set[str]  # canonical paths of the files and folders that have a stand-in
    is_first_build: bool  # no database existed, and no other file has needed a stand-in
    has_side_effects: bool = False


class DuckDBTrial:
    """The folder mirrors the project: `shop.duckdb` has its stand-in at `project/shop.duckdb`."""

    def __init__(self, folder: Path, root: Path, profile: DuckDBProfile, record: _TrialRecord) -> None:
        self.folder = folder
        self.runs_python = False
        self.clock: datetime | None = None  # what `now()` gives, where it stands still
        self._root, self._profile, self._record = root, profile, record
        self._writable = [path for path, is_writable in profile.database_files().items() if is_writable]
        self._created: set[str] = set()  # in place, by a first build
        self._lock = threading.RLock()
        self._allows_unmerged_log = False

    @classmethod
    def begin(cls, folder: Path, root: Path, profile: DuckDBProfile) -> Self:
        """Replaces any earlier trial with fresh copies of the databases that the profile may write to."""
        discard(folder)
        write_atomically(folder / ".gitignore", b"*\n")
        folder.chmod(0o700)  # the originals may be private
        databases = profile.database_files()
        stamps = database_stamps(databases)
        record = _TrialRecord(
            id=uuid.uuid4().hex[:12],
            databases=list(map(str, databases)),
            stamps=stamps,
            redirected=set(),
            is_first_build=not any(stamps.values()),
        )
        trial = cls(folder, root, profile, record)
        try:
            trial._copy_databases(trial._writable)
        except BaseException:
            discard(folder)
            raise
        return trial

    @classmethod
    def current(cls, folder: Path, root: Path, profile: DuckDBProfile) -> Self | None:
        """The last trial, unless an original has changed since or a copy is gone."""
        try:
            record = msgspec.json.decode((folder / _RECORD_FILE).read_bytes(), type=_TrialRecord)
        except (OSError, ValueError):
            return None
        databases, trial = profile.database_files(), cls(folder, root, profile, record)
        is_same = record.databases == list(map(str, databases)) and trial.are_originals_unchanged
        has_copies = all(Path(trial.database(str(path))).exists() for path in trial._writable)
        return trial if is_same and has_copies else None

    @property
    def are_originals_unchanged(self) -> bool:
        return {path: stamp(path) for path in self._record.stamps} == self._record.stamps

    @property
    def id(self) -> str:
        return self._record.id

    @property
    def is_first_build(self) -> bool:
        return self._record.is_first_build

    @property
    def has_side_effects(self) -> bool:
        return self._record.has_side_effects

    def note_side_effects(self) -> None:
        self._record.has_side_effects = True
        self._save()

    def allow_unmerged_log(self) -> None:
        self._allows_unmerged_log = True

    @property
    def skips_checkpoint(self) -> bool:
        """A checkpoint writes a whole block for each table: for small tables, ten times their log."""
        if not self._allows_unmerged_log or self.runs_python or self.is_first_build:
            return False
        logs = (stamp(f"{self._stand_in(canonical(str(path)))}.wal") for path in self._writable)
        return sum(log[0] for log in logs if log) <= _LARGEST_UNMERGED_LOG

    def keep_apart(self, clock: datetime) -> None:
        """For a comparison: even with no database to copy, it creates no file in the project."""
        self._record.is_first_build, self.clock = False, clock

    @property
    def scratch(self) -> Path:
        """For spill files, logs and other temporary files."""
        (self.folder / "scratch").mkdir(exist_ok=True)
        return self.folder / "scratch"

    @property
    def has_redirected_files(self) -> bool:
        return self.redirected_count > len(self._writable)

    @property
    def redirected_count(self) -> int:
        return len(self._record.redirected)

    def move_into_place(self) -> bool:
        if any(path.exists() for path in self._writable):
            return False
        for original in self._writable:
            copy, place = self._stand_in(canonical(str(original))), original.resolve()
            place.parent.mkdir(parents=True, exist_ok=True)
            for suffix in ("", ".wal"):
                if os.path.exists(copy + suffix):  # noqa: PTH110
                    # By way of a draft, since a move to another disk is a copy that can be cut short.
                    draft = shutil.move(copy + suffix, place.with_name(f".{place.name}.draft"))
                    Path(draft).rename(f"{place}{suffix}")
        discard(self.folder)
        return True

    # From the paths that SQL names to those that DuckDB is given

    def database(self, path: str) -> str:
        """Where to open a database. The stand-in has the file's name, from which DuckDB takes its own."""
        place = canonical(path)
        if place not in self._record.redirected:
            return path
        stand_in = Path(self._stand_in(place))
        if stand_in.name == Path(path).name:
            return str(stand_in)
        link = self.folder / "links" / Path(path).name  # as the original is a link
        if not link.is_symlink():
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(stand_in)
        return str(link)

    def for_attaching(self, path: str) -> str:
        """Where to open, for writing, a database that the project attaches by itself."""
        place = canonical(path)
        with self._lock:
            if place not in self._record.redirected and place not in self._created:
                if self._may_create(place):
                    return path
                self._record.is_first_build = False
                self._copy_databases([Path(place)])
            return self.database(path)

    def for_writing(self, path: str) -> str:
        """Where to write a file or a folder of files. A folder is copied first, as it may be added to."""
        place = canonical(path)
        with self._lock:
            if self._may_create(place):
                return path
            if not self._has_stand_in(place):
                self._copy_files(file for file in _files_under(place) if not self._is_in_trial(file))
                self._redirect([place])
            stand_in = self._stand_in(place)
            if is_remote(place) or Path(place).parent.is_dir():  # else it fails here as it would in place
                Path(stand_in).parent.mkdir(parents=True, exist_ok=True)
            return stand_in

    def for_reading(self, path: str) -> str:
        """Where to read a file, a folder or a glob, so that the reader sees what the trial has written."""
        with self._lock:
            for folder in dict.fromkeys([Path.cwd(), self._profile.base_dir]):
                place = canonical(path, folder)
                if self._has_stand_in(place) or self._copy_glob_matches(place):
                    return self._stand_in(place)
            return path

    def is_redirected(self, path: str) -> bool:
        return self._has_stand_in(canonical(path))

    def _copy_glob_matches(self, place: str) -> bool:
        """Where a glob or a folder covers both stand-ins and originals, the originals join the trial."""
        if is_remote(place) or not (is_glob(place) or os.path.isdir(place)):  # noqa: PTH112
            return False
        pattern = place if is_glob(place) else f"{place}/**"
        is_folder = {each: Path(self._stand_in(each)).is_dir() for each in self._data_files()}
        if not any(reaches(pattern, each, is_folder[each]) for each in is_folder):
            return False
        matches = filter(os.path.isfile, glob.iglob(pattern, recursive=True))  # noqa: PTH207
        originals = [file for file in matches if not self._is_in_trial(file)]
        self._copy_files(originals)
        self._redirect(originals)
        return True

    def _data_files(self) -> set[str]:
        return self._record.redirected - {canonical(path) for path in self._record.databases}

    def _may_create(self, place: str) -> bool:
        """A first build creates new files in place, and may then write to those again."""
        if not self._created.isdisjoint(_with_parents(place)):
            return True
        is_free = not (is_remote(place) or os.path.lexists(place) or self._has_stand_in(place))
        if is_free and self._record.is_first_build and not self.runs_python:
            self._created.add(place)
        return place in self._created

    def _has_stand_in(self, place: str) -> bool:
        return not self._record.redirected.isdisjoint(_with_parents(place))

    def _is_in_trial(self, file: str) -> bool:
        """Whether the file has a stand-in already, or is one."""
        return self._has_stand_in(file) or Path(file).is_relative_to(self.folder)

    def _stand_in(self, place: str) -> str:
        if is_remote(place):
            inner = ["remote", *re.findall(r"[^/:]*[^/:.][^/:]*", place)]
        elif Path(place).is_relative_to(self._root):
            inner = ["project", *Path(place).relative_to(self._root).parts]
        else:
            inner = ["elsewhere", *place.replace(":", "").split("/")]
        return self.folder.joinpath(*inner).as_posix()

    def _copy_databases(self, paths: Sequence[Path]) -> None:
        copies = {path: Path(self._stand_in(canonical(str(path)))) for path in paths}
        for copy in copies.values():
            copy.parent.mkdir(parents=True, exist_ok=True)
        self._record.stamps |= copy_databases(copies)
        self._record.redirected.update(canonical(str(path)) for path in paths)
        self._save()

    def _copy_files(self, files: Iterable[str]) -> None:
        copy_files({Path(file): Path(self._stand_in(file)) for file in files})

    def _redirect(self, places: Sequence[str]) -> None:
        self._record.is_first_build = False  # in place, the project would have changed these
        self._record.redirected.update(places)
        self._record.stamps |= {place: stamp(place) for place in places if not is_remote(place)}
        self._save()

    def _save(self) -> None:
        write_atomically(self.folder / _RECORD_FILE, msgspec.json.encode(self._record))


def discard(folder: Path) -> None:
    (folder / _RECORD_FILE).unlink(missing_ok=True)  # first, so that half a trial is never current
    if folder.exists():
        shutil.rmtree(folder)


def _with_parents(place: str) -> list[str]:
    parts = place.split("/")
    return ["/".join(parts[:length]) for length in range(1, len(parts) + 1)]


def _files_under(place: str) -> Iterable[str]:
    return (f"{PurePosixPath(folder)}/{name}" for folder, _, names in os.walk(place) for name in names)
