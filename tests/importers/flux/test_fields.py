"""Each of Flux's fields is followed, or the page says that it was not."""

import pytest
import yaml

from tests.importers.flux.repository import config, ks, release, source, thing, variables
from tests.importers.repository import images, values, workload

URL = "https://git.example.com/acme/deploy.git"
MARK = "kustomize.toolkit.fluxcd.io"


def imported(repo, *objects, beside=(), more=None, **spec):
    files = {"cluster/ks.yaml": [ks("web", **spec), *beside], "apps/web/a.yaml": list(objects or [workload("web")])}
    return repo.run(files | (more or {}))["web"]


def caveats(entry):
    return " ".join(caveat["text"] for caveat in entry.get("caveats", []))


def own(**spec):
    return [source("GitRepository", "flux-system", URL, **spec)]


@pytest.mark.parametrize(
    ("objects", "settings", "said"),
    [
        ([], {"overlays": ["a"]}, "does not follow spec.overlays of the Kustomization web"),
        ([], {"patches": [{"patch": "[]", "target": {"kind": "X"}, "when": "a"}]}, "spec.patches.when"),
        ([], {"Qz7Lk2Xv9w": "a"}, "does not follow spec.… of the Kustomization web"),
        ([], {"ignore": [{"paths": ["/spec/replicas"]}]}, "has ignore rules"),
        ([], {"beside": own(lfs=True)}, "spec.lfs of the GitRepository flux-system"),
        ([], {"beside": own(suspend=True)}, "the GitRepository flux-system, is suspended"),
        ([], {"beside": own(ref={"tag": "v1"})}, "follows a tag or a commit"),
        ([release("web", install={"sideload": True})], {}, "spec.install.sideload of the HelmRelease web"),
        ([release("web", upgrade={"preserveValues": True})], {}, "values that have left Git"),
        ([release("web", postRenderers=[{"kustomize": {}}])], {}, "postRenderers were not followed"),
        ([thing("Service", "a", "b", annotations={f"{MARK}/ssa": "Ignore"})], {}, "told not to apply Service a"),
        ([workload("web") | {"sops": {"mac": "m"}}], {}, "encrypted was not read: Deployment"),
    ],
)
def test_what_is_not_followed_is_said(repo, objects, settings, said):
    assert said in caveats(imported(repo, *objects, **settings))


def test_what_only_says_how_to_apply_is_no_caveat(repo):
    held = release("web", install={"remediation": {"retries": 3}}, driftDetection={"mode": "enabled"})
    assert caveats(imported(repo, held, force=True, retryInterval="1m", beside=own(ref={"branch": "main"}))) == ""


@pytest.mark.parametrize(
    ("given", "expected"), [({"newName": "mirror/web"}, "mirror/web:2"), ({"newTag": "3"}, "own/web:3")]
)
def test_an_image_keeps_what_the_kustomization_does_not_give(repo, given, expected):
    name = "registry.example/web"
    settings = {"resources": ["a.yaml"], "images": [{"name": name, "newName": "own/web", "newTag": "2"}]}
    entry = imported(repo, more={"apps/web/kustomization.yaml": settings}, images=[{"name": name} | given])
    assert images(entry) == [expected]


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ({"more": {".sourceignore": "apps/web/\n"}}, ".sourceignore"),
        ({"more": {"apps/.sourceignore": "*.yaml\n"}}, ".sourceignore"),
        (
            {"more": {".sourceignore": "web\n", "apps/web/kustomization.yaml": {"resources": ["a.yaml"]}}},
            ".sourceignore",
        ),
        ({"beside": own(ignore="/*\n!/cluster\n")}, "the source's ignore"),
        ({"beside": own(sparseCheckout=["cluster"])}, "sparseCheckout"),
    ],
)
def test_a_path_that_never_reaches_flux_is_not_empty(repo, settings, why):
    entry = imported(repo, **settings)
    assert "workloads" not in entry
    assert "never reaches Flux" in entry["not_inspected"]
    assert why in entry["not_inspected"]


def test_a_default_that_yaml_folds_is_filled_in(repo):
    default = "the western part of the continent and all of the islands to the north of it"
    web = workload("web", env={"REGION": f"Open to customers in ${{REGION:={default}}} only"})
    web["metadata"]["annotations"] = {
        "description": web["spec"]["template"]["spec"]["containers"][0]["env"][0]["value"]
    }
    assert imported(repo, web, postBuild=variables(A="1"))["description"] == f"Open to customers in {default} only"


def external(**spec):
    return thing("ExternalSecret", "vars", "flux-system", "external-secrets.io/v1", spec=spec)


@pytest.mark.parametrize(
    ("maker", "expected"),
    [
        ([], "${SIZE}"),
        ([external(dataFrom=[{"extract": {"key": "a"}}])], "${SIZE}"),
        ([external(data=[{"secretKey": "SIZE"}])], "${SIZE}"),
        ([external(data=[{"secretKey": "OTHER"}])], "5"),
        ([external(dataFrom=[{"extract": {"key": "a"}}], target={"template": {"data": {"OTHER": "{{ .a }}"}}})], "5"),
    ],
)
def test_a_default_holds_only_where_git_shows_that_nothing_sets_the_variable(repo, maker, expected):
    web = workload("web", env={"SIZE": "${SIZE:=5}"})
    assert values(imported(repo, web, beside=maker, postBuild=variables("Secret/vars"))) == {"SIZE": expected}


@pytest.mark.parametrize(
    ("sources", "inline", "is_said"),
    [
        (["ConfigMap/vars", "Secret/unseen"], {}, True),
        (["Secret/unseen", "ConfigMap/vars"], {}, False),
        (["ConfigMap/vars", "Secret/unseen"], {"SIZE": "5"}, False),
    ],
)
def test_a_value_that_a_later_unseen_source_may_override(repo, sources, inline, is_said):
    web, held = workload("web", env={"SIZE": "${SIZE}"}), config("vars", SIZE="5", UNUSED="6")
    entry = imported(repo, web, beside=[held], postBuild=variables(*sources, **inline))
    assert values(entry) == {"SIZE": "5"}
    assert caveats(entry).endswith("not in Git may override: `SIZE`.") == is_said


@pytest.mark.parametrize(("end", "is_lost"), [("\r", True), ("\r\n", False)])
def test_documents_that_kustomize_drops_for_their_line_ends_are_said(repo, end, is_lost):
    text = yaml.safe_dump_all([config("other", A="1"), config("vars", SIZE="5")]).replace("\n", end)
    web = workload("web", env={"SIZE": "${SIZE}"})
    entry = imported(repo, web, more={"cluster/vars.yaml": text}, postBuild=variables("ConfigMap/vars"))
    assert values(entry) == {"SIZE": "${SIZE}" if is_lost else "5"}
    assert ("only the first document of cluster/vars.yaml, whose lines end in a bare CR" in repo.err) == is_lost


@pytest.mark.parametrize("recurses", [True, False])
def test_a_submodule_reaches_flux_only_where_the_source_asks(repo, recurses):
    repo.project.git("init", "-q", "repo/apps/web")
    entry = imported(repo, beside=own(recurseSubmodules=recurses))
    assert images(entry) == (["registry.example/web:1.0"] if recurses else [])
    assert ("does not set recurseSubmodules" in entry.get("not_inspected", "")) != recurses
