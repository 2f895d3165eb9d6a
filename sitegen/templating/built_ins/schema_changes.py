"""`on_schema_change`: reconciling the columns of new rows with an existing table, without data loss."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from sitegen.errors import SitegenError
from sitegen.templating.context import Context
from sitegen.warehouse.column import COPY_SUFFIX, Column
from sitegen.warehouse.connection import DatabaseError
from sitegen.warehouse.relation import Relation

POLICIES = ("ignore", "fail", "append_new_columns", "sync_all_columns")
Pairs = list[tuple[Column, Column]]


def incremental_validate_on_schema_change(
    context: Context, on_schema_change: object, default: str = "ignore"
) -> object:
    return on_schema_change if on_schema_change in POLICIES else default


def diff_columns(
    context: Context, source_columns: Iterable[Column], target_columns: Iterable[Column]
) -> list[Column]:
    present = {context.warehouse.fold_column(column.name) for column in target_columns}
    return [column for column in source_columns if context.warehouse.fold_column(column.name) not in present]


def retyped(context: Context, new: Iterable[Column], old: Iterable[Column]) -> Pairs:
    """Return (new, old) for each column whose type differs."""
    by_name = {context.warehouse.fold_column(column.name): column for column in old}
    pairs = ((column, by_name.get(context.warehouse.fold_column(column.name))) for column in new)
    return [(a, b) for a, b in pairs if b and a.exact_type != b.exact_type and not a.can_expand_to(b)]


def diff_column_data_types(
    context: Context, source_columns: Iterable[Column], target_columns: Iterable[Column]
) -> list[dict[str, str]]:
    changed = retyped(context, source_columns, target_columns)
    return [{"column_name": old.name, "new_type": new.exact_type} for new, old in changed]


def check_for_schema_changes(
    context: Context, source_relation: Relation, target_relation: Relation
) -> dict[str, object]:
    new, old = map(context.resolve("adapter").get_columns_in_relation, (source_relation, target_relation))
    changes = {
        "source_not_in_target": diff_columns(context, new, old),
        "target_not_in_source": diff_columns(context, old, new),
        "new_target_types": diff_column_data_types(context, new, old),
    }
    return changes | {"schema_changed": any(changes.values()), "source_columns": new, "target_columns": old}


def process_schema_changes(
    context: Context, on_schema_change: str, source_relation: Relation, target_relation: Relation
) -> Sequence[Column]:
    """Alter the table as the policy says, and return the columns to insert into."""
    session = context.session
    if on_schema_change in ("append_new_columns", "sync_all_columns"):
        context.warehouse.align_nested_fields(session, source_relation, target_relation, context.node.config)
    new, old = (
        context.warehouse.columns(session, relation) for relation in (source_relation, target_relation)
    )
    if not new:  # every column of the table would seem to be gone from the query
        hint = "Something else has dropped it. Nothing was changed."
        raise SitegenError(f"The table of new rows, {source_relation}, no longer exists.", hint=hint)
    old = _finish_retyping(context, target_relation, old)
    added, removed = diff_columns(context, new, old), diff_columns(context, old, new)
    changed = retyped(context, new, old)
    if on_schema_change == "fail" and (added or removed or changed):
        raise _refusal("`on_schema_change` is 'fail'", added, removed, changed)
    if on_schema_change == "ignore" and removed:
        raise _refusal("`on_schema_change` is 'ignore'", [], removed, [])
    if on_schema_change == "sync_all_columns":
        check_values_fit(context, target_relation, [(before, after) for after, before in changed])
        context.call("alter_relation_add_remove_columns", target_relation, added, removed)
        for column, _ in changed:
            context.call("alter_column_type", target_relation, column.name, column.exact_type)
        return new
    check_values_fit(context, source_relation, changed)
    if on_schema_change == "append_new_columns":
        context.call("alter_relation_add_remove_columns", target_relation, added, [])
        return new
    return old


def _finish_retyping(context: Context, table: Relation, columns: list[Column]) -> list[Column]:
    """A run that was cut short may have left a column's only values in its copy. Returns the columns."""
    for copy in [column for column in columns if column.name.endswith(COPY_SUFFIX)]:
        original = replace(copy, column=copy.name.removesuffix(COPY_SUFFIX))
        if not diff_columns(context, [original], columns):
            raise SitegenError(
                f"Another run is changing the type of '{original.name}', or was cut short while it did.",
                hint=f"Once no other run is going: alter table {table.render()} drop column {copy.quoted}",
            )
        context.warehouse.rename_column(context.session, table, copy.name, original.name)
        columns = [original if column is copy else column for column in columns]
    return columns


def _refusal(reason: str, added: list[Column], removed: list[Column], changed: Pairs) -> SitegenError:
    changes = [
        *(f"{column.name} is new" for column in added),
        *(f"{column.name} is gone" for column in removed),
        *(f"{new.name} was {old.exact_type} and is {new.exact_type}" for new, old in changed),
    ]
    hint = "Rebuild it with --full-refresh, or change `on_schema_change`."
    return SitegenError(f"The model's columns have changed ({'; '.join(changes)}), and {reason}.", hint=hint)


def check_values_fit(context: Context, rows: Relation, conversions: Pairs) -> None:
    """Raise if a conversion would round or truncate any value, which databases do silently on insert."""
    session, expressions = context.session, context.warehouse.expressions
    for column, into in conversions:
        if into.is_string():
            continue
        converted = expressions.cast(column.quoted, into.exact_type)
        if not column.is_string():
            differs = f"{expressions.cast(converted, column.exact_type)} <> {column.quoted}"
        elif into.is_number() or into.dtype.lower().startswith(("decimal", "numeric")):
            wide = column.WIDE_DECIMAL
            differs = f"{expressions.cast(converted, wide)} <> {expressions.cast(column.quoted, wide)}"
        else:
            continue
        problem = (
            f"The column '{column.name}' has {column.exact_type} values that do not fit {into.exact_type}"
        )
        hint = "Cast it in the query, or rebuild the table with --full-refresh."
        try:
            misfits = session.rows(f"select count(*) from {rows.render()} where {differs}")[0][0]
        except DatabaseError as error:
            raise SitegenError(f"{problem}: {error.cause}", hint=hint) from None
        if misfits:
            raise SitegenError(f"{problem}: {misfits} would be rounded or cut.", hint=hint)


MACROS = (
    incremental_validate_on_schema_change,
    diff_columns,
    diff_column_data_types,
    check_for_schema_changes,
    process_schema_changes,
)
