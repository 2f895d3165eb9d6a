"""Inferring what a node read while dbt rendered it, from its code and the macros that it can call.

dbt does not record this. When unsure, assume that it did read: the only cost is that the site masks a
literal that it could have shown.
"""

import re
from collections.abc import Iterator
from enum import Flag, auto

from sitegen.manifest.dbt_reader.private_fields import STRUCTURAL, PrivateFields, leaves
from sitegen.manifest.dbt_reader.project_files import ProjectFiles
from sitegen.manifest.nodes import Group, Macro, Manifest, Node
from sitegen.manifest.private_names import uses, vars_named
from sitegen.manifest.properties_entry import entry_named
from sitegen.manifest.reach import MacroReach, own_code


class Reads(Flag):
    NOTHING = 0
    ENVIRONMENT = auto()
    ROWS = auto()
    COLUMNS = auto()  # of a relation in the warehouse
    CONFIG = auto()
    GRAPH = auto()
    VARS = auto()
    MOMENT = auto()  # anything else that differs from one command to the next


_PATTERNS = {
    Reads.ROWS: re.compile(
        r"run_query\b|load_result\b|adapter\s*\.\s*(?:execute|add_query)\b|list_(?:relations|schemas)"
    ),
    Reads.COLUMNS: re.compile(r"get_columns_in_relation"),
    Reads.CONFIG: re.compile(r"config\s*\.\s*\w|\b(?:pre|post)_hooks\b"),
    Reads.MOMENT: re.compile(
        r"is_incremental|run_started_at|invocation_id|modules\.|flags\.|adapter\.(?!dispatch|quote|type)"
        r"|load_relation|selected_resources|thread_id"
    ),
}
_PUBLIC_MODEL_KEYS = ("name", "unique_id", "resource_type", "package_name", "database", "schema", "alias")


