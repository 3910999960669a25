"""A service's parameters and facts, with a column for each environment."""

from collections.abc import Callable

from ...documents.running import Cell, Private, Row
from ...kubernetes.running import Value, aspects, images_in, workloads_in
from ...model.catalog import Deployment
from ...model.placing import is_unseen, states
from ...model.platform import Service
from ...model.secrets import MASK
from ..context import LONGEST_LIST, Context


def private_of(context: Context, service: Service, environment: str, value: Value) -> Private | None:
    if MASK not in value.text or not (value.file or value.variant or service.facts.origin):
        return None
    url = context.history.file_url(service, value.file, environment) if value.file else ""
    return Private(value.text == MASK, value.variant, value.file, url)


def configuration_rows(context: Context, service: Service) -> list[Row]:
    environments = context.review.platform.environments
    tables = {name: service.environments.get(name) or Deployment() for name in environments}

    def cell(name: str, parameter: str) -> Cell:
        here = tables[name]
        text = here.values.get(parameter)
        value = Value(text or "", False, here.variants.get(parameter, ""), here.files.get(parameter, ""))
        return Cell(text, here.deployed, private=private_of(context, service, name, value))

    rows = []
    for parameter in sorted({parameter for table in tables.values() for parameter in table.values}):
        cells = [cell(name, parameter) for name in environments]
        distinct = {
            (service.secrets.get((name, parameter), cell.value), tables[name].variants.get(parameter))
            for name, cell in zip(environments, cells, strict=True)
            if cell.deployed
        }
        rows.append(Row(parameter, cells, len(distinct) > 1))
    return rows


def version_row(service: Service, environments: list[str]) -> Row | None:
    """The chart version by environment, where one states its own."""
    row = _stated_row(service, environments, "chart_version")
    versions = {cell.value for cell in row.cells if cell.deployed and cell.inspected}
    return row if versions - {service.facts.chart_version or None} else None


def fact_rows(service: Service, environments: list[str]) -> list[Row]:
    """The facts that differ. Paths are left out, as each environment has its own overlay."""

    def status(name: str) -> Cell:
        return Cell("suspended" if service.facts_in(name).suspended else "active", service.is_deployed(name))

    def seen(label: str, value_in: Callable[[str], str]) -> Row:
        cells = [Cell(value_in(n) or None, service.is_deployed(n), not is_unseen(service, n)) for n in environments]
        return _row(label, cells)

    images = {name: list(map(str, images_in(service, name))) for name in environments}
    everywhere = [set(images[name]) for name in service.deployed_in(environments) if not is_unseen(service, name)]
    common = set.intersection(*everywhere) if everywhere else set()
    rows = [
        _row("Status", list(map(status, environments))),
        seen("Image", lambda name: "\n".join([image for image in images[name] if image not in common][:LONGEST_LIST])),
        seen("Replicas", lambda name: _replicas(service, name)),
        *(_stated_row(service, environments, key) for key in ("namespace", "type", "chart")),
        seen("Waits for", lambda name: ", ".join(sorted(service.facts_in(name).depends_on)[:LONGEST_LIST])),
    ]
    return [*(row for row in rows if row.differs), *filter(None, [version_row(service, environments)])]


def _stated_row(service: Service, environments: list[str], key: str) -> Row:
    def cell(name: str) -> Cell:
        return Cell(getattr(service.facts_in(name), key) or None, service.is_deployed(name), states(service, name, key))

    return _row(key.replace("_", " ").capitalize(), list(map(cell, environments)))


def _row(label: str, cells: list[Cell]) -> Row:
    return Row(label, cells, len({cell.value for cell in cells if cell.deployed and cell.inspected}) > 1, False)


def _replicas(service: Service, environment: str) -> str:
    """Those of the main workload."""
    main = next(iter(workloads_in(service, environment).values()), None)
    texts = {aspect.label: aspect.text for aspect in aspects(main)} if main else {}
    return texts.get("autoscaling") or texts.get("replicas", "")
