"""Resolving a name to a column, searching in the same order as the database."""

from collections.abc import Sequence
from itertools import islice

from msgspec.structs import replace
from sqlglot import exp

from sitegen.lineage.dialects import words
from sitegen.lineage.resolution.nested import member
from sitegen.lineage.resolution.scope import NameScope, Source
from sitegen.lineage.resolution.values import OPAQUE, Derivation, Field, Rowset, Value, computed, either
from sitegen.lineage.syntax.parsing import line_of
from sitegen.phrases import phrase

# Words that the parser may take for columns: functions without parentheses, and units of time.
_NILADIC = words(
    "current_catalog current_database current_date current_role current_schema current_time "
    "current_timestamp current_user localtime localtimestamp session_user sysdate"
)
_KEYWORDS = words(
    "user year quarter month week day hour minute second millisecond microsecond nanosecond isoweek isoyear "
    "dayofweek dayofyear epoch"
)

Found = tuple[Value, int]  # a value, and how many parts of the name it took to find it


def resolve_name(parts: Sequence[exp.Expr], scope: NameScope) -> Value:
    """Resolve `column`, `table.column`, `column.field`, an alias or a whole row, and record the read."""
    scope.context.resolved.update(map(id, parts))
    value = find_name(parts, scope) or _guess(parts, scope)
    if value is None:
        value = _unresolved(parts, scope)
    return scope.read(value)


def find_name(parts: Sequence[exp.Expr], scope: NameScope) -> Value | None:
    """Look a name up without guessing and without recording a read."""
    keys = list(map(scope.key_of, parts))
    open_scope: NameScope | None = None  # an inner scope whose columns are not all known
    level: NameScope | None = scope
    while level:
        # In DuckDB, `s.x` is a column's field or a table's column even if `s` is a lambda's parameter.
        is_field_of_parameter = len(parts) > 1 and level.is_lambda and scope.context.rules.is_duckdb
        if is_field_of_parameter and level.outer and (column := find_name(parts, level.outer)):
            return column
        if found := _find_here(parts, keys, level):
            value, used = found
            if open_scope and used == 1:
                doubt_name(parts, scope)
            return _members(value, parts[used:], scope)
        if open_scope is None and _guesses(parts[0], level):
            open_scope = level
        if open_scope and level.is_closed and len(parts) == 1:
            break
        level = level.outer
    return None


def find_source(keys: Sequence[str], scope: NameScope) -> Source | None:
    """The table of this scope that `table`, `schema.table` or `database.schema.table` names."""
    for source in scope.sources:
        if source.key == keys[-1] and (len(keys) == 1 or _may_qualify(keys[:-1], source.qualifiers)):
            return source
    return None


def _may_qualify(keys: Sequence[str], written: Sequence[str] | None) -> bool:
    return written is not None and (set(keys) <= set(written) or set(written) <= set(keys))


def column_of(relation: Rowset, name: str, scope: NameScope, must_exist: bool = True) -> Value | None:
    """`must_exist` says that the query would fail without it, which shows that an unknown table has it."""
    key = scope.context.rules.key(name)
    if key in relation.by_key:
        return relation.by_key[key].value
    guesses = relation.guesses(name, key)
    if len(guesses) > 1:
        scope.doubt(relation.rests[0].why)
    elif guesses and must_exist:
        scope.infer(guesses[0])
    return either(guesses, "or") if guesses else None


def under_its_table_name(source: Source | None, field: Field, scope: NameScope) -> Field:
    """ClickHouse calls an output `u.id` if a bare `id` would mean an alias or an earlier table's column."""
    if source is None or field.rest or not scope.context.rules.is_clickhouse:
        return field
    first = next((other for other in scope.sources if field.key in other.relation.by_key), source)
    alias = scope.definitions[field.key].parent if field.key in scope.definitions else None
    is_aliased = alias is not None and isinstance(alias.parent, exp.Select)
    is_hidden = is_aliased or (first is not source and field.key not in scope.merged)
    return scope.field(f"{source.key}.{field.name}", field.value) if is_hidden else field


def whole_row(fields: list[Field], scope: NameScope) -> Value:
    value = computed(" ".join(["row", *map(scope.as_data, fields)]), scope.read_all(fields))
    return replace(value, members=Rowset(fields))


