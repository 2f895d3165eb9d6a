"""Which relations are so small that the tests of several are best sent as one query."""

from collections.abc import Iterable

from sitegen.manifest.results import Result
from sitegen.runner.inspection import row_count
from sitegen.templating.invocation import Runtime
from sitegen.warehouse.base import SMALL_TABLE_ROWS


class SmallRelations:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._stored: set[tuple[str, ...]] = set()  # as they were before the run
        self._known: dict[str, bool] = {}

    def look(self) -> None:
        with self._runtime.database.session() as session:
            self._stored = session.warehouse.small_tables(session)

    def note(self, results: Iterable[Result]) -> None:
        for result in results:
            node = self._runtime.manifest.nodes[result.unique_id]
            if (rows := row_count(node, result)) is not None:
                self._known[node.unique_id] = rows <= SMALL_TABLE_ROWS

    def __contains__(self, node_id: str) -> bool:
        """A view counts where all that it reads is a small table."""
        node = self._runtime.manifest.nodes[node_id]
        tables = node.depends_on.nodes if node.materialized == "view" else [node_id]
        return bool(tables) and all(map(self._is_small_table, tables))

    def _is_small_table(self, node_id: str) -> bool:
        if node_id in self._known:
            return self._known[node_id]
        runtime = self._runtime
        relation = runtime.relation_of(runtime.manifest.nodes[node_id])
        return runtime.invocation.warehouse.stored_name(relation) in self._stored
