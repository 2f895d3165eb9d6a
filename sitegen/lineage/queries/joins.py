"""Resolving a FROM clause to the tables and columns that a SELECT can see."""

from msgspec.structs import replace
from sqlglot import exp

from sitegen.lineage.expressions.conditions import evaluate_condition, read_conditions
from sitegen.lineage.expressions.evaluation import evaluate, evaluate_all
from sitegen.lineage.expressions.stars import Columns
from sitegen.lineage.queries.pivots import resolve_match_recognize, resolve_pivot
from sitegen.lineage.queries.sources import aliased, read_source
from sitegen.lineage.resolution import nested
from sitegen.lineage.resolution.names import column_of, find_source
from sitegen.lineage.resolution.scope import NameScope, Source
from sitegen.lineage.resolution.values import (
    OPAQUE,
    Condition,
    Derivation,
    Field,
    Rowset,
    Value,
    computed,
    hide,
    map_field,
)
from sitegen.lineage.syntax.parsing import line_of
from sitegen.phrases import phrase

_JOIN_WORDS = ("method", "side", "kind", "on", "using")


def read_from(select: exp.Expr, scope: NameScope) -> None:
    if from_ := select.args.get("from_"):
        read_joined(from_.this, select.args.get("joins") or [], scope)
    for lateral in select.args.get("laterals") or []:
        _add_item(lateral, scope)
    if match := select.args.get("match"):
        _replace_sources(scope, match, resolve_match_recognize(match, scope))


def read_joined(first: exp.Expr, joins: list[exp.Join], scope: NameScope) -> None:
    """Add an item and those joined to it. A comma binds more loosely than JOIN."""
    left_start = len(scope.columns)
    _add_item(first, scope)
    own_joins = first.args.get("joins") or [] if not isinstance(first, exp.Select) else []
    for join in [*own_joins, *joins]:
        if join.kind == "ARRAY":
            _array_join(join, scope)
            continue
        right_start, source_count, merged = len(scope.columns), len(scope.sources), dict(scope.merged)
        if not any(join.args.get(word) for word in _JOIN_WORDS):
            left_start = right_start
        on_left, scope.conditions = scope.conditions, frozenset()
        read_joined(join.this, [], scope)
        _join(join, scope, left_start, right_start)
        on_right = scope.conditions  # with those in ON
        scope.conditions = on_left if join.kind == "ANTI" else on_left | on_right
        if _only_filters(join, scope):
            del scope.sources[source_count:]
            scope.merged = merged
        elif join.side:
            left, right = scope.sources[:source_count], scope.sources[source_count:]
            kept = right[0].relation.conditions if join.side == "RIGHT" and right else frozenset()
            scope.conditions = on_left if join.side == "LEFT" else kept
            if join.side != "RIGHT":
                _mark_unmatched(scope, right, on_right)
            if join.side != "LEFT":
                _mark_unmatched(scope, left, on_left | (on_right - kept) if join.side == "RIGHT" else on_left)
        for pivot in join.args.get("pivots") or []:
            _replace_sources(scope, pivot, resolve_pivot(pivot, scope))


def _only_filters(join: exp.Join, scope: NameScope) -> bool:
    """Whether the right side gives no columns. In ClickHouse it always does."""
    return join.kind in ("SEMI", "ANTI") and not scope.context.rules.is_clickhouse


def _array_join(join: exp.Join, scope: NameScope) -> None:
    """Resolve ClickHouse's ARRAY JOIN. Without an alias, the array's own name now means its element."""
    items = [join.this, *join.expressions]
    elements = [nested.element(evaluate(item.unalias(), scope), scope.context.rules) for item in items]
    scope.reshape_rows(f"{join.side} array join", elements)
    for item, element in zip(items, elements, strict=True):
        field = scope.field(item.output_name, element)
        is_nested_column = (
            isinstance(item, exp.Column) and item.table and not find_source([item.table], scope)
        )
        if not is_nested_column:
            scope.merged[field.key] = field
        if isinstance(item, exp.Column):
            scope.columns = [(of, field if old.key == field.key else old) for of, old in scope.columns]


def _add_item(node: exp.Expr, scope: NameScope) -> None:
    """Add a table, subquery, function or parenthesised join, with any PIVOT after it."""
    if isinstance(node, exp.Final | exp.Stream):  # they choose versions of the table's rows
        _add_item(node.this, scope)
        scope.digests.append(node.key)
        return
    pivots = node.args.get("pivots") or []
    is_group = _is_parenthesised_join(node)
    if is_group and not pivots and not node.alias:
        read_joined(node.this, [], scope)
        return
    inner = scope.inner() if is_group or pivots else scope
    if is_group:
        read_joined(node.this, [], inner)
        _replace_sources(inner, node, inner.result(inner.fields, inner.tables))
    else:
        _add_source(read_source(node, scope), inner)
    if sample := node.args.get("sample"):
        inner.shape_rows("filter", "sample", evaluate_all(sample, inner))
    for pivot in pivots:
        _replace_sources(inner, pivot, resolve_pivot(pivot, inner))
    if inner is not scope:
        _add_source(inner.sources[0], scope)


