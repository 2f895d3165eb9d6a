"""Turning each node's `ref` and `source` calls into edges, and refusing a graph that cannot run."""

import re
from collections.abc import Callable, Collection, Sequence
from difflib import get_close_matches
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from msgspec.structs import replace

from sitegen.errors import SitegenError, did_you_mean
from sitegen.manifest.faults import PARENTS, fault_of
from sitegen.manifest.nodes import REFABLE, TESTS, Manifest, Node, Ref
from sitegen.project.graph import outside
from sitegen.project.settings.project import Project
from sitegen.project.yaml_entry import ErrorCollector
from sitegen.templating.invocation import Invocation


class Linker:
    def __init__(
        self, manifest: Manifest, project: Project, invocation: Invocation, collector: ErrorCollector
    ) -> None:
        self.manifest, self.invocation, self.collector = manifest, invocation, collector
        self.project, self.packages = project, project.packages_by_name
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
        while cycle := self._find_cycle():
            self._break_or_refuse(cycle)

    def _link(self, node: Node) -> bool:
        """Set the node's parents. Return False for a test of a disabled or missing node."""
        parents = [self._source(node, *names) for names in node.sources]
        parents += [self._ref(node, ref) for ref in node.refs]
        called = [self._function(node, names) for names in node.details.functions]
        found = [parent for parent in parents if parent]
        if not (len(found) == len(parents) and all(called)) and node.resource_type in TESTS:
            return False
        if node.resource_type == "unit_test":
            self._check_inputs_have_rows(node)
        if node.test_metadata and found:
            is_on_source = node.details.file_key_name.startswith("sources.")
            subject = found[len(node.sources) - 1] if is_on_source else self._subject(node, found)
            node.attached_node, node.group = subject.unique_id, subject.group
        elif node.group and node.group not in self.groups:
            raise SitegenError(
                f"There is no group called '{node.group}'.", hint=did_you_mean(node.group, self.groups)
            )
        for parent in found if not (node.fault and node.fault.unknown) else ():
            self._check_access(node, parent)
        if node.resource_type == "semantic_model" and found:
            model = found[0]
            relation = {"alias": model.alias, "schema_name": model.schema, "database": model.database}
            node.details.node_relation = relation | {"relation_name": model.relation_name}
        found += [*self._semantic_parents(node), *filter(None, called)]
        node.depends_on.nodes = list(dict.fromkeys([*node.depends_on.nodes, *(p.unique_id for p in found)]))
        return True

    def _check_inputs_have_rows(self, test: Node) -> None:
        """Only a seed has rows of its own. Any other input would silently be empty."""
        for given in test.details.given if not test.fault else ():
            names = re.findall(r"""['"](.+?)['"]""", given["input"])
            if given["rows"] is None and not any(
                seed.name in names for seed in self.manifest.of_type("seed")
            ):
                cause = f"The input {given['input']} has no `rows`, and is not a seed."
                raise SitegenError(cause, hint="For an empty input, write `rows: []`.")

    @staticmethod
    def _subject(test: Node, parents: list[Node]) -> Node:
        name = test.details.file_key_name.partition(".")[2]
        return next(
            (p for p in reversed(parents) if p.name == name and p.resource_type in REFABLE), parents[-1]
        )

    def _ref(self, node: Node, ref: Ref) -> Node | None:
        if ref.package and ref.package not in self.packages:
            return self._outside(node, ref)
        return self.enabled.ref(ref, node.package_name) or self._missing(
            node, ref.name, self.disabled.ref(ref, node.package_name), lambda: self.enabled.unknown_ref(ref)
        )

    def _outside(self, node: Node, ref: Ref) -> Node | None:
        """Link to another project's model, unless the name is a misspelling of a package that has it."""
        owners = [name for name in self.packages if self.enabled.ref(replace(ref, package=name), name)]
        if get_close_matches(str(ref.package), owners, 1, 0.85) and ref.package not in self._other_projects:
            unknown = self.enabled.unknown_ref(ref)
            unknown.hint = did_you_mean(str(ref.package), owners)
            return self._missing(node, ref.name, None, lambda: unknown)
        error = self._at_call(outside.not_supported(ref), node, ref.name)
        if node.resource_type in TESTS:
            return self._missing(node, ref.name, None, lambda: error)
        fault = replace(fault_of(error), kind="other_project", compiles=True)
        self.collector.tolerate(fault)
        if node.raw_code:  # an exposure or a semantic model needs only the edge
            node.fault = node.fault or fault
        parent = outside.outside_node(ref, self.project)
        return self.manifest.nodes.setdefault(parent.unique_id, parent)

    @cached_property
    def _other_projects(self) -> Collection[str]:
        return outside.declared_projects(self.project)

    def _source(self, node: Node, source_name: str, table_name: str) -> Node | None:
        return self.enabled.source(source_name, table_name, node.package_name) or self._missing(
            node,
            table_name,
            self.disabled.source(source_name, table_name, node.package_name),
            lambda: self.enabled.unknown_source(source_name, table_name),
        )

    def _function(self, node: Node, names: Sequence[str]) -> Node | None:
        return self.enabled.function(names, node.package_name) or self._missing(
            node,
            names[-1],
            self.disabled.function(names, node.package_name),
            lambda: self.enabled.unknown_function(names),
        )

    def _missing(
        self, node: Node, name: str, disabled: Node | None, unknown: Callable[[], SitegenError]
    ) -> Node | None:
        """`unknown` is called only if needed, since its hint compares the name with every other."""
        error = (
            SitegenError(f"'{disabled.display_name}' is disabled, so nothing may depend on it.")
            if disabled
            else unknown()
        )
        self._at_call(error, node, name)
        if node.resource_type not in TESTS:
            may_be_disabled = node.fault and node.fault.may_set("enabled")
            if self.invocation.flags.keep_unlinked or _has_guessed_parents(node) or may_be_disabled:
                return None
            raise error
        is_subject = node.details.file_key_name.endswith(f".{name}")  # reported with its YAML entry
        if not disabled and not is_subject:
            error.cause += f" The test {node.name} is left out."
            self.invocation.warnings.warn("NodeNotFoundOrDisabled", error)
        return None

    def _at_call(self, error: SitegenError, node: Node, name: str) -> SitegenError:
        call = re.search(rf"""\b(ref|source|function)\s*\([^)]*['"]{re.escape(name)}['"]""", node.raw_code)
        if call and error.path is None:
            error.at(self._path(node), node.raw_code.count("\n", 0, call.end()) + 1, node.raw_code)
            error.line = (error.line or 1) + node.line - 1
        return error.at(self._path(node), node.line)

    def _semantic_parents(self, node: Node) -> list[Node]:
        if node.resource_type not in ("exposure", "metric", "saved_query"):
            return []
        params = node.details.type_params
        nested = (params.get("cumulative_type_params") or {}) | (params.get("conversion_type_params") or {})
        inputs = [params.get("numerator"), params.get("denominator"), *params.get("metrics", ())]
        inputs += map(nested.get, ("metric", "base_metric", "conversion_metric"))
        metrics = [each["name"] for each in inputs if each] + [names[-1] for names in node.details.metrics]
        metrics += node.details.query_params.get("metrics", ())
        measures = [measure["name"] for measure in params.get("input_measures", ())]
        parents = []
        if own := params.get("metric_aggregation_params"):
            model_id = f"semantic_model.{node.package_name}.{own['semantic_model']}"
            if model_id not in self.manifest.nodes:
                raise SitegenError(f"Its semantic model '{own['semantic_model']}' is disabled.")
            parents.append(self.manifest.nodes[model_id])
        for what, names, known in (("metric", metrics, self.metrics), ("measure", measures, self.measures)):
            for name in names:
                if name in known:
                    parents.append(known[name])
                elif not self.invocation.flags.keep_unlinked:
                    raise SitegenError(f"There is no {what} called '{name}'.", hint=did_you_mean(name, known))
        return parents

    def _check_access(self, node: Node, parent: Node) -> None:
        is_unsure = parent.fault and (parent.fault.may_set("access") or parent.fault.may_set("group"))
        if parent.resource_type != "model" or parent.access == "public" or is_unsure:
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
                if node.has_relation and not (node.fault and node.fault.unknown)
                else node
            )
            if first is not node:
                cause = f"'{node.name}' and {self._path(first)} would both be built as {node.relation_name}."
                self.collector.errors.append(
                    SitegenError(cause, self._path(node), hint="Give one an `alias` or a `schema`.")
                )

    def _find_cycle(self) -> list[Node]:
        """Each node of the result depends on the next, and the last is the first again."""
        nodes = self.manifest.nodes
        parents = {
            key: node.depends_on.nodes for key, node in nodes.items() if node.resource_type not in TESTS
        }
        try:
            TopologicalSorter(parents).prepare()
        except CycleError as error:
            return [nodes[node_id] for node_id in reversed(error.args[1])]
        return []

    def _break_or_refuse(self, cycle: list[Node]) -> None:
        for node, parent in pairwise(cycle):
            if _has_guessed_parents(node):
                return node.depends_on.nodes.remove(parent.unique_id)
        names = " → ".join(node.name for node in cycle)
        hint = "Remove one of these refs. A model reads its own table with {{ this }}."
        failure = SitegenError(f"These nodes depend on each other in a circle: {names}.", hint=hint)
        line = cycle[0].raw_code.count("\n", 0, max(cycle[0].raw_code.find(cycle[1].name), 0)) + 1
        raise failure.at(self._path(cycle[0]), line + cycle[0].line - 1)

    def _path(self, node: Node) -> str:
        return self.packages[node.package_name].prefix + node.original_file_path


def _has_guessed_parents(node: Node) -> bool:
    """Whether they were read from its text, which may name some in a branch that never runs."""
    return node.fault is not None and PARENTS in node.fault.unknown
