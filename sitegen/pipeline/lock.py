"""One writing command at a time for each project."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.runner.journal import state_folder


@contextmanager
def project_lock(root: Path) -> Iterator[None]:
    """The system releases it when the process ends, however that happens."""
    import filelock

    lock = filelock.FileLock(state_folder(root) / "lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise SitegenError(
            "Another sitegen command is running in this project. Wait for it to finish."
        ) from None
    try:
        yield
    finally:
        lock.release()
