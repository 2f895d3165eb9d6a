"""A proxy in front of an emulator. It shows what the official client sent, and fills the emulator's gaps."""

import gzip
import json
import re
import ssl
import threading
from contextlib import closing, contextmanager, suppress
from functools import partial
from http.client import HTTPConnection, HTTPSConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.warehouses.servers import HOST


class Request(NamedTuple):
    path: str
    headers: dict
    body: object  # decoded where it is JSON

    @property
    def holder(self):
        """The mapping that holds the SQL, and its key there."""
        body = self.body if isinstance(self.body, dict) else {}
        return (
            (body, "sqlText")
            if "sqlText" in body
            else (body.get("configuration", {}).get("query", {}), "query")
        )

    @property
    def sql(self):
        mapping, key = self.holder
        return mapping.get(key, "")


class Tap(ThreadingHTTPServer):
    def __init__(self, upstream, gaps, keystore):
        """With the server's `keystore`, a file of its key and certificate, both sides use TLS."""
        super().__init__((HOST, 0), _Handler)
        self.connect, self.port = partial(HTTPConnection, HOST, upstream), self.server_address[1]
        if keystore:
            serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            serving.load_cert_chain(keystore)
            self.socket = serving.wrap_socket(self.socket, server_side=True)
            trusting = ssl.create_default_context(cafile=keystore)
            self.connect = partial(HTTPSConnection, HOST, upstream, context=trusting)
        self.gaps = gaps  # like `instead`, for every test
        self.reset()

    def reset(self):
        self.requests = []
        self.instead = {}  # a pattern, and the SQL that the emulator gets for a statement that matches it
        self.answer = lambda request: None  # may give (status, JSON), and headers, in place of the emulator

    def sent(self, pattern):
        return [request for request in self.requests if re.search(pattern, request.sql, re.S)]

    def handle_error(self, request, client_address):
        """A client that was interrupted hangs up."""


@contextmanager
def tapped(upstream, gaps=(), keystore=None):
    with Tap(upstream, dict(gaps), keystore) as tap:
        threading.Thread(target=tap.serve_forever, daemon=True).start()
        yield tap
        tap.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def handle_request(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Content-Encoding") == "gzip":
            body = gzip.decompress(body)
        headers = {
            k: v for k, v in self.headers.items() if k.lower() not in ("content-encoding", "content-length")
        }
        request = Request(self.path, headers, _decoded(body))
        self.server.requests.append(request)
        if answer := self.server.answer(request):
            status, content, *own = answer
            return self.reply(
                status, {"Content-Type": "application/json"} | dict(*own), json.dumps(content).encode()
            )
        with closing(self.server.connect()) as emulator:
            emulator.request(self.command, self.path, self.rewritten(request, body), headers)
            response = emulator.getresponse()
            return self.reply(response.status, dict(response.getheaders()), response.read())

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = handle_request

    def rewritten(self, request, body):
        for pattern, sql in (*self.server.instead.items(), *self.server.gaps.items()):
            if match := re.search(pattern, request.sql, re.S):
                copy = request._replace(body=_decoded(body))
                mapping, key = copy.holder
                mapping[key] = match.expand(sql)
                return json.dumps(copy.body).encode()
        return body

    def reply(self, status, headers, body):
        self.send_response_only(status)
        for name, value in headers.items():
            if name.lower() not in ("content-length", "transfer-encoding"):
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def _decoded(body):
    with suppress(ValueError):
        return json.loads(body)
    return body
