"""The options that importers share, and the request that they make."""

import argparse
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..folders import Refusal
from .registry import IMPORTERS
from .request import Request, without_login


def _environment(text: str) -> tuple[str, str]:
    name, _, entry = (part.strip() for part in text.partition("="))
    if not name or not entry:
        raise argparse.ArgumentTypeError(f'"{text}" is not NAME=ENTRY, as in production=clusters/production')
    return name, entry


def _checkout(text: str) -> tuple[str, Path]:
    url, _, folder = (part.strip() for part in text.rpartition("="))
    if not url or not folder:
        example = "https://example.com/acme/charts=../charts"
        raise argparse.ArgumentTypeError(f'"{without_login(text)}" is not URL=DIR, as in {example}')
    return url, Path(os.path.expanduser(folder))


def _pairs(metavar: str, text: str) -> dict[str, Any]:
    return {"action": "extend", "nargs": "+", "type": _environment, "metavar": metavar, "help": text}


_OPTIONS: dict[str, dict[str, Any]] = {
    "--env": _pairs("NAME=PATH", "an environment and where it starts; without any, likely ones are listed"),
    "--values": _pairs("NAME=FILE", "Helm values for an environment; later files win"),
    "--namespace": _pairs("NAME=NAMESPACE", "where an environment's objects go that name none"),
    "--release": {"metavar": "NAME", "help": "a chart's release name (default: the chart's name)"},
    "--source-root": {"metavar": "DIR", "help": "the folder that Flux's paths start from"},
    "--own-source": {"action": "append", "metavar": "NAME", "help": "another source that is this repository"},
    "--branch": {"action": "append", "metavar": "NAME", "help": "a branch or tag that this checkout stands for"},
    "--profile": {"action": "append", "metavar": "NAME", "help": "a Compose profile that is on"},
    "--checkout": {
        "action": "append",
        "type": _checkout,
        "metavar": "URL=DIR",
        "help": "a local clone that stands for another repository",
    },
    "--rules": {"type": Path, "metavar": "FILE", "help": "default: catalog-rules.yaml beside the catalog"},
    "--pull-charts": {"action": "store_true", "help": "download the charts and bases that are not in the repository"},
    "--variable-names-only": {"action": "store_true", "help": "leave out the values of environment variables"},
    "--show-variable": {"action": "append", "metavar": "GLOB", "help": "store the values of these variables too"},
    "--timeout": {"type": float, "metavar": "SECONDS", "help": "for each build (default: 60)"},
}


def add_options(parser: argparse.ArgumentParser, names: Iterable[str]) -> None:
    for name in names:
        parser.add_argument(name, **_OPTIONS[name])
    parser.set_defaults(env=[], values=[], namespace=[], release="", source_root=".", own_source=[], timeout=60)
    parser.set_defaults(pull_charts=False, variable_names_only=False, branch=[], profile=[], show_variable=[])
    parser.set_defaults(checkout=[], rules=None)


def request_of(arguments: argparse.Namespace) -> Request:
    entries = _grouped(arguments.env)
    for name, _ in arguments.values + arguments.namespace if entries else ():
        if name not in entries:
            raise Refusal(f'No --env is called "{name}". The environments are {", ".join(entries)}.')
    return Request(
        arguments.path,
        entries,
        values=_grouped(arguments.values),
        namespaces=dict(arguments.namespace),
        release=arguments.release,
        source_root=arguments.source_root,
        own_sources=arguments.own_source,
        branches=arguments.branch,
        profiles=arguments.profile,
        checkouts=dict(arguments.checkout),
        rules_file=arguments.rules,
        pull_charts=arguments.pull_charts,
        names_only=arguments.variable_names_only,
        shown=arguments.show_variable,
        seconds=arguments.timeout,
    )


def recorded(words: list[str], catalog: Path) -> tuple[str, Request] | None:
    """The importer and the request that a catalog records."""
    if not words or words[0] not in IMPORTERS:
        return None
    parser = argparse.ArgumentParser(add_help=False, exit_on_error=False)
    parser.add_argument("path", nargs="?", default=".", type=catalog.parent.joinpath)
    add_options(parser, IMPORTERS[words[0]].options)
    try:
        arguments, unknown = parser.parse_known_args(words[1:])
    except argparse.ArgumentError as error:
        unknown = [str(error)]
    if unknown or ("--env" in IMPORTERS[words[0]].options and not arguments.env):
        raise Refusal(
            f"The import in {catalog.name} cannot be repeated: {unknown[0] if unknown else 'it has no --env'}"
        )
    if arguments.rules:
        from ..loading.rules_file import refuse_rules_outside

        arguments.rules = Path(os.path.normpath(arguments.path / arguments.rules))
        refuse_rules_outside(arguments.rules, catalog, arguments.path)
    request = request_of(arguments)
    return words[0], _with_clones(request, catalog) if request.checkouts else request


def _with_clones(request: Request, catalog: Path) -> Request:
    from .render.consent import clone_for

    checkouts = {url: Path(os.path.abspath(request.path / folder)) for url, folder in request.checkouts.items()}
    request = replace(request, checkouts=checkouts)
    located = {url: clone_for(catalog, url, at, request.checkout_flag(url)) for url, at in checkouts.items()}
    return replace(request, located=located)


def _grouped(pairs: list[tuple[str, str]]) -> dict[str, list[str]]:
    return {name: [value for other, value in pairs if other == name] for name, _ in pairs}
