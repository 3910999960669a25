"""The one rule for files that are found."""

import pytest

from mkdocs_service_catalog.loading import edge as module
from mkdocs_service_catalog.loading.edge import IGNORED, IN_GIT, OUTSIDE, Edge


@pytest.fixture
def top(project):
    project.write(".gitignore", "*.local\nbuild/\nforced.md\n")
    for name in ("a/plain.md", "a/mine.local", "build/deep/made.md", "forced.md", "only/one.local", "../away/x.md"):
        project.write(name, "text")
    links = {"in": "a/plain.md", "out": "../away/x.md", "far": "../away", "config": ".git/config", "loop": "loop"}
    for name, target in (links | {"hidden": "a/mine.local", "chain": "out", "link.local": "a/plain.md"}).items():
        (project.folder / name).symlink_to(target)
    project.commit()
    project.git("add", "-f", "forced.md")
    project.write("new.md", "text")
    return project.folder


def test_what_is_held(top):
    expected = {
        "": "a/plain.md in new.md forced.md missing.md a/../in loop . far/../project/in",
        OUTSIDE: "out chain far far/x.md far/missing.md ../away/x.md .. a/../.. /",
        IN_GIT: "config .git/config a/../.git",
        IGNORED: "a/mine.local hidden link.local build build/deep/made.md only/one.local",
    }
    edge, answers = Edge(top), {name: why for why, names in expected.items() for name in names.split()}
    assert {name: edge.why_not(top / name) for name in answers} == answers


def test_a_named_folder_may_be_ignored_whole(top):
    assert Edge(top, [top / "build/deep"]).holds(top / "build/deep/made.md")
    assert Edge(top / "build/deep").holds(top / "build/deep/made.md")
    assert not Edge(top, [top / "build/deep"]).holds(top / "build/other.md")
    assert not Edge(top, [top / "only"]).holds(top / "only/one.local")


def test_a_repository_inside_has_its_own_ignores(top, project):
    project.write("inner/.gitignore", "notes.md\n")
    project.write("inner/notes.md", "text")
    project.write("inner/kept.local", "text")
    project.git("-C", "inner", "init", "-q")
    edge = Edge(top)
    assert [edge.why_not(top / "inner" / n) for n in ("notes.md", "kept.local", ".git/HEAD")] == [IGNORED, "", IN_GIT]


def test_without_a_repository_the_folder_is_the_edge(project):
    project.write(".gitignore", "*.md\n")
    edge = Edge(project.folder)
    assert edge.holds(project.write("a.md", "text"))
    assert not edge.holds(project.write("../b.md", "text"))


def test_git_is_asked_once(top, monkeypatch):
    calls, git = [], module.git
    monkeypatch.setattr(module, "git", lambda *words: calls.append(words) or git(*words))
    edge = Edge(top)
    assert all(edge.holds(top / f"a/{n}/{n}.md") for n in range(50))
    assert len(calls) == 1
