import json

import pytest

from mkdocs_service_catalog.loading.definitions import read_definition
from mkdocs_service_catalog.loading.platform import load
from mkdocs_service_catalog.model.options import Options


def listed(definition):
    return [f"{each.verb} {each.name}".strip() for each in definition.operations]


@pytest.mark.parametrize(
    ("kind", "text", "operations"),
    [
        ("graphql", "type Query {a: ID} type E {b: ID} extend schema {subscription: E}", ["query a", "subscription b"]),
        ("graphql", "schema {query: Top} type Top {a: ID} type Mutation {b: ID}", ["query a"]),
        (
            "grpc",
            'edition = "2024";\nexport message M { reserved a,\n b; }\nservice S { rpc Do(M) returns (M); }',
            ["rpc S.Do"],
        ),
        ("", "openapi: 3.2.0\npaths: {/a: {additionalOperations: {LINK: {}}}}", ["LINK /a"]),
        (
            "",
            "openapi: 3.1.0\npaths:\n  /a/{n}: {get: {}}\n  /b: {$ref: '#/paths/~1a~1%7Bn%7D', put: {}}\n"
            "  /c: {$ref: '#/paths/~1b'}\n  /d: {$ref: '#/nowhere'}\n  /e: {$ref: '#/paths/~1e'}",
            ["GET /a/{n}", "GET /b", "PUT /b", "GET /c", "PUT /c", "/d", "/e"],
        ),
    ],
)
def test_operations(kind, text, operations):
    assert listed(read_definition(text, kind)) == operations


TOP = """\
openapi: 3.0.3
paths:
  /a: {$ref: paths/a.yaml}
  /b: {$ref: "paths/all.yaml#/~1b", delete: {}}
  /ignored: {$ref: ignored.yaml}
  /link: {$ref: link.yaml}
  /loop: {$ref: paths/loop.yaml}
  /other: {$ref: ../settings.yaml}
  /outside: {$ref: ../../far.yaml}
"""


@pytest.mark.parametrize("is_backstage", [False, True])
def test_a_reference_is_followed_inside_the_repository(project, is_backstage):
    project.write("api/top.yaml", TOP)
    project.write("api/paths/a.yaml", "get: {$ref: ../one.yaml}")
    project.write("api/one.yaml", "summary: Finds one.")
    project.write("api/paths/all.yaml", "/b: {$ref: '#/inner'}\ninner: {put: {}}")
    project.write("api/paths/loop.yaml", "$ref: loop.yaml")
    project.write("settings.yaml", "colour: faraway")
    for name in ("api/ignored.yaml", "../far.yaml"):
        project.write(name, "get: {summary: faraway}")
    (project.folder / "api/link.yaml").symlink_to("../../far.yaml")
    project.write(".gitignore", "ignored.yaml")
    catalog = project.folder / "service-catalog.json"
    if is_backstage:
        spec = {"type": "openapi", "definition": {"$text": "/api/top.yaml"}}
        entity = {"apiVersion": "backstage.io/v1alpha1", "kind": "API", "metadata": {"name": "top"}, "spec": spec}
        component = entity | {"kind": "Component", "spec": {"type": "service", "providesApis": ["top"]}}
        project.write("deep/catalog-info.yaml", f"{json.dumps(entity)}\n---\n{json.dumps(component)}")
        project.commit()
        assert project.run("import", "backstage", ".", "-o", catalog).status == 0
    else:
        project.catalog({"web": {}})
        project.write("service-insights/web.yaml", {"apis": ["api/top.yaml"]})
        project.commit()
    definition = load(Options.beside(catalog))[0].apis["top"].definition
    assert listed(definition) == ["GET /a", "PUT /b", "DELETE /b", "/ignored", "/link", "/loop", "/other", "/outside"]
    assert definition.operations[0].summary == "Finds one."
    assert "faraway" not in repr(definition) + catalog.read_text()
    assert is_backstage or definition.text == TOP


@pytest.mark.parametrize(
    ("top", "part", "operations"),
    [
        ("openapi: 3.0.0\npaths: {$ref: part.yaml}", "/a: {get: {}}", ["GET /a"]),
        ("asyncapi: 2.6.0\nchannels: {$ref: part.yaml}", "paid: {publish: {}}", ["publish paid"]),
        (
            "asyncapi: 3.0.0\nchannels: {c: {$ref: 'part.yaml#/c'}}\noperations: {o: {$ref: 'part.yaml#/o'}}",
            "c: {address: paid}\no: {action: send, channel: {$ref: 'top.yaml#/channels/c'}}",
            ["send paid"],
        ),
    ],
)
def test_whole_sections_may_be_elsewhere(project, top, part, operations):
    project.write("top.yaml", top)
    project.write("part.yaml", part)
    project.catalog({"web": {}})
    project.write("service-insights/web.yaml", {"apis": ["top.yaml"]})
    assert listed(load(Options.beside(project.folder / "service-catalog.json"))[0].apis["top"].definition) == operations


@pytest.mark.parametrize(("end", "encoding"), [("\r\n", "utf-8-sig"), ("\r", "utf-8"), ("\n", "utf-16")])
def test_how_a_definition_is_saved_changes_nothing(project, end, encoding):
    text = 'syntax = "proto3";\nservice Till {\n  // Takes money.\n  rpc Pay(M) returns (M);\n}\n'
    project.write("till.proto", text.replace("\n", end).encode(encoding))
    project.catalog({"web": {}})
    project.write("service-insights/web.yaml", {"apis": ["till.proto"]})
    definition = load(Options.beside(project.folder / "service-catalog.json"))[0].apis["till"].definition
    assert [(each.name, each.summary) for each in definition.operations] == [("Till.Pay", "Takes money.")]
