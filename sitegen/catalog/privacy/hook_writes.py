"""Where a hook or a materialization may have written a private value.

It is judged by its code, as most sites run none of it, and the run that did may have had other values.
"""

import re
from functools import cache, cached_property

from sitegen.catalog.privacy.vocabulary import words_in
from sitegen.manifest.nodes import Manifest, Node
from sitegen.manifest.private_names import names_private_value, vars_named
from sitegen.manifest.reach import MacroReach, hook_texts

# Jinja that sends a query, and SQL that can make a name or a statement from rows.
_READS_ROWS = re.compile(
    r"\b(run_query|statement|adapter\s*\.\s*execute|get_columns_in_\w+|identifier)\s*\("
    r"|\b(pivot|do\s+\$|execute\s+(immediate\b|format\b|')|call\s+[\w.]+\s*\()",
    re.IGNORECASE,
)
# Each warehouse's statement for it, and dbt's macros.
_SETS_COMMENT = re.compile(
    r"\bcomment\s+(if\s+exists\s+)?on\b|\bcomment\s*'|\bset\s+comment\b|\boptions\s*\(\s*description"
    r"|\balter_\w+_comment\s*\(|\bpersist_docs\s*\((?![^()]*\bmodel\s*[,)])|extendedproperty",
    re.IGNORECASE,
)
_NAMES_COLUMNS = re.compile(
    r"\b(alter|create\s+or\s+replace)\s+(table|view)\b|\balter_relation_add_remove_columns\s*\(",
    re.IGNORECASE,
)
_HOOK_KEY = re.compile("hook|sql_header")
_ON_ITS_OWN = re.compile(r"\b(comment\s+on|alter|replace)\s+\w+\s+\{\{\s*this\s*\}\}", re.IGNORECASE)


class HookWrites:
    def __init__(self, manifest: Manifest) -> None:
        self._reach = MacroReach(manifest)
        self._reads_privately = cache(_reads_privately)
        self._words = cache(words_in)
        self._private = {
            key: code
            for key, node in manifest.nodes.items()
            if node.resource_type != "test" or hook_texts(node)
            if (code := self._code(node)) and (node.read_private or any(map(self._reads_privately, code)))
        }
        self._nodes = manifest.nodes

    def may_comment_on(self, node_id: str) -> bool:
        return node_id in self._private or bool(self._commenting)

    def may_name_columns_of(self, node_id: str) -> bool:
        return node_id in self._private or bool(self._naming)

    def written_words(self, node_id: str) -> set[str]:
        """Those of the code that may name its columns."""
        return self._written_words(node_id) | self._words_of_naming

    @cached_property
    def _commenting(self) -> list[str]:
        return self._changing_others(_SETS_COMMENT)

    @cached_property
    def _naming(self) -> list[str]:
        return self._changing_others(_NAMES_COLUMNS)

    @cached_property
    def _words_of_naming(self) -> set[str]:
        return set().union(*map(self._written_words, self._naming))

    def _changing_others(self, statement: re.Pattern[str]) -> list[str]:
        """The nodes with a private value that may send this for a relation other than their own."""
        sends = cache(lambda code: bool(statement.search(_ON_ITS_OWN.sub("", code))))
        return [key for key, code in self._private.items() if any(map(sends, code))]

    def _code(self, node: Node) -> list[str]:
        return self._reach.code_around(node) + self._making_hooks(node)

    def _making_hooks(self, node: Node) -> list[str]:
        """The node's own code, if it may put a hook together in `config()`."""
        if node.resource_type == "operation" or not hook_texts(node):
            return []
        macros = (each.macro_sql for each in self._reach.of(node) if not self._reach.is_built_in(each))
        own = [node.raw_code, *macros]
        return own if any("config" in code and _HOOK_KEY.search(code) for code in own) else []

    def _written_words(self, node_id: str) -> set[str]:
        node = self._nodes[node_id]
        making = self._making_hooks(node)
        rendered = hook_texts(node) if making else []
        written = (code for code in (*self._reach.code_around(node), *making) if code not in rendered)
        return set().union(*map(self._words, written))


def _reads_privately(code: str) -> bool:
    """Any var counts, since the command that ran the code may have been given other values than this one."""
    return bool(_READS_ROWS.search(code) or vars_named(code)) or names_private_value(code)
