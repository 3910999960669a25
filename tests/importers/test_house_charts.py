"""Values and custom resources, read by convention and by rules."""

import json
from pathlib import Path

import pytest
import yaml

from mkdocs_service_catalog.importers.extract.from_rules import apply_rules
from mkdocs_service_catalog.importers.extract.routing import routing_facts
from mkdocs_service_catalog.importers.extract.values.objects import read_from_values
from mkdocs_service_catalog.importers.extract.written import Citations
from mkdocs_service_catalog.importers.found import Applied, Environment, Found, Release
from mkdocs_service_catalog.importers.manifest import Manifest
from mkdocs_service_catalog.importers.stitch import RunningRecorder
from mkdocs_service_catalog.loading.rules_file import parse_rules
from mkdocs_service_catalog.model.tree import Tree
from tests.importers.repository import DEPLOYMENT, PLANTED, Repository, chart, server, thing


class Untraced:
    def __getattr__(self, _):
        return lambda *_: None


class Read:
    """What the extractors make of one release of the chart `house`, or of one custom resource."""

    def __init__(self, text, rules="{}"):
        data, self.rules = yaml.load(text, yaml.BaseLoader), parse_rules(Path("rules.yaml"), rules.encode())
        if "apiVersion" in data:
            applied = [Applied(Manifest(data | {"metadata": {"name": "kiln", "namespace": "shop"}}), None)]
        else:
            applied = read_from_values(Release("kiln", "shop", "house", "1.0.0", Tree(data)), None)
        found = Found({}, applied)
        here = Environment(applied, {"kiln": found})
        apply_rules([here], self.rules)
        citations = Citations(Untraced())
        records = RunningRecorder(here, names_only=False).records(found, "kiln", citations)
        self.entry = found.facts | records | {"routing": routing_facts({"prod": found}, {"prod": citations})}

    @property
    def hosts(self):
        routes = self.entry["routing"].get("routes", [])
        named = [rule.get("hostname") for route in routes for rule in route.get("rules", [])]
        return sorted(filter(None, [*named, *(name for route in routes for name in route.get("hostnames", []))]))

    @property
    def scales(self):
        keys = ("replicas", "autoscaling", "schedule", "suspended")
        found = {each.get("name", ""): [each[k] for k in keys if k in each] for each in self.entry["workloads"]}
        return {name: facts for name, facts in found.items() if facts}

    @property
    def images(self):
        containers = [(w.get("name", ""), c) for w in self.entry["workloads"] for c in w.get("containers", [])]
        return [(name, c.get("image") or c["tag"]) for name, c in containers if c.keys() & {"image", "tag"}]

    @property
    def proposed(self):
        return sorted(each.rule for each in self.rules.proposals.best_first())


@pytest.mark.parametrize(
    ("values", "hosts"),
    [
        ("a: {b: {ingressHost: k.example.com}}", ["k.example.com"]),
        ("ingressHost: a.example.com\nadditionalIngressHosts: [b.example.com]", ["a.example.com", "b.example.com"]),
        ("ingressHost: k.example.com\ningress: {hosts: [k.example.com]}", ["k.example.com"]),
        ("global: {zone: eu}\nweb: {ingressHost: 'k.{{ .Values.global.zone }}.example.com'}", ["k.eu.example.com"]),
        ("route: {enabled: true, host: k.example.com}", ["k.example.com"]),
        ("hostname: kiln.example.com", ["kiln.example.com"]),
        ("web: {ingressHost: 'k.{{ .Values.unset }}.example.com'}", []),
        ("web: {enabled: no, ingressHost: k.example.com}", []),
        ("webEnabled: false\nweb: {ingressHost: k.example.com}", []),
        ("ingressHost: k.example.com\ningress: {enabled: false}", []),
        ("ingressHost: k.example.com\ndisableIngress: true", []),
        ("database: {host: kiln.db.example.com}", []),
        ("host: kiln.db.example.com\nport: 5432", []),
        ("host: ledger.example.com", []),
        ("job: {ingressHost: k.example.com, schedule: '@daily'}", []),
        ("env: {ingressHost: k.example.com}", []),
    ],
)
def test_served_hosts(values, hosts):
    assert Read(values).hosts == hosts


WEB = "image: r.example/kiln:1, replicas: 4"


