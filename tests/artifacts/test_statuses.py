"""What dbt's results prove, alone and over several jobs."""

import json
import shutil
from datetime import datetime, timedelta

import pytest

import sitegen
from tests.artifacts.conftest import Artifacts
from tests.support import PROFILES, PROJECT_FILE, Project

TABLE = "{{ config(materialized='table') }}"
FILES = {
    "dbt_project.yml": PROJECT_FILE,
    "profiles.yml": PROFILES,
    "macros/one.sql": "{% macro one() %}1{% endmacro %}",
    "models/hourly.sql": TABLE + " select {{ one() }} as id",
    "models/nightly.sql": TABLE + " select id from {{ source('app', 'raw') }} where id > 0",
    "models/described.sql": "select id from {{ ref('nightly') }}",
    "models/computed.sql": "select {{ one() }} as id",
    "models/broken.sql": TABLE + " select unnest([1, 1]) as id",
    "models/all.yml": """
        sources:
          - name: app
            schema: main
            config: {loaded_at_field: loaded, freshness: {warn_after: {count: 1, period: day}}}
            tables: [{name: raw}, {name: absent}]
        models:
          - {name: hourly, columns: [{name: id, data_tests: [unique]}]}
          - {name: nightly, columns: [{name: id, data_tests: [unique]}]}
          - {name: broken, columns: [{name: id, data_tests: [unique]}]}
          - {name: described, columns: [{name: id, data_tests: [unique]}]}
          - {name: computed}
    """,
}
NIGHTLY = {"hourly": "pass", "nightly": "pass", "described": "pass", "computed": "untested", "broken": "fail"}


@pytest.fixture(scope="module")
def jobs(tmp_path_factory, dbt):
    """Each job's target folder, by name."""
    project = Project(tmp_path_factory.mktemp("jobs") / "shop").write(FILES)
    project.rows("create table raw as select 1 as id, now() as loaded")

    def job(name, *commands):
        for command in commands:
            project.run(*command.split(), command=dbt, code=None)
        shutil.copytree(project.root / "target", project.root / "jobs" / name)

    job("nightly", "source freshness", "build", "docs generate --no-compile")
    job("retry", "retry")
    for name in ("catalog.json", "sources.json"):
        (project.root / "target" / name).unlink()
    job("hourly", "build --select hourly")
    project.rows("alter table raw rename loaded to renamed")
    job("lost", "source freshness", "build --select nightly", "docs generate")
    for name in ("catalog.json", "sources.json"):
        (project.root / "target" / name).unlink()
    project.write({"models/nightly.sql": FILES["models/nightly.sql"].replace(" where id > 0", "")})
    project.write(
        {"models/all.yml": FILES["models/all.yml"].replace("described,", "described, description: New,")}
    )
    job("edited", "parse --no-partial-parse")
    return project.root / "jobs"


@pytest.fixture
def site(tmp_path):
    def generate(*folders, home="home", **request):
        options = sitegen.Options(project_dir=tmp_path / home, target_path=tmp_path / home / "target")
        (tmp_path / home).mkdir(exist_ok=True)
        catalog = sitegen.generate_from_artifacts(folders, options, **request).site.catalog
        return {entry.name: entry for entry in catalog.entries.values()}

    return generate


def statuses(entries):
    return {name: entry.health.status for name, entry in entries.items() if entry.type == "model"}


def test_an_hourly_job_does_not_erase_the_nightly_results(jobs, site, tmp_path):
    assert statuses(site(jobs / "hourly", home="alone"))["nightly"] == "not_run"
    together = site(jobs / "hourly", jobs / "nightly", home="together")
    assert (statuses(together), together["nightly"].lineage_status) == (NIGHTLY, "traced")

    site(jobs / "nightly")
    published = str(shutil.copytree(tmp_path / "home/target/site", tmp_path / "published"))
    for entries in (
        site(jobs / "hourly"),
        site(jobs / "nightly", jobs / "hourly"),  # each run counts once
        site(jobs / "hourly", home="elsewhere", history=published),
    ):
        assert statuses(entries) == NIGHTLY
        assert entries["hourly"].build.timeline.results == 2


def test_the_command_takes_several_folders(jobs, tmp_path):
    home = Project(tmp_path).write({"keep": ""})
    folders = ["--from-artifacts", jobs / "nightly", "--from-artifacts", jobs / "hourly"]
    assert "leaves out 1 source" in home.run("docs", "generate", "--strict", *folders, code=1).output


def test_a_later_job_has_a_new_way_of_building(jobs, site, tmp_path):
    later = shutil.copytree(jobs / "hourly", tmp_path / "later")
    manifest = json.loads((later / "manifest.json").read_text())
    key = "macro.shop.create_view_as"
    own = {"name": "create_view_as", "unique_id": key}
    manifest["macros"][key] = manifest["macros"]["macro.shop.one"] | own
    (later / "manifest.json").write_text(json.dumps(manifest))
    entries = site(jobs / "nightly", later)
    assert (entries["described"].build.reason, entries["hourly"].build.reason) == ("edited", "")


