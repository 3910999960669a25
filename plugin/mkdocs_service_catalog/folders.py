"""Writes that leave the earlier result whole when they fail."""

import errno
import filecmp
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

_WORK = ".building-"


class Refusal(Exception):
    """A command cannot go on, for a reason that fits one line."""


class Update:
    """The next content of a folder, while it is being made."""

    def __init__(self, target: Path, fresh: Path) -> None:
        self.target, self.fresh = target, fresh
        self.compared: set[str] = set()
        """The files that `write` makes, in this process or in a worker. They need no second comparison."""

    def write(self, name: str, pieces: Sequence[bytes]) -> None:
        """A file that the target has already is only linked to, so nothing may change it in place afterwards."""
        old, new = f"{self.target}/{name}", f"{self.fresh}/{name}"
        if not os.path.isdir(folder := os.path.dirname(new)):
            os.makedirs(folder, exist_ok=True)
        with suppress(OSError):
            if _holds(old, pieces):
                os.link(old, new)
                return
        with open(new, "xb") as created:
            created.writelines(pieces)

    def changes(self, below: str = "") -> tuple[list[str], bool]:
        """The files and whole folders that differ, and whether anything is the same. Hidden ones at the top stay."""
        with os.scandir(f"{self.target}/{below}") as before, os.scandir(f"{self.fresh}/{below}") as after:
            old, new = {entry.name: entry for entry in before}, {entry.name: entry for entry in after}
        changed = [below + name for name in old.keys() ^ new.keys() if below or name in new or name[0] != "."]
        keeps_any = False
        for name in old.keys() & new.keys():
            if old[name].is_dir(follow_symlinks=False) and new[name].is_dir(follow_symlinks=False):
                inside, is_kept = self.changes(f"{below}{name}/")
            else:
                inside, is_kept = [], self._is_same(below + name, old[name], new[name])
            changed += inside if is_kept else [below + name]
            keeps_any |= is_kept
        return changed, keeps_any

    def _is_same(self, name: str, old: os.DirEntry[str], new: os.DirEntry[str]) -> bool:
        if not (old.is_file(follow_symlinks=False) and new.is_file(follow_symlinks=False)):
            return False
        if name in self.compared:
            return os.path.samefile(old, new)
        return os.access(old, os.R_OK) and filecmp.cmp(old, new, shallow=False)


def _holds(path: str, pieces: Sequence[bytes]) -> bool:
    if os.lstat(path).st_size != sum(map(len, pieces)):
        return False
    with open(path, "rb") as file:
        return all(file.read(len(piece)) == piece for piece in pieces)


@contextmanager
def updating(target: Path, *, marks: Sequence[str] = ()) -> Iterator[Update]:
    """If all goes well, the target gets the content of the fresh folder. Files that are the same are not touched.

    The `marks` are files that tell whose the others are. In case of a kill they are never missing, and they change
    after the old files have left and before the new ones come.
    """
    with _work_folder(target) as work:
        update = Update(target, work / "new")
        update.fresh.mkdir()
        with _no_room_in(target):
            yield update
        with _locked(target), ExitStack() as undoing:
            changed = set(update.changes()[0])
            others, move = sorted(changed.difference(marks)), undoing.enter_context(_undoable())
            for number, name in enumerate(others):
                if os.path.lexists(target / name):
                    move(target / name, work / f"old-{number}")
            for mark in (mark for mark in marks if mark in changed and (update.fresh / mark).exists()):
                undoing.enter_context(_holding(target / mark, (update.fresh / mark).read_bytes(), work))
            move = undoing.enter_context(_undoable())
            for name in others:
                if os.path.lexists(update.fresh / name):
                    move(update.fresh / name, target / name)


