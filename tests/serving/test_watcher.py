import pytest

from sitegen.site.serving.watcher import WatchedPaths
from sitegen.site.settings import DEFAULT_THEME


@pytest.fixture
def places(project):
    folders = ["models/a", "target/site", ".git/objects", "env/lib", "node_modules/x"]
    project.write(
        {f"{folder}/file": "" for folder in folders} | {"env/pyvenv.cfg": "", "../home/profiles.yml": ""}
    )
    return WatchedPaths(
        frozenset({project.root, project.root.parent / "home/profiles.yml"}),
        frozenset({project.root / "target"}),
    )


def test_watches_no_folder_of_output_or_tools(project, places):
    found = {folder.relative_to(project.root.parent).as_posix() for folder in places.folders()}
    assert found == {"shop", "shop/models", "shop/models/a", "home"}


@pytest.mark.parametrize(
    ("name", "concerns"),
    [
        ("shop/models/a/b.SQL", True),
        ("shop/models/a", True),
        ("shop/.dbtignore", True),
        ("home/profiles.yml", True),
        ("home/other.yml", False),
        ("shop/db.duckdb.wal", False),
        ("shop/models/.#b.sql", False),
        ("shop/models/b.sql~", False),
        ("shop/target", False),
    ],
)
def test_only_sources_start_a_build(project, places, name, concerns):
    assert places.concern(project.root.parent / name) == concerns


def test_every_kind_of_file_in_a_theme_is_watched(project, places):
    suffixes = {path.suffix for path in DEFAULT_THEME.glob("*/**/*.*")}
    assert {each for each in suffixes if not places.concern(project.root / f"theme/file{each}")} == set()
