"""Copying databases and other files into a trial."""

import ctypes
import errno
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.warehouse.connection import DatabaseError
from sitegen.warehouse.duckdb.errors import in_use_error

Stamp = tuple[int, int, int] | None  # a file's size, time and inode; None when there is no file

_FICLONE = 0x40049409  # from linux/fs.h
_SQLITE_HEADER = b"SQLite format 3\0"
_SPARE_BYTES = 64 * 2**20  # for what the run itself writes
_LOG_SUFFIXES = (".wal", ".wal.checkpoint", ".wal.recovery", "-wal")  # DuckDB's, then SQLite's
_WITHOUT_A_COPY = (
    "Free some room, or use --build to build in the database itself, or --no-build to only read it."
)


def stamp(path: str | Path) -> Stamp:
    """An empty write-ahead log counts as none, since it holds no change."""
    try:
        found = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    is_empty_log = not found.st_size and str(path).endswith(_LOG_SUFFIXES)
    return None if is_empty_log else (found.st_size, found.st_mtime_ns, found.st_ino)


def database_stamps(databases: Iterable[Path]) -> dict[str, Stamp]:
    """Of each database and its write-ahead logs."""
    return {str(file): stamp(file) for path in databases for file in (path, *_logs_of(path))}


def copy_databases(copies: Mapping[Path, Path]) -> dict[str, Stamp]:
    """Copies each database that exists to its new path. Gives the stamps of the originals as copied."""
    with ExitStack() as locks:
        existing = {original: copy for original, copy in copies.items() if original.exists()}
        sqlite = {path for path in existing if not locks.enter_context(_read_lock(path)) and _is_sqlite(path)}
        stamps = database_stamps(copies)
        files: dict[Path, Path] = {}
        for original, copy in existing.items():
            if original not in sqlite:
                # Closing any handle of a file releases this process's lock on it, so the logs go first.
                files |= {
                    log: Path(f"{copy}{suffix}") for log, suffix in _logs_of(original).items() if log.exists()
                }
                files[original] = copy
        copy_files(files)
        for original in sqlite:
            _back_up_sqlite(original, copies[original])
    if database_stamps(copies) != stamps:
        raise DatabaseError("The database changed while it was being copied. Try again.")
    return stamps


def copy_files(copies: Mapping[Path, Path]) -> None:
    """Shares blocks where the file system can. Refuses before copying any bytes if they would not fit."""
    if not copies:
        return
    for copy in copies.values():
        copy.parent.mkdir(parents=True, exist_ok=True)
    folder = next(iter(copies.values())).parent
    sharing_disk = folder.stat().st_dev if _can_share_blocks(folder) else None
    # Decided without opening the originals, since closing one ends its lock.
    whole = {original for original in copies if original.stat().st_dev != sharing_disk}
    _check_room(sum(original.stat().st_size for original in whole), folder)
    try:
        for original, copy in copies.items():
            if original in whole or not _reflink(original, copy):
                shutil.copyfile(original, copy)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise SitegenError(
            f"{original.name} cannot be copied for a trial: {error.strerror}.", hint=_WITHOUT_A_COPY
        ) from None


def _can_share_blocks(folder: Path) -> bool:
    with tempfile.TemporaryDirectory(dir=folder) as probe:
        Path(probe, "original").write_bytes(b"probe")
        return _reflink(Path(probe, "original"), Path(probe, "copy"))


def _logs_of(database: Path) -> dict[Path, str]:
    """Each with its suffix. They lie beside the file itself, not beside a link to it."""
    return {Path(f"{database.resolve()}{suffix}"): suffix for suffix in _LOG_SUFFIXES}


@contextmanager
def _read_lock(path: Path) -> Iterator[bool]:
    """False for a file that DuckDB cannot open by its path alone, such as an encrypted or SQLite one."""
    import duckdb

    try:
        holder = duckdb.connect(
            path, read_only=True, config={"threads": 1, "autoinstall_known_extensions": False}
        )
    except duckdb.Error as error:
        if refusal := in_use_error(error, str(path)):
            raise refusal from None
        yield False
        return
    with holder:
        yield True


def _is_sqlite(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER


def _back_up_sqlite(original: Path, copy: Path) -> None:
    import sqlite3

    copy.parent.mkdir(parents=True, exist_ok=True)
    _check_room(original.stat().st_size, copy.parent)
    try:
        with (
            closing(sqlite3.connect(f"{original.as_uri()}?mode=ro", uri=True)) as source,
            closing(sqlite3.connect(copy)) as destination,
        ):
            source.backup(destination)
    except sqlite3.Error as error:
        raise DatabaseError(f"{original.name} cannot be copied for a trial: {error}.") from None


def _check_room(needed: int, folder: Path) -> None:
    free = shutil.disk_usage(folder).free
    if (wanted := needed + min(needed, _SPARE_BYTES)) > free:
        sizes = (
            f"With room to build in, it needs {wanted / 2**20:,.1f} MB, and {free / 2**20:,.1f} MB are free."
        )
        raise SitegenError(
            f"There is no room for the trial's copy of the data. {sizes}", hint=_WITHOUT_A_COPY
        )


def _reflink(original: Path, copy: Path) -> bool:
    """False where the system or the file system has no such copy. The standard library has no call for it."""
    if sys.platform == "darwin":
        if ctypes.CDLL(None).clonefile(bytes(original), bytes(copy), 0) == 0:
            copy.chmod(0o600)  # a clone of a read-only file is read-only
            return True
    elif sys.platform == "linux":
        import fcntl

        with suppress(OSError), original.open("rb") as source, copy.open("wb") as destination:
            fcntl.ioctl(destination, _FICLONE, source.fileno())
            return True
    return False
