"""One service on several clusters of an environment, from `stitch` to the pages."""

import json
from dataclasses import replace

import pytest

from mkdocs_service_catalog.changes.difference import difference
from mkdocs_service_catalog.changes.impact import impact_lines
from mkdocs_service_catalog.importers.found import Applied, Found, by_cluster
from mkdocs_service_catalog.importers.imported import Origin
from mkdocs_service_catalog.importers.manifest import Manifest
from mkdocs_service_catalog.importers.request import Request
from mkdocs_service_catalog.importers.sources.layout import entries_by_place
from mkdocs_service_catalog.importers.stitch import stitch
from mkdocs_service_catalog.model.options import Options
from mkdocs_service_catalog.model.places import ANY_CLUSTER
from mkdocs_service_catalog.runbooks.first_response import first_response
from tests.importers.repository import edges_in, server, subject_of, thing
from tests.support import text_of


def origin_of(name):
    return Origin("Kustomization", "flux-system", name)


def app(name, tag="1", env=None, host="", parameters=None, suspended=False, **facts):
    objects = server(name, env=env, image=f"registry.example/{name}:{tag}")
    if host:
        path = {"path": "/", "backend": {"service": {"name": name, "port": {"number": "80"}}}}
        rules = [{"host": host, "http": {"paths": [path]}}]
        objects.append(thing("Ingress", name, "shop", "networking.k8s.io/v1", spec={"rules": rules}))
    applied = [] if facts.get("not_inspected") else [Applied(Manifest(o), None, parameters or {}) for o in objects]
    return origin_of(name), Found(
        {"namespace": "shop", **facts}, applied, part_of=origin_of("root"), suspended=suspended
    )


def imported(project, clusters):
    """From the services of each `environment` or `environment/twin`."""
    places = {}
    for key, services in clusters.items():
        environment, _, home = key.partition("/")
        objects = [applied for _, found in services for applied in found.applied]
        places |= by_cluster(environment, [(origin_of("root"), Found({}, [])), *services], objects, home=home)
    slugs = {origin: origin.name for here in places.values() for origin in here.services}
    result = stitch(places, slugs, Request(project.folder, is_compared=True))
    data = {"_meta": {"importer": "flux", "schema_version": 2}, "services": result.services}
    subject = subject_of(project.write("service-catalog.json", data))
    return result.services, type(subject)(subject.options, replace(subject.platform, fingerprints=result.fingerprints))


def rows_of(table):
    return {text_of(row.th): [text_of(cell) for cell in row.select("td")] for row in table.select("tbody tr")}


@pytest.mark.parametrize(
    ("paths", "places"),
    [
        (["clusters/prod/00"], ["prod"]),
        (["clusters/prod/00", "./clusters/prod/00/"], ["prod"]),
        (["clusters/prod/00/flux", "clusters/prod/01/flux"], ["prod on 00", "prod on 01"]),
        (["eu/a/prod", "us/a/prod", "us/b/prod"], ["prod on eu-a", "prod on us-a", "prod on us-b"]),
    ],
)
def test_clusters_are_named_by_what_tells_their_entries_apart(tmp_path, paths, places):
    assert list(entries_by_place(Request(tmp_path, {"prod": paths}))) == places


