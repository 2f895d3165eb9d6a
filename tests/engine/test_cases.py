"""Small projects, the commands to run on them, and what must come out. See cases/README.md."""

import shlex
from pathlib import Path

import pytest
import yaml

CASES = {
    f"{path.stem}: {title}": case
    for path in sorted((Path(__file__).parent / "cases").glob("*.yml"))
    for title, case in yaml.safe_load(path.read_text("utf-8")).items()
}


def check_step(project, step):
    project.write(step.get("files", {}))
    if "before" in step:
        project.rows(step["before"])
    done = project.run(*shlex.split(step["run"]), code=step.get("exit", 0), env=step.get("env"))
    for text in step.get("says", []):
        assert text in done.output
    for text in step.get("never_says", []):
        assert text not in done.output
    if "prints" in step:
        assert sorted(done.stdout.split()) == sorted(step["prints"].split())
    if "statuses" in step:
        assert project.statuses() == step["statuses"], done.output
    for sql, rows in step.get("rows", {}).items():
        found = project.rows(f"select columns(*)::varchar from ({sql})")
        assert ["|".join("null" if value is None else value for value in row) for row in found] == rows
    for name, text in step.get("file_has", {}).items():
        assert text in (project.root / name).read_text("utf-8")
    for name in step.get("absent", []):
        assert not (project.root / name).exists()
    if "site_has" in step or "site_lacks" in step:
        site = "".join(page.read_text("utf-8") for page in (project.root / "target/site").rglob("*.html"))
        assert [text for text in step.get("site_has", []) if text not in site] == []
        assert [text for text in step.get("site_lacks", []) if text in site] == []


@pytest.mark.parametrize("title", CASES)
def test_case(project, title):
    case = CASES[title]
    for step in case if isinstance(case, list) else [case]:
        check_step(project, step)
