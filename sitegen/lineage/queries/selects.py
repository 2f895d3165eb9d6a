"""One SELECT, clause by clause, in the order in which its names become visible."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from msgspec.structs import replace
from sqlglot import exp

from sitegen.lineage.edges import Clause, Role
from sitegen.lineage.expressions.conditions import evaluate_condition, read_conditions
from sitegen.lineage.expressions.evaluation import evaluate_all
from sitegen.lineage.expressions.projections import project
from sitegen.lineage.expressions.stars import exclude
from sitegen.lineage.queries.joins import read_from
from sitegen.lineage.resolution.formulas import Mention
from sitegen.lineage.resolution.nested import members
from sitegen.lineage.resolution.scope import NameScope
from sitegen.lineage.resolution.values import Derivation, Field, Rowset, Value, computed, digest_of
from sitegen.lineage.syntax.functions import aggregates_in, is_aggregated
from sitegen.lineage.syntax.pipes import PIPED
from sitegen.lineage.syntax.rewrites import TIME_WINDOWS
from sitegen.phrases import phrase

_GROUPINGS = (exp.Group, exp.GroupingSets, exp.Rollup, exp.Cube, exp.Tuple)
_ALIASED = (exp.Alias, exp.Subquery)
# An alias inside one of these is not the query's.
_OWN_ALIASES = (exp.Query, exp.With, exp.Lambda, exp.WithFill)


def resolve_select(select: exp.Select, outer: NameScope) -> Rowset:
    scope, clauses = outer.inner(), select.args
    rules = scope.context.rules
    if rules.aliases_in_from:
        scope.definitions = _definitions(select, scope)
    read_from(select, scope)
    if not rules.is_clickhouse:  # elsewhere, the rest of the query sees an alias only after its definition
        scope.definitions = {}
    scope.defined = {}  # a later table or ARRAY JOIN may have changed what their names mean
    scope.windows = {window.name.lower(): window for window in clauses.get("windows") or []}
    if not rules.lateral_aliases:
        _filter(select, scope, "prewhere", "where")
    if rules.has_generators and (group := clauses.get("group")):
        scope.definitions = _time_windows(group)
    fields, mentions, windowed = _select_list(select, scope)
    if rules.lateral_aliases:
        _filter(select, scope, "prewhere", "where")
    _shape(clauses.get("connect"), "join", scope)
    scope.output_keys = {field.key for field in fields}
    scope.hides_column = (lambda name, _: not is_aggregated(name)) if rules.aliases_first else None
    keys = _group(select, fields, mentions, scope)
    _having(clauses.get("having"), keys, scope)
    for index in windowed:  # a window's value depends on which rows are there at this point
        digest = digest_of([fields[index].value.digest, scope.rows])
        fields[index] = replace(fields[index], value=replace(fields[index].value, digest=digest))
    _filter(select, scope, "qualify")
    for window in scope.windows.values():
        evaluate_all(window, scope)
    if distinct := clauses.get("distinct"):
        _distinct(distinct, fields, scope)
    order = order_and_limit(select, fields, scope)
    if clauses.get("kind") == "VALUE" and _is_table(select):
        fields = members(fields[0].value, rules)
    result = scope.result(fields, scope.tables, order)
    if PIPED in scope.context.text and select.is_star:
        piped = scope.outer.sources if scope.outer and scope.outer is not outer else []
        result.parts = [
            (source.key, source.relation) for source in [*scope.sources, *piped] if source.key != PIPED
        ]
    return result


def _time_windows(group: exp.Group) -> dict[str, exp.Expr]:
    """Spark names a key `window(...)` after itself."""
    calls = (key for key in group.expressions if isinstance(key, exp.Anonymous))
    return {name: call for call in calls if (name := call.name.lower().rstrip()) in TIME_WINDOWS}


def _definitions(select: exp.Select, scope: NameScope) -> dict[str, exp.Expr]:
    """Return what the query's aliases stand for. ClickHouse's may be anywhere in it, or in a WITH."""
    aliases = [item for item in select.expressions if isinstance(item, exp.Alias)]
    found: dict[str, exp.Expr] = {}
    if is_clickhouse := scope.context.rules.is_clickhouse:
        if select.args.get("with_") and scope.outer:
            found |= scope.outer.definitions
        parts = select.dfs(prune=lambda part: part is not select and isinstance(part, _OWN_ALIASES))
        aliases = [
            part for part in parts if isinstance(part, exp.Alias) and not isinstance(part.parent, exp.Join)
        ]
        found |= {
            scope.key_of(item.args["alias"].this): item
            for item in select.expressions
            if isinstance(item, exp.Subquery) and item.alias
        }
    own = {scope.key_of(alias.args["alias"]): alias.this for alias in aliases}
    if is_clickhouse and (
        any(own[scope.key_of(alias.args["alias"])] != alias.this for alias in aliases)
        or _inner_alias_clashes(select, found, own, scope)
    ):
        scope.doubt(phrase("alias_defined_twice"))
    if is_clickhouse and _form_a_cycle([*found.items(), *own.items()], scope):
        scope.doubt(phrase("circular_aliases"))
    return found | own


def _inner_alias_clashes(
    select: exp.Select, in_with: dict[str, exp.Expr], own: dict[str, exp.Expr], scope: NameScope
) -> bool:
    """Whether an alias inside an expression, as in `(a + 1 as b) * 2`, may mean another thing elsewhere.

    ClickHouse then prefers the definition in the WITH, and does not read it again in a subquery.
    """
    inner = {
        key for key, definition in own.items() if definition.parent and definition.parent.parent is not select
    }
    inner_in_with = {
        scope.key_of(alias.args["alias"])
        for definition in in_with.values()
        if not isinstance(definition, exp.Query)
        for alias in definition.find_all(exp.Alias)
    }
    if not (inner or inner_in_with):
        return False
    subqueries = (query for item in select.expressions for query in item.find_all(exp.Select))
    elsewhere = set(in_with).union(*map(scope.bare_names, subqueries))
    return bool(inner & elsewhere or inner_in_with & (elsewhere | own.keys()))


def _form_a_cycle(definitions: list[tuple[str, exp.Expr]], scope: NameScope) -> bool:
    """Judged by names alone: where ClickHouse breaks a cycle depends on the order in which it meets them.

    An alias may name the column that it hides, as in `a + 1 as a`.
    """
    uses: TopologicalSorter[str] = TopologicalSorter()
    for key, definition in definitions:
        uses.add(key, *(scope.bare_names(definition) - {key}))
    try:
        uses.prepare()
    except CycleError:
        return True
    return False


def _is_table(query: exp.Expr) -> bool:
    """Whether the query is used as a table, and not as a subquery in an expression."""
    while isinstance(query.parent, exp.Subquery | exp.SetOperation):
        query = query.parent
    return query.parent is None or (
        isinstance(query.parent, exp.CTE | exp.From | exp.Join) and query.arg_key == "this"
    )


def _select_list(select: exp.Select, scope: NameScope) -> tuple[list[Field], list[Mention], list[int]]:
    """Return the output fields, what they mention, and the indexes of those with a window function."""
    fields: list[Field] = []
    windowed: set[str] = set()
    mentions: list[Mention] = []
    aliases = scope.aliases if scope.context.rules.lateral_aliases else {}
    may_have_windows = "over" in scope.context.text
    for item in select.expressions:
        if scope.definitions and isinstance(item, exp.Alias):
            with scope.defining(key := scope.key_of(item.args["alias"])):
                given = project(item, scope, mentions)
            scope.defined[key] = given[0].value
        else:
            given = project(item, scope, mentions)
        fields += given
        if may_have_windows and type(item) is not exp.Column and item.find(exp.Window):
            windowed.update(field.key for field in given)
        if isinstance(item, _ALIASED) and len(given) == 1:
            aliases[given[0].key] = given[0].value
    scope.aliases = aliases
    if excluded := select.args.get("exclude"):  # Redshift's applies to the whole list
        fields = [field for _, field in exclude([(None, field) for field in fields], excluded, scope)]
    return fields, mentions, [index for index, field in enumerate(fields) if field.key in windowed]


def _shape(clause: exp.Expr | None, role: Role, scope: NameScope) -> None:
    if clause:
        scope.shape_rows(role, clause.key, evaluate_condition(clause, scope))


def _filter(select: exp.Select, scope: NameScope, *names: str) -> None:
    for name in names:
        _choose_rows(select.args.get(name), "qualify" if name == "qualify" else "where", scope)


def _choose_rows(node: exp.Expr | None, clause: Clause, scope: NameScope) -> None:
    if node:
        values, conditions = read_conditions(node, clause, scope)
        scope.shape_rows("filter", node.key, values)
        scope.conditions |= conditions


def _group(select: exp.Select, fields: list[Field], mentions: list[Mention], scope: NameScope) -> list[Value]:
    group = select.args.get("group")
    if group is None:
        is_possible = any(field.value.derivation is Derivation.AGGREGATE for field in fields)
        if is_possible and any(aggregates_in(select.expressions)):
            scope.shape_rows("group", "group", [])
        return []
    written = group.expressions
    if (group.args.get("all") and not written) or (len(written) == 1 and isinstance(written[0], exp.Star)):
        scope.account_for(*written)
        keys = _keys_of_group_by_all(select, fields, mentions, scope)
    else:
        keys = _grouping_keys(group, fields, scope)
    if any(isinstance(part, _GROUPINGS) for part in group.iter_expressions()):
        layout = [part.key for part in group.dfs(prune=lambda part: not isinstance(part, _GROUPINGS))]
        scope.shape_rows("group", " ".join(layout), keys)
    else:
        scope.shape_rows("group", "group", sorted(keys, key=lambda key: key.digest))
    return keys


def _grouping_keys(node: exp.Expr, fields: list[Field], scope: NameScope) -> list[Value]:
    node = node.unnest() if isinstance(node, exp.Paren) else node
    if isinstance(node, _GROUPINGS):
        return [key for part in node.iter_expressions() for key in _grouping_keys(part, fields, scope)]
    return _by_position(node, fields, scope) or evaluate_all(node, scope)


def _keys_of_group_by_all(
    select: exp.Select, fields: list[Field], mentions: list[Mention], scope: NameScope
) -> list[Value]:
    """Return what the select list mentions outside aggregates, except its own aliases."""
    aggregated = {id(part) for call in aggregates_in(select.expressions) for part in call.dfs()}
    scope.read_all(field for field in fields if field.rest)
    keys = (
        value for node, value in mentions if id(node) not in aggregated and not _names_an_alias(node, scope)
    )
    return list({key.digest: scope.read(key) for key in keys}.values())


def _names_an_alias(node: exp.Expr, scope: NameScope) -> bool:
    if not isinstance(node, exp.Column) or node.table:
        return False
    key = scope.key_of(node.this)
    relations = [source.relation for source in scope.sources]
    return key in scope.aliases and not any(
        key in relation.by_key or relation.rests for relation in relations
    )


def _having(having: exp.Having | None, keys: list[Value], scope: NameScope) -> None:
    """Resolve HAVING. Outside an aggregate, a name that is not a grouping key refers to an alias."""
    if having:
        usual = scope.hides_column
        grouped = {key.digest for key in keys}
        scope.hides_column = usual or (
            lambda name, column: column.digest not in grouped and not is_aggregated(name)
        )
        _choose_rows(having, "having", scope)
        scope.hides_column = usual


def _distinct(distinct: exp.Distinct, fields: list[Field], scope: NameScope) -> None:
    if on := distinct.args.get("on"):
        outputs = Rowset(fields)
        keys = [key for node in on.expressions or [on] for key in _sort_keys(node, outputs, scope)]
        scope.shape_rows("group", "distinct on", keys)
    else:
        scope.reshape_rows("distinct", scope.read_all(fields))


def has_limit(query: exp.Expr) -> bool:
    limit = query.args.get("limit")
    count = limit.args.get("expression") if limit else None
    is_unlimited = isinstance(count, exp.Null) or (count is not None and count.name.lower() == "all")
    return bool((limit and not is_unlimited) or query.args.get("offset"))


def order_and_limit(query: exp.Expr, fields: list[Field], scope: NameScope) -> Sequence[Value]:
    """Resolve ORDER BY and LIMIT, and return the sort keys.

    They give `sort` edges only if rows are cut off.
    """
    keys, distinct = _order(query, fields, scope), query.args.get("distinct")
    if keys and (has_limit(query) or (isinstance(distinct, exp.Distinct) and distinct.args.get("on"))):
        scope.shape_rows("sort", "order", keys)
    for name in ("sort", "cluster", "distribute"):
        if query.args.get(name):
            evaluate_all(query.args[name], scope)
    for name in ("limit", "offset", "sample"):
        clause = query.args.get(name)
        if clause and clause.expressions:  # ClickHouse's `limit 1 by id` is like DISTINCT ON
            by = [key for node in clause.expressions for key in _sort_keys(node, Rowset(fields), scope)]
            scope.shape_rows("group", "limit by", by)
            scope.shape_rows("filter", name, evaluate_all(clause.expression, scope))
        elif name == "sample" or has_limit(query):
            _shape(clause, "filter", scope)
        elif clause:
            scope.account_within(clause)  # `limit all`
    return keys


def _order(query: exp.Expr, fields: list[Field], scope: NameScope) -> Sequence[Value]:
    """Return the sort keys. Without ORDER BY, an ungrouped query on one table keeps its input's order."""
    order = query.args.get("order")
    if order is None:
        keeps_order = len(scope.sources) == 1 and not query.args.get("group")
        return scope.sources[0].relation.order if keeps_order else ()
    outputs = Rowset(fields)
    return [
        computed(f"{item.args.get('desc') or False} {item.args.get('nulls_first')}", [key])
        for item in order.expressions
        for key in _sort_keys(item.this, outputs, scope)
    ]