def change_files(target: Path, changes: Mapping[str, bytes | None], *, meanwhile: bytes | None = None) -> None:
    """Writes files by their path in the target, and removes those given as None. Either all happens or nothing.

    Only a kill can stop it part way. Each file is then whole or missing, and the last is not yet changed.
    Given `meanwhile`, the last holds that instead, which can tell the next run what was under way.
    """
    with _work_folder(target) as work, ExitStack() as made:
        # A full disk shows here, before anything has moved.
        for number, (name, content) in enumerate(changes.items()):
            if content is not None:
                with _no_room_in(target):
                    (work / f"new-{number}").write_bytes(content)
                if (target / name).is_file():
                    shutil.copymode(target / name, work / f"new-{number}")
        with _locked(target), ExitStack() as held:
            if meanwhile is not None:
                held.enter_context(_holding(target / list(changes)[-1], meanwhile, work))
            move = held.enter_context(_undoable())
            for number, (name, content) in enumerate(changes.items()):
                file = target / name
                if file.is_file() and content is not None and number == len(changes) - 1:
                    # The last step needs no way back, so its file is never missing, even for a moment.
                    (work / f"new-{number}").replace(file)
                    break
                if file.exists():
                    move(file, work / f"old-{number}")
                if content is None:
                    _remove_if_empty([target / folder for folder in Path(name).parents[:-1]])
                else:
                    made.enter_context(_making(file.parent))
                    move(work / f"new-{number}", file)


def remove_abandoned_work(target: Path) -> None:
    """A process that is killed cannot remove its work folder, but it does lose its lock on it."""
    with _locked(target):
        for work in target.glob(f"{_WORK}*"):
            with _locked(work, wait=False) as is_abandoned:
                if is_abandoned:
                    shutil.rmtree(work, ignore_errors=True)


@contextmanager
def _undoable() -> Iterator[Callable[[Path, Path], None]]:
    moves: list[tuple[Path, Path]] = []

    def move(source: Path, destination: Path) -> None:
        moves.append((source, destination))
        source.rename(destination)

    try:
        yield move
    except BaseException:
        for source, destination in reversed(moves):
            if destination.exists():
                source.parent.mkdir(parents=True, exist_ok=True)
                destination.rename(source)
        raise


@contextmanager
def _holding(file: Path, content: bytes, work: Path) -> Iterator[None]:
    """Gives a file other content, and after a failure its own again. It is never missing in between."""
    before, interim = work / f"before-{file.name}", work / "interim"
    with _no_room_in(file.parent):
        interim.write_bytes(content)
        if file.exists():
            shutil.copy2(file, before)
    try:
        interim.replace(file)
        yield
    except BaseException:
        if before.exists():
            before.replace(file)
        else:
            file.unlink(missing_ok=True)
        raise


@contextmanager
def _making(folder: Path) -> Iterator[None]:
    """After a failure the new folders go again, unless another process has written to them since."""
    new = [each for each in (folder, *folder.parents) if not each.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except BaseException:
        _remove_if_empty(new)
        raise


@contextmanager
def _locked(folder: Path, *, wait: bool = True) -> Iterator[bool]:
    """Yields whether it got the lock. It is on the folder itself, since a lock file would be published."""
    with ExitStack() as held:
        is_locked = False
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
                held.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
                is_locked = True
        yield is_locked


@contextmanager
def _no_room_in(target: Path) -> Iterator[None]:
    """A failed write names no file, and a failed copy names its source."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise OSError(error.errno, error.strerror, str(target)) from None


@contextmanager
def _work_folder(target: Path) -> Iterator[Path]:
    with _making(target), ExitStack() as held:
        remove_abandoned_work(target)
        # Until it has its own lock, a new folder would pass for abandoned.
        with _locked(target):
            try:
                work = Path(tempfile.mkdtemp(prefix=_WORK, dir=target))
            except OSError as error:
                # The user knows the target, and not our folder in it.
                raise OSError(error.errno, error.strerror, str(target)) from None
            held.callback(_remove, work)
            held.enter_context(_locked(work))
        yield work


def _remove(work: Path) -> None:
    """Removing a folder mostly waits for the disk, and a site has one for each page."""
    from concurrent.futures import ThreadPoolExecutor

    remove = partial(shutil.rmtree, ignore_errors=True)
    try:
        with ThreadPoolExecutor(8) as pool:
            pool.map(remove, _innermost(work))
        remove(work)
    except KeyboardInterrupt:
        remove(work)
        raise


def _innermost(work: Path) -> list[str]:
    """The folders with no folder in them. No link is followed."""
    return [folder for folder, inner, _ in os.walk(work) if not inner]


def _remove_if_empty(folders: list[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
