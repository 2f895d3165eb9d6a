"""Tracing a model with some of its parents written into it, to see through a step that moved between them."""

import re
from collections.abc import Container
from graphlib import TopologicalSorter

from msgspec.structs import replace

from sitegen.catalog.diff.jinja_source import hooks_of
from sitegen.catalog.diff.states import StateMaker
from sitegen.lineage.request import Request, RequestBuilder
from sitegen.manifest.nodes import Node
from sitegen.sqltext import with_ctes


def steps_of(maker: StateMaker, node_id: str, candidates: Container[str]) -> list[str]:
    """Return the candidates that the node reads, directly or through each other, parents first.

    Each is a model whose table holds just what its query gives.
    """
    nodes, above = maker.facts.manifest.nodes, dict[str, list[str]]()
    waiting = [node_id]
    for key in waiting:
        if key not in above:
            parents = filter(candidates.__contains__, nodes[key].depends_on.nodes)
            above[key] = [parent for parent in parents if _is_plain_query(maker, nodes[parent])]
            waiting += above[key]
    return list(TopologicalSorter(above).static_order())[:-1] if above[node_id] else []


def with_steps_inlined(maker: StateMaker, builder: RequestBuilder, node_id: str, steps: list[str]) -> Request:
    nodes, compiled = maker.facts.manifest.nodes, maker.facts.compiled
    request = builder.build(node_id, maker.lineage)
    request = replace(request, sql=compiled[node_id].sql) if steps else request  # with all that it inlines
    inputs = [
        *request.inputs,
        *(table for step in steps for table in builder.build(step, maker.lineage).inputs),
    ]
    # An ephemeral model is in the SQL already, and is traced as a table only while it is an input.
    built = [nodes[step] for step in steps if not nodes[step].is_ephemeral]
    texts = " ".join([request.sql, *(compiled[step].sql for step in steps)])
    names = {str(node.relation_name): _cte_name(node, texts) for node in built}

    def renamed(sql: str) -> str:
        for relation in sorted(names, key=len, reverse=True):
            sql = sql.replace(relation, names[relation])
        return sql

    ctes = {names[str(node.relation_name)]: renamed(compiled[node.unique_id].sql) for node in built}
    return replace(
        request,
        sql=with_ctes(renamed(request.sql), ctes, request.adapter_type),
        other_sql=request.other_sql and with_ctes(renamed(request.other_sql), ctes, request.adapter_type),
        inputs=list({table.node: table for table in inputs if table.node not in steps}.values()),
    )


def _is_plain_query(maker: StateMaker, node: Node) -> bool:
    compiled = maker.facts.compiled.get(node.unique_id)
    is_rebuilt = node.resource_type == "model" and node.materialized in ("view", "table", "ephemeral")
    is_plain = node.language == "sql" and not (hooks_of(node) or node.config.sql_header)
    return is_rebuilt and is_plain and compiled is not None and not compiled.is_doubtful


def _cte_name(node: Node, sql: str) -> str:
    """Its own name, which the SQL may use to qualify its columns, unless a CTE has that already."""
    is_taken = re.search(rf"\b{re.escape(node.alias)}\W?\s+as\s*\(", sql, re.IGNORECASE)
    return (
        node.alias
        if node.alias.isidentifier() and not is_taken
        else "step_" + re.sub(r"\W", "_", node.unique_id)
    )
