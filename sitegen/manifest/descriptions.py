"""Telling a manifest's descriptions from the rest of it.

Line numbers count with the descriptions, since editing one moves the lines below it. Those of metrics and
tests do not count, as the Catalog builds on them.
"""

from operator import is_not

from msgspec.structs import replace

from sitegen.manifest.dbt_writer import encode
from sitegen.manifest.nodes import TESTS, Manifest, Node

_KEEP_THEIRS = frozenset({*TESTS, "metric"})


def undescribed(node: Node) -> Node:
    return replace(
        node,
        description=node.description if node.resource_type in _KEEP_THEIRS else "",
        source_description="",
        line=0,
        patch_line=0,
        columns={key: replace(column, description="", line=0) for key, column in node.columns.items()},
    )


def described_as(node: Node, other: Node) -> Node:
    """`node` with all that `undescribed` would remove from `other`."""
    return replace(
        node,
        description=other.description,
        source_description=other.source_description,
        line=other.line,
        patch_line=other.patch_line,
        columns=other.columns,
    )


def without_descriptions(manifest: Manifest) -> Manifest:
    nodes = {key: undescribed(node) for key, node in manifest.nodes.items()}
    return replace(_without_nodes(manifest), nodes=nodes)


def redescribed_nodes(before: Manifest, now: Manifest) -> list[str] | None:
    """The nodes whose descriptions may differ, or None if the manifests differ in anything else.

    Values are compared as JSON, since `==` overlooks the order of keys, and takes 1 for true.
    """
    if list(before.nodes) != list(now.nodes):
        return None
    pairs = [pair for pair in zip(before.nodes.values(), now.nodes.values(), strict=True) if is_not(*pair)]
    if any(encode(undescribed(old)) != encode(undescribed(new)) for old, new in pairs):
        return None
    is_same = encode(_without_nodes(before)) == encode(_without_nodes(now))
    return [new.unique_id for _, new in pairs] if is_same else None


def _without_nodes(manifest: Manifest) -> Manifest:
    return replace(manifest, nodes={}, disabled=list(map(undescribed, manifest.disabled)), docs={})
