"""What an importer is asked to do."""

import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..model.rules import Rules


def _no_rules() -> "Rules":
    # The model takes a while to load, and --help does not need it.
    from ..model.rules import Rules

    return Rules()


def without_login(url: str) -> str:
    """CI puts a token there, or in the query. SSH's user is no secret, and its address needs it."""
    return re.sub(r"(?i)^(https?://)[^/]*@|^(\w+://[^/:]*):[^/]*(?=@)", r"\1\2", url).partition("?")[0]


@dataclass(frozen=True)
class Request:
    path: Path
    entries: dict[str, list[str]] = field(default_factory=dict)
    """By environment, as paths from the repository."""
    values: dict[str, list[str]] = field(default_factory=dict)
    """By environment, files of Helm values."""
    namespaces: dict[str, str] = field(default_factory=dict)
    """By environment, where objects that name none go."""
    release: str = ""
    source_root: str = "."
    own_sources: list[str] = field(default_factory=list)
    branches: list[str] = field(default_factory=list)
    """Those that the working tree stands for, besides the default one."""
    profiles: list[str] = field(default_factory=list)
    checkouts: dict[str, Path] = field(default_factory=dict)
    """By the address of another repository, the clone that stands for it."""
    located: Mapping[str, Path | str] | None = None
    """Where those are recorded and not typed: the folder that may be read for each, or else why there is none."""
    rules_file: Path | None = None
    """The file of rules, where one is named."""
    rules: "Rules" = field(default_factory=_no_rules, repr=False, compare=False)
    """As read from that file, or from the one beside the catalog."""
    pull_charts: bool = False
    names_only: bool = False
    """Leaves out the values of environment variables."""
    shown: list[str] = field(default_factory=list)
    """Patterns for the variables whose values are stored although they are not plainly harmless."""
    seconds: float = 60
    slugs: Mapping[str, str] = field(default_factory=dict)
    """Those that the catalog has already, by origin."""
    formerly: Mapping[str, list[str]] = field(default_factory=dict)
    """By slug, the earlier slugs that the catalog records."""
    uninspected: frozenset[str] = frozenset()
    """The slugs that the catalog already has as not inspected."""
    is_compared: bool = False
    """Also takes fingerprints, for `diff`."""
    clone: Path | None = None
    """Where to ask git, if `path` is a copy of an earlier revision."""
    cache: Path | None = None
    """Where rendered folders are kept."""

    @property
    def flags(self) -> list[str]:
        """What repeats it in any clone."""
        return [
            *(f"--env={name}={self._within(path)}" for name, paths in self.entries.items() for path in paths),
            *(f"--values={name}={self._within(path)}" for name, paths in self.values.items() for path in paths),
            *(f"--namespace={name}={namespace}" for name, namespace in self.namespaces.items()),
            *([f"--release={self.release}"] if self.release else []),
            *([f"--source-root={self._within(self.source_root)}"] if self.source_root != "." else []),
            *(f"--own-source={without_login(name)}" for name in self.own_sources),
            *(f"--branch={name}" for name in self.branches),
            *(f"--profile={name}" for name in self.profiles),
            *(f"--show-variable={pattern}" for pattern in self.shown),
            *map(self.checkout_flag, self.checkouts),
            *([f"--rules={self._within(os.path.abspath(self.rules_file))}"] if self.rules_file else []),
            *(["--pull-charts"] if self.pull_charts else []),
            *(["--variable-names-only"] if self.names_only else []),
        ]

    def checkout_flag(self, url: str) -> str:
        return f"--checkout={without_login(url)}={self._within(os.path.abspath(self.checkouts[url]))}"

    def command(self, importer: str) -> str:
        # A catalog records these from REPO, but a user names them from the working directory.
        typed = {self.checkout_flag(url): f"--checkout={without_login(url)}={at}" for url, at in self.checkouts.items()}
        typed |= {flag: f"--rules={self.rules_file}" for flag in self.flags if flag.startswith("--rules=")}
        words = (word for flag in self.flags for word in typed.get(flag, flag).split("=", 1))
        return shlex.join(["service-catalog", "import", importer, str(self.path), *words])

    def _within(self, path: str) -> str:
        return Path(os.path.relpath(self.path / path, self.path)).as_posix()
