"""Commands that only document leave every file outside sitegen's own folders as it was."""

import json
import os
import random
import re
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
import yaml

import sitegen
from sitegen.warehouse.duckdb.side_effects import WRITTEN_SETTINGS
from tests.serving.support import serve
from tests.support import PROJECT_FILE, TRIAL_DATABASE, Project

HAZARDS = yaml.safe_load((Path(__file__).parent / "hazards.yml").read_text("utf-8"))
PROJECTS = int(os.environ.get("SITEGEN_TEST_PROJECTS", 6))
COMMANDS = [
    "docs generate --no-build --samples --column-stats",
    "docs generate --store-failures --select plain+ --base target/site",
    "lineage plain.id",
    "impact plain.id",
    "docs check",
    "docs diff --base target/site",
]
ATTACHED = "attach: [{path: side.duckdb}, {path: frozen.duckdb, read_only: true}]"
SOURCES = """
    sources:
      - name: raw
        schema: main
        tables: [{name: raw}, {name: feed}, {name: file, meta: {external_location: data/kept.csv}}]
"""


def lay_out(top, databases=True):
    """A project with data inside it, beside it and in the home folder."""
    project = Project(top / "shop").write(
        {
            "dbt_project.yml": PROJECT_FILE,
            "profiles.yml": "shop: {target: dev, outputs: {dev: "
            f"{{type: duckdb, path: db.duckdb, threads: 2, {ATTACHED * databases}}}}}}}",
            "models/plain.sql": "select 1 as id",
            "models/sources.yml": SOURCES,
            "backup/schema.sql": "copy (select 1) to 'data/kept.csv';",
            "backup/load.sql": "",
        }
        | dict.fromkeys(
            ["data/kept.csv", "parts/day=1/a.csv", "../outside.csv", "../home/home.csv"], "id\n7\n"
        )
    )
    (project.root / "data/link.csv").symlink_to(top / "outside.csv")
    project.rows("create table rows as select 1 as id", "../loose.duckdb")
    if databases:
        project.rows("create table raw as select unnest([1, 2]) as id; create table seeded as from raw")
        project.rows("create table feed as from raw")
        for name in ("side.duckdb", "frozen.duckdb"):
            project.rows("create table rows as select 1 as id", name)
    return project


def filled(files, top, name, sql=""):
    values = {"NAME": name, "SQL": json.dumps(sql.replace("TOP", str(top))), "TOP": str(top)}
    return {
        path.replace("NAME", name): re.sub("|".join(values), lambda word: values[word[0]], text)
        for path, text in files.items()
    }


def random_project(top, chance, databases):
    project = lay_out(top, databases)
    for number, sql in enumerate(chance.sample(HAZARDS["statements"], 12)):
        project.write(filled(chance.choice(HAZARDS["carriers"]), top, f"hazard{number}", sql))
    for number, files in enumerate(chance.sample(HAZARDS["clashes"], 3)):
        project.write(filled(files, top, f"clash{number}"))
    hooks = {moment: chance.choice(HAZARDS["statements"]) for moment in ("on-run-start", "on-run-end")}
    hooks["flags"] = {"skip_nodes_if_on_run_start_fails": False}  # a refused hook would spare every hazard
    return project.write({"dbt_project.yml": PROJECT_FILE + yaml.safe_dump(hooks).replace("TOP", str(top))})


