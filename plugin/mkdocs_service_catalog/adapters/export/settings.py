"""What the pages depend on in the settings of a `mkdocs.yml`."""

from collections.abc import Callable, Mapping
from typing import Any

from markdown import Markdown

from ...folders import Refusal
from ...prose.converter import Dialect
from ...site.plan import Host

_BUILT_IN = ("toc", "tables", "fenced_code")


def host_from(settings: Mapping[str, Any], warn: Callable[[str], None]) -> Host:
    configs: dict[str, Any] = {name: {} for name in _BUILT_IN}
    listed = settings.get("markdown_extensions") or []
    for item in listed if isinstance(listed, list) else [listed]:
        for name, options in (item if isinstance(item, dict) else {str(item): {}}).items():
            given = _without_nulls(options or {})
            try:
                Markdown(extensions=[name], extension_configs={name: given})
            except ImportError:
                warn(f"The Markdown extension {name} is not installed, so prose is converted without it.")
            except Exception as error:  # An extension may raise anything.
                raise Refusal(f"The Markdown extension {name} cannot be loaded: {error}") from None
            else:
                configs[name.removeprefix("markdown.extensions.")] = given
    site_url = str(settings.get("site_url") or "")
    return Host(
        dialect=Dialect(list(configs), configs),
        directory_urls=settings.get("use_directory_urls") is not False,
        site_url=site_url and site_url.rstrip("/") + "/",
        site_name=str(settings.get("site_name") or Host.site_name),
    )


def _without_nulls(value: Any) -> Any:
    """A Python object that could not be imported is read as null, and gives way to the extension's default."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value
