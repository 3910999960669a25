"""Charts that are not rendered."""

import pytest

from mkdocs_service_catalog.kubernetes.running import images_in
from tests.importers.flux.repository import PLANTED, ks, release, thing
from tests.importers.repository import images, subject_of, values, workload


def releases(**settings):
    files = {f"apps/{name}/a.yaml": [release(name, values=own)] for name, own in settings.items()}
    return files | {"cluster/ks.yaml": [ks(name) for name in settings]}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"image": "a/b:1"}, ["a/b:1"]),
        ({"image": {"registry": "r.example", "repository": "a/b", "tag": "1.10"}}, ["r.example/a/b:1.10"]),
        ({"image": {"tag": "2"}}, ["2"]),
        ({"server": {"image": {"repository": "a/b", "digest": "sha256:ab"}}}, ["a/b@sha256:ab"]),
        ({"redis": {"repository": "r.example/redis", "tag": "8"}}, ["r.example/redis:8"]),
        ({"worker": {"enabled": False, "image": "a/b:1"}}, []),
        ({"login": {"image": "https://cdn.example/logo.png"}}, []),
    ],
)
def test_images_by_convention(repo, settings, expected):
    assert images(repo.run(releases(web=settings))["web"]) == expected


def test_a_sidecar_does_not_pass_for_the_services_image(repo):
    settings = {"extraContainers": [{"name": "vpn", "image": "vpn:1"}], "initContainers": [{"image": "busybox:1"}]}
    assert images(repo.run(releases(web=settings))["web"]) == ["vpn:1", "busybox:1"]
    assert images_in(subject_of(repo.catalog).platform.services["web"], "prod") == []


def test_hosts_storage_and_variables_but_no_other_value(repo):
    web = {
        "ingress": {"enabled": True, "ingressClassName": "nginx", "hosts": ["{{ .Release.Name }}.example.com"]},
        "persistence": {"storageClass": "longhorn", "size": "2Gi"},
        "env": {"DB_HOST": "db-primary.apps.svc"},
        "motto": PLANTED,
    }
    files = releases(web=web, db={}, longhorn={}, **{"ingress-nginx": {}})
    entry = repo.run(files)["web"]
    assert entry["routing"]["routes"][0]["rules"][0]["hostname"] == "web.example.com"
    assert values(entry) == web["env"]
    assert repo.edges == {("web", "db"), ("web", "longhorn"), ("web", "ingress-nginx")}


def test_app_template_spells_out_workloads_services_and_routes(repo):
    def controller(image, **more):
        return {"containers": {"app": {"image": {"repository": image, "tag": "1"}}}} | more

    web = {
        "controllers": {"web": controller("web"), "purge": controller("tools", type="cronjob")},
        "service": {"app": {"controller": "web", "ports": {"http": {"port": 80}}}},
        "route": {"app": {"hostnames": ["{{ .Release.Name }}.example.com"], "parentRefs": [{"name": "public"}]}},
    }
    files = releases(web=web)
    files["apps/web/a.yaml"][0]["spec"]["chart"]["spec"] |= {"chart": "app-template", "version": "4.0.0"}
    entry = repo.run(files)["web"]
    assert [(each["kind"], each["name"]) for each in entry["workloads"]] == [
        ("Deployment", "web"),
        ("CronJob", "web-purge"),
    ]
    assert entry["offers"] == [{"name": "web", "namespace": "apps"}]
    assert entry["routing"]["routes"][0]["hostnames"] == ["web.example.com"]


def test_a_secret_and_a_database_that_another_service_makes(repo):
    env = {"URL": {"secretKeyRef": {"name": "main-app", "key": "uri"}}, "CACHE_HOST": "main-ro"}
    files = {
        "cluster/ks.yaml": [ks("web"), ks("db")],
        "apps/web/a.yaml": [workload("web", env=env)],
        "apps/db/a.yaml": [thing("Cluster", "main", "shop", "postgresql.cnpg.io/v1", spec={"instances": 3})],
    }
    repo.run(files)
    assert sorted(evidence.kind for evidence in repo.needs.services["web"]["db"].evidence) == ["address", "secret"]
