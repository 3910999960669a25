"""Objects that belong to no workload, and those that only a chart's values show."""

import json

import pytest

from tests.importers.flux.repository import ks, release
from tests.importers.repository import Repository, images, server, thing, workload
from tests.kubernetes.test_types import PAGE, crd, widget
from tests.pages.rendering import Rendered, rows
from tests.support import SHARED, text_of

GATEWAY_API = "gateway.networking.k8s.io/v1"


@pytest.fixture
def plain(project):
    return Repository(project, "manifests", "k8s")


def route(name, **spec):
    spec = {"hostnames": [f"{name}.example.com"], "rules": [{"backendRefs": [{"name": "gone", "port": 80}]}]} | spec
    return thing("HTTPRoute", name, "shop", GATEWAY_API, spec=spec)


def test_a_crd_and_its_instance_need_no_workload(plain):
    files = {"k8s/web.yaml": server("web"), "k8s/crd.yaml": crd(), "k8s/cart.yaml": widget(spec={"sise": "1"})}
    assert list(plain.run(files)) == ["web"]
    page = Rendered(plain.project)[PAGE]
    assert ["Provider", "in Git, apart from any service"] in rows(page, "Overview")
    assert rows(page, "Instances") == [["no service", "shop/cart v1"]]
    assert "Widget cart sets spec.sise" in text_of(page)
    assert page.select("#field-spec\\.size")
    assert "There may be" not in text_of(page)
    assert plain.attempt({}, "--check").status == 0
    assert plain.attempt({"k8s/crd.yaml": crd(scope="Cluster")}, "--check").status == 1


def test_a_repository_of_crds_alone_builds(plain):
    assert plain.run({"k8s/crd.yaml": crd()}) == {}
    plain.project.build("--strict")
    assert "The catalog has none" in text_of(plain.project.page(PAGE))


@pytest.mark.shared_data
def test_the_crds_of_gateway_api(plain):
    folder = SHARED / "gateway-api"
    plain.run({f"k8s/{file.name}": file.read_bytes() for file in [*folder.glob("crds/*"), *folder.glob("*/base.yaml")]})
    pages = [page for name, page in Rendered(plain.project).pages.items() if name.startswith("crds/")]
    assert len(pages) == 10
    assert all("sc-schema" in page.html for page in pages)


def test_a_route_that_leads_to_no_workload_is_kept(plain):
    gateway = thing("Gateway", "edge", "shop", GATEWAY_API, spec={"listeners": [{"name": "http", "port": 80}]})
    files = {
        "k8s/web.yaml": server("web"),
        "k8s/edge.yaml": gateway,
        "k8s/a.yaml": route("attached", parentRefs=[{"name": "edge"}]),
        "k8s/b.yaml": route("alone", parentRefs=[{"name": "elsewhere"}]),
    }
    routes = {slug: [r["name"] for r in e.get("routing", {}).get("routes", [])] for slug, e in plain.run(files).items()}
    assert routes == {"alone": ["alone"], "edge": ["attached"], "web": []}


def test_both_versions_of_an_object_that_is_declared_twice(plain):
    files = {f"k8s/{name}.yaml": server("web", image=f"web:{tag}") for name, tag in ("a1", "b2", "c2")}
    [entry] = plain.run(files | {"k8s/same.yaml": [workload("web", image="web:1")]}).values()
    assert images(entry) == ["web:1", "web:2"]
    [caveat] = entry["caveats"]
    assert "`k8s/a.yaml` and `k8s/b.yaml`" in caveat["text"]


def test_a_kind_lists_what_is_read_from_values(project, need):
    need("kustomize")
    asked = {"route": {"hostnames": ["web.example.com"], "parentRefs": [{"name": "edge"}]}}
    files = {
        "cluster/ks.yaml": [ks("web"), ks("till")],
        "apps/web/a.yaml": release("web", values=asked),
        "apps/till/a.yaml": route("till"),
    }
    repo = Repository(project)
    repo.run(files)
    page = Rendered(project)["crds/httproutes.gateway.networking.k8s.io"]
    assert rows(page, "Instances") == [["till", "shop/till v1"], ["web", "apps/web read from values"]]
    assert "There may be more, as web is known only in part." in text_of(page)
    assert json.loads(repo.catalog.read_text()).keys().isdisjoint({"crds", "resources"})
