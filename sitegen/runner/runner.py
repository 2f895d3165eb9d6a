"""A run: schemas, the project's hooks, and the selected nodes in order."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from sitegen.manifest.dbt_shapes import node_json
from sitegen.manifest.nodes import REFABLE, TESTS, Node
from sitegen.manifest.results import Compiled, Result
from sitegen.runner.checks.data_tests import can_be_screened
from sitegen.runner.checks.small_relations import SmallRelations
from sitegen.runner.compiler import Compiler
from sitegen.runner.nodes import NodeRunner
from sitegen.runner.scheduling.held_back import held_back
from sitegen.runner.scheduling.ordering import waits_for
from sitegen.runner.scheduling.schedule import Results, Schedule, Task
from sitegen.templating.runtime import Runtime, copied
from sitegen.warehouse.connection import Access


@dataclass
class Runner:
    runtime: Runtime
    both_renders: bool = False  # of incremental models, for lineage
    batches: Mapping[str, Sequence[str]] = field(default_factory=dict)
    _screened: dict[str, str] = field(default_factory=dict)  # simple tests, and what they test

    @cached_property
    def compiler(self) -> Compiler:
        return Compiler(self.runtime)

    @cached_property
    def _nodes(self) -> NodeRunner:
        return NodeRunner(self.compiler, self.both_renders, self.batches)

    @cached_property
    def _small(self) -> SmallRelations:
        return SmallRelations(self.runtime)

    def hooks(self, moment: str) -> list[Node]:
        """Packages' hooks in the order of their names, and the root project's last."""
        root = self.runtime.manifest.project_name
        hooks = [node for node in self.runtime.manifest.of_type("operation") if moment in node.tags]
        return sorted(hooks, key=lambda hook: (hook.package_name == root, hook.package_name))

    def build(self, nodes: Sequence[Node], tests_block: bool, with_hooks: bool = True) -> Results:
        """Yields each result as its node finishes."""
        edges = waits_for(self.runtime.manifest, {node.unique_id for node in nodes}, tests_block)
        held = held_back(self.runtime.manifest, edges, nodes)
        yield from held.values()
        nodes = [node for node in nodes if node.unique_id not in held]
        self._create_schemas(nodes if self.runtime.database.access is Access.WRITE else ())
        started = self._run_hooks("on-run-start", {}) if with_hooks else []
        yield from started
        results: list[Result] = []
        must_start = bool(self.runtime.invocation.flags.skip_nodes_if_on_run_start_fails)
        must_start |= tests_block and any(hook.fault for hook in self.hooks("on-run-start"))
        if must_start and any(result.failed for result in started):
            yield from (_skipped(node, "An on-run-start hook failed.") for node in nodes)
        else:
            tasks = self._tasks(nodes)
            if len(set(self._screened.values())) > 1:
                self._small.look()
            lenient = {
                n.unique_id for n in nodes if n.resource_type == "model" and n.config.on_error == "continue"
            }
            schedule = Schedule(edges, tasks, self._run, self.threads, self._is_light, lenient)
            with closing(self._results(schedule)) as finishing:
                for result in finishing:
                    results.append(result)
                    yield result
        if with_hooks and self.hooks("on-run-end"):
            yield from self._run_hooks("on-run-end", self._summary(results))

    def compile(self, nodes: Collection[Node], may_write: bool) -> Results:
        """Compiling needs no order, and threads only help where it waits on a server."""
        step = self._nodes.compile if may_write else self._nodes.inspect
        by_id = {node.unique_id: node for node in nodes}  # an inline query is not in the manifest

        def work(task: Task) -> list[Result]:
            return [step(by_id[key]) for key in task]

        tasks: list[Task] = [(node.unique_id,) for node in nodes]
        is_connected = self.runtime.database.access is not Access.NONE
        if len(tasks) < 2 or not is_connected or self.runtime.invocation.warehouse.is_local:
            return (result for task in tasks for result in work(task))
        return self._results(Schedule({node.unique_id: [] for node in nodes}, tasks, work, self.threads))

    @property
    def threads(self) -> int:
        return int(self.runtime.invocation.target["threads"])

    def _results(self, schedule: Schedule) -> Results:
        return schedule.results(self.runtime.database.cancel, self.runtime.invocation.flags.fail_fast)

    def _tasks(self, nodes: Iterable[Node]) -> list[Task]:
        """Builds go before tests, as more waits on them."""
        alone: list[Task] = []
        self._screened = {}
        together: dict[str, list[str]] = defaultdict(list)
        for node in sorted(nodes, key=lambda node: node.resource_type in TESTS):
            if can_be_screened(node, self.runtime.invocation):
                self._screened[node.unique_id] = node.depends_on.nodes[0]
                together[node.depends_on.nodes[0]].append(node.unique_id)
            else:
                alone.append((node.unique_id,))
        return alone + [tuple(tests) for tests in together.values()]

    def _is_light(self, task: Task) -> bool:
        return task[0] in self._screened and self._screened[task[0]] in self._small

    def _run(self, task: Task) -> list[Result]:
        results = self._nodes.run(task)
        self._small.note(results)
        return results

    def _create_schemas(self, nodes: Iterable[Node]) -> None:
        invocation, database = self.runtime.invocation, self.runtime.database
        built = {
            (node.database, node.schema): node
            for node in nodes
            if node.resource_type in (*REFABLE, "function")
            or (node.resource_type == "test" and invocation.setting(node, "store_failures"))
        }
        with database.session() as session:
            session.connection  # noqa: B018 (a database that cannot be opened ends the command, not each node)
            for schema in database.missing_schemas(
                session, map(invocation.warehouse.relation_of, built.values())
            ):
                self.compiler.context(next(iter(built.values())), session).call("create_schema", schema)
            session.commit()

    def _run_hooks(self, moment: str, names: Mapping[str, Any]) -> list[Result]:
        results: list[Result] = []
        for hook in self.hooks(moment):
            failed = any(result.failed for result in results)
            results.append(
                _skipped(hook, "An earlier hook failed.") if failed else self._nodes.run_hook(hook, names)
            )
        if results:
            self.runtime.database.forget_all()
        return results

    def _summary(self, results: list[Result]) -> dict[str, Any]:
        """What on-run-end hooks are told."""
        nodes = self.runtime.manifest.nodes
        built = [
            nodes[r.unique_id] for r in results if r.status == "success" and nodes[r.unique_id].is_stored
        ]
        schemas = sorted({(node.database, node.schema) for node in built})
        return {
            "results": [
                _as_dbt_result(result, nodes[result.unique_id], self.compiler.compiled.get(result.unique_id))
                for result in results
            ],
            "database_schemas": schemas,
            "schemas": sorted({schema for _, schema in schemas}),
        }


def _skipped(node: Node, reason: str) -> Result:
    return Result(unique_id=node.unique_id, status="skipped", message=reason, started_at=time.time())


class _Shape(dict[str, Any]):
    """Stands for one of dbt's objects: templates read its keys as attributes."""

    def to_dict(self, **options: Any) -> dict[str, Any]:
        return dict(self)


class _ConfigShape(_Shape):
    def __missing__(self, key: str) -> None:
        """In dbt, a config that the node lacks is none, not undefined."""


def _as_dbt_result(result: Result, node: Node, compiled: Compiled | None) -> _Shape:
    start, end = (
        datetime.fromtimestamp(result.started_at + seconds, UTC).replace(tzinfo=None)
        for seconds in (0, result.seconds)
    )
    timing = [
        _Shape(name="compile", started_at=start, completed_at=start),
        _Shape(name="execute", started_at=start, completed_at=end),
    ]
    code = {"compiled": True, "compiled_code": compiled.sql} if compiled else {}
    config = node.config | {"materialized": "unit"} if node.resource_type == "unit_test" else node.config
    fields: dict[str, Any] = {
        "node": _Shape(copied(node_json(node)) | code, config=_ConfigShape(copied(config))),
        "status": result.status,
        "message": result.message,
        "failures": result.failures,
        "execution_time": result.seconds,
        "thread_id": result.thread,
        "timing": [] if result.status == "skipped" else timing,
        "adapter_response": {"_message": result.message, "rows_affected": result.rows_affected},
    }
    return _Shape(fields)
