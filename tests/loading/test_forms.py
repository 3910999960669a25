"""The ways in which the same facts may be written."""

import hashlib
import json
from dataclasses import replace
from unittest import mock

import pytest
import yaml

from mkdocs_service_catalog.cache import Cache
from mkdocs_service_catalog.checks.review import review
from mkdocs_service_catalog.loading import insights_file
from mkdocs_service_catalog.loading.json_document import parse_json
from mkdocs_service_catalog.loading.platform import load
from mkdocs_service_catalog.model.options import Options
from tests.support import REFERENCE

SERVICES = {
    "a": {"name": "Café 🚀", "depends_on": ["b"], "dev": {"N": 2, "F": 0.5, "B": True, "S": "no", "E": ""}},
    "b": {"enabled": False, "chart": None},
}
TEXTS = {
    "json": json.dumps({"services": SERVICES}, indent="\t"),
    "yaml": yaml.safe_dump({"services": SERVICES}, allow_unicode=True),
}


def loaded(catalog):
    result = review(Options.beside(catalog))
    assert [found for found in result.diagnostics if found.severity != "note"] == []
    return result.platform


@pytest.mark.parametrize("suffix", TEXTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_how_it_is_saved_changes_nothing(project, suffix, encoding, newline):
    project.insights("a", "intro: |\n  é\n  b\n".replace("\n", newline).encode(encoding))
    platform = loaded(project.write(f"catalog.{suffix}", TEXTS[suffix].replace("\n", newline).encode(encoding)))
    canonical = json.dumps(SERVICES, sort_keys=True, separators=(",", ":"))
    assert platform.sha == hashlib.sha256(canonical.encode()).hexdigest()[:16]
    a, b = platform.services.values()
    assert (a.name, a.intro, b.status) == ("Café 🚀", "é\nb", "Disabled")
    assert a.facts.dev == {"N": "2", "F": "0.5", "B": "true", "S": "no", "E": ""}


@pytest.mark.parametrize(
    ("suffix", "scalar"),
    [("json", scalar) for scalar in "1.10 1e3 -0 false 12345678901234567890123".split()]
    + [("yaml", scalar) for scalar in "1.10 0755 no on True 12:30 2026-01-02 0x1F 1_000 1٣".split()],
)
def test_scalars_stay_as_typed(project, suffix, scalar):
    text = '{"services": {"a": {"chart_version": @, "dev": {"V": @}}}}'.replace("@", scalar)
    project.insights("a", f"tier: {scalar}")
    service = loaded(project.write(f"catalog.{suffix}", text)).services["a"]
    assert (service.facts.chart_version, service.facts.dev["V"], service.insights.tier) == (scalar,) * 3


def test_services_as_a_list(project):
    platform = loaded(project.catalog([{"slug": "b", "depends_on": "a"}, {"slug": "a"}]))
    assert [(slug, s.facts.depends_on) for slug, s in platform.services.items()] == [("b", ["a"]), ("a", [])]


@pytest.mark.parametrize(
    ("written", "deployed", "values"),
    [(False, False, {}), ({"N": 1, "M": None}, True, {"N": "1"}), ({"deployed": False, "values": {}}, False, {})],
)
def test_environment(project, written, deployed, values):
    qa = loaded(project.catalog({"a": {"environments": {"qa": written}}})).services["a"].environments["qa"]
    assert (qa.deployed, qa.values) == (deployed, values)


@pytest.mark.parametrize(
    ("insights", "owner"), [("", "ops"), ("owner:", "ops"), ("owner: <!-- who? -->", "ops"), ("owner: web", "web")]
)
def test_insights_win_unless_empty(project, insights, owner):
    project.insights("a", insights)
    assert loaded(project.catalog({"a": {"owner": "ops"}})).services["a"].owner == owner


def test_symptoms_as_a_list(project):
    project.insights("a", {"operations": [{"symptoms": ["Slow", None, "Down"]}]})
    assert loaded(project.catalog({"a": {}})).services["a"].insights.operations[0].symptoms == "- Slow\n- Down"


@pytest.mark.shared_data
def test_reference_loads_with_its_commands_unaltered():
    platform = loaded(REFERENCE / "service-catalog.json")
    assert (len(platform.services), platform.sha) == (40, "4d088b0b3a67b4c4")
    for file in (REFERENCE / "service-insights").glob("*.yaml"):
        if service := platform.services.get(file.stem):
            assert "•••" not in service.insights.model_dump_json(include={"operations", "access"}), file.name


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
def test_the_lines_of_json(tmp_path, line_break):
    text = '\n{"a": "]}\\"", "b":\n[{},\n[], {"c\\u0041": 1,\n"d": null}],\n"e": 1e999}'.replace("\n", line_break)
    document = parse_json(tmp_path / "a.json", text.encode())
    lines = {(): 2, ("b",): 2, ("b", 0): 3, ("b", 2, "cA"): 4, ("b", 2, "d"): 5, ("e",): 6, ("e", "absent"): 6}
    assert {path: document.line_of(path) for path in lines} == lines


def test_a_later_load_parses_only_the_changed_insights_and_knows_the_lines_of_all(tmp_path):
    slugs = [f"s{number}" for number in range(25)]
    (tmp_path / "service-catalog.json").write_text(json.dumps({"services": {slug: {} for slug in slugs}}))
    (folder := tmp_path / "service-insights").mkdir()
    for slug in slugs:
        (folder / f"{slug}.yaml").write_text("intro: Hello\ntags:\n- a\n-\n- b\nownr: us\n")
    options = replace(Options.beside(tmp_path / "service-catalog.json"), cache=Cache(tmp_path / ".cache"))
    load(options)
    (folder / "s0.yaml").write_text("intro: Changed")
    with mock.patch.object(insights_file, "parse_yaml", wraps=insights_file.parse_yaml) as parse:
        platform, diagnostics = load(options)
        assert platform.services["s1"].in_insights.at("tags", 1).line == 5
    assert [call.args[0].name for call in parse.call_args_list] == ["s0.yaml"]
    assert [(found.code, found.location.line) for found in diagnostics] == [("unknown-key", 6)] * 24
