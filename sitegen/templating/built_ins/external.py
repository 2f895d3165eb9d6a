"""Finding the files that DuckDB's external models are written to."""

from sitegen.templating.context import Context
from sitegen.warehouse.duckdb.files import ExternalFile


def external_file(context: Context) -> ExternalFile:
    config = context.node.config
    rendered = {key: context.render(str(config[key])) for key in ("location",) if config.get(key)}
    root = context.invocation.target.get("external_root") or "."
    return ExternalFile.of(config | rendered, context.node.alias, root, context.warehouse.base_dir)


def register_upstream_external_models(context: Context) -> str:
    """An in-memory database starts without the views of the external parents that this run leaves out."""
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
