"""The publishing workflow's own commands, in a fresh clone on each of several days, against PostgreSQL.

libfaketime sets the day for sitegen, for dbt, and for the server, whose clock a freshness check reads.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.gitsupport import commit, git
from tests.pages.support import Site
from tests.parts import require
from tests.publish.static_host import static_host
from tests.publish.workflows import SOURCE, run_publishing_job
from tests.warehouses import servers
from tests.warehouses.targets import TABLE, WarehouseProject, postgres_target

FILES = {
    ".gitignore": "target*/\nlogs/\n",
    "models/orders.sql": TABLE + "select id, status from {{ source('raw', 'raw_orders') }}",
    "models/payments.sql": TABLE + "select 100 / parts as amount from {{ source('raw', 'raw_payments') }}",
    "models/shop.yml": """
        sources:
          - name: raw
            schema: "{{ target.schema }}"
            config: {loaded_at_field: loaded_at, freshness: {error_after: {count: 30, period: hour}}}
            tables: [{name: raw_orders}, {name: raw_payments}]
        models:
          - name: orders
            columns: [{name: id, data_tests: [unique]}, {name: status, data_tests: [not_null]}]
          - name: payments
            columns: [{name: amount, data_tests: [not_null]}]
        exposures:
          - {name: sales, type: dashboard, owner: {name: Sales}, depends_on: ["ref('orders')"]}
        """,
}


def morning(day):
    return datetime(2026, 3, 1, 6, 17, tzinfo=UTC) + timedelta(days=day - 1)


def day_of(at):
    return at and round((at - morning(1).timestamp()) / 86_400) + 1


class Team:
    """A repository, its warehouse and its Pages site."""

    def __init__(self, folder, project, host, clock, env):
        self.folder, self.project, self.host, self._clock, self.env = folder, project, host, clock, env
        self.site = Site(folder / "pages/shop")
        self.tools = {"sitegen": f'exec "{sys.executable}" -m sitegen "$@"'}
        project.write(FILES).rows(
            "create schema @; create table @.raw_orders (id int, status text, loaded_at timestamptz);"
            "create table @.raw_payments (parts int, loaded_at timestamptz)"
        )

    def init(self, *flags):
        commit(self.project.root)
        self.project.run("init", "--github", "--install-from", SOURCE, *flags)
        commit(self.project.root)

    def load(self, day, orders=1400, duplicate=False, blank=False, parts=1, payments_arrive=True):
        self._clock.write_text(f"{morning(day).timestamp() - time.time():+.0f}\n")
        self.project.rows(
            f"truncate @.raw_orders; insert into @.raw_orders select"
            f" case when n = 2 and {duplicate} then 1 else n end,"
            f" case when n > 1 or not {blank} then 'paid' end, now() from generate_series(1, {orders}) n"
        )
        if payments_arrive:
            self.project.rows(f"truncate @.raw_payments; insert into @.raw_payments values ({parts}, now())")

    def run_workflow(self, deploys=True):
        """Gives the job's outputs and log."""
        runner = Path(tempfile.mkdtemp(dir=self.folder))
        git(runner, "clone", "--quiet", "--depth=1", self.project.root.as_uri(), "shop")
        built, outputs, log = run_publishing_job(
            runner / "shop", runner / "temp", f"{self.host.url}/shop", self.tools, self.env
        )
        assert bool(built) == deploys and "Traceback" not in log, log
        if built:
            shutil.rmtree(self.site.folder, ignore_errors=True)
            shutil.move(built, self.site.folder)
        return outputs, log

    def since(self, node):
        return day_of(self.site.node(node)["health"]["since"])

    def feed(self):
        entries = ElementTree.parse(self.site.folder / "feed.xml").findall("{*}entry")
        days = (day_of(datetime.fromisoformat(each.findtext("{*}updated")).timestamp()) for each in entries)
        return [(day, each.findtext("{*}title")) for day, each in zip(days, entries, strict=True)]


@pytest.fixture
def team(tmp_path):
    require("faketime", shutil.which("faketime"))
    library = subprocess.check_output(["faketime", "-m", "-f", "+0", "printenv", "LD_PRELOAD"], text=True)
    with tempfile.NamedTemporaryFile(prefix="sitegen-clock-") as file:
        clock = Path(file.name)
        clock.write_text("+0\n")
        clock.chmod(0o644)  # the server may run as another user
        env = {"LD_PRELOAD": library.strip(), "FAKETIME_TIMESTAMP_FILE": file.name}
        env |= {"DONT_FAKE_MONOTONIC": "1", "NO_FAKE_STAT": "1"}
        (tmp_path / "pages").mkdir()
        with (
            servers.postgres(env=os.environ | env | {"FAKETIME_NO_CACHE": "1"}) as port,
            static_host(tmp_path / "pages") as host,
        ):
            yield Team(tmp_path, WarehouseProject(tmp_path / "shop", postgres_target(port)), host, clock, env)


