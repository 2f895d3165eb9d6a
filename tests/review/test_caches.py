"""A comparison that reuses its caches, or looks at only part of the project, finds what a whole one does."""

import os
import shutil
from contextlib import closing

import duckdb
import pytest

import sitegen
from sitegen.catalog.diff import downstream
from sitegen.manifest.binding import EmptyTable
from sitegen.parallel import Workers
from sitegen.pipeline.paths import resolve_paths
from sitegen.pipeline.review import git_base
from sitegen.pipeline.review.compare import Comparer
from sitegen.pipeline.review.find_base import find_base
from sitegen.progress import Progress
from sitegen.site.text.phrase_words import in_words
from sitegen.warehouse.duckdb.binder import DuckDBBinder
from tests.gitsupport import commit
from tests.review.conftest import edit
from tests.review.random_projects import RandomProject
from tests.review.test_diff import changes, compared
from tests.support import Project

SEEDS = range(int(os.environ.get("SITEGEN_TEST_SEEDS", "3")))
TOOLS = {
    "packages.yml": "packages: [{package: acme/tools, version: 1.0.0}]",
    "dbt_packages/tools/dbt_project.yml": "name: tools",
    "dbt_packages/tools/macros/one.sql": "{% macro one() %}1{% endmacro %}",
    "models/uses.sql": "select {{ tools.one() }} as a,"
    "{{ env_var('RATE' ~ '_NOW', 1) }} as b, '{{ target.schema }}' as c",
}


def cold_and_whole(project, **given):
    options = sitegen.Options(project_dir=project.root, target_path=project.root / "no target", **given)
    comparer = Comparer(find_base("HEAD", options), Progress(), Workers(0), describes_all=True)
    return in_words(comparer.with_working_tree(resolve_paths(options), options).report)


def warmed(project):
    (project.root / "target/sitegen-cache").mkdir(parents=True)
    compared(project)
    return project


@pytest.fixture
def exports(monkeypatch):
    """Grows each time that a commit is checked out."""
    calls, export = [], git_base._export
    monkeypatch.setattr(git_base, "_export", lambda *given: calls.append(given) or export(*given))
    return calls


@pytest.mark.parametrize("seed", SEEDS)
def test_random_edits(tmp_path, seed):
    made = RandomProject(seed, duckdb.connect())
    project = Project(tmp_path / "shop").write(made.files)
    commit(project.root)
    warmed(project)
    for _ in range(5):
        project.write(made.files | made.edit())
        assert compared(project) == compared(project) == cold_and_whole(project)


def test_a_kept_commit_follows_all_that_it_read(shop, monkeypatch, exports):
    commit(shop.write(TOOLS).root)
    edit(warmed(shop), {"models/top.sql": [", total", ", total + 1 as total"]})
    monkeypatch.setenv("NOTHING_READS_THIS", "1")
    assert (changes(compared(shop)), len(exports)) == (["values formula_changed top.total"], 1)
    steps = [
        lambda: monkeypatch.setenv("RATE_NOW", "2"),
        lambda: edit(shop, {"dbt_packages/tools/macros/one.sql": ["1", "11"]}),
        lambda: edit(shop, {"profiles.yml": ["db.duckdb", "db.duckdb, schema: other"]}),
        lambda: (shop.root / "target/sitegen-cache/commit").write_bytes(b"damaged"),
    ]
    for step in steps:
        step()
        assert changes(compared(shop)) == ["values formula_changed top.total"]
    assert changes(compared(shop, vars={"least": 5})) == ["values formula_changed top.total"]
    compared(shop)
    edit(shop, {"seeds/raw_orders.csv": ["250", "many"]})
    assert compared(shop) == cold_and_whole(shop)
    commit(shop.root)
    assert compared(shop).changes == []


