import base64
import json

import pytest

from tests.importers.repository import (
    DEPLOYMENT,
    PLANTED,
    Repository,
    chart,
    images,
    server,
    subject_of,
    thing,
    values,
    workload,
)
from tests.support import SHARED, text_of

URL = "https://git.example.com/shop/platform.git"
API = "argoproj.io/v1alpha1"


def spec(path, to=None, **source):
    destination = {"namespace": "shop"} | (to or {"server": "https://kubernetes.default.svc"})
    source = {"repoURL": URL, "path": path, "targetRevision": "HEAD"} | source
    return {"project": "shop", "source": source, "destination": destination, "syncPolicy": {"automated": {}}}


def app(name, path=None, wave=None, to=None, **source):
    annotations = {"argocd.argoproj.io/sync-wave": wave} if wave else None
    return thing("Application", name, "argocd", API, annotations=annotations, spec=spec(path or name, to, **source))


def appset(generators, name="{{name}}", path="web", go=False, to=None, **more):
    template = {"metadata": {"name": name}, "spec": spec(path, to)}
    settings = {"goTemplate": go, "generators": generators, "template": template} | more
    return thing("ApplicationSet", "all", "argocd", API, spec=settings)


def listed(*names, **more):
    return {"list": {"elements": [{"name": name, **more} for name in names]}}


def git(**settings):
    return {"git": {"repoURL": URL, "revision": "HEAD", **settings}}


class Argo(Repository):
    def attempt(self, files, *flags, **entries):
        return super().attempt(files, "--own-source=git@git.example.com:Shop/platform", *flags, **entries)


@pytest.fixture
def argo(project, need):
    need("kustomize")
    need("helm")
    return Argo(project, "argocd", "apps")


def names(entry):
    return sorted(each["name"] for each in entry.get("workloads", []))


def test_an_app_of_apps_with_its_facts_and_first_response(argo):
    files = {
        "apps/root.yaml": [app("root", "apps"), app("team")],
        "team/web.yaml": [app("web")],
        "web/all.yaml": [workload("web", None)],
    }
    services = argo.run(files)
    assert {slug: entry.get("part_of") for slug, entry in services.items()} == {
        "root": None,
        "team": "root",
        "web": "team",
    }
    assert [services["web"][key] for key in ("layer", "namespace", "source")] == ["shop", "shop", "web"]
    steps = ["argocd app sync web", "argocd app get wbe", "kubectl -n argocd get application team"]
    argo.project.insights("web", {"operations": [{"scenario": "Stuck", "steps": steps}]})
    found = [line for line in argo.project.run("check").out.splitlines() if "unknown-" in line]
    assert ['unknown-application: A command of web names the Application "wbe"' in line for line in found] == [True]
    argo.project.build("--strict")
    text = text_of(argo.project.page("services/web"))
    for command in (
        "argocd app get web",
        "kubectl get application.argoproj.io web -n argocd",
        "deployment web -n shop",
    ):
        assert command in text
    assert "flux" not in text.lower()


@pytest.mark.parametrize(
    ("directory", "expected"),
    [
        ({}, ["a", "b"]),
        ({"recurse": True}, ["a", "b", "c"]),
        ({"recurse": True, "include": "{a.yaml,sub/*}"}, ["a", "c"]),
        ({"recurse": True, "exclude": "*.yml"}, ["a"]),
    ],
)
def test_a_folder(argo, directory, expected):
    files = {f"web/{path}": [workload(path.split("/")[-1][0])] for path in ("a.yaml", "b.yml", "sub/c.yml")}
    files["web/skipped.yaml"] = "# +argocd:skip-file-rendering\n" + json.dumps(workload("d"))
    assert names(argo.run(files | {"apps/a.yaml": [app("web", directory=directory)]})["web"]) == expected


def test_kustomize_overrides_replace_the_folders_own(argo):
    own = {
        "resources": ["a.yaml"],
        "namePrefix": "old-",
        "images": [{"name": "web", "newName": "r/web", "newTag": "1"}],
    }
    overrides = {
        "namePrefix": "new-",
        "images": ["web=*:2"],
        "replicas": [{"name": "web", "count": 4}],
        "namespace": "x",
    }
    files = {"web/kustomization.yaml": own, "web/a.yaml": [workload("web", image="web")]}
    entry = argo.run(files | {"apps/a.yaml": [app("web", kustomize=overrides)]})["web"]
    running = entry["workloads"][0]
    assert (running["name"], running["replicas"], entry["namespace"], images(entry)) == (
        "new-web",
        "4",
        "x",
        ["r/web:2"],
    )


