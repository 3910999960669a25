"""The Markdown beside each page, and llms.txt."""

import json
import re

import pytest
from markdown_it import MarkdownIt

from tests.pages.rendering import Rendered
from tests.support import read_page

PARSER = MarkdownIt().enable("table")
SCRIPT = "cat <<'EOF' | kubectl apply -f -\n  ```\n\tkind: <kind>\nEOF"
INSIGHTS = {
    "name": "Cart <b> & *Co*",
    "intro": "<pod-name>.<br>See [the database](db.md#operations).\n\n!!! note\n    <details>Mind</details>",
    "access": '=== "Staging"\n    One\n=== "Production"\n    Two',
    "features": [{"feature": "a | b", "detail": "<script>x</script>"}],
    "operations": [
        {"scenario": "Stuck <b>", "alerts": ["CartDown"], "steps": ["# <look>", "kubectl get po", {"run": SCRIPT}]}
    ],
}


def tokens(markdown):
    return [each for token in PARSER.parse(markdown) for each in (token, *(token.children or ()))]


@pytest.fixture
def site(project):
    need = {"name": "db", "evidence": "`DB_HOST` names `db`", "file": "k8s/cart.yaml"}
    services = {"cart": {"needs": [need], "prod": {"A|B": "x|`y`"}}, "db": {"offers": [{"name": "db"}]}}
    return Rendered(project, services, {"cart": INSIGHTS})


def test_it_has_no_html_and_keeps_the_text(site):
    markdown = site.files["services/cart/index.md"]
    assert [token.content for token in tokens(markdown) if token.type.startswith("html")] == []
    html = PARSER.render(markdown)
    assert "<h1>Cart &lt;b&gt; &amp; *Co*</h1>" in html
    assert "<td><code>A|B</code></td>\n<td><code>x|`y`</code></td>" in html
    assert '<a href="../../services/db/index.md#operations">the database</a>' in html
    assert "Found: `DB_HOST` names `db` `k8s/cart.yaml`" in markdown
    assert re.search(r"Staging\W+One\W+Production\W+Two", markdown)
    assert "catalog sha" in markdown.splitlines()[-1]


def test_each_step_is_whole_and_has_its_risk(site):
    markdown = site.files["services/cart/index.md"]
    assert [token.content for token in tokens(markdown) if token.info == "sh"] == ["kubectl get po\n", f"{SCRIPT}\n"]
    assert re.findall(r"\*\*Step (\d)\*\* \(risk: (\w+)\)", markdown) == [("1", "read"), ("2", "change")]


def test_llms_txt_follows_its_specification_and_leads_to_files(example_site):
    text = (example_site / "llms.txt").read_text("utf-8")
    assert re.match(r"# .+\n\n> .+\n", text)
    for section in text.split("\n## ")[1:]:
        for line in section.strip().splitlines()[2:]:
            assert (example_site / re.fullmatch(r"- \[.+?\]\((\S+)\)(?:: .+)?", line)[1]).is_file()
    for slug in json.loads((example_site / "catalog.json").read_bytes())["services"]:
        folder = example_site / "services" / slug
        assert f"(services/{folder.name}/index.md)" in text
        markdown = (folder / "index.md").read_text("utf-8")
        assert not [token for token in tokens(markdown) if token.type.startswith("html")]
        commands = {code.get_text() + "\n" for code in read_page(folder, "").select("[data-risk] code")}
        assert commands <= {token.content for token in tokens(markdown)}


def test_the_users_own_llms_txt_wins(project):
    project.catalog({"cart": {}})
    project.configure()
    project.write("docs/llms.txt", "# Ours")
    project.build("--strict")
    assert (project.site / "llms.txt").read_text() == "# Ours"
    assert "services/cart/index.md" in (project.site / "catalog-llms.txt").read_text()
    assert "docs/llms.txt:1: note moved-aside" in project.run("check").out


def test_a_plain_export_has_the_same_files(project):
    project.catalog({"cart": {}})
    project.build()
    assert project.run("export", "notes", "--plain").status == 0
    for name in ("llms.txt", "services/cart/index.md", "catalog.json"):
        assert (project.folder / "notes" / name).read_bytes() == (project.site / name).read_bytes()


def test_a_variable_that_only_some_containers_have_names_them(project):
    variables = [
        {"containers": ["web/app"], "values": {"MODE": "fast", "ZONE": "north"}},
        {"containers": ["mail/app"], "values": {"MODE": "slow", "ZONE": "north"}},
    ]
    markdown = Rendered(project, {"cart": {"variables": variables}}).files["services/cart/index.md"]
    assert "- `MODE`: `fast`, for `web/app`\n- `MODE`: `slow`, for `mail/app`\n- `ZONE`: `north`\n" in markdown


def test_a_variable_in_the_values_of_an_unrendered_chart_names_its_section(project):
    cart = {
        "workloads": [{"from_values": True, "containers": [{"image": "cart:1"}]}],
        "variables": [{"containers": ["java"], "values": {"ZONE": "north"}}],
    }
    markdown = Rendered(project, {"cart": cart}).files["services/cart/index.md"]
    assert "- `ZONE`: `north`, for `java`\n" in markdown
    assert "\n- image: `cart:1`\n" in markdown
