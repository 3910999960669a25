import pytest
import yaml
from bs4 import BeautifulSoup
from markdown import markdown

from mkdocs_service_catalog.prose.commonmark import cleaned, description_html, github_html
from mkdocs_service_catalog.prose.converter import Converter, Dialect
from tests.pages.rendering import DIALECT
from tests.support import REFERENCE, ROOT


def texts_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)


@pytest.mark.parametrize("folder", [ROOT / "catalog", pytest.param(REFERENCE, marks=pytest.mark.shared_data)])
def test_prose_reads_as_python_markdown_reads_it(folder):
    files = [yaml.safe_load(file.read_bytes()) for file in (folder / "service-insights").glob("*.yaml")]
    keys = ("intro", "purpose", "purpose_rationale", "access", "features", "dependency_notes")
    texts = {text for text in texts_in([file.get(key) for file in files for key in keys]) if "<" not in text}
    convert = Converter(DIALECT)
    assert len(texts) > 50
    for text in texts:
        assert convert(text) == cleaned(
            markdown(text, extensions=DIALECT.extensions, extension_configs=DIALECT.configs)
        )


@pytest.mark.parametrize(
    ("extension", "text", "selector"),
    [
        ("admonition", "!!! note\n    Mind", ".admonition.note p"),
        ("pymdownx.details", '??? note "More"\n    Text', "details summary"),
        ("pymdownx.tabbed", '=== "One"\n    Text', ".tabbed-set label"),
        ("pymdownx.keys", "Press ++ctrl+c++", "kbd"),
        ("pymdownx.mark", "It ==matters==", "mark"),
        ("attr_list", "A [link](https://example.com){ .big }", "a.big"),
        ("footnotes", "So[^1]\n\n[^1]: Why", ".footnote li"),
        ("tables", "a | b\n--- | ---\n1 | 2", "td"),
        ("wikilinks", "See [[Other]]", "a.wikilink"),
    ],
)
def test_an_extension_acts_only_where_the_site_has_it(extension, text, selector):
    for extensions in ([extension], []):
        html = BeautifulSoup(Converter(Dialect(extensions))(text), "html.parser")
        assert bool(html.select(selector)) == bool(extensions)


@pytest.mark.parametrize("convert", [Converter(DIALECT), github_html, description_html])
@pytest.mark.parametrize("before", ["", "!!! note\n\n"])
def test_text_stays_text(convert, before):
    text = 'Use <pod-name> in <script>x()</script> or <img src=x onerror="x()"> and [a](javascript:x()).'
    html = BeautifulSoup(convert(before + text), "html.parser")
    assert "Use <pod-name> in <script>x()</script>" in html.get_text()
    assert html.select("script, [onerror], [href^=javascript]") == []
