"""The plugin beside the plugins, themes and commands that a site already has."""

import json
import re
import subprocess
import sys
from pathlib import Path

import material
import pytest
from bs4 import BeautifulSoup
from mkdocs.commands.build import build as build_site
from mkdocs.config import load_config

from tests.support import snapshot, text_of

COMMANDS = [
    "docker ps --format '{{.Names}}  {% raw %} ${#ALL}'",
    "cat <<'EOF' | kubectl apply -f -\nkind:   Pod\n\nspec:\n    a: \"<b> &amp; c\"\n\tb:  1\nEOF",
]
OTHERS = [
    "search",
    "meta",
    "blog",
    "tags",
    "macros",
    {"git-revision-date-localized": {"enable_creation_date": True}},
    "offline",
    "privacy",
    {"minify": {"minify_html": True}},
]
NO_NETWORK = """
import sys

def refuse(event, _):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        raise RuntimeError("A test must not reach the network.")

sys.addaudithook(refuse)
"""
THEME = {"name": "material", "font": False, "features": ["navigation.footer"]}


def run(*arguments, program="mkdocs", cwd=None):
    result = subprocess.run([sys.executable, "-m", program, *arguments], cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def mkdocs_build():
    """As `mkdocs build --strict`, without the start of a process."""
    config = load_config(strict=True)
    config.plugins.on_startup(command="build", dirty=False)
    try:
        build_site(config)
    finally:
        config.plugins.on_shutdown()


def soup(project, path):
    return BeautifulSoup((project.site / path).read_text("utf-8"), "html.parser")


def sidebar(page):
    """The titles under each top-level entry."""
    items = page.select(".md-nav--primary > ul > li")
    return [[text_of(title) for title in item.select(".md-ellipsis")] for item in items]


def turns(page):
    return [link["href"] for link in page.select("link[rel=prev], link[rel=next]")]


def fill(project, count):
    services = {f"s{n}": {"layer": "Data"} for n in range(count - 1)}
    services["s0"]["name"] = "{{ odd"
    crd = {"group": "shop.example", "kind": "Basket", "plural": "baskets"}
    project.catalog(services | {"cart": {"name": "Cart", "layer": "Shop", "depends_on": ["s0"], "crds": [crd]}})
    runbook = {"scenario": "Carts vanish", "symptoms": "`OOM killed`", "steps": COMMANDS, "alerts": "Gone"}
    project.insights("cart", {"intro": "Set `{{ x }}`, see [this](guide.md).", "operations": [runbook]})
    project.write("docs/guide.md", "---\ntags: [Start]\n---\n# Guide\n\n[Basket](services/cart.md#operations)\n")


def assert_whole(project):
    page = project.page("services/cart")
    assert [code.get_text() for code in page.select("[data-risk] code")][:2] == COMMANDS
    assert "Set {{ x }}, see this." in text_of(page)
    entries = json.loads((project.site / "search/search_index.json").read_text())["docs"]
    [entry] = [e for e in entries if re.fullmatch(r"services/cart/(index.html)?#carts-vanish", e["location"])]
    assert "OOM killed" in entry["text"]


@pytest.mark.parametrize(
    ("nav_plugin", "nav_file", "nav"),
    [
        ("awesome-nav", ".nav.yml", "nav: [guide.md, '*']"),
        ("literate-nav", "SUMMARY.md", "- [Read me](guide.md)\n- *\n"),
    ],
    ids=["awesome-nav", "literate-nav"],
)
def test_beside_other_plugins_in_either_order(project, nav_plugin, nav_file, nav):
    fill(project, 3)
    project.write(f"docs/{nav_file}", nav)
    project.write("docs/.meta.yml", "tags: [All]\nhide: [feedback]")
    project.write("docs/tags.md", "# Tags\n\n<!-- material/tags -->")
    project.write("docs/blog/index.md", "# News")
    for day in (1, 2):
        project.write(f"docs/blog/posts/{day}.md", f"---\ndate: 2024-01-0{day}\n---\n# Day {day}")
    project.write("no_network.py", NO_NETWORK)
    # What privacy would download for Material and for offline.
    cache = ".cache/plugin/privacy/assets/external"
    for url in external_scripts():
        project.write(f"{cache}/{url}", "// cached")
    project.insights("s0", "intro: '![Map](https://pictures.example/map.png)'")
    project.write(f"{cache}/pictures.example/map.png", b"cached")

    def build(plugins, *flags):
        project.configure(plugins=plugins, theme=THEME, hooks=["no_network.py"])
        project.commit()
        run("build", *flags)
        pages = ("guide.html", "blog/index.html", "blog/2024/01/01/day-1.html", "blog/archive/2024.html")
        return sidebar(soup(project, "index.html")), [turns(soup(project, path)) for path in pages]

    theirs, their_turns = build([*OTHERS, nav_plugin, {"service-catalog": {"enabled": False}}])
    assert not (project.site / "services").exists()
    for plugins in (["service-catalog", *OTHERS, nav_plugin], [*OTHERS, nav_plugin, "service-catalog"]):
        (*kept, ours), our_turns = build(plugins, "--strict")
        assert kept == theirs
        assert (ours[0], ours.count("Cart")) == ("Service catalog", 1)
        # Their last page now leads on to our first.
        assert [[url for url in urls if "services/" not in url] for urls in our_turns] == their_turns
        assert_whole(project)
        assert project.page("services/s0").img["src"] == "../../assets/external/pictures.example/map.png"
        assert "Carts vanish" in (project.site / "search/search_index.js").read_text()
        assert soup(project, "guide.html").select(".git-revision-date-localized-plugin")
        assert not soup(project, "services/cart/index.html").select(".git-revision-date-localized-plugin")


def external_scripts():
    bundles = [f.read_text("utf-8") for f in Path(material.__file__).parent.glob("templates/assets/javascripts/*.js")]
    return {"unpkg.com/iframe-worker/shim", *re.findall(r'"https://(unpkg\.com/[^"]+)"', "".join(bundles))}


def test_literate_nav_may_place_our_pages(project):
    fill(project, 2)
    project.write("docs/SUMMARY.md", "- [Basket](services/cart/index.md)\n- *.md\n")
    project.configure(plugins=["literate-nav", "service-catalog"])
    mkdocs_build()
    *theirs, ours = sidebar(soup(project, "index.html"))
    assert theirs[0] == ["Basket"]
    assert "Cart" not in ours


def test_awesome_nav_may_link_to_our_pages(project):
    fill(project, 2)
    project.write("docs/.nav.yml", "nav: [Basket: services/cart/index.md, '*']")
    project.configure(plugins=["awesome-nav", "service-catalog"])
    mkdocs_build()
    assert soup(project, "index.html").select_one(".md-nav--primary li a")["href"] == "services/cart/"


def test_minify_changes_no_element(project):
    def elements(plugins):
        project.configure(plugins=plugins)
        project.build("--strict")
        return [(e.name, e.parent.name, e.attrs) for e in project.page("services/cart").find_all()]

    fill(project, 2)
    assert elements(["service-catalog", {"minify": {"minify_html": True}}]) == elements(["service-catalog"])


LATE_NAV = """from mkdocs.plugins import event_priority
from mkdocs.structure.nav import Link, Navigation
@event_priority(-500)
def on_nav(nav, **_):
    return Navigation([*nav.items, Link('Late', 'late/')], nav.pages)
"""
FEATURES = ["content.action.edit", "navigation.path", "navigation.footer", "navigation.tabs", "toc.integrate"]


@pytest.mark.parametrize(
    ("settings", "hook"),
    [({"site_url": "https://example.com/a/"}, ""), ({"use_directory_urls": False}, LATE_NAV)],
    ids=["plain", "late-nav"],
)
def test_a_large_catalog_has_the_bytes_that_mkdocs_would_give_it(project, settings, hook):
    fill(project, 151)
    project.insights("s77", {"name": "R&D <b>", "intro": "# Own `heading`"})
    options = {"source_url": "https://git.example.com/shop"}
    sites = []
    # A hook that could change a page's context leaves the theming to MkDocs.
    for name, more in (("framed.py", ""), ("themed.py", "def on_page_context(context, **_): pass\n")):
        project.write(name, hook + more)
        project.configure(options, theme={"name": "material", "features": FEATURES}, hooks=[name], **settings)
        mkdocs_build()
        sites.append(snapshot(project.site))
    assert [path for path in sites[0] | sites[1] if sites[0].get(path) != sites[1].get(path)] == []
    assert ("late/" in (project.site / "services/s99/index.html").read_text("utf-8")) == bool(hook)


@pytest.mark.parametrize("theme", ["mkdocs", "readthedocs"])
def test_under_mkdocs_own_themes(project, theme):
    fill(project, 2)
    project.configure(theme=theme)
    project.build("--strict")
    assert_whole(project)


def test_a_theme_without_main_html_may_name_another_template(project):
    fill(project, 40)
    project.write("theme/page.html", "{{ page.content }}")
    project.write("hook.py", "def on_page_content(html, page, **_):\n    page.meta['template'] = 'page.html'\n")
    project.configure(theme={"name": None, "custom_dir": "theme"}, hooks=["hook.py"])
    mkdocs_build()
    assert_whole(project)


def test_a_missing_main_html_is_left_for_mkdocs_to_report(project):
    fill(project, 40)
    project.write("theme/page.html", "{{ page.content }}")
    project.configure(theme={"name": None, "custom_dir": "theme"})
    with pytest.raises(AssertionError, match="Error building page"):
        run("build")


def test_under_properdocs(project):
    fill(project, 40)
    project.configure()
    run("build", "--strict", "-f", "mkdocs.yml", program="properdocs")
    assert_whole(project)
    assert [titles[0] for titles in sidebar(soup(project, "index.html"))] == ["Our docs", "Guide", "Service catalog"]


def test_a_dirty_build_shows_an_edit(project):
    fill(project, 40)
    project.configure()
    project.build()
    project.insights("s0", "intro: Edited since.")
    # In this process, the search plugin would carry the index over to later builds.
    run("build", "--dirty")
    assert "Edited since." in text_of(project.page("services/s0"))
    assert_whole(project)


def test_gh_deploy_from_another_folder(project, tmp_path):
    fill(project, 2)
    project.configure().rename("site.yml")
    project.commit()
    project.git("init", "-q", "--bare", tmp_path / "remote")
    project.git("remote", "add", "origin", tmp_path / "remote")
    project.git("config", "user.name", "Test")
    project.git("config", "user.email", "test@example.com")
    run("gh-deploy", "--strict", "-f", "../site.yml", cwd="docs")
    assert "Carts vanish" in project.git("-C", tmp_path / "remote", "show", "gh-pages:services/cart/index.html")


@pytest.mark.parametrize("enabled", [True, False])
def test_our_own_commands_do_not_mind_enabled(project, enabled):
    fill(project, 2)
    project.configure({"enabled": enabled})
    assert project.run("check").status == 0
    project.build("--strict")
    assert_whole(project)


def test_a_page_outside_the_sidebar_opens_our_section(project):
    fill(project, 151)
    project.configure()
    project.build("--strict")
    for folder in ("services/cart", "crds/baskets.shop.example", "alerts"):
        [active] = soup(project, f"{folder}/index.html").select(".md-nav--primary > ul > .md-nav__item--active")
        assert text_of(active.select_one(".md-ellipsis")) == "Service catalog"
    assert not soup(project, "guide/index.html").select(".md-nav__item--active.md-nav__item--nested")
