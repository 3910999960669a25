"""Whether a recorded `--pull-charts` or `--checkout` may be followed. A pull request could have put it there."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from ...cache import digest
from ...diagnostics import InputError
from ...loading import limits
from ...loading.catalog_file import is_yaml
from ...loading.edge import real, top_above
from ...loading.git import git, git_bytes
from ...loading.json_document import parse_json
from ...loading.yaml_document import parse_yaml
from ...model.tree import Tree
from ..remotes import address_of, shown
from .commits import Store, is_bare, is_clone

_VARIABLE = "SERVICE_CATALOG_PULL_CHARTS"
_CLONES = "SERVICE_CATALOG_CLONES"
WITHHELD = (
    "Its import has --pull-charts, which the default branch does not have yet, so nothing is downloaded. "
    f"To allow that here, set {_VARIABLE}=true."
)


def remember(catalog: Path, *checkout: str) -> None:
    """That this user has typed the flag for this catalog."""
    with suppress(OSError):
        _mark(catalog).parent.mkdir(parents=True, exist_ok=True)
        _mark(catalog, *checkout).touch()


def may_pull(catalog: Path) -> bool:
    if stated := os.environ.get(_VARIABLE):
        return stated.lower() in ("true", "1", "yes")
    return _mark(catalog).exists() or "--pull-charts" in _merged_import(catalog)


def remember_checkouts(catalog: Path, checkouts: Mapping[str, Path]) -> None:
    """That this user has typed them for this catalog."""
    for url, folder in checkouts.items():
        remember(catalog, address_of(url), str(real(folder)))


def clone_for(catalog: Path, url: str, folder: Path, flag: str) -> Path | str:
    """The folder that a recorded `flag` may read, or else why there is none."""
    if supplied := os.environ.get(_CLONES):
        inside = sorted(Path(supplied).iterdir()) if os.path.isdir(supplied) else []
        clones = (each for each in inside if (is_clone(each) or is_bare(each)) and Store(each).remotes_at(url))
        if found := next(clones, None):
            return found
    start = f"Its import needs a clone of {shown(url)}, but {os.path.relpath(folder)}"
    remedy = f"Clone it there, or into a folder that {_CLONES} names."
    if os.path.isdir(folder) and _mark(catalog, address_of(url), str(real(folder))).exists():
        return folder
    if not is_clone(folder) or not Store(folder).remotes_at(url):
        return f"{start} is no clone with that remote. {remedy}"
    # A runner may keep the clones of other projects, which this one's requests have no right to read.
    top = top_above(catalog.resolve().parent)
    if os.environ.get("CI") and not (top and real(folder).is_relative_to(top)) and flag not in _merged_import(catalog):
        return f"{start} is not read in CI until the default branch records it. Supply it with {_CLONES}."
    return folder


def _mark(catalog: Path, *typed: str) -> Path:
    return user_cache_path("mkdocs-service-catalog") / "may-pull" / digest(str(catalog.resolve()), *typed)


def _merged_import(catalog: Path) -> list[str]:
    folder = catalog.parent
    commits = (git(folder, "rev-parse", "-q", "--verify", f"{name}^{{commit}}") for name in _reviewed(folder))
    commit = next(filter(None, commits), "")
    content = git_bytes(folder, "cat-file", "blob", f"{commit}:./{catalog.name}") if commit else None
    if not content:
        return []
    try:
        data = parse_yaml(catalog, content, limits.CATALOG_BYTES) if is_yaml(catalog) else parse_json(catalog, content)
    except InputError:
        return []
    return Tree(data.data).texts("_meta", "import")


def _reviewed(folder: Path) -> Iterator[str]:
    """Revisions that the change under review is no part of, best first."""
    names = [name for name in (os.environ.get("CI_DEFAULT_BRANCH"), _default_on_github()) if name]
    names = names or ["HEAD", "main", "master"]
    yield from (f"refs/remotes/origin/{name}" for name in names)
    # The checkout of a request has no branches. GitHub's is the request merged into its base.
    if (event := os.environ.get("GITHUB_EVENT_NAME")) in ("pull_request", "merge_group"):
        if event == "merge_group" or git(folder, "rev-parse", "-q", "--verify", "HEAD^2"):
            yield "HEAD^1"
    elif base := os.environ.get("CI_MERGE_REQUEST_DIFF_BASE_SHA"):
        yield os.environ.get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA") or base


def _default_on_github() -> str:
    with suppress(KeyError, OSError, ValueError):
        return Tree(json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())).text("repository", "default_branch")
    return ""
