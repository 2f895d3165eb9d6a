"""Nodes in the shape of dbt's manifest v12, which templates also see as `model` and `graph`."""

from collections.abc import Mapping

from sitegen.manifest.contract_changes import contract_checksum
from sitegen.manifest.macro_calls import parameter_names
from sitegen.manifest.nodes import DeclaredColumn, Doc, Group, Macro, Node
from sitegen.manifest.typed_mapping import JsonObject

SECTIONS = {
    "source": "sources",
    "exposure": "exposures",
    "metric": "metrics",
    "semantic_model": "semantic_models",
    "saved_query": "saved_queries",
    "unit_test": "unit_tests",
    "function": "functions",
}

# The fields of Node that each type has in dbt, beyond those that all have.
_RELATION = ("database", "schema", "relation_name", "meta", "tags", "patch_path", "unrendered_config")
_FILE = (*_RELATION, "alias", "group", "raw_code")
_CODE = (*_FILE, "language", "sources")
_DECLARED = ("label", "unrendered_config")
_FIELDS = {
    "model": (*_CODE, "access", "constraints", "version", "latest_version", "deprecation_date"),
    "seed": _FILE,
    "source": (
        *_RELATION,
        *("source_name", "source_description", "loader", "loaded_at_field", "loaded_at_query", "freshness"),
    ),
    "exposure": (*_DECLARED, "type", "owner", "maturity", "url", "meta", "tags", "sources"),
    "metric": (*_DECLARED, "type", "meta", "tags", "group", "sources"),
    "semantic_model": (*_DECLARED, "group"),
    "saved_query": (*_DECLARED, "group", "tags"),
    "unit_test": ("checksum", "schema", "version"),
}


def section_of(node: Node) -> str:
    return SECTIONS.get(node.resource_type, "nodes")


def version_suffix(unit_test: Node) -> str:
    return "" if unit_test.version is None else f"_v{unit_test.version}"


def compiled_path(node: Node) -> str:
    """Return the path within the target folder. A file that declares several nodes becomes a folder."""
    path = node.original_file_path
    if node.resource_type == "unit_test":
        path += f"/{path.rpartition('/')[0]}/{node.alias or node.name}{version_suffix(node)}.sql"
    elif node.resource_type == "snapshot":
        path += f"/{node.name}.sql"
    elif path.rpartition("/")[2] != node.path.rpartition("/")[2]:
        path += f"/{node.path}"
    return f"compiled/{node.package_name}/{path.replace('..', '__').lstrip('/')}"


def node_json(node: Node) -> JsonObject:
    kind = node.resource_type
    shape: JsonObject = {
        "unique_id": node.unique_id,
        "resource_type": kind,
        "name": node.name,
        "package_name": node.package_name,
        "path": node.path,
        "original_file_path": node.original_file_path,
        "fqn": node.fqn,
        "description": node.description,
        "config": node.config,
    }
    for name in _FIELDS.get(kind, _CODE):
        shape[name] = getattr(node, name)
    if kind not in SECTIONS or kind == "source":
        shape["columns"] = {name: _column_json(column) for name, column in node.columns.items()}
    if kind == "source":
        shape["identifier"] = node.alias
    elif kind == "seed":
        shape["depends_on"] = {"macros": node.depends_on.macros}
    else:
        shape["depends_on"] = {"macros": node.depends_on.macros, "nodes": node.depends_on.nodes}
        if kind != "unit_test":
            shape["refs"] = [{"name": r.name, "package": r.package, "version": r.version} for r in node.refs]
    if kind not in SECTIONS or kind == "function":
        shape |= _file_json(node)
    return shape | node.details


def name_foreign_key_targets(shape: JsonObject, relations: Mapping[str, str]) -> None:
    """Once a node is compiled, a constraint's `to` holds a relation's name in place of its `ref`."""
    for holder in (shape, *shape["columns"].values()) if relations else ():
        holder["constraints"] = [
            each | {"to": relations.get(each["to"])} for each in holder.get("constraints", ())
        ]


def _file_json(node: Node) -> JsonObject:
    shape: JsonObject = {
        "checksum": {"name": "sha256" if node.checksum else "none", "checksum": node.checksum},
        "docs": node.config.docs or {"show": True, "node_color": None},
    }
    shape |= {"build_path": None, "config_call_dict": {}, "doc_blocks": []}
    if node.resource_type == "model":
        shape |= {"primary_key": [], "time_spine": None}
    if node.resource_type != "seed":
        shape |= {"compiled_path": None, "functions": []}
        contract = {"enforced": False, "alias_types": True} | node.config.contract
        contract["checksum"] = contract_checksum(node)
        shape |= {"metrics": [], "contract": contract}
    if test := node.test_metadata:
        shape["test_metadata"] = {"name": test.name, "kwargs": test.kwargs, "namespace": test.namespace}
        shape["column_name"] = node.column_name
        on_source = (node.attached_node or "").startswith("source.")
        shape["attached_node"] = None if on_source else node.attached_node
    return shape


def _column_json(column: DeclaredColumn) -> JsonObject:
    return {
        **column.other_properties,
        "name": column.name,
        "description": column.description,
        "meta": column.meta,
        "data_type": column.data_type,
        "constraints": column.constraints,
        "quote": column.quote,
        "config": {"meta": column.meta, "tags": column.tags},
        "tags": column.tags,
    }


def _declared_json(item: Macro | Doc | Group, resource_type: str) -> JsonObject:
    return {
        "unique_id": item.unique_id,
        "resource_type": resource_type,
        "name": item.name,
        "package_name": item.package_name,
        "path": item.original_file_path,
        "original_file_path": item.original_file_path,
    }


def macro_json(macro: Macro) -> JsonObject:
    docs = {"show": True} | macro.docs
    return _declared_json(macro, "macro") | {
        "macro_sql": macro.macro_sql,
        "depends_on": {"macros": macro.depends_on.macros},
        "description": macro.description,
        "meta": macro.meta,
        "docs": docs,
        "config": {"meta": macro.meta, "docs": docs},
        "patch_path": macro.patch_path,
        "arguments": macro.arguments
        or [{"name": name, "type": None, "description": ""} for name in parameter_names(macro.macro_sql)],
    }


def doc_json(doc: Doc) -> JsonObject:
    return _declared_json(doc, "doc") | {"block_contents": doc.block_contents}


def group_json(group: Group) -> JsonObject:
    return _declared_json(group, "group") | {"owner": group.owner, "description": group.description}
