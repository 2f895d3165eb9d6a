"""Creating a user-defined function and its overloads."""

from sitegen.errors import SitegenError
from sitegen.manifest.functions import signatures_of
from sitegen.manifest.nodes import Node
from sitegen.sqltext import without_final_semicolon
from sitegen.templating.context import Context
from sitegen.warehouse.base import Warehouse
from sitegen.warehouse.functions import Form, Function, FunctionSupport


def build_function(context: Context, body: str) -> tuple[None, None]:
    node, warehouse = context.node, context.warehouse
    support = _support_for(node, warehouse)
    own, *overloads = signatures_of(node)
    forms = [Form(own, body), *(Form(each, _compiled(context, each.source)) for each in overloads)]
    words, wanted = support.volatilities.get(node.language, {}), node.config.volatility
    if wanted and wanted not in words:
        cause = f"On {warehouse.type}, `volatility: {wanted}` has no effect on '{node.name}'."
        context.invocation.warn("JinjaLogWarning", SitegenError(cause, node.properties_path))
    calls_overloads = any(
        context.runtime.manifest.nodes[key].details.overloads for key in node.depends_on.nodes
    )
    name = context.runtime.relation_of(node)
    function = Function(
        name, node.language, node.config, forms, words.get(wanted, ""), calls_overloads, warehouse.literal
    )
    statements = support.statements(function)
    if len(statements) > 1:
        context.session.begin_for_ddl()
    for statement in statements:
        context.session.execute(statement)
    found = context.session.rows(support.signatures_sql(function)) if support.signatures_sql else ()
    if len(found) > len(forms):  # none is dropped, since something outside the project may call it
        cause = (
            f"The database has more functions called '{node.name}' than the project declares: "
            f"{', '.join(signature for (signature,) in found)}. A call may reach an old one."
        )
        hint = "Remove those that you no longer want with `drop function`."
        context.invocation.progress.warn(str(SitegenError(cause, node.properties_path, hint=hint)))
    return None, None


def _support_for(node: Node, warehouse: Warehouse) -> FunctionSupport:
    config, support = node.config, warehouse.functions
    if not (support and node.language in support.languages.get(config.function_type, ())):
        kind = f"{config.function_type.capitalize()} functions in {node.language}"
        raise SitegenError(f"{kind} are not supported on {warehouse.type}.")
    if not node.details.returns.get("data_type"):
        raise SitegenError("A function needs `returns: {data_type: ...}` in a YAML file, under `functions:`.")
    if node.language == "python" and not (config.runtime_version and config.entry_point):
        raise SitegenError("A Python function needs the configs `runtime_version` and `entry_point`.")
    return support


def _compiled(context: Context, source: str) -> str:
    code = str(context.render(source))
    return without_final_semicolon(code, context.warehouse.type) if context.node.language == "sql" else code
