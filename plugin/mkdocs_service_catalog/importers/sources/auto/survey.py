"""A quick look at a repository's YAML, without parsing it."""

import posixpath
import re
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

from ...checkout import Checkout, is_aside
from ...render.boundary import Boundary, NotInspected, kustomization_in

_STAGE = re.compile(
    r"(?:^|[-_.])(?:(?:non|pre)-?)?(?:dev|development|test|testing|qa|uat|sandbox|integration|stage|staging|stg"
    r"|prod|production|prd|live|perf)\d*(?:[-_.]|$)"
)


def is_stage(name: str) -> bool:
    return bool(_STAGE.search(name.lower()))


def in_order(names: Iterable[str]) -> list[str]:
    """As a change moves through them."""
    late = ("sta?g|uat|pre", "^pro?d|live")
    return sorted(set(names), key=lambda name: ([bool(re.search(word, name)) for word in reversed(late)], name))


def stage_in(path: str) -> str:
    """The environment that a path is named after, if any."""
    parts = re.sub(r"\.ya?ml$", "", path).split("/")
    folders = parts[:-1] if path.endswith((".yaml", ".yml")) else parts
    listed = [after for before, after in pairwise(folders) if before in ("clusters", "envs", "environments")]
    named = [*(part for part in listed if part not in ("base", "common")), *filter(is_stage, reversed(parts))]
    match = _STAGE.search(named[0].lower()) if named and not listed else None
    return named[0][match.start() :].strip("-_.") if match else next(iter(named), "")


def stages_of(entries: Iterable[str]) -> dict[str, list[str]]:
    """An entry that is named after no environment is part of each."""
    entries = list(entries)
    names = in_order(filter(None, map(stage_in, entries))) or ["default"]
    return {name: [entry for entry in entries if stage_in(entry) in ("", name)] for name in names}


class Survey:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout, self.root = checkout, checkout.root

    @cached_property
    def texts(self) -> dict[str, str]:
        # A link that stays inside would count its file twice.
        names = (name for name in self.checkout.files if name.endswith((".yaml", ".yml")))
        contents = ((name, self.checkout.content(name)) for name in names if not (self.root / name).is_symlink())
        return {name: content.decode("utf-8-sig", "replace").replace("\r\n", "\n") for name, content in contents}

    def holding(self, pattern: str) -> list[str]:
        found = re.compile(pattern, re.MULTILINE)
        return [name for name, text in self.texts.items() if found.search(text)]

    def applications(self) -> list[str]:
        """The files that declare one of Argo CD's."""
        names = self.holding(r"""^kind:\s*["']?Application(?:Set)?["']?\s*(?:#.*)?$""")
        return [name for name in names if "argoproj.io/" in self.texts[name] and not name.startswith(".")]

    def main(self, paths: Iterable[str]) -> list[str]:
        """Without tests, examples and the like, unless there is nothing else."""
        paths = [path for path in paths if not path.startswith(".") or path == "."]
        return [path for path in paths if not is_aside(path)] or paths

    def chart_of(self, name: str) -> str:
        """The outermost chart that a file is part of."""
        parts = name.split("/")
        folders = ("/".join(parts[:end]) or "." for end in range(len(parts)))
        return next((folder for folder in folders if self.is_chart(folder)), "")

    def is_chart(self, folder: str) -> bool:
        return posixpath.normpath(f"{folder}/Chart.yaml") in self.texts

    def values_by_stage(self, chart: str) -> dict[str, str]:
        pattern = re.compile(re.escape(f"{chart}/".removeprefix("./")) + r"values[-_./]([\w-]+)\.ya?ml")
        return {m[1]: m[0] for m in map(pattern.fullmatch, self.texts) if m and is_stage(m[1])}

    @cached_property
    def overlays(self) -> dict[str, set[str]]:
        """Each kustomization's folder, with all that it reads."""
        found, boundary = {}, Boundary(self.checkout.edge)
        for folder in sorted({posixpath.dirname(name) or "." for name in self.texts if "kustomization." in name}):
            try:
                if kustomization_in(self.root / folder) and not boundary.is_component(self.root / folder):
                    read = boundary.read_by([self.root / folder]).paths
                    found[folder] = {path.relative_to(self.root).as_posix() for path in read} - {folder}
            except NotInspected:
                found[folder] = set()
        return found

    def units_of(self, name: str) -> list[str]:
        """What one would apply to get a file's objects: its chart, its outermost overlays, or the file."""
        if chart := self.chart_of(name):
            return [chart] if "templates/" in name else []
        users = self.main(folder for folder, read in self.overlays.items() if name in read)
        outermost = [folder for folder in users if not any(folder in self.overlays[other] for other in users)]
        is_unlisted = kustomization_in((self.root / name).parent) is not None
        return outermost or [name] * (not is_unlisted)
