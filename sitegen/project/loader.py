"""Parsing a project's files into its Manifest."""

from collections.abc import Iterable

from sitegen.cache import Cache
from sitegen.errors import SitegenError
from sitegen.files import read_text
from sitegen.manifest.nodes import REFABLE, Manifest, Node
from sitegen.manifest.typed_mapping import JsonObject
from sitegen.project.checks.warnings import report_warnings
from sitegen.project.graph.fingerprints import set_fingerprints
from sitegen.project.graph.linking import Linker
from sitegen.project.graph.primary_keys import infer_primary_keys
from sitegen.project.macro_files import read_macros
from sitegen.project.nodes.declarations import NO_FUNCTIONS
from sitegen.project.nodes.properties import read_docs, renderer_for
from sitegen.project.parse_cache import Help, ParseCache
from sitegen.project.settings.project import Project, check_installed
from sitegen.project.yaml_entry import Mistakes, YamlEntry
from sitegen.templating.basics import plain
from sitegen.templating.dbt_namespace import DBT_NAMESPACE
from sitegen.templating.flags import Flags
from sitegen.templating.invocation import Invocation, Warnings
from sitegen.templating.settings import SettingsRenderer
from sitegen.yamlfile import parse_mapping

_ORDER_OF_TYPES = (
    *("model", "seed", "snapshot", "analysis", "operation", "source", "test", "unit_test"),
    *("semantic_model", "exposure", "metric", "saved_query"),
)


def load_manifest(
    project: Project, flags: JsonObject, warnings: Warnings, cache: Cache, get_help: Help
) -> tuple[Manifest, Invocation]:
    """Parse and link the project. All the errors found are raised together."""
    check_installed(project)
    mistakes = Mistakes()
    manifest, invocation = begin_manifest(project, flags, warnings, mistakes)
    for package in project.packages:
        for file in package.files(package.folders("function"), ".sql", ".py"):
            mistakes.errors.append(SitegenError(NO_FUNCTIONS, package.prefix + file.path))
    declared = list(ParseCache(project, invocation, manifest.docs, mistakes).declarations(cache, get_help))
    _add_nodes(manifest, _in_order((node for each in declared for node in each.nodes), project), mistakes)
    manifest.groups = {group.unique_id: group for each in declared for group in each.groups}
    with mistakes.at("selectors.yml"):
        manifest.selectors = _selectors(project, renderer_for(project, project.own, manifest.docs))
    Linker(manifest, project, invocation, mistakes).link()
    report_warnings(
        manifest, project, warnings, mistakes, [key for each in declared for key in each.ignored_keys]
    )
    mistakes.raise_any()
    infer_primary_keys(manifest)
    set_fingerprints(
        manifest, invocation.macros, {k: v for each in declared for k, v in each.vars_read.items()}
    )
    return manifest, invocation


def begin_manifest(
    project: Project, flags: JsonObject, warnings: Warnings, mistakes: Mistakes
) -> tuple[Manifest, Invocation]:
    """Return a manifest with only the macros and doc blocks, which parsing any family needs."""
    library = read_macros(project, mistakes)
    invocation = Invocation(
        project_name=project.own.name,
        warehouse=project.warehouse,
        target=project.target,
        vars_by_package={package.name: project.vars_for(package) for package in project.packages},
        package_versions={package.name: package.settings.text("version") for package in project.packages},
        flags=Flags(flags),
        macros=library,
        namespace=DBT_NAMESPACE,
        templates=project.templates,
        warnings=warnings,
    )
    manifest = Manifest(
        project_name=project.own.name,
        adapter_type=project.warehouse.type,
        macros={macro.unique_id: macro for macros in library.packages.values() for macro in macros.values()},
        docs=read_docs(project, mistakes),
    )
    return manifest, invocation


def _selectors(project: Project, renderer: SettingsRenderer) -> dict[str, JsonObject]:
    if not (file := project.root / "selectors.yml").is_file():
        return {}
    content = YamlEntry(renderer.render(parse_mapping(read_text(file, file.name), file.name)), file.name)
    return {entry.required("name"): plain(entry.values) for entry in content.entries("selectors")}


def _in_order(nodes: Iterable[Node], project: Project) -> list[Node]:
    """Sort by type, package and file, so that the order does not depend on the families."""
    types = {name: rank for rank, name in enumerate(_ORDER_OF_TYPES)}
    packages = {package.name: rank for rank, package in enumerate(project.packages)}
    return sorted(
        nodes, key=lambda n: (types[n.resource_type], packages[n.package_name], n.original_file_path)
    )


def _add_nodes(manifest: Manifest, nodes: list[Node], mistakes: Mistakes) -> None:
    refable: dict[tuple[str, str], Node] = {}
    for node in nodes:
        if not node.config.enabled:
            manifest.disabled.append(node)
            continue
        first = manifest.nodes.setdefault(node.unique_id, node)
        if node.resource_type in REFABLE and first is node:
            first = refable.setdefault((node.package_name, node.display_name), node)
        if first is not node:
            mistakes.errors.append(_duplicate(node, first))


def _duplicate(node: Node, first: Node) -> SitegenError:
    place = first.original_file_path + (f", line {first.line}" if first.line > 1 else "")
    hint = "Remove one, or give it a `name`." if node.test_metadata else "Rename or disable one of them."
    cause = f"The {node.resource_type.replace('_', ' ')} '{node.display_name}' is also defined in {place}."
    return SitegenError(cause, node.original_file_path, node.line if node.line > 1 else None, hint)
