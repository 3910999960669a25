import pytest

from tests.pages.rendering import Rendered, section


@pytest.mark.parametrize(
    ("link", "href"),
    [
        ("[x](b.md)", "../../services/b/"),
        ("[x](../b/#overview)", "../../services/b/#overview"),
        ("[x](<services/b.md>)", "../../services/b/"),
        ("[x][1]\n\n[1]: <b.md>", "../../services/b/"),
        ("[x](old.md)", "../../services/b/"),
        ("[x](#operations)", "#operations"),
        ("<https://example.com/?a=1&b=2>", "https://example.com/?a=1&b=2"),
    ],
)
def test_links(project, link, href):
    site = Rendered(project, {"a": {}, "b": {}}, {"a": {"access": link}, "b": {"aliases": ["old"]}})
    assert section(site["services/a"], "access").a["href"] == href
    assert site.warnings == []


def test_a_link_to_no_page_is_a_warning(project):
    site = Rendered(project, {"a": {}}, {"a": "owner: us\naccess: See [this](gone.md).\n"})
    assert [(d.code, d.location.line) for d in site.warnings] == [("broken-link", 2)]
    assert "gone.md" in site["services/a"].select_one(".sc-warnings").text


def test_repeated_headings_and_tabs_get_their_own_ids(project):
    text = '# Overview\n\n[Up](#overview)\n\n=== "One"\n\n    1\n\n=== "Two"\n\n    2\n'
    page = Rendered(project, {"a": {}}, {"a": {"purpose": text, "access": text}})["services/a"]
    ids = [element["id"] for element in page.select("[id]")]
    assert len(ids) == len(set(ids))
    assert [heading.name for heading in page.select("[id^=overview]")] == ["h2", "h3", "h3"]
    assert [link["href"] for link in page("a", string="Up")] == ["#overview-2", "#overview-3"]
    sets = page.select(".tabbed-set")
    assert len({tabs.input["name"] for tabs in sets}) == 2
    for tabs in sets:
        assert [label["for"] for label in tabs("label")] == [radio["id"] for radio in tabs("input")]
