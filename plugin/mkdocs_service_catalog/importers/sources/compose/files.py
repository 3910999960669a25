"""The files that Compose reads when none is named."""

from pathlib import Path

from ....diagnostics import InputError, Location, finding
from ...checkout import Checkout
from .env_files import env_file

FILE_NAMES = ("compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml")
_OVERRIDES = [f"{stem}.override.{end}" for stem in ("compose", "docker-compose") for end in ("yml", "yaml")]


def is_shared(file: Path, base: Path, checkout: Checkout) -> bool:
    """What was never added to Git, beside a Compose file that was, is one person's own."""
    is_own = file in checkout.untracked and base not in checkout.untracked
    return file.is_file() and checkout.edge.holds(file) and not is_own


def files_in(folder: Path, checkout: Checkout) -> list[Path]:
    base = next((folder / name for name in FILE_NAMES if is_shared(folder / name, folder / name, checkout)), None)
    settings = env_file(folder / ".env", {}) if is_shared(folder / ".env", base or folder, checkout) else {}
    names = settings.get("COMPOSE_FILE", "").split(settings.get("COMPOSE_PATH_SEPARATOR") or ":")
    listed = [(folder / name).resolve() for name in names if name]
    if missing := [name for name in names if name and "${" not in name and not (folder / name).is_file()]:
        lines = (folder / ".env").read_bytes().splitlines()
        line = max(number for number, text in enumerate(lines, 1) if b"COMPOSE_FILE" in text)
        message = f"COMPOSE_FILE names {missing[0]}, which does not exist."
        raise InputError(finding("unreadable-file", Location(folder / ".env", line), message))
    overrides = [folder / name for name in _OVERRIDES if base and is_shared(folder / name, base, checkout)]
    usual = [base, *overrides[:1]] if base else []
    return [file for file in listed or usual if is_shared(file, base or file, checkout)]
