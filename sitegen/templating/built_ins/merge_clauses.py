"""The WHEN clauses of a MERGE, from the `merge_*` configs or spelled out under `merge_clauses`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sitegen.errors import SitegenError
from sitegen.manifest.config import NodeConfig, as_list
from sitegen.templating.context import Context
from sitegen.warehouse.column import Column

SOURCE, DESTINATION = "DBT_INTERNAL_SOURCE", "DBT_INTERNAL_DEST"
Clause = Mapping[str, Any]

_POSITIONAL = {
    ("update", "by_position"): "update by position",
    ("update", "star"): "update set *",
    ("insert", "by_position"): "insert by position",
    ("insert", "star"): "insert *",
}


def all_of(conditions: Sequence[str]) -> str:
    return " and ".join(f"({condition})" for condition in conditions)


def when_clauses(context: Context, columns: Sequence[Column], can_match: bool) -> Iterator[str]:
    config = context.node.config
    given = config.merge_clauses or {}
    for moment, default in _default_clauses(config).items():
        clauses = given.get(moment, [default] if can_match or moment == "when_not_matched" else [])
        if not isinstance(clauses, list) or not all(isinstance(clause, dict) for clause in clauses):
            raise SitegenError(f"`merge_clauses.{moment}` must be a list of mappings.")
        for clause in clauses:
            side = f" by {clause['by']}" if clause.get("by") else ""
            condition = f" and {all_of(as_list(clause['condition']))}" if clause.get("condition") else ""
            yield f"{moment.replace('_', ' ')}{side}{condition} then\n{_action(context, clause, columns)}"


def _default_clauses(config: NodeConfig) -> dict[str, Clause]:
    update = {
        "include": config.merge_update_columns,
        "exclude": config.merge_exclude_columns,
        "set_expressions": config.merge_update_set_expressions,
    }
    return {
        "when_matched": {
            "action": "update",
            "condition": config.merge_update_condition,
            "update": update,
        },
        "when_not_matched": {"action": "insert", "condition": config.merge_insert_condition},
    }


def _action(context: Context, clause: Clause, columns: Sequence[Column]) -> str:
    action = str(clause.get("action"))
    if positional := _POSITIONAL.get((action, str(clause.get("mode")))):
        return positional
    match action:
        case "update" if clause.get("by"):  # there is no new row to copy from
            return _update(_part(clause, "set_expressions"), [])
        case "update":
            update = _part(clause, "update")
            chosen = update.get("include"), update.get("exclude")
            return _update(
                _part(update, "set_expressions"), context.call("get_merge_update_columns", *chosen, columns)
            )
        case "insert":
            insert = _part(clause, "insert")
            names = as_list(insert.get("columns")) or [column.quoted for column in columns]
            values = as_list(insert.get("values")) or [f"{SOURCE}.{name}" for name in names]
            return f"insert ({', '.join(names)})\nvalues ({', '.join(values)})"
        case "delete" | "do_nothing":
            return action.replace("_", " ")
        case "error":
            return f"error {context.warehouse.literal(str(clause.get('error_message') or 'merge refused'))}"
    raise SitegenError("A merge clause's `action` must be update, insert, delete, do_nothing or error.")


def _update(custom: Mapping[str, object], copied: Sequence[str]) -> str:
    values = {name: f"{SOURCE}.{name}" for name in copied if name.strip('"`') not in custom} | dict(custom)
    return "update set " + ", ".join(f"{name} = {value}" for name, value in values.items())


def _part(clause: Clause, key: str) -> Clause:
    part = clause.get(key) or {}
    if not isinstance(part, dict):
        raise SitegenError(f"A merge clause's `{key}` must hold `key: value` pairs.")
    return part
