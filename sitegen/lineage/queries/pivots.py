"""PIVOT and UNPIVOT, in the standard form and in DuckDB's own, and MATCH_RECOGNIZE.

The scope holds the one table that is reshaped.
"""

import re
from itertools import product

from msgspec.structs import replace
from sqlglot import exp

from sitegen.lineage.expressions.evaluation import evaluate, evaluate_all
from sitegen.lineage.expressions.projections import project
from sitegen.lineage.expressions.stars import find_columns_call, star_of
from sitegen.lineage.resolution.scope import NameScope, Source
from sitegen.lineage.resolution.values import (
    Derivation,
    Field,
    Rowset,
    UnknownColumns,
    Value,
    computed,
    digest_of,
    either,
    hide,
    rest_field,
)
from sitegen.lineage.syntax.parsing import line_of
from sitegen.phrases import phrase

_COUNT = Value(frozenset(), Derivation.AGGREGATE, "count", "count(*)")


def resolve_pivot(pivot: exp.Pivot, scope: NameScope) -> Rowset:
    fields = _unpivot(pivot, scope) if pivot.args.get("unpivot") else _pivot(pivot, scope)
    return scope.result(fields, scope.tables)


def _others(used: list[exp.Expr], scope: NameScope, matched: set[str] | None = None) -> list[Field]:
    """Return the columns that these expressions do not name."""
    columns = (column for node in used for column in node.dfs(prune=lambda part: isinstance(part, exp.Query)))
    keys = {
        scope.key_of(part)
        for column in columns
        if isinstance(column, exp.Column) and not column.find_ancestor(exp.Columns)
        for part in column.parts[:2]
    } | (matched or set())
    return [hide(field, keys) for _, field in scope.columns if field.key not in keys]


def _pivot(pivot: exp.Pivot, scope: NameScope) -> list[Field]:
    is_standard = pivot.this is None
    targets: list[exp.Expr] = pivot.args.get("fields") or [] if is_standard else pivot.expressions
    aggregates: list[exp.Expr] = pivot.expressions if is_standard else pivot.args.get("using") or []
    on = [target.this if isinstance(target, exp.In) else target for target in targets]
    if group := pivot.args.get("group"):
        keys = [field for key in group.expressions for field in project(key, scope, [])]
    else:
        keys = _others([*on, *aggregates], scope)
    scope.shape_rows("group", "pivot", scope.read_all(keys))
    if not on:
        return keys + [field for node in aggregates for field in project(node, scope, [])]
    if any(find_columns_call(node, scope) for node in aggregates):
        scope.doubt(phrase("pivot_of_columns", line=line_of(pivot)))
    chooser = [evaluate(node, scope) for node in on]
    totals = [evaluate(node.unalias(), scope) for node in aggregates] or [_COUNT]
    if default := pivot.args.get("default_on_null"):
        filler = evaluate(default, scope)
        totals = [computed("default", [total, filler], total.formula, total.line) for total in totals]
    labels = [_labels(target, scope) for target in targets]
    if not all(labels):
        return [*keys, rest_field(_cells_named_by_data(pivot, aggregates, totals, chooser))]
    return keys + _cells(pivot, aggregates, totals, chooser, labels, scope)


def _labels(target: exp.Expr, scope: NameScope) -> list[exp.Expr]:
    """Return the values after IN, or an empty list if the data decides them."""
    if not isinstance(target, exp.In):
        return []
    query = target.args.get("query") or next(iter(target.expressions), None)
    if isinstance(query, exp.Query):
        evaluate_all(query, scope)
    else:  # a name here is a value, as in SQL Server's `in ([north], [south])`
        scope.account_within(*target.expressions)
    return (
        []
        if isinstance(query, exp.Query | exp.PivotAny)
        else [label.unnest() for label in target.expressions]
    )


def _cell(total: Value, chooser: list[Value], tests: list[str], line: int) -> Value:
    conditions = " and ".join(f"{value.operand} = {test}" for value, test in zip(chooser, tests, strict=True))
    cell = computed(" ".join(tests), [total, *chooser], f"{total.operand} filter (where {conditions})", line)
    return replace(cell, derivation=Derivation.AGGREGATE)


def _cells(
    pivot: exp.Pivot,
    aggregates: list[exp.Expr],
    totals: list[Value],
    chooser: list[Value],
    labels: list[list[exp.Expr]],
    scope: NameScope,
) -> list[Field]:
    fields = []
    generate = scope.context.formulas.generate
    for chosen in product(*labels):
        tests = [generate(label.this if isinstance(label, exp.Alias) else label) for label in chosen]
        for index, total in enumerate(totals):
            name, is_named = _cell_name(chosen, aggregates[index : index + 1], len(totals), scope)
            fields.append(
                scope.field(name, _cell(total, chooser, tests, total.line or line_of(pivot)), is_named)
            )
    return fields


def _cell_name(
    labels: tuple[exp.Expr, ...], aggregate: list[exp.Expr], aggregate_count: int, scope: NameScope
) -> tuple[str, bool]:
    """Return a pivoted column's name, and whether the warehouse is certain to use that name."""
    style = scope.context.rules.pivot_names
    parts = [_label_name(label, scope) for label in labels]
    alias = aggregate[0].args.get("alias") if aggregate and isinstance(aggregate[0], exp.Alias) else None
    if alias is None and aggregate_count > 1:
        return "_".join([*parts, scope.context.formulas.generate(aggregate[0])]), False
    if alias is None and style == "alias first" and parts[0][:1].isdigit():
        return f"_{parts[0]}", True
    if alias is None or (aggregate_count == 1 and style == "alias if several"):
        return "_".join(parts), True
    suffix = [scope.name_of(alias)]
    return "_".join(suffix + parts if style == "alias first" else parts + suffix), True


