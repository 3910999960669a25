import os
import shutil
import signal
import subprocess
import sys

import pytest
from hypothesis import settings

from tests.support import REFERENCE, ROOT, SHARED, Project

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

INSTALL = {
    "amtool": "apt-get install prometheus-alertmanager",
    "bash": "apt-get install bash",
    "firefox": "micromamba install -c conda-forge firefox geckodriver",
    "geckodriver": "micromamba install -c conda-forge firefox geckodriver",
    "chromium": "apt-get install chromium",
    "actionlint": "micromamba install -c conda-forge actionlint shellcheck",
    "docker-compose": "micromamba install -c conda-forge docker-compose",
    "curl": "apt-get install curl",
    "etcd": "apt-get install etcd-server",
    "kube-apiserver": "micromamba install -c conda-forge kubernetes-server",
    "kubectl": "micromamba install -c conda-forge kubernetes-client",
    "helm": "micromamba install -c conda-forge kubernetes-helm",
    "sleep": "apt-get install coreutils",
    "kustomize": "micromamba install -c conda-forge kustomize",
}
SET_BY_CI = ("GITHUB_", "CI_", "BITBUCKET_", "BUILD_SOURCE", "CIRCLE_", "BUILDKITE_", "GIT_", "SOURCE_DATE_EPOCH")


def pytest_runtest_setup(item):
    if item.get_closest_marker("shared_data") and not SHARED.is_dir():
        pytest.skip("needs other people's test data in ../shared/data, which is not part of this repository")


@pytest.fixture(autouse=True)
def own_environment(tmp_path_factory):
    """The variables of the CI that runs the tests must not reach the stamps under test."""
    before = dict(os.environ)
    for name in before:
        if name.startswith(SET_BY_CI):
            del os.environ[name]
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.getbasetemp() / "cache")
    yield
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture(scope="session")
def need():
    def find(program):
        if path := shutil.which(program):
            return path
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        return stop(f"{program} is not on PATH. Install it with: {INSTALL[program]}")

    return find


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return Project(folder, capsys)


def built(folder, *arguments):
    command = [sys.executable, "-m", "mkdocs_service_catalog", "build", "--strict", "-d", "site", *arguments]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return folder / "site"


@pytest.fixture(scope="session")
def example_site(tmp_path_factory):
    return built(tmp_path_factory.mktemp("example"), "-f", ROOT / "mkdocs.yml")


@pytest.fixture(scope="session")
def reference_site(tmp_path_factory):
    return built(tmp_path_factory.mktemp("reference"), "--catalog", REFERENCE / "service-catalog.json")
