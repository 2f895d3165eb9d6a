import json
import re
import shutil
from pathlib import Path

import click
import cmarkgfm
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from sitegen.api.diff import diff
from sitegen.catalog.diff.report import Affected, Change, Downstream, Report
from sitegen.catalog.diff.retyping import cast_type
from sitegen.cli.diff_report import as_markdown, as_text
from sitegen.errors import SitegenError
from sitegen.pipeline.options import Options
from tests.gitsupport import commit, contents, git
from tests.review.conftest import edit
from tests.support import Project

CASES = yaml.safe_load(Path(__file__).with_name("diff_cases.yml").read_text())
RUNS = [
    (title, base)
    for title, case in CASES.items()
    for base in case.get("bases", ["git"] if "files" in case else ["git", "site", "dbt"])
]
DROP_STATUS = {"models/stg_orders.sql": [" status,", ""]}


def compared(project, base="HEAD", **options):
    return diff(Options(project_dir=project.root, **options), str(base))


def changes(report):
    return sorted(f"{change.severity} {change.kind} {change.subject}" for change in report.changes)


@pytest.mark.parametrize(("title", "base"), RUNS)
def test_cases(shop, request, title, base):
    case = CASES[title]
    if "files" in case:
        commit(shop.write(case["files"]).root)
    report = compared(
        edit(shop, case["edits"]), "HEAD" if base == "git" else request.getfixturevalue(f"{base}_base")
    )
    assert changes(report) == sorted(case["changes"]), as_text(report)
    breaks = [f"{node.name} {node.how}".strip() for change in report.changes for node in change.breaks]
    assert sorted(breaks) == case.get("breaks", [])
    assert report.not_compared == []
    text = click.unstyle(as_text(report))
    assert [part for part in case.get("says", []) if part not in text] == [], text
    assert [part for part in case.get("never", []) if part in text] == [], text


def test_only_a_git_base_has_the_vars_that_hooks_read(shop, site_base):
    def says_so(base):
        return any("hooks or materializations" in note for note in compared(shop, base).notes)

    assert not says_so(site_base)
    shop.write({"models/kept.sql": "{{ config(post_hook=\"select {{ var('least') }}\") }} select 1 as a"})
    assert says_so(site_base) and not says_so("HEAD")


def test_a_change_comes_with_all_that_lies_below_it(shop):
    edit(
        shop,
        {
            "models/shop.yml": [
                "- name: revenue",
                "- name: revenue\n    columns: [{name: total, data_tests: [not_null]}]",
            ]
        },
    )
    (change,) = compared(edit(shop, {"macros/dollars.sql": ["100.0", "10.0"]})).changes
    assert (change.before, change.after) == ("cents / 100.0", "cents / 10.0")
    assert change.notes == []
    below = change.downstream
    assert below.columns == ["orders.amount", "revenue.total", "top.total"]
    assert [model.name for model in below.models] == ["orders", "revenue", "top"]
    assert (below.tests, [exposure.name for exposure in below.exposures]) == (
        ["not_null on total (revenue)"],
        ["board"],
    )
    assert below.owners == ["Finance", "Leadership <leadership@example.com>"]


def test_formats_and_exit_codes_leave_the_clone_untouched(shop):
    before = contents(edit(shop, DROP_STATUS).root), git(shop.root, "status", "--porcelain", "--ignored")
    assert "revenue (filters on orders.status)" in shop.run("docs", "diff", "--base", "main").stdout
    report = json.loads(
        shop.run("docs", "diff", "--base=main", "--format=json", "--fail-on=breaking", code=1).stdout
    )
    assert report["counts"] == {"breaking": 1, "values": 0, "unknown": 0, "safe": 0}
    assert (contents(shop.root), git(shop.root, "status", "--porcelain", "--ignored")) == before
    commit(shop.root)
    edit(shop, {"dbt_project.yml": ["least: 0", "least: 1"]})
    shop.run("docs", "diff", "--base=HEAD", "--fail-on=breaking")
    shop.run("docs", "diff", "--base=HEAD", "--fail-on=values", code=1)


def test_a_new_column_breaks_a_union_of_stars(shop):
    union = "select * from {{ ref('orders') }} union all select * from {{ ref('other') }}"
    other = "select id, customer_id, status, channel, note, cents, 1 as amount from {{ ref('raw_orders') }}"
    commit(shop.write({"models/other.sql": other, "models/both.sql": union}).root)
    (change,) = compared(edit(shop, {"models/stg_orders.sql": [" note,", " note, 1 as extra,"]})).changes
    assert (change.severity, [node.name for node in change.breaks]) == ("breaking", ["both"])


