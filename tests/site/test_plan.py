"""The recipe for a kind of page, followed in a copy of the package."""

import json
import os
import shutil
import subprocess
import sys

from tests.support import ROOT, text_of

MODULE = '''
"""`charts/`: which services run each chart."""

from collections.abc import Iterator
from functools import partial

from ..checks.review import Review
from ..urls import Layout, folder_names
from .context import Context, Page
from .document import Document


def pages(review: Review, layout: Layout) -> Iterator[Page]:
    names = folder_names(s.facts.chart for s in review.platform.by_name if s.facts.chart)
    folders = {chart: f"charts/{name}" for chart, name in names.items()}
    yield Page("charts", partial(_charts, folders), nav="Charts")
    for chart, folder in folders.items():
        yield Page(folder, partial(_chart, chart, folder), listed_as="Charts")


def _charts(folders: dict[str, str], context: Context) -> Document:
    return context.document("pages/charts.html", "charts", "Charts", folders=folders)


def _chart(chart: str, folder: str, context: Context) -> Document:
    users = [context.refs[s.slug] for s in context.review.platform.by_name if s.facts.chart == chart]
    return context.document("pages/chart.html", folder, chart, users=users, summary=f"The chart {chart}.")
'''
TEMPLATES = {
    "charts.html": """{% extends "base.html" %}{% block content %}
        {% for chart, folder in folders.items() %}<a href="{{ urls.page(folder) }}">{{ chart }}</a>{% endfor %}
        {% endblock %}""",
    "chart.html": """{% extends "base.html" %}{% block content %}
        <ul>{% for user in users %}<li><a href="{{ urls.service(user.slug) }}">{{ user.name }}</a>{% endfor %}</ul>
        {% endblock %}""",
    "chart.md": "# {{ title }}\n\n{% for user in users %}\n- {{ user.name }}\n{% endfor %}\n",
}


def test_a_kind_of_page_is_a_module_and_its_templates(project, tmp_path):
    package = tmp_path / "copy" / "mkdocs_service_catalog"
    shutil.copytree(ROOT / "plugin" / package.name, package)
    for folder in ("templates", "site-config"):
        shutil.copytree(ROOT / folder, package / folder)
    (package / "pages" / "charts.py").write_text(MODULE)
    for name, text in TEMPLATES.items():
        (package / "templates" / "pages" / name).write_text(text)
    project.insights("s0", {"intro": "Runs [Redis](../../charts/redis/index.md)."})

    def build(*users):
        project.catalog({f"s{n}": {"chart": "redis" if n in users else "web"} for n in range(20)})
        command = [sys.executable, "-m", package.name, "build", "--strict"]
        subprocess.run(command, check=True, env=os.environ | {"PYTHONPATH": str(package.parent)})
        return text_of(project.page("charts/redis").ul)

    def read(name):
        return (project.site / name).read_text("utf-8")

    assert build(0) == "s0"
    assert project.page("charts").find("a", string="redis")["href"] == "../charts/redis/"
    assert project.page("services/s0").find("a", string="Redis")["href"].endswith("charts/redis/")
    assert "Generated from service-catalog.json" in text_of(project.page("charts/redis"))
    assert project.page("").find("a", string="Charts")["href"] == "./charts/"
    assert 'href="../charts/" class="md-nav__link"' in read("services/index.html")
    assert "charts/redis/" in [entry["location"] for entry in json.loads(read("search/search_index.json"))["docs"]]
    assert read("charts/redis/index.md").startswith("# redis\n\n- s0\n")
    assert "[redis](charts/redis/index.md): The chart redis." in read("llms.txt")
    # The cache was told nothing of this kind.
    assert build(7) == "s7"
