"""The catalog's facts about alerting rules, service level objectives and dashboards."""

from pydantic import Field

from .fields import NO_ITEMS, NO_NAMES, ByName, Code, Many, Text
from .kubernetes import Scoped


class AlertRule(Scoped):
    """An alerting rule, as Prometheus or VictoriaMetrics has it."""

    alert: Text
    """Its name."""
    expr: Code = ""
    """The expression that makes it fire."""
    duration: Text = Field("", alias="for")
    """How long the expression must hold."""
    severity: Text = ""
    """Its label of that name."""
    labels: ByName[str] = NO_NAMES
    """Its other labels."""
    summary: Code = ""
    """As written, with its templates."""
    description: Code = ""
    """As written, with its templates."""
    runbook_url: Text = ""
    """Where its annotations say that the runbook is."""
    dashboard_url: Text = ""
    """Where its annotations say that the dashboard is."""
    file: Text = ""
    """The file that defines it, from the top of the repository."""
    key: Text = ""
    """The path of its key in that file."""


class Objective(Scoped):
    """A service level objective."""

    name: Text
    """Its name."""
    target: Text = ""
    """In per cent."""
    window: Text = ""
    """The time that it is measured over."""
    description: Code = ""
    """What it promises."""
    alerts: Many[Text] = NO_ITEMS
    """The alerts that fire when it is at risk."""
    file: Text = ""
    """The file that defines it, from the top of the repository."""


class Dashboard(Scoped):
    """A Grafana dashboard that Git defines."""

    title: Text
    """As Grafana lists it."""
    file: Text = ""
    """The file that defines it, from the top of the repository."""
