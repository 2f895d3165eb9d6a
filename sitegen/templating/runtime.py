"""What templates can reach once a project is parsed: its nodes, the database and the selection."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from sitegen.manifest import dbt_shapes
from sitegen.manifest.lookup import NodeIndex
from sitegen.manifest.nodes import Manifest, Node
from sitegen.manifest.results import TableColumn
from sitegen.manifest.typed_mapping import JsonObject
from sitegen.templating.invocation import Invocation
from sitegen.warehouse.database import Database
from sitegen.warehouse.relation import Relation


class Reader(Protocol):
    read_environment: bool
    read_rows: bool


class InferredColumns(NamedTuple):
    columns: list[TableColumn]  # a type is empty where it is not known
    is_complete: bool


@dataclass(kw_only=True)
class Runtime:
    invocation: Invocation
    manifest: Manifest
    database: Database
    selected: list[str] = field(default_factory=list)
    deferred: Mapping[str, Node] = field(default_factory=dict)  # unselected nodes as `--state` has them

    # Set only while compiling to describe. It gives None for a node that should be taken as missing.
    infer: Callable[[Node], InferredColumns | None] = lambda node: None
    # What each node's templates have read besides its code; see `runner/evidence.py`.
    reads: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    graph_readers: defaultdict[str, list[Reader]] = field(default_factory=lambda: defaultdict(list))
    _relations: dict[str, Relation] = field(default_factory=dict)

    def relation_of(self, node: Node) -> Relation:
        """Return the node's relation. It is cached, since many nodes may refer to one."""
        if node.unique_id not in self._relations:
            self._relations[node.unique_id] = self.invocation.warehouse.relation_of(node)
        return self._relations[node.unique_id]

    @cached_property
    def nodes_by_alias(self) -> Mapping[str, list[Node]]:
        """Every node that has a relation, sources included, by its unquoted and case-folded alias."""
        found: dict[str, list[Node]] = {}
        for node in self.manifest.nodes.values():
            if node.has_relation:
                found.setdefault(node.alias.strip('"`').casefold(), []).append(node)
        return found

    def node_at(self, relation: Relation) -> Node | None:
        name = self.invocation.warehouse.stored_name
        nodes = self.nodes_by_alias.get((relation.identifier or "").strip('"`').casefold(), ())
        wanted = [part.casefold() for part in name(relation)]
        found = [
            node for node in nodes if [part.casefold() for part in name(self.relation_of(node))] == wanted
        ]
        return min(found, key=lambda node: node.resource_type == "source", default=None)

    @cached_property
    def index(self) -> NodeIndex:
        return self.invocation.index_of(self.manifest.nodes.values())

    @cached_property
    def has_private_properties(self) -> bool:
        return any(node.environment_keys for node in self.manifest.nodes.values())

    @cached_property
    def graph(self) -> dict[str, JsonObject]:
        """The `graph` of templates. It is a deep copy, since they may change it."""
        return self._new_graph()

    @cached_property
    def graph_as_parsed(self) -> dict[str, JsonObject]:
        return self._new_graph()

    def forget_graph(self) -> None:
        """The next template gets it as it was parsed."""
        vars(self).pop("graph", None)
        self.graph_readers.clear()

    def _new_graph(self) -> dict[str, JsonObject]:
        sections: dict[str, JsonObject] = {name: {} for name in ("nodes", *dbt_shapes.SECTIONS.values())}
        for node_id, node in self.manifest.nodes.items():
            sections[dbt_shapes.section_of(node)][node_id] = copied(dbt_shapes.node_json(node))
        sections["groups"] = {
            key: copied(dbt_shapes.group_json(group)) for key, group in self.manifest.groups.items()
        }
        return sections


def copied(value: object) -> Any:
    """Deep-copy dicts and lists, for a value that is given to a template, which may change it."""
    if isinstance(value, dict):
        return {key: copied(item) for key, item in value.items()}
    return [copied(item) for item in value] if isinstance(value, list) else value
