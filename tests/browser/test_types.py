import json

import pytest

pytestmark = pytest.mark.browser

KINDS = {
    "gateway.networking.k8s.io": ["HTTPRoute", "GRPCRoute", "Gateway"],
    "postgresql.cnpg.io": ["Cluster"],
    "cluster.x-k8s.io": ["Cluster"],
    "cert-manager.io": ["Certificate"],
}
KIND = 'no matches for kind "{}" in version "{}/v1"'.format
TYPE = 'error: the server doesn\'t have a resource type "{}"'.format
FIRST = {
    KIND("HTTPRoute", "gateway.networking.k8s.io"): "crds/httproutes.",
    KIND("GRPCRoute", "gateway.networking.k8s.io"): "crds/grpcroutes.",
    KIND("Gateway", "gateway.networking.k8s.io"): "crds/gateways.",
    KIND("Cluster", "postgresql.cnpg.io"): "crds/clusters.postgresql",
    KIND("Cluster", "cluster.x-k8s.io"): "crds/clusters.cluster",
    KIND("Certificate", "cert-manager.io"): "services/gateway/",
    TYPE("httproutes"): "crds/httproutes.",
    TYPE("grpcroute"): "crds/grpcroutes.",
    TYPE("certificates"): "crds/certificates.",
}
UNKNOWN = [KIND("ClusterIssuer", "cert-manager.io"), KIND("TCPRoute", "gateway.networking.k8s.io"), TYPE("widgets")]


def test_the_lookup_finds_the_type(project, page, serve):
    resources = [{"apiVersion": f"{group}/v1", "kind": kind} for group, kinds in KINDS.items() for kind in kinds]
    project.catalog({"gateway": {"resources": resources}})
    symptoms = {"Ours": '`no matches for kind "Certificate"`', "Any type": "`no matches for kind`"}
    operations = [{"title": title, "symptoms": text, "steps": ["kubectl get crd"]} for title, text in symptoms.items()]
    project.insights("gateway", {"operations": operations})
    project.build()
    page.goto(f"{serve(project.site)}oncall/")

    def links(text):
        page.fill("#lookup-text", text)
        return page.locator("#lookup-results a").evaluate_all("links => links.map((link) => link.href)")

    def noisy(error):
        line = {"level": "error", "ts": "2026-03-14T02:11:09Z", "msg": f"gateway/shop dry-run failed: {error}"}
        return [error, json.dumps(line), f"\x1b[31mE0314 02:11:09 cluster sync: {error} ensure CRDs are installed"]

    for error, url in FIRST.items():
        for text in noisy(error):
            assert url in links(text)[0], text
    assert "crds/certificates." in "".join(links(KIND("Certificate", "cert-manager.io")))
    for text in (text for error in UNKNOWN for text in noisy(error)):
        assert "/crds/" not in "".join(links(text)), text
    assert links("GRPCRoute stuck Terminating")[0].endswith("grpcroutes.gateway.networking.k8s.io/#stuck-finalizer")
    assert page.errors == []
