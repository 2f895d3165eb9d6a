"""Parsing a project's files into its Manifest."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from sitegen.cache import Cache
from sitegen.errors import SitegenError
from sitegen.files import read_text
from sitegen.manifest.faults import Fault, fault_of
from sitegen.manifest.lookup import ref_rank
from sitegen.manifest.nodes import REFABLE, Manifest, Node
from sitegen.manifest.typed_mapping import JsonObject
from sitegen.project.checks.warnings import report_warnings
from sitegen.project.file_stamps import FileStamps
from sitegen.project.graph.fingerprints import set_fingerprints
from sitegen.project.graph.linking import Linker
from sitegen.project.graph.primary_keys import infer_primary_keys
from sitegen.project.macro_files import read_macros
from sitegen.project.nodes.properties import read_docs, renderer_for
from sitegen.project.nodes.unit_tests import separate_compiled_files
from sitegen.project.parse_cache import ParseCache, ParsedFamily, ParseInWorkers
from sitegen.project.settings.project import Project, check_installed
from sitegen.project.yaml_entry import ErrorCollector, YamlEntry
from sitegen.templating.dbt_namespace import DBT_NAMESPACE
from sitegen.templating.flags import Flags
from sitegen.templating.invocation import Invocation, Warnings
from sitegen.templating.jinja.basics import plain
from sitegen.templating.settings import SettingsRenderer
from sitegen.yamlfile import parse_mapping

_ORDER_OF_TYPES = (
    *("model", "seed", "snapshot", "function", "analysis", "operation", "source", "test", "unit_test"),
    *("semantic_model", "exposure", "metric", "saved_query"),
)


class Reading(NamedTuple):
    """How a project was read, for the next save under `--watch`."""

    stamps: FileStamps
    families: list[ParsedFamily]
    cache: Cache
    faults_before_linking: set[Fault]


class Loaded(NamedTuple):
    manifest: Manifest
    invocation: Invocation
    settings_digest: bytes
    reading: Reading | None


def load_manifest(
    project: Project,
    flags: Flags,
    warnings: Warnings,
    cache: Cache,
    parse_in_workers: ParseInWorkers,
    strict: bool,
    stamps: FileStamps | None = None,
) -> Loaded:
    """Parse and link the project. All the errors found are raised together.

    Unless `strict`, an error that concerns only some nodes becomes their `fault` instead. With `stamps`, the
    result has a `reading`.
    """
    manifest, invocation, collector = begin_loading(project, flags, warnings, strict)
    parser = ParseCache(project, invocation, manifest.docs, collector)
    parsed = list(parser.declarations(cache, parse_in_workers))
    declared = [declarations for declarations, _ in parsed]
    reading = stamps and Reading(stamps, [family for _, family in parsed], cache, set(collector.faults))
    nodes = _in_order((node for each in declared for node in each.nodes), project)
    _add_nodes(manifest, nodes, invocation, collector)
    manifest.groups = {group.unique_id: group for each in declared for group in each.groups}
    with collector.at("selectors.yml"):
        manifest.selectors = _selectors(project, renderer_for(project, project.own, manifest.docs), collector)
    Linker(manifest, project, invocation, collector).link()
    report_warnings(
        manifest, project, flags, warnings, collector, [key for each in declared for key in each.ignored_keys]
    )
    collector.raise_any()
    manifest.faults = list(dict.fromkeys(collector.faults))
    infer_primary_keys(manifest)
    separate_compiled_files(manifest.of_type("unit_test"))
    manifest.hide_semantics_of_hidden_models()
    set_fingerprints(
        manifest, invocation.macros, {k: v for each in declared for k, v in each.vars_read.items()}
    )
    return Loaded(manifest, invocation, parser.settings_digest, reading)


def begin_loading(
    project: Project, flags: Flags, warnings: Warnings, strict: bool
) -> tuple[Manifest, Invocation, ErrorCollector]:
    """Return a manifest with only the macros and doc blocks, which parsing any family needs."""
    check_installed(project)
    collector = ErrorCollector(strict)
    for gap in (gap for package in project.packages for gap in package.gaps):
        collector.tolerate(fault_of(gap.error))
    library = read_macros(project, collector)
    invocation = Invocation(
        project_name=project.own.name,
        warehouse=project.warehouse,
        target=project.target,
        vars_by_package={package.name: project.vars_for(package) for package in project.packages},
        package_versions={package.name: package.settings.text("version") for package in project.packages},
        flags=flags,
        macros=library,
        namespace=DBT_NAMESPACE,
        templates=project.templates,
        warnings=warnings,
        command=replace(project.command, flags=flags),
    )
    manifest = Manifest(
        project_name=project.own.name,
        adapter_type=project.warehouse.type,
        macros={macro.unique_id: macro for macros in library.packages.values() for macro in macros.values()},
        docs=read_docs(project, collector),
        written_vars=project.written_vars,
        vars=project.written_vars_by_name,
    )
    return manifest, invocation, collector


def _selectors(
    project: Project, renderer: SettingsRenderer, collector: ErrorCollector
) -> dict[str, JsonObject]:
    """One that does not render is left out, unless it may be the default, which limits what is built."""
    if not (file := project.root / "selectors.yml").is_file():
        return {}
    selectors = {}
    for written in YamlEntry(parse_mapping(read_text(file, file.name), file.name), file.name).entries(
        "selectors"
    ):
        try:
            entry = YamlEntry(renderer.render(written.values), file.name)
        except SitegenError as error:
            if written.get("default"):
                raise
            collector.tolerate(fault_of(error.at(file.name, written.line)))
        else:
            selectors[entry.required("name")] = plain(entry.values)
    return selectors


def _in_order(nodes: Iterable[Node], project: Project) -> list[Node]:
    """Sort by type, package and file, so that the order does not depend on the families."""
    types = {name: rank for rank, name in enumerate(_ORDER_OF_TYPES)}
    packages = {package.name: rank for rank, package in enumerate(project.packages)}
    return sorted(
        nodes, key=lambda n: (types[n.resource_type], packages[n.package_name], n.original_file_path)
    )


def _add_nodes(
    manifest: Manifest, nodes: list[Node], invocation: Invocation, collector: ErrorCollector
) -> None:
    by_name: dict[tuple[str, str], Node] = {}
    rivals = _losing_rivals(nodes)
    for node in nodes:
        if not node.config.enabled or id(node) in rivals:
            manifest.disabled.append(node)
            continue
        first = manifest.nodes.setdefault(node.unique_id, node)
        if node.resource_type in REFABLE and first is node:
            namesake = by_name.setdefault((node.package_name, node.name), node)
            if (namesake.version is None) != (node.version is None):  # a `ref` could mean either
                first = namesake
            elif namesake.resource_type != node.resource_type:
                if invocation.flags.require_unique_project_resource_names:
                    first = namesake
                else:
                    invocation.warnings.warn(
                        "DuplicateNameDistinctNodeTypesDeprecation", _hidden(node, namesake)
                    )
        if first is not node:
            collector.errors.append(_duplicate(node, first))


def _losing_rivals(nodes: list[Node]) -> set[int]:
    """Of namesakes, one whose `enabled` is unknown gives way, since a project enables only one of them."""
    doubtful = [node for node in nodes if node.fault and node.fault.may_set("enabled")]
    if not doubtful:
        return set()
    doubted = set(map(id, doubtful))
    kept = {node.unique_id: node for node in nodes if node.config.enabled and id(node) not in doubted}
    return {id(node) for node in doubtful if kept.setdefault(node.unique_id, node) is not node}


def _hidden(*namesakes: Node) -> SitegenError:
    found, hidden = sorted(namesakes, key=ref_rank)
    cause = (
        f"`ref('{found.name}')`, and any test listed under that name, finds the {found.resource_type} "
        f"in {found.original_file_path}, and never this {hidden.resource_type}."
    )
    return SitegenError(cause, hidden.original_file_path, hint="Rename one of them.")


def _duplicate(node: Node, first: Node) -> SitegenError:
    place = first.original_file_path + (f", line {first.line}" if first.line > 1 else "")
    hint = "Remove one, or give it a `name`." if node.test_metadata else "Rename or disable one of them."
    cause = f"The {node.resource_type.replace('_', ' ')} '{node.display_name}' is also defined in {place}."
    return SitegenError(cause, node.original_file_path, node.line if node.line > 1 else None, hint)
