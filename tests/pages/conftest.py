import shutil

import pytest

from tests.pages.support import ENVIRONMENT, LIBRARY, generate
from tests.support import REPOSITORY, Project


def _copy(source, factory):
    leftovers = shutil.ignore_patterns("target", "logs", ".sitegen", "*.duckdb")
    return Project(shutil.copytree(source, factory.mktemp("LEAKpath") / source.name, ignore=leftovers))


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """The site of a project in trouble, with default settings."""
    return generate(_copy(LIBRARY, tmp_path_factory), code=1, env=ENVIRONMENT)


@pytest.fixture(scope="session")
def library_with_rows(tmp_path_factory):
    return generate(_copy(LIBRARY, tmp_path_factory), "--samples", "--column-stats", code=1, env=ENVIRONMENT)


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    return generate(_copy(REPOSITORY / "example", tmp_path_factory))
