"""The report on a random edit, held against what really happens when the project is built."""

import os
from collections import Counter

import duckdb
import pytest

import sitegen
from tests.gitsupport import commit
from tests.review.random_projects import RandomProject
from tests.support import Project

pytestmark = pytest.mark.slow

SEEDS = range(int(os.environ.get("SITEGEN_TEST_SEEDS", "6")))
EDITS = 5


def built(project):
    """The nodes that could not be built, and each relation's rows."""
    (project.root / "db.duckdb").unlink(missing_ok=True)
    options = sitegen.Options(project_dir=project.root, profiles_dir=project.root)
    results = [*sitegen.seed(options).run.results, *sitegen.run(options).run.results]
    failed = {result.unique_id.split(".")[2] for result in results if result.status == "error"}
    if not failed:
        failed = {"a test" for result in sitegen.test(options).run.results if result.status == "error"}
    with duckdb.connect(project.root / "db.duckdb") as connection:
        tables = {name: connection.table(name) for (name,) in connection.sql("show tables").fetchall()}
        return failed, {
            name: [dict(zip(table.columns, row, strict=True)) for row in table.fetchall()]
            for name, table in tables.items()
        }


def differ(before, after):
    """In the columns that both have."""
    kept = sorted(before[0].keys() & after[0].keys()) if before and after else []
    old, new = (Counter(tuple(row[name] for name in kept) for row in rows) for rows in (before, after))
    return old != new


def faults(report, failed, before, after):
    unsafe = [change for change in report.changes if change.severity != "safe"]
    named = {change.name for change in unsafe} | {node.name for c in unsafe for node in c.downstream.models}
    changed = {name for name in after if name in before and differ(before[name], after[name])}
    if failed and not report.reaches("breaking"):
        yield f"not called breaking: {failed}"
    # A name that is gone may find another column, and a natural join another key.
    if (
        not failed
        and not changed
        and any(node.how.startswith("would fail") for c in unsafe for node in c.breaks)
    ):
        yield "called breaking, but it builds"
    if changed and not report.reaches("values"):
        yield f"not said to change values: {changed}"
    if missed := (changed | failed) - named - {"a test"}:
        yield f"not named: {missed}"


@pytest.mark.parametrize("seed", SEEDS)
def test_what_breaks_or_changes_values_is_reported(tmp_path, monkeypatch, seed):
    made = RandomProject(seed, duckdb.connect())
    project = Project(tmp_path / "shop").write(made.files)
    commit(project.root)
    monkeypatch.chdir(project.root)  # the database's path starts here, as in dbt
    options = sitegen.Options(project_dir=project.root, profiles_dir=project.root)
    site = sitegen.generate(options, output=tmp_path / "site").site.folder
    failed, before = built(project)
    assert not failed
    for _ in range(EDITS):
        edit = made.edit()
        failed, after = built(project.write(made.files | edit))
        for base in ("HEAD", str(site)):
            assert not list(faults(sitegen.diff(options, base), failed, before, after)), (base, edit)


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
def test_data_finds_every_model_that_differs_and_no_other(tmp_path, monkeypatch, seed):
    made = RandomProject(seed, duckdb.connect())
    project = Project(tmp_path / "shop").write(made.files)
    commit(project.root)
    monkeypatch.chdir(project.root)
    _, before = built(project)
    for _ in range(EDITS):
        edit = made.edit()
        failed, after = built(project.write(made.files | edit))
        report = sitegen.diff(sitegen.Options(), "HEAD", data=True)
        changed = {name for name in after if name in before and differ(before[name], after[name])}
        assert not failed or report.reaches("breaking"), edit
        if not failed:
            assert {model.name for model in report.data.models if model.status == "changed"} == changed, edit
            assert not changed or report.reaches("values"), edit
