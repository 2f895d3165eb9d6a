"""Projects on disk, and the real `sitegen` command run on them."""

import json
import os
import subprocess
import sys
import textwrap
from hashlib import sha256
from pathlib import Path

import duckdb

REPOSITORY = Path(__file__).parent.parent
PROJECT_FILE = "name: shop\nversion: '1.0'\nprofile: shop\n"
PROFILES = "shop:\n  target: dev\n  outputs:\n    dev: {type: duckdb, path: db.duckdb, threads: 2}\n"
TRIAL_DATABASE = "target/sitegen-trial/shop+dev/project/db.duckdb"
OWN_FOLDERS = ("target", "logs", ".sitegen")
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "DBT_PACKAGE_HUB_URL": "none:",
    "DBT_DISABLE_VERSION_CHECK": "true",
}


def _dedented(text):
    """From Python 3.14, `dedent` would turn a blank CRLF line into LF."""
    return text if "\r\n" in text else textwrap.dedent(text)


class Project:
    def __init__(self, root):
        self.root = Path(root)

    def write(self, files):
        """Text is dedented, bytes are written as they are, and None deletes the file."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content if isinstance(content, bytes) else _dedented(content).encode())
        return self

    def run(self, *args, code=0, env=None, command=(sys.executable, "-m", "sitegen")):
        """Run a command and check its exit code (None: any). `.output` is stdout then stderr."""
        done = subprocess.run(
            [*command, *map(str, args)],
            cwd=self.root,
            env=os.environ | NO_TELEMETRY | (env or {}),
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        done.output = done.stdout + done.stderr
        assert "Traceback (most recent" not in done.output, done.output
        assert code is None or done.returncode == code, done.output
        return done

    def rows(self, sql, database="db.duckdb"):
        with duckdb.connect(self.root / database) as connection:
            connection.execute("set file_search_path = ?", [str(self.root)])
            return connection.execute(sql).fetchall()

    def users_files(self, top=None):
        """A digest of every file under the project, or under `top`, outside sitegen's own folders."""
        own = [self.root / name for name in OWN_FOLDERS]
        files = (path for path in (top or self.root).rglob("*") if not any(map(path.is_relative_to, own)))
        return {str(path): sha256(path.read_bytes()).hexdigest() for path in files if path.is_file()}

    def artifact(self, name):
        return json.loads((self.root / "target" / name).read_bytes())

    def statuses(self):
        """The last run's statuses, by node name."""
        results = self.artifact("run_results.json")["results"]
        return {result["unique_id"].split(".")[2]: result["status"] for result in results}
