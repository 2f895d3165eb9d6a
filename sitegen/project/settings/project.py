"""A project's settings: its packages, its target and its variables. No model is read yet."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.manifest.typed_mapping import JsonObject
from sitegen.project.deps.versions import admits_our_dbt
from sitegen.project.settings.locate import PROJECT_FILE, optional_file, read_project_file
from sitegen.project.settings.package import Package
from sitegen.project.settings.profiles import Profile, TargetChoice
from sitegen.project.settings.target_choice import choose_profile
from sitegen.project.yaml_entry import YamlEntry
from sitegen.templating.command import Command
from sitegen.templating.jinja.basics import plain
from sitegen.templating.jinja.observed import Observed
from sitegen.templating.jinja.templates import Templates
from sitegen.templating.settings import SettingsRenderer
from sitegen.version import DBT_VERSION
from sitegen.warehouse.base import Warehouse

DEFAULT_THREADS = 1  # as in dbt, where hooks that write to one table can count on it


@dataclass(frozen=True)
class Project:
    packages: list[Package]  # the root project first
    profile: Profile
    warehouse: Warehouse
    target: JsonObject
    cli_vars: Mapping[str, object]
    templates: Templates
    settings_observed: Observed  # while rendering each dbt_project.yml
    offline: bool  # the profile was read without its credentials
    command: Command

    @property
    def own(self) -> Package:
        return self.packages[0]

    @cached_property
    def packages_by_name(self) -> dict[str, Package]:
        return {package.name: package for package in self.packages}

    @property
    def root(self) -> Path:
        return self.own.root

    @property
    def flags(self) -> JsonObject:
        flags = self.own.settings.child("flags")
        flags.mapping("warn_error_options")  # refuses any other shape
        return {str(name): plain(value) for name, value in flags.values.items() if value is not None}

    def count_files(self, kind: str, suffix: str) -> int:
        return sum(len(package.files(package.folders(kind), suffix)) for package in self.packages)

    def vars_for(self, package: Package) -> JsonObject:
        """Merge the vars. Later wins: the package's defaults, the root project, the command line."""
        merged: JsonObject = {}
        for declaring in (package, self.own):
            declared = declaring.settings.mapping("vars")
            scoped = declared.get(package.name)
            merged |= declared | (scoped if isinstance(scoped, dict) else {})
        return merged | dict(self.cli_vars)

    @property
    def written_vars(self) -> str:
        return str([package.unrendered.mapping("vars") for package in self.packages])

    @property
    def written_vars_by_name(self) -> dict[str, str]:
        """Each with every value that it is given, and for which package."""
        found: dict[str, str] = {}
        for package in self.packages:
            for key, value in package.unrendered.mapping("vars").items():
                is_scope = key in self.packages_by_name and isinstance(value, dict)
                for name, each in value.items() if is_scope else [(key, value)]:
                    found[str(name)] = f"{found.get(str(name), '')}{package.name} {key} {each}\n"
        return found

    def search_orders(self) -> dict[str, list[str]]:
        entries = self.own.settings.entries("dispatch")
        return {entry.required("macro_namespace"): entry.names("search_order") for entry in entries}


def load_project(
    root: Path,
    unrendered: YamlEntry,
    file_vars: Mapping[str, object],
    choice: TargetChoice,
    cli_vars: Mapping[str, object],
    packages_dir: Path | None,
    templates: Templates,
) -> Project:
    profile = choose_profile(root, unrendered, choice, cli_vars)
    own_vars = {**file_vars, **cli_vars}
    if file_vars:
        unrendered = unrendered.updated({"vars": file_vars})
    try:
        warehouse = _warehouse(profile, unrendered, own_vars)
        target = _target(profile, warehouse, choice.threads)
    except SitegenError as error:
        raise error.at(profile.output.path, profile.output.line) from None
    observed = templates.observe()
    renderer = partial(
        SettingsRenderer, templates=templates, target=target, cli_vars=cli_vars, command=choice.command
    )
    own = Package.load(root, unrendered, renderer(own_vars))
    packages = [own, *_installed_packages(own, renderer(cli_vars), packages_dir)]
    packages = [replace(package, root_flags=own.settings.mapping("flags")) for package in packages]
    if choice.checks_version and own.settings.child("flags").get("version_check", True):
        _check_requirements(packages)
    templates.observe()
    return Project(
        packages, profile, warehouse, target, cli_vars, templates, observed, choice.offline, choice.command
    )


def _warehouse(profile: Profile, settings: YamlEntry, variables: Mapping[str, object]) -> Warehouse:
    renderer = SettingsRenderer(variables, target={"type": profile.output.text("type")})
    flags, quoting = (plain(renderer.render(settings.mapping(key))) for key in ("flags", "quoting"))
    return profile.warehouse_class(profile.output.values, profile.base_dir, flags, quoting)


def _target(profile: Profile, warehouse: Warehouse, threads: int | None) -> JsonObject:
    count = str(threads or profile.output.get("threads", DEFAULT_THREADS))
    if not count.isdecimal() or int(count) < 1:
        raise profile.output.error(f"`threads` must be a whole number above 0, not '{count}'.", "threads")
    return warehouse.target_fields() | {
        "name": profile.target_name,
        "target_name": profile.target_name,
        "profile_name": profile.name,
        "type": warehouse.type,
        "threads": int(count),
        "database": warehouse.database,
        "schema": warehouse.schema,
    }


def _installed_packages(own: Package, renderer: SettingsRenderer, folder: Path | None) -> list[Package]:
    place = own.settings.text("packages-install-path", "dbt_packages")
    packages: dict[str, Package] = {}
    for file in sorted((own.root / (folder or place)).glob(f"[!.]*/{PROJECT_FILE}")):
        if file.parent.name.startswith("__"):  # half installed
            continue
        shown = f"{place}/{file.parent.name}/{PROJECT_FILE}"
        package = Package.load(file.parent, read_project_file(file.parent, shown), renderer)
        if package.name == own.name or packages.setdefault(package.name, package) is not package:
            raise package.settings.error(f"Two projects are called '{package.name}'.", "name")
    return list(packages.values())


def _check_requirements(packages: list[Package]) -> None:
    for package in packages:
        bounds = [part for text in package.settings.names("require-dbt-version") for part in text.split(",")]
        if bounds and not admits_our_dbt(bounds):
            cause = f"'{package.name}' requires dbt {', '.join(bounds)}; sitegen behaves as {DBT_VERSION}."
            raise package.settings.error(
                cause, "require-dbt-version", "Pass --no-version-check to try anyway."
            )


def check_installed(project: Project) -> None:
    for name in ("packages.yml", "dependencies.yml"):
        declared = optional_file(project.root, name)
        if len(declared.items("packages")) >= len(project.packages):
            raise declared.error(
                "Some of these packages are not installed.", "packages", "Run `sitegen deps`."
            )
