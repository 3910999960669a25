"""What an import renders equals what plain `helm template` gives for the files and flags that Argo CD would pass."""

import json
import random
import re
import subprocess
import textwrap
from pathlib import Path

import pytest
import yaml

from mkdocs_service_catalog.importers.manifest import manifests_in
from mkdocs_service_catalog.importers.render.toolchain import toolchain
from mkdocs_service_catalog.importers.request import Request
from mkdocs_service_catalog.importers.sources.argocd.application import Repository
from mkdocs_service_catalog.importers.sources.argocd.following import ArgoInstance
from mkdocs_service_catalog.importers.sources.folders import Folders, Settings, values_of
from tests.support import SHARED

URL = "https://git.example.com/shop/platform.git"
SCALARS = """20260914 123456789012 9007199254740993 1e3 1.10 0755 0o17 0x1F 089 1_000 +5 .5 -0 12:30 2026-09-14 1e3a
"False" False yes Off y n null ~ "null" '007' text é "" [] {} [1,b,null] {"a":1.0}""".split()
PARAMETERS = r"""20260914 123456789012 1e3 1.10 0755 0 -3 False TRUE yes null Null a,b a\,b {a,2,true} {} a=b a\\b
x.y é [1]""".split()
NAMES = r"a b c a.a a.b b.c.a c[0] c[1].a d\.e f.g\.h".split()
# With each value's type, as 1000 and "1000" or an integer and a float print alike.
DUMP = """\
{{- define "dump" }}
{{- if kindIs "map" . }}{ {{- range $key, $item := . }}{{ $key }}: {{ include "dump" $item }}, {{ end }}}
{{- else if kindIs "slice" . }}[{{ range . }}{{ include "dump" . }}, {{ end }}]
{{- else }}{{ printf "%T %v" . . }}{{ end }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}, namespace: shop}
data: {values: {{ include "dump" (merge (dict) .Values) | quote }}, json: {{ toJson .Values | quote }}}
"""


def rendered(repository, entry, url, values=()):
    """Each Application that an import finds, by name."""
    request = Request(repository, {"e": [entry]}, {"e": list(values)}, own_sources=[url])
    with toolchain(request) as tools:
        part = Folders(tools).work_in(repository / entry, Settings("argocd", "top", values_of(request, "e")))
        [installed] = [call().installed for call in part]
        estate = ArgoInstance("e", installed, Repository(request, tools))
    return {unit.manifest.name: unit.installed for unit in estate.units.values()}


def helm_template(name, chart, namespace, *flags):
    """None where Helm refuses."""
    command = ["helm", "template", chart, "--name-template", name, "--namespace", namespace, "--include-crds", *flags]
    result = subprocess.run(command, capture_output=True, check=False)
    return None if result.returncode else result.stdout


def objects_in(output):
    return [each for document in manifests_in(Path("helm"), output, keep_tags=True) for each in document.unlisted()]


def mapping(chance, depth=2):
    lines = []
    for key in chance.sample(["a", "b", "c", "d.e", "f"], chance.randint(1, 4)):
        if depth and chance.random() < 0.35:
            lines.append(f"{key}:\n{textwrap.indent(mapping(chance, depth - 1), '  ')}")
        else:
            lines.append(f"{key}: {chance.choice(SCALARS)}\n")
    return "".join(lines)


def document(chance):
    anchored = f"base: &base\n{textwrap.indent(mapping(chance), '  ')}same: *base\nmore:\n  <<: *base\n  z: 1e3\n"
    return mapping(chance) + (anchored if chance.random() < 0.3 else "")


