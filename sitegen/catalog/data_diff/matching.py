"""What the project says about which nodes, columns, rows and tests of the two sides belong together."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from sitegen.catalog.diff.baseline import Baseline
from sitegen.catalog.diff.evidence import rename_key
from sitegen.catalog.diff.report import COLUMN_MOVES, NODE_RENAMES, Change, Report
from sitegen.catalog.diff.states import StateMaker
from sitegen.manifest.config import as_list
from sitegen.manifest.nodes import Manifest, Node

_DECLARED_KEYS = ("primary_key", "unique")
_UNIQUENESS_TESTS = (
    "unique",
    "unique_combination_of_columns",
    "expect_column_values_to_be_unique",
    "expect_compound_columns_to_be_unique",
)


def former_ids(report: Report, base: Baseline, head: StateMaker) -> dict[str, str]:
    """The base's id of each renamed node."""
    gone = {rename_key(old): key for key, old in base.nodes.items() if key not in head.catalog.entries}
    renamed = {
        each.node: rename_key(head.state(each.node)) for each in report.changes if each.kind in NODE_RENAMES
    }
    return {node_id: gone[key] for node_id, key in renamed.items() if key in gone}


def column_moves(report: Report, node_id: str, ancestors: set[str]) -> list[Change]:
    """The node's own come last. A move is reported once, and `*` carries it down."""
    moves = [change for change in report.changes if change.kind in COLUMN_MOVES]
    return [change for ids in (ancestors, {node_id}) for change in moves if change.node in ids]


class Keys:
    """The sets of columns that a project declares or tests to be unique."""

    def __init__(self, manifest: Manifest) -> None:
        self._nodes = manifest.nodes
        self._tests: defaultdict[str | None, list[Node]] = defaultdict(list)
        for test in manifest.of_type("test"):
            self._tests[test.attached_node].append(test)

    def of(self, node_id: str) -> list[list[str]]:
        """Best first, in lower case. One that is an expression matches no column, and is passed over."""
        node = self._nodes[node_id]
        primary, unique = (list(_constrained(node, kind)) for kind in _DECLARED_KEYS)
        merged_on = [part for each in as_list(node.config.unique_key) for part in each.split(",")]
        if node.resource_type == "snapshot":
            merged_on = merged_on and [*merged_on, "dbt_valid_from"]
        keys = [*primary, merged_on, *unique, *self._tested(node_id)]
        return [[name.strip(' "`').lower() for name in key] for key in keys if key]

    def _tested(self, node_id: str) -> list[list[str]]:
        found, filled = [], set()
        for test in self._tests[node_id]:
            if generic := test.test_metadata:
                given = generic.kwargs
                names = as_list(
                    given.get("combination_of_columns") or given.get("column_list") or test.column_name
                )
                if generic.name == "not_null":
                    filled.update(names)
                elif generic.name in _UNIQUENESS_TESTS:
                    found.append((bool(test.config.where), names))
        found.sort(key=lambda each: (each[0], not filled.issuperset(each[1])))
        return [names for _, names in found]


def _constrained(node: Node, kind: str) -> Iterator[list[str]]:
    yield from (as_list(each.get("columns")) for each in node.constraints if each.get("type") == kind)
    marked = [
        c.name for c in node.columns.values() if any(each.get("type") == kind for each in c.constraints)
    ]
    yield from [marked] if kind == "primary_key" else ([name] for name in marked)


def former_test(test: Node, base: Manifest, former_node: str, former_names: Mapping[str, str]) -> str | None:
    """The base's id of the test. A generic one gets a new id when its model or column is renamed."""
    if test.unique_id in base.nodes:
        return test.unique_id
    column = (test.column_name or "").lower()
    wanted = (former_node, former_names.get(column, column), _arguments(test))
    same = (
        t
        for t in base.of_type("test")
        if (t.attached_node, (t.column_name or "").lower(), _arguments(t)) == wanted
    )
    return next((each.unique_id for each in same), None) if test.test_metadata else None


def _arguments(test: Node) -> object:
    generic = test.test_metadata
    return generic and (
        generic.name,
        {k: v for k, v in generic.kwargs.items() if k not in ("model", "column_name")},
    )
