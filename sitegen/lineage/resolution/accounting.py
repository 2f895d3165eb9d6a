"""The check that follows tracing: every reference in the statement must have been resolved.

It knows none of the resolver's rules. So SQL that they overlook gives a doubt, and not a missing edge.
"""

from sqlglot import exp

from sitegen.lineage.request import EPHEMERAL_PREFIX
from sitegen.lineage.resolution.scope import NameScope
from sitegen.lineage.syntax.identifiers import gives_a_name, is_about_no_column
from sitegen.lineage.syntax.parsing import ParsedQuery, line_of
from sitegen.phrases import phrase


def doubt_what_is_left_over(statement: ParsedQuery, scope: NameScope) -> None:
    resolved = scope.context.resolved
    lines = [token.line for token in statement.lost]
    lines += [
        line_of(node) or line_of(node.parent or node)
        for node in statement.references
        if id(node) not in resolved and node.arg_key != "alias" and _may_be_read(node, resolved)
    ]
    if lines:
        line = min(lines)
        scope.doubt(phrase("name_not_followed_at", line=line) if line else phrase("name_not_followed"))


def _may_be_read(node: exp.Expr, resolved: set[int]) -> bool:
    if (isinstance(node, exp.Identifier) and gives_a_name(node)) or is_about_no_column(node):
        return False
    # An ephemeral model is traced as a node of its own, and ClickHouse ignores an unused `with 1 as n`.
    cte = node.find_ancestor(exp.CTE)
    while cte:
        if id(cte) not in resolved and (cte.args.get("scalar") or cte.alias.startswith(EPHEMERAL_PREFIX)):
            return False
        cte = cte.find_ancestor(exp.CTE)
    return True
