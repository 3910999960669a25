import pytest

from mkdocs_service_catalog.importers.render.boundary import NotInspected
from mkdocs_service_catalog.importers.render.toolchain import toolchain
from mkdocs_service_catalog.importers.request import Request
from mkdocs_service_catalog.model.fields import Unquoted

DATA = {
    "a": {"b": 'say "x"\n', "list": ["p", "q"], "c-d": "é"},
    "n": Unquoted("7"),
    "v": Unquoted("1.10"),
    "t": Unquoted("yes"),
}
TEXTS = [
    "{{.a.b}}",
    "x{{ .n }}{{ .v }}",
    "{{ .t }}",
    "{{index .a.list 1}}",
    '{{ index .a "c-d" }}',
    "{{ .none }}",
    "{{.n}}}",
]


@pytest.fixture
def templating(need, tmp_path):
    need("helm")
    with toolchain(Request(tmp_path)) as tools:
        yield tools.templating


def test_the_plain_way_agrees_with_helm(templating):
    jobs = [(text, DATA) for text in TEXTS]
    assert (
        templating.fill(jobs)
        == templating.by_helm(jobs)
        == ['say "x"\n', "x71.1", "true", "q", "é", "<no value>", "7}"]
    )


def test_the_importing_users_environment_is_out_of_reach(templating):
    with pytest.raises(NotInspected, match=r'Its template fails.*"env" not defined'):
        templating.fill([('{{ env "HOME" }}', {})])