def _sort_keys(node: exp.Expr, outputs: Rowset, scope: NameScope) -> list[Value]:
    """Resolve a sort key, in which a bare name means an output column before an input column."""
    bare = node.this if isinstance(node, exp.Collate) else node
    bare = bare.unnest() if isinstance(bare, exp.Paren) else bare
    if isinstance(bare, exp.Star) or (isinstance(bare, exp.Var) and bare.name.upper() == "ALL"):
        scope.account_for(bare)
        return scope.read_all(outputs.fields)
    if isinstance(bare, exp.Column) and not bare.table and isinstance(bare.this, exp.Identifier):
        key = scope.key_of(bare.this)
        if key in scope.aliases or key in outputs.by_key:
            scope.account_for(bare.this)
            return [scope.read(scope.aliases.get(key) or outputs.by_key[key].value)]
    return _by_position(bare, outputs.fields, scope) or evaluate_all(node, scope)


def _by_position(node: exp.Expr, fields: list[Field], scope: NameScope) -> list[Value]:
    """Resolve `group by 2`. Earlier columns count as read, because dropping one would shift the position."""
    if isinstance(node, exp.PositionalColumn) and node.find_ancestor(exp.Order):
        scope.account_for(node)
        node = node.this
    position = int(node.name) if isinstance(node, exp.Literal) and node.is_int else 0
    if not 0 < position <= len(fields):
        return []
    scope.read_all(fields[scope.positions_read : position])
    scope.positions_read = max(scope.positions_read, position)
    return [fields[position - 1].value]
