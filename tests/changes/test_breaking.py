import pytest

from tests.kubernetes.test_types import CREATES, OPEN, TEXT, record

NUMBER = {"type": "integer"}
RULE = {"x-kubernetes-validations": [{"rule": "self > 1"}]}

BREAKING = {
    "removed.a": (record(a=TEXT), record(), "removed"),
    "retyped": (TEXT, NUMBER, "type string → integer"),
    "required.a": (record(a=TEXT), record(a=TEXT) | {"required": ["a"]}, "now required"),
    "limit": (NUMBER | {"maximum": 10}, NUMBER | {"maximum": 9}, "maximum 10 → 9"),
    "enum": (TEXT | {"enum": ["a", "b"]}, TEXT | {"enum": ["a"]}, "no longer allows b"),
    "pattern": (TEXT, TEXT | {"pattern": "a{2}"}, "pattern none → a{2}"),
    "rule": (NUMBER, NUMBER | RULE, "new rule self > 1"),
    "choice": (record(), record() | {"oneOf": [{"required": ["a"]}]}, "new oneOf constraint"),
    "closed": (record() | OPEN, record(), "no longer x-kubernetes-preserve-unknown-fields"),
    "list[]": ({"items": TEXT}, {"items": NUMBER}, "type string → integer"),
}
HARMLESS = {
    "optional": (record(), record(a=record(b=TEXT) | {"required": ["b"]})),
    "defaulted": (record(), record(a=TEXT | {"default": "x"}) | {"required": ["a"]}),
    "wider": (NUMBER, {"x-kubernetes-int-or-string": True, "anyOf": [NUMBER, TEXT]}),
    "looser": (NUMBER | RULE | {"maximum": 9, "enum": [1]}, NUMBER | {"maximum": 10, "enum": [1, 2]}),
    "described": (TEXT, TEXT | {"description": "New", "minLength": 0}),
    "opened": (record(a=TEXT), record() | OPEN),
    "mapped": (record(a=TEXT), {"type": "object", "additionalProperties": TEXT}),
}


def write(project, schema, **fields):
    crd = {"group": "shop.io", "kind": "Widget", "scope": "Cluster", "schema_file": "w.json"}
    crds = [crd | {"versions": [{"name": "v1"}]} | fields] if schema else []
    provider = {"crds": crds, "environments": {"dev": {}, "prod": {}}}
    project.catalog({"provider": provider, "app": CREATES, "bystander": {}})
    project.write("service-schemas/w.json", {"v1": schema or {}})


def reported(project):
    out = project.run("diff", "HEAD").out
    lines = out.partition("Breaking CRD changes:\n")[2].partition("\n\n")[0].splitlines()
    assert lines[:1] in ([], ["  widgets.shop.io, used by app"])
    return {line.strip() for line in lines[1:]}


def test_schema_changes(project):
    cases = {path.partition(".")[0].rstrip("[]"): case for path, case in (BREAKING | HARMLESS).items()}
    write(project, record(**{name: case[0] for name, case in cases.items()}))
    project.commit()
    write(project, record(**{name: case[1] for name, case in cases.items()}))
    assert reported(project) == {f"{path} in v1: {case[2]}" for path, case in BREAKING.items()}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"versions": [{"name": "v1", "served": False}]}, {"version v1 is no longer served"}),
        ({"versions": [{"name": "v1", "deprecated": True}, {"name": "v2"}]}, set()),
        ({"scope": "Namespaced"}, {"scope: Cluster → Namespaced"}),
        ({"environments": ["dev"]}, {"the CRD is removed from prod"}),
        ({"schema": None}, {"the CRD is removed; if Flux prunes it, every instance goes with it"}),
    ],
)
def test_definition_changes(project, change, expected):
    write(project, record())
    project.commit()
    write(project, **{"schema": record()} | change)
    assert reported(project) == expected
