import json

import pytest

from mkdocs_service_catalog.loading.definitions import read_definition
from tests.pages.rendering import Rendered, rows
from tests.support import text_of

OPENAPI = """\
openapi: 3.1.0
paths:
  /orders: {get: {summary: Lists <b>them</b>.}, post: {}, parameters: []}
  /orders/{id}: {$ref: "#/components/pathItems/one"}
components: {pathItems: {one: {delete: {deprecated: true}}}}
"""
BACKSTAGE = """\
{apiVersion: backstage.io/v1alpha1, kind: Component, metadata: {name: orders},
 spec: {owner: a, system: shop, providesApis: [rest], consumesApis: [bank]}}
---
{apiVersion: backstage.io/v1alpha1, kind: Component, metadata: {name: web}, spec: {consumesApis: ["api:default/REST"]}}
---
{apiVersion: backstage.io/v1alpha1, kind: API, metadata: {name: rest}, spec: {definition: {$text: ./rest.yaml}}}
---
{apiVersion: backstage.io/v1alpha1, kind: API, metadata: {name: bank}, spec: {definition: {$text: ./gone.yaml}}}
---
{apiVersion: backstage.io/v1alpha1, kind: System, metadata: {name: shop, description: It sells.}}
---
{apiVersion: backstage.io/v1alpha1, kind: Group, metadata: {name: a}, spec: {profile: {email: a@example.com}}}
"""


@pytest.mark.parametrize(
    ("suffix", "text", "operations"),
    [
        (".yaml", OPENAPI, "GET /orders, POST /orders, DELETE /orders/{id}"),
        (".json", '{\n\t"swagger": "2.0", "paths": {"/a": {"put": {}}, "x-own": {"get": {}}}}', "PUT /a"),
        (".yml", "asyncapi: 2.6.0\nchannels: {a/b: {publish: {}, subscribe: {}}}", "publish a/b, subscribe a/b"),
        (
            ".yaml",
            "asyncapi: 3.0.0\nchannels: {c: {address: a.b}}\n"
            "operations: {o: {action: send, channel: {$ref: '#/channels/c'}}}",
            "send a.b",
        ),
        (".proto", "service Cart {\n// rpc Old(A) returns (B);\nrpc Add(stream A) returns (B) {}\n}", "rpc Cart.Add"),
        (
            ".gql",
            "schema {query: Q} type Q {a: Int} extend type Q {b(x: ID!): Int} type Query {no: Int}",
            "query a, query b",
        ),
    ],
)
def test_operations(suffix, text, operations):
    assert ", ".join(f"{each.verb} {each.name}" for each in read_definition(text, "", suffix).operations) == operations


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("a.yaml", "openapi: 3.0.0\npaths: [}\n", "a.yaml:2"),
        ("a.proto", "service A {\nrpc (\n", "a.proto:2"),
        ("a.graphql", "type Query {\n a: }", "a.graphql:2"),
        ("a.env", "NAME=value", "a.env:1"),
        ("../a.yaml", OPENAPI, "service-insights/web.yaml:2"),
    ],
)
def test_a_definition_that_cannot_be_read_is_a_warning_and_is_not_published(project, name, text, place):
    project.write(name, text)
    project.catalog({"web": {}})
    project.insights("web", {"apis": [f"/{name}" if ".." not in name else f"{name}/../../a.yaml"]})
    project.configure()
    project.build()
    assert f"{place}: warning unread-api" in project.run("check").out
    assert "cannot be read" in text_of(project.page("apis/a"))
    assert [file.name for file in (project.site / "apis/a").iterdir()] == ["index.html"]


@pytest.fixture
def orders(project):
    project.write("orders/openapi.yaml", OPENAPI + "servers: [{url: 'https://bot:Made3UpXq9z@example.com'}]\n")
    project.catalog({"orders": {}, "web": {"owner": "web-team"}})
    project.insights("orders", {"apis": ["orders/openapi.yaml"]})
    project.insights("web", {"consumes_apis": ["orders", "ordres"]})
    project.commit()
    return project


def test_a_file_named_in_insights(orders):
    site = Rendered(orders)
    assert rows(site["apis/orders"], "Operations")[0] == ["GET /orders", "Lists <b>them</b>."]
    assert rows(site["apis/orders"], "Consumers") == [["web", "web-team"]]
    assert rows(site["services/orders"], "Provides") == [["orders", "openapi 3 operations", "web"]]
    download = site.files["apis/orders/definition.yaml"]
    assert download.startswith(OPENAPI) and "Made3UpXq9z" not in download
    assert (
        'unknown-api: web consumes the API "ordres", which nothing defines. Did you mean "orders"?'
        in orders.run("check").out
    )


def test_diff_names_a_removed_operation_and_whom_to_tell(orders):
    orders.write("orders/openapi.yaml", OPENAPI.replace(" post: {},", "").replace("{id}", "{order}"))
    found = json.loads(orders.run("diff", "HEAD", "--format", "json").out)
    assert found["broken_apis"] == {"orders": {"changes": ["operation removed: POST /orders"], "consumers": ["web"]}}
    assert found["owners"] == {"web-team": ["web"]}
    assert "orders, tell web\n    operation removed: POST /orders" in orders.run("diff", "HEAD").out


def test_from_backstage(project):
    project.write("catalog-info.yaml", BACKSTAGE)
    project.write("rest.yaml", OPENAPI)
    result = project.run("import", "backstage", ".")
    assert result.status == 0 and "gone.yaml" in result.err
    site = Rendered(project)
    page = site["services/orders"]
    assert rows(page, "Provides") == [["rest", "openapi 3 operations", "web"]]
    assert rows(page, "Consumes") == [["bank", "", "No provider in the catalog"]]
    assert dict(rows(page, "Overview"))["System"] == "shop"
    assert "It sells. A system of 1 service" in text_of(site["layers/shop"])
    assert "a@example.com" in text_of(site["teams/a"])
    project.write("rest.yaml", OPENAPI.replace("post", "put"))
    assert project.run("import", "backstage", ".", "--check").status == 1


def test_two_files_never_share_a_page(project):
    files = {"openapi.yaml": OPENAPI, "v1/a.proto": "service A { rpc B(C) // x\n returns (D); }"}
    files["asyncapi.yaml"] = "asyncapi: 2.0.0"
    for name, text in files.items():
        project.write(name, text)
    site = Rendered(project, {"a": {}}, {"a": {"apis": list(files)}})
    assert site.catalog_json["services"]["a"]["provides_apis"] == ["a", "a-events", "a-v1-aproto"]
    assert rows(site["apis/a-v1-aproto"], "Operations") == [["rpc A.B", "C → D"]]
    assert "Give it a name" in project.run("check").out


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.graphql", 'type Mutation { login(password: String!, token: String = "Made3UpXq9z"): ID }'),
        ("a.yaml", "openapi: 3.0.0\nx:\n  password:\n    format: password\n    example: Made3UpXq9z\n"),
        ("a.yaml", "openapi: 3.0.0\nx:\n- name: X-API-Key\n  schema:\n    default: Made3UpXq9z\n"),
    ],
)
def test_a_secret_goes_and_the_types_stay(project, name, text):
    project.write(name, text)
    site = Rendered(project, {"web": {}}, {"web": {"apis": [name]}})
    assert site.files[f"apis/a/definition{name[1:]}"] == text.replace("Made3UpXq9z", "••••••")
    assert "cannot be read" not in text_of(site["apis/a"])
