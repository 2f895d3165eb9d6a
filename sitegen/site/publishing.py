"""Committing a site to a branch and pushing it, through an index of our own, away from the working tree.

Each published site lists its files in a ledger. Publishing replaces what the old ledger lists and nothing
else, so other sites on the branch, `CNAME` and anyone else's files stay.
"""

import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from sitegen.errors import SitegenError
from sitegen.git import Git, GitFailed, without_credentials
from sitegen.site.output import LEDGER

_ATTEMPTS = 3
_GITHUB = re.compile(r"(?:^|[/@])github\.com(?::\d+)?[:/]+([\w-]+)/([\w.-]+?)(?:\.git)?/*$", re.IGNORECASE)
_SEGMENT = re.compile(r"\w[\w.+@ -]*(?<![. ])")
_Tree = dict[str, str]  # "<mode> <object id>" by path


@dataclass(frozen=True, kw_only=True)
class Destination:
    remote: str = "origin"
    branch: str = "gh-pages"
    path: str = ""  # a folder on the branch; empty for its root
    push: bool = True
    force: bool = False  # replace the branch's history with one commit


@dataclass(frozen=True, kw_only=True)
class Published:
    commit: str
    changed: bool
    address: str | None  # None when the remote is not on GitHub and the branch has no CNAME
    unlisted: list[str]  # files on the branch that sitegen did not publish, and left there


def publish_site(site: Path | None, repository: Path, to: Destination, message: str) -> Published:
    """With no `site`, removes the one at `to.path`."""
    prefix = _prefix(to.path)
    with tempfile.TemporaryDirectory() as scratch:
        branch = _Branch(Git(repository, {"GIT_INDEX_FILE": str(Path(scratch, "index"))}), to)
        try:
            files = branch.store(site) if site else {}
            return _publish(branch, files, prefix, message)
        except GitFailed as error:
            hint = "Nothing was published, and nothing was forced."
            raise SitegenError(f"git refused:\n{error.cause}", hint=hint) from None


def _publish(branch: "_Branch", files: _Tree, prefix: str, message: str) -> Published:
    for attempts_left in reversed(range(_ATTEMPTS)):
        remote_tip = branch.fetch()
        parent = branch.starting_point(remote_tip)
        old = branch.tree(parent)
        ledgers = branch.ledgers(old)
        tree = _with_site(old, ledgers, files, prefix) | {".nojekyll": branch.blob(b"")}
        commit = branch.commit(tree, parent, message)
        try:
            branch.push(commit, remote_tip)
            break
        except GitFailed:
            if not attempts_left or branch.fetch() == remote_tip:  # else someone published meanwhile
                raise
    listed = {"CNAME", ".nojekyll", *(prefix + path for path in files)}.union(*ledgers.values())
    return Published(
        commit=commit,
        changed=commit != (remote_tip if branch.to.push else parent),
        address=(root := branch.address(tree)) and root + quote(prefix),
        unlisted=sorted(tree.keys() - listed),
    )


def _prefix(path: str) -> str:
    parts = PurePosixPath(path.replace("\\", "/").strip("/")).parts
    if not all(map(_SEGMENT.fullmatch, parts)):
        raise SitegenError(f"--path '{path}' is not a plain folder name, such as v2 or previews/pr-12.")
    return "".join(f"{part}/" for part in parts)


def _with_site(old: _Tree, ledgers: dict[str, set[str]], files: _Tree, prefix: str) -> _Tree:
    if not files and prefix not in ledgers:
        others = ", ".join(sorted(other.rstrip("/") for other in ledgers if other)) or "none"
        raise SitegenError(f"No site is published at '{prefix}'.", hint=f"The folders with sites: {others}.")
    new = {prefix + path: entry for path, entry in files.items()}
    for other, theirs in ledgers.items():
        inner, outer_files = (other, new) if other.startswith(prefix) else (prefix, theirs)
        if other != prefix and any(f"{path}/".startswith(inner) for path in outer_files) and new:
            hint = f"Publish under another --path, or remove that site: --path {inner.rstrip('/')} --delete"
            cause = f"Two sites would share '{inner}' on the branch."
            raise SitegenError(cause, hint=hint if inner == other else "Choose another --path.")
    replaced = ledgers.get(prefix, set())
    return {path: entry for path, entry in old.items() if path not in replaced} | new


def pages_address(remote_url: str) -> str | None:
    found = _GITHUB.search(remote_url)
    if found is None:
        return None
    host = f"{found[1].lower()}.github.io"
    return f"https://{host}/" if found[2].lower() == host else f"https://{host}/{found[2]}/"


