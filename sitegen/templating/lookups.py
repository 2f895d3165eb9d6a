"""Asking the database about a relation, in such a way that the render can still be reused.

The answer is observed, and asked for again before the render is reused. That is done only for the relations
of the project in a local database: for a server, the asking is the cost, and compiling does it on threads.
"""

from sitegen.cache import digest
from sitegen.manifest.nodes import Node
from sitegen.templating.context import Context
from sitegen.templating.invocation import Runtime
from sitegen.templating.jinja.observed import Observed
from sitegen.warehouse.column import Column
from sitegen.warehouse.connection import Access, DatabaseError
from sitegen.warehouse.relation import Relation
from sitegen.warehouse.session import Session


def find_relation(context: Context, relation: Relation) -> Relation | None:
    runtime, name = context.runtime, context.warehouse.stored_name
    node = _observable_node(context, relation)
    if node is None or name(runtime.relation_of(node)) != name(relation):
        return runtime.database.find(context.session, relation)
    found = runtime.database.find(context.unobserved_session, relation)
    observed = context.invocation.templates.observed
    observed.note_answer(observed.relation_types, node.unique_id, _type_answer(runtime, node, found))
    return found


def columns_of(context: Context, relation: Relation) -> list[Column]:
    runtime = context.runtime
    node = _observable_node(context, relation)
    if node is None or runtime.relation_of(node).render() != relation.render():
        session = context.session
        return [] if session.access is Access.NONE else runtime.database.columns(session, relation)
    observed, columns = context.invocation.templates.observed, []
    try:
        columns = runtime.database.columns(context.unobserved_session, relation)
    finally:  # a template can catch the error
        observed.note_answer(observed.columns, node.unique_id, _columns_answer(relation, columns))
    return columns


def answers_still_hold(observed: Observed, runtime: Runtime, session: Session) -> bool:
    if not (observed.relation_types or observed.columns):
        return True
    nodes, database = runtime.manifest.nodes, runtime.database
    if database.access is Access.NONE or not nodes.keys() >= {*observed.relation_types, *observed.columns}:
        return False
    try:
        return all(
            seen == _type_answer(runtime, nodes[key], database.find(session, runtime.relation_of(nodes[key])))
            for key, seen in observed.relation_types.items()
        ) and all(
            seen == _columns_answer(relation, database.columns(session, relation))
            for key, seen in observed.columns.items()
            for relation in [runtime.relation_of(nodes[key])]
        )
    except DatabaseError:
        return False


def _observable_node(context: Context, relation: Relation) -> Node | None:
    is_cheap = context.warehouse.is_local and context.runtime.database.access is not Access.NONE
    is_wanted = is_cheap and context.invocation.templates.observed.is_repeatable
    return context.runtime.node_at(relation) if is_wanted else None


def _type_answer(runtime: Runtime, node: Node, found: Relation | None) -> str:
    """Empty for a missing relation. Inference then answers, which may depend on anything."""
    return f"{found.type} {runtime.relation_of(node).render()}" if found else ""


def _columns_answer(relation: Relation, columns: list[Column]) -> str:
    described = [relation.render(), *((column.name, column.dtype, column.exact_type) for column in columns)]
    return digest(ascii(described).encode()) if columns else ""
