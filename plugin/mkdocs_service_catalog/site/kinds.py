"""The kinds of page. To add one, write its file and its template, and list it here."""

from collections.abc import Callable, Iterable, Sequence

from ..checks.review import Review
from ..pages import (
    alerts,
    apis,
    architecture,
    custom_types,
    environments,
    home,
    routes,
    runbooks,
    scorecard,
    service,
    services,
    teams,
)
from ..pages.context import Attachment, Page
from ..urls import Layout
from . import catalog_json, llms, oncall, packs

Kind = Callable[[Review, Layout], Iterable[Page | Attachment]]

KINDS: Sequence[Kind] = (
    home.pages,
    # First in the sidebar, as Material makes a section's first page the target of its title.
    services.pages,
    oncall.pages,
    alerts.pages,
    runbooks.pages,
    teams.pages,
    apis.pages,
    architecture.pages,
    environments.pages,
    routes.pages,
    custom_types.pages,
    scorecard.pages,
    service.pages,
    packs.pages,
    catalog_json.pages,
    llms.pages,
)
