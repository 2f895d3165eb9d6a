"""A walk through the site in Firefox. All other browser tests use Chromium."""

import shutil

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.parts import require


@pytest.fixture(scope="module")
def firefox():
    program = require("Firefox", shutil.which("firefox-esr") or shutil.which("firefox"))
    driver = require("geckodriver", shutil.which("geckodriver"))
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    options.set_preference("network.dns.disabled", True)  # so that Firefox calls no host of its own
    options.set_preference("ui.prefersReducedMotion", 1)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        browser.set_window_size(1440, 900)
        yield browser


def shown(browser, selector, text=""):
    """Waits for a visible element that has the text."""

    def find(_):
        elements = browser.find_elements(By.CSS_SELECTOR, selector)
        return next((each for each in elements if each.is_displayed() and text in each.text), None)

    return WebDriverWait(browser, 60, 0.1, [StaleElementReferenceException]).until(
        find, f"{selector}: {text}"
    )


@pytest.mark.parametrize("is_served", [False, True], ids=["from disk", "served"])
def test_from_search_to_a_page_and_its_lineage(firefox, shop, served_shop, is_served):
    base = served_shop if is_served else f"{(shop.root / 'target/site').as_uri()}/"
    firefox.get(f"{base}index.html")
    shown(firefox, ".problems", "unique on name")
    shown(firefox, ".search-button").click()
    shown(firefox, ".search input").send_keys("순매출은", Keys.ENTER)
    shown(firefox, ":target", "일별 매출")
    shown(firefox, ".tree [aria-current]", "revenue")

    before = shown(firefox, "body").value_of_css_property("background-color")
    shown(firefox, ".scheme-button").click()
    assert shown(firefox, "body").value_of_css_property("background-color") != before

    shown(firefox, ".reports a", "Lineage").click()
    shown(firefox, ".node-head", "Board pack").click()
    shown(firefox, ".panel-actions button", "Neighbours").click()
    shown(firefox, ".around", "Board pack")
    shown(firefox, ".finder input").send_keys("orders.total", Keys.ENTER)
    shown(firefox, ".node-formula", "cents / 100")
    shown(firefox, ".explorer-panel", "Columns made from it")
    assert shown(firefox, ".strand.value").size["width"] > 20