def test_helm_values_in_their_precedence(argo):
    helm = {
        "releaseName": "site",
        "valueFiles": ["one.yaml", "$config/live/two.yaml", "absent.yaml"],
        "ignoreMissingValueFiles": True,
        "values": "env: {A: ignored}",
        "valuesObject": {"env": dict.fromkeys("DE", "object")},
        "parameters": [
            {"name": "env.E", "value": "$ARGOCD_APP_NAME"},
            {"name": "tag", "value": "007", "forceString": True},
        ],
    }
    web = app("web", helm=helm)
    web["spec"]["sources"] = [web["spec"].pop("source"), {"repoURL": URL, "ref": "config"}]
    files = chart("web", {"a.yaml": DEPLOYMENT}, {"env": dict.fromkeys("ABCDE", "chart")}) | {
        "web/one.yaml": {"env": dict.fromkeys("BCDE", "one")},
        "live/two.yaml": {"env": dict.fromkeys("CDE", "two")},
        "apps/a.yaml": [web],
    }
    entry = argo.run(files)["web"]
    assert values(entry) == {"A": "chart", "B": "one", "C": "two", "D": "object", "E": "web"}
    assert (names(entry), images(entry)) == (["site"], ["registry.example/app:007"])
    updater = {"helm": {"parameters": [{"name": "tag", "value": "8"}]}}
    assert images(argo.run({"web/.argocd-source-web.yaml": updater})["web"]) == ["registry.example/app:8"]


@pytest.mark.parametrize(
    ("source", "files", "reason"),
    [
        ({"plugin": {"name": "tanka"}}, {}, "The plugin tanka"),
        ({}, {"web/main.jsonnet": "{}"}, "is Jsonnet"),
        ({"repoURL": f"https://me:{PLANTED}@git.example.com/other"}, {}, "another repository"),
        ({"targetRevision": "v1.2.0"}, {}, "--branch v1.2.0"),
        ({"path": "../outside"}, {}, "leaves the repository"),
        ({}, {"web/kustomization.yaml": {"resources": ["https://git.example.com/base"]}}, "remote base"),
    ],
)
def test_what_git_cannot_tell(argo, source, files, reason):
    files = {
        "apps/a.yaml": [app("web", **source), app("api")],
        "api/a.yaml": [workload("api")],
        "web/x.txt": "",
    } | files
    services = argo.run(files)
    assert reason in services["web"]["not_inspected"]
    assert names(services["api"]) == ["api"]


def test_helm_charts_in_a_kustomization_leave_its_other_resources(argo):
    remote = {
        "name": "redis",
        "repo": "https://charts.example",
        "version": "2.0.0",
        "valuesInline": {"image": "redis:8"},
    }
    patches = [thing("Deployment", name, api="apps/v1", spec={"replicas": 5}) for name in ("web", "redis", "own")]
    charts = [remote, {"name": "own", "releaseName": "own", "valuesFile": "own.yaml"}]
    files = chart("web/charts/own", {"a.yaml": DEPLOYMENT}) | {
        "web/kustomization.yaml": {"resources": ["a.yaml"], "helmCharts": charts, "patches": [{"path": "p.yaml"}]},
        "web/a.yaml": [workload("web", None)],
        "web/own.yaml": {"tag": "3"},
        "web/p.yaml": patches,
        "apps/a.yaml": [app("web")],
    }
    entry = argo.run(files)["web"]
    assert (entry["chart"], entry["chart_version"]) == ("redis", "2.0.0")
    assert sorted(images(entry)) == ["redis:8", "registry.example/app:3", "registry.example/web:1.0"]
    assert [each.get("replicas") for each in entry["workloads"] if "name" in each] == ["5", "5"]


def cluster(name, server=None, **labels):
    data = {"name": name, "server": server or f"https://{name}.example", "config": PLANTED}
    labels["argocd.argoproj.io/secret-type"] = "cluster"
    return thing(
        "Secret",
        name,
        "argocd",
        labels=labels,
        data={k: base64.b64encode(v.encode()).decode() for k, v in data.items()},
    )


FOLDERS = [{"path": "teams/*"}, {"path": "teams/old", "exclude": True}]
CONFIGS = [{"path": "teams/**/config.json"}]
GO = '{{ .name | upper | normalize }}-{{ if eq .size "big" }}xl{{ end }}-{{ "A long, long title" | slugify 8 }}'


