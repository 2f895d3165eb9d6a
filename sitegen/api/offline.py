"""A project's facts without its database and without writing in it, as it stands or at a git commit."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from sitegen.api.deps import packages_of
from sitegen.api.facts import compile_offline
from sitegen.api.options import Options
from sitegen.api.workspace import open_project
from sitegen.errors import SitegenError
from sitegen.git import Git
from sitegen.manifest.nodes import Manifest
from sitegen.manifest.results import Facts, Table, TableColumn
from sitegen.progress import Progress
from sitegen.project.locate import PROJECT_FILE, find_project_root
from sitegen.project.profiles import PROFILES_FILE
from sitegen.warehouse.seed_file import SeedFile

_PROJECT_SUFFIXES = (".sql", ".yml", ".yaml", ".md", ".csv")
_LINK_MODE = "120000"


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


def facts_at(commit: str, options: Options, progress: Progress) -> Facts | None:
    """Under the working tree's profile. None if the project did not exist yet."""
    root = find_project_root(options.project_dir)
    top = Git(root).top_folder() or root
    with tempfile.TemporaryDirectory(prefix="sitegen-base-") as scratch:
        export = Path(scratch, "tree")
        _export(Git(top, {"GIT_INDEX_FILE": str(Path(scratch, "index"))}), commit, export)
        old_root = export / root.relative_to(top)
        if not (old_root / PROJECT_FILE).is_file():
            return None
        (old_root / PROFILES_FILE).unlink(missing_ok=True)
        if (root / PROFILES_FILE).is_file():
            shutil.copyfile(root / PROFILES_FILE, old_root / PROFILES_FILE)
        then = replace(options, project_dir=old_root, packages_install_path=None)
        with with_packages(then, progress, lender=options) as then:
            return offline_facts(then)


def _export(git: Git, commit: str, folder: Path) -> None:
    """Every dbt project in the commit, and whatever else one could reach through a link or `../`."""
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
