"""Each node's fingerprint: a digest of its code, config, vars and macros.

A recorded result counts only while the fingerprint is unchanged, so any change to this digest discards
users' results.
"""

import hashlib
from collections.abc import Mapping
from functools import cache

from sitegen.manifest.build_macros import BuildMacros
from sitegen.manifest.dbt_writer import encode
from sitegen.manifest.functions import behaviour_of
from sitegen.manifest.nodes import TESTS, Manifest, Node
from sitegen.templating.macros import MacroLibrary

_ONLY_DESCRIBES = frozenset({"docs", "meta", "tags", "group", "access", "on_error"})


def set_fingerprints(manifest: Manifest, library: MacroLibrary, vars_read: Mapping[str, object]) -> None:
    building = BuildMacros(manifest.macros.values(), manifest.adapter_type)

    @cache
    def macro_digest(macro_id: str) -> str:
        return _digest(
            [manifest.macros[each].macro_sql for each in sorted(manifest.macros_reached([macro_id]))]
        )

    @cache
    def fingerprint(node_id: str) -> str:
        node = manifest.nodes[node_id]
        macros = node.depends_on.macros
        if "execute" in node.raw_code or "is_incremental" in node.raw_code:  # branches that parsing skips
            macros = [*macros, *library.called_in(node.raw_code, node.package_name)]
        macros = [*macros, *(each.unique_id for each in building.of(node))]
        # A test also changes with what it tests, and any node with the ephemeral parents that it inlines.
        parents = (manifest.nodes[parent] for parent in node.depends_on.nodes)
        inlined = [fingerprint(p.unique_id) for p in parents if p.is_ephemeral or node.resource_type in TESTS]
        return _digest([_definition(node), vars_read.get(node_id), list(map(macro_digest, macros)), inlined])

    for node_id, node in manifest.nodes.items():
        node.fingerprint = fingerprint(node_id)


def _definition(node: Node) -> list[object]:
    config = {key: value for key, value in node.config.items() if key not in _ONLY_DESCRIBES and value}
    definition: list[object] = [
        node.raw_code or node.checksum,
        node.relation_name,
        config,
        node.test_metadata,
    ]
    if node.resource_type == "function":
        definition += [node.database, node.schema, node.alias, node.language, *behaviour_of(node)]
    if node.pointer_alias:
        definition.append(node.pointer_alias)
    if node.fault:  # so that no earlier result speaks for it or for its tests
        definition.append([node.fault.kind, node.fault.path, node.fault.line])
    if node.config.enforces_contract:
        definition += [
            node.constraints,
            [(c.name, c.data_type, c.constraints) for c in node.columns.values()],
        ]
    return definition


def _digest(value: object) -> str:
    return hashlib.blake2b(encode(value), digest_size=12).hexdigest()
