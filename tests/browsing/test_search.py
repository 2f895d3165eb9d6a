import pytest
from playwright.sync_api import expect

from tests.browsing.support import PHONE

BEST_RESULTS = {
    "orders": "orders",
    "ORDERS": "orders",
    "stg_pay": "stg_payments",
    "stg orders": "stg_orders",
    "raw.payments": "raw.payments",
    "dollars": "dollars",
    "board": "board_report",
    # columns
    "total": "total in orders",
    "stg_payments.order_id": "order_id in stg_payments",
    "order id stg_payments": "order_id in stg_payments",
    # descriptions and tags
    "brought in": "revenue",
    "paid order": "orders",
    "certified": "orders",
    "money": "total in orders",
    "cafe": "total in orders",
    # a letter swapped, left out, added and changed
    "reveune": "revenue",
    "stg_paymnts": "stg_payments",
    "regionns": "regions",
    "certifyed": "orders",
    # Korean and Japanese in mid-sentence, half typed, mistyped, and in other kana
    "주문": "status in stg_orders",
    "현재 상태": "status in stg_orders",
    "상ㅌ": "status in stg_orders",
    "결재가": "status in stg_orders",
    "毎時": "stg_payments",
    "サービス": "stg_payments",
    "ｻｰﾋﾞｽ": "stg_payments",
    "さーびす": "stg_payments",
    "__proto__": "__proto__ in notes",
}


def test_the_best_result_comes_first(visit, shop):
    site = visit(shop)
    assert {query: next(iter(site.search(query)), None) for query in BEST_RESULTS} == BEST_RESULTS


@pytest.mark.parametrize("query", ["zzzzzz", "secret", "margins", "glossary", "(.*[", "..."])
def test_says_when_nothing_matches(visit, shop, query):
    site = visit(shop)
    assert site.search(query) == []
    expect(site.page.get_by_role("dialog")).to_contain_text(f"Nothing matches “{query}”")


def test_a_models_name_does_not_bring_all_its_columns(visit, shop):
    assert visit(shop).search("stg_customers") == ["stg_customers"]


def test_marks_the_match_as_it_is_written(visit, shop):
    site = visit(shop)
    for query, marked in {
        "さーびす": "サービス",
        "cafe": "café",
        "주문": "주문",
        "reveune": "revenue",
    }.items():
        site.search(query)
        expect(site.results.first.locator("mark").first).to_have_text(marked)


def test_the_keyboard_alone_opens_the_column_itself(visit, shop):
    site = visit(shop, "models/stg_orders.html")
    site.page.keyboard.press("/")
    site.page.keyboard.type("order_id")  # straight away, while search is still loading
    expect(site.results).to_have_count(9)
    wanted = site.results.nth(1).get_attribute("href")
    for key in ("ArrowDown", "ArrowDown", "ArrowUp", "Enter"):
        site.page.keyboard.press(key)
    expect(site.page.locator(":target")).to_contain_text("order_id")
    assert site.page.url == site.base + wanted.removeprefix("../")
    expect(site.page.get_by_role("dialog")).to_be_hidden()


def test_enter_is_left_to_an_input_method_that_is_composing(visit, shop):
    site = visit(shop)
    site.search("주문")
    site.page.get_by_role("combobox").dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    expect(site.page.get_by_role("dialog")).to_be_visible()


def test_a_slash_in_a_field_is_only_a_slash(visit, shop):
    site = visit(shop, "lineage.html")
    site.page.get_by_label("--select").press_sequentially("models/marts")
    expect(site.page.get_by_label("--select")).to_have_value("models/marts")


def test_narrows_by_type(visit, shop):
    site = visit(shop)
    site.search("order")
    site.page.get_by_role("dialog").get_by_role("button", name="source 1").click()
    expect(site.results.locator(".result-name")).to_have_text(["raw.orders"])


def test_more_results_come_as_the_list_is_scrolled(visit, crowd):
    site = visit(crowd)
    first = site.search("kid")
    expect(site.page.get_by_role("dialog")).to_contain_text("500 results")
    site.results.last.scroll_into_view_if_needed()
    expect(site.results.nth(len(first))).to_be_attached()


def test_markup_stays_text_and_an_odd_column_still_opens(visit, shop):
    site = visit(shop)
    assert len(site.search("onerror")) == 2
    expect(site.page.locator(".search img")).to_have_count(0)
    expect(site.results.filter(has_text="Beware")).to_contain_text("</script><img src=x onerror=alert(3)>")
    site.results.filter(has_text="alert(2)").click()
    expect(site.page.locator(":target")).to_contain_text("<img src=x onerror=alert(2)> '&\"#")


def test_works_by_touch_on_a_phone(visit, shop):
    site = visit(shop, **PHONE)
    site.page.get_by_role("button", name="Search").tap()
    site.search("revenue")
    box = site.page.get_by_role("dialog").bounding_box()
    assert 0 <= box["x"] <= box["x"] + box["width"] <= 390
    site.results.first.tap()
    expect(site.page).to_have_url(f"{site.base}models/revenue.html")


def test_is_not_offered_without_javascript(visit, shop):
    site = visit(shop, java_script_enabled=False)
    assert not site.page.locator(".search-button").is_visible()
