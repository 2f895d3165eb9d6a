"""Masking or withholding compiled SQL and column names that may hold private values."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from sitegen.catalog.privacy.declarations import has_private_location, published_type
from sitegen.catalog.privacy.hook_writes import HookWrites
from sitegen.catalog.privacy.masking import VALUE_MASK, mask_literals
from sitegen.catalog.privacy.vocabulary import WORD, Vocabulary, spells, words_in
from sitegen.lineage.edges import OUTSIDE, ColumnRef, NodeLineage, column_key
from sitegen.manifest.facts import Facts
from sitegen.manifest.graph import Graph
from sitegen.manifest.nodes import Node
from sitegen.phrases import phrase, quoted_in
from sitegen.sqltext import may_pivot

_PATH_LITERAL = re.compile(r"'(?:~?/|[A-Za-z]:[\\/])[^'\n/\\]+[/\\][^'\n]+'")
_FIELD = re.compile(r"""(?<=[(<,])( ?["`]?)((?<=["`])[^"`]+|\w+)(?=["`]?[ :])""")  # in a struct's type
# Where several apply, the first is given.
_WHY_MASKED = {
    "environment": phrase("masked_environment"),
    "path": phrase("masked_path"),
    "column": phrase("masked_column"),
    "rows": phrase("masked_rows"),
}


class SqlGuard:
    """Decides how much of each node's compiled SQL, and which of its columns' names, may be shown.

    An ephemeral model is inlined in its children's SQL, so its restrictions apply to them too.
    """

    def __init__(
        self, facts: Facts, lineage: Mapping[str, NodeLineage], graph: Graph, order: list[str]
    ) -> None:
        self._facts, self._lineage, self._tables = facts, lineage, facts.known_tables
        self._masked: dict[str, str] = {}
        self._inlines_hidden: set[str] = set()
        # By node: column and field names that came from private values or rows, there or upstream.
        self.withheld_columns: dict[str, set[str]] = {}
        # Names of unknown tables' columns that only masked SQL gives, as keys.
        self.withheld_reads: set[ColumnRef] = set()
        self.masked_tables: dict[str, str] = {}  # likewise the ids of tables outside the project
        self._vocabulary = Vocabulary(facts.manifest, graph, self._shown_columns)
        self._known_words = cache(lambda key: self._vocabulary.of(key) | self._built_words(key))
        self._withheld_words = cache(lambda key: words_in(*self.withheld_columns[key]))
        self._hooks, nodes = HookWrites(facts.manifest), facts.manifest.nodes
        ephemeral = {node_id for node_id in order if nodes[node_id].is_ephemeral}
        located = {node.unique_id for node in facts.manifest.of_type("source") if has_private_location(node)}
        for node_id in order:
            parents = graph.parents[node_id]
            inlined = [parent for parent in parents if parent in ephemeral]
            if any(nodes[parent].is_hidden or parent in self._inlines_hidden for parent in inlined):
                self._inlines_hidden.add(node_id)
            above = set().union(*[self.withheld_columns.get(parent, ()) for parent in parents])
            reasons = {self._own_reason(nodes[node_id], above), *map(self._masked.get, inlined)}
            reasons.add(None if located.isdisjoint(parents) else "path")
            if reason := next(filter(reasons.__contains__, _WHY_MASKED), None):
                self._masked[node_id] = reason
            own = self._private_names(nodes[node_id], above) | self._named_by_hooks(nodes[node_id])
            if own or (above and self._may_use(node_id, above)):
                self.withheld_columns[node_id] = own | above
            if reason and node_id in lineage:
                self.withheld_reads.update(self._private_reads(node_id))
                self.masked_tables.update(self._private_tables(node_id))

    def hides_sql(self, node_id: str) -> bool:
        """Whether its SQL or its columns' names hold anything that the site leaves out."""
        return node_id in self._masked or node_id in self._inlines_hidden or node_id in self.withheld_columns

    def hides_comments(self, node: Node) -> bool:
        """`persist_docs` or a hook may have written a private value into its relation's comments."""
        is_hooked = self._hooks.may_comment_on(node.unique_id)
        return is_hooked or bool(node.environment_keys or node.config.persist_docs)

    def hides_values(self, node_id: str) -> bool:
        """Whether its fingerprint, or a digest of its result's query, could confirm a guess.

        SQL that was made from rows is in neither.
        """
        node = self._facts.manifest.nodes[node_id]
        return (
            self._masked.get(node_id, "rows") != "rows"
            or node_id in self._inlines_hidden
            or bool(node.read_private or node.environment_keys)
            or has_private_location(node)
        )

    def compiled(self, node_id: str) -> tuple[str, str]:
        """Return the SQL that may be shown, and a note on what is missing from it."""
        compiled = self._facts.compiled.get(node_id)
        if compiled is None:
            return "", phrase("uncompiled")
        if node_id in self._inlines_hidden:
            return "", phrase("inlines_hidden")
        sql, note = compiled.own_sql or compiled.sql, phrase("inlined_left_out") if compiled.own_sql else ""
        if node_id in self._masked:
            return self.text(node_id, sql), _WHY_MASKED[self._masked[node_id]] + note
        return sql, note

    def text(self, node_id: str, sql: str) -> str:
        """Mask a piece of the node's compiled SQL or a formula, if it needs masking.

        A private value can be rendered without quotes, so besides literals this masks every word that is in
        neither the source code nor the columns' public names.
        """
        if node_id in self._masked:
            sql = mask_literals(sql, self._facts.manifest.adapter_type)
        elif node_id not in self.withheld_columns or self._withheld_words(node_id).isdisjoint(words_in(sql)):
            return sql  # else a formula has spelled out what a `*` or a pivot stands for
        known = self._known_words(node_id)
        return WORD.sub(lambda word: word[0] if word[0].lower() in known else VALUE_MASK, sql)

    def column_type(self, node_id: str, type_name: str) -> str:
        type_name = published_type(type_name)
        if secret := self.withheld_columns.get(node_id):
            return _FIELD.sub(
                lambda field: field[1] + (VALUE_MASK if field[2] in secret else field[2]), type_name
            )
        return type_name

    def reason(self, node_id: str, reason: str) -> str:
        """Return a publishable reason for incomplete lineage. The original may name private columns."""
        names = " ".join(quoted_in(reason))
        if reason and (node_id in self._masked or self.text(node_id, names) != names):
            return phrase("private_untraced")
        return reason

    def _own_reason(self, node: Node, withheld_above: set[str]) -> str | None:
        compiled = self._facts.compiled.get(node.unique_id)
        if compiled is None:
            return None
        in_test = node.resource_type == "test" and any(
            key.startswith(("test_metadata", "config")) for key in node.environment_keys
        )
        if compiled.read_environment or in_test:
            return "environment"
        paths = _PATH_LITERAL.findall(compiled.sql) if "/" in compiled.sql or "\\" in compiled.sql else ()
        if any(path not in node.raw_code for path in paths):
            return "path"
        if withheld_above and self._names_any(node.unique_id, withheld_above):
            return "column"
        return "rows" if compiled.read_rows else None

    def _names_any(self, node_id: str, names: set[str]) -> bool:
        """A macro such as `star` writes out its parents' columns, perhaps inside longer names."""
        sql = self._rendered(node_id).lower()
        unexplained = " ".join(words_in(sql) - self._vocabulary.of(node_id))
        return any(spells(sql, name) for name in names) or any(w in unexplained for w in words_in(*names))

    def _may_use(self, node_id: str, names: set[str]) -> bool:
        traced = self._lineage.get(node_id)
        if node_id in self._masked or not (traced and traced.status == "traced" and traced.all_columns):
            return True
        used = {ref.column for ref in traced.reads} | self._column_names(node_id) | self._field_names(node_id)
        return not names.isdisjoint(used)

    def _private_names(self, node: Node, withheld_above: set[str]) -> set[str]:
        """Return the names of columns and fields that may hold a private word, which no file spells."""
        key, sql = node.unique_id, self._rendered(node.unique_id)
        # Rows can name columns with no help from a template, and uncompiled code may read anything.
        is_unseen = node.language != "sql" or bool(node.raw_code and key not in self._facts.compiled)
        is_open = is_unseen or may_pivot(sql) or self._masked.get(key, "path") != "path"
        if not (is_open or withheld_above):
            return set()
        known, suspect = self._vocabulary.of(key), words_in(*withheld_above)
        traced = self._lineage.get(key)
        if is_open and traced and traced.status == "traced" and not may_pivot(sql):
            # What the SQL does not spell, a `*` has read from a table or a file outside the project.
            harmless = words_in(*traced.columns) - words_in(sql) - suspect
            known = known | harmless
        names = {
            name
            for name in self._column_names(key) | self._field_names(key)
            if (unknown := words_in(name) - known) and (is_open or unknown & suspect)
        }
        return names - self._vocabulary.spelled_below(key, names) if names else names

    def _named_by_hooks(self, node: Node) -> set[str]:
        """Return the columns that its SQL does not give, and that no file spells."""
        key, traced = node.unique_id, self._lineage.get(node.unique_id)
        is_hooked = key in self._tables and self._hooks.may_name_columns_of(key)
        if not (is_hooked and traced and traced.all_columns):
            return set()
        given = set(map(str.lower, traced.columns))
        added = [each.name for each in self._tables[key].columns if each.name.lower() not in given]
        spelled = self._vocabulary.of(key) | self._hooks.written_words(key) if added else set()
        return {name for name in added if words_in(name) - spelled}

    def _private_reads(self, node_id: str) -> Iterator[ColumnRef]:
        for read in self._lineage[node_id].reads:
            if not self._vocabulary.has(node_id, read.column):
                yield column_key(read.node, read.column)

    def _private_tables(self, node_id: str) -> Iterator[tuple[str, str]]:
        for table in self._lineage[node_id].tables:
            name = table.removeprefix(OUTSIDE)
            if name != table and (masked := self.text(node_id, name)) != name:
                yield table, OUTSIDE + masked

    def _rendered(self, node_id: str) -> str:
        compiled = self._facts.compiled.get(node_id)
        return f"{compiled.sql}\n{compiled.other_sql or ''}" if compiled else ""

    def _column_names(self, node_id: str) -> set[str]:
        table, traced = self._tables.get(node_id), self._lineage.get(node_id)
        return {
            *(self._facts.used_columns or {}).get(node_id, ()),
            *(traced.columns if traced else ()),
            *(column.name for column in (table.columns if table else ())),
        }

    def _field_names(self, node_id: str) -> set[str]:
        table, traced = self._tables.get(node_id), self._lineage.get(node_id)
        types = [published_type(column.type) for column in table.columns] if table else []
        types += [column.nested_type or "" for column in traced.columns.values()] if traced else []
        return {name for kind in types for _, name in _FIELD.findall(kind)}

    def _shown_columns(self, node_id: str) -> set[str]:
        names = self._column_names(node_id) | self._field_names(node_id)
        return names.difference(self.withheld_columns.get(node_id, ()))

    def _built_words(self, node_id: str) -> set[str]:
        table = self._tables.get(node_id)
        built = {column.name for column in table.columns if "'" not in column.name} if table else set()
        return words_in(*built.difference(self.withheld_columns.get(node_id, ())))
