"""What was seen of a source says nothing of the table that it points to next."""

import shutil

import pytest

from tests.review.conftest import edit
from tests.review.test_diff import changes, compared

MOVES = {
    "table": ["identifier: raw_events", "identifier: other"],
    "schema": ["schema: main", "schema: other"],
    "database": ["schema: main", "schema: main\n    database: other"],
}


@pytest.mark.parametrize("move", MOVES)
def test_the_columns_of_its_old_table_are_not_used(shop, site_base, move):
    shutil.copytree(site_base.parent, shop.root / "target")
    edit(shop, {"models/shop.yml": ["raw_events}", "raw_events, columns: [{name: fresh}]}"]})
    assert "events.fresh is documented" in shop.run("docs", "check", code=1).output
    edit(shop, {"models/shop.yml": MOVES[move], "models/ones.sql": ["one = 1", "one = fresh"]})
    shop.run("docs", "check")
    for base in ("HEAD", site_base):
        found = changes(compared(shop, base))
        assert not [each for each in found if each.startswith("breaking")], found
        assert [each for each in found if each.endswith(" app.events")], found
