"""The branch that holds the site, here and on the remote: what a publish builds on, and moving both.

A publish builds on the remote's tip, or on nothing if the remote has no such branch. The local branch may
hold another remote's site, or one that was taken down, so it is used only for what `--no-push` left waiting.
It never moves in a way that would drop a commit that the publish left out.
"""

import re
from dataclasses import dataclass

from sitegen.errors import SitegenError
from sitegen.git import Git, without_credentials

_ALL_COMMITS = 2**31 - 1  # git's own depth for "no limit"


@dataclass(frozen=True, kw_only=True)
class Destination:
    remote: str = "origin"
    branch: str = "gh-pages"
    path: str = ""  # a folder on the branch; empty for its root
    push: bool = True
    force: bool = False  # replace the branch's history with one commit
    replace_history: bool = False  # publish even if the site lacks runs that the published one has


@dataclass(frozen=True)
class _Unpushed:
    """Commits that `--no-push` made and that no remote has yet."""

    base: str | None  # what the first of them built on


class Branch:
    def __init__(self, git: Git, to: Destination) -> None:
        self._git, self.to = git, to
        self._ref = f"refs/heads/{to.branch}"
        self._unpushed_key = f"branch.{to.branch}.sitegenUnpushed"  # git deletes it with the branch
        if git.top_folder() is None:
            cause = "This is not a git repository, so there is nowhere to publish."
            raise SitegenError(cause, str(git.folder))
        if git.attempt("check-ref-format", self._ref) is None:
            raise SitegenError(f"'{to.branch}' cannot be the name of a branch.")
        if f"branch {self._ref}" in git("worktree", "list", "--porcelain").splitlines():
            hint = "The site needs a branch to itself: switch to another, or name another with --branch."
            raise SitegenError(f"The branch {to.branch} is checked out.", hint=hint)
        if to.push and to.remote not in git("remote").split() and not re.search(r"[/:\\]", to.remote):
            hint = f"Add it with `git remote add {to.remote} URL`, or pass --remote or --no-push."
            raise SitegenError(f"The repository has no remote called '{to.remote}'.", hint=hint)

    def local_tip(self) -> str | None:
        return self._git.commit_of(self._ref)

    def remote_url(self) -> str:
        url = self._git.attempt("config", "--get", f"remote.{self.to.remote}.url")
        return without_credentials(url or self.to.remote)

    def fetch(self) -> str | None:
        """Return the remote's tip. With `--no-push` the remote is not contacted, so this is the last seen."""
        if not self.to.push:
            return self._git.commit_of(f"refs/remotes/{self.to.remote}/{self.to.branch}")
        if not self._git("ls-remote", "--", self.to.remote, self._ref):
            return None
        return self._git.fetch(self.to.remote, self._ref)

    def fetch_history(self) -> None:
        """In a shallow clone, get all the commits of this branch. Other branches stay shallow."""
        if self.to.push:
            self._git.fetch(self.to.remote, self._ref, depth=_ALL_COMMITS)

    def starting_point(self, remote_tip: str | None) -> str | None:
        """Return the commit that this publish builds on."""
        local, unpushed = self.local_tip(), self._unpushed()
        is_ahead = local is not None and (remote_tip is None or self._git.contains(local, remote_tip))
        is_waiting = unpushed is not None and unpushed.base == remote_tip
        if is_waiting and (is_ahead or self.to.force):
            return local
        return local if is_ahead and not self.to.push else remote_tip

    def push(self, commit: str, remote_tip: str | None) -> None:
        """Push only if the remote still has `remote_tip`, so a branch deleted meanwhile is not restored."""
        if commit != remote_tip:
            lease = f"--force-with-lease={self._ref}:{remote_tip or ''}"
            self._git("push", "--quiet", lease, "--", self.to.remote, f"{commit}:{self._ref}")

    def move_local(self, start: str | None, commit: str) -> bool:
        """Point the local branch at `commit`. If it has commits that `start` lacks, only return False."""
        local, unpushed = self.local_tip(), self._unpushed()
        if local and not (start and self._git.contains(start, local)):
            return False
        self._git("update-ref", self._ref, commit, local or "")
        if self.to.push:
            self._git.attempt("config", "--unset", self._unpushed_key)
        else:
            base = unpushed.base if unpushed and start == local else start
            self._git("config", self._unpushed_key, f"{base or ''}..{commit}")
        return True

    def _unpushed(self) -> _Unpushed | None:
        base, _, tip = (self._git.attempt("config", "--get", self._unpushed_key) or "").partition("..")
        if not tip or not self._git.contains(self._ref, tip):
            return None
        was_pushed_by_hand = self._git("for-each-ref", "--contains", tip, "refs/remotes")
        return None if was_pushed_by_hand else _Unpushed(base or None)
