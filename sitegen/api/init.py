"""Starting a project, and adding GitHub workflows to one."""

from dataclasses import dataclass
from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.project.scaffold.file_templates import write_new
from sitegen.project.scaffold.starter import starter_files
from sitegen.project.scaffold.warehouse_setting import warehouse_to_write, write_warehouse
from sitegen.project.scaffold.workflows import SOURCE_VARIABLE, workflow_files
from sitegen.project.settings.locate import PROJECT_FILE, find_project_root
from sitegen.version import VERSION
from sitegen.warehouse.registry import warehouse_class


@dataclass(frozen=True)
class Initialized:
    files: list[Path]
    next_steps: list[str]


def init(
    folder: Path | None = None,
    *,
    github: bool = False,
    install_from: str | None = None,
    dbt: bool = False,
    warehouse: str | None = None,
) -> Initialized:
    """With `github`, a project that exists gets only the workflows, and `warehouse:` in sitegen.yml.

    With `dbt`, the workflows run dbt. `warehouse` is by default the profile's type.
    """
    given = {"--dbt": dbt, "--install-from": install_from, "--warehouse": warehouse}
    if not github and (flag := next(filter(given.get, given), None)):
        raise SitegenError(f"{flag} is for the workflows.", hint="Add --github.")
    root = find_project_root(None) if github and folder is None else (folder or Path()).resolve()
    is_new = not (github and (root / PROJECT_FILE).exists())
    if is_new and warehouse:
        raise SitegenError("--warehouse is for a project that exists. A new one starts on DuckDB.")
    warehouse = "" if is_new else warehouse_to_write(root, warehouse)
    files = starter_files(root) if is_new else {}
    steps = [f"In {root.name}, run `sitegen docs generate`, then `sitegen docs serve`."] if is_new else []
    if github:
        workflows = workflow_files(root, install_from, dbt)
        files |= workflows.files
        steps += _github_steps(workflows.source, has_profile=is_new or (root / "profiles.yml").exists())
        work = "`dbt build`, which writes to your warehouse," if dbt else "your tests and freshness checks"
        steps.append(f"The publishing workflow runs {work} daily and on each push to the default branch.")
        if not dbt and warehouse and not warehouse_class(warehouse).has_engine:
            steps[-1] = f"sitegen cannot connect to {warehouse}, so the site will have no results. Use --dbt."
    written = write_new(files)
    if warehouse and (path := write_warehouse(root, warehouse)):
        written.append(path)
    elif warehouse != "":
        setting = f"`warehouse: {warehouse}`" if warehouse else "`warehouse: bigquery` (or whichever it is)"
        steps.append(f"Write {setting} in sitegen.yml, so that a review needs no profile.")
    return Initialized(written, steps)


def _github_steps(source: str | None, has_profile: bool) -> list[str]:
    steps = [
        f"The workflows install sitegen from {source}."
        if source
        else f"Set the repository variable {SOURCE_VARIABLE} to where the workflows can get sitegen, such as "
        f"git+https://example.com/org/sitegen.git@v{VERSION}. (--install-from writes it into them.)",
        'Under Settings > Pages, set Source to "GitHub Actions".',
        "GitHub Pages sites are public by default, even when the repository is private.",
    ]
    if not has_profile:
        steps.append("Commit a profiles.yml beside dbt_project.yml, with its secrets read by env_var().")
    return steps
