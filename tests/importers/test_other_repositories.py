"""Which repository a source is, and what stands for the others."""

import json
import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from mkdocs_service_catalog.importers.checkout import Checkout
from mkdocs_service_catalog.importers.imported import Imported
from mkdocs_service_catalog.importers.remotes import address_of, remote_in
from mkdocs_service_catalog.importers.render.boundary import NotInspected
from mkdocs_service_catalog.importers.render.consent import clone_for, remember_checkouts
from mkdocs_service_catalog.importers.render.toolchain import toolchain
from mkdocs_service_catalog.importers.request import Request
from mkdocs_service_catalog.importers.rules import with_remedies
from mkdocs_service_catalog.importers.sources.identity import Claim, elected
from tests.importers.flux.repository import ks, release, source
from tests.importers.repository import DEPLOYMENT, PLANTED, Repository, chart, images, thing, values, workload
from tests.support import Project, snapshot

OURS, THEIRS = "https://git.example.com/shop/fleet", "https://git.example.com/shop/parts"
FORK = "https://git.example.com/ann/fleet"


def written(folder, files, *, remote=None):
    repository = Repository(Project(folder, None))
    repository.write(files)
    clone = Project(repository.folder, None)
    clone.commit()
    if remote:
        clone.git("remote", "add", "origin", remote)
    return clone


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    """Its tag, its branch and its working tree each have another image."""
    top = tmp_path_factory.mktemp("parts")
    files = {
        "base/kustomization.yaml": {"namePrefix": "big-", "resources": ["a.yaml"]},
        "base/a.yaml": [workload("till", image="till:1")],
        "leak/kustomization.yaml": {"resources": ["link.yaml"]},
        "values.yaml": {"tag": "5"},
        ".gitattributes": "base export-ignore\n",
        "../outside.yaml": [workload(PLANTED)],
        **chart("charts/web", {"a.yaml": DEPLOYMENT}),
        **chart("charts/common", {"a.yaml": DEPLOYMENT}, {"tag": "7"}),
    }
    (top / "repo/leak").mkdir(parents=True)
    (top / "repo/leak/link.yaml").symlink_to(top / "outside.yaml")
    clone = written(top, files, remote="git@git.example.com:shop/parts.git")
    clone.git("tag", "-am", "One", "v1.2.0")
    clone.git("tag", "common-2.0.0")
    clone.write("base/a.yaml", workload("till", image="till:2"))
    clone.commit()
    clone.git("tag", "v2.0.0")
    clone.write("base/a.yaml", workload("till", image="till:uncommitted"))
    return clone


def caveats(entry):
    return " ".join(each["text"] for each in entry.get("caveats", []))


@pytest.mark.parametrize(
    ("address", "repository", "revision", "path"),
    [
        ("https://github.com/shop/parts/a/b?ref=v1", "github.com/shop/parts", "v1", "a/b"),
        ("github.com/Shop/parts//a?version=v1&timeout=9", "github.com/shop/parts", "v1", "a"),
        ("github.com:shop/parts.git/a", "github.com/shop/parts", "", "a"),
        ("git::https://lab.example/a/b/parts.git//c?ref=x/y", "lab.example/a/b/parts", "x/y", "c"),
        ("git@lab.example:shop/parts/a/", "lab.example/shop/parts", "", "a"),
        ("git@lab.example/shop/parts", "lab.example/shop/parts", "", ""),
        ("ssh://git@lab.example:2222/shop/parts.git/a", "lab.example/shop/parts", "", "a"),
        ("https://me@dev.azure.com/shop/all/_git/parts/a?ref=v1", "dev.azure.com/shop/all/_git/parts", "v1", "a"),
        ("https://raw.githubusercontent.com/shop/parts/v1/a/b.yaml", "github.com/shop/parts", "v1", "a/b.yaml"),
        ("https://lab.example/a/b/parts/-/raw/main/c.yaml", "lab.example/a/b/parts", "main", "c.yaml"),
    ],
)
def test_the_forms_of_a_remote_base(address, repository, revision, path):
    remote = remote_in(address)
    assert (address_of(remote.url), remote.revision, remote.path) == (repository, revision, path)