class _Branch:
    def __init__(self, git: Git, to: Destination) -> None:
        self._git, self.to = git, to
        self._ref = f"refs/heads/{to.branch}"
        if git.top_folder() is None:
            raise SitegenError(
                "This is not a git repository, so there is nowhere to publish.", str(git.folder)
            )
        if git.attempt("check-ref-format", self._ref) is None:
            raise SitegenError(f"'{to.branch}' cannot be the name of a branch.")
        if f"branch {self._ref}" in git("worktree", "list", "--porcelain").splitlines():
            hint = "The site needs a branch to itself: switch to another, or name another with --branch."
            raise SitegenError(f"The branch {to.branch} is checked out.", hint=hint)
        if to.push and to.remote not in git("remote").split() and not re.search(r"[/:\\]", to.remote):
            hint = f"Add it with `git remote add {to.remote} URL`, or pass --remote or --no-push."
            raise SitegenError(f"The repository has no remote called '{to.remote}'.", hint=hint)

    def store(self, site: Path) -> _Tree:
        paths = sorted(_plain_files(site) - {LEDGER, ".nojekyll"})
        listing = b"".join(os.fsencode(site.resolve() / path) + b"\n" for path in paths)
        ids = self._git("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listing).split()
        ledger = "".join(f"{path}\n" for path in paths if path != "CNAME")
        files = {path: f"100644 {object_id}" for path, object_id in zip(paths, ids, strict=True)}
        return files | {LEDGER: self.blob(os.fsencode(ledger))}

    def blob(self, content: bytes) -> str:
        return "100644 " + self._git("hash-object", "-w", "--stdin", stdin=content)

    def fetch(self) -> str | None:
        """The remote's tip; without --push, as it was last seen."""
        if not self.to.push:
            return self._git.commit_of(f"refs/remotes/{self.to.remote}/{self.to.branch}")
        if not self._git("ls-remote", "--", self.to.remote, self._ref):
            return None
        depth = ["--depth=1"] if self._git("rev-parse", "--is-shallow-repository") == "true" else []
        self._git("fetch", "--quiet", "--no-tags", *depth, "--", self.to.remote, self._ref)
        return self._git.commit_of("FETCH_HEAD")

    def starting_point(self, remote_tip: str | None) -> str | None:
        """The local branch only where it is ahead, as after --no-push."""
        local = self._git.commit_of(self._ref)
        return local if local and (remote_tip is None or self._leads_to(remote_tip, local)) else remote_tip

    def tree(self, commit: str | None) -> _Tree:
        listing = self._git("ls-tree", "-rz", "--full-tree", commit) if commit else ""
        found = re.findall(r"(\d+) \w+ (\w+)\t([^\0]+)\0", listing)
        if any(path.rpartition("/")[2] == "dbt_project.yml" for *_, path in found):
            hint = "The site needs a branch to itself, such as gh-pages."
            raise SitegenError(f"The branch {self.to.branch} holds a dbt project.", hint=hint)
        return {path: f"{mode} {object_id}" for mode, object_id, path in found}

    def ledgers(self, tree: _Tree) -> dict[str, set[str]]:
        """Each site's files, by the site's prefix."""
        prefixes = [path.removesuffix(LEDGER) for path in tree if path.rpartition("/")[2] == LEDGER]
        listed = {prefix: [LEDGER, *self._text(tree[prefix + LEDGER]).split("\n")] for prefix in prefixes}
        return {prefix: {prefix + path for path in paths} for prefix, paths in listed.items()}

    def commit(self, tree: _Tree, parent: str | None, message: str) -> str:
        git = Git(self._git.top_folder() or self._git.folder, {**self._git.env, **self._fallback_identity()})
        git("read-tree", "--empty")
        entries = b"".join(os.fsencode(f"{entry}\t{path}\0") for path, entry in tree.items())
        git("update-index", "-z", "--index-info", stdin=entries)
        tree_id = git("write-tree")
        parents = ["-p", parent] if parent and not self.to.force else []
        if parents and git("rev-parse", f"{parent}^{{tree}}") == tree_id:
            return str(parent)
        return git("commit-tree", *parents, tree_id, stdin=message.encode())

    def push(self, commit: str, remote_tip: str | None) -> None:
        """The local branch follows, unless it holds commits of its own that would be lost."""
        if self.to.push and commit != remote_tip:
            lease = [f"--force-with-lease={self._ref}:{remote_tip or ''}"] if self.to.force else []
            self._git("push", "--quiet", *lease, "--", self.to.remote, f"{commit}:{self._ref}")
        local = self._git.commit_of(self._ref)
        if local is None or self.to.force or self._leads_to(local, commit):
            self._git("update-ref", self._ref, commit, local or "")
        elif not self.to.push:
            hint = f"Delete it with `git branch -D {self.to.branch}`, or publish without --no-push."
            raise SitegenError(
                f"The local branch {self.to.branch} has diverged from the remote's.", hint=hint
            )

    def address(self, tree: _Tree) -> str | None:
        if "CNAME" in tree and (domain := self._text(tree["CNAME"]).split()):
            return f"https://{domain[0]}/"
        url = self._git.attempt("config", "--get", f"remote.{self.to.remote}.url") or self.to.remote
        return pages_address(without_credentials(url))

    def _text(self, entry: str) -> str:
        return self._git("cat-file", "blob", entry.split()[1])

    def _leads_to(self, earlier: str, later: str) -> bool:
        return self._git.attempt("merge-base", "--is-ancestor", earlier, later) is not None

    def _fallback_identity(self) -> dict[str, str]:
        """CI machines often have none."""
        roles = [
            role for role in ("AUTHOR", "COMMITTER") if not self._git.attempt("var", f"GIT_{role}_IDENT")
        ]
        identity = {"NAME": "sitegen", "EMAIL": "sitegen@localhost"}
        return {f"GIT_{role}_{part}": value for role in roles for part, value in identity.items()}


def _plain_files(site: Path) -> set[str]:
    """A link could publish any file on the machine, so none is followed."""
    found: set[str] = set()
    for parent, folders, names in os.walk(site):
        folders[:] = [name for name in folders if name != ".git"]
        paths = (Path(parent, name) for name in names if name not in (".git", ".DS_Store"))
        found.update(path.relative_to(site).as_posix() for path in paths if not path.is_symlink())
    return {path for path in found if "\n" not in path}
