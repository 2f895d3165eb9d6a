"""Refusing to build a model in the place of a source that it is built from.

The source's rows would be gone, and no later run could bring them back.
"""

from collections import deque
from collections.abc import Iterator, Mapping

from sitegen.errors import SitegenError
from sitegen.manifest.nodes import Node
from sitegen.runner.materializations.incremental import adds_to_table
from sitegen.templating.built_ins.external import external_location
from sitegen.templating.context import Context

_ALWAYS_REPLACE = ("view", "table", "materialized_view", "external")


def refuse_replacing_a_source(context: Context, materialization: str) -> None:
    """Fail unless `--full-refresh` was given. A `full_refresh` config is not taken as permission."""
    model, warehouse = context.node, context.warehouse
    if model.resource_type != "model" or context.invocation.flags.full_refresh:
        return
    # A file can clash with a source of any name, so an external model's sources are all checked.
    writes_file = materialization == "external"
    if not (writes_file or _has_a_sources_name(context)) or not _replaces(context, materialization):
        return
    location = external_location(context) if writes_file else None
    for source, *readers in _paths_from_sources(model, context.runtime.manifest.nodes):
        if warehouse.overwrites_source(model, source, location):
            raise _refusal(source, readers)


def _has_a_sources_name(context: Context) -> bool:
    """Whether any source names the model's relation. This is quick, and false for almost every model."""
    model = context.node
    namesakes = context.runtime.nodes_by_alias.get(model.alias.strip('"`').casefold(), ())
    return any(
        node.resource_type == "source" and context.warehouse.overwrites_source(model, node)
        for node in namesakes
    )


def _replaces(context: Context, materialization: str) -> bool:
    """Whether the build discards what is there, instead of adding to it. Unknown for a custom one."""
    if materialization != "incremental":
        return materialization in _ALWAYS_REPLACE
    config, runtime = context.node.config, context.runtime
    if adds_to_table(context):
        return config.incremental_strategy == "insert_overwrite" and not config.get("partition_by")
    return runtime.database.find(context.session, runtime.relation_of(context.node)) is not None


def _paths_from_sources(model: Node, nodes: Mapping[str, Node]) -> Iterator[list[Node]]:
    """For each source upstream, nearest first, the nodes from that source down to the model."""
    read_by: dict[str, Node] = {}
    waiting = deque([model])
    while waiting:
        node = waiting.popleft()
        if node.resource_type == "source":
            path = [node]
            while path[-1] is not model:
                path.append(read_by[path[-1].unique_id])
            yield path
        for parent in node.depends_on.nodes:
            if parent in nodes and parent not in read_by:
                read_by[parent] = node
                waiting.append(nodes[parent])


def _refusal(source: Node, readers: list[Node]) -> SitegenError:
    path = " -> ".join(node.display_name for node in (source, *readers))
    return SitegenError(
        f"The model '{readers[-1].display_name}' would replace the source '{source.display_name}', "
        f"which it is built from ({path}).",
        hint="Give the model another name, schema or location. To replace the source, use `--full-refresh`.",
    )