def test_a_download_is_in_no_repository():
    assert remote_in("https://github.com/shop/parts/releases/download/v1/all.yaml") is None
    assert remote_in("file:///srv/parts//a") is None


@pytest.mark.parametrize(
    ("claims", "taken", "winners"),
    [
        ({OURS: "a b gone"}, "", [OURS]),
        ({OURS: "a gone"}, "", []),
        ({THEIRS: "a"}, "a b", []),
        ({OURS: "a b", THEIRS: "a"}, "", [OURS]),
        ({"https://git.example.com/ann/fleet": "b"}, "a", []),
        ({"https://mirror.example.com/shop/fleet": "b"}, "a", ["https://mirror.example.com/shop/fleet"]),
    ],
)
def test_which_sources_are_this_repository(tmp_path, claims, taken, winners):
    for name in "ab":
        (tmp_path / name).mkdir()
    (tmp_path / "sync.yaml").write_text(f"url: {OURS}.git\n")
    claims = {url: Claim(url, set(paths.split())) for url, paths in claims.items()}
    assert elected(claims, taken.split(), tmp_path, Checkout(Request(tmp_path))) == winners


def test_flux_reads_each_source_at_its_own_revision(project, need, parts):
    need("kustomize"), need("helm")
    refs = {"tagged": {"tag": "v1.2.0"}, "ranged": {"semver": "<2"}, "head": {"branch": "main"}, "gone": {"tag": "v9"}}
    charted = {
        "chart": "../charts/web",
        "sourceRef": {"kind": "GitRepository", "name": "head", "namespace": "flux-system"},
    }
    files = {
        "cluster/a.yaml": [
            *(source("GitRepository", name, THEIRS, ref=ref) for name, ref in refs.items()),
            *(ks(name, "./base", source=name, targetNamespace=name) for name in refs),
            ks("leak", "./leak", source="head"),
            source("GitRepository", "trial", OURS, ref={"branch": "trial"}),
            source("GitRepository", "config", OURS, ref={"branch": "main"}),
            ks("web", "../apps/web", source="config"),
            ks("tried", "./apps/web", source="trial"),
        ],
        "apps/web/a.yaml": [release("web", chart={"spec": charted}, values={"tag": "3"})],
        # The clone's path is also one of ours, which no fact may cite.
        "base/a.yaml": [workload("till", image="till:ours")],
    }
    before, repo = snapshot(parts.folder), Repository(project)
    services = repo.run(files, f"--checkout=https://me:{PLANTED}@git.example.com/shop/parts={parts.folder}")
    shown = {slug: images(services[slug]) for slug in (*refs, "web")}
    assert shown == {
        "tagged": ["till:1"],
        "ranged": ["till:1"],
        "head": ["till:2"],
        "gone": [],
        "web": ["registry.example/app:3"],
    }
    assert "at v9, which its clone lacks" in services["gone"]["not_inspected"]
    assert "at trial" in services["tried"]["not_inspected"]
    assert "leaves the repository" in services["leak"]["not_inspected"]
    assert "base/" not in json.dumps(services) and "charts/web/" not in json.dumps(services)
    assert snapshot(parts.folder) == before


def test_a_fork_never_overrides_the_real_thing_in_flux(project, need):
    need("kustomize")
    real, fork = (source("GitRepository", "own", url, ref={"branch": "main"}) for url in (OURS, FORK))
    files = {
        "cluster/a.yaml": [ks("ann"), ks("team"), ks("zoe"), source("GitRepository", "fork", FORK)],
        "apps/ann/a.yaml": [ks("web", source="fork")],
        "apps/team/a.yaml": [ks("web", source="own"), real],
        "apps/zoe/a.yaml": [fork, ks("new", source="fork")],
        "apps/web/a.yaml": [workload("web")],
        "apps/new/a.yaml": [workload("new")],
    }
    repo = Repository(project)
    repo.write(files)
    project.commit()
    project.git("remote", "add", "origin", OURS)
    services = repo.run({})
    assert images(services["web"]) == ["registry.example/web:1.0"]
    assert f"--checkout {FORK}=DIR" in services["new"]["not_inspected"]


