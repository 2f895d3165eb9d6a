"""Having the workers import their libraries while the main process builds."""

from functools import partial

from sitegen.parallel import Workers
from sitegen.pipeline.parse import ParsedProject
from sitegen.pipeline.trace import load_tracer
from sitegen.pipeline.write_site import load_renderer, read_templates
from sitegen.site.settings import Settings

_MOST_MACRO_FILES_COUNTED = 40


def warm_up(workers: Workers, parsed: ParsedProject, settings: Settings) -> None:
    """Only before a first run: with caches to draw on, there is little to trace or render."""
    if parsed.paths.has_cache("lineage"):
        return
    macro_files = min(parsed.project.count_files("macro", ".sql"), _MOST_MACRO_FILES_COUNTED)
    workers.start_for("whole job", len(parsed.manifest.of_type("model")) + macro_files)
    workers.preload(load_tracer)
    workers.preload(partial(load_renderer, read_templates(settings)))
