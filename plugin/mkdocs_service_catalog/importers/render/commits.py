"""Reads and fetches commits with git's plumbing alone, which runs no hook or filter and touches no working tree."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ...cache import digest
from ...loading import limits
from ..remotes import address_of, shown
from .boundary import NotInspected
from .memo import KEPT_SECONDS, user_folder
from .processes import ONLINE, Processes

_MOST_FILES = 200_000
_MOST_BYTES = 5 * limits.CATALOG_BYTES
_WHOLE_HASH = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_LINK, _SUBMODULE = "120000", "160000"
# A hook that runs this program has these set for its own repository.
_OF_ANOTHER_REPOSITORY = re.compile(r"GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|\w*OBJECT_DIRECTOR\w+|NAMESPACE)")


def _environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not _OF_ANOTHER_REPOSITORY.fullmatch(name)}


def is_clone(folder: Path) -> bool:
    """Git commits no `.git`, so a pull request cannot bring such a folder, as it could a bare repository."""
    return os.path.lexists(folder / ".git")


def is_bare(folder: Path) -> bool:
    return os.path.isfile(folder / "HEAD") and os.path.isdir(folder / "objects")


class Store:
    """The commits of one repository on this machine."""

    def __init__(self, folder: Path) -> None:
        self._command = ["git", f"--git-dir={folder / '.git' if is_clone(folder) else folder}", "--no-replace-objects"]
        # A partial clone would fetch what it lacks.
        self._environment = _environment() | {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1"}

    def _ask(self, *arguments: str) -> str:
        with suppress(OSError, ValueError):
            result = subprocess.run(
                [*self._command, *arguments], env=self._environment, capture_output=True, stdin=subprocess.DEVNULL
            )
            return os.fsdecode(result.stdout) if result.returncode == 0 else ""
        return ""

    def remotes_at(self, url: str) -> list[str]:
        """The names of those with this address."""
        pairs = (line.partition(" ") for line in self._ask("config", "--get-regexp", r"^remote\..*\.url$").splitlines())
        return [key[len("remote.") : -len(".url")] for key, _, each in pairs if address_of(each) == address_of(url)]

    @cached_property
    def _references(self) -> set[str]:
        return set(self._ask("for-each-ref", "--format=%(refname)").split())

    @property
    def tags(self) -> list[str]:
        return sorted(name.removeprefix("refs/tags/") for name in self._references if name.startswith("refs/tags/"))

    def commit_of(self, url: str, revision: str) -> str:
        """Empty where it lacks that. What the remote has comes before a local branch, as that is what is deployed."""
        heads = [*(f"refs/remotes/{name}/" for name in self.remotes_at(url) or ["origin"]), "refs/heads/"]
        if revision in ("", "HEAD"):
            names = [head + name for head in heads for name in ("HEAD", "main", "master")]
        else:
            branch = revision.removeprefix("refs/heads/")
            names = [f"refs/tags/{revision}", *(head + branch for head in heads), revision]
        name = next((name for name in names if name in self._references), "")
        name = name or (revision if re.fullmatch(r"[0-9a-f]{7,64}", revision) else "")
        name = name or ("HEAD" if revision in ("", "HEAD") else "")
        return self._ask("rev-parse", "-q", "--verify", f"{name}^{{commit}}").strip() if name else ""

    def export(self, commit: str, top: Path) -> list[str]:
        """Writes its files as they are stored, which `git archive` does not. Gives the paths of its submodules."""
        rows = [row.partition("\t") for row in self._ask("ls-tree", "-rlz", commit).split("\0") if row]
        entries = [(*head.split(), name) for head, _, name in rows if _is_plain_path(name)]
        blobs = [(mode, key, size, name) for mode, _, key, size, name in entries if mode != _SUBMODULE]
        if not rows or not all(size.isdecimal() for _, _, size, _ in blobs):
            raise NotInspected("its clone lacks the files of that commit")
        if len(blobs) > _MOST_FILES or sum(int(size) for _, _, size, _ in blobs) > _MOST_BYTES:
            raise NotInspected(f"it passes the limit of {_MOST_FILES:,} files or {limits.megabytes(_MOST_BYTES)}")
        try:
            self._write(blobs, top)
        except (OSError, ValueError):
            raise NotInspected("its files cannot be copied here") from None
        return [name for mode, *_, name in entries if mode == _SUBMODULE]

    def _write(self, blobs: list[tuple[str, str, str, str]], top: Path) -> None:
        links = {}
        with tempfile.TemporaryFile() as keys, tempfile.TemporaryFile() as contents:
            keys.write("".join(f"{key}\n" for _, key, _, _ in blobs).encode())
            keys.seek(0)
            command = [*self._command, "cat-file", "--batch", "--buffer"]
            subprocess.run(command, env=self._environment, stdin=keys, stdout=contents, stderr=subprocess.DEVNULL)
            contents.seek(0)
            for folder in {(top / name).parent for *_, name in blobs}:
                folder.mkdir(parents=True, exist_ok=True)
            for mode, _, _, name in blobs:
                content = contents.read(int(contents.readline().rpartition(b" ")[2]) + 1)[:-1]
                if mode == _LINK:
                    links[top / name] = os.fsdecode(content)
                else:
                    (top / name).write_bytes(content)
        # Last, so that nothing is written through one.
        for link, target in links.items():
            link.symlink_to(target)


def _is_plain_path(name: str) -> bool:
    return not any(part.lower() in ("", ".", "..", ".git") or "\\" in part for part in name.split("/"))


class Fetcher:
    """Brings single commits into the user's cache folder, where each is kept while it is in use."""

    def __init__(self, processes: Processes) -> None:
        self._processes, self._folder = processes, user_folder("commits")
        self._listed: dict[str, dict[str, str]] = {}
        with suppress(OSError):
            for kept in self._folder.iterdir():
                if kept.stat().st_mtime < time.time() - KEPT_SECONDS:
                    shutil.rmtree(kept, ignore_errors=True)

    def _git(self, url: str, *arguments: str) -> str:
        if not shutil.which("git"):
            raise NotInspected(f"{shown(url)} could not be fetched, as git is not on PATH.")
        settings = ("core.hooksPath=/dev/null", "fetch.recurseSubmodules=no", "maintenance.auto=false", "gc.auto=0")
        command = ["git", *(word for each in settings for word in ("-c", each)), *arguments]
        is_sound = not any("\0" in word for word in arguments)
        result = self._processes.run("git", command, _environment() | ONLINE) if is_sound else None
        if not result or result.returncode:
            raise NotInspected(f"{shown(url)} could not be fetched.")
        return result.stdout

    def _references(self, url: str) -> dict[str, str]:
        """Their commits."""
        if url not in self._listed:
            rows = (line.partition("\t") for line in self._git(url, "ls-remote", "--", url).splitlines())
            self._listed[url] = {name.removesuffix("^{}"): key for key, _, name in rows if _WHOLE_HASH.fullmatch(key)}
        return self._listed[url]

    def tags(self, url: str) -> list[str]:
        return [name.removeprefix("refs/tags/") for name in self._references(url) if name.startswith("refs/tags/")]

    def fetch(self, url: str, revision: str) -> tuple[Store, str]:
        """With the commit. One that is named by its hash and is kept takes no request."""
        name = commit = revision
        if not _WHOLE_HASH.fullmatch(revision):
            known = self._references(url)
            names = (revision or "HEAD", f"refs/tags/{revision}", f"refs/heads/{revision}")
            if not (name := next((name for name in names if name in known), "")):
                raise NotInspected(f"{shown(url)} has no branch or tag {revision}.")
            commit = known[name]
        kept = self._folder / digest(address_of(url), commit)[:32]
        try:
            if not kept.is_dir():
                self._folder.mkdir(0o700, parents=True, exist_ok=True)
                with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
                    new = Path(scratch) / "store"
                    self._git(url, "init", "-q", "--bare", "--template=", str(new))
                    self._git(url, f"--git-dir={new}", "fetch", "-q", "--depth=1", "--no-tags", "--", url, name)
                    # It may hold a token.
                    (new / "FETCH_HEAD").unlink(missing_ok=True)
                    if not Store(new).commit_of(url, commit):
                        raise NotInspected(f"{shown(url)} changed while it was fetched.")
                    # Another import may have been quicker.
                    with suppress(OSError):
                        new.rename(kept)
            os.utime(kept)
        except OSError as error:
            raise NotInspected(f"{shown(url)} cannot be kept in the cache folder: {error.strerror}.") from None
        return Store(kept), commit
