"""The options that importers share, and the request that they make."""

import argparse
import os
from collections.abc import Callable, Iterable
from dataclasses import fields, replace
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


def _pairs(field: str, metavar: str, text: str) -> dict[str, Any]:
    return {"dest": field, "action": "extend", "nargs": "+", "type": _environment, "metavar": metavar, "help": text}


def _repeated(field: str, metavar: str, text: str, read: Callable[[str], Any] = str) -> dict[str, Any]:
    return {"dest": field, "action": "append", "type": read, "metavar": metavar, "help": text}


def _single(field: str, metavar: str, text: str, read: Callable[[str], Any] = str) -> dict[str, Any]:
    return {"dest": field, "type": read, "metavar": metavar, "help": text}


_OPTIONS: dict[str, dict[str, Any]] = {
    "--env": _pairs("entries", "NAME=PATH", "an environment and where it starts; without any, likely ones are listed"),
    "--values": _pairs("values", "NAME=FILE", "Helm values for an environment; later files win"),
    "--namespace": _pairs("namespaces", "NAME=NAMESPACE", "where an environment's objects go that name none"),
    "--release": _single("release", "NAME", "a chart's release name (default: the chart's name)"),
    "--source-root": _single("source_root", "DIR", "the folder that Flux's paths start from"),
    "--own-source": _repeated("own_sources", "NAME", "another source that is this repository"),
    "--branch": _repeated("branches", "NAME", "a branch or tag that this checkout stands for"),
    "--profile": _repeated("profiles", "NAME", "a Compose profile that is on"),
    "--checkout": _repeated("checkouts", "URL=DIR", "a local clone that stands for another repository", _checkout),
    "--rules": _single("rules_file", "FILE", "default: catalog-rules.yaml beside the catalog", Path),
    "--pull-charts": {"action": "store_true", "help": "download the charts and bases that are not in the repository"},
    "--variable-names-only": {
        "dest": "names_only",
        "action": "store_true",
        "help": "leave out the values of environment variables",
    },
    "--show-variable": _repeated("shown", "GLOB", "store the values of these variables too"),
    "--timeout": _single("seconds", "SECONDS", "for each build (default: 60)", float),
}
"""Each sets a field of the request, which has the defaults."""


def add_options(parser: argparse.ArgumentParser, names: Iterable[str]) -> None:
    for name in names:
        parser.add_argument(name, default=argparse.SUPPRESS, **_OPTIONS[name])


def request_of(arguments: argparse.Namespace) -> Request:
    given = {field.name: getattr(arguments, field.name) for field in fields(Request) if field.name in arguments}
    for key, table in (("entries", _grouped), ("values", _grouped), ("namespaces", dict), ("checkouts", dict)):
        given[key] = table(given.get(key, []))
    request = Request(**given)
    for name in (*request.values, *request.namespaces) if request.entries else ():
        if name not in request.entries:
            raise Refusal(f'No --env is called "{name}". The environments are {", ".join(request.entries)}.')
    return request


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
    if unknown or ("--env" in IMPORTERS[words[0]].options and "entries" not in arguments):
        raise Refusal(
            f"The import in {catalog.name} cannot be repeated: {unknown[0] if unknown else 'it has no --env'}"
        )
    if "rules_file" in arguments:
        from ..loading.rules_file import refuse_rules_outside

        arguments.rules_file = Path(os.path.normpath(arguments.path / arguments.rules_file))
        refuse_rules_outside(arguments.rules_file, catalog, arguments.path)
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
