import os

import pytest

from sitegen.site.output import LEDGER
from sitegen.site.publishing import pages_address
from tests.gitsupport import GIT_ENV, commit, contents, git
from tests.support import Project

NO_IDENTITY = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "EMAIL": ""}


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


def by_hand(remote, files):
    """Someone commits `files` to the remote's gh-pages, starting the branch if need be."""
    person = clone(remote, f"person{len(list(remote.parent.iterdir()))}")
    exists = git(remote, "branch", "--list", "gh-pages")
    git(person.root, "switch", "--quiet", *([] if exists else ["--orphan"]), "gh-pages")
    commit(person.write(files).root)
    git(person.root, "push", "--quiet", "origin", "gh-pages")


SITE = {"index.html": "home", "404.html": "lost", "models/orders.html": "orders"}
NEXT_SITE = {"index.html": "new", "404.html": "lost", "tests/index.html": "tests", "CNAME": "ours.example"}
# Whether SITE was published first, what a person then commits, and the flags of the publish.
IN_THE_WAY = {
    "a hand-written site": (False, {"index.html": "mine", "404.html": "mine"}, []),
    "under --path": (False, {"v1/index.html": "mine"}, ["--path=v1"]),
    "with --force": (False, {"index.html": "mine"}, ["--force"]),
    "a file where --path needs a folder": (False, {"v1": "mine"}, ["--path=v1/new"]),
    "a file where the site needs a folder": (True, {"tests": "mine"}, []),
    "a folder where the site needs a file": (False, {"404.html/a.txt": "mine"}, []),
    "another domain": (True, {"CNAME": "mine.example"}, []),
    "a page added later": (True, {"tests/index.html": "mine"}, []),
    "an edited page": (True, {"404.html": "mine"}, []),
    "an edited page that the site no longer has": (True, {"models/orders.html": "mine"}, []),
}


@pytest.mark.parametrize("case", IN_THE_WAY)
def test_files_that_sitegen_did_not_write_are_named_and_kept(project, remote, case):
    published, files, flags = IN_THE_WAY[case]
    if published:
        publish(project, SITE)
    by_hand(remote, files)
    refs = git(remote, "show-ref")
    output = publish(project, NEXT_SITE, *flags, code=2)
    assert [line.strip() for line in output.splitlines() if line.startswith("  ")] == sorted(files)
    assert git(remote, "show-ref") == refs
    by_hand(remote, dict.fromkeys(files))
    publish(project, NEXT_SITE, *flags)


def test_delete_keeps_a_page_that_someone_edited(project, remote):
    publish(project, SITE, "--path=v1")
    by_hand(remote, {"v1/404.html": "mine"})
    assert "v1/404.html" in publish(project, SITE, "--path=v1", "--delete", code=2)
    assert on_branch(remote)["v1/404.html"] == "mine"


def test_an_identical_file_stays_its_authors_and_our_own_cname_can_change(project, remote):
    by_hand(remote, {"404.html": "lost", ".nojekyll": "mine"})
    for domain in ("one.example", "one.example", "two.example"):
        publish(project, SITE | {"CNAME": domain})
    publish(project, {"index.html": "home"})
    assert on_branch(remote) == {
        "404.html": "lost",
        ".nojekyll": "mine",
        "CNAME": "two.example",
        "index.html": "home",
    }


def publish_as_0_2_0(remote, pages):
    """0.2.0 listed only paths, and its commit messages had no final newline."""
    by_hand(remote, pages | {LEDGER: "".join(f"{path}\n" for path in sorted(pages))})
    text = remote.parent / "commit.txt"
    text.write_text(git(remote, "cat-file", "commit", "gh-pages").strip())
    tip = git(remote, "hash-object", "-w", "-t", "commit", text)
    git(remote, "update-ref", "refs/heads/gh-pages", tip)


@pytest.mark.parametrize("depth", [[], ["--depth=1"]], ids=["whole", "shallow"])
def test_a_branch_from_0_2_0_is_replaced_even_after_a_rollback(project, remote, depth):
    for home in ("one", "two", "three"):
        publish_as_0_2_0(remote, SITE | {"index.html": home})
    by_hand(remote, {"index.html": "two", "a.txt": "mine"})
    publish(clone(remote, "ci", *depth), {"index.html": "new"})
    assert on_branch(remote) == {".nojekyll": "", "index.html": "new", "a.txt": "mine"}


@pytest.mark.parametrize("depth", [[], ["--depth=1"]], ids=["whole", "shallow"])
def test_an_edit_to_a_branch_from_0_2_0_is_found_in_its_history(project, remote, depth):
    publish_as_0_2_0(remote, SITE)
    publish_as_0_2_0(remote, SITE | {"index.html": "two"})
    by_hand(remote, {"404.html": "mine"})
    output = publish(clone(remote, "ci", *depth), NEXT_SITE, code=2)
    assert "404.html" in output
    assert "index.html" not in output


def delete_on_the_server(project, remote):
    git(remote, "branch", "-D", "gh-pages")
    return remote


def delete_from_here(project, remote):
    git(project.root, "push", "--quiet", "origin", "--delete", "gh-pages")
    return remote


def change_remote(project, remote):
    git(remote.parent, "init", "--quiet", "--bare", "public.git")
    git(project.root, "remote", "set-url", "origin", remote.parent / "public.git")
    return remote.parent / "public.git"


@pytest.mark.parametrize("flags", [[], ["--force"]], ids=["plain", "force"])
@pytest.mark.parametrize("lose_branch", [delete_on_the_server, delete_from_here, change_remote])
def test_a_remote_without_the_branch_gets_only_the_new_site(project, remote, lose_branch, flags):
    publish(project, {"index.html": "secret", "CNAME": "old.example"})
    remote = lose_branch(project, remote)
    publish(project, {"index.html": "preview"}, "--path=previews/1", "--no-push")
    local = git(project.root, "rev-parse", "gh-pages")
    assert "not published or changed" in publish(project, {"index.html": "new"}, *flags)
    assert on_branch(remote) == {".nojekyll": "", "index.html": "new"}
    assert git(remote, "rev-list", "--count", "gh-pages") == "1"
    assert git(project.root, "rev-parse", "gh-pages") == local


def test_commits_that_were_pushed_and_taken_down_do_not_come_back(project, remote):
    publish(project, {"index.html": "secret"}, "--path=v1", "--no-push")
    git(project.root, "push", "--quiet", "origin", "gh-pages")
    delete_on_the_server(project, remote)
    publish(project, {"index.html": "home"})
    assert on_branch(remote) == {".nojekyll": "", "index.html": "home"}


def test_a_publish_that_the_remote_rolled_back_does_not_come_back(project, remote):
    publish(project, {"index.html": "one"})
    publish(project, {"index.html": "secret"}, "--path=v1")
    git(remote, "update-ref", "refs/heads/gh-pages", "gh-pages^")
    publish(project, {"index.html": "two"})
    assert on_branch(remote) == {".nojekyll": "", "index.html": "two"}


def test_several_no_push_commits_wait_on_top_of_the_remote(project, remote):
    publish(project, {"index.html": "one"})
    for version in ("v1", "v2"):
        publish(project, {"index.html": version}, "--no-push", "--path", version)
    assert "an earlier --no-push" in publish(project, {"index.html": "two"})
    assert on_branch(remote).keys() == {".nojekyll", "index.html", "v1/index.html", "v2/index.html"}
    assert git(project.root, "rev-parse", "gh-pages") == git(remote, "rev-parse", "gh-pages")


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