def test_keys_contracts_and_semantic_models_read_columns_too(shop):
    edit(shop, {"models/events.sql": ["'incremental'", "'incremental', unique_key='kind'"]})
    semantic = {
        "name": "sales",
        "model": "ref('orders')",
        "dimensions": [{"name": "note", "type": "categorical"}],
    }
    contract = {"name": "promised", "config": {"contract": {"enforced": True}}}
    contract["columns"] = [{"name": name, "data_type": "integer"} for name in "ab"]
    more = yaml.safe_dump({"semantic_models": [semantic], "models": [contract]})
    commit(shop.write({"models/more.yml": more, "models/promised.sql": "select 1 as a, 2 as b"}).root)
    edit(
        shop,
        {
            "models/events.sql": [" kind,", ""],
            "models/stg_orders.sql": [" note,", ""],
            "models/promised.sql": "select 1 as a",
        },
    )
    removed = ["events.kind", "promised.b", "stg_orders.note"]
    assert changes(compared(shop)) == [f"breaking column_removed {column}" for column in removed]


def test_a_column_that_a_star_brings_into_a_contract_breaks_it(shop):
    columns = [{"name": name, "data_type": "text"} for name in ("customer_id", "total")]
    contract = {"name": "promised", "config": {"contract": {"enforced": True}}, "columns": columns}
    files = {"models/more.yml": yaml.safe_dump({"models": [contract]})}
    commit(shop.write(files | {"models/promised.sql": "select * from {{ ref('top') }}"}).root)
    (change,) = compared(edit(shop, {"models/top.sql": [", total", ", total, most"]})).changes
    assert (change.severity, [node.name for node in change.breaks]) == ("breaking", ["promised"])


def test_tables_named_without_ref(shop):
    files = {
        "models/a.sql": "select kind from main.events",
        "models/b.sql": "select 1 as a from other.events",
    }
    commit(shop.write(files).root)
    for events in ([" kind,", ""], None):
        (change,) = compared(edit(shop, {"models/events.sql": events})).changes[:1]
        assert (change.severity, [node.name for node in change.breaks]) == ("breaking", ["a"])


def test_what_needs_the_warehouse_is_unknown_not_unchanged(shop):
    looks = """
        select {% for c in adapter.get_columns_in_relation(ref('top')) %}{{ c.name }}, {% endfor %} 1 as a
        from {{ ref('top') }}
    """
    asks = """
        {% set query = 'select count(*) from ' ~ ref('top') %}
        select {{ run_query(query)[0][0] if execute }} as n
    """
    commit(shop.write({"models/looks.sql": looks, "models/asks.sql": asks}).root)
    shop.run("docs", "generate")
    for base in ("HEAD", shop.root / "target/site"):
        report = compared(shop, base)
        assert (report.changes, sorted(node.name for node in report.not_compared)) == ([], ["asks"])
        assert report.reaches("unknown") and "No changes since" not in as_text(report)
    stored = json.loads((shop.root / "target/site/baseline.json").read_bytes())["nodes"]["model.shop.asks"]
    assert not {"renders", "fingerprints"} & stored.keys()  # they would give the count away
    edit(shop, {"models/asks.sql": ["count(*)", "max(total)"]})
    for base in ("HEAD", shop.root / "target/site"):
        assert changes(compared(shop, base)) == ["unknown sql_changed asks"]


def test_what_only_the_base_could_compile_is_not_called_broken(shop):
    asks = "{{ config(materialized='ephemeral') }} select {{ run_query('select 1')[0][0] if execute }} as n"
    files = {"models/asks.sql": asks, "models/child.sql": "select n from {{ ref('asks') }}"}
    shop.write(files | {"models/given.sql": "select {{ var('day') }} as d"})
    shop.run("docs", "generate", "--vars", "{day: 1}")
    report = compared(
        edit(shop, {"models/child.sql": ["n from", "n + 1 as n from"]}), shop.root / "target/site"
    )
    assert changes(report) == ["unknown sql_changed child"]
    assert sorted(node.name for node in report.not_compared) == ["asks", "child", "given"]


def test_a_new_order_of_columns_may_matter_to_what_is_not_traced(shop):
    union = "select * from {{ ref('top') }} union all select * from {{ source('app', 'events') }}"
    commit(shop.write({"models/both.sql": union}).root)
    report = compared(edit(shop, {"models/top.sql": ["customer_id, total", "total, customer_id"]}))
    assert [node.name for node in report.not_compared] == ["both"]


