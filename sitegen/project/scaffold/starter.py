"""A small project to start from, valid for dbt too."""

import json
import re
from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.project.scaffold.file_templates import TEMPLATES, filled
from sitegen.project.settings.locate import PROJECT_FILE

_TAKEN_NAMES = ("dbt", "dbt_duckdb")  # the packages of built-in macros


def starter_files(folder: Path) -> dict[Path, str]:
    if (folder / PROJECT_FILE).exists():
        hint = "Give a new folder's name, or pass --github to add workflows to this project."
        raise SitegenError("There is a project here already.", str(folder / PROJECT_FILE), hint=hint)
    values = {"name": json.dumps(project_name_for(folder))}
    source = TEMPLATES / "starter_project"
    templates = sorted(path for path in source.rglob("*") if path.is_file())
    files = {folder / path.relative_to(source): filled(path, values) for path in templates}
    ignored = files.pop(folder / "dot.gitignore")
    return files if (folder / ".gitignore").exists() else files | {folder / ".gitignore": ignored}


def project_name_for(folder: Path) -> str:
    """Make a project name from the folder's, valid as an identifier in Jinja and in SQL."""
    name = re.sub(r"\W+", "_", folder.resolve().name.lower(), flags=re.ASCII).strip("_")
    return name if name[:1].isalpha() and name not in _TAKEN_NAMES else f"project_{name}".rstrip("_")
