"""Resolving a select list to its output columns."""

from collections.abc import Callable

from msgspec.structs import replace
from sqlglot import exp

from sitegen.lineage.expressions.evaluation import evaluate, for_each_match
from sitegen.lineage.expressions.generators import GENERATORS, generated_fields
from sitegen.lineage.expressions.stars import aliased_name, expand_star, find_columns_call, star_of
from sitegen.lineage.resolution import nested
from sitegen.lineage.resolution.formulas import Mention
from sitegen.lineage.resolution.names import find_source, under_its_table_name
from sitegen.lineage.resolution.scope import NameScope
from sitegen.lineage.resolution.values import Derivation, Field, Value, computed, map_field
from sitegen.lineage.syntax.parsing import line_of
from sitegen.sqltext import scan

_MAX_UNNEST_DEPTH = 100


def project(item: exp.Expr, scope: NameScope, mentions: list[Mention]) -> list[Field]:
    """Return the columns of one select item. What they are computed from is appended to `mentions`."""
    if type(item) is exp.Column and type(item.this) is exp.Identifier and not item.args.get("table"):
        value = evaluate(item, scope, mentions)  # most items are a bare name, which needs none of the rest
        return [scope.field(_spelling(item.this, value, scope), value)]
    alias = item.args["alias"] if isinstance(item, exp.Alias) else _subquery_alias(item)
    node = item.this if isinstance(item, exp.Alias | exp.Aliases) else item
    if isinstance(node, exp.EQ) and node is item and node.this.is_string and scope.context.rules.is_tsql:
        alias, node = node.this, node.expression  # `'total' = a + b`
    if isinstance(node, exp.Apply):
        return [_applied(node.expression, field, scope) for field in project(node.this, scope, mentions)]
    if star_of(node):
        fields = expand_star(node, scope, evaluate)
        mentions += [(node, field.value) for field in fields]
        return [_renamed(field, alias, node, scope) for field in fields] if alias else fields

    def compute() -> Value:
        own: list[Mention] = []
        value = evaluate(node, scope, own)
        mentions.extend(own)
        return value

    if call := find_columns_call(node, scope):
        matches = for_each_match(call, scope, compute)
        keeps_names = node is call or not call.find(exp.Alias)  # not after REPLACE or RENAME
        fields = [replace(field, is_named=field.is_named and keeps_names) for field in matches]
        return [_renamed(field, alias, call.this, scope) for field in fields] if alias else fields
    if isinstance(node, GENERATORS) and (fields := _spread(node, item, scope, compute)):
        return _with_aliases(fields, item, scope)
    value = compute()
    if isinstance(item, exp.Aliases):
        return [scope.field(scope.name_of(name), value) for name in item.expressions]
    if alias is None:
        field = _unaliased(node, value, scope)
        if scope.context.rules.is_clickhouse and isinstance(node, exp.Column) and node.table:
            return [under_its_table_name(find_source([node.table], scope), field, scope)]
        return [field]
    if value.derivation is Derivation.COPY and alias.name.lower() != node.name.lower():
        value = replace(value, line=alias.meta_get("line") or value.line)
    return [scope.field(scope.name_of(alias), value)]


def _applied(function: exp.Expr, field: Field, scope: NameScope) -> Field:
    """Resolve ClickHouse's `apply(sum)` or `apply(x -> x + 1)` for one column."""
    if isinstance(function, exp.Column | exp.Var | exp.Identifier):
        scope.account_within(function)
        name, used = function.name, []
    else:
        name, used = "apply", [evaluate(function, scope)]

    def apply(value: Value) -> Value:
        return computed(name, [scope.read(value), *used], f"{name}({value.formula})", line_of(function))

    if field.rest:
        scope.doubt(field.rest.why)
        return map_field(field, apply)
    return scope.field(f"{name}({field.name})", apply(field.value), is_named=False)


def _subquery_alias(item: exp.Expr) -> exp.Expr | None:
    alias = item.args.get("alias") if isinstance(item, exp.Subquery) else None
    return alias.this if alias else None


def _renamed(field: Field, alias: exp.Expr, picker: exp.Expr, scope: NameScope) -> Field:
    return field if field.rest else scope.field(aliased_name(alias.name, picker, field.name), field.value)


