from pathlib import Path

import pytest

from mkdocs_service_catalog.importers.rules import add_links
from mkdocs_service_catalog.loading.rules_file import parse_rules
from mkdocs_service_catalog.model.link_patterns import filled
from mkdocs_service_catalog.model.proposals import Proposals
from tests.importers.repository import thing, workload
from tests.support import text_of

RULES = b"""\
links:
  - {text: Logs, url: "https://logs.example/{cluster}?w={workload}", only: {environment: "prod*"}}
  - {text: Logs, url: "https://{environment}.example/{namespace}"}
  - {text: Deployer, url: "https://cd.example/{deployer_namespace}/{deployer_name}"}
  - {is: code, url: "https://git.example/{image_path}", only: {image: "ghcr.io/acme/*"}}
"""


def linked(**facts):
    entry = {"origin": "Application/argocd/till-app", "namespace": "shop", "environments": {"dev": {}}} | facts
    add_links("till", entry, parse_rules(Path("rules.yaml"), RULES).links, list(entry["environments"]))
    return entry


def running(*images):
    return [{"kind": "Deployment", "name": image.rpartition("/")[2], "containers": [image]} for image in images]


@pytest.mark.parametrize(
    ("pattern", "value", "url"),
    [
        ("https://a.example/{name}", "x/y z#?", "https://a.example/x/y%20z%23%3F"),
        ("https://a.example/?q={name}&b=%20", "x/y&z", "https://a.example/?q=x%2Fy%26z&b=%20"),
        ("https://{name}.example/", "x/@y", "https://x%2F%40y.example/"),
        ('https://a.example/?q={app="{name}"}', "x", "https://a.example/?q=%7Bapp=%22x%22%7D"),
        *(("https://a.example/{name}", unknown, "") for unknown in ("", "a-${ENV}", "a-<cluster>", "••••••", "../b")),
    ],
)
def test_a_value_is_encoded_and_one_that_is_not_known_gives_no_link(pattern, value, url):
    assert filled(pattern, {"name": value}) == url


def test_a_link_is_given_for_each_place_where_it_differs():
    environments = {
        "prod": {"clusters": {"a": {}, "b": {}, "any other cluster": {}}},
        "dev": {},
        "old": {"deployed": False},
    }
    links = linked(environments=environments, workloads=running("acme/till"))["rule_links"]
    assert [(each["url"], each.get("environments")) for each in links] == [
        ("https://logs.example/a?w=till", ["prod on a"]),
        ("https://logs.example/b?w=till", ["prod on b"]),
        ("https://dev.example/shop", ["dev"]),
        ("https://cd.example/argocd/till-app", None),
    ]


def test_a_rule_that_lacks_a_field_does_not_fall_to_that_of_other_environments():
    assert [each["text"] for each in linked(environments={"prod": {}})["rule_links"]] == ["Deployer"]


def test_workloads_that_are_read_from_values_give_the_image_that_they_share_and_no_name():
    parts = [{"name": name, "containers": ["ghcr.io/acme/shop:1"]} for name in ("java", "function")]
    assert linked(workloads=parts)["code_url"] == "https://git.example/acme/shop"
    links = linked(workloads=parts[:1], environments={"prod": {"cluster": "a"}})["rule_links"]
    assert [each["text"] for each in links] == ["Deployer"]


def test_the_code_is_that_of_the_main_image_unless_it_is_known():
    assert linked(workloads=running("redis", "ghcr.io/acme/till"))["code_url"] == "https://git.example/acme/till"
    assert "code_url" not in linked(workloads=running("ghcr.io/acme/a", "ghcr.io/acme/b"))
    assert "code_url" not in linked(workloads=running("ghcr.io/others/till"))
    assert linked(workloads=running("ghcr.io/acme/till"), code_url="https://own.example")["code_url"] == (
        "https://own.example"
    )


def test_the_best_proposal_helps_most_services_and_quotes_no_token():
    proposals = Proposals()
    for service in ("a", "b", "b", "c"):
        proposals.add_rule(service, "hostnames", "charts", {"chart": "web", "host": "keys.x9Fq2LmZ81kTTw0pQz.fqdn"})
    for service in ("a", "b", "b"):
        proposals.add_option(service, "workloads", "--pull-charts")
    proposals.add_rule("a", "images", "charts", {"chart": "web", "image": "*.artifact"})
    assert [each.said("rules.yaml") for each in proposals.best_first()] == [
        "To reveal the workloads of 2 services, import with --pull-charts",
        "To reveal the images of 1 service, add this to rules.yaml and import again:\n"
        "charts:\n  - {chart: web, image: '*.artifact'}",
    ]


def test_links_are_on_the_pages_of_a_service_and_of_its_alert(plain, project):
    group = {"name": "till", "rules": [{"alert": "TillDown", "expr": "up == 0", "labels": {"service": "till"}}]}
    alert = thing("PrometheusRule", "till", "shop", "monitoring.coreos.com/v1", spec={"groups": [group]})
    project.write(
        "catalog-rules.yaml", 'links: [{text: "<Logs>", url: "https://l.example/d/P8E80F9AEF21F6940?n={name}"}]'
    )
    project.insights("till", {"links": {"Wiki": "https://wiki.example"}})
    plain.run({"k8s/all.yaml": [workload("till"), alert]})
    project.build("--catalog", "service-catalog.json")
    for page in (project.page("services/till"), project.page("alerts/TillDown")):
        [link] = page.select('a[href="https://l.example/d/P8E80F9AEF21F6940?n=till"]')
        assert "<Logs>" in text_of(link.find_parent(["tr", "dl", "li", "p", "div"]))
