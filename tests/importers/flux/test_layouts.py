"""The ways in which repositories are laid out."""

import pytest
import yaml

from mkdocs_service_catalog.importers.checkout import Checkout
from mkdocs_service_catalog.importers.request import Request
from mkdocs_service_catalog.importers.sources.auto.choices import flux_entries
from mkdocs_service_catalog.importers.sources.auto.survey import Survey
from tests.importers.flux.repository import after, config, ks, release, source, thing, variables

COMPONENT = {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"}


def test_home_cluster_with_its_own_source_and_settings_patched_into_every_child(repo):
    settings = variables("ConfigMap/cluster-settings", "Secret/cluster-secrets")
    patch = {
        "patch": yaml.safe_dump(ks("any") | {"spec": {"postBuild": settings}}),
        "target": {"kind": "Kustomization"},
    }
    files = {
        "kubernetes/flux/config/cluster.yaml": [
            source("GitRepository", "home-kubernetes", "https://git.example/home", ref={"branch": "main"}),
            ks("cluster", "./kubernetes/flux", source="home-kubernetes", postBuild=settings),
        ],
        "kubernetes/flux/apps.yaml": ks("apps", "./kubernetes/apps", source="home-kubernetes", patches=[patch]),
        "kubernetes/flux/vars/settings.yaml": config("cluster-settings", PLEX="4.1.0", UNUSED="x"),
        "kubernetes/apps/media/kustomization.yaml": {"resources": ["plex/ks.yaml"]},
        "kubernetes/apps/media/plex/ks.yaml": ks("plex", "./kubernetes/apps/media/plex/app", source="home-kubernetes"),
        "kubernetes/apps/media/plex/app/release.yaml": release("plex", "${PLEX}"),
        "kubernetes/apps/media/retired/ks.yaml": ks("retired"),
    }
    services = repo.run(files, home="kubernetes/flux")
    assert set(services) == {"cluster", "apps", "plex"}
    plex = services["plex"]
    assert (plex["chart_version"], plex["layer"], plex["part_of"]) == ("4.1.0", "media", "apps")
    assert plex["environments"]["home"]["values"] == {"PLEX": "4.1.0"}


def test_the_namespace_of_a_folder_moves_kustomizations_but_not_their_references(repo):
    edges = [{"name": "db"}, {"name": "db", "namespace": "data"}]
    files = {
        "cluster/media/kustomization.yaml": {"namespace": "media", "resources": ["ks.yaml"]},
        "cluster/media/ks.yaml": [ks("web", "./app", None, dependsOn=edges, targetNamespace="tv"), ks("db", "./app")],
        "cluster/data.yaml": ks("db", "./app", "data"),
        "app/a.yaml": config("a"),
    }
    web = repo.run(files)["web"]
    assert (web["origin"], web["namespace"]) == ("Kustomization/media/web", "tv")
    assert web["depends_on"] == ["data-db", "media-db"]


def test_an_entry_that_is_an_overlay_with_env_files(repo):
    generator = {
        "name": "vars",
        "namespace": "flux-system",
        "envs": ["a.env"],
        "options": {"disableNameSuffixHash": True},
    }
    files = {
        "base/kustomization.yaml": {"resources": ["ks.yaml"], "configMapGenerator": [generator]},
        "base/a.env": 'SIZE=1\nKEPT=5m # why\nQUOTED="a"\n',
        "base/ks.yaml": ks("web", postBuild=variables("ConfigMap/vars")),
        "cluster/kustomization.yaml": {
            "resources": ["../base", "../sync.yaml"],
            "configMapGenerator": [generator | {"behavior": "merge"}],
        },
        "cluster/a.env": "SIZE=3\n",
        "sync.yaml": ks("flux-system", "./cluster"),
        "apps/web/a.yaml": config("a", a="${SIZE}", b="${KEPT}", c="${QUOTED}"),
    }
    assert repo.run(files, "--show-variable=*")["web"]["environments"]["prod"]["values"] == {
        "KEPT": "5m # why",
        "QUOTED": '"a"',
        "SIZE": "3",
    }


def test_flux_instance_names_the_source_and_resource_sets_are_reported(repo):
    api = "fluxcd.controlplane.io/v1"
    sync = {"kind": "OCIRepository", "name": "fleet"}
    files = {
        "cluster/flux.yaml": thing("FluxInstance", "flux", "flux-system", api, spec={"sync": sync}),
        "cluster/ks.yaml": [ks("web", sourceRef=sync), thing("ResourceSet", "tenants", "flux-system", api)],
        "apps/web/a.yaml": release("web"),
    }
    assert repo.run(files)["web"]["chart"] == "web"
    assert "ResourceSet tenants generates is not in the catalog" in repo.err


def test_the_only_source_of_an_entry_is_this_repository_though_it_is_declared_elsewhere(repo):
    files = {"cluster/ks.yaml": ks("web", source="cluster-config"), "apps/web/a.yaml": release("web")}
    assert repo.run(files)["web"]["chart"] == "web"


def test_a_second_undeclared_source_must_be_named(repo):
    files = {"cluster/ks.yaml": [ks("a", "./app"), ks("b", "./app", source="other")], "app/a.yaml": config("a")}
    assert "--own-source other" in repo.run(files)["b"]["not_inspected"]
    assert "not_inspected" not in repo.run(files, "--own-source=other")["b"]


def test_a_kustomization_may_have_the_usual_name_of_the_entry(repo):
    files = {
        "cluster/ks.yaml": [ks("flux-system"), ks("a", "./apps/flux-system")],
        "apps/flux-system/a.yaml": release("x"),
    }
    services = repo.run(files)
    assert services["x"]["part_of"] == "flux-system"
    assert services["a"]["part_of"] == services["flux-system"]["part_of"] == "flux-entry"


def test_a_source_root_below_the_repository(repo):
    files = {"deploy/cluster/ks.yaml": ks("web"), "deploy/apps/web/a.yaml": release("web")}
    assert repo.run(files, "--source-root=deploy", prod="deploy/cluster")["web"]["source"] == "deploy/apps/web"


def test_old_apis_in_a_list_with_a_repository_from_a_sibling(repo):
    patch = [{"op": "replace", "path": "/spec/chart/spec/version", "value": "2.0"}]
    web = ks("web", api="v1beta2", patchesJson6902=[{"target": {"kind": "HelmRelease"}, "patch": patch}])
    files = {
        "cluster/all.yaml": {"apiVersion": "v1", "kind": "List", "items": [web, ks("sources", api="v1beta1")]},
        "apps/web/a.yaml": release("web", api="v2beta1"),
        "apps/sources/a.yaml": source("HelmRepository", "charts", "https://charts.example"),
    }
    web = repo.run(files)["web"]
    assert (web["chart_version"], web["repo_url"]) == ("2.0", "https://charts.example")


def test_a_scan_takes_folders_with_a_kustomization_whole_and_obeys_sourceignore(repo):
    files = {
        ".sourceignore": "values.yaml\n",
        "cluster/values.yaml": "replicas: 1\n",
        "cluster/empty.yaml": "# nothing\n",
        "cluster/deep/er/a.yml": release("scanned"),
        "cluster/whole/kustomization.yaml": {"resources": ["../../shared.yaml"]},
        "cluster/whole/b.yaml": release("unlisted"),
        "shared.yaml": release("listed"),
    }
    assert set(repo.run(files)) == {"flux-system", "scanned", "listed"}


def test_flux_edits_the_kustomization_of_a_folder(repo):
    patch = {
        "patch": '[{"op": "replace", "path": "/spec/chart/spec/version", "value": "9"}]',
        "target": {"name": "web"},
    }
    files = {
        "cluster/ks.yaml": ks("app", namePrefix="new-", components=["../../parts/cache"], patches=[patch]),
        "apps/app/kustomization.yaml": {"namespace": "shop", "namePrefix": "old-", "resources": ["../base"]},
        "apps/base/kustomization.yaml": {"resources": ["a.yaml"]},
        "apps/base/a.yaml": release("web"),
        "parts/cache/kustomization.yaml": COMPONENT | {"resources": ["a.yaml"]},
        "parts/cache/a.yaml": release("cache", namespace=None),
    }
    services = repo.run(files)
    assert (services["new-cache"]["namespace"], services["new-cache"]["source"]) == ("shop", "parts/cache/a.yaml")
    assert (services["new-web"]["chart_version"], services["new-web"]["source"]) == ("9", "apps/base/a.yaml")


def test_a_patch_replaces_the_edges_of_a_child(repo):
    patch = {"patch": yaml.safe_dump(ks("web", "./app", dependsOn=after("new")))}
    files = {
        "cluster/ks.yaml": ks("all", patches=[patch]),
        "apps/all/ks.yaml": [ks("web", "./app", dependsOn=after("old")), ks("new", "./app")],
        "app/kustomization.yaml": "kind: Kustomization\nresources:\n# - retired.yaml\n",
    }
    assert repo.run(files)["web"]["depends_on"] == ["new"]


@pytest.mark.parametrize(("pattern", "path"), [("apps/web/**", "./"), ("apps/web/", "./web")])
def test_an_artifact_remaps_paths(repo, pattern, path):
    spec = {
        "sources": [{"alias": "repo", "kind": "GitRepository", "name": "flux-system"}],
        "artifacts": [{"name": "web", "copy": [{"from": f"@repo/{pattern}", "to": "@artifact/"}]}],
    }
    generator = thing("ArtifactGenerator", "all", "flux-system", "source.extensions.fluxcd.io/v1beta1", spec=spec)
    web = ks("web", path, sourceRef={"kind": "ExternalArtifact", "name": "web"})
    found = repo.run({"cluster/a.yaml": [generator, web], "apps/web/a.yaml": release("web")})["web"]
    assert (found["chart"], found["source"]) == ("web", "apps/web")


def test_yaml_that_python_would_refuse_or_retype(repo):
    text = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: vars, namespace: flux-system}\n"
    text += "data:\n  A: &x =\n  B: &x 'on'\n  C: 12:30\n"
    files = {
        "cluster/vars.yaml": text,
        "cluster/ks.yaml": ks("web", postBuild=variables("ConfigMap/vars")),
        "apps/web/a.yaml": config("a", a="${A} ${B} ${C}"),
    }
    assert repo.run(files)["web"]["environments"]["prod"]["values"] == {"A": "=", "B": "on", "C": "12:30"}


def test_without_an_environment_the_entries_are_listed(repo):
    repo.write({"clusters/a/ks.yaml": ks("all"), "clusters/b/ks.yaml": ks("all"), "apps/all/ks.yaml": ks("web")})
    result = repo.project.run("import", "flux", "repo")
    assert (result.status, result.out) == (2, "clusters/a\nclusters/b\n")
    assert "--env a=clusters/a" in result.err
    repo.write({"clusters/a/flux-system/gotk-sync.yaml": ks("flux-system", "./clusters/a")})
    assert flux_entries(Survey(Checkout(Request(repo.folder)))) == ["clusters/a"]
