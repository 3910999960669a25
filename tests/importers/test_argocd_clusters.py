"""ApplicationSets whose clusters are not in Git, and the Applications that are one service."""

import pytest

from tests.importers.repository import DEPLOYMENT, chart, thing, values, workload
from tests.importers.test_argocd import API, Argo, app, cluster, git, listed, spec
from tests.pages.rendering import Rendered, rows

ANY = "any other cluster"
TO = {"server": "{{server}}"}
TENANTS = {"matchLabels": {"role": "tenant"}}


@pytest.fixture
def argo(project):
    return Argo(project, "argocd", "apps")


def appset(name, generators, path, named=None, to=TO, go=False, **source):
    template = {"metadata": {"name": named or name + "-{{name}}"}, "spec": spec(path, to, **source)}
    settings = {"goTemplate": go, "generators": generators, "template": template}
    return thing("ApplicationSet", name, "argocd", API, spec=settings)


def overridden(default, *names):
    """Each listed cluster has a folder of its own name."""
    elements = [{"nameNormalized": name, "values.folder": name} for name in names]
    generators = [{"clusters": {"selector": TENANTS, "values": {"folder": default}}}, {"list": {"elements": elements}}]
    return [{"merge": {"mergeKeys": ["nameNormalized"], "generators": generators}}]


def folders(start, **tags):
    return {f"{start}/{name}/a.yaml": [workload("web", image=f"web:{tag}")] for name, tag in tags.items()}


def clusters_of(entry, environment="prod"):
    here = entry["environments"][environment]
    return list(here.get("clusters", [])) or [here.get("cluster") or entry.get("cluster", "")]


def tags(entry):
    """By cluster."""
    return {
        name: each["containers"][0]["image"].rpartition(":")[2]
        for each in entry["workloads"]
        for name in clusters_of(entry)
        if {"prod", f"prod on {name}"} & {*each.get("environments", ["prod"])}
    }


def test_clusters_that_a_list_or_the_folders_name(argo):
    sets = [
        appset("till", overridden("common", "east", "trial"), "till/{{values.folder}}"),
        appset("stock", overridden("none", "east", "west"), "stock/{{values.folder}}"),
        appset("quiet", overridden("empty", "east"), "quiet/{{values.folder}}"),
        appset("door", overridden("common", "trial"), "till/common"),
        appset("lamp", [{"clusters": {"selector": TENANTS}}], "lamp/{{name}}"),
        appset("lost", [{"clusters": {"selector": TENANTS}}], "lost/{{name}}"),
        appset("blank", [{}], "till/common"),
    ]
    files = folders("till", common=1, east=2) | folders("stock", east=3, west=4) | folders("lamp", base=0, east=5, up=6)
    services = argo.run(files | folders("quiet", east=7) | {"quiet/empty/README": "", "apps/a.yaml": sets})
    assert "none of its paths fits lost/${CLUSTER_NAME}" in services.pop("lost")["not_inspected"]
    assert {slug: tags(entry) for slug, entry in services.items()} == {
        "till": {"east": "2", ANY: "1"},
        "stock": {"east": "3", "west": "4"},
        "quiet": {"east": "7"},
        "door": {ANY: "1"},
        "lamp": {"east": "5", "up": "6"},
    }
    till = services["till"]
    assert till["source"] == "till"
    assert till["environments"]["prod"]["clusters"]["east"]["applied_by"] == "Application/argocd/till-east"
    assert "Git does not hold the clusters" in till["caveats"][0]["text"]


