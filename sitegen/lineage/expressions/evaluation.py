"""Resolving an expression to a `Value`: its input columns, digest and formula."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace
from sqlglot import exp

from sitegen.lineage.edges import ColumnRef
from sitegen.lineage.expressions.stars import expand_star, find_columns_call, match_columns, star_of
from sitegen.lineage.request import DEFAULT_SCHEMAS
from sitegen.lineage.resolution import nested
from sitegen.lineage.resolution.formulas import Mention, is_atom
from sitegen.lineage.resolution.names import doubt_name, find_name, resolve_name, whole_row
from sitegen.lineage.resolution.scope import NameScope
from sitegen.lineage.resolution.values import (
    NULL,
    OPAQUE,
    Condition,
    Derivation,
    Field,
    Rowset,
    Value,
    abridged,
    computed,
    digest_of,
    either,
    map_field,
)
from sitegen.lineage.syntax.functions import (
    AGGREGATE_NODES,
    PICKERS,
    ROW_MAKERS,
    WRAPPERS,
    is_aggregate,
    is_json_arrow,
    is_method_of_a_type,
    returns_rows,
)
from sitegen.lineage.syntax.identifiers import gives_a_name, is_about_no_column
from sitegen.lineage.syntax.parsing import line_of
from sitegen.lineage.syntax.rewrites import WITH_EXPRESSION
from sitegen.phrases import phrase

_VOLATILE = (exp.Window, exp.Rand, exp.Uuid, exp.NextValueFor)
_NAMED_BY_TEXT = (exp.Anonymous, exp.Var, exp.Identifier)  # compared without regard to case
_PARAMETER = "parameter "  # how the digest of a lambda's parameter begins
_COLUMN_NODES = (exp.Column, exp.Columns, exp.PositionalColumn)
_SYMMETRIC = (exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ)
_MIRRORED: dict[type, str] = {exp.GT: "lt", exp.GTE: "lte"}
_NOTABLE = (*AGGREGATE_NODES, *_VOLATILE, *ROW_MAKERS, exp.Anonymous, exp.Cast, exp.Dot)


def evaluate(node: exp.Expr, scope: NameScope, mentions: list[Mention] | None = None) -> Value:
    """Resolve an expression, with its formula. Its columns and subqueries are appended to `mentions`."""
    mentions = [] if mentions is None else mentions
    bare = node.unnest() if isinstance(node, exp.Paren) else node
    value = _value(bare, scope, mentions)
    if value.formula and isinstance(bare, _COLUMN_NODES):
        return value if value.line else replace(value, line=line_of(bare))
    formula, line = scope.context.formulas.write(node, mentions)
    return replace(value, formula=formula, line=line, is_atom=is_atom(node) or isinstance(node, exp.Column))


def evaluate_all(node: exp.Expr, scope: NameScope, mentions: list[Mention] | None = None) -> list[Value]:
    """Resolve an expression in a clause, without a formula. COLUMNS() gives several values."""
    call = find_columns_call(node, scope)
    if call is None:
        return [_value(node, scope, [] if mentions is None else mentions)]
    return [field.value for field in for_each_match(call, scope, lambda: _value(node, scope, []))]


def for_each_match(call: exp.Columns, scope: NameScope, compute: Callable[[], Value]) -> list[Field]:
    """Call `compute` once for each column that COLUMNS() matches, and return the resulting fields."""

    def with_match(value: Value) -> Value:
        scope.matched = value
        result = compute()
        scope.matched = None
        return result

    fields = match_columns(call, scope, evaluate)
    scope.read_all(fields)
    return [map_field(field, with_match) for field in fields]


def _value(node: exp.Expr, scope: NameScope, mentions: list[Mention]) -> Value:
    resolver = _RESOLVERS.get(type(node))
    return (resolver and resolver(node, scope, mentions)) or _calculation(node, scope, mentions)


def _calculation(
    root: exp.Expr, scope: NameScope, mentions: list[Mention], skip: exp.Expr | None = None
) -> Value:
    """Resolve an expression that depends on all its operands. It loops, as `a + b + ...` nests deeply."""
    inputs: set[ColumnRef] = set()
    derivation = Derivation.CONSTANT
    digests: list[str] = []
    conditions: frozenset[Condition] = frozenset()
    has_parts = makes_rows = False
    waiting = [root]
    while waiting:
        node = waiting.pop()
        while type(node) is exp.Paren:
            node = node.this
        if node is skip:
            continue
        resolver = _RESOLVERS.get(type(node)) if node is not root else None
        if resolver and (value := resolver(node, scope, mentions)):
            inputs.update(value.inputs)
            digests.append(value.digest)
            derivation = max(derivation, value.derivation)
            has_parts = has_parts or value.is_nested
            if value.conditions:
                conditions |= value.conditions
            continue
        if isinstance(node, _NOTABLE):
            derivation = max(derivation, _derivation_of_call(node))
            makes_rows = makes_rows or returns_rows(node)
            has_parts = has_parts or _is_nested_cast(node)
        _push_children(node, waiting, digests)
    value = Value(
        frozenset(inputs),
        Derivation.TRANSFORM if derivation is Derivation.COPY else derivation,
        digest_of(digests),
        conditions=conditions,
    )
    if makes_rows:
        scope.reshape_rows("rows", [value])
    return _with_parts(root, value, scope) if has_parts and skip is None else value


def _push_children(node: exp.Expr, waiting: list[exp.Expr], digests: list[str]) -> None:
    digests.append(node.key)
    for key, argument in node.args.items():
        if isinstance(argument, exp.Expr):
            digests.append(key)
            waiting.append(argument)
        elif isinstance(argument, list):
            if argument:
                digests.append(f"{key}{len(argument)}")
                waiting += [item for item in argument if isinstance(item, exp.Expr)]
        elif argument is not None and argument is not False and key != "quoted":
            is_data = key == "this" and not isinstance(node, _NAMED_BY_TEXT)
            digests.append(str(argument) if is_data else f"{key}={argument}".lower())


def _derivation_of_call(node: exp.Expr) -> Derivation:
    if is_aggregate(node):
        return Derivation.AGGREGATE
    return Derivation.TRANSFORM if isinstance(node, _VOLATILE) or returns_rows(node) else Derivation.CONSTANT


def _is_nested_cast(node: exp.Expr) -> bool:
    return isinstance(node, exp.Cast) and bool(node.to.args.get("nested"))


def _with_parts(node: exp.Expr, value: Value, scope: NameScope) -> Value:
    """Keep per-field lineage for a struct that passes through a cast, `array_agg`, `first` or the like."""
    if isinstance(node, exp.Cast):
        return replace(value, type=node.to if _is_nested_cast(node) else None)
    inner, is_collected = node, False
    while isinstance(inner, (*WRAPPERS, *PICKERS, exp.ArrayAgg)):
        is_collected = is_collected or isinstance(inner, exp.ArrayAgg)
        inner = inner.expressions[0] if isinstance(inner, exp.Distinct) else inner.this
    if inner is node or inner is None:
        return value
    part = nested.influenced(_value(inner, scope, []), _calculation(node, scope, [], skip=inner))
    return replace(value, element=part) if is_collected else value.with_parts_of(part)


def _struct(node: exp.Struct, scope: NameScope, mentions: list[Mention]) -> Value | None:
    keys = (item.this for item in node.expressions if isinstance(item, exp.PropertyEQ))
    are_names = all(isinstance(key, exp.Identifier | exp.Literal) for key in keys)
    if isinstance(node.parent, exp.ToMap) or not are_names:
        return None  # its keys are expressions too
    fields = []
    for position, item in enumerate(node.expressions, 1):
        if star_of(item):
            fields += expand_star(item, scope, evaluate)
        elif isinstance(item, exp.Columns) and item.args.get("unpack"):
            fields += match_columns(item, scope, evaluate)
        elif isinstance(item, exp.PropertyEQ):
            fields.append(scope.field(item.this.name, _value(item.expression, scope, mentions)))
        else:
            name = item.output_name or f"_field_{position}"
            fields.append(scope.field(name, _value(item.unalias(), scope, mentions)))
    return whole_row(fields, scope)


def _list(node: exp.Array, scope: NameScope, mentions: list[Mention]) -> Value:
    items = [_value(item, scope, mentions) for item in node.expressions]
    value = computed("list", items)
    return replace(value, element=either(items)) if items and items[0].is_nested else value


def _column(node: exp.Column, scope: NameScope, mentions: list[Mention]) -> Value | None:
    name = node.this
    if isinstance(name, exp.Star):
        return _star(node, scope, mentions)
    if isinstance(name, exp.Parameter):
        return _positional(name, scope, mentions)
    value = resolve_name(node.parts if node.args.get("table") else [name], scope)
    mentions.append((node, value))
    return value


def _bare_name(node: exp.Identifier, scope: NameScope, mentions: list[Mention]) -> Value | None:
    """Resolve a name that sqlglot did not make a column: a lambda's parameter, or part of a rare form.

    It is a column if there is one. If there may be, it is left over.
    """
    if gives_a_name(node) or isinstance(node.parent, exp.Column) or is_about_no_column(node):
        return None
    if value := find_name([node], scope):
        scope.account_for(node)
        return None if value.digest.startswith(_PARAMETER) else scope.read(value)
    if not scope.sees_unknown_columns:
        scope.account_for(node)
    return None


def _without_columns(node: exp.Expr, scope: NameScope, mentions: list[Mention]) -> Value:
    return replace(OPAQUE, digest=scope.context.formulas.generate(node).lower())


def _alias(node: exp.Alias, scope: NameScope, mentions: list[Mention]) -> Value | None:
    """Resolve ClickHouse's `(a + 1 as a) * 2`, in which the first `a` is still the column."""
    if not scope.definitions:
        return None
    with scope.defining(scope.key_of(node.args["alias"])):
        return _value(node.this, scope, mentions)


