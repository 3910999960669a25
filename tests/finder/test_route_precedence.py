"""The lookup, the pages and the MCP server give one answer for a URL."""

import json
import re

from tests.adapters.mcp.test_server import asking
from tests.finder.support import reports
from tests.importers.repository import PLANTED, Repository, server, thing
from tests.pages.rendering import rows
from tests.support import text_of

NGINX, AWS = "nginx.ingress.kubernetes.io/", "alb.ingress.kubernetes.io/"


def ingress(name, host, backend, marks=None, path="/", port=None, **spec):
    to = {"service": {"name": backend, "port": port or {"number": 80}}}
    rules = [{"host": host, "http": {"paths": [{"path": path, "pathType": "Prefix", "backend": to}]}}]
    return thing("Ingress", name, "shop", "networking.k8s.io/v1", annotations=marks, spec={"rules": rules} | spec)


def action(name, host, **settings):
    return ingress(name, host, name, {f"{AWS}actions.{name}": json.dumps(settings)}, port={"name": "use-annotation"})


def also_at(backend, host, order, *more):
    conditions = [{"field": "host-header", "hostHeaderConfig": {"values": [host]}}, *more]
    return {f"{AWS}conditions.{backend}": json.dumps(conditions), f"{AWS}group.order": order, f"{AWS}group.name": "all"}


def traefik(name, rule, backend, entry="secure", **more):
    spec = {"entryPoints": [entry], "routes": [{"match": rule, "services": [{"name": backend, "port": 80}]} | more]}
    return thing("IngressRoute", name, "shop", "traefik.io/v1alpha1", spec=spec)


