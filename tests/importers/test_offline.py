"""Without --pull-charts, nothing makes a request."""

import base64
import http.server
import json
import os
import subprocess
import threading

import pytest
import yaml

from mkdocs_service_catalog.importers.render.processes import OFFLINE
from mkdocs_service_catalog.importers.render.references import is_address
from tests.importers.flux.repository import ks
from tests.importers.repository import DEPLOYMENT, Repository, chart, images, thing, values, workload
from tests.importers.test_argocd import URL, app
from tests.support import text_of

WEB = ["registry.example/web:1.0"]


@pytest.fixture
def server(need, tmp_path):
    """Answers every request with a workload, and lists them in `asked`."""
    need("kustomize")
    os.environ |= {"XDG_CACHE_HOME": str(tmp_path / "cache"), "no_proxy": "127.0.0.1", "NO_PROXY": "127.0.0.1"}

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(yaml.safe_dump(workload("fetched")).encode())

        def log_message(self, *_):
            pass

    class Server(http.server.ThreadingHTTPServer):
        def verify_request(self, *_):
            self.asked += 1
            return True

    with Server(("127.0.0.1", 0), Handler) as made:
        made.asked, made.host = 0, f"127.0.0.1:{made.server_port}"
        made.url = f"http://{made.host}/a.yaml"
        threading.Thread(target=made.serve_forever, args=(0.02,), daemon=True).start()
        yield made
        made.shutdown()


def plugin(kind, **settings):
    return json.dumps({"apiVersion": "builtin", "kind": kind, "metadata": {"name": "p"}, **settings})


def places(url):
    target = {"kind": "Deployment", "name": "web"}
    return [
        *({key: [url]} for key in ("bases", "Bases", "baſes", "components", "crds", "configurations")),
        *({key: [url]} for key in ("generators", "transformers", "validators", "patchesStrategicMerge")),
        *({key: [{"path": url, "target": target}]} for key in ("patches", "patchesJson6902")),
        {"replacements": [{"path": url}]},
        {"openapi": {"path": url}},
        {"configMapGenerator": [{"name": "a", "files": [url, f"b={url}"], "envs": [url], "env": url}]},
        {"secretGenerator": [{"name": "a", "envs": [url]}]},
        {"transformers": [plugin("PatchTransformer", path=url)]},
        {"transformers": [plugin("PatchStrategicMergeTransformer", paths=[url])]},
        {"transformers": [plugin("ValueAddTransformer", targetFilePath=url)]},
        {"generators": [plugin("ConfigMapGenerator", files=[f"a={url}"])]},
        {"transformers": ["../../plugins/p.yaml"]},
        {"transformers": ["../../plugins"]},
        {"bases": ["../../base"]},
        {"components": ["../../part"]},
    ]


def test_every_place_that_takes_an_address(project, server):
    url = server.url.replace("http", "HTTP")
    listed = places(url)
    files = {
        "cluster/ks.yaml": [ks(f"s{number}") for number in range(len(listed))],
        "plugins/p.yaml": plugin("ReplacementTransformer", replacements=[{"path": url}]),
        "plugins/kustomization.yaml": {"resources": ["p.yaml"]},
        "base/kustomization.yaml": {"resources": [url]},
        "part/kustomization.yaml": {"kind": "Component", "resources": [url]},
    }
    for number, settings in enumerate(listed):
        files[f"apps/s{number}/kustomization.yaml"] = {"resources": ["a.yaml"]} | settings
        files[f"apps/s{number}/a.yaml"] = [workload("web")]
    services = Repository(project).run(files)
    assert server.asked == 0
    for number, settings in enumerate(listed):
        entry = services[f"s{number}"]
        assert (images(entry), f"{server.host}/a.yaml was not read" in str(entry.get("caveats"))) == (WEB, True), (
            settings
        )


