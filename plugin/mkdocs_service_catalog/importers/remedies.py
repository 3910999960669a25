"""Tells what other repositories hide from an import, and refuses to pass off one that saw next to nothing."""

import re
from collections import Counter
from dataclasses import replace

from ..diagnostics import Location, counted, finding
from ..model.places import deployments_of
from ..model.tree import Tree
from .imported import Imported
from .request import Request

_REMEDY = re.compile(r"(?<=mport with )(?:--checkout \S+=DIR|--own-source \S*[^\s.]|--branch \S*[^\s.])")
_FEWEST_JUDGED = 10
_BLIND_SHARE = 0.9


def with_remedies(imported: Imported, request: Request) -> Imported:
    remedies = Counter[str]()
    services = {slug: Tree(entry) for slug, entry in imported.services.items()}
    for slug, entry in services.items():
        places = [entry, *deployments_of(entry)]
        reasons = [place.text("not_inspected") for place in places]
        caveats = [caveat.text("text") for place in places for caveat in place.each("caveats")]
        for option in set(_REMEDY.findall(" ".join(reasons + caveats))):
            if option.startswith("--checkout"):
                request.rules.proposals.add_option(slug, "workloads", option)
            remedies[option] += 1
    unseen = sum(bool(entry.text("not_inspected")) and not entry.each("workloads") for entry in services.values())
    # Once a catalog has recorded as much, it is what the repository is like, and no news.
    is_news = len(request.uninspected) < _BLIND_SHARE * len(request.slugs) or not request.slugs
    if len(services) >= _FEWEST_JUDGED and unseen >= _BLIND_SHARE * len(services):
        best = min(remedies, key=lambda option: (-remedies[option], option), default="")
        remedy = f"Import with {best}." if best else "The notes on them say why."
        message = f"{unseen:,} of {counted(len(services), 'service')} were not inspected. {remedy}"
        found = finding("not-inspected", Location(request.path), message)
        imported.diagnostics.append(replace(found, severity="error") if is_news else found)
    return imported
