"""Do the commands in runbooks agree with the catalog?"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..cache import cached_map
from ..diagnostics import Diagnostic, Location, Suggester, finding
from ..model.platform import Key, Platform, Service
from ..model.tools import TOOL_NAMESPACES, tool_of
from ..runbooks.command_end import slip_in
from ..runbooks.mentions import Mention, mentions
from ..runbooks.pipelines import is_plain
from ..runbooks.risk import ORDER, risk_of
from ..runbooks.runbook import Runbook, Step
from .subject import Subject

_IN_EVERY_CLUSTER = TOOL_NAMESPACES | {"default", "kube-node-lease", "kube-public", "kube-system"}


@dataclass(frozen=True)
class _Named:
    kind: str
    name: str
    first: tuple[Key, ...]
    count: int


@dataclass(frozen=True)
class _Read:
    """What a holder's commands say. It depends on that one file alone."""

    names: list[_Named]
    hazards: list[Diagnostic]


@dataclass(frozen=True)
class _Holder:
    """A service's insights, or a Markdown file."""

    name: str
    runbooks: list[Runbook]
    at: Callable[..., Location]
    service: Service | None = None

    def finding(self, code: str, path: tuple[Key, ...], key: str, message: str) -> Diagnostic:
        return finding(code, self.at(*path, key), message, *[self.name] * bool(self.service))


def runbook_commands(subject: Subject) -> Iterator[Diagnostic]:
    """One rule for all that needs the commands parsed, which is most of the time that checking takes."""
    keyed = {
        service.insights_digest: _Holder(slug, subject.runbooks[slug], service.known_at, service)
        for slug, service in subject.platform.services.items()
        if subject.runbooks[slug]
    }
    for written in subject.joined.files:
        file = written.file.file
        keyed[written.file.digest] = _Holder(file.name, [written.runbook], partial(_line_of, file))
    results = cached_map(
        _read, keyed, _Read, subject.options.kept("commands"), "Checking runbooks", lambda _, read: read
    )
    known = _known_names(subject.platform)
    suggest = {kind: Suggester(sorted(names)) for kind, names in known.items()}
    for holder, result in zip(keyed.values(), results, strict=True):
        yield from _unknown_names(holder, result.names, known, suggest)
        yield from _other_namespace(holder.service, result.names) if holder.service else ()
        yield from result.hazards


def _line_of(file: Path, line: int, _: str) -> Location:
    return Location(file, line)


def _read(holder: _Holder) -> _Read:
    steps = [step for runbook in holder.runbooks for step in runbook.steps if step.command]
    paths: dict[Mention, list[tuple[Key, ...]]] = {}
    for step in steps:
        for mention in mentions(step.command):
            paths.setdefault(mention, []).append(step.path)
    names = [_Named(mention.kind, mention.name, found[0], len(found)) for mention, found in paths.items()]
    return _Read(names, list(_hazards(holder, steps)))


def _known_names(platform: Platform) -> dict[str, set[str]]:
    known = {"Namespace": set(_IN_EVERY_CLUSTER), "Kustomization": {"flux-system"}, "HelmRelease": set[str]()}
    for service in platform.services.values():
        known["Namespace"].update(_namespaces(service))
        for environment in ("", *service.deployments):
            tool = tool_of(service, environment)
            known["Namespace"].update(check.namespace for check in tool.facts.health_checks)
            for kind, name in (*tool.names(), *((check.kind, check.name) for check in tool.facts.health_checks)):
                known.setdefault(kind, set()).add(name)
    return known


def _namespaces(service: Service) -> list[str]:
    """Where it runs, in any environment."""
    stated = [
        *(here.namespace for here in service.deployments.values()),
        *(w.namespace for w in service.facts.workloads),
    ]
    return list(dict.fromkeys(filter(None, [service.facts.namespace, *stated])))


def _unknown_names(
    holder: _Holder, names: list[_Named], known: dict[str, set[str]], suggest: dict[str, Suggester]
) -> Iterator[Diagnostic]:
    # A catalog with no Application knows nothing of Argo CD's.
    for named in (named for named in names if named.name not in known.get(named.kind, [named.name])):
        hint = suggest[named.kind](named.name) or " Correct the command or the catalog."
        noun = "namespace" if named.kind == "Namespace" else named.kind
        message = f'A command of {holder.name} names the {noun} "{named.name}", which the catalog does not know.{hint}'
        yield holder.finding(f"unknown-{named.kind.lower()}", named.first, "run", message)


def _other_namespace(service: Service, names: list[_Named]) -> Iterator[Diagnostic]:
    slug, own = service.slug, _namespaces(service)
    telling = (n for n in names if n.kind == "Namespace" and (n.name in own or n.name not in _IN_EVERY_CLUSTER))
    namespaces = Counter({named.name: named.count for named in telling})
    for usual, count in namespaces.most_common(1):
        if own and namespaces.keys().isdisjoint(own) and count >= 2 and count > namespaces.total() / 2:
            places = " or ".join(f'"{name}"' for name in own)
            message = (
                f"The catalog puts {slug} in the namespace {places}, but none of its commands use that, and {count} "
                f'use "{usual}". One of the two is wrong.'
            )
            yield finding("namespace-mismatch", service.in_catalog.at("namespace"), message, slug)


def _hazards(holder: _Holder, steps: list[Step]) -> Iterator[Diagnostic]:
    slug = holder.name
    for step in steps:
        # The secrets of a file are reported as it is read.
        if step.is_masked and holder.service:
            message = f"A command of {slug} holds a secret, which is masked. Change it, and write a <placeholder>."
            yield holder.finding("secret-in-value", step.path, "run", message)
        if not is_plain(step.command) and (slip := slip_in(step.command)):
            message = f"A command of {slug} would not run as meant: {slip}"
            yield holder.finding("broken-command", step.path, "run", message)
        # To vouch for a command that we do not know is what `risk` is for.
        computed = risk_of(step.command) if step.stated_risk else "unknown"
        if step.stated_risk and computed != "unknown" and ORDER.index(step.stated_risk) < ORDER.index(computed):
            message = f'A step of {slug} says "risk: {step.stated_risk}", but its command looks like "{computed}".'
            yield holder.finding("understated-risk", step.path, "risk", message)
