"""Where a command reads and writes. dbt_project.yml, vars.yml and .env are read here, once."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sitegen.cache import Cache
from sitegen.env_file import find_env_file, load_env_file
from sitegen.errors import SitegenError
from sitegen.pipeline.options import Options
from sitegen.project.settings.locate import PROJECT_FILE, find_project_root, read_project_file, read_vars_file
from sitegen.project.yaml_entry import YamlEntry

_CACHE_FOLDER, _TRIAL_FOLDER = "sitegen-cache", "sitegen-trial"


@dataclass(frozen=True, kw_only=True)
class Paths:
    root: Path
    project_file: YamlEntry  # not rendered; empty where there is no project
    file_vars: Mapping[str, object]  # of vars.yml
    target: Path
    logs: Path
    site: Path

    def vars_for_settings(self, options: Options) -> dict[str, object]:
        return _vars_for_settings(self.file_vars, options)

    @property
    def asset_paths(self) -> list[str]:
        return self.project_file.names("asset-paths")

    @property
    def state_root(self) -> Path:
        """The folder that holds `.sitegen/`. `--from-artifacts` may be run where nothing can be written."""
        return self.root if os.access(self.root, os.W_OK) else self.target

    @cached_property
    def shown_target(self) -> str:
        """The target folder from the project's root, as messages and artifacts name it."""
        return os.path.relpath(self.target, self.root).replace(os.sep, "/")

    def cache(self, name: str) -> Cache:
        return Cache(self.target / _CACHE_FOLDER / name)

    def cache_if_kept(self, name: str) -> Cache:
        """For commands that leave a fresh clone untouched: on disk only if another has made the folder."""
        return self.cache(name) if self.keeps_caches else Cache()

    @property
    def keeps_caches(self) -> bool:
        return (self.target / _CACHE_FOLDER).is_dir()

    def has_cache(self, name: str) -> bool:
        return (self.target / _CACHE_FOLDER / name).exists()

    def trial(self, target_name: str) -> Path:
        return self.target.resolve() / _TRIAL_FOLDER / target_name


def resolve_paths(options: Options, output: Path | None = None) -> Paths:
    """It needs no profile."""
    load_env_file(find_env_file())
    root = find_project_root(options.project_dir)
    return place_folders(root, read_project_file(root), options, output)


def place_folders(root: Path, written: YamlEntry, options: Options, output: Path | None) -> Paths:
    file_vars = read_vars_file(root, written)
    variables = _vars_for_settings(file_vars, options)
    target = root / (options.target_path or _setting(written, "target-path", "target", variables))
    logs = options.log_path or root / _setting(written, "log-path", "logs", variables)
    site = output or target / "site"
    return Paths(root=root, project_file=written, file_vars=file_vars, target=target, logs=logs, site=site)


def paths_for_artifacts(options: Options, output: Path | None = None) -> Paths:
    """`--from-artifacts` needs no project, and writes under the working folder."""
    load_env_file(find_env_file())  # its secrets are masked too
    root, target = (
        (options.project_dir or Path()).resolve(),
        (options.target_path or Path("target")).resolve(),
    )
    written = read_project_file(root) if (root / PROJECT_FILE).is_file() else YamlEntry({}, PROJECT_FILE)
    return Paths(
        root=root,
        project_file=written,
        file_vars={},
        target=target,
        logs=root / "logs",
        site=output or target / "site",
    )


def site_folder(options: Options, output: Path | None = None) -> Path:
    """Where an earlier `docs generate` put the site, in a project or outside one."""
    if output:
        return output
    try:
        find_project_root(options.project_dir)
    except SitegenError:
        if options.project_dir:
            raise
        return paths_for_artifacts(options).site
    return resolve_paths(options).site


def _vars_for_settings(file_vars: Mapping[str, object], options: Options) -> dict[str, object]:
    """The vars that dbt_project.yml and packages.yml can use."""
    return {**file_vars, **options.vars}


def _setting(written: YamlEntry, key: str, default: str, variables: Mapping[str, object]) -> str:
    value = str(written.get(key) or default)
    if "{" not in value:
        return value
    from sitegen.templating.settings import SettingsRenderer  # Jinja is slow to import

    try:
        return str(SettingsRenderer(variables).render(value))
    except SitegenError as error:
        raise written.error(error.cause, key, error.hint) from None
