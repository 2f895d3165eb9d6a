"""Whole sites and reports in other languages."""

import json
import re
from xml.etree import ElementTree

import openpyxl
import pytest

from tests.language.conftest import REVIEW
from tests.language.support import PAGES, PSEUDO, VIEWS, pseudo, stray_english
from tests.pages.test_browser import PHONE, accessibility_faults, from_disk, weight_of

# All that a reader sees or hears, but for code.
READ = """() => {
  const page = document.documentElement.cloneNode(true);
  const code = "script, style, pre, code, kbd, datalist, .node-formula, .sql-diff table";
  for (const row of page.querySelectorAll(":has(> .node-formula)")) row.removeAttribute("title");
  for (const element of page.querySelectorAll(code)) element.remove();
  for (const element of page.querySelectorAll("noscript")) element.outerHTML = element.textContent;
  const texts = [], walker = document.createTreeWalker(page, NodeFilter.SHOW_TEXT);
  for (const place of page.querySelectorAll("wbr, mark")) place.replaceWith(place.textContent);
  page.normalize();
  while (walker.nextNode()) texts.push(walker.currentNode.data);
  for (const name of ["title", "aria-label", "placeholder", "alt", "data-label"])
    for (const element of page.querySelectorAll(`[${name}]`)) texts.push(element.getAttribute(name));
  return texts;
}"""


def strays(texts):
    return {text.strip() for text in texts if stray_english(text)}


def settle(page):
    page.wait_for_selector(".explorer[aria-busy=false]")


def test_no_page_has_stray_english(browser, site_in):
    site, found = site_in(PSEUDO), set()
    with from_disk(browser, site) as page:
        for path in site.pages():
            page.open(path)
            assert page.get_attribute("html", "lang") == PSEUDO
            found |= strays(page.evaluate(READ))
    assert found == set()


def test_no_script_writes_stray_english(browser, site_in):
    found = set()
    with from_disk(browser, site_in(PSEUDO)) as page:
        page.clock.set_fixed_time("2099-01-01")  # by when every label has aged
        for view in VIEWS:
            page.open("tests.html")
            page.open(view)
            settle(page)
            found |= strays(page.evaluate(READ))
        for path in ("index.html", "exposures/sales_board.html", "models/fct_sales.html"):
            page.open(path)
            found |= strays(page.evaluate(READ))
        page.locator(".tree a[aria-current]").wait_for()
        page.keyboard.press("Control+k")
        for query in ("", "sales", "shop_id", "재무팀", "없는말"):
            page.fill("dialog input", query)
            page.wait_for_selector("#search-results[aria-busy=false]", state="attached")
            found |= strays(page.evaluate(READ))
        page.open("tests.html")
        page.fill(".filter", "없는말")
        page.locator(".no-match").wait_for()
        found |= strays(page.evaluate(READ))
    assert found == set()


def test_no_feed_or_badge_has_stray_english(site_in):
    files = site_in(PSEUDO).files()
    texts = [
        element.text
        for name in files
        if re.fullmatch(r".*\.xml|exposures/.*\.svg", name)
        for element in ElementTree.fromstring(files[name]).iter()
        if element.tag.endswith(("}title", "}content", "}text"))
    ]
    assert len(texts) > 10
    assert strays(texts) == set()
    assert b'xml:lang="ru"' in files["feed.xml"]


def test_the_dictionary_has_no_stray_english(site_in):
    site = site_in(PSEUDO)
    book = openpyxl.load_workbook(site.folder / "dictionary.xlsx")
    shown = [text for sheet in book for row in sheet.values for text in row[:-2] if text]  # two are hidden
    assert pseudo("Personal data") in shown
    assert strays([*book.sheetnames, *shown]) == set()
    assert site.html("dictionary.csv").startswith(f'\ufeff"{pseudo("Table")}"')


def test_a_translated_dictionary_is_read_back_under_another_language(teahouse, site_in, tmp_path):
    typed = site_in("ja").html("dictionary.csv").replace("판매 번호", "販売番号")
    (tmp_path / "typed.csv").write_text(typed, "utf-8")
    teahouse.write({"sitegen.yml": "language: ko"})
    assert (
        "販売番号" in teahouse.run("docs", "scaffold", "--from", tmp_path / "typed.csv", "--overwrite").stdout
    )


