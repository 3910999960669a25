"""Imports each environment of an Argo CD repository."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from ....diagnostics import Diagnostic, InputError, Location, counted, finding, has_errors
from ...imported import Imported, Origin, assign_slugs
from ...render.workshop import Workshop, workshop
from ...request import Request
from ...stitch import stitch
from ..auto.survey import Survey
from ..folders import Folders, Settings, path_in, values_of
from ..misfits import misfit
from ..releases import Installed
from .following import Estate, Unit
from .own import Own
from .services import environment_of, is_service


def import_argocd(request: Request) -> Imported:
    with workshop(request) as tools:
        own = Own(tools.checkout, request.own_sources)
        estates = {name: Estate(_entry(request, name, tools), own, tools) for name in request.entries}
    for name, estate in estates.items():
        if not estate.units:
            raise misfit(request, f"{', '.join(request.entries[name])} holds no Application or ApplicationSet.")
    units = [unit for estate in estates.values() for unit in estate.units.values()]
    # A catalog without a broken file's objects would pass for a whole one.
    if faults := [fault for unit in units for fault in unit.synced.faults]:
        raise InputError(*dict.fromkeys(faults))

    origins = _origins(estates.values(), is_placed=bool(request.namespaces))
    environments = {name: environment_of(here, origins, tools.checkout, estates) for name, here in estates.items()}
    groups = [{o for o in origins.values() if o.kind == kind} for kind in ("Application", "ApplicationSet")]
    slugs = assign_slugs(groups, request.slugs)
    imported = stitch(environments, slugs, request)
    imported.diagnostics += (note for estate in estates.values() for note in estate.notes)
    for unit in (unit for unit in units if unit.synced.installed.problem):
        slug = slugs[origins[unit]]
        # A first import takes the repository as it is. After that, an Application that breaks is news.
        is_news = unit.synced.is_broken and request.slugs and slug not in request.uninspected
        message = f"{slug} was not inspected. {unit.synced.installed.problem}"
        imported.diagnostics.append(finding("broken-folder" if is_news else "not-inspected", unit.location, message))
    imported.diagnostics += dict.fromkeys(tools.notes)
    imported.is_worse = has_errors(imported.diagnostics)
    imported.diagnostics += _unreached(Survey(tools.checkout), units)
    return imported


def _unreached(survey: Survey, units: list[Unit]) -> Iterator[Diagnostic]:
    declaring, names = {unit.declared.file for unit in units}, {unit.manifest.name for unit in units}
    files = [
        name
        for name in survey.applications()
        if not survey.chart_of(name)
        and survey.root / name not in declaring
        and names.isdisjoint(re.findall(r"(?m)^ {1,4}name: *[\"']?([\w.-]+)", survey.texts[name]))
    ]
    if files:
        others = f" and {counted(len(files) - 1, 'other file')}" * (len(files) > 1)
        message = f"No entry leads to the Applications in this{others}. If they are deployed, add them with --env."
        yield finding("unreached-application", Location(survey.root / files[0]), message)


def _entry(request: Request, name: str, tools: Workshop) -> Installed:
    root, entry = tools.checkout.root, Installed()
    settings = Settings(request.namespaces.get(name, "argocd"), request.release, values_of(request, name))
    work = [
        call for path in request.entries[name] for call in Folders(root, tools).work_in(path_in(root, path), settings)
    ]
    for part in [future.result() for future in list(map(tools.pool.submit, work))]:
        if part.diagnostics:
            raise InputError(*part.diagnostics)
        if part.installed.problem and part.path in (path_in(root, path) for path in request.entries[name]):
            message = f"The entry of {name} cannot be read. {part.installed.problem}"
            raise InputError(finding("broken-folder", Location(part.file), message))
        # No page stands for the entry, and any Application may be in what was not read.
        for text in filter(None, [part.installed.problem, *part.installed.caveats]):
            message = f"Applications of {name} may be missing. {text}"
            tools.notes.append(finding("not-inspected", Location(part.file), message))
        entry.add(part.installed)
    return entry


def _origins(estates: Iterable[Estate], *, is_placed: bool) -> dict[Unit, Origin]:
    """A name that no environment has twice is one service. Where its namespace differs, its origin has none."""
    groups: defaultdict[tuple[str, ...], list[Unit]] = defaultdict(list)
    for estate in estates:
        counts = Counter((kind, name) for kind, _, name in estate.units)
        for (kind, namespace, name), unit in estate.units.items():
            groups[kind, name, namespace * (counts[kind, name] > 1)] += [unit] * is_service(unit)
    origins: dict[Unit, Origin] = {}
    for (kind, name, stated), units in groups.items():
        namespaces = {unit.manifest.namespace * (is_placed or not _takes_ours(unit)) for unit in units}
        origins |= dict.fromkeys(units, Origin(kind, stated or namespaces.pop() if len(namespaces) == 1 else "", name))
    return origins


def _takes_ours(unit: Unit) -> bool:
    """Whether its namespace may be only the one that we gave to the entry's chart."""
    file = unit.declared.file
    return not unit.parent and bool(file and file.is_file() and b".Release.Namespace" in file.read_bytes())
