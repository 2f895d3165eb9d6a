"""Which files on the branch sitegen wrote, and so may replace.

Each site records its paths in a ledger, and the git id of each file beside it. A file is sitegen's only while
it has the recorded id, so one that a person edits or adds later is theirs.
"""

import re
from dataclasses import dataclass

from sitegen.git import Git
from sitegen.site.output import LEDGER
from sitegen.site.publishing.objects import Tree, read_blob, write_blob

# The ledger lists this file too, so a publish by 0.2.0 removes it instead of leaving it out of date.
IDS = f"{LEDGER}.ids"
_GITHUB_EDITOR = "noreply@github.com"


@dataclass(frozen=True)
class Ownership:
    """A branch's files, as the site at `prefix` sees them."""

    prefix: str
    tree: Tree
    listed: set[str]  # the paths in the site's ledger, which a publish replaces
    written: set[str]  # the paths that still hold what sitegen wrote

    def with_site(self, git: Git, files: Tree) -> Tree:
        """Return the branch's files with `files` in place of the site's. Empty `files` removes the site."""
        kept = {path: entry for path, entry in self.tree.items() if path not in self.listed}
        # An identical file that someone else added stays theirs.
        ours = {
            path: entry for path, entry in files.items() if path in self.written or kept.get(path) != entry
        }
        return kept | ours | (self._records(git, ours) if files else {})

    def lost_in(self, tree: Tree) -> list[str]:
        """Return other people's files that `tree` changes or lacks."""
        return sorted(
            path for path, entry in self.tree.items() if path not in self.written and tree.get(path) != entry
        )

    def _records(self, git: Git, files: Tree) -> Tree:
        own = {path.removeprefix(self.prefix): entry for path, entry in files.items()}
        # CNAME is not listed, so that the domain outlives a later site that lacks the file.
        ledger = "".join(f"{path}\n" for path in [IDS, *own] if path != "CNAME")
        ids = "".join(f"{entry}\t{path}\n" for path, entry in own.items())
        return {self.prefix + LEDGER: write_blob(git, ledger), self.prefix + IDS: write_blob(git, ids)}


def read_ledgers(git: Git, tree: Tree) -> dict[str, set[str]]:
    """Return the paths that each site on the branch lists, by the site's prefix."""
    prefixes = [path.removesuffix(LEDGER) for path in tree if path.rpartition("/")[2] == LEDGER]
    return {
        prefix: {prefix + path for path in [LEDGER, IDS, *read_blob(git, tree[prefix + LEDGER]).split("\n")]}
        for prefix in prefixes
    }


def needs_history(tree: Tree, prefix: str) -> bool:
    """Whether only the branch's commits can tell who wrote the site's files."""
    return prefix + LEDGER in tree and prefix + IDS not in tree


def ownership_of(git: Git, commit: str | None, tree: Tree, prefix: str, listed: set[str]) -> Ownership:
    """`tree` holds the files of `commit`, and `listed` the paths in the ledger at `prefix`."""
    if commit is None or not listed:
        return Ownership(prefix, tree, set(), set())
    if prefix + IDS in tree:
        recorded = re.findall(r"(.+?)\t(.+)", read_blob(git, tree[prefix + IDS]))
        ours = {prefix + path for entry, path in recorded if tree.get(prefix + path) == entry}
    else:
        files = {path: entry for path, entry in tree.items() if path in listed}
        ours = files.keys() - _written_by_hand(git, commit, files, prefix)
    return Ownership(prefix, tree, listed, ours | {prefix + LEDGER, prefix + IDS})


def _written_by_hand(git: Git, tip: str, files: Tree, prefix: str) -> set[str]:
    """Find a person's files from the history, for a site that 0.2.0 published without recording ids.

    Its commit messages have no final newline. `git commit` always adds one, and GitHub's editor names itself
    as the committer.
    """
    log = re.findall(
        r"(\w+) ([^\n]*)\n([^\0]*)\0",
        git("log", "-z", "--no-show-signature", "--format=%H %ce%n%B", tip, "--"),
    )
    by_hand = {commit for commit, email, message in log if message.endswith("\n") or email == _GITHUB_EDITOR}
    publishes = {commit for commit, *_ in log} - by_hand
    # A commit that adds the ledger holds a whole site: a copied one, or the oldest commit of a shallow clone.
    copies = set(git("rev-list", tip, "--", f":(top,literal){prefix}{LEDGER}").split())
    suspects = files.items() & _written_in(git, by_hand - copies)
    if suspects:  # `git revert` of a publish restores files that sitegen wrote
        suspects -= _written_in(git, publishes)
    return {path for path, _ in suspects}


def _written_in(git: Git, commits: set[str]) -> set[tuple[str, str]]:
    """Return the path and tree entry of every file that these commits added or changed."""
    listing = "".join(f"{commit}\n" for commit in commits).encode()
    changes = git("diff-tree", "--stdin", "-r", "-z", "--root", "--no-commit-id", stdin=listing)
    found = re.findall(r":\d+ (\d+) \w+ (\w+) \w\0([^\0]+)\0", changes)
    return {(path, f"{mode} {object_id}") for mode, object_id, path in found}
