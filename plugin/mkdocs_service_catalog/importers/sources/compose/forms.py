"""A Compose service in its long form, and how two of them merge."""

import posixpath
import shlex
from typing import Any

from ....model.tree import Tree

Settings = dict[str, Any]

_REPLACED = ("command", "entrypoint", "test")


class UnclosedQuote(Exception):
    """Holds the key of the command."""


def long_form(service: Tree, folder: str) -> Settings:
    """Its paths then start from the top of the repository."""
    settings = {key: value for key, value in service.data.items() if value is not None} if service.has() else {}
    for key in {"environment", "labels", "depends_on", "networks"} & settings.keys():
        pairs = (text.partition("=") for text in service.texts(key))
        listed = {name: value if equals else None for name, equals, value in pairs}
        settings[key] = service.get(key) if service.has(key) else listed
    for key in {"command", "entrypoint"} & settings.keys():
        try:
            settings[key] = service.texts(key) or shlex.split(service.text(key))
        except ValueError:
            raise UnclosedQuote(key) from None
    if "env_file" in settings:
        files = service.each("env_file") or [service.at("env_file")]
        settings["env_file"] = [_path(folder, each.text() or each.text("path")) for each in files if each.data]
    if context := service.text("build") or service.text("build", "context"):
        settings["build"] = (service.get("build") if service.has("build") else {}) | {"context": _path(folder, context)}
    if "volumes" in settings:
        settings["volumes"] = dict(_volume(each, folder) for each in service.each("volumes"))
    return settings


def _path(folder: str, path: str) -> str:
    is_relative = not path.startswith(("/", "~", "$")) and "://" not in path
    return posixpath.normpath(posixpath.join(folder, path)) if is_relative else path


def _volume(volume: Tree, folder: str) -> tuple[str, dict[str, str]]:
    """By where it is mounted."""
    parts = volume.text().split(":")
    source, target = parts[:2] if len(parts) > 1 else (volume.text("source"), volume.text("target") or parts[0])
    kind = volume.text("type") or ("bind" if source.startswith((".", "/", "~", "$")) else "volume")
    return target, {"type": kind, "source": _path(folder, source) if kind == "bind" else source}


def combined(base: Any, override: Any, key: str = "") -> Any:
    """Mappings are merged and lists are joined, but a command is replaced."""
    if isinstance(base, dict) and isinstance(override, dict):
        return base | {name: combined(base.get(name), item, name) for name, item in override.items()}
    if isinstance(base, list) and isinstance(override, list) and key not in _REPLACED:
        return base + [item for item in override if item not in base]
    return override


def without(settings: Any, path: tuple[Any, ...]) -> Any:
    if not isinstance(settings, dict) or path[0] not in settings:
        return settings
    rest = {key: value for key, value in settings.items() if key != path[0]}
    return rest if len(path) == 1 else rest | {path[0]: without(settings[path[0]], path[1:])}
