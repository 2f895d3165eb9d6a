"""Installing a project's packages."""

from sitegen.pipeline.options import Options
from sitegen.pipeline.packages import packages_of
from sitegen.pipeline.paths import resolve_paths
from sitegen.progress import Progress
from sitegen.project.deps.packages import InstalledPackage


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
    packages = packages_of(resolve_paths(options), options, progress)
    if add_package:
        from sitegen.project.deps.adding import new_entry

        progress.note(f"Updated {packages.add(new_entry(add_package, source)).name}.")
    return packages.lock(upgrade) if lock_only else packages.install(upgrade)
