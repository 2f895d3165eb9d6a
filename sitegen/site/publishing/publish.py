"""One publish, from the site's folder to the pushed commit."""

import os
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from sitegen.errors import SitegenError
from sitegen.git import Git, GitFailed
from sitegen.manifest.history.records import DEFAULT_DAYS
from sitegen.plurals import counted
from sitegen.site.output import LEDGER
from sitegen.site.publishing.address import pages_address
from sitegen.site.publishing.branch import Branch, Destination
from sitegen.site.publishing.continuity import check_history_continues
from sitegen.site.publishing.objects import (
    Tree,
    read_blob,
    read_tree,
    write_blob,
    write_commit,
    write_files,
    write_tree,
)
from sitegen.site.publishing.ownership import IDS, needs_history, ownership_of, read_ledgers

_ATTEMPTS = 3
_FILES_NAMED = 20
_SEGMENT = re.compile(r"\w[\w.+@ -]*(?<![. ])")


@dataclass(frozen=True, kw_only=True)
class Published:
    commit: str
    changed: bool
    address: str | None  # None when the remote is not on GitHub and the branch has no CNAME
    unlisted: list[str]  # files on the branch that sitegen did not publish, and left there
    included_local: bool = False  # commits that an earlier `--no-push` made were pushed too
    local_differs: bool = False  # the local branch has other commits, and was neither used nor moved


def publish_site(
    site: Path | None, repository: Path, to: Destination, message: str, history_days: int = DEFAULT_DAYS
) -> Published:
    """Publish the folder `site` at `to.path`. With no `site`, remove the one that is there."""
    prefix, git = _prefix(to.path), Git(repository)
    branch = Branch(git, to)
    try:
        stored = write_files(git, site, _site_paths(site)) if site else {}
        files = {prefix + path: entry for path, entry in stored.items()}
        return _publish(git, branch, files, prefix, message, history_days)
    except GitFailed as error:
        hint = "Nothing was published, and nothing was forced."
        raise SitegenError(f"git refused:\n{error.cause}", hint=hint) from None


def _publish(
    git: Git, branch: Branch, files: Tree, prefix: str, message: str, history_days: int
) -> Published:
    to = branch.to
    _check_not_a_project(read_tree(git, branch.local_tip()), to.branch)
    for attempts_left in reversed(range(_ATTEMPTS)):
        remote_tip = branch.fetch()
        start = branch.starting_point(remote_tip)
        old = read_tree(git, start)
        if remote_tip and needs_history(old, prefix):
            branch.fetch_history()
        tree_id = _new_tree(git, start, old, files, prefix, to.branch)
        if files and not to.replace_history:
            check_history_continues(git, old, files, prefix, to, history_days)
        commit = write_commit(git, tree_id, None if to.force else start, message)
        try:
            if to.push:
                branch.push(commit, remote_tip)
            break
        except GitFailed:
            if not attempts_left or branch.fetch() == remote_tip:  # otherwise someone published meanwhile
                raise
    moved = branch.move_local(start, commit)
    if not (moved or to.push):
        hint = f"Rename it with `git branch -m {to.branch} NAME`, or publish without --no-push."
        raise SitegenError(f"The local branch {to.branch} has diverged from the remote's.", hint=hint)
    tree = read_tree(git, commit)
    listed = {"CNAME", ".nojekyll", *files}.union(*read_ledgers(git, tree).values())
    return Published(
        commit=commit,
        changed=commit != (remote_tip if to.push else start),
        address=(root := _address(git, tree, branch)) and root + quote(prefix),
        unlisted=sorted(tree.keys() - listed),
        included_local=to.push and start != remote_tip,
        local_differs=not moved,
    )


def _new_tree(git: Git, start: str | None, old: Tree, files: Tree, prefix: str, branch: str) -> str:
    """Write `old`, the tree of `start`, with `files` as the site at `prefix`, and return its id."""
    _check_not_a_project(old, branch)
    ledgers = read_ledgers(git, old)
    _check_place(ledgers, files, prefix)
    ownership = ownership_of(git, start, old, prefix, ledgers.get(prefix, set()))
    tree_id = write_tree(git, {".nojekyll": write_blob(git, "")} | ownership.with_site(git, files))
    # Checking what git really wrote covers every way to lose a file, such as a folder taking its name.
    if lost := ownership.lost_in(read_tree(git, tree_id)):
        raise _would_lose(lost, branch)
    return tree_id


def _would_lose(paths: list[str], branch: str) -> SitegenError:
    count = counted(len(paths), "file")
    lines = [
        f"This would overwrite or delete {count} on {branch} that someone else wrote or edited:",
        *paths[:_FILES_NAMED],
        *([f"and {len(paths) - _FILES_NAMED:,} more"] if paths[_FILES_NAMED:] else []),
    ]
    hint = "Nothing was changed. Move or delete them on that branch, or use another --path or --branch."
    return SitegenError("\n  ".join(lines), hint=hint)


def _check_not_a_project(tree: Tree, branch: str) -> None:
    if any(path.rpartition("/")[2] == "dbt_project.yml" for path in tree):
        hint = "The site needs a branch to itself, such as gh-pages."
        raise SitegenError(f"The branch {branch} holds a dbt project.", hint=hint)


def _check_place(ledgers: dict[str, set[str]], files: Tree, prefix: str) -> None:
    """Refuse to remove a site that is not there, or to let one site's files enter another's folder."""
    if not files and prefix not in ledgers:
        others = ", ".join(sorted(other.rstrip("/") for other in ledgers if other)) or "none"
        raise SitegenError(f"No site is published at '{prefix}'.", hint=f"The folders with sites: {others}.")
    for other, theirs in ledgers.items():
        inner, outer_files = (other, files) if other.startswith(prefix) else (prefix, theirs)
        if files and other != prefix and any(f"{path}/".startswith(inner) for path in outer_files):
            hint = f"Publish under another --path, or remove that site: --path {inner.rstrip('/')} --delete"
            cause = f"Two sites would share '{inner}' on the branch."
            raise SitegenError(cause, hint=hint if inner == other else "Choose another --path.")


def _prefix(path: str) -> str:
    parts = PurePosixPath(path.replace("\\", "/").strip("/")).parts
    if not all(map(_SEGMENT.fullmatch, parts)):
        raise SitegenError(f"--path '{path}' is not a plain folder name, such as v2 or previews/pr-12.")
    return "".join(f"{part}/" for part in parts)


def _address(git: Git, tree: Tree, branch: Branch) -> str | None:
    if "CNAME" in tree and (domain := read_blob(git, tree["CNAME"]).split()):
        return f"https://{domain[0]}/"
    return pages_address(branch.remote_url())


def _site_paths(site: Path) -> list[str]:
    """List the files to publish. Symbolic links are skipped: one could expose any file on the machine."""
    found: set[str] = set()
    for parent, folders, names in os.walk(site):
        folders[:] = [name for name in folders if name != ".git"]
        paths = (Path(parent, name) for name in names if name not in (".git", ".DS_Store"))
        found.update(path.relative_to(site).as_posix() for path in paths if not path.is_symlink())
    return sorted(path for path in found - {LEDGER, IDS, ".nojekyll"} if "\n" not in path)
