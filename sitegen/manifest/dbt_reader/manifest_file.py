"""Reading manifest.json into a Manifest, and normalizing the differences between dbt's versions."""

import hashlib
import re
from pathlib import Path
from typing import NamedTuple

import msgspec

from sitegen.errors import SitegenError
from sitegen.manifest.dbt_reader.decoding import Metadata, decode_artifact, unix_time
from sitegen.manifest.nodes import Doc, Group, Macro, Manifest, Node
from sitegen.manifest.typed_mapping import JsonObject

_Section = dict[str, JsonObject] | None

_NODE_FIELDS = frozenset(Node.__struct_fields__)
# Left out of `details`: they repeat other fields, or say where dbt kept files on its own machine.
_DROPPED = frozenset(
    {"compiled", "compiled_code", "compiled_path", "build_path", "root_path", "generated_sql_file"}
    | {"extra_ctes", "extra_ctes_injected", "created_at", "config_call_dict", "unrendered_config_call_dict"}
)
_NOT_DETAILS = _NODE_FIELDS | _DROPPED
_TESTED_SOURCE = re.compile(r"""source\(\s*(['"])(.+?)\1\s*,\s*(['"])(.+?)\3""")


class _ManifestFile(msgspec.Struct):
    metadata: Metadata
    nodes: dict[str, JsonObject]
    sources: _Section = None
    exposures: _Section = None
    metrics: _Section = None
    semantic_models: _Section = None
    saved_queries: _Section = None
    unit_tests: _Section = None
    functions: _Section = None
    macros: _Section = None
    docs: dict[str, Doc] | None = None
    groups: dict[str, Group] | None = None
    selectors: _Section = None
    disabled: dict[str, list[JsonObject]] | None = None

    def entries(self) -> dict[str, JsonObject]:
        sections = [self.nodes, self.sources, self.exposures, self.metrics]
        sections += [self.semantic_models, self.saved_queries, self.unit_tests, self.functions]
        return {node_id: entry for section in sections for node_id, entry in (section or {}).items()}


class ParsedManifest(NamedTuple):
    manifest: Manifest
    generated_at: float
    compiled_code: dict[str, str]
    parsed_at: dict[str, float]  # when dbt last parsed each node; it does so again only after a change


def read_manifest(path: Path) -> Manifest:
    return parse_manifest(path).manifest


def parse_manifest(path: Path) -> ParsedManifest:
    file = decode_artifact(path, "manifest", _ManifestFile)
    entries = file.entries()
    try:
        nodes = {node_id: _node(entry) for node_id, entry in entries.items()}
        disabled = [_node(entry) for versions in (file.disabled or {}).values() for entry in versions]
        macros = {key: msgspec.convert(_present(macro), Macro) for key, macro in (file.macros or {}).items()}
    except SitegenError as error:
        raise error.at(str(path)) from None
    except msgspec.ValidationError as error:
        raise SitegenError(f"A macro is not as dbt writes one: {error}.", str(path)) from None
    # dbt leaves the tests of a missing or disabled model among the nodes.
    disabled += [nodes.pop(key) for key, node in list(nodes.items()) if node.config.enabled is False]
    for node in nodes.values():
        if node.attached_node is None:
            node.attached_node = _tested_node(node, nodes)
    manifest = Manifest(
        project_name=_project_name(file.metadata, nodes),
        adapter_type=file.metadata.adapter_type or "",
        nodes=nodes,
        disabled=disabled,
        macros=macros,
        docs=file.docs or {},
        groups=file.groups or {},
        selectors=file.selectors or {},
    )
    manifest.hide_semantics_of_hidden_models()
    return ParsedManifest(
        manifest,
        unix_time(file.metadata.generated_at),
        compiled_code=_field_of_each(entries, "compiled_code", str),
        parsed_at=_field_of_each(entries, "created_at", float),
    )


def _field_of_each(entries: dict[str, JsonObject], field: str, kind: type) -> JsonObject:
    return {key: value for key, entry in entries.items() if isinstance(value := entry.get(field), kind)}


def _present(entry: JsonObject) -> JsonObject:
    return {key: value for key, value in entry.items() if value is not None}


def _node(entry: JsonObject) -> Node:
    try:
        fields = _present(entry)
        fields["details"] = {key: value for key, value in fields.items() if key not in _NOT_DETAILS}
        fields["columns"] = {name: _column(column) for name, column in fields.get("columns", {}).items()}
        if isinstance(fields.get("checksum"), dict):
            fields["checksum"] = fields["checksum"].get("checksum") or ""
        if "identifier" in fields:
            fields["alias"] = fields["identifier"]
        return _normalized(msgspec.convert(fields, Node))
    except (msgspec.ValidationError, AttributeError, TypeError) as error:
        raise SitegenError(f"'{entry.get('unique_id')}' is not as dbt writes a node: {error}.") from None


def _column(entry: JsonObject) -> JsonObject:
    fields = _present(entry)
    if config := fields.get("config"):
        fields["meta"] = fields.get("meta", {}) | (config.get("meta") or {})
        fields["tags"] = list(dict.fromkeys([*fields.get("tags", []), *(config.get("tags") or [])]))
    return fields


def _normalized(node: Node) -> Node:
    node.path = node.path.replace("\\", "/")
    node.original_file_path = node.original_file_path.replace("\\", "/")
    if node.patch_path:
        node.patch_path = f"{node.package_name}://" + node.patch_path.rpartition("://")[2].replace("\\", "/")
    if node.details.docs.get("show") is False:
        node.config.docs = node.details.docs
    if node.resource_type == "seed":
        node.config.setdefault("materialized", "seed")
    if node.resource_type == "metric" and node.description == f"Metric created from measure {node.name}":
        node.description = ""  # dbt's filler for a measure that has none
    if node.test_metadata:  # before 1.12, dbt may write the syntax tree of a value in place of the value
        node.unrendered_config = {
            key: node.config.get(key) if str(value).startswith("Keyword(key=") else value
            for key, value in node.unrendered_config.items()
        }
    node.meta = node.details.source_meta | node.config.meta | node.meta
    node.group = node.group or node.config.group
    return node


def _tested_node(test: Node, nodes: dict[str, Node]) -> str | None:
    """Find the node that a test is on. dbt omits `attached_node` for unit tests and tests of sources."""
    if test.resource_type == "unit_test":
        wanted = ("", test.details.model)
    elif test.test_metadata and (call := _TESTED_SOURCE.search(str(test.test_metadata.kwargs.get("model")))):
        wanted = (call[2], call[4])
    else:
        return None
    parents = (nodes[parent] for parent in test.depends_on.nodes if parent in nodes)
    return next((parent.unique_id for parent in parents if (parent.source_name, parent.name) == wanted), None)


def _project_name(metadata: Metadata, nodes: dict[str, Node]) -> str:
    """dbt 1.5 writes only the MD5 of the project's name, so look for the package that has that digest."""
    if metadata.project_name:
        return metadata.project_name
    packages = list(dict.fromkeys(node.package_name for node in nodes.values()))
    by_digest = {hashlib.md5(name.encode(), usedforsecurity=False).hexdigest(): name for name in packages}
    return by_digest.get(metadata.project_id or "") or next(iter(packages), "project")
