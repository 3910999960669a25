"""What cannot or may not be built."""

import os
import shutil
import socket

import pytest

from tests.importers.flux.repository import PLANTED, config, ks, release, source, thing


def test_another_repository_or_branch_is_a_note_at_its_kustomization(repo):
    url = "https://git.example/fleet"
    sources = [
        source("GitRepository", n, url, ref={"branch": b}) for n, b in (("flux-system", "main"), ("same", "main"))
    ]
    files = {
        "cluster/sources.yaml": [*sources, source("GitRepository", "next", url, ref={"branch": "next"})],
        "cluster/ks.yaml": [ks("web", source="same"), ks("web-next", "./apps/web", source="next")],
        "apps/web/a.yaml": release("web"),
    }
    services = repo.run(files)
    assert services["web"]["chart"] == "web"
    assert f"{url} at next" in services["web-next"]["not_inspected"]
    line = (repo.folder / "cluster/ks.yaml").read_text().splitlines().index("---") + 2
    assert f"repo/cluster/ks.yaml:{line}: note not-inspected" in repo.err


def test_broken_folders_fail_the_import_and_the_rest_goes_on(repo):
    files = {
        "cluster/ks.yaml": [ks("absent"), ks("lacks"), ks("edited", components=["../part"]), ks("stray"), ks("web")],
        "apps/lacks/kustomization.yaml": {"resources": ["gone.yaml"]},
        "apps/edited/kustomization.yaml": {"resources": ["gone.yaml"]},
        "apps/stray/values.yaml": "replicas: 1\n",
        "apps/web/a.yaml": release("web"),
    }
    services = repo.run(files, status=1)
    assert {slug for slug, s in services.items() if "not_inspected" in s} == {"absent", "lacks", "edited", "stray"}
    for slug in ("lacks", "edited"):
        assert f" apps/{slug}/gone.yaml does not exist" in services[slug]["not_inspected"]


def test_a_remote_base_that_cannot_be_fetched(repo, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://{PLANTED}@127.0.0.1:{closed.getsockname()[1]}/a.yaml"
        services = repo.run({"cluster/kustomization.yaml": {"resources": [url]}}, "--pull-charts")
    assert "could not be fetched" in services["flux-system"]["not_inspected"]


@pytest.mark.parametrize(
    "text",
    [
        "resources: [../../outside/a.yaml]",
        "Resources: [../../outside/a.yaml]",
        "resources: [link/a.yaml]",
        "resources: [!tag ../../outside/a.yaml]",
        "configMapGenerator: [{name: a, files: [a=../../outside/a.yaml]}]",
        "configMapGenerator: [{name: a, files: [no.such/../../../outside/a.yaml]}]",
        "transformers: ['{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: link/a.yaml}']",
    ],
)
def test_a_kustomization_cannot_leave_the_repository(repo, text):
    outside = repo.project.write("outside/a.yaml", release(PLANTED)).parent
    repo.write({"cluster/kustomization.yaml": text})
    (repo.folder / "cluster/link").symlink_to(outside)
    reason = repo.run({}, status=1)["flux-system"]["not_inspected"]
    assert "leaves the repository" in reason or "not plain, valid YAML" in reason


def test_paths_and_scans_cannot_leave_the_repository(repo):
    file = repo.project.write("outside/a.yaml", release(PLANTED))
    repo.write({"cluster/ks.yaml": [ks("up", "../outside"), ks("linked", "./link")]})
    (repo.folder / "link").symlink_to(file.parent)
    (repo.folder / "cluster/a.yaml").symlink_to(file)
    services = repo.run({}, status=1)
    assert "leaves the repository" in services["linked"]["not_inspected"]
    assert "outside is not a folder of the repository" in services["up"]["not_inspected"]


@pytest.fixture
def programs(repo, tmp_path, monkeypatch):
    """Puts shell scripts on a PATH that has nothing else but git."""

    def install(**scripts):
        folder = tmp_path / "bin"
        folder.mkdir()
        (folder / "git").symlink_to(shutil.which("git"))
        for name, script in scripts.items():
            (folder / name).write_text(f"#!/bin/sh\nPATH='{os.environ['PATH']}'\n{script}\n")
            (folder / name).chmod(0o755)
        monkeypatch.setenv("PATH", str(folder))

    return install


def test_a_build_has_a_time_limit(repo, programs):
    programs(kustomize="sleep 30")
    services = repo.run({"cluster/a.yaml": config("a")}, "--timeout=0.2")
    assert "within 0.2 seconds" in services["flux-system"]["not_inspected"]


def test_kubectl_serves_too(repo, programs):
    programs(kubectl='test "$1" = kustomize && shift && exec kustomize build "$@"')
    assert repo.run({"cluster/a.yaml": release("web")})["web"]["chart"] == "web"


def test_without_kustomize_the_message_says_how_to_install_it(repo, programs):
    programs()
    repo.write({"cluster/a.yaml": config("a")})
    result = repo.project.run("import", "flux", "repo", "--env=prod=cluster", "-o", repo.catalog)
    assert result.status != 0
    assert "conda-forge kustomize" in result.err
    assert not repo.catalog.exists()


@pytest.mark.parametrize("stray", ["site_name: Docs", "kind: Notes"])
def test_a_file_that_is_no_manifest_gets_the_way_to_leave_it_out(repo, stray):
    repo.run({"all.yaml": [thing("Namespace", "web")], "mkdocs.yml": stray}, status=1, prod=".")
    assert "in .sourceignore" in repo.err
    repo.run({".sourceignore": "mkdocs.yml"}, prod=".")


def test_a_folder_that_a_team_has_too_does_not_make_its_repository_this_one(repo):
    sources = [
        source("GitRepository", name, f"https://git.example/acme/{name}", ref={"branch": "main"})
        for name in ("flux-system", "pay")
    ]
    files = {"cluster/all.yaml": [*sources, ks("pay", "./deploy", source="pay")], "deploy/a.yaml": config("tool")}
    assert "https://git.example/acme/pay" in repo.run(files)["pay"]["not_inspected"]
