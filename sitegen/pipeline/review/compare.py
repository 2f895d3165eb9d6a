"""Comparing the working tree, or dbt's artifacts, with a base."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sitegen.cache import Cache
from sitegen.catalog.assemble import assemble
from sitegen.catalog.diff.baseline import Baseline, Origin
from sitegen.catalog.diff.builds import Built
from sitegen.catalog.diff.built_tables import with_base_columns
from sitegen.catalog.diff.compare import Sides, compare
from sitegen.catalog.diff.edits import edited_between
from sitegen.catalog.diff.report import Report
from sitegen.catalog.diff.scope import Scope, narrowed
from sitegen.catalog.diff.states import StateMaker
from sitegen.errors import SitegenError
from sitegen.git import Git
from sitegen.lineage.edges import NodeLineage
from sitegen.lineage.project import trace_project
from sitegen.manifest.dbt_reader import read_artifacts
from sitegen.manifest.facts import Facts
from sitegen.manifest.graph import Graph
from sitegen.parallel import Workers
from sitegen.phrases import phrase
from sitegen.pipeline.last_seen import last_seen_tables
from sitegen.pipeline.offline import offline_facts, parse_offline
from sitegen.pipeline.options import Options
from sitegen.pipeline.packages import with_packages
from sitegen.pipeline.parse import open_project
from sitegen.pipeline.paths import Paths, resolve_paths
from sitegen.pipeline.review.binding import Surroundings, check_sides
from sitegen.pipeline.review.find_base import Base
from sitegen.pipeline.review.git_base import compile_both, compile_commit
from sitegen.pipeline.review.seed_types import SeedTypes
from sitegen.pipeline.trace import Tracer, load_tracer
from sitegen.progress import Progress

_CODE = (".sql", ".yml", ".yaml", ".md", ".py")
_NO_PROJECT = Baseline(project="", origin="offline")


class Comparison(NamedTuple):
    report: Report
    base: Baseline
    head: StateMaker


class ReadSides(NamedTuple):
    """Both sides, compiled and traced. They no longer need the base's files."""

    label: str
    sides: Sides
    surroundings: Surroundings
    notes: Sequence[str] = ()

    def compared(self, facts: Facts | None = None, built: Built | None = None) -> Comparison:
        """`facts` and `built` hold what the same command found in the warehouse."""
        bindings = check_sides(self.sides, self.surroundings, facts.tables if facts else None)
        report = compare(self.sides, bindings, self.label, built)
        report.notes += self.notes
        return Comparison(report, self.sides.base, self.sides.head)

    def at_or_below_edits(self, node_ids: Collection[str]) -> set[str]:
        """Those that a commit has too."""
        if not (node_ids and self.sides.older):
            return set()
        old, new = self.sides.older.facts.manifest, self.sides.head.facts.manifest
        edited = new.nodes.keys() & self.sides.edited
        return (edited | Graph(new).descendants(edited)).intersection(node_ids, old.nodes)


