"""The pages about the whole platform, and those of its layers, teams and alerts."""

import pytest

from mkdocs_service_catalog.loading.catalog_file import SCHEMA_FOLDER
from mkdocs_service_catalog.pages.services import version_order
from tests.pages.rendering import Rendered, rows
from tests.support import text_of


def lines(page, anchor):
    return [text_of(item.summary or item) for item in page.select(f"section:has(#{anchor}) li")]


def routed(*hostnames, **more):
    route = {"kind": "Ingress", "name": "in", "hostnames": list(hostnames), **more}
    return {"routing": {"routes": [route]}}


def test_the_most_needed_run_something(project):
    holder = {"origin": "Kustomization/flux-system/base", "digests": {"Namespace//base": "1"}}
    waits = {"depends_on": ["base", "gateway-crds", "types", "certs", "off"]}
    services = {
        "base": holder,
        "gateway-crds": {},
        "types": {"chart": "prometheus-operator-crds"},
        "off": {"enabled": False},
        "certs": {},
        "db": {"owner": "data"},
        "api": waits | {"uses": ["db"]},
        "web": waits | {"uses": ["api"]},
        "mail": waits,
    }
    site = Rendered(project, services)
    assert lines(site[""], "most-needed") == [
        "db 2 break without it",
        "certs 3 cannot start without it",
        "api 1 breaks without it",
    ]
    assert rows(site["architecture"], "Most needed") == [
        ["db", "data", "2 (1 directly)", "0"],
        ["certs", "No owner", "0", "3"],
        ["api", "No owner", "1", "0"],
    ]


@pytest.mark.parametrize(("link", "waves"), [("uses", 0), ("depends_on", 2)])
def test_an_order_of_one_wave_is_not_shown(project, link, waves):
    page = Rendered(project, {"db": {}, "web": {link: ["db"]}})["architecture"]
    assert (len(rows(page, "Start-up order")), "Start-up order" in text_of(page)) == (waves, bool(waves))


@pytest.mark.parametrize(
    ("hostnames", "shown"),
    [
        (["shop.example.com"], ["shop.example.com web"]),
        ([*(f"{n}.shop.example" for n in "abcde"), "pay.example"], ["*.shop.example 5 hostnames", "pay.example web"]),
    ],
)
def test_the_ways_in_are_those_of_production(project, hostnames, shown):
    environments = {"environments": {"staging": {}, "production": {}}}
    services = {
        "trial": routed("trial.example.com", environments=["staging"]) | environments,
        "web": routed(*hostnames, environments=["production"]) | environments,
    }
    assert lines(Rendered(project, services)[""], "ways-in") == shown


def test_a_hostname_that_many_serve_counts_them(project):
    services = {name: routed("shop.example.com") for name in "abcd"}
    assert lines(Rendered(project, services)[""], "ways-in") == ["shop.example.com 4 services"]


def test_routes_begin_with_production_and_have_no_empty_column(project):
    environments = {"environments": {"staging": {}, "production": {}}}
    services = {
        "trial": routed("a.example.com", environments=["staging"]) | environments,
        "web": routed("b.example.com", environments=["production"]) | environments,
    }
    page = Rendered(project, services)["routes"]
    assert [row[0].split()[-1] for row in rows(page, "Routes")] == ["production", "staging"]
    assert [text_of(heading) for heading in page.select("thead th")] == ["Hostname and path", "Backend", "Route"]
    assert "classes and controllers are not known" in text_of(page)


def test_versions_that_differ_are_not_buried(project):
    def chart(name, live, trial):
        return {"chart": name, "environments": {"live": {"chart_version": live}, "trial": {"chart_version": trial}}}

    services = {f"same-{n}": chart("app", "1.0", "1.0") for n in range(21)} | {"till": chart("till", "1.9", "1.10")}
    page = Rendered(project, services)["environments"]
    assert page.h2["id"] == "versions" and "differs for 1 of 22 services" in text_of(page)
    assert rows(page, "Versions") == [["till chart", "v1.9", "v1.10"]]
    assert len(rows(page.select_one("details:not([open])"), "Other versions")) == 21


def test_the_table_sorts_versions_by_their_rank(project):
    numbers = {"a": "1.10.0", "b": "1.10.0-rc1", "c": "v1.9", "d": ""}
    page = Rendered(project, {slug: {"chart": "app", "chart_version": text} for slug, text in numbers.items()})[
        "services"
    ]
    assert [cell["data-sort"] for cell in page.select("td[data-sort]")] == ["3", "2", "1", "0"]