def test_what_twins_share_is_said_once_and_what_differs_names_its_cluster(project):
    def web(twin, tag):
        parameters = {"ZONE": twin, "SIZE": "big", "DB_PASSWORD": f"hunter2-{twin}"}
        return app("web", tag, {"MODE": "fast", "ZONE": twin}, "shop.example.com", parameters, twin == "b")

    unread = app("cart", not_inspected="It does not build.")
    services, subject = imported(
        project,
        {
            "prod/a": [web("a", "1"), app("cart"), app("cron"), app("mail")],
            "prod/b": [web("b", "2"), unread, app("mail")],
        },
    )
    here = services["web"]["environments"]["prod"]
    assert here["values"] == {"SIZE": "big"}
    assert [own["variants"] for own in here["clusters"].values()] == [{"DB_PASSWORD": "1"}, {"DB_PASSWORD": "2"}]
    assert "hunter2" not in json.dumps(services)
    assert [(group["values"], group.get("environments")) for group in services["web"]["variables"]] == [
        ({"MODE": "fast"}, None),
        ({"ZONE": "a"}, ["prod on a"]),
        ({"ZONE": "b"}, ["prod on b"]),
    ]
    assert services["mail"]["environments"] == {"prod": {"values": {}, "clusters": {"a": {}, "b": {}}}}
    assert services["cron"]["cluster"] == "a"
    assert [(way.servers, way.overridden_by, at) for way, at in subject.routes.ways] == [(("web",), None, ["prod"])]

    project.build("--strict")
    page = project.page("services/web")
    overview, running, rows, wiring = (
        rows_of(page.select_one(f"[aria-label={name}]"))
        for name in ("Overview", "Environments", "Configuration", "Deployment")
    )
    assert running["prod"] == ["1 prod on a 2 prod on b", "shop.example.com"]
    assert wiring["Cluster"] == ["a, b"]
    assert "Suspended in prod on b" in overview["Status"][0]
    assert (rows["SIZE"], rows["ZONE"]) == (["big"], ["a prod on a b prod on b"])
    assert "Not inspected in prod on b" in text_of(project.page("services/cart"))
    assert "`a` (in prod on a); `b` (in prod on b)" in (project.site / "services/web/index.md").read_text("utf-8")
    compared = text_of(project.page("environments"))
    assert "The version differs for 1 of 4 services" in compared
    assert "cronnot on b" in compared


def test_names_resolve_within_a_cluster_and_hostnames_across(project):
    calls = {"DB_URL": "http://db.shop.svc", "LOG_URL": "http://log.shop.svc", "PAY_URL": "https://pay.example.com"}
    _, subject = imported(
        project,
        {
            "prod": [
                *(app("web", env=calls, cluster=name) for name in ("north", "south")),
                app("db", cluster="north"),
                app("pay", host="pay.example.com", cluster="west"),
                app("log", "2", cluster="north"),
                app("log", env={"DB_URL": calls["DB_URL"]}, cluster=ANY_CLUSTER),
            ]
        },
    )
    needs, platform = subject.needs, subject.platform
    assert edges_in(needs.services) == {("web", "db"), ("web", "log"), ("web", "pay"), ("log", "db")}
    assert list(needs.services["web"]["db"].places) == ["prod on north"]
    assert list(needs.services["web"]["log"].places) == ["prod on north", "prod on south"]
    assert list(needs.nowhere["web"]["db.shop.svc"].places) == ["prod on south"]
    steps = first_response(platform.services["web"], platform, subject.graph, []).steps
    said = {step.command: step.text.rpartition("? ")[2] for step in steps}
    assert said["kubectl --context <cluster-context> get deployment web -n shop"].endswith("clusters `north`, `south`.")
    assert said["kubectl --context <west-context> get deployment pay -n shop"] == "On the cluster `west`."
    assert said["flux get kustomizations web -n flux-system"] == "Has Flux reconciled it?"


def test_commands_that_differ_in_the_name_of_their_cluster_are_one_step(project):
    twins = {f"prod/{name}": [app("web", applied_by=f"Kustomization/flux-system/web-{name}")] for name in ("eu", "us")}
    _, subject = imported(project, twins)
    steps = first_response(subject.platform.services["web"], subject.platform, subject.graph, []).steps
    assert [(step.command, step.text) for step in steps if step.command.startswith("flux")] == [
        (
            "flux --context <cluster-context> get kustomizations web-<cluster-name> -n flux-system",
            "Has Flux reconciled it? On each of the clusters `eu`, `us`.",
        )
    ]


def test_a_change_on_one_twin_names_it(project):
    def twins(tag="1", password="hunter2-a", size="big", more=()):
        first = app("web", tag, {"DB_PASSWORD": password}, parameters={"SIZE": size})
        second = app("web", env={"DB_PASSWORD": "hunter2-b"}, parameters={"SIZE": size})
        return imported(project, {"prod/a": [first, app("cron")], "prod/b": [second, *more]})[1]

    old, new = twins(), twins("2", "hunter3-a", "small", [app("cron")])
    changed = difference(old, new, [], [], has_same_sources=False).changed
    assert {slug: [change.said() for change in changes] for slug, changes in changed.items()} == {
        "cron": ["now deployed in prod on b with registry.example/cron:1"],
        "web": [
            "image registry.example/web in prod on a: 1 → 2",
            "variable DB_PASSWORD in prod on a: its private value changed",
            "SIZE in prod: big → small",
        ],
    }
    steps = first_response(new.platform.services["web"], new.platform, new.graph, []).steps
    assert steps[0].command == "flux --context <cluster-context> get kustomizations web -n flux-system"


