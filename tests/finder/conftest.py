import pytest

from tests.browser.shop import build
from tests.finder.support import write_platform


@pytest.fixture(scope="session", autouse=True)
def node(need):
    return need("node")


@pytest.fixture(scope="session")
def platform(tmp_path_factory):
    project = write_platform(tmp_path_factory.mktemp("finder"))
    build(project)
    return project
