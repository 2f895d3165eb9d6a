"""The site as files: its links, its names, its descriptions and its code."""

import html
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitegen.site.text.highlight import Highlighter
from sitegen.site.text.markdown import plain_text, to_html
from sitegen.site.urls import column_anchor, slug
from tests.pages.support import Html, generate


@pytest.mark.parametrize("name", ["library", "library_with_rows", "example"])
@pytest.mark.slow
def test_no_link_or_anchor_is_broken(name, request):
    assert request.getfixturevalue(name).broken_links() == []


def test_an_empty_project_has_a_site(project):
    site = generate(project)
    assert "The project has no models yet" in site.text("index.html")
    assert site.broken_links() == []


def test_columns_known_only_from_a_childs_sql_have_anchors(project):
    project.write(
        {
            "models/raw.yml": "sources: [{name: raw, tables: [{name: t, columns: [name: ID]}]}]",
            "models/a.sql": "select id, note from {{ source('raw', 't') }} where kept",
        }
    )
    site = generate(project, "--no-build")
    columns = {column["name"]: column["inferred"] for column in site.node("sources/raw.t")["columns"]}
    assert columns == {"ID": False, "note": True, "kept": True}
    assert site.broken_links() == []


def test_long_lists_are_paged_and_a_hub_stays_small(project):
    files = {f"models/kids/kid_{n:03}.sql": "select id from {{ ref('hub') }}" for n in range(260)}
    site = generate(project.write(files | {"models/hub.sql": "select 1 as id"}), "--no-build")
    assert "kid_259" in site.text("models/index.2.html")
    assert "253 more" in site.text("models/hub.html")
    assert "260 models" in site.text("index.html")
    assert site.broken_links() == []


def test_pages_are_at_readable_addresses(example):
    expected = {
        "models/fct_trips.html",
        "models/fct_trips.json",
        "sources/fleet.drivers.html",
        "seeds/taxi_zones.html",
        "exposures/revenue_dashboard.html",
        "metrics/revenue.html",
        "macros/cents_to_dollars.html",
        "folders/models/marts/finance.html",
        "schemas/main.html",
        "tags/finance.html",
        "owners/index.html",
        ".nojekyll",
    }
    assert expected <= example.files().keys()
    assert "- [fct_trips](models/fct_trips.json): One row for each ride" in example.html("llms.txt")
    assert example.html("models/fct_trips.json").startswith('{"version":1,')


def test_refs_and_macros_are_links_in_the_sql(library):
    page = library.html("models/stg_loans.html")
    assert """<a href="../sources/desk.loans.html">source('desk', 'loans')</a>""" in page
    assert 'stg_loans.html">"db"."main"."stg_loans"</a>' in library.html("models/fines.html")
    assert '<a href="../macros/dollars.html">dollars</a>' in page
    assert 'href="https://git.example.com/city/library/blob/main/models/staging/stg_loans.sql"' in page


def test_descriptions_render_as_on_github(library):
    page = re.sub(r">\s+<", "><", library.html("models/fines.html"))
    for part in [
        '<h2 id="d-what-members-owe">',
        '<h3 id="d-elsewhere">',
        "<li>late fees\n<ul><li>by the day</li></ul></li>",
        '<td align="right">no</td>',
        '<span class="k">select</span> total',
        '<a href="../models/stg_loans.html#c-state">the loans</a>',
        '<a href="#d-what-members-owe">',
        "<a>nowhere</a>",
        '<a href="https://example.com/fees"',
        'src="../files/assets/desk.svg"',
    ]:
        assert part in page
    assert '<div class="prose" lang="ko">' in library.html("models/stg_loans.html")


NAMES = st.one_of(
    st.text(max_size=120), st.text("aA._-~/ ßéÉé가", max_size=4), st.sampled_from(["index", "CON"])
)


