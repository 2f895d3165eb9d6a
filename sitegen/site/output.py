"""Replacing the site's folder atomically.

The new site is written beside the old one, and the two are swapped in one step. The site lists its own files;
anything else in the folder (`CNAME`, `.git`) is carried over untouched.
"""

import ctypes
import errno
import filecmp
import glob
import os
import secrets
import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from sitegen.errors import SitegenError

LEDGER = ".sitegen-files"
_FOUND_IN_NEW_FOLDERS = {".git", ".gitignore", ".gitkeep", ".nojekyll", ".DS_Store", "CNAME"}
_ELSEWHERE = "Move it away, or give --output a new or empty folder."


def check_output(folder: Path) -> None:
    """Refuse a folder that is not new, empty or an earlier sitegen site."""
    real = Path(os.path.realpath(folder))
    with _as_user_error(folder):
        if not os.path.lexists(real):
            return
        if not real.is_dir():
            raise SitegenError("The site cannot go here: this is not a folder.", str(folder), hint=_ELSEWHERE)
        if Path.cwd().is_relative_to(real) or os.path.ismount(real):
            cause = "The site cannot replace the working folder or a mount point."
            raise SitegenError(
                cause, str(folder), hint=f"Name a folder inside it, such as {folder / 'site'}."
            )
        others = sorted({path.name for path in real.iterdir()} - _FOUND_IN_NEW_FOLDERS)
        if others and LEDGER not in others:
            cause = f"This folder holds files that sitegen did not write, such as {others[0]}."
            raise SitegenError(cause, str(folder), hint=_ELSEWHERE)


def own_files(folder: Path) -> list[str]:
    """The paths of the files that sitegen wrote there, with its list of them."""
    ledger = folder / LEDGER
    return [LEDGER, *ledger.read_text("utf-8", "replace").split("\n")[:-1]] if ledger.is_file() else []


@dataclass
class Draft:
    folder: Path
    paths: set[str] = field(default_factory=set)

    def expect(self, paths: Collection[str]) -> None:
        """Register these files and create their folders. The caller must then write them all."""
        self.paths.update(paths)
        for subfolder in sorted(_folders_of(paths)):
            (self.folder / subfolder).mkdir(exist_ok=True)


@contextmanager
def replacing(folder: Path) -> Iterator[Draft]:
    """Yield a draft folder, which replaces `folder` unless an exception is raised."""
    real = Path(os.path.realpath(folder))
    draft = Draft(real.with_name(f".{real.name}.sitegen-draft-{secrets.token_hex(4)}"))
    with _as_user_error(folder):
        _remove_leftovers(real, draft.folder)
        check_output(folder)
        try:
            draft.folder.mkdir(parents=True)
            yield draft
            (draft.folder / LEDGER).write_bytes("".join(f"{path}\n" for path in sorted(draft.paths)).encode())
            if real.exists():
                _carry_over_others_files(real, draft.folder)
                _exchange(draft.folder, real)
            else:
                draft.folder.rename(real)
        finally:
            shutil.rmtree(draft.folder, ignore_errors=True)


def link_or_copy(source: str | Path, destination: str | Path) -> None:
    try:
        os.link(source, destination)
    except FileExistsError:
        raise
    except OSError:  # some file systems have no hard links
        shutil.copy2(source, destination)


@contextmanager
def _as_user_error(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"The site cannot be written: {error.strerror or error}."
        raise SitegenError(cause, str(folder), hint="What was there before is unchanged.") from None


def _folders_of(paths: Collection[str]) -> set[str]:
    folders = {path.rpartition("/")[0] for path in paths} - {""}
    return folders | _folders_of(folders) if folders else folders


def _remove_leftovers(folder: Path, draft: Path) -> None:
    aside = _aside(folder)
    if aside.is_dir() and not folder.exists():
        aside.rename(folder)
    for leftover in [*folder.parent.glob(f".{glob.escape(folder.name)}.sitegen-draft-*"), aside]:
        if leftover.is_dir() and not leftover.is_symlink():
            # Renamed first, so that a run that is still alive fails rather than publishing half a site.
            leftover.rename(draft)
            shutil.rmtree(draft)


def _carry_over_others_files(folder: Path, draft: Path) -> None:
    ours = set(own_files(folder))
    our_folders = _folders_of(ours)
    shutil.copymode(folder, draft)
    waiting = [""]
    while waiting:
        prefix = waiting.pop()
        for found in list(os.scandir(folder / prefix)):
            path = prefix + found.name
            if path in our_folders and found.is_dir(follow_symlinks=False):
                waiting.append(f"{path}/")
            elif path not in ours or not found.is_file(follow_symlinks=False):
                _carry_over(folder / path, draft / path)


def _carry_over(source: Path, destination: Path) -> None:
    is_folder = source.is_dir() and not source.is_symlink()
    if destination.exists() and not (is_folder and destination.is_dir()):
        if not source.is_symlink() and filecmp.cmp(source, destination, shallow=False):
            return
        cause = "The site needs this name, but sitegen did not write what is there."
        raise SitegenError(cause, str(source), hint=_ELSEWHERE)
    destination.parent.mkdir(parents=True, exist_ok=True)
    if source.is_symlink():
        destination.symlink_to(source.readlink())
    elif is_folder:
        destination.mkdir(exist_ok=True)
        for child in source.iterdir():
            _carry_over(child, destination / child.name)
        shutil.copymode(source, destination)
    else:
        link_or_copy(source, destination)


def _aside(folder: Path) -> Path:
    return folder.with_name(f".{folder.name}.sitegen-old")


def _exchange(draft: Path, folder: Path) -> None:
    if _exchange_atomically(draft, folder):
        return
    aside = folder.rename(_aside(folder))
    try:
        draft.rename(folder)
    except BaseException:
        aside.rename(folder)
        raise
    aside.rename(draft)


def _exchange_atomically(first: Path, second: Path) -> bool:
    """Swap two folders with one system call. Return False if the system does not support that."""
    if sys.platform == "win32":
        return False
    libc = ctypes.CDLL(None, use_errno=True)
    working_folder, exchange = -100, 2  # AT_FDCWD; RENAME_EXCHANGE on Linux and RENAME_SWAP on macOS
    if hasattr(libc, "renameat2"):
        failed = libc.renameat2(working_folder, bytes(first), working_folder, bytes(second), exchange)
    elif hasattr(libc, "renamex_np"):
        failed = libc.renamex_np(bytes(first), bytes(second), exchange)
    else:
        return False
    code = ctypes.get_errno()
    if failed and code not in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP):
        raise OSError(code, os.strerror(code))
    return not failed