@pytest.mark.parametrize(
    ("generated", "expected"),
    [
        (appset([listed("a"), listed("b")]), "a b"),
        (appset([git(directories=FOLDERS)], "{{path[0]}}-{{path.basenameNormalized}}"), "teams-a-1 teams-b"),
        (
            appset([git(directories=FOLDERS)], "{{index .path.segments 0}}-{{.path.basename}}", go=True),
            "teams-a_1 teams-b",
        ),
        (appset([git(files=CONFIGS)], "{{app.name}}-{{path.basename}}"), "one-b two-deep"),
        (
            appset([git(files=CONFIGS, pathParamPrefix="p")], "{{.app.name}}-{{.p.path.basename}}", go=True),
            "one-b two-deep",
        ),
        (appset([listed("a_b", size="big")], GO, go=True), "a-b-xl-a-long"),
        (
            appset(
                [{"matrix": {"generators": [listed("b"), git(files=[{"path": "teams/{{name}}/config.json"}])]}}],
                "{{name}}-{{app.name}}",
            ),
            "b-one b-two",
        ),
        (
            appset(
                [{"merge": {"mergeKeys": ["name"], "generators": [listed("a", "b", n="1"), listed("b", "c", n="2")]}}],
                "{{name}}{{n}}",
            ),
            "a1 b2",
        ),
        (appset([listed("a", "b") | {"selector": {"matchLabels": {"name": "b"}}}]), "b"),
        (appset([{"clusters": {}}]), "eu in-cluster us"),
        (
            appset(
                [{"clusters": {"selector": {"matchLabels": {"tier": "1"}}, "values": {"v": "x{{name}}"}}}],
                "{{values.v}}",
            ),
            "xeu",
        ),
        (appset([listed("a")], "x", go=True, templatePatch="metadata: {name: {{ .name }}-patched}"), "a-patched"),
    ],
)
def test_generators(argo, generated, expected):
    deep = "b" if "matrix" in str(generated) else "deep"
    files = {
        "apps/a.yaml": [generated, cluster("eu", tier="1"), cluster("us")],
        "web/a.yaml": [workload("web")],
        **dict.fromkeys(("teams/a_1/x", "teams/old/x", "teams/.hidden/x"), ""),
        "teams/b/config.json": json.dumps([{"app": {"name": name}} for name in ("one", "two")[: 1 + (deep == "b")]]),
        "teams/b/deep/config.json": {"app": {"name": "two"}},
    }
    assert " ".join(argo.run(files)) == expected


@pytest.mark.parametrize(
    "generator",
    [{"pullRequest": {"github": {}}}, {"scmProvider": {}}],
)
def test_a_generator_that_git_cannot_answer(argo, generator):
    services = argo.run({"apps/a.yaml": [appset([generator, listed("a")])], "web/a.yaml": [workload("web")]})
    assert (list(services), "Git " in services["all"]["not_inspected"]) == (["a", "all"], True)


def test_sets_from_the_values_of_the_argocd_apps_chart(argo):
    dependency = {"name": "argocd-apps", "version": "2.0.0", "repository": "https://charts.example"}
    settings = {"argocd-apps": {"applicationsets": {"all": appset([listed("a")])["spec"]}}}
    files = chart("apps", {}, settings, dependencies=[dependency]) | {"web/a.yaml": [workload("web")]}
    assert names(argo.run(files)["a"]) == ["web"]


@pytest.mark.parametrize("is_judged", [False, True])
def test_waves_are_an_order_only_where_argo_cd_waits(argo, is_judged):
    data = {"resource.customizations.health.argoproj.io_Application": "return hs"} if is_judged else {}
    apps = [
        app("db", "web", "-1"),
        app("api", "web"),
        app("ui", "web", "5"),
        thing("ConfigMap", "argocd-cm", data=data),
    ]
    services = argo.run({"apps/a.yaml": apps, "web/x": ""})
    assert [services[name].get("depends_on") for name in ("api", "ui")] == (
        [["db"], ["api"]] if is_judged else [None] * 2
    )


def test_each_cluster_has_its_own_addresses_and_commands(argo):
    places = {"eu": "a", "us": "b"}
    apps = [app(f"{name}-{end}", name, to={"name": place}) for name in ("web", "db") for place, end in places.items()]
    argo.run({"apps/a.yaml": apps, "web/a.yaml": [workload("web", env={"DB_HOST": "db"})], "db/a.yaml": server("db")})
    assert argo.edges == {("web-a", "db-a"), ("web-b", "db-b")}
    argo.project.build()
    assert "kubectl --context <us-context> get deployment web" in text_of(argo.project.page("services/web-b"))


