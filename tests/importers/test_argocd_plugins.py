"""What is read where Argo CD's own tools cannot render it here: a plugin's source, and patches to a remote base."""

import pytest

from tests.importers.repository import DEPLOYMENT, chart, images, thing, values, workload
from tests.importers.test_argocd import Argo, app


@pytest.fixture
def argo(project, need):
    need("kustomize")
    need("helm")
    return Argo(project, "argocd", "apps")


def plugin(name, **env):
    return {"name": name, "env": [{"name": key, "value": value} for key, value in env.items()]}


def test_a_plugins_source_is_read_as_what_it_amounts_to(argo):
    fetched = workload("web", env={"SHOP_URL": "https://<path:kv/data/shop#host>/v1", "MODE": "<fast>"})
    given = plugin("lovely", HELM_ARGS="-f big.yaml --set env.A=1,env.B=2", HELM_VALUES="env: {C: 3}", AVP_TYPE="x")
    sources = {
        "built": ("built", plugin("anything")),
        "charted": ("charted", given),
        "chosen": ("charted", plugin("picker", FLAVOUR="big")),
        "filled": ("plain", plugin("argocd-vault-plugin")),
        "ruled": ("plain", plugin("house-v2")),
        "other": ("plain", plugin("stencil")),
        "helmfile": ("helmfile", plugin("helmfile")),
    }
    files = chart("charted", {"a.yaml": DEPLOYMENT}, {"tag": "1"}) | chart("helmfile", {"a.yaml": DEPLOYMENT})
    files |= {
        "apps/a.yaml": [app(name, path, plugin=settings) for name, (path, settings) in sources.items()],
        "built/kustomization.yaml": {"resources": ["../plain/a.yaml"], "namePrefix": "our-"},
        "plain/a.yaml": [fetched],
        "charted/big.yaml": {"tag": "2"},
        "charted/values-small.yaml": {"tag": "3"},
        "helmfile/helmfile.yaml": {"releases": []},
    }
    argo.project.write("catalog-rules.yaml", {"plugins": [{"name": "house-*", "is": "directory"}]})
    services = argo.run(files, "--rules=catalog-rules.yaml")
    assert [slug for slug, entry in services.items() if "not_inspected" in entry] == ["helmfile", "other"]
    assert {each["read_from"] for entry in services.values() for each in entry.get("workloads", [])} == {"plugin"}
    assert services["built"]["workloads"][0]["name"] == "our-web"
    assert (images(services["charted"]), values(services["charted"])) == (
        ["registry.example/app:2"],
        {"A": "1", "B": "2", "C": "3"},
    )
    assert images(services["chosen"]) == ["registry.example/app:${PLUGIN_VALUE}"]
    assert "is given FLAVOUR" in str(services["chosen"]["caveats"])
    for slug in ("built", "filled", "ruled"):
        assert values(services[slug])["SHOP_URL"] == "https://${KV_DATA_SHOP_HOST}/v1"


def test_patches_and_images_show_what_a_remote_base_runs(argo):
    def patch(name, **more):
        return thing("Deployment", name, "system", "apps/v1", **more)

    def based(*projects, path="config/default", **settings):
        pinned = [{"name": f"registry.example/{name}", "newTag": "4"} for name in (*projects, "long-gone")]
        bases = [f"https://git.example.com/acme/{name}/{path}?ref=v4" for name in projects]
        return {"resources": bases, "images": pinned, **settings}

    scaled = {
        "target": {"kind": "Deployment", "name": "manager"},
        "patch": "- {op: add, path: /spec/replicas, value: 3}",
    }
    unmatched = {
        "replicas": [{"name": "manager", "count": 4}],
        "vars": [{"name": "HOST", "objref": {"apiVersion": "v1", "kind": "Service", "name": "hook"}}],
    }
    files = {
        "one/base/kustomization.yaml": based("mailer", patches=[{"path": "p.yaml"}]),
        "one/base/p.yaml": [patch("manager", spec={"replicas": 2})],
        "one/kustomization.yaml": {"resources": ["base"], "namespace": "post", "namePrefix": "x-", "patches": [scaled]},
        "two/kustomization.yaml": based("mailer", "sorter", patches=[scaled], **unmatched),
        "gone/kustomization.yaml": based("mailer", patches=[{"path": "p.yaml"}]),
        "gone/p.yaml": [patch("manager", **{"$patch": "delete"})],
        "types/kustomization.yaml": based("mailer", path="config/crd"),
        "apps/a.yaml": [app(name) for name in ("one", "two", "gone", "types")],
    }
    services = argo.run(files)

    def seen(slug):
        found = services[slug].get("workloads", [])
        assert all(each["read_from"] == "patch" for each in found)
        return {(w.get("name"), w["namespace"], w.get("replicas"), *images({"workloads": [w]})) for w in found}

    mailer, sorter = "registry.example/mailer:4", "registry.example/sorter:4"
    assert seen("one") == {("x-manager", "post", "3", mailer)}
    assert seen("two") == {("manager", "shop", "4"), (None, "shop", None, mailer, sorter)}
    assert seen("gone") == seen("types") == set()
    assert services["one"]["caveats"][0]["hides"] == "objects"


def test_a_generator_that_is_a_plugin_hides_only_what_it_makes(argo):
    ksops = thing("ksops", "keys", api="viaduct.ai/v1", files=["keys.yaml"])
    files = {
        "apps/a.yaml": [app("web"), app("made")],
        "web/kustomization.yaml": {"resources": ["a.yaml"], "generators": ["ksops.yaml"]},
        "web/a.yaml": [workload("web")],
        "web/ksops.yaml": [ksops],
        "web/keys.yaml": [thing("Secret", "keys")],
        "made/kustomization.yaml": {"generators": ["apiVersion: shop.example/v1\nkind: Maker\nmetadata: {name: a}\n"]},
    }
    services = argo.run(files)
    assert [each["name"] for each in services["web"]["workloads"]] == ["web"]
    hidden = {slug: {each.get("hides") for each in entry["caveats"]} for slug, entry in services.items()}
    assert hidden["web"] == {"nothing"}
    assert "objects" in hidden["made"]


def test_an_entry_that_cannot_be_built_stops_no_other(argo):
    files = {"apps/a.yaml": [app("web")], "web/a.yaml": [workload("web")], "more/a.yaml": [app("till", "web")]}
    broken = files | {"more/kustomization.yaml": {"resources": ["a.yaml", "gone.yaml"]}}
    first = argo.attempt(broken, "--env=prod=more")
    assert (first.status, "Its Applications are missing" in first.err) == (0, True)
    assert list(argo.run(files | {"more/kustomization.yaml": {"resources": ["a.yaml"]}}, "--env=prod=more")) == [
        "till",
        "web",
    ]
    assert "error broken-folder" in argo.attempt(broken, "--env=prod=more").err


def test_values_of_sops_are_unknown_without_a_scheme_too(argo):
    sealed = {"tag": "ENC[AES256_GCM,data:AA==,type:str]", "sops": {"mac": "ENC[AES256_GCM,data:BB==,type:str]"}}
    files = chart("web", {"a.yaml": DEPLOYMENT}, {"tag": "1"}) | {"web/private.yaml": sealed}
    services = argo.run(files | {"apps/a.yaml": [app("web", helm={"valueFiles": ["private.yaml"]})]})
    assert images(services["web"]) == ["registry.example/app:${FROM_SECRET}"]