def _named_call(node: exp.Anonymous, scope: NameScope, mentions: list[Mention]) -> Value | None:
    if node.this == WITH_EXPRESSION:
        return _with_expression(node, scope, mentions)
    if scope.context.rules.names_in_strings and node.name.lower() == "identifier":
        _dynamic_name(node, scope, mentions)
    if body := _body_of(node, scope):
        return computed("function", [_calculation(node, scope, mentions), body])
    return None


def _body_of(call: exp.Expr, scope: NameScope) -> Value | None:
    """For a call of one of the project's own functions."""
    is_named = scope.context.functions and isinstance(call, exp.Anonymous)
    return scope.context.functions.get(call.name.lower().rpartition(".")[2]) if is_named else None


def _with_expression(node: exp.Anonymous, scope: NameScope, mentions: list[Mention]) -> Value:
    """Resolve BigQuery's `with(a as b + 1, a * 2)`. Each variable sees those before it."""
    *variables, result = node.expressions
    inner = scope.inner()
    for variable in variables:
        field = scope.field(variable.name, replace(_value(variable.expression, inner, mentions), formula=""))
        inner.merged[field.key] = field
    return computed("with", [_value(result, inner, mentions)])


def _in_table(node: exp.In, scope: NameScope, mentions: list[Mention]) -> Value | None:
    """Resolve ClickHouse's `id in banned`, where `banned` is a table or a CTE."""
    name = node.args.get("field")
    is_clickhouse = scope.context.rules.is_clickhouse
    if not (is_clickhouse and isinstance(name, exp.Column)) or find_name(name.parts, scope):
        return None
    scope.account_within(name)
    parts = [part.copy() for part in reversed(name.parts)]
    table = exp.Table(**dict(zip(("this", "db", "catalog"), parts, strict=False)))
    rows = scope.context.resolve_query(table, scope)
    return computed(
        "in", [_value(node.this, scope, mentions), computed(rows.digest, scope.read_all(rows.fields))]
    )