class Provenance:
    def __init__(self, manifest: Manifest, reach: MacroReach, files: ProjectFiles) -> None:
        self._nodes = manifest.nodes
        self._reach = reach
        self._files = files
        self._private_fields = PrivateFields(self._is_from_environment, manifest.docs.values())
        self._of_code: dict[str, Reads] = {}
        self._of_node: dict[str, Reads] = {}

    def analyze(self, node: Node) -> Reads:
        """Return what the node reads, and set its `environment_keys`. Call it for parents first."""
        reads = self._reads_of(own_code(node))
        for macro in self._reach.of(node):
            # dbt's own macros read config only to choose how to build.
            unread = Reads.CONFIG if self._reach.is_built_in(macro) else Reads.NOTHING
            reads |= self._reads_of(macro.macro_sql) & ~unread
        node.environment_keys = _with_copies(
            node, {*self._keys_from_config(node, reads), *self._keys_from_yaml(node)}
        )
        if (node.environment_keys and Reads.CONFIG in reads) or "config.where" in node.environment_keys:
            reads |= Reads.ENVIRONMENT
        for parent in node.depends_on.nodes:
            if parent in self._nodes and self._nodes[parent].is_ephemeral:
                reads |= self._of_node[parent]
        self._of_node[node.unique_id] = reads
        node.read_private = Reads.ENVIRONMENT in reads
        return reads

    def scrub(self, manifest: Manifest) -> None:
        """Blank the fields of macros and groups that came from `env_var`. They have no `environment_keys`."""
        for macro in manifest.macros.values():
            package, _, path = (macro.patch_path or "").partition("://")
            if path and (keys := self._keys_of_entry(package, path, "macros", macro)):
                macro.description = "" if "description" in keys else macro.description
                macro.arguments = [] if "arguments" in keys else macro.arguments
                macro.meta = {} if keys & {"meta", "config"} else macro.meta
        for group in manifest.groups.values():
            keys = self._keys_of_entry(group.package_name, group.original_file_path, "groups", group)
            group.description = None if "description" in keys else group.description
            group.owner = {} if "owner" in keys else group.owner

    def _keys_of_entry(self, package: str, path: str, section: str, described: Macro | Group) -> set[str]:
        content = self._files.yaml_that_may_read_environment(package, path) or {}
        entry = entry_named(content, section, described.name)
        keys = {
            key for key in entry for _, text in leaves(key, entry[key]) if self._is_from_environment(text)
        }
        return keys | {each.partition(".")[0] for each in self._edited_away(described, package, path)}

    def _edited_away(self, described: Node | Macro | Group, package: str, path: str) -> Iterator[str]:
        if self._files.may_differ_from_parsed(package, path):
            content = self._files.yaml_that_may_read_environment(package, path) or {}
            yield from self._private_fields.no_longer_written(described, content, *self._files.settings)

    def _reads_of(self, code: str) -> Reads:
        if code not in self._of_code:
            reads = Reads(sum(sign.value for sign, pattern in _PATTERNS.items() if pattern.search(code)))
            if self._files.may_read_environment(code):
                reads |= Reads.ENVIRONMENT
            if vars_named(code):
                reads |= Reads.VARS
            if uses(code, "model", _PUBLIC_MODEL_KEYS):
                reads |= Reads.CONFIG
            if uses(code, "graph"):
                reads |= Reads.CONFIG | Reads.GRAPH
            self._of_code[code] = reads
        return self._of_code[code]

    def _keys_from_config(self, node: Node, reads: Reads) -> Iterator[str]:
        yield from (f"meta.{key}" for key in node.meta if key in self._files.templated_settings)
        # From dbt 1.12, `unrendered_config` lacks what any but the node's first `config()` call sets.
        for key in (node.unrendered_config.keys() | set(filter(node.config.get, node.config))) - STRUCTURAL:
            written = node.unrendered_config.get(key)
            if Reads.ENVIRONMENT in reads and self._may_be_computed(node, key):
                paths = [key]
            else:
                paths = [path for path, text in leaves(key, written) if self._is_from_environment(text)]
            yield from (f"config.{path}" for path in paths)

    def _is_from_environment(self, text: str) -> bool:
        return ("(" in text or "{" in text) and Reads.ENVIRONMENT in self._reads_of(text)

    def _may_be_computed(self, node: Node, key: str) -> bool:
        """Whether a `config()` call may have set the key to a value not written in the node's code."""
        codes = [node.raw_code, *(macro.macro_sql for macro in self._reach.of(node))]
        named = re.compile(re.escape(key).replace(r"\-", "[-_]") + r"""['"]?\s*[=:]""")
        is_set = any("config" in code and named.search(code) for code in codes)
        return is_set and any(text not in node.raw_code for _, text in leaves(key, node.config.get(key)))

    def _keys_from_yaml(self, node: Node) -> Iterator[str]:
        content = self._files.yaml_that_may_read_environment(node.package_name, node.properties_path)
        if content is None:
            return
        # These end up in SQL, so they are treated as private even when the file is unavailable.
        in_sql = {
            "config.where": node.config.where,
            "config.external_location": node.config.external_location,
            "meta.external_location": node.meta.get("external_location"),
            "loaded_at_query": node.loaded_at_query,
            "freshness.filter": (node.freshness or {}).get("filter"),
        }
        yield from (key for key, value in in_sql.items() if value)
        yield from self._private_fields.of(node, content) if content else ()
        yield from self._edited_away(node, node.package_name, node.properties_path)


def _with_copies(node: Node, keys: set[str]) -> list[str]:
    """Add the other paths at which dbt stores the same value: in or outside `config`, and on columns."""
    shared = {
        path
        for key in keys
        if (path := key.removeprefix("config.")).startswith(("meta", "tags", "loaded_at"))
    }
    prefixes = ["", "config.", *(f"columns.{name}." for name in node.columns)] if shared else []
    return sorted(keys | {prefix + path for path in shared for prefix in prefixes})
