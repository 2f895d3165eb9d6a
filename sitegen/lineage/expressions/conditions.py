"""WHERE, HAVING, QUALIFY and ON: their values, and their text for readers."""

from sqlglot import exp

from sitegen.lineage.edges import Clause
from sitegen.lineage.expressions.evaluation import evaluate_all
from sitegen.lineage.resolution.formulas import Mention
from sitegen.lineage.resolution.scope import NameScope
from sitegen.lineage.resolution.values import Condition, Value

_CLAUSES = (exp.Where, exp.PreWhere, exp.Having, exp.Qualify)


def evaluate_condition(
    condition: exp.Expr, scope: NameScope, mentions: list[Mention] | None = None
) -> list[Value]:
    """Resolve each operand of AND. They are sorted, so reordering them keeps the fingerprint."""
    values: list[Value] = []
    waiting = [condition]
    while waiting:
        node = waiting.pop()
        if isinstance(node, (exp.And, exp.Paren, *_CLAUSES)):
            waiting += node.iter_expressions()
        else:
            values += evaluate_all(node, scope, mentions)
    return sorted(values, key=lambda value: value.digest)


def read_conditions(node: exp.Expr, clause: Clause, scope: NameScope) -> tuple[list[Value], set[Condition]]:
    """Resolve a clause, and describe each operand of its AND that says something about rows."""
    whole = node.this if isinstance(node, _CLAUSES) else node
    operands = list(whole.flatten(unnest=False)) if isinstance(whole, exp.And) else [whole]
    values: list[Value] = []
    conditions = set()
    spans = None
    for index, operand in enumerate(operands):
        mentions: list[Mention] = []
        own = evaluate_condition(operand, scope, mentions)
        values += own
        if not _says_nothing(operand.unnest(), clause):
            spans = spans or scope.context.formulas.operand_spans(operands)
            formula, line = scope.context.formulas.write_condition(operand, spans[index], mentions)
            inputs = frozenset().union(*[value.inputs for value in own])
            conditions.add(Condition(clause, formula, inputs, line))
    return sorted(values, key=lambda value: value.digest), conditions


def _says_nothing(node: exp.Expr, clause: Clause) -> bool:
    """Whether this is `true`, `1 = 1`, or a key that matches two tables."""
    if not isinstance(node, exp.EQ | exp.NullSafeEQ):
        return isinstance(node, exp.Boolean) and bool(node.this)
    left, right = node.this, node.expression
    if isinstance(left, exp.Column) and isinstance(right, exp.Column):
        return clause == "join" or len({left.table.lower(), right.table.lower()} - {""}) == 2
    if isinstance(right, exp.Literal):
        return bool(left == right)
    return clause == "join" and bool(left.find(exp.Column) and right.find(exp.Column))
