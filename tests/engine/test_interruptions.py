"""Whenever a command is killed or runs out of disk, all that it touches is wholly old or wholly new."""

import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time

import duckdb
import pytest

from tests.support import PROFILES, PROJECT_FILE, Project

KILLS = int(os.environ.get("SITEGEN_TEST_KILLS", 12))
ROWS = 20_000
TABLES = ["first", "second", "switched", "upserted", "hooked"]
FILES = {
    "dbt_project.yml": PROJECT_FILE + "models: {+materialized: table}\nvars: {marker: 1}",
    "profiles.yml": PROFILES,
    "models/first.sql": f"select range as id, {{{{ var('day') }}}} as day, "
    f"md5(range::text) as filler from range({ROWS})",
    "models/second.sql": "select * from {{ ref('first') }}",
    "models/switched.sql": "{{ config(materialized='view' if var('day') == 1 else 'table') }}"
    f"select {{{{ var('day') }}}} as day from range({ROWS})",
    "models/upserted.sql": "{{ config(materialized='incremental', unique_key='id') }}"
    "select * from {{ ref('second') }}",
    "models/hooked.sql": """{{ config(post_hook="update {{ this }} set day = {{ var('day') }}") }}
        select 0 as day from {{ ref('first') }}""",
    "models/s.yml": """
        models:
          - name: first
            description: Day marker {{ var('marker') }}.
            columns: [{name: id, data_tests: [unique, not_null]}]
          - {name: second, description: "Day marker {{ var('marker') }}."}
        snapshots:
          - name: history
            relation: ref('second')
            config: {unique_key: id, strategy: check, check_cols: [day]}
    """,
}
DAY_TWO = [("build",), ("docs", "generate", "--build")]


@pytest.fixture(scope="module")
def day_one(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("day") / "shop").write(FILES)
    project.run("docs", "generate", "--vars", "{day: 1}")
    return project


def copy_of(project, folder):
    second_day = FILES["dbt_project.yml"].replace("marker: 1", "marker: 2")  # a site shows nothing of --vars
    return Project(shutil.copytree(project.root, folder)).write({"dbt_project.yml": second_day})


def start(project, command, **options):
    arguments = [sys.executable, "-m", "sitegen", *command, "--vars", "{day: 2}"]
    return subprocess.Popen(
        arguments, cwd=project.root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )


def journals(project):
    return sorted(project.root.glob(".sitegen/results/*/*.jsonl"))


def wait_until_running(project, process):
    while len(journals(project)) < 2 and process.poll() is None:
        time.sleep(0.002)


def days(project):
    """Checks that everything is whole, and gives the days that the relations are at."""
    found = set()
    for table in TABLES:
        [(day, count)] = project.rows(f"select day, count(*) from {table} group by all")
        assert count == ROWS
        found.add(day)
    history = project.rows(
        "select day, dbt_valid_to is null, count(*) from history group by all order by all"
    )
    assert history in ([(1, True, ROWS)], [(1, False, ROWS), (2, True, ROWS)])
    assert len(project.rows("from information_schema.tables")) == len(TABLES) + 1
    for artifact in project.root.glob("target/*.json"):
        assert json.loads(artifact.read_bytes())
    assert found <= {1, 2}
    assert len(site_days(project)) == 1
    return found | {history[-1][0]}


def site_days(project):
    pages = [page.read_text("utf-8") for page in project.root.glob("target/site/**/*.html")]
    assert all(page.rstrip().endswith("</html>") for page in pages)
    return {day for day in (1, 2) if any(f"Day marker {day}" in page for page in pages)}


@pytest.mark.parametrize("command", DAY_TWO, ids=" ".join)
@pytest.mark.slow
def test_killed_at_random_moments(day_one, tmp_path, command):
    timed = copy_of(day_one, tmp_path / "timed")
    process = start(timed, command)
    wait_until_running(timed, process)
    began = time.monotonic()
    process.communicate()
    duration, moments = time.monotonic() - began, random.Random(9)
    for number in range(KILLS // len(DAY_TWO)):
        project = copy_of(day_one, tmp_path / str(number))
        process = start(project, command)
        wait_until_running(project, process)
        time.sleep(moments.uniform(0, duration) if number else 0)
        process.kill()
        process.communicate()
        if days(project) != {2}:
            assert "finished_at" not in journals(project)[-1].read_text()
        project.run("retry")
        assert days(project) == {2}
        assert site_days(project) == ({2} if "docs" in command else {1})
        shutil.rmtree(project.root)


@pytest.mark.parametrize("most_bytes", [200, 5_000, 40_000, 400_000, 2_000_000])
@pytest.mark.slow
def test_when_no_file_can_grow(day_one, tmp_path, most_bytes):
    project = copy_of(day_one, tmp_path / "shop")
    limit = (most_bytes, most_bytes)
    process = start(project, DAY_TWO[1], preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    output, _ = process.communicate()
    assert process.returncode != 0
    assert "too large" in output
    assert "Traceback" not in output
    days(project)
    project.run(*DAY_TWO[1], "--vars", "{day: 2}")
    assert days(project) == site_days(project) == {2}


def test_a_second_run_is_refused_and_ctrl_c_cancels_the_query(day_one, tmp_path):
    project = copy_of(day_one, tmp_path / "shop")
    project.write(
        {
            "models/first.sql": "select count(*) from range(10000000) a, range(10000000) b "
            "where a.range + b.range < 0"
        }
    )
    process = start(project, ["run"])
    try:
        while "10000000" not in (project.root / "logs/sql.log").read_text():
            assert process.poll() is None
            time.sleep(0.01)
        refusal = project.run("build", code=2).output
        for number in (
            signal.SIGINT,
            signal.SIGHUP,
            signal.SIGTERM,
        ):  # repeats must not cut the cancelling short
            process.send_signal(number)
        output, _ = process.communicate(timeout=120)
    finally:
        process.kill()
    assert refusal.count("\n") == 1
    assert "Another sitegen command" in refusal
    assert (process.returncode, "Interrupted" in output) == (2, True)
    assert 1 in days(project)
    assert "finished_at" not in journals(project)[-1].read_text()


def test_a_database_held_by_another_program(day_one, tmp_path):
    project = copy_of(day_one, tmp_path / "shop")
    with duckdb.connect(project.root / "db.duckdb"):
        for command in (["build"], ["docs", "generate"], ["docs", "generate", "--no-build"]):
            output = project.run(*command, "--vars", "{day: 2}", code=2).output
            assert output.startswith("Error: db.duckdb is in use by another program")
            assert output.count("\n") == 1 + ("--offline" in output)