@pytest.mark.parametrize("importer", ["flux", "manifests", "argocd"])
def test_every_spelling(project, server, importer):
    host = server.host
    spellings = [
        *(f"{scheme}://{host}/o/r//base?ref=v1" for scheme in ("http", "HTTP", "hTTps", "ssh", "oci", "git::http")),
        f"GIT::HTTP://{host}/o/r.git",
        f"http://{host}/o/r?ref=a\nb",
        f"file://{project.folder.anchor}nowhere",
    ]
    files = {
        "apps/web/kustomization.yaml": {"resources": ["a.yaml", server.url, *spellings]},
        "apps/web/a.yaml": [workload("web")],
        # kustomize fetches an address even where a file has its name.
        f"apps/web/http:/{host}/a.yaml": [workload("decoy")],
        "flux/a.yaml": [ks("web", components=[server.url])],
        "argocd/a.yaml": [
            app("web", "apps/web", kustomize={"components": [server.url], "patches": [{"path": server.url}]})
        ],
    }
    repo = Repository(project, importer, "apps/web" if importer == "manifests" else importer)
    entry = repo.run(files, *([f"--own-source={URL}"] if importer == "argocd" else []))["web"]
    assert (server.asked, images(entry)) == (0, WEB)
    project.build()
    assert f"{server.url} was not read" in text_of(project.page("services/web"))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *((name, True) for name in ("git@git.example:o/r", "me@git.example/o/r", "git.example/o/r", "http:x")),
        *((name, True) for name in ("github.com/o/r", "GitHub.com:o/r")),
        *((name, False) for name in ("./github.com/o/r", "v1.2/a/b", "logo@2x.png", "system:role.yaml", "gone.yaml")),
    ],
)
def test_what_kustomize_takes_for_an_address(tmp_path, name, expected):
    for folder in ("github.com/o/r", "v1.2/a/b"):
        (tmp_path / folder).mkdir(parents=True)
    assert is_address(name, tmp_path) == expected


def test_an_address_that_the_text_hides(project, server):
    encoded = base64.b64encode(server.url.encode()).decode()
    change = json.dumps([{"op": "replace", "path": "/path", "value": server.url}])
    texts = {
        "binary": f"resources: [!!binary {encoded}]",
        "merged": f"resources: [a.yaml]\n<<: {{resources: ['{server.url}']}}",
        "changed": "resources: [a.yaml]\ntransformers: [../../plugins]",
        "linked": "resources: [a.yaml, link]",
    }
    files = {f"apps/{name}/kustomization.yaml": text for name, text in texts.items()}
    files |= {f"apps/{name}/a.yaml": [workload("web")] for name in texts}
    files |= {
        "plugins/p.yaml": plugin("PatchTransformer", path="a.yaml"),
        "plugins/kustomization.yaml": {
            "resources": ["p.yaml"],
            "patches": [{"patch": change, "target": {"name": "p"}}],
        },
        "base/kustomization.yaml": {"resources": [server.url]},
        "k8s/kustomization.yaml": {"resources": ["../apps/linked"]},
    }
    repo = Repository(project, "manifests", "apps")
    repo.write(files)
    (repo.folder / "apps/linked/link").symlink_to("../../base")
    repo.run({}, status=1)
    assert server.asked == 0
    assert ("binary was not inspected" in repo.err, "changes plugins" in repo.err) == (True, True)
    assert ("linked was not" in repo.err, "merged was not" in repo.err) == (False, False)


def test_local_objects_outlast_what_changes_a_remote_base(project, server):
    settings = {
        "resources": ["a.yaml", server.url],
        "configMapGenerator": [{"name": "theirs", "behavior": "merge", "literals": ["A=1"]}],
        "patches": [{"path": "p.yaml"}],
    }
    files = {
        "cluster/a.yaml": [ks("scanned", "./apps"), ks("part", "./part")],
        "apps/web/kustomization.yaml": settings,
        "apps/web/a.yaml": [workload("web")],
        "apps/web/p.yaml": [thing("Deployment", n, api="apps/v1", spec={"replicas": 5}) for n in ("web", "fetched")],
        "part/kustomization.yaml": {"kind": "Component", "resources": ["a.yaml", server.url]},
        "part/a.yaml": [workload("web", "other")],
    }
    services = Repository(project).run(files)
    assert (server.asked, images(services["web"]), images(services["part"])) == (0, WEB, WEB)
    assert services["web"]["workloads"][0]["replicas"] == "5"
    assert "changes the ConfigMap theirs" in services["web"]["caveats"][1]["text"]


