"""Reading a project's unrendered YAML, to tell which values in dbt's manifest came from `env_var`.

A manifest holds only rendered values. The YAML is taken from the project around the target folder, or from
dbt's partial_parse.msgpack where a file is missing or has been edited since. With neither, any var is assumed
to come from the environment.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.files import read_text
from sitegen.manifest.dbt_reader.partial_parse import PartialParse
from sitegen.manifest.dbt_reader.private_fields import leaves
from sitegen.manifest.nodes import Manifest
from sitegen.manifest.private_names import names_private_value, vars_named
from sitegen.secrecy import private_keys
from sitegen.yamlfile import YamlMapping, parse_mapping

_CONFIGURED = ("models", "seeds", "snapshots", "sources")
_ONLY_A_RELATION = re.compile(r"""\{\{\s*(ref|source)\s*\([\w\s'",=.-]*\)\s*\}\}""")


class ProjectFiles:
    def __init__(
        self, folder: Path, manifest: Manifest, parsed_at: float, cli_vars: Mapping[str, object] | None
    ) -> None:
        """`cli_vars` is what dbt was given as `--vars`, or None if that is not known."""
        root = folder.resolve().parent
        self._kept, self._parsed_at = PartialParse(folder), parsed_at
        self._projects = _projects(root, manifest.project_name)
        self._yaml: dict[tuple[str, str], YamlMapping | None] = {}
        packages = {manifest.project_name, *(node.package_name for node in manifest.nodes.values())}
        self.found = packages <= self._projects.keys()
        self.shows_yaml = self.found or bool(self._kept.yaml)
        declared = [project.get("vars") for _, project in self._projects.values()]
        declared.append(_mapping(root / "vars.yml"))
        self.written_vars = str(declared)
        self._var_values = [({"", *at.split(".")}, f"{at}={text}") for at, text in leaves("", declared)]
        self.settings = [project for _, project in self._projects.values()]
        project_files = [at / "dbt_project.yml" for at, _ in self._projects.values()]
        self._settings_files = [root / "vars.yml", *project_files]
        self._has_other_settings = _saved_at(root / "vars.yml") > parsed_at or any(
            map(self._has_other_project_file, self._projects)
        )
        self._knows_vars = self.found and cli_vars is not None and not self._has_other_settings
        self._private_vars = {*_templated_keys(declared), *private_keys(cli_vars or {})}
        # `unrendered_config` loses dbt_project.yml's `meta` once the node's own YAML adds to it.
        folders = [project.get(key) for _, project in self._projects.values() for key in _CONFIGURED]
        remembered = [node.unrendered_config.get("meta") for node in manifest.nodes.values()]
        self.templated_settings = set(_templated_keys([*folders, *remembered]))

    def values_of_vars(self, names: set[str]) -> list[str]:
        """As they were written when dbt parsed the project. An empty name stands for any."""
        if not names:
            return []
        if self._has_other_settings:
            return [f"as at {self._parsed_at}"]
        return [value for keys, value in self._var_values if not names.isdisjoint(keys)]

    def settings_were_saved_since(self, moment: float) -> bool:
        """And before dbt parsed the project."""
        return any(moment < _saved_at(path) <= self._parsed_at for path in self._settings_files)

    def may_differ_from_parsed(self, package: str, path: str) -> bool:
        """Whether the file is newer than the manifest, and dbt kept no copy of what it read."""
        return self._is_newer(package, path) and not self._kept.yaml

    def _is_newer(self, package: str, path: str) -> bool:
        return package in self._projects and _saved_at(self._projects[package][0] / path) > self._parsed_at

    def _has_other_project_file(self, package: str) -> bool:
        file = self._projects[package][0] / "dbt_project.yml"
        return self._is_newer(package, file.name) and not self._kept.is_of_project_file(package, file)

    def may_read_environment(self, code: str) -> bool:
        """Whether Jinja may read a value that is not in the project's files."""
        return names_private_value(code) or any(map(self._var_may_be_private, vars_named(code)))

    def _var_may_be_private(self, name: str) -> bool:
        """`name` is empty when the code computes the var's name as it runs."""
        return not self._knows_vars or (name in self._private_vars if name else bool(self._private_vars))

    def yaml_that_may_read_environment(self, package: str, path: str) -> YamlMapping | None:
        """Return the file's content, None if it cannot read the environment, or {} if it is unavailable."""
        if (package, path) not in self._yaml:
            self._yaml[package, path] = self._read_yaml(package, path.replace("\\", "/"))
        return self._yaml[package, path]

    def _read_yaml(self, package: str, path: str) -> YamlMapping | None:
        if not path.endswith((".yml", ".yaml")):
            return None if package in self._projects else {}
        is_newer = self._is_newer(package, path)
        if package in self._projects and not (is_newer and self._kept.yaml):
            file = self._projects[package][0] / path
            with suppress(SitegenError):
                text = read_text(file, file.name)
                return _mapping(file) if is_newer or self.may_read_environment(text) else None
        copy = self._kept.yaml.get(f"{package}://{path}", {})
        return copy if not copy or self.may_read_environment(str(copy)) else None


def _saved_at(path: Path) -> float:
    with suppress(OSError):
        return path.stat().st_mtime
    return 0


def _projects(root: Path, name: str) -> dict[str, tuple[Path, YamlMapping]]:
    project = _mapping(root / "dbt_project.yml")
    if project.get("name") != name:
        return {}
    installed = root / str(project.get("packages-install-path") or "dbt_packages")
    packages = [(path.parent, _mapping(path)) for path in sorted(installed.glob("*/dbt_project.yml"))]
    return {str(content.get("name")): (folder, content) for folder, content in [*packages, (root, project)]}


def _mapping(path: Path) -> YamlMapping:
    try:
        return parse_mapping(read_text(path, path.name), path.name)
    except SitegenError:
        return {}


def _templated_keys(value: object) -> Iterator[str]:
    """Yield each key whose value holds Jinja, at any depth, since vars may be grouped by package."""
    if isinstance(value, list):
        for item in value:
            yield from _templated_keys(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if _has_jinja(item):
                yield str(key)
                yield from _templated_keys(item)


def _has_jinja(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(_has_jinja, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and bool(re.search(r"\{[{%]", _ONLY_A_RELATION.sub("", value)))
