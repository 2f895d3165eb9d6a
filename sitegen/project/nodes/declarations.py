"""Parsing one family's files into nodes, which are not yet linked."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager

from msgspec import Raw, Struct

from sitegen.errors import SitegenError
from sitegen.manifest.config import NodeConfig
from sitegen.manifest.dbt_writer import encode
from sitegen.manifest.faults import fault_of
from sitegen.manifest.nodes import Doc, Group, Node
from sitegen.project.checks import spelling
from sitegen.project.families import Family
from sitegen.project.gaps import Gap
from sitegen.project.macro_files import describe_macros
from sitegen.project.nodes import code_nodes, consumers, functions, sources
from sitegen.project.nodes.builder import NodeBuilder
from sitegen.project.nodes.environment_keys import record_environment_keys
from sitegen.project.nodes.faulty import set_fault
from sitegen.project.nodes.generic_tests import Subject, tests_of
from sitegen.project.nodes.model_semantics import ON_MODEL
from sitegen.project.nodes.properties import PropertiesEntry, renderer_for
from sitegen.project.nodes.unit_tests import unit_tests
from sitegen.project.nodes.versions import each_version
from sitegen.project.yaml_entry import ErrorCollector
from sitegen.templating.jinja.observed import Observed

_CONSUMERS = {
    "exposures": consumers.exposure,
    "metrics": consumers.metric,
    "saved_queries": consumers.saved_query,
}


class Declarations(Struct, omit_defaults=True):
    observed: Observed
    nodes: list[Node] = []
    groups: list[Group] = []
    vars_read: dict[str, Raw] = {}  # by node id
    ignored_keys: list[str] = []  # warnings
    origin: int = 0  # the `Family.origin` for which its lines are right


class FamilyParser:
    """Parses one family. `node_names` lists the whole project's nodes, to suggest one for a misspelt name."""

    def __init__(
        self, builder: NodeBuilder, docs: Mapping[str, Doc], node_names: list[str], collector: ErrorCollector
    ) -> None:
        self.builder, self.docs, self.node_names, self.collector = builder, docs, node_names, collector
        self.sections: dict[str, list[PropertiesEntry]] = defaultdict(list)
        self.found = Declarations(builder.project.templates.observe())

    def parse(self, family: Family) -> Declarations:
        builder, project = self.builder, self.builder.project
        self.found.origin = family.origin
        renderers = [renderer_for(project, file.package, self.docs) for file in family.properties]
        for file, renderer in zip(family.properties, renderers, strict=True):
            with self.collector.at(file.shown):
                for section, described in file.items(renderer, self.collector, builder.gaps):
                    self.sections[section].append(described)
                if file.package is project.own:
                    self.found.ignored_keys += map(str, spelling.ignored_properties(file))
        for described in (each for entries in self.sections.values() for each in entries):
            self._tolerate(described.gaps)
        if self.sections["macros"]:
            builder.invocation.mark_uncacheable()  # macros are not stored with a cached family
            describe_macros(builder.invocation.macros, self.sections["macros"], self.collector)
            self._take_gaps()
        for subject in [*self._load_code(family.nodes), *self._load_sources()]:
            with self.collector.at(subject.described.entry.path):
                for test in tests_of(subject, builder, self.collector):
                    self._add(test)
        self._load_unit_tests()
        self._load_consumers()
        if project.settings_observed.read_private or self.found.observed.read_private or builder.has_marked:
            for node in self.found.nodes:
                record_environment_keys(node)
        self.found.vars_read = {key: Raw(encode(values)) for key, values in builder.vars_read.items()}
        return self.found

    def _tolerate(self, gaps: Iterable[Gap]) -> None:
        for gap in gaps:
            self.collector.tolerate(fault_of(gap.error, gap.kind))

    def _take_gaps(self) -> list[Gap]:
        """Report what has failed to render since the last call, and return it."""
        gaps = self.builder.gaps.copy()
        self.builder.gaps.clear()
        self._tolerate(gaps)
        return gaps

    def _add(self, node: Node, in_entry: Iterable[Gap] = ()) -> None:
        """Add the node that was just read, with its fault if it has one. `in_entry` are its YAML's gaps."""
        for gap in self.builder.gaps:
            self._locate(gap.error, node)
        if gaps := [*self._take_gaps(), *in_entry, *self.builder.folder_gaps(node)]:
            set_fault(node, gaps, self.builder.warehouse)
        self.found.nodes.append(node)

    def _locate(self, error: SitegenError, node: Node) -> SitegenError:
        error.at(node.properties_path, node.patch_line)
        if error.path == node.original_file_path:
            error.path = self.builder.packages[node.package_name].prefix + error.path
        return error

    def _each(self, section: str) -> Iterator[tuple[PropertiesEntry, AbstractContextManager[None]]]:
        """Yield each entry of the section, with a context manager that collects an error at its line."""
        for described in self.sections[section]:
            yield described, self.collector.at(described.entry.path, described.entry.line)

    def _load_code(self, nodes: list[Node]) -> list[Subject]:
        models = []
        for described, guard in self._each("models"):
            with guard:
                models += each_version(described)
        by_kind = {kind: self.sections[name] for kind, name in code_nodes.SECTIONS.items()}
        by_kind["model"] = models
        descriptions = code_nodes.Descriptions(by_kind, self.collector)
        for described, guard in self._each("snapshots"):
            with guard:
                if "relation" in described.entry:
                    nodes = [*nodes, code_nodes.yaml_snapshot(described)]
        taken = {(node.resource_type, node.package_name, node.name) for node in self._contenders(nodes)}
        entries = [(node, descriptions.of(node, taken)) for node in nodes]
        for node, entry in entries:
            self._finish(node, entry)
        self._refuse_enabling_namesakes(entries)
        if self.sections["functions"]:
            self._absorb_overloads(entries)
        for described in descriptions.unused.values():
            warning = code_nodes.describes_nothing(described, self.node_names)
            with self.collector.at(described.entry.path):
                self.builder.invocation.warn("NoNodeForYamlKey", warning)
        return [
            Subject.of_model(each, f"{kind}s")
            for kind in ("model", "seed", "snapshot")
            for each in by_kind[kind]
        ]

    def _absorb_overloads(self, entries: list[tuple[Node, PropertiesEntry | None]]) -> None:
        """The file of an overload is no node of its own."""
        files = {node.unique_id: node for node, _ in entries if node.resource_type == "function"}
        for node, described in entries:
            if described and node.details.overloads:
                with self.collector.at(described.entry.path):
                    for file in functions.absorb_overloads(node, described, files):
                        self.found.nodes.remove(file)
                        own = self.builder.vars_read.setdefault(node.unique_id, {})
                        own |= self.builder.vars_read.get(file.unique_id, {})

    def _refuse_enabling_namesakes(self, entries: list[tuple[Node, PropertiesEntry | None]]) -> None:
        files = Counter(id(described) for _, described in entries)
        has_enabled = {id(described) for node, described in entries if node.config.enabled}
        for key, described in {id(each): each for _, each in entries if each}.items():
            entry = described.entry
            if files[key] > 1 and key not in has_enabled and entry.child("config").get("enabled") is True:
                cause = f"This cannot enable the node, since {files[key]} disabled files have its name."
                self.collector.errors.append(
                    entry.error(cause, hint="Set `enabled` in the file that you want.")
                )

    def _contenders(self, nodes: list[Node]) -> Iterator[Node]:
        """Yield the enabled nodes. A disabled node's YAML may describe its replacement in another package."""
        names = Counter(node.name for node in nodes)
        for node in nodes:
            if names[node.name] > 1:
                with self.collector.at(node.original_file_path):
                    self.builder.configure(node)
            if node.config.enabled:
                yield node

    def _finish(self, node: Node, described: PropertiesEntry | None) -> None:
        try:
            code_nodes.finish(self.builder, node, described)
        except SitegenError as error:
            self.collector.errors.append(self._locate(error, node))
            # Keep the broken node, or each of its children would also report a missing `ref`.
            node.config, node.alias, node.refs, node.sources = (
                NodeConfig(enabled=True),
                node.unique_id,
                [],
                [],
            )
        self._add(node, _gaps_of(described.gaps, "versions", str(node.version)) if described else ())

    def _load_sources(self) -> list[Subject]:
        subjects = []
        patches = [each for each in self.sections["sources"] if each.gaps and "overrides" in each.entry]
        for source in sources.with_overrides(self.sections["sources"]):
            name = source.entry.text("name")
            gaps = [*source.gaps, *(gap for p in patches if p.entry.text("name") == name for gap in p.gaps)]
            with self.collector.at(source.entry.path):
                for table in source.entry.entries("tables"):
                    with self.collector.at(table.path, table.line):
                        node, subject = sources.source_table(source, table, self.builder)
                        self._add(node, _gaps_of(gaps, "tables", node.name))
                        subjects.append(subject)
        return subjects

    def _load_unit_tests(self) -> None:
        models: dict[tuple[str, str], list[Node]] = defaultdict(list)
        for node in self.found.nodes:
            if node.resource_type == "model":
                models[node.package_name, node.name].append(node)
        for described, guard in self._each("unit_tests"):
            with guard:
                versions = models[described.package.name, described.entry.required("model")]
                for test in unit_tests(described, versions, self.builder):
                    self._add(test, described.gaps)

    def _load_consumers(self) -> None:
        for described, guard in self._each("groups"):
            with guard:
                self.found.groups.append(consumers.group(described))
                self._take_gaps()
        models = {
            node.name for node in self.found.nodes if node.resource_type == "model" and node.config.enabled
        }
        for section in ("semantic_models", "metrics"):  # those of a disabled or missing model go with it
            self.sections[section] = [
                each
                for each in self.sections[section]
                if ON_MODEL not in each.entry or each.entry.get(ON_MODEL) in models
            ]
        for described, guard in self._each("semantic_models"):
            with guard:
                for node in consumers.semantic_model(described, self.builder):
                    self._add(node, described.gaps)
        for section, read in _CONSUMERS.items():
            for described, guard in self._each(section):
                with guard:
                    self._add(read(described, self.builder), described.gaps)


def _gaps_of(gaps: Iterable[Gap], key: str, name: str) -> Iterator[Gap]:
    """The gaps of one item in the list under `key`, such as a source's table, and those that all share."""
    for gap in gaps:
        keys = gap.unknown[0]
        if keys[0] != key:
            yield gap
        elif keys[1] == name:
            yield gap._replace(unknown=(keys[2:],))
