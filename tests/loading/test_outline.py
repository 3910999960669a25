"""However a file is saved, each key has the same line."""

import pytest

from mkdocs_service_catalog.loading.outline import outline_of

PATCHED = "kind: Kustomization\nx: &tag one\ntag: *tag\npatch: |\n  spec:\n    replicas: 3\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("a.yaml", PATCHED, {"kind": 1, "tag": 2, "patch.spec.replicas": 6}),
        ("templates/a.yaml", "kind: Job\n{{ if .Values.on }}\nspec:\n  image: a\n{{ end }}\n", {"spec.image": 4}),
        ("a.env", "A=1\nB=2\n", {"A": 1, "B": 2}),
    ],
)
def test_lines(name, text, lines, end, encoding):
    top = outline_of(name, text.replace("\n", end).encode(encoding))
    assert {key: top.find(key).line for key in lines} == lines
