"""What people have built on the first release: links into its site, and overrides of its templates."""

import io
import re
import subprocess
import tarfile
from pathlib import Path

import pytest

from mkdocs_service_catalog.checks.review import review
from mkdocs_service_catalog.model.options import Options
from mkdocs_service_catalog.site.building import Site
from mkdocs_service_catalog.site.plan import Host, Plan
from tests.support import ROOT

RELEASE = "f4a3d82"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this clone lacks the commit {RELEASE}")
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


def test_the_example_loses_no_address_or_anchor(example_site):
    """Each line has a file that the release generated for the example, and then its anchors."""
    lost = []
    for path, *anchors in map(str.split, Path(__file__).with_name("addresses.txt").read_text("utf-8").splitlines()):
        present = set(re.findall(r' id="([^"]+)"', (example_site / path).read_text("utf-8")))
        lost += [f"{path}#{anchor}" for anchor in anchors if anchor not in present]
    assert lost == []


def test_each_of_its_templates_serves_as_an_override_and_keeps_its_blocks(released, tmp_path):
    templates, catalog = released / "templates", ROOT / "catalog" / "service-catalog.json"
    names = [file.relative_to(templates) for file in templates.rglob("*.html")]
    for name in names:
        blocks = [
            set(re.findall(r"{% block (\w+)", (t / name).read_text("utf-8"))) for t in (templates, ROOT / "templates")
        ]
        assert blocks[0] <= blocks[1], name
    parts = [name for name in names if name.parent.name]
    for number, chosen in enumerate([names, parts, [name for name in names if name not in parts]]):
        for name in chosen:
            (tmp_path / str(number) / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / str(number) / name).write_bytes((templates / name).read_bytes())
        options = Options(catalog, catalog.with_name("service-insights"), templates=tmp_path / str(number))
        site = Site(Plan(review(options), Host()))
        site.render_all()
        assert "checkout-primary" in site.output("services/checkout").html
        assert b"checkout-primary" in b"".join(site.files["incident-pack.html"]())