def test_the_same_code_under_another_target_is_no_change(shop):
    sampled = "select total from {{ ref('top') }} {% if target.name == 'dev' %} limit 1 {% endif %}"
    edit(
        shop,
        {
            "models/sampled.sql": sampled,
            "profiles.yml": ["    dev:", "    prod: {type: duckdb, path: prod.duckdb}\n    dev:"],
        },
    )
    shop.run("docs", "generate", "--target", "prod")
    report = compared(shop, shop.root / "target/site")
    assert (report.changes, report.not_compared) == ([], [])
    report = compared(shop, shop.root / "target/site", target="dev")
    assert (report.changes, [node.name for node in report.not_compared]) == ([], ["sampled"])


def test_two_sets_of_artifacts_compare_by_their_catalogs(dbt_base, tmp_path):
    catalog = shutil.copytree(dbt_base, tmp_path / "new") / "catalog.json"
    content = json.loads(catalog.read_text())
    content["sources"]["source.shop.app.events"]["columns"]["order_id"]["type"] = "VARCHAR"
    catalog.write_text(json.dumps(content))
    report = diff(Options(), str(dbt_base), from_artifacts=catalog.parent)
    assert changes(report) == ["values column_retyped app.events.order_id"]


def test_a_project_in_a_subfolder_with_a_local_package(tmp_path):
    repository = Project(tmp_path / "분석 repo").write({"README.md": ""})
    commit(repository.root)
    files = {
        "warehouse/dbt_project.yml": "name: shop",
        "warehouse/packages.yml": "packages: [{local: ../shared}]",
        "warehouse/models/주문.sql": "select {{ shared.rate() }} as 세율",
        "shared/dbt_project.yml": "name: shared",
        "shared/macros/rate.sql": "{% macro rate() %}0.1{% endmacro %}",
    }
    commit(repository.write(files).root)
    project = Project(edit(repository, {"shared/macros/rate.sql": ["0.1", "0.2"]}).root / "warehouse")
    before = contents(repository.root)
    assert changes(compared(project)) == ["values formula_changed 주문.세율"]
    assert changes(compared(project, "HEAD~1")) == ["safe model_added 주문"]
    assert contents(repository.root) == before and not (project.root / "dbt_packages").exists()


def test_the_base_borrows_installed_packages(shop):
    files = {
        "packages.yml": "packages: [{package: acme/tools, version: 1.0.0}]",
        "dbt_packages/tools/dbt_project.yml": "name: tools",
        "dbt_packages/tools/macros/one.sql": "{% macro one() %}1{% endmacro %}",
        "models/uses.sql": "select {{ tools.one() }} as a",
    }
    commit(shop.write(files).root)
    assert "No changes since" in shop.run("docs", "diff", "--base", "HEAD").stdout


def test_three_dots_compare_with_where_the_branch_began(shop):
    commit(shop.write({"models/later.sql": "select 1 as a"}).root)
    git(shop.root, "switch", "--quiet", "--create", "feature", "HEAD~1")
    report = compared(shop, "main")
    assert changes(report) == ["safe model_removed later"] and "--base main..." in report.notes[-1]
    assert compared(shop, "main...").changes == []


def test_bad_bases_are_explained(shop, site_base, tmp_path):
    future = Project(tmp_path / "future").write({"baseline.json": '{"format": 999}'}).root
    damaged = (
        Project(tmp_path / "damaged")
        .write({"baseline.json": (site_base / "baseline.json").read_text()[:99]})
        .root
    )
    commit(shop.write({"models/top.sql": "select * from {{ ref('nothing') }}"}).root)
    git(shop.root, "checkout", "HEAD~1", "--", "models")
    mistakes = {
        "mian": "Did you mean 'main'",
        "--output=x": "was not found",
        "HEAD": "as it was at HEAD:\nmodels/top.sql, line 1",
        shop.root / "models": "no folder with a manifest.json",
        future: "Another version of sitegen",
        damaged: "damaged",
    }
    for base, expected in mistakes.items():
        with pytest.raises(SitegenError, match=expected):
            compared(shop, base)


