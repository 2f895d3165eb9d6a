"""Building the Catalog from Facts and lineage."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import msgspec

from sitegen.catalog import details, health
from sitegen.catalog.clock import Clock
from sitegen.catalog.column_edges import link_columns
from sitegen.catalog.columns import ColumnMaker, ColumnsByName
from sitegen.catalog.conditions import published_conditions
from sitegen.catalog.data_tests import foreign_keys, make_test, subjects_of
from sitegen.catalog.descriptions import with_descriptions
from sitegen.catalog.entries import (
    WORST_FIRST,
    Catalog,
    Code,
    ColumnsKnown,
    Entry,
    Former,
    HookEntry,
    Problem,
    Test,
)
from sitegen.catalog.faults import published_fault
from sitegen.catalog.former_entries import FormerEntries
from sitegen.catalog.macros import macro_entries
from sitegen.catalog.metrics.published import add_semantic_layer
from sitegen.catalog.outcomes import Outcomes
from sitegen.catalog.owners import distinct, owners_of
from sitegen.catalog.past.summary import summarise_past
from sitegen.catalog.past.timelines import Timelines
from sitegen.catalog.privacy.declarations import publishable, published_path
from sitegen.catalog.privacy.pii import pii_columns
from sitegen.catalog.privacy.safe_errors import safe_error
from sitegen.catalog.privacy.sql_guard import SqlGuard
from sitegen.catalog.problems import Tested, assign_problems, find_problems
from sitegen.catalog.reach import Dag
from sitegen.catalog.readers.project import ProjectReaders
from sitegen.catalog.readers.published import published_readers
from sitegen.catalog.runs import run_entries
from sitegen.catalog.vanished import Restored
from sitegen.catalog.verdicts import count_totals, judge_exposures
from sitegen.lineage.edges import NodeLineage
from sitegen.manifest.descriptions import without_descriptions
from sitegen.manifest.facts import NOT_COMPILED, Facts
from sitegen.manifest.functions import signatures_of
from sitegen.manifest.graph import Graph
from sitegen.manifest.nodes import RESOURCE_TYPES, TESTS, Node
from sitegen.phrases import phrase

# Hooks are left out because they often hold grants and credentials. So is any type from a later dbt.
_ENTRY_TYPES = set(RESOURCE_TYPES) - TESTS - {"operation"}


class Assembled(NamedTuple):
    catalog: Catalog
    guard: SqlGuard  # which decided what the catalog shows of SQL


def make_catalog(
    facts: Facts,
    lineage: Mapping[str, NodeLineage],
    pii_markers: Iterable[str] = (),
    restored: Restored | None = None,
) -> Catalog:
    """Build the Catalog. A test's sample rows are published only if `lineage` also holds that test."""
    return assemble(facts, lineage, pii_markers, restored).catalog


def assemble(
    facts: Facts,
    lineage: Mapping[str, NodeLineage],
    pii_markers: Iterable[str],
    restored: Restored | None = None,
) -> Assembled:
    bare = msgspec.structs.replace(facts, manifest=without_descriptions(facts.manifest))
    catalog, guard = assemble_undescribed(bare, lineage, pii_markers, restored, Clock(facts.judged_at))
    return Assembled(with_descriptions(catalog, facts.manifest, lineage), guard)


def assemble_undescribed(
    facts: Facts,
    lineage: Mapping[str, NodeLineage],
    pii_markers: Iterable[str],
    restored: Restored | None,
    clock: Clock,
) -> Assembled:
    """All but the last step, from facts whose manifest has no descriptions."""
    assembler = _Assembler(facts, lineage, pii_markers, clock)
    return Assembled(assembler.catalog(restored), assembler.guard)


