"""The facts of each service."""

from tests.importers.flux.repository import after, config, ks, release, source, thing, variables


def test_two_environments(repo):
    files = {
        "staging/ks.yaml": [ks("web", postBuild=variables(V="2.0.0"), suspend=True), ks("debug")],
        "prod/ks.yaml": ks("web", postBuild=variables(V="1.0.0")),
        "apps/web/a.yaml": release("web", "${V}"),
        "apps/debug/a.yaml": config("a"),
    }
    services = repo.run(files, staging="staging", prod="prod")
    for here in services["web"]["environments"].values():
        assert list(here.pop("digests")) == ["HelmRelease/apps/web", "Kustomization/flux-system/web"]
    assert services["web"]["environments"] == {
        "staging": {"values": {"V": "2.0.0"}, "chart_version": "2.0.0", "suspended": True},
        "prod": {"values": {"V": "1.0.0"}, "chart_version": "1.0.0"},
    }
    assert "suspended" not in services["web"]
    assert services["debug"]["environments"]["prod"] == {"deployed": False}


def test_what_only_the_first_environment_hides_is_unknown_there(repo):
    files = {
        "staging/ks.yaml": ks("shop", source="elsewhere"),
        "prod/ks.yaml": ks("shop"),
        "staging/source.yaml": source("GitRepository", "elsewhere", "https://git.example/other"),
        "apps/shop/a.yaml": [release("web"), release("db")],
    }
    services = repo.run(files, staging="staging", prod="prod")
    for slug in ("shop", "web"):
        assert "not_inspected" not in services[slug]
        assert "another repository" in services[slug]["environments"]["staging"]["not_inspected"]
    repo.project.build("--catalog", repo.catalog)


def test_several_releases_get_services_and_keep_their_edges(repo):
    files = {
        "cluster/ks.yaml": [ks("shop"), ks("queue"), ks("again", "./apps/queue")],
        "apps/shop/a.yaml": [release("shop", "2.0.0", dependsOn=after("db")), release("db", suspend=True)],
        "apps/queue/a.yaml": release("broker", dependsOn=after("db")),
    }
    services = repo.run(files)
    web = services["shop"]
    assert (web["chart_version"], web["depends_on"], web["part_of"]) == ("2.0.0", ["db"], "shop-kustomization")
    assert services["db"]["suspended"]
    assert services["queue"]["depends_on"] == services["again"]["depends_on"] == ["db"]


def test_a_slug_stays_when_a_namesake_arrives(repo):
    repo.run({"cluster/a.yaml": ks("db", namespace="a"), "apps/db/a.yaml": config("a")})
    services = repo.run({"cluster/b.yaml": ks("db", namespace="b")})
    assert (services["db"]["origin"], services["b-db"]["origin"]) == ("Kustomization/a/db", "Kustomization/b/db")


def test_labels_alerts_checks_and_timeouts(repo):
    checks = [{"kind": "Deployment", "name": "web", "namespace": "shop"}]
    rules = {"groups": [{"rules": [{"alert": "WebDown"}, {"record": "up"}]}]}
    labels = {"example.com/team": "payments", "app.kubernetes.io/part-of": "checkout"}
    files = {
        "cluster/ks.yaml": [
            ks("web", labels=labels, healthChecks=checks, suspend=True),
            ks("waits", "./apps/web", healthChecks=checks, wait=True, timeout="1m"),
        ],
        "apps/web/a.yaml": [
            thing("Deployment", "web", "shop", "apps/v1", annotations={"a8r.io/description": "The shop"}),
            thing("PrometheusRule", "web", "shop", "monitoring.coreos.com/v1", spec=rules),
        ],
    }
    services = repo.run(files)
    expected = {"owner": "payments", "layer": "checkout", "description": "The shop", "alerts": ["WebDown"]}
    expected |= {"namespace": "shop", "health_checks": checks, "timeout": "10m", "suspended": True}
    assert {key: services["web"][key] for key in expected} == expected
    assert (services["waits"]["timeout"], services["waits"].get("health_checks")) == ("1m", None)


def test_versions_of_each_kind_of_source(repo):
    refs = {"a": {"tag": "1"}, "b": {"tag": "1", "semver": "2.x"}, "c": {"semver": "2.x", "digest": "sha256:ab"}}
    documents = [source("OCIRepository", n, f"oci://r.example/{n}", "apps", ref=ref) for n, ref in refs.items()]
    documents += [release(name, chartRef={"kind": "OCIRepository", "name": name}) for name in refs]
    in_git = {"chart": "./d", "version": "1", "sourceRef": {"kind": "GitRepository", "name": "x"}}
    services = repo.run({"cluster/a.yaml": [*documents, release("d", chart={"spec": in_git})]})
    assert [services[name].get("chart_version") for name in "abcd"] == ["1", "2.x", "sha256:ab", None]
