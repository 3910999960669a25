"""The same content as a stock MkDocs project: a Markdown file a service, and each in the sidebar."""

from collections import defaultdict
from pathlib import Path

import networkx as nx
import yaml

from benchmarks.baseline_page import index_page, service_page
from benchmarks.catalog import Catalog
from benchmarks.insights import Writer


def write_baseline(folder: Path, catalog: Catalog, seed: int, writer: Writer) -> None:
    pages = folder / "docs" / "services"
    pages.mkdir(parents=True)
    graph: nx.DiGraph[str] = nx.DiGraph({slug: service["depends_on"] for slug, service in catalog.items()})
    for slug, service in catalog.items():
        page = service_page(service, writer(service, seed), catalog, graph)
        (pages / f"{slug}.md").write_text(page, encoding="utf-8")
    (folder / "docs" / "index.md").write_text(index_page(catalog), encoding="utf-8")
    settings = Path(__file__).with_name("baseline.yml").read_text(encoding="utf-8")
    (folder / "mkdocs.yml").write_text(settings + yaml.safe_dump({"nav": _nav(catalog)}), encoding="utf-8")


def _nav(catalog: Catalog) -> list[object]:
    layers = defaultdict(list)
    for slug, service in catalog.items():
        layers[service["layer"]].append({service["name"]: f"services/{slug}.md"})
    return ["index.md", *({layer: pages} for layer, pages in layers.items())]