def _star(node: exp.Expr, scope: NameScope, mentions: list[Mention]) -> Value | None:
    """Resolve `*` inside a call. `count(*)` reads no column; `hash(*)` and `count(t.*)` read them all."""
    call = node.parent
    if isinstance(call, exp.Count) and isinstance(node, exp.Star):
        scope.account_for(node)
        return None
    return whole_row(expand_star(node, scope, evaluate), scope)


def _positional(node: exp.Expr, scope: NameScope, mentions: list[Mention]) -> Value | None:
    """Resolve DuckDB's `#2` or Snowflake's `$2`. Earlier columns count as read, as they fix the position."""
    if not node.name.isdigit():
        return None
    table = node.parent.args.get("table") if isinstance(node.parent, exp.Column) else None
    scope.account_for(node, table)
    sources = [source for source in scope.sources if not table or source.key == scope.key_of(table)]
    fields = [field for source in sources for field in source.relation.fields][: int(node.name)]
    values = scope.read_all(fields)
    if not values or any(field.rest for field in fields[:-1]):
        return OPAQUE
    mentions.append((node, values[-1]))
    return values[-1]


def _dynamic_name(node: exp.Expr, scope: NameScope, mentions: list[Mention]) -> None:
    """Doubt `identifier($name)`. One with a string was replaced before parsing."""
    scope.doubt(phrase("dynamic_name", line=line_of(node)))


def _slice_end(node: exp.Placeholder, scope: NameScope, mentions: list[Mention]) -> Value | None:
    """Resolve `count` in `items[:count]`, which sqlglot parses as a parameter."""
    is_slice = isinstance(node.parent, exp.Bracket) and isinstance(node.this, str)
    return resolve_name([exp.to_identifier(node.this)], scope) if is_slice else None


