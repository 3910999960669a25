"""Writes that leave the earlier result whole when they fail."""

import errno
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_WORK = ".building-"


class Refusal(Exception):
    """A command cannot go on, for a reason that fits one line."""


@contextmanager
def replacing(target: Path, *, mark: str = "") -> Iterator[Path]:
    """Yields an empty folder whose content replaces the target's, if all goes well.

    The target itself stays, as it may be a mount point, and so do its hidden files, such as `.git`.
    Hidden files and the `mark` tell whose the rest is, so they leave last and come first, in case of a kill.
    """

    def rank(entry: Path) -> tuple[bool, bool]:
        return entry.name.startswith("."), entry.name == mark

    with _work_folder(target) as work:
        fresh, old = work / "new", work / "old"
        fresh.mkdir()
        old.mkdir()
        with _no_room_in(target):
            yield fresh
        with _locked(target), _undoable() as move:
            leaving = [e for e in target.iterdir() if not e.name.startswith(".") or (fresh / e.name).exists()]
            for entry in sorted(leaving, key=rank):
                move(entry, old / entry.name)
            for entry in sorted(fresh.iterdir(), key=rank, reverse=True):
                move(entry, target / entry.name)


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
    before, interim = work / "before", work / "interim"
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
    try:
        shutil.rmtree(work, ignore_errors=True)
    except KeyboardInterrupt:
        shutil.rmtree(work, ignore_errors=True)
        raise


def _remove_if_empty(folders: list[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