def check_pages(page, root):
    def text(selector):
        return " ".join(page.locator(selector).inner_text().split())

    page.goto(root)
    failure = text("#problems li >> nth=0")
    assert re.search("unique on id fails.*Since 2026-03-06.*Last good 2026-03-05", failure)
    late = text("#problems li >> nth=1")
    assert re.search("Stale raw.raw_payments.*Since 2026-03-08.*Last good 2026-03-07", late)
    assert re.search("Compared with 2026-03-09.*Notice orders Rows fell from 1,400 to 80", text("#news"))
    assert "Passing orders not_null on status Flaky" in text("main")
    page.goto(root + "exposures/sales.html")
    assert "1 problem upstream, since 2026-03-06" in text("main")
    assert f"{root}exposures/sales.svg" in text("main")


def test_ten_days_on_a_server_that_is_only_read(team, browser):
    team.project.rows(
        f"create role reader login password '{servers.PASSWORD}'; grant pg_read_all_data to reader;"
        "alter role reader set default_transaction_read_only = on"
    )
    team.project.configure(user="reader")
    team.init()
    team.project.configure(user="admin")  # not committed: the team's own job builds the tables
    for day in range(1, 11):
        orders = 80 if day == 10 else 1400
        team.load(day, orders, duplicate=day >= 6, blank=day in (2, 4, 7), payments_arrive=day <= 6)
        team.project.run("run", env=team.env)
        assert team.run_workflow()[0] == ""

    unique, not_null = (team.site.test("models/orders", kind)["outcome"] for kind in ("unique", "not_null"))
    assert (team.since("models/orders"), day_of(unique["last_good"]), unique["flaky"]) == (6, 5, False)
    assert (not_null["status"], not_null["flaky"]) == ("pass", True)
    assert (team.since("sources/raw.raw_payments"), team.since("sources/raw.raw_orders")) == (8, None)
    assert team.site.node("models/orders")["charts"]["rows"]["values"] == [1400] * 9 + [80]
    flaky = [(8, "Test passes again"), (7, "Test fails"), (5, "Test passes again"), (4, "Test fails")]
    assert [each for each in team.feed() if "not_null" not in each[1]] == [
        (8, "Source is stale: raw.raw_payments"),
        (6, "Test fails: unique on id in orders"),
    ]
    assert [(day, title.partition(":")[0]) for day, title in team.feed() if "not_null" in title][:4] == flaky

    for has_scripts in (True, False):
        with browser.new_context(java_script_enabled=has_scripts, timezone_id="UTC") as context:
            if has_scripts:
                context.clock.set_fixed_time(morning(10) + timedelta(hours=2))
            check_pages(context.new_page(), f"{team.host.url}/shop/")

    # After a month without runs, the history goes on, and a run that cannot read it deploys nothing.
    team.load(45, duplicate=True)
    team.project.run("run", env=team.env)
    team.host.answers = {"*": (403, {}, b"")}
    assert "HTTP 403" in team.run_workflow(deploys=False)[1]
    team.host.answers = {}
    team.run_workflow()
    assert (team.since("models/orders"), team.since("sources/raw.raw_payments")) == (6, None)


def test_a_team_that_runs_dbt_loses_no_results_and_publishes_its_failures(team, dbt):
    team.tools["dbt"] = f'exec "{dbt[0]}" "$@"'
    team.init("--dbt")
    team.load(1, duplicate=True)
    outputs, log = team.run_workflow()
    assert "failed=true" in outputs and "is missing" not in log
    payments = team.site.node("models/payments")
    assert (payments["health"]["status"], payments["build"]["status"]) == ("pass", "pass")
    assert team.site.node("sources/raw.raw_payments")["health"]["status"] == "pass"

    team.load(2, parts=0)
    team.load(4, duplicate=True, payments_arrive=False)
    assert "failed=true" in team.run_workflow()[0]
    assert (team.since("models/orders"), team.since("models/payments")) == (1, 4)
    assert team.site.column("models/orders", "id")["type"] == "integer"
    assert team.feed() == [
        (4, "Build fails: payments"),
        (4, "Source is stale: raw.raw_payments"),
        (1, "Test fails: unique on id in orders"),
    ]