def _is_parenthesised_join(node: exp.Expr) -> bool:
    if not isinstance(node, exp.Subquery):
        return False
    inner = node.this
    is_from_item = isinstance(inner, exp.Table | exp.Unnest | exp.Lateral | exp.TableFromRows)
    has_own_parts = isinstance(inner, exp.Subquery | exp.Values) and (inner.args.get("joins") or inner.alias)
    return bool(is_from_item or has_own_parts or _is_parenthesised_join(inner))


def _add_source(source: Source, scope: NameScope) -> None:
    relation = source.relation
    if any(relation.tables & other.relation.tables for other in scope.sources):
        # Give each side of a self-join its own digests, so that swapping them changes the fingerprint.
        side = f"#{len(scope.sources)}"
        source.relation = relation.map_values(lambda value: replace(value, digest=value.digest + side))
    scope.add(source)
    scope.digests.append(relation.digest)
    scope.conditions |= relation.conditions


def _replace_sources(scope: NameScope, node: exp.Expr, relation: Rowset) -> None:
    name = scope.sources[0].key if len(scope.sources) == 1 else ""
    scope.sources, scope.columns, scope.merged, scope.digests = [], [], {}, []
    _add_source(aliased(Source(name, relation), node, scope), scope)


def _join(join: exp.Join, scope: NameScope, left_start: int, right_start: int) -> None:
    conditions: list[Value] = []
    if on := join.args.get("on"):
        conditions, filters = read_conditions(on, "join", scope)
        scope.conditions |= filters
    if nearest := join.args.get("match_condition"):
        conditions += evaluate_condition(nearest, scope)
    is_filter = _only_filters(join, scope)
    if join.args.get("using") or join.method == "NATURAL":
        left, right = scope.columns[left_start:right_start], scope.columns[right_start:]
        pairs = _using_pairs(join, _as_relation(left), _as_relation(right), scope)
        conditions += [scope.read(value) for _, *sides in pairs for value in sides]
        if not is_filter:
            scope.columns[left_start:] = _merge_keys(join, pairs, left, right, scope)
    if is_filter:
        del scope.columns[right_start:]
    kind = "" if join.kind in ("INNER", "OUTER", "CROSS") else join.kind
    scope.shape_rows("join", f"{join.method} {join.side} {kind}", conditions)


def _mark_unmatched(scope: NameScope, sources: list[Source], conditions: frozenset[Condition]) -> None:
    """Change the digests of computed values on the nullable side of an outer join.

    Such a value is null where no row matches, so it differs from the same formula computed after the join.
    The side's `conditions` drop no row of the join, and so apply to its own values alone.
    """

    def marked(value: Value) -> Value:
        value = value.chosen_by(conditions)
        return value if value.derivation is Derivation.COPY else replace(value, digest=value.digest + "?")

    for source in sources:
        source.relation = source.relation.map_values(marked)
    scope.columns = [
        (of, map_field(field, marked) if of in sources else field) for of, field in scope.columns
    ]


def _as_relation(columns: Columns) -> Rowset:
    return Rowset([field for _, field in columns])


def _using_pairs(
    join: exp.Join, left: Rowset, right: Rowset, scope: NameScope
) -> list[tuple[str, Value, Value]]:
    if join.method == "NATURAL":
        for rest in left.rests + right.rests:
            scope.doubt(rest.why)
        names = [field.name for field in left.fields if not field.rest and field.key in right.by_key]
        if not (names or left.rests or right.rests):
            scope.effects.misfits.append(phrase("nothing_in_common"))
    else:
        names = [
            scope.name_of(key.this if isinstance(key, exp.Column) else key) for key in join.args["using"]
        ]
        scope.account_within(
            *[key for key in join.args["using"] if isinstance(key, exp.Column | exp.Identifier)]
        )
    pairs = []
    for name in dict.fromkeys(names):
        ours, theirs = column_of(left, name, scope), column_of(right, name, scope)
        if ours is None and scope.context.rules.is_clickhouse:
            ours = scope.definition(name)
        if ours is None or theirs is None:
            scope.refuse(phrase("join_key_missing", line=line_of(join)))
        pairs.append((name, ours or OPAQUE, theirs or OPAQUE))
    return pairs


def _merge_keys(
    join: exp.Join, pairs: list[tuple[str, Value, Value]], left: Columns, right: Columns, scope: NameScope
) -> Columns:
    """Merge each USING key into one column: the left one, the right one, or their coalesce in a full join."""
    merged: dict[str, Field] = {}
    for name, ours, theirs in pairs:
        value = theirs if join.side == "RIGHT" else ours
        if join.side == "FULL":
            formula = f"coalesce({ours.formula}, {theirs.formula})"
            shown = formula if len(formula) < 200 else scope.context.rules.spell(name)
            value = computed("coalesce", [ours, theirs], shown, line_of(join))
        field = scope.field(name, value)
        merged[field.key] = field
    scope.merged.update(merged)
    unplaced = dict(merged)
    columns: Columns = []
    for index, (source, field) in enumerate([*left, *right]):
        if field.key not in merged:
            columns.append((source, hide(field, merged)))
        elif index < len(left) and field.key in unplaced and not scope.context.rules.using_keys_first:
            columns.append((None, replace(field, value=unplaced.pop(field.key).value)))
    return [*[(None, field) for field in unplaced.values()], *columns]