def test_reports_and_the_stored_base_leak_nothing_yet_still_compare(shop):
    files = {
        "models/masked.sql": "select note || '{{ env_var('TOKEN') }}' as salted from {{ ref('orders') }}",
        "models/private.sql": "{{ config(docs={'show': false}, meta={'owner': 'MARKER team'}) }}"
        "select note as marker_column, 'MARKER' as shared, cents * 2 as marker_2 from {{ ref('orders') }}",
        "models/public.sql": "select 1 as a from {{ ref('private') }} where shared = ''",
    }
    env = {"TOKEN": "MARKER-token"}
    commit(shop.write(files).root)
    shop.run("docs", "generate", "--output", "../old", env=env)
    edit(
        shop,
        {
            "models/masked.sql": ["' as salted", "x' as salted"],
            "models/stg_orders.sql": ["cast(cents", "cast(1 + cents"],
        },
    )
    edit(shop, {"models/private.sql": ["marker_column, 'MARKER' as shared", "marker_other", "* 2", "* 3"]})
    for base in ("HEAD", shop.root.parent / "old"):
        outputs = [
            shop.run("docs", "diff", "--base", base, "--format", form, env=env).output
            for form in ("json", "markdown")
        ]
        found = {
            (change["severity"], change["kind"], change["name"])
            for change in json.loads(outputs[0])["changes"]
        }
        if base == "HEAD":
            assert {
                ("values", "formula_changed", "masked"),
                ("breaking", "column_removed", "private"),
            } <= found
        else:  # a site has no digests of these two, but the reader of the lost column still shows it
            assert {("unknown", "sql_changed", "masked"), ("breaking", "sql_broken", "public")} <= found
            assert [node["name"] for node in json.loads(outputs[0])["not_compared"]] == ["masked", "private"]
        shop.run("docs", "generate", "--base", base, env=env, code=1)
        written = [
            content.decode(errors="replace") for content in contents(shop.root / "target/site").values()
        ]
        for text in outputs + written:
            assert not re.search(rf"MARKER|marker_|{re.escape(str(shop.root.parent))}", text)


HOSTILE = st.lists(
    st.sampled_from(
        [
            *"`*_|#\n\r \x1b\\<>",
            "<img src=x>",
            "[a](javascript:1)",
            "@team",
            "www.example.com",
            "</details>",
            "::",
            "a",
        ]
    )
).map("".join)


@given(HOSTILE)
def test_text_stays_text_in_reports(text):
    def report(text):
        node = Affected("id", text, f"filters on {text}")
        below = Downstream(columns=[text], models=[node], tests=[text], exposures=[node], owners=[text])
        fields = {"name": text, "summary": f"was renamed to {text}", "before": text, "notes": [f"No {text}"]}
        change = Change(kind="", severity="safe", node="", after="b", downstream=below, **fields)
        return Report(base=text, changes=[change], not_compared=[node])

    def outline(text):
        html = cmarkgfm.github_flavored_markdown_to_html(
            as_markdown(report(text)), cmarkgfm.Options.CMARK_OPT_UNSAFE
        )
        return re.findall(r"<[^>]*>|@", re.sub(r"<code>[^<]*</code>", "", html))

    assert outline(text) == outline("x")
    assert as_text(report(text)).count("\n") == as_text(report("x")).count("\n")


def test_markdown_fits_a_comment_and_keeps_the_worst():
    below = Downstream(columns=[f"주문_{number}.금액" for number in range(500)])
    many = [
        Change(
            kind="",
            severity=severity,
            node="",
            name=f"{severity}_{number}",
            summary="was removed",
            downstream=below,
        )
        for severity in ("breaking", "values", "safe")
        for number in range(3 if severity == "breaking" else 3000)
    ]
    markdown = as_markdown(Report(base="main", changes=many))
    assert len(markdown.encode()) < 65_536
    assert (
        "breaking_2" in markdown and "3,000 changing values" in markdown and markdown.endswith("</details>")
    )


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("CAST(coalesce(a, ')') AS Decimal(10, 2))", "decimal(10, 2)"),
        ("safe_cast(cast(a as int) as string)", "string"),
        ("(a + b)::int::double precision", "double precision"),
        ("sum(a)::numeric(8)", "numeric(8)"),
        ("cast(a as int) + cast(b as int)", ""),
        ("a + b::int", ""),
        ("'x::int'", ""),
    ],
)
def test_the_type_of_a_cast(formula, expected):
    assert cast_type(formula) == expected


def test_a_big_base_is_compiled_by_a_worker_with_the_same_result(shop):
    commit(shop.write({f"models/many/m{n}.sql": f"select {n} as a" for n in range(360)}).root)
    report = compared(edit(shop, DROP_STATUS | {"models/many/m7.sql": ["7", "8"]}))
    assert changes(report) == ["breaking column_removed stg_orders.status", "values formula_changed m7.a"]


def test_both_sides_share_a_dot_env_unless_it_is_committed(project):
    model = "select {{ env_var('RATE') }} as rate"
    commit(
        project.write({"models/m.sql": model, ".gitignore": ".env\ntarget\nlogs\n", ".env": "RATE=7771"}).root
    )
    assert "m.rate" not in project.run("docs", "diff", "--base", "HEAD").stdout
    commit(project.write({".gitignore": "target\nlogs\n"}).root)
    said = project.write({".env": "RATE=7772"}).run("docs", "diff", "--base", "HEAD").output
    assert "m.rate" in said
    assert "777" not in said.replace(git(project.root, "rev-parse", "--short", "HEAD").strip(), "")
