"""Functions in FROM: UNNEST, FLATTEN, series, readers of files and those that we do not know."""

from msgspec.structs import replace
from sqlglot import exp

from sitegen.lineage.dialects import words
from sitegen.lineage.expressions.evaluation import evaluate, is_receiver
from sitegen.lineage.expressions.generators import generated_fields
from sitegen.lineage.resolution import nested
from sitegen.lineage.resolution.names import resolve_name
from sitegen.lineage.resolution.scope import NameScope, Source
from sitegen.lineage.resolution.values import (
    OPAQUE,
    Field,
    Rowset,
    UnknownColumns,
    Value,
    computed,
    digest_of,
    rest_field,
)
from sitegen.lineage.syntax.parsing import line_of
from sitegen.phrases import phrase

_JSON_EACH = ("key", "value", "type", "atom", "id", "parent", "fullkey", "path")
_FLATTEN = ("SEQ", "KEY", "PATH", "INDEX", "VALUE", "THIS")
# Output columns of functions that read only their arguments. None is one column, named after the table.
_COLUMNS: dict[str, tuple[str, ...] | None] = {
    "duckdb json_each": _JSON_EACH,
    "duckdb json_tree": _JSON_EACH,
    "snowflake explode": _FLATTEN,
    "snowflake splittotable": ("SEQ", "INDEX", "VALUE"),
    "snowflake strtok_split_to_table": ("SEQ", "INDEX", "VALUE"),
    "spark range": ("id",),
    "databricks range": ("id",),
    "generator": (),
    "clickhouse numbers": ("number",),
    "clickhouse numbers_mt": ("number",),
    **dict.fromkeys(["tsql openjson", "fabric openjson"], ("key", "value", "type")),
    **dict.fromkeys(["tsql generateseries", "fabric generateseries", "string_split"], ("value",)),
    **dict.fromkeys(["json_each", "jsonb_each", "json_each_text", "jsonb_each_text"], ("key", "value")),
    **{f"{json}_array_elements{text}": ("value",) for json in ("json", "jsonb") for text in ("", "_text")},
    **dict.fromkeys(
        words(
            "generateseries explodinggenerateseries generate_series range repeat generate_subscripts numbers "
            "json_object_keys jsonb_object_keys regexp_matches regexp_split_to_table string_to_table"
        )
    ),
}


def read_function(node: exp.Expr, scope: NameScope) -> Source:
    call = node.this if isinstance(node, exp.Table | exp.Lateral | exp.TableFromRows) else node
    if isinstance(call, exp.AtIndex | exp.Alias | exp.Pivot):
        return _redshift_navigation(call, scope)
    if isinstance(call, exp.Unnest):
        return _unnest(call, node, scope)
    if call is None:  # `rows from (f(), g())`
        parts = [read_function(part, scope).relation for part in node.args.get("rows_from") or []]
        return Source("", Rowset([field for part in parts for field in part.fields]))
    if external := scope.context.tables.located(call):
        scope.account_within(call)
        return Source("", external)
    scope.account_for(node.args.get("db"), node.args.get("catalog"))
    whole = call
    if isinstance(call, exp.Dot) and isinstance(call.this, exp.Column):
        if not (scope.sources and is_receiver(call.this, call.expression, scope)):  # as in `doc.nodes('/a')`
            scope.account_within(call.this)
            whole = call.expression
        call = call.expression
    name = call.name.lower() if isinstance(call, exp.Anonymous) else call.key
    value = _value_of_call(whole, scope)
    fields = _fields_of_call(name, call, value, node, scope)
    if fields is None and not value.inputs and not call.find(exp.Table, exp.Query):
        shown = name if isinstance(call, exp.Anonymous) or not isinstance(call, exp.Func) else call.sql_name()
        outside = scope.context.tables.outside(shown.lower())
        return Source(name, Rowset(outside.fields, value.digest, outside.tables))
    if fields is None:
        why = phrase("function_columns_unknown", line=line_of(node))
        if call.find(exp.Table, exp.Query):
            scope.doubt(why)
        fields = [
            rest_field(
                UnknownColumns(lambda column: nested.member(value, column, scope.context.rules), why, value)
            )
        ]
    if node.args.get("ordinality"):
        fields.append(scope.field("ordinality", value))
    row = fields[0].value if len(fields) == 1 else None
    return Source(name, Rowset(fields, value.digest), row=row)


def _value_of_call(call: exp.Expr, scope: NameScope) -> Value:
    for argument in list(call.iter_expressions()) if scope.context.rules.is_duckdb else ():
        if isinstance(argument, exp.EQ) and isinstance(argument.this, exp.Column) and not argument.this.table:
            # In `read_csv(path, skip = 1)`, `skip` names an option and no column.
            scope.account_within(argument.this)
            argument.set("this", exp.var(argument.this.name.lower()))
    value = evaluate(call, scope)
    return replace(value, derivation=max(value.derivation, OPAQUE.derivation))


