"""Finding the project's folder."""

from pathlib import Path

from sitegen.errors import SitegenError

PROJECT_FILE = "dbt_project.yml"


def find_project_root(project_dir: Path | None) -> Path:
    here = Path(project_dir or ".").resolve()
    for folder in [here] if project_dir else [here, *here.parents]:
        if (folder / PROJECT_FILE).is_file():
            return folder
    where = f"in {project_dir}" if project_dir else "in this folder or any above it"
    hint = "Go to a dbt project, pass --project-dir, or start one with `sitegen init`."
    raise SitegenError(f"There is no {PROJECT_FILE} {where}.", hint=hint)