def test_labels_that_git_does_not_hold(argo):
    tiers = {"matchExpressions": [{"key": "tier", "operator": "In", "values": ["gold", "tin"]}]}
    never = {"matchExpressions": [{"key": "a", "operator": how} for how in ("Exists", "DoesNotExist")]}
    special = [
        {"clusters": {"selector": TENANTS, "values": {"folder": "tin"}}},
        {"clusters": {"selector": {"matchLabels": {"big": "yes"}}, "values": {"folder": "gold"}}},
    ]
    configured = [{"clusters": {"selector": TENANTS}}, git(files=[{"path": "sites/{{name}}/settings.yaml"}])]
    sets = [
        appset("web", [{"clusters": {"selector": tiers}}], "web/{{metadata.labels.tier}}"),
        appset("none", [{"clusters": {"selector": never}}], "web/tin"),
        appset("mixed", [{"merge": {"mergeKeys": ["server"], "generators": special}}], "web/{{values.folder}}"),
        appset("site", [{"matrix": {"generators": configured}}], "web/{{grade}}"),
        appset("void", [{"matrix": {"generators": [configured[0], git(files=[{"path": "{{name}}.x"}])]}}], "web/tin"),
        appset("kept", [{"clusters": {}, "selector": {"matchLabels": {"name": "rome"}}}], "web/tin"),
        appset("odd", [{"clusters": {}, "selector": {"matchLabels": {"metadata.name": "a"}}}], "web/tin"),
        cluster("home", server="https://kubernetes.default.svc"),
    ]
    files = folders("web", gold=1, tin=2, lead=3) | {"sites/oslo/settings.yaml": {"grade": "lead"}}
    services = argo.run(files | {"apps/a.yaml": sets})
    assert "without their names or labels it gives nothing" in services.pop("odd")["not_inspected"]
    assert "without their names or labels it gives nothing" in services.pop("void")["not_inspected"]
    assert {slug: tags(entry) for slug, entry in services.items()} == {
        "kept": {"rome": "2"},
        "web": {"any cluster with tier=gold": "1", "any cluster with tier=tin": "2"},
        "mixed": {"any cluster with big=yes": "1", ANY: "2"},
        "site": {"oslo": "3"},
    }


def test_the_rules_name_clusters(argo):
    rules = [
        {"name": "east", "labels": {"role": "tenant"}},
        {"name": "hub", "labels": {"role": "hub"}},
        {"name": "west", "environment": "test"},
    ]
    sets = [appset("till", overridden("common", "hub", "west"), "till/{{values.folder}}")]
    argo.project.write("catalog-rules.yaml", {"clusters": rules})
    files = folders("till", common=1, hub=2, west=3) | {"apps/a.yaml": sets}
    assert tags(argo.run(files, "--rules=catalog-rules.yaml")["till"]) == {"east": "1"}


def test_nothing_made_of_an_unknown_cluster_passes_for_a_fact(argo, need):
    need("helm")
    given = {
        "env.SITE_URL": "https://{{ .name | lower }}.example.com",
        "env.ZONE": "{{ .name | trunc 2 }}",
        "env.REGION": "{{ .metadata.labels.region }}",
        "env.ROLE": "{{ .metadata.labels.role }}",
    }
    helm = {"parameters": [{"name": name, "value": value} for name, value in given.items()]}
    generators, to = [{"clusters": {"selector": TENANTS}}], {"name": "{{ .name }}"}
    made = appset("web", generators, "web", "{{ .nameNormalized }}-web", to, go=True, helm=helm)
    web = argo.run(chart("web", {"a.yaml": DEPLOYMENT}) | {"apps/a.yaml": [made]})["web"]
    assert (web["workloads"][0]["name"], web["cluster"]) == ("${CLUSTER_NAME}-web", ANY)
    assert values(web) == {
        "SITE_URL": "https://${CLUSTER_NAME}.example.com",
        "ZONE": "${CLUSTER_VALUE}",
        "REGION": "${CLUSTER_LABELS_REGION}",
        "ROLE": "tenant",
    }
    assert any("depend on its cluster's labels" in caveat["text"] for caveat in web["caveats"])


