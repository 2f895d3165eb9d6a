import json
import shutil

import pytest

from sitegen.api.init import init
from sitegen.project.scaffold import workflows as scaffold
from tests.gitsupport import commit, contents, git
from tests.parts import require
from tests.publish.workflows import SOURCE, run_step, step, workflows
from tests.support import Project


def test_the_starter_project_works_with_sitegen_and_dbt(tmp_path, dbt):
    Project(tmp_path).run("init", "2025 Sales-Data")
    project = Project(tmp_path / "2025 Sales-Data")
    project.run("docs", "generate", "--strict")
    assert project.rows("select sum(revenue) from daily_sales", "dev.duckdb") == [(118.25,)]
    project.run("docs", "check", "--min-model-docs=100", "--min-column-docs=100", "--min-model-tests=100")
    project.run("build", command=dbt)


def test_nothing_is_overwritten(project, tmp_path):
    assert "There is a project here already" in project.run("init", code=2).output
    other = Project(tmp_path / "other").write({"profiles.yml": "mine"})
    assert "profiles.yml: This file exists already" in other.run("init", code=2).output
    assert list(contents(other.root).values()) == [b"mine"]


def test_workflows_fit_the_repository(tmp_path):
    project = Project(tmp_path / "분석 a: b").write(
        {"dbt_project.yml": "name: shop", "profiles.yml": "shop: {outputs: {prod: {type: snowflake}}}"}
    )
    git(tmp_path, "init", "--quiet", "--initial-branch=trunk")
    commit(tmp_path)
    project.run("init", "--github", "--install-from", SOURCE.replace("//", "//robot:hunter2@"))
    written = workflows(tmp_path)
    assert written["sitegen-publish"][True]["push"]["branches"] == ["trunk"]  # YAML reads `on` as true
    assert step(written["sitegen-review"], "Compare with the base")["working-directory"] == "분석 a: b"
    for workflow in written.values():
        done = run_step(step(workflow, "Install sitegen"), tmp_path, {"pip": 'echo "$2"'})
        assert done.stdout == f"sitegen[snowflake] @ git+{SOURCE}\n"


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        (
            {"url": "https://robot:hunter2@example.com/org/sitegen.git", "vcs_info": {"commit_id": "abc"}},
            "git+https://example.com/org/sitegen.git@abc",
        ),
        ({"url": "{root}/tools/sitegen", "dir_info": {}}, "./tools/sitegen"),
        ({"url": "{root}/../checkout", "dir_info": {}}, "git+https://example.com/org/sitegen.git@{commit}"),
    ],
)
def test_the_source_is_where_this_copy_came_from(project, tmp_path, monkeypatch, origin, source):
    commit(project.root)
    checkout = Project(tmp_path / "checkout").write({"README.md": ""}).root
    source = source.format(commit=commit(checkout))
    git(checkout, "remote", "add", "origin", "git@example.com:org/sitegen.git")
    record = json.dumps(origin).replace("{root}", project.root.as_uri())
    files = {"sitegen-1.dist-info/direct_url.json": record, "sitegen-1.dist-info/METADATA": "Name: sitegen"}
    monkeypatch.syspath_prepend(Project(tmp_path / "installed").write(files).root)
    init(project.root, github=True)
    assert step(workflows(project.root)["sitegen-review"], "Install sitegen")["env"]["SOURCE"] == source


def test_with_no_known_source_the_workflow_stops_rather_than_ask_an_index(project, monkeypatch):
    monkeypatch.setattr(scaffold, "_own_source", lambda top: None)
    commit(project.root)
    assert "SITEGEN_SOURCE" in init(project.root, github=True).next_steps[0]
    install = step(workflows(project.root)["sitegen-review"], "Install sitegen")
    done = run_step(install, project.root, {"pip": "echo ran"}, {"SOURCE": ""})
    assert done.returncode and not done.stdout and "SITEGEN_SOURCE" in done.stderr
    assert "could not install" in project.run("init", "--github", "--install-from=sitegen", code=2).output


@pytest.mark.parametrize(("earlier", "expected"), [("", "issues/7/comments"), ("41", "issues/comments/41")])
def test_the_report_is_one_comment_that_is_kept_up_to_date(project, earlier, expected):
    commit(project.write({"report.md": "report"}).root)
    project.run("init", "--github", "--install-from", SOURCE)
    post = step(workflows(project.root)["sitegen-review"], "Post the report")
    env = {"RUNNER_TEMP": ".", "GITHUB_STEP_SUMMARY": "summary", "GITHUB_REPOSITORY": "acme/shop"}
    gh = f'if [ "$2" = --paginate ]; then echo {earlier}; else echo "$@"; fi'
    done = run_step(post, project.root, {"gh": gh}, env | {"NUMBER": "7", "CAN_COMMENT": "true"})
    assert f"repos/acme/shop/{expected} --field body=@./report.md" in done.stdout
    assert (project.root / "summary").read_text() == "report"


@pytest.mark.parametrize("args", [[], ["--install-from", SOURCE], ["--dbt"]])
def test_actionlint_accepts_the_workflows(project, args):
    require("actionlint", shutil.which("actionlint"))
    commit(project.root)
    project.run("init", "--github", *args)
    assert len(workflows(project.root)) == 2
    project.run(command=["actionlint"])


@pytest.mark.parametrize(
    ("profile", "extras", "adapters"),
    [
        ("shop: {outputs: {prod: {type: postgres}}}", "[postgres]", "dbt-postgres"),
        ("type: trino", "[trino]", "dbt-trino"),
        (
            '{"a": {"type": "snowflake"},\r\n"b": {"type": "bigquery"}}',
            "[bigquery,snowflake]",
            "dbt-bigquery dbt-snowflake",
        ),
        ("type: duckdb\nsecrets: [{type: s3}]\n# type: athena", "", "dbt-duckdb"),
        ("type: \"{{ env_var('TYPE') }}\"", "[bigquery,postgres,snowflake,trino]", None),
        (None, "[bigquery,postgres,snowflake,trino]", None),
    ],
)
def test_a_profile_that_is_added_later_gets_its_client(project, profile, extras, adapters):
    commit(project.write({"profiles.yml": None}).root)
    init(project.root, github=True, install_from=SOURCE, dbt=True)
    project.write({"profiles.yml": profile} if profile else {})
    workflow = workflows(project.root)["sitegen-publish"]
    done = run_step(step(workflow, "Install sitegen"), project.root, {"pip": 'echo "$2"'})
    assert done.stdout == f"sitegen{extras} @ git+{SOURCE}\n"
    tools = {"python": 'mkdir "$3" && ln -s "$PWD/bin" "$3/bin"', "pip": 'echo "$@"'}
    done = run_step(step(workflow, "Install dbt"), project.root, tools, {"RUNNER_TEMP": "."})
    assert (done.returncode, done.stdout) == ((0, f"install dbt-core {adapters}\n") if adapters else (1, ""))
