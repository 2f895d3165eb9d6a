"""Calls that give several columns, in a select list or in FROM: `explode`, `stack` and their kin."""

from msgspec.structs import replace
from sqlglot import exp

from sitegen.lineage.expressions.evaluation import evaluate
from sitegen.lineage.resolution import nested
from sitegen.lineage.resolution.scope import NameScope
from sitegen.lineage.resolution.values import NULL, OPAQUE, Field, Value, computed, either

GENERATORS = (exp.Explode, exp.Inline, exp.Stack, exp.QueryTransform, exp.Anonymous)


def generated_fields(call: exp.Expr, listed: int, scope: NameScope) -> list[Field] | None:
    """Return the call's columns, if it is a generator. `listed` is how many aliases the SQL gives them."""
    rules = scope.context.rules
    name = (
        (call.name.lower() if isinstance(call, exp.Anonymous) else call.key).removesuffix("outer").rstrip("_")
    )
    arguments = list(call.expressions if isinstance(call, exp.Anonymous) else call.iter_expressions())
    if not arguments:
        return None
    if name == "inline":
        return nested.members(nested.element(evaluate(arguments[0], scope), rules), rules)
    if name == "untuple" and rules.is_clickhouse:
        return [
            replace(field, is_named=False) for field in nested.members(evaluate(arguments[0], scope), rules)
        ]
    if not rules.has_generators:
        return None
    if name in ("explode", "posexplode"):
        columns = _exploded(arguments[0], listed - (name == "posexplode"), scope)
        if name == "posexplode":
            columns = {"pos": _position(evaluate(arguments[0], scope)), **columns}
    elif name == "stack" and arguments[0].is_int and (rows := int(arguments[0].name)) > 0:
        columns = _stacked([evaluate(argument, scope) for argument in arguments[1:]], rows)
    elif name == "json_tuple":
        text, *keys = (evaluate(argument, scope) for argument in arguments)
        columns = {f"c{index}": _json_field(text, key) for index, key in enumerate(keys)}
    elif isinstance(call, exp.QueryTransform):
        schema = call.args.get("schema")
        names = [column.name for column in schema.expressions] if schema else ["key", "value"]
        columns = dict.fromkeys(names, evaluate(call, scope))
    else:
        return None
    return [scope.field(column, value) for column, value in columns.items()]


def _exploded(argument: exp.Expr, listed: int, scope: NameScope) -> dict[str, Value]:
    rules = scope.context.rules
    if isinstance(argument, exp.VarMap):
        keys, values = (evaluate(argument.args[side], scope) for side in ("keys", "values"))
        return {"key": nested.element(keys, rules), "value": nested.element(values, rules)}
    collection = evaluate(argument, scope)
    is_map = listed == 2 or nested.is_map(collection, rules)
    return dict.fromkeys(("key", "value") if is_map else ("col",), nested.element(collection, rules))


def _position(collection: Value) -> Value:
    return computed("position", [collection, OPAQUE], f"position in {collection.operand}", collection.line)


def _json_field(text: Value, key: Value) -> Value:
    return computed("json_tuple", [text, key], f"json_tuple({text.formula}, {key.formula})", text.line)


def _stacked(values: list[Value], rows: int) -> dict[str, Value]:
    """Deal the values out row by row. The last row is filled with nulls."""
    width = -(-len(values) // rows)
    columns = {}
    for index in range(width):
        cell = either(values[index::width] or [NULL])
        stacked = computed("stack", [cell, OPAQUE], f"stack({cell.formula})", cell.line)
        columns[f"col{index}"] = stacked.with_parts_of(cell)
    return columns
