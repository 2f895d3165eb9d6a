"""One side of a comparison of data: building it if that is allowed, testing it, and finding its rows."""

import re
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from sitegen.catalog.data_diff.report import Obstacle
from sitegen.catalog.diff.jinja_source import SourceCode, hooks_of
from sitegen.manifest.facts import Facts
from sitegen.manifest.graph import Graph, children_of, reachable
from sitegen.manifest.history.records import History
from sitegen.manifest.history.standing import evidence_about, last_change, results_by_node
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Result
from sitegen.pipeline.parse import ParsedProject
from sitegen.pipeline.review.data_scope import edges_of, holds_rows
from sitegen.pipeline.select import runnable
from sitegen.runner.inspection import describe_tables
from sitegen.runner.repeating import is_rebuilt_whole
from sitegen.runner.row_diff.compare import Rows, has_rows
from sitegen.runner.runner import Runner
from sitegen.templating.runtime import Runtime
from sitegen.warehouse.base import SideBySide
from sitegen.warehouse.connection import REFUSED_IN_A_TRIAL, DatabaseError, PartlyDescribed
from sitegen.warehouse.relation import Relation
from sitegen.warehouse.session import Session

_VARYING_JINJA = re.compile(r"\bmodules\b|\|\s*random\b")


@dataclass(kw_only=True)
class Seen:
    facts: Facts
    results: dict[str, Result] = field(default_factory=dict)
    rows: dict[str, Rows] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)  # of the models that failed to build, or to be read
    obstacles: dict[str, Obstacle] = field(default_factory=dict)
    starved: set[str] = field(default_factory=set)  # edited models with an empty input
    varying: set[str] = field(default_factory=set)  # built nodes that could come out otherwise another time
    unverified: set[str] = field(default_factory=set)
    rows_written: dict[str, int | None] = field(default_factory=dict)  # by the last build, if not by this


def is_refusal(result: Result) -> bool:
    return REFUSED_IN_A_TRIAL in (result.message or "")