def _find_here(parts: Sequence[exp.Expr], keys: list[str], scope: NameScope) -> Found | None:
    is_compound = len(keys) > 1 and scope.context.rules.is_clickhouse and keys[0] not in scope.merged
    if is_compound and (dotted := _known_column(".".join(keys[:2]), scope)):
        return dotted, 2  # a column called `t.a` wins over the `a` of `t`
    for length in range(min(len(keys) - 1, 3), 0, -1):
        source = find_source(keys[:length], scope)
        if source and (value := column_of(source.relation, scope.name_of(parts[length]), scope)):
            return value, length + 1
        if source and (value := _nested_columns(keys[length], [source], scope)):
            return value, length + 1
    key = keys[0]
    column, alias = _known_column(key, scope), scope.aliases.get(key)
    if scope.context.rules.is_clickhouse:
        if value := _before_columns(parts[0], column is not None, scope):
            return value, 1
    elif scope.definitions and not column:
        alias = scope.definition(key)
    if column:
        if len(scope.sources) > 1 and not alias and _is_ambiguous(key, scope):
            # Still fully traced: a warehouse that accepts this uses the first table.
            scope.effects.misfits.append(phrase("name_in_two_tables", line=line_of(parts[0])))
        hidden = alias and scope.hides_column and scope.hides_column(parts[0], column)
        return (alias if alias and hidden else column), 1
    if alias:
        return _alias_or_unknown_column(parts, alias, scope), 1
    if len(keys) > 1 and key == "alias" and keys[1] in scope.aliases:
        return scope.aliases[keys[1]], 2
    source = find_source(keys[:1], scope)
    if source and source.row:
        return source.row, 1
    if source and len(keys) == 1:
        return whole_row(source.relation.fields, scope), 1
    return None


def _known_column(key: str, scope: NameScope) -> Value | None:
    if key in scope.merged:
        return scope.merged[key].value
    for source in scope.sources:
        if column := source.relation.by_key.get(key):
            return column.value
    return None


def _before_columns(name: exp.Expr, is_column: bool, scope: NameScope) -> Value | None:
    """Apply ClickHouse's rules, in which a query's own alias wins over a column.

    An outer query's alias comes after the columns, and its definition is read again in this query.
    """
    key = scope.key_of(name)
    if not is_column and key not in scope.definitions:
        if nested := _nested_columns(key, scope.sources, scope):
            return nested
        nearest = (
            level for level in scope.outwards() if key in level.definitions or _known_column(key, level)
        )
        owner = next(nearest, None)
        if owner and key in owner.definitions and scope.sources and key not in owner.being_defined:
            scope.definitions[key] = owner.definitions[key]
            if key in scope.bare_names(owner.definitions[key]):
                scope.doubt(phrase("circular_aliases"))
    value = scope.definition(key)
    alias = scope.definitions[key].parent if value and is_column else None
    if isinstance(alias, exp.Alias) and not isinstance(alias.parent, exp.Select | exp.Star):
        scope.doubt(phrase("column_and_alias", line=line_of(name)))
    return value


def _nested_columns(key: str, sources: list[Source], scope: NameScope) -> Value | None:
    """Gather ClickHouse's columns `visits.day` and `visits.page` as the fields of `visits`."""
    fields = [
        scope.field(field.name[len(key) + 1 :], field.value)
        for source in (sources if scope.context.rules.is_clickhouse else ())
        for field in source.relation.fields
        if field.key.startswith(f"{key}.")
    ]
    if not fields:
        return None
    struct = replace(computed("nested", [field.value for field in fields], key), members=Rowset(fields))
    return replace(struct, element=struct)


def _is_ambiguous(key: str, scope: NameScope) -> bool:
    holders = sum(key in source.relation.by_key for source in scope.sources)
    return holders > 1 and key not in scope.merged and key not in scope.output_keys


def _alias_or_unknown_column(parts: Sequence[exp.Expr], alias: Value, scope: NameScope) -> Value:
    """Choose between an alias and a possible column of a table whose columns are unknown."""
    guesses = _guesses(parts[0], scope)
    if not guesses or (scope.hides_column and scope.hides_column(parts[0], guesses[0])):
        return alias
    for guess in guesses:
        if _is_known_to_exist(guess, scope):
            return guess
    unlisted = (guess for guess in guesses if guess.derivation is Derivation.COPY)
    if not all(scope.context.tables.lists_used_columns(guess) for guess in unlisted):
        doubt_name(parts, scope)
    return alias


