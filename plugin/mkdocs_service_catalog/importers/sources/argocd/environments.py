"""Parts the Applications of one Argo CD among the environments that it serves."""

import re
from collections import Counter
from collections.abc import Iterator

from ...manifest import Manifest
from ...request import Request
from ..stages import denotes, stage_in, usual
from .clusters import Cluster, bears_name
from .source import sources_of


def sharing(request: Request, environment: str) -> list[str]:
    """The environments that are imported from the very same, so that only the Applications tell them apart."""

    def given(name: str) -> object:
        return request.entries[name], request.values.get(name), request.namespaces.get(name)

    return [name for name in request.entries if given(name) == given(environment)]


def environments_for(
    application: Manifest, maker: Manifest, cluster: Cluster | None, among: list[str], request: Request
) -> list[str]:
    """Those that a rule for its cluster names, else its own settings. None, for one that they all share."""
    name, server = (application.spec.text("destination", key) for key in ("name", "server"))
    name = cluster.name if cluster else name
    for rule in request.rules.clusters:
        if rule.environment in among and (rule.name == name or rule.server == server != ""):
            rule.mark_used()
            return [rule.environment]
    for text in _telling(application, maker, cluster):
        words = re.split(r"[^a-z0-9]+", text.lower())
        named = [each for each in among if bears_name(text, each) or any(denotes(word, each) for word in words)]
        # `pre-prod` also holds `prod`.
        if named := [each for each in named if not any(each in other for other in named if other != each)]:
            return named
    return []


def _telling(application: Manifest, maker: Manifest, cluster: Cluster | None) -> Iterator[str]:
    """Where it goes says more than its name, as `dev-portal` may well run in production."""
    to = application.spec.at("destination")
    yield " ".join([to.text("name"), to.text("server"), *([cluster.name, *cluster.labels.values()] if cluster else [])])
    for source in sources_of(application):
        yield " ".join(part for part in source.text("path").split("/") if part == stage_in(part))
    yield from (to.text("namespace"), application.name, maker.name)


def stages_of(applications: list[Manifest]) -> list[str]:
    """The environments that their names differ by, if most of them come in such forms."""
    forms = {(each.name.replace(word, "", 1), word) for each in applications if (word := stage_in(each.name))}
    counts = Counter(stem for stem, _ in forms)
    words = sorted(word for stem, word in forms if counts[stem] > 1)
    found = sorted({usual(word): word for word in words}.values(), key=lambda word: usual(word) != "prod")
    return found if 2 * len(words) >= len(applications) else []
