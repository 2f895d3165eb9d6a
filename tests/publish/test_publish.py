import os

import pytest

from sitegen.site.output import LEDGER
from sitegen.site.publishing import pages_address
from tests.gitsupport import GIT_ENV, commit, contents, git
from tests.support import Project

NO_IDENTITY = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "EMAIL": ""}


@pytest.fixture
def remote(project, tmp_path):
    git(tmp_path, "init", "--quiet", "--bare", "--initial-branch=main", "remote.git")
    commit(project.write({".gitignore": "target/\n*.html\n"}).root)
    git(project.root, "remote", "add", "origin", tmp_path / "remote.git")
    git(project.root, "push", "--quiet", "origin", "main")
    return tmp_path / "remote.git"


def publish(project, pages, *args, code=0, env=GIT_ENV):
    """Publishes a stand-in for a generated site that holds `pages`."""
    for path in contents(project.root / "target/site"):
        path.unlink()
    project.write({f"target/site/{name}": text for name, text in (pages | {LEDGER: ""}).items()})
    return project.run("docs", "publish", *args, code=code, env=env).output


def on_branch(repository):
    names = git(repository, "ls-tree", "-rz", "--name-only", "gh-pages").split("\0")[:-1]
    return {name: git(repository, "show", f"gh-pages:{name}") for name in names if LEDGER not in name}


def clone(remote, name, *args):
    git(remote.parent, "clone", "--quiet", *args, remote.as_uri(), name)
    return Project(remote.parent / name)


def test_the_site_goes_up_and_the_working_tree_is_untouched(project, remote):
    project.write({"staged.sql": "select 1", "unstaged.sql": "select 2"})
    git(project.root, "add", "staged.sql")
    status = git(project.root, "status", "--porcelain", "--branch")
    pages = {"index.html": "home", "models/_주문 표.html": "orders"}
    output = publish(project, pages, env=NO_IDENTITY)
    assert on_branch(remote) == pages | {".nojekyll": ""}
    assert git(project.root, "status", "--porcelain", "--branch") == status
    assert "public by default" in output
    assert "Nothing new" in publish(project, pages)
    assert git(remote, "rev-list", "--count", "gh-pages") == "1"


def test_versions_cname_and_others_files_outlive_a_publish_at_the_root(project, remote):
    publish(project, {"index.html": "one", "old.html": "old"})
    publish(project, {"index.html": "v1", "old.html": "v1"}, "--path", "v1/")
    other = clone(remote, "other", "--branch=gh-pages").write({"CNAME": "data.example.com\n", "a.txt": "a"})
    commit(other.root)
    git(other.root, "push", "--quiet")
    fresh = clone(remote, "fresh", "--depth=1")
    assert "https://data.example.com/previews/pr-7/" in publish(
        fresh, {"index.html": "7"}, "--path=previews/pr-7"
    )
    assert "such as a.txt" in publish(project, {"index.html": "two"})
    kept = {".nojekyll": "", "CNAME": "data.example.com", "a.txt": "a", "index.html": "two"}
    kept |= {"v1/index.html": "v1", "v1/old.html": "v1"}
    assert on_branch(remote) == kept | {"previews/pr-7/index.html": "7"}
    project.run("docs", "publish", "--path", "previews/pr-7", "--delete", env=GIT_ENV)
    assert git(remote, "rev-list", "--count", "gh-pages") == "6"
    publish(project, {"index.html": "two"}, "--force")
    assert (on_branch(remote), git(remote, "rev-list", "--count", "gh-pages")) == (kept, "1")


def test_a_publish_that_loses_a_race_builds_on_the_winner(project, remote):
    publish(project, {"index.html": "one"})
    other = clone(remote, "other", "--branch=gh-pages").write({"CNAME": "data.example.com"})
    winner = commit(other.root)
    hook = project.root / ".git/hooks/pre-push"
    hook.write_text(f"#!/bin/sh\nunset GIT_DIR\ngit -C '{other.root}' push --quiet 2>/dev/null || true\n")
    hook.chmod(0o755)
    publish(project, {"index.html": "two"})
    assert git(remote, "rev-parse", "gh-pages^") == winner
    assert on_branch(remote) == {".nojekyll": "", "CNAME": "data.example.com", "index.html": "two"}


def test_no_push_commits_locally_and_the_next_publish_carries_it(project, remote):
    publish(project, {"index.html": "v1"}, "--no-push", "--path", "v1")
    assert git(remote, "branch", "--list", "gh-pages") == ""
    publish(project, {"index.html": "home"})
    assert on_branch(remote) == {".nojekyll": "", "v1/index.html": "v1", "index.html": "home"}


def test_a_link_in_the_site_is_not_followed(project, remote):
    publish(project, {"index.html": "home"})
    (project.root / "target/site/profiles.yml").symlink_to(project.root / "profiles.yml")
    project.run("docs", "publish", env=GIT_ENV)
    assert "profiles.yml" not in on_branch(remote)


REFUSALS = {
    ("--path", "../up"): "not a plain folder name",
    ("--path", ".git"): "not a plain folder name",
    ("--path", "models"): "Two sites would share 'models/'",
    ("--branch", "main"): "is checked out",
    ("--branch", "release"): "holds a dbt project",
    ("--branch", "a..b"): "cannot be the name of a branch",
    ("--remote", "upstream"): "no remote called 'upstream'",
    ("--remote", "../nowhere.git"): "Nothing was published",
    ("--output", "nowhere"): "Run `sitegen docs generate` first",
    ("--delete",): "needs the --path",
    ("--delete", "--path", "v9"): "No site is published at 'v9/'",
}


def test_refusals_change_nothing(project, remote):
    pages = {"index.html": "home", "models/orders.html": "orders"}
    publish(project, pages)
    publish(project, pages, "--path", "tests")
    git(project.root, "branch", "release")
    refs = git(remote, "show-ref") + git(project.root, "show-ref")
    for args, expected in REFUSALS.items():
        assert expected in publish(project, pages, *args, code=2)
    assert "--path tests --delete" in publish(project, pages | {"tests/a.html": ""}, code=2)
    assert git(remote, "show-ref") + git(project.root, "show-ref") == refs


def test_outside_a_repository(project):
    env = GIT_ENV | {"GIT_CEILING_DIRECTORIES": str(project.root.parent)}
    assert "not a git repository" in publish(project, {"index.html": ""}, code=2, env=env)


@pytest.mark.parametrize(
    ("remote_url", "address"),
    [
        ("git@github.com:Acme/analytics.git", "https://acme.github.io/analytics/"),
        ("https://github.com/acme/data.models/", "https://acme.github.io/data.models/"),
        ("ssh://git@github.com:22/acme/acme.github.io.git", "https://acme.github.io/"),
        ("https://notgithub.com/acme/analytics", None),
    ],
)
def test_the_address_follows_from_the_remote(remote_url, address):
    assert pages_address(remote_url) == address
