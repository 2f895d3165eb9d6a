"""The functions and types that a project's database has, as far as its code shows."""

import re
from collections.abc import Iterable
from functools import cached_property

from sitegen.catalog.diff.compare import Sides
from sitegen.manifest.reach import hook_texts


class KnownFunctions:
    def __init__(self, sides: Sides) -> None:
        self._sides = sides

    def __contains__(self, name: str) -> bool:
        """Whether the base's SQL uses it, or the head may define it."""
        word = re.escape(name.lower())
        as_a_type, as_a_call = rf"(\b(as|type)\s+|::\s*){word}\b", rf"""\b{word}["`]?\s*\("""
        return re.search(f"{as_a_type}|{as_a_call}", self._code) is not None

    @cached_property
    def _code(self) -> str:
        return "\n".join(self._texts()).lower()

    def _texts(self) -> Iterable[str]:
        then, now = self._sides.whole or (None, self._sides.head.facts)
        if then:
            yield from (f"{each.sql} {each.other_sql or ''}" for each in then.compiled.values())
        else:
            yield from (old.compiled_sql or old.source_sql for old in self._sides.base.nodes.values())
        manifest = now.manifest
        yield from (
            macro.macro_sql for macro in manifest.macros.values() if "create" in macro.macro_sql.lower()
        )
        for node in manifest.nodes.values():
            if node.resource_type == "function" or node.materialized == "table_function":
                yield f"{node.name}() {node.alias}()"
            yield from hook_texts(node)
