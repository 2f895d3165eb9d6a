"""The columns of relations that the warehouse cannot be asked about, for templates and for lineage."""

import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from graphlib import TopologicalSorter

from msgspec.structs import replace

from sitegen.catalog.privacy.vocabulary import Vocabulary
from sitegen.errors import SitegenError
from sitegen.lineage.edges import ColumnRef, NodeLineage
from sitegen.lineage.project import TraceAll, trace_batch
from sitegen.lineage.request import RequestBuilder
from sitegen.manifest.facts import Facts
from sitegen.manifest.graph import Graph
from sitegen.manifest.inputs import Inputs
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Table, TableColumn
from sitegen.pipeline.parse import ParsedProject
from sitegen.templating.runtime import InferredColumns
from sitegen.warehouse.seed_csv import open_seed


def with_known_columns(facts: Facts, parsed: ParsedProject, last_seen: Mapping[str, Table]) -> Facts:
    """Adds the lists of columns that need no database: of seeds, and of sources as they were last seen."""
    manifest, inputs, built = facts.manifest, Inputs(facts.manifest), facts.tables or {}
    tables = {}
    for seed in manifest.of_type("seed"):
        with suppress(SitegenError, OSError):  # its columns stay unknown; building it explains why
            names = [] if seed.unique_id in built else open_seed(seed, parsed.invocation.warehouse).names
            tables[seed.unique_id] = Table(kind="table", columns=[TableColumn(name, "") for name in names])
    for source in manifest.of_type("source"):
        candidates = [*map(tables.get, inputs[source.unique_id]), last_seen.get(source.unique_id)]
        if table := next((each for each in candidates if each and each.columns), None):
            tables[source.unique_id] = Table(kind="table", columns=table.columns)
    return replace(facts, inferred={key: table for key, table in tables.items() if key not in built})


def with_usage_wanted(facts: Facts, last_seen: Mapping[str, Table]) -> Facts:
    """Lets the other sources' columns be told from their YAML, and from how the project uses them."""
    known = facts.known_tables
    sources = (key for key, n in facts.manifest.nodes.items() if n.resource_type == "source" or n.is_outside)
    unknown = {key: last_seen[key].columns if key in last_seen else [] for key in sources if key not in known}
    return replace(facts, used_columns={key: [each.name for each in seen] for key, seen in unknown.items()})


def with_used_columns(facts: Facts, used: Mapping[str, list[str]], last_seen: Mapping[str, Table]) -> Facts:
    """`used` has a key for each unknown table. One that was seen gains whatever the project now names."""
    seen = {}
    for key in used.keys() & last_seen.keys():
        columns = {column.name.lower(): column for column in last_seen[key].columns}
        for name in (*facts.manifest.nodes[key].public_columns, *used[key]):
            if "." not in name:
                columns.setdefault(name.strip('"').lower(), TableColumn(name.strip('"'), ""))
        seen[key] = Table(kind="table", columns=list(columns.values()))
    unseen = {key: names for key, names in used.items() if key not in seen}
    return replace(facts, inferred=facts.inferred | seen, used_columns=unseen)


def private_reads(facts: Facts, lineage: Mapping[str, NodeLineage]) -> set[ColumnRef]:
    """The names that a node's SQL may have from a private value, each with that node."""
    vocabulary = Vocabulary(facts.manifest, Graph(facts.manifest), lambda key: set())
    return {
        ColumnRef(key, read.column.lower())
        for key, sql in facts.compiled.items()
        if key in lineage and (sql.read_environment or sql.read_rows)
        for read in lineage[key].inferred_reads
        if not vocabulary.has(key, read.column)
    }


class ColumnInference:
    """Compiles and traces a model, after its ancestors, when a template first asks for its columns."""

    def __init__(
        self, facts: Facts, compile_node: Callable[[Node], None], trace_all: TraceAll, from_usage: bool
    ) -> None:
        """`compile_node` adds to the facts. Only with `from_usage` is part of a list of columns given."""
        self._from_usage = from_usage
        self._facts, self._compile, self._trace_all = facts, compile_node, trace_all
        self._nodes = facts.manifest.nodes
        self._traced: dict[str, NodeLineage] = {}
        self._begun: set[str] = set()
        self._lock = threading.RLock()

    @cached_property
    def _builder(self) -> RequestBuilder:
        return RequestBuilder(self._facts)

    def __call__(self, node: Node) -> InferredColumns | None:
        key, facts = node.unique_id, self._facts
        if (
            node.resource_type == "source"
            and key not in facts.inferred
            and key not in (facts.used_columns or ())
        ):
            return None
        if node.resource_type in ("model", "snapshot") and not self._builder.is_known(key):
            with self._lock:
                for each in self._with_ancestors(key):
                    self._trace(each)
        found = self._builder.input(node, self._traced.get(key))
        if not (found.complete or self._from_usage):
            return InferredColumns([], is_complete=False)
        table = self._facts.inferred.get(key)
        types = {
            name.lower(): column.data_type or ""
            for name, column in node.columns.items()
            if f"columns.{name}.data_type" not in node.environment_keys
        }
        types |= {
            column.name.lower(): column.type for column in (table.columns if table else ()) if column.type
        }
        names = dict.fromkeys([*(name for name, _ in found.columns), *found.documented])
        return InferredColumns(
            [TableColumn(name, types.get(name.lower(), "")) for name in names], found.complete
        )

    def _with_ancestors(self, node_id: str) -> Iterable[str]:
        """Those that are not traced yet, parents first. So a long chain never nests deeply."""
        waits: dict[str, list[str]] = {}
        waiting = [node_id]
        while waiting:
            if (key := waiting.pop()) not in waits and key not in self._begun:
                waits[key] = self._builder.waits_for(key)
                waiting += waits[key]
        return TopologicalSorter(waits).static_order()

    def _trace(self, node_id: str) -> None:
        if node_id not in self._begun:  # a template may also ask about a model that is no ancestor
            self._begun.add(node_id)
            self._compile(self._nodes[node_id])
            self._traced |= trace_batch(self._facts, self._builder, [node_id], self._traced, self._trace_all)