def _is_known_to_exist(guess: Value, scope: NameScope) -> bool:
    """Whether an earlier `raw.status` or `lower(status) as status` showed that the column exists."""
    return guess.derivation is Derivation.COPY and guess.inputs <= scope.context.reads


def _guesses(part: exp.Expr, scope: NameScope) -> list[Value]:
    return [
        guess
        for source in scope.sources
        if source.relation.rests
        for guess in source.relation.guesses(scope.name_of(part), scope.key_of(part))
    ]


def _fields_of_elements(part: exp.Expr, scope: NameScope) -> list[Value]:
    """Guess that the name is a field of an unnested element, which BigQuery exposes as a column."""
    rules = scope.context.rules
    if not rules.value_tables:
        return []
    rows = [source.row for source in scope.sources if source.row and not source.relation.rests]
    return [member(row, part.name, rules) for row in rows if row.inputs and not row.is_nested]


def _guess(parts: Sequence[exp.Expr], scope: NameScope) -> Value | None:
    """Assign a name found nowhere else to a table whose columns are unknown, assuming the query is valid."""
    name = parts[0].name.lower()
    if name in _NILADIC or (scope.context.rules.is_pseudo_column(name) and not _is_plain_level(parts[0])):
        return None
    for level in scope.outwards():
        if guesses := _guesses(parts[0], level) + _fields_of_elements(parts[0], level):
            guesses += _outer_guesses(parts[0], level, guesses, scope)
            seen = [guess for guess in guesses if _is_known_to_exist(guess, scope)]
            if len(guesses) > 1 and len(seen) != 1:
                doubt_name(parts, scope)
            elif len(guesses) == 1:
                scope.infer(guesses[0])
            return _members(either(seen if len(seen) == 1 else guesses, "or"), parts[1:], scope)
    return None


def _is_plain_level(part: exp.Expr) -> bool:
    """`level` is a pseudo-column only beside CONNECT BY."""
    select = part.find_ancestor(exp.Select)
    return part.name.lower() == "level" and not (select and select.args.get("connect"))


def _outer_guesses(part: exp.Expr, level: NameScope, own: list[Value], scope: NameScope) -> list[Value]:
    """What else a name in a subquery could be. One that is all that the subquery selects is its own."""
    if any(_is_known_to_exist(guess, scope) for guess in own):
        return []
    while level.outer and not level.is_closed:
        level = level.outer
        if found := [each for each in _guesses(part, level) if all(each.inputs != one.inputs for one in own)]:
            return [] if _is_all_that_is_selected(part) else found
    return []


def _is_all_that_is_selected(part: exp.Expr) -> bool:
    select = part.find_ancestor(exp.Select)
    items = select.expressions if select else []
    selected = list(islice((each for item in items for each in item.find_all(exp.Column)), 2))
    return len(selected) == 1 and selected[0] is part.parent


def _unresolved(parts: Sequence[exp.Expr], scope: NameScope) -> Value:
    names = [part.name.lower() for part in parts]
    for level in scope.outwards():
        for source, column in level.columns:
            # Snowflake can be set to ignore the case of quoted names.
            if column.name.lower() == names[-1] and names[-2:-1] in ([], [source and source.key.lower()]):
                return column.value
    is_sequence = len(names) > 1 and names[-1] in ("nextval", "currval")
    if not (
        names[0] in _NILADIC | _KEYWORDS
        or is_sequence
        or any(map(scope.context.rules.is_pseudo_column, names))
    ):
        scope.refuse(phrase("no_such_name", line=line_of(parts[0])))
    return replace(OPAQUE, digest=".".join(names))


def _members(value: Value, parts: Sequence[exp.Expr], scope: NameScope) -> Value:
    for part in parts:
        value = member(value, scope.name_of(part), scope.context.rules)
    return value


def doubt_name(parts: Sequence[exp.Expr], scope: NameScope) -> None:
    scope.doubt(phrase("ambiguous_name", line=line_of(parts[0])))
