"""Reducing a project's facts to a Baseline."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

import msgspec

from sitegen.catalog import entries
from sitegen.catalog.assemble import Assembled
from sitegen.catalog.diff.baseline import (
    PLACE,
    PLACE_SETTINGS,
    REVISION,
    SIGNATURE,
    Baseline,
    ColumnState,
    NodeState,
    Origin,
    TestState,
    digest,
    key_of,
)
from sitegen.catalog.diff.jinja_source import SourceCode, hooks_of, varying_configs
from sitegen.catalog.diff.semantic import definition_digest, field_digests
from sitegen.catalog.metrics.definitions import SEMANTIC_TYPES
from sitegen.catalog.metrics.layer import SemanticLayer
from sitegen.catalog.privacy.declarations import publishable
from sitegen.interrupting import interruptible
from sitegen.lineage.edges import NodeLineage
from sitegen.manifest.facts import Facts
from sitegen.manifest.functions import behaviour_of, functions_reached
from sitegen.manifest.nodes import Node
from sitegen.manifest.source_places import place_of
from sitegen.sqltext import code_tokens

# The settings that decide what ends up in a table.
_DATA_SETTINGS = (
    *("unique_key", "incremental_strategy", "incremental_predicates", "on_schema_change", "sql_header"),
    *("merge_update_columns", "merge_exclude_columns", "event_time", "batch_size", "column_types"),
    *("strategy", "updated_at", "check_cols", "hard_deletes", "invalidate_hard_deletes", "delimiter"),
    *("dbt_valid_to_current", "lookback", "partitions", "location"),
)
_DEFAULTS = {"on_schema_change": "ignore", "hard_deletes": "ignore", "delimiter": ",", "lookback": 1}
_ORDER_BY = re.compile(r"order\s+by", re.IGNORECASE)
_UNTRACED = NodeLineage(status="untraced")


class StateMaker:
    def __init__(
        self, facts: Facts, lineage: Mapping[str, NodeLineage], assembled: Assembled, origin: Origin
    ) -> None:
        self.facts, self.lineage, self.origin = facts, lineage, origin
        self.catalog, self.guard = assembled
        self.source = SourceCode(facts.manifest)
        self._states: dict[str, NodeState] = {}

    def baseline(self) -> Baseline:
        nodes = {node_id: self.state(node_id) for node_id in interruptible(self.catalog.entries)}
        return Baseline(
            revision=REVISION,
            project=self.catalog.project,
            origin=self.origin,
            hooks=self.hooks,
            overrides=self.overrides,
            errors=list(errors_in(self.catalog)),
            nodes=nodes,
        )

    @property
    def hooks(self) -> str:
        operations = sorted(self.facts.manifest.of_type("operation"), key=lambda node: node.unique_id)
        return digest(*(code for node in operations for code in self.source.with_macros(node.raw_code)))

    @property
    def overrides(self) -> dict[str, str]:
        return {name: digest(*code) for name, code in self.source.overrides().items()}

    def state(self, node_id: str) -> NodeState:
        if node_id not in self._states:
            self._states[node_id] = self._state(node_id)
        return self._states[node_id]

    def _state(self, node_id: str) -> NodeState:
        nodes = self.facts.manifest.nodes
        node, entry = nodes[node_id], self.catalog.entries[node_id]
        traced = self.lineage.get(node_id, _UNTRACED)
        spelled_out = (table for table in traced.tables if table not in node.depends_on.nodes)
        is_built = node_id in (self.facts.tables or {})
        state = NodeState(
            type=entry.type,
            name=entry.name,
            hidden=entry.hidden,
            fault=node.fault.kind if node.fault else "",
            parents=entry.parents,
            tables_spelled_out=[key_of(nodes[key].alias) for key in spelled_out if key in nodes],
            is_described=bool(entry.description and node.description.strip()),
            tests=[test_state(test) for test in entry.tests],
            materialized=entry.materialized,
            promise="" if entry.hidden else _promise(node),
            table=key_of(node.alias) if node.has_relation else "",
            place=place_of(node) if node.resource_type == "source" and self.origin != "artifacts" else "",
            settings=self._settings(node),
            freshness=[entry.freshness.warn_after, entry.freshness.error_after] if entry.freshness else [],
            pii=[key_of(column.name) for column in entry.columns if column.pii],
            pii_marked=[key_of(column.name) for column in entry.columns if _is_marked(node_id, column)],
            code=self._code(node, entry),
            branches=digest(*_tokens(branches)) if (branches := self.source.branches(node)) else "",
            recipe=node.fingerprint if self.origin == "offline" and hooks_of(node) else "",
            varying=digest(*varying_configs(node)) if self.origin == "offline" else "",
            source_sql=entry.code.source if entry.code else "",
            compiled_sql=entry.code.compiled if entry.code else "",
            status=traced.status if node_id in self.lineage else "",
            reason=entry.lineage_reason,
            is_misfit=bool(traced.misfit),
            is_built=is_built,
            has_failed=entry.build is not None and entry.build.status in ("error", "skipped"),
            all_columns=traced.all_columns or is_built,
            columns=self._columns(node, entry, traced),
            fingerprints=traced.fingerprints,
        )
        if node_id in self.lineage and node.language == "sql":
            self._add_renders(state, node)
        elif node.resource_type in SEMANTIC_TYPES and not entry.hidden:
            self._add_definition(state, entry)
        return state

    @cached_property
    def _layer(self) -> SemanticLayer:
        return SemanticLayer(publishable(self.facts.manifest))

    def _add_definition(self, state: NodeState, entry: entries.Entry) -> None:
        node = self._layer.manifest.nodes[entry.id]
        state.definition = definition_digest(self._layer, node)
        state.formula = entry.metric.formula if entry.metric else ""
        if node.resource_type == "semantic_model":
            digests = field_digests(self._layer, node)
            state.columns = [
                ColumnState(
                    each.name,
                    "",
                    "",
                    each.type,
                    each.formula,
                    digests[each.name.lower()],
                    bool(each.description),
                )
                for each in entry.columns
            ]

    def _code(self, node: Node, entry: entries.Entry) -> str:
        if node.resource_type == "seed":
            return seed_digest(node)
        if node.resource_type == "metric":
            return digest(*entry.details.values())
        return digest(*self.source.of(node))

    def _settings(self, node: Node) -> dict[str, str]:
        config = node.config
        values = {key: config[key] for key in (*PLACE_SETTINGS, *_DATA_SETTINGS) if config.get(key)}
        if node.resource_type == "function" and not node.environment_keys:
            values[SIGNATURE] = [form[:2] for form in behaviour_of(node)]
        if node.resource_type == "source":
            values |= source_settings(node)
        if node.resource_type != "source" and self.source.naming:
            values["database"] = [values.get("database"), self.source.naming]
        if self.origin == "offline" and node.has_relation:
            values[PLACE] = [node.database, node.schema]
        values |= {key: self.source.with_macros(code) for key, code in hooks_of(node).items()}
        values["materialization"] = self.source.materialization(node)
        return setting_digests(values)

    def _add_renders(self, state: NodeState, node: Node) -> None:
        compiled = self.facts.compiled.get(node.unique_id)
        if compiled is None:
            return
        texts = [compiled.sql] if compiled.other_sql is None else [compiled.sql, compiled.other_sql]
        texts = [self._with_ids(sql, node) for sql in (texts[::-1] if compiled.incremental else texts)]
        for function in functions_reached(node, self.facts.manifest.nodes):  # which a var may have changed
            if (body := self.facts.compiled.get(function.unique_id)) and not self.guard.hides_sql(
                function.unique_id
            ):
                texts = [f"{sql}\n{self._with_ids(body.sql, function)}" for sql in texts]
        state.renders = [digest(sql.strip()) for sql in texts]
        state.tokens = "" if state.is_traced else digest(*_tokens(texts, self.catalog.adapter))
        state.order = _last_order(texts[0], self.catalog.adapter)
        state.is_guessed = compiled.is_doubtful
        if self.origin == "artifacts" and "is_incremental" in "".join(self.source.of(node)):
            state.only_form = "incremental" if compiled.incremental else "full"

    def _with_ids(self, sql: str, node: Node) -> str:
        """Replace relation names with node ids, so that the target's database and schema do not matter."""
        nodes = self.facts.manifest.nodes
        related = [node, *(nodes[parent] for parent in node.depends_on.nodes if parent in nodes)]
        for other in sorted(related, key=lambda other: -len(other.relation_name or "")):
            if other.relation_name:
                sql = sql.replace(other.relation_name, other.unique_id)
        return sql

    def _columns(self, node: Node, entry: entries.Entry, traced: NodeLineage) -> list[ColumnState]:
        table = (self.facts.tables or {}).get(node.unique_id)
        built = dict.fromkeys(column.name for column in table.columns) if table else {}
        public = {column.name.lower(): column for column in entry.columns}
        documented = {name.strip('"`').lower(): column for name, column in node.columns.items()}
        # Prefer the SQL's columns, because the relation may have been built from older SQL.
        names = list(traced.columns if traced.all_columns else {**built, **traced.columns})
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
                    name,
                    "",
                    shown.type if name in built else "",
                    declared,
                    shown.formula,
                    fingerprint,
                    is_described,
                )
            else:
                state = ColumnState("", key_of(name), "", "", "", fingerprint, False)
            states.append(state)
        return states


