"""Drop each column in turn, then really build, test and check freshness: `impact` listed all that broke."""

import os
import shutil

import pytest

import sitegen
from tests.impact.random_projects import SOURCE_COLUMNS, SOURCES, RandomProject, source_sql
from tests.support import PROFILES, PROJECT_FILE, Project

pytestmark = pytest.mark.slow

SEEDS = range(int(os.environ.get("SITEGEN_TEST_PROJECTS", "2")))


def failures(options):
    """`build` would skip all below a failing test, and so hide what else is broken."""
    commands = (sitegen.run, sitegen.snapshot, sitegen.test, sitegen.source_freshness)
    results = [result for command in commands for result in command(options).results]
    return {result.unique_id: result.message or "" for result in results if result.failed}


def unlisted(broken, report):
    """A hook's or a freshness check's failure counts as listed only if its setting is."""
    nodes = {each.node for each in [*report.models, *report.tests, *report.configs]}
    hooked = {config.node for config in report.configs if config.setting.endswith("-hook")}
    return {
        key: message
        for key, message in broken.items()
        if key not in (hooked if "its hooks" in message else nodes)
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_breaks_that_impact_did_not_list(tmp_path, seed):
    made, project = RandomProject(seed), Project(tmp_path / "shop")
    settings = f'{PROJECT_FILE}on-run-end: "{made.on_run_end}"'
    project.write({"dbt_project.yml": settings, "profiles.yml": PROFILES, **made.files})
    options = sitegen.Options(project_dir=project.root)
    project.rows(";".join(map(source_sql, SOURCES)))
    assert failures(options) == {}
    shutil.copy(project.root / "db.duckdb", tmp_path / "built")
    tables = {f"raw.{name}": SOURCE_COLUMNS for name in SOURCES}
    tables |= {name: made.columns[f"ref('{name}')"] for name in made.queries}
    reports = {
        (table, column): sitegen.column_impact(f"{table}.{column}", options)
        for table, columns in tables.items()
        for column in columns
    }
    kinds_broken = set()
    for (table, column), report in reports.items():
        shutil.copy(tmp_path / "built", project.root / "db.duckdb")
        project.write(made.files)
        if table in made.queries:
            project.write(
                {f"models/{table}.sql": f"select * exclude ({column}) from ({made.queries[table]})"}
            )
        else:
            project.rows(source_sql(table.removeprefix("raw."), without=column))
        broken = failures(options)
        assert unlisted(broken, report) == {}, f"asked before dropping {table}.{column}"
        afterwards = sitegen.column_impact(f"{table}.{column}", options)
        assert unlisted(broken, afterwards) == {}, f"asked after dropping {table}.{column}"
        kinds_broken |= {key.partition(".")[0] for key in broken}
    assert kinds_broken >= {"source", "model", "snapshot", "test", "unit_test", "operation"}
    # Listing everything would pass too.
    assert sum(bool(report.tests) for report in reports.values()) < 0.9 * len(reports)
