"""Custom materializations, and the overrides of dbt's macros that the built-in ones cannot honour."""

import re
from collections.abc import Callable, Mapping
from functools import partial

from sitegen.errors import SitegenError
from sitegen.manifest.nodes import Macro
from sitegen.templating.context import Context
from sitegen.templating.statements import StatementResult
from sitegen.warehouse.relation import Relation

_LANGUAGES = re.compile(r"supported_languages\s*=\s*\[(.*?)\]", re.DOTALL)
# dbt's materializations call these macros and ours do not, so a project's override would have no effect.
_NOT_CALLED: Mapping[str, tuple[str, ...]] = {
    "seed": ("create_csv_table", "reset_csv_table", "load_csv_rows"),
    "snapshot": (
        *("build_snapshot_table", "snapshot_staging_table", "build_snapshot_staging_table"),
        *("snapshot_merge_sql", "snapshot_check_all_get_existing_columns", "create_columns", "post_snapshot"),
    ),
    "incremental": ("check_for_schema_changes", "sync_column_schemas", "diff_column_data_types"),
    "function": (
        *("scalar_function_sql", "scalar_function_body_sql", "scalar_function_create_replace_signature_sql"),
        *("formatted_scalar_function_args_sql", "function_execute_build_sql"),
    ),
    "unit": ("get_unit_test_sql", "get_fixture_sql", "get_expected_sql", "materialization_unit_default"),
}


def refuse_ignored_overrides(context: Context, materialization: str) -> None:
    """Fail if the project overrides a macro that this materialization would silently ignore."""
    library = context.invocation.macros
    for name in _NOT_CALLED.get(materialization, ()):
        if macro := library.override_of_built_in(name) or library.visible(name, library.root):
            raise SitegenError(
                f"Replacing dbt's `{name}` is not supported, and '{context.node.name}' would need it.",
                macro.original_file_path,
                macro.line,
                "Remove the macro, or run this node with dbt.",
            )


def run_custom(
    context: Context, macro: Macro, built_ins: Mapping[str, Callable[[], Relation | None]]
) -> StatementResult | None:
    """Run a materialization macro, and return the result of its `main` statement.

    The macro can call each of `built_ins`, as in `dbt.materialization_table_default()`.
    """
    runtime, session = context.runtime, context.session
    listed = _LANGUAGES.search(macro.macro_sql.partition("%}")[0])
    if context.node.language not in (listed[1] if listed else "sql"):
        cause = (
            f"The materialization '{context.node.materialized}' is not for {context.node.language} models."
        )
        raise SitegenError(cause, hint="See its `supported_languages`, which is only SQL by default.")
    context.lend(
        {
            f"materialization_{name}_{adapter}": partial(_as_macro, build)
            for name, build in built_ins.items()
            for adapter in context.invocation.macros.adapter_types
        }
    )
    returned = context.bind(macro)()
    relations = returned.get("relations") if isinstance(returned, dict) else None
    if context.node.resource_type == "test":  # a test's materialization need not return relations
        relations = relations or []
    if not isinstance(relations, list) or not all(isinstance(each, Relation) for each in relations):
        cause = "A materialization must end with return({'relations': [...]})."
        raise SitegenError(cause, macro.original_file_path, macro.line)
    session.commit()
    for relation in relations:
        runtime.database.record(relation)
    return context.results.get("main")


def _as_macro(build: Callable[[], Relation | None]) -> dict[str, list[Relation]]:
    relation = build()
    return {"relations": [] if relation is None else [relation]}
