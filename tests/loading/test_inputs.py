"""Nothing from past the repository's edge reaches a catalog or a site, and what is left out is said."""

import json
import shutil

import pytest

from tests.support import snapshot

MARK = "faraway"
FILES = {
    "teams.yaml": f"web: {{pager: {MARK}-pager}}\n",
    ".github/CODEOWNERS": f"* @acme/{MARK}\n",
    "service-insights/db.yaml": f"purpose: {MARK}\n",
    "runbooks/deep/restart.md": f"# Restart {MARK}\n",
    "api/orders.yaml": f"openapi: 3.0.0\ninfo: {{title: {MARK}}}\npaths: {{/{MARK}: {{get: {{}}}}}}\n",
    "service-schemas/widgets.json": json.dumps({"v1": {"properties": {MARK: {"type": "string"}}}}),
}
FOLDERS = [".github", "service-insights", "runbooks", "runbooks/deep", "api", "service-schemas"]
WIDGET = {"group": "a.example.com", "kind": "Widget", "versions": [{"name": "v1"}], "schema_file": "widgets.json"}


def lay_out(project, marked):
    """Only the files at or below `marked` hold the mark."""
    project.catalog({"web": {"owner": "web", "crds": [WIDGET]}, "db": {"source": "mkdocs.yml"}})
    project.insights("web", {"apis": ["api/orders.yaml"]})
    project.configure({"runbooks": "runbooks", "cache": False})
    for name, text in FILES.items():
        project.write(name, text if name.startswith(marked) else text.replace(MARK, "plain"))


def linked(project, name, to):
    target = project.folder / to
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(project.folder / name, target)
    (project.folder / name).symlink_to("../" * name.count("/") + to)


def published(project, *arguments):
    said = project.build(*arguments).err
    return any(MARK.encode() in content for content in snapshot(project.site).values()), said


@pytest.mark.parametrize("name", [*FILES, *FOLDERS])
def test_a_link_is_followed_only_while_it_stays_inside(project, name):
    lay_out(project, name)
    linked(project, name, "kept/it")
    project.commit()
    assert published(project, "--strict")[0]
    linked(project, "kept/it", "../away/it")
    is_published, said = published(project)
    assert not is_published
    assert "leads out of the repository" in said
    assert project.run("check", "--strict").status == 1


@pytest.mark.parametrize("name", [*FILES, "runbooks/deep", "service-insights"])
def test_an_ignored_file_is_left_out(project, name):
    lay_out(project, name)
    project.write(".gitignore", f"/{name}\n")
    project.commit()
    is_published, said = published(project)
    assert not is_published
    assert "is ignored by Git" in said
    assert not any(b"ignored-file" in content for content in snapshot(project.site).values())


@pytest.mark.parametrize("name", ["teams.yaml", "runbooks", "service-insights/db.yaml"])
def test_links_are_held_to_the_folder_where_there_is_no_repository(project, name):
    lay_out(project, name)
    linked(project, name, f"../away/{MARK}")
    assert "warning outside-repository" in project.run("check").out
    assert project.run("export", "out").status == 0
    assert not any(MARK.encode() in content for content in snapshot(project.folder / "out").values())


def test_a_link_into_git_or_to_an_ignored_file_is_left_out(project):
    lay_out(project, "nothing")
    project.write(".gitignore", "private/\n")
    project.write("private/notes.md", MARK)
    project.commit(MARK)
    (project.folder / "runbooks/message.md").symlink_to("../.git/COMMIT_EDITMSG")
    (project.folder / "runbooks/notes.md").symlink_to("../private/notes.md")
    (project.folder / "runbooks/deep/loop").symlink_to("..")
    is_published, said = published(project)
    assert not is_published
    assert "message.md leads into .git" in said
    assert "notes.md is ignored by Git" in said


def test_what_an_option_names_may_be_ignored_or_outside(project):
    project.write("made/catalog.json", {"services": {"web": {"owner": "web"}}})
    project.write("made/teams.yaml", "web: {pager: page-web}\n")
    project.write("service-insights/web.yaml", "purpose: Sells things\n")
    project.write("../wiki/restart.md", "# Restart\n")
    project.write("../elsewhere.md", MARK)
    (project.folder.parent / "wiki/other.md").symlink_to("../elsewhere.md")
    project.write(".gitignore", "made/\nservice-insights/\n")
    project.configure({"catalog": "made/catalog.json", "insights": "service-insights", "runbooks": "../wiki"})
    project.commit()
    is_published, said = published(project)
    assert (is_published, said.count("warning")) == (False, 1)
    assert "page-web" in project.page("services/web").text
    assert "Sells things" in project.page("services/web").text
    assert project.page("runbooks/restart")


