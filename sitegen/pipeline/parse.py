"""A project's files to its Manifest, with the parse cache, and with workers where much is new."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from sitegen.cache import digest
from sitegen.errors import SitegenError
from sitegen.interpreter import age_all_objects
from sitegen.manifest.dbt_writer import encode
from sitegen.manifest.nodes import Manifest
from sitegen.parallel import Workers
from sitegen.pipeline.options import Options
from sitegen.pipeline.paths import Paths, resolve_paths
from sitegen.progress import Progress
from sitegen.project.families import Content
from sitegen.project.file_stamps import stamp_files
from sitegen.project.loader import Loaded, begin_loading, load_manifest
from sitegen.project.parse_cache import CachedParse, ParseCache
from sitegen.project.reloading import reload_descriptions
from sitegen.project.settings.profiles import TargetChoice
from sitegen.project.settings.project import Project, load_project
from sitegen.runner.journal import Journal
from sitegen.secrecy import SECRET_PREFIX, secret_values
from sitegen.templating.command import Command
from sitegen.templating.flags import Flags
from sitegen.templating.invocation import Invocation, Warnings
from sitegen.templating.jinja.templates import Templates

_SHORTEST_SECRET = 6  # masking a password such as "dbt" would mask ordinary words too


@dataclass(frozen=True)
class ParsedProject:
    """What every later stage of one command starts from."""

    paths: Paths
    options: Options
    project: Project
    loaded: Loaded

    @property
    def manifest(self) -> Manifest:
        return self.loaded.manifest

    @property
    def invocation(self) -> Invocation:
        return self.loaded.invocation

    @property
    def progress(self) -> Progress:
        return self.invocation.progress

    @property
    def is_offline(self) -> bool:
        return self.options.offline or not self.project.warehouse.has_engine

    @cached_property
    def journal(self) -> Journal:
        return journal_of(self.project)

    @cached_property
    def node_digests(self) -> dict[str, bytes]:
        return {key: digest(encode(node)).encode() for key, node in self.manifest.nodes.items()}

    @cached_property
    def secrets(self) -> list[str]:
        """Values to mask in output, logs and artifacts. The longest come first."""
        credentials = [each for each in self.project.warehouse.credentials() if len(each) >= _SHORTEST_SECRET]
        given = [
            str(value) for name, value in self.options.vars.items() if str(name).startswith(SECRET_PREFIX)
        ]
        return sorted({*secret_values(), *credentials, *filter(str.strip, given)}, key=len, reverse=True)


def journal_of(project: Project, root: Path | None = None) -> Journal:
    """`root` is the folder that holds the records, if not the project's own."""
    warehouse, profile = project.warehouse, project.profile
    place = encode([warehouse.type, warehouse.database, warehouse.schema, *map(str, warehouse.location())])
    return Journal(root or project.root, f"{profile.name}+{profile.target_name}", digest(place)[:12])


def command_of(name: str, options: Options) -> Command:
    return Command(options.as_flags() | {"which": name, "invocation_command": f"sitegen {name}"})


def open_project(
    paths: Paths,
    options: Options,
    offline: bool = False,
    templates: Templates | None = None,
    command: Command | None = None,
) -> Project:
    """Its settings, profile and packages. An earlier command's `templates` saves compiling Jinja again."""
    choice = TargetChoice(
        options.profiles_dir,
        options.profile,
        options.target,
        options.threads,
        options.version_check,
        offline or options.offline,
        options.warehouse,
        command or command_of("", options),
    )
    return load_project(
        paths.root,
        paths.project_file,
        paths.file_vars,
        choice,
        options.vars,
        options.packages_install_path,
        templates or Templates(),
    )


def open_to_describe(paths: Paths, options: Options, templates: Templates | None = None) -> Project:
    """For the commands that take `--offline`. An error names that flag if it would help."""
    try:
        return open_project(paths, options, templates=templates, command=command_of("generate", options))
    except SitegenError as error:
        try:
            open_project(paths, options, offline=True)
        except SitegenError:
            raise error from None
        raise with_offline_hint(error) from None


def with_offline_hint(error: SitegenError) -> SitegenError:
    error.hint = f"{error.hint or ''} To go without the warehouse, pass --offline.".strip()
    return error


def parse_project(
    project: Project,
    paths: Paths,
    options: Options,
    command: str,
    progress: Progress,
    workers: Workers,
    saves_cache: bool = True,
    strict: bool = False,
    is_save: bool = False,
    last: ParsedProject | None = None,
) -> ParsedProject:
    """Unless `strict`, a node that cannot be read gets a `fault`, and the rest of the project is parsed.

    The result of one save under `--watch` can be the `last` of the next.
    """
    if options.offline or not project.warehouse.has_engine:
        command = "compile"  # under which packages do without the queries that they can
    flags, warnings = _flags(project, options, command, progress)
    stamps = stamp_files(project) if is_save else None
    if last and stamps and (loaded := reload_descriptions(project, flags, warnings, last.loaded, stamps)):
        return ParsedProject(paths, options, project, loaded)
    cache = paths.cache("parse")
    in_worker = partial(_parse_in_worker, options, project.offline, command, project.command)

    def parse_in_workers(families: list[Content]) -> Iterator[CachedParse | None]:
        """A family is a YAML file and the nodes that it names. None for each that is left to this process."""
        return workers.map("parse", in_worker, families, here=lambda _: None)

    if is_cold := cache.is_empty:
        workers.start_for("parse", project.count_files("model", ".sql"))
    loaded = load_manifest(project, flags, warnings, cache, parse_in_workers, strict, stamps)
    if not is_cold:  # decoding makes many objects, and no garbage
        age_all_objects()
    parsed = ParsedProject(paths, options, project, loaded)
    if saves_cache:
        cache.save(parsed.secrets)
    return parsed


def parse_for(command: str, paths: Paths, options: Options, progress: Progress | None) -> ParsedProject:
    """For the commands that need all of the project to be readable, and have no other use for workers."""
    with Workers() as workers:
        return parse_project(
            open_project(paths, options, command=command_of(command, options)),
            paths,
            options,
            command,
            progress or Progress(),
            workers,
            strict=True,
        )


def _flags(project: Project, options: Options, command: str, progress: Progress) -> tuple[Flags, Warnings]:
    """What was given beats the project's `flags:`, which beat the defaults."""
    given, unset = options.as_flags(), Options().as_flags()
    chosen = {name: value for name, value in given.items() if value != unset[name]}
    flags = Flags(given | project.flags | chosen, which=command, invocation_command=f"sitegen {command}")
    return flags, Warnings(progress, flags.warn_error, flags.warn_error_options)


_worker_parser: dict[str, ParseCache] = {}


def _parse_in_worker(
    options: Options, offline: bool, which: str, command: Command, family: Content
) -> CachedParse | None:
    """None for a family that warns, prints or fails, so that the main process parses it and reports that."""
    if command.id not in _worker_parser:
        project = open_project(resolve_paths(options), options, offline, command=command)
        flags, warnings = _flags(project, options, which, Progress())
        manifest, invocation, collector = begin_loading(project, flags, warnings, strict=True)
        _worker_parser.clear()
        _worker_parser[command.id] = ParseCache(project, invocation, manifest.docs, collector)
    return _worker_parser[command.id].parse_for_cache(family)
