"""`sitegen ls`."""

from sitegen.interpreter import tuned
from sitegen.manifest.nodes import Node, ResourceType
from sitegen.pipeline.options import Options
from sitegen.pipeline.parse import parse_for
from sitegen.pipeline.paths import resolve_paths
from sitegen.pipeline.select import BUILT, select_nodes
from sitegen.progress import Progress


@tuned()
def ls(options: Options = Options(), progress: Progress | None = None) -> list[Node]:
    types: list[ResourceType] = [*BUILT, "exposure", "saved_query", "source", "metric", "semantic_model"]
    if {"analysis", "all"} & set(options.resource_types):
        types.append("analysis")
    parsed = parse_for("list", resolve_paths(options), options, progress)
    return sorted(select_nodes(parsed, *types), key=lambda node: node.unique_id)