def seed_digest(seed: Node) -> str:
    """Empty for a file so large that it has no checksum."""
    return seed.checksum[:16] if re.fullmatch(r"[0-9a-f]{64}", seed.checksum) else ""


def source_settings(source: Node) -> dict[str, object]:
    location = source.config.external_location or source.meta.get("external_location")
    return {"external_location": location, "schema": source.schema}


def setting_digests(values: Mapping[str, object]) -> dict[str, str]:
    return {
        key: digest(msgspec.json.encode(value, enc_hook=str, order="sorted").decode())
        for key, value in values.items()
        if value and value != _DEFAULTS.get(key)
    }


def errors_in(catalog: entries.Catalog) -> dict[str, entries.ResultEntry]:
    """The builds and tests that ended in an error with the code as it is now."""
    results = [(key, entry.build) for key, entry in catalog.entries.items()]
    results += [(test.id, test.outcome) for test in catalog.tests]
    return {
        key: each
        for key, each in results
        if each and each.status == "error" and each.reason not in ("edited", "other_sql")
    }


def test_state(test: entries.Test) -> TestState:
    kind = test.name if test.kind in ("singular", "unit") else test.kind
    return TestState(kind, test.column, test.severity == "warn")


def _is_marked(node_id: str, column: entries.ColumnEntry) -> bool:
    return any(
        each.node == node_id and key_of(each.column) == key_of(column.name) for each in column.pii_origins
    )


def _promise(node: Node) -> str:
    if node.config.enforces_contract:
        return "contract"
    return "public" if node.access == "public" else ""


def _last_order(sql: str, adapter_type: str) -> str:
    """Return a digest of the ORDER BY outside all parentheses, or "" if there is none."""
    depth, words = 0, list[str]()
    for token in code_tokens(sql, adapter_type) if _ORDER_BY.search(sql) else ():
        depth += (token.text == "(") - (token.text == ")")
        if words or (depth == 0 and token.keyword == "order"):
            words.append(token.keyword or token.text)
    return digest(*words) if words else ""


def _tokens(texts: Iterable[str], adapter_type: str = "") -> Iterator[str]:
    """Yield SQL or Jinja without its layout, comments or the case of unquoted words."""
    for text in texts:
        for token in code_tokens(text, adapter_type):
            # Published baselines hold digests in which `>=` is two tokens and `1.5` three.
            is_compound = token.kind in ("symbol", "number")
            yield from re.findall(r"\w+|\S", token.text) if is_compound else [token.keyword or token.text]
