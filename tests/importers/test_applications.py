"""Which applications a holder has, their slugs and their layers."""

from dataclasses import replace
from pathlib import Path

import pytest

from mkdocs_service_catalog.importers.found import Applied, Environment, Found
from mkdocs_service_catalog.importers.imported import Imported, Origin
from mkdocs_service_catalog.importers.manifest import Manifest
from mkdocs_service_catalog.importers.request import Request
from mkdocs_service_catalog.importers.sources.applications import applications_in, share_out, split_collections
from mkdocs_service_catalog.importers.sources.layout import Layout, give_layers
from mkdocs_service_catalog.importers.sources.slugs import give_slugs
from mkdocs_service_catalog.loading.rules_file import parse_rules
from tests.importers.flux.repository import release
from tests.importers.repository import server, thing, workload

TOP = Path("/repository")
REQUEST = Request(TOP, {"prod": ["clusters/prod/00"], "staging": ["clusters/staging"]})


def layout(rules="{}"):
    return Layout(replace(REQUEST, rules=parse_rules(Path("catalog-rules.yaml"), rules.encode())))


def applied(files):
    lists = ((path, held if isinstance(held, list) else [held]) for path, held in files.items())
    return [Applied(Manifest(data), TOP / f"{path}.yaml") for path, held in lists for data in held]


def grouped(holder, folder, *places, rules="{}"):
    found = applications_in(holder, folder, map(applied, places), layout(rules))
    return {each.name: " ".join(sorted({head.manifest.name for head in each.heads})) for each in found}


def cron(name):
    return workload(name, kind="CronJob")


@pytest.mark.parametrize(
    ("holder", "files", "expected"),
    [
        ("apps", {"apps/till/a": server("till"), "apps/stock/a": release("stock")}, {"till": "till", "stock": "stock"}),
        ("apps", {"apps/till": server("till"), "apps/stock": cron("stock")}, {"till": "till", "stock": "stock"}),
        ("apps", {"apps/all": [*server("till"), *server("stock")]}, {"till": "till", "stock": "stock"}),
        ("pay", {"pay/till": server("till"), "pay/stock": server("stock")}, {"till": "till", "stock": "stock"}),
        ("shop", {"shop/a": server("api"), "shop/b": workload("mailer"), "shop/c": cron("sum")}, ["api mailer sum"]),
        ("shop", {"deploy/a": server("api"), "deploy/b": server("db"), "deploy/c": cron("sum")}, ["api db sum"]),
        ("shop", {"shop/a": server("shop"), "shop/b": server("solr"), "shop/c": server("tika")}, ["shop solr tika"]),
        ("shop", {"shop/server/a": server("server"), "shop/worker/a": workload("worker")}, ["server worker"]),
        ("shop", {"shop/a": release("shop"), "shop/b": cron("sum")}, {"shop": "shop sum"}),
        ("pay", {"pay/till/a": server("till"), "pay/till/b": release("till-redis")}, {"till": "till till-redis"}),
        (
            "pay",
            {"pay/till/a": release("till"), "pay/till/b": release("till-redis"), "pay/till/c": cron("sum")},
            {"till": "sum till", "till-redis": "till-redis"},
        ),
        ("shop", {"shop/a": server("shop"), "parts/solr/a": server("solr")}, {"shop": "shop solr"}),
        (
            "shop",
            {"shop/a": release("shop", namespace="shop"), "parts/solr/a": server("shop-solr")},
            ["shop shop-solr"],
        ),
        ("apps", {"apps/till": server("till"), "apps/more": workload("till-worker")}, {"till": "till till-worker"}),
        ("apps", {"apps/till/a": server("till"), "apps/till/db/a": server("pg")}, {"till": "pg till"}),
        ("apps", {"apps/till/a": server("till-server")}, {"till": "till-server"}),
        ("apps", {"apps/till/a": server("till"), "apps/seed/a": workload("seed", kind="Job")}, {"till": "till"}),
        (
            "apps",
            {f"apps/{role}": workload(f"till-{role}", image="r.example/till:1") for role in ("web", "mail")},
            {"till": "till-mail till-web"},
        ),
        (
            "apps",
            {"apps/till/a": server("till"), "apps/till-reports/a": server("till-reports")},
            {"till": "till", "till-reports": "till-reports"},
        ),
        (
            "pay",
            {"pay/frontend/a": server("pay-frontend"), "pay/api/a": server("pay-api")},
            {"pay-frontend": "pay-frontend", "pay-api": "pay-api"},
        ),
        ("mesh", {"mesh/a": release("mesh"), "mesh/b": release("mesh-crds")}, ["mesh", "mesh-crds"]),
    ],
)
def test_applications_of_a_holder(holder, files, expected):
    found = grouped(holder, next(iter(files)).partition("/")[0], files)
    assert (found if isinstance(expected, dict) else list(found.values())) == expected


