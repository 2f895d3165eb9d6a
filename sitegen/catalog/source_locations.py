"""Finding the file and line where something is written."""

from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from sitegen.errors import SitegenError
from sitegen.files import read_text
from sitegen.manifest.nodes import Manifest, Node
from sitegen.manifest.properties_entry import entry_named, entry_of, is_called
from sitegen.yamlfile import YamlMapping, line_of, parse_mapping


class Place(NamedTuple):
    path: str  # within the project
    line: int  # 0 if the file is not available


class SourceLocator:
    """Looks lines up in the files under `root`, if they exist, because dbt's artifacts hold no lines."""

    def __init__(self, manifest: Manifest, root: Path | None) -> None:
        self._manifest, self._root = manifest, root
        self._texts: dict[str, str] = {}
        self._yaml: dict[str, YamlMapping] = {}

    def of_node(self, node_id: str) -> Place:
        node = self._manifest.nodes[node_id]
        if not node.properties_path.endswith((".yml", ".yaml")):
            return Place(node.properties_path, 1)
        line = node.patch_line if node.patch_path else node.line
        return Place(node.properties_path, line or line_of(self._entry(node)))

    def of_column(self, node_id: str, name: str) -> Place:
        """Locate a column, or its node if the YAML does not list the column."""
        node, place = self._manifest.nodes[node_id], self.of_node(node_id)
        column = next((column for column in node.columns.values() if is_called(column.name, name)), None)
        line = column and (column.line or line_of(entry_named(self._entry(node), "columns", name)))
        return Place(place.path, line or place.line)

    def of_text(self, text: str, description: str, described_id: str, column: str) -> Place:
        """Locate a piece of a description, which may be in a doc block."""
        for doc in self._manifest.docs.values():
            is_own = doc.package_name == self._manifest.project_name
            if is_own and text in doc.block_contents and doc.block_contents.strip() in description:
                start = doc.line or self._find(f"docs {doc.name}", Place(doc.original_file_path, 0)).line
                return self._find(text, Place(doc.original_file_path, start))
        if described_id in self._manifest.nodes:
            return self._find(text, self.of_column(described_id, column))
        macro = self._manifest.macros.get(described_id)
        path = (macro.patch_path or "").partition("://")[2] if macro else ""
        return self._find(text, Place(path or "dbt_project.yml", 0))

    def _find(self, text: str, start: Place) -> Place:
        """Search from the starting line down, and then above it, where a YAML anchor would be."""
        lines = list(enumerate(self._text(start.path).split("\n"), 1))
        first = max(start.line - 1, 0)
        found = (
            number for number, line in lines[first:] + lines[:first] if text in line or unquote(text) in line
        )
        return Place(start.path, next(found, start.line))

    def _entry(self, node: Node) -> YamlMapping:
        path = node.properties_path
        if path not in self._yaml:
            try:
                self._yaml[path] = parse_mapping(self._text(path), path)
            except SitegenError:
                self._yaml[path] = {}
        return entry_of(node, self._yaml[path])

    def _text(self, path: str) -> str:
        if path not in self._texts:
            try:
                self._texts[path] = read_text(self._root / path, path) if self._root else ""
            except SitegenError:
                self._texts[path] = ""
        return self._texts[path]
