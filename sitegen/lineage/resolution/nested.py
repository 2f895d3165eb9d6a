"""The fields of structs and the elements of lists."""

from msgspec.structs import replace
from sqlglot import exp
from sqlglot.errors import SqlglotError

from sitegen.lineage.dialects import DialectRules
from sitegen.lineage.resolution.values import (
    FORMULA_LIMIT,
    Field,
    Rowset,
    UnknownColumns,
    Value,
    computed,
    map_field,
    rest_field,
)
from sitegen.phrases import phrase


def _declared(value: Value, rules: DialectRules, kind: exp.DType) -> exp.DataType | None:
    """Return the value's declared type, if it is of this kind."""
    declared = value.type
    if isinstance(declared, str):
        try:
            declared = exp.DataType.build(declared, dialect=rules.dialect, udt=True)
        except SqlglotError:
            return None
    return declared if declared and declared.this is kind and declared.expressions else None


def _nested_only(kind: exp.Expr | None) -> exp.DataType | None:
    return kind if isinstance(kind, exp.DataType) and kind.args.get("nested") else None


def _built_or_declared(value: Value, rules: DialectRules) -> Rowset | None:
    if value.members or not (declared := _declared(value, rules, exp.DType.STRUCT)):
        return value.members
    return Rowset(
        [
            Field(
                part.name,
                rules.key(part.name),
                replace(computed(f".{part.name.lower()}", [value]), type=_nested_only(part.args.get("kind"))),
            )
            for part in declared.expressions
        ]
    )


def is_struct(value: Value, rules: DialectRules) -> bool:
    return bool(value.members or _declared(value, rules, exp.DType.STRUCT))


def is_map(value: Value, rules: DialectRules) -> bool:
    return _declared(value, rules, exp.DType.MAP) is not None


def _as_part_of(whole: Value, part: Value, suffix: str) -> Value:
    formula = whole.operand + suffix if 0 < len(whole.formula) <= FORMULA_LIMIT else ""
    return replace(part, formula=formula, is_atom=True, line=whole.line).chosen_by(whole.conditions)


def member(value: Value, name: str, rules: DialectRules) -> Value:
    """Resolve `value.name`."""
    part = None
    if members := _built_or_declared(value, rules):
        key = rules.key(name)
        part = (
            members.by_key[key].value
            if key in members.by_key
            else next(iter(members.guesses(name, key)), None)
        )
    return _as_part_of(value, part or computed(f".{name.lower()}", [value]), f".{rules.spell(name)}")


def members(value: Value, rules: DialectRules) -> list[Field]:
    """Resolve `value.*`."""
    found = _built_or_declared(value, rules)
    if found is None:
        why = phrase("struct_unknown")
        return [rest_field(UnknownColumns(lambda name: member(value, name, rules), why, known=value))]
    return [
        map_field(field, lambda part: _as_part_of(value, part, f".{rules.spell(field.name)}"))  # noqa: B023
        if not field.rest
        else field
        for field in found.fields
    ]


def element(value: Value, rules: DialectRules) -> Value:
    """Resolve one item of a list, as UNNEST gives it."""
    declared = _declared(value, rules, exp.DType.ARRAY)
    item = computed("unnest", [value], f"unnest({value.formula})" if value.formula else "", value.line)
    if value.element:
        return item.with_parts_of(value.element)
    return replace(item, type=_nested_only(declared.expressions[0])) if declared else item


def influenced(value: Value, influence: Value) -> Value:
    """Add the inputs of `influence`, such as a subscript or a sort key, to the value and all its parts."""
    return replace(
        computed("chosen", [value, influence]),
        type=value.type,
        members=value.members and value.members.map_values(lambda part: influenced(part, influence)),
        element=value.element and influenced(value.element, influence),
    )


def nested_type(value: Value, rules: DialectRules) -> str | None:
    """Return a type that lists the value's fields, so that an unbuilt node's children can be traced."""
    if isinstance(value.type, str):
        return value.type
    kind = _type_of(value, rules)
    has_fields = any(part.this is exp.DType.STRUCT for part in kind.find_all(exp.DataType))
    return kind.sql(rules.dialect) if has_fields else None


def _type_of(value: Value, rules: DialectRules) -> exp.DataType:
    if value.members and not value.members.rests:
        parts = [
            exp.ColumnDef(this=exp.to_identifier(field.name, quoted=True), kind=_type_of(field.value, rules))
            for field in value.members.fields
        ]
        return exp.DataType(this=exp.DType.STRUCT, expressions=parts, nested=True)
    if value.element:
        return exp.DataType(this=exp.DType.ARRAY, expressions=[_type_of(value.element, rules)], nested=True)
    declared = _declared(value, rules, exp.DType.STRUCT) or _declared(value, rules, exp.DType.ARRAY)
    return declared.copy() if declared else exp.DataType(this=exp.DType.TEXT)
