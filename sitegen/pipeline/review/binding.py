"""Checking the nodes that changed, and those below them whose inputs changed, on both sides."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property

from sitegen.cache import Cache
from sitegen.catalog.diff.baseline import NodeState, key_of
from sitegen.catalog.diff.bindings import Bindings
from sitegen.catalog.diff.compare import Sides
from sitegen.catalog.diff.edits import edited_since
from sitegen.catalog.diff.known_functions import KnownFunctions
from sitegen.catalog.diff.states import StateMaker
from sitegen.errors import SitegenError
from sitegen.manifest.binding import Binding
from sitegen.manifest.graph import Graph
from sitegen.manifest.nodes import Manifest
from sitegen.manifest.results import Table
from sitegen.manifest.source_places import moved_sources
from sitegen.pipeline.last_seen import last_seen_tables
from sitegen.pipeline.options import Options
from sitegen.pipeline.parse import open_project
from sitegen.pipeline.paths import Paths
from sitegen.pipeline.review.cached_binder import CachedBinder
from sitegen.pipeline.review.project_binder import ProjectBinder
from sitegen.pipeline.review.seed_types import SeedTypes
from sitegen.warehouse.registry import binder_class

_CHECKED = ("model", "snapshot", "seed", "source", "test", "semantic_model", "function")


@dataclass(frozen=True)
class Surroundings:
    """What the project's folder adds to its SQL. Nothing here opens a database."""

    seeds: SeedTypes | None = None  # None where the seeds' files are not at hand
    project: tuple[Paths, Options] | None = None
    cache: Cache = field(default_factory=Cache)  # of the binder's answers
    secrets: Sequence[str] = ()  # which it may not hold

    def last_seen(self, manifest: Manifest) -> Mapping[str, Table]:
        return last_seen_tables(self.project[0], manifest) if self.project else {}

    @cached_property
    def loads_extensions(self) -> bool:
        """Whether the profile may give the database functions of any name."""
        if self.project is None:
            return True
        try:
            profile = open_project(*self.project, offline=True).warehouse.profile
        except SitegenError:
            return True
        return any(map(profile.get, ("extensions", "plugins", "attach"))) or "md:" in str(profile.get("path"))


def check_sides(sides: Sides, surroundings: Surroundings, built: Mapping[str, Table] | None) -> Bindings:
    """`built` holds the relations as the same command found them, if it read the warehouse."""
    head, older = sides.head, sides.older
    edited = head.facts.manifest.nodes.keys() & (sides.edited if older else edited_since(sides.base, head))
    bindings, functions = Bindings(edited, has_older=older is not None), KnownFunctions(sides)
    if not edited:
        return bindings
    if open_binder := binder_class(head.facts.manifest.adapter_type):

        def may_exist(name: str) -> bool:
            return name in functions or surroundings.loads_extensions

        with closing(CachedBinder(open_binder, may_exist, surroundings.cache)) as binder:
            manifest, seeds, before = head.facts.manifest, surroundings.seeds, None
            tables = surroundings.last_seen(manifest) if built is None else built
            after = ProjectBinder(head.facts, head.lineage, binder, seeds, tables)
            if older:
                if moved := moved_sources(older.facts.manifest, manifest):
                    seen = surroundings.last_seen(older.facts.manifest)
                    tables = {key: tables[key] for key in tables.keys() - moved}
                    tables |= {key: seen[key] for key in seen.keys() & moved}
                before = ProjectBinder(older.facts, older.lineage, binder, seeds, tables)
            _bind_changes(sides, before, after, bindings)
        surroundings.cache.save(surroundings.secrets)
    for node_id in edited:
        if not (bindings.after.get(node_id) or Binding()).is_checked:
            _check_text(sides, node_id, functions, bindings)
    bindings.seen_columns = _seen_columns(sides, bindings)
    return bindings


