"""Tracing one node: a pure function from a `Request` to a `NodeLineage`, which never raises."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from sitegen.lineage.dialects import DialectRules, rules_for
from sitegen.lineage.edges import (
    OUTSIDE,
    ColumnLineage,
    ColumnRef,
    IndirectEdge,
    Kind,
    NodeLineage,
    Role,
    RowCondition,
)
from sitegen.lineage.expressions.evaluation import evaluate
from sitegen.lineage.queries.outputs import Outputs, match_outputs
from sitegen.lineage.queries.resolve import resolve_query
from sitegen.lineage.queries.sources import with_distinct_names
from sitegen.lineage.request import Columns, Input, Request
from sitegen.lineage.resolution.accounting import doubt_what_is_left_over
from sitegen.lineage.resolution.called import trace_body
from sitegen.lineage.resolution.formulas import FormulaWriter
from sitegen.lineage.resolution.nested import nested_type
from sitegen.lineage.resolution.scope import Effects, NameScope, TraceContext
from sitegen.lineage.resolution.tables import SELF, Tables
from sitegen.lineage.resolution.values import (
    Condition,
    Derivation,
    Value,
    conditions_of_either,
    digest_of,
    either,
)
from sitegen.lineage.syntax.parsing import TOO_DEEP, Untraceable, parse
from sitegen.phrases import phrase

_OWN_TABLE = "own.table"  # in its template's queries, where reading it is not ignored as it is for SELF
_KINDS: dict[Derivation, Kind] = {
    Derivation.CONSTANT: "constant",
    Derivation.TRANSFORM: "transform",
    Derivation.AGGREGATE: "aggregate",
}


@dataclass(frozen=True)
class ResolvedSql:
    """The result of resolving one compiled form of the node's SQL."""

    sql: str
    outputs: Outputs
    rows: str
    conditions: frozenset[Condition]
    context: TraceContext
    effects: list[Effects]


def trace(request: Request) -> NodeLineage:
    lineage = _trace_sql(request)
    for sql in request.queries:
        _add_query(lineage, sql, request)
    return lineage


def _add_query(lineage: NodeLineage, sql: str, request: Request) -> None:
    """A template can write a query's rows anywhere in the SQL, so all that the query reads reshapes the node.

    Only columns that the project's tables are known to have are kept: the query's own text is private.
    """
    own = [Input(_OWN_TABLE, [request.own_name], [], complete=False)] if request.own_name else []
    found = _trace_sql(Request(sql=sql, adapter_type=request.adapter_type, inputs=[*request.inputs, *own]))
    known = {ColumnRef(table.node, name) for table in request.inputs for name, _ in table.columns}
    reads = known.intersection(found.reads)
    unknown = [ref for ref in found.reads if ref not in known and not ref.node.startswith(OUTSIDE)]
    lineage.all_queries &= found.status == "traced" and not unknown
    lineage.reads = sorted(reads.union(lineage.reads))
    lineage.reshapes = sorted(reads.union(lineage.reshapes))
    lineage.tables = sorted({*lineage.tables, *(ref.node for ref in reads)})


def _trace_sql(request: Request) -> NodeLineage:
    try:
        return _trace(request, rules_for(request.adapter_type))
    except Untraceable as error:
        reason = str(error)
    except RecursionError:
        reason = TOO_DEEP
    except Exception as error:  # a bug on one model must not stop the whole catalog
        reason = phrase("tracer_failed", error=type(error).__name__)
    return NodeLineage(status="untraced", reason=reason)


def _trace(request: Request, rules: DialectRules) -> NodeLineage:
    bodies = {function.name: trace_body(function, trace) for function in request.functions}
    resolve = partial(_resolve, request, rules, {name: body.value for name, body in bodies.items()})
    renders = [resolve(request.sql, request.own_columns)]
    doubts = list(filter(None, [request.doubt, *(body.doubt for body in bodies.values())]))
    if request.other_sql is not None:
        try:
            renders.append(resolve(request.other_sql, request.own_columns))
        except Untraceable:
            doubts.append(phrase("one_form_traced"))
    if request.own_columns is None:
        renders = _with_own_columns(renders, resolve)
    all_effects = [effects for render in renders for effects in render.effects]
    doubts += [doubt for effects in all_effects for doubt in effects.doubts]
    doubts += [render.outputs.mismatch for render in renders if render.outputs.mismatch]
    columns = _columns(renders, rules, with_types=request.own_columns is None)
    reads = {column for render in renders for column in render.context.reads}
    reads.update(*(body.reads for body in bodies.values()))
    tables = {table for render in renders for table in render.context.tables_read} - {SELF}
    if not request.is_test:
        reads.update(*[column.inputs for column in columns.values()])
    return NodeLineage(
        status="partial" if doubts else "traced",
        reason=doubts[0] if doubts else None,
        columns=columns,
        indirect=sorted(
            {*_indirect(all_effects), *(edge for body in bodies.values() for edge in body.indirect)}
        ),
        conditions=_conditions(renders),
        reads=sorted(reads),
        reshapes=_reshapes(all_effects, columns, request.row_keys),
        tables=sorted(tables.union(*(body.tables for body in bodies.values()))),
        all_columns=all(render.outputs.is_complete for render in renders) and not request.may_lack_columns,
        passes_on=renders[0].outputs.passes_on,
        inferred_reads=sorted(set().union(*[render.context.inferred_reads for render in renders])),
        misfit=next((misfit for effects in all_effects for misfit in effects.misfits), None),
        fingerprints=_fingerprints(renders, all_effects),
    )