@pytest.fixture
def top(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return tmp_path


@pytest.mark.parametrize("seed", range(PROJECTS))
@pytest.mark.slow
def test_random_projects(top, seed):
    def is_kept():
        """Where there was no database, files may be added."""
        now = project.users_files(top)
        return now == before if has_databases else before.items() <= now.items()

    chance, has_databases = random.Random(seed), seed % 3 != 2
    project = random_project(top, chance, has_databases)
    before = project.users_files(top)
    assert "Wrote" in project.run("docs", "generate", code=None).output
    assert is_kept()
    for command in ["retry", *chance.sample(COMMANDS, len(COMMANDS))]:
        assert project.run(*command.split(), code=None).returncode in (0, 1)
        assert is_kept(), command
    with serve(project.root, "--watch") as server:
        server.wait_for("Updated")
        project.write({"models/plain.sql": "select 1 as id"})
        server.wait_for("Updated")
    assert is_kept()
    before = project.users_files(top)
    project.run("build", code=None)
    assert not is_kept()


@pytest.mark.parametrize("sql", HAZARDS["statements"])
def test_each_statement_through_the_python_api(top, monkeypatch, sql):
    project = lay_out(top).write(filled(HAZARDS["carriers"][3], top, "hazard", sql))
    monkeypatch.chdir(project.root)
    before = project.users_files(top)
    for build in (False, None, False):
        sitegen.generate(build=build)
        assert project.users_files(top) == before


def test_every_setting_that_names_a_place_is_accounted_for():
    """A new DuckDB may add one that makes it write."""
    only_read = "allowed_.*|.*search_path|(home|secret|extension|extension_repository)_director(y|ies)"
    not_places = "explain_output|max_temp_directory_size|(arrow|allow|enable|disable)_.*"
    names = [name for (name,) in duckdb.connect().execute("select name from duckdb_settings()").fetchall()]
    places = {name for name in names if re.search("path|director|output", name)}
    assert {
        name for name in places if not re.fullmatch(f"{only_read}|{not_places}", name)
    } <= WRITTEN_SETTINGS


def test_the_write_ahead_log_is_copied_and_kept(project):
    crash = "import duckdb, os; d = duckdb.connect('db.duckdb'); "
    crash += "d.sql('create table raw as from range(3)'); os._exit(0)"
    project.write({"models/m.sql": "{{ config(materialized='table') }} from raw"}).run(
        "-c", crash, command=[sys.executable]
    )
    before = project.users_files()
    assert any(name.endswith(".wal") for name in before)
    project.run("docs", "generate")
    assert "trial" in project.run("docs", "generate", "--no-build").output
    assert project.users_files() == before
    assert project.rows("select count(*) from m", TRIAL_DATABASE) == [(3,)]


def test_no_other_program_can_write_while_the_copy_is_made(project, monkeypatch):
    def copy(original, destination, usual=shutil.copyfile):
        opening = "import duckdb; duckdb.connect('db.duckdb')"
        attempts.append(
            subprocess.run([sys.executable, "-c", opening], cwd=project.root, capture_output=True).stderr
        )
        return usual(original, destination)

    attempts = []
    project.write({"models/m.sql": "select 1 as id"}).rows("select 1")
    monkeypatch.setattr("sitegen.warehouse.duckdb.trial.copying._can_share_blocks", lambda _: False)
    monkeypatch.setattr(shutil, "copyfile", copy)
    sitegen.generate(sitegen.Options(project_dir=project.root))
    assert [b"Conflicting lock" in error for error in attempts] == [True]


def test_a_database_behind_a_link(project):
    project.write({"models/m.sql": "{{ config(materialized='table') }} from raw", "../disk/note": ""})
    project.rows("create table raw as from range(3)", "../disk/db.duckdb")
    (project.root / "db.duckdb").symlink_to("../disk/db.duckdb")
    before = project.users_files(project.root.parent)
    project.run("docs", "generate")
    assert project.artifact("site/models/m.json")["node"]["row_count"] == 3
    assert project.users_files(project.root.parent) == before


def test_without_room_for_the_copy_nothing_starts(project, monkeypatch):
    project.write({"models/m.sql": "select 1 as id"}).rows("create table raw as from range(3)")
    usage = shutil.disk_usage(project.root)
    monkeypatch.setattr("sitegen.warehouse.duckdb.trial.copying._can_share_blocks", lambda *_: False)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=1000))
    with pytest.raises(sitegen.SitegenError, match=r"(?s)no room.*--build.*--no-build"):
        sitegen.generate(sitegen.Options(project_dir=project.root))
    assert not list(project.root.glob("target/sitegen-trial/*"))
    assert not list(project.root.glob(".sitegen/results/*/*"))


def test_a_copy_that_fails_part_way_leaves_no_trial(project):
    project.write({"models/m.sql": "select 1 as id"}).rows("create table raw as from range(3)")
    done = subprocess.run(
        [sys.executable, "-m", "sitegen", "docs", "generate"],
        cwd=project.root,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
    )
    assert (done.returncode, "--no-build" in done.stderr) == (2, True)
    assert not list(project.root.glob("target/sitegen-trial/*"))


def test_where_python_cannot_be_confined_its_models_are_left_as_they_stand(project, monkeypatch):
    code = (
        "def model(dbt, session):\n    open('ran', 'a').write('x')\n    return session.sql('select 1 as id')"
    )
    project.write({"models/a.py": code, "models/b.sql": "from {{ ref('a') }}"}).run("run")
    monkeypatch.setattr("sitegen.confinement._landlock_version", lambda: 0)
    monkeypatch.chdir(project.root)
    before = project.users_files()
    generated = sitegen.generate()
    assert [result.status for result in generated.outcome.results] == ["skipped", "success"]
    assert project.users_files() == before


def test_dbts_artifacts_stay_until_a_build_replaces_them(project, dbt):
    tested = "models: [{name: m, columns: [{name: id, data_tests: [not_null]}]}]"
    project.write({"models/m.sql": "select null as id", "models/m.yml": tested}).run(
        "build", code=1, command=dbt
    )
    names = ("manifest.json", "run_results.json")
    theirs = list(map(project.artifact, names))
    project.write({"models/m.sql": "select 1 as id"})
    for flags in (["--no-build"], []):
        assert "left as they are" in project.run("docs", "generate", *flags).output
        assert list(map(project.artifact, names)) == theirs
        project.run("docs", "generate", "--from-artifacts", "target", "--strict", code=1)
    project.run("docs", "generate", "--build")
    project.run("docs", "generate", "--from-artifacts", "target", "--strict")
