"""A Kustomization that holds applications, from the import to the pages and the diff."""

import json

from mkdocs_service_catalog.model.supporting import runs_nothing
from mkdocs_service_catalog.model.tools import tool_of
from tests.importers.flux.repository import after, ks, release, thing
from tests.importers.repository import server, subject_of


def test_an_application_keeps_its_slug_and_insights_when_others_join_it(repo):
    checks = [{"kind": "Deployment", "name": "till", "namespace": "shop"}]
    files = {
        "cluster/ks.yaml": [ks("apps", "./apps", dependsOn=after("rbac"), healthChecks=checks), ks("rbac", "./rbac")],
        "rbac/a.yaml": thing("ServiceAccount", "deployer", "shop"),
        "apps/stock/a.yaml": server("stock"),
        "apps/namespace.yaml": thing("Namespace", "shop"),
    }
    repo.project.insights("apps", {"intro": "Counts what is left."})
    stock = repo.run(files)["stock"]
    assert (stock["formerly"], stock["source"], stock["depends_on"]) == (["apps"], "apps/stock", ["rbac"])
    repo.project.commit()

    more = {"apps/till/a.yaml": server("till", env={"STOCK_URL": "http://stock"}), "apps/mail/a.yaml": release("mail")}
    services = repo.run(more)
    assert {services[slug]["part_of"] for slug in ("stock", "till", "mail")} == {"apps-kustomization"}
    subject = subject_of(repo.catalog)
    platform, graph = subject.platform, subject.graph
    assert platform.find("apps").slug == "stock"
    assert platform.services["stock"].intro == "Counts what is left."
    assert graph.uses.direct("till") == ["stock"]
    assert graph.upstream.direct("till") == ["rbac"]
    assert graph.upstream.direct("apps-kustomization") == ["rbac", "till"]
    assert tool_of(platform.services["till"]).ready_command() == "flux get kustomizations apps -n flux-system"
    aside = {slug for slug, service in platform.services.items() if runs_nothing(service, platform)}
    assert aside == {"apps-kustomization", "flux-system", "rbac"}

    found = json.loads(repo.project.run("diff", "HEAD", "--format", "json").out)
    assert (found["removed"], found["affected"], found["lost_addresses"]) == ([], [], [])
    assert "removed" not in str(found["changed"])