class Look:
    def __init__(self, parsed: ParsedProject, runtime: Runtime, history: History) -> None:
        self._invocation, self._manifest, self._nodes = (
            parsed.invocation,
            parsed.manifest,
            parsed.manifest.nodes,
        )
        self._database, self._runner = runtime.database, Runner(runtime, both_renders=True)
        self._parents, self._graph = edges_of(parsed.manifest), Graph(parsed.manifest)
        self._inlined_parents = {
            key: parents if self._nodes[key].is_ephemeral else []
            for key, parents in self._graph.parents.items()
        }
        self._built = {key: last_change(each) for key, each in results_by_node(history).items()}
        facts = Facts(manifest=parsed.manifest, generated_at=time.time(), history=history)
        facts.compiled, self.seen = self._runner.compiler.compiled, Seen(facts=facts)
        self._describe()

    def build(self, models: set[str], tests: set[str], afresh: set[str], trusts_stored: bool) -> None:
        """In a trial. Other parents are read as they are stored, unless they are missing or out of date."""
        afresh = (afresh | models) & self._parents.keys()
        afresh |= reachable(children_of(self._parents), afresh)
        needed, waiting = set(models), [*models, *tests]
        for key in waiting:
            for parent in self._parents.get(key) or self._graph.parents[key]:
                if parent in needed:
                    continue
                if self._must_build(parent, afresh, trusts_stored):
                    needed.add(parent)
                    waiting.append(parent)
                elif not self._built.get(parent):
                    self.seen.unverified.add(parent)
        nodes = [
            node for key, node in self._nodes.items() if key in needed and node.resource_type != "source"
        ]
        self._start_from_nothing(nodes)
        self._run([*nodes, *(self._nodes[key] for key in sorted(tests))], with_hooks=True)
        self._describe()
        for key in models:
            self._note_outcome(key)

    def read(
        self, models: set[str], tests: set[str], edited: set[str], missing: Obstacle, other: Obstacle
    ) -> None:
        """Takes the relations as they stand. `missing` and `other` are this side's obstacles."""
        for key in models:
            built = self._built.get(key)
            if key not in self._tables and key not in self.seen.errors:
                self.seen.obstacles[key] = missing
            elif key in edited and not built:
                self.seen.unverified.add(key)
            elif key in edited and self._is_out_of_date(key):
                self.seen.obstacles[key] = other
            if not is_rebuilt_whole(self._nodes[key], self._invocation) and key in edited:
                self.seen.rows_written[key] = built.rows_affected if built else None
        data_tests = (self._nodes[key] for key in sorted(tests) if self._nodes[key].resource_type == "test")
        self._run([test for test in data_tests if not self._lacks_input(test.unique_id)], with_hooks=False)

    def note_unfinished_builds(self, models: set[str]) -> None:
        """A model whose build failed, or that was not built after its parents, still has its old rows."""
        evidence = [result for result in evidence_about(self.seen.facts.history, "") if result.is_build]
        last = {result.unique_id: result for result in evidence}
        built_at = {r.unique_id: place for place, r in enumerate(evidence) if r.may_have_changed_rows}
        newest: dict[str, int] = {}  # the last build of a compared model at or above each node
        for key in self._graph.in_order():
            above = max((newest[parent] for parent in self._graph.parents[key]), default=-1)
            newest[key] = max(above, built_at.get(key, -1) if key in models else -1)
            if key not in models:
                continue
            result, node = last.get(key), self._nodes[key]
            if result and result.failed and result.fingerprint == node.fingerprint:
                self.seen.obstacles.pop(key, None)
                self.seen.errors[key] = result.message or ""
                self.seen.results[key] = result
            elif result and result.status == "skipped":
                self.seen.obstacles.setdefault(key, "skipped")
            elif built_at.get(key, -1) < above and node.materialized != "view":
                self.seen.obstacles.setdefault(key, "behind")

    def finish(
        self,
        models: set[str],
        edited: set[str],
        keep: Callable[[Session, Relation], Relation],
        compiles_all: bool,
    ) -> Seen:
        """`keep` gives the name under which a relation's rows will be compared."""
        seen = self.seen
        with self._database.session() as session:
            for key in sorted(models - seen.errors.keys() - seen.obstacles.keys()):
                try:
                    seen.rows[key] = Rows(keep(session, self._relation(key)), self._nodes[key].config)
                except DatabaseError as error:  # a view fails only when it is read
                    seen.errors[key] = str(error)
            seen.starved = self._starved(session, edited & seen.rows.keys())
        seen.results = {
            k: r for k, r in seen.results.items() if not (r.status == "error" and self._lacks_input(k))
        }
        wanted = self._nodes.keys() if compiles_all else models | reachable(self._parents, models)
        rest = [n for n in self._manifest.of_type("model", "snapshot") if n.unique_id in wanted]
        list(
            self._runner.compile([n for n in rest if n.unique_id not in seen.facts.compiled], may_write=False)
        )
        return seen

    def note_what_may_vary(self, trials: SideBySide) -> None:
        source, compiled = SourceCode(self._manifest), self.seen.facts.compiled
        code = {}
        for key in self.seen.results:
            node = self._nodes[key]
            hooks = [text for hook in hooks_of(node).values() for text in source.with_macros(hook)]
            written = "\n".join([*source.of(node), *source.materialization(node), *hooks])
            if node.language != "sql" or _VARYING_JINJA.search(written):
                self.seen.varying.add(key)
            elif node.resource_type != "test":
                code[key] = f"{compiled[key].sql if key in compiled else ''}\n{written}"
        with self._database.session() as session:
            self.seen.varying |= trials.may_vary(session, code)

    @property
    def _tables(self) -> Collection[str]:
        return self.seen.facts.tables or ()

    def _describe(self) -> None:
        with self._database.session() as session:
            try:
                self.seen.facts.tables = describe_tables(session, self._manifest)
            except PartlyDescribed as partly:
                self.seen.facts.tables = partly.tables
                self.seen.errors |= dict.fromkeys(partly.unknown, partly.cause)

    def _relation(self, node_id: str) -> Relation:
        return self._runner.runtime.relation_of(self._nodes[node_id])

    def _is_out_of_date(self, node_id: str) -> bool:
        built = self._built.get(node_id)
        return bool(built and (built.fingerprint != self._nodes[node_id].fingerprint or built.has_fewer_rows))

    def _must_build(self, node_id: str, afresh: set[str], trusts_stored: bool) -> bool:
        node = self._nodes[node_id]
        if not holds_rows(node) or node_id in afresh or node_id not in self._tables:
            return True
        is_doubtful = self._is_out_of_date(node_id) or not (trusts_stored or self._built.get(node_id))
        return is_doubtful and node.resource_type != "snapshot"  # whose history cannot be built again

    def _start_from_nothing(self, nodes: Iterable[Node]) -> None:
        """Drops each table that a build would add to, which `full_refresh: false` cannot overrule."""
        adding = {n.unique_id for n in nodes if holds_rows(n) and not is_rebuilt_whole(n, self._invocation)}
        with self._database.session() as session:
            for key in filter(adding.__contains__, reversed(self._graph.in_order())):
                if stored := self._database.find(session, self._relation(key)):
                    try:
                        session.execute(session.warehouse.drop_sql(stored))
                    except DatabaseError:
                        self.seen.rows_written[key] = None
            self._database.forget_all()

    def _run(self, nodes: list[Node], with_hooks: bool) -> None:
        results = self._runner.build(runnable(nodes), tests_block=False, with_hooks=with_hooks)
        self.seen.results = {result.unique_id: result for result in results}

    def _note_outcome(self, node_id: str) -> None:
        result = self.seen.results.get(node_id)
        if not result or not (result.failed or result.status == "success"):
            self.seen.obstacles[node_id] = "skipped"
        elif result.failed and self._lacks_input(node_id):
            self.seen.obstacles[node_id] = "missing_input"
        elif result.failed and is_refusal(result):
            self.seen.obstacles[node_id] = "refused"
        elif result.failed:
            self.seen.errors[node_id] = result.message or ""

    def _inputs(self, node_id: str) -> list[str]:
        """The nearest relations above a node."""
        above = {*self._graph.parents[node_id]}
        above |= reachable(self._inlined_parents, above)
        return [
            key for key in above if holds_rows(self._nodes[key]) or self._nodes[key].resource_type == "source"
        ]

    def _lacks_input(self, node_id: str) -> bool:
        return any(key not in self._tables for key in self._inputs(node_id))

    def _starved(self, session: Session, models: set[str]) -> set[str]:
        """Those with an empty input, or with no row in any source or seed above them."""

        @cache
        def is_empty(key: str) -> bool:
            with suppress(DatabaseError):
                rows = Rows(self._relation(key), self._nodes[key].config)
                return key in self._tables and not has_rows(session, rows)
            return False

        unfed = {key for key in models if self._graph.parents[key]}
        for root in sorted(key for key in self._graph.ancestors(models) if not self._graph.parents[key]):
            below = unfed and unfed & self._graph.descendants([root])
            if below and not is_empty(root):
                unfed -= below
        return unfed | {key for key in models if any(map(is_empty, self._inputs(key)))}
