"""What follows a service to a new slug, and units that run nothing."""

import json

from tests.importers.repository import subject_of
from tests.support import text_of


def unit(name, **facts):
    return {"origin": f"Kustomization/flux-system/{name}", "digests": {f"Namespace//{name}": "1"}, **facts}


def test_what_was_written_for_former_slugs(project):
    project.catalog({"till-north": {}, "till-south": {}, "web": {}})
    project.insights("till-north", {"owner": "pay", "intro": "Takes cash.", "operations": [{"scenario": "Down"}]})
    project.insights("till-south", {"owner": "shop", "intro": "Takes cards.", "operations": [{"scenario": "Slow"}]})
    project.insights("web", {"uses": "till-south"})
    project.commit()
    project.catalog({"till": {"formerly": ["till-north", "till-south", "web", "../up"]}, "web": {}})
    subject = subject_of(project.folder / "service-catalog.json")
    assert subject.platform.aliases == {"till-north": "till", "till-south": "till"}
    assert [runbook.title for runbook in subject.runbooks["till"]] == ["Down", "Slow"]
    assert subject.platform.services["till"].insights.intro == "Takes cash.\n\nTakes cards."
    assert subject.graph.uses.direct("web") == ["till"]
    checked = project.run("check", "--strict")
    assert checked.status == 0
    assert "Its owner cannot be shown" in checked.out + checked.err
    found = json.loads(project.run("diff", "HEAD", "--format", "json").out)
    assert (found["added"], found["removed"], list(found["changed"]), found["affected"]) == ([], [], ["till"], [])


def test_units_that_run_nothing_are_put_aside(project):
    services = {
        "crds": unit("crds", layer="base"),
        "hidden": unit("hidden", not_inspected="It is elsewhere."),
        "operated": unit("operated", resources=[{"apiVersion": "db.example/v1", "kind": "Database"}]),
        "typed": {},
        "web": {"depends_on": ["crds", "hidden"], "formerly": "apps"},
    }
    project.catalog(services)
    project.build()

    def rows(folder):
        return [text_of(cell) for cell in project.page(folder).select(".sc-sortable tbody th")]

    assert rows("services") == ["hidden", "operated", "typed", "web", "crds"]
    assert rows("scorecard") == ["hidden", "operated", "typed", "web"]
    assert [link.text for link in project.page("").select("section:has(#most-needed) li a")] == ["hidden"]
    home = (project.site / "index.html").read_text("utf-8")
    assert "services/operated/" in home
    assert "services/crds/" not in home
    assert (project.site / "services/crds/index.html").is_file()
    assert "services/web/" in (project.site / "services/apps/index.html").read_text("utf-8")
    assert (project.site / "services/apps/index.md").read_text("utf-8").startswith("# web\n")
