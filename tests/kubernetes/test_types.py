import json
import re

import pytest
import yaml

from mkdocs_service_catalog.diagnostics import MANIFEST_CODES
from tests.importers.flux.repository import PLANTED, Repository, after, ks, release, thing
from tests.pages.rendering import Rendered, dead_links, rows
from tests.support import SHARED, text_of

TEXT = {"type": "string"}
OPEN = {"x-kubernetes-preserve-unknown-fields": True}
KEEP = {"kustomize.toolkit.fluxcd.io/prune": "disabled"}
PAGE = "crds/widgets.shop.io"


def record(**properties):
    return {"type": "object", "properties": properties}


def version(name="v1", spec=None, status=None, **fields):
    schema = record(spec=spec or record(size=TEXT), **({"status": status} if status else {}))
    return {"name": name, "served": True, "storage": name == "v1", "schema": {"openAPIV3Schema": schema}} | fields


def crd(*versions, name="widgets.shop.io", annotations=None, **spec):
    names = {"kind": "Widget", "plural": "widgets", "shortNames": ["wd"]}
    spec = {"group": "shop.io", "names": names, "scope": "Namespaced", "versions": list(versions or [version()])} | spec
    return thing("CustomResourceDefinition", name, api="apiextensions.k8s.io/v1", annotations=annotations, spec=spec)


def widget(api="v1", **fields):
    return thing("Widget", "cart", "shop", f"shop.io/{api}", **fields)


def files(cluster=None, **apps):
    cluster = cluster or [ks(name) for name in apps]
    return {"cluster/all.yaml": cluster} | {f"apps/{name}/all.yaml": objects for name, objects in apps.items()}


def findings(project):
    found = json.loads(project.run("check", "--format", "json").out)
    return [(d["code"], d["message"]) for d in found if d["code"] in (*MANIFEST_CODES, "missing-schema")]


def codes(project):
    return sorted(code for code, _ in findings(project))


@pytest.fixture
def repo(project, need):
    need("kustomize")
    return Repository(project)


DEFINES = {"crds": [{"group": "shop.io", "kind": "Widget", "versions": [{"name": "v1"}]}]}
WIDGET = {"apiVersion": "shop.io/v1", "kind": "Widget"}
CREATES = {"resources": [WIDGET]}
WAITS = {"depends_on": ["mid"]}
NOT_IN_PROD = {"environments": {"dev": {}, "prod": {"deployed": False}}}


@pytest.mark.parametrize(
    ("app", "provider", "others", "fires"),
    [
        ({}, {}, {}, True),
        ({"depends_on": ["provider"]}, {}, {}, False),
        (WAITS, {}, {"mid": {"depends_on": ["provider"]}}, False),
        (WAITS, {}, {"mid": {}}, True),
        ({"part_of": "mid"}, {}, {"mid": {"depends_on": ["provider"]}}, False),
        (WAITS, {}, {"mid": {"part_of": "top"}, "top": {"depends_on": ["provider"]}}, False),
        (WAITS, {}, {"mid": {"wait": True}, "part": {"part_of": "mid", "depends_on": ["provider"]}}, False),
        (WAITS, {"part_of": "mid"}, {"mid": {"wait": True}}, False),
        (WAITS, {"part_of": "mid"}, {"mid": {}}, True),
        ({"part_of": "mid"}, {"part_of": "mid"}, {"mid": {"wait": True}}, True),
        ({"part_of": "provider"}, {}, {}, False),
        (DEFINES, {}, {}, False),
        ({}, {"crds": []}, {}, False),
        (WAITS, {}, {"mid": {"not_inspected": "Elsewhere."}}, False),
        ({}, {}, {"mid": {"not_inspected": "Elsewhere."}}, True),
        (WAITS, {}, {}, False),
        (WAITS, {}, {"mid": {"chart": "our-crds"}}, False),
        ({"enabled": False}, {}, {}, False),
        ({}, {"enabled": False}, {}, False),
        ({"resources": [WIDGET | {"environments": ["prod"]}]}, NOT_IN_PROD, {}, False),
        ({"resources": [WIDGET | {"environments": ["dev"]}]}, NOT_IN_PROD, {}, True),
        ({"resources": [{"apiVersion": "cilium.io/v2", "kind": "X"}]}, {"chart": "cilium"}, {}, False),
    ],
)
def test_who_must_wait(project, app, provider, others, fires):
    project.catalog({"app": CREATES | app, "provider": DEFINES | provider, **others})
    assert codes(project) == ["missing-dependency"] * fires