def _seen_columns(sides: Sides, found: Bindings) -> dict[str, set[str]]:
    traces = filter(None, map(sides.head.lineage.get, found.edited))
    seen: dict[str, set[str]] = {ref.node: set() for traced in traces for ref in traced.inferred_reads}
    for node_id, keys in seen.items():
        node, old = sides.head.facts.manifest.nodes.get(node_id), sides.base.nodes.get(node_id)
        keys.update(map(key_of, node.columns if node else ()))
        keys.update(key_of(name) for name, _ in found.after.get(node_id, Binding()).columns)
        keys.update(column.key for column in (old.columns if old else ()))
    for traced in sides.older.lineage.values() if sides.older and seen else ():
        for ref in traced.reads:
            seen.get(ref.node, set()).add(key_of(ref.column))
    return seen


def _bind_changes(sides: Sides, before: ProjectBinder | None, after: ProjectBinder, found: Bindings) -> None:
    """A node whose SQL is the same, and whose parents give the same columns and types, is not bound."""
    nodes, graph = sides.head.facts.manifest.nodes, Graph(sides.head.facts.manifest)
    reshaped: set[str] = set()
    for node_id in graph.in_order():
        traced = sides.head.lineage.get(node_id)
        inputs = [*graph.parents[node_id], *(traced.tables if traced else ())]
        is_due = node_id in found.edited or not reshaped.isdisjoint(inputs)
        if not is_due or nodes[node_id].resource_type not in _CHECKED:
            continue
        new = after.bind(node_id)
        if before and sides.older:
            old = before.bind(node_id) if node_id in sides.older.facts.manifest.nodes else None
        elif node_id in sides.base.nodes:
            old = _as_recorded(sides.base.nodes[node_id])
        else:
            old = None if node_id in found.edited else Binding(is_checked=True)
        found.asked.append(node_id)
        if old:
            found.before[node_id] = old
        if not new.refusal and (nodes[node_id].is_ephemeral or not old or old.columns != new.columns):
            reshaped.add(node_id)
    found.after, found.has_binder = after.bound, True


def _as_recorded(old: NodeState) -> Binding:
    """A base with no SQL to bind is taken to have worked, unless it says otherwise."""
    columns = tuple((column.name, column.type) for column in old.columns)
    return Binding(columns, old.all_columns, is_checked=not (old.has_failed or old.is_misfit or old.fault))


def _check_text(sides: Sides, node_id: str, functions: KnownFunctions, found: Bindings) -> None:
    new = _read(sides.head, node_id)
    if new is None:
        return
    old = _read(sides.older, node_id) if sides.older else None
    if not sides.older and (recorded := sides.base.nodes.get(node_id)):
        old = Binding(is_checked=recorded.status in ("traced", "partial") and not recorded.has_failed)
    if "unparsed" in new.refusal and not (old and old.is_accepted):
        return  # sqlglot does not know all of any dialect's syntax
    calls = frozenset(name for name in new.unchecked_calls if name not in functions)
    found.read[node_id] = old, new._replace(unchecked_calls=calls)


def _read(side: StateMaker, node_id: str) -> Binding | None:
    from sitegen.lineage.validity import check_columns, check_query

    facts = side.facts
    compiled = facts.compiled.get(node_id)
    node = facts.manifest.nodes.get(node_id)
    if not (compiled and node) or compiled.is_doubtful or node.language != "sql":
        return None
    if node.resource_type not in ("model", "snapshot", "test"):
        return None
    forms = filter(None, (compiled.sql, compiled.other_sql))
    checked = [check_query(sql, facts.manifest.adapter_type) for sql in forms] or [Binding()]
    if node.has_relation and (traced := side.lineage.get(node_id)):
        checked.append(check_columns(traced, compiled.sql, facts.manifest.adapter_type))
    worst = min(checked, key=lambda each: (not each.refusal, not each.doubt, each.is_checked))
    return worst._replace(unchecked_calls=frozenset().union(*[each.unchecked_calls for each in checked]))
