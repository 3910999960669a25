"""What an importer cannot read is never dropped in silence."""

import pytest

from tests.importers.repository import thing, workload

RULES = "groups:\n  - name: a\n    rules:\n\t- alert: Down\n        expr: up == 0\n"
OBJECTIVES = "version: prometheus/v1\nservice: web\nslos:\n\t- name: up\n"


@pytest.mark.parametrize("text", [RULES, OBJECTIVES])
def test_a_broken_file_of_rules_or_objectives_is_an_error_with_its_line(plain, text):
    plain.run({"k8s/web.yaml": [workload("web")], "watch/web.yaml": text}, status=1)
    assert "watch/web.yaml:4: error" in plain.err


def test_a_template_of_one_is_only_noted(plain):
    plain.run({"k8s/web.yaml": [workload("web")], "watch/web.yaml": "{% if on %}\n" + RULES})
    assert "watch/web.yaml:1: note not-inspected: This file is a template" in plain.err


def test_broken_rules_inside_an_object_are_named(plain):
    route = thing("IngressRoute", "web", "shop", "traefik.io/v1alpha1", spec={"routes": [{"match": "(Host(`a.io`)"}]})
    plain.run({"k8s/web.yaml": [workload("web"), thing("ConfigMap", "web", "shop", data={"a.yml": RULES}), route]})
    assert "Line 4 of a.yml of ConfigMap web cannot be read" in plain.err
    assert "A rule for Traefik of IngressRoute web cannot be read" in plain.err


def test_a_linked_catalog_overwrites_nothing_outside_the_repository(project):
    outside = project.write("../notes.json", "{}")
    project.write("k8s/web.yaml", workload("web"))
    (project.folder / "service-catalog.json").symlink_to(outside)
    project.commit()
    result = project.run("import", "manifests", ".", "--env=prod=k8s", "--force", "-o", "service-catalog.json")
    assert (result.status, outside.read_text()) == (1, "{}")
