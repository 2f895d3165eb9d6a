import base64
import shutil
import sys

import pytest
import yaml

from sitegen.api.deps import deps
from sitegen.errors import SitegenError
from sitegen.pipeline.options import Options
from tests.deps.conftest import package_files, tarball
from tests.gitsupport import commit, contents, git
from tests.stages import install_missing
from tests.support import Project


def declare(project, *entries, file="packages.yml"):
    project.write({file: yaml.safe_dump({"packages": list(entries)})})
    return Options(project_dir=project.root)


def from_hub(name, version=(">=1.0.0", "<2.0.0"), **more):
    return {"package": f"acme/{name}", "version": version if isinstance(version, str) else [*version], **more}


def installed(project, folder="dbt_packages"):
    return {path.parent.name: path.read_text() for path in (project.root / folder).glob("*/VERSION")}


@pytest.fixture
def repository(tmp_path):
    """`tools` at tag v1 and, one commit later, on main; `inner` in a subdirectory."""
    source = Project(tmp_path / "dbt-toolbox").write(
        package_files("tools") | package_files("inner", top="sub/")
    )
    commit(source.root)
    git(source.root, "tag", "--annotate", "--message=First", "v1")
    commit(source.write({"VERSION": "2.0.0"}).root)
    return source.root


def test_lock_and_packages_are_the_same_as_dbts(project, hub, repository, dbt, tmp_path):
    for version in ("1.0.0", "1.9.0", "1.10.0", "1.11.0-b1", "2.0.0"):
        hub.release("acme/base", version)
    hub.release("acme/upper", "1.0.0", needs={"acme/base": [">=1.0.0", "<2.0.0"]})
    hub.release("acme/upper", "1.1.0", dbt=[">=3.0.0"])
    hub.release("acme/early", "1.1.0-b1")
    hub.files["/packed.tar.gz"] = tarball(package_files("packed", top="top/"))
    Project(tmp_path / "지역 local").write(package_files("nearby"))
    declare(
        project,
        from_hub("upper", [">={{ var('least') }}"]),
        from_hub("early", install_prerelease=True),
        {"git": "{{ env_var('DBT_ENV_SECRET_PLACE') }}/dbt-toolbox", "revision": "v1"},
        {"git": str(repository), "subdirectory": "sub", "warn-unpinned": False},
        {"tarball": f"{hub.url}packed.tar.gz", "name": "packed"},
        {"local": "../지역 local"},
    )
    twin = Project(shutil.copytree(project.root, tmp_path / "twin"))
    (tmp_path / "hidden").symlink_to(tmp_path)
    env = {"DBT_ENV_SECRET_PLACE": str(tmp_path / "hidden")}
    ours = project.run("deps", "--vars", "least: 1.0.0", env=env)
    twin.run("deps", "--vars", "least: 1.0.0", env=env, command=dbt)
    assert (project.root / "package-lock.yml").read_text() == (twin.root / "package-lock.yml").read_text()
    assert installed(project) == installed(twin)
    assert installed(project)["base"] == "1.10.0"
    assert "hidden" not in ours.output
    assert not any(b"hidden" in content for content in contents(project.root).values())


def test_the_lock_holds_until_upgrade_or_a_change(project, hub):
    hub.release("acme/base", "1.0.0")
    options = declare(project, from_hub("base"), file="dependencies.yml")
    project.run("deps", "--lock")
    assert installed(project) == {}
    hub.release("acme/base", "1.1.0")
    deps(options)
    assert installed(project) == {"base": "1.0.0"}
    assert "base 1.1.0 from acme/base" in project.run("deps", "--upgrade").output
    deps(declare(project, from_hub("base", "1.0.0"), file="dependencies.yml"))
    assert installed(project) == {"base": "1.0.0"}


def test_a_version_that_is_passed_over_takes_its_needs_with_it(project, hub):
    hub.release("acme/extra", "1.0.0")
    hub.release("acme/base", "1.0.0")
    hub.release("acme/base", "1.5.0", needs={"acme/extra": "1.0.0"})
    hub.release("acme/upper", "1.0.0", needs={"acme/base": "<1.2.0", "acme/upper": "1.0.0"})
    deps(declare(project, from_hub("base"), from_hub("upper")))
    assert installed(project) == {"base": "1.0.0", "upper": "1.0.0"}


