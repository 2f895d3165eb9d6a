"""No page or report grows with the square of a project, or without bound with one model."""

import re

import pytest

import sitegen
from benchmarks.shapes import edit_macro, write_shape
from sitegen.cli.diff_report import as_text
from sitegen.runner import compiler
from tests.gitsupport import commit
from tests.pages.support import Html, generate
from tests.pages.test_browser import reading
from tests.review.conftest import edit
from tests.review.test_diff import compared
from tests.support import Project

EPHEMERAL = "{{ config(materialized='ephemeral') }} "


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("wide"))
    columns = ", ".join(f"{n} as c{n}" for n in range(1100))
    project.write({"dbt_project.yml": "name: p", "models/wide.sql": f"select {columns}, '<b>' as last"})
    project.write({"models/wide.yml": "models: [{name: wide, columns: [{name: c999, tests: [unique]}]}]"})
    return generate(project, "--offline")


def test_a_deep_ephemeral_model_is_shown_and_traced_by_its_own_sql(project):
    write_shape(project.root, "ephemeral", 16)
    by_hand = EPHEMERAL + "select x.a from {{ ref('m13') }}, __dbt__cte__m1 as x"
    site = generate(project.write({"models/by_hand.sql": by_hand}), "--offline")
    inlined = {n: site.node(f"models/m{n}")["code"]["compiled"].count(" as (") for n in (11, 12, 15)}
    assert inlined == {11: 10, 12: 0, 15: 14}
    assert "are left out" in site.text("models/m12.html")
    column = site.column("models/m12", "a")
    assert (column["inputs"], column["line"]) == ([{"node": "model.p.m11", "column": "a"}], 1)
    assert site.column("models/by_hand", "a")["inputs"] == [{"node": "model.p.m0", "column": "a"}]


def test_a_lattice_that_is_put_above_a_model_is_walked_once(project):
    write_shape(project.root, "hub", 2)
    commit(project.root)
    last = write_shape(project.root, "lattice", 30)
    project.write({"models/m1.sql": f"select id, a + 1 as a from {{{{ ref('{last}') }}}}"})
    assert "m1.a has a new formula" in project.run("docs", "diff", "--base", "HEAD").stdout


@pytest.mark.parametrize(
    "edits",
    [
        {"models/m1.sql": ["as a", "as b"]},
        {"models/m13.sql": ["a + {{ step() }}", "a::text"]},
        {"models/m13.sql": ["a + {{ step() }}", "lower(a)"]},
        {"models/m13.sql": ["id,", "id, a * 2 as twice,"]},
        {"models/m13.sql": ["m12", "step"], "models/step.sql": EPHEMERAL + "from {{ ref('m12') }}"},
    ],
)
def test_review_finds_the_same_in_a_deep_ephemeral_model_as_in_its_whole_sql(project, monkeypatch, edits):
    write_shape(project.root, "ephemeral", 17)
    commit(project.root)
    abridged = compared(edit(project, edits))
    monkeypatch.setattr(compiler, "_INLINED_IN_FULL", 100)
    assert abridged.changes and abridged == compared(project)


def test_a_difference_lists_only_its_nearest_causes(project):
    write_shape(project.root, "chain", 25)
    commit(project.root)
    edit_macro(project.root)
    report = sitegen.diff(sitegen.Options(project_dir=project.root), "HEAD", data=True)
    last = report.data.models[-1]
    assert ({cause.subject for cause in last.causes}, last.more_causes) == (
        {f"m{n}.a" for n in range(5, 25)},
        5,
    )
    assert "and 21 more" in as_text(report)


def test_a_deep_tree_is_numbered_instead_of_indented(project):
    write_shape(project.root, "lattice", 20)
    lines = project.run("lineage", "m19_l.a", "--offline").stdout.splitlines()
    starts = [found[0] for line in lines if (found := re.match(r".*─ ", line))]
    assert max(map(len, starts)) == 15 * 3 + len("(20) └─ ")
    assert [each.lstrip("│ ") for each in starts[15:19]] == ["├─ ", "(17) ├─ ", "(18) ├─ ", "(19) ├─ "]


def test_each_column_of_a_wide_table_is_on_one_page(wide):
    pages = ["models/wide.html", "models/wide~columns.2.html", "models/wide~columns.3.html"]
    ids = [{each for each in Html(wide.html(name)).ids if each.startswith("c-")} for name in pages]
    assert (list(map(len, ids)), len(set().union(*ids))) == ([500, 500, 101], 1101)
    assert len(wide.node("models/wide")["columns"]) == 1101
    assert not wide.broken_links()


def test_a_link_or_a_filter_finds_a_column_on_a_later_page(wide, browser):
    with reading(browser, wide.folder.as_uri()) as page:
        page.goto((wide.folder / "models/wide.html").as_uri() + "#c-c1050")
        page.wait_for_url("**/wide~columns.3.html#c-c1050")
        page.fill("input.filter", "c499")
        page.click(".other-pages a")
        page.wait_for_url("**/wide.html#c-c499")


def test_long_code_is_whole_but_ends_in_plain_text(project):
    sql = "select 1 as a\n" + "union all select 1\n" * 600 + "-- <b>last"
    site = generate(project.write({"dbt_project.yml": "name: p", "models/long.sql": sql}), "--offline")
    listing = re.search(
        'class="code"><code data-copy>(.*?)</code>', site.html("models/long.html"), re.DOTALL
    )[1]
    assert ("".join(Html(listing).words), listing.count(">select</span>")) == (sql, 400)
