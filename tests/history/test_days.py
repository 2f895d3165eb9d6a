"""A project over several days, in one checkout and in fresh ones."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

import sitegen
from tests.support import Project

ORDERS, RAW = "model.shop.orders", "source.shop.app.raw"
FILES = {
    "models/orders.sql": """{{ config(materialized='table') }}
        select id, amount from {{ source('app', 'raw') }}""",
    "models/notes.sql": "select note from {{ source('app', 'raw') }}",
    "models/all.yml": """
        sources:
          - name: app
            schema: main
            tables: [{name: raw}]
        models: [{name: orders, columns: [{name: amount, data_tests: [not_null]}]}]
    """,
}


def load(project, rows=1400, is_good=True, more="'x' as note"):
    amount = "1" if is_good else "null::int"
    project.rows(
        f"create or replace table raw as select range as id, {amount} as amount, {more} from range({rows})"
    )


def generate(project, **request):
    return sitegen.generate(sitegen.Options(project_dir=project.root), **request).site.catalog


def build(project, **flags):
    sitegen.build(sitegen.Options(project_dir=project.root, **flags))


def published(site):
    return json.loads(gzip.decompress((site / "history.json.gz").read_bytes()))


def outcome(catalog):
    return catalog.entries[ORDERS].tests[0].outcome


@pytest.fixture
def shop(project):
    load(project.write(FILES))
    return project


@pytest.mark.parametrize("in_fresh_clones", [False, True])
def test_a_week(shop, calendar, tmp_path, in_fresh_clones):
    site, catalogs = tmp_path / "published", []
    for calendar.day, (rows, is_good) in enumerate(
        [(1400, 1), (1410, 1), (1390, 0), (1400, 0), (80, 0), (80, 1)]
    ):
        if in_fresh_clones:
            shop = Project(shutil.copytree(shop.root, tmp_path / f"clone{calendar.day}"))
            for folder in (".sitegen", "target"):
                shutil.rmtree(shop.root / folder, ignore_errors=True)
        load(shop, rows, is_good)
        catalogs.append(generate(shop, output=site, history=str(site) if in_fresh_clones else None))
    dates = [[at and calendar.day_of(at) for at in (o.since, o.last_good)] for o in map(outcome, catalogs)]
    assert dates == [[None, 0], [None, 1], [2, 1], [2, 1], [2, 1], [None, 5]]
    assert catalogs[0].news is None
    news = [
        [len(each) for each in (c.news.failures, c.news.recoveries, c.news.row_counts)] for c in catalogs[1:]
    ]
    assert news == [[0, 0, 0], [1, 0, 0], [0, 0, 0], [0, 0, 2], [0, 1, 0]]
    assert catalogs[-1].entries[ORDERS].charts["rows"].values == [1400, 1410, 1390, 1400, 80, 80]
    assert [(span.status, span.cells) for span in outcome(catalogs[-1]).timeline.spans] == [
        ("pass", 2),
        ("fail", 3),
        ("pass", 1),
    ]


def test_columns_that_appear_vanish_or_change_type_are_news_until_the_next_run(shop):
    generate(shop)
    shop.rows(
        "alter table raw drop note; alter table raw add remark text; alter table raw alter id type text"
    )
    for _ in range(2):  # a second look that finds nothing new keeps the news
        changes = [change for change in generate(shop, build=False).news.columns if change.node == RAW]
        assert [(c.column, c.old_type, c.new_type, c.readers) for c in changes] == [
            ("id", "BIGINT", "VARCHAR", (ORDERS,)),
            ("note", "VARCHAR", None, ("model.shop.notes",)),
            ("remark", None, "VARCHAR", ()),
        ]
    assert [change for change in generate(shop).news.columns if change.node == RAW] == []


def test_history_is_kept_by_days_however_many_runs_and_an_old_failure_keeps_its_date(shop, calendar):
    shop.write({"sitegen.yml": "history_days: 3"})
    build(shop)
    load(shop, is_good=False)
    for calendar.day in [1] + [4.5] * 23 + [6]:
        build(shop, select=["orders"])
    assert len(list(shop.root.glob(".sitegen/results/*/*.jsonl"))) < 20
    catalog = generate(shop, build=False)
    found = outcome(catalog)
    assert (found.timeline.results, calendar.day_of(found.since), calendar.day_of(found.last_good)) == (
        24,
        1,
        0,
    )
    assert catalog.entries["model.shop.notes"].build.status == "pass"  # it has not run since it expired


def test_a_source_is_not_fresh_once_its_newest_known_row_is_too_old(project, calendar):
    rules = "{loaded_at_field: loaded, freshness: {error_after: {count: 2, period: day}}}"
    project.write(
        {"models/s.yml": f"sources: [{{name: app, schema: main, tables: [{{name: raw, config: {rules}}}]}}]"}
    )
    project.rows("create table raw as select now() as loaded")
    generate(project)
    found = [generate(project, build=False).entries[RAW].freshness for calendar.day in (1, 3)]
    assert [(each.outcome.status, each.outcome.reason) for each in found] == [
        ("pass", ""),
        ("outdated", "aged"),
    ]
    assert calendar.day_of(found[0].expires_at) == 2


def test_a_clock_set_back_revives_no_pass(shop, calendar):
    build(shop)
    calendar.day = -3
    sitegen.run(sitegen.Options(project_dir=shop.root))
    assert outcome(generate(shop, build=False)).reason == "rebuilt"


def test_saves_are_not_history(shop, tmp_path):
    from sitegen.api.watch import watch
    from sitegen.site.serving.live import LiveState

    generate(shop)
    load(shop, is_good=False)
    saves = watch(sitegen.Options(project_dir=shop.root), LiveState(), tmp_path / "live")
    saved = outcome(next(saves).site.catalog)
    saves.close()
    assert (saved.status, saved.timeline.results) == ("fail", 1)
    assert outcome(generate(shop)).timeline.results == 2
    assert len(published(shop.root / "target/site")["runs"]) == 2


def test_a_published_pass_says_nothing_of_another_machines_file(shop, tmp_path):
    generate(shop, build=True, output=tmp_path / "published")
    shutil.rmtree(shop.root / ".sitegen")
    shop.rows("update orders set amount = null")
    found = outcome(generate(shop, build=False, history=str(tmp_path / "published")))
    assert (found.status, found.timeline.results) == ("not_run", 1)


def test_hiding_or_showing_a_model_keeps_the_past_of_its_tests(shop, calendar, tmp_path):
    site = tmp_path / "published"
    load(shop, is_good=False)
    for calendar.day, show in enumerate([False, True, False, True]):
        config = f"{{{{ config(docs={{'show': {show}}}) }}}}"
        shop.write({"models/orders.sql": config + FILES["models/orders.sql"]})
        shutil.rmtree(shop.root / ".sitegen", ignore_errors=True)
        catalog = generate(shop, output=site, history=str(site))
        tests = [key for key in published(site)["series"] if key.startswith("test.")]
        assert ["not_null" in key for key in tests] == [show]
    assert (calendar.day_of(outcome(catalog).since), outcome(catalog).timeline.results) == (0, 4)


def test_another_projects_history_is_refused(shop, tmp_path):
    generate(shop, output=tmp_path / "published")
    shop.write({"dbt_project.yml": "name: other\nprofile: shop"})
    assert (
        "project 'shop'" in shop.run("docs", "generate", "--history", tmp_path / "published", code=2).output
    )


def test_a_damaged_history_falls_back_on_the_one_before(shop):
    for _ in range(3):
        generate(shop, build=True)
    [path] = shop.root.glob(".sitegen/results/*/history.json.gz")
    path.write_bytes(path.read_bytes()[:-20])
    assert "history.json.gz is damaged" in shop.run("docs", "generate", "--no-build").output
    assert "damaged" not in shop.run("docs", "generate", "--no-build").output
    found = outcome(generate(shop, build=False))
    assert (found.status, found.timeline.results) == ("pass", 3)


def cut_to_its_first_line(path):
    path.write_bytes(path.read_bytes().partition(b"\n")[0] + b"\n")


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b""), cut_to_its_first_line])
def test_no_pass_outlives_the_loss_of_a_later_run(shop, damage):
    build(shop)
    load(shop, is_good=False)
    build(shop)
    damage(max(shop.root.glob(".sitegen/results/*/*.jsonl")))
    assert "damaged" in shop.run("retry", code=2).output
    assert "damaged or lost" in shop.run("docs", "generate", "--no-build").output
    assert outcome(generate(shop, build=False)).reason == "damaged"
    load(shop)
    assert outcome(generate(shop, build=True)).status == "pass"


def test_results_of_format_1_open_whole(project):
    """Release 0.2.0 wrote them: `build`, `test -s good` nine times, then two builds, one `--empty`."""
    stored = Path(__file__).parent / "format_1"
    shutil.copytree(stored / "models", project.root / "models")
    shutil.copytree(stored / "results", project.root / ".sitegen/results/shop+dev")
    for name, rows in {"base": [1], "early": [1], "good": [1], "bad": [1, 1], "emptied": []}.items():
        project.rows(f"create table {name} as select unnest({rows})::int as id")
    assert "left nothing to retry" in project.run("retry").output
    for _ in range(2):  # as they were stored, and once they have been moved
        entries = {entry.name: entry for entry in generate(project, build=False).entries.values()}
        statuses = {name: entry.health.status for name, entry in entries.items()}
        assert statuses == {
            "base": "untested",
            "early": "pass",
            "good": "pass",
            "bad": "fail",
            "emptied": "outdated",
        }
        assert entries["good"].tests[0].outcome.timeline.results == 9
    assert "@" in next(project.root.glob(".sitegen/results/*")).name


def test_a_save_after_a_long_pause_or_a_wrong_clock_loses_nothing(shop, calendar, tmp_path):
    from sitegen.api.watch import watch
    from sitegen.site.serving.live import LiveState

    generate(shop, build=True)
    calendar.day = 400
    for _ in range(2):
        saves = watch(sitegen.Options(project_dir=shop.root), LiveState(), tmp_path / "live")
        next(saves)
        saves.close()
    generate(shop, build=False)
    calendar.day = 1
    assert outcome(generate(shop, build=True)).timeline.results == 2


def test_a_fix_that_was_only_tried_leaves_the_databases_problem_as_old_as_it_is(shop, calendar):
    for calendar.day in range(3):
        load(shop, is_good=False)
        build(shop)
        shop.write({"models/orders.sql": FILES["models/orders.sql"].replace("amount", "1 as amount")})
        assert outcome(generate(shop)).status == "pass"
        shop.write(FILES)
    build(shop)
    found = outcome(generate(shop, build=False))
    assert (calendar.day_of(found.since), found.flaky) == (0, False)


def test_a_failure_outlives_a_site_that_lacks_its_node_or_its_neighbours(shop, tmp_path):
    def publish(**request):
        shutil.rmtree(shop.root / ".sitegen", ignore_errors=True)
        return generate(shop, output=tmp_path / "site", history=str(tmp_path / "site"), **request)

    def describe(config, tests):
        entry = f"{{name: orders, config: {config}, columns: [{{name: amount, data_tests: {tests}}}]}}"
        shop.write(
            {"models/all.yml": FILES["models/all.yml"].rpartition("models:")[0] + f"models: [{entry}]"}
        )

    load(shop, is_good=False)
    describe("{docs: {show: false}}", "[{accepted_values: {arguments: {values: [1]}}}, not_null]")
    assert publish(build=True).entries[ORDERS].health.status == "fail"
    describe("{enabled: false}", "[not_null]")
    publish(build=False)
    describe("{docs: {show: false}}", "[not_null]")
    assert publish(build=False).entries[ORDERS].health.status == "fail"
