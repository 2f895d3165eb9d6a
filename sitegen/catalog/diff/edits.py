"""Which nodes and tests differ between the two sides."""

from msgspec.structs import replace

from sitegen.catalog.diff.baseline import Baseline, NodeState
from sitegen.catalog.diff.build_inputs import BuildInputs
from sitegen.catalog.diff.states import StateMaker, test_state
from sitegen.manifest.details import NodeDetails
from sitegen.manifest.facts import Facts
from sitegen.manifest.nodes import Node


def edited_between(before: Facts, after: Facts) -> set[str]:
    """Return the nodes and tests that differ, or that only one of two offline compiles has."""
    old, new = before.manifest.nodes, after.manifest.nodes
    return BuildInputs(before.manifest, after.manifest).nodes_with_edited_vars() | {
        key
        for key in old.keys() | new.keys()
        if before.compiled.get(key) != after.compiled.get(key)
        or (old.get(key) != new.get(key) and _differ(old.get(key), new.get(key)))
    }


def edited_since(base: Baseline, head: StateMaker) -> set[str]:
    """The same for a base of which only digests are left. It does not show that a test was edited."""
    edited = set()
    for key, entry in head.catalog.entries.items():
        old = base.nodes.get(key)
        if old is None or _may_bind_differently(old, head.state(key)):
            edited.add(key)
        if not (entry.hidden or (old and old.hidden)):
            edited.update(test.id for test in entry.tests if not old or test_state(test) not in old.tests)
    return edited


def _may_bind_differently(old: NodeState, new: NodeState) -> bool:
    def declared(state: NodeState) -> object:
        if state.type in ("source", "semantic_model"):
            return state.columns
        contract = [(each.key, each.declared_type) for each in state.columns if state.promise == "contract"]
        return state.code, state.settings.get("column_types"), contract

    has_other_sql = bool(old.renders) and set(old.renders).isdisjoint(new.renders)
    return has_other_sql or declared(old) != declared(new)


def _differ(old: Node | None, new: Node | None) -> bool:
    return not (old and new) or list(old.columns) != list(new.columns) or _comparable(old) != _comparable(new)


def _comparable(node: Node) -> Node:
    """Without what no finding rests on: where it is written, and what its descriptions say."""
    is_seed = node.resource_type == "seed"  # it holds its project's folder, which differs between the sides
    return replace(
        node,
        line=0,
        patch_line=0,
        description=_presence(node.description),
        source_description=_presence(node.source_description),
        columns={
            name: replace(column, line=0, description=_presence(column.description))
            for name, column in node.columns.items()
        },
        details=NodeDetails(node.details | {"root_path": ""}) if is_seed else node.details,
    )


def _presence(description: str) -> str:
    return "described" if description.strip() else ""
