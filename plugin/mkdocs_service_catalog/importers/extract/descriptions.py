"""What a service's labels, annotations, own chart or README say that it is."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

import pyromark

from ..checkout import Checkout
from ..imported import Entry
from ..manifest import readable_in

_KEYS = {
    "owner": ("owner", "owners", "owned-by", "team", "squad", "maintainer", "tenant"),
    "description": ("description",),
    "layer": ("layer", "part-of"),
}
_INNER = frozenset("app base bases overlay overlays chart helm deploy k8s kubernetes manifests".split())
_BOILERPLATE = re.compile(r"(?i)^an? helm chart for kubernetes\W*$|^(?:todo|note|warning|see|run|to|if|install)\b")
_LONGEST = 400


def labelled(field: str, marks: Iterable[Mapping[str, str]]) -> str:
    """A key counts under any prefix, so `a8r.io/owner` and `example.com/team` both name the owner."""
    for of_one in marks:
        for wanted in _KEYS[field]:
            for key, value in sorted(of_one.items()):
                if key.rpartition("/")[2].lower() == wanted and value.strip():
                    return value.strip()
    return ""


def add_descriptions(entries: Mapping[str, Entry], checkout: Checkout) -> None:
    """A folder that holds another service too, or a text that another has too, says nothing of either."""
    paths = {slug: _paths(entry) for slug, entry in entries.items()}
    holders = Counter(folder for own in paths.values() for folder in {f for p in own for f in (p, *p.parents)})
    found = {}
    for slug in (slug for slug, entry in entries.items() if not entry.get("description")):
        folders = (folder for path in paths[slug] for folder in _folders(path, slug) if holders[folder] == 1)
        found[slug] = next(filter(None, (text for folder in folders for text in _texts(folder, checkout))), "")
    counts = Counter(found.values())
    for slug, text in found.items():
        entries[slug].update({"description": text} if text and counts[text] == 1 else {})


def _paths(entry: Entry) -> list[PurePosixPath]:
    chart = entry.get("chart", "")
    paths = (chart if "/" in chart else "", entry.get("source", ""))
    return [PurePosixPath(path) for path in paths if path and "://" not in path]


def _folders(path: PurePosixPath, slug: str) -> Iterator[PurePosixPath]:
    """Itself, and those above it that are still the service's. A README at the top is about the repository."""
    for folder in (path, *path.parents):
        if folder.name or folder == path:
            yield folder
        if folder.name == slug or not ({folder.name, folder.parent.name} & _INNER or folder.suffix):
            return


def _texts(folder: PurePosixPath, checkout: Checkout) -> Iterator[str]:
    for chart in readable_in(checkout.content(f"{folder}/Chart.yaml")):
        yield _fit(chart.text("description"))
    content = checkout.content(f"{folder}/README.md") if folder.name else b""
    yield _fit(_lead(content.decode(json.detect_encoding(content), "replace")))


def _lead(markdown: str) -> str:
    """The first paragraph that is more than badges, if it comes before any section."""
    body = re.sub(r"(?s)\A---\s.*?\n---\s", "", markdown)
    events: Iterator[Any] = pyromark.events(body, options=pyromark.Options.ENABLE_TABLES)
    headings = 0
    for event in events:
        if event == "Rule":
            continue
        block, text = event["Start"], _text_in(events)
        headings += "Heading" in block and not re.match(r"(?i)overview|about|introduction", text)
        if headings > 1 or ("CodeBlock" in block and block["CodeBlock"] != "Indented"):
            break
        if block == "Paragraph" and len(text.split()) > 3:
            return text
    return ""


def _text_in(events: Iterator[Any]) -> str:
    """Up to the end of the element that has just started."""
    parts, open_elements = [], list[Any]()
    for event in events:
        match event:
            case {"End": _} if not open_elements:
                break
            case {"End": _}:
                open_elements.pop()
            case {"Start": element}:
                open_elements.append(element)
            case {"Text": text} if not (open_elements and "Image" in open_elements[-1]):
                parts.append(text)
            case {"Code": code}:
                parts.append(f"`{code}`")
            case "SoftBreak" | "HardBreak" | {"InlineHtml": _}:
                parts.append(" ")
    return "".join(parts)


def _fit(text: str) -> str:
    """One that ends in a colon leads to something else."""
    text = " ".join(text.split())
    text = text if len(text) <= _LONGEST else text[: text.rfind(". ", 0, _LONGEST) + 1]
    return "" if _BOILERPLATE.search(text) or text.endswith(":") else text.replace("](", "] (")
