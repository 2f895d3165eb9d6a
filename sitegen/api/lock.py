"""One writing command at a time for each project."""

from collections.abc import Iterator
from contextlib import contextmanager

from sitegen.api.options import Options
from sitegen.errors import SitegenError
from sitegen.project.settings.locate import find_project_root
from sitegen.runner.journal import state_folder


@contextmanager
def project_lock(options: Options) -> Iterator[None]:
    """The system releases it when the process ends, however that happens."""
    import filelock

    lock = filelock.FileLock(state_folder(find_project_root(options.project_dir)) / "lock")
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