def _fields_of_call(
    name: str, call: exp.Expr, value: Value, node: exp.Expr, scope: NameScope
) -> list[Field] | None:
    rules = scope.context.rules
    listed = len(node.alias_column_names)
    if generated := generated_fields(call, listed, scope):
        return generated
    if isinstance(call, exp.OpenJSON) and call.expressions:
        return [scope.field(each.name, nested.member(value, each.name, rules)) for each in call.expressions]
    if name == "string_split" and len(call.expressions) == 3:
        return [scope.field("value", value), scope.field("ordinal", value)]
    known = next((key for key in (f"{rules.dialect} {name}", name) if key in _COLUMNS), None)
    if name in ("explode", "explode_outer", "explodeouter") and known is None:
        return [scope.field(column, value) for column in (("key", "value") if listed == 2 else ("col",))]
    if name == "posexplode":
        return [scope.field("pos", value), scope.field("col", value)]
    if known is None:
        return [scope.field("", value)] * listed if listed and value.inputs else None
    columns = _COLUMNS[known]
    if columns is None:
        own = (
            "range" if call.args.get("is_end_exclusive") else "generate_series" if "series" in name else name
        )
        return [scope.field(_table_alias(node, scope) or own, value)]
    fields = [scope.field(column, nested.member(value, column, rules)) for column in columns]
    return fields + [scope.field("", value)] * (listed - len(fields) - bool(node.args.get("ordinality")))


def _table_alias(node: exp.Expr, scope: NameScope) -> str | None:
    alias = node.args.get("alias")
    return scope.name_of(alias.this) if alias and alias.this else None


def _unnest(call: exp.Unnest, node: exp.Expr, scope: NameScope) -> Source:
    rules = scope.context.rules
    arguments = [evaluate(argument, scope) for argument in call.expressions]
    # A map gives its keys and its values.
    items = [
        nested.element(value, rules) for value in arguments for _ in range(1 + nested.is_map(value, rules))
    ]
    position = computed("position", [*items, OPAQUE], f"position in {items[0].formula}", items[0].line)
    offset = call.args.get("offset") or node.args.get("ordinality")
    names = node.args["alias"].columns if node.args.get("alias") else []
    if rules.value_tables:
        source = _value_table(items[0], names[0] if names else None, scope)
        node.meta["has_named_columns"] = True
    else:
        fields = _unnested_fields(items, len(names) - bool(node.args.get("ordinality")), node, scope)
        source = Source("unnest", Rowset(fields), row=items[0] if len(fields) == 1 else None)
    fields = source.relation.fields
    if offset:
        default = "offset" if rules.value_tables else "ordinality"
        fields = [
            *fields,
            scope.field(scope.name_of(offset) if isinstance(offset, exp.Expr) else default, position),
        ]
    source.relation = Rowset(fields, digest_of(item.digest for item in items))
    return source


def _unnested_fields(items: list[Value], listed: int, node: exp.Expr, scope: NameScope) -> list[Field]:
    rules = scope.context.rules
    fields: list[Field] = []
    for item in items:
        if rules.unnest_spreads_structs and nested.is_struct(item, rules) and listed != len(items):
            fields += nested.members(item, rules)
        else:
            fields.append(scope.field(_table_alias(node, scope) or "unnest", item))
    if listed > len(fields) and not rules.is_duckdb:  # maps or rows whose types are not known
        if len(items) > 1:
            scope.doubt(phrase("unnested_types_unknown", line=line_of(node)))
        return [
            scope.field("", items[0] if len(items) == 1 else computed("unnest", items, items[0].formula))
        ] * listed
    return fields


def _value_table(item: Value, name: exp.Expr | None, scope: NameScope) -> Source:
    """Build BigQuery's UNNEST source: the alias is the element itself, and a struct's fields are columns."""
    rules = scope.context.rules
    if nested.is_struct(item, rules) or name is None:
        fields = nested.members(item, rules)
    else:
        fields = [scope.field(scope.name_of(name), item)]
    return Source(scope.key_of(name) if name else "", Rowset(fields, item.digest), row=item)


def read_nested_path(parts: list[exp.Expr], table: exp.Table, scope: NameScope) -> Source:
    """Resolve the implicit UNNEST in `from orders o, o.items as item`."""
    item = nested.element(resolve_name(parts, scope), scope.context.rules)
    scope.reshape_rows("unnest", [item])
    alias = table.args.get("alias")
    return _value_table(item, alias.this if alias else parts[-1], scope)


def _redshift_navigation(node: exp.Expr, scope: NameScope) -> Source:
    """Resolve `o.items as item at position` and `unpivot o.attributes as value at name`."""
    node = node.this if isinstance(node, exp.Pivot) else node
    position = node.expression if isinstance(node, exp.AtIndex) else None
    named = node.this if position else node
    item = nested.element(evaluate(named.unalias(), scope), scope.context.rules)
    names = [named.alias_or_name, *([position.name] if position else [])]
    return Source(
        names[0].lower(), Rowset([scope.field(name, item) for name in names], item.digest), row=item
    )
