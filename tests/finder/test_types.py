import json

from tests.finder.support import reports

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


def test_the_lookup_finds_the_type(project):
    resources = [{"apiVersion": f"{group}/v1", "kind": kind} for group, kinds in KINDS.items() for kind in kinds]
    project.catalog({"gateway": {"resources": resources}})
    symptoms = {"Ours": '`no matches for kind "Certificate"`', "Any type": "`no matches for kind`"}
    operations = [{"title": title, "symptoms": text, "steps": ["kubectl get crd"]} for title, text in symptoms.items()]
    project.insights("gateway", {"operations": operations})
    project.build()

    def links(*texts):
        return [[match["url"] for match in report["alerts"][0]] for report in reports(project.site, texts)]

    def noisy(error):
        line = {"level": "error", "ts": "2026-03-14T02:11:09Z", "msg": f"gateway/shop dry-run failed: {error}"}
        return [error, json.dumps(line), f"\x1b[31mE0314 02:11:09 cluster sync: {error} ensure CRDs are installed"]

    expected = {text: url for error, url in FIRST.items() for text in noisy(error)}
    for (text, url), found in zip(expected.items(), links(*expected), strict=True):
        assert url in found[0], text
    assert "/crds/" not in str(links(*(text for error in UNKNOWN for text in noisy(error))))
    written, stuck = links(KIND("Certificate", "cert-manager.io"), "GRPCRoute stuck Terminating")
    assert "crds/certificates." in "".join(written)
    assert stuck[0].endswith("grpcroutes.gateway.networking.k8s.io/#stuck-finalizer")
