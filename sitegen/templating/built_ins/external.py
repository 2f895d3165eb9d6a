"""The files that external models are written to."""

from sitegen.templating.context import Context
from sitegen.warehouse.base import FileTarget


def external_location(context: Context) -> str | None:
    """The `location` config, which may itself hold Jinja."""
    location = context.node.config.location
    return context.render(str(location)) if location else None


def external_file(context: Context) -> FileTarget:
    return context.warehouse.file_target(context.node, external_location(context))


def register_upstream_external_models(context: Context) -> str:
    """Create the views of unselected external parents, which an in-memory database starts without."""
    if context.is_parsing:
        return ""
    runtime, session = context.runtime, context.session
    nodes = runtime.manifest.nodes
    parents = {parent for key in runtime.selected for parent in nodes[key].depends_on.nodes}
    for key in sorted(parents.difference(runtime.selected)):
        if nodes[key].materialized == "external":
            own = Context(context.invocation, nodes[key], runtime, session)
            view = runtime.relation_of(nodes[key])
            own.call("create_schema", view)
            session.execute(own.call("create_view_as", view, external_file(own).read_sql()))
    return ""


MACROS = (register_upstream_external_models,)