def test_a_site_that_is_ignored_whole_and_reached_by_a_link_is_read(project):
    lay_out(project, "")
    project.write("../.gitignore", "project/\n")
    project.git("-C", "..", "init", "-q")
    shutil.move(project.folder / ".github", project.folder.parent)
    project.write("service-insights/web.yaml", "apis: [../api/orders.yaml]\n")
    (project.folder.parent / "short").symlink_to("project")
    assert published(project, "--strict", "-f", project.folder.parent / "short/mkdocs.yml")[0]


def test_a_checkout_of_another_repository_has_its_own_edge(project):
    project.write("other/deploy/catalog.json", {"services": {"web": {"source": "deploy"}}})
    project.write("other/CODEOWNERS", "* @acme/web\n")
    project.write("ours.yaml", f"web: {{pager: {MARK}}}\n")
    (project.folder / "other/deploy/teams.yaml").symlink_to("../../ours.yaml")
    project.git("-C", "other", "init", "-q")
    project.write(".gitignore", "other/\n")
    project.configure({"catalog": "other/deploy/catalog.json"})
    project.commit()
    assert not published(project)[0]
    assert "@acme/web" in project.page("services/web").text


@pytest.mark.parametrize("name", ["service-catalog.json", "mermaid.js", "overrides", "overrides/assets/extra.css"])
def test_no_site_is_made_from_a_link_that_leaves(project, name):
    project.catalog({"web": {}})
    project.write("mermaid.js", "")
    project.write("overrides/assets/extra.css", "")
    project.configure({"mermaid": "mermaid.js", "templates": "overrides"})
    linked(project, name, "../away/it")
    result = project.run("build")
    assert (result.status, project.site.exists()) == (1, False)
    assert f"{name}:1: error unreadable-file" in result.err


@pytest.mark.parametrize("refresh", [False, True])
@pytest.mark.parametrize("name", ["api/orders.yaml", ".github", "service-insights", "runbooks/deep"])
def test_an_earlier_revision_follows_only_its_own_links(project, name, refresh):
    lay_out(project, name)
    project.configure({"runbooks": "runbooks", "refresh": refresh})
    linked(project, name, "kept/it")
    project.commit()
    assert "no changes" in project.run("diff", "HEAD").out
    linked(project, "kept/it", "../away/it")
    project.commit()
    assert MARK not in project.run("diff", "HEAD").out
    (project.folder / name).unlink()
    lay_out(project, "nothing")
    project.configure({"runbooks": "runbooks", "refresh": refresh})
    changed = project.run("diff", "HEAD", "--format", "json")
    assert changed.status == 0
    assert MARK not in changed.out + changed.err


def entity(name, kind="Component", **spec):
    return {"apiVersion": "backstage.io/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def test_backstage_reads_only_the_repository(project):
    away = project.write("../away/catalog-info.yaml", entity(MARK))
    project.write("web/catalog-info.yaml", entity("web", type={"$text": "../local/type.txt"}))
    project.write("local/type.txt", MARK)
    project.write("local/any.yaml", entity(f"{MARK}-too"))
    project.write("local/unrelated.yaml", {"a": 1})
    project.write(".hidden/db.yaml", entity("db"))
    project.write(".gitignore", "local/\n")
    (project.folder / "db.yaml").symlink_to(".hidden/db.yaml")
    (project.folder / "link.yaml").symlink_to(away)
    (project.folder / "far").symlink_to(away.parent)
    targets = ["../away/catalog-info.yaml", str(away), "../away/*.yaml", "far/catalog-info.yaml", "*/../../away/*.yaml"]
    project.write("all.yaml", entity("all", "Location", targets=targets))
    project.commit()
    said = project.run("import", "backstage", ".").err
    catalog = (project.folder / "service-catalog.json").read_text()
    assert (list(json.loads(catalog)["services"]), MARK in catalog) == (["db", "web"], False)
    assert all(f"all.yaml:{line}: warning outside-repository" in said for line in (7, 8, 9, 10))
    assert "link.yaml:1: warning outside-repository" in said
    assert (said.count("warning ignored-file"), "unrelated" in said) == (2, False)
    assert "far:1: error unreadable-file" in project.run("import", "backstage", "far/catalog-info.yaml").err
    assert project.run("import", "backstage", "local", "-o", "local.json").status == 0
