"""Finding a node's entry in its YAML file, for the line numbers and Jinja that dbt's artifacts omit."""

from sitegen.manifest.nodes import Node
from sitegen.yamlfile import YamlMapping

_SECTIONS = {"analysis": "analyses", "saved_query": "saved_queries", "test": "data_tests"}


def entry_of(node: Node, content: YamlMapping) -> YamlMapping:
    """Return the node's entry, or {}. `content` is the parsed file at the node's `properties_path`."""
    if node.resource_type == "source":
        return entry_named(entry_named(content, "sources", node.source_name), "tables", node.name)
    return entry_named(content, _SECTIONS.get(node.resource_type, f"{node.resource_type}s"), node.name)


def entry_named(parent: YamlMapping, key: str, name: str) -> YamlMapping:
    entries = parent.get(key)
    listed = [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []
    return next((entry for entry in listed if is_called(str(entry.get("name")), name)), {})


def is_called(written: str, name: str) -> bool:
    return written.strip('"`').lower() == name.strip('"`').lower()
