"""What sqlglot can tell of whether a warehouse would accept a query: its syntax, positions and grouping."""

from collections.abc import Iterator
from itertools import pairwise

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from sitegen.lineage.dialects import DialectRules, rules_for, words
from sitegen.lineage.edges import NodeLineage
from sitegen.lineage.expressions.stars import star_of
from sitegen.lineage.syntax.functions import aggregates_in, is_aggregate
from sitegen.lineage.syntax.parsing import TOO_DEEP, ParsedQuery, Untraceable, line_of, parse
from sitegen.manifest.binding import Binding
from sitegen.phrases import phrase

_TRAILING_COMMAS = words("duckdb bigquery snowflake clickhouse")
_LACK_QUALIFY = words("postgres tsql trino athena mysql")
_NAME_SUBQUERIES = words("postgres tsql fabric mysql")  # PostgreSQL until 16
_LOOSE_GROUPING = words("mysql singlestore sqlite")
# Names that sqlglot may take for columns: `datediff(day, a, b)`, `sysdate`.
_NOT_COLUMNS = words(
    """year quarter month week day hour minute second millisecond microsecond nanosecond dayofweek dayofyear
    isoweek isoyear date epoch sysdate current_user current_role current_schema user"""
)
_GROUPINGS = (exp.GroupingSets, exp.Rollup, exp.Cube, exp.Tuple, exp.Paren)
# A name inside one of these may be aggregated, or may be no column of this query.
_OPAQUE = (exp.Query, exp.Anonymous, exp.Lambda, exp.Comprehension, exp.Columns)


def check_query(sql: str, adapter_type: str) -> Binding:
    """`unchecked_calls` holds the functions that sqlglot does not know."""
    rules = rules_for(adapter_type)
    try:
        query = parse(sql, rules)
    except Untraceable as error:
        refusal = phrase("as_clause", sentence=str(error))
        return Binding() if str(error) == TOO_DEEP else Binding(is_checked=True, refusal=refusal)
    except Exception:  # the tracer reports it as a form that it does not handle
        return Binding()
    calls = frozenset(call.name.lower().strip() for call in query.tree.find_all(exp.Anonymous))
    refusal, doubt = next(_faults(query, rules), ""), next(_doubts(query, rules), "")
    return Binding(is_checked=True, refusal=refusal, doubt=doubt, unchecked_calls=calls)


def check_columns(traced: NodeLineage, sql: str, adapter_type: str) -> Binding:
    """Only DuckDB takes two columns of one name. Lineage calls the second `id_1`, as DuckDB does."""
    for name, column in traced.columns.items() if not rules_for(adapter_type).is_duckdb else ():
        first, _, number = name.rpartition("_")
        is_made_up = column.kind != "passthrough" and name.lower() not in sql.lower()
        if number.isdigit() and first in traced.columns and is_made_up:
            return Binding(is_checked=True, refusal=phrase("duplicate_column", name=first))
    return Binding(is_checked=True)


def _doubts(query: ParsedQuery, rules: DialectRules) -> Iterator[str]:
    for table in query.tree.find_all(exp.Subquery) if rules.dialect in _NAME_SUBQUERIES else ():
        is_table = isinstance(table.parent, exp.From | exp.Join) and table.arg_key == "this"
        if is_table and isinstance(table.this, exp.Query) and not table.alias:
            yield phrase("unnamed_subquery", line=line_of(table))


def _faults(query: ParsedQuery, rules: DialectRules) -> Iterator[str]:
    for token, following in pairwise(query.tokens):
        is_trailing = (token.token_type, following.token_type) == (TokenType.COMMA, TokenType.FROM)
        if is_trailing and rules.dialect not in _TRAILING_COMMAS:
            yield phrase("trailing_comma", line=token.line)
    if rules.dialect in _LACK_QUALIFY and (qualify := query.tree.find(exp.Qualify)):
        yield phrase("no_qualify", line=line_of(qualify))
    for select in query.tree.find_all(exp.Select):
        if any(star_of(item) or item.find(exp.Columns, exp.Explode) for item in select.expressions):
            continue
        for clause in filter(None, map(select.args.get, ("group", "order"))):
            for key in clause.expressions:
                if (position := _position(key)) is not None and not 0 < position <= len(select.expressions):
                    yield phrase("bad_position", clause=clause.key.upper(), line=line_of(key))
        if rules.dialect not in _LOOSE_GROUPING:
            for column in _ungrouped(select, rules):
                yield phrase("ungrouped_column", name=column.name, line=line_of(column))


def _position(key: exp.Expr) -> int | None:
    key = key.this if isinstance(key, exp.Ordered) else key
    return int(key.name) if isinstance(key, exp.Literal) and key.is_int else None


def _ungrouped(select: exp.Select, rules: DialectRules) -> Iterator[exp.Column]:
    group, items = select.args.get("group"), select.expressions
    is_all = group is not None and (group.args.get("all") or group.find(exp.Star))
    if is_all or not (group or any(aggregates_in(items))) or _may_be_correlated(select):
        return
    keys = list(_keys(group)) if group else []
    named = {part.name.lower() for key in keys if isinstance(key, exp.Column) for part in key.parts}
    chosen = [
        item.unalias()
        for position, item in enumerate(items, 1)
        if item.alias.lower() in named or position in map(_position, keys)
    ]
    grouped = {_outline(key) for key in [*keys, *chosen]}
    allowed = _NOT_COLUMNS | named | {key.name.lower() for key in chosen if isinstance(key, exp.Column)}

    def is_settled(part: exp.Expr) -> bool:
        is_filter = isinstance(part, exp.Where) and isinstance(part.parent, exp.Filter)
        return isinstance(part, _OPAQUE) or is_filter or is_aggregate(part) or _outline(part) in grouped

    for item in items:
        for part in item.dfs(prune=is_settled):
            if not isinstance(part, exp.Column) or rules.is_pseudo_column(part.name.lower()):
                continue
            if allowed.isdisjoint(each.name.lower() for each in part.parts):
                yield part
        allowed |= {item.alias.lower()}  # a later item may use it


def _keys(group: exp.Expr) -> Iterator[exp.Expr]:
    for part in group.iter_expressions():
        yield from _keys(part) if isinstance(part, _GROUPINGS) else [part]


def _outline(node: exp.Expr) -> tuple[str, ...]:
    """Equal for two spellings of one expression, with or without parentheses and tables' names."""
    parts = node.dfs(prune=lambda part: isinstance(part, exp.Column))
    return tuple(f"{part.key} {part.name.lower()}" for part in parts if not isinstance(part, exp.Paren))


def _may_be_correlated(select: exp.Select) -> bool:
    """Whether it is inside an expression or a lateral join, and so may name an outer query's columns."""
    node: exp.Expr = select
    while node.parent:
        is_table = isinstance(node.parent, exp.From | exp.Join | exp.CTE) and node.arg_key == "this"
        is_part = isinstance(node.parent, exp.Subquery | exp.SetOperation | exp.With)
        if not (is_table or is_part or isinstance(node, exp.From | exp.Join | exp.With)):
            return True
        node = node.parent
    return False
