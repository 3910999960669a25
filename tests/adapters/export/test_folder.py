import errno
import hashlib
import json
import os
from pathlib import Path

import pytest

from mkdocs_service_catalog.adapters.export.folder import MANIFEST
from tests.support import snapshot

CART = "docs/services/cart/index.md"


def export(project, *arguments):
    result = project.run("export", *(arguments or ["docs"]))
    assert result.status == 0, result.err
    return result


def refused(project, *arguments):
    before = snapshot(project.folder), sorted(project.folder.rglob("*"))
    result = project.run("export", "docs", *arguments)
    assert result.status in (1, 130)
    assert (snapshot(project.folder), sorted(project.folder.rglob("*"))) == before
    return result.err


@pytest.fixture
def exported(project):
    project.catalog({"cart": {}, "db": {}})
    project.commit()
    export(project)
    return project


def test_the_same_input_gives_the_same_bytes(exported):
    first = snapshot(exported.folder / "docs")
    export(exported)
    export(exported, "other")
    assert snapshot(exported.folder / "docs") == snapshot(exported.folder / "other") == first


def test_it_removes_only_its_own_files(exported):
    notes = exported.write("docs/services/db/notes.md", "Mine")
    exported.catalog({"web": {}})
    export(exported)
    assert list(notes.parent.iterdir()) == [notes]
    assert not Path(CART).parent.exists()


@pytest.mark.parametrize("services", [{"cart": {}}, {"db": {}}])
def test_an_edited_file_is_neither_replaced_nor_removed(exported, services):
    exported.write(CART, "Mine")
    exported.catalog(services)
    assert f"{CART} was edited" in refused(exported)


@pytest.mark.parametrize(
    "path", [CART, "docs/services/cart.md", "docs/services", "docs/assets/service-catalog/theme.js"]
)
def test_a_file_in_the_way_is_named(project, path):
    project.catalog({"cart": {}})
    project.write(path, "Mine")
    assert path in refused(project)


@pytest.mark.parametrize("form", [[], ["--plain"]])
def test_an_export_whose_manifest_is_lost_is_not_doubled(project, form):
    project.catalog({"cart": {}})
    export(project, "docs", *form)
    Path("docs", MANIFEST).unlink()
    assert CART in refused(project, *form)


def test_the_users_home_page_takes_the_place_of_ours(exported):
    home = exported.write("docs/index.md", "# Mine\n")
    export(exported)
    export(exported)
    assert home.read_text() == "# Mine\n"


@pytest.mark.parametrize("name", ["../keep", "{top}/keep", "link/keep", ".git/keep", "a/../../keep", ""])
def test_the_manifest_cannot_lead_elsewhere(exported, name):
    exported.write("keep", "Mine")
    exported.write("docs/.git/keep", "Mine")
    (exported.folder / "outside").mkdir()
    exported.write("outside/keep", "Mine")
    Path("docs/link").symlink_to("../outside")
    files = json.loads(Path("docs", MANIFEST).read_text())["files"]
    files[name.format(top=exported.folder)] = hashlib.sha256(b"Mine").hexdigest()
    exported.write(f"docs/{MANIFEST}", {"files": files})
    assert ("symbolic link" if name == "link/keep" else "is damaged") in refused(exported)


def test_bad_input_is_reported_in_full(project):
    project.catalog({"cart": {"depends_on": ["nope"]}, "db": {"depends_on": ["nada"]}})
    assert refused(project, "--strict").count("unknown-dependency") == 2
    assert "unknown-dependency" in export(project).err
    project.write("service-catalog.json", "{")
    assert "service-catalog.json:1: error" in refused(project)


@pytest.mark.parametrize("method", ["write_bytes", "rename"])
@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_failure_part_way_leaves_the_last_export(exported, monkeypatch, method, error):
    exported.catalog({"cart": {}, "web": {}})
    owner = os if method == "rename" else Path
    real, calls = getattr(owner, method), iter(range(1000))

    def failing(*arguments):
        if next(calls) == (14 if method == "rename" else 3):
            raise error
        return real(*arguments)

    monkeypatch.setattr(owner, method, failing)
    assert len(refused(exported).splitlines()) == 1


def test_other_plugins_need_not_be_installed(project):
    project.catalog({"cart": {}})
    project.insights("cart", {"purpose": "~~old~~"})
    fence = "{name: x, class: x, format: !!python/name:absent.fence ''}"
    extensions = f"[pymdownx.tilde, absent, pymdownx.superfences: {{custom_fences: [{fence}]}}]"
    plugins = "[absent, service-catalog: {prefix: catalog}]"
    project.write("mkdocs.yml", f"site_name: X\nplugins: {plugins}\nmarkdown_extensions: {extensions}\n")
    assert "absent is not installed" in export(project).err
    assert "<del>old</del>" in Path("docs/catalog/services/cart/index.md").read_text()