def test_environments_are_grouped_alike():
    staging = {"apps/base/till/a": server("till", "staging")}
    prod = {"apps/base/till/a": server("till", "prod"), "apps/prod/till/b": workload("sum", "prod", "CronJob")}
    assert grouped("apps", "apps/staging", staging, prod) == {"till": "sum till"}


def test_rules_join_and_part():
    files = {"apps/a/x": release("one"), "apps/b/x": server("two"), "shop/p": server("api"), "shop/q": server("db")}
    rules = "groups: [{path: apps/*, service: both}, {path: 'shop/{service}'}]"
    assert grouped("all", "", files, rules=rules) == {"both": "one two", "p": "api", "q": "db"}


def test_objects_go_to_their_application_and_shared_ones_stay():
    both = {"envFrom": [{"configMapRef": {"name": "common"}}]}
    files = {
        "apps/till/a": server("till", env={"A": {"configMapKeyRef": {"name": "rates"}}}, **both),
        "apps/stock/a": server("stock", **both),
        "apps/stock/b": [thing("ConfigMap", "board", "shop"), thing("Namespace", "shop")],
        "apps/c": [thing("ConfigMap", name, "shop") for name in ("rates", "common")],
    }
    objects = applied(files)
    shares = share_out(applications_in("apps", "apps", [objects], layout()), objects, {}, layout())
    assert {each and each.name: {a.manifest.name for a in held} for each, held in shares.items()} == {
        "till": {"till", "rates"},
        "stock": {"stock", "board"},
        None: {"shop", "common"},
    }


@pytest.mark.parametrize(("name", "parts"), [("apps-prod", ["stock", "till"]), ("shop", []), ("release", [])])
def test_only_an_application_with_a_collections_name_is_split(name, parts):
    objects = applied({"apps/till/a": server("till"), "apps/stock/a": server("stock")})
    origin = Origin("Application", "argocd", name)
    here = Environment(objects, {origin: Found({"source": "apps", "owner": "", "cluster": "north"}, objects)})
    names = split_collections({"prod": here}, layout())
    assert sorted(names.values()) == parts
    for part in map(here.services.get, names):
        assert (part.part_of, part.facts["applied_by"], part.facts["cluster"]) == (origin, str(origin), "north")
    assert sum(len(found.applied) for found in here.services.values()) == len(objects)


def layers(paths, suggested=None, rules="{}"):
    services = {
        Origin("HelmRelease", "a", name): Found({"source": path, "layer": (suggested or {}).get(name, "")}, [])
        for name, path in paths.items()
    }
    give_layers({"prod": Environment([], services)}, layout(rules))
    return " ".join(found.facts["layer"] or "-" for found in services.values())


TEAMS = {"pay-api": "apps/pay/api/a.yaml", "till": "apps/pay/till", "keda": "apps/keda/prod/00"}


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (TEAMS, "pay pay keda"),
        ({"a": "k8s/apps/media/a/app", "b": "k8s/apps/media/b", "git": "k8s/apps/dev/git/app"}, "media media dev"),
        ({"pay-api": "apps/qa/pay/api", "hr-api": "apps/qa/hr/api"}, "pay hr"),
        ({"plex": "apps/base/plex", "tls": "infrastructure/controllers/tls.yaml"}, "apps infrastructure"),
        ({"a": "apps/a", "b": "apps/b/overlays/prod", "c-db": "apps/c/db"}, "apps apps apps"),
        ({"blog": "app/blog/base", "mta": "app/news/base"}, "app app"),
        ({"plex": "plex", "tenants": "tenants/staging"}, "- tenants"),
    ],
)
def test_layers_by_folder(paths, expected):
    assert layers(paths) == expected


def test_a_suggested_layer_counts_where_most_have_one_and_rules_always():
    assert layers(TEAMS, {"keda": "x"}) == "pay pay keda"
    assert layers(TEAMS, {"keda": "x", "till": "y"}) == "pay y x"
    assert layers(TEAMS, dict.fromkeys(TEAMS, "x")) == "pay pay keda"
    rules = "groups: [{path: '**/keda', layer: platform}, {path: 'apps/*/{layer}/**'}]"
    assert layers(TEAMS, {"keda": "x", "till": "y"}, rules) == "api till platform"


def test_merged_services_keep_their_slugs_from_others():
    till, north, south = (Origin("Application", "argocd", name) for name in ("till", "till-north", "till-south"))
    stored = replace(REQUEST, slugs={str(north): "till-north", str(south): "till-south"})
    imported = Imported({"till": {}}, [])
    give_slugs([[till]], stored, {till: [north, south]}).record_in(imported)
    assert imported.services == {"till": {"formerly": ["till-north", "till-south"]}}
    other = Origin("Application", "shop", "till-north")
    later = replace(REQUEST, slugs={str(till): "till"}, formerly={"till": ["till-north"]})
    given = give_slugs([[till, other]], later)
    assert (given.slugs[other], given.formerly[till]) == ("shop-till-north", {"till-north"})
