"""Compiling the project as it was at a git commit, away from the working tree."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from sitegen.env_file import ENV_FILE, find_env_file, with_env_file
from sitegen.errors import SitegenError
from sitegen.git import Git
from sitegen.manifest.facts import Facts
from sitegen.parallel import Workers
from sitegen.pipeline.offline import offline_facts, parse_offline
from sitegen.pipeline.options import Options
from sitegen.pipeline.packages import packages_of, with_packages
from sitegen.pipeline.paths import Paths, resolve_paths
from sitegen.pipeline.review.commit_cache import CommitCache, encoded_for_cache
from sitegen.pipeline.review.find_base import Base
from sitegen.pipeline.review.seed_types import SeedTypes, seeds_to_read
from sitegen.progress import Progress
from sitegen.project.settings.locate import PROJECT_FILE
from sitegen.project.settings.profiles import PROFILES_FILE
from sitegen.project.settings.target_choice import SITE_FILE

_PROJECT_SUFFIXES = (".sql", ".yml", ".yaml", ".md", ".csv", ".j2", ".jinja", ".jinja2", ENV_FILE)
_LINK_MODE = "120000"


class Export(NamedTuple):
    options: Options
    env_file: Path | None
    files: int
    tree: Path | None = None  # the commit's files, unless a link among them leads elsewhere


class BothCompiled(NamedTuple):
    then: Facts | None  # None if the project did not exist yet
    now: Facts
    seeds: SeedTypes
    secrets: list[str]
    was_cached: bool


def compile_both(
    base: Base, paths: Paths, options: Options, progress: Progress, workers: Workers
) -> BothCompiled:
    """The commit and the working tree."""

    @cache
    def working_tree() -> tuple[Facts, list[str]]:
        parsed = parse_offline(paths, options)
        return offline_facts(parsed, {}), parsed.secrets

    commits = CommitCache(str(base.commit), paths, options)
    if then := commits.find():
        now, secrets = working_tree()
        if not seeds_to_read(now.manifest, then.manifest):
            return BothCompiled(then, now, SeedTypes(now.manifest), secrets, was_cached=True)
    with _compiling(base, paths, options, progress, workers, commits) as compiled:
        now, secrets = working_tree()
        then = next(compiled, None)
        return BothCompiled(
            then, now, SeedTypes(now.manifest, then.manifest if then else None), secrets, False
        )


def compile_commit(base: Base, paths: Paths, options: Options, progress: Progress) -> Facts | None:
    commits = CommitCache(str(base.commit), paths, options)
    if then := commits.find():
        return then
    with _compiling(base, paths, options, progress, Workers(0), commits) as compiled:
        return next(compiled, None)


@contextmanager
def _compiling(
    base: Base, paths: Paths, options: Options, progress: Progress, workers: Workers, commits: CommitCache
) -> Iterator[Iterator[Facts]]:
    """Begins to compile the commit under the working tree's profile, in a worker if the project is big.

    The iterator gives its facts, or nothing if the project did not exist yet.
    """
    with exported(base, paths, options, progress) as export:
        if export is None:
            yield iter(())
            return
        workers.start_for("compile", export.files)
        may_keep = commits.is_kept and export.env_file == find_env_file()  # a kept one is checked under ours
        covered = [export.tree, commits.packages] if export.tree and may_keep else []
        compiled = workers.map("compile", partial(_compile, export.env_file, covered), [export.options])
        yield _finished(base, compiled, commits)


@contextmanager
def exported(base: Base, paths: Paths, options: Options, progress: Progress) -> Iterator[Export | None]:
    """The commit's project in a temporary folder, if it has one."""
    top = Git(paths.root).top_folder() or paths.root
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="sitegen-base-"))
        export = Path(scratch, "tree").resolve()
        files, links = _export(
            Git(top, {"GIT_INDEX_FILE": str(Path(scratch, "index"))}), str(base.commit), export
        )
        old_root = export / paths.root.relative_to(top)
        if not (old_root / PROJECT_FILE).is_file():
            yield None
            return
        for name in (PROFILES_FILE, SITE_FILE):
            (old_root / name).unlink(missing_ok=True)
            if (paths.root / name).is_file():
                shutil.copyfile(paths.root / name, old_root / name)
        then = replace(options, project_dir=old_root, packages_install_path=None, keep_unlinked=False)
        lender = packages_of(paths, options, progress)
        with _as_it_was(base):
            then = stack.enter_context(with_packages(resolve_paths(then), then, progress, lender))
        is_closed = all(Path(os.path.realpath(export / link)).is_relative_to(export) for link in links)
        yield Export(then, _env_file(top, export), files, export if is_closed else None)


def _env_file(top: Path, export: Path) -> Path | None:
    """The commit's own, if it has one in that place. Most are not committed, and then both sides share it."""
    shared = find_env_file()
    if Path.cwd().is_relative_to(top) and (own := find_env_file(export / Path.cwd().relative_to(top))):
        is_committed = own.is_relative_to(export) and not own.is_symlink()
        if is_committed and not (shared and len(shared.parts) > len((top / own.relative_to(export)).parts)):
            return own
    return shared


def _compile(env_file: Path | None, covered: list[Path], options: Options) -> Facts | bytes:
    """Encoded, if it may be cached."""
    paths = resolve_paths(options)
    paths = replace(paths, target=paths.root / "target")  # an absolute one holds the working tree's caches
    with with_env_file(env_file):
        parsed = parse_offline(paths, options)
        facts = offline_facts(parsed, {})
        return encoded_for_cache(facts, parsed, covered) or facts


def _finished(base: Base, compiled: Iterator[Facts | bytes], commits: CommitCache) -> Iterator[Facts]:
    with _as_it_was(base):
        facts = next(compiled)
    yield commits.keep(facts) if isinstance(facts, bytes) else facts


@contextmanager
def _as_it_was(base: Base) -> Iterator[None]:
    try:
        yield
    except SitegenError as error:
        raise SitegenError(f"The project cannot be read as it was at {base.label}:\n{error}") from None


def _export(git: Git, commit: str, folder: Path) -> tuple[int, list[str]]:
    """Every dbt project in the commit, and all that one could reach by a link or `../`.

    Returns how many files that is, and the links among them.
    """
    entries = [entry.partition("\t") for entry in git("ls-tree", "-rz", commit).split("\0") if entry]
    projects = {
        PurePosixPath(path).parent for *_, path in entries if PurePosixPath(path).name == PROJECT_FILE
    }
    paths = [
        path
        for about, _, path in entries
        if path.endswith(_PROJECT_SUFFIXES)
        or about.startswith(_LINK_MODE)
        or not projects.isdisjoint(PurePosixPath(path).parents)
    ]
    plain = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.fsmonitor=false")
    git(*plain, "read-tree", commit)
    listing = "".join(f"{path}\0" for path in paths).encode(errors="surrogateescape")
    git(*plain, "checkout-index", "-z", "--stdin", f"--prefix={folder.as_posix()}/", stdin=listing)
    return len(paths), [path for about, _, path in entries if about.startswith(_LINK_MODE)]
