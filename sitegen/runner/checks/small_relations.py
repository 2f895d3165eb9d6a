"""Knowing which relations are small, so that the tests of several can share one query."""

from collections.abc import Iterable

from sitegen.manifest.results import Result
from sitegen.runner.inspection import row_count
from sitegen.templating.runtime import Runtime
from sitegen.warehouse.base import SMALL_TABLE_ROWS


class SmallRelations:
    """The ids of the nodes with at most SMALL_TABLE_ROWS rows, where that is known without counting."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._small_before: set[tuple[str, ...]] = set()  # stored names, read before the run
        self._built: dict[str, bool] = {}  # whether each node that this run built is small

    def look(self) -> None:
        """Ask the warehouse which tables are small now."""
        with self._runtime.database.session() as session:
            self._small_before = session.warehouse.small_tables(session)

    def note(self, results: Iterable[Result]) -> None:
        """Record the sizes of tables that have just been built."""
        for result in results:
            node = self._runtime.manifest.nodes[result.unique_id]
            if (rows := row_count(node, result)) is not None:
                self._built[node.unique_id] = rows <= SMALL_TABLE_ROWS

    def __contains__(self, node_id: str) -> bool:
        """A view is small if it reads only small tables."""
        node = self._runtime.manifest.nodes[node_id]
        tables = node.depends_on.nodes if node.materialized == "view" else [node_id]
        return bool(tables) and all(map(self._is_small_table, tables))

    def _is_small_table(self, node_id: str) -> bool:
        if node_id in self._built:
            return self._built[node_id]
        runtime = self._runtime
        relation = runtime.relation_of(runtime.manifest.nodes[node_id])
        return runtime.invocation.warehouse.stored_name(relation) in self._small_before
