"""The columns that a model's or a test's template may read, beyond those that tracing found.

Tracing sees one render: its SQL, and the queries that it sent. This covers the queries that were not seen or
could not be traced, the branches that another target or variable would take, and the columns that a loop over
inferred ones may have missed.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from sitegen.catalog.readers.jinja_choices import read_choices
from sitegen.catalog.readers.names import names_in
from sitegen.catalog.readers.scripts import TableName, read_script
from sitegen.catalog.readers.table_names import TableNames
from sitegen.catalog.readers.uses import INFERRED_LIST, OTHER_BRANCH, OWN_QUERY, ConfigUse
from sitegen.lineage.edges import NodeLineage
from sitegen.lineage.request import words_of
from sitegen.manifest.nodes import RELATIONS, Manifest, Node
from sitegen.manifest.reach import MacroReach, own_code
from sitegen.manifest.results import Compiled

_SENDS_SQL = re.compile(r"\b(run_query|statement|adapter\s*\.\s*(execute|add_query))\s*\(")
_MAY_VARY = re.compile(r"target|var\s*\(")
_AFTER_FROM = re.compile(r"""\b(?:from|join)\s+(?:["`]?(\w+)["`]?\.)*["`]?(\w+)""", re.IGNORECASE)
_CTE = re.compile(r"\b(\w+)\s+as\s*\(", re.IGNORECASE)
_STAR = re.compile(r"(^|\bselect|\bdistinct|[.,])\s*\*\s*($|,|from\b|ex(clude|cept)\b)", re.IGNORECASE)
_UNTRACED = NodeLineage(status="untraced")
_Found = tuple[str, frozenset[str] | None]  # a table, and the names that may be its columns; None for any


class TemplateReader:
    def __init__(self, manifest: Manifest, tables: TableNames, reach: MacroReach) -> None:
        self._manifest, self._tables, self._reach = manifest, tables, reach
        self._choices = cache(read_choices)
        self._sends_sql = cache(lambda code: bool(_SENDS_SQL.search(code)))
        self._varies = cache(lambda code: bool(_MAY_VARY.search(code)) and self._choices(code).varies)
        self._names = cache(lambda sql: frozenset(names_in(sql, manifest.adapter_type)))
        self._words, self._after_from = cache(words_of), cache(_AFTER_FROM.findall)
        self._ctes = cache(lambda code: {name.lower() for name in _CTE.findall(code)})

    def uses(self, node: Node, compiled: Compiled | None, traced: NodeLineage | None) -> Iterator[ConfigUse]:
        """None of them is certain."""
        macros = [macro.macro_sql for macro in self._reach.of(node) if not self._reach.is_built_in(macro)]
        codes, found = [own_code(node), *macros], {}
        if (compiled is None or compiled.has_unseen_queries) and any(map(self._sends_sql, codes)):
            found[OWN_QUERY] = self._of_unseen_queries(node, codes)
        elif compiled and compiled.queries and (traced is None or not traced.all_queries):
            found[OWN_QUERY] = self._of_untraced_queries(node, compiled.queries)
        # Review traces only the models near a change, and any other may name a table in a skipped branch.
        if compiled and (traced or node.resource_type != "test") and any(map(self._varies, codes)):
            found[OTHER_BRANCH] = self._of_other_branches(node, macros, compiled, traced or _UNTRACED)
        for setting, tables in found.items():
            for table, names in tables:
                if names is None or names:
                    yield ConfigUse(node.unique_id, setting, table, names, False, node.unique_id)
        if compiled and traced and compiled.listed_columns and (compiled.inferred or compiled.guessed):
            for table in self._parents(node):
                read = _read_from(table, traced)
                yield ConfigUse(node.unique_id, INFERRED_LIST, table, None, False, node.unique_id, read)

    def _of_unseen_queries(self, node: Node, codes: list[str]) -> Iterator[_Found]:
        """A query can read the node's parents, and the tables that its code names."""
        named = self._tables_named(node, codes, codes)
        return ((table, None) for table in dict.fromkeys([*self._parents(node), *named]))

    def _of_untraced_queries(self, node: Node, queries: list[str]) -> Iterator[_Found]:
        for query in queries:
            script = read_script(query, self._manifest.adapter_type)
            for statement in script.statements:
                for name in statement.tables:
                    names = None if name in statement.taken_whole else statement.names
                    yield from ((table, names) for table in self._tables.find(node, name))
            if not script.is_complete:
                yield from ((table, None) for table in self._parents(node))

    def _of_other_branches(
        self, node: Node, macros: list[str], compiled: Compiled, traced: NodeLineage
    ) -> Iterator[_Found]:
        """A macro's strings are mostly its own settings, so only its branches count."""
        own, rendered = self._choices(own_code(node)), f"{compiled.sql}\n{compiled.other_sql or ''}".lower()
        varying = [own, *(self._choices(code) for code in macros if self._varies(code))]
        branches = [branch for each in varying for branch in each.branches]
        # Text that is in the SQL may be there from another place, so it counts unless its columns are read.
        words = words_of(rendered) if branches or own.strings else set()
        left_out = [
            text
            for text in dict.fromkeys([*branches, *own.strings])
            if not (words >= self._words(text) and text.lower() in rendered)
        ]
        unrendered, in_branches = self._names_in(left_out), self._names_in(branches)
        has_star = any(_STAR.search(text) for text in left_out if text in branches)
        tables = dict.fromkeys(
            [*self._parents(node), *filter(self._manifest.nodes.__contains__, traced.tables)]
        )
        for table in tables:
            unread = in_branches and in_branches - _read_from(table, traced)
            yield table, None if has_star else unrendered | unread
        named = self._tables_named(node, [own_code(node), *filter(self._varies, macros)], left_out)
        yield from ((table, None) for table in named if table not in tables)

    def _tables_named(self, node: Node, codes: list[str], sql: list[str]) -> list[str]:
        """Return what the codes `ref` or `source` in any branch, and what the pieces of SQL select from."""
        names = [
            TableName(name, schema.lower())
            for text in sql
            for schema, name in self._after_from(text)
            if schema or not any(name.lower() in self._ctes(code) for code in codes)
        ]
        found = [table for name in names for table in self._tables.find(node, name)]
        for call, strings in (each for code in codes for each in self._choices(code).calls):
            found += self._tables.chosen_by(call, strings)
        return [table for table in dict.fromkeys(found) if table != node.unique_id]

    def _names_in(self, texts: Iterable[str]) -> frozenset[str]:
        return frozenset().union(*map(self._names, texts))

    def _parents(self, node: Node) -> list[str]:
        parents = filter(None, map(self._manifest.nodes.get, node.depends_on.nodes))
        return [parent.unique_id for parent in parents if parent.resource_type in RELATIONS]


def _read_from(table: str, traced: NodeLineage) -> frozenset[str]:
    return frozenset(source.column.lower() for source in traced.reads if source.node == table)
