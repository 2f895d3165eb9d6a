"""`*` with its modifiers, and `COLUMNS()`."""

import re
from collections.abc import Callable

from msgspec.structs import replace
from sqlglot import exp

from sitegen.lineage.expressions import name_patterns
from sitegen.lineage.resolution.names import find_source, resolve_name, under_its_table_name
from sitegen.lineage.resolution.nested import members
from sitegen.lineage.resolution.scope import NameScope, Source
from sitegen.lineage.resolution.values import Field, Value, hide
from sitegen.lineage.syntax.parsing import line_of
from sitegen.phrases import phrase

Evaluate = Callable[[exp.Expr, NameScope], Value]
Columns = list[tuple[Source | None, Field]]

_PATTERNS = (exp.Like, exp.ILike, exp.Glob, exp.RegexpFullMatch, exp.RegexpLike, exp.Escape, exp.Not)


def star_of(node: exp.Expr) -> exp.Star | None:
    """Return the star in `*`, `t.*`, `f(x).*` or `* like 'a%'`."""
    while isinstance(node, _PATTERNS):
        node = node.this
    star = (
        node.this if isinstance(node, exp.Column) else node.expression if isinstance(node, exp.Dot) else node
    )
    return star if isinstance(star, exp.Star) else None


def expand_star(node: exp.Expr, scope: NameScope, evaluate: Evaluate) -> list[Field]:
    if isinstance(node, _PATTERNS):
        inner: exp.Expr = node
        while isinstance(inner, _PATTERNS):
            inner = inner.this
        return _filtered(
            expand_star(inner, scope, evaluate),
            lambda name: name_patterns.holds(node, {"*": name}),
            node,
            scope,
        )
    star = star_of(node)
    assert star is not None
    scope.account_for(star)
    scope.context.star_line = star.meta_get("line") or scope.context.star_line
    columns = _columns_before_modifiers(node, scope, evaluate)
    if excluded := star.args.get("except_"):
        columns = exclude(columns, excluded, scope)
    if replacements := star.args.get("replace"):
        columns = _replace(columns, replacements, scope, evaluate)
    if renames := star.args.get("rename"):
        columns = _rename(columns, renames, scope)
    if scope.context.rules.is_clickhouse:
        columns = [(source, under_its_table_name(source, field, scope)) for source, field in columns]
    fields = [field for _, field in columns]
    if pattern := star.args.get("ilike"):
        return _filtered(
            fields, lambda name: name_patterns.like(name.lower(), pattern.name.lower()), star, scope
        )
    return fields


def _columns_before_modifiers(node: exp.Expr, scope: NameScope, evaluate: Evaluate) -> Columns:
    if isinstance(node, exp.Star):
        return scope.columns
    if isinstance(node, exp.Column):
        keys = [scope.key_of(part) for part in node.parts[:-1]]
        for level in scope.outwards():
            if source := find_source(keys, level):
                scope.account_for(*node.parts)
                if source.row and scope.context.rules.value_tables:
                    return [(None, field) for field in members(source.row, scope.context.rules)]
                return [(source, field) for field in source.relation.fields]
        struct = resolve_name(node.parts[:-1], scope)
        if scope.context.rules.is_clickhouse:
            fields = members(struct, scope.context.rules)
            return [
                (None, each if each.rest else scope.field(f"{node.table}.{each.name}", each.value))
                for each in fields
            ]
    else:
        struct = evaluate(node.this, scope)
    return [(None, field) for field in members(struct, scope.context.rules)]


def _table_and_key(column: exp.Expr, scope: NameScope) -> tuple[str | None, str]:
    if not isinstance(column, exp.Column):
        return None, scope.key_of(column)
    table = column.args.get("table")
    return table and scope.key_of(table), scope.key_of(column.this)


def exclude(columns: Columns, excluded: list[exp.Expr], scope: NameScope) -> Columns:
    """Apply EXCLUDE. An excluded column counts as read, because the query fails without it."""
    if scope.context.rules.is_clickhouse and len(excluded) == 1 and excluded[0].is_string:
        fields = [field for _, field in columns]
        pattern = excluded[0]
        return [
            (None, field)
            for field in _filtered(
                fields, lambda name: not name_patterns.search(pattern.name, name), pattern, scope
            )
        ]
    names = {_table_and_key(column, scope) for column in excluded}
    keys = {key for _, key in names}
    known = {field.key for _, field in columns}
    kept: Columns = []
    merged = []
    for source, field in columns:
        if field.rest:
            kept.append((source, hide(field, keys)))
        elif field.key not in keys:
            kept.append((source, field))
        elif (None, field.key) in names or (source and (source.key, field.key) in names):
            scope.read(field.value)
        elif source is None:
            merged.append(field.key)
        else:
            kept.append((source, field))
    for key in merged:
        _restore_other_side(kept, key, names, scope)
    for column in excluded:
        if isinstance(column, exp.Column) and scope.key_of(column.this) not in known:
            resolve_name(column.parts, scope)
        elif isinstance(column, exp.Column | exp.Identifier):
            scope.account_within(column)
    return kept


def _restore_other_side(
    kept: Columns, key: str, excluded: set[tuple[str | None, str]], scope: NameScope
) -> None:
    """Put `b.key` back in its position for `* exclude (a.key)` after `using (key)`."""
    in_order = [(source, field) for source in scope.sources for field in source.relation.fields]
    for index, (source, field) in enumerate(in_order):
        if field.key == key and (source.key, key) not in excluded:
            later = {(other, column.key) for other, column in in_order[index:]}
            places = (place for place, (other, column) in enumerate(kept) if (other, column.key) in later)
            kept.insert(next(places, len(kept)), (source, field))
            return


