"""Publish; break something on a branch; see it in review; fix it; publish again."""

import json

from sitegen.site.urls import column_anchor
from tests.gitsupport import GIT_ENV, commit, git
from tests.review.conftest import edit
from tests.support import Project


def test_from_one_publish_to_the_next(shop, tmp_path, browser):
    remote = tmp_path / "remote.git"
    git(tmp_path, "init", "--quiet", "--bare", "--initial-branch=main", remote)
    git(shop.root, "remote", "add", "origin", remote)
    git(shop.root, "push", "--quiet", "origin", "main")
    shop.run("docs", "generate")
    shop.run("docs", "publish", env=GIT_ENV)
    assert f'id="{column_anchor("status")}"' in git(remote, "show", "gh-pages:models/stg_orders.html")

    git(shop.root, "switch", "--quiet", "--create", "drop-status")
    commit(edit(shop, {"models/stg_orders.sql": [" status,", ""]}).root)
    git(shop.root, "push", "--quiet", "origin", "drop-status")
    git(tmp_path, "clone", "--quiet", "--branch=drop-status", remote, "ci")
    for base in ("origin/main", "origin/gh-pages"):
        review = ("docs", "diff", "--base", base, "--format", "markdown", "--fail-on", "breaking")
        report = Project(tmp_path / "ci").run(*review, code=1).stdout
        assert (
            "- `stg_orders.status` was removed (binder)\n  - Breaks: `revenue` (filters on `orders.status`)"
            in report
        )
        assert (
            "  - Exposures: `board`\n  - Owners: `Finance`, `Leadership <leadership@example.com>`" in report
        )

    shop.run("docs", "generate", "--base", "main", code=1)
    page = browser.new_page()
    page.goto((shop.root / "target/site/index.html").as_uri())
    page.get_by_role("link", name="Changes", exact=True).click()
    page.wait_for_url("**/changes.html")
    assert "status" in page.locator(".line-removed").inner_text()
    assert "status" not in page.locator(".line-added").inner_text()
    page.locator(".change").get_by_role("link", name="revenue").click()
    assert "breaking" in page.locator("svg", has_text="orders").first.text_content()
    page.close()

    commit(edit(shop, {"models/revenue.sql": ["status = 'paid' and ", ""]}).root)
    fixed = shop.run("docs", "diff", "--base", "main", "--format", "json", "--fail-on", "breaking").stdout
    assert json.loads(fixed)["counts"] == {"breaking": 0, "values": 1, "unknown": 0, "safe": 1}
    git(shop.root, "switch", "--quiet", "main")
    git(shop.root, "merge", "--quiet", "drop-status")
    shop.run("docs", "generate")
    shop.run("docs", "publish", env=GIT_ENV)
    assert f'id="{column_anchor("status")}"' not in git(remote, "show", "gh-pages:models/stg_orders.html")
    assert git(remote, "rev-list", "--count", "gh-pages") == "2"
    assert "No changes since" in shop.run("docs", "diff", "--base", "gh-pages").stdout
    assert git(shop.root, "status", "--porcelain") == ""
