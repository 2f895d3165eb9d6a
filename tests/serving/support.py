"""The real `sitegen docs serve`, and plain HTTP requests to it."""

import http.client
import os
import queue
import re
import signal
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

from tests.support import NO_TELEMETRY


class Server:
    def __init__(self, process):
        self.process = process
        self.output = ""
        self._lines = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()
        self.url = self.wait_for(r"http://\S+/")
        self.address = urlsplit(self.url).hostname, urlsplit(self.url).port

    def _read(self):
        for line in self.process.stdout:
            self._lines.put(line)
        self._lines.put(None)

    def wait_for(self, pattern):
        """The next match in what the command prints."""
        while line := self._lines.get(timeout=120):
            self.output += line
            if found := re.search(pattern, line):
                return found[0]
        raise AssertionError(f"The server ended without printing {pattern}:\n{self.output}")

    def get(self, path, method="GET", **headers):
        """The path is sent exactly as given. The response has its `.body`."""
        with closing(http.client.HTTPConnection(*self.address, timeout=30)) as connection:
            connection.request(
                method, path, headers={name.replace("_", "-"): v for name, v in headers.items()}
            )
            response = connection.getresponse()
            response.body = response.read()
            return response

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        code = self.process.wait(timeout=60)
        self.output += "".join(iter(lambda: self._lines.get(timeout=60), None))
        return code


@contextmanager
def serve(folder, *args, env=None):
    """Runs in `folder` on a free port. Ctrl-C must end it cleanly."""
    command = [
        sys.executable,
        "-m",
        "sitegen",
        "docs",
        "serve",
        "--port",
        "0",
        "--no-browser",
        *map(str, args),
    ]
    with subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | NO_TELEMETRY | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        try:
            server = Server(process)
            yield server
            assert server.interrupt() == 0, server.output
            assert "Traceback" not in server.output, server.output
        finally:
            process.kill()
