"""The site's folder is wholly old or wholly new, and what is not ours is left alone."""

import random
import subprocess
import sys
import time

import pytest

from sitegen.errors import SitegenError
from sitegen.site import output
from sitegen.site.output import LEDGER, replacing
from tests.pages.support import Site, generate
from tests.support import Project


def write_site(folder, files):
    with replacing(folder) as draft:
        draft.expect(files)
        for path, content in files.items():
            (draft.folder / path).write_bytes(content)


def contents(folder):
    return {name: content for name, content in Site(folder).files().items() if name != LEDGER}


@pytest.mark.parametrize("place", [".", "..", "models", "dbt_project.yml", "link"])
def test_a_folder_that_is_not_ours_is_refused(project, place):
    project.write({"models/a.sql": "select 1"})
    (project.root / "link").symlink_to("models")
    before = contents(project.root.parent)
    assert "Error" in project.run("docs", "generate", "--output", place, code=2).output
    assert contents(project.root.parent) == before


def test_our_old_pages_go_and_others_files_stay(project, tmp_path):
    out = Project(tmp_path / "public").write({"CNAME": "docs.example.com", ".git/HEAD": "ref"})
    (out.root / ".git/refs").mkdir()
    (tmp_path / "link").symlink_to(out.root)
    generate(project.write({"models/old.sql": "select 1"}), "--output", tmp_path / "link")
    out.write({"models/notes.txt": "mine"})
    (out.root / "project").symlink_to(project.root)
    generate(
        project.write({"models/old.sql": None, "models/new.sql": "select 1"}), "--output", tmp_path / "link"
    )
    assert sorted(path.name for path in (out.root / "models").iterdir()) == [
        "index.html",
        "new.html",
        "new.json",
        "notes.txt",
    ]
    assert (out.root / "CNAME").read_text() == "docs.example.com"
    assert (out.root / ".git/refs").is_dir()
    assert (out.root / "project/dbt_project.yml").exists()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["link", "public", "shop"]


def test_a_name_that_another_has_taken_is_not_overwritten(tmp_path):
    write_site(tmp_path / "site", {"a": b"old"})
    (tmp_path / "site/b").write_bytes(b"theirs")
    with pytest.raises(SitegenError, match="did not write"):
        write_site(tmp_path / "site", {"a": b"new", "b": b"ours"})
    assert contents(tmp_path) == {"site/a": b"old", "site/b": b"theirs", f"site/{LEDGER}": b"a\n"}


def test_neither_the_ledger_nor_a_link_leads_outside(tmp_path):
    theirs = Project(tmp_path / "theirs").write({"a.html": "theirs"}).root
    write_site(tmp_path / "site", {"index.html": b"old"})
    (tmp_path / "site/models").symlink_to(theirs)
    (tmp_path / "site" / LEDGER).write_text(f"index.html\nmodels/a.html\n../theirs/a.html\n{theirs}/a.html\n")
    with pytest.raises(SitegenError):
        write_site(tmp_path / "site", {"models/a.html": b"new"})
    write_site(tmp_path / "site", {"index.html": b"new"})
    assert contents(theirs) == {"a.html": b"theirs"}


def test_running_out_of_room_leaves_the_old_site(project):
    site = generate(project.write({"models/a.sql": "select 1 as id"}))
    before = site.files()
    project.write({"models/a.sql": "select 1 as id -- " + "<" * 50_000})  # a page four times as long
    limited = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (300_000,) * 2)\n"
    limited += "import sitegen.cli.main; sitegen.cli.main.main()"
    done = project.run("docs", "generate", "--no-build", command=(sys.executable, "-c", limited), code=2)
    assert "The site cannot be written" in done.output
    assert site.files() == before
    assert not list(site.folder.parent.glob(".site*"))


def test_two_renames_serve_where_folders_cannot_be_exchanged(tmp_path, monkeypatch):
    monkeypatch.setattr(output, "_exchange_atomically", lambda *_: False)
    write_site(tmp_path / "site", {"a": b"old"})
    (tmp_path / "site/CNAME").write_bytes(b"theirs")
    (tmp_path / "site").rename(tmp_path / ".site.sitegen-old")  # as a kill between the two leaves it
    write_site(tmp_path / "site", {"b": b"new"})
    assert contents(tmp_path / "site") == {"b": b"new", "CNAME": b"theirs"}
    assert [path.name for path in tmp_path.iterdir()] == ["site"]


REWRITE_FOR_EVER = """
import itertools, pathlib, sys
from sitegen.site.output import replacing
paths = [f"{n % 3}/{n}" for n in range(30)]
for edition in itertools.count():
    with replacing(pathlib.Path(sys.argv[1])) as draft:
        draft.expect(paths)
        for path in paths:
            (draft.folder / path).write_text(str(edition))
    print(flush=True)
"""


def test_a_kill_at_any_moment_leaves_a_whole_site(tmp_path):
    folder, chance = Project(tmp_path / "site").write({"CNAME": "theirs"}).root, random.Random(1)
    for _ in range(40):
        with subprocess.Popen(
            [sys.executable, "-c", REWRITE_FOR_EVER, folder], stdout=subprocess.PIPE
        ) as writer:
            assert writer.stdout.readline()
            time.sleep(chance.uniform(0, 0.01))
            writer.kill()
        found = contents(folder)
        assert found.pop("CNAME") == b"theirs"
        assert (len(found), len(set(found.values()))) == (30, 1)
