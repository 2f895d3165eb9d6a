"""What a result speaks of: the SQL that ran, and the values that its templates read.

SQL that depends on the clock or on the database is never the same twice. For that, the node's fingerprint
and the values read stand in for the text.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property

from sitegen.cache import digest
from sitegen.manifest.dbt_writer import encode
from sitegen.manifest.inputs import Inputs
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Compiled, Result
from sitegen.runner.compiler import Compiler
from sitegen.runner.inspection import row_count
from sitegen.templating.jinja.observed import variable_digest

_DIGEST_LENGTH = 20


class Evidence:
    def __init__(self, compiler: Compiler) -> None:
        self._compiler, self._runtime = compiler, compiler.runtime
        self._nodes = self._runtime.manifest.nodes
        # Cut short, since these digests are published and the locations are not.
        self._attached = digest(encode(self._runtime.invocation.warehouse.attached_locations()))[:4].encode()
        self._value = cache(self._current_value)

    def add_to(self, result: Result) -> None:
        node, runtime = self._nodes[result.unique_id], self._runtime
        result.fingerprint, result.run_id = node.fingerprint, runtime.invocation.id
        if result.status in ("skipped", "no-op"):
            return
        reads = runtime.reads.get(node.unique_id, set()).copy()
        if node.language == "python":
            reads.add(f"properties:{node.unique_id}")
        code = self._compiler.compiled.get(node.unique_id) if node.language == "sql" else None
        result.reads, result.inputs = (
            sorted(reads),
            self._inputs.named_in(node.unique_id, code.sql if code else None),
        )
        repeatable = self._compiler.repeatable.get(node.unique_id)
        sql = repeatable.compiled.sql if repeatable and repeatable.observed.is_the_same_in_every_run else ""
        result.query = self._digest(node, sql, result.reads)
        if result.is_build:
            result.is_view, result.rows = node.is_view, row_count(node, result)
            result.relation = node.relation_name or ""
        elif node.resource_type == "test" and any(read.startswith("deferred:") for read in reads):
            result.scope = "deferred"

    def current_queries(
        self, results: Iterable[Result], compiled: Mapping[str, Compiled]
    ) -> dict[str, set[str]]:
        """For each node, those of the results' queries that it would give now."""
        found: dict[str, set[str]] = {}
        for result in results:
            if (node := self._nodes.get(result.unique_id)) is None:
                continue
            code = compiled.get(node.unique_id)
            texts = [code.sql, "", code.other_sql or ""] if code else [""]
            if not result.query:  # format 1 has only the fingerprint, which covers neither of these
                is_current = not (code and code.read_environment) and "meta" not in node.raw_code
            else:
                is_current = result.run_id == self._runtime.invocation.id or any(
                    self._digest(node, sql, result.reads) == result.query for sql in texts
                )
            if is_current:
                found.setdefault(node.unique_id, set()).add(result.query)
        return found

    @cached_property
    def _inputs(self) -> Inputs:
        return Inputs(self._runtime.manifest)

    def _digest(self, node: Node, sql: str, reads: Sequence[str]) -> str:
        parts = [self._attached, sql.encode(errors="replace")]
        parts += [self._value(read, node.package_name) for read in reads]
        if node.resource_type == "source":
            parts.append(encode([node.loaded_at_field, node.loaded_at_query, node.freshness]))
        return digest(*parts)[:_DIGEST_LENGTH]

    def _current_value(self, read: str, package: str) -> bytes:
        """`read` is what `Context.note_read` recorded."""
        kind, _, name = read.partition(":")
        value: object
        if kind == "env":
            value = variable_digest(name)
        elif kind == "var":
            value = self._runtime.invocation.vars_by_package[package].get(name)
        elif kind == "deferred":
            value = name in self._runtime.deferred and self._runtime.deferred[name].relation_name
        else:
            nodes = self._nodes.values() if kind == "graph" else filter(None, [self._nodes.get(name)])
            value = [each for each in map(_properties, nodes) if each]
        return digest(read.encode(), encode(value)).encode()


def _properties(node: Node) -> list[object]:
    """What a template can read of a node, and its fingerprint leaves out."""
    columns = [(c.name, c.data_type, c.meta, c.tags) for c in node.columns.values()]
    return [node.unique_id, node.meta, node.tags, columns] if node.meta or node.tags or columns else []