def test_git_revisions(project, repository):
    first = git(repository, "rev-parse", "v1^{commit}")
    for revision, version in [("v1", "1.0.0"), ("main", "2.0.0"), (first, "1.0.0"), (first[:9], "1.0.0")]:
        deps(declare(project, {"git": str(repository), "revision": revision}))
        assert installed(project) == {"tools": version}
    declare(project, {"git": str(repository)})
    assert "follows HEAD" in project.run("deps").output


def test_a_local_package_brings_its_own_needs(project, hub, tmp_path):
    hub.release("acme/base", "1.0.0")
    outer = Project(tmp_path / "libs/outer").write(
        package_files("outer") | package_files("inner", top="inner/")
    )
    declare(outer, {"local": "inner"})
    options = declare(project, {"local": "../libs/outer"})
    deps(options)
    declare(outer, {"local": "inner"}, from_hub("base"))
    install_missing(options)
    assert set(installed(project)) == {"outer", "inner", "base"}
    assert (project.root / "dbt_packages/outer").resolve() == outer.root


def test_install_missing_fetches_only_what_is_due(project, hub):
    for name, version in [("base", "1.0.0"), ("base", "2.0.0"), ("upper", "1.0.0")]:
        hub.release(f"acme/{name}", version)
    project.write({"dbt_project.yml": "name: shop\npackages-install-path: vendor/{{ 'dbt' }}"})
    options = declare(project, from_hub("base"), from_hub("upper"))
    assert len(install_missing(options)) == 2
    hub.requests.clear()
    assert install_missing(options) == hub.requests == []
    shutil.rmtree(project.root / "vendor/dbt/upper")
    assert [package.name for package in install_missing(options)] == ["upper"]
    declare(project, from_hub("base", "2.0.0"))
    install_missing(options)
    assert installed(project, "vendor/dbt") == {"base": "2.0.0"}


def test_packages_put_in_place_by_hand_need_no_network_and_no_jinja(project, hub):
    declare(project, from_hub("base"), {"git": f"{hub.url}some-repository.git"})
    project.write(package_files("base", top="dbt_packages/base/") | package_files("x", top="dbt_packages/x/"))
    before = contents(project.root)
    script = (
        "import sys; from sitegen.api.deps import *; from sitegen.pipeline.packages import install_missing; "
        "print(install_missing(resolve_paths(Options()), Options(), Progress()), "
        "{'jinja2', 'urllib.request'} & set(sys.modules))"
    )
    assert project.run("-c", script, command=[sys.executable]).output == "[] set()\n"
    assert (hub.requests, contents(project.root)) == ([], before)


def test_credentials_in_an_address_are_sent_but_never_shown(project, hub):
    hub.files["/packed.tgz"] = tarball(package_files("packed", top="top/"))
    hub.outages = 1
    address = hub.url.replace("//", "//robot:{{ env_var('TOKEN') }}@")
    declare(project, {"tarball": f"{address}packed.tgz", "name": "packed"})
    output = project.run("deps", env={"TOKEN": "hunter2"}).output
    assert hub.requests[-1][1] == "Basic " + base64.b64encode(b"robot:hunter2").decode()
    declare(project, {"tarball": f"{address}gone.tgz", "name": "packed"})
    output += project.run("deps", env={"TOKEN": "hunter2"}, code=2).output
    assert "hunter2" not in output + (project.root / "package-lock.yml").read_text()
    assert installed(project) == {"packed": "1.0.0"}


def test_the_version_check_can_be_turned_off(project, hub):
    hub.release("acme/base", "1.0.0", dbt=["<1.0.0"])
    declare(project, from_hub("base"))
    project.run("deps", "--no-version-check")
    assert installed(project) == {"base": "1.0.0"}


def test_docs_generate_installs_what_is_missing(project, hub):
    hub.release("acme/base", "1.0.0", entries={"top/macros/m.sql": "{% macro answer() %}42{% endmacro %}"})
    declare(project.write({"models/a.sql": "select {{ base.answer() }} as n"}), from_hub("base"))
    project.run("docs", "diff", "--base", commit(project.root))
    assert not (project.root / "dbt_packages").exists()
    project.run("docs", "generate")
    assert project.rows("from a") == [(42,)]


