"""`docs serve`."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.site.serving.folder import SiteFolder
from sitegen.site.serving.live import LiveState
from sitegen.site.serving.server import SiteServer

_SECONDS_TO_NOTICE_SHUTDOWN = 0.1


@contextmanager
def serving(
    folder: Path, *, host: str = "127.0.0.1", port: int = 8080, live: LiveState | None = None
) -> Iterator[SiteServer]:
    """Serves a generated site from other threads until the block ends. Port 0 takes any free one.

    With `live`, pages reload as it announces builds, and the site need not exist yet.
    """
    if not (live or SiteFolder(folder).holds_site):
        hint = "Run `sitegen docs generate` first, or `sitegen docs serve --watch` to do both."
        raise SitegenError("No site has been generated here.", str(folder), hint=hint)
    with SiteServer(folder.absolute(), host, port, live) as server:
        threading.Thread(target=server.serve_forever, args=[_SECONDS_TO_NOTICE_SHUTDOWN], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
