"""Which builds give the same result when they run twice."""

import re
from collections.abc import Iterator

from sitegen.manifest.nodes import REFABLE, Node
from sitegen.templating.invocation import Invocation

_REBUILT_WHOLE = frozenset(
    {"view", "table", "seed", "ephemeral", "materialized_view", "external", "table_function"}
)
_REPLACE_BY_KEY = frozenset({"merge", "delete+insert"})
_REPLACE_BY_PERIOD = frozenset({"microbatch", "insert_overwrite"})
_THIS = r"\{\{-?\s*this\s*-?\}\}"
_GRANT = re.compile(r"\s*(grant|revoke)\s[^;]*;?\s*", re.I)
_CHANGES_ONLY_THIS = re.compile(
    rf"\s*(update|delete\s+from|insert\s+into|alter\s+\w+|analyze|comment\s+on\s+\w+)\s+{_THIS}[^;]*;?\s*",
    re.I,
)


def has_hooks(node: Node) -> bool:
    return any(_hooks(node))


def is_rebuilt_whole(node: Node, invocation: Invocation) -> bool:
    """Whether what a build leaves is independent of what was there before. True for what builds nothing."""
    if node.resource_type not in REFABLE:
        return True
    appends = node.materialized == "external" and "append" in map(str.lower, node.config.options)
    return node.materialized in _REBUILT_WHOLE and not appends and not _is_custom(node, invocation)


def is_idempotent(node: Node, invocation: Invocation) -> bool:
    """Whether a second build, straight after the first, is sure to change nothing."""
    is_whole = is_rebuilt_whole(node, invocation)
    if not all(
        _GRANT.fullmatch(sql) or (is_whole and _CHANGES_ONLY_THIS.fullmatch(sql)) for sql in _hooks(node)
    ):
        return False
    if is_whole or _is_custom(node, invocation):
        return is_whole
    if node.materialized != "incremental":
        return node.materialized == "snapshot"
    strategy = invocation.warehouse.incremental_strategy(node.config)
    replaces_rows = strategy in _REPLACE_BY_PERIOD or (strategy in _REPLACE_BY_KEY and node.config.unique_key)
    # A model that reads its own table may add to the values that it finds there.
    return bool(replaces_rows) and not re.search(r"\bthis\b", node.raw_code)


def _is_custom(node: Node, invocation: Invocation) -> bool:
    return invocation.materialization(node.materialized, is_built_in=True) is not None


def _hooks(node: Node) -> Iterator[str]:
    for hook in (*node.config.pre_hooks, *node.config.post_hooks):
        yield hook["sql"]
