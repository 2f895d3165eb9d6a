"""A project's facts without its database and without writing in it, as it stands or at a git commit."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from sitegen.api.bases import Base
from sitegen.api.deps import packages_of
from sitegen.api.facts import compile_offline
from sitegen.api.options import Options
from sitegen.api.parsing import open_project
from sitegen.api.workers import Job, Workers
from sitegen.errors import SitegenError
from sitegen.git import Git
from sitegen.manifest.nodes import Manifest
from sitegen.manifest.results import Facts, Table, TableColumn
from sitegen.progress import Progress
from sitegen.project.settings.locate import PROJECT_FILE, find_project_root
from sitegen.project.settings.profiles import PROFILES_FILE
from sitegen.warehouse.seed_file import SeedFile

_PROJECT_SUFFIXES = (".sql", ".yml", ".yaml", ".md", ".csv")
_LINK_MODE = "120000"
_FILES_WORTH_A_TRACE = 3  # workers reckon in nodes traced, and compiling a file is quicker


@contextmanager
def with_packages(options: Options, progress: Progress, lender: Options | None = None) -> Iterator[Options]:
    """Packages that are missing go in a temporary folder, borrowed from `lender` where it has the same."""
    if packages_of(options, progress).is_complete():
        yield options
        return
    with tempfile.TemporaryDirectory(prefix="sitegen-packages-") as folder:
        elsewhere = replace(options, packages_install_path=Path(folder))
        packages = packages_of(elsewhere, progress)
        if not (lending := packages_of(lender or options, progress)).is_outdated():
            packages.borrow(lending)
        packages.install_missing()
        yield elsewhere


def offline_facts(options: Options) -> Facts:
    """`tables` holds the seeds alone."""
    facts = compile_offline(options)
    facts.tables = seed_tables(options, facts.manifest)
    return facts


def seed_tables(options: Options, manifest: Manifest) -> dict[str, Table]:
    """From the header of each seed's file. Their types are not known."""
    roots = {package.name: package.root for package in open_project(options, offline=True).packages}
    tables = {}
    for seed in manifest.of_type("seed"):
        path, delimiter = (
            roots[seed.package_name] / seed.original_file_path,
            seed.config.get("delimiter") or ",",
        )
        with suppress(SitegenError):  # its columns stay unknown; building it explains why
            names = SeedFile(path, seed.original_file_path, delimiter).header()
            tables[seed.unique_id] = Table(kind="table", columns=[TableColumn(name, "") for name in names])
    return tables


@contextmanager
def compiling_at(
    base: Base, options: Options, progress: Progress, workers: Workers
) -> Iterator[Callable[[], Facts | None]]:
    """Begin to compile a commit under the working tree's profile, in a worker if the project is big.

    Gives the function that finishes it. The facts are None if the project did not exist yet.
    """
    root = find_project_root(options.project_dir)
    top = Git(root).top_folder() or root
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="sitegen-base-"))
        export = Path(scratch, "tree")
        files = _export(Git(top, {"GIT_INDEX_FILE": str(Path(scratch, "index"))}), str(base.commit), export)
        old_root = export / root.relative_to(top)
        if not (old_root / PROJECT_FILE).is_file():
            yield lambda: None
            return
        (old_root / PROFILES_FILE).unlink(missing_ok=True)
        if (root / PROFILES_FILE).is_file():
            shutil.copyfile(root / PROFILES_FILE, old_root / PROFILES_FILE)
        then = replace(options, project_dir=old_root, packages_install_path=None, keep_unlinked=False)
        with _as_it_was(base):
            then = stack.enter_context(with_packages(then, progress, lender=options))
        workers.expect(files // _FILES_WORTH_A_TRACE)
        begun = workers.begin(Job(_compiler), [then])
        yield _as_it_was(base)(lambda: begun()[0])


def _compiler() -> Callable[[Options], Facts]:
    return offline_facts


@contextmanager
def _as_it_was(base: Base) -> Iterator[None]:
    try:
        yield
    except SitegenError as error:
        raise SitegenError(f"The project cannot be read as it was at {base.label}:\n{error}") from None


def _export(git: Git, commit: str, folder: Path) -> int:
    """Every dbt project in the commit, and all that one could reach by a link or `../`. Counts the files."""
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
    return len(paths)
