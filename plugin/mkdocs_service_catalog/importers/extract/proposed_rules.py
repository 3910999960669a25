"""Proposes a rule for each key that looks like a fact which a service lacks. A proposal holds keys, never values."""

import re
from collections.abc import Hashable, Iterator

from ...model.proposals import Proposals
from ...model.secrets import is_made_of_words
from ..found import Applied, Found
from ..manifest import Manifest
from .addresses import words_of
from .conventions import Settings, is_auxiliary, is_in_variables
from .meanings import CHART, Key, is_readable, is_switched_off, sections_in
from .pods import Running, is_read_by_convention
from .scale import is_main

_FULL_IMAGE = re.compile(r"[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:/[\w.-]+)+(?::[\w.-]+|@sha256:\w+)")
_WAY_IN = "edge|expose|exposure|route|routing|dns|public|external|site|web|http|ingress|vanity|canonical|custom|primary"
_HOST = re.compile(rf"(?:(?:{_WAY_IN}|app|service) )*(?:host ?(?:name)?s?|domains?(?: names?)?|fqdns?|dns names?)")
_OWNER = re.compile(r"(?:owning )?(?:owner|team|squad|maintainer)(?: name)?")
_CODE = re.compile(r"(?:(?:source|code|git|github|gitlab|repo|repository) ?)+(?:url)?")
_REVEALS = {"image": "images", "host": "hostnames", "owner": "owners", "code": "code links", "workload": "workloads"}
_ROUTE = re.compile(r"Ingress|Host|\w*Route|VirtualService|HTTPProxy")


def propose(service: Hashable, keys: Iterator[tuple[str, Key]], manifest: Manifest, proposals: Proposals) -> None:
    chart = manifest.text("chart") if manifest.kind == CHART else ""
    subject = {"chart": chart} if manifest.kind == CHART else {"kind": manifest.kind, "group": manifest.group}
    for fact, key in keys:
        is_plain = all(re.fullmatch(r"[\w/.-]+", each) and is_made_of_words(each) for each in key.path)
        if is_plain and all(subject.values()) and is_readable(fact, key):
            rule = subject | {fact: ".".join(key.path)}
            proposals.add_rule(service, _REVEALS[fact], "charts" if chart else "kinds", rule)


def unread_keys(
    found: Found, applied: Applied, settings: Settings, running: Running | None
) -> Iterator[tuple[str, Key]]:
    """Each with the fact that it looks like."""
    manifest = applied.manifest
    if not is_read_by_convention(manifest):
        return
    above = () if manifest.kind == CHART else ("spec",)
    if not running:
        for keys, tree in sections_in(manifest):
            yield from [("workload", Key((*keys, "template"), tree))] if tree.has("template") else []
    has_image = running and any(each.text("image") for each in running.containers)
    has_route = running and any(_ROUTE.fullmatch(each.manifest.kind) for each in found.applied)
    for keys, tree in settings.sections:
        if is_auxiliary(keys) or is_in_variables(keys):
            continue
        for name in tree.data:
            key = Key((*above, *keys, name), tree)
            if not has_image and _FULL_IMAGE.fullmatch(key.text):
                yield "image", key
            elif running and len(keys) <= 2:
                # The words of a section such as `database` say that the key is about something else.
                words = words_of(name if is_main(settings, (keys, tree)) else " ".join((*keys, name)))
                if not has_route and _HOST.fullmatch(words) and not is_switched_off(tree, "ingress"):
                    yield from [] if any(".svc" in host for host in key.hosts) else [("host", key)]
                elif _OWNER.fullmatch(words.removeprefix("global ")) and not found.facts.get("owner"):
                    yield "owner", key
                elif _CODE.fullmatch(words) and manifest.name in key.text and "code_url" not in found.facts:
                    yield "code", key
