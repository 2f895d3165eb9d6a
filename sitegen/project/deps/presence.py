"""Finding which of the packages that a project needs are installed, without using the network."""

import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sitegen.project.deps.specs import Render, Spec, declared_specs, is_folder_name, project_name


class Need(NamedTuple):
    spec: Spec
    name: str | None  # its folder's name; unknown for a git package until it is locked
    is_installed: bool


def find_needs(
    root: Path, folder: Path, declared: list[Spec], pins: list[Spec], render: Render
) -> list[Need]:
    """List the declared packages, and the dependencies of those that are local or installed."""
    locked_names = {pin.key: pin.text("name") for pin in pins}
    needs: dict[tuple[str, ...], Need] = {}
    queue = list(declared)
    for spec in queue:
        if spec.key in needs:
            continue
        name = _name_of(spec, root, render) if spec.kind == "local" else locked_names.get(spec.key)
        name = name or _usual_name(spec)
        is_installed = is_folder_name(name) and is_package(folder / name)
        needs[spec.key] = Need(spec, name if is_installed or _is_named(spec, root) else None, is_installed)
        if spec.kind == "local" and is_package(root / spec.address):
            queue.extend(package_specs(spec, root / spec.address, root, render))
        elif is_installed:
            queue.extend(package_specs(spec, folder / name, root, render))
    return _match_leftover_folders(list(needs.values()), folder, locked_names)


def _name_of(spec: Spec, root: Path, render: Render) -> str:
    source = root / spec.address
    return project_name(source, spec, render) if is_package(source) else ""


def _is_named(spec: Spec, root: Path) -> bool:
    """Whether the package's name is known before it is fetched."""
    return is_package(root / spec.address) if spec.kind == "local" else spec.kind != "git"


def _usual_name(spec: Spec) -> str:
    if spec.kind == "tarball":
        return spec.text("name")
    last = (spec.text("subdirectory") or spec.address).rstrip("/").rpartition("/")[2]
    return last.removesuffix(".git").replace("-", "_")


def _match_leftover_folders(
    needs: list[Need], folder: Path, locked: dict[tuple[str, ...], str]
) -> list[Need]:
    """Match git packages that have no lock to the leftover folders, whose names may differ from the URL."""
    claimed = {need.name for need in needs if need.is_installed}
    spare = [name for name in installed_names(folder) if name not in claimed]
    unnamed = [need for need in needs if need.name is None and not locked.get(need.spec.key)]
    if len(spare) != len(unnamed):
        return needs
    return [Need(need.spec, spare.pop(0), True) if need in unnamed else need for need in needs]


def is_package(folder: Path) -> bool:
    return (folder / "dbt_project.yml").is_file()


def installed_names(folder: Path) -> list[str]:
    return sorted(path.parent.name for path in folder.glob("*/dbt_project.yml"))


def local_folder(spec: Spec, root: Path) -> Path:
    folder = Path(os.path.realpath(root / spec.address))
    if not folder.is_dir():
        raise spec.error(
            f"There is no folder '{spec.label}'.", "A local path starts at the project's folder."
        )
    return folder


def package_specs(package: Spec, folder: Path, root: Path, render: Render) -> list[Spec]:
    """Return the package's own dependencies."""
    specs = declared_specs(folder, render, package.label.rstrip("/"))
    return [_resolve_local_path(root, package, spec) for spec in specs]


def _resolve_local_path(root: Path, package: Spec, spec: Spec) -> Spec:
    """Resolve a nested local path from the root project, as dbt does, or else from its own package."""
    if not package.kind == spec.kind == "local" or is_package(root / spec.address):
        return spec
    return replace(
        spec, values=spec.values | {"local": os.path.normpath(Path(package.address, spec.address))}
    )
