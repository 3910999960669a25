"""Checks, pages, Markdown and packs share one analysis of each service."""

from mkdocs_service_catalog.cache import Cache
from mkdocs_service_catalog.runbooks import steps
from tests.pages.rendering import Rendered


def runbook(command):
    return {"operations": [{"scenario": "Fix", "steps": [command]}]}


def test_a_runbook_is_read_once_and_again_only_after_an_edit(project, monkeypatch):
    read, split = [], steps.steps_of_list
    monkeypatch.setattr(steps, "steps_of_list", lambda items, path: read.extend(items) or split(items, path))
    cache, services = Cache(in_memory=True), {"a": {}, "b": {}}

    site = Rendered(project, services, {"a": runbook("ls a"), "b": runbook("ls b")}, cache=cache)
    assert "ls a" in site.files["incident-pack.html"]
    assert sorted(read) == ["ls a", "ls b"]

    read.clear()
    site = Rendered(project, None, {"b": runbook("rm -r b")}, cache=cache)
    assert all(command in site.files["incident-pack.html"] for command in ("ls a", "rm -r b"))
    assert read == ["rm -r b"]
