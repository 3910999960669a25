import pytest

from mkdocs_service_catalog.site.filters import version
from mkdocs_service_catalog.site.rendered import anchors_in
from tests.pages.rendering import Rendered, rows, section, target
from tests.support import text_of

SERVICES = {
    "disk": {"enabled": False},
    "db": {"name": "Database", "depends_on": ["disk"]},
    "mail": {},
    "web": {"depends_on": ["cart"], "uses": ["cart"]},
    "cart": {
        "name": "Cart",
        "namespace": "shop",
        "type": "HelmRelease",
        "layer": "Shop front",
        "chart": "cart",
        "chart_version": "v1.3.0",
        "repo_url": "oci://example.com/charts",
        "health_checks": [{"apiVersion": "apps/v1", "kind": "Deployment", "name": "cart"}],
        "timeout": "5m",
        "source": "apps/cart",
        "depends_on": ["db"],
    },
}
CART = {
    "intro": "Holds **baskets**.",
    "owner": "sales",
    "contact": "sales@example.com",
    "tier": 1,
    "links": {"Logs": "https://example.com/logs"},
    "uses": [{"service": "mail", "reason": "Reminders"}],
    "dependency_notes": {
        "upstream": [{"service": "Database", "reason": "Baskets"}, {"service": "A vendor", "reason": "Prices"}]
    },
    "purpose": "Sells.",
    "purpose_rationale": "Nothing else did.",
    "features": [{"feature": "Merging", "detail": "On *login*"}],
    "architecture_diagrams": [{"title": "Flow", "mermaid": "graph TD\n  a --> b"}],
    "consumers": [{"name": "web", "usage": "Reads"}],
    "access": "By port-forward.",
    "related": [{"text": "The database", "url": "db.md#overview"}],
    "operations": [{"scenario": "It is slow", "symptoms": "Timeouts", "steps": ["kubectl top pods"]}],
}


@pytest.fixture
def shop(project):
    return Rendered(project, SERVICES, {"cart": CART}, source_url="https://github.com/o/r", commit="abc1234")


def test_the_owner_comes_first_and_the_wiring_is_folded(shop):
    page = shop["services/cart"]
    assert rows(page, "Overview") == [
        ["Owner", "sales"],
        ["Contact", "sales@example.com"],
        ["Version", "v1.3.0 chart"],
        ["Type", "HelmRelease"],
        ["Namespace", "shop"],
        ["Tier", "1"],
        ["Layer", "Shop front"],
    ]
    assert list(map(target, section(page, "overview")("a"))) == [
        "../../teams/sales/",
        "mailto:sales@example.com",
        "../../layers/shop-front/",
    ]
    assert {link.text: target(link) for link in page.select(".sc-links a")} == {
        "1 runbook": "#operations",
        "Definition": "https://github.com/o/r/tree/abc1234/apps/cart",
        "Logs": "https://example.com/logs",
    }
    assert dict(rows(page, "Deployment")) == {
        "Source": "apps/cart",
        "Chart": "cart",
        "Chart version": "v1.3.0",
        "Chart repository": "oci://example.com/charts",
        "Health checks": "Deployment cart apps/v1",
        "Timeout": "5m",
    }
    assert page.select_one('details:not([open]) > [aria-label="Deployment"]')


def test_a_team_s_pager_stands_beside_the_service_s_own_contact(project):
    project.write("teams.yaml", "sales: {pager: sales-primary, chat: '#sales'}")
    site = Rendered(project, {"a": {}, "b": {}}, {"a": {"owner": "sales", "contact": "#baskets"}})
    contacts = [dict(rows(site[f"services/{slug}"], "Overview"))["Contact"] for slug in "ab"]
    assert contacts == [
        "#baskets sales-primary pager of its team #sales chat of its team",
        "unknown Name its owner and contact in service-insights/b.yaml.",
    ]
    assert "sales-primary" in site.files["incident-pack.html"]


@pytest.mark.parametrize(
    ("images", "shown"),
    [
        ({"tap": "r.example/shop-tap:1"}, "1"),
        ({"tap": "r.example/tap:1", "tap-redis": "redis:7"}, "1"),
        ({"tap-ui": "r.example/kafdrop:4"}, "4 kafdrop"),
        ({"tap-feed": "r.example/tap-feed:8", "tap-admin": "r.example/tap-admin:9"}, "8 tap-feed"),
        ({"tap-schema-db": "r.example/schema:w1", "cadc": "r.example/server:2"}, "2 server"),
    ],
)
def test_a_version_names_its_image_unless_that_is_plainly_the_service(project, images, shown):
    workloads = [{"kind": "Deployment", "name": name, "containers": [image]} for name, image in images.items()]
    assert (
        dict(rows(Rendered(project, {"tap": {"workloads": workloads}})["services/tap"], "Overview"))["Version"] == shown
    )


