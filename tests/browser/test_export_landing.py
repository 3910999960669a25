"""A link into an export leads to its runbook under instant navigation, which a new Zensical site has on."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

STYLED = "[...document.querySelectorAll('article link')].every((link) => link.sheet)"


@pytest.mark.parametrize("generator", ["mkdocs", "zensical"])
def test_a_link_leads_to_its_runbook_however_late_the_styles(page, project, serve, generator):
    project.catalog({"a": {}})
    project.insights("a", {"operations": [{"scenario": f"Fault {n}", "steps": ["ls"] * 5} for n in range(20)]})
    project.write("docs/index.md", "# Home\n\n[Runbook](services/a/index.md#fault-10)")
    project.site.mkdir()
    url, theme = serve(project.site), {"name": "material", "font": False, "features": ["navigation.instant"]}
    project.write("mkdocs.yml", {"site_name": "Docs", "site_url": url, "theme": theme})
    assert project.run("export", "docs").status == 0
    subprocess.run([sys.executable, "-m", generator, "build"], check=True, capture_output=True)
    page.goto(url, wait_until="networkidle")
    page.evaluate("window.sameDocument = true")
    held = []
    page.route("**/service-catalog/*.css", lambda route: held.append(route))

    page.locator("article").get_by_role("link", name="Runbook").click()
    heading = page.locator("#fault-10")
    expect(heading).to_be_in_viewport()
    page.route("**/service-catalog/*.css", lambda route: route.continue_())
    for route in held:
        route.continue_()
    page.wait_for_function(STYLED)

    page.wait_for_function(
        "Math.abs(document.getElementById('fault-10').getBoundingClientRect().y - 75) < 75", timeout=5000
    )
    assert held and page.evaluate("window.sameDocument")
    assert page.errors == []
