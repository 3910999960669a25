"""What may be written, so that Flux, Argo CD and Helm give what they gave before."""

import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from ....diagnostics import Location, counted
from ....folders import Refusal
from ....loading.git import git, repository_root
from .reach import IGNORE_FILE, Objection, Reach


class Placement:
    """Of the files that `init` has for a folder."""

    def __init__(
        self,
        reach: Reach,
        folder: Path,
        files: Mapping[Path, str | None],
        foreseen: Iterable[Path],
        optional: Collection[Path],
    ) -> None:
        """The `foreseen` are added later by others. An `optional` one is left out where it would do harm."""
        self._reach = reach
        # The content of a file that is there already is its owner's.
        wanted = {file: "" if os.path.lexists(file) else text for file, text in files.items()} | dict.fromkeys(foreseen)
        objections = reach.objections(wanted)
        if shield := self._shield(folder, _by("Flux", objections)):
            objections = reach.objections(wanted | shield)
        new = {file: each for file, each in objections.items() if not os.path.lexists(file)}
        self.obstacles = new if new.keys() - optional else {}
        """If there are any, nothing may be written."""
        # The shield comes first, so that no file is ever there without it.
        self.files: dict[Path, str | None] = {**shield, **{f: text for f, text in files.items() if f not in new}}
        self.steps = [
            f"{_shown(file)} {'was not written' if file in new else 'is in the way'}: {each.reason}.\n"
            + self._remedy({file: each})
            for file, each in objections.items()
        ]
        self.steps += [f"Commit {_shown(file)} with the rest: it keeps these files from Flux." for file in shield]

    @property
    def explanation(self) -> str:
        return f"Nothing was written.\n{_explained(self.obstacles)}\n{self._remedy(self.obstacles)}"

    def _shield(self, folder: Path, files: list[Path]) -> dict[Path, str]:
        """A new `.sourceignore`, if one can leave out these files and change nothing else."""
        for file in (self._reach.root / IGNORE_FILE, folder / IGNORE_FILE) if files else ():
            content = "\n".join(self._reach.lines_to_exclude(files, file.parent)) + "\n"
            # One that Git ignores would never reach Flux.
            is_ignored = git(self._reach.root, "--no-literal-pathspecs", "check-ignore", str(file))
            if not os.path.lexists(file) and not is_ignored and self._reach.excludes_only(files, file, content):
                return {file: content}
        return {}

    def _remedy(self, objections: Mapping[Path, Objection]) -> str:
        files = _by("Flux", objections)
        if len(files) == len(objections):
            root = self._reach.root
            lines = "\n".join(self._reach.lines_to_exclude(files, root))
            where = f"{_shown(root / IGNORE_FILE)}, or to the source's ignore if it has one"
            return f"Add these lines to {where}, and run init again:\n\n{lines}\n"
        place = ".helmignore" if _by("Helm", objections) else "the Application or ApplicationSet"
        return f"You can exclude {'it' if len(objections) == 1 else 'them'} in {place}, and run init again."


def refuse_deployed(folder: Path, names: Iterable[str]) -> None:
    """For an import, with the paths that it writes from the catalog's folder. Files that are there change nothing."""
    folder = folder.resolve()
    new = [folder / name for name in names if not (folder / name).exists()]
    root = new and repository_root(next(each for each in (folder, *folder.parents) if each.is_dir()))
    if root and (objections := Reach(root).objections(dict.fromkeys(new))):
        raise Refusal(
            f"Nothing was written.\n{_explained(objections)}\n"
            "Run service-catalog init, which finds a safe folder, or name one with --output. --force writes it here."
        )


def _by(tool: str, objections: Mapping[Path, Objection]) -> list[Path]:
    return [file for file, each in objections.items() if each.tool == tool]


def _explained(objections: Mapping[Path, Objection]) -> str:
    files: dict[str, list[Path]] = {}
    for file, each in objections.items():
        files.setdefault(each.reason, []).append(file)
    return "\n".join(f"{_listed(each)}: {reason}." for reason, each in files.items())


def _listed(files: list[Path]) -> str:
    more = f" and {counted(len(files) - 8, 'other file')}" if files[8:] else ""
    return ", ".join(map(_shown, files[:8])) + more


def _shown(file: Path) -> str:
    return Location(file).shown
