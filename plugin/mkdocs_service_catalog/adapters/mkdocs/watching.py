"""Reports changes to files and folders, also to those that an editor replaces or that do not exist yet."""

import os
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import watchfiles

_CLOCK_TICK = 0.01


class Watcher:
    def __init__(
        self, paths: Callable[[], Iterable[Path]], on_change: Callable[[set[Path]], None], since: float
    ) -> None:
        """`since` is when the files were last read."""
        self._paths, self._on_change, self._since, self._stopped = paths, on_change, since, threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._stopped.is_set():
            # A folder may go while the watching starts.
            with suppress(FileNotFoundError):
                self._watch(list(self._paths()))

    def _watch(self, given: list[Path]) -> None:
        paths = {path.resolve() for path in given}
        folders, above = _folders_of(paths), {parent for path in paths for parent in path.parents}

        def counts(path: Path) -> bool:
            is_inside = (
                not path.name.startswith(".") and not path.name.endswith("~") and not paths.isdisjoint(path.parents)
            )
            return path in paths or path in above or is_inside

        batches = watchfiles.watch(
            *folders,
            # With a filter, a busy file that it leaves out would keep the first batch from ever coming.
            watch_filter=None,
            recursive=False,
            step=20,
            stop_event=self._stopped,
            rust_timeout=250,
            yield_on_timeout=True,
            raise_interrupt=False,
            ignore_permission_denied=True,
        )
        for number, batch in enumerate(batches):
            changes = set(filter(counts, (Path(name) for _, name in batch)))
            changed, now = changes.copy(), time.time()
            if not number:
                # What changed while nothing was watching.
                held = (path for folder in folders for path in folder.iterdir() if path not in above and counts(path))
                changed |= {path for path in held if path.lstat().st_ctime >= self._since - _CLOCK_TICK}
            if changed:
                self._on_change(changed)
            is_replaced = not changes.isdisjoint(folders)
            if given != list(self._paths()):
                # A new path may have changed at any time since they were last compared.
                return
            self._since = now
            if is_replaced or (changes and _folders_of(paths) != folders):
                return


def _folders_of(paths: set[Path]) -> set[Path]:
    """Each with those in it, and the nearest that exists above it."""
    folders = {next(parent for parent in path.parents if parent.is_dir()) for path in paths if path.parents}
    for path in paths:
        for folder, inner, _ in os.walk(path):
            inner[:] = [name for name in inner if not name.startswith(".")]
            folders.add(Path(folder))
    return folders