def _with_named(columns: Columns, names: list[exp.Expr], scope: NameScope) -> Columns:
    """Add explicit fields for those of `names` that are among the unknown columns."""
    known = {field.key for _, field in columns}
    new = {scope.key_of(name): name for name in names if scope.key_of(name) not in known}
    named = [scope.field(scope.name_of(name), resolve_name([name], scope)) for name in new.values()]
    return [*[(source, hide(field, new)) for source, field in columns], *[(None, field) for field in named]]


def _replace(columns: Columns, items: list[exp.Alias], scope: NameScope, evaluate: Evaluate) -> Columns:
    """Apply REPLACE. If several columns share the name, the first is replaced and the others are dropped."""
    values = {}
    for item in items:
        with scope.defining(key := scope.key_of(item.args["alias"])):
            values[key] = evaluate(item.this, scope)
    unused = dict(values)
    changed: Columns = []
    for source, field in _with_named(columns, [item.args["alias"] for item in items], scope):
        if field.key not in values:
            changed.append((source, field))
            continue
        scope.read(field.value)
        if field.key in unused:
            changed.append((source, replace(field, value=unused.pop(field.key))))
    return changed


def _rename(columns: Columns, items: list[exp.Alias], scope: NameScope) -> Columns:
    """Apply all of RENAME at once, so that two names can be swapped."""
    scope.account_within(*[item.this for item in items if isinstance(item.this, exp.Column)])
    aliases = {_table_and_key(item.this, scope): item.args["alias"] for item in items}
    changed: Columns = []
    for source, field in _with_named(columns, [item.this.this for item in items], scope):
        tables = [source.key] if source else [other.key for other in scope.sources]
        if alias := next(filter(None, [aliases.get((table, field.key)) for table in [None, *tables]]), None):
            field = scope.field(scope.name_of(alias), replace(scope.read(field.value), line=line_of(alias)))
        changed.append((source, field))
    return changed


def _filtered(
    fields: list[Field], wanted: Callable[[str], object], node: exp.Expr, scope: NameScope
) -> list[Field]:
    try:
        chosen = [field for field in fields if field.rest or wanted(field.name)]
    except name_patterns.UnknownPattern:
        scope.doubt(phrase("unknown_pattern", line=line_of(node)))
        chosen = fields
    for field in chosen:
        if field.rest:
            scope.doubt(field.rest.why)
    scope.read_all(chosen)
    return chosen


def is_unpacked(node: exp.Expr) -> bool:
    """Whether this is `*COLUMNS(...)` or `UNPACK(COLUMNS(...))`, which expands into one call's arguments."""
    parent = node.parent
    while parent and not isinstance(parent, exp.Select):
        if isinstance(parent, exp.Anonymous) and parent.name.lower() == "unpack":
            return True
        parent = parent.parent
    return bool(node.args.get("unpack"))


def find_columns_call(node: exp.Expr, scope: NameScope) -> exp.Columns | None:
    """Find the `COLUMNS()` that repeats this expression once for each matching column."""
    if scope.context.rules.is_clickhouse:  # inside a call it becomes that call's arguments
        return node if isinstance(node, exp.Columns) else None
    if scope.context.may_match_columns:
        for part in node.dfs(prune=lambda part: isinstance(part, exp.Query | exp.Columns)):
            if isinstance(part, exp.Columns) and not is_unpacked(part):
                return part
    return None


def match_columns(call: exp.Columns, scope: NameScope, evaluate: Evaluate) -> list[Field]:
    picker = call.this
    scope.account_for(call)
    if star_of(picker):
        return expand_star(picker, scope, evaluate)
    fields = scope.fields
    if isinstance(picker, exp.Lambda):
        name_parameter, position_parameter, *_ = [parameter.name for parameter in picker.expressions] + [""]
        scope.account_within(picker)  # it tests the columns' names, and reads no values
        positions = {field.name: position for position, field in enumerate(fields, 1)}

        if position_parameter:
            scope.read_all(fields)

        def is_wanted(name: str) -> bool:
            return name_patterns.holds(
                picker.this, {name_parameter: name, position_parameter: positions[name]}
            )

        return _filtered(fields, is_wanted, call, scope)
    if isinstance(picker, exp.Column) and scope.context.rules.is_clickhouse:
        return [scope.field(picker.name, evaluate(picker, scope))]
    if isinstance(picker, exp.Array) and all(item.is_string for item in picker.expressions):
        names = {item.name.lower() for item in picker.expressions}
        return _filtered(fields, lambda name: name.lower() in names, call, scope)
    return _filtered(fields, lambda name: name_patterns.search(_regex(picker), name), call, scope)


def _regex(picker: exp.Expr) -> str:
    if not picker.is_string:
        raise name_patterns.UnknownPattern
    return picker.name


def aliased_name(alias: str, picker: exp.Expr, name: str) -> str:
    r"""`COLUMNS('(.*)_id') as '\1'`. `\0` is the whole name."""
    pattern = picker.expression if isinstance(picker, exp.RegexpFullMatch) else picker
    try:
        match = name_patterns.search(_regex(pattern), name)
    except name_patterns.UnknownPattern:
        match = None
    groups = [name, *(match.groups("") if match else ())]
    return re.sub(r"\\(\d)", lambda found: "".join(groups[int(found[1]) : int(found[1]) + 1]), alias)
