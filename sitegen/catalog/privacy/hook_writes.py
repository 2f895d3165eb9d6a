"""Where a hook may have written a private value. It is judged by its code, as most sites run no hook."""

import re
from functools import cache, cached_property

from sitegen.manifest.nodes import Manifest, Node

# Any var counts, since the command that ran the hook may have been given other values than this one.
_READS_PRIVATELY = re.compile(r"\b(run_query|statement|env_var|var|adapter\s*\.\s*execute)\s*\(")
# Each warehouse's statement for it, and dbt's macros.
_SETS_COMMENT = re.compile(
    r"\bcomment\s+(if\s+exists\s+)?on\b|\bcomment\s*'|\bset\s+comment\b|\boptions\s*\(\s*description"
    r"|\b(alter_\w+_comment|persist_docs)\s*\(|extendedproperty",
    re.IGNORECASE,
)
_SETS_OWN_COMMENT = re.compile(r"\bcomment\s+on\s+\w+\s+\{\{\s*this\s*\}\}", re.IGNORECASE)


class HookWrites:
    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._reads_privately = cache(lambda code: bool(_READS_PRIVATELY.search(code)))
        self._macro_code = cache(self._code_of_macros)

    def may_read_privately(self, node: Node) -> bool:
        """Whether a hook of it may read rows, or any value from outside the project's files."""
        return any(node.read_private or self._reads_privately(code) for code in self._code(node))

    @cached_property
    def may_be_in_any_comment(self) -> bool:
        """Whether a hook with a private value may comment on a relation other than its own node's."""
        comments = cache(lambda code: bool(_SETS_COMMENT.search(_SETS_OWN_COMMENT.sub("", code))))
        return any(
            any(map(comments, self._code(node))) and self.may_read_privately(node)
            for node in self._manifest.nodes.values()
        )

    def _code(self, node: Node) -> list[str]:
        hooks = hook_texts(node)
        return [*hooks, *self._macro_code(*node.depends_on.macros)] if hooks else []

    def _code_of_macros(self, *called: str) -> list[str]:
        return [self._manifest.macros[key].macro_sql for key in self._manifest.macros_reached(list(called))]


def hook_texts(node: Node) -> list[str]:
    if node.resource_type == "operation":
        return [node.raw_code]
    return [str(hook.get("sql")) for hook in (*node.config.pre_hooks, *node.config.post_hooks)]