def test_argo_cd_reads_clones_encrypted_values_and_no_fork(project, need, parts):
    need("kustomize"), need("helm")

    def app(name, *sources):
        spec = {"project": "shop", "destination": {"namespace": name}, "sources": list(sources)}
        return thing("Application", name, "argocd", "argoproj.io/v1alpha1", spec=spec)

    secret = {"env": {"REGION": f"ENC[{PLANTED}]"}, "sops": {"mac": "x"}}
    listed = ["$parts/values.yaml", "secrets+age-import:///key.txt?secret.yaml"]
    common = {"name": "common", "alias": "inner", "version": "2.0.0", "repository": "oci://registry.example/charts"}
    patch = {"path": "patch.yaml"}
    files = {
        "apps/a.yaml": [app("web", {"repoURL": "https://git.example.com/ann/fleet", "path": "web"})],
        "apps/b.yaml": [
            app(
                "web",
                {"repoURL": OURS, "path": "web", "helm": {"valueFiles": listed}},
                {"repoURL": THEIRS, "ref": "parts"},
            ),
            app("far", {"repoURL": THEIRS, "path": "base", "targetRevision": "v1.2.0"}),
            *(app(name, {"repoURL": OURS, "path": name}) for name in ("over", "wrap", "faulty")),
        ],
        **chart("web", {"a.yaml": DEPLOYMENT}, {"env": {"REGION": "eu"}}),
        "web/secret.yaml": secret,
        **chart("wrap", {}, {"inner": {"tag": "8"}}, dependencies=[common]),
        **chart("faulty", {"a.yaml": "{{ nonsense }}"}),
        "over/kustomization.yaml": {"resources": [f"{THEIRS}/base?ref=v1.2.0", f"{THEIRS}/leak"], "patches": [patch]},
        "over/patch.yaml": thing("Deployment", "till", "shop", "apps/v1", spec={"replicas": 4}),
    }
    services = Repository(project, "argocd", "apps").run(files, f"--checkout={THEIRS}={parts.folder}")
    assert images(services["web"]) == ["registry.example/app:5"]
    assert values(services["web"]).get("REGION") != "eu"
    assert "secret.yaml sets is encrypted" in caveats(services["web"])
    assert images(services["far"]) == images(services["over"]) == ["till:1"]
    assert [(each["name"], each["replicas"]) for each in services["over"]["workloads"]] == [("big-till", "4")]
    assert "leak was not read" in caveats(services["over"])
    assert images(services["wrap"]) == ["registry.example/app:8"]
    assert "helm cannot render" in services["faulty"]["not_inspected"]
    assert "base/a.yaml" not in json.dumps(services) and ".service-catalog" not in json.dumps(services)


def test_a_recorded_checkout_reads_only_what_is_meant(tmp_path, parts):
    catalog, plain = tmp_path / "service-catalog.json", tmp_path / "plain"
    plain.mkdir()
    os.environ.pop("CI", None)
    assert clone_for(catalog, THEIRS, parts.folder, "") == parts.folder
    assert "no clone with that remote" in clone_for(catalog, OURS, parts.folder, "")
    assert "no clone with that remote" in clone_for(catalog, THEIRS, parts.folder / ".git", "")
    assert "no clone with that remote" in clone_for(catalog, THEIRS, plain, "")
    remember_checkouts(catalog, {THEIRS: plain})
    assert clone_for(catalog, THEIRS, plain, "") == plain
    os.environ["CI"] = "true"
    assert "not read in CI" in clone_for(catalog, THEIRS, parts.folder, "")
    os.environ["SERVICE_CATALOG_CLONES"] = str(parts.folder.parent)
    assert clone_for(catalog, THEIRS, tmp_path / "elsewhere", "") == parts.folder


