"""Finding the fields of a node that dbt rendered from private Jinja in a YAML file.

A field is private if the text at its place in the node's entry is. dbt also copies and reshapes values, as it
does a column's description for a dimension. Such a field is private if the YAML has private text under a key
of that name, and the field's value is written nowhere in it.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import msgspec

from sitegen.manifest.details import NUMBERED_LISTS
from sitegen.manifest.nodes import Doc, Group, Macro, Node
from sitegen.manifest.properties_entry import entry_named, entry_of
from sitegen.yamlfile import YamlMapping

# These name a relation or choose how it is built, which the site shows in any case.
STRUCTURAL = frozenset({"materialized", "enabled", "database", "schema", "alias", "docs"})
_DESCRIBING = frozenset(
    {"description", "source_description", "meta", "tags", "config", "loader", "label", "owner", "url"}
    | {"data_type", "loaded_at_field", "constraints", "maturity", "deprecation_date"}
)
_FREE_TEXT = frozenset(
    {"description", "source_description", "meta", "tags", "owner", "url", "label", "loader", "arguments"}
)


class _Written(NamedTuple):
    private_keys: set[str]
    texts: set[str]


class PrivateFields:
    def __init__(self, is_private: Callable[[str], bool], docs: Iterable[Doc]) -> None:
        self._is_private = is_private
        self._doc_texts = {_folded(doc.block_contents) for doc in docs}
        self._by_mapping: dict[int, _Written] = {}  # by `id`; the caller keeps each file's content

    def of(self, node: Node, content: YamlMapping) -> Iterator[str]:
        """Yield their paths. `content` is the unrendered file at the node's `properties_path`."""
        entry = entry_of(node, content)
        columns = {name: entry_named(entry, "columns", name) for name in node.columns}
        source = entry_named(content, "sources", node.source_name) if node.source_name else {}
        parts = [
            ("", {"source_description": source.get("description")}),
            ("", source | {"description": ""}),
            ("", entry),
            *((f"columns.{name}.", column) for name, column in columns.items()),
        ]
        for prefix, part in parts:
            for key in part.keys() & _DESCRIBING:
                for path, text in leaves(prefix + key, part[key]):
                    if self._is_private(text) and path.removeprefix("config.") not in STRUCTURAL:
                        yield path
        is_placed = entry and node.version is None and all(columns.values())
        fields = (
            ["details"] if is_placed else ["details", "columns", *(_DESCRIBING - {"data_type", "config"})]
        )
        yield from self._unwritten(node, fields, self._written(entry or content))

    def no_longer_written(self, described: Node | Macro | Group, *files: YamlMapping) -> Iterator[str]:
        """For files that may have been edited since dbt read them: the paths of free text that they lack."""
        # An empty mapping may be a temporary one, whose `id` a later file would take over.
        known = [self._doc_texts, *(self._written(content).texts for content in files if content)]
        for field in (*_FREE_TEXT, "columns", "details"):
            value = msgspec.to_builtins(getattr(described, field, None), enc_hook=str)
            for path, text in leaves(field, value):
                is_known = not text or any(_folded(text) in texts for texts in known)
                if not (is_known or _FREE_TEXT.isdisjoint(path.split("."))):
                    yield path

    def _unwritten(self, node: Node, fields: Iterable[str], written: _Written) -> Iterator[str]:
        for field in fields if written.private_keys else ():
            for path, text in leaves(field, msgspec.to_builtins(getattr(node, field), enc_hook=str)):
                is_known = not text or _folded(text) in written.texts or _folded(text) in self._doc_texts
                if not is_known and written.private_keys.intersection(path.split(".")):
                    yield path

    def _written(self, mapping: YamlMapping) -> _Written:
        if id(mapping) not in self._by_mapping:
            found = list(leaves("", mapping))
            keys = {path.rpartition(".")[2] for path, text in found if self._is_private(text)} - STRUCTURAL
            if "name" in keys:  # dbt makes a column's or a measure's name into an `expr`
                keys.add("expr")
            self._by_mapping[id(mapping)] = _Written(keys, {_folded(text) for _, text in found})
        return self._by_mapping[id(mapping)]


def _folded(text: str) -> str:
    return text.strip().lower()


def leaves(path: str, value: object) -> Iterator[tuple[str, str]]:
    """Yield (dotted path, text) for each scalar in a value. Most lists' items share the list's path."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(f"{path}.{key}", item)
    elif isinstance(value, list):
        for number, item in enumerate(value):
            yield from leaves(f"{path}.{number}" if path in NUMBERED_LISTS else path, item)
    elif value is not None and not isinstance(value, bool):
        yield path, str(value)
