"""A state of a project, reduced to what a later one is compared with. Every site keeps its own.

Text comes only from the Catalog. What may not be published is kept as a digest, which still compares.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import msgspec
from msgspec import Struct

from sitegen.catalog import entries
from sitegen.catalog.privacy import published_type
from sitegen.errors import SitegenError
from sitegen.lineage.edges import NodeLineage
from sitegen.manifest.nodes import Node
from sitegen.manifest.reach import MacroReach
from sitegen.manifest.results import Facts
from sitegen.sqltext import code_tokens

BASELINE_FILE = "baseline.json"
FORMAT = 1

# offline: compiled by sitegen with no database. warehouse: by sitegen with one. artifacts: read from them.
Origin = Literal["offline", "warehouse", "artifacts"]

# The settings that decide what ends up in a table, or where that table is.
PLACE_SETTINGS = ("database", "schema", "alias")
_DATA_SETTINGS = (
    *("unique_key", "incremental_strategy", "incremental_predicates", "on_schema_change", "sql_header"),
    *("merge_update_columns", "merge_exclude_columns", "event_time", "batch_size", "column_types"),
    *("strategy", "updated_at", "check_cols", "hard_deletes", "invalidate_hard_deletes", "delimiter"),
)
_DEFAULTS = {"on_schema_change": "ignore", "hard_deletes": "ignore", "delimiter": ","}
_UNTRACED = NodeLineage(status="untraced")


class ColumnState(Struct, gc=False, array_like=True):
    name: str  # empty where it is not public
    private_key: str
    type: str  # the warehouse's
    declared_type: str
    formula: str
    fingerprint: str
    is_described: bool

    @property
    def key(self) -> str:
        return self.private_key or key_of(self.name)


class TestState(Struct, frozen=True, gc=False, array_like=True):
    kind: str  # or the name of a test that is not generic
    column: str
    only_warns: bool


class NodeState(Struct, kw_only=True, gc=False, omit_defaults=True):
    type: str
    name: str
    hidden: bool = False
    parents: list[str] = []
    tables_spelled_out: list[str] = []  # the `table` of each node that its SQL names without `ref`
    is_described: bool = False
    tests: list[TestState] = []
    materialized: str = ""
    promise: str = ""  # "contract" or "public"
    table: str = ""  # a digest of the relation's own name
    settings: dict[str, str] = {}  # digests

    code: str = ""  # a digest of its source and the macros that this reaches, or of a seed's rows
    renders: list[str] = []  # digests of its SQL, with nodes' ids for their relations
    tokens: str = ""  # the same without layout, where lineage cannot tell
    only_form: str = ""  # "full" or "incremental", where the other form of its SQL is not known
    is_guessed: bool = False
    source_sql: str = ""
    compiled_sql: str = ""

    status: str = ""  # its lineage's; empty where it has no SQL
    reason: str = ""
    is_built: bool = False  # the columns were read from its relation
    all_columns: bool = False
    columns: list[ColumnState] = []
    fingerprints: dict[str, str] = {}

    @property
    def is_traced(self) -> bool:
        return self.status in ("", "traced")


class Baseline(Struct, kw_only=True):
    format: int = FORMAT
    project: str
    origin: Origin
    target: str | None = None  # where --target named one
    nodes: dict[str, NodeState] = {}  # parents before children


class _Header(Struct):
    format: int


def decode_baseline(content: bytes, shown_as: str) -> Baseline:
    hint = "Generate that site again, or compare with the git ref that it was made from."
    try:
        if msgspec.json.decode(content, type=_Header).format != FORMAT:
            raise SitegenError("Another version of sitegen wrote this file.", shown_as, hint=hint)
        return msgspec.json.decode(content, type=Baseline)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise SitegenError(f"The file is damaged: {error}.", shown_as, hint=hint) from None


def key_of(column: str) -> str:
    """Matches a column across the two states, whatever its case, and without giving its name away."""
    return digest(column.strip('"`').lower())


def digest(*parts: str) -> str:
    return hashlib.blake2b("\0".join(parts).encode(errors="replace"), digest_size=8).hexdigest()


class StateMaker:
    def __init__(
        self, facts: Facts, lineage: Mapping[str, NodeLineage], catalog: entries.Catalog, origin: Origin
    ) -> None:
        self.facts, self.lineage, self.catalog, self.origin = facts, lineage, catalog, origin
        self.reach = MacroReach(facts.manifest)

    def baseline(self, target: str | None = None) -> Baseline:
        nodes = {node_id: self.state(node_id) for node_id in self.catalog.entries}
        return Baseline(project=self.catalog.project, origin=self.origin, target=target, nodes=nodes)

    def state(self, node_id: str) -> NodeState:
        nodes = self.facts.manifest.nodes
        node, entry = nodes[node_id], self.catalog.entries[node_id]
        traced = self.lineage.get(node_id, _UNTRACED)
        spelled_out = (table for table in traced.tables if table not in node.depends_on.nodes)
        is_built = node_id in (self.facts.tables or {})
        state = NodeState(
            type=entry.type,
            name=entry.name,
            hidden=entry.hidden,
            parents=entry.parents,
            tables_spelled_out=[key_of(nodes[key].alias) for key in spelled_out if key in nodes],
            is_described=bool(entry.description and node.description.strip()),
            tests=[_test_state(test) for test in entry.tests],
            materialized=entry.materialized,
            promise="" if entry.hidden else _promise(node),
            table=key_of(node.alias) if node.has_relation else "",
            settings=self._settings(node),
            code=self._code(node, entry),
            source_sql=entry.code.source if entry.code else "",
            compiled_sql=entry.code.compiled if entry.code else "",
            status=traced.status if node_id in self.lineage else "",
            reason=entry.lineage_reason,
            is_built=is_built,
            all_columns=traced.all_columns or is_built,
            columns=self._columns(node, entry, traced),
            fingerprints=traced.fingerprints,
        )
        if node_id in self.lineage and node.language == "sql":
            self._add_renders(state, node)
        return state

    def own_macros(self, node: Node) -> list[str]:
        return [
            _trimmed(macro.macro_sql) for macro in self.reach.of(node) if not self.reach.is_built_in(macro)
        ]

    def _code(self, node: Node, entry: entries.Entry) -> str:
        if node.resource_type == "seed":
            return node.checksum[:16] if re.fullmatch(r"[0-9a-f]{64}", node.checksum) else ""
        if node.resource_type == "metric":
            return digest(*entry.details.values())
        return digest(_trimmed(node.raw_code), *self.own_macros(node))

    def _settings(self, node: Node) -> dict[str, str]:
        config = node.config
        values = {key: config[key] for key in (*PLACE_SETTINGS, *_DATA_SETTINGS) if config.get(key)}
        if node.resource_type == "source":
            values["external_location"] = config.get("external_location") or node.meta.get(
                "external_location"
            )
            values["schema"] = node.schema
        for key in filter(config.get, ("pre-hook", "post-hook")):
            code = "\n".join(map(_hook_sql, config[key] if isinstance(config[key], list) else [config[key]]))
            hook = Node(unique_id=code, resource_type="operation", name="", package_name="", raw_code=code)
            values[key] = [code, *self.own_macros(hook)]
        return {
            key: digest(msgspec.json.encode(value, enc_hook=str, order="sorted").decode())
            for key, value in values.items()
            if value and value != _DEFAULTS.get(key)
        }

    def _add_renders(self, state: NodeState, node: Node) -> None:
        compiled = self.facts.compiled.get(node.unique_id)
        if compiled is None:
            return
        texts = [compiled.sql] if compiled.other_sql is None else [compiled.sql, compiled.other_sql]
        texts = [self._with_ids(sql, node) for sql in (texts[::-1] if compiled.incremental else texts)]
        state.renders = [digest(sql.strip()) for sql in texts]
        state.tokens = "" if state.is_traced else digest(*_tokens(texts))
        state.is_guessed = bool(compiled.guessed)
        if self.origin == "artifacts" and "is_incremental" in "".join(
            [node.raw_code, *self.own_macros(node)]
        ):
            state.only_form = "incremental" if compiled.incremental else "full"

    def _with_ids(self, sql: str, node: Node) -> str:
        """So that the target's database and schema do not count."""
        nodes = self.facts.manifest.nodes
        related = [node, *(nodes[parent] for parent in node.depends_on.nodes if parent in nodes)]
        for other in sorted(related, key=lambda other: -len(other.relation_name or "")):
            if other.relation_name:
                sql = sql.replace(other.relation_name, other.unique_id)
        return sql

    def _columns(self, node: Node, entry: entries.Entry, traced: NodeLineage) -> list[ColumnState]:
        table = (self.facts.tables or {}).get(node.unique_id)
        types = {column.name: published_type(column.type) for column in table.columns} if table else {}
        public = {column.name.lower(): column for column in entry.columns}
        documented = {name.strip('"`').lower(): column for name, column in node.columns.items()}
        # A relation may be older than the SQL, so the SQL has the last word.
        names = list(traced.columns if traced.all_columns else {**types, **traced.columns})
        if not names and not node.raw_code:
            names = [column.name for column in entry.columns]
        states = []
        for name in names:
            fingerprint = traced.columns[name].fingerprint if name in traced.columns else ""
            if shown := public.get(name.lower()):
                written = documented.get(name.lower())
                declared = (written.data_type or "") if written and not node.environment_keys else ""
                is_described = bool(written and written.description.strip())
                state = ColumnState(
                    name, "", types.get(name, ""), declared, shown.formula, fingerprint, is_described
                )
            else:
                state = ColumnState("", key_of(name), "", "", "", fingerprint, False)
            states.append(state)
        return states


def _trimmed(code: str) -> str:
    """dbt keeps a file's line endings, and cuts a macro out at a slightly different place."""
    return code.strip().replace("\r\n", "\n")


def _test_state(test: entries.Test) -> TestState:
    kind = test.name if test.kind in ("singular", "unit") else test.kind
    return TestState(kind, test.column, test.severity == "warn")


def _promise(node: Node) -> str:
    if (node.config.get("contract") or {}).get("enforced"):
        return "contract"
    return "public" if node.access == "public" else ""


def _hook_sql(hook: Any) -> str:
    return str(hook.get("sql") if isinstance(hook, dict) else hook)


def _tokens(texts: Iterable[str]) -> list[str]:
    words = (token[0] for sql in texts for token in code_tokens(sql))
    return [word.lower() if word.isidentifier() else word for word in words]