def _with_own_columns(
    renders: list[ResolvedSql], resolve: Callable[[str, Columns], ResolvedSql]
) -> list[ResolvedSql]:
    """Resolve again the forms that read `this`, now that the first pass has found its columns.

    This is needed for an incremental model that was never built.
    """
    outputs = min(renders, key=lambda render: SELF in render.context.tables_read).outputs
    columns = [(name, "") for name in outputs.values]
    return [
        resolve(render.sql, columns) if outputs.is_complete and SELF in render.context.tables_read else render
        for render in renders
    ]


def _resolve(
    request: Request, rules: DialectRules, functions: dict[str, Value], sql: str, own_columns: Columns | None
) -> ResolvedSql:
    own = (
        [Input(SELF, [request.own_name], own_columns or [], own_columns is not None)]
        if request.own_name
        else []
    )
    tables = Tables([*request.inputs, *own], rules)
    statement = parse(sql, rules, tables.column_names)
    text = sql.lower()
    context = TraceContext(
        rules,
        tables,
        FormulaWriter(statement),
        resolve_query,
        evaluate,
        text,
        "columns" in text,
        functions,
        request.has_old_fingerprints,
    )
    scope = NameScope(context, Effects())
    result = with_distinct_names(resolve_query(statement.tree, scope), scope)
    doubt_what_is_left_over(statement, scope)
    outputs = match_outputs(result, request, scope)
    return ResolvedSql(sql, outputs, result.digest, result.conditions, context, scope.effects.with_all_used())


def _columns(renders: list[ResolvedSql], rules: DialectRules, with_types: bool) -> dict[str, ColumnLineage]:
    """Build each column's lineage, merging an incremental model's two forms where they differ."""
    columns = {}
    for name in dict.fromkeys(name for render in renders for name in render.outputs.values):
        shown = renders[0].outputs.values.get(name)  # lines are those of the SQL that is published
        value = shown if shown and len(renders) == 1 else _in_either_form(name, renders)
        columns[name] = ColumnLineage(
            kind=_kind(name, value),
            expression=value.formula or rules.spell(name),
            inputs=sorted(value.inputs),
            line=(shown.line or renders[0].context.star_line or None) if shown else None,
            fingerprint=digest_of([value.digest]),
            nested_type=nested_type(value, rules) if with_types and value.is_nested else None,
        )
    return columns


def _in_either_form(name: str, renders: list[ResolvedSql]) -> Value:
    values = (render.outputs.values.get(name) for render in reversed(renders))
    forms = {value.digest: value for value in values if value}
    return either([forms[digest] for digest in sorted(forms)], "or")


def _kind(name: str, value: Value) -> Kind:
    if value.derivation is not Derivation.COPY:
        return _KINDS[value.derivation]
    return (
        "passthrough" if all(source.column.lower() == name.lower() for source in value.inputs) else "rename"
    )


def _indirect(all_effects: list[Effects]) -> list[IndirectEdge]:
    by_role: dict[Role, list[Value]] = {}
    for effects in all_effects:
        for role, _, values in effects.clauses:
            by_role.setdefault(role, []).extend(values)
    return sorted(
        IndirectEdge(source.node, source.column, role)
        for role, values in by_role.items()
        for source in frozenset().union(*[value.inputs for value in values])
    )


def _conditions(renders: list[ResolvedSql]) -> list[RowCondition]:
    """List each condition once, with the outputs that it applies to if it does not apply to all."""
    on_all = conditions_of_either([render.conditions for render in renders])
    found: list[tuple[Condition, str | None]] = [(condition, None) for condition in on_all]
    for render in renders:
        found += [(each, name) for name, value in render.outputs.values.items() for each in value.conditions]
    if not found:
        return []
    # Lines are those of the SQL that is published.
    lines = {
        (each.formula, each.inputs): each.line
        for conditions in [renders[0].conditions, *[v.conditions for v in renders[0].outputs.values.values()]]
        for each in sorted(conditions, key=lambda each: -each.line)
    }
    uses: dict[tuple[str, frozenset[ColumnRef]], list[tuple[Condition, str | None]]] = {}
    for condition, name in found:
        uses.setdefault((condition.formula, condition.inputs), []).append((condition, name))
    listed = []
    for key, same in uses.items():
        same = [use for use in same if use[1] is None] or same
        listed.append(
            RowCondition(
                clause=min(condition.clause for condition, _ in same),
                expression=key[0],
                inputs=sorted(key[1]),
                line=lines.get(key) or None,
                columns=list(dict.fromkeys(name for _, name in same if name is not None)),
                some_rows=all(condition.some_rows for condition, _ in same),
            )
        )
    return sorted(listed, key=lambda each: (each.line is None, each.line, each.expression, each.inputs))


def _reshapes(
    all_effects: list[Effects], columns: dict[str, ColumnLineage], row_keys: list[str]
) -> list[ColumnRef]:
    keys = [column for name, column in columns.items() if row_keys == ["*"] or name.lower() in row_keys]
    return sorted(set().union(*[effects.reshapes for effects in all_effects], *[key.inputs for key in keys]))


def _fingerprints(renders: list[ResolvedSql], all_effects: list[Effects]) -> dict[str, str]:
    """Digest the clauses by role. The order of an incremental model's two forms does not matter."""
    digests: dict[str, set[str]] = {"rows": {render.rows for render in renders}}
    for effects in all_effects:
        for role, digest, _ in effects.clauses:
            digests.setdefault(role, set()).add(digest)
    return {name: digest_of(sorted(digests[name])) for name in sorted(digests)}