class _Assembler:
    def __init__(
        self, facts: Facts, lineage: Mapping[str, NodeLineage], pii_markers: Iterable[str], clock: Clock
    ) -> None:
        self.facts, self.lineage, self.clock = facts, lineage, clock
        self.public = publishable(facts.manifest)
        self.graph = Graph(facts.manifest)
        self.order = self.graph.in_order()
        self.timelines = Timelines(facts.history, facts.from_trial)
        self.outcomes = Outcomes(facts, self.order, self.timelines, clock)
        self.guard = SqlGuard(facts, lineage, self.graph, self.order)
        personal = pii_columns(facts, lineage, pii_markers, lambda n: self.outcomes.of(n).status == "pass")
        self.column_maker = ColumnMaker(facts, self.public, lineage, self.order, self.guard, personal)
        self.readers = ProjectReaders(facts.manifest, lineage, facts.compiled)
        self.columns: dict[str, ColumnsByName] = {}  # of the entries that are not hidden

    def catalog(self, restored: Restored | None) -> Catalog:
        nodes = [self.public.nodes[node_id] for node_id in self.order]
        entries = {n.unique_id: self._entry(n) for n in nodes if n.resource_type in _ENTRY_TYPES}
        _link_entries(entries, self.graph)
        add_semantic_layer(entries, self.columns, self.public, self.facts, self.lineage, self.column_maker)
        link_columns(entries, self.columns, self.facts.used_columns or ())
        tested = self._attach_tests(entries)
        tests = {key: test for key, (test, subjects) in tested.items() if test.nodes or not subjects}
        hooks = [HookEntry(hook.name, self.outcomes.of(hook)) for hook in self.public.of_type("operation")]
        problems = self._judge(entries, tested.values(), hooks)
        totals = count_totals(entries, [each.test for each in tested.values()])
        if totals.expires_at:  # after which the home page no longer says that every check passed
            self.clock.note(totals.expires_at)
        past = summarise_past(self.facts, entries, tests, self.guard, self.outcomes.is_in_trouble)
        entries = {key: _stub(entry) if entry.hidden else entry for key, entry in entries.items()}
        return Catalog(
            project=self.public.project_name,
            adapter=self.public.adapter_type,
            generated_at=self.facts.generated_at,
            warehouse_read=self.facts.tables is not None,
            from_trial=self.facts.from_trial,
            entries=entries,
            tests=list(tests.values()),
            macros=macro_entries(self.public, entries, tests),
            problems=problems,
            readers=published_readers(self.facts.manifest, self.readers, tests, self.columns),
            former=self._former(restored, entries, tests) if restored and restored.gone else Former(),
            relationships=foreign_keys(self.public, entries, self.columns),
            runs=run_entries(self.facts, entries, tests),
            totals=totals,
            hooks=hooks,
            events=past.events,
            news=past.news,
            history=past.published,
        )

    def _former(self, restored: Restored, entries: dict[str, Entry], tests: dict[str, Test]) -> Former:
        former = FormerEntries(restored, self.lineage, entries, self.public, self.column_maker, self.guard)
        readers = self.readers.with_lineage(restored.lineage)
        return Former(former.entries, published_readers(self.facts.manifest, readers, tests, former.columns))

    def _judge(
        self, entries: dict[str, Entry], tested: Iterable[Tested], hooks: list[HookEntry]
    ) -> list[Problem]:
        """Fill in each entry's health, reach and verdict, and return the project's problems."""
        dag = Dag(entries)
        for entry in entries.values():
            entry.tests.sort(key=lambda test: WORST_FIRST.index(test.outcome.status))
            entry.health, entry.reach = health.own_health(entry), dag.reach(entry.id)
        problems = find_problems(entries, tested, hooks, dag)
        assign_problems(entries, problems, dag)
        for key, verdict in judge_exposures(entries, problems, dag, self.clock).items():
            entries[key].verdict = verdict
        return problems

    def _entry(self, node: Node) -> Entry:
        entry = Entry(
            id=node.unique_id,
            type=node.resource_type,
            name=node.display_name,
            package=node.package_name,
            layer=details.layer_of(node),
            hidden=node.is_hidden,
            fault=published_fault(node),
            from_trial=self.facts.from_trial,
            build=self.outcomes.of_build(node),
            freshness=self.outcomes.of_freshness(node),
            exists=self.outcomes.exists(node),
        )
        if not node.is_hidden:
            self._add_declared(entry, node)
            self._add_observed(entry, node)
        return entry

    def _add_declared(self, entry: Entry, node: Node) -> None:
        entry.label = node.label or ""
        entry.fqn = node.fqn
        entry.path = published_path(node.original_file_path)
        entry.properties_path = published_path(node.properties_path)
        entry.tags, entry.meta = list(dict.fromkeys(node.tags)), details.plain_meta(node.meta)
        entry.group = node.group or ""
        if owners := owners_of(node, self.public):
            entry.owners, entry.owner, entry.owner_email = owners, owners[0].name, ", ".join(owners[0].emails)
        entry.url = node.url if node.url and node.url.lower().startswith(("http://", "https://")) else ""
        entry.deprecation_date = (node.deprecation_date or "")[:10]
        entry.details = details.details_of(node)
        if node.resource_type == "model":
            entry.materialized, entry.access = node.materialized, node.access
            entry.version_age = details.version_age(node)
        if node.has_relation and node.has_known_place:
            entry.schema, entry.relation = node.schema, node.relation_name or ""
        # With a private part left out, a signature would seem to have fewer arguments.
        if node.resource_type == "function" and not any(
            k.startswith("details.") for k in node.environment_keys
        ):
            entry.signatures = signatures_of(node)
        if node.raw_code:
            entry.code = self._code(node)

    def _add_observed(self, entry: Entry, node: Node) -> None:
        if table := (self.facts.tables or {}).get(entry.id):
            entry.row_count, entry.size_bytes = table.row_count, table.size_bytes
            if not self.guard.hides_comments(node):
                entry.description = table.comment or ""
        entry.charts = self.timelines.charts(entry.id)
        self.columns[entry.id] = self.column_maker.columns(node)
        entry.columns = list(self.columns[entry.id].values())
        entry.columns_known = self._how_columns_are_known(node)
        entry.columns_withheld = self.columns[entry.id].withheld
        if traced := self.lineage.get(entry.id):
            entry.lineage_status = traced.status
            entry.lineage_reason = self.guard.reason(entry.id, traced.reason or "")
            entry.indirect = self.column_maker.edges(traced.indirect)
            entry.reads = self.column_maker.edges(traced.reads)
            entry.reshapes = self.column_maker.edges(traced.reshapes)
            entry.conditions = published_conditions(entry.id, traced, self.guard)

    def _how_columns_are_known(self, node: Node) -> ColumnsKnown:
        traced = self.lineage.get(node.unique_id)
        if not node.has_relation or node.unique_id in (self.facts.tables or {}):
            return ""
        if node.unique_id in self.facts.unreadable:
            return "unreadable"
        if node.resource_type != "seed" and node.unique_id in self.facts.inferred:
            return "earlier"
        return (
            "inferred" if node.unique_id in self.facts.inferred or (traced and traced.all_columns) else "some"
        )

    def _code(self, node: Node) -> Code:
        code = Code(language=node.language, source=node.raw_code)
        if node.language != "sql":
            return code  # compiled Python embeds config values, so it is not published
        code.compiled, code.note = self.guard.compiled(node.unique_id)
        compiled = self.facts.compiled.get(node.unique_id)
        code.from_rows = bool(compiled and compiled.read_rows)
        if reason := self.facts.not_compiled.get(node.unique_id):
            has_no_error = reason == NOT_COMPILED or (node.fault and not node.fault.compiles)
            cause = "" if has_no_error else safe_error(reason, node.raw_code)
            code.note = phrase("uncompiled") + cause
        elif node.fault or not all(self.public.nodes[key].has_known_place for key in node.depends_on.nodes):
            code.note += phrase("settings_unknown")
        elif code.compiled and compiled and compiled.guessed:
            code.note += phrase("relation_guessed")
        elif code.compiled and compiled and compiled.inferred:
            code.note += phrase("columns_inferred")
        return code

    def _attach_tests(self, entries: dict[str, Entry]) -> dict[str, Tested]:
        """Add each test to the entries that it tests, and return them all by node id."""
        tested = {}
        for number, node in enumerate(self.public.of_type(*TESTS)):
            parents = [parent for parent in self.graph.parents[node.unique_id] if parent in entries]
            subjects = subjects_of(node, parents, self.facts.manifest)
            shown = [subject for subject in subjects if subject in self.columns]
            sealed = node.is_hidden or any(entries[parent].hidden for parent in parents)
            test = make_test(node, number, shown, self.outcomes.of(node), self.guard, sealed)
            if not sealed and test.outcome.status in ("fail", "warn"):
                test.sample = self.column_maker.row_values.sample(node.unique_id)
            if test.column and shown and (column := self.columns[shown[0]].find(test.column)):
                test.column = column.name
            own = [] if sealed else owners_of(node, self.public)
            test.owners = distinct([*own, *(owner for key in shown for owner in entries[key].owners)])
            for subject in subjects:
                entries[subject].tests.append(test)
            tested[node.unique_id] = Tested(test, subjects)
        return tested


def _link_entries(entries: dict[str, Entry], graph: Graph) -> None:
    for entry in sorted(entries.values(), key=lambda entry: entry.name):
        for parent in graph.parents[entry.id]:
            if parent in entries:
                entry.parents.append(parent)
                entries[parent].children.append(entry.id)


def _stub(entry: Entry) -> Entry:
    """Strip a hidden node's details, keeping its health, whose problems name none of its tests."""
    return msgspec.structs.replace(
        entry,
        verdict=None,
        fault=None,
        exists=None,
        build=None,
        freshness=None,
        tests=[],
        lineage_status="untraced",
        lineage_reason=phrase("hidden"),
    )
