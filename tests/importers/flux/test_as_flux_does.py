import pytest

from tests.importers.flux.repository import after, config, ks, release, source, thing, variables
from tests.importers.repository import images, workload
from tests.support import text_of


def ingress(host):
    return thing("Ingress", "web", "shop", "networking.k8s.io/v1", spec={"rules": [{"host": host}]})


def host_of(entry):
    return entry["routing"]["routes"][0]["rules"][0]["hostname"]


def test_any_pattern_turns_the_default_exclusions_off(repo):
    files = {"web.yaml": [release("web")], ".sops.yaml": "creation_rules: []"}
    repo.run(files, prod=".")
    repo.run({"docs/.sourceignore": "*.md"}, prod=".", status=1)
    assert " .sops.yaml: missing" in repo.err
    repo.run({".sourceignore": ".sops.yaml"}, prod=".")


@pytest.mark.parametrize("why", [".sourceignore", "symbolic links", "Git ignores"])
def test_a_listed_file_that_flux_never_gets(repo, why):
    repo.write(
        {
            "cluster/a.yaml": [ks("web")],
            "apps/web/kustomization.yaml": {"resources": ["a.yaml"]},
            "real.yaml": [workload("a")],
        }
    )
    if why == "symbolic links":
        (repo.folder / "apps/web/a.yaml").symlink_to("../../real.yaml")
    else:
        repo.write({"apps/web/a.yaml": [workload("a")], ".gitignore" if "Git" in why else why: "apps/web/a.yaml"})
        repo.project.commit()
    assert why in repo.run({}, status=1)["web"]["not_inspected"]


def test_patches_run_before_the_folders_replacements(repo):
    copy = {
        "source": {"kind": "ConfigMap", "fieldPath": "data.host"},
        "targets": [{"select": {"kind": "Ingress"}, "fieldPaths": ["spec.rules.0.host"]}],
    }
    patch = {"target": {"kind": "ConfigMap"}, "patch": "- {op: replace, path: /data/host, value: live.example}"}
    files = {
        "cluster/a.yaml": [ks("web", patches=[patch])],
        "apps/web/kustomization.yaml": {"resources": ["a.yaml"], "replacements": [copy]},
        "apps/web/a.yaml": [config("c", "shop", host="try.example"), ingress("x")],
    }
    assert host_of(repo.run(files)["web"]) == "live.example"


@pytest.mark.parametrize(
    ("text", "given", "host", "said"),
    [
        ("${A:=${B:=${ZONE}}}", {}, "a.example", ""),
        ("${ZONE/a./${TO}-eu.}", {"TO": "b"}, "b-eu.example", ""),
        ("${ZOEN}", {}, "${ZOEN}", "Nothing sets the variable ZOEN. Flux refuses that"),
        ("${zone.name}", {}, "${zone.name}", "bad substitution"),
        ("${ZONE}", {"a-b": "c"}, "a.example", 'refuses the variable "a-b"'),
    ],
)
def test_variables(repo, text, given, host, said):
    files = {
        "cluster/a.yaml": [ks("web", postBuild=variables(ZONE="a.example", **given))],
        "apps/web/a.yaml": [ingress(text)],
    }
    assert host_of(repo.run(files)["web"]) == host
    for output in (repo.err, repo.project.run("check").out):
        assert ("refused-by-flux" in output, said in output) == (bool(said), True)


@pytest.mark.parametrize(("target", "is_refused"), [({}, True), ({"targetNamespace": "shop"}, False)])
def test_an_object_needs_a_namespace(repo, target, is_refused):
    repo.run({"cluster/a.yaml": [ks("web", **target)], "apps/web/a.yaml": [release("web", namespace=None)]})
    assert ("HelmRelease web, which has no namespace" in repo.err) == is_refused


@pytest.mark.parametrize(
    ("first", "second", "held", "is_cycle"),
    [
        ({}, {"dependsOn": after("a")}, [release("a", dependsOn=after("b"))], False),
        ({"wait": True}, {"dependsOn": after("a")}, [release("a", dependsOn=after("b"))], True),
        ({"dependsOn": after("a")}, {}, [release("a")], True),
        ({"dependsOn": after("child")}, {}, [ks("child", "./apps/b")], True),
    ],
)
def test_cycles(repo, first, second, held, is_cycle):
    repo.run(
        {
            "cluster/a.yaml": [ks("a", **first), ks("b", **second)],
            "apps/a/a.yaml": held,
            "apps/b/a.yaml": [release("b")],
        }
    )
    assert ("dependency-cycle" in repo.project.run("check").out) == is_cycle


