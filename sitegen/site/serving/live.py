"""What open tabs need to know under `docs serve --watch`. None of it is written into the site."""

import json
import secrets
import threading
from importlib.resources import files

PREFIX = "/.live/"  # the server gives out no hidden file of the site, so nothing can clash with this
# A browser allows six connections to a host, so a tab that was left must give its own back soon.
_LONGEST_WAIT_SECONDS = 5.0


class LiveState:
    """The current build of the site and the error that stands over it. Safe across threads."""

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
        """A file under `PREFIX`. `state.js` answers once the state is newer than the revision `seen`.

        It is a script, not an event stream, because the pages' security policy allows no connections.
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
    """A browser moves what follows `</html>` into the body, so any theme's page will do."""
    return page + f'<script src="{PREFIX}live.js" data-build="{build}"></script>'.encode()