def test_the_address_of_its_cache_is_not_its_own(project):
    images = {"mail": "r.example/mail:1", "mail-redis": "redis:7"}
    workloads = [{"kind": "Deployment", "name": name, "containers": [image]} for name, image in images.items()]
    facts = {"namespace": "apps", "workloads": workloads, "offers": [{"name": name} for name in images]}
    address = dict(rows(Rendered(project, {"mail": facts})["services/mail"], "Overview"))["Address"]
    assert address == "mail.apps.svc in the cluster"


def sides(page):
    """In the page's order, the names under each kind of link."""
    return [
        (side.h3.text, {group["aria-label"]: list(map(text_of, group("li"))) for group in side.select(".sc-group-of")})
        for side in page.select(".sc-side")
    ]


def test_a_service_that_is_needed_in_both_ways_is_named_once(shop):
    assert sides(shop["services/cart"]) == [
        ("Upstream", {"At run time": ["mail"], "To start": ["Database"], "Also noted": ["A vendor"]}),
        ("Downstream", {"To start and run": ["web"]}),
    ]


def test_an_empty_side_is_one_line_below_the_other(shop):
    page = shop["services/mail"]
    assert sides(page) == [("Downstream", {"At run time": ["Cart"]}), ("Upstream", {})]
    assert text_of(section(page, "upstream")) == "No upstream dependencies: it waits for nothing to start."


def test_a_service_that_calls_outside_is_not_said_to_need_nothing(project):
    page = Rendered(project, {"a": {"needs": [{"name": "pay.example.org", "evidence": "A variable"}]}})["services/a"]
    assert sides(page)[0] == ("Upstream", {"Outside": ["pay.example.org"]})
    assert "No upstream dependencies" not in text_of(page)


@pytest.mark.parametrize("facts", [{}, {"dev": {}, "prod": {}}], ids=["no environments", "environments"])
def test_an_override_has_room_for_the_last_change_where_no_version_is_known(project, facts):
    assert "Last change" not in text_of(Rendered(project, {"a": facts})["services/a"])
    block = "{% block last_change %}new{{ environment.name }}{% endblock %}"
    project.write("ours/service.html", '{% extends "original/service.html" %}' + block)
    page = Rendered(project, templates=project.folder / "ours")["services/a"]
    assert ["Last change", "new"] in rows(page, "Overview")


def test_an_override_has_room_for_the_last_change_in_each_environment(project):
    block = "{% block last_change %}<i>new in {{ environment.name }}</i>{% endblock %}"
    project.write("ours/service.html", '{% extends "original/service.html" %}' + block)
    site = Rendered(project, {"a": {"chart_version": "1", "dev": {}, "prod": {}}}, templates=project.folder / "ours")
    assert rows(site["services/a"], "Environments") == [["prod", "1 chart new in prod"], ["dev", "1 chart new in dev"]]


def test_sections(shop):
    page = shop["services/cart"]
    assert [heading.anchor for heading in shop.pages["services/cart"].rendered.headings] == (
        "top overview dependencies upstream downstream purpose features architecture flow consumers "
        "access configuration deployment operations it-is-slow first-response related"
    ).split()
    assert text_of(section(page, "purpose")) == "Sells. Nothing else did."
    assert rows(page, "Features") == [["Merging", "On login"]]
    assert rows(page, "Consumers") == [["web", "Reads"]]
    assert page.select_one(".mermaid").text == "graph TD\n  a --> b"
    assert section(page, "related").a["href"] == "../../services/db/#overview"
    assert page.select_one(".sc-foot a")["href"].endswith("/service-insights/cart.yaml")
    stamp = f"Generated from service-catalog.json at commit abc1234 · catalog sha {shop.plan.review.platform.sha}"
    assert {shop[folder].select_one(".sc-stamp").text for folder in shop.pages} == {stamp}
    search = {entry.anchor: entry.html for entry in shop.pages["services/cart"].rendered.search}
    assert search["it-is-slow"] == "<p>Timeouts</p><p>kubectl top pods</p>"