@pytest.mark.parametrize(
    ("values", "scales"),
    [
        (f"web: {{{WEB}}}", {"": ["4"]}),
        (f"web: {{{WEB}}}\nredis: {{master: {{replicas: 3}}}}", {"": ["4"]}),
        (f"web: {{{WEB}}}\nworker: {{replicas: 2}}", {"web": ["4"], "worker": ["2"]}),
        (f"web: {{{WEB}}}\nworker: {{enabled: false, replicas: 2}}", {"": ["4"]}),
        ("image: r.example/kiln:1\npostgresql: {image: r.example/pg:1, replicas: 3}", {"postgresql": ["3"]}),
        ("image: r.example/kiln:1\nsidecar: {image: r.example/side:1, replicas: 3}", {}),
        ("image: r.example/kiln:1\ndeployment: {replicas: 3}", {"": ["3"]}),
        ("operator: {replicas: 1}", {"operator": ["1"]}),
        ("persistence: {replicas: 3}\nbackup: {schedule: '0 1 * * *'}\nenv: {replicas: 9}", {}),
        (f"web: {{{WEB}, autoscaling: {{enabled: true, maxReplicas: 9}}}}", {"": [{"maximum": "9"}]}),
        (f"web: {{{WEB}, hpa: {{enabled: false, maxReplicas: 9}}}}", {"": ["4"]}),
        (f"web: {{{WEB}, autoscaling: {{enabled: true}}}}", {}),
        (f"web: {{{WEB}, autoscaling: {{maxReplicas: 9}}}}", {}),
        ("job: {image: r.example/kiln:1, schedule: 5 1 * * MON, suspend: true}", {"": ["5 1 * * MON", True]}),
        (f"job: {{{WEB}, schedule: '@daily', hpa: {{enabled: true, max: 2}}}}", {"": ["@daily"]}),
        ("schedule: nightly\nreplicas: '{{ .Values.n }}'", {}),
        (
            "cronjobs: [{name: sweep, schedule: '@daily'}, {name: fire, schedule: '@hourly'}]",
            {"cronjobs.sweep": ["@daily"], "cronjobs.fire": ["@hourly"]},
        ),
    ],
)
def test_replicas_and_schedules_stay_with_their_workload(values, scales):
    assert Read(values).scales == scales


def test_an_image_beside_the_main_section_has_none_of_its_replicas():
    read = Read(f"mailer: {{image: r.example/mail:2}}\nweb: {{{WEB}, sidecar: {{image: r.example/side:3}}}}")
    assert read.images == [("web", "r.example/kiln:1"), ("web", "r.example/side:3"), ("mailer", "r.example/mail:2")]


def test_a_rule_wins_and_is_marked_key_by_key():
    values = """
        replicas: 1
        ingressHost: old.example.com
        unit: {artifact: r.example/kiln, config: {LEDGER_URL: "https://ledger.example.com"}}
        release: {build: "7.1"}
        sizing: {pods: 5}
        doors: [{at: "https://kiln.example.com/fire"}]
        labels: {example.com/team: potters}
        git: git@git.example.com:shop/kiln.git
    """
    rule = (
        "{chart: 'hou*', image: '*.artifact', tag: release.build, replicas: sizing.pods, host: '**.at', code: git,"
        " variables: unit.config, owner: labels.example.com/team, schedule: when}"
    )
    read = Read(values, f"charts: [{rule}, {{chart: other, host: ingressHost}}]")
    assert (read.images, read.scales, read.hosts) == ([("", "r.example/kiln:7.1")], {"": ["5"]}, ["kiln.example.com"])
    assert (read.entry["owner"], read.entry["code_url"]) == ("potters", "https://git.example.com/shop/kiln")
    assert [need["evidence"] for need in read.entry["needs"]] == ["`LEDGER_URL` names `ledger.example.com`"]
    ours, other = read.rules.charts
    assert ([part for part in ours.parts if not ours.is_used(*part)], other.is_used()) == ([("schedule",)], False)


@pytest.mark.parametrize("fact", ["image", "tag", "host", "replicas", "schedule", "variables", "owner", "code"])
def test_a_rule_publishes_no_secret(fact):
    values = f"""
        db: {{password: {PLANTED}/a.b, pin: 4711, token: {PLANTED}}}
        secrets: {{mail: {PLANTED}, hook: "https://{PLANTED}.example.com/x"}}
        misc: {{stripe: Zq8{PLANTED[:4]}X7vK2mP9wL4tR6yB1nC3, remote: "https://bot:{PLANTED}@git.example.com/a/b"}}
    """
    path = "secrets" if fact == "variables" else "'**'"
    entry = Read(values, f"charts: [{{chart: '*', {fact}: {path}}}]").entry
    # A host in a URL is a dependency with or without a rule.
    text = json.dumps({key: value for key, value in entry.items() if key != "needs"})
    assert [secret for secret in (PLANTED, "4711", "Zq8") if secret in text] == []