def test_the_scorecard_begins_with_what_breaks_most(project):
    services = {"a": {"depends_on": ["certs"], "uses": ["db"]}, "certs": {}, "db": {}}
    page = Rendered(project, services)["scorecard"]
    assert [row[:3] for row in rows(page, "By service")] == [["db", "0", "1"], ["certs", "1", "0"], ["a", "0", "0"]]


def test_the_home_page_says_what_is_not_known_and_has_no_empty_panel(project):
    services = {"a": {"owner": "web", "not_inspected": "It is elsewhere."}, "b": {}, "off": {"enabled": False}}
    page = Rendered(project, services, {"a": {"contact": "#web"}})[""]
    assert [heading["id"] for heading in page.select("section h2")] == ["teams", "not-known"]
    assert lines(page, "not-known") == [
        "No owner is recorded 1 service",
        "No contact is recorded 1 service",
        "No runbook is recorded 2 services",
        "It was not inspected 1 service",
    ]


def test_layers_count_run_time_links(project):
    services = {
        "web": {"layer": "shop", "uses": ["db", "cache"], "depends_on": ["certs", "db"]},
        "db": {"layer": "data"},
        "cache": {"layer": "data"},
        "certs": {"layer": "base"},
        "report": {"layer": "office", "uses": ["web"]},
    }
    site = Rendered(project, services)
    assert rows(site["layers/shop"], "Links") == [
        ["Depends on", "data (2 services), base (1 service)"],
        ["Needed by", "office (1 service)"],
    ]
    assert ["office", "1", "shop"] in rows(site["layers"], "Layers")


def test_a_team_offers_its_pack_for_download(project):
    site = Rendered(project, {"a": {"owner": "web"}})
    link = site["teams/web"].select_one("a[download]")
    assert (link["href"], link["download"]) == ("../../incident-pack-web.html", "incident-pack-web.html")
    assert link["download"] in site.files


def test_an_alert_names_the_owner_of_its_runbook(project):
    rules = [{"alert": name, "expr": "up == 0"} for name in ("DbSlow", "DbFull")]
    services = {"watch": {"owner": "sre", "alert_rules": rules}, "db": {"owner": "data"}}
    insights = {"db": {"contact": "#data", "operations": [{"scenario": "Slow", "alerts": ["DbSlow"], "steps": ["ls"]}]}}
    project.write("runbooks/full.md", "---\nalerts: [DbFull]\nservices: [db]\n---\n# Full\n\nMake room.\n")
    site = Rendered(project, services, insights, runbooks=(project.folder / "runbooks",))
    for alert, title in (("DbSlow", "Slow"), ("DbFull", "Full")):
        facts = dict(rows(site[f"alerts/{alert}"], "Overview"))
        assert facts["Service"].startswith("watch · sre")
        assert facts["Runbook"] == f"{title} For db · data · #data"


def test_a_type_renders_its_descriptions_and_lists_its_newest_version_first(project):
    names = ["v1beta1", "v10", "v1", "v9"]
    size = {"type": "string", "description": "One of:\n\n* `small`, as <name>\n* **large**\n\n<script>x()</script>"}
    project.write(f"{SCHEMA_FOLDER}/schema.json", {"v1": {"type": "object", "properties": {"size": size}}})
    versions = [{"name": name, "served": True} for name in names]
    crd = {"group": "a.example", "kind": "Box", "plural": "boxes", "versions": versions, "schema_file": "schema.json"}
    page = Rendered(project, {"a": {"crds": [crd]}})["crds/boxes.a.example"]
    assert [row[0] for row in rows(page, "Versions")] == ["v10", "v9", "v1", "v1beta1"]
    field = page.select_one("#field-size")
    assert [text_of(item) for item in field.select("li")] == ["small, as <name>", "large"]
    assert (field.code.text, field.select_one("li strong").text, field.script) == ("small", "large", None)


@pytest.mark.parametrize(
    "ascending",
    [
        "v9 v10 11",
        "1.9 1.9.1 1.10 v1.11.0 2",
        "1.9 2.0.0-alpha 2.0.0-alpha.2 2.0.0-alpha.10 2.0.0-beta 2.0-rc1 2.0.0 2.0.0+build.1 2.0.1",
        "v1alpha1 v1alpha2 v1beta1 v1 v2beta1 v2",
        f"3 {'9' * 5000} latest prod-9 prod-10",
    ],
    ids=lambda text: text[:12],
)
def test_versions_sort_as_versions(ascending):
    descending = ascending.split()[::-1]
    assert sorted(descending, key=version_order) == ascending.split()
