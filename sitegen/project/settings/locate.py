"""Finding the project's folder."""

from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.files import read_text
from sitegen.project.yaml_entry import YamlEntry
from sitegen.yamlfile import parse_mapping

PROJECT_FILE = "dbt_project.yml"


def find_project_root(project_dir: Path | None) -> Path:
    here = Path(project_dir or ".").resolve()
    for folder in [here] if project_dir else [here, *here.parents]:
        if (folder / PROJECT_FILE).is_file():
            return folder
    where = f"in {project_dir}" if project_dir else "in this folder or any above it"
    hint = "Go to a dbt project, pass --project-dir, or start one with `sitegen init`."
    raise SitegenError(f"There is no {PROJECT_FILE} {where}.", hint=hint)


def read_project_file(root: Path, shown_as: str = PROJECT_FILE) -> YamlEntry:
    return YamlEntry(parse_mapping(read_text(root / PROJECT_FILE, shown_as), shown_as), shown_as)