@pytest.mark.parametrize("what", ["clock", "link", "folder"])
def test_a_commit_that_reads_more_than_its_files_is_not_kept(shop, tmp_path, what):
    outside = Project(tmp_path / "outside").write({"far.sql": "select 1 as a"}).root
    if what == "clock":
        shop.write({"models/far.sql": "select {{ modules.datetime.date.today().year }} as a"})
    elif what == "link":
        (shop.root / "models/far.sql").symlink_to(outside / "far.sql")
    else:
        edit(shop, {"dbt_project.yml": ["vars:", f"model-paths: [models, {outside}]\nvars:"]})
    commit(shop.root)
    assert not (warmed(shop).root / "target/sitegen-cache/commit").exists()


def test_what_reads_a_table_without_depending_on_it_is_still_found(shop):
    files = {
        "models/hooked.sql": "{{ config(post_hook='select note from main.stg_orders') }} select 1 as a",
        "models/in_prod.sql": "select 1 as a"
        "{% if target.name == 'prod' %} from {{ ref('top') }} where total {% endif %}",
    }
    commit(shop.write(files).root)
    edit(shop, {"models/stg_orders.sql": [" note,", ""], "models/top.sql": [", total", ""]})
    report = compared(shop)
    assert report == cold_and_whole(shop)
    said = " ".join(str([change.notes, change.breaks]) for change in report.changes)
    assert "hooked" in said and "in_prod" in said


def test_only_what_a_change_can_reach_is_described(shop):
    edit(shop, {"models/ones.sql": ["= 1", "= 2"], "models/shop.yml": ["Orders.", "|\n      All orders."]})
    options = sitegen.Options(project_dir=shop.root)
    comparer = Comparer(find_base("HEAD", options), Progress(), Workers(0))
    base = comparer.with_working_tree(resolve_paths(options), options).base
    assert [state.name for state in base.nodes.values()] == ["app.events", "raw_copy", "ones"]


@pytest.mark.parametrize(
    "query", ["select a + {step} as a from {parent}", "select a from {parent} where a > {step}"]
)
def test_a_report_on_a_chain_grows_with_its_length_and_loses_nothing(project, monkeypatch, query):
    monkeypatch.setattr(downstream, "LISTED_IN_FULL", 0)
    files = {
        f"models/m{n}.sql": query.format(step="{{ step() }}", parent=f"{{{{ ref('m{n - 1}') }}}}")
        for n in range(1, 40)
    }
    files |= {"models/m0.sql": "select 1 as a", "macros/step.sql": "{% macro step() %}1{% endmacro %}"}
    commit(project.write(files).root)
    report = compared(edit(project, {"macros/step.sql": ["1", "2"]}))
    listed = [[model.name for model in change.downstream.models] for change in report.changes]
    assert listed[0] == [f"m{n}" for n in range(2, 40)]
    assert listed[1:] == [*([f"m{n}"] for n in range(3, 40)), []]
    assert "list only their direct readers" in report.notes[0]


def test_a_site_as_base_and_docs_check_reuse_their_traces(shop, site_base):
    shutil.copytree(site_base.parent, shop.root / "target")
    compared(shop, site_base), sitegen.check(sitegen.Options(project_dir=shop.root))
    edit(shop, {"models/stg_orders.sql": ["id as order_id", "id as key"]})
    warm = compared(shop, site_base), sitegen.check(sitegen.Options(project_dir=shop.root))
    shutil.rmtree(shop.root / "target/sitegen-cache")
    assert warm == (compared(shop, site_base), sitegen.check(sitegen.Options(project_dir=shop.root)))
    assert warm[0].changes and warm[1].findings


def test_an_answer_of_the_binder_rests_on_no_earlier_question():
    table, sql = EmptyTable(("db", "main", "T"), (("a", "INTEGER"),), True, ""), "select a from db.main.t"
    with closing(DuckDBBinder(lambda _: False)) as binder:
        assert [binder.bind(sql, tables).is_accepted for tables in ((), (table,), ())] == [False, True, False]
