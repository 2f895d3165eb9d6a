"""A project's files to its Manifest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from sitegen.errors import SitegenError
from sitegen.files import read_text
from sitegen.manifest.nodes import REFABLE, Manifest, Node
from sitegen.project import code_nodes, consumers, sources
from sitegen.project.advice import advise
from sitegen.project.builder import NodeBuilder
from sitegen.project.entry import Entry, Mistakes
from sitegen.project.environment_marks import settle_marks
from sitegen.project.fingerprints import set_fingerprints
from sitegen.project.generic_tests import Subject, tests_of
from sitegen.project.linking import Linker
from sitegen.project.macro_files import describe_macros, read_macros
from sitegen.project.primary_keys import infer_primary_keys
from sitegen.project.project import Project, check_installed
from sitegen.project.properties import Described, read_docs, read_properties, renderer_for
from sitegen.project.unit_tests import unit_tests
from sitegen.project.versions import each_version
from sitegen.templating.basics import plain
from sitegen.templating.invocation import Invocation, Warnings
from sitegen.templating.settings import SettingsRenderer
from sitegen.yamlfile import parse_mapping

Sections = Mapping[str, list[Described]]


def load_manifest(project: Project, flags: dict[str, Any], warnings: Warnings) -> tuple[Manifest, Invocation]:
    """Raises every mistake that it finds at once."""
    check_installed(project)
    mistakes = Mistakes()
    library = read_macros(project, mistakes)
    invocation = Invocation(
        project_name=project.own.name,
        warehouse=project.warehouse,
        target=project.target,
        vars_by_package={package.name: project.vars_for(package) for package in project.packages},
        package_versions={package.name: package.settings.text("version") for package in project.packages},
        flags=flags,
        macros=library,
        templates=project.templates,
        warnings=warnings,
    )
    manifest = Manifest(
        project_name=project.own.name,
        adapter_type=project.warehouse.type,
        macros={macro.unique_id: macro for macros in library.packages.values() for macro in macros.values()},
        docs=read_docs(project, mistakes),
    )
    renderers = [renderer_for(project, package, manifest.docs) for package in project.packages]
    sections: dict[str, list[Described]] = defaultdict(list)
    for package, renderer in zip(project.packages, renderers, strict=True):
        for name, items in read_properties(project, package, renderer, mistakes).items():
            sections[name] += items
    describe_macros(library, sections["macros"], mistakes)
    builder = NodeBuilder(project, invocation)
    _Loader(manifest, builder, sections, mistakes).load()
    with mistakes.at("selectors.yml"):
        manifest.selectors = _selectors(project, renderers[0])
    Linker(manifest, builder, mistakes).link()
    advise(manifest, project, warnings, mistakes)
    mistakes.raise_any()
    infer_primary_keys(manifest)
    if (
        project.settings_read_environment
        or builder.marked_environment
        or any(r.environment_reads for r in renderers)
    ):
        for node in [*manifest.nodes.values(), *manifest.disabled]:
            settle_marks(node)
    set_fingerprints(manifest, library, builder.vars_read)
    return manifest, invocation


def _selectors(project: Project, renderer: SettingsRenderer) -> dict[str, dict[str, Any]]:
    if not (file := project.root / "selectors.yml").is_file():
        return {}
    content = Entry(renderer.render(parse_mapping(read_text(file, file.name), file.name)), file.name)
    return {entry.required("name"): plain(entry.values) for entry in content.entries("selectors")}


class _Loader:
    def __init__(
        self, manifest: Manifest, builder: NodeBuilder, sections: Sections, mistakes: Mistakes
    ) -> None:
        self.manifest, self.builder, self.sections, self.mistakes = manifest, builder, sections, mistakes
        self.refable: dict[tuple[str, str], Node] = {}

    def load(self) -> None:
        self._refuse_functions()
        for subject in [*self._load_code(), *self._load_sources()]:
            with self.mistakes.at(subject.described.entry.path):
                self._add(tests_of(subject, self.builder, self.mistakes))
        self._load_unit_tests()
        self._load_consumers()

    def _each(self, section: str) -> Iterator[tuple[Described, Any]]:
        """Each item, with the guard to handle it under."""
        for described in self.sections[section]:
            yield described, self.mistakes.at(described.entry.path, described.entry.line)

    def _add(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            if not node.config["enabled"]:
                self.manifest.disabled.append(node)
                continue
            first = self.manifest.nodes.setdefault(node.unique_id, node)
            if node.resource_type in REFABLE and first is node:
                first = self.refable.setdefault((node.package_name, node.display_name), node)
            if first is not node:
                self.mistakes.errors.append(_duplicate(node, first))

    def _load_code(self) -> list[Subject]:
        models = []
        for described, guard in self._each("models"):
            with guard:
                models += each_version(described)
        by_kind = {kind: self.sections[name] for kind, name in code_nodes.SECTIONS.items()} | {
            "model": models
        }
        descriptions = code_nodes.Descriptions(by_kind, self.mistakes)
        nodes: list[Node] = []
        for package in self.builder.project.packages:
            snapshots = [each for each in self.sections["snapshots"] if each.package is package]
            nodes += [
                *code_nodes.bare_nodes(package, snapshots, self.mistakes),
                *code_nodes.operations(package),
            ]
        taken = {(node.resource_type, node.package_name, node.name) for node in self._contenders(nodes)}
        for node in nodes:
            self._finish(node, descriptions.of(node, taken))
        for described in descriptions.unused.values():
            warning = code_nodes.describes_nothing(described, [node.name for node in nodes])
            with self.mistakes.at(described.entry.path):
                self.builder.invocation.warnings.warn("NoNodeForYamlKey", warning)
        return [
            Subject.of_model(each, f"{kind}s")
            for kind in ("model", "seed", "snapshot")
            for each in by_kind[kind]
        ]

    def _contenders(self, nodes: list[Node]) -> Iterator[Node]:
        """A package's node that the root project disables and replaces passes its description on."""
        names = Counter(node.name for node in nodes)
        for node in nodes:
            if names[node.name] > 1:
                with self.mistakes.at(node.original_file_path):
                    self.builder.configure(node)
            if node.config.get("enabled", True):
                yield node

    def _finish(self, node: Node, described: Described | None) -> None:
        try:
            code_nodes.finish(self.builder, node, described)
        except SitegenError as error:
            error.at(node.properties_path, node.patch_line)
            if error.path == node.original_file_path:
                error.path = self.builder.packages[node.package_name].prefix + error.path
            self.mistakes.errors.append(error)
            # It stays in the graph, or each of its children would report it missing.
            node.config, node.alias, node.refs, node.sources = {"enabled": True}, node.unique_id, [], []
        self._add([node])

    def _load_sources(self) -> list[Subject]:
        subjects = []
        for source in sources.with_overrides(self.sections["sources"]):
            with self.mistakes.at(source.entry.path):
                for table in source.entry.entries("tables"):
                    with self.mistakes.at(table.path, table.line):
                        node, subject = sources.source_table(source, table, self.builder)
                        self._add([node])
                        subjects.append(subject)
        return subjects

    def _load_unit_tests(self) -> None:
        models: dict[tuple[str, str], list[Node]] = defaultdict(list)
        for node in [*self.manifest.nodes.values(), *self.manifest.disabled]:
            if node.resource_type == "model":
                models[node.package_name, node.name].append(node)
        for described, guard in self._each("unit_tests"):
            with guard:
                versions = models[described.package.name, described.entry.required("model")]
                self._add(unit_tests(described, versions, self.builder))

    def _load_consumers(self) -> None:
        for described, guard in self._each("groups"):
            with guard:
                group = consumers.group(described)
                self.manifest.groups[group.unique_id] = group
        for described, guard in self._each("semantic_models"):
            with guard:
                self._add(consumers.semantic_model(described, self.builder))
        readers = {
            "exposures": consumers.exposure,
            "metrics": consumers.metric,
            "saved_queries": consumers.saved_query,
        }
        for section, read in readers.items():
            for described, guard in self._each(section):
                with guard:
                    self._add([read(described, self.builder)])

    def _refuse_functions(self) -> None:
        cause = "User-defined `functions` are not supported."
        self.mistakes.errors += [described.entry.error(cause) for described in self.sections["functions"]]
        for package in self.builder.project.packages:
            for file in package.files(package.folders("function"), ".sql", ".py"):
                self.mistakes.errors.append(SitegenError(cause, package.prefix + file.path))


def _duplicate(node: Node, first: Node) -> SitegenError:
    place = first.original_file_path + (f", line {first.line}" if first.line > 1 else "")
    hint = "Remove one, or give it a `name`." if node.test_metadata else "Rename or disable one of them."
    cause = f"The {node.resource_type.replace('_', ' ')} '{node.display_name}' is also defined in {place}."
    return SitegenError(cause, node.original_file_path, node.line if node.line > 1 else None, hint)