def test_twins_that_share_no_object_are_compared(project):
    def twins(tag):
        bare = [app("web", each) for each in ("1", tag)]
        for _, found in bare:
            del found.applied[1:]
        return imported(project, {"prod/a": bare[:1], "prod/b": bare[1:]})[1]

    changed = difference(twins("1"), twins("2"), [], [], has_same_sources=False).changed
    assert [change.said() for change in changed["web"]] == ["image registry.example/web in prod on b: 1 → 2"]


def test_a_service_that_leaves_one_twin_strands_its_users_there(project):
    web = app("web", env={"DB_URL": "http://db.shop"})
    old, new = (imported(project, {"prod/a": [web, *db], "prod/b": [app("db")]})[1] for db in ([app("db")], []))
    assert difference(old, new, [], [], has_same_sources=False).affected_runtime == ["web"]


@pytest.mark.parametrize(("digest", "said"), [("1", []), ("2", ["its manifests changed: Deployment/shop/till"])])
def test_services_that_become_one_on_two_clusters_lose_no_object(project, digest, said):
    def subject(services):
        catalog = {"_meta": {"importer": "argocd", "schema_version": 2}, "services": services}
        return subject_of(project.write("service-catalog.json", catalog))

    def held(digest):
        return {"digests": {"Deployment/shop/till": digest}}

    names = {cluster: f"Application/argocd/till-{cluster}" for cluster in ("north", "south")}
    apart = {f"till-{c}": {"origin": names[c], "cluster": c, "environments": {"prod": {}}, **held("1")} for c in names}
    clusters = {c: {"applied_by": names[c], **held(digest if c == "south" else "1")} for c in names}
    till = {"origin": "Application/argocd/till", "formerly": [*apart], "environments": {"prod": {"clusters": clusters}}}
    changes = difference(subject(apart), subject({"till": till}), [], [], has_same_sources=False).changed["till"]
    assert [change.said() for change in changes if "manifests changed" in change.said()] == said


def test_impact_names_the_twin_on_which_a_service_is_used(project):
    twins = {"prod/a": [app("web", env={"DB_URL": "http://db.shop"}), app("db")], "prod/b": [app("web"), app("db")]}
    assert "└── web  (found, in prod on a)" in impact_lines("db", imported(project, twins)[1])


def test_thirty_environments_are_grouped_by_value(project):
    names = [*(f"test-{number}" for number in range(29)), "idfprod"]
    web = {n: [app("web", "1" if n == "idfprod" else "2", host=f"{n}.example.com")] for n in names}
    imported(project, web)
    project.build("--strict")
    table = project.page("services/web").select_one("[aria-label=Configuration]")
    assert [text_of(cell) for cell in table.select("thead th")] == ["Parameter", "Value"]
    image, hostnames = table.select("tbody td")[:2]
    assert [text_of(badge) for badge in image.select(".sc-badge")] == ["idfprod", "test-0", "test-1", "test-2"]
    assert image.select_one(".sc-others")["data-label"] == "and 26 more"
    assert (len(hostnames.select("code")), len(hostnames.select("details code"))) == (30, 25)
    assert len(project.page("environments").select(".sc-versions thead th")) == 2


def test_production_comes_first(tmp_path):
    first = ["prod", "prd", "live", "idfprod", "production-downstream", "usdfprod-prompt", "EU_Prod2"]
    rest = ["dev", "preprod", "pre-prod", "nonprod", "aws-nonprod", "euwestpreprod", "product-test", "reproduction"]
    assert Options.beside(tmp_path / "service-catalog.json").in_order([*rest, *first]) == [*first, *rest]
