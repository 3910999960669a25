"""The programs, threads and scratch folder of one import."""

import os
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ...diagnostics import Diagnostic
from ...workers import counter
from ..checkout import Checkout
from ..request import Request
from .clones import Clones
from .helm import Helm
from .kustomize import Kustomize
from .memo import Memo, sweep, user_folder
from .processes import Processes
from .templating import Templating


@dataclass(frozen=True)
class Toolchain:
    scratch: Path
    pool: Executor
    kustomize: Kustomize
    helm: Helm
    templating: Templating
    checkout: Checkout
    clones: Clones
    on_built: Callable[[], object]
    notes: list[Diagnostic]
    """About files that were left out. They differ from clone to clone, so the catalog does not hold them."""

    def within(self, checkout: Checkout) -> "Toolchain":
        """For a folder of this repository or of a clone. No note can name a clone's file."""
        return self if checkout is self.checkout else replace(self, checkout=checkout, notes=[])


@contextmanager
def toolchain(request: Request) -> Iterator[Toolchain]:
    with (
        tempfile.TemporaryDirectory(prefix="service-catalog-") as name,
        # Apart, since what is in the scratch folder is trusted to hold no links.
        tempfile.TemporaryDirectory(prefix="service-catalog-") as others,
        ThreadPoolExecutor(min((os.cpu_count() or 1) + 1, 16)) as pool,
        counter("Folders and charts built", in_logs=True) as count,
    ):
        scratch, processes = Path(name).resolve(), Processes(request.seconds)
        try:
            sweep(request.cache or user_folder())
            memo, notes = Memo(request.cache), list[Diagnostic]()
            clones = Clones(request, Path(others).resolve(), processes, lambda *asked: templating.allowed_by(*asked))
            helm = Helm(scratch, processes, memo, notes, clones, may_pull=request.pull_charts)
            kustomize = Kustomize(scratch, processes, memo, clones, may_fetch=request.pull_charts)
            templating: Templating = Templating(scratch, helm)
            yield Toolchain(scratch, pool, kustomize, helm, templating, Checkout(request), clones, count, notes)
            memo.forget()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            processes.stop()