def test_start_up_and_run_time_are_kept_apart(shop):
    page = shop["services/cart"]
    assert rows(page, "Direct upstream") == [["Database", "Baskets"]]
    assert rows(page, "Indirect upstream") == [["disk Disabled", "Database"]]
    assert rows(page, "Other upstream") == [["A vendor", "Prices"]]
    assert rows(page, "Uses") == [["mail", "Reminders"]]
    assert "cannot start without 2 services, 1 directly" in text_of(page)
    assert [target(node) for node in page.select("svg a")] == [f"../../services/{s}/" for s in ("db", "mail", "web")]
    assert rows(shop["services/db"], "Direct downstream") == [["Cart", "Baskets"]]
    assert rows(shop["services/mail"], "Used by") == [["Cart", "Reminders"]]


def test_a_disabled_service_without_insights(shop):
    assert text_of(shop["services/disk"].h1) == "disk Disabled"
    anchors = "overview dependencies upstream downstream run-time configuration operations"
    assert set(anchors.split()) <= anchors_in(shop.pages["services/disk"].html)


def test_overviews(shop):
    architecture = shop["architecture"]
    waves = architecture.select('[aria-label="Start-up order"] tr')
    assert [[a.text for a in wave("a")] for wave in waves] == [["disk", "mail"], ["Database"], ["Cart"], ["web"]]
    assert [row[0] for row in rows(architecture, "Most needed")] == ["mail", "Cart", "Database"]
    assert [row[0] for row in rows(shop["services"], "Services")] == ["Cart", "Database", "disk", "mail", "web"]
    assert [row[0] for row in rows(shop["layers/shop-front"], "Services")] == ["Cart"]
    assert "environments" not in shop.pages
    cart = shop.catalog_json["services"]["cart"]
    assert [cart[key] for key in ("url", "depends_on", "uses", "wave")] == ["services/cart/", ["db"], ["mail"], 3]


def test_an_empty_catalog(project):
    assert sorted(Rendered(project, {}).pages) == ["", "services"]


@pytest.mark.parametrize(("given", "shown"), [("1.3.0", "v1.3.0"), ("v1.3.0", "v1.3.0"), (">=1.2", ">=1.2")])
def test_version(given, shown):
    assert version(given) == shown


def test_lists_of_a_hub_are_bounded(project):
    spokes = {f"s{n:03}": {"depends_on": ["hub"], "uses": ["hub"]} for n in range(160)}
    page = Rendered(project, {"hub": {}} | spokes)["services/hub"]
    for group in page.select(".sc-group-of"):
        assert len(group("a")) == 50
        assert "The first 50 of 160 are shown." in text_of(group)
    assert list(sides(page)[0][1]) == ["At run time", "To start"]
    assert [node.text for node in page.select("svg a")][-2:] == ["s010", "149 more"]


def test_lists_of_a_chain_are_bounded(project):
    chain = {f"s{n}": {"depends_on": [f"s{n - 1}"] if n else []} for n in range(100)}
    page = Rendered(project, chain)["services/s99"]
    indirect = rows(page, "Indirect upstream")
    assert indirect[1] == ["s96", "s98 → s97"]
    assert indirect[-1] == ["s49", "s98 → … → s50"]
    assert "The nearest 49 of 98 are shown." in text_of(page)


def test_configuration(project):
    environments = {
        "dev": {"SAME": "1", "SIZE": "1", "EMPTY": "", "DB_PASSWORD": "hunter2-dev"},
        "prod": {"SAME": "1", "SIZE": "2", "DB_PASSWORD": "hunter2-prod"},
        "lab": False,
    }
    site = Rendered(project, {"a": {"environments": environments}})
    page = site["services/a"]
    expected = [
        ["DB_PASSWORD", "••••••", "••••••", "not deployed"],
        ["EMPTY", "not set", "empty", "not deployed"],
        ["SAME", "1", "1", "not deployed"],
        ["SIZE", "2", "1", "not deployed"],
    ]
    assert rows(page, "Configuration") == expected
    assert [row.th.text for row in page.select(".sc-differs")] == ["DB_PASSWORD", "EMPTY", "SIZE"]
    differing = [row for row in expected if row[0] != "SAME"]
    assert rows(site["environments"], "Differences") == [["a", "", "", "not deployed"], *differing]


def test_an_address_is_a_path_that_can_be_opened_and_stands_for_all_below_it(project):
    paths = ["/api/tap(/|$)(.*)", "/docs", "/docs/v2", "/docs-old"]
    rules = [{"paths": [path], "backends": [{"name": "tap"}]} for path in paths]
    route = {"kind": "Ingress", "name": "tap", "hostnames": ["data.example.com"], "rules": rules}
    page = Rendered(project, {"tap": {"routing": {"backends": ["tap"], "routes": [route]}}})["services/tap"]
    links = {link["href"] for link in page.select('.sc-summary a[href^="https"]')}
    assert links == {f"https://data.example.com/{path}" for path in ("api/tap", "docs", "docs-old")}
