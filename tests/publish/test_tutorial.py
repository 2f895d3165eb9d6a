"""Follows docs/tutorial.md: runs its `console` blocks, applies its `diff` blocks, and plays GitHub."""

import re
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from tests.gitsupport import GIT_ENV, git
from tests.pages.support import Site
from tests.publish.static_host import static_host
from tests.publish.workflows import run_publishing_job, run_step, step, workflows
from tests.support import REPOSITORY

pytestmark = pytest.mark.slow

TUTORIAL = (REPOSITORY / "docs/tutorial.md").read_text("utf-8")
ADDRESS = "https://github.com/acme/analytics.git"
TOOLS = {"sitegen": f'exec "{sys.executable}" -m sitegen "$@"'}


class GitHub:
    """A bare repository, its workflows and its Pages site."""

    def __init__(self, folder, pages_url):
        self.folder, self.pages_url = folder, pages_url
        self.remote, self.site = folder / "remote.git", Site(folder / "pages/analytics")
        self.reviews = []  # for each push of another branch: its steps' exit codes, and the report
        git(folder, "init", "--quiet", "--bare", "--initial-branch=main", self.remote)

    def pushed(self, branch):
        runner = Path(tempfile.mkdtemp(dir=self.folder))
        git(runner, "clone", "--quiet", self.remote, "checkout")
        if branch == "main":
            self._publish(runner / "checkout", runner / "temp")
        else:
            git(runner / "checkout", "merge", "--no-ff", "--message=Merge", f"origin/{branch}")
            self._review(runner / "checkout", runner)

    def _publish(self, checkout, temp):
        built, outputs, log = run_publishing_job(checkout, temp, f"{self.pages_url}/analytics", TOOLS)
        assert built and not outputs, log
        shutil.rmtree(self.site.folder, ignore_errors=True)
        shutil.move(built, self.site.folder)

    def _review(self, checkout, temp):
        workflow, env = workflows(checkout)["sitegen-review"], {"RUNNER_TEMP": str(temp)}
        names = ("Compare with the base", "Check the documentation")
        codes = [run_step(step(workflow, name), checkout, TOOLS, env).returncode for name in names]
        self.reviews.append((codes, (temp / "report.md").read_text("utf-8")))


def apply_diff(block, folder):
    for name, old, new in re.findall(r"^--- (.+)\n-(.*\n)\+(.*\n)", block, re.M):
        text = (folder / name).read_text("utf-8")
        assert text.count(old) == 1, name
        (folder / name).write_text(text.replace(old, new), "utf-8")


def test_the_tutorial(tmp_path):
    (tmp_path / "pages").mkdir()
    with static_host(tmp_path / "pages") as host:
        github, here = GitHub(tmp_path, host.url), tmp_path
        for language, block in re.findall(r"^```(\w+)\n(.*?)^```", TUTORIAL, re.M | re.S):
            if language == "diff":
                apply_diff(block, here)
            for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.M):
                if command.startswith("cd "):
                    here /= command.removeprefix("cd ")
                    continue
                script = {"run": command.replace(ADDRESS, str(github.remote)), "working-directory": here}
                done = run_step(script, tmp_path, TOOLS, GIT_ENV)
                printed = (done.stdout + done.stderr).splitlines()
                assert done.returncode == 0 and set(shown.splitlines()) <= set(printed), (command, printed)
                if command.startswith("git push"):
                    github.pushed(git(here, "branch", "--show-current"))

    (broken, comment), (mended, next_comment) = github.reviews
    assert (broken, mended) == ([1, 1], [0, 0])
    assert "1 breaking" in comment and "breaking" not in next_comment
    assert github.site.test("models/stg_orders", "unique")["outcome"]["timeline"]["results"] == 2
    news = (github.site.folder / "index.html").read_text("utf-8").partition("Since the last run")[2]
    assert "order_status" in news
