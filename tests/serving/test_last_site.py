"""`--no-build` keeps the last site only if a command with no cache would write the same."""

import os
import random
import time

import pytest

import sitegen
from sitegen.site.settings import DEFAULT_THEME
from tests.serving.slotted import SLOTS, Slotted, files_in

_FRESH = "loaded_at_field: now(), freshness: {error_after: {count: 1, period: minute}}"
_FILES = {
    "dbt_project.yml": "{name: shop, profile: shop, asset-paths: [assets], vars: {limit: 5}}",
    "sitegen.yml": "{theme: theme, extra_css: [extra.css]}",
    "extra.css": "p {}",
    "theme/static/own.js": "",
    "assets/old.png": "One",
    "models/linking.sql": "select {{ env_var('SHOP_NUMBER', 1) }} as n",
    "models/linking.yml": "models: [{name: linking, description: '![](assets/old.png) ![](assets/new.png)'}]",
    "models/live.yml": f"sources: [{{name: main, tables: [{{name: users, {_FRESH}}}]}}]",
}
_HOME = (DEFAULT_THEME / "templates/home.html").read_text("utf-8")


def later(shop, seconds):
    now = time.time
    shop.monkeypatch.setattr(time, "time", lambda: now() + seconds)


def writes(files):
    return lambda shop: shop.project.write(files)


def damages(pattern):
    return lambda shop: next(shop.project.root.glob(f"target/{pattern}")).write_text("{}")


CHANGES = {
    "a result ages": lambda shop: later(shop, 120),
    "rows are loaded": lambda shop: shop.project.rows("insert into users values (7, 'g@h')"),
    "a comment is added": lambda shop: shop.project.rows("comment on table users is 'From the warehouse'"),
    "another command runs": lambda shop: sitegen.build(shop.options),
    "a variable is set": lambda shop: shop.monkeypatch.setenv("SHOP_NUMBER", "2"),
    "a secret is set": lambda shop: shop.monkeypatch.setenv("DBT_ENV_SECRET_WORD", "Loaded nightly"),
    "metadata is set": lambda shop: shop.monkeypatch.setenv("DBT_ENV_CUSTOM_ENV_JOB", "7"),
    "an asset is edited": writes({"assets/old.png": "Two"}),
    "an asset appears": writes({"assets/new.png": "Back"}),
    "a style is edited": writes({"extra.css": "p {margin: 0}"}),
    "a script is edited": writes({"theme/static/own.js": "0"}),
    "a template is added": writes({"theme/templates/home.html": _HOME.replace("Last updated", "Made")}),
    "the language changes": writes({"sitegen.yml": "{theme: theme, extra_css: [extra.css], language: ko}"}),
    "a page is damaged": damages("site/models/people.html"),
    "the manifest is damaged": damages("manifest.json"),
    "the lineage is damaged": damages("lineage.json"),
    "compiled SQL is damaged": damages("compiled/shop/models/*.sql"),
    "the site's list is damaged": lambda shop: (shop.site / ".sitegen-files").touch(),
    "the history is lost": lambda shop: [p.unlink() for p in shop.project.root.glob(".sitegen/results/*/*")],
}


def look(shop):
    return sitegen.generate(shop.options, build=False)


def test_a_look_that_finds_no_change_writes_nothing(project, monkeypatch):
    shop = Slotted(project, monkeypatch)
    shop.write(tests="unique", last_model="'[Broken](gone.png)'")
    sitegen.generate(shop.options)
    first = look(shop)
    before = files_in(project.root / "target")
    output = project.run("docs", "generate", "--no-build", "--strict", code=1).output
    assert f"kept the {first.site.pages} pages" in output
    assert "links to gone.png" in output
    assert files_in(project.root / "target") == before
    second = look(shop)
    assert second.site.is_unchanged
    assert (second.site.catalog, second.site.lineage) == (first.site.catalog, first.site.lineage)
    shop.check(second, is_save=False)


@pytest.mark.parametrize("change", CHANGES)
def test_any_change_outside_the_models_has_the_site_written(project, monkeypatch, change):
    shop = Slotted(project, monkeypatch)
    project.write(_FILES)
    sitegen.generate(shop.options, build=True)
    look(shop)
    assert look(shop).site.is_unchanged
    CHANGES[change](shop)
    warm = look(shop)
    assert not warm.site.is_unchanged
    shop.check(warm, is_save=False)


def test_the_first_look_after_a_trial_keeps_its_site(project):
    project.write({"models/a.sql": "select 1 as id", "models/b.sql": "from {{ ref('a') }}"})
    project.write({"models/a.yml": "models: [{name: a, columns: [{name: id, tests: [unique]}]}]"})
    for _ in ("in place", "on a copy"):
        project.run("docs", "generate")
        assert "Found no change" in project.run("docs", "generate", "--no-build").output


def test_a_site_is_not_kept_past_the_life_of_its_oldest_pass(project, monkeypatch):
    project.write({"models/a.sql": "select 1 as id", "tests/t.sql": "from {{ ref('a') }} where id > 1"})
    options = sitegen.Options(project_dir=project.root)
    expires_at = sitegen.generate(options).site.catalog.totals.expires_at
    for seconds, says_so in [(-0.002, True), (-0.001, True), (0.001, False)]:
        monkeypatch.setattr(time, "time", lambda seconds=seconds: expires_at + seconds)
        home = (sitegen.generate(options, build=False).site.folder / "index.html").read_text("utf-8")
        assert (">Every check passed<" in home) == says_so


def test_a_site_with_a_page_of_changes_is_neither_kept_nor_left_unwritten(project, monkeypatch):
    shop = Slotted(project, monkeypatch)
    sitegen.generate(shop.options)
    sitegen.generate(shop.options, build=False, base=str(shop.site))
    assert (shop.site / "changes.html").exists()
    look(shop)
    assert not (shop.site / "changes.html").exists()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("SITEGEN_TEST_SEQUENCES", 2))))
def test_after_any_edits_and_builds_a_site_that_is_kept_is_a_cold_one(project, monkeypatch, seed):
    shop, chance, kept = Slotted(project, monkeypatch, offline=seed % 2 == 1), random.Random(seed), 0
    sitegen.generate(shop.options)
    for slot in chance.sample(list(SLOTS), len(SLOTS)):
        shop.write(**{slot: chance.choice([each for each in SLOTS[slot] if each != shop.chosen[slot]])})
        print(slot, shop.chosen[slot])
        if chance.random() < 0.3:
            sitegen.generate(shop.options)
        elif chance.random() < 0.3:
            look(shop)
        warm = look(shop)
        kept += warm.site.is_unchanged
        shop.check(warm, is_save=False)
        look(shop)  # since the cold run replaced the artifacts
    assert kept > 3


def test_sql_that_only_quotes_the_time_keeps_the_site(project):
    options = sitegen.Options(project_dir=project.root)
    for code, stands in [("'{{ run_started_at }}'", True), ("{{ run_started_at.timestamp() }}", False)]:
        project.write({"models/a.sql": f"select {code} as at_time"})
        sitegen.generate(options)
        sitegen.generate(options, build=False)
        assert sitegen.generate(options, build=False).site.is_unchanged == stands
