"""Building a commit in a trial, to tell whether what failed in the working tree fails there too."""

from collections.abc import Collection
from contextlib import closing

from sitegen.env_file import with_env_file
from sitegen.errors import SitegenError
from sitegen.manifest.graph import Graph, reachable
from sitegen.manifest.results import Result
from sitegen.pipeline.engine.connect import connect
from sitegen.pipeline.options import Options
from sitegen.pipeline.parse import open_project
from sitegen.pipeline.paths import Paths
from sitegen.pipeline.review.data_look import is_refusal
from sitegen.pipeline.review.data_scope import edges_of
from sitegen.pipeline.review.data_sides import TRIALS, ParsedSides, parsed_sides
from sitegen.pipeline.review.find_base import Base
from sitegen.pipeline.select import runnable
from sitegen.progress import Progress
from sitegen.runner.runner import Runner
from sitegen.warehouse.connection import Access


def errors_at_base(
    base: Base, paths: Paths, options: Options, progress: Progress, node_ids: Collection[str]
) -> dict[str, bool]:
    """Whether each node or test that ran ended in an error. On a server, none is run."""
    try:
        if not open_project(paths, options).warehouse.is_local:
            return {}
        progress.stage("build the base")
        with parsed_sides(paths, options, base, None, progress) as sides:
            results = _build(sides, node_ids)
    except SitegenError as error:
        progress.warn(f"The base could not be built, to tell whether it fails too: {error}")
        return {}
    ran = (each for each in results if each.status != "skipped" and not is_refusal(each))
    return {each.unique_id: each.status in ("error", "partial success") for each in ran}


def _build(sides: ParsedSides, node_ids: Collection[str]) -> list[Result]:
    """With all their ancestors, since the stored ones may be older than those that the head built."""
    old, new = sides.old, sides.new
    parents = Graph(old.manifest).parents | edges_of(old.manifest)
    wanted = parents.keys() & node_ids
    wanted |= reachable(parents, wanted)
    nodes = [n for key, n in old.manifest.nodes.items() if key in wanted and n.resource_type != "source"]
    runs_python = any(node.language == "python" for node in nodes)
    trials = new.project.warehouse.side_by_side(new.paths.trial(TRIALS), new.invocation.started_at)
    with closing(trials), with_env_file(sides.old_env_file):
        trial = trials.begin(old.project.warehouse, new.paths.root)
        with connect(old, Access.WRITE, nodes, trial, runs_python) as runtime:
            return list(Runner(runtime).build(runnable(nodes), tests_block=False))
