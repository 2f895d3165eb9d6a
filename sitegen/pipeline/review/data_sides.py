"""The two projects whose data is compared: parsed with one clock, and pointed at the right database."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sitegen.env_file import find_env_file, with_env_file
from sitegen.errors import SitegenError
from sitegen.parallel import Workers
from sitegen.pipeline.options import Options
from sitegen.pipeline.packages import with_packages
from sitegen.pipeline.parse import ParsedProject, command_of, open_project, parse_project
from sitegen.pipeline.paths import Paths, resolve_paths
from sitegen.pipeline.review.find_base import Base
from sitegen.pipeline.review.git_base import Export, exported
from sitegen.progress import Progress
from sitegen.project.settings.project import Project

TRIALS = "diff"  # the folder of both sides' trials
_SHAPE_A_RUN = (
    "defer",
    "empty",
    "sample",
    "event_time_start",
    "event_time_end",
    "full_refresh",
    "store_failures",
)


class ParsedSides(NamedTuple):
    old: ParsedProject
    new: ParsedProject
    old_env_file: Path | None


def refuse_what_cannot_be_compared(
    paths: Paths, options: Options, base: Base | None, against: str | None
) -> None:
    """Before any work is done."""
    with with_packages(paths, options, Progress()) as options:
        here = open_project(paths, options)
        there = open_project(paths, replace(options, target=against), offline=True) if against else None
    warehouse = here.warehouse
    if not warehouse.has_engine:
        raise SitegenError(f"--data needs the warehouse, and sitegen has no connection to {warehouse.type}.")
    if there:
        _check_reachable(here, there)
    elif not warehouse.is_local:
        raise SitegenError(
            f"--data builds nothing on a server, and the target '{here.profile.target_name}' is on one.",
            hint="Build this branch there, and pass --against with the target that holds the base.",
        )
    elif not (base and base.commit):
        raise SitegenError(
            "--data builds the base, so BASE must be a git ref that holds the project's files.",
            hint="Or pass --against TARGET, to compare what two targets already hold.",
        )


def _check_reachable(here: Project, there: Project) -> None:
    ours, theirs, name = here.warehouse, there.warehouse, there.profile.target_name
    if name == here.profile.target_name:
        raise SitegenError(
            f"--against names '{name}', which is this target.", hint="Choose another --target."
        )
    are_local = ours.is_local and theirs.is_local
    if ours.type != theirs.type or not (are_local or ours.location() == theirs.location()):
        raise SitegenError(
            f"The target '{name}' is in another warehouse, and the rows are compared by queries in this one."
        )


@contextmanager
def parsed_sides(
    paths: Paths, options: Options, base: Base | None, against: str | None, progress: Progress
) -> Iterator[ParsedSides]:
    """Without a commit, the old side is the working tree under the other target."""
    unset = {name: getattr(Options(), name) for name in _SHAPE_A_RUN}
    options = replace(options, **unset, keep_unlinked=True, fail_fast=False)
    command = command_of("build", options)
    with ExitStack() as stack:
        options = stack.enter_context(with_packages(paths, options, progress))
        new = _parsed(open_project(paths, options, command=command), paths, options)
        export: Export | None = Export(options, find_env_file(), 0)
        if base and base.commit:
            export = stack.enter_context(exported(base, paths, options, progress))
        if export is None:
            raise SitegenError("The base has no dbt project, so there is no data to compare with.")
        then = replace(export.options, target=against or options.target)
        with with_env_file(export.env_file):
            # Another target on a server is read through this one's connection, so it needs no credentials.
            is_remote, old_paths = not new.project.warehouse.is_local, resolve_paths(then)
            project = open_project(old_paths, then, offline=is_remote, command=command)
            old = _parsed(_beside(project, new.project), old_paths, then)
        yield ParsedSides(replace(old, paths=paths), new, export.env_file)


def _parsed(project: Project, paths: Paths, options: Options) -> ParsedProject:
    return parse_project(project, paths, options, "build", Progress(), Workers(0), saves_cache=False)


def _beside(project: Project, here: Project) -> Project:
    """The base's files are in a temporary folder, but its databases are where the working tree's are."""
    warehouse, folder = project.warehouse, here.profile.base_dir
    moved = type(warehouse)(
        project.profile.output.values, folder, warehouse.flags, warehouse.quoting._asdict()
    )
    return replace(project, warehouse=moved)
