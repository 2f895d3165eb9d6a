"""profiles.yml: which warehouse a command talks to."""

from dataclasses import dataclass
from pathlib import Path

from sitegen.errors import SitegenError, did_you_mean
from sitegen.files import read_text
from sitegen.project.yaml_entry import YamlEntry
from sitegen.templating.jinja.basics import plain
from sitegen.templating.settings import SettingsRenderer
from sitegen.yamlfile import parse_mapping

PROFILES_FILE = "profiles.yml"


class ProfileNotFound(SitegenError):
    pass


@dataclass(frozen=True)
class Profile:
    name: str
    target_name: str
    output: YamlEntry  # the target's fields
    base_dir: Path  # where its relative paths start
    file: Path | None


def own_profile(root: Path, project_name: str) -> Profile:
    """Return the default profile for a project that names none: a DuckDB file in its folder."""
    output = {"type": "duckdb", "path": f"{project_name}.duckdb", "threads": 4}
    return Profile(project_name, "dev", YamlEntry(output, PROFILES_FILE), root, None)


def find_profile(
    name: str, target: str | None, root: Path, profiles_dir: Path | None, renderer: SettingsRenderer
) -> Profile:
    """Look for the profile where dbt does, and then in the project's folder."""
    dbt_folders = [profiles_dir.resolve()] if profiles_dir else [Path.cwd(), Path.home() / ".dbt"]
    folders = list(dict.fromkeys(dbt_folders if profiles_dir else [*dbt_folders, root]))
    names: list[str] = []
    for folder in folders:
        if (file := folder / PROFILES_FILE).is_file():
            shown = PROFILES_FILE if folder == root else str(file)
            profiles = YamlEntry(parse_mapping(read_text(file, shown), shown), shown)
            names += map(str, profiles.values)
            if name in profiles:
                target_name, output = _choose_target(profiles, name, target, renderer)
                # dbt resolves relative paths from the working folder. Do the same for a file that it finds.
                return Profile(name, target_name, output, Path.cwd() if folder in dbt_folders else root, file)
    searched = ", ".join(str(folder / PROFILES_FILE) for folder in folders)
    hint = (
        did_you_mean(name, names)
        or "Add it there, or remove `profile:` to get a DuckDB file of the project's own."
    )
    raise ProfileNotFound(f"The profile '{name}' was not found. Searched: {searched}.", hint=hint)


def _choose_target(
    profiles: YamlEntry, name: str, target: str | None, renderer: SettingsRenderer
) -> tuple[str, YamlEntry]:
    profile = profiles.child(name)
    outputs = profile.child("outputs")
    try:
        target = target or str(renderer.render(profile.text("target", "default")))
        if target not in outputs:
            known = list(map(str, outputs.values))
            hint = did_you_mean(target, known) or f"Its targets are: {', '.join(known) or 'none'}."
            raise profiles.error(f"The profile '{name}' has no target '{target}'.", name, hint)
        output = YamlEntry(renderer.render(outputs.mapping(target)), profiles.path)
    except SitegenError as error:
        raise error.at(profiles.path, profile.line) from None
    output.required("type")
    return target, output.updated(plain(output.values))
