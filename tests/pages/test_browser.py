"""The pages in Chromium."""

import functools
import gzip
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from sitegen.site.urls import slug

PHONE = {"width": 390, "height": 844}
HOSTILE = [
    f"models/{slug('index')}.html",
    f"models/{slug('대출_현황')}.html",
    "models/index.html",
    "tags/index.html",
    "owners/index.html",
    "index.html",
    "exposures/fines_report.html",
]
ONE_OF_EACH = {
    "example": [
        "index.html",
        "models/fct_trips.html",
        "metrics/revenue.html",
        "semantic-models/trips.html",
        "erd.html",
        "runs.html",
        "404.html",
    ],
    "library_with_rows": [
        "index.html",
        "models/fines.html",
        "models/stg_members.html",
        "sources/desk.loans.html",
        "exposures/fines_report.html",
        "macros/dollars.html",
        "tests.html",
        "coverage.html",
        "folders/models.html",
        *HOSTILE[:3],
    ],
}


@contextmanager
def reading(browser, base, **options):
    """A page in which nothing may fail, break the CSP or be fetched from outside the site."""
    troubles = []
    with browser.new_context(**options) as context:
        page = context.new_page()
        page.on("pageerror", troubles.append)
        page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
        page.on(
            "request", lambda request: request.url.startswith((base, "data:")) or troubles.append(request.url)
        )
        page.open = lambda path: page.goto(base + path)
        yield page
    assert troubles == []


def from_disk(browser, site, **options):
    return reading(browser, f"{site.folder.as_uri()}/", **options)


def accessibility_faults(browser, site, paths, **options):
    axe = (files("axe_playwright_python") / "axe.min.js").read_text("utf-8")
    found = []
    with from_disk(browser, site, **options) as page:
        for path in paths:
            page.open(path)
            page.evaluate("document.querySelectorAll('main details').forEach((fold) => (fold.open = true))")
            page.evaluate(axe)
            for violation in page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")[
                "violations"
            ]:
                found.append(
                    (
                        path,
                        violation["id"],
                        violation["nodes"][0]["failureSummary"],
                        violation["nodes"][0]["html"],
                    )
                )
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
    return found


@pytest.mark.parametrize("name", ONE_OF_EACH)
@pytest.mark.parametrize(
    "options",
    [{"color_scheme": "light"}, {"color_scheme": "dark", "viewport": PHONE}],
    ids=["light", "dark phone"],
)
def test_axe_finds_nothing_and_nothing_overflows(browser, request, name, options):
    assert accessibility_faults(browser, request.getfixturevalue(name), ONE_OF_EACH[name], **options) == []


def test_markup_in_a_project_stays_text_even_without_the_csp(browser, library):
    with from_disk(browser, library, bypass_csp=True) as page:
        for path in HOSTILE:
            page.open(path)
            assert page.evaluate("window.ran") is None
            assert (
                page.locator(
                    "main :is(script, iframe, form, img, [onerror], [onload], [onmouseover], [style])"
                    ":not(#badge > img[src$='.svg'])"
                ).count()
                == 0
            )
            assert page.locator("a[href^='javascript' i]").count() == 0
        page.open(HOSTILE[0])
        assert '"><script>window.ran=1</script>' in page.inner_text(".facts")
        assert "<img src=x onerror=window.ran=1>" in page.inner_text(".columns")


def test_the_csp_stops_a_script_that_got_into_a_page(browser, library):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto((library.folder / "index.html").as_uri())
        page.evaluate(
            "document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))"
        )
        assert page.evaluate("window.ran") is None


def test_from_a_problem_to_its_sql_on_a_phone_without_javascript(browser, library):
    with from_disk(browser, library, java_script_enabled=False, viewport=PHONE) as page:
        page.open("index.html")
        page.get_by_role("button", name="Menu").click()
        page.get_by_role("link", name="Exposures").click()
        page.get_by_role("link", name="Fines report").click()
        page.get_by_role("link", name="Test unique on loan_id fails").click()
        assert "having count(*) > 1" in " ".join(page.inner_text(":target").split())
        assert "UTC" in page.inner_text(":target summary time")
        assert 'raw_loans"' not in page.inner_text("#code")
        page.get_by_label("Compiled").check()
        assert '"db"."main"."raw_loans"' in page.inner_text("#code")


def test_a_page_works_by_keyboard(browser, example):
    with from_disk(browser, example) as page:
        page.open("models/fct_trips.html")
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        page.keyboard.press("Tab")
        assert page.evaluate("document.activeElement.closest('main') !== null")
        page.get_by_label("Source", exact=True).focus()
        page.keyboard.press("ArrowRight")
        assert page.locator(".compiled").is_visible()
        page.locator(".diagram a", has_text="dim_zones").focus()
        page.keyboard.press("Enter")
        page.wait_for_url("**/models/dim_zones.html")


def test_filtering_and_the_chosen_scheme(browser, example):
    with from_disk(browser, example, color_scheme="light") as page:
        page.open("models/fct_trips.html")
        page.get_by_label("Filter columns").fill("dropoff_zone_id relationships")
        assert page.locator(".columns > tbody > tr:visible > th > a:first-child").all_inner_texts() == [
            "dropoff_zone_id"
        ]
        page.get_by_label("Switch between light and dark").click()
        page.open("tests.html")
        assert page.evaluate("getComputedStyle(document.documentElement).colorScheme") == "dark"
        assert "UTC" not in page.locator("td time").last.inner_text()


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


def test_under_a_sub_path_a_column_links_upstream_and_sql_is_copied(browser, example):
    handler = functools.partial(QuietHandler, directory=example.folder.parent.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        base = f"http://127.0.0.1:{server.server_port}/target/site/"
        try:
            with reading(browser, base, permissions=["clipboard-read", "clipboard-write"]) as page:
                page.open("models/monthly_zone_revenue.html")
                page.locator("#c-revenue").get_by_role("link", name="total_amount").click()
                page.wait_for_url("**/fct_trips.html#c-total_amount")
                page.locator(".source").get_by_role("button", name="Copy").click()
                page.get_by_role("button", name="Copied").wait_for()
                assert (
                    page.evaluate("navigator.clipboard.readText()")
                    == example.node("models/fct_trips")["code"]["source"]
                )
        finally:
            server.shutdown()


def weight_of(browser, site, path):
    """The gzipped bytes of a page and of all that it loads."""
    loaded = []
    with from_disk(browser, site) as page:
        page.on("request", lambda request: loaded.append(request.url))
        page.open(path)
        page.locator(".tree a[aria-current]").wait_for()
    paths = {Path(unquote(urlsplit(url).path)) for url in loaded if url.startswith("file:")}
    return sum(len(gzip.compress(path.read_bytes())) for path in paths)


def test_a_model_page_with_all_that_it_loads_is_light(browser, example):
    assert 10_000 < weight_of(browser, example, "models/fct_trips.html") < 60_000