@pytest.mark.parametrize(
    ("path", "old", "new", "later"),
    [
        ("dbt_project.yml", "most: 5", "most: 0", "later"),
        ("dbt_project.yml", "most: 5", "most: 0", "target"),
        ("macros/cut.sql", " > ", " < ", "later"),
    ],
)
def test_what_only_a_hook_reads_is_edited(dbt, site, tmp_path, path, old, new, later):
    files = {
        "dbt_project.yml": PROJECT_FILE + "vars: {most: 5}",
        "profiles.yml": PROFILES,
        "macros/cut.sql": "{% macro cut() %}delete from {{this}} where id > {{ var('most') }}{% endmacro %}",
        "models/hooked.sql": "{{ config(materialized='table', post_hook='{{ cut() }}') }} select 1 as id",
        "models/plain.sql": "select 1 as id",
    }
    project = Project(tmp_path / "shop").write(files)
    project.run("build", command=dbt)
    project.write({path: files[path].replace(old, new)}).run("parse", "--target-path", later, command=dbt)
    entries = site(*{project.root / "target", project.root / later})
    assert entries["hooked"].build.reason in ("edited", "unverified")
    assert entries["plain"].build.reason == ""


def test_a_model_that_was_edited_after_its_build(jobs, site, tmp_path):
    folder = shutil.copytree(jobs / "edited", tmp_path / "mixed")
    shutil.copy(jobs / "nightly/run_results.json", folder)
    entries = site(folder)
    reasons = {name: entries[name].build.reason for name in ("nightly", "described", "computed")}
    assert reasons == {"nightly": "edited", "described": "", "computed": "unverified"}
    assert (entries["nightly"].tests[0].outcome.status, entries["nightly"].code.compiled) == ("outdated", "")
    assert entries["broken"].health.status == "fail"
    # With each job's own manifest, nothing has to be guessed.
    (folder / "run_results.json").unlink()
    assert statuses(site(jobs / "nightly", folder, home="both")) == NIGHTLY | {"nightly": "outdated"}


def test_what_is_absent_is_explained(jobs, site):
    entries = site(jobs / "retry")
    assert (entries["nightly"].build.reason, entries["broken"].health.status) == ("overwritten", "fail")
    assert entries["app.absent"].freshness.outcome.reason == "not_checked"


@pytest.mark.parametrize("copy", [shutil.copy2, shutil.copy], ids=["with times", "without times"])
def test_a_lost_result_leaves_no_earlier_pass_standing(jobs, site, tmp_path, copy):
    assert site(jobs / "nightly")["app.raw"].health.status == "pass"
    entries = site(shutil.copytree(jobs / "lost", tmp_path / "lost", copy_function=copy))
    outcomes = [
        entries["app.raw"].freshness.outcome,
        entries["nightly"].build,
        entries["nightly"].tests[0].outcome,
    ]
    assert [(each.status, each.reason) for each in outcomes] == [
        ("outdated", "not_checked"),
        *[("outdated", "overwritten")] * 2,
    ]
    assert entries["computed"].build.status == ("pass" if copy is shutil.copy2 else "outdated")
    assert 'id="absences"' in (tmp_path / "home/target/site/index.html").read_text("utf-8")


def test_a_reused_model_is_built(jobs, site, tmp_path):
    def reuse(content):
        for entry in content["results"]:
            entry["status"] = "reused" if "nightly" in entry["unique_id"] else entry["status"]

    folder = Artifacts(shutil.copytree(jobs / "nightly", tmp_path / "reused")).change(
        "run_results.json", reuse
    )
    entry = site(folder.root)["nightly"]
    assert (entry.health.status, entry.build.reason) == ("pass", "reused")


def test_an_old_folder_does_not_clear_a_newer_failure(jobs, site, tmp_path):
    def mend(content):
        content["metadata"] |= {"invocation_id": "older", "generated_at": "2020-01-01T00:00:00Z"}
        content["results"] = [
            entry | {"status": "pass"} for entry in content["results"] if entry["status"] == "fail"
        ]

    older = Artifacts(shutil.copytree(jobs / "nightly", tmp_path / "older")).change("run_results.json", mend)
    site(jobs / "nightly")
    assert site(older.root)["broken"].health.status == "fail"


def test_folders_of_different_targets_are_refused(jobs, site, tmp_path):
    other = shutil.copytree(jobs / "hourly", tmp_path / "other")
    manifest = json.loads((other / "manifest.json").read_bytes())
    for node in manifest["nodes"].values():
        node["database"] = "elsewhere"
    (other / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(sitegen.SitegenError, match="another database or schema"):
        site(jobs / "nightly", other)


def as_another_run(folder, name, seconds_later, edit):
    """A copy of the folder, as if its build had run again at another time."""

    def change(content):
        moment = datetime.fromisoformat(content["metadata"]["generated_at"]) + timedelta(
            seconds=seconds_later
        )
        content["metadata"] |= {"invocation_id": name, "generated_at": moment.isoformat()}
        for entry in content["results"]:
            entry["timing"] = []
        edit(content)

    return Artifacts(shutil.copytree(folder, folder.with_name(name))).change("run_results.json", change).root


def all_pass(content):
    for entry in content["results"]:
        entry["status"] = "pass" if entry["status"] == "fail" else entry["status"]


def test_a_failure_that_was_mended_stays_so_when_its_folder_comes_late(jobs, site):
    mended = as_another_run(jobs / "nightly", "mended", 0.5, all_pass)
    assert site(mended)["broken"].tests[0].outcome.status == "pass"
    assert site(jobs / "nightly", mended)["broken"].tests[0].outcome.status == "pass"


def test_a_pass_on_deferred_relations_clears_nothing(jobs, site):
    def defer(content):
        all_pass(content)
        content["args"]["defer"] = True
        content["results"] = [entry for entry in content["results"] if "unique_broken" in entry["unique_id"]]
        content["results"][0]["compiled_code"] = content["results"][0]["compiled_code"].replace(
            "main", "prod"
        )

    site(jobs / "nightly")
    assert site(as_another_run(jobs / "nightly", "deferred", 0.5, defer))["broken"].health.status == "fail"
