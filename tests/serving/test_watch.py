import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from tests.serving.support import serve
from tests.support import PROJECT_FILE, TRIAL_DATABASE

SAVED = 60_000  # milliseconds to wait for a save to show
FILES = {
    "models/orders.sql": "select 1 as id",
    "models/totals.sql": "select * from {{ ref('orders') }}",
    "models/apart.sql": "select 2 as id",
    "models/schema.yml": "models: [{name: totals, description: First words}]",
}


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        page = context.new_page()
        refusals = []
        page.on(
            "console", lambda message: "Content Security" in message.text and refusals.append(message.text)
        )
        yield page
    assert refusals == []


def shows(page, text):
    expect(page.get_by_role("main")).to_contain_text(text, timeout=SAVED)


def overlay(page):
    return page.locator("#live-error")


def sql_sent(project):
    return "".join(path.read_text() for path in sorted((project.root / "logs").iterdir()))


def test_saves_show_in_the_open_tab_and_run_only_what_they_must(project, page):
    with serve(project.write(FILES).root, "--watch") as server:
        server.wait_for("Updated")
        page.goto(f"{server.url}models/totals.html")
        shows(page, "First words")

        sent = sql_sent(project)
        project.write({"models/schema.yml": "models: [{name: totals, description: 새 설명}]"})
        shows(page, "새 설명")
        assert sql_sent(project) == sent

        # As many editors save: a new file takes the old one's place.
        project.write({"models/.orders.tmp": "select 1 as id, 2 as added"})
        (project.root / "models/.orders.tmp").replace(project.root / "models/orders.sql")
        shows(page, "added")
        assert project.statuses() == {"orders": "success", "totals": "success"}
        assert project.rows("select added from totals", TRIAL_DATABASE) == [(2,)]  # it is not held
        assert project.rows("from totals") == [(1,)]

        project.write({"models/new/deep/fresh.sql": "select * from {{ ref('totals') }}"})
        shows(page, "fresh")
        project.write({"models/new/deep/later.sql": "select * from {{ ref('totals') }}"})
        shows(page, "later")
        shutil.move(project.root / "models/new", project.root.parent / "new")
        expect(page.get_by_role("main")).not_to_contain_text("later", timeout=SAVED)

        project.write({"sitegen.yml": "title: Renamed"})
        expect(page).to_have_title("totals · Renamed", timeout=SAVED)
    site = [path for path in (project.root / "target/site").rglob("*") if path.is_file()]
    assert not [path for path in site if b".live/" in path.read_bytes()]


def test_an_error_appears_over_the_last_good_site(project, page):
    with serve(project.write(FILES).root, "--watch", "--output", "public") as server:
        server.wait_for("Updated")
        page.goto(f"{server.url}models/totals.html")

        project.write({"models/totals.sql": "select * from {{ ref('<img src=x>') }}"})
        expect(overlay(page)).to_contain_text("<img src=x>", timeout=SAVED)
        expect(overlay(page)).to_contain_text("models/totals.sql")
        shows(page, "First words")
        page.goto(f"{server.url}models/orders.html")
        overlay(page).get_by_role("button", name="Dismiss").click()
        expect(overlay(page)).to_have_count(0)

        project.write({"models/totals.sql": "select nothing_here from {{ ref('orders') }}"})
        expect(overlay(page)).to_contain_text("nothing_here", timeout=SAVED)

        project.write({"models/totals.sql": "select 1\n{% if %}"})
        expect(overlay(page)).to_contain_text("models/totals.sql, line 2", timeout=SAVED)

        project.write({"models/totals.sql": "select id as mended from {{ ref('orders') }}"})
        shows(page, "mended")
        expect(overlay(page)).to_have_count(0)


def test_starts_on_a_broken_project_that_has_no_site(project, page):
    with serve(project.write(FILES | {"models/schema.yml": "models: ["}).root, "--watch") as server:
        server.wait_for("Error: models/schema.yml")
        page.goto(f"{server.url}models/totals.html")
        expect(overlay(page)).to_contain_text("models/schema.yml")
        shows(page, "has not been generated yet")
        project.write(FILES)
        shows(page, "First words")


def test_leaves_an_existing_incremental_model_as_it_stands(project):
    model = "{{ config(materialized='incremental') }} select %d as id"
    with serve(project.write({"models/events.sql": model % 1}).root, "--watch") as server:
        server.wait_for("Updated")
        project.write({"models/events.sql": model % 2})
        server.wait_for("Updated")
    assert project.rows("select id from events") == [(1,)]


def test_each_save_shows_what_the_next_build_would_give_and_changes_nothing(project):
    def save(materialized, factor):
        project.write(
            {"models/events.sql": f"{{{{ config({materialized}) }}}} select d * {factor} as d from feed"}
        )
        server.wait_for("from a trial")
        return [d for (d,) in project.rows("select d from events order by d", TRIAL_DATABASE)]

    project.write({"models/events.sql": "{{ config(materialized='incremental') }} select d from feed"})
    project.rows("create table feed as select 1 as d")
    project.run("run")
    project.rows("update feed set d = 2")
    before = (project.root / "db.duckdb").read_bytes()
    with serve(project.root, "--watch") as server:
        server.wait_for("from a trial")
        assert save("materialised='incremental'", 1) == [2]
        assert save("materialized='incremental'", 10) == [1, 20]
        assert save("materialized='incremental'", 100) == [1, 200]
        assert (project.root / "db.duckdb").read_bytes() == before
        project.rows("update feed set d = 3")
        assert save("materialized='incremental', tags='new'", 100) == [1, 300]


