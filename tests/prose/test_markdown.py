"""Prose and plain text in Markdown files, read back by another parser than ours."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mkdocs_service_catalog.prose.converter import Converter
from mkdocs_service_catalog.prose.html import Prose
from mkdocs_service_catalog.prose.markdown import MarkdownProse
from mkdocs_service_catalog.prose.plain_text import as_text, code
from mkdocs_service_catalog.urls import Layout, Urls
from tests.pages.rendering import DIALECT

PARSER = MarkdownIt().enable(["table", "strikethrough"])
PROSE = MarkdownProse(
    Prose(Converter(DIALECT), {"db.md": "services/db/"}.get, Urls(Layout("", True, {}), "services/cart"))
)
PIECES = [*"<>[]()`*_#\\&|!~:-=+", " ", "\n", "\n\n", "    ", "```", "~~~", "a", "1.", "<b>", "<!--", "-->", "&amp;"]
PIECES += ["<pod-name>", "[a]: b", "](javascript:x)", "!!! note\n", "<script>", "- ", "> ", "# "]
TYPED = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def tokens(markdown):
    return [each for token in PARSER.parse(markdown) for each in (token, *(token.children or ()))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("*As* it `was`.", "*As* it `was`."),
        ("# One\n\nTwo\n---", "### One\n\n#### Two"),
        ("[It][1]\n\n[1]: db.md", "[It](../../services/db/)"),
        ("[It](javascript:x)", "[It]"),
        ("Use <pod-name>.<!-- why -->", "Use `<pod-name>`."),
        ('!!! note "Mind"\n    This.', "**Note: Mind**\n\nThis."),
        ("1. Run\n\n    ```sh\n    ls\n    ```", "1. Run\n\n```sh\nls\n```"),
        ("Then ->\n- ```\n  ls\n  ```", "Then ->\n\n```\nls\n```"),
        ("<!-- why --># One", "```markdown\n<!-- why --># One\n```"),
        ("```\nopen", "```\nopen\n```"),
    ],
)
def test_prose_is_fitted_into_the_file(text, expected):
    assert PROSE.block(text) == expected


@settings(max_examples=400)
@given(TYPED)
def test_prose_cannot_take_the_file_over(text):
    for markdown in (PROSE.block(text), f"- Label: {PROSE.inline(text)}"):
        found = tokens(f"{markdown}\n\n## Next")
        assert [token.content for token in found if token.type.startswith("html")] == []
        assert [token.tag for token in found if token.type == "heading_open" and token.tag < "h3"] == ["h2"]
        assert found[-2].content == "Next"


@settings(max_examples=400)
@given(TYPED.filter(str.strip))
def test_plain_text_reads_as_it_was_typed(text):
    for markdown in (as_text(text), code(text)):
        opening, inline, _ = PARSER.parse(markdown)
        assert opening.tag == "p"
        assert {token.type for token in inline.children} <= {"text", "code_inline"}
        assert "".join(token.content for token in inline.children).split() == text.split()
