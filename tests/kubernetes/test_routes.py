import json
import re

import pytest

from mkdocs_service_catalog.checks.review import review
from mkdocs_service_catalog.model.options import Options
from mkdocs_service_catalog.pages.routes import hosts_of
from tests.importers.flux.repository import Repository, ks, release, thing
from tests.kubernetes.routing import API, CLASS, faults, gateway, gateway_class, ingress, ingress_class, route, traced
from tests.pages.rendering import Rendered, rows
from tests.support import ROOT, SHARED

APP = thing("Service", "app", "web")
FAR = thing("Service", "app", "far")
REFUSED = "NotAllowedByListeners"
REASONS = f"NoMatchingParent|{REFUSED}|NoMatchingListenerHostname|RefNotPermitted|BackendNotFound"
TO_FAR = [gateway(), FAR, route(backend={"namespace": "far"})]
TYPO = [gateway(), route(backend={"name": "db-rw"})]
MIRROR = {"type": "RequestMirror", "requestMirror": {"backendRef": {"name": "copy"}}}
SET = thing("ListenerSet", "set", "web", API, spec={"parentRef": {"name": "gate"}, "listeners": [{"name": "more"}]})
TO_SET = route(parent={"kind": "ListenerSet", "name": "set", "sectionName": "more"})


@pytest.fixture(autouse=True)
def _kustomize(need):
    need("kustomize")


def grant(kind="HTTPRoute", group="gateway.networking.k8s.io", **to):
    spec = {"from": [{"group": group, "kind": kind, "namespace": "web"}], "to": [{"group": "", "kind": "Service"} | to]}
    return thing("ReferenceGrant", "grant", "far", API, spec=spec)


def selecting(key, operator, *values):
    selector = {"matchExpressions": [{"key": key, "operator": operator, "values": list(values)}]}
    allowed = {"namespaces": {"from": "Selector", "selector": selector}}
    return [gateway("edge", allowedRoutes=allowed), route(parent={"namespace": "edge"})]


def trusting(per_port=False, **reference):
    tls = {"validation": {"caCertificateRefs": [{"group": "", "kind": "ConfigMap", "name": "ca"} | reference]}}
    frontend = {"perPort": [{"port": 443, "tls": tls}]} if per_port else {"default": tls}
    return gateway(spec={"tls": {"frontend": frontend}})


def asking(**reference):
    return gateway(filters={"requests": [{"type": "ExternalAuth", "externalAuth": {"backendRef": reference}}]})


def gateway_grant(kind):
    found = grant("Gateway")
    found["spec"]["to"][0]["kind"] = kind
    return found


CASES = {
    "authority": ([trusting()], []),
    "authority in a secret": ([trusting(kind="Secret")], []),
    "authority of no kind": ([trusting(kind="Pod")], ["InvalidCACertificateKind"]),
    "far authority": ([FAR, trusting(namespace="far"), gateway_grant("Secret")], ["RefNotPermitted"]),
    "far authority of a port": ([FAR, trusting(True, namespace="far")], ["RefNotPermitted"]),
    "granted authority": ([FAR, trusting(namespace="far"), gateway_grant("ConfigMap")], []),
    "client certificate": (
        [gateway(spec={"tls": {"backend": {"clientCertificateRef": {"kind": "Pod", "name": "c"}}}})],
        ["InvalidClientCertificateRef"],
    ),
    "ignored certificate": (
        [FAR, gateway(tls={"mode": "Passthrough", "certificateRefs": [{"name": "c", "namespace": "far"}]})],
        [],
    ),
    "listener filter": ([asking(name="app")], []),
    "missing listener filter": ([asking(name="ap")], ["InvalidListenerFilterRef"]),
    "far listener filter": ([FAR, asking(name="app", namespace="far")], ["RefNotPermitted"]),
    "granted listener filter": ([FAR, asking(name="app", namespace="far"), gateway_grant("Service")], []),
    "protocol in lower case": ([gateway(protocol="udp"), route()], [REFUSED]),
    "plain": ([gateway(), route()], []),
    "no gateway": ([gateway(), route(parent={"name": "gait"})], ["NoMatchingParent"]),
    "variable parent": ([gateway(), route(parent={"name": "${GATE}"})], []),
    "foreign namespace": ([route(parent={"namespace": "platform"})], []),
    "section and port": ([gateway(), route(parent={"sectionName": "http", "port": 81})], ["NoMatchingParent"]),
    "grpc": ([gateway(), route("GRPCRoute")], []),
    "tls": ([gateway(protocol="TLS"), route("TLSRoute")], []),
    "tcp": ([gateway(protocol="TCP"), route("TCPRoute")], []),
    "udp on tcp": ([gateway(protocol="TCP"), route("UDPRoute")], [REFUSED]),
    "kinds": ([gateway(allowedRoutes={"kinds": [{"kind": "GRPCRoute"}]}), route()], [REFUSED]),
    "name label": (selecting("kubernetes.io/metadata.name", "NotIn", "web"), [REFUSED]),
    "unseen labels": (selecting("team", "Exists"), []),
    "seen labels": ([*selecting("team", "Exists"), thing("Namespace", "web")], [REFUSED]),
    "right labels": ([*selecting("team", "In", "a"), thing("Namespace", "web", labels={"team": "a"})], []),
    "deep wildcard": ([gateway(hostname="*.a.io"), route(hostnames=["x.y.a.io"])], []),
    "apex": ([gateway(hostname="*.a.io"), route(hostnames=["a.io"])], ["NoMatchingListenerHostname"]),
    "mesh": ([FAR, route(parent={"group": "", "kind": "Service", "name": "app"}, backend={"namespace": "far"})], []),
    "set": ([gateway(spec={"allowedListeners": {"namespaces": {"from": "Same"}}}), SET, TO_SET], []),
    "set refused": ([gateway(), SET, TO_SET], ["NotAllowed"]),
    "granted": ([*TO_FAR, grant()], []),
    "other name": ([*TO_FAR, grant(name="other")], ["RefNotPermitted"]),
    "other kind": ([*TO_FAR, grant("GRPCRoute")], ["RefNotPermitted"]),
    "other group": ([*TO_FAR, grant(group="")], ["RefNotPermitted"]),
    "certificate": ([FAR, gateway(tls={"certificateRefs": [{"name": "c", "namespace": "far"}]})], ["RefNotPermitted"]),
    "mirror": ([gateway(), route(rules=[{"filters": [MIRROR]}])], ["BackendNotFound"]),
    "strange kind": ([gateway(), route(backend={"group": "x.example.com", "kind": "X"})], ["InvalidKind"]),
    "unrelated chart": ([*TYPO, release("redis", namespace="far")], ["BackendNotFound"]),
    "chart beside": ([*TYPO, release("redis", namespace="web")], []),
    "operator": ([*TYPO, thing("Cluster", "db", "web", "postgresql.cnpg.io/v1")], []),
    "not inspected": ([*TYPO, ks("other", source="elsewhere")], []),
    "no class": ([gateway(), gateway_class("example.com/x", "private")], ["no-controller"]),
    "class of a chart": ([gateway(), gateway_class("example.com/x", "private"), release("traefik")], []),
    "no default": ([ingress(), ingress_class("a")], ["no-controller"]),
    "two defaults": ([ingress(), ingress_class("a", True), ingress_class("b", True)], []),
    "no classes in sight": ([ingress()], []),
}


