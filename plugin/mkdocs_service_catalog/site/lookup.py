"""The data that the lookup and the triage run on."""

import json
import re
from collections.abc import Callable, Container
from typing import Any

from ..prose.html import plain
from .directory import Directory
from .runbooks import RunbookView

Entry = dict[str, Any]

_QUOTED = re.compile(r'`([^`]{3,})`|["“]([^"“”`]{3,})["”]')
_SPAN = re.compile(r"<code>(.*?)</code>", re.DOTALL)
_BLOCK = re.compile(r"<(pre|h\d)\b.*?</\1>", re.DOTALL)
_LONGEST_TEXT, _MOST_QUOTES = 700, 20


def lookup_entry(view: RunbookView) -> Entry:
    runbook = view.runbook
    if runbook.is_file:
        return _of_file(view)
    quoted = (
        " ".join((a or b).split()) for text in (runbook.title, runbook.symptoms) for a, b in _QUOTED.findall(text)
    )
    return {
        "title": runbook.title.replace("`", ""),
        "url": runbook.anchor,
        "risk": runbook.risk or "",
        "generated": runbook.is_generated and not runbook.symptoms,
        "alerts": runbook.alerts,
        "text": plain(f"{view.symptoms} {view.cause}".replace("</li>\n<li>", " · ")),
        "quoted": list(dict.fromkeys(quoted)),
        **({"ofType": True} if runbook.is_generated and runbook.symptoms else {}),
    }


def _of_file(view: RunbookView) -> Entry:
    """A file does not say which part is its symptoms. They are mostly at its start, or quoted."""
    html = " ".join(html for html, _ in view.parts)
    spans = (plain(span) for span in _SPAN.findall(_BLOCK.sub("", html)))
    return {
        "title": view.runbook.title.replace("`", ""),
        "url": "",
        "risk": view.runbook.risk or "",
        "generated": False,
        "alerts": view.runbook.alerts,
        "text": plain(_BLOCK.sub(" ", html))[:_LONGEST_TEXT],
        "quoted": [span for span in dict.fromkeys(spans) if 3 <= len(span) <= 200][:_MOST_QUOTES],
    }


def lookup_data(
    directory: Directory,
    entries_of: Callable[[str], list[Entry]],
    url: Callable[[str, str], str],
    without: Container[str] = (),
) -> dict[str, Any]:
    """`url` leads to an anchor in a folder. `without` are keys that the scripts can read from the page."""

    def runbooks(folder: str) -> list[Entry]:
        kept = (
            {key: value for key, value in entry.items() if key not in without} if without else entry
            for entry in entries_of(folder)
        )
        return [entry | {"url": url(folder, entry["url"])} for entry in kept]

    services = [
        service
        | {
            "url": url(f"services/{service['slug']}", ""),
            "runbooks": [entry for folder in directory.books[service["slug"]] for entry in runbooks(folder)],
        }
        for service in directory.services
    ]
    files = [entries_of(folder)[0] | about | {"url": url(folder, "")} for folder, about in directory.files.items()]
    alerts = [alert | {"url": url(folder, "")} for folder, alert in directory.alerts.items()]
    return {"services": services, "environments": directory.environments, "runbooks": files, "alerts": alerts}


def data_script(data: dict[str, Any]) -> bytes:
    """A script, since a page opened from `file://` may not fetch."""
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return f"window.serviceCatalog = {text};\n".encode()