ENDLESS = json.dumps(app("{{ .Release.Name }}x", "loop"))
MANY = listed(*map(str, range(50)))


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (
            {"apps/b.yaml": [app("loop")], "loop/a.yaml": [app("loop")]},
            "a.yaml:1: error limit: The Application loop includes itself",
        ),
        ({"apps/b.yaml": [app("loop")], **chart("loop", {"a.yaml": ENDLESS})}, "includes itself under ever new names"),
        (
            {"apps/b.yaml": [appset([{"matrix": {"generators": [MANY, MANY]}}], go=True)]},
            "b.yaml:1: error limit: The ApplicationSet all",
        ),
        ({"web/b.yaml": "apiVersion: v1\nkind: [\n"}, "b.yaml:3: error syntax"),
    ],
)
def test_bad_input_leaves_the_earlier_catalog(argo, files, said):
    argo.run({"apps/a.yaml": [app("web")], "web/a.yaml": [workload("web")]})
    before = argo.catalog.read_bytes()
    result = argo.attempt(files)
    assert (result.status, argo.catalog.read_bytes()) == (1, before)
    assert said in result.err


@pytest.mark.shared_data
def test_govuk_in_production(argo):
    expected = json.loads((SHARED / "argocd/govuk.expected.json").read_text("utf-8"))["environments"]["production"]
    flags = ["--env=e=charts/app-config", "--values=e=charts/app-config/values-production.yaml"]
    flags.append("--own-source=https://github.com/alphagov/govuk-helm-charts")
    assert argo.project.run("import", "argocd", SHARED / "argocd/govuk", *flags).status == 0
    subject, added = subject_of(argo.catalog), {}
    for name, facts in expected.items():
        own = subject.platform.services[name].facts
        if facts["rendered"]:
            running = [each for each in own.workloads if not each.group and not each.from_values]
            assert sorted(f"{each.kind}/{each.name}" for each in running) == facts["workloads"]
            assert sorted({c.image for each in running for c in each.containers if not c.init}) == facts["images"]
            # The expected names are those of the rules. A load balancer's conditions add the public ones.
            hostnames = {r.hostname for route in own.routing.routes for r in route.rules} - {""}
            assert hostnames >= set(facts["hostnames"])
            added[name] = hostnames - set(facts["hostnames"])
    assert added["account-api"] == {"account-api.publishing.service.gov.uk"}
    assert "whitehall-admin.publishing.service.gov.uk" in added["whitehall-admin"]
    assert [name for names in added.values() for name in names if not name.endswith(".gov.uk")] == []
    assert not any(
        "govuk-apps-env" in e.sentence for s in subject.needs.services.values() for f in s.values() for e in f.evidence
    )


@pytest.mark.parametrize(
    "breakage", [{"web/d.yaml": "bad: ["}, {"apps/a.yaml": app("web", "nope")}], ids=["a file", "a path"]
)
def test_an_application_that_breaks_leaves_the_catalog_and_fails_a_strict_check(argo, project, breakage):
    argo.run(
        {"apps/a.yaml": app("web"), "web/d.yaml": workload("web"), "web/kustomization.yaml": "resources: [d.yaml]"}
    )
    before = argo.catalog.read_bytes()
    result = argo.attempt(breakage)
    assert (result.status, argo.catalog.read_bytes()) == (1, before)
    assert "repo/apps/a.yaml:" in result.err
    assert "error broken-folder: web was not inspected" in result.err
    project.configure({"refresh": True})
    assert project.run("check", "--strict").status == 1
    argo.attempt({}, "--force")
    assert argo.run({})["web"]["not_inspected"]


def test_a_wrapper_has_the_version_of_what_it_wraps(argo):
    def imported(database):
        needs = [{"name": "db", "version": database}, {"name": "web", "version": "8.5.0"}]
        wrapper = {"apiVersion": "v2", "name": "web", "version": "1.0.0", "dependencies": needs}
        files = {"apps/a.yaml": app("web"), "web/Chart.yaml": wrapper, "web/templates/a.yaml": workload("helper")}
        return argo.run(files)["web"]

    assert imported("1.0.0")["chart_version"] == "8.5.0"
    assert imported("1.0.0")["digests"] != imported("2.0.0")["digests"]


def test_an_application_that_no_entry_leads_to_is_named(argo, project):
    argo.run({"apps/a.yaml": app("web"), "web/d.yaml": workload("web")})
    assert "unreached" not in argo.err
    argo.write({"more/pay.yaml": app("pay", "web")})
    project.configure({"refresh": True})
    assert "repo/more/pay.yaml:1: note unreached-application" in project.run("check").out
