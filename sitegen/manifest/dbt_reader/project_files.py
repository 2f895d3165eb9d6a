"""What the project's files add to its artifacts, when the artifacts still lie in its target folder.

A manifest holds vars and YAML only as rendered, so it cannot show that a value did not come from
`env_var`. Without the files, every such value stays in doubt.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sitegen.errors import SitegenError
from sitegen.files import read_text
from sitegen.manifest.nodes import Manifest, Node
from sitegen.yamlfile import parse_mapping

_CONFIGURED = ("models", "seeds", "snapshots", "sources")
_ONLY_A_RELATION = re.compile(r"""\{\{\s*(ref|source)\s*\([\w\s'",=.-]*\)\s*\}\}""")


class ProjectFiles:
    def __init__(self, root: Path, manifest: Manifest) -> None:
        self._projects = _projects(root, manifest.project_name)
        self._in_doubt: dict[Path, dict[Any, Any] | None] = {}
        packages = {manifest.project_name, *(node.package_name for node in manifest.nodes.values())}
        self.found = packages <= self._projects.keys()
        declared = [project.get("vars") for _, project in self._projects.values()]
        self._templated_vars = set(_templated_keys([*declared, _mapping(root / "vars.yml")]))
        # dbt forgets how dbt_project.yml wrote a node's `meta` once the node's own YAML adds to it.
        folders = [project.get(key) for _, project in self._projects.values() for key in _CONFIGURED]
        self.templated_settings = set(_templated_keys(folders))

    def var_in_doubt(self, name: str) -> bool:
        """`name` is empty when the code works it out as it runs."""
        return not self.found or (name in self._templated_vars if name else bool(self._templated_vars))

    def yaml_in_doubt(self, node: Node) -> dict[Any, Any] | None:
        """The file that describes the node, unless it surely reads no environment. Empty if it is absent."""
        if node.package_name not in self._projects:
            return {}
        path = self._projects[node.package_name][0] / node.properties_path
        if path not in self._in_doubt:
            self._in_doubt[path] = self._read_if_in_doubt(path)
        return self._in_doubt[path]

    def _read_if_in_doubt(self, path: Path) -> dict[Any, Any] | None:
        if path.suffix not in (".yml", ".yaml"):
            return None
        try:
            text = read_text(path, path.name)
        except SitegenError:
            return {}
        return _mapping(path) if "env_var" in text or any(map(self.var_in_doubt, vars_named(text))) else None


def vars_named(code: str) -> list[str]:
    """The first argument of each `var()` call; empty where it is not a plain string."""
    return re.findall(r"""\bvar\s*\(\s*(?:['"]([\w:.-]+)['"]\s*[,)])?""", code) if "var" in code else []


def _projects(root: Path, name: str) -> dict[str, tuple[Path, dict[Any, Any]]]:
    project = _mapping(root / "dbt_project.yml")
    if project.get("name") != name:
        return {}
    installed = root / str(project.get("packages-install-path") or "dbt_packages")
    packages = [(path.parent, _mapping(path)) for path in sorted(installed.glob("*/dbt_project.yml"))]
    return {str(content.get("name")): (folder, content) for folder, content in [*packages, (root, project)]}


def _mapping(path: Path) -> dict[Any, Any]:
    try:
        return parse_mapping(read_text(path, path.name), path.name)
    except SitegenError:
        return {}


def _templated_keys(value: Any) -> Iterator[str]:
    """Keys at any depth, since vars may be grouped by package."""
    if isinstance(value, list):
        for item in value:
            yield from _templated_keys(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if _has_jinja(item):
                yield str(key)
                yield from _templated_keys(item)


def _has_jinja(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_has_jinja, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and bool(re.search(r"\{[{%]", _ONLY_A_RELATION.sub("", value)))