@pytest.mark.parametrize("releases", [["cert-manager"], ["cert-manager", "other"]])
def test_the_printed_entry_mends_it(repo, releases):
    apps = {"infra": [release(name) for name in releases], "app": [thing("Issuer", "a", api="cert-manager.io/v1")]}
    repo.run(files([ks("infra", namespace="ops"), ks("app")], **apps))
    [(_, message)] = findings(repo.project)
    assert "Set wait: true on infra" in message
    assert Rendered(repo.project)["services/app"].select(".sc-implied")
    entry = yaml.safe_load(message[message.index("dependsOn") :])
    services = repo.run(files([ks("infra", namespace="ops", wait=True), ks("app", **entry)], **apps))
    assert [services[slug]["origin"] for slug in services["app"]["depends_on"]] == ["Kustomization/ops/infra"]
    assert findings(repo.project) == []
    assert not Rendered(repo.project)["services/app"].select(".sc-implied")


@pytest.mark.parametrize(
    "provider",
    [
        {"depends_on": ["app"]},
        {"part_of": "app"},
        {"depends_on": ["top"]},
        {"resources": [{"apiVersion": "keda.sh/v1", "kind": "ScaledObject"}]},
    ],
)
def test_no_advice_makes_a_loop(project, provider):
    app = CREATES | {"chart": "keda", "part_of": "top"}
    project.catalog({"app": app, "provider": DEFINES | provider, "top": {"wait": True}})
    assert {message.endswith("depends on both.") for _, message in findings(project)} == {True}


def test_the_charts_option(project):
    project.catalog({"app": CREATES, "provider": {"chart": "ours"}})
    project.configure({"charts": {"ours": ["shop.io"]}})
    assert codes(project) == ["missing-dependency"]
    project.build()
    assert ["Provider", "provider inferred"] in rows(project.page(PAGE), "Overview")


GOOD = {
    "status": record(conditions={"type": "array"}),
    "subresources": {"status": {}},
    "additionalPrinterColumns": [{"name": "Size", "jsonPath": ".spec.size"}],
}
OLD = crd(version(), version("v0", served=False), version("v1beta1", deprecated=True))


@pytest.mark.parametrize(
    ("objects", "spec", "expected"),
    [
        ([OLD, widget()], {}, []),
        ([OLD, widget("v0")], {}, ["unserved-version"]),
        ([OLD, widget("v9")], {}, ["unserved-version"]),
        ([OLD, widget("${VERSION}")], {}, []),
        ([OLD, widget("v1beta1")], {}, ["deprecated-version"]),
        ([crd(), widget(spec={"sise": "1"})], {}, ["dropped-field"]),
        ([crd(preserveUnknownFields=True), widget(spec={"sise": "1"})], {}, []),
        ([crd(), widget(spec={PLANTED: "1"}, sops={"mac": "x"})], {}, []),
        ([crd()], {"prune": True}, ["unprotected-crd"]),
        ([crd(annotations=KEEP)], {"prune": True}, []),
        ([crd()], {"prune": True, "commonMetadata": {"annotations": KEEP}}, []),
        ([crd(name="widget.shop.io")], {}, ["misnamed-crd"]),
        ([crd(version("v2"))], {}, ["storage-version"]),
        ([crd(version(), version("v2", storage=True))], {}, ["storage-version"]),
        ([crd(version(**GOOD))], {}, []),
        ([crd(version(status=record(a=TEXT)))], {}, ["no-conditions", "no-printer-columns", "no-status-subresource"]),
    ],
)
def test_findings(repo, objects, spec, expected):
    repo.run(files([ks("app", **spec)], app=objects))
    assert codes(repo.project) == expected
    assert [code.text for code in Rendered(repo.project)[PAGE].select(".admonition li small")].count(
        (expected or [""])[0]
    ) == bool(expected)


