"""Checking out one revision of a git package as plain files."""

import os
from pathlib import Path

from sitegen.git import Git, GitFailed
from sitegen.project.deps.specs import Spec


def check_out(spec: Spec, project_root: Path, scratch: Path) -> tuple[Path, str]:
    """Return the package's folder within `scratch`, and the commit's id."""
    files = scratch / "files"
    files.mkdir(parents=True)
    git = Git(project_root, {"GIT_DIR": str(scratch / "git"), "GIT_WORK_TREE": str(files)})
    try:
        git("init", "--quiet", "--template=")
        commit = _fetch(git, spec)
        git("read-tree", "--reset", "-u", commit)
    except GitFailed as error:
        raise spec.error(f"{spec.label} cannot be fetched.\n{error.cause}") from None
    folder = Path(os.path.realpath(files / spec.text("subdirectory")))
    if not (folder.is_relative_to(files.resolve()) and folder.is_dir()):
        raise spec.error(f"{spec.label} has no folder '{spec.text('subdirectory')}'.")
    _remove_outward_links(folder)
    return folder, commit


def _fetch(git: Git, spec: Spec) -> str:
    revision = spec.text("revision") or "HEAD"
    is_plain = git.attempt("check-ref-format", f"refs/heads/{revision}") is not None
    if is_plain and git.attempt("fetch", "--quiet", "--depth=1", "--", spec.address, revision) is not None:
        revision = "FETCH_HEAD"
    else:
        # No server fetches by a shortened commit id, and some refuse full ids too, so fetch every ref.
        everything = ("+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*")
        git("fetch", "--quiet", "--", spec.address, *everything)
    commit = git.commit_of(revision)
    if commit is None:
        raise spec.error(f"{spec.label} has no branch, tag or commit '{revision}'.")
    return commit


def _remove_outward_links(folder: Path) -> None:
    """Delete symlinks that leave the package. Through one, any local file could be read and published."""
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in folders + files):
            if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(folder):
                path.unlink()