def _function_without_parentheses(node: exp.Func, scope: NameScope, mentions: list[Mention]) -> Value | None:
    """In DuckDB a column called `current_user` wins over the function."""
    column = scope.context.rules.is_duckdb and find_name([exp.to_identifier(node.sql_name())], scope)
    return scope.read(column) if column else None


def _columns(node: exp.Columns, scope: NameScope, mentions: list[Mention]) -> Value:
    matched = next((level.matched for level in scope.outwards() if level.matched), None)
    if matched is None or node.args.get("unpack"):
        values = scope.read_all(match_columns(node, scope, evaluate))
        matched = computed("unpack", values, abridged((value.formula for value in values), ", "))
    elif id(node) not in scope.context.resolved:
        scope.account_within(node)  # DuckDB requires it to be the same as the expression's first COLUMNS()
    mentions.append((node, matched))
    return matched


def _comparison(node: exp.Binary, scope: NameScope, mentions: list[Mention]) -> Value | None:
    """Give `a = b` the digest of `b = a`, and `a > b` that of `b < a`."""
    if scope.context.has_old_fingerprints:
        return None
    sides = [_value(node.this, scope, mentions), _value(node.expression, scope, mentions)]
    if mirrored := _MIRRORED.get(type(node)):
        return computed(mirrored, sides[::-1])
    return computed(
        node.key, sorted(sides, key=lambda side: side.digest) if type(node) in _SYMMETRIC else sides
    )


def _paren(node: exp.Paren, scope: NameScope, mentions: list[Mention]) -> Value:
    return _value(node.this, scope, mentions)


def _null(node: exp.Null, scope: NameScope, mentions: list[Mention]) -> Value:
    return NULL


def _dot(node: exp.Dot, scope: NameScope, mentions: list[Mention]) -> Value | None:
    if isinstance(node.expression, exp.Star):
        return _star(node, scope, mentions)
    if isinstance(node.expression, exp.Identifier):
        path = list(node.this.flatten(unnest=False)) if isinstance(node.this, exp.Dot) else [node.this]
        if all(isinstance(part, exp.Identifier) for part in path):  # it begins with a lambda's parameter
            return resolve_name([*path, node.expression], scope)
        base = _value(node.this, scope, mentions)
        return nested.member(base, scope.name_of(node.expression), scope.context.rules)
    if isinstance(node.this, exp.Dot) and _body_of(node.expression, scope):  # after its database and schema
        scope.account_within(node.this)
        return _value(node.expression, scope, mentions)
    if not (isinstance(node.this, exp.Column) and isinstance(node.expression, exp.Func)):
        return None
    call = _value(node.expression, scope, mentions)
    if is_receiver(node.this, node.expression, scope):
        value = computed("call", [_value(node.this, scope, mentions), call])
    else:
        scope.account_within(node.this)
        value = computed(".".join(part.name.lower() for part in node.this.parts), [call])
    return replace(value, derivation=Derivation.AGGREGATE) if is_aggregate(node) else value


def is_receiver(name: exp.Column, call: exp.Expr, scope: NameScope) -> bool:
    """Whether the name is a column, as in `name.upper()`, and not a schema, as in `main.upper(name)`."""
    path = name.parts
    if not scope.context.rules.column_methods:
        return False
    if find_name(path, scope):
        return True
    if not scope.context.rules.is_duckdb:
        return scope.sees_unknown_columns and is_method_of_a_type(call)
    if scope.sees_unknown_columns and path[0].name.lower() not in DEFAULT_SCHEMAS:
        if call.expressions:
            doubt_name(path, scope)
        return True
    return False


def _subscript(
    node: exp.Bracket | exp.StructExtract, scope: NameScope, mentions: list[Mention]
) -> Value | None:
    keys = node.expressions or [node.expression]
    if len(keys) != 1 or keys[0] is None:
        return None
    base, rules = _value(node.this, scope, mentions), scope.context.rules
    if keys[0].is_string and nested.is_struct(base, rules):
        return nested.member(base, keys[0].name, rules)
    part = base if isinstance(keys[0], exp.Slice) else nested.element(base, rules)
    return nested.influenced(part, _value(keys[0], scope, mentions))


def _unnest(node: exp.Explode, scope: NameScope, mentions: list[Mention]) -> Value:
    argument = _value(node.this, scope, mentions)
    scope.reshape_rows("unnest", [argument])
    return nested.element(argument, scope.context.rules)


