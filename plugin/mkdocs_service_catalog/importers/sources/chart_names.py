"""Which chart a file of values is named after."""

import re


def bears_name(file: str, chart: str) -> bool:
    """As `prod/web.yaml`, `web/prod.yaml` and `values-web.yaml` do for the chart in a folder `web`."""
    return bool(re.search(rf"(?:^|[/.]|values[-_]){re.escape(chart)}(?:[/.]|[-_]values)", file))
