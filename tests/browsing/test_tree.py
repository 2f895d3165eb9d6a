import gzip
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from playwright.sync_api import expect


def folder(site, name):
    return site.tree.locator(f'summary[title="{name}"]')


def current(site):
    return site.tree.locator("[aria-current=page]")


def test_opens_at_the_current_page(visit, shop):
    site = visit(shop, "models/revenue.html")
    expect(current(site)).to_have_text("revenue")
    expect(site.tree.locator("[open] > summary .tree-label")).to_have_text(["models", "marts", "finance"])


def test_leaves_out_hidden_nodes_and_flags_trouble(visit, shop):
    site = visit(shop, "models/orders.html")
    expect(folder(site, "staging")).to_contain_text("Failing")
    expect(folder(site, "marts")).not_to_contain_text("Failing")
    expect(site.tree).not_to_contain_text("margins")


def test_arranges_by_schema(visit, shop):
    site = visit(shop, "sources/raw.orders.html")
    site.tree.get_by_label("Database").check()
    expect(site.tree.locator("summary .tree-label")).to_have_text(["main", "raw"])
    expect(current(site)).to_be_visible()
    site.page.reload()
    expect(site.tree.get_by_label("Database")).to_be_checked()


def test_keeps_its_place_from_page_to_page(visit, crowd):
    site = visit(crowd, "models/kid_301.html")
    expect(current(site)).to_be_in_viewport()
    folder(site, "core").click()
    expect(site.tree.get_by_role("link", name="hub")).to_be_visible()
    link = site.tree.get_by_role("link", name="kid_271")
    link.scroll_into_view_if_needed()
    before = link.bounding_box()["y"]
    link.click()
    expect(current(site)).to_have_text("kid_271")
    assert current(site).bounding_box()["y"] == before
    expect(site.tree.get_by_role("link", name="hub")).to_be_attached()


def test_follows_the_arrow_keys(visit, shop):
    site = visit(shop)
    folder(site, "seeds").focus()
    site.page.keyboard.press("ArrowRight")
    expect(site.tree.get_by_role("link", name="regions")).to_be_visible()
    site.page.keyboard.press("ArrowDown")
    site.page.keyboard.press("Enter")
    expect(site.page).to_have_url(f"{site.base}seeds/regions.html")


def test_a_page_stays_light_in_a_big_project(visit, shop, crowd):
    def weight(project, path):
        site = visit(project, path)
        expect(current(site)).to_be_attached()
        files = {Path(url2pathname(urlsplit(url).path)) for url in site.requests}
        return sum(len(gzip.compress(file.read_bytes())) for file in files)

    small, big = weight(shop, "models/revenue.html"), weight(crowd, "models/kid_301.html")
    assert big < min(small + 10_000, 60_000)