def test_a_moved_package_is_installed_with_a_warning(project, hub):
    hub.release("acme/base", "1.0.0", redirectnamespace="newco")
    declare(project, from_hub("base"))
    assert "acme/base has moved to newco/base" in project.run("deps").output
    assert installed(project) == {"base": "1.0.0"}


ADDITIONS = {
    "": 'packages:\n  - package: "acme/base"\n    version: "1.0.0"\n',
    "packages: []": "packages:\n- package: acme/base\n  version: 1.0.0\n",
    "# 패키지\npackages:\n- local: near  # ours\n# the end": (
        '# 패키지\npackages:\n- local: near  # ours\n- package: "acme/base"\n  version: "1.0.0"\n# the end\n'
    ),
    "packages:\n  - package: acme/base\n    version:\n      - '>5.0.0'\n  # ours\n  - local: near\n": (
        'packages:\n  - package: "acme/base"\n    version: "1.0.0"\n  # ours\n  - local: near\n'
    ),
}


@pytest.mark.parametrize(("before", "after"), ADDITIONS.items())
def test_add_package_keeps_the_rest_of_the_file(project, hub, before, after):
    hub.release("acme/base", "1.0.0")
    project.write({"packages.yml": before} | package_files("near", top="near/"))
    options = Options(project_dir=project.root)
    with pytest.raises(SitegenError, match="No version"):
        deps(options, add_package="acme/base@9.0.0")
    assert (project.root / "packages.yml").read_text() == before
    deps(options, add_package="acme/base@1.0.0")
    assert (project.root / "packages.yml").read_text() == after
    assert installed(project)["base"] == "1.0.0"


MISTAKES = {
    "- package: acme/bsae\n  version: 1.0.0": ["line 2", "Did you mean 'acme/base'"],
    "- package: acme/base\n  version: ~1.0": ["line 3", "'~1.0' is not a version"],
    "- package: acme/base\n  verison: 1.0.0": ["Did you mean 'version'"],
    "- package: acme/base": ["needs a `version`"],
    "- package: ../base\n  version: 1.0.0": ["not a hub package's name"],
    "- package: acme/base\n  version: 2.0.0": ["2.0.0 would, but not with dbt"],
    "- {package: acme/upper, version: 1.0.0}\n- {package: acme/base, version: 1.0.0}": [
        "packages.yml wants 1.0.0; acme/upper 1.0.0 wants >1.0.0"
    ],
    "- acme/base": ["exactly one of"],
    "- private: acme/base": ["`private:` packages are not supported"],
    "- local: nowhere": ["no folder 'nowhere'"],
    "- local: .": ["this project are both called 'shop'"],
    "- local: \"{{ env_var('NOT_SET_ANYWHERE') }}\"": ["line 2", "NOT_SET_ANYWHERE"],
    "- {git: ../dbt-toolbox, revision: v9}": ["no branch, tag or commit 'v9'"],
    "- {git: ../dbt-toolbox, subdirectory: ../..}": ["has no folder"],
    "- {git: ../dbt-toolbox, revision: v1}\n- {git: ../dbt-toolbox, revision: main}": ["different revisions"],
    "- git: ../nothing": ["cannot be fetched"],
    "- {tarball: 'ftp:x', name: x}": ["not an http(s) address"],
}


@pytest.mark.parametrize(("entries", "expected"), MISTAKES.items())
def test_mistakes_are_explained(project, hub, repository, entries, expected):
    hub.release("acme/base", "1.0.0")
    hub.release("acme/base", "2.0.0", dbt=["<1.0.0"])
    hub.release("acme/upper", "1.0.0", needs={"acme/base": ">1.0.0"})
    project.write({"packages.yml": f"packages:\n{entries}"})
    with pytest.raises(SitegenError) as raised:
        deps(Options(project_dir=project.root))
    for text in ["packages.yml", *expected]:
        assert text in str(raised.value)
    assert not (project.root / "package-lock.yml").exists()
