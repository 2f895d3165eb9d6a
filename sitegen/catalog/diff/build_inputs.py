"""Vars and settings that are read only while building: by hooks, materializations and overrides.

Review renders none of those, so such an edit shows in no SQL. Values are compared between two compiles, and
never stored in a baseline, as a digest of one could be guessed.
"""

import re
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import chain

from sitegen.catalog.diff.jinja_source import SourceCode, hooks_of
from sitegen.manifest.nodes import REFABLE, Manifest, Node

_WORD = re.compile(r"\w+")
_VAR = re.compile(r"\b(?:has_)?var\s*\(")
_COMPUTED_VAR = re.compile(r"""\b(?:has_)?var\s*\((?!\s*(['"])[^'"]*\1\s*[,)])""")
_COMPUTED_SETTING = re.compile(r"""\bconfig\s*\.\s*\w+\s*\((?!\s*(['"])[^'"]*\1\s*[,)])""")


class BuildInputs:
    """Overestimates: code reads whatever it names, and anything if it computes a name."""

    def __init__(self, before: Manifest, after: Manifest) -> None:
        self._before, self._after = before, after
        self._edited_vars = {name for name, _ in before.vars.items() ^ after.vars.items()}
        self._text_reads_edited_var = cache(self._follows_to_edited_var)

    @cached_property
    def _source(self) -> SourceCode:
        return SourceCode(self._after)

    def of_hooks_differ(self, node_id: str) -> bool:
        node = self._after.nodes[node_id]
        code = [each for hook in hooks_of(node).values() for each in self._source.with_macros(hook)]
        return self._reads_edited_var(code) or self._reads_edited_setting(node, code)

    def of_materialization_differ(self, node_id: str) -> bool:
        node = self._after.nodes[node_id]
        if not node.has_relation or node.resource_type == "source":
            return False
        own = [*self._source.materialization(node), node.config.get("sql_header") or ""]
        overrides = (code for each in self._source.overrides().values() for code in each)
        return self._reads_edited_var(own) or self._reads_edited_setting(node, [*own, *overrides])

    def of_project_hooks_differ(self) -> bool:
        hooks = self._after.of_type("operation")
        return self._reads_edited_var(code for hook in hooks for code in self._source.of(hook))

    def overrides_with_edited_vars(self) -> set[str]:
        return {name for name, code in self._source.overrides().items() if self._reads_edited_var(code)}

    def nodes_with_edited_vars(self) -> set[str]:
        shared = self._before.nodes.keys() & self._after.nodes.keys() if self._edited_vars else ()
        return {key for key in shared if self.of_hooks_differ(key) or self.of_materialization_differ(key)}

    def _reads_edited_var(self, code: Iterable[str]) -> bool:
        return bool(self._edited_vars) and any(map(self._text_reads_edited_var, code))

    def _follows_to_edited_var(self, text: str) -> bool:
        """A var's value may be a template that reads another."""
        waiting, seen = [text], set[str]()
        while waiting:
            if "var" not in (text := waiting.pop()):
                continue
            if _COMPUTED_VAR.search(text) or any(_quotes(text, name) for name in self._edited_vars):
                return True
            named = {name for name in self._after.vars.keys() - seen if _quotes(text, name)}
            seen |= named
            waiting += (self._after.vars[name] for name in named)
        return False

    def _reads_edited_setting(self, node: Node, code: list[str]) -> bool:
        old, new = self._before.nodes.get(node.unique_id, node).config, node.config
        edited = {key for key in old.keys() | new.keys() if old.get(key) != new.get(key)}
        if "meta" in edited:
            edited |= {"meta_get", "meta_require"}
        return bool(edited) and any(
            _COMPUTED_SETTING.search(text) or not edited.isdisjoint(_WORD.findall(text)) for text in code
        )


def builds_with_vars(manifest: Manifest) -> bool:
    """Whether a hook, a materialization or an override reads any var."""
    source, nodes = SourceCode(manifest), manifest.of_type(*REFABLE)
    hooks = {hook for node in nodes for hook in hooks_of(node).values()}
    codes = chain(
        *map(source.of, manifest.of_type("operation")),
        *map(source.with_macros, hooks),
        *map(source.materialization, nodes),
        *source.overrides().values(),
    )
    return any(map(_VAR.search, set(codes)))


def _quotes(text: str, name: str) -> bool:
    return f"'{name}'" in text or f'"{name}"' in text