def test_dropped_fields(repo):
    schema = record(
        open=record(closed=record()) | OPEN,
        map={"type": "object", "additionalProperties": record(a=TEXT)},
        any={"type": "object", "additionalProperties": True},
        embedded=record() | {"x-kubernetes-embedded-resource": True},
        list={"type": "array", "items": record(a=TEXT)},
    )
    spec = {
        "open": {"x": 1, "closed": {"x": 1}},
        "map": {PLANTED: {"a": "1", "x": 1}},
        "any": {"x": 1},
        "embedded": {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "x": 1},
        "list": [{"a": "1"}, {"x": 1}],
    }
    [resource] = repo.run(files(app=[crd(version(spec=schema)), widget(spec=spec)]))["app"]["resources"]
    assert resource["unknown_fields"] == ["spec.embedded.x", "spec.list[].x", "spec.map.*.x", "spec.open.closed.x"]


def test_each_environment_has_its_own_crd(repo):
    new, old = [crd(version(), version("v2")), widget("v2")], [crd(), widget()]
    repo.run({"a/all.yaml": new, "b/all.yaml": old}, dev="a", prod="b")
    assert codes(repo.project) == []
    repo.run({"b/all.yaml": [crd(), widget("v2")]}, dev="a", prod="b")
    assert codes(repo.project) == ["unserved-version"]


def test_the_page_its_runbooks_and_its_schema(repo):
    size = TEXT | {"description": "Zanzibar", "default": "small", "enum": ["small", "huge"]}
    schema = record(size=size) | {"required": ["size"], "x-kubernetes-validations": [{"rule": "has(self.size)"}]}
    rules = [{"apiGroups": ["shop.io"], "resources": ["widgets/status"], "verbs": ["patch"]}]
    operator = [
        crd(version(spec=schema)),
        thing("ClusterRole", "manager", api="rbac.authorization.k8s.io/v1", rules=rules),
        thing("Deployment", "manager", "ops", "apps/v1", spec={"template": {"spec": {"serviceAccountName": "robot"}}}),
    ]
    repo.run(files([ks("operator"), ks("app", dependsOn=after("operator"))], operator=operator, app=[widget()]))
    project = repo.project
    project.build()
    page = project.page(PAGE)
    assert rows(page, "Instances") == [["app", "shop/cart v1"]]
    for words in ("size string required", "Zanzibar", "Default", "One of small huge", "has(self.size)"):
        assert words in text_of(page.select_one(".sc-schema"))
    for slug in ("app", "operator"):
        assert project.page(f"services/{slug}").select(f'a[href*="{PAGE}"]')
    assert dead_links(project.site) == []
    assert "Zanzibar" not in repo.catalog.read_text() + (project.site / "search/search_index.json").read_text()

    debugging, finalizer = page.select(".sc-runbook")
    order = (
        r"Read-only.*widgets.shop.io cart -n shop .*\.status.*get pods -n ops.*logs deployment/manager -n ops"
        r".*can-i .*serviceaccount:ops:robot.*get events.*get crd widgets.shop.io"
    )
    assert re.search(order, text_of(debugging))
    assert ["destructive" in text_of(step) for step in finalizer.select(".sc-step")] == [False, False, False, True]
    assert "cart" not in text_of(finalizer.select(".sc-step")[-1])

    (project.folder / "service-schemas/widgets.shop.io.json").unlink()
    assert codes(project) == ["missing-schema"]


@pytest.mark.shared_data
def test_the_gateway_api(repo):
    repo.run({f"cluster/{file.name}": file.read_bytes() for file in (SHARED / "gateway-api/crds").iterdir()})
    assert findings(repo.project) == []
    pages = [page for folder, page in Rendered(repo.project).pages.items() if folder.startswith("crds/")]
    assert len(pages) == 10
    assert all("sc-schema" in page.html and len(page.html) < 200_000 for page in pages)


def test_a_loop_elsewhere_does_not_withhold_advice(project):
    provider = DEFINES | {"part_of": "top", "resources": [{"apiVersion": "keda.sh/v1", "kind": "ScaledObject"}]}
    project.catalog({"top": CREATES, "provider": provider, "keda": {"chart": "keda", "part_of": "top"}})
    assert [message.split()[0] for _, message in findings(project) if "dependsOn" in message] == ["provider"]