@given(NAMES, NAMES)
def test_different_names_get_different_safe_files(first, second):
    def on_disk(name):
        return unicodedata.normalize("NFD", slug(name)).casefold()

    assert re.fullmatch(r"(?!_)[\w-]+(~[0-9a-f]{10})?", slug(first))
    assert len(slug(first).encode()) < 100
    assert slug(first) not in ("index", "con")
    assert (on_disk(first) == on_disk(second)) == (first == second)
    assert (column_anchor(first) == column_anchor(second)) == (first == second)


def pieces(choices):
    return st.lists(st.sampled_from(choices.split("|")), max_size=14).map("".join)


@given(pieces("select| |\n|'|\"|\\|--|/*|*/|{{|}}|{%|%}|{#|<b>|&|ref(|)|f(|1.5|.|가"))
def test_highlighting_neither_loses_text_nor_lets_markup_through(code):
    marked = Highlighter().highlight(code, "sql", {"ref:a": "a.html", "macro:f": "f.html"})
    assert html.unescape(re.sub(r"</?(span|a)\b[^>]*>", "", marked)) == code
    assert {tag for tag, _ in Html(marked).tags} <= {"span", "a"}


MARKUP = (
    "<a href=|<img src=|<h1 |<pre lang=|<svg>|<script>|<style>|</a>|\"|'|>| |\n|javascript:x|//host/x"
    "| onerror=x| id=main|![a](|[b](|)|```|# |#x"
)


@given(pieces(MARKUP))
def test_no_description_runs_or_fetches_anything(markdown):
    for tag, attributes in Html(to_html(markdown, {}, 2, Highlighter())).tags:
        assert tag not in ("script", "style", "svg", "img", "h1")
        assert not any(name.startswith("on") or name == "style" for name in attributes)
        assert attributes.get("id", "d-").startswith("d-")
        assert attributes.get("href", "#d-").startswith(("#d-", "//", "http"))


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("The `fee` of **one** order_line.", "The fee of one order_line."),
        ("The `_loaded_` time", "The _loaded_ time"),
        ("See [this](https://example.com) &amp; <b>that</b>", "See this & that"),
        ("One\n- two\n- three", "One two three"),
        ("a < b", "a < b"),
    ],
)
def test_plain_text(markdown, text):
    assert plain_text(markdown) == text


@pytest.mark.parametrize(
    ("markdown", "rendered"),
    [
        ("**「確定値」**です", "<strong>「確定値」</strong>です"),
        ("**순매출(純売上)**은", "<strong>순매출(純売上)</strong>은"),
        ("これは**「確定値」**で、**50%**가", "これは<strong>「確定値」</strong>で、<strong>50%</strong>가"),
        ("**注意。**Next", "<strong>注意。</strong>Next"),
        ("**`net`**은 ~~(구)~~값", "<strong><code>net</code></strong>은 <del>(구)</del>값"),
        ("***「甲」***と（**乙**）", "<em><strong>「甲」</strong></em>と（<strong>乙</strong>）"),
        ("`**(값)**은`", "<code>**(값)**은</code>"),
        (r"\*\*「値」\*\*です", "**「値」**です"),
        ("単価*(1+税率)*数量", "単価*(1+税率)*数量"),
        ("값 a**(b)**c", "값 a**(b)**c"),
        ("[a](//x/**값)", '<a href="//x/**%EA%B0%92" rel="noopener noreferrer">a</a>'),
    ],
)
def test_bold_needs_no_space_in_korean_and_japanese(markdown, rendered):
    assert to_html(markdown, {}, 2, Highlighter()) == f"<p>{rendered}</p>"


def test_a_column_table_says_what_reads_it_or_that_nothing_does(example):
    measure = {"node": "semantic_model.taxi.trips", "column": "paid_amount"}
    assert measure in example.column("models/fct_trips", "total_amount")["outputs"]
    assert "No model reads these columns, but an exposure" in example.text("models/driver_payouts.html")
    assert "No model reads" not in example.text("models/fct_trips.html")
