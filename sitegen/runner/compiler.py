"""The second render: a node's code to the SQL that runs."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from sitegen.errors import SitegenError
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Compiled
from sitegen.sqltext import with_ctes, without_final_semicolon
from sitegen.templating.context import NO_OVERRIDES, Context, Overrides, RenderRecord
from sitegen.templating.invocation import Invocation
from sitegen.templating.jinja.observed import Observed
from sitegen.templating.node_code import evaluate, render_code
from sitegen.templating.runtime import Runtime
from sitegen.templating.stamps import fill_stamps
from sitegen.warehouse.connection import DatabaseError
from sitegen.warehouse.relation import CTE_PREFIX
from sitegen.warehouse.session import Session

_INLINED_IN_FULL = 10
_CTE_NAME = re.compile(rf"{CTE_PREFIX}\w*", re.IGNORECASE)


class Rendered(NamedTuple):
    context: Context
    own_sql: str
    ctes: dict[str, str]  # the ephemeral models that it needs, parents first

    @property
    def sql(self) -> str:
        flags = self.context.invocation.flags
        if flags.which == "compile" and not flags.inject_ephemeral_ctes:
            return self.own_sql
        return with_ctes(self.own_sql, self.ctes, self.context.warehouse.type)

    @property
    def can_be_abridged(self) -> bool:
        """Not if it names a CTE by hand, which may be of a model further up."""
        if not self.context.node.is_ephemeral or len(self.ctes) <= _INLINED_IN_FULL:
            return False
        parents = {CTE_PREFIX + parent.alias for parent in self.context.record.ephemerals.values()}
        return parents.issuperset(_CTE_NAME.findall(self.own_sql))


class Repeatable(NamedTuple):
    """A render that comes out the same again, but for its stamps, while `observed` still holds."""

    observed: Observed
    compiled: Compiled
    stamped: list[str]

    def in_run(self, invocation: Invocation) -> Compiled:
        if not self.stamped:
            return self.compiled
        sql = without_final_semicolon(fill_stamps(self.stamped, invocation), invocation.warehouse.type)
        return structs.replace(self.compiled, sql=sql)


class Compiler:
    """Keeps what it compiles, for the artifacts and the catalog."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.compiled: dict[str, Compiled] = {}
        self.repeatable: dict[str, Repeatable] = {}
        self._ephemerals: dict[str, Rendered] = {}

    def context(self, node: Node, session: Session, overrides: Overrides = NO_OVERRIDES) -> Context:
        return Context(self.runtime.invocation, node, self.runtime, session, overrides)

    def render(self, node: Node, session: Session, overrides: Overrides = NO_OVERRIDES) -> Rendered:
        if node.fault and not node.fault.compiles:
            raise node.fault.error
        context = self.context(node, session, overrides)
        if node.language != "sql":
            return Rendered(context, render_code(context) if node.is_template else node.raw_code, {})
        sql = render_code(context)
        ctes: dict[str, str] = {}
        for parent in context.record.ephemerals.values():
            inlined = self._ephemeral(parent, session)
            ctes |= inlined.ctes | {context.warehouse.cte_relation(parent.alias).render(): inlined.own_sql}
            _inherit(context.record, inlined.context.record)
            self.runtime.reads[node.unique_id] |= self.runtime.reads[parent.unique_id]
        return Rendered(context, without_final_semicolon(sql, context.warehouse.type), ctes)

    def compile(
        self, node: Node, session: Session, overrides: Overrides = NO_OVERRIDES
    ) -> tuple[Context, str]:
        templates = self.runtime.invocation.templates
        observed = templates.observe()
        rendered = self.render(node, session, overrides)
        templates.observe()  # running the node has no part in its SQL
        context, sql = rendered.context, rendered.sql
        self._keep(rendered, sql)
        if observed.is_repeatable and overrides is NO_OVERRIDES:
            self.repeatable[node.unique_id] = Repeatable(
                observed, self.compiled[node.unique_id], context.record.stamped
            )
        context.names["sql"] = context.names["compiled_code"] = sql
        context.names.pop("model", None)  # it now has compiled code
        return context, sql

    def forget(self, node: Node) -> None:
        """So that it can be compiled again."""
        self.compiled.pop(node.unique_id, None)
        self.repeatable.pop(node.unique_id, None)
        self._ephemerals.pop(node.unique_id, None)

    def add_other_render(self, context: Context) -> None:
        """Lineage needs both branches of `is_incremental()`. The one that does not run may not write."""
        node, session = context.node, context.session
        if node.materialized != "incremental" or not context.record.asked_if_incremental:
            return
        compiled = self.compiled[node.unique_id]
        compiled.incremental = context.record.was_incremental
        compiled.has_unseen_queries = True
        with suppress(SitegenError), session.reading():
            other = self.render(
                node, session, replace(context.overrides, incremental=not compiled.incremental)
            )
            compiled.other_sql = other.sql if other.sql != compiled.sql else None
            compiled.read_environment |= other.context.record.read_environment
            compiled.read_rows |= other.context.record.read_rows
            compiled.read_nodes = max(compiled.read_nodes, other.context.record.read_nodes)
            compiled.queries = list(dict.fromkeys([*compiled.queries, *other.context.record.queries]))
            compiled.has_unseen_queries = False

    def origin(self, error: SitegenError, node: Node) -> tuple[Node, str | None]:
        """The node whose SQL the database refused, which may be an inlined parent, and that SQL."""
        if isinstance(error, DatabaseError) and error.sql_line:
            for parent in list(self._ephemerals.values()):
                cte = parent.context.warehouse.cte_relation(parent.context.node.alias)
                heading = f"{cte.render()} as (\n"
                before, found, _ = error.sql.partition(heading + parent.own_sql)
                if found and 0 <= error.sql_line - before.count("\n") - 2 <= parent.own_sql.count("\n"):
                    return parent.context.node, parent.own_sql
        compiled = self.compiled.get(node.unique_id)
        return node, compiled.sql if compiled else None

    def _ephemeral(self, node: Node, session: Session) -> Rendered:
        if node.unique_id not in self._ephemerals:
            rendered = self._ephemerals[node.unique_id] = self.render(node, session)
            self._keep(rendered, rendered.sql)
        return self._ephemerals[node.unique_id]

    def _keep(self, rendered: Rendered, sql: str) -> None:
        found = rendered.context.record
        self.compiled[rendered.context.node.unique_id] = Compiled(
            sql=sql,
            own_sql=rendered.own_sql if rendered.can_be_abridged else None,
            read_environment=found.read_environment,
            read_rows=found.read_rows,
            queries=list(dict.fromkeys(found.queries)),
            read_nodes=found.read_nodes,
            listed_columns=found.listed_columns,
            guessed=found.guessed,
            inferred=found.inferred,
            foreign_key_targets=self._foreign_key_targets(rendered.context),
        )

    def _foreign_key_targets(self, context: Context) -> dict[str, str]:
        calls = [each["to"] for each in context.node.all_constraints if each.get("to")]
        return {call: str(evaluate(self.context(context.node, context.session), call)) for call in calls}


def _inherit(child: RenderRecord, parent: RenderRecord) -> None:
    child.read_environment |= parent.read_environment
    child.read_rows |= parent.read_rows
    child.inferred = max(child.inferred, parent.inferred)
