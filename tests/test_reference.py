"""A real platform's files, built unchanged under --strict."""

import json

import pytest

from mkdocs_service_catalog.prose.html import plain
from tests.pages.rendering import dead_links, rows, section
from tests.support import REFERENCE, read_page, text_of

pytestmark = pytest.mark.shared_data


def slugs(links):
    return sorted(link["href"].split("/")[-2] for link in links)


def test_totals(reference_site):
    catalog = json.loads((reference_site / "catalog.json").read_bytes())
    services = catalog["services"]
    assert len(list(reference_site.glob("services/*/index.html"))) == len(services) == 40
    assert sum(len(service["depends_on"]) for service in services.values()) == 47
    assert len(rows(read_page(reference_site, "architecture"), "Start-up order")) == len(catalog["waves"]) == 8
    assert catalog["_meta"]["catalog_sha"] == "4d088b0b3a67b4c4"
    localstack = text_of(read_page(reference_site, "services/localstack"))
    assert "24 services cannot start without LocalStack, 3 directly." in localstack
    assert "catalog sha 4d088b0b3a67b4c4" in localstack


def test_every_page_shows_what_is_expected(reference_site):
    for slug, expected in json.loads((REFERENCE / "expected.json").read_bytes()).items():
        page = read_page(reference_site, f"services/{slug}")
        found = {"title": page.h1.contents[0].strip()}
        for side in ("upstream", "downstream"):
            part = section(page, side)
            direct = part.select('[aria-label^="To start"] a')
            indirect = part.select(f'[aria-label="Indirect {side}"] td:first-child a')
            found |= {side: slugs(direct), f"all_{side}": slugs(direct + indirect)}
        found["config"] = [
            dict(zip(("parameter", "dev", "prod"), (cell.text for cell in row(["th", "td"])), strict=True))
            for row in page.select(".sc-parameters tbody tr")
        ]
        if "runbooks" in expected:
            expected["runbooks"] = [title.replace("`", "") for title in expected["runbooks"]]
            titles = [plain(str(title)) for title in page.select(".sc-runbook > h3")]
            # Of the older form only the troubles are listed, and we also make runbooks of its routine tasks.
            found["runbooks"] = [title for title in titles if title in expected["runbooks"]]
        assert found == expected, slug


def test_every_link(reference_site):
    assert dead_links(reference_site) == []