def test_helm_asks_nobody(plain, server, need):
    need("helm")
    template = DEPLOYMENT + '            - {name: HOST, value: "x{{ getHostByName "localhost" }}"}\n'
    needed = [{"name": "db", "version": "1.0.0", "repository": f"http://{server.host}"}]
    files = chart("k8s/charts/web", {"a.yaml": template}, dependencies=needed)
    files["k8s/charts/web/values.schema.json"] = {"$ref": server.url}
    charts = [{"name": "web", "releaseName": "web", "valuesFile": server.url}, {"name": "db", "repo": server.url}]
    entry = plain.run(files | {"k8s/kustomization.yaml": {"helmCharts": charts}})["web"]
    assert (server.asked, values(entry)["HOST"]) == (0, "x")


def test_the_environment_stops_a_clone_that_gets_past_the_check(project, server):
    project.write("kustomization.yaml", {"components": [f"http://{server.host}/o/r"]})
    for environment, is_asked in ((OFFLINE, False), ({}, True)):
        subprocess.run(["kustomize", "build"], env=os.environ | environment, capture_output=True)
        assert bool(server.asked) == is_asked


@pytest.fixture
def site(project, server):
    project.write("k8s/a.yaml", workload("web"))
    project.write("k8s/kustomization.yaml", {"resources": ["a.yaml", server.url]})
    project.write(".gitignore", "site/\n")
    project.configure({"refresh": True})
    assert project.run("import", "manifests", ".", "--env=prod=k8s").status == 0
    project.git("update-ref", "refs/remotes/origin/main", project.commit())
    return project


def record(project, *words):
    catalog = json.loads((project.folder / "service-catalog.json").read_text())
    catalog["_meta"]["import"] = ["manifests", *words]
    project.write("service-catalog.json", catalog)
    return project.commit()


def test_a_pull_request_cannot_add_the_flag(site, server):
    commit = record(site, ".", "--env=prod=k8s", "--pull-charts")
    for command in (["check"], ["build"], ["impact", "web"], ["diff", "HEAD"], ["diff", "HEAD^"]):
        assert site.run(*command).status == 0
    assert (server.asked, "SERVICE_CATALOG_PULL_CHARTS" in site.run("check").out) == (0, True)
    assert (site.run("import", "again", "--check").status != 0, server.asked) == (True, 0)
    site.git("update-ref", "refs/remotes/origin/main", commit)
    assert site.run("impact", "fetched").status == 0
    os.environ["SERVICE_CATALOG_PULL_CHARTS"] = "false"
    assert site.run("impact", "fetched").status != 0


def test_whoever_types_the_flag_need_not_merge_it_first(site):
    assert site.run("import", "manifests", ".", "--env=prod=k8s", "--pull-charts").status == 0
    assert (site.run("impact", "fetched").status, site.run("import", "again", "--check").status) == (0, 0)


@pytest.mark.parametrize("is_in_base", [False, True])
@pytest.mark.parametrize("forge", ["github", "gitlab"])
def test_in_the_checkout_of_a_request_its_base_decides(site, server, forge, is_in_base):
    site.git("update-ref", "-d", "refs/remotes/origin/main")
    base = record(site, ".", "--env=prod=k8s", *(["--pull-charts"] if is_in_base else []))
    head = record(site, ".", "--env=prod=k8s", "--pull-charts")
    site.git("checkout", "-q", base)
    site.git("merge", "-q", "--no-ff", "-m", "Merge", head)
    os.environ |= (
        {"GITHUB_EVENT_NAME": "pull_request"} if forge == "github" else {"CI_MERGE_REQUEST_DIFF_BASE_SHA": base}
    )
    assert site.run("check").status == 0
    assert bool(server.asked) == is_in_base


def test_a_recorded_import_cannot_leave_the_repository(site):
    site.write("../elsewhere/k8s/a.yaml", workload("private"))
    (site.folder / "link").symlink_to("../elsewhere")
    for path in ("../elsewhere", "link"):
        record(site, path, "--env=prod=k8s")
        result = site.run("check")
        assert (result.status, "leads out of the repository" in result.out + result.err) == (1, True)