def test_a_repository_that_only_the_cluster_names(argo):
    source = {"repoURL": "{{metadata.annotations.url}}", "targetRevision": "{{metadata.annotations.branch}}"}
    made = appset("web", [{"clusters": {"selector": TENANTS}}], "{{metadata.annotations.top}}addons/web", **source)
    pinned = appset("pinned", [{"clusters": {}}], "fleet/addons/web", targetRevision=source["targetRevision"])
    services = argo.run(folders("fleet/addons", web=1) | {"apps/a.yaml": [made, pinned]})
    assert tags(services["web"]) == tags(services["pinned"]) == {ANY: "1"}
    assert clusters_of(services["pinned"]) == [ANY]
    assert "names its revision" in str(services["pinned"]["caveats"])


def test_which_applications_of_a_set_are_one_service(argo):
    def places(**urls):
        return {"list": {"elements": [{"at": at, "url": url} for at, url in urls.items()]}}

    both = {"matrix": {"generators": [git(directories=[{"path": "team/*"}]), {"clusters": {"selector": TENANTS}}]}}
    spread = {
        "list": {"elements": [{"name": "mail", "url": "https://a.example"}, {"name": "chat", "url": "https://b"}]}
    }
    to = {"server": "{{url}}"}
    sets = [
        appset("team", [both], "{{path}}", "{{name}}-{{path.basename}}"),
        appset("web", [places(eu="https://eu.example", us="https://us.example")], "team/cart", "web-{{at}}", to),
        appset("office", [spread], "team/cart", "office-{{name}}", to),
        appset("twice", [listed("a", "b")], "team/cart", to={"name": "eu"}),
    ]
    known = [cluster(name, role="tenant") for name in ("eu", "us")]
    services = argo.run(folders("team", cart=1, pay=2) | {"apps/a.yaml": sets + known})
    assert {slug: clusters_of(entry) for slug, entry in services.items()} == {
        **{slug: ["eu", "us"] for slug in ("cart", "pay", "web")},
        **{slug: ["eu"] for slug in ("twice-a", "twice-b")},
        "office-mail": ["a.example"],
        "office-chat": ["b"],
    }


def test_names_that_carry_the_environment(argo):
    names = {"production": "web-prod dev-portal prod-only", "dev": "dev-web dev-portal portal-x"}
    files = {f"{name}/a.yaml": [app(each, "src/web") for each in listing.split()] for name, listing in names.items()}
    assert "web-prod" in argo.run(files | folders("src", web=1), production="production")
    services = argo.run({}, production="production", dev="dev")
    assert sorted(services) == ["dev-portal", "portal-x", "prod-only", "web"]
    assert services["web"]["formerly"] == ["web-prod"]
    stated = services["web"]["environments"].values()
    assert {each["applied_by"] for each in stated} == {"Application/argocd/web-prod", "Application/argocd/dev-web"}


def test_a_suffix_that_most_names_of_an_environment_have(argo):
    names = {"prod": "web-prod till-prod", "test": "web-test lab-test test-bench x y z"}
    files = {f"{name}/a.yaml": [app(each, "src/web") for each in listing.split()] for name, listing in names.items()}
    services = argo.run(files | folders("src", web=1), prod="prod", test="test")
    assert sorted(services) == ["lab-test", "test-bench", "till", "web", "x", "y", "z"]


@pytest.mark.parametrize(
    ("other", "slugs"), [("web", ["till", "web"]), ("db", ["till-north", "web-north", "web-south"])]
)
def test_names_that_end_as_their_cluster_does(argo, other, slugs):
    places = {"web-north": ("web", "north"), "till-north": ("till", "north"), "web-south": (other, "dc-south")}
    apps = [app(name, f"src/{path}", to={"name": to}) for name, (path, to) in places.items()]
    files = {f"src/{name}/a.yaml": [workload(name)] for name in ("web", "till", "db")}
    services = argo.run(files | {"apps/a.yaml": apps})
    assert sorted(services) == slugs
    assert sorted(clusters_of(services[slugs[1]])) == (["dc-south", "north"] if other == "web" else ["north"])


