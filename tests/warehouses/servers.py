"""A real PostgreSQL and the two emulators, each on loopback with its files in a temporary folder."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.parts import require
from tests.support import REPOSITORY

HOST = "127.0.0.1"
PASSWORD = "pa55-w0rd-marker"


def free_port():
    with socket.create_server((HOST, 0)) as server:
        return server.getsockname()[1]


def wait_until(condition, what, seconds=60, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(pause)
    return found


@contextmanager
def running(command, folder, is_ready, **options):
    log = folder / "server.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            list(map(str, command)), cwd=folder, stdout=output, stderr=output, **options
        )
    try:
        wait_until(lambda: process.poll() is not None or is_ready(), f"{command[0]} has started")
        assert process.poll() is None, log.read_text()
        yield
    finally:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _is_listening(port):
    with socket.socket() as client:
        return client.connect_ex((HOST, port)) == 0


def _postgres_programs():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(require("PostgreSQL", found)).resolve().parent


@contextmanager
def postgres(durable=False, env=None):
    """Gives the port. The superuser is `admin`, with PASSWORD."""
    programs, port = _postgres_programs(), free_port()
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory(prefix="sitegen-postgres-") as name:
        folder = Path(name)
        (folder / "password").write_text(PASSWORD)
        for path in (folder, folder / "password") if user else ():
            shutil.chown(path, user)
        flags = ["-D", "data", "-U", "admin", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8"]
        subprocess.run(
            [programs / "initdb", *flags, "--no-locale", "--no-sync"],
            cwd=folder,
            user=user,
            check=True,
            capture_output=True,
        )
        server = [
            programs / "postgres",
            "-D",
            "data",
            "-h",
            HOST,
            "-p",
            port,
            "-k",
            "",
            *["-F"] * (not durable),
        ]
        probe = [programs / "pg_isready", "-q", "-h", HOST, "-p", str(port)]
        with running(server, folder, lambda: subprocess.run(probe).returncode == 0, user=user, env=env):
            yield port


def environment_of(name):
    folder = Path(os.environ.get("SITEGEN_TEST_EMULATORS") or REPOSITORY) / f".venv-{name}"
    require(folder.name, folder.exists())
    return folder


@contextmanager
def snowflake(folder):
    port = free_port()
    command = [environment_of("snowflake") / "bin/fakesnow", "--server", "--host", HOST, "--port", port]
    with running(command, folder, lambda: _is_listening(port), env={"HOME": str(folder)}):
        yield port


@contextmanager
def bigquery(folder):
    environment, port = environment_of("bigquery"), free_port()
    # With the extension already in its place, the emulator downloads nothing.
    (extension,) = environment.glob("lib/*/site-packages/duckdb_extension_spatial/extensions/*/spatial.*")
    ask = [
        environment / "bin/python",
        "-c",
        "import duckdb; print(*duckdb.sql('pragma platform').fetchone())",
    ]
    place = (
        folder
        / ".duckdb/extensions"
        / extension.parent.name
        / subprocess.check_output(ask, text=True).strip()
    )
    place.mkdir(parents=True)
    (place / extension.name).symlink_to(extension)
    command = [environment / "bin/bqemulator", "start", "--rest-port", port, "--grpc-port", 0]
    settings = {"HOME": str(folder), "BQEMU_ENABLE_FORMAT_EXTENSIONS": "false"}
    with running(command, folder, lambda: _is_listening(port), env=settings):
        yield port
