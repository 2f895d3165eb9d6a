"""The columns that hooks and other SQL templates in a config read."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from sitegen.catalog.readers.scripts import Script, read_script
from sitegen.catalog.readers.table_names import TableNames
from sitegen.catalog.readers.uses import ANY_TABLE, ConfigUse
from sitegen.lineage.request import words_of
from sitegen.manifest.nodes import RELATIONS, Manifest, Node
from sitegen.manifest.reach import MacroReach

_RUNS_SQL = frozenset({"run_query", "statement"})
_LISTS_NODES = re.compile(r"\bgraph\s*[.\[]|\bin\s+results\b|get_relations_by")


class _Mentions(NamedTuple):
    """What the text of a hook or a macro holds."""

    tables: list[str]
    this: bool
    runs_sql: bool
    lists_nodes: bool


class HookReader:
    """One template is often every model's hook, and many hooks call one macro, so each is read once."""

    def __init__(self, manifest: Manifest, tables: TableNames, reach: MacroReach) -> None:
        self._manifest, self._tables, self._reach = manifest, tables, reach
        self._read = cache(self._read_template)
        self._mentions = cache(self._find_mentions)

    def uses(self, node: Node, setting: str, template: str) -> Iterator[ConfigUse]:
        script, reached = self._read(template)
        for statement in script.statements:
            changed = self._tables.find(node, statement.changes) if statement.changes else []
            for name, reshapes in product(statement.tables, changed or (None,)):
                for table in self._tables.find(node, name):
                    yield ConfigUse(node.unique_id, setting, table, statement.names, True, reshapes)
                    if name in statement.taken_whole:
                        yield ConfigUse(node.unique_id, setting, table, None, False, reshapes)
        if reached is not None:
            own = [node.unique_id] if node.resource_type in RELATIONS else []
            for table in [*own, *reached] or [ANY_TABLE]:
                yield ConfigUse(node.unique_id, setting, table, None, is_certain=False)

    def _read_template(self, template: str) -> tuple[Script, list[str] | None]:
        """Return the script and, unless all of it could be read, the other tables that it could reach."""
        script = read_script(template, self._manifest.adapter_type)
        macros = self._macros_called(template)
        found = list(map(self._mentions, [template, *macros]))
        if script.is_complete and not macros and not found[0].runs_sql:
            return script, None
        named = sorted({table for each in found for table in each.tables})
        is_computed = script.has_computed_table or any(each.lists_nodes for each in found)
        if is_computed or not (named or any(each.this for each in found)):
            return script, [ANY_TABLE]
        return script, named

    def _find_mentions(self, code: str) -> _Mentions:
        words = words_of(code)
        runs_sql, lists_nodes = not words.isdisjoint(_RUNS_SQL), bool(_LISTS_NODES.search(code))
        return _Mentions(self._tables.called(words), "this" in words, runs_sql, lists_nodes)

    def _macros_called(self, template: str) -> list[str]:
        jinja = " ".join(re.findall(r"\{[{%].*?[%}]\}", template, re.DOTALL))
        hook = Node(unique_id=jinja, resource_type="operation", name="", package_name="", raw_code=jinja)
        return [macro.macro_sql for macro in self._reach.of(hook) if not self._reach.is_built_in(macro)]