def _label_name(label: exp.Expr, scope: NameScope) -> str:
    if isinstance(label, exp.Alias):
        return scope.name_of(label.args["alias"])
    if isinstance(label, exp.Tuple):
        return "_".join(_label_name(part, scope) for part in label.expressions)
    if scope.context.rules.pivot_names == "quoted value":
        return scope.context.formulas.generate(label)
    literal = label.this if isinstance(label, exp.Cast) else label
    return str(literal.this).lower() if isinstance(literal, exp.Boolean) else literal.name or literal.sql()


def _cells_named_by_data(
    pivot: exp.Pivot, aggregates: list[exp.Expr], totals: list[Value], chooser: list[Value]
) -> UnknownColumns:
    """Describe the columns of a PIVOT without IN. Each is matched to its aggregate by its name's ending."""
    line = line_of(pivot)
    cells = [_cell(total, chooser, ["…"] * len(chooser), total.line or line) for total in totals]
    texts = [node.alias or node.sql("duckdb").replace("COUNT(*)", "count_star") for node in aggregates]
    # sqlglot may have renamed the function, so also try matching on its arguments alone.
    endings = [(f"_{_letters(text)}", _letters(text.partition("(")[2] or f"_{text}")) for text in texts]

    def column(name: str) -> Value:
        fits = [max(len(ending) * _letters(name).endswith(ending) for ending in pair) for pair in endings]
        return either(
            [cell for cell, fit in zip(cells, fits or [0], strict=True) if fit == max(fits or [0])], "or"
        )

    rest = UnknownColumns(column, phrase("pivot_from_data", line=line), either(cells, "or"))
    if aggregates and all(node.alias for node in aggregates):
        return replace(rest, endings=tuple(f"_{node.alias.lower()}" for node in aggregates))
    return rest


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.lower())


def _unpivot(pivot: exp.Pivot, scope: NameScope) -> list[Field]:
    if pivot.this is None:
        (target,) = pivot.args["fields"]
        name, items = target.this, target.expressions
        value_names = [part for node in pivot.expressions for part in _tuple_items(node)]
    else:
        into, items = pivot.args.get("into"), pivot.expressions
        name = into.this if into else exp.to_identifier("name")
        value_names = [part for node in into.expressions for part in _tuple_items(node)] if into else []
        value_names = value_names or [exp.to_identifier("value")]
    scope.account_within(name, *value_names)
    rows: list[list[Field]] = []
    named: list[exp.Expr] = []
    for item in items:
        node = item.this if isinstance(item, exp.Alias) else item
        parts = [
            exp.column(part.name, quoted=True) if part.is_string else part for part in _tuple_items(node)
        ]
        folded = [field for part in parts for field in project(part, scope, [])]
        rows += [[field] for field in folded] if len(value_names) == 1 else [folded]
        if not star_of(node) and not find_columns_call(node, scope):
            named.append(node)
    everything = [field for row in rows for field in row]
    scope.reshape_rows(f"unpivot {pivot.args.get('include_nulls') or False}", scope.read_all(everything))
    line = line_of(items[0])
    values = [
        scope.field(_name(column, scope), _folded([field.value for field in same], line))
        for column, same in zip(value_names, zip(*rows, strict=False), strict=False)
    ]
    labels = digest_of([*map(scope.as_data, everything), *[item.alias for item in items]])
    label = scope.field(
        _name(name, scope), Value(frozenset(), Derivation.CONSTANT, labels, "unpivot name", line)
    )
    others = _others(named, scope, {field.key for field in everything})
    return (
        [*others, *values, label] if scope.context.rules.unpivots_value_first else [*others, label, *values]
    )


def _folded(values: list[Value], line: int) -> Value:
    value = either(values)
    return replace(value, derivation=max(value.derivation, Derivation.TRANSFORM), line=line)


def _tuple_items(node: exp.Expr) -> list[exp.Expr]:
    return node.expressions if isinstance(node, exp.Tuple) else [node.unnest()]


def _name(node: exp.Expr, scope: NameScope) -> str:
    return scope.name_of(node.this if isinstance(node, exp.Column) else node)


def resolve_match_recognize(match: exp.MatchRecognize, scope: NameScope) -> Rowset:
    """Resolve MATCH_RECOGNIZE. Pattern variables qualify columns as table aliases do."""
    rows = Rowset(scope.fields)
    variables = {column.args["table"] for column in match.find_all(exp.Column) if column.table}
    scope.sources += [Source(scope.key_of(variable), rows) for variable in variables]
    keys = [field for key in match.args.get("partition_by") or [] for field in project(key, scope, [])]
    scope.shape_rows("group", "match", [field.value for field in keys])
    if order := match.args.get("order"):
        scope.shape_rows("sort", "match", evaluate_all(order, scope))
    conditions = [
        value for node in match.args.get("define") or [] for value in evaluate_all(node.this, scope)
    ]
    scope.shape_rows("filter", f"{match.text('pattern')} {match.text('after')}", conditions)
    measures = [field for node in match.args.get("measures") or [] for field in project(node.this, scope, [])]
    kept = rows.fields if match.text("rows").upper().startswith("ALL") else keys
    return scope.result(kept + measures, scope.tables)
