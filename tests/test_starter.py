import json
import subprocess
import sys
from importlib import metadata

import jsonschema
import pytest
import yaml

from mkdocs_service_catalog.starter import UNSET, installed_source
from tests.support import snapshot

WORKFLOW = ".github/workflows/service-catalog.yml"


def test_a_subfolder_builds_both_ways_and_has_its_ci_at_the_top(project):
    project.commit()
    assert project.run("init", "our platform", "--source", "./vendor/tool").status == 0
    folder = project.folder / "our platform"

    project.build("--strict", "-f", folder / "mkdocs.yml")
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "--strict"], cwd=folder, check=True)
    assert project.run("check", "-f", folder / "mkdocs.yml").out == ""
    settings = {"SERVICE_CATALOG_SOURCE": "./vendor/tool", "SERVICE_CATALOG_FOLDER": "our platform"}
    settings |= {"SERVICE_CATALOG_READERS": "repository", "SERVICE_CATALOG_CHECKOUTS": ""}
    assert yaml.safe_load((project.folder / WORKFLOW).read_text())["env"] == settings
    assert yaml.safe_load((project.folder / ".gitlab-ci.yml").read_text())["variables"] == settings


def test_starter_files_point_at_schemas_that_they_satisfy(project):
    project.run("init")

    catalog = json.loads((project.folder / "service-catalog.json").read_text())
    jsonschema.validate(catalog, json.loads((project.folder / catalog["$schema"]).read_text()))
    for file in (project.folder / "service-insights").iterdir():
        schema = file.parent / file.read_text().splitlines()[0].partition("$schema=")[2]
        jsonschema.validate(yaml.safe_load(file.read_text()), json.loads(schema.read_text()))


def test_a_second_run_changes_nothing(project):
    project.run("init")
    before = snapshot(project.folder)

    assert "Wrote" not in project.run("init", "--source", "./other").out
    assert snapshot(project.folder) == before


def test_existing_files_stay_and_the_lines_to_add_are_printed(project):
    project.write("mkdocs.yml", "site_name: Ours\n")
    project.write(".gitignore", "site\n")
    project.write(".gitlab-ci.yml", "test: {script: make}\n")
    project.catalog({"ours": {}})
    before = snapshot(project.folder)

    out = project.run("init").out

    assert before.items() <= snapshot(project.folder).items()
    for line in ("- search", "- service-catalog", "/.cache/", "- local: .gitlab/service-catalog.yml"):
        assert line in out
    assert "/site/" not in out
    assert not (project.folder / "service-insights").exists()
    project.build("--strict")


@pytest.mark.parametrize(
    "files",
    [
        {"mkdocs.yml": "site_name: A\nplugins: [service-catalog: {catalog: facts/all.yaml, prefix: ops}]"},
        {"service-insights/ours.yaml": "owner: us"},
        {"service-catalog.json": '{"services": {}}'},
        {"site/main.c": "", "docs/README.md": "# Ours"},
    ],
)
def test_what_is_there_still_builds(project, files):
    for path, content in files.items():
        project.write(path, content)

    project.run("init")

    project.build("--strict")
    assert all((project.folder / path).read_text() == content for path, content in files.items())


def test_without_a_source_the_value_is_obvious(project, monkeypatch):
    monkeypatch.setattr(metadata.PathDistribution, "read_text", lambda *_: None)

    assert "Set SERVICE_CATALOG_SOURCE" in project.run("init").out
    assert UNSET in (project.folder / WORKFLOW).read_text()


@pytest.mark.parametrize("source", ["", "mkdocs-service-catalog==1", "git+https://u:p@git.example/a", "./a\nb: c"])
def test_an_unusable_source_is_a_wrong_call(project, source):
    with pytest.raises(SystemExit, match="2"):
        project.run("init", "--source", source)
    assert not snapshot(project.folder)


@pytest.mark.parametrize(
    ("url", "source"),
    [
        ("https://user:secret@git.example/a.git", "git+https://git.example/a.git@abc"),
        ("ssh://git@git.example/a.git", None),
        ("file:///home/a", None),
    ],
)
def test_the_source_defaults_to_the_origin_of_the_installation(monkeypatch, url, source):
    origin = json.dumps({"url": url, "vcs_info": {"vcs": "git", "commit_id": "abc"}})
    monkeypatch.setattr(metadata.PathDistribution, "read_text", lambda *_: origin)

    assert installed_source() == source


def test_the_home_page_is_the_generated_overview(project):
    project.run("init")
    project.commit()

    project.build("--strict")

    assert "2 services" in (project.folder / "site/index.html").read_text()
    assert [file.name for file in (project.folder / "docs").iterdir()] == [".gitkeep"]


def test_the_next_step_fits_the_catalog(project):
    assert "service-catalog import auto" in project.run("init", "new").out
    project.catalog({"ours": {}})
    assert "service-insights/<slug>.yaml" in project.run("init").out


def test_it_names_a_folder_of_runbooks(project):
    project.write("ops/runbooks/restart.md", "# Restart\n")
    project.write("ansible/playbooks/README.md", "# Not for people\n")
    project.write("private/runbooks/restart.md", "# Restart\n")
    project.write(".gitignore", "private/\n")
    project.commit()
    assert project.run("init").status == 0
    assert 'runbooks: ["ops/runbooks"]' in (project.folder / "mkdocs.yml").read_text()


@pytest.mark.parametrize("name", [WORKFLOW, ".gitlab-ci.yml"])
def test_it_names_a_workflow_that_publishes_without_asking_who_reads(project, name):
    assert "earlier release" not in project.run("init").out + project.run("init").out
    project.write(name, 'env:\n  SERVICE_CATALOG_FOLDER: "."\n')

    assert f"{name} is from an earlier release" in project.run("init").out