def test_namesakes_on_two_clusters(repo):
    files = {"cluster/a.yaml": [ks(name, kubeConfig={"secretRef": {"name": name}}) for name in ("eu", "us")]}
    files |= {f"apps/{n}/a.yaml": [release("web", v), release("db")] for n, v in (("eu", "1.0.0"), ("us", "2.0.0"))}
    services = repo.run(files)
    clusters = services["web"]["environments"]["prod"]["clusters"]
    assert [clusters[name]["chart_version"] for name in ("eu", "us")] == ["1.0.0", "2.0.0"]
    repo.project.build("--strict")
    text = text_of(repo.project.page("services/web"))
    assert "On each of the clusters eu, us" in text
    assert "flux --context <cluster-context> get helmreleases web -n apps" in text


def test_a_folder_from_an_included_repository_is_unknown(repo):
    own = source("GitRepository", "flux-system", "https://git.example.com/a", include=[{"toPath": "apps/web"}])
    assert "another repository" in repo.run({"cluster/a.yaml": [own, ks("web")]})["web"]["not_inspected"]


def test_an_artifact_by_pattern_with_an_exclusion(repo):
    copy = {"from": "@repo/apps/{app}/**", "to": "@artifact/", "exclude": ["old/**"]}
    spec = {
        "sources": [{"alias": "repo", "kind": "GitRepository", "name": "flux-system"}],
        "pathPattern": "@repo/apps/{app}",
    }
    spec["artifacts"] = [{"name": "{app}", "copy": [copy]}]
    generator = thing("ArtifactGenerator", "a", "flux-system", "source.extensions.fluxcd.io/v1beta1", spec=spec)
    web = ks("web", "./", sourceRef={"kind": "ExternalArtifact", "name": "web"})
    files = {
        "cluster/a.yaml": [generator, web],
        "apps/web/a.yaml": [workload("web")],
        "apps/web/old/a.yaml": [workload("old")],
    }
    assert images(repo.run(files)["web"]) == ["registry.example/web:1.0"]


def test_a_releases_own_timeout_and_its_tag_beside_the_digest(repo):
    chart = source("OCIRepository", "web", "oci://r.example/web", "apps", ref={"tag": "3.1.0", "digest": "sha256:ab"})
    web = release("web", chartRef={"kind": "OCIRepository", "name": "web"}, timeout="17m")
    entry = repo.run({"cluster/a.yaml": [ks("web")], "apps/web/a.yaml": [chart, web]})["web"]
    assert (entry["timeout"], entry["chart_version"]) == ("17m", "3.1.0@sha256:ab")


def test_a_resource_set_with_inputs_in_git(repo, need):
    need("helm")
    api = "fluxcd.controlplane.io/v1"
    made = release("<< inputs.team | slugify >>", "<< inputs.version | quote >>", values={"a": "{{ .Release.Name }}"})
    spec = {"inputs": [{"team": "Team A", "version": "1.10"}], "inputsFrom": [{"name": "more"}], "resources": [made]}
    provider = {"type": "Static", "defaultValues": {"team": "b", "version": "2"}}
    objects = [
        thing("ResourceSet", "teams", "apps", api, spec=spec),
        thing("ResourceSetInputProvider", "more", "apps", api, spec=provider),
        thing("ResourceSet", "previews", "apps", api, spec=spec | {"inputsFrom": [{"name": "requests"}]}),
    ]
    services = repo.run({"cluster/a.yaml": objects})
    assert [services[name]["chart_version"] for name in ("team-a", "b")] == ["1.10", "2"]
    assert "previews generates is not in the catalog. Its inputs come from outside Git." in repo.err


def test_a_missing_dependency_is_reported_once_for_its_provider(repo):
    files = {f"apps/{name}/a.yaml": [thing("Certificate", name, "shop", "cert-manager.io/v1")] for name in "abc"}
    files |= {
        "cluster/a.yaml": [ks(name) for name in (*"abc", "certs")],
        "apps/certs/a.yaml": [release("cert-manager")],
    }
    repo.run(files)
    found = [line for line in repo.project.run("check").out.splitlines() if "missing-dependency" in line]
    assert ["The same holds for b, c." in line for line in found] == [True]
    for name in ("certs", "cert-manager.io"):
        repo.project.configure({"preinstalled": [name]})
        assert "missing-dependency" not in repo.project.run("check").out
