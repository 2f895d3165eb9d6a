"""Installing a project's packages."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from sitegen.api.options import Options
from sitegen.progress import Progress
from sitegen.project.deps.packages import InstalledPackage, Packages
from sitegen.project.deps.specs import Render
from sitegen.project.settings.locate import find_project_root


def deps(
    options: Options,
    progress: Progress | None = None,
    *,
    upgrade: bool = False,
    lock_only: bool = False,
    add_package: str | None = None,
    source: str = "hub",
) -> list[InstalledPackage]:
    """Installs what package-lock.yml names, first writing it if the declared packages have changed."""
    progress = progress or Progress()
    packages = packages_of(options, progress)
    if add_package:
        from sitegen.project.deps.adding import new_entry

        progress.note(f"Updated {packages.add(new_entry(add_package, source)).name}.")
    return packages.lock(upgrade) if lock_only else packages.install(upgrade)


def install_missing(options: Options, progress: Progress | None = None) -> list[InstalledPackage]:
    """Reads a few small files, and no network, when every package is there."""
    progress = progress or Progress()
    installed = packages_of(options, progress).install_missing()
    for package in installed:
        progress.note(f"Installed {package}.")
    return installed


def packages_of(options: Options, progress: Progress) -> Packages:
    root = find_project_root(options.project_dir)
    folder: Path | None = options.packages_install_path
    return Packages(root, _renderer(options.vars), progress, folder and root / folder, options.version_check)


def _renderer(variables: Mapping[str, Any]) -> Render:
    """Most package files hold no Jinja, and then it is not imported."""

    @cache
    def with_jinja() -> Render:
        from sitegen.templating.settings import SettingsRenderer

        return SettingsRenderer(variables, allow_secrets=True).render

    return lambda value: with_jinja()(value) if "{{" in str(value) or "{%" in str(value) else value
