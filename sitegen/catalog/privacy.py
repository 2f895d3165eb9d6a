"""What must not be published. The Catalog is made from what these leave, so no page or export can leak."""

import re
from typing import Any

import msgspec

from sitegen.lineage.masking import mask_literals
from sitegen.manifest.graph import Graph
from sitegen.manifest.nodes import Manifest, Node
from sitegen.manifest.results import Facts

WITHHELD = "…"
_DECLARED = (
    "description", "meta", "tags", "group", "config", "columns", "constraints", "deprecation_date",
    "test_metadata", "source_description", "loader", "loaded_at_field", "loaded_at_query", "label", "owner",
    "url", "maturity", "details",
)  # fmt: skip
# Their values come from small, fixed vocabularies, and the catalog cannot do without them.
_STRUCTURAL = re.compile(
    r"config(\.(materialized|docs(\.show)?|severity))?|test_metadata\.name|columns\..*\.name"
)
_PRIVATE_LOCATION = re.compile(r"""(?:^|['"])(?:[/~]|[A-Za-z]:[\\/])|://[^'"\s]*[@?]""")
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


def publishable(manifest: Manifest) -> Manifest:
    """The manifest without what came from the environment, and without hidden nodes' descriptions."""
    nodes = {node_id: _publishable(node) for node_id, node in manifest.nodes.items()}
    return msgspec.structs.replace(manifest, nodes=nodes)


def published_path(path: str) -> str:
    """A path inside the project; of one outside it, only the file's name."""
    path = path.replace("\\", "/")
    return path.rpartition("/")[2] if path.startswith(("/", "..")) or path[1:2] == ":" else path


def _publishable(node: Node) -> Node:
    if node.is_hidden:
        return msgspec.structs.replace(node, description="", columns={})
    paths = set(node.environment_keys)
    if _has_private_location(node):
        paths |= {"meta.external_location", "config.external_location", "config.location"}
        node = msgspec.structs.replace(
            node, relation_name=None if node.resource_type == "source" else node.relation_name
        )
    if not paths:
        return node
    paths |= {twin for path in paths for twin in _twins(path)}
    fields = {name: msgspec.to_builtins(getattr(node, name), enc_hook=str) for name in _DECLARED}
    kept = _without(fields, paths, "")
    blank = {"unique_id": "", "resource_type": "", "name": "", "package_name": ""}
    parsed = msgspec.convert(kept | blank, Node)
    return msgspec.structs.replace(node, **{name: getattr(parsed, name) for name in _DECLARED})


def _twins(path: str) -> set[str]:
    """dbt keeps `meta`, `tags` and `group` both on a node or column and in its `config`."""
    plain = re.sub(r"(^|\.)config\.(?=(meta|tags|group)\b)", r"\1", path, count=1)
    return {plain, f"config.{plain}"}


def _without(mapping: dict[Any, Any], paths: set[str], prefix: str, inside: bool = False) -> dict[Any, Any]:
    kept: dict[Any, Any] = {}
    for key, value in mapping.items():
        path = f"{prefix}{key}"
        secret = inside or path in paths
        partly = any(other.startswith(f"{path}.") for other in paths)
        if isinstance(value, dict) and (secret or partly):
            rest = _without(value, paths, f"{path}.", secret)
            kept |= {key: rest} if rest or not secret else {}
        elif not (secret or partly) or _STRUCTURAL.fullmatch(path):
            kept[key] = value
    return kept


def _has_private_location(node: Node) -> bool:
    """dbt-duckdb reads such a source by writing its location into every child's SQL."""
    location = node.meta.get("external_location") or node.config.get("external_location")
    if node.resource_type == "source" and "'" in (node.relation_name or ""):
        location = node.relation_name
    if not location:
        return False
    from_environment = any(
        key in ("meta", "config.meta") or "external_location" in key for key in node.environment_keys
    )
    return from_environment or bool(_PRIVATE_LOCATION.search(str(location)))


class SqlGuard:
    """Decides how much of each node's rendered SQL may be shown.

    An ephemeral model is written into its children's SQL, so they take on whatever holds for it.
    """

    def __init__(self, facts: Facts, graph: Graph, order: list[str]) -> None:
        self._facts, self._parents = facts, graph.parents
        self._masked: dict[str, str] = {}
        self._inlines_hidden: set[str] = set()
        self._vocabularies: dict[str, set[str]] = {}
        nodes = facts.manifest.nodes
        ephemeral = {node_id for node_id in order if nodes[node_id].is_ephemeral}
        self._ephemeral = ephemeral
        located = {node.unique_id for node in facts.manifest.of_type("source") if _has_private_location(node)}
        for node_id in order:
            inlined = [parent for parent in graph.parents[node_id] if parent in ephemeral]
            if any(nodes[parent].is_hidden or parent in self._inlines_hidden for parent in inlined):
                self._inlines_hidden.add(node_id)
            reasons = [self._own_reason(nodes[node_id]), *map(self._masked.get, inlined)]
            reasons.append(None if located.isdisjoint(graph.parents[node_id]) else "path")
            if reason := next(filter(None, reasons), None):
                self._masked[node_id] = reason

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
        return _WORD.sub(lambda word: word[0] if word[0].lower() in known else WITHHELD, masked)

    def reason(self, node_id: str, reason: str) -> str:
        """Why a node is not fully traced. That can name its columns, which the environment can spell."""
        if reason and self._masked.get(node_id) == "environment":
            return "Its SQL, rendered with environment variables, could not be followed in full."
        return reason

    def withholds_name(self, node_id: str, column: str) -> bool:
        """Whether a column's name is itself a value, as in `select '{{ env_var(…) }}'`."""
        return self._masked.get(node_id) == "environment" and self.text(node_id, column) != column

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
                    if parent in self._ephemeral and parent not in seen:
                        seen.add(parent)
                        waiting.append(parent)
            self._vocabularies[node_id] = {*_WORD.findall(" ".join(texts).lower()), *_SQL_WORDS}
        return self._vocabularies[node_id]

    def _public_texts(self, node: Node) -> list[str]:
        manifest = self._facts.manifest
        macros = [manifest.macros[key].macro_sql for key in manifest.macros_reached(node.depends_on.macros)]
        # A generic test's code is made up from its arguments and config, after they were rendered.
        code = (node.column_name or "") if node.test_metadata else node.raw_code
        return [code, *macros, *self._names(node)]

    def _names(self, node: Node) -> list[str]:
        table = (self._facts.tables or {}).get(node.unique_id)
        columns = [column.name for column in table.columns if "'" not in column.name] if table else []
        named = [] if node.test_metadata else [node.name, node.alias]
        return [node.database or "", node.schema, *named, *node.columns, *columns]
