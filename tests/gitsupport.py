"""Real git repositories for tests, unaffected by the user's own configuration."""

import os
import subprocess

GIT_ENV = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "Data Platform",
    "GIT_AUTHOR_EMAIL": "data-platform@example.com",
    "GIT_COMMITTER_NAME": "Data Platform",
    "GIT_COMMITTER_EMAIL": "data-platform@example.com",
}


def git(folder, *args):
    done = subprocess.run(
        ["git", *map(str, args)], cwd=folder, env=os.environ | GIT_ENV, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit(folder, message="Change"):
    """Commits everything, making the repository first if need be. Returns the commit's id."""
    if not (folder / ".git").exists():
        git(folder, "init", "--quiet", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--message", message)
    return git(folder, "rev-parse", "HEAD")


def contents(folder):
    """Every file outside .git with its bytes, to show that a command left a tree alone."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if ".git" not in path.relative_to(folder).parts}
