import json

from tests.pages.rendering import Rendered, rows, section
from tests.support import text_of

BOTH = {"live": {"deployed": True}, "trial": {"deployed": True}}


def definition(project, name, field, *versions, **more):
    schema = {"type": "object", "properties": {field: {"type": "string"}}}
    project.write(f"service-schemas/{name}.json", json.dumps(dict.fromkeys(versions, schema)))
    named = [{"name": version} for version in versions]
    return {"group": "tea.test", "kind": "Pot", "versions": named, "schema_file": f"{name}.json"} | more


def test_each_schema_is_under_its_environment(project):
    crds = [
        definition(project, "new", "litres", "v1", "v2", environments=["trial"], scope="Cluster"),
        definition(project, "old", "cups", "v1", environments=["live"], scope="Namespaced"),
    ]
    resources = [{"apiVersion": "tea.test/v2", "kind": "Pot", "name": "big"}]
    site = Rendered(project, {"potter": {"crds": crds, "resources": resources, "environments": BOTH}})
    page = site["crds/pots.tea.test"]
    shown = {
        h.contents[0]: [s.text for s in section(page, h["id"]).select(".sc-field strong")]
        for h in page.select("h3[id^=fields]")
    }
    assert shown == {"In live": ["cups"], "In trial": ["litres"]}
    assert [row[0] for row in rows(page, "Versions")] == ["v1 live", "v2 trial", "v1 trial"]
    assert ["Scope", "Namespaced (live) Cluster (trial)"] in rows(page, "Overview")
    assert "tea.test/v2, which is not served in live." in text_of(page)


def test_a_shared_schema_names_no_environment(project):
    site = Rendered(project, {"potter": {"crds": [definition(project, "one", "cups", "v1")], "environments": BOTH}})
    assert "trial" not in text_of(section(site["crds/pots.tea.test"], "fields"))
    assert [row[0] for row in rows(site["crds/pots.tea.test"], "Versions")] == ["v1"]


def test_a_chart_provides_types_only_where_it_is_installed(project):
    places = BOTH | {"trial": {"deployed": True, "chart": "cert-manager"}}
    resources = [{"apiVersion": "cert-manager.io/v1", "kind": "Certificate"}]
    site = Rendered(project, {"certs": {"chart": "other", "environments": places}, "app": {"resources": resources}})
    assert ["Provider", "certs (trial) inferred"] in rows(site["crds/certificates.cert-manager.io"], "Overview")
