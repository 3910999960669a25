"""`init` leaves what Flux, Argo CD and Helm apply as it was."""

import json
import subprocess

import pytest
import yaml

from mkdocs_service_catalog.folders import Refusal
from mkdocs_service_catalog.importers.sources.deployers import refuse_deployed
from tests.support import snapshot

URL = "https://git.example/us/platform.git"
WORKFLOW = ".github/workflows/service-catalog.yml"
WEB = {
    "apiVersion": "apps/v1",
    "kind": "Deployment",
    "metadata": {"name": "web", "namespace": "shop"},
    "spec": {"template": {"spec": {"containers": [{"name": "web", "image": "web:1"}]}}},
}
CHART = {"apiVersion": "v2", "name": "web", "version": "1.0.0"}


def manifest(version, kind, name, **spec):
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name, "namespace": "flux-system"}, "spec": spec}


def sync(source="flux-system", **spec):
    reference = {"kind": "GitRepository", "name": source}
    return manifest("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "all", sourceRef=reference, **spec)


def repository(name="flux-system", url=URL, **spec):
    return manifest("source.toolkit.fluxcd.io/v1", "GitRepository", name, url=url, **spec)


def application(path=".", url=URL, **directory):
    source = {"repoURL": url, "path": path, "directory": directory}
    return manifest("argoproj.io/v1alpha1", "Application", "all", source=source)


def application_set(generator, path="{{path}}", **directory):
    template = {"metadata": {"name": "app"}, "spec": application(path, **directory)["spec"]}
    return manifest("argoproj.io/v1alpha1", "ApplicationSet", "all", generators=[generator], template=template)


def git_generator(**rules):
    return {"git": {"repoURL": URL, **rules}}


def set_up(project, files):
    for name, content in ({"apps/web/web.yaml": WEB} | files).items():
        project.write(name, content)
    project.commit()
    project.git("remote", "add", "origin", "git@work:us/platform")


def packed_by_flux(project):
    """Git is the judge of the patterns, which have its syntax."""
    has_patterns = any(project.folder.rglob(".sourceignore"))
    rules = ["--exclude-per-directory=.sourceignore"]
    if not has_patterns:
        rules = [f"--exclude={each}" for each in (".github/", ".gitlab-ci.yml", ".sops.yaml", "*.png")]
    project.git("add", "-A")
    left_out = project.git("ls-files", "--cached", "--ignored", *rules).splitlines()
    files = set(project.git("ls-files").splitlines()) - set(left_out)
    return {name for name in files if name.endswith((".yaml", ".yml", ".png"))}


@pytest.mark.parametrize("folder", [".", "our [own] site"])
@pytest.mark.parametrize(
    "files",
    [
        {"cluster/sync.yaml": sync(path="./")},
        {"cluster/sync.yaml": sync()},
        {"cluster/sync.yaml": sync(path="")},
        {"cluster/sync.yaml": sync("ours", path="/"), "cluster/git.yaml": repository("ours")},
        {"cluster/sync.yaml": "\ufeff# Ours\r\n---\r\na: [\r\n---\r\n" + yaml.safe_dump(sync()).replace("\n", "\r\n")},
        {"cluster/flux.yaml": manifest("fluxcd.controlplane.io/v1", "FluxInstance", "flux", sync={"path": "."})},
        {"flux-system/gotk-sync.yaml": sync(path="./"), "flux-system/kustomization.yaml": {"resources": []}},
        {"apps.yaml": sync(path="./apps")},
        {"cluster/sync.yaml": sync(), ".gitlab-ci.yml": "test: {script: make}\n"},
        {
            "cluster/sync.yaml": sync(path="./apps"),
            "cluster/kustomization.yaml": {"patches": [{"patch": "- {op: replace, path: /spec/path, value: ./}"}]},
        },
    ],
)
def test_flux_gets_what_it_got_before(project, files, folder):
    set_up(project, files | {".sops.yaml": "creation_rules: []", ".github/ci.yml": "on: push", "logo.png": ""})
    before = packed_by_flux(project)

    assert project.run("init", folder).status == 0
    for name in ("teams.yaml", "service-insights/web.yaml", "service-insights/db.yml"):
        project.write(f"{folder}/{name}", "a: b")

    assert packed_by_flux(project) == before
    assert (project.folder / WORKFLOW).exists() and (project.folder / folder / "mkdocs.yml").exists()


def test_the_site_is_imported_and_built_beside_flux(project, need):
    need("kustomize")
    set_up(project, {"cluster/sync.yaml": sync(path="./")})

    assert "Commit .sourceignore" in project.run("init").out
    assert project.run("import", "flux", ".", "--env", "prod=cluster").status == 0

    project.build("--strict")
    assert "web:1" in (project.folder / "service-catalog.json").read_text()


def test_an_existing_sourceignore_stays_and_both_ways_on_work(project):
    set_up(project, {"cluster/sync.yaml": sync(), ".sourceignore": "*.md\n"})
    files, before = snapshot(project.folder), packed_by_flux(project)

    refused = project.run("init")
    assert refused.status == 1 and "see cluster/sync.yaml" in refused.err
    assert {name for name in snapshot(project.folder) if not name.startswith(".git/")} <= set(files)

    assert refused.err.endswith("service-catalog init service-catalog\n")
    out = project.run("init", "service-catalog").out
    assert f"{WORKFLOW} was not written" in out and ".gitlab-ci.yml was not written" in out
    assert packed_by_flux(project) == before

    project.write(".sourceignore", "*.md\n" + refused.err.split("\n\n")[1] + "\n")
    assert f"Wrote {WORKFLOW}" in project.run("init").out
    assert packed_by_flux(project) == before


def test_defaults_that_a_source_has_turned_off_stay_off(project):
    set_up(project, {"cluster/sync.yaml": sync(), "cluster/git.yaml": repository(ignore="*.md"), "logo.png": ""})

    assert project.run("init").status == 0

    lines = (project.folder / ".sourceignore").read_text().splitlines()
    assert f"/{WORKFLOW}" in lines and "*.png" not in lines


@pytest.mark.parametrize(
    "files",
    [
        {"cluster/git.yaml": repository(ignore="!*.y*ml")},
        {".gitignore": ".s*"},
        {"cluster/b.yaml": sync("b", path="apps"), "cluster/git.yaml": repository("b", ignore="*.md"), "a.png": ""},
    ],
)
def test_a_sourceignore_that_would_not_do_is_not_written(project, files):
    set_up(project, {"cluster/sync.yaml": sync()} | files)
    before = snapshot(project.folder)

    assert project.run("init").status == 1
    assert snapshot(project.folder) == before


def test_a_cluster_that_an_earlier_init_stopped_is_set_going(project):
    set_up(project, {"cluster/sync.yaml": sync()})
    before = packed_by_flux(project)
    project.run("init")
    (project.folder / ".sourceignore").unlink()

    assert "Wrote .sourceignore" in project.run("init").out
    assert packed_by_flux(project) == before


@pytest.mark.parametrize(
    "files",
    [
        {"cluster/sync.yaml": sync(path="./apps")},
        {"cluster/sync.yaml": sync(), "kustomization.yaml": {"resources": ["cluster/sync.yaml"]}},
        {"cluster/sync.yaml": sync(), ".sourceignore": "/*\n!/apps/\n!/cluster/\n"},
        {"cluster/sync.yaml": sync(), "cluster/git.yaml": repository(ignore="/*\n!/apps/\n")},
        {"cluster/sync.yaml": sync("theirs"), "cluster/git.yaml": repository("theirs", "https://git.example/other")},
        {"cluster/sync.yaml": sync(path="./${CLUSTER}")},
        {"cluster/all.yaml": sync(), "cluster/kustomization.yaml": {"patches": [{"path": "all.yaml", "target": {}}]}},
        {"argo/app.yaml": application("apps", recurse=True)},
        {"root.yaml": application("apps")},
        {"argo/app.yaml": application(url="https://git.example/other")},
        {"argo/app.yaml": application(recurse=True, include="{apps,argo}/*")},
        {"argo/app.yaml": application(), "kustomization.yaml": {"resources": []}},
        {"argo/app.yaml": application(), "Chart.yaml": CHART, "templates/a.yaml": '{{ .Files.Glob "files/*" }}'},
        {"argo/set.yaml": application_set(git_generator(directories=[{"path": "apps/*"}]), recurse=True)},
        {"argo/set.yaml": application_set(git_generator(files=[{"path": "**/config.json"}]))},
    ],
)
def test_where_nothing_reads_our_files_all_are_written_and_no_more(project, files):
    set_up(project, files)

    result = project.run("init")

    assert result.status == 0, result.err
    assert "Wrote mkdocs.yml" in result.out and f"Wrote {WORKFLOW}" in result.out
    assert ".sourceignore" not in result.out and "not written" not in result.out


@pytest.mark.parametrize(("others", "is_ours"), [({}, True), ({"cluster/apps.yaml": sync(path="apps")}, False)])
def test_without_a_remote_a_source_is_ours_unless_another_is(project, others, is_ours):
    files = {"cluster/sync.yaml": sync("one"), "cluster/git.yaml": repository("one"), "apps/web.yaml": WEB}
    for name, content in (files | others).items():
        project.write(name, content)

    assert ("Wrote .sourceignore" in project.run("init").out) == is_ours


TEMPLATED = """{{- range .Values.apps }}
apiVersion: argoproj.io/v1alpha1
kind: Application
spec:
  source:
    repoURL: {{ $.Values.url }}
    {{- if .path }}
    path: {{ .path | quote }}
    {{- else }}
    path: apps/{{ .name }}
    {{- end }}
{{- end }}
"""


@pytest.mark.parametrize(
    ("files", "folder", "place"),
    [
        ({"argo/app.yaml": application()}, ".", "service-catalog"),
        ({"argo/app.yaml": application("apps", recurse=True)}, "apps/site", "service-catalog"),
        ({"argo/app.yaml": application(recurse=True)}, ".", None),
        ({"argo/app.yaml": application(include="{a,b}" * 40, exclude="{a,b}" * 40)}, ".", "service-catalog"),
        ({"argo/app.yaml": application(recurse=True, include="*.yaml")}, "site", None),
        ({"argo/app.yaml": application(recurse=True, exclude="{.*,docs/*}")}, ".", ".service-catalog"),
        ({"a.yaml": application("apps"), "b.yaml": application("apps/web")}, ".", "service-catalog"),
        ({"argo/set.yaml": application_set(git_generator(directories=[{"path": "*"}]))}, ".", ".service-catalog"),
        ({"a/s.yaml": application_set(git_generator(directories=[{"path": "apps/*"}]))}, "apps/x", "service-catalog"),
        ({"a/s.yaml": application_set(git_generator(directories=[{"path": "apps/*"}]))}, "apps/web", "service-catalog"),
        ({"argo/set.yaml": application_set(git_generator(files=[{"path": "*.json"}]))}, ".", None),
        ({"argo/set.yaml": application_set({"list": {"elements": [{"path": "."}]}})}, ".", "service-catalog"),
        (
            {"c/Chart.yaml": CHART, "c/templates/a.yaml": TEMPLATED, "c/values.yaml": "apps: [{path: .}]"},
            ".",
            "service-catalog",
        ),
        ({"Chart.yaml": CHART, "templates/a.yaml": '{{ .Files.Glob "schemas/*" }}'}, ".", "service-catalog"),
        ({"Chart.yaml": CHART}, "charts/site", "service-catalog"),
    ],
)
def test_it_writes_nothing_and_says_where_to_run_it(project, files, folder, place):
    set_up(project, files)
    before = sorted(project.folder.rglob("*"))

    result = project.run("init", folder)

    assert result.status == 1
    assert sorted(project.folder.rglob("*")) == before
    assert (f"service-catalog init {place}\n" if place else "another repository") in result.err
    if place:
        assert f"Wrote {WORKFLOW}" in project.run("init", place).out
        assert project.run("check", "-f", f"{place}/mkdocs.yml").status == 0


def test_a_chart_renders_the_same(project, need):
    def rendered():
        return subprocess.run([need("helm"), "template", "."], capture_output=True, check=True).stdout

    listing = 'kind: ConfigMap\ndata:\n{{ (.Files.Glob "**.json").AsConfig | indent 2 }}\n'
    set_up(project, {"Chart.yaml": CHART, "templates/all.yaml": listing, "panel.json": json.dumps({})})
    before = rendered()

    assert ".helmignore" in project.run("init", "site").err
    project.write(".helmignore", "site/\n")
    assert project.run("init", "site").status == 0
    assert rendered() == before


def test_an_import_is_refused_only_for_new_files_that_are_deployed(project):
    set_up(project, {"argo/app.yaml": application(), "cluster/sync.yaml": sync(path="apps")})

    refuse_deployed(project.folder / "apps", ["service-catalog.json", "service-schemas/a.json"])
    with pytest.raises(Refusal, match="Flux applies apps/"):
        refuse_deployed(project.folder / "apps", ["service-catalog.yaml"])
    with pytest.raises(Refusal, match="Argo CD applies the top folder"):
        refuse_deployed(project.folder, ["service-catalog.json"])
    project.catalog({})
    refuse_deployed(project.folder, ["service-catalog.json", "service-schemas/a.json"])