def test_entries_with_an_argo_cd_each_are_clusters(argo):
    files = {f"sites/{name}/a.yaml": [app("web", f"web/{name}")] for name in ("one", "two")}
    services = argo.run(files | folders("web", one=1, two=2), "--env=prod=sites/one", prod="sites/two")
    assert tags(services["web"]) == {"one": "1", "two": "2"}


def test_rules_that_omit_the_label_of_a_selector(argo):
    rules = [{"name": name, "labels": {"size": "big"}} for name in ("east", "west", "up")]
    rules.append({"name": "hub", "labels": {"role": "hub"}})
    sets = [
        appset("till", overridden("", "east", "hub"), "till/{{values.folder}}"),
        appset("lamp", [{"clusters": {"selector": TENANTS}}], "lamp/{{name}}"),
        appset("quiet", overridden(""), "till/{{values.folder}}"),
    ]
    argo.project.write("catalog-rules.yaml", {"clusters": rules})
    files = folders("till", east=1, hub=2) | folders("lamp", west=3) | {"apps/a.yaml": sets}
    services = argo.run(files, "--rules=catalog-rules.yaml")
    assert (tags(services["till"]), tags(services["lamp"])) == ({"east": "1"}, {"west": "3"})
    assert "(role=tenant), which catalog-rules.yaml does not give" in str(services["till"]["caveats"])
    assert "objects" in [each.get("hides") for each in services["quiet"]["caveats"]]


def test_a_cluster_whose_folder_is_under_another_environment(argo):
    listing = overridden("none", "east", "west", "up")
    sets = [appset(name, listing, f"{name}/prod/{{{{values.folder}}}}") for name in ("till", "lamp", "door")]
    files = folders("till/prod", east=1, west=2, up=3) | folders("lamp/prod", east=1, west=2, up=3)
    files |= folders("door/prod", east=1) | folders("door/prod-inner", west=2)
    assert tags(argo.run(files | {"apps/a.yaml": sets})["till"]) == {"east": "1", "up": "3"}


def test_origins_that_differ_in_the_name_of_their_cluster_are_one_row(argo):
    made = appset("till", overridden("common", "east", "west"), "till/{{values.folder}}")
    argo.run(folders("till", common=1, east=2, west=3) | {"apps/a.yaml": [made]})
    page = Rendered(argo.project)["services/till"]
    assert dict(rows(page, "Deployment"))["Origin"] == "Application/argocd/till-<cluster-name>"


def test_environments_that_share_an_entry_part_its_applications(argo):
    stages = listed("prod", "pre-prod", "dev")
    apps = [
        appset("till", [stages], "till/{{name}}", to={"name": "in-cluster"}),
        app("dev-portal", "till/dev", to={"name": "prod-eu"}),
        app("lamp", "till/dev", to={"name": "north"}),
        app("door", "till"),
    ]
    argo.run(folders("till", **{"prod": 1, "pre-prod": 2, "dev": 3}) | {"apps/a.yaml": apps})
    assert "--env prod=apps --env dev=apps --env pre-prod=apps" in argo.err
    argo.project.write("catalog-rules.yaml", {"clusters": [{"name": "north", "environment": "dev"}]})
    services = argo.run({}, "--rules=catalog-rules.yaml", **dict.fromkeys(["prod", "pre-prod", "dev"], "apps"))
    assert {
        slug: sorted(name for name, here in entry["environments"].items() if here.get("deployed", True))
        for slug, entry in services.items()
    } == {
        "till": ["dev", "pre-prod", "prod"],
        "dev-portal": ["prod"],
        "lamp": ["dev"],
        "door": ["dev", "pre-prod", "prod"],
    }
    assert {each["environments"][0]: each["containers"][0]["image"] for each in services["till"]["workloads"]} == {
        "prod": "web:1",
        "pre-prod": "web:2",
        "dev": "web:3",
    }
    assert "To show those" not in argo.err
