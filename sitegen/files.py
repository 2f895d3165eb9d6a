"""Reading users' text and writing ours, so that a file is always wholly old or wholly new."""

import codecs
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.interrupting import interruptible

MAX_SOURCE_BYTES = 32 * 2**20
FileStamp = tuple[int, int, int]


def read_text(path: Path | str, shown_as: str) -> str:
    """A UTF-8 source file, without its BOM and with every line ending as `\\n`."""
    try:
        # pathlib and a text file each cost as much as the reading.
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            if os.fstat(file.fileno()).st_size > MAX_SOURCE_BYTES:
                raise SitegenError(f"The file is over the limit of {MAX_SOURCE_BYTES >> 20} MB.", shown_as)
            text = file.read().removeprefix(codecs.BOM_UTF8).decode()
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    except UnicodeDecodeError as error:
        raise not_utf8(error, shown_as) from None
    except OSError as error:
        raise SitegenError(f"The file cannot be read: {error.strerror}.", shown_as) from None


def not_utf8(error: UnicodeDecodeError, shown_as: str) -> SitegenError:
    if error.object.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return SitegenError("The file is UTF-16, not UTF-8.", shown_as, hint="Save it as UTF-8.")
    line = error.object.count(b"\n", 0, error.start) + 1
    cause = f"The file is not UTF-8 text (byte 0x{error.object[error.start]:02x})."
    return SitegenError(cause, shown_as, line, hint="Save it as UTF-8.")


def file_stamp(path: str | Path) -> FileStamp | None:
    """It changes when the file is written or replaced. None if there is no such file."""
    try:
        found = os.lstat(path)
    except OSError:
        return None
    return found.st_size, found.st_mtime_ns, found.st_ino


def write_atomically(path: Path, content: bytes, keeps_mode: bool = False) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        draft.write_bytes(content)
        if keeps_mode and path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_changed(files: Mapping[str, bytes]) -> None:
    """Reading is cheaper than writing, and a folder that was just made holds nothing to read."""
    is_new = {folder: _made(folder) for folder in dict.fromkeys(path.rpartition("/")[0] for path in files)}
    for path, content in interruptible(files.items()):
        if not is_new[path.rpartition("/")[0]]:
            with suppress(FileNotFoundError), open(path, "rb", buffering=0) as file:  # noqa: PTH123
                if file.read() == content:
                    continue
        with open(path, "wb") as out:  # noqa: PTH123
            out.write(content)


def _made(folder: str) -> bool:
    if os.path.isdir(folder):  # noqa: PTH112
        return False
    if os.path.isfile(folder):  # noqa: PTH113  (before dbt 1.12, a snapshot was compiled to a file there)
        os.unlink(folder)  # noqa: PTH108
    os.makedirs(folder, exist_ok=True)  # noqa: PTH103
    return True
