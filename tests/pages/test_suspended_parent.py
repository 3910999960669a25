from mkdocs_service_catalog.importers.checkout import Checkout
from mkdocs_service_catalog.importers.request import Request
from mkdocs_service_catalog.importers.sources.auto.choices import flux_entries
from mkdocs_service_catalog.importers.sources.auto.survey import Survey
from tests.pages.rendering import Rendered, rows
from tests.support import text_of

BOTH = {"dev": {}, "prod": {}}
SERVICES = {
    "extras": {"suspended": True, "environments": BOTH},
    "till": {"part_of": "extras", "environments": BOTH},
    "drawer": {"part_of": "till", "environments": BOTH},
    "apps": {"environments": {"dev": {}, "prod": {"suspended": True}}},
    "cart": {"part_of": "apps", "environments": BOTH},
    "trial": {"part_of": "apps", "environments": {"dev": {}, "prod": False}},
}


def test_a_service_under_a_suspended_parent_is_not_plainly_enabled(project):
    site = Rendered(project, SERVICES)
    statuses = {slug: dict(rows(site[f"services/{slug}"], "Overview")).get("Status") for slug in SERVICES}
    assert statuses["till"].startswith("Parent suspended")
    assert "extras is suspended." in statuses["till"]
    assert "apps is suspended in prod." in statuses["cart"]
    assert statuses["drawer"].startswith("Parent suspended")
    assert statuses["cart"].startswith("Parent suspended in prod")
    assert statuses["trial"] is None
    [row] = (row for row in rows(site["services"], "Services") if row[0] == "till")
    assert "Parent suspended" in row
    [markdown] = (
        text for path, text in site.files.items() if path.startswith("services/till") and path.endswith(".md")
    )
    assert "Enabled" not in markdown
    assert "Enabled" not in text_of(site["services/till"])
    assert "[extras]" in next(line for line in markdown.splitlines() if "which is suspended" in line)


def test_a_folder_that_a_kustomization_in_flow_style_names_is_no_entry(project):
    head = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n"
    project.write("clusters/prod/all.yaml", head + "spec: {prune: true, path: ./extras}\n")
    project.write("extras/till.yaml", head + "spec: {path: ./till}\n")
    assert flux_entries(Survey(Checkout(Request(project.folder)))) == ["clusters/prod"]
