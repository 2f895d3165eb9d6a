import io
import json
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests import support


def tarball(entries):
    """Values are a file's text, or (a tarfile type, a link's target)."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in entries.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, tuple):
                member.type, member.linkname = content
                archive.addfile(member)
            else:
                member.size = len(content.encode())
                archive.addfile(member, io.BytesIO(content.encode()))
    return buffer.getvalue()


def package_files(name, version="1.0.0", top=""):
    return {f"{top}dbt_project.yml": f"name: {name}\nversion: '1.0'\n", f"{top}VERSION": version}


class Hub(ThreadingHTTPServer):
    """A package hub on loopback."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.files, self.listings, self.requests, self.outages = {}, {}, [], 0

    def release(self, package, version, needs=None, dbt=(), entries=None, name=None, **listing_fields):
        owner, short = package.split("/")
        needs = [{"package": other, "version": bounds} for other, bounds in (needs or {}).items()]
        files = package_files(short, version, "top/") | {"top/packages.yml": json.dumps({"packages": needs})}
        self.files[f"/tar/{package}/v{version}"] = tarball(files | (entries or {}))
        listing = self.listings.setdefault(package, {"name": short, "namespace": owner, "versions": {}})
        listing.update(listing_fields)
        listing["versions"][version] = {
            "name": name or short,
            "packages": needs,
            "require_dbt_version": list(dbt),
            "downloads": {"tarball": f"{self.url}tar/{package}/v{version}"},
        }
        self.files[f"/api/v1/{package}.json"] = json.dumps(listing).encode()
        self.files["/api/v1/index.json"] = json.dumps(list(self.listings)).encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append((self.path, self.headers.get("Authorization")))
        body = hub.files.get(self.path)
        self.send_response(503 if hub.outages else 200 if body else 404)
        hub.outages = max(hub.outages - 1, 0)
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    with Hub() as server:
        monkeypatch.setenv("DBT_PACKAGE_HUB_URL", server.url)
        monkeypatch.setitem(support.NO_TELEMETRY, "DBT_PACKAGE_HUB_URL", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
