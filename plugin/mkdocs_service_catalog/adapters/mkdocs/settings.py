"""Reads `mkdocs.yml` for commands that build nothing, and so must not need its theme and plugins installed."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException
from mkdocs.utils.yaml import get_yaml_loader, yaml_load

from ...folders import Refusal
from ...model.options import Options
from .config import PLUGIN, PluginConfig, options_of

CONFIG_NAMES = ("mkdocs.yml", "mkdocs.yaml")


def find_config(given: Path | None) -> Path | None:
    return given or next(filter(Path.exists, map(Path, CONFIG_NAMES)), None)


def read_settings(file: Path, *, importing: bool) -> dict[str, Any]:
    """Without `importing`, values that name Python objects are left out."""
    loader = get_yaml_loader(config=MkDocsConfig(config_file_path=str(file)))
    for kind in () if importing else ("name", "object", "object/apply", "object/new", "module"):
        loader.add_multi_constructor(f"tag:yaml.org,2002:python/{kind}:", lambda *_: None)
    try:
        with file.open("rb") as stream:
            settings = yaml_load(stream, loader)
    except MkDocsException as error:
        raise Refusal(error.message) from None
    if not isinstance(settings, dict):
        raise Refusal(f"{file} must be a mapping of settings, such as site_name.")
    return settings


def plugins_in(plugins: Any) -> list[tuple[str, Any]]:
    """MkDocs takes a mapping, or a list of names and mappings."""
    if isinstance(plugins, dict):
        return [(name, options or {}) for name, options in plugins.items()]
    items = plugins if isinstance(plugins, list) else [plugins] if plugins else []
    return [pair for item in items for pair in plugins_in(item if isinstance(item, dict) else {str(item): {}})]


def without_switch(options: dict[str, Any]) -> dict[str, Any]:
    """`enabled` is MkDocs' own switch for any plugin. Whoever runs one of our commands wants the catalog."""
    return {key: value for key, value in options.items() if key != "enabled"}


def catalog_option(given: Path | list[Path] | None) -> dict[str, Any]:
    return {"catalog": list(map(os.path.abspath, given if isinstance(given, list) else [given]))} if given else {}


def read_options(config_file: Path | None, catalog: Path | list[Path] | None) -> Options:
    file = find_config(config_file)
    settings = read_settings(file, importing=False) if file else {}
    given = dict(plugins_in(settings.get("plugins"))).get(PLUGIN, {})
    if not isinstance(given, dict):
        raise Refusal(f"{file}: the options of {PLUGIN} must be a mapping.")
    plugin = PluginConfig()
    plugin.load_dict(without_switch(given) | catalog_option(catalog))
    errors, unknown = plugin.validate()
    if errors or unknown:
        raise Refusal("\n".join(f"{file}: the option {key} of {PLUGIN}: {why}" for key, why in [*errors, *unknown]))
    repo_url, edit_uri = (str(settings.get(key) or "") for key in ("repo_url", "edit_uri"))
    # These commands write nothing, and so keep no cache.
    plugin.cache = False
    options = options_of(plugin, str(file or ""), repo_url, edit_uri)
    return replace(options, docs=file.parent / str(settings.get("docs_dir") or "docs")) if file else options
