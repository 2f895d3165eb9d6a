"""A project's facts without its database. It writes nothing but caches, and none in a fresh clone."""

import time
from collections.abc import Mapping
from datetime import UTC, datetime
from uuid import UUID

from msgspec.structs import replace

from sitegen.lineage.project import trace_each
from sitegen.manifest.facts import Facts
from sitegen.manifest.results import Table
from sitegen.parallel import Workers
from sitegen.pipeline.engine.compile import compile_the_rest
from sitegen.pipeline.engine.connect import connect
from sitegen.pipeline.inferred_columns import with_known_columns
from sitegen.pipeline.options import Options
from sitegen.pipeline.parse import ParsedProject, command_of, open_project, parse_project
from sitegen.pipeline.paths import Paths
from sitegen.progress import Progress
from sitegen.runner.runner import Runner
from sitegen.templating.command import Command
from sitegen.warehouse.connection import Access


def parse_offline(paths: Paths, options: Options) -> ParsedProject:
    """For review. The same project always gives the same SQL, as the clock is fixed."""
    command = Command(
        command_of("compile", options).flags, str(UUID(int=0)), datetime(2000, 1, 1, tzinfo=UTC)
    )
    project = open_project(paths, options, offline=True, command=command)
    return parse_project(project, paths, options, "compile", Progress(), Workers(0), paths.keeps_caches)


def offline_facts(parsed: ParsedProject, last_seen: Mapping[str, Table]) -> Facts:
    """`tables` holds only the seeds, and the sources of `last_seen`."""
    known = with_known_columns(Facts(manifest=parsed.manifest, generated_at=time.time()), parsed, last_seen)
    with connect(parsed, Access.NONE) as runtime:
        facts = compile_the_rest(
            parsed,
            Runner(runtime, both_renders=True),
            known,
            trace_each,
            saves_cache=parsed.paths.keeps_caches,
        )
    return replace(facts, tables=facts.inferred, inferred={})