def _with_aliases(fields: list[Field], item: exp.Expr, scope: NameScope) -> list[Field]:
    if not isinstance(item, exp.Aliases):
        return fields
    values = [fields[min(index, len(fields) - 1)].value for index in range(len(item.expressions))]
    return [
        scope.field(scope.name_of(name), value) for name, value in zip(item.expressions, values, strict=True)
    ]


def _unaliased(node: exp.Expr, value: Value, scope: NameScope) -> Field:
    """Name an item that has no alias. A column keeps its name; other names approximate the warehouse's."""
    node = node.unnest() if isinstance(node, exp.Paren) else node
    name = (
        node.this if isinstance(node, exp.Column) else node.expression if isinstance(node, exp.Dot) else None
    )
    if isinstance(name, exp.Identifier):
        return scope.field(_spelling(name, value, scope), value, is_named=isinstance(node, exp.Column))
    if value.derivation is Derivation.COPY:
        return scope.field(min(value.inputs).column, value, is_named=False)
    rules = scope.context.rules
    if rules.names_by_function:
        while isinstance(node, exp.Cast | exp.Window | exp.Filter):
            node = node.this
        if isinstance(node, exp.Column):
            return scope.field(scope.name_of(node.this), value)
    if (text := _text_without_values(node, scope)) is None:
        return scope.field(f"_line_{line_of(node)}", value, is_named=False)
    if rules.names_by_function:
        text = text.partition("(")[0]
    return scope.field(text.replace("count(*)", "count_star()"), value, is_named=False)


def _text_without_values(node: exp.Expr, scope: NameScope) -> str | None:
    """A name is published as it is, so it must not hold a literal, however that is written."""
    if node.find(exp.Literal, exp.Query, exp.JSONPath, exp.Interval):
        return None
    text = scope.context.formulas.generate(node)
    kinds = {token.kind for token in scan(text, scope.context.rules.dialect)}
    return text if kinds <= {"word", "quoted_name", "symbol"} else None


def _spelling(name: exp.Identifier, value: Value, scope: NameScope) -> str:
    """Return the table's own spelling for `select ID`, on warehouses that ignore case."""
    if scope.context.rules.folds_to is None and len(value.inputs) == 1:
        (source,) = value.inputs
        if source.column.lower() == name.name.lower():
            return source.column
    return scope.name_of(name)


def _spread(node: exp.Expr, item: exp.Expr, scope: NameScope, compute: Callable[[], Value]) -> list[Field]:
    """Return the columns that DuckDB's `unnest(struct)` or a generator expands to, if any."""
    rules = scope.context.rules
    listed = len(item.expressions) if isinstance(item, exp.Aliases) else 0
    if not isinstance(item, exp.Alias) and (generated := generated_fields(node, listed, scope)):
        compute()
        return generated
    if not (rules.is_duckdb and isinstance(node, exp.Explode)):
        return []
    options = {option.this.name.lower(): option.expression for option in node.expressions}
    is_recursive = "recursive" in options and options["recursive"].this is True
    depth = (
        int(options["max_depth"].name) if "max_depth" in options else _MAX_UNNEST_DEPTH if is_recursive else 1
    )
    value = evaluate(node.this, scope)
    while depth and value.is_nested and not nested.is_struct(value, rules):
        value, depth = nested.element(value, rules), depth - 1
    may_be_struct = not isinstance(node.parent, exp.Alias) and _may_be_a_struct(
        node.this, is_recursive or "max_depth" in options
    )
    if not depth or not (may_be_struct or nested.is_struct(value, rules)):
        return []
    compute()
    keeps_path = "keep_parent_names" in options and options["keep_parent_names"].this is True
    return _flattened(value, depth, "" if keeps_path else None, scope)


def _may_be_a_struct(argument: exp.Expr, is_deep: bool) -> bool:
    """Guess whether an unaliased `unnest(f(x))` expands a struct. The call's type is unknown."""
    is_list = isinstance(argument, exp.Array | exp.GenerateSeries | exp.Split | exp.RegexpSplit | exp.Cast)
    return isinstance(argument, exp.Func) and (is_deep or not is_list)


def _flattened(struct: Value, depth: int, prefix: str | None, scope: NameScope) -> list[Field]:
    fields = []
    for field in nested.members(struct, scope.context.rules):
        name = (prefix or "") + field.name
        if depth > 1 and nested.is_struct(field.value, scope.context.rules):
            fields += _flattened(field.value, depth - 1, None if prefix is None else f"{name}.", scope)
        else:
            fields.append(field if field.rest else scope.field(name, field.value))
    return fields
