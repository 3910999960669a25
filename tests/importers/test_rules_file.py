import json
import os

import jsonschema
import pytest
import yaml

from mkdocs_service_catalog.adapters.mkdocs.config import read_options
from mkdocs_service_catalog.diagnostics import InputError
from mkdocs_service_catalog.engine import Resident
from mkdocs_service_catalog.loading.rules_file import parse_rules, rules_for
from mkdocs_service_catalog.model.schema import rules_schema
from mkdocs_service_catalog.workers import parallel_map
from tests.support import ROOT

COMPOSE = {"services": {"web": {"image": "${REGISTRY}/web:1"}, "api": {"image": "${REGISTRY}/api:1"}}}
IMPORT = ("import", "compose", "stack", "--env=prod=compose.yaml")


@pytest.fixture
def site(project):
    """The catalog and its rules lie outside the folder that is imported."""
    project.write("stack/compose.yaml", COMPOSE)
    project.write("catalog-rules.yaml", "variables:\n  REGISTRY: one.example\n")
    project.configure()
    assert project.run(*IMPORT).status == 0
    return project


def link(url, more=""):
    return f'links:\n  - text: Logs\n    url: "{url}"\n{more}'


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("charts:\n  - chart: web\n    hosts: a.b\n", 3, 'Did you mean "host"?'),
        ("charts:\n  - host: a.b\n", 2, "chart of catalog-rules.yaml is missing"),
        ("charts:\n  - chart: web\n    host: a..b\n", 3, "keys with dots"),
        ("charts:\n  - chart: web\n    host: *.host\n", 3, "quote"),
        ("plugins:\n  - {name: a, is: jsonnet}\n", 2, "'kustomize', 'helm' or 'directory'"),
        ("groups:\n  - path: apps/{team}\n", 2, "{layer} and {service}"),
        ("groups:\n  - path: apps\n", 2, 'needs a "layer"'),
        ("variables:\n  A: b\n  C: FILL_IN\n", 3, "Replace FILL_IN"),
        ("variables: {A: b}\nvariables: {C: d}\n", 2, "already given on line 1"),
        ("- chart: web\n", 1, "must be a mapping"),
        ("links:\n  - url: https://a.example\n", 2, 'needs a "text"'),
        (link("javascript:alert(1)"), 3, "web address"),
        (link("{source}"), 3, "web address"),
        (link("https://a.example/{namespce}"), 3, 'Did you mean "namespace"?'),
        (link("https://a.example", "    only: {env: prod}\n"), 4, "The fields are name, "),
        (link("https://me:plantedvalue@a.example/"), 3, "password or a token"),
        (link("https://a.example/?q={name}&auth_token=plantedvalue"), 3, "password or a token"),
        (link("https://a.example/public-dashboards/4f9c1e77b2d84a0c9e51?plantedvalue"), 3, "password or a token"),
    ],
)
def test_a_mistake_is_an_error_at_its_line(tmp_path, text, line, words):
    with pytest.raises(InputError) as caught:
        parse_rules(tmp_path / "catalog-rules.yaml", text.encode())
    [found] = caught.value.diagnostics
    assert (found.severity, found.location.line) == ("error", line)
    assert words.lower() in found.message.lower()
    assert "plantedvalue" not in found.message


def test_each_example_of_the_manual_is_read_and_fits_the_schema(tmp_path):
    examples = [part.partition("```")[0] for part in (ROOT / "docs/rules.md").read_text("utf-8").split("```yaml\n")[1:]]
    assert len(examples) > 5
    for text in examples:
        assert parse_rules(tmp_path / "rules.yaml", text.encode()).model_fields_set == yaml.safe_load(text).keys()
        jsonschema.validate(yaml.safe_load(text), rules_schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"charts": [{"chart": "web", "hosts": "a"}]}, rules_schema())


def test_a_mark_comes_back_from_a_forked_worker(tmp_path):
    rules = parse_rules(tmp_path / "rules.yaml", b"charts: [{chart: a, host: h, image: i}, {chart: b}]")
    list(parallel_map(lambda _: rules.charts[0].mark_used("host"), range(64), "Marking"))
    first, second = rules.charts
    assert (first.is_used(), first.is_used("host"), first.is_used("image"), second.is_used()) == (1, 1, 0, 0)


