"""Parsing a project with its cache, and with workers where much of it is new."""

from collections.abc import Callable, Iterator
from dataclasses import fields
from functools import partial
from os import fspath
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

from sitegen.api.options import Options
from sitegen.api.workers import Job, Workers
from sitegen.cache import Cache
from sitegen.manifest.nodes import Manifest
from sitegen.progress import Progress
from sitegen.project.loader import begin_manifest, load_manifest
from sitegen.project.parse_cache import CachedParse, ParseCache
from sitegen.project.settings.locate import find_project_root
from sitegen.project.settings.project import Project, TargetChoice, load_project
from sitegen.project.yaml_entry import Mistakes
from sitegen.templating.environments import Templates
from sitegen.templating.invocation import Invocation, Warnings

WORTH_HELP = 300  # families: with fewer, the caller has finished before a worker has read the project


def open_project(options: Options, offline: bool = False, templates: Templates | None = None) -> Project:
    choice = TargetChoice(
        options.profiles_dir, options.profile, options.target, options.threads, options.version_check, offline
    )
    root, templates = find_project_root(options.project_dir), templates or Templates()
    return load_project(root, choice, options.vars, options.packages_install_path, templates)


def options_as_flags(options: Options) -> dict[str, Any]:
    """As plain values, the way that templates and recorded runs hold them."""
    values = {field.name: getattr(options, field.name) for field in fields(options)}
    return {name: fspath(value) if isinstance(value, Path) else value for name, value in values.items()}


def parse_project(
    project: Project, options: Options, command: str, progress: Progress, cache: Cache, workers: Workers
) -> tuple[Manifest, Invocation]:
    job = Job(_family_parser, (options, command, uuid4()))  # so that a worker reads the project afresh
    if cache.is_empty and (models := project.count_files("model", ".sql")) >= WORTH_HELP:
        workers.expect(models)
        workers.prepare(job)
    return load_manifest(
        project, *_settings(project, options, command, progress), cache, partial(_help, workers, job)
    )


def _settings(
    project: Project, options: Options, command: str, progress: Progress
) -> tuple[dict[str, Any], Warnings]:
    given, unset = options_as_flags(options), options_as_flags(Options())
    flags = given | project.flags | {name: value for name, value in given.items() if value != unset[name]}
    flags |= {"which": command, "invocation_command": f"sitegen {command}"}
    return flags, Warnings(progress, bool(flags["warn_error"]), flags["warn_error_options"])


def _help(
    workers: Workers, job: Job[bytes, CachedParse | None], families: list[bytes]
) -> Iterator[CachedParse | None]:
    return workers.ahead(job, families) if len(families) >= WORTH_HELP else iter(())


def _family_parser(options: Options, command: str, _occasion: UUID) -> Callable[[bytes], CachedParse | None]:
    """It says nothing: a family that has something to say gives no keepsake, and is left to the caller."""
    project, mistakes = open_project(options), Mistakes()
    manifest, invocation = begin_manifest(
        project, *_settings(project, options, command, Progress()), mistakes
    )
    return ParseCache(project, invocation, manifest.docs, mistakes).parse_for_cache
