"""Running git."""

import os
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.secrecy import mask_secrets

# Set when we are called from a git hook, where they would turn every command on the hook's repository.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY")


class GitFailed(SitegenError):
    """git ran and refused. The cause is git's own message, without credentials."""


@dataclass(frozen=True)
class Git:
    folder: Path
    env: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, *arguments: str | Path, stdin: bytes = b"") -> str:
        return os.fsdecode(self.raw(*arguments, stdin=stdin)).removesuffix("\n")

    def raw(self, *arguments: str | Path, stdin: bytes = b"") -> bytes:
        inherited = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
        command = ["git", *map(str, arguments)]
        try:
            done = subprocess.run(
                command, cwd=self.folder, env=inherited | dict(self.env), input=stdin, capture_output=True
            )
        except FileNotFoundError:
            raise SitegenError("git is not installed, or not on PATH.") from None
        if done.returncode:
            raise GitFailed(without_credentials(done.stderr.decode(errors="replace").strip()))
        return done.stdout

    def attempt(self, *arguments: str | Path) -> str | None:
        """None where git refuses, as it does for a ref or a setting that does not exist."""
        try:
            return self(*arguments)
        except GitFailed:
            return None

    def commit_of(self, revision: str) -> str | None:
        return self.attempt("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def contains(self, later: str, earlier: str) -> bool:
        return self.attempt("merge-base", "--is-ancestor", earlier, later) is not None

    def fetch(self, remote: str, ref: str, depth: int = 1) -> str | None:
        """Return the remote's commit for `ref`. No local branch moves, and a shallow clone stays shallow."""
        limit = [f"--depth={depth}"] if self("rev-parse", "--is-shallow-repository") == "true" else []
        self("fetch", "--quiet", "--no-tags", *limit, "--", remote, ref)
        return self.commit_of("FETCH_HEAD")

    def top_folder(self) -> Path | None:
        top = self.attempt("rev-parse", "--show-toplevel")
        return Path(top).resolve() if top else None


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", mask_secrets(text))
