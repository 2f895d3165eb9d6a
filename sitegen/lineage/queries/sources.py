"""One item of FROM: a table, a CTE, a subquery or a function."""

import dataclasses
import re
from collections import Counter

from msgspec.structs import replace
from sqlglot import exp

from sitegen.lineage.expressions.evaluation import evaluate_all
from sitegen.lineage.queries.table_functions import read_function, read_nested_path
from sitegen.lineage.resolution.accounting import doubt_what_is_left_over
from sitegen.lineage.resolution.formulas import FormulaWriter
from sitegen.lineage.resolution.names import find_name
from sitegen.lineage.resolution.scope import NameScope, Source
from sitegen.lineage.resolution.values import OPAQUE, Field, Rowset
from sitegen.lineage.syntax.parsing import line_of, parse
from sitegen.lineage.syntax.pipes import PIPED
from sitegen.phrases import phrase

_FILE_NAME = re.compile(r"[/\\]|\.(csv|tsv|parquet|jsonl?|ndjson|xlsx|gz|zst|db|duckdb)$", re.IGNORECASE)
_CHANGE_COLUMNS = ("METADATA$ACTION", "METADATA$ISUPDATE", "METADATA$ROW_ID")


def read_source(node: exp.Expr, scope: NameScope) -> Source:
    inner = node.this if isinstance(node, exp.Lateral | exp.TableFromRows) else node
    if isinstance(inner, exp.Query | exp.Values) or (
        isinstance(inner, exp.Pivot) and not inner.find(exp.AtIndex)
    ):
        source = Source(_default_name(scope), _subquery(inner, scope, is_lateral=inner is not node))
        if node.alias == PIPED and scope.outer:
            scope.outer = scope.outer.inner()
            scope.outer.sources = [Source(key, relation) for key, relation in source.relation.parts]
    elif isinstance(inner, exp.Table) and (parts := _table_name(inner, scope)):
        scope.account_within(*parts)
        source = _at_a_time(_table(inner, parts, scope), inner, scope)
    elif isinstance(inner, exp.Table) and (view := _query_in_a_call(inner.this, scope)):
        source = Source("view", _subquery(view, scope, is_lateral=False))
    elif isinstance(inner, exp.Table) and inner.this and (sql := _query_text(inner.this)):
        source = Source("query", _query_in_a_string(sql, scope))
    else:
        source = read_function(node, scope)
        scope.reshape_rows("function", [field.value for field in source.relation.fields])
    scope.context.tables_read |= source.relation.tables if isinstance(inner, exp.Table) else frozenset()
    return aliased(source, node, scope)


def _at_a_time(source: Source, table: exp.Table, scope: NameScope) -> Source:
    """Resolve time travel, whose moment may come from a subquery, and Snowflake's CHANGES."""
    for name in ("version", "when", "changes"):
        if (moment := table.args.get(name)) and moment.find(exp.Column):
            scope.shape_rows("filter", name, evaluate_all(moment, scope))
    if table.args.get("changes"):
        added = [scope.field(name, replace(OPAQUE, digest=name)) for name in _CHANGE_COLUMNS]
        source.relation = source.relation.with_fields(source.relation.fields + added)
    return source


def _query_in_a_call(call: exp.Expr | None, scope: NameScope) -> exp.Expr | None:
    """Return the query in ClickHouse's `view(select ...)`."""
    is_view = scope.context.rules.is_clickhouse and isinstance(call, exp.Anonymous) and call.name == "view"
    return call.find(exp.Query) if call and is_view else None


def _default_name(scope: NameScope) -> str:
    count = sum(source.key.startswith("unnamed_subquery") for source in scope.sources)
    return f"unnamed_subquery{count + 1 if count else ''}"


def _subquery(query: exp.Expr, scope: NameScope, is_lateral: bool) -> Rowset:
    sees_siblings = is_lateral or scope.context.rules.implicit_lateral
    around = scope.inner() if sees_siblings or scope.outer is None else scope.outer.inner(scope.effects)
    around.is_closed = sees_siblings and not is_lateral
    return scope.context.resolve_query(query, around)


def _query_text(call: exp.Expr) -> str | None:
    """Return the SQL inside DuckDB's `query('select ...')`."""
    is_query = isinstance(call, exp.Anonymous) and call.name.lower() == "query" and len(call.expressions) == 1
    return call.expressions[0].name if is_query and call.expressions[0].is_string else None


def _query_in_a_string(sql: str, scope: NameScope) -> Rowset:
    statement = parse(sql, scope.context.rules, scope.context.tables.column_names)
    context = dataclasses.replace(scope.context, formulas=FormulaWriter(statement), resolved=set())
    inner = NameScope(context, scope.effects, scope)
    result = context.resolve_query(statement.tree, inner)
    doubt_what_is_left_over(statement, inner)
    return result.map_values(lambda value: replace(value, line=0))  # its lines are not the file's


