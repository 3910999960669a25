"""What is recorded of each kind of route."""

import pytest

from mkdocs_service_catalog.importers.extract.route_rules import matches_by_host
from mkdocs_service_catalog.importers.extract.vendor_routes import vendor_route
from mkdocs_service_catalog.importers.manifest import Manifest
from tests.importers.flux.repository import PLANTED, thing
from tests.kubernetes.routing import faults, gateway, route, traced

ALL = {"path": "/"}


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("Host(`a.test`)", {"a.test": [ALL]}),
        ('Host(`a.test`, "b.test")', {"a.test": [ALL], "b.test": [ALL]}),
        (
            "Host(`a.test`) && (PathPrefix(`/x`) || Path(`/y`))",
            {"a.test": [{"path": "/x", "type": "StringPrefix"}, {"path": "/y", "type": "Exact"}]},
        ),
        (
            "Host(`a.test`) || Host(`b.test`) && Path(`/y`)",
            {"a.test": [ALL], "b.test": [{"path": "/y", "type": "Exact"}]},
        ),
        (
            "Host(`a.test`) && !(Method(`PUT`) || Header(`x-leaf`, `red`))",
            {"a.test": [ALL | {"conditions": ["no method PUT", "no header x-leaf: red"]}]},
        ),
        ("!Host(`a.test`)", {"": [ALL | {"conditions": ["no Host(a.test)"]}]}),
        ("Host(`a.test`) && PathRegexp(`^/v\\d`)", {"a.test": [{"path": "^/v\\d.*", "type": "RegularExpression"}]}),
        ("Host(`a.test`) &&", {}),
        ("(Host(`a.test`)", {}),
        ("", {}),
    ],
)
def test_traefiks_expressions(expression, expected):
    assert matches_by_host(expression) == expected


def istio(**spec):
    spec = {"hosts": ["pot.tea.test"], "gateways": ["edge/gate"]} | spec
    return thing("VirtualService", "door", "web", "networking.istio.io/v1", spec=spec)


def sent(host, **more):
    return {"destination": {"host": host}} | more


def test_what_takes_no_outside_requests_is_no_route():
    others = [
        istio(gateways=["mesh"]),
        istio(gateways=[]),
        istio(gateways=["mesh", "gate"], hosts=["app", "app.web.svc.cluster.local"]),
        thing("Route", "door", "web", "serving.knative.dev/v1", spec={"host": "pot.tea.test"}),
        thing("HTTPProxy", "part", "web", "projectcontour.io/v1", spec={"routes": [{"services": [{"name": "app"}]}]}),
        thing("IngressRoute", "odd", "web", "traefik.io/v1alpha1", spec={"routes": ["x", {"match": ["y"]}]}),
    ]
    assert [vendor_route(Manifest(other)) for other in others] == [{}] * len(others)


def test_every_kind_gives_its_hostname_paths_and_backends(project, need):
    need("kustomize")
    traefik = {
        "routes": [{"match": "Host(`t.tea.test`) && PathPrefix(`/t`)", "services": [{"name": "app", "port": 80}]}]
    }
    http = [
        {"match": [{"uri": {"prefix": "/old"}}], "redirect": {"uri": "/new"}},
        {"route": [sent("app.web.svc.cluster.local", weight=100), sent("next")]},
        {"match": [{"uri": {"prefix": "/never"}}], "route": [sent("app")]},
    ]
    openshift = {"host": "o.tea.test", "to": {"name": "app"}, "alternateBackends": [{"name": "next", "weight": 25}]}
    contour = {
        "virtualhost": {"fqdn": "c.tea.test"},
        "routes": [{"conditions": [{"prefix": "/c"}], "services": [{"name": "app"}, {"name": "copy", "mirror": True}]}],
        "includes": [{"name": "part", "namespace": "far", "conditions": [{"prefix": "/part"}]}],
    }
    routes = traced(
        project,
        [
            thing("Service", "app", "web"),
            thing("IngressRoute", "door", "web", "traefik.io/v1alpha1", spec=traefik),
            istio(http=http),
            thing("Route", "door", "web", "route.openshift.io/v1", spec=openshift),
            thing("HTTPProxy", "door", "web", "projectcontour.io/v1", spec=contour),
        ],
    )
    found = [
        (way.hostname, way.paths, way.redirect or [f"{to.target} {to.share}".strip() for to in way.destinations])
        for way, _ in routes.ways
    ]
    assert found == [
        ("c.tea.test", ("/c",), ["Service web/app"]),
        ("c.tea.test", ("/part",), ["HTTPProxy far/part"]),
        ("o.tea.test", ("/",), ["Service web/app 80%", "Service web/next 20%"]),
        ("pot.tea.test", (), ["Service web/app 100%", "Service web/next 0%"]),
        ("pot.tea.test", ("/old",), "/new (301)"),
        ("t.tea.test", ("/t",), ["Service web/app"]),
    ]
    assert faults(routes) == []


def test_gateway_api_matches_weights_and_redirects(project, need):
    need("kustomize")
    match = {
        "path": {"type": "Exact", "value": "/cup"},
        "method": "POST",
        "headers": [{"name": "x-leaf", "value": "green"}, {"name": "x-api-key", "value": PLANTED}],
        "queryParams": [{"name": "size", "type": "RegularExpression", "value": "x+l"}],
    }
    moved = {"type": "RequestRedirect", "requestRedirect": {"scheme": "https", "hostname": "mug.tea.test"}}
    rules = [{"matches": [match], "backendRefs": [{"name": "app", "weight": 3}, {"name": "app"}]}, {"filters": [moved]}]
    redirecting, split = (way for way, _ in traced(project, [gateway(), route(rules=rules)]).ways)
    [test] = split.tests
    assert (test.type, test.conditions[:2]) == ("Exact", ("method POST", "header x-leaf: green"))
    assert test.conditions[3] == "query size matching x+l"
    assert [to.share for to in split.destinations] == ["75%", "25%"]
    assert redirecting.redirect == "https://mug.tea.test (302)"