def test_a_pull_requests_annotations_are_translated_and_the_terminals_are_not(teahouse):
    teahouse.write({"sitegen.yml": "language: ko"})
    output = teahouse.run("docs", "check", env={"GITHUB_ACTIONS": "true"}, code=1).stdout
    assert re.search("^::error .*::fct_sales.long_gone 컬럼이 YAML에는 있지만", output, re.M)
    assert "fct_sales.long_gone is documented, but there is no such column." in output


def test_a_pull_requests_report_is_translated_and_the_terminals_is_not(teahouse):
    teahouse.write({"sitegen.yml": f"language: {PSEUDO}\ntheme: our_theme"})
    report = teahouse.run("docs", "diff", *REVIEW, "--format", "markdown").stdout
    assert f"`fct_sales.gross_price` {pseudo('has a new formula')}" in report
    assert pseudo("Rows are matched by") in report or pseudo("It has no key") in report
    assert strays(re.sub("`.*?`|<.*?>", "", report).splitlines()) == set()
    for form in ("text", "json"):
        assert "has a new formula" in teahouse.run("docs", "diff", "--base", "HEAD", "--format", form).stdout


def test_a_japanese_report_reads_as_sentences(teahouse):
    teahouse.write({"sitegen.yml": "language: ja"})
    report = teahouse.run("docs", "diff", "--base", "HEAD", "--format", "markdown").stdout
    assert "`best_days` は完全には追跡できていません" in report
    assert not re.search("`[^` ]*[、。（）][^` ]*`", re.sub("`、`", "", report))


def test_plurals_numbers_and_dates_follow_the_language(site_in):
    russian, korean, japanese = (site_in(code).text("models/fct_sales.html") for code in (PSEUDO, "ko", "ja"))
    assert f"2 {pseudo('repeated values')}²" in russian
    assert "1\N{NO-BREAK SPACE}499" in site_in(PSEUDO).html("models/fct_sales.html")
    assert "중복된 값 2개" in korean
    assert re.search(r"\d{4}년 \d+월 \d+일 \d\d:\d\d UTC", korean)
    assert re.search(r"\d{4}年\d+月\d+日 \d\d:\d\d UTC", japanese)


def test_files_for_programs_stay_english(site_in):
    files = site_in(PSEUDO).files()
    for_programs = [name for name in files if name.endswith(".json") or name == "llms.txt"]
    assert [name for name in for_programs if re.search("[а-я]", files[name].decode())] == []
    problems = json.loads(files["models/fct_sales.json"])["node"]["health"]["problems"]
    assert problems[0]["summary"] == "Test not_null on sale_id fails"


def test_no_words_linger_from_the_site_before(site_in):
    for language in ("ko", "ja", "en"):
        site_in(PSEUDO)
        site = site_in(language)
        texts = [
            text.decode() for name, text in site.files().items() if name.endswith((".html", ".js", ".xml"))
        ]
        assert not any(re.search("[а-я]{3}", text) for text in texts)
        assert bool(site.holding("본문으로 건너뛰기")) == (language == "ko")


@pytest.mark.parametrize(("language", "word_break"), [("ko", "keep-all"), ("ja", "auto-phrase")])
def test_lines_break_as_the_language_wants(browser, site_in, language, word_break):
    style = "element => [getComputedStyle(element).wordBreak, getComputedStyle(element).lineBreak]"
    with from_disk(browser, site_in(language)) as page:
        page.open("models/stg_sales.html")
        assert page.locator(".as-of").evaluate(style) == [word_break, "strict"]
        assert page.locator(".prose:lang(ja)").first.evaluate(style) == ["normal", "strict"]


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "ko", "ja"])
@pytest.mark.parametrize(
    "options", [{}, {"color_scheme": "dark", "viewport": PHONE}], ids=["desktop", "phone"]
)
def test_axe_finds_nothing_and_nothing_overflows(browser, site_in, language, options):
    assert accessibility_faults(browser, site_in(language), [*PAGES, *VIEWS[1:3]], **options) == []


@pytest.mark.parametrize("language", ["en", "ko", "ja"])
def test_a_model_page_keeps_to_its_budget(browser, site_in, language):
    assert 10_000 < weight_of(browser, site_in(language), "models/fct_sales.html") < 60_000