@dataclass(frozen=True)
class Comparer:
    """Writes nothing but its caches, and opens none of the project's databases."""

    base: Base
    progress: Progress
    workers: Workers
    pii_markers: Sequence[str] = ()
    describes_all: bool = False  # the nodes that no change reaches, too

    def with_working_tree(self, paths: Paths, options: Options) -> Comparison:
        return self.read_working_tree(paths, options).compared()

    def read_working_tree(self, paths: Paths, options: Options) -> ReadSides:
        stored, options = self.base.stored, _whole_project(options)
        if stored and stored.target and not options.target:
            options = _under_target(paths, options, stored.target)
        with with_packages(paths, replace(options, keep_unlinked=True), self.progress) as options:
            surroundings = Surroundings(project=(paths, options))
            if self.base.commit:
                return self._read_commit(paths, options, surroundings)
            traces = paths.cache_if_kept("diff-lineage")
            if traces.is_empty:
                self.workers.start_for("trace", len(stored.nodes) if stored else 0)
                self.workers.preload([load_tracer])
            parsed = parse_offline(paths, options)
            facts = offline_facts(parsed, last_seen_tables(paths, parsed.manifest, stored) if stored else {})
            read = self._read(facts, "offline", options, surroundings, traces)
            traces.save(parsed.secrets)
            return read

    def read_alone(self, paths: Paths, options: Options) -> ReadSides:
        """The working tree as its own base, for a comparison of data alone."""
        with with_packages(
            paths, replace(_whole_project(options), keep_unlinked=True), self.progress
        ) as options:
            head = self._state(offline_facts(parse_offline(paths, options), {}), "offline", Cache())
        return ReadSides(self.base.label, Sides(head.baseline(), head, head), Surroundings())

    def with_facts(self, facts: Facts, origin: Origin, options: Options) -> Comparison:
        return self._read(facts, origin, options, Surroundings(), Cache()).compared()

    def baseline(self, options: Options, traces: Cache) -> Baseline:
        if self.base.stored:
            return self.base.stored
        if self.base.artifacts:
            return self._state(read_artifacts(self.base.artifacts), "artifacts", traces).baseline()
        options = _whole_project(options)
        then = compile_commit(self.base, resolve_paths(options), options, self.progress)
        return self._state(then, "offline", traces).baseline() if then else _NO_PROJECT

    def _read(
        self, facts: Facts, origin: Origin, options: Options, surroundings: Surroundings, traces: Cache
    ) -> ReadSides:
        old = self.baseline(options, traces)
        if origin == "offline" or facts.tables is None:
            facts = with_base_columns(facts, old)
        seeds = SeedTypes(facts.manifest) if origin == "offline" else None
        sides = Sides(old, None, self._state(facts, origin, traces))
        return ReadSides(self.base.label, sides, replace(surroundings, seeds=seeds))

    def _read_commit(self, paths: Paths, options: Options, surroundings: Surroundings) -> ReadSides:
        base, git = self.base, Git(paths.root)
        both = compile_both(base, paths, options, self.progress, self.workers)
        changed = git.attempt(
            "diff", "--name-only", "--no-renames", "--relative", "-z", str(base.commit), "--"
        )
        files = [name for name in (changed or "").split("\0") if name and not name.endswith(_CODE)]
        traces, bindings = map(paths.cache_if_kept, ("commit-lineage", "commit-bindings"))
        for each in (traces, bindings) if both.was_cached else ():
            each.keep_all()  # the next edit may need what this one does not
        if both.then:
            sides = self._changed_parts(both.then, both.now, files, traces)
        else:
            sides = Sides(_NO_PROJECT, None, self._state(both.now, "offline", traces))
        traces.save(both.secrets)
        is_ahead = git.attempt("merge-base", "HEAD", str(base.commit)) not in (None, base.commit)
        notes = [phrase("base_is_ahead", base=base.label)] if is_ahead else []
        surroundings = replace(surroundings, seeds=both.seeds, cache=bindings, secrets=both.secrets)
        return ReadSides(base.label, sides, surroundings, notes)

    def _changed_parts(self, then: Facts, now: Facts, changed_files: list[str], traces: Cache) -> Sides:
        edited = edited_between(then, now)
        scope = Scope(then, now, edited, changed_files)
        lineages = [self._trace(narrowed(facts, scope.traced), traces) for facts in (then, now)]
        described = None if self.describes_all else scope.described(lineages[1])
        older, head = (
            StateMaker(part, lineage, assemble(part, lineage, self.pii_markers), "offline")
            for facts, lineage in zip((then, now), lineages, strict=True)
            for part in [facts if described is None else narrowed(facts, described)]
        )
        return Sides(older.baseline(), older, head, changed_files, frozenset(edited), (then, now))

    def _state(self, facts: Facts, origin: Origin, traces: Cache) -> StateMaker:
        lineage = self._trace(facts, traces)
        return StateMaker(facts, lineage, assemble(facts, lineage, self.pii_markers), origin)

    def _trace(self, facts: Facts, traces: Cache) -> dict[str, NodeLineage]:
        """What the two sides share is traced once."""
        return trace_project(facts, Tracer(traces, self.workers).trace_all)


def _whole_project(options: Options) -> Options:
    """Which nodes a run selects, and where it defers the others, is no difference between two states."""
    return replace(options, select=(), exclude=(), selector=None, state=None, defer=False, defer_state=None)


def _under_target(paths: Paths, options: Options, target: str) -> Options:
    """The target that the base was made with, if the profile here has it."""
    try:
        open_project(paths, replace(options, target=target), offline=True)
    except SitegenError:
        return options
    return replace(options, target=target)
