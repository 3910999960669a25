"""The programs, threads and scratch folder of one import."""

import os
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ...diagnostics import Diagnostic
from ...workers import counter
from ..checkout import Checkout
from ..request import Request
from .helm import Helm
from .kustomize import Kustomize
from .memo import Memo, sweep, user_folder
from .processes import Processes
from .templating import Templating


@dataclass(frozen=True)
class Workshop:
    scratch: Path
    pool: Executor
    kustomize: Kustomize
    helm: Helm
    templating: Templating
    checkout: Checkout
    on_built: Callable[[], object]
    notes: list[Diagnostic]
    """About files that were left out. They differ from clone to clone, so the catalog does not hold them."""


@contextmanager
def workshop(request: Request) -> Iterator[Workshop]:
    with (
        tempfile.TemporaryDirectory(prefix="service-catalog-") as name,
        ThreadPoolExecutor(min((os.cpu_count() or 1) + 1, 16)) as pool,
        counter("Folders and charts built", in_logs=True) as count,
    ):
        scratch, processes = Path(name).resolve(), Processes(request.seconds)
        try:
            sweep(request.cache or user_folder())
            memo, notes = Memo(request.cache), list[Diagnostic]()
            helm = Helm(scratch, processes, memo, notes, may_pull=request.pull_charts)
            kustomize = Kustomize(scratch, processes, memo, may_fetch=request.pull_charts)
            yield Workshop(scratch, pool, kustomize, helm, Templating(scratch, helm), Checkout(request), count, notes)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            processes.stop()
