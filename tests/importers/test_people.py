import json

from mkdocs_service_catalog.importers.extract.code_links import marked_code
from tests.importers.repository import Repository, chart, subject_of, thing, workload

HERE = "https://git.example.com/acme/deploy"
SOURCE = "org.opencontainers.image.source"
TEMPLATE = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  labels:
    team: {{ .Values.team }}
  annotations:
    org.opencontainers.image.source: {{ .Values.code }}
spec: {template: {spec: {containers: [{name: app, image: "registry.example/app:1"}]}}}
"""


def application(name, path, values=None):
    source = {"repoURL": HERE, "path": path} | ({"helm": {"valueFiles": [values]}} if values else {})
    spec = {"project": "default", "source": source, "destination": {"name": "in-cluster", "namespace": "shop"}}
    return {f"apps/{name}.yaml": thing("Application", name, "argocd", "argoproj.io/v1alpha1", spec=spec)}


def annotated(name, url):
    deployment = workload(name)
    deployment["spec"]["template"]["metadata"]["annotations"] = {SOURCE: url}
    return application(name, f"plain/{name}") | {f"plain/{name}/app.yaml": deployment}


def test_owners_and_code_are_those_of_a_services_own_files(project, need):
    need("helm")
    shared = "https://git.example.com/acme/house-chart"
    repository = Repository(project, "argocd", "apps")
    repository.write(
        chart("charts/app", {"d.yaml": TEMPLATE}, {"team": "platform", "code": shared}, sources=[shared])
        | chart("charts/till", {"d.yaml": workload("till")}, sources=[HERE], home="https://git.example.com/acme/pos")
        | application("cart-app", "charts/app", "../../teams/cart.yaml")
        | application("find-app", "charts/app", "../../teams/find.yaml")
        | application("till", "charts/till")
        | annotated("door", f"{HERE}/tree/main/plain/door")
        | annotated("lift", f"{HERE}/tree/main/code/lift")
        | {
            "teams/cart.yaml": {"code": "https://me:plantedvalue@git.example.com/acme/cart.git"},
            "teams/find.yaml": {"more": "x"},
            "code/lift/main.go": "",
            "CODEOWNERS": "* @acme/platform\n/teams/cart.yaml @acme/cart\n/apps/till.yaml @acme/tills\n",
            "plain/door/OWNERS": "# Ask ann@example.com\napprovers: [doors]\n",
            "OWNERS_ALIASES": "aliases: {doors: [ann@example.com, bob]}\n",
            "docs/OWNERS": "approvers: [writer]\n",
        }
    )
    for words in (["init", "-q"], ["remote", "add", "origin", HERE], ["add", "-A"], ["commit", "-qm", "Start"]):
        project.git("-C", "repo", *words)
    services = repository.run({})
    assert {slug: entry.get("code_url") for slug, entry in services.items()} == {
        "cart-app": "https://git.example.com/acme/cart",
        "find-app": None,
        "till": "https://git.example.com/acme/pos",
        "door": None,
        "lift": f"{HERE}/tree/main/code/lift",
    }
    assert {"file": "teams/cart.yaml", "keys": {"code_url": "code"}} in services["cart-app"]["written"]
    assert services["find-app"]["owner_file"] == "charts/app/values.yaml"
    assert {s.slug: s.noted_owner for s in subject_of(repository.catalog).platform.by_name} == {
        "cart-app": "@acme/cart",
        "find-app": "platform",
        "till": "@acme/tills",
        "door": "doors",
        "lift": "@acme/platform (catch-all)",
    }
    text = repository.catalog.read_text()
    assert list(json.loads(text)["_meta"]["code_owners"]) == ["CODEOWNERS", "OWNERS_ALIASES", "plain/door/OWNERS"]
    assert "ann@" not in text
    stale = repository.attempt({"plain/lift/OWNERS": "approvers: [bob]"}, "--check")
    assert (stale.status, stale.out) == (1, "plain/lift/OWNERS differs\n")


def test_a_slug_is_on_the_forge_that_the_repository_or_an_annotation_names():
    def urls(marks, remote=""):
        return [url for _, url in marked_code(marks, remote)]

    assert urls({"github.com/project-slug": "acme/till"}) == ["https://github.com/acme/till"]
    assert urls({"github.com/project-slug": "a/b"}, "git@github.example.com:a/c") == ["https://github.example.com/a/b"]
    own = {"gitlab.com/project-slug": "a/b/c", "gitlab.com/instance": "code.example.com"}
    assert urls(own) == ["https://code.example.com/a/b/c"]
    assert urls({"github.com/project-slug": "till", "backstage.io/source-location": "dir:./till"}) == []


def test_compose_labels_and_backstage_annotations_name_code(project):
    till, door = "https://git.example.com/acme/till", "https://git.example.com/acme/door"
    services = {
        "till": {"image": "till:1", "labels": [f"{SOURCE}={till}"]},
        "door": {"build": {"context": ".", "labels": [f"{SOURCE}={door}"]}},
        "lift": {"image": "lift:1", "labels": {SOURCE: "javascript:alert(1)"}},
    }
    entries = Repository(project, "compose", ".").run({"compose.yaml": {"services": services}})
    assert {slug: entry.get("code_url") for slug, entry in entries.items()} == {
        "till": till,
        "door": door,
        "lift": None,
    }
    annotations = {"github.com/project-slug": "acme/s3proxy"}
    entity = thing("Component", "s3proxy", api="backstage.io/v1alpha1", annotations=annotations, spec={"type": "x"})
    assert project.run("import", "backstage", project.write("e.yaml", entity), "-o", "b.json").status == 0
    imported = json.loads((project.folder / "b.json").read_text())["services"]
    assert imported["s3proxy"]["code_url"] == "https://github.com/acme/s3proxy"
