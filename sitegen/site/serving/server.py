"""A small threaded web server for one site folder."""

import errno
import gzip
import hashlib
import ipaddress
import mimetypes
import os
import socket
import socketserver
import sys
from functools import lru_cache, partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, unquote

from sitegen.errors import SitegenError
from sitegen.site.serving.folder import SiteFile, SiteFolder
from sitegen.site.serving.live import PREFIX, LiveState, with_live_script

_TEXT_TYPES = ("text/", "application/javascript", "application/json", "image/svg+xml")
_SMALLEST_TO_COMPRESS = 256
_PLAIN_PAGE = '<!doctype html><html lang="en"><title>{0}</title><main><h1>{0}</h1></main></html>'
_COMMON_HEADERS = {
    "Cache-Control": "no-cache",
    # The site's data are scripts, which any other site could otherwise load and read.
    "Cross-Origin-Resource-Policy": "same-origin",
    "Vary": "Accept-Encoding",
    "X-Content-Type-Options": "nosniff",
}


class SiteServer(socketserver.ThreadingTCPServer):
    """Binds its port when constructed. Call `serve_forever`, and use `with` to free the port."""

    daemon_threads = True
    request_queue_size = socket.SOMAXCONN
    allow_reuse_address = os.name != "nt"  # on Windows it would let two servers share a port

    def __init__(self, root: Path, host: str, port: int, live: LiveState | None = None) -> None:
        self.folder = SiteFolder(root)
        self.host = host
        self.live = live
        # Python's own table: the system's may call a script `text/plain`, which browsers refuse.
        self.media_types = mimetypes.MimeTypes()
        self.compress = lru_cache(maxsize=64)(partial(gzip.compress, compresslevel=6, mtime=0))
        try:
            self.address_family, address = _address(host, port)
            super().__init__(address, _Handler)
        except (OSError, UnicodeError) as error:
            raise _cannot_listen(error, host, port) from None
        self.bound_to = ipaddress.ip_address(self.socket.getsockname()[0])

    @property
    def url(self) -> str:
        host = "localhost" if self.bound_to.is_unspecified else self.host
        return f"http://{f'[{host}]' if ':' in host else host}:{self.server_address[1]}/"

    def answers_to(self, host_header: str) -> bool:
        """Whether to accept this Host header. On loopback only local names pass, to stop DNS rebinding."""
        name = _host_name(host_header)
        local = name in ("localhost", self.host.lower()) or name.endswith(".localhost") or _is_loopback(name)
        return local or not self.bound_to.is_loopback

    def handle_error(
        self, request: socket.socket | tuple[bytes, socket.socket], client_address: tuple[str, int]
    ) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # browsers hang up all the time
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: SiteServer
    protocol_version = "HTTP/1.1"
    timeout = 120
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        if not self.server.answers_to(self.headers.get("Host", "")):
            self._send(HTTPStatus.FORBIDDEN, _plain_page("This server answers only to localhost"))
            return
        quoted, _, query = self.path.partition("?")
        path, live = unquote(quoted), self.server.live
        # It is read before the page: if a save happens in between, the tab hears of it.
        revision = live.revision if live else None
        if found := self._live_file(path, query) or self._read(path):
            self._send(HTTPStatus.OK, found, revision)
        elif not path.endswith("/") and self._read(f"{path}/"):
            location = f"./{quote(path.rpartition('/')[2])}/"
            self._reply(HTTPStatus.FOUND, {"Location": location}, b"")
        else:
            self._send(HTTPStatus.NOT_FOUND, self._not_found(), revision)

    do_HEAD = do_GET

    def _read(self, path: str) -> SiteFile | None:
        preview = self.server.live and self.server.live.preview
        return (preview or self.server.folder).read(path)

    def _not_found(self) -> SiteFile:
        if not self.server.folder.read("/"):
            return _plain_page("The site has not been generated yet")
        return self.server.folder.read("/404.html") or _plain_page("Not found")

    def _live_file(self, path: str, query: str) -> SiteFile | None:
        if not (self.server.live and path.startswith(PREFIX)):
            return None
        name = path.removeprefix(PREFIX)
        content = self.server.live.script(
            name, dict(parse_qsl(query)), lambda page: (self._read(page) or self._not_found()).content
        )
        return None if content is None else SiteFile(name, content)

    def _send(self, status: HTTPStatus, file: SiteFile, revision: str | None = None) -> None:
        media_type = self.server.media_types.guess_type(f"/{file.name}")[0] or "application/octet-stream"
        is_text = media_type.startswith(_TEXT_TYPES)
        body = (
            with_live_script(file.content, revision)
            if revision and media_type == "text/html"
            else file.content
        )
        headers = {"Content-Type": f"{media_type}; charset=utf-8" if is_text else media_type}
        if status == HTTPStatus.OK:
            # By content, so that a file which was generated again unchanged is not sent again.
            tag = f'"{hashlib.sha256(body).hexdigest()[:24]}"'
            headers["ETag"] = f"W/{tag}"
            if {tag, "*"} & {known.removeprefix("W/") for known in self._listed("If-None-Match")}:
                self._reply(HTTPStatus.NOT_MODIFIED, headers, None)
                return
        if is_text and len(body) >= _SMALLEST_TO_COMPRESS and self._accepts_gzip():
            body = self.server.compress(body)
            headers["Content-Encoding"] = "gzip"
        self._reply(status, headers, body)

    def _reply(self, status: HTTPStatus, headers: dict[str, str], body: bytes | None) -> None:
        self.send_response(status)
        for name, value in (_COMMON_HEADERS | headers).items():
            self.send_header(name, value)
        if body is not None:
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if body and self.command != "HEAD":
            self.wfile.write(body)

    def _listed(self, header: str) -> list[str]:
        return self.headers.get(header, "").replace(" ", "").split(",")

    def _accepts_gzip(self) -> bool:
        codings = (entry.lower().partition(";q=") for entry in self._listed("Accept-Encoding"))
        return any(name == "gzip" and (not weight or weight.strip("0.")) for name, _, weight in codings)

    def version_string(self) -> str:
        return "sitegen"

    def log_message(self, format: str, *args: object) -> None:
        """Do not log requests: they would bury the output of `--watch`."""


def _plain_page(title: str) -> SiteFile:
    return SiteFile("page.html", _PLAIN_PAGE.format(title).encode())


def _address(host: str, port: int) -> tuple[socket.AddressFamily, Any]:
    """Resolve the address to bind, preferring IPv4, which every client tries."""
    found = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
    family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return family, address


def _host_name(header: str) -> str:
    """`[::1]:8080` is `::1`; `LocalHost.:8080` is `localhost`."""
    header = header.strip().lower()
    return header[1:].partition("]")[0] if header.startswith("[") else header.partition(":")[0].rstrip(".")


def _is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def _cannot_listen(error: OSError | UnicodeError, host: str, port: int) -> SitegenError:
    another_port = "Choose another with --port, or take any free one with --port 0."
    if isinstance(error, UnicodeError | socket.gaierror) or error.errno == errno.EADDRNOTAVAIL:
        hint = "Use --host 127.0.0.1 for this machine alone, or --host 0.0.0.0 for the whole network."
        return SitegenError(f"'{host}' is not an address of this machine.", hint=hint)
    if error.errno == errno.EADDRINUSE:
        cause = f"Port {port} is already in use, perhaps by another `sitegen docs serve`."
        return SitegenError(cause, hint=another_port)
    return SitegenError(f"Port {port} cannot be opened: {error.strerror}.", hint=another_port)
