"""UNION, INTERSECT and EXCEPT."""

from itertools import groupby

from msgspec.structs import replace
from sqlglot import exp

from sitegen.lineage.queries.sources import with_distinct_names
from sitegen.lineage.resolution.names import column_of
from sitegen.lineage.resolution.scope import NameScope
from sitegen.lineage.resolution.values import (
    NULL,
    Field,
    Rowset,
    UnknownColumns,
    Value,
    conditions_of_either,
    either,
    rest_field,
)
from sitegen.phrases import phrase

Operand = tuple[exp.SetOperation, Rowset]  # an operator and what stands to its right


def resolve_set_operation(node: exp.SetOperation, scope: NameScope) -> Rowset:
    """Resolve a chain of set operations. It loops, because a long chain nests deeply."""
    operators = [node]
    while isinstance(left := operators[-1].this, exp.SetOperation) and not _has_own_clauses(left):
        operators.append(left)
    resolve = scope.context.resolve_query
    first = resolve(operators[-1].this, scope)
    steps = [(operator, resolve(operator.expression, scope)) for operator in reversed(operators)]
    first, steps = _intersect_first(first, steps, scope)
    for _, run in groupby(steps, key=lambda step: _kind(step[0])):
        same = list(run)
        first = _combine(same[0][0], [first, *[relation for _, relation in same]], scope)
    return first


def _has_own_clauses(node: exp.Expr) -> bool:
    return any(node.args.get(name) for name in ("with_", "order", "limit", "offset"))


def _kind(operator: exp.SetOperation) -> str:
    return " ".join(
        [
            operator.key,
            *[str(operator.args.get(name) or "") for name in ("distinct", "by_name", "side", "kind")],
        ]
    )


def _intersect_first(first: Rowset, steps: list[Operand], scope: NameScope) -> tuple[Rowset, list[Operand]]:
    """Combine INTERSECTs first. They bind more tightly than UNION and EXCEPT, which sqlglot ignores."""
    remaining: list[Operand] = []
    for operator, relation in steps:
        if isinstance(operator, exp.Intersect) and remaining:
            earlier, left = remaining.pop()
            remaining.append((earlier, _combine(operator, [left, relation], scope)))
        elif isinstance(operator, exp.Intersect):
            first = _combine(operator, [first, relation], scope)
        else:
            remaining.append((operator, relation))
    return first, remaining


def _combine(operator: exp.SetOperation, branches: list[Rowset], outer: NameScope) -> Rowset:
    scope, by_name = outer.inner(), operator.args.get("by_name")
    scope.digests += [_kind(operator), *[branch.digest for branch in branches]]
    everything = [field for branch in branches for field in branch.fields]
    if operator.args.get("distinct") or not isinstance(operator, exp.Union):
        scope.reshape_rows("whole rows", scope.read_all(everything))
    elif not by_name:
        scope.read_all(everything)  # the branches must stay equally wide
    if isinstance(operator, exp.Except):
        fields = branches[0].fields
        scope.shape_rows("filter", "except", [field.value for field in everything[len(fields) :]])
    elif by_name or any(branch.rests for branch in branches):
        fields = _by_name(operator, [with_distinct_names(branch, scope) for branch in branches], scope)
    else:
        fields = _by_position(operator, branches, scope)
    kept = branches[:1] if isinstance(operator, exp.Except) else branches
    passed = [branch.conditions for branch in kept]
    is_union = isinstance(operator, exp.Union)
    scope.conditions = conditions_of_either(passed) if is_union else frozenset().union(*passed)
    return scope.result(fields, frozenset().union(*[branch.tables for branch in branches]))


def _by_position(operator: exp.SetOperation, branches: list[Rowset], scope: NameScope) -> list[Field]:
    if len({len(branch.fields) for branch in branches}) > 1:
        scope.refuse(phrase("uneven_branches", operator=operator.key.upper()))
    return [
        replace(same[0], value=either([field.value for field in same], operator.key))
        for same in zip(*[branch.fields for branch in branches], strict=False)
    ]


def _by_name(operator: exp.SetOperation, branches: list[Rowset], scope: NameScope) -> list[Field]:
    """Match the branches' columns by name. This is also the fallback when a branch has unknown columns."""
    rests = [rest for branch in branches for rest in branch.rests]
    known = [rest.known for rest in rests if rest.known]
    is_sure = len(known) == len(rests) and len({value.inputs for value in known}) == 1
    if rests and not (is_sure and operator.args.get("by_name")):
        scope.doubt(rests[0].why)  # it is unknown which branches have each column

    def column(name: str) -> Value:
        values = [column_of(branch, name, scope, must_exist=False) or NULL for branch in branches]
        return either(values, operator.key)

    first_seen: dict[str, Field] = {}
    is_open = operator.args.get("by_name") and operator.side != "LEFT"
    for branch in branches if is_open else branches[:1]:
        for field in branch.fields:
            is_dropped = operator.kind == "INNER" and not all(field.key in other.by_key for other in branches)
            if not field.rest and not is_dropped:
                first_seen.setdefault(field.key, field)
    if listed := operator.args.get("on"):
        scope.account_within(*listed)
        return [scope.field(node.name, column(node.name)) for node in listed]
    fields = [replace(field, value=column(field.name)) for field in first_seen.values()]
    has_rest = rests and (is_open or branches[0].rests)
    return (
        [*fields, rest_field(UnknownColumns(column, rests[0].why, either(known) if is_sure else None))]
        if has_rest
        else fields
    )