def generated(chance, name, project):
    """An Application's text, and the flags that Argo CD makes of it."""
    files, flags = [], []
    for number in range(chance.randint(0, 2)):
        text = "---\n".join(document(chance) for _ in range(chance.randint(1, 2)))
        files.append(f"{name}-{number}.yaml")
        project.write(f"repo/web/{files[-1]}", text)
        flags += ["--values", f"repo/web/{files[-1]}"]
    inline, key = document(chance), chance.choice(["values: |", "valuesObject:"])
    project.write(f"{name}.yaml", inline)
    flags += ["--values", f"{name}.yaml"]
    parameters = [
        {"name": each, "value": chance.choice(PARAMETERS), "forceString": chance.random() < 0.3}
        for each in chance.sample(NAMES, chance.randint(0, 3))
    ]
    # Helm refuses to set a key below what is no mapping, so most go where no file has been.
    for number, each in enumerate(parameters):
        each["name"] = each["name"] if chance.random() < 0.3 else f"set{number}.{each['name']}"
        value = each["value"] if each["value"][0] == "{" else each["value"].replace("\\,", ",").replace(",", "\\,")
        flags += ["--set-string" if each["forceString"] else "--set", f"{each['name']}={value}"]
    helm = f"valueFiles: {json.dumps(files)}\nparameters: {json.dumps(parameters)}\n{key}\n"
    text = f"""\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {{name: {name}}}
spec:
  destination: {{namespace: shop}}
  source:
    repoURL: {URL}
    path: web
    helm:
{textwrap.indent(helm + textwrap.indent(inline, "  "), " " * 6)}"""
    return text, flags


@pytest.mark.parametrize("seed", [1, 2])
def test_generated_values_and_parameters(project, need, seed):
    need("helm")
    chance = random.Random(seed)
    project.write("repo/web/Chart.yaml", {"apiVersion": "v2", "name": "web", "version": "1.0.0"})
    project.write("repo/web/values.yaml", document(chance))
    project.write("repo/web/templates/dump.yaml", DUMP)
    cases = {f"app{number}": generated(chance, f"app{number}", project) for number in range(20)}
    project.write("repo/apps/all.yaml", "---\n".join(text for text, _ in cases.values()))

    ours, compared = rendered(project.folder / "repo", "apps", URL), 0
    for name, (text, flags) in cases.items():
        output = helm_template(name, "repo/web", "shop", *flags)
        assert bool(ours[name].problem) == (output is None), text
        assert [each.manifest.data for each in ours[name].applied] == [m.data for m in objects_in(output or b"")], text
        compared += output is not None
    assert compared >= 15


def compare_with_helm(repository, environment, scratch):
    """Gives the numbers of Applications and of objects that were compared."""
    entry, url = "charts/app-config", "https://github.com/alphagov/govuk-helm-charts"
    values = f"{entry}/values-{environment}.yaml"
    ours = rendered(repository, entry, url, [values])
    pending = [helm_template("top", repository / entry, "argocd", "--values", repository / values)]
    names, applications, objects = set(), 0, 0
    while pending:
        for each in yaml.load_all(pending.pop(), yaml.CBaseLoader):
            if not each or each["kind"] != "Application":
                continue
            name, source = each["metadata"]["name"], each["spec"].get("source", {})
            names.add(name)
            if "govuk-helm-charts" not in source.get("repoURL", "") or "path" not in source:
                continue
            if source.get("targetRevision", "HEAD") != "HEAD":
                assert "revision" in ours[name].problem
                continue
            helm, chart = source.get("helm", {}), repository / source["path"]
            assert helm.keys() <= {"values", "valueFiles", "ignoreMissingValueFiles", "releaseName"}, name
            (scratch / "values.yaml").write_text(helm.get("values", ""), "utf-8")
            files = [*(chart / file for file in helm.get("valueFiles", [])), scratch / "values.yaml"]
            files = [file for file in files if file.exists() or helm.get("ignoreMissingValueFiles") != "true"]
            namespace = each["spec"]["destination"]["namespace"]
            output = helm_template(helm.get("releaseName", name), chart, namespace, *(f"--values={f}" for f in files))
            assert bool(ours[name].problem) == (output is None), name
            pending += [output] if output and re.search(rb"(?m)^kind: Application$", output) else []
            theirs = {m.placed_in(namespace).identity: m.placed_in(namespace).data for m in objects_in(output or b"")}
            assert {a.manifest.identity: a.manifest.data for a in ours[name].applied} == {
                identity: data for identity, data in theirs.items() if identity[1] != "Secret"
            }, name
            applications, objects = applications + 1, objects + len(ours[name].applied)
    assert names == ours.keys()
    return applications, objects


@pytest.mark.shared_data
def test_every_application_of_govuk(need, tmp_path):
    """The other environments give other values to charts that production has too."""
    need("helm")
    applications, _ = compare_with_helm((SHARED / "argocd/govuk").resolve(), "production", tmp_path)
    assert applications > 50
