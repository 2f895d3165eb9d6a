"""Turning each node's `ref` and `source` calls into edges, and refusing a graph that cannot run."""

import re
from graphlib import CycleError, TopologicalSorter

from sitegen.errors import SitegenError, did_you_mean
from sitegen.manifest.nodes import REFABLE, TESTS, Manifest, Node, Ref
from sitegen.project.settings.project import Project
from sitegen.project.yaml_entry import ErrorCollector
from sitegen.templating.invocation import Invocation


class Linker:
    def __init__(
        self, manifest: Manifest, project: Project, invocation: Invocation, collector: ErrorCollector
    ) -> None:
        self.manifest, self.invocation, self.collector = manifest, invocation, collector
        self.packages = project.packages_by_name
        self.enabled = invocation.index_of(manifest.nodes.values())
        self.disabled = invocation.index_of({n.unique_id: n for n in manifest.disabled}.values())
        self.metrics = {node.name: node for node in manifest.of_type("metric")}
        self.measures = {
            measure["name"]: node
            for node in manifest.of_type("semantic_model")
            for measure in node.details.measures
        }
        self.groups = [group.name for group in manifest.groups.values()]

    def link(self) -> None:
        for node in list(self.manifest.nodes.values()):
            with self.collector.at(self._path(node), node.line if node.line > 1 else None):
                if not self._link(node):
                    node.config.enabled = False
                    self.manifest.disabled.append(self.manifest.nodes.pop(node.unique_id))
        self._check_relations_differ()
        self.collector.raise_any()
        self._check_acyclic()

    def _link(self, node: Node) -> bool:
        """Set the node's parents. Return False for a test of a disabled or missing node."""
        parents = [self._source(node, *names) for names in node.sources]
        parents += [self._ref(node, ref) for ref in node.refs]
        found = [parent for parent in parents if parent]
        if len(found) < len(parents) and node.resource_type in TESTS:
            return False
        if node.test_metadata and found:
            is_on_source = node.details.file_key_name.startswith("sources.")
            subject = found[len(node.sources) - 1] if is_on_source else self._subject(node, found)
            node.attached_node, node.group = subject.unique_id, subject.group
        elif node.group and node.group not in self.groups:
            raise SitegenError(
                f"There is no group called '{node.group}'.", hint=did_you_mean(node.group, self.groups)
            )
        for parent in found:
            self._check_access(node, parent)
        if node.resource_type == "semantic_model" and found:
            model = found[0]
            relation = {"alias": model.alias, "schema_name": model.schema, "database": model.database}
            node.details.node_relation = relation | {"relation_name": model.relation_name}
        found += self._semantic_parents(node)
        node.depends_on.nodes = list(dict.fromkeys([*node.depends_on.nodes, *(p.unique_id for p in found)]))
        return True

    @staticmethod
    def _subject(test: Node, parents: list[Node]) -> Node:
        name = test.details.file_key_name.partition(".")[2]
        return next(
            (p for p in reversed(parents) if p.name == name and p.resource_type in REFABLE), parents[-1]
        )

    def _ref(self, node: Node, ref: Ref) -> Node | None:
        return self.enabled.ref(ref, node.package_name) or self._missing(
            node, ref.name, self.disabled.ref(ref, node.package_name), self.enabled.unknown_ref(ref)
        )

    def _source(self, node: Node, source_name: str, table_name: str) -> Node | None:
        return self.enabled.source(source_name, table_name, node.package_name) or self._missing(
            node,
            table_name,
            self.disabled.source(source_name, table_name, node.package_name),
            self.enabled.unknown_source(source_name, table_name),
        )

    def _missing(self, node: Node, name: str, disabled: Node | None, unknown: SitegenError) -> Node | None:
        error = (
            SitegenError(f"'{disabled.display_name}' is disabled, so nothing may depend on it.")
            if disabled
            else unknown
        )
        call = re.search(rf"""\b(ref|source)\s*\([^)]*['"]{re.escape(name)}['"]""", node.raw_code)
        if call:
            error.at(self._path(node), node.raw_code.count("\n", 0, call.end()) + 1, node.raw_code)
            error.line = (error.line or 1) + node.line - 1
        error.at(self._path(node), node.line)
        if node.resource_type not in TESTS:
            if self.invocation.flags.keep_unlinked:
                return None
            raise error
        is_subject = node.details.file_key_name.endswith(f".{name}")  # reported with its YAML entry
        if not disabled and not is_subject:
            error.cause += f" The test {node.name} is left out."
            self.invocation.warnings.warn("NodeNotFoundOrDisabled", error)
        return None

    def _semantic_parents(self, node: Node) -> list[Node]:
        if node.resource_type not in ("exposure", "metric", "saved_query"):
            return []
        params = node.details.type_params
        inputs = filter(
            None, [params.get("numerator"), params.get("denominator"), *params.get("metrics", ())]
        )
        metrics = [each["name"] for each in inputs] + [names[-1] for names in node.details.metrics]
        metrics += node.details.query_params.get("metrics", ())
        measures = [measure["name"] for measure in params.get("input_measures", ())]
        parents = []
        for what, names, known in (("metric", metrics, self.metrics), ("measure", measures, self.measures)):
            for name in names:
                if name not in known:
                    raise SitegenError(f"There is no {what} called '{name}'.", hint=did_you_mean(name, known))
                parents.append(known[name])
        return parents

    def _check_access(self, node: Node, parent: Node) -> None:
        if parent.resource_type != "model" or parent.access == "public":
            return
        is_foreign = parent.package_name != node.package_name
        is_closed = is_foreign and self.packages[parent.package_name].settings.get("restrict-access")
        if parent.access == "private" and (is_closed or not node.group or node.group != parent.group):
            hint = "Put both in one group, or set `access: protected`."
            raise SitegenError(f"'{parent.name}' is private to the group '{parent.group}'.", hint=hint)
        if is_closed:
            raise SitegenError(f"'{parent.name}' is protected: only {parent.package_name} may refer to it.")

    def _check_relations_differ(self) -> None:
        warehouse = self.invocation.warehouse
        owners: dict[tuple[str, ...], Node] = {}
        for node in self.manifest.of_type(*REFABLE):
            first = (
                owners.setdefault(warehouse.stored_name(warehouse.relation_of(node)), node)
                if node.has_relation
                else node
            )
            if first is not node:
                cause = f"'{node.name}' and {self._path(first)} would both be built as {node.relation_name}."
                self.collector.errors.append(
                    SitegenError(cause, self._path(node), hint="Give one an `alias` or a `schema`.")
                )

    def _check_acyclic(self) -> None:
        try:
            parents = {
                key: node.depends_on.nodes
                for key, node in self.manifest.nodes.items()
                if node.resource_type not in TESTS
            }
            TopologicalSorter(parents).prepare()
        except CycleError as error:
            cycle = [self.manifest.nodes[node_id] for node_id in reversed(error.args[1])]
            names = " → ".join(node.name for node in cycle)
            hint = "Remove one of these refs. A model reads its own table with {{ this }}."
            failure = SitegenError(f"These nodes depend on each other in a circle: {names}.", hint=hint)
            line = cycle[0].raw_code.count("\n", 0, max(cycle[0].raw_code.find(cycle[1].name), 0)) + 1
            raise failure.at(self._path(cycle[0]), line + cycle[0].line - 1) from None

    def _path(self, node: Node) -> str:
        return self.packages[node.package_name].prefix + node.original_file_path