def test_what_matches_nothing_is_said_by_the_import_and_by_check_at_todays_line(site):
    text = "variables:\n  REGISTY: a.example\nenvironments:\n  - name: prd\nplugins:\n  - {name: vault, is: helm}\n"
    site.write("catalog-rules.yaml", text)

    def unused(output):
        return {int(line.split(":")[1]): line for line in output.splitlines() if "unused-rule" in line}

    said = unused(site.run("import", "again").err)
    assert list(said) == [2, 4, 6]
    assert (said[2].endswith('mean "REGISTRY"?'), said[4].endswith('mean "prod"?')) == (True, True)
    site.write("catalog-rules.yaml", "# A comment.\n" + text.replace("vault", "sops"))
    assert list(unused(site.run("check").out)) == [3, 5]
    site.write("catalog-rules.yaml", "chart: []\n")
    assert "catalog-rules.yaml:1: warning unknown-key" in site.run("check").out


def test_a_rule_that_another_catalog_uses_is_not_unused(site):
    site.write("other/compose.yaml", {"services": {"db": {"image": "db:1"}}})
    assert "unused-rule" in site.run("import", "compose", "other", "--env=prod=.", "-o", "other.json").err
    site.configure({"catalog": ["other.json", "service-catalog.json"]})
    result = site.run("check")
    assert (result.status, "unused-rule" in result.out) == (0, False)


def test_a_pasted_proposal_reveals_what_it_promised(site):
    (site.folder / "catalog-rules.yaml").unlink()
    site.run("import", "again")
    [proposal] = [
        each for each in json.loads(site.run("check", "--format=json").out) if each["code"] == "proposed-rule"
    ]
    advice, _, pasted = proposal["message"].partition("\n")
    assert advice.startswith("To reveal the images of 2 services, add this to catalog-rules.yaml, replace FILL_IN")
    assert pasted in site.run("check").out
    site.write("catalog-rules.yaml", pasted.replace("FILL_IN", "two.example"))
    assert "none has read these yet" in site.run("check").out
    assert site.run("import", "again").status == 0
    assert "two.example/web:1" in (site.folder / "service-catalog.json").read_text()
    assert "-rule:" not in site.run("check").out


def test_a_changed_rule_is_followed_by_check_diff_and_the_preview(site):
    site.commit()
    assert site.run("import", "again", "--check").status == 0
    site.write("catalog-rules.yaml", "variables:\n  REGISTRY: two.example\n")
    assert site.run("import", "again", "--check").status == 1
    site.configure({"refresh": True})
    changed = json.loads(site.run("diff", "HEAD", "--format=json").out)["changed"]
    assert "one.example/web:1 → two.example/web:1" in str(changed["web"]).replace("`", "")
    resident, options = Resident(), read_options(None, None)
    for registry in ("a.example", "other.example"):
        site.write("catalog-rules.yaml", {"variables": {"REGISTRY": registry}})
        [workload] = resident.review(options).platform.services["web"].facts.workloads
        assert workload.containers[0].image == f"{registry}/web:1"


def test_a_named_file_is_recorded_and_must_exist(site):
    site.write("conf/ours.yaml", "variables:\n  REGISTRY: named.example\n  SPARE: x\n")
    assert site.run(*IMPORT, "--rules=conf/ours.yaml").status == 0
    assert site.run("import", "again", "--check").status == 0
    assert "named.example/web" in (site.folder / "service-catalog.json").read_text()
    assert "conf/ours.yaml:3: note unused-rule" in site.run("check").out
    (site.folder / "conf/ours.yaml").unlink()
    result = site.run("import", "again")
    assert (result.status, "ours.yaml:1: error unreadable-file" in result.err) == (1, True)


def test_rules_past_the_edge_of_the_repository_are_not_read(site):
    outside, own = site.write("../outside.yaml", "plantedvalue: 1\n"), site.folder / "catalog-rules.yaml"
    site.write(".gitignore", "catalog-rules.yaml\n")
    site.commit()
    with pytest.raises(InputError, match="is ignored by Git"):
        rules_for(site.folder / "service-catalog.json", None)
    own.unlink()
    os.symlink(outside, own)
    said = [site.run("import", "again").err, site.run("check").out]
    own.unlink()
    catalog = json.loads((site.folder / "service-catalog.json").read_text())
    catalog["_meta"]["import"].append("--rules=../../outside.yaml")
    catalog["rules"]["file"] = "../outside.yaml"
    site.write("service-catalog.json", catalog)
    said += [site.run("import", "again").err, site.run("check").out]
    assert all("the repository" in text and "plantedvalue" not in text for text in said)
