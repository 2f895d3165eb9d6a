import pytest

from tests.lineage.oracle import Oracle


@pytest.fixture(scope="session")
def oracle():
    return Oracle()
