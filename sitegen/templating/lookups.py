"""Asking the database about a relation, in such a way that the render can still be reused.

The answer is observed, and asked for again before the render is reused. That is done only for the relations
of the project in a local database: for a server, the asking is the cost, and compiling does it on threads.
"""

from functools import cache

from sitegen.cache import digest
from sitegen.manifest.nodes import Node
from sitegen.templating.context import Context
from sitegen.templating.jinja.observed import Observed
from sitegen.templating.runtime import Runtime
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
    observed.note_answer(
        observed.relation_types, node.unique_id, _type_answer(runtime.relation_of(node), found)
    )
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


class CurrentAnswers:
    """What the database says now. Many renders ask about one relation, so each is asked about once."""

    def __init__(self, runtime: Runtime, session: Session) -> None:
        self._runtime, self._session = runtime, session
        self._type, self._columns = cache(self._ask_type), cache(self._ask_columns)

    def are_as(self, observed: Observed) -> bool:
        try:
            return all(self._type(key) == seen for key, seen in observed.relation_types.items()) and all(
                self._columns(key) == seen for key, seen in observed.columns.items()
            )
        except DatabaseError:  # a fresh render reports it
            return False

    def _ask_type(self, node_id: str) -> str:
        relation = self._relation(node_id)
        return (
            _type_answer(relation, self._runtime.database.find(self._session, relation)) if relation else ""
        )

    def _ask_columns(self, node_id: str) -> str:
        relation, database = self._relation(node_id), self._runtime.database
        return _columns_answer(relation, database.columns(self._session, relation)) if relation else ""

    def _relation(self, node_id: str) -> Relation | None:
        node = self._runtime.manifest.nodes.get(node_id)
        return self._runtime.relation_of(node) if node and self._session.access is not Access.NONE else None


def _observable_node(context: Context, relation: Relation) -> Node | None:
    is_cheap = context.warehouse.is_local and context.runtime.database.access is not Access.NONE
    is_wanted = is_cheap and context.invocation.templates.observed.is_repeatable
    return context.runtime.node_at(relation) if is_wanted else None


def _type_answer(relation: Relation, found: Relation | None) -> str:
    """Empty for a missing relation. Inference then answers, which may depend on anything."""
    return f"{found.type} {relation.render()}" if found else ""


def _columns_answer(relation: Relation, columns: list[Column]) -> str:
    described = [relation.render(), *(list(vars(column).values()) for column in columns)]
    return digest(ascii(described).encode()) if columns else ""
