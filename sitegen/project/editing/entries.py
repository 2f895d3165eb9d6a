"""Giving nodes the entries, columns, types and descriptions that their YAML lacks."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sitegen.manifest.nodes import Node
from sitegen.project.editing.files import Place, YamlFiles

_OPENS_JINJA = re.compile(r"\{[{%#]")
_CANNOT_EDIT = "is left as it is, because an anchor or Jinja writes that part of its YAML."


class WantedColumn(NamedTuple):
    name: str
    needs_quotes: bool = False
    data_type: str = ""
    description: str = ""


@dataclass
class Wanted:
    """What a node's YAML should say. An empty text asks for nothing."""

    node: Node
    description: str = ""
    columns: list[WantedColumn] = field(default_factory=list)


class EntryWriter:
    """`added` counts by kind what it did, and `notes` says what it could not."""

    def __init__(self, files: YamlFiles, overwrite: bool, notes: list[str]) -> None:
        self._files, self._overwrite, self.notes = files, overwrite, notes
        self.added: Counter[str] = Counter()
        self._described: dict[object, str] = {}  # the versions of a model share its columns' entries

    def complete(self, wanted: Wanted) -> None:
        node = wanted.node
        if places := self._places(node):
            self._complete(wanted, places)
        elif node.patch_path and not node.patch_path.startswith(f"{node.package_name}://"):
            self.notes.append(f"{node.display_name} is left as it is, because a package describes it.")
        elif node.patch_path or node.original_file_path.endswith((".yml", ".yaml")):
            self.notes.append(f"{node.display_name} {_CANNOT_EDIT}")
        else:
            self._add_entry(self._files.home_for(node), f"{node.resource_type}s", wanted, {})

    def add_table(self, source: Place, wanted: Wanted, needs_quotes: bool) -> None:
        settings: dict[str, Any] = {"quoting": {"identifier": True}} if needs_quotes else {}
        if field := _missing_loaded_at(source, wanted):
            # It would inherit a check that can only end in an error.
            unchecked = {"freshness": None}
            settings |= unchecked if "freshness" in source.content else {"config": unchecked}
            self.notes.append(f"{wanted.node.display_name} has no {field}, so its freshness is not checked.")
        self._add_entry(source, "tables", wanted, settings)

    def _places(self, node: Node) -> list[Place]:
        """Return its entry and, after that of a version, its model's."""
        if node.resource_type == "source":
            sources = self._files.named("sources", node.source_name)
            tables = (t for s in sources if "overrides" not in s.content for t in s.entries("tables"))
            return [table for table in tables if str(table.content.get("name")) == node.name][:1]
        entries = self._files.named(f"{node.resource_type}s", node.name)[:1]
        if node.version is None or not entries:
            return entries
        own = [
            each for each in entries[0].entries("versions") if str(each.content.get("v")) == str(node.version)
        ]
        return own and [own[0], *entries]

    def _complete(self, wanted: Wanted, places: list[Place]) -> None:
        node, own = wanted.node, places[0]
        described = next((place for place in places if place.content.get("description")), own)
        self._describe(described, node.display_name, wanted.description)
        listed = [(place is own, column) for place in places for column in place.entries("columns")]
        by_name = {_key(column.content.get("name")): (is_own, column) for is_own, column in listed[::-1]}
        declared = set(map(_key, node.columns))
        missing = [column for column in wanted.columns if _key(column.name) not in declared]
        if missing and self._can_append(own, "columns", f"The list of {node.display_name}'s columns"):
            for entry in self._columns(missing):
                own.document.append(own.value, "columns", entry)
        for column in wanted.columns:
            label = f"{node.display_name}.{column.name}"
            if found := by_name.get(_key(column.name)):
                is_own, place = found
                if (
                    is_own
                    and column.data_type
                    and place.owns("data_type")
                    and not place.content.get("data_type")
                ):
                    place.document.set(place.value, "data_type", _without_jinja(column.data_type))
                    self.added["type"] += 1
                self._describe(place, label, column.description)
            elif column.description and _key(column.name) in declared:
                self.notes.append(f"{label} {_CANNOT_EDIT}")

    def _describe(self, place: Place, label: str, text: str) -> None:
        if not text:
            return
        if (first := self._described.setdefault(place.value, text)) != text:
            self.notes.append(f"{label} shares its entry with another version, which was given: {first}")
        elif str(place.content.get("description") or "").strip() and not self._overwrite:
            self.notes.append(f"{label} keeps the description that it has. --overwrite would replace it.")
        elif not place.owns("description"):
            self.notes.append(f"{label} {_CANNOT_EDIT}")
        else:
            place.document.set(place.value, "description", self._description(text))

    def _can_append(self, place: Place, key: str, label: str) -> bool:
        if not (can := place.owns(key) and isinstance(place.content.get(key), list | None)):
            self.notes.append(f"{label} {_CANNOT_EDIT}")
        return can

    def _add_entry(self, place: Place, key: str, wanted: Wanted, settings: dict[str, Any]) -> None:
        node = wanted.node
        if self._can_append(place, key, node.display_name):
            entry: dict[str, Any] = {"name": _without_jinja(node.name)}
            entry["description"] = self._description(wanted.description)
            entry |= settings | ({"columns": self._columns(wanted.columns)} if wanted.columns else {})
            place.document.append(place.value, key, entry)
            self.added["source table" if node.source_name else node.resource_type] += 1

    def _columns(self, columns: list[WantedColumn]) -> list[dict[str, Any]]:
        self.added["column"] += len(columns)
        return [
            {
                "name": _without_jinja(column.name),
                **({"quote": True} if column.needs_quotes else {}),
                **({"data_type": _without_jinja(column.data_type)} if column.data_type else {}),
                "description": self._description(column.description),
            }
            for column in columns
        ]

    def _description(self, text: str) -> str:
        self.added["description"] += bool(text)
        return _without_jinja(text)


def _missing_loaded_at(source: Place, table: Wanted) -> str:
    """Return the source's `loaded_at_field`, if it names none of the table's columns."""
    config = source.content.get("config")
    settings = source.content | (config if isinstance(config, dict) else {})
    field = str(settings.get("loaded_at_field") or "")
    if _OPENS_JINJA.search(field):
        return ""
    named = (re.search(rf"(?<!\w){re.escape(column.name)}(?!\w)", field, re.I) for column in table.columns)
    return "" if any(named) else field


def _without_jinja(text: str) -> str:
    """What a spreadsheet or a warehouse gave stays text. dbt would run it, and could publish an `env_var`."""
    return _OPENS_JINJA.sub(lambda found: f"{{{{ '{found[0]}' }}}}", text)


def _key(name: object) -> str:
    return str(name).strip('"`').lower()
