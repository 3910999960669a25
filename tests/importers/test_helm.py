import functools
import http.server
import os
import subprocess
import threading

import pytest

from tests.importers.flux.repository import config, ks, release, source
from tests.importers.repository import DEPLOYMENT, PLANTED, Repository, chart, images, values, workload


@pytest.fixture(autouse=True)
def helm(need, tmp_path, monkeypatch):
    for name in ("CACHE", "CONFIG", "DATA"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(tmp_path / name))
    return need("helm")


@pytest.fixture
def flux(project, need):
    need("kustomize")
    return Repository(project)


def test_a_chart_with_values_files_in_order(plain):
    files = chart("k8s", {"app.yaml": DEPLOYMENT}, {"tag": "1", "replicas": 1, "env": {"A": "chart", "B": "chart"}})
    files |= {"one.yaml": "tag: '1.10'\nreplicas: 2\nenv: {A: one}\n", "two.yaml": "replicas: 3\nenv: {B: null}\n"}
    entry = plain.run(files, "--values=prod=one.yaml", "--values=prod=two.yaml", "--release=web")["web"]
    assert (images(entry), entry["workloads"][0]["replicas"]) == (["registry.example/app:1.10"], "3")
    assert (values(entry), entry["source"]) == ({"A": "one"}, "k8s/templates/app.yaml")


def test_a_dependency_in_the_repository_and_one_elsewhere(plain):
    dependencies = [
        {"name": "part", "alias": "worker", "version": "0.1.0", "repository": "file://../part"},
        {"name": "redis", "version": "1.0.0", "repository": "https://charts.example", "condition": "redis.enabled"},
    ]
    settings = {"worker": {"name": "worker", "tag": "7"}, "redis": {"enabled": True, "image": "redis:8"}}
    files = chart("k8s", {"app.yaml": DEPLOYMENT}, settings, dependencies=dependencies)
    services = plain.run(files | chart("part", {"app.yaml": DEPLOYMENT}))
    assert {slug: images(entry) for slug, entry in services.items()} == {
        "k8s": ["registry.example/app:0"],
        "k8s-redis": ["redis:8"],
        "worker": ["registry.example/app:7"],
    }
    assert services["k8s-redis"]["workloads"][0]["from_values"]


def test_chance_and_the_clock_give_the_same_bytes(plain):
    env = {"A": "{{ randAlphaNum 8 }}", "B": "{{ uuidv4 }}", "C": "{{ now | unixEpoch }}", "D": "{{ randInt 1 9999 }}"}
    made = 'kind: ConfigMap\napiVersion: v1\nmetadata: {name: k8s}\ndata: {c: {{ (genCA "a" 1).Cert | quote }}}\n'
    plain.run(chart("k8s", {"app.yaml": DEPLOYMENT, "c.yaml": made}, {"env": env}))
    first = plain.catalog.read_bytes()
    assert list(values(plain.run({})["k8s"])) == list(env)
    assert plain.catalog.read_bytes() == first


def test_odd_yaml_and_a_rendered_secret(plain):
    odd = "kind: Odd\napiVersion: a.example/v1\nmetadata: {name: k8s}\nspec:\n  matchType: !=\n  other: =\n"
    secret = f"kind: Secret\napiVersion: v1\nmetadata: {{name: k8s}}\nstringData: {{a: {PLANTED}}}\n"
    assert images(plain.run(chart("k8s", {"a.yaml": DEPLOYMENT, "b.yaml": odd, "c.yaml": secret}))["k8s"])


@pytest.mark.parametrize(
    ("program", "reason"),
    [("real", "helm cannot render its chart: "), (None, "needs helm on PATH"), ("sleep", "within 0.3 seconds")],
)
def test_a_chart_that_gives_nothing_leaves_the_rest_whole(plain, monkeypatch, need, program, reason):
    folder, flags = plain.project.folder / "bin", []
    if program == "sleep":
        plain.project.write("bin/helm", f"#!/bin/sh\nexec {need('sleep')} 30\n").chmod(0o755)
        flags = ["--timeout=0.3"]
    monkeypatch.setenv("PATH", os.environ["PATH"] if program == "real" else str(folder))
    files = chart("k8s/broken", {"a.yaml": '{{ required "a name is needed" .Values.name }}'})
    services = plain.run(files | {"k8s/web.yaml": [workload("web")]}, *flags)
    assert reason in services["broken"]["not_inspected"]
    assert images(services["web"]) == ["registry.example/web:1.0"]


def test_flux_merges_values_in_its_own_order_and_then_patches(flux):
    reference = {"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"}
    spec = {"chart": "./charts/app", "sourceRef": reference, "valuesFiles": ["charts/app/values.yaml", "live.yaml"]}
    held = [
        {"kind": "ConfigMap", "name": "one"},
        {"kind": "ConfigMap", "name": "two", "valuesKey": "d", "targetPath": "env.D"},
        {"kind": "Secret", "name": "elsewhere"},
    ]
    patch = {"kustomize": {"images": [{"name": "registry.example/app", "newTag": "patched"}]}}
    inline = {"env": {"C": "inline", "D": "inline"}}
    files = chart("charts/app", {"app.yaml": DEPLOYMENT}, {"env": dict.fromkeys("ABCDE", "chart")}) | {
        "live.yaml": {"env": dict.fromkeys("ABCD", "file")},
        "cluster/ks.yaml": [ks("web")],
        "apps/web/all.yaml": [
            release("web", chart={"spec": spec}, valuesFrom=held, values=inline, postRenderers=[patch]),
            config("one", "apps", **{"values.yaml": "env: {B: held, C: held}"}),
            config("two", "apps", d="path"),
        ],
    }
    entry = flux.run(files)["web"]
    assert values(entry) == {"A": "file", "B": "held", "C": "inline", "D": "inline", "E": "${FROM_SECRET}"}
    assert images(entry) == ["registry.example/app:patched"]
    assert "Secret elsewhere" in entry["caveats"][0]["text"]


@pytest.fixture
def chart_server(project, helm):
    for path, content in chart("source/web", {"app.yaml": DEPLOYMENT}, {"tag": "pulled"}, version="1.0.0").items():
        project.write(path, content)
    folder, asked = project.folder / "served", []
    for arguments in (["package", "source/web", "-d", folder], ["repo", "index", folder]):
        subprocess.run([helm, *arguments], check=True, capture_output=True)

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_a_token_in_the_address_of_a_chart_is_used_and_not_published(flux, chart_server):
    url, asked = chart_server
    files = {"cluster/ks.yaml": [ks("web"), source("HelmRepository", "charts", f"{url}/?key={PLANTED}")]}
    flux.run(files | {"apps/web/a.yaml": [release("web")]}, "--pull-charts")
    assert asked[0] == f"/index.yaml?key={PLANTED}"


def test_a_remote_chart_is_pulled_only_when_asked_and_only_once(flux, chart_server):
    url, asked = chart_server
    files = {
        "cluster/ks.yaml": [ks("web"), ks("gone"), source("HelmRepository", "charts", url)],
        "apps/web/a.yaml": [release("web")],
        "apps/gone/a.yaml": [release("gone")],
    }
    assert (images(flux.run(files)["web"]), asked) == ([], [])
    for _ in range(2):
        services = flux.run({}, "--pull-charts")
        assert images(services["web"]) == ["registry.example/app:pulled"]
        assert "helm cannot pull its chart" in services["gone"]["not_inspected"]
    assert asked.count("/web-1.0.0.tgz") == 1
