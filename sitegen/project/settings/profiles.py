"""profiles.yml: which warehouse a command talks to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sitegen.errors import SitegenError, did_you_mean
from sitegen.files import read_text
from sitegen.project.yaml_entry import YamlEntry
from sitegen.templating.command import Command
from sitegen.templating.jinja.basics import plain
from sitegen.templating.jinja.templates import has_jinja
from sitegen.templating.settings import OfflineRenderer, SettingsRenderer
from sitegen.warehouse.base import Warehouse
from sitegen.warehouse.registry import warehouse_class
from sitegen.yamlfile import MappingWithLines, parse_mapping

PROFILES_FILE = "profiles.yml"


class ProfileNotFound(SitegenError):
    pass


class TypeNotRendered(SitegenError):
    """The target's `type` reads a variable that is not set."""


@dataclass(frozen=True)
class TargetChoice:
    profiles_dir: Path | None = None
    profile: str | None = None
    target: str | None = None
    threads: int | None = None
    checks_version: bool = True
    offline: bool = False  # nothing will connect, so neither credentials nor a profile need exist
    warehouse: str | None = None  # --warehouse
    command: Command = field(default_factory=Command)


@dataclass(frozen=True)
class Profile:
    name: str
    target_name: str
    warehouse_class: type[Warehouse]
    output: YamlEntry  # the target's fields
    base_dir: Path  # where its relative paths start
    file: Path | None


def own_profile(root: Path, project_name: str) -> Profile:
    """Return the default profile for a project that names none: a DuckDB file in its folder."""
    output = YamlEntry({"type": "duckdb", "path": f"{project_name}.duckdb", "threads": 4}, PROFILES_FILE)
    return Profile(project_name, "dev", warehouse_class("duckdb"), output, root, None)


def placeholder_profile(root: Path, name: str, target: str | None, kind: type[Warehouse]) -> Profile:
    """Return a profile that gives only a dialect."""
    output = _with_placeholders(YamlEntry({"type": kind.type}, PROFILES_FILE), kind)
    return Profile(name, target or "dev", kind, output, root, None)


def profile_folders(given: Path | None, root: Path) -> list[Path]:
    """Where dbt looks for profiles.yml, and then the project's folder."""
    return list(dict.fromkeys([*_dbt_folders(given), *([] if given else [root])]))


def _dbt_folders(given: Path | None) -> list[Path]:
    return [given.resolve()] if given else [Path.cwd(), Path.home() / ".dbt"]


def find_profile(name: str, choice: TargetChoice, root: Path, cli_vars: Mapping[str, object]) -> Profile:
    folders, dbt_folders = profile_folders(choice.profiles_dir, root), _dbt_folders(choice.profiles_dir)
    names: list[str] = []
    for folder in folders:
        if (file := folder / PROFILES_FILE).is_file():
            shown = PROFILES_FILE if folder == root else str(file)
            profiles = YamlEntry(parse_mapping(read_text(file, shown), shown), shown)
            names += map(str, profiles.values)
            if name in profiles:
                # dbt resolves relative paths from the working folder. Do the same for a file that it finds.
                base_dir = Path.cwd() if folder in dbt_folders else root
                return Profile(name, *_read_target(profiles, name, choice, cli_vars), base_dir, file)
    searched = ", ".join(str(folder / PROFILES_FILE) for folder in folders)
    cause = f"The profile '{name}' was not found. Searched: {searched}."
    raise ProfileNotFound(cause, hint=did_you_mean(name, names))


def _read_target(
    profiles: YamlEntry, name: str, choice: TargetChoice, cli_vars: Mapping[str, object]
) -> tuple[str, type[Warehouse], YamlEntry]:
    profile, renderer = (
        profiles.child(name),
        SettingsRenderer(cli_vars, allow_secrets=True, command=choice.command),
    )
    outputs = profile.child("outputs")
    try:
        target = choice.target or _default_target(profile, renderer, choice.offline)
        if target not in outputs:
            known = list(map(str, outputs.values))
            hint = did_you_mean(target, known) or f"Its targets are: {', '.join(known) or 'none'}."
            raise profiles.error(f"The profile '{name}' has no target '{target}'.", name, hint)
        written = outputs.child(target)
        kind = _class_of(written, renderer)
        if choice.offline or not kind.has_engine:
            return target, kind, _with_placeholders(_render_offline(written, kind, cli_vars), kind)
        output = YamlEntry(renderer.render(written.values), profiles.path)
    except SitegenError as error:
        raise error.at(profiles.path, profile.line) from None
    return target, kind, output.updated(plain(output.values))


def _default_target(profile: YamlEntry, renderer: SettingsRenderer, offline: bool) -> str:
    try:
        return str(renderer.render(profile.text("target", "default")))
    except SitegenError as error:
        targets = list(map(str, profile.mapping("outputs")))
        if offline and len(targets) == 1:
            return targets[0]
        raise profile.error(
            error.cause, "target", f"Or pass --target with one of: {', '.join(targets)}."
        ) from None


def _class_of(written: YamlEntry, renderer: SettingsRenderer) -> type[Warehouse]:
    text = written.required("type")
    try:
        name = str(renderer.render(text))
    except SitegenError as error:
        located = written.error(error.cause, "type", "Set it, or go offline by passing --warehouse.")
        raise TypeNotRendered(located.cause, located.path, located.line, located.hint) from None
    try:
        return warehouse_class(name)
    except SitegenError as error:
        raise written.error(error.cause, "type", error.hint) from None


def _render_offline(written: YamlEntry, kind: type[Warehouse], cli_vars: Mapping[str, object]) -> YamlEntry:
    """Leave out credentials that would have to be fetched, and fields that a placeholder does not fit."""
    fields: Any = MappingWithLines()
    fields.line, fields.lines = written.line, getattr(written.values, "lines", {})
    renderer = OfflineRenderer(cli_vars)
    for key, value in written.values.items():
        if kind.is_secret(str(key)) and has_jinja(str(value)):
            continue
        renderer.placeholders.clear()
        try:
            rendered = plain(renderer.render(value))
        except SitegenError as error:
            if renderer.placeholders:  # as in `env_var('PORT') | as_number`
                continue
            raise written.error(error.cause, key, error.hint) from None
        if not (key == "threads" and renderer.placeholders):
            fields[key] = rendered
    return YamlEntry(fields, written.path)


def _with_placeholders(output: YamlEntry, kind: type[Warehouse]) -> YamlEntry:
    present = kind.profile_fields(output.values)
    return output.updated({key: f"unknown_{key}" for key in kind.required_fields if key not in present})