POD = "{metadata: {labels: {app: kiln}}, spec: {containers: [{name: kiln, image: r.example/kiln:1}]}}"
RULES = "{rules: [{host: shop.example.com, http: {paths: [{path: /kiln, backend: {service: {name: kiln}}}]}}]}"
OVEN = "apiVersion: example.com/v1\nkind: Oven\n"


def test_a_kind_that_wraps_a_workload_and_a_route():
    route = "{hostnames: [kiln.example.com], rules: [{backendRefs: [{name: kiln}]}]}"
    read = Read(
        f"{OVEN}spec: {{size: 3, pods: {POD}, door: {route}}}",
        "kinds: [{kind: Oven, group: '*.com', workload: spec.pods, route: spec.door, replicas: spec.size}]",
    )
    (workload,) = read.entry["workloads"]
    assert (workload["selector"], workload["replicas"], workload["read_from"]) == ("app=kiln", "3", "rule")
    assert read.hosts == ["kiln.example.com"]


def test_a_rule_for_a_built_in_kind_reads_its_owner_and_invents_nothing():
    text = f"apiVersion: apps/v1\nkind: Deployment\nspec: {{crew: potters, template: {POD}}}"
    entry = Read(text, "kinds: [{kind: Deployment, owner: spec.crew}]").entry
    assert entry == Read(text).entry | {"owner": "potters"}


def test_wrapped_ingress_rules_need_no_rule_unless_they_only_describe():
    assert Read(f"{OVEN}template: {{spec: {RULES}}}").hosts == ["shop.example.com"]
    assert Read(f"apiVersion: example.com/v1\nkind: OvenTemplate\nspec: {RULES}").hosts == []


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        (
            "unit: {artifact: r.example/kiln:1}\nedge: {fqdn: k.example.com}\nteam: potters\n"
            "repoUrl: https://git.example.com/shop/kiln\ndatabase: {host: db.example.com}",
            ["code: repoUrl", "host: edge.fqdn", "image: unit.artifact", "owner: team"],
        ),
        (f"{OVEN}template: {POD}", ["workload: template"]),
        ("image: r.example/kiln:1\ningressHost: k.example.com\nedge: {fqdn: k.example.com}", []),
    ],
)
def test_what_is_proposed_is_read_once_pasted(text, rules):
    section, subject = ("kinds", "kind: Oven, group: example.com") if OVEN in text else ("charts", "chart: house")
    proposed = Read(text).proposed
    assert proposed == [f"{{{subject}, {rule}}}" for rule in rules]
    taught = Read(text, f"{section}: [{', '.join(proposed)}]")
    assert taught.proposed == []
    assert all(rule.is_used(*part) for rule in getattr(taught.rules, section) for part in rule.parts)


def release(name, values, chart="house", source="HelmRepository"):
    spec = {"chart": {"spec": {"chart": chart, "sourceRef": {"kind": source, "name": "flux-system"}}}, "values": values}
    return thing("HelmRelease", name, "flux-system", "helm.toolkit.fluxcd.io/v2", spec=spec)


