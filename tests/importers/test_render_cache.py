import base64
import os
import zlib

import pytest

from mkdocs_service_catalog.importers.render import memo
from tests.importers.repository import DEPLOYMENT, PLANTED, chart, thing, workload

IN_SECRET = "insidesecret"
ENCODED = base64.b64encode(IN_SECRET.encode()).decode()


@pytest.fixture
def folder(tmp_path, need):
    need("kustomize")
    need("helm")
    os.environ["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    return memo.user_folder()


@pytest.fixture
def stored(monkeypatch):
    """All that is written, before it is encrypted."""
    texts, compress = [], zlib.compress
    monkeypatch.setattr(zlib, "compress", lambda data, *more: texts.append(data) or compress(data, *more))
    return texts


def site(project, files):
    for name, content in files.items():
        project.write(name, content)
    project.configure({"refresh": True})
    assert project.run("import", "manifests", ".", "--env=prod=k8s").status == 0
    assert project.run("check").status == 0


def test_no_secret_is_stored_and_nothing_is_readable(project, folder, stored):
    copy = {"kubectl.kubernetes.io/last-applied-configuration": IN_SECRET}
    secrets = [
        thing("Secret", "a", annotations=copy, data={"k": ENCODED}, stringData={"l": IN_SECRET}),
        thing("ConfigMap", "b", data={"k": IN_SECRET}, spec={"k": IN_SECRET}, sops={"mac": "ENC[m]", "x": IN_SECRET}),
    ]
    listed = {"apiVersion": "v1", "kind": "List", "items": secrets}
    generated = [{"name": "c", "literals": [f"k={IN_SECRET}"]}]
    files = chart("k8s/api", {"a.yaml": DEPLOYMENT, "s.yaml": listed}, {"env": {"A": PLANTED}}) | {
        "k8s/web/kustomization.yaml": {"resources": ["a.yaml", "s.yaml"], "secretGenerator": generated},
        "k8s/web/a.yaml": workload("web", env={"A": PLANTED}),
        "k8s/web/s.yaml": listed,
    }
    site(project, files)
    assert len([text for text in stored if PLANTED.encode() in text]) == len(list(folder.iterdir())) == 2
    assert not any(word.encode() in text for text in stored for word in (IN_SECRET, ENCODED))
    for content in (file.read_bytes() for file in folder.iterdir()):
        assert PLANTED.encode() not in content
        with pytest.raises(zlib.error):
            zlib.decompress(content)


def test_a_secret_that_declares_a_cluster_is_not_stored(project, folder):
    cluster = thing("Secret", "a", labels={"argocd.argoproj.io/secret-type": "cluster"}, stringData={"name": "eu"})
    files = {"k8s/a.yaml": workload("web"), "k8s/s.yaml": cluster}
    site(project, files | {"k8s/kustomization.yaml": {"resources": ["a.yaml", "s.yaml"]}})
    assert not list(folder.glob("*"))


def test_any_import_drops_what_an_earlier_release_kept(plain, folder):
    folder.mkdir(parents=True)
    (folder / ("0" * 64)).write_bytes(zlib.compress(IN_SECRET.encode()))
    plain.run({"k8s/a.yaml": [workload("web")]})
    assert not list(folder.iterdir())


def test_a_damaged_entry_or_other_code_renders_again(tmp_path, monkeypatch):
    def get(result):
        return memo.Memo(tmp_path).get("key", lambda: (result, True))

    assert (get("first"), get("second")) == ("first", "first")
    [file] = tmp_path.iterdir()
    for damaged in (b"", file.read_bytes()[:-1]):
        file.write_bytes(damaged)
        assert get("third") == "third"
    monkeypatch.setattr(memo, "_code", lambda: "other")
    assert get("fourth") == "fourth"
