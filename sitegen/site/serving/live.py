"""Live reload for `docs serve --watch`. None of it is written into the site."""

import json
import secrets
import threading
from importlib.resources import files

PREFIX = "/.live/"  # hidden files are never served, so this cannot clash with the site
# Browsers allow six connections to a host, so an abandoned long poll must end soon.
_LONGEST_WAIT_SECONDS = 5.0


class LiveState:
    """The site's current build and the latest error. Thread-safe."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._build = self._revision = secrets.token_hex(6)
        self._error = ""

    @property
    def build(self) -> str:
        return self._build

    def announce(self, *, rebuilt: bool, error: str) -> None:
        with self._changed:
            self._revision = secrets.token_hex(6)
            self._build = self._revision if rebuilt else self._build
            self._error = error
            self._changed.notify_all()

    def script(self, name: str, seen: str) -> bytes | None:
        """Return a file under `PREFIX`. `state.js` is a long poll for a revision other than `seen`.

        It is a script because the pages' Content-Security-Policy forbids event streams.
        """
        if name in ("live.js", "live.css"):
            return files(__package__).joinpath(name).read_bytes()
        if name != "state.js":
            return None
        with self._changed:
            self._changed.wait_for(lambda: self._revision != seen, _LONGEST_WAIT_SECONDS)
            state = {"build": self._build, "revision": self._revision, "error": self._error}
        return f"sitegenLive({json.dumps(state)});".encode()


def with_live_script(page: bytes, build: str) -> bytes:
    """Append the reload script. Browsers move it into the body, so this works with any theme."""
    return page + f'<script src="{PREFIX}live.js" data-build="{build}"></script>'.encode()
