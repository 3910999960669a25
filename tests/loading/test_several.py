import json

from tests.importers.repository import server, workload
from tests.support import Project, text_of

BOTH = ("--catalog", "a.json", "--catalog", "b.json")


def imported(project, name, environment, objects, repository="."):
    project.write(f"{repository}/{name}/all.yaml", "\n---\n".join(map(json.dumps, objects)))
    assert (
        project.run("import", "manifests", repository, f"--env={environment}={name}", "-o", f"{name}.json").status == 0
    )


def built(project):
    project.build("--strict", *BOTH)
    return json.loads((project.site / "catalog.json").read_text())["services"]


def test_one_gives_deployments_and_the_other_owners(project):
    imported(project, "b", "prod", [workload("web")])
    project.write("a.json", {"services": {"web": {"owner": "shop", "type": "website", "uses": ["mail"]}, "mail": {}}})
    web = built(project)["web"]
    assert [web[key] for key in ("owner", "type", "uses", "images")] == [
        "shop",
        "Deployment",
        ["mail"],
        ["registry.example/web:1.0"],
    ]
    assert "catalog-conflict" not in project.run("check", *BOTH).out


def test_a_conflict_names_both_files_and_the_first_counts(project):
    for name in "ab":
        project.write(f"{name}.json", {"services": {"web": {"owner": name, "tags": [name]}}})
    web = built(project)["web"]
    assert (web["owner"], web["tags"]) == ("a", ["a", "b"])
    assert 'b.json:4: note catalog-conflict: The owner of web is "a" in a.json:4' in project.run("check", *BOTH).out


def test_each_environment_from_its_own_catalog(project):
    imported(project, "a", "staging", [workload("web", "try", image="web:2"), workload("mock")])
    imported(project, "b", "prod", [workload("web", "live", image="web:1")])
    assert not built(project)["mock"]["environments"]["prod"]["deployed"]
    text = text_of(project.page("services/web"))
    for fact in ("web:2 staging", "web:1 prod", "try staging", "live prod", "deployment web -n live"):
        assert fact in text


def test_edges_cross_catalogs_and_each_keeps_its_links_and_stamp(project):
    other = Project(project.folder.parent / "data", None)
    other.write("b/all.yaml", "\n---\n".join(map(json.dumps, server("db"))))
    theirs = other.commit()
    other.git("remote", "add", "origin", "https://git.example.com/data")
    project.commit()
    project.git("remote", "add", "origin", "https://git.example.com/shop")
    imported(project, "a", "prod", [workload("web", env={"DB_HOST": "db"})])
    imported(project, "b", "prod", server("db"), "../data")
    project.configure({"catalog": ["a.json", "b.json"]})
    ours = project.commit()
    assert built(project)["web"]["uses"] == ["db"]
    page = project.page("services/db")
    links = {link["href"].partition("#")[0] for link in page.select("a[href]")}
    assert {
        f"https://git.example.com/data/tree/{theirs}/b/all.yaml",
        f"https://git.example.com/shop/blob/{ours}/a/all.yaml",
    } <= links
    stamp = text_of(page.select_one(".sc-stamp"))
    assert stamp.startswith(f"Generated from b.json at commit {ours[:7]}")
    assert stamp.endswith(f"imported from https://git.example.com/data at commit {theirs[:7]}")
    assert "; and from b.json" in text_of(project.page("services"))

    imported(project, "a", "prod", [workload("web", image="web:9")])
    assert list(json.loads(project.run("diff", "HEAD", "--format=json").out)["changed"]) == ["web"]
    assert project.run("import", "again", "--check").status == 0
