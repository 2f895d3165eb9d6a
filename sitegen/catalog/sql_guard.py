"""What of rendered SQL must not be published."""

import re
from collections.abc import Mapping

from sitegen.catalog.privacy import has_private_location
from sitegen.lineage.edges import NodeLineage
from sitegen.lineage.masking import VALUE_MASK, mask_literals
from sitegen.manifest.graph import Graph
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Facts

_PATH_LITERAL = re.compile(r"'(?:~?/|[A-Za-z]:[\\/])[^'\n/\\]+[/\\][^'\n]+'")
_WORD = re.compile(r"[^\W_]+")
_WHY_MASKED = {
    "environment": "Values are masked, because this was rendered with environment variables.",
    "rows": "Values are masked, because this was rendered with the results of a query.",
    "path": "Values are masked, because this names a private location.",
}
# What sitegen's own macros and the formulas' printer write, and so no project's source need spell.
_SQL_WORDS = frozenset(
    """all and as asc between by case cast coalesce count cte dbt desc distinct else end false field from
    group having in interval is join left limit n not null on or order over parent child partition records
    select subquery text then to true union unique value values varchar when where with""".split()  # noqa: SIM905
)


class SqlGuard:
    """Decides how much of each node's rendered SQL may be shown.

    An ephemeral model is written into its children's SQL, so they take on whatever holds for it.
    """

    def __init__(
        self, facts: Facts, lineage: Mapping[str, NodeLineage], graph: Graph, order: list[str]
    ) -> None:
        self._facts, self._lineage, self._parents = facts, lineage, graph.parents
        self._masked: dict[str, str] = {}
        self._inlines_hidden: set[str] = set()
        self._vocabularies: dict[str, set[str]] = {}
        self._secret_names: set[str] = set()
        nodes = facts.manifest.nodes
        self._ephemeral = {node_id for node_id in order if nodes[node_id].is_ephemeral}
        located = {node.unique_id for node in facts.manifest.of_type("source") if has_private_location(node)}
        for node_id in order:
            inlined = [parent for parent in graph.parents[node_id] if parent in self._ephemeral]
            if any(nodes[parent].is_hidden or parent in self._inlines_hidden for parent in inlined):
                self._inlines_hidden.add(node_id)
            reasons = [self._own_reason(nodes[node_id]), *map(self._masked.get, inlined)]
            reasons.append(None if located.isdisjoint(graph.parents[node_id]) else "path")
            if reason := next(filter(None, reasons), None):
                self._masked[node_id] = reason
        self.withheld_columns = self._withheld_columns(graph, order)

    def is_masked(self, node_id: str) -> bool:
        return node_id in self._masked

    def compiled(self, node_id: str) -> tuple[str, str]:
        """The SQL that may be shown, and a note on what is missing from it."""
        compiled = self._facts.compiled.get(node_id)
        if compiled is None:
            return "", "It was not compiled."
        if node_id in self._inlines_hidden:
            return "", "It is withheld, because it contains a model that is hidden from the catalog."
        if node_id in self._masked:
            return self.text(node_id, compiled.sql), _WHY_MASKED[self._masked[node_id]]
        return compiled.sql, ""

    def text(self, node_id: str, sql: str) -> str:
        """A piece of this node's rendered SQL. A value can also be rendered without quotes, so where
        literals are masked, so is every word that neither source code nor the warehouse accounts for."""
        if node_id not in self._masked:
            return sql
        known = self._vocabulary(node_id)
        masked = mask_literals(sql, self._facts.manifest.adapter_type)
        return _WORD.sub(lambda word: word[0] if word[0].lower() in known else VALUE_MASK, masked)

    def reason(self, node_id: str, reason: str) -> str:
        """Why a node is not fully traced. That can name its columns, which the environment can spell."""
        if reason and self._masked.get(node_id) == "environment":
            return "Its SQL, rendered with environment variables, could not be followed in full."
        return reason

    def _withheld_columns(self, graph: Graph, order: list[str]) -> dict[str, set[str]]:
        """By node, the names that are themselves values, as `select '{{ env_var(…) }}'` gives."""
        origins = []
        for node_id in order:
            if self._masked.get(node_id) == "environment" and node_id in self._lineage:
                table = (self._facts.tables or {}).get(node_id)
                names = [
                    *self._lineage[node_id].columns,
                    *(column.name for column in (table.columns if table else ())),
                ]
                known = self._vocabulary(node_id)
                if secret := {name for name in names if not known.issuperset(_WORD.findall(name.lower()))}:
                    self._secret_names |= secret
                    origins.append(node_id)
        return dict.fromkeys([*origins, *graph.descendants(origins)], self._secret_names)

    def _own_reason(self, node: Node) -> str | None:
        compiled = self._facts.compiled.get(node.unique_id)
        if compiled is None:
            return None
        in_test = node.resource_type == "test" and any(
            key.startswith(("test_metadata", "config")) for key in node.environment_keys
        )
        if compiled.read_environment or in_test:
            return "environment"
        if compiled.read_rows:
            return "rows"
        paths = _PATH_LITERAL.findall(compiled.sql) if "/" in compiled.sql or "\\" in compiled.sql else ()
        return "path" if any(path not in node.raw_code for path in paths) else None

    def _vocabulary(self, node_id: str) -> set[str]:
        if node_id not in self._vocabularies:
            manifest, waiting, texts = self._facts.manifest, [node_id], []
            seen = {node_id}
            while waiting:
                node = manifest.nodes[waiting.pop()]
                texts += self._public_texts(node)
                for parent in self._parents[node.unique_id]:
                    texts += self._names(manifest.nodes[parent])
                    if parent in self._lineage:
                        texts += self._lineage[parent].columns.keys() - self._secret_names
                    if parent in self._ephemeral and parent not in seen:
                        seen.add(parent)
                        waiting.append(parent)
            self._vocabularies[node_id] = {*_WORD.findall(" ".join(texts).lower()), *_SQL_WORDS}
        return self._vocabularies[node_id]

    def _public_texts(self, node: Node) -> list[str]:
        manifest = self._facts.manifest
        macros = [manifest.macros[key].macro_sql for key in manifest.macros_reached(node.depends_on.macros)]
        # A generic test's code is made up from its arguments and config, after they were rendered.
        code = "" if node.test_metadata else node.raw_code
        return [code, *macros, *self._names(node)]

    def _names(self, node: Node) -> list[str]:
        table = (self._facts.tables or {}).get(node.unique_id)
        columns = [column.name for column in table.columns if "'" not in column.name] if table else []
        named = [] if node.test_metadata else [node.name, node.alias]
        return [node.database or "", node.schema, *named, *node.columns, *columns]
