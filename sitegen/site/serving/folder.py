"""Reading a site folder by URL path, and nothing outside that folder."""

import time
from dataclasses import dataclass
from pathlib import Path

INDEX = "index.html"
# `docs generate` replaces the folder with two renames, so for a moment there may be none.
_SWAP_PAUSES = (0.0, 0.01, 0.05, 0.2, 0.5)


def with_index(url_path: str) -> str:
    """A path that ends in `/` names its index page."""
    return url_path + INDEX if url_path.endswith("/") else url_path


@dataclass(frozen=True)
class SiteFile:
    name: str
    content: bytes


@dataclass(frozen=True)
class SiteFolder:
    root: Path

    @property
    def holds_site(self) -> bool:
        return (self.root / INDEX).is_file()

    def read(self, url_path: str) -> SiteFile | None:
        """Return the file at a percent-decoded URL path."""
        url_path = with_index(url_path)
        for pause in _SWAP_PAUSES:
            time.sleep(pause)
            before = self._identity()
            if (content := self._content(url_path)) is not None:
                return SiteFile(url_path.rpartition("/")[2], content)
            if before is not None and before == self._identity():
                break
        return None

    def _identity(self) -> tuple[int, int] | None:
        """Identify the folder on disk, so that `read` can retry if it was swapped during a failed lookup."""
        try:
            status = self.root.stat()
        except OSError:
            return None
        return status.st_ino, status.st_ctime_ns

    def _content(self, url_path: str) -> bytes | None:
        parts = url_path.lstrip("/").split("/")
        # Hidden files, such as a `.git` folder, are no part of the site. This also refuses `..`.
        if any(part.startswith(".") or "\\" in part for part in parts):
            return None
        try:
            root = self.root.resolve()
            path = root.joinpath(*parts).resolve()
            return path.read_bytes() if path.is_relative_to(root) and path.is_file() else None
        except (OSError, ValueError, RuntimeError):  # too long, a NUL byte, a loop of symlinks
            return None
