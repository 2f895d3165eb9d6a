import os
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from tests.parts import IS_QUICK, require, summary_of_skips
from tests.quick import quick_sample
from tests.support import PROFILES, PROJECT_FILE, REPOSITORY, Project

# A shell makes a background job ignore Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # likewise under nohup

# The tests start thousands of commands, and each would compile sitegen's source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    if IS_QUICK:
        items[:] = quick_sample(items)


def pytest_terminal_summary(terminalreporter):
    reasons = [
        each.longrepr[2].removeprefix("Skipped: ") for each in terminalreporter.stats.get("skipped", [])
    ]
    for line in summary_of_skips(reasons):
        terminalreporter.write_line(line, yellow=True)


@pytest.fixture
def project(tmp_path):
    """An empty project called `shop`, on the DuckDB file `db.duckdb`."""
    return Project(tmp_path / "shop").write({"dbt_project.yml": PROJECT_FILE, "profiles.yml": PROFILES})


@pytest.fixture(scope="session")
def dbt():
    """The dbt-core command that serves as the oracle."""
    path = Path(os.environ.get("SITEGEN_TEST_DBT") or REPOSITORY / ".venv-dbt/bin/dbt")
    require("dbt-core", path.exists())
    return (str(path),)


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    require("Chromium", path)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        yield chromium
        chromium.close()
