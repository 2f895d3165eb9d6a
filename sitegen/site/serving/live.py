"""Live reload for `docs serve --watch`. None of it is written into the site."""

import hashlib
import json
import secrets
import threading
from collections.abc import Callable, Iterable, Mapping
from importlib.resources import files
from typing import Protocol
from urllib.parse import unquote

from sitegen.site.serving.folder import SiteFile

PREFIX = "/.live/"  # hidden files are never served, so this cannot clash with the site
# Browsers allow six connections to a host, so an abandoned long poll must end soon.
_LONGEST_WAIT_SECONDS = 5.0


class Readable(Protocol):
    def read(self, url_path: str) -> SiteFile | None: ...


class LiveState:
    """What has changed in the site, and the latest error. Thread-safe.

    A tab reloads when its page would now be served differently, or a file that it loaded has been rewritten.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._server, self._count = secrets.token_hex(6), 0
        self._error = ""
        self._written: dict[str, int] = {}  # the count at which each file last changed
        self.preview: Readable | None = None  # it is served in place of the folder

    @property
    def revision(self) -> str:
        return f"{self._server}-{self._count}"

    def announce(self, error: str, *, written: Iterable[str] = (), preview: Readable | None = None) -> None:
        with self._changed:
            self._error, self.preview = error, preview
            self._count += 1
            self._written |= dict.fromkeys(written, self._count)
            self._changed.notify_all()

    def script(self, name: str, query: Mapping[str, str], read_page: Callable[[str], bytes]) -> bytes | None:
        """Return a file under `PREFIX`. `state.js` is a long poll for a revision other than `seen`.

        It is a script because the pages' Content-Security-Policy forbids event streams.
        """
        if name in ("live.js", "live.css"):
            return files(__package__).joinpath(name).read_bytes()
        if name != "state.js":
            return None
        count = query.get("since", "").removeprefix(f"{self._server}-")
        since = int(count) if count.isdecimal() and len(count) < 10 else 0  # else of an earlier server
        with self._changed:
            self._changed.wait_for(lambda: self.revision != query.get("seen"), _LONGEST_WAIT_SECONDS)
            written = [path for path, at in self._written.items() if at > since]
            state = {"revision": self.revision, "error": self._error, "files": written}
        state["page"] = _page_digest(read_page(unquote(query.get("page", "/"))))
        return f"sitegenLive({json.dumps(state)});".encode()


def with_live_script(page: bytes, revision: str) -> bytes:
    """Append the reload script. Browsers move it into the body, so this works with any theme."""
    data = f'data-revision="{revision}" data-page="{_page_digest(page)}"'
    return page + f'<script src="{PREFIX}live.js" {data}></script>'.encode()


def _page_digest(page: bytes) -> str:
    return hashlib.sha256(page).hexdigest()[:16]