def test_a_save_does_not_see_what_the_hooks_of_the_last_one_did(project):
    model = "{{ config(materialized='table') }} select *, %d as save from inbox"
    project.write(
        {"dbt_project.yml": PROJECT_FILE + "on-run-end: delete from inbox", "models/m.sql": model % 1}
    )
    project.rows("create table inbox as from range(3)")
    with serve(project.root, "--watch") as server:
        server.wait_for("Updated")
        project.write({"models/m.sql": model % 2})
        server.wait_for("Updated")
    assert project.rows("select count(*), max(save) from m", TRIAL_DATABASE) == [(3, 2)]


def test_after_a_first_build_a_new_hook_runs_and_a_deleted_database_is_built_whole(project):
    with serve(project.write(FILES).root, "--watch") as server:
        server.wait_for("Updated")
        (project.root / "db.duckdb").unlink()
        project.write({"models/apart.sql": "select 3 as id"})
        server.wait_for("Updated")
        assert project.rows("from totals, apart") == [(1, 3)]
        project.write({"dbt_project.yml": PROJECT_FILE + "on-run-end: from no_such_table"})
        server.wait_for("no_such_table")


def test_a_save_of_vars_yml_or_dot_env_is_seen(project):
    model = "{{ config(materialized='table') }} select {{ var('n') }} as n, {{ env_var('SHOP_N', 0) }} as e"
    project.write({"models/m.sql": model, "vars.yml": "vars: {n: 1}", ".env": "SHOP_N=1"}).rows("select 1")
    saves = [({"vars.yml": "vars: {n: 2}"}, (2, 1)), ({".env": "SHOP_N=3"}, (2, 3)), ({".env": None}, (2, 0))]
    with serve(project.root, "--watch") as server:
        server.wait_for("Updated")
        for files, row in saves:
            project.write(files)
            server.wait_for("Updated")
            assert project.rows("select * from m", TRIAL_DATABASE) == [row]


def test_a_folder_that_git_made_again_is_still_watched(project, page):
    git = ["git", "-C", project.root, "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for name in ("one", "two"):
        shutil.rmtree(project.root / "models", ignore_errors=True)
        project.write({f"models/core/{name}.sql": "select 1 as id"})
        for step in (["init"], ["add", "models"], ["commit", "-m", name], ["tag", name]):
            subprocess.run([*git, *step], check=True, capture_output=True)
    with serve(project.root, "--watch") as server:
        server.wait_for("Updated")
        subprocess.run([*git, "checkout", "one"], check=True, capture_output=True)
        page.goto(f"{server.url}models/one.html")
        shows(page, "select 1 as id")
        project.write({"models/core/one.sql": "select 1 as seen_again"})
        shows(page, "seen_again")


def test_a_tab_follows_its_page_away_and_back(project, page):
    with serve(project.write(FILES).root, "--watch") as server:
        server.wait_for("Updated")
        page.goto(f"{server.url}models/apart.html")
        (project.root / "models/apart.sql").unlink()
        shows(page, "There is no such page")
        expect(page.get_by_role("link")).to_have_attribute("href", f"{server.url}index.html")
        project.write({"models/apart.sql": "select 2 as returned"})
        shows(page, "returned")


@pytest.mark.parametrize("materialized", ["view", "incremental"])
def test_an_error_stands_until_it_is_mended(project, page, materialized):
    model = f"{{{{ config(materialized='{materialized}') }}}} select %s as id"
    with serve(project.write(FILES | {"models/events.sql": model % 1}).root, "--watch") as server:
        server.wait_for("Updated")
        page.goto(f"{server.url}models/totals.html")
        project.write({"models/events.sql": model % "misspelt"})
        expect(overlay(page)).to_contain_text("misspelt", timeout=SAVED)
        for unrelated in (
            {"models/schema.yml": "models: [{name: totals, description: unrelated_words}]"},
            {"models/orders.sql": "select 1 as unrelated_column"},
        ):
            project.write(unrelated)
            shows(page, re.search(r"unrelated_\w+", str(unrelated))[0])
            expect(overlay(page)).to_contain_text("misspelt")
        project.write({"models/events.sql": model % 2})
        server.wait_for("Updated")
        expect(overlay(page)).to_have_count(0, timeout=SAVED)


def test_a_tab_changes_language_all_at_once_and_follows_a_themes_catalog(project, page):
    def worded(text):
        return {"mine/locales/ja.po": f'msgid "Home"\nmsgstr "{text}"\n'}

    with serve(project.write(FILES | worded("トップ")).root, "--watch") as server:
        server.wait_for("Updated")
        page.goto(f"{server.url}models/totals.html")
        project.write({"sitegen.yml": "{language: ja, theme: mine}"})
        while 'lang="ja"' not in (first := server.get("/models/totals.html").body.decode()):
            page.wait_for_timeout(10)
        assert "トップ" in first
        server.wait_for("Updated")
        project.write(worded("最初"))
        expect(page.get_by_role("banner")).to_contain_text("最初", timeout=SAVED)