def _table_name(table: exp.Table, scope: NameScope) -> list[exp.Expr]:
    """Return the parts of the table's name, or an empty list for a function."""
    call = table.this
    if isinstance(call, exp.Anonymous) and call.name.lower() == "query_table" and call.expressions:
        call = call.expressions[0]
        if call.is_string:
            return list(exp.to_table(call.name, dialect=scope.context.rules.dialect).parts)
        return list(call.parts) if isinstance(call, exp.Column) else []
    return list(table.parts) if isinstance(call, exp.Identifier | exp.Dot) else []


def _table(table: exp.Table, parts: list[exp.Expr], scope: NameScope) -> Source:
    keys = [scope.key_of(part) for part in parts]
    tables = scope.context.tables
    if len(keys) == 1 or keys[:-1] == ["recurring"]:
        for level in scope.outwards():
            if keys[-1] in level.ctes and (result := level.ctes[keys[-1]].read(table, scope)):
                return Source(keys[-1], result)
    names = [part.name for part in parts]
    relation = tables.named(names) or tables.located(table.this)
    if relation is None and len(parts) > 1 and _is_path_into_a_row(parts, scope):
        return read_nested_path(parts, table, scope)
    if relation is None and _FILE_NAME.search(names[-1]):
        # A path is not published. DuckDB names the table after the file.
        return Source(re.split(r"[/\\]", keys[-1])[-1].partition(".")[0], tables.outside("file"))
    if relation is None and [name.lower() for name in names] == ["dual"]:
        return Source(keys[-1], Rowset([]))
    return Source(keys[-1], relation or tables.outside(".".join(names).lower()), keys[:-1])


def _is_path_into_a_row(parts: list[exp.Expr], scope: NameScope) -> bool:
    """Whether this is `o.items` in BigQuery's or Redshift's `from orders o, o.items`."""
    if not scope.context.rules.paths_in_from:
        return False
    key = scope.key_of(parts[0])
    is_table = any(source.key == key for level in scope.outwards() for source in level.sources)
    return is_table or find_name(parts[:1], scope) is not None


def aliased(source: Source, node: exp.Expr, scope: NameScope) -> Source:
    """Apply the node's `as name (a, b)`, if it has one."""
    alias = node.args.get("alias")
    source.relation = with_distinct_names(with_column_list(source.relation, alias, scope), scope)
    if isinstance(alias, exp.TableAlias) and alias.this:
        source.key, source.qualifiers = scope.key_of(alias.this), None
    return source


def with_column_list(relation: Rowset, alias: exp.Expr | None, scope: NameScope) -> Rowset:
    """Rename columns by position. They count as read, because dropping one would shift the others."""
    names = alias.args.get("columns") if alias else None
    if not alias or not names or (alias.parent and alias.parent.meta_get("has_named_columns")):
        return relation
    values, kept = scope.read_all(relation.fields[: len(names)]), relation.fields[len(names) :]
    if any(field.rest for field in relation.fields[:-1][: len(names)]):
        scope.doubt(relation.rests[0].why)
        known = next(place for place, field in enumerate(relation.fields) if field.rest)
        values[known:] = [relation.fields[known].value] * (len(names) - known)  # no later place is known
        kept = relation.fields[known : known + 1]
    elif relation.rests:
        values += values[-1:] * (len(names) - len(values))
    elif len(values) < len(names):
        scope.refuse(phrase("too_many_aliases", line=line_of(alias)))
    fields = [
        scope.field(
            scope.name_of(name.this if isinstance(name, exp.ColumnDef) else name),
            replace(value, line=value.line or line_of(name)),
        )
        for name, value in zip(names, values, strict=False)
    ]
    return relation.with_fields(fields + kept)


def with_distinct_names(relation: Rowset, scope: NameScope) -> Rowset:
    """Rename duplicate columns as DuckDB does: a second `city` becomes `city_1`."""
    if len(relation.by_key) == len(relation.fields):
        return relation
    repeats: Counter[str] = Counter()
    fields: list[Field] = []
    for field in relation.fields:
        renamed = field
        while not field.rest and renamed.key in repeats:
            renamed = scope.field(f"{field.name}_{repeats[field.key]}", field.value, field.is_named)
            repeats[field.key] += renamed.key in repeats
        if renamed is not field and renamed.key in scope.context.text:
            scope.read(relation.by_key[field.key].value)  # `city_1` exists only because `city` does
        repeats[renamed.key] += 1
        fields.append(renamed)
    return relation.with_fields(fields)