@pytest.mark.parametrize("case", CASES)
def test_reasons(project, case):
    manifests, expected = CASES[case]
    assert faults(traced(project, [APP, *manifests])) == expected


@pytest.mark.parametrize(("case", "code"), [("no gateway", "route-not-attached"), ("mirror", "unresolved-reference")])
def test_check_names_the_code_and_the_reason(project, case, code):
    manifests, [reason] = CASES[case]
    repo = Repository(project)
    repo.run(json.loads(json.dumps({"cluster/all.yaml": [APP, *manifests]})))
    findings = json.loads(project.run("check", "--catalog", repo.catalog, "--format", "json").out)
    assert [finding["code"] for finding in findings if reason in finding["message"]] == [code]


@pytest.mark.parametrize(
    ("found", "name"), [(ingress(ingressClassName="a"), "a"), (ingress({CLASS: "a"}), "a"), (ingress(), "b")]
)
def test_each_way_to_name_a_class(project, found, name):
    routes = traced(project, [APP, found, ingress_class("a"), ingress_class("b", default=True)])
    assert ([way.control.class_name for way, _ in routes.ways], faults(routes)) == ([name], [])


def imported(project, files, **entries):
    repo = Repository(project)
    repo.run(json.loads(json.dumps(files)), **entries)
    return review(Options.beside(repo.catalog))


def test_common_metadata_labels_namespaces_and_names_classes(project):
    common = {"labels": {"team": "a"}, "annotations": {CLASS: "b"}}
    objects = [APP, *selecting("team", "In", "a"), thing("Namespace", "web", labels={"team": "z"}), ingress()]
    files = {"cluster/all.yaml": [ks("web", commonMetadata=common), ingress_class("b")], "apps/web/all.yaml": objects}
    assert faults(imported(project, files).routes) == []


def test_environments_that_agree_share_a_row(project):
    hosts = {"dev": "test.a.io", "stage": "test.a.io", "prod": "a.io"}
    files = {f"{name}/all.yaml": [APP, gateway(), route(hostnames=[host])] for name, host in hosts.items()}
    ways = imported(project, files, **{name: name for name in hosts}).routes.ways
    assert [(way.hostname, places) for way, places in ways] == [("a.io", ["prod"]), ("test.a.io", ["dev", "stage"])]


def test_hostnames_are_those_of_the_backend_alone(project):
    parts = {"edge": gateway(), "paths": route(hostnames=["b.io", "*.a.io", "${HOST}"]), "app": APP}
    files = {f"apps/{name}/all.yaml": [part] for name, part in parts.items()}
    subject = imported(project, files | {"cluster/all.yaml": [ks(name) for name in parts]})
    assert [hosts_of(subject, name) for name in parts] == [[], [], ["${HOST}", "*.a.io", "b.io"]]


def test_the_manuals_example(project):
    example = re.search(r"```json(.*?)```", (ROOT / "docs/routing.md").read_text("utf-8"), re.DOTALL)[1]
    site = Rendered(project, json.loads(example)["services"])
    [row] = rows(site["routes"], "Routes")
    assert row[0] == "shop.example.com/api/checkout"
    assert row[3:] == ["edge/public https", "kong", "edge kong"]
    assert rows(site["services/checkout"], "Routes") == [row]


@pytest.mark.shared_data
def test_conformance(project):
    folder, repo = SHARED / "gateway-api", Repository(project)
    for case, expected in json.loads((folder / "conformance.expected.json").read_text("utf-8")).items():
        names = {"base": "base", "case": case}
        repo.run({f"cluster/{k}.yaml": (folder / f"conformance/{n}.yaml").read_bytes() for k, n in names.items()})
        result = project.run("check", "--catalog", repo.catalog)
        assert sorted(set(re.findall(REASONS, result.out + result.err))) == expected, case