KEYED = {"field": "http-header", "httpHeaderConfig": {"httpHeaderName": "x-key", "values": [PLANTED]}}
CANARY = {f"{NGINX}canary": "true", f"{NGINX}canary-weight": "10", f"{NGINX}canary-by-header": "x-try"}
RULE = {"alert": "LeafTeaTestSlow", "expr": "up", "annotations": {"summary": "The leaf tea test is slow"}}
OBJECTS = [
    *(each for name in ("pot", "cup", "lid") for each in server(name)),
    thing("PrometheusRule", "pot", "shop", "monitoring.coreos.com/v1", spec={"groups": [{"rules": [RULE]}]}),
    traefik("low", "Host(`a.test`) && PathPrefix(`/api`)", "cup", priority=2),
    traefik("high", "Host(`a.test`)", "lid", priority=90),
    traefik("plain", "PathPrefix(`/`)", "cup", "plain", priority=9000),
    traefik("short", "Host(`b.test`) && PathPrefix(`/api`)", "cup"),
    traefik("long", "Host(`b.test`) || Host(`b.a-rather-long-name.test`)", "pot", middlewares=[{"name": "login"}]),
    ingress("own", "b.test", "cup", path="/a/path/that/makes/the/rule/longer", ingressClassName="traefik"),
    traefik("any", "PathPrefix(`/health`)", "lid", priority=500),
    ingress("moved", "c.test", "cup", {f"{NGINX}permanent-redirect": f"https://new.test/?key={PLANTED}"}),
    ingress("stale", "d.test", "pot", {f"{NGINX}permanent-redirect": "https://new.test"}, ingressClassName="kong"),
    ingress("main", "e.test", "pot", {f"{NGINX}app-root": "/home", f"{NGINX}from-to-www-redirect": "true"}),
    ingress("trial", "e.test", "lid", CANARY | {f"{NGINX}canary-by-header-value": PLANTED}),
    ingress("coded", "f.test", "pot", {f"{NGINX}server-snippet": "return 418;", f"{NGINX}server-alias": "g.test"}),
    ingress("inner", "h.test", "pot", also_at("pot", "www.h.test", "20"), "/deep"),
    ingress("first", "i.test", "lid", also_at("lid", "*w*.h.test", "10"), "/deep/er"),
    ingress("apart", None, "cup", {f"{AWS}scheme": "internal"}),
    ingress("late", "p.test", "pot", {f"{AWS}group.order": "30"}),
    ingress("last", "q.test", "lid", also_at("lid", "r.test", "1"), defaultBackend={"service": {"name": "cup"}}),
    ingress("keyed", "j.test", "lid", also_at("lid", "k.test", "5", KEYED)),
    ingress("broken", "o.test", "pot", {f"{AWS}conditions.pot": "[{"}),
]
# These name no Service, so they belong to the workload that they are kept with.
ACTIONS = [
    *server("urn"),
    traefik("closed", "Host(`s.test`)", "sorry"),
    action("away", "l.test", Type="redirect", RedirectConfig={"Host": "new.test", "StatusCode": "HTTP_301"}),
    action("shut", "m.test", type="fixed-response", fixedResponseConfig={"statusCode": "503"}),
    action("on", "n.test", type="forward", forwardConfig={"targetGroups": [{"serviceName": "pot", "servicePort": 80}]}),
]
# What is typed, the services that serve it, and part of the answer.
CASES = [
    ("a.test/api/x", ["lid"], ""),
    ("a.test", ["lid"], "gets no requests, as a rule of IngressRoute shop/high comes first"),
    ("b.test/api", ["pot"], "Not read, and may change this: the middleware login"),
    ("b.test/a/path/that/makes/the/rule/longer", ["cup"], ""),
    ("b.test/health", ["lid"], ""),
    ("https://c.test/x", [], "redirects to https://new.test/ (301)"),
    ("d.test/", ["pot"], ""),
    ("e.test/", [], "redirects to /home (302)"),
    ("e.test/x", ["pot", "lid"], "only with the canary's header x-try or the canary's share of 10%"),
    ("www.e.test", [], "redirects to e.test (308)"),
    ("g.test/", ["pot"], "may change this: the annotation nginx.ingress.kubernetes.io/server-snippet"),
    ("www.h.test/deep", ["pot"], ""),
    ("www.h.test/deep/er", ["lid"], ""),
    ("p.test/", ["pot"], ""),
    ("j.test/", ["lid"], ""),
    ("k.test/", ["lid"], "only with a certain value of the header x-key"),
    ("l.test/", [], "redirects to new.test (301)"),
    ("m.test/", [], "answers with the status 503"),
    ("s.test/", [], "a backend that Git does not show"),
    ("n.test/", ["pot"], ""),
    ("o.test/", ["pot"], "conditions that cannot be read"),
    ("https://leaf.tea.test/health", [], "No route in the catalog has the host"),
]


def test_what_comes_before_the_longest_path(project):
    repository = Repository(project, "manifests", "k8s")
    repository.run({"k8s/all.yaml": json.loads(json.dumps(OBJECTS)), "k8s/urn.yaml": ACTIONS})
    project.build()
    ask = asking(repository.catalog)
    for (text, expected, words), report in zip(CASES, reports(project.site, (c[0] for c in CASES)), strict=True):
        [matches], told = report["alerts"], ask("search_services", query=text)
        serving = [match["slug"] for match in matches if any(why.startswith("Serves") for why in match["why"])]
        assert (text, serving, re.findall(r"`(\w+)` \(.*Serves", told)) == (text, expected, expected)
        assert words in str(report)
        assert words in told
    assert "LeafTeaTestSlow" not in str(report) + ask("find_runbooks", text="leaf.tea.test")
    assert "Service: `lid`" in ask("find_runbooks", text="a.test/api/x")
    [unseen] = reports(project.site, ["s.test/"])
    assert unseen["status"].startswith("s.test/ is served by the backend shop/sorry in prod.")

    overridden = [row[0] for row in rows(project.page("routes"), "Routes") if "Gets no requests" in row[1]]
    assert [cell.split()[0] for cell in overridden] == ["a.test/api", "b.test/api"]
    addresses = " ".join(map(text_of, project.page("services/cup").select(".sc-addresses, .sc-running")))
    assert set(re.findall(r"\w\.test\S*", addresses)) == {"b.test/a/path/that/makes/the/rule/longer"}
