"""The tree of the columns that a column is computed from."""

from collections.abc import Mapping

from msgspec import Struct

from sitegen.lineage.edges import ColumnLineage, ColumnRef, NodeLineage, column_key


class Step(Struct, frozen=True, gc=False):
    """A line of the tree of a column's inputs."""

    column: ColumnRef
    depth: int
    lineage: ColumnLineage | None  # None at a source or seed, and where the inputs are unknown
    is_repeat: bool = False  # its inputs are listed under an earlier step


def upstream(lineage: Mapping[str, NodeLineage], *columns: ColumnRef) -> list[Step]:
    """List each column and then the tree of its inputs, in reading order. No branch is expanded twice."""
    steps: list[Step] = []
    expanded: set[ColumnRef] = set()
    waiting = [(column, 0) for column in reversed(columns)]
    while waiting:
        current, depth = waiting.pop()
        key, found = column_key(current.node, current.column), _find(lineage, current)
        steps.append(Step(current, depth, found, is_repeat=key in expanded))
        if found and found.inputs and key not in expanded:
            expanded.add(key)
            waiting += [(source, depth + 1) for source in reversed(found.inputs)]
    return steps


def _find(lineage: Mapping[str, NodeLineage], ref: ColumnRef) -> ColumnLineage | None:
    columns = lineage[ref.node].columns if ref.node in lineage else {}
    folded = (column for name, column in columns.items() if name.lower() == ref.column.lower())
    return columns.get(ref.column) or next(folded, None)
