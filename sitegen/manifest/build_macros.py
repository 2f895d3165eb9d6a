"""The macros that build a node, although its code does not name them."""

import re
from collections.abc import Iterable
from functools import cache

from sitegen.manifest.nodes import REFABLE, TESTS, Macro, Node

_RUN = (*REFABLE, *TESTS)
# The built-in macros that materializations call.
_STEP = re.compile(
    r"create_(table|view|csv_table)(_as)?|get_create_\w+_sql|get_\w*(merge|insert)\w*_sql|get_incremental_\w+_sql"
    r"|snapshot_\w+|(build|post)_snapshot\w*|(rename|drop|truncate)_relation|alter_(column_type|relation_\w+)"
    r"|load_csv_rows|get_test_sql|run_hooks|should_(full_refresh|revoke|store_failures)|get_drop_sql"
    r"|get_(select|where)_subquery|get_limit_subquery_sql|get_merge_update_columns|make_temp_relation"
    r"|process_schema_changes|incremental_validate_on_schema_change|(create|drop)_schema|create_indexes"
    r"|get_(table_columns_and_constraints|assert_columns_equivalent|column_schema_from_query)"
    r"|apply_grants|persist_docs|alter_column_comment|collect_freshness(_custom_sql)?"
)


class BuildMacros:
    """Overestimates: it goes by names, and not by which macro dispatch would choose."""

    def __init__(self, macros: Iterable[Macro], adapter_type: str) -> None:
        self._macros = list(macros)
        self._named = cache(self._find)
        prefixes = ("default__", f"{adapter_type}__")
        self.overrides = [
            macro
            for macro in self._macros
            if _STEP.fullmatch(
                macro.name.partition("__")[2] if macro.name.startswith(prefixes) else macro.name
            )
        ]

    def of(self, node: Node) -> list[Macro]:
        """All that may have a hand in running it."""
        if node.resource_type == "source":
            return [macro for macro in self.overrides if "collect_freshness" in macro.name]
        return [*self.materializing(node), *self.overrides] if node.resource_type in _RUN else []

    def materializing(self, node: Node) -> list[Macro]:
        """Its custom materialization or incremental strategy, if any."""
        strategy = node.config.incremental_strategy
        return self._named(f"materialization_{node.materialized}_", f"get_incremental_{strategy}_sql")

    def _find(self, *prefixes: str) -> list[Macro]:
        return [macro for macro in self._macros if macro.name.startswith(prefixes)]