def _lambda(node: exp.Lambda, scope: NameScope, mentions: list[Mention]) -> Value:
    if scope.context.rules.has_json_arrow and is_json_arrow(node):
        columns = [resolve_name([parameter], scope) for parameter in node.expressions]
        mentions += zip(node.expressions, columns, strict=True)
        return computed("->", [*columns, _value(node.this, scope, mentions)])
    return _with_parameters(node.expressions, [node.this], scope, mentions)


def _comprehension(node: exp.Comprehension, scope: NameScope, mentions: list[Mention]) -> Value:
    parameters = [node.expression, node.args.get("position")]
    body = _with_parameters(parameters, [node.this, node.args.get("condition")], scope, mentions)
    return computed("for", [body, _value(node.args["iterator"], scope, mentions)])


def _with_parameters(
    parameters: Sequence[exp.Expr | None],
    body: Sequence[exp.Expr | None],
    scope: NameScope,
    mentions: list[Mention],
) -> Value:
    inner = scope.inner()
    depth = sum(level.is_lambda for level in scope.outwards())
    for position, parameter in enumerate(filter(None, parameters)):
        name = scope.name_of(parameter.find(exp.Identifier) or parameter)
        field = scope.field(name, Value(frozenset(), Derivation.CONSTANT, f"{_PARAMETER}{depth} {position}"))
        inner.merged[field.key] = field
    return computed("lambda", [_value(part, inner, mentions) for part in body if part])


def _window(node: exp.Window, scope: NameScope, mentions: list[Mention]) -> Value:
    """Resolve a window function, including the definitions that `over name` refers to."""
    value = _calculation(node, scope, mentions)
    windows = next((level.windows for level in scope.outwards() if level.windows), {})
    seen: set[str] = set()
    while (name := node.alias.lower()) in windows and name not in seen:
        seen.add(name)
        node = windows[name]
        value = nested.influenced(value, _calculation(node, scope, [], skip=node.this))
    return value


def _subquery(node: exp.Expr, scope: NameScope, mentions: list[Mention]) -> Value:
    """Resolve a subquery to what it selects, and record its clauses. EXISTS ignores its select list."""
    if id(node) not in scope.subqueries or scope.matched:
        query = node.this if isinstance(node, exp.Exists) else node
        result = scope.context.resolve_query(query, scope)
        fields = [] if isinstance(node, exp.Exists) else result.fields
        value = computed(result.digest, scope.read_all(fields)).chosen_by(result.conditions)
        if query.unnest().args.get("kind") == "STRUCT":
            value = replace(value, members=Rowset(fields))
        elif len(fields) == 1:
            value = value.with_parts_of(fields[0].value)
        scope.subqueries[id(node)] = replace(value, derivation=max(value.derivation, Derivation.TRANSFORM))
    mentions.append((node, scope.subqueries[id(node)]))
    return scope.subqueries[id(node)]


def _exists(node: exp.Exists, scope: NameScope, mentions: list[Mention]) -> Value | None:
    """Resolve `exists (query)`, but not Spark's function `exists(list, lambda)`."""
    return _subquery(node, scope, mentions) if isinstance(node.this, exp.Query) else None


# Nodes that need special handling. If a resolver returns None, `_calculation` handles the node.
_RESOLVERS: dict[type, Callable[[Any, NameScope, list[Mention]], Value | None]] = {
    exp.Column: _column,
    exp.Identifier: _bare_name,
    exp.Alias: _alias,
    exp.Anonymous: _named_call,
    exp.In: _in_table,
    exp.NextValueFor: _without_columns,
    exp.Star: _star,
    exp.PositionalColumn: _positional,
    exp.Parameter: _positional,
    exp.DynamicIdentifier: _dynamic_name,
    exp.Placeholder: _slice_end,
    **dict.fromkeys(
        [exp.CurrentDate, exp.CurrentTime, exp.CurrentTimestamp, exp.CurrentUser, exp.SessionUser],
        _function_without_parentheses,
    ),
    exp.Columns: _columns,
    **dict.fromkeys([*_SYMMETRIC, *_MIRRORED, exp.LT, exp.LTE], _comparison),
    exp.Paren: _paren,
    exp.Null: _null,
    exp.Struct: _struct,
    exp.Array: _list,
    exp.Dot: _dot,
    exp.Bracket: _subscript,
    exp.StructExtract: _subscript,
    exp.Explode: _unnest,
    exp.Lambda: _lambda,
    exp.Comprehension: _comprehension,
    exp.Window: _window,
    exp.Exists: _exists,
    **dict.fromkeys(
        [exp.Subquery, exp.Select, exp.Union, exp.Intersect, exp.Except, exp.Values, exp.Table], _subquery
    ),
}
