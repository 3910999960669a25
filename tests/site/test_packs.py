"""A pack holds the runbooks as their pages show them, with anchors and links that work in one file."""

import pytest
from bs4 import BeautifulSoup

from tests.pages.rendering import Rendered
from tests.support import text_of

LOOKS_LIKE_HTML = """echo ' id="a" href="#b" href="c.html" data-source="d"> <span class="sh-n">e</span>'"""
FILE = """\
# Disk is full

## Look

See [below](#mend), [another](slow.md#why) and ![a graph](https://example.com/g.png).

```sh
kubectl -n shop describe pod <pod>
```

## Mend
"""


def packs(project):
    services = {"web": {"owner": "shop"}, "db": {"owner": "data"}}
    symptoms = "See [db](db.md#fix)."
    steps = [LOOKS_LIKE_HTML, "kubectl delete pod <pod> -n shop"]
    insights = {slug: {"operations": [{"scenario": "Fix", "symptoms": symptoms, "steps": steps}]} for slug in services}
    project.write("runbooks/disk.md", FILE)
    project.write("runbooks/slow.md", "# Slow\n\n## Why\n")
    site = Rendered(project, services, insights, runbooks=(project.folder / "runbooks",))
    names = ("incident-pack.html", "incident-pack-shop.html")
    return site, *(BeautifulSoup(site.files[name], "html.parser") for name in names)


def test_a_step_says_the_same_as_on_its_page(project):
    site, pack, _ = packs(project)

    def said(step):
        holes = [span.attrs for span in step.select("code [data-option], code [data-quoting]")]
        return step.get_text(), step["data-risk"], holes

    on_the_page = site["services/web"].select('.sc-step[id^="fix--"]')
    assert on_the_page[0].code.get_text() == LOOKS_LIKE_HTML
    assert [said(pack.find(id=f"services/web/{step['id']}")) for step in on_the_page] == list(map(said, on_the_page))


def test_a_file_keeps_its_own_links_and_stands_below_its_title(project):
    _, pack, _ = packs(project)
    section = pack.find(id="runbooks/disk").parent
    assert [(heading.name, text_of(heading)) for heading in section.select("h2, h3")] == [
        ("h2", "Disk is full Read-only"),
        ("h3", "Look"),
        ("h3", "Mend"),
    ]
    assert {text_of(link): link["href"] for link in section.select("p a")} == {
        "below": "#runbooks/disk/mend",
        "another": "#runbooks/slow/why",
        "Image: a graph": "https://example.com/g.png",
    }
    assert section.find(id="runbooks/disk/mend")


@pytest.mark.parametrize(("pack", "url"), [(1, "#services/db/fix"), (2, "./services/db/#fix")])
def test_a_link_stays_in_the_pack_only_if_that_holds_its_page(project, pack, url):
    section = packs(project)[pack].find(id="services/web").parent
    assert section.find("a", string="db")["href"] == url