def test_a_clone_that_goes_missing_removes_nothing(project, need, parts):
    need("kustomize")
    project.write("k8s/kustomization.yaml", {"resources": [f"{THEIRS}/base?ref=v1.2.0", "a.yaml"]})
    project.write("k8s/a.yaml", workload("web"))
    project.configure({"refresh": True})
    assert project.run("import", "manifests", ".", "--env=prod=k8s", f"--checkout={THEIRS}={parts.folder}").status == 0
    project.commit()
    catalog = project.folder / "service-catalog.json"
    recorded = os.path.relpath(parts.folder, project.folder)
    assert "big-till" in catalog.read_text()
    catalog.write_text(catalog.read_text().replace(f"{THEIRS}={recorded}", f"{THEIRS}=../gone"))
    again = project.run("import", "again")
    assert (again.status, f"needs a clone of {THEIRS}" in again.err) == (1, True)
    report = project.run("diff", "HEAD").out
    assert "Not compared: Its import needs a clone" in report
    assert "big-till" not in report


@contextmanager
def served(clone, requests):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self, body=None):
            requests.append(self.path)
            command = ["git", "upload-pack", "--stateless-rpc", *([] if body else ["--advertise-refs"]), clone.folder]
            protocol = os.environ | {"GIT_PROTOCOL": "version=2"}
            answer = subprocess.run(command, input=body, capture_output=True, env=protocol).stdout
            self.send_response(200)
            self.send_header("Content-Type", f"application/x-git-upload-pack-{'result' if body else 'advertisement'}")
            self.end_headers()
            self.wfile.write(answer)

        def do_POST(self):
            self.do_GET(self.rfile.read(int(self.headers["Content-Length"])))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/shop/parts"
        server.shutdown()


def test_a_pull_brings_the_revision_once(tmp_path, parts):
    requests, commit = [], parts.git("rev-parse", "v1.2.0^{commit}")
    os.environ["no_proxy"] = "127.0.0.1"
    with served(parts, requests) as url:
        with toolchain(Request(tmp_path)) as tools:
            assert (tools.clones.at(url, "v1.2.0"), requests) == (None, [])
        with toolchain(Request(tmp_path, pull_charts=True)) as tools:
            assert b"till:1" in tools.clones.at(url, "v1.2.0").content("base/a.yaml")
            assert b"till:2" in tools.clones.at(url, "").content("base/a.yaml")
            with pytest.raises(NotInspected, match="no branch or tag v9"):
                tools.clones.at(url, "v9")
            with pytest.raises(NotInspected, match="could not be fetched"):
                tools.clones.at(parts.folder.as_uri(), "main")
        requests.clear()
        with toolchain(Request(tmp_path, pull_charts=True)) as tools:
            assert (b"till:1" in tools.clones.at(url, commit).content("base/a.yaml"), requests) == (True, [])


def test_an_import_that_sees_next_to_nothing_fails_and_names_the_remedy(tmp_path):
    services = {f"s{n}": {"not_inspected": f"Import with --checkout {THEIRS}=DIR or --pull-charts."} for n in range(9)}
    request = Request(tmp_path)
    (found,) = with_remedies(Imported(services | {"entry": {}}, []), request).diagnostics
    assert (found.severity, found.message.endswith(f"--checkout {THEIRS}=DIR.")) == ("error", True)
    assert request.rules.proposals.best_first()[0].services == 9
    assert with_remedies(Imported(services | {"entry": {}, "other": {}}, []), request).diagnostics == []


def test_no_flag_records_or_repeats_a_token(project, capsys):
    url = f"https://bot:{PLANTED}@git.example.com/shop/parts?token={PLANTED}"
    request = Request(project.folder, own_sources=[url], checkouts={url: project.folder / "parts"})
    assert request.flags == [f"--own-source={THEIRS}", f"--checkout={THEIRS}=parts"]
    with pytest.raises(SystemExit):
        project.run("import", "flux", ".", "--checkout", url.partition("?")[0])
    assert f'"{THEIRS}" is not URL=DIR' in capsys.readouterr().err
