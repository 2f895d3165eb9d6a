"""Having the workers import their libraries while the main process parses and builds."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from sitegen.parallel import ITEMS_PER_PROCESS, Workers
from sitegen.pipeline.artifact_writer import load_artifact_writer
from sitegen.pipeline.paths import Paths
from sitegen.pipeline.trace import load_tracer
from sitegen.pipeline.write_site import load_renderer, read_templates
from sitegen.project.settings.project import Project
from sitegen.site.settings import Settings


def warm_up(workers: Workers, project: Project, paths: Paths, settings: Settings) -> None:
    models = project.count_files("model", ".sql")
    libraries: list[Callable[[], object]] = [
        load_artifact_writer,
        partial(load_renderer, read_templates(settings)),
    ]
    if paths.has_cache("lineage"):
        workers.start_for("render", models)
    else:
        # Many macros make a build slow enough to repay one worker, but no more.
        macro_files = min(project.count_files("macro", ".sql"), ITEMS_PER_PROCESS["first run"])
        workers.start_for("first run", models + macro_files)
        libraries.insert(0, load_tracer)
    parses_first = not paths.has_cache("parse") and workers.shares("parse", models)
    workers.preload(libraries, after_next_map=parses_first)


def warm_up_for_artifacts(workers: Workers, folders: Sequence[Path], settings: Settings) -> None:
    manifests = [path for folder in folders if (path := folder / "manifest.json").is_file()]
    workers.start_for("artifacts", max((path.stat().st_size for path in manifests), default=0))
    workers.preload([load_tracer, partial(load_renderer, read_templates(settings))])
