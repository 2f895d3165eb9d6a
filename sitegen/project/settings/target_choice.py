"""Choosing between the project's profile, a warehouse that is only named, and a DuckDB of its own."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.project.settings.locate import optional_file
from sitegen.project.settings.profiles import (
    Profile,
    ProfileNotFound,
    TargetChoice,
    TypeNotRendered,
    find_profile,
    own_profile,
    placeholder_profile,
)
from sitegen.project.yaml_entry import YamlEntry
from sitegen.templating.jinja.basics import plain
from sitegen.templating.settings import SettingsRenderer
from sitegen.warehouse.base import Warehouse
from sitegen.warehouse.no_engine import without_engine
from sitegen.warehouse.registry import warehouse_class

SITE_FILE = "sitegen.yml"


def choose_profile(
    root: Path, settings: YamlEntry, choice: TargetChoice, cli_vars: Mapping[str, object]
) -> Profile:
    """The dialect is never guessed: SQL that is read in the wrong one hides breaking changes."""
    name = choice.profile or _setting(settings, "profile", cli_vars)
    missing: SitegenError | None = None
    try:
        found = find_profile(name, choice, root, cli_vars) if name else None
    except (ProfileNotFound, TypeNotRendered) as error:
        found, missing = None, error
    if found and choice.warehouse in (None, found.warehouse_class.type):
        return found

    kind = warehouse_class(choice.warehouse) if choice.warehouse else _named_in_site_file(root)
    if found and not choice.offline:
        cause = f"--warehouse is '{choice.warehouse}', but the target is on {found.warehouse_class.type}."
        raise SitegenError(cause, hint="Leave it out, or add --offline to do without the profile.")
    if isinstance(missing, TypeNotRendered) and not kind:
        raise missing
    if missing and not kind:
        raise settings.error(missing.cause, "profile", _without_a_profile(missing, choice.offline))
    own = own_profile(root, _setting(settings, "name", cli_vars))
    if kind is None or (kind.type == "duckdb" and not name):
        return own
    if kind.has_engine:
        why_not = missing.cause if missing else f"There is no profile to connect to {kind.type} with."
        kind = without_engine(kind, kind.type, why_not)
    if kind.type == "duckdb":
        return replace(own, warehouse_class=kind)
    return placeholder_profile(root, name or own.name, choice.target, kind)


def _without_a_profile(missing: SitegenError, offline: bool) -> str:
    ways = [
        missing.hint,
        not offline and "Add it there, or remove `profile:` to get a DuckDB file of the project's own.",
        "To go offline without it, name the project's SQL dialect: write `warehouse: bigquery` "
        f"(or snowflake, duckdb, ...) in {SITE_FILE}, or pass --warehouse.",
    ]
    return "\n".join(way for way in ways if way)


def site_file(root: Path) -> YamlEntry:
    return optional_file(root, SITE_FILE)


def _named_in_site_file(root: Path) -> type[Warehouse] | None:
    settings = site_file(root)
    name = settings.text("warehouse").strip()
    try:
        return warehouse_class(name) if name else None
    except SitegenError as error:
        raise settings.error(error.cause, "warehouse", error.hint) from None


def _setting(settings: YamlEntry, key: str, cli_vars: Mapping[str, object]) -> str:
    try:
        return str(plain(SettingsRenderer(cli_vars).render(settings.text(key))) or "")
    except SitegenError as error:
        raise settings.error(error.cause, key, error.hint) from None
