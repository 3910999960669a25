"""Tells whether a new file would reach Flux, Argo CD or Helm, so that nothing of ours is written where it would."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from pathspec import GitIgnoreSpec

from ...diagnostics import Location, counted
from ...folders import Refusal
from ...loading.git import git, repository_root
from ..checkout import Checkout
from ..render.boundary import NotInspected, kustomization_in
from ..request import Request
from .argocd.generators import is_chosen
from .auto.choices import flux_entries
from .auto.survey import ANY, Declaration, Declarations, Survey
from .paths import above, alternatives, folder_of, folders_holding

IGNORE_FILE = ".sourceignore"
DEFAULTS = (
    "*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip "
    ".github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml "
    "codeship-services.yml codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml"
).split()
"""They hold only while there is no pattern at all, in any folder or in the source."""
_YAML = (".yaml", ".yml")
_MANIFEST = re.compile(r"^apiVersion:", re.MULTILINE)
_GLOB = re.compile(r"""\.Files\.Glob\s+(?:"([^"]*)"|\(\s*printf\s+"([^"%]*))?|range\b[^}]*\.Files\s*-?\}""")


class Exclusions:
    """What Flux leaves out when it packs a repository."""

    def __init__(self, ignore_files: Mapping[str, str], of_source: str) -> None:
        """Takes the text of each `.sourceignore` by its path, and the source's `ignore`."""
        rules = [(posixpath.dirname(name), text) for name, text in ignore_files.items()]
        rules = [*sorted(rules), ("", of_source)]
        self.are_defaults = not any(re.search(r"(?m)^(?!#).*\S", text) for _, text in rules)
        rules = [("", "\n".join(DEFAULTS))] if self.are_defaults else rules
        self._rules = [(f"{base}/".lstrip("/"), GitIgnoreSpec.from_lines(text.splitlines())) for base, text in rules]

    def cover(self, name: str) -> bool:
        """The last pattern that matches decides."""
        verdicts = (
            spec.check_file(name.removeprefix(base)).include
            for base, spec in reversed(self._rules)
            if name.startswith(base)
        )
        return next((verdict for verdict in verdicts if verdict is not None), False)


def pattern_for(path: str) -> str:
    """Matches that path alone. A `*` in the file's own name stays a wildcard."""
    folder, name = posixpath.split(path)
    return posixpath.join("/", re.sub(r"[][*?\\]", r"\\\g<0>", folder), re.sub(r"[][?\\]", r"\\\g<0>", name))


@dataclass(frozen=True)
class Objection:
    tool: str
    reason: str


class Reach:
    def __init__(self, root: Path, *, guess: bool = False) -> None:
        """A cluster's first folder is often named only in the cluster. With `guess`, the likely ones count too."""
        self.root, self._guess = root, guess
        self._survey = Survey(Checkout(Request(root)))

    def objections(self, files: Mapping[Path, str | None]) -> dict[Path, Objection]:
        """Takes each file's content, or None where that is not known. A `.sourceignore` among them has its effect."""
        names = {file: file.relative_to(self.root).as_posix() for file in files if file.is_relative_to(self.root)}
        added = {name: files[file] or "" for file, name in names.items() if file.name == IGNORE_FILE}
        exclusions = self._exclusions(added) if names else {}
        found = {}
        for file, name in names.items():
            by_argocd = (*self._by_directory(name, files[file]), *self._by_generator(name))
            if objections := [*by_argocd, *self._by_chart(name), *self._by_flux(name, exclusions)]:
                found[file] = objections[0]
        return found

    def lines_to_exclude(self, files: Iterable[Path], folder: Path) -> list[str]:
        """For the `.sourceignore` of a folder, which keep those files from Flux."""
        lines = [pattern_for(file.relative_to(folder).as_posix()) for file in files if file.is_relative_to(folder)]
        lines = ["# The service catalog, whose files are no manifests.", *lines]
        if any(each.are_defaults for each in self._exclusions({}).values()):
            lines += ["# What Flux leaves out by default, which any pattern here turns off.", *DEFAULTS]
        return lines

    def excludes_only(self, files: Iterable[Path], ignore_file: Path, content: str) -> bool:
        """Whether Flux would get all that it gets today and no more, apart from those files."""
        ours = GitIgnoreSpec.from_lines(pattern_for(file.relative_to(self.root).as_posix()) for file in files)
        before = self._exclusions({})
        after = self._exclusions({ignore_file.relative_to(self.root).as_posix(): content})
        return all(
            ours.match_file(name) and not _MANIFEST.search(self._survey.texts.get(name, ""))
            for ignore in before
            for name in self._survey.checkout.files
            if before[ignore].cover(name) != after[ignore].cover(name)
        )

    @cached_property
    def _declared(self) -> Declarations:
        if not self._guess:
            return Declarations(self._survey, [])
        at_top = [name for name in self._survey.holding(r"^apiVersion:.*\.toolkit\.fluxcd\.io/") if "/" not in name]
        return Declarations(self._survey, ["."] if at_top else flux_entries(self._survey))

    @cached_property
    def _argocd(self) -> list[Declaration]:
        """One Application in a folder is mostly the first, which is applied by hand."""
        names = self._survey.applications() if self._guess else []
        folders = Counter(map(folder_of, names))
        entries = {folder for folder, count in folders.items() if count > 1} - {d.path for d in self._declared.argocd}
        return self._declared.argocd + [Declaration("", entry) for entry in sorted(entries)]

    def _exclusions(self, added: Mapping[str, str]) -> dict[str, Exclusions]:
        """By each `ignore` that a source has."""
        names = (name for name in self._survey.checkout.files if posixpath.basename(name) == IGNORE_FILE)
        texts = {name: self._text(name) for name in names} | dict(added)
        return {
            ignore: Exclusions(texts, ignore)
            for ignore in {each.settings.text("ignore") for each in self._declared.flux}
        }

    def _by_flux(self, name: str, exclusions: Mapping[str, Exclusions]) -> Iterator[Objection]:
        """It takes all YAML below its path, but stops at a folder with a kustomization."""
        for folder in above(name) if name.endswith(_YAML) else ():
            if kustomization_in(self.root / folder):
                return
            for each in self._declared.flux:
                if self._names(each, folder) and not exclusions[each.settings.text("ignore")].cover(name):
                    yield Objection("Flux", f"Flux {_applies(each, folder)}, and stops at YAML that is no manifest")

    def _by_directory(self, name: str, content: str | None) -> Iterator[Objection]:
        # Argo CD passes over other YAML unless it has all three words, but never over JSON.
        is_refused = content is None or all(word in content for word in ("apiVersion:", "kind:", "metadata:"))
        if not (name.endswith(".json") or (name.endswith(_YAML) and is_refused)):
            return
        for folder in above(name):
            below = posixpath.relpath(name, folder)
            for each in (each for each in self._argocd if self._names(each, folder)):
                settings = each.settings.at("directory")
                include, exclude = settings.text("include"), settings.text("exclude")
                has_tool = kustomization_in(self.root / folder) or self._survey.is_chart(folder)
                is_plain = settings.flag("recurse") or include or exclude or not has_tool
                is_within = "/" not in below or settings.flag("recurse") or settings.text("recurse") == ANY
                is_included = not include or ANY in include or _matches(below, include)
                if is_plain and is_within and is_included and not _matches(below, exclude, if_unknown=False):
                    yield Objection("Argo CD", f"Argo CD {_applies(each, folder)}, and would take it for a manifest")

    def _by_generator(self, name: str) -> Iterator[Objection]:
        new = [folder for folder in above(name) if folder not in self._folders and "/." not in f"/{folder}"]
        for each in self._declared.generators:
            folders = [f for f in new if is_chosen(f, each.settings.each("directories"), by_segment=True)]
            if folders or is_chosen(name, each.settings.each("files"), by_segment=False):
                what = f"{folders[0]}/" if folders else "it"
                yield Objection("Argo CD", f"the ApplicationSet in {each.file} would make an Application of {what}")

    def _by_chart(self, name: str) -> Iterator[Objection]:
        for chart in filter(self._survey.is_chart, above(name)):
            below, start = posixpath.relpath(name, chart), f"{chart}/".removeprefix("./")
            if GitIgnoreSpec.from_lines(self._text(f"{start}.helmignore").splitlines()).match_file(below):
                continue
            templates = (each for each in self._survey.checkout.files if each.startswith(f"{start}templates/"))
            # A pattern that is worked out may match anything that starts as it does.
            globs = [m[1] or f"{m[2] or ''}*" for each in templates for m in _GLOB.finditer(self._text(each))]
            if below.startswith(("templates/", "charts/", "crds/")) or any(_matches(below, glob) for glob in globs):
                yield Objection("Helm", f"the chart in {_called(chart)} would read it")

    def _names(self, declaration: Declaration, folder: str) -> bool:
        """A path that is filled in may be any folder of that shape, if it holds manifests."""
        if ANY not in declaration.path:
            return declaration.path == folder
        return folder in self._with_manifests and fnmatchcase(folder, declaration.path.replace(ANY, "*"))

    @cached_property
    def _folders(self) -> set[str]:
        return folders_holding(self._survey.checkout.files)

    @cached_property
    def _with_manifests(self) -> set[str]:
        names = (name for name in self._survey.holding(_MANIFEST.pattern) if not name.startswith("."))
        return folders_holding(names) - {"."}

    def _text(self, name: str) -> str:
        return self._survey.checkout.content(name).decode("utf-8-sig", "replace")


def _matches(name: str, pattern: str, *, if_unknown: bool = True) -> bool:
    try:
        return any(fnmatchcase(name, each) for each in alternatives(pattern))
    except NotInspected:
        return if_unknown


def _applies(declaration: Declaration, folder: str) -> str:
    if not declaration.file:
        return f"seems to start from {_called(folder)}"
    return f"{'may apply' if ANY in declaration.path else 'applies'} {_called(folder)} (see {declaration.file})"


def _called(folder: str) -> str:
    return "the top folder" if folder == "." else f"{folder}/"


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
