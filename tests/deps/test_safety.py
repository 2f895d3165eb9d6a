"""Whatever a package or a setting says, nothing outside the install folder is written, read or deleted."""

import tarfile

import pytest

from sitegen.api.deps import deps
from sitegen.errors import SitegenError
from sitegen.project.deps import archive
from tests.deps.conftest import package_files
from tests.deps.test_install import declare, from_hub, installed
from tests.gitsupport import commit, contents
from tests.support import Project


@pytest.fixture
def private(tmp_path):
    return Project(tmp_path / "private").write({"key.txt": "private"}).root


@pytest.mark.parametrize(
    "entry", ["top/../../../../../../private/key.txt", "{private}/key.txt", "top\\..\\x"]
)
def test_an_entry_outside_the_package_is_refused(project, hub, private, entry):
    hub.release("acme/base", "1.0.0", entries={entry.format(private=private): "overwritten"})
    with pytest.raises(SitegenError, match="lies outside the package"):
        deps(declare(project, from_hub("base")))
    assert (private / "key.txt").read_text() == "private"
    assert installed(project) == {}


def test_links_in_an_archive_lead_nowhere(project, hub, private):
    entries = {
        "top/door": (tarfile.SYMTYPE, str(private)),
        "top/door/key.txt": "overwritten",
        "top/soft.sql": (tarfile.SYMTYPE, str(private / "key.txt")),
        "top/hard.sql": (tarfile.LNKTYPE, str(private / "key.txt")),
        "top/pipe": (tarfile.FIFOTYPE, ""),
        "top/docs/version.md": (tarfile.SYMTYPE, "../VERSION"),
    }
    hub.release("acme/base", "1.0.0", entries=entries)
    deps(declare(project, from_hub("base")))
    assert (private / "key.txt").read_text() == "private"
    assert b"private" not in contents(project.root / "dbt_packages").values()
    assert (project.root / "dbt_packages/base/docs/version.md").read_text() == "1.0.0"


def test_a_git_package_loses_its_links_to_other_files(project, private, tmp_path):
    source = Project(tmp_path / "source").write(package_files("tools")).root
    (source / "stolen.sql").symlink_to(private / "key.txt")
    (source / "kept").symlink_to("VERSION")
    commit(source)
    deps(declare(project, {"git": str(source)}))
    names = {path.name for path in (project.root / "dbt_packages/tools").iterdir()}
    assert names == {"dbt_project.yml", "VERSION", "kept"}


def test_a_git_address_or_revision_is_never_an_option(project, tmp_path):
    commit(Project(tmp_path / "source").write(package_files("tools")).root)
    option = f"--upload-pack=touch {tmp_path}/ran"
    for entry in ({"git": option, "revision": "../source"}, {"git": "../source", "revision": option}):
        with pytest.raises(SitegenError):
            deps(declare(project, entry))
    assert not (tmp_path / "ran").exists()


def test_an_archive_past_the_limit_is_refused(project, hub, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 2**20)
    hub.release("acme/base", "1.0.0", entries={"top/big": "0" * 2**21})
    with pytest.raises(SitegenError, match="over the limit"):
        deps(declare(project, from_hub("base")))


@pytest.mark.parametrize("name", ["..", "../models", "/tmp", ".", "a/b", "__sitegen"])
def test_a_name_is_never_a_path(project, hub, name):
    hub.release("acme/base", "1.0.0", name=name)
    project.write({"near/dbt_project.yml": f"name: '{name}'"})
    for entry in (from_hub("base"), {"local": "near"}, {"tarball": hub.url, "name": name}):
        with pytest.raises(SitegenError, match="cannot be the name of a package"):
            deps(declare(project, entry))


@pytest.mark.parametrize("place", [".", "..", "models"])
def test_a_misplaced_install_folder_costs_no_file(project, hub, place):
    hub.release("acme/base", "1.0.0")
    settings = f"name: shop\npackages-install-path: {place}"
    project.write({"dbt_project.yml": settings, "models/base/orders.sql": "select 1"})
    options = declare(project, from_hub("base"))
    before = contents(project.root)
    with pytest.raises(SitegenError, match="packages-install-path"):
        deps(options)
    assert before.items() <= contents(project.root).items()


def test_only_packages_that_were_installed_are_removed(project, hub, tmp_path):
    hub.release("acme/base", "1.0.0")
    near = Project(tmp_path / "near").write(package_files("near"))
    project.write(package_files("ours", top="dbt_packages/ours/") | package_files("x", top="dbt_packages/x/"))
    project.write({"dbt_packages/notes.txt": "mine"})
    deps(declare(project, from_hub("base"), {"local": "../near"}, {"local": "dbt_packages/ours"}))
    declare(project)
    assert "Nothing declares the package x" in project.run("deps").output
    assert set(installed(project)) == {"ours", "x"}
    assert (project.root / "dbt_packages/notes.txt").exists() and (near.root / "VERSION").exists()


def test_a_failed_download_leaves_the_old_packages_and_lock(project, hub):
    for name, version in [("base", "1.0.0"), ("base", "1.1.0"), ("upper", "1.0.0")]:
        hub.release(f"acme/{name}", version)
    deps(declare(project, from_hub("base", "1.0.0")))
    hub.files["/tar/acme/upper/v1.0.0"] = hub.files["/tar/acme/upper/v1.0.0"][:-60]
    options = declare(project, from_hub("base"), from_hub("upper"))
    before = contents(project.root)
    with pytest.raises(SitegenError, match="not a whole tar archive"):
        deps(options)
    assert contents(project.root) == before