def test_an_import_joins_calls_and_traces_what_rules_read(project):
    repo, calls = Repository(project), {"KILN_URL": "https://kiln.example.com", "API_URL": "https://glaze.example.com"}
    releases = [
        release("kiln", {"web": {"image": "r.example/kiln:1", "replicas": 4, "ingressHost": "kiln.example.com"}}),
        release("glaze", {"web": {"environment": calls}, "door": "glaze.example.com", "pods": 2}),
        release("shelf", {"global": {"zone": "eu"}}, "./charts/thin", "GitRepository"),
        release("wheel", {"crew": "throwers"}, "./charts/own", "GitRepository"),
    ]
    rules = "charts: [{chart: house, host: door, replicas: pods}, {chart: charts/own, owner: crew, code: git}"
    project.write("catalog-rules.yaml", rules + ", {chart: thin, replicas: web.size}]")
    own = chart("charts/own", {"d.yaml": DEPLOYMENT}, {"git": "https://git.example.com/shop/wheel"})
    parts = {"web": {"ingressHost": "shelf.{{ .Values.global.zone }}.example.com", "size": 3}, "job": {"image": "a/b"}}
    needed = [{"name": name, "version": "1.0.0", "repository": "oci://r.example"} for name in parts]
    services = repo.run({"cluster/apps.yaml": releases} | own | chart("charts/thin", {}, parts, dependencies=needed))
    assert {each["name"]: each.get("replicas") for each in services["shelf"]["workloads"]} == {"web": "3", "job": None}
    assert (repo.edges, repo.needs.outside) == ({("glaze", "kiln")}, {})
    assert len(repo.needs.services["glaze"]["kiln"].evidence) == 1
    assert (services["wheel"]["owner"], services["wheel"]["code_url"]) == (
        "throwers",
        own["charts/own/values.yaml"]["git"],
    )
    places = {
        (slug, fact): (record["file"], f"{record.get('under', '')}.{key}".rpartition("values.")[2].strip("."))
        for slug, entry in services.items()
        for record in entry.get("written", [])
        for fact, key in record["keys"].items()
    }
    wanted = {
        ("kiln", "replicas"): ("cluster/apps.yaml", "web.replicas"),
        ("kiln", "hostname kiln.example.com"): ("cluster/apps.yaml", "web.ingressHost"),
        ("glaze", "replicas"): ("cluster/apps.yaml", "pods"),
        ("glaze", "hostname glaze.example.com"): ("cluster/apps.yaml", "door"),
        ("shelf", "hostname shelf.eu.example.com"): ("charts/thin/values.yaml", "web.ingressHost"),
        ("wheel", "owner"): ("cluster/apps.yaml", "crew"),
        ("wheel", "code_url"): ("charts/own/values.yaml", "git"),
    }
    assert {key: places.get(key) for key in wanted} == wanted


def test_a_host_that_it_serves_is_not_outside(project):
    def ingress(name, host, backend):
        paths = [{"path": "/", "backend": {"service": {"name": backend}}}]
        spec = {"rules": [{"host": host, "http": {"paths": paths} if backend else {}}]}
        return thing("Ingress", name, "shop", "networking.k8s.io/v1", spec=spec)

    urls = {f"{name.upper()}_URL": f"https://{name}.example.com" for name in ("kiln", "a.kiln", "bare", "ledger")}
    routes = [ingress("kiln", "kiln.example.com", "kiln"), ingress("any", "*.kiln.example.com", "kiln")]
    repo = Repository(project, "manifests")
    repo.run({"cluster/kiln.yaml": [*server("kiln", env=urls), *routes, ingress("bare", "bare.example.com", "")]})
    assert list(repo.needs.outside["kiln"]) == ["ledger.example.com"]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("{expose: {host: shop.example.com}}", ["shop.example.com"]),
        ("{virtualService: {hosts: [shop.example.com, kiln.shop.svc], gateways: [edge/main]}}", ["shop.example.com"]),
        ("{istio: {enabled: false, hosts: [shop.example.com]}}", []),
        ("{route: {host: relay.example.com, port: 25}}", []),
        ("{ingress: {fqdn: shop.example.com}}", ["shop.example.com"]),
        ("{ingress: {domain: kiln.example.com}}", ["kiln.example.com"]),
        ("{ingress: {domain: example.com, subdomain: kiln}}", []),
        ("{ingress: {host: kiln, baseDomain: example.com}}", []),
        ("{publicUrl: 'https://kiln.example.com'}", ["kiln.example.com"]),
        ("{url: 'https://stock.example.com', stock: {url: 'https://kiln.example.com'}}", []),
    ],
)
def test_hostnames_under_other_keys(values, expected):
    assert Read(values).hosts == expected


def test_replicas_with_bounds_are_an_autoscaler():
    read = Read("{imageRepo: acme/kiln, imageTag: v2, replicas: {min: 2, max: 6}}")
    assert (read.scales, read.images) == ({"": [{"minimum": "2", "maximum": "6"}]}, [("", "acme/kiln:v2")])


@pytest.mark.parametrize("kind", ["ImageUpdater", "ClusterVersion", "ClusterImageCatalog"])
def test_a_resource_that_only_names_images_runs_none(kind):
    assert not Read(f"{{apiVersion: a.example/v1, kind: {kind}, spec: {{image: acme/kiln:1}}}}").entry.get("workloads")


def test_the_conventions_publish_no_secret():
    values = f"secrets: {{env: {{MAIL: {PLANTED}}}}}\ndb: {{image: 'bot:{PLANTED}@r.example/db:1'}}\n"
    read = Read(values + "web: {image: 'r.example/web:1@sha256:0a1b'}")
    assert PLANTED not in json.dumps(read.entry)
    assert read.images == [("", "r.example/web:1@sha256:0a1b")]
