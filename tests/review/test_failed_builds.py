"""Who is blamed for a build that fails under `docs generate --base`."""

import shutil

import pytest

from tests.gitsupport import commit
from tests.review.conftest import edit
from tests.review.test_binder import changes_page

RISKY = {
    "models/risky.sql": "{{ config(materialized='table') }}"
    "select cast(note as int) as n from {{ ref('orders') }}",
    "tests/fails.sql": "select 1 from {{ ref('orders') }} where cast(note as int) = 0",
}
HARMLESS = {"models/stg_orders.sql": [" note,", " note, 1 as extra,"]}


@pytest.mark.parametrize("base", ["HEAD", "../site"])
def test_what_fails_on_the_base_too_is_not_blamed_on_a_change(shop, base):
    commit(shop.write(RISKY).root)
    if base != "HEAD":
        shop.run("docs", "generate", "--output", base, code=1)
        shutil.rmtree(shop.root / ".sitegen")
    edit(shop, HARMLESS).run("docs", "generate", "--base", base, code=1)
    page = changes_page(shop)
    assert "extra" in page
    assert not [words for words in ("failed to build", "ended in an error", "may be why") if words in page]
    edit(shop, {"models/risky.sql": ["as n", "+ 1 as n"]}).run("docs", "generate", "--base", base, code=1)
    assert "It fails on the base too" in changes_page(shop)


def test_a_failure_is_breaking_only_once_the_base_was_seen_to_work(shop):
    commit(edit(shop.write(RISKY), {"seeds/raw_orders.csv": [",a", ",5"]}).root)
    edit(shop, {"seeds/raw_orders.csv": [",5", ",a"]})
    shop.run("docs", "generate", "--build", "--base", "HEAD")
    assert "ended in an error" in changes_page(shop) and "shown to work" not in changes_page(shop)
    shop.run("docs", "generate", "--no-build", "--base", "HEAD")
    assert "could not be shown to work" in changes_page(shop)
