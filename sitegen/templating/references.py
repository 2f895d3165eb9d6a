"""`ref`, `source`, `function` and `this`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NoReturn, TypeVar

from sitegen.errors import SitegenError
from sitegen.manifest.nodes import Node, Ref
from sitegen.templating.context import Context
from sitegen.templating.event_time import Window
from sitegen.warehouse.relation import Relation

Call = TypeVar("Call")


def this(context: Context) -> Relation:
    node = context.node
    return context.overrides.relations.get(node.unique_id) or context.warehouse.relation_of(node)


def ref(context: Context, *names: Any, version: Any = None, v: Any = None) -> Relation:
    *package, name = _package_and_name("ref", names)
    wanted = Ref(name, package[0] if package else None, v if version is None else version)
    if context.is_parsing:
        return _placeholder(context, context.record.refs, wanted)
    index = context.runtime.index
    node = index.ref(wanted, context.node.package_name) or _fail(index.unknown_ref(wanted))
    _check_declared(context, node, "ref", names)
    return _read_from(context, node)


def source(context: Context, source_name: object, table_name: object) -> Relation:
    if not (isinstance(source_name, str) and isinstance(table_name, str)):
        raise SitegenError("`source` takes a source's name and a table's name, both in quotes.")
    wanted = str(source_name), str(table_name)
    if context.is_parsing:
        return _placeholder(context, context.record.sources, list(wanted))
    index = context.runtime.index
    node = index.source(*wanted, context.node.package_name) or _fail(index.unknown_source(*wanted))
    if node.unique_id not in context.node.depends_on.nodes:
        context.invocation.mark_uncacheable()
    if any(key.endswith("external_location") for key in node.environment_keys):
        context.note_private()
    return _read_from(context, node)


def function(context: Context, *names: Any) -> Relation:
    wanted = _package_and_name("function", names)
    if context.is_parsing:
        return _placeholder(context, context.record.functions, wanted)
    index = context.runtime.index
    node = index.function(wanted, context.node.package_name) or _fail(index.unknown_function(wanted))
    _check_declared(context, node, "function", names)
    return built_relation(context, node)


def _package_and_name(call: str, names: Sequence[object]) -> list[str]:
    if len(names) not in (1, 2) or not all(isinstance(name, str) for name in names):
        raise SitegenError(f"`{call}` takes a name in quotes, or a package and a name.")
    return list(map(str, names))


def _placeholder(context: Context, calls: list[Call], call: Call) -> Relation:
    """While parsing, a call is recorded, and gives the current node's own relation."""
    calls.append(call)
    return context.warehouse.relation(context.node.database, context.node.schema, context.node.alias)


def _fail(error: SitegenError) -> NoReturn:
    raise error


def _check_declared(context: Context, parent: Node, function: str, names: Sequence[object]) -> None:
    node = context.node
    is_free = context.overrides.is_unit_test or node.resource_type in ("operation", "source")
    if not is_free and parent.unique_id != node.unique_id and parent.unique_id not in node.depends_on.nodes:
        call = f"{function}({', '.join(map(repr, names))})"
        raise SitegenError(
            f"{call} was not seen while parsing, so '{parent.name}' may not have been built yet.",
            hint=f"Add this line at the top of the file: -- depends_on: {{{{ {call} }}}}",
        )


def _read_from(context: Context, node: Node) -> Relation:
    if node.unique_id in context.overrides.relations:
        return context.overrides.relations[node.unique_id]
    if context.overrides.is_unit_test:
        raise SitegenError(
            f"The model reads '{node.display_name}', which the unit test's `given` leaves out."
        )
    if node.is_ephemeral:
        context.invocation.mark_uncacheable()  # its SQL, which is inlined, may depend on anything
        context.record.ephemerals[node.unique_id] = node
        return _with_row_filter(context, node, context.warehouse.cte_relation(node.alias))
    return _with_row_filter(context, node, built_relation(context, node))


def built_relation(context: Context, node: Node) -> Relation:
    """The node's own relation, or under `--defer` the other environment's."""
    if not context.is_parsing and not context.invocation.flags.defer:
        return context.runtime.relation_of(node)
    runtime, session = context.runtime, context.session
    relation = runtime.relation_of(node)
    other = runtime.deferred.get(node.unique_id)
    if other and (context.invocation.flags.favor_state or not runtime.database.find(session, relation)):
        context.note_read("deferred", node.unique_id)
        return context.warehouse.relation_of(other)
    return relation


def _with_row_filter(context: Context, node: Node, relation: Relation) -> Relation:
    """Filter the relation: to no rows under `--empty`, or to the time window of `--sample` or a batch."""
    event_time = node.config.event_time
    if context.invocation.flags.empty:
        condition = "false limit 0"
    elif event_time and _windows(context):
        context.invocation.mark_uncacheable()
        condition = batch_condition(context, event_time)
    else:
        return relation
    alias = " " + context.warehouse.quote(f"_{node.alias}") if context.warehouse.subqueries_need_alias else ""
    return replace(relation, subquery=f"(select * from {relation.render()} where {condition}){alias}")


def _windows(context: Context) -> list[Window]:
    batch, sample = context.overrides.batch, context.invocation.sample
    windows = [(batch["event_time_start"], batch["event_time_end"])] if batch else []
    return [*windows, sample] if sample and context.node.resource_type in ("model", "snapshot") else windows


def batch_condition(context: Context, column: str) -> str:
    starts, ends = zip(*_windows(context), strict=True)
    start, end = (context.warehouse.timestamp_literal(str(moment)) for moment in (max(starts), min(ends)))
    return f"{column} >= {start} and {column} < {end}"
