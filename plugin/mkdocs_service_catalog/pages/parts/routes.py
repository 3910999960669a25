"""What pages say of routes."""

from collections.abc import Iterable, Iterator

from ...checks.subject import Subject
from ...kubernetes.routing.answers import Reconciled, Way


def hosts_of(subject: Subject, slug: str) -> list[str]:
    """The hostnames that a service answers for, in any environment."""
    return sorted({way.hostname for way, _ in subject.routes.served.get(slug, []) if way.hostname})


def slugs_in(ways: Iterable[tuple[Way, list[str]]], kong: Iterable[tuple[Reconciled, list[str]]]) -> Iterator[str]:
    answers: list[Way | Reconciled] = [*(way for way, _ in ways), *(each for each, _ in kong)]
    for answer in answers:
        yield from (answer.slug, *(running.slug for running in answer.control.running))
        yield from (slug for to in answer.destinations for slug in to.slugs) if isinstance(answer, Way) else ()
