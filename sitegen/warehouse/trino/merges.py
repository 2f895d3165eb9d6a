"""Changes of several steps as one MERGE, since Trino has no transaction that could hold the steps together.

The MERGE's source has two kinds of row. One only names rows of the target to delete or update. The other has
no key, so it matches nothing and is inserted.
"""

from collections.abc import Sequence

from sitegen.warehouse.row_changes import NewVersions, Replacement

_OVERTAKEN = "Another run has changed this snapshot meanwhile, so this one changed nothing."


def key_names(count: int) -> list[str]:
    """What a condition calls the columns of the query that names the target's rows."""
    return [f"sitegen_key_{number}" for number in range(count)]


def _merge(
    target: str, naming: str, width: int, match: str, action: str, names: Sequence[str], rows: str
) -> str:
    # These names are sitegen's own, so that the user's conditions need not qualify the target's columns.
    keys, values = key_names(width), [f"sitegen_value_{number}" for number in range(len(names))]
    return (
        f"merge into {target} using (\n"
        f"select false, *{', null' * len(values)} from (select distinct * from ({naming}))\n"
        f"union all select true{', null' * width}, * from ({rows})\n"
        f") as sitegen_change (sitegen_is_new, {', '.join(keys + values)})\n"
        f"on not sitegen_is_new and {match}\n"
        f"when matched then {action}\n"
        f"when not matched and sitegen_is_new then insert ({', '.join(names)}) values ({', '.join(values)})"
    )


def replace_sql(change: Replacement, keys: Sequence[str], keys_from: object, match: str) -> str:
    """Delete the rows that `match` one of the `keys` and meet the predicates, and insert the new rows."""
    names = [column.quoted for column in change.columns]
    naming = f"select {', '.join(keys)} from {keys_from}"
    conditions = " and ".join(f"({condition})" for condition in (match, *change.predicates))
    rows = f"select {', '.join(names)} from {change.rows}"
    return _merge(change.aliased_target, naming, len(keys), conditions, "delete", names, rows)


def replace_all_sql(change: Replacement) -> str:
    """Any key that is never null names every row, and one that the MERGE can hash keeps it fast."""
    (name,), key = key_names(1), f"({change.columns[0].quoted} is null)"
    return replace_sql(change, [key], change.target, f"{key} = {name}")


def add_versions_sql(change: NewVersions) -> str:
    ended_id, ended_at = key_names(2)
    naming, rows, overtaken = map("\nunion all ".join, (change.endings, change.inserts, change.overtaken))
    rows = f"select * from ({rows})\nwhere if(exists ({overtaken}), fail('{_OVERTAKEN}'), true)"
    match = f"history.{change.id_column} = {ended_id} and {change.is_current}"
    action = f"update set {change.end_column} = {ended_at}"
    return _merge(f"{change.target} as history", naming, 2, match, action, change.names, rows)
